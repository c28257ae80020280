import base64
import hmac
import json

import pytest

import tickwire as tw
from tests.beacon.kit import Match, result, settle
from tests.hosting.kit import SECRET
from tickwire.hosting import JoinTokens
from tickwire.testing import Simulation

EPOCH = 1_800_000_000


class Members(Match):
    async def on_login(self, login):
        await super().on_login(login)
        return self.service(JoinTokens).claims_of(login)


@pytest.fixture
def tokens():
    return JoinTokens(SECRET, clock=lambda: EPOCH)


@pytest.fixture
def sim(tokens):
    sim = Simulation(Members(), services=[tokens], network=tw.Network(latency_ms=20), frame_rate=30)
    tokens.clock = lambda: EPOCH + sim.now
    return sim


def by_the_standard(claims, algorithm="HS256", secret=SECRET):
    """RFC 7515's compact form, as a backend in any language would write it."""

    def part(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    signed = part(json.dumps({"alg": algorithm, "typ": "JWT"}).encode()) + b"." + part(json.dumps(claims).encode())
    signature = b"" if algorithm == "none" else hmac.digest(secret.encode(), signed, "sha256")
    return (signed + b"." + part(signature)).decode()


GOOD = {"sub": "42", "jti": "a", "exp": EPOCH + 60, "aud": "any"}
KEY = bytes(range(32))


def test_a_token_names_its_player_and_carries_the_backends_data(sim, tokens):
    sim.connect("impostor", token=tokens.mint("42", server="any", name="Ada", data={"rank": 3}))
    (player,) = sim.server.players
    assert (player.name, player.data.account, player.data.data) == ("Ada", "42", {"rank": 3})


def test_any_backend_can_mint_one(sim):
    assert sim.connect(token=by_the_standard(GOOD | {"iat": EPOCH + 5, "iss": "accounts"})).player


@pytest.mark.parametrize(
    ("token", "reason"),
    [
        ("", "needs a join token"),
        ("hello", "malformed"),
        ("é.é.é", "malformed"),
        (by_the_standard(GOOD, secret="x" * 32), "another secret"),
        (by_the_standard(GOOD, "none"), "malformed"),
        (by_the_standard({"sub": "42", "jti": "a"}), "malformed.*exp"),
        (by_the_standard({"sub": "42", "exp": EPOCH + 60}), "malformed.*jti"),
        (by_the_standard(GOOD | {"exp": EPOCH * 1000}), "should be in seconds"),
        (by_the_standard(GOOD | {"exp": float("nan")}), "should be in seconds"),
        (by_the_standard(GOOD | {"nbf": EPOCH + 30}), "not valid yet"),
        (by_the_standard(GOOD | {"aud": None}), "names no server"),
        (by_the_standard(GOOD | {"aud": []}), "names no server"),
        (by_the_standard(GOOD | {"aud": "my-game"}), "another server"),
    ],
    ids=range(13),
)
def test_a_bad_token_is_refused_with_the_reason(sim, token, reason):
    with pytest.raises(tw.Refused, match=reason):
        sim.connect(token=token)


def test_a_token_works_once_and_never_after_it_expires(sim, tokens):
    used, kept = (tokens.mint(account, server="any", expires_in_s=5) for account in "12")
    sim.connect(token=used).close()
    sim.run(seconds=3)
    with pytest.raises(tw.Refused, match="has been used"):
        sim.connect(token=used)
    sim.run(seconds=2)
    for token in (used, kept):
        with pytest.raises(tw.Refused, match="expired"):
            sim.connect(token=token)


def test_of_logins_that_race_with_one_token_only_one_is_admitted(sim, tokens):
    token = tokens.mint("42", server="any")
    clients = [sim.connect(token=token, options={"check_s": 1}, wait=False) for _ in range(3)]
    assert len(settle(sim, clients)) == 1
    assert [client.reason for client in clients if client.reason] == ["the join token has been used"] * 2


def test_a_login_that_gets_no_seat_does_not_spend_its_token(sim, tokens):
    token = tokens.mint("42", server="any")
    with pytest.raises(tw.Refused, match="not you"):
        sim.connect("mallory", token=token)
    assert sim.connect("ada", token=token).player


def test_an_outage_needs_no_new_token_and_a_restart_does(sim, tokens):
    seats, token = result(sim, sim.beacon().reserve(16)), tokens.mint("42", server="any")
    ada = sim.connect(token=token, options=seats.options(0))
    sim.network = tw.Network(loss=1)
    sim.run(seconds=12)
    sim.network = tw.Network()
    sim.run(until=lambda: sim.events(ada, tw.Resumed))
    sim.drop(ada)
    second = tokens.mint("42", server="any")
    assert sim.connect(token=second, options=seats.options(0)).player.id == ada.player.id
    for spent in (token, second):
        with pytest.raises(tw.Refused, match="has been used"):
            sim.connect(token=spent)


def test_a_token_can_be_for_one_server(sim, tokens):
    with pytest.raises(tw.Refused, match="another server"):
        sim.connect(token=tokens.mint("42", server=f"udp://127.0.0.1:1#key={'ab' * 32}"))
    assert sim.connect(token=tokens.mint("42", server=sim.server.pinned_urls[0])).player


def test_a_token_for_any_server_works_once_on_each(tokens):
    token = tokens.mint("42", server="any")
    for seed in (1, 2):
        sim = Simulation(Members(), seed=seed, services=[tokens])
        sim.connect(token=token).close()
        with pytest.raises(tw.Refused, match="has been used"):
            sim.connect(token=token)


@pytest.mark.parametrize("kept_in", ["key", "key_file"])
@pytest.mark.parametrize("for_any", [False, True])
def test_a_token_does_not_work_again_after_a_restart(tokens, tmp_path, kept_in, for_any):
    def start(at_s):
        tokens.clock = lambda: EPOCH + at_s
        return Simulation(Members(), services=[tokens], **{kept_in: KEY if kept_in == "key" else tmp_path / "key"})

    first = start(0.1)
    server = "any" if for_any else first.server.pinned_urls[0]
    token = tokens.mint("42", server=server)
    assert first.connect(token=token).player
    second = start(0.2)
    with pytest.raises(tw.Refused, match="issued before this server started"):
        second.connect(token=token)
    assert second.connect(token=tokens.mint("42", server=server)).player


def test_a_server_that_keeps_its_key_needs_to_know_when_a_token_was_issued(tokens):
    tokens.clock = lambda: EPOCH + 0.5
    sim = Simulation(Members(), services=[tokens], key=KEY)
    for issued_at, reason in (None, "needs an iat"), (EPOCH - 1, "issued before"), (EPOCH + 30, "in the future"):
        with pytest.raises(tw.Refused, match=reason):
            sim.connect(token=by_the_standard(GOOD | {"iat": issued_at}))
    assert sim.connect(token=by_the_standard(GOOD | {"iat": EPOCH})).player


def test_a_server_with_a_new_key_takes_tokens_from_a_backend_whose_clock_is_behind(sim):
    backend = JoinTokens(SECRET, clock=lambda: EPOCH - 20)
    assert sim.connect(token=backend.mint("42", server=sim.server.service(JoinTokens).server_key)).player


@pytest.mark.parametrize(
    ("account", "options", "message"),
    [
        (42, {}, "account"),
        ("", {}, "account"),
        ("a", {"name": "x" * 65}, "name"),
        ("a", {"data": object()}, "cannot mint"),
        ("a", {"expires_in_s": 0}, "expires_in_s"),
        ("a", {"server": "udp://127.0.0.1:1"}, "pins the server's key"),
        ("a", {"server": "udp://127.0.0.1:1#key=any"}, "pins the server's key"),
        ("a", {"server": None}, "needs server="),
    ],
)
def test_minting_nonsense_raises_in_the_backend(tokens, account, options, message):
    with pytest.raises(tw.ConfigError, match=message):
        tokens.mint(account, **{"server": "any"} | options)
