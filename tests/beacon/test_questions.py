import asyncio

import pytest

import tickwire as tw
from tests.arena import Arena
from tests.beacon.kit import Match, result
from tickwire.beacon import Beacon, Request
from tickwire.session import ClientSession
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform


class Scores(tw.Struct):
    names: list[str]


class TopScores(Request[Scores]):
    count: int = tw.field(min=1, max=10, default=3)
    note: str = ""


@pytest.fixture
def sim():
    return Simulation(Match(), seed=2, network=tw.Network(latency_ms=40), map="dunes")


def test_status_is_read_without_joining(sim):
    sim.connect("ada")
    server = sim.server.service(Beacon)
    server.name, server.details = "Friday night", {"mode": "duel"}
    server.reserve(2)
    status = result(sim, sim.beacon().status())
    assert (status.name, status.game, status.map, status.details) == (
        "Friday night",
        "Match",
        "dunes",
        {"mode": "duel"},
    )
    assert (status.players, status.reserved, status.free, status.max_players) == (1, 2, 13, 16)
    assert 80 <= status.ping_ms < 100
    assert sim.game.log == [("join", "ada")]


def test_a_beacon_is_sent_no_actors_and_may_stay_connected(sim):
    sim.connect("ada")
    beacon = sim.beacon()
    sim.run(seconds=35)
    assert result(sim, beacon.status()).players == 1
    (peer,) = [peer for peer in sim.server.session.peers if not peer.seats]
    assert {name for name, size in peer.stats.channel_bytes_sent.items() if size} == {"control", "beacon"}


def test_clients_need_not_know_that_the_server_has_a_beacon():
    sim = Simulation(Arena(), services=[Beacon()])
    sim.connect("ada")
    assert result(sim, sim.beacon().status()).players == 1
    sim.assert_converged()


def test_a_server_without_a_beacon_is_named_as_such():
    sim = Simulation(Arena())
    with pytest.raises(tw.RequestFailed, match=r"Arena is running, but has no Beacon\(\)"):
        result(sim, sim.beacon().status())


def test_each_request_gets_its_own_answer_over_an_awful_network(sim):
    async def answer(request):
        await asyncio.sleep(1 / request.count)
        return Scores(["x"] * request.count)

    sim.network = tw.Network.named("awful")
    sim.server.service(Beacon).answer(TopScores, answer)
    beacon = sim.beacon()
    for _ in range(3):
        replies = [beacon.ask(TopScores(n % 10 + 1)) for n in range(100)]
        assert [len(result(sim, reply).names) for reply in replies] == [n % 10 + 1 for n in range(100)]


def test_a_handler_can_refuse_and_its_faults_stay_private(sim):
    def answer(request):
        raise tw.Refused("not today") if request.count == 1 else KeyError("the password")

    sim.server.service(Beacon).answer(TopScores, answer)
    beacon = sim.beacon()
    with pytest.raises(tw.Refused, match="not today"):
        result(sim, beacon.ask(TopScores(1)))
    reply = beacon.ask(TopScores(2))
    with pytest.raises(KeyError):
        sim.run(until=reply.done)
    with pytest.raises(tw.RequestFailed, match=r"^the server failed while answering$"):
        result(sim, reply)


def test_an_unknown_or_differently_declared_request_says_so(sim):
    beacon = sim.beacon()
    with pytest.raises(tw.RequestFailed, match="does not answer 'TopScores'"):
        result(sim, beacon.ask(TopScores()))
    newer = type("TopScores", (TopScores,), {"__annotations__": {"season": int}})
    sim.server.service(Beacon).answer(newer, lambda request: Scores())
    with pytest.raises(tw.RequestFailed, match="declared differently"):
        result(sim, beacon.ask(TopScores()))


def test_limits_fail_the_request_and_leave_the_beacon_usable(sim):
    beacon = sim.beacon()
    with pytest.raises(tw.LimitError, match="before_login_bytes=4096"):
        result(sim, beacon.ask(TopScores(note="x" * 5000)))
    replies = [beacon.status() for _ in range(100)]
    with pytest.raises(tw.LimitError, match="100 requests are unanswered"):
        beacon.status()
    assert result(sim, replies[-1]).game == "Match"


def test_requests_fail_when_the_server_is_gone(sim):
    beacon = sim.beacon()
    result(sim, beacon.status())
    sim.server.close("maintenance")
    for _ in range(2):
        with pytest.raises(tw.RequestFailed, match="maintenance"):
            result(sim, beacon.status())


@pytest.mark.parametrize(
    ("messages", "reason"),
    [([b"\xc1"], "malformed"), ([b"\x94\x01\x00\x80\xa0"], "malformed"), ([b"\x92\x00\x00"] * 1000, "too much")],
)
def test_a_peer_that_sends_garbage_or_floods_is_closed_alone(sim, messages, reason):
    ada, peer = sim.connect("ada"), ClientSession(None, sim.server.urls[0], MemoryPlatform(sim.hub), None)
    sim.each_frame.append(peer.update)
    sim.run(until=lambda: peer.connected)
    for message in messages:
        peer.send("beacon", message)
    sim.run(until=lambda: peer.reason)
    assert reason in peer.reason
    assert ada.connected


def test_a_request_must_name_its_answer_and_hold_no_actors():
    with pytest.raises(tw.DeclarationError, match="must name the Struct"):

        class Vague(Request):
            pass

    with pytest.raises(tw.DeclarationError, match="knows no actors or players"):

        class Whois(Request[Scores]):
            who: tw.Player | None = None
