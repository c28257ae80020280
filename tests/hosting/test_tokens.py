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


GOOD = {"sub": "42", "jti": "a", "exp": EPOCH + 60}


def test_a_token_names_its_player_and_carries_the_backends_data(sim, tokens):
    sim.connect("impostor", token=tokens.mint("42", name="Ada", data={"rank": 3}))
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
    ],
    ids=range(10),
)
def test_a_bad_token_is_refused_with_the_reason(sim, token, reason):
    with pytest.raises(tw.Refused, match=reason):
        sim.connect(token=token)


def test_a_token_works_once_and_never_after_it_expires(sim, tokens):
    used, kept = tokens.mint("1", expires_in_s=5), tokens.mint("2", expires_in_s=5)
    sim.connect(token=used).close()
    sim.run(seconds=3)
    with pytest.raises(tw.Refused, match="has been used"):
        sim.connect(token=used)
    sim.run(seconds=2)
    for token in (used, kept):
        with pytest.raises(tw.Refused, match="expired"):
            sim.connect(token=token)


def test_of_logins_that_race_with_one_token_only_one_is_admitted(sim, tokens):
    token = tokens.mint("42")
    clients = [sim.connect(token=token, options={"check_s": 1}, wait=False) for _ in range(3)]
    assert len(settle(sim, clients)) == 1
    assert [client.reason for client in clients if client.reason] == ["the join token has been used"] * 2


def test_a_login_that_gets_no_seat_does_not_spend_its_token(sim, tokens):
    token = tokens.mint("42")
    with pytest.raises(tw.Refused, match="not you"):
        sim.connect("mallory", token=token)
    assert sim.connect("ada", token=token).player


def test_an_outage_needs_no_new_token_and_a_restart_does(sim, tokens):
    seats, token = result(sim, sim.beacon().reserve(16)), tokens.mint("42")
    ada = sim.connect(token=token, options=seats.options(0))
    sim.network = tw.Network(loss=1)
    sim.run(seconds=12)
    sim.network = tw.Network()
    sim.run(until=lambda: sim.events(ada, tw.Resumed))
    sim.drop(ada)
    second = tokens.mint("42")
    assert sim.connect(token=second, options=seats.options(0)).player.id == ada.player.id
    for spent in (token, second):
        with pytest.raises(tw.Refused, match="has been used"):
            sim.connect(token=spent)


def test_a_token_can_be_for_one_server(sim, tokens):
    with pytest.raises(tw.Refused, match="another server"):
        sim.connect(token=tokens.mint("42", server=f"udp://127.0.0.1:1#key={'ab' * 32}"))
    assert sim.connect(token=tokens.mint("42", server=sim.server.pinned_urls[0])).player


@pytest.mark.parametrize(
    ("account", "options", "message"),
    [
        (42, {}, "account"),
        ("", {}, "account"),
        ("a", {"name": "x" * 65}, "name"),
        ("a", {"data": object()}, "cannot mint"),
        ("a", {"expires_in_s": 0}, "expires_in_s"),
        ("a", {"server": "udp://127.0.0.1:1"}, "pins the server's key"),
    ],
)
def test_minting_nonsense_raises_in_the_backend(tokens, account, options, message):
    with pytest.raises(tw.ConfigError, match=message):
        tokens.mint(account, **options)
