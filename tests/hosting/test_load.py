import enum
import multiprocessing
import random

import numpy as np
import pytest

import tickwire as tw
from tests.arena import Arena, Chat, Ship
from tests.hosting.games import Crasher, Small
from tests.hosting.kit import ANY_PORT, on_a_thread
from tickwire.hosting import Bot, LoadTest, Report, run_load_test
from tickwire.hosting.histogram import Histogram
from tickwire.hosting.load.swarm import Swarm
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform


def simulate(sim, each_frame=lambda: None, **options):
    test = LoadTest(type(sim.game), sim.server.urls[0], **options)
    swarm = Swarm(test, range(test.count), lambda: MemoryPlatform(sim.hub))
    sim.each_frame += [lambda: swarm.frame(sim.now), each_frame]
    sim.run(until=lambda: swarm.finished)
    swarm.close()
    return Report.of(swarm.tally, sim.now, 1)


def test_bots_ramp_up_evenly_and_the_report_matches_the_network():
    sim, playing, datagrams = Simulation(Arena()), {}, []
    sim.hub.taps.append(lambda data, source, destination: datagrams.append((sim.now, source == 7777, len(data))))
    count_players = lambda: playing.update({int(sim.now): len(sim.server.players)})  # noqa: E731
    report = simulate(sim, count_players, count=4, ramp_s=4, seconds=6, network=tw.Network(latency_ms=50))
    assert [playing[second] for second in range(5)] == [1, 2, 3, 4, 4]
    assert (report.bots, report.joined, report.failures, report.outages) == (4, 4, {}, 0)
    assert 100 <= report.rtt_ms.p50 <= report.rtt_ms.max < 120
    assert 400 < report.join_ms.p50 < 700
    for down, reported in ((True, report.down_bytes_per_bot_s), (False, report.up_bytes_per_bot_s)):
        on_the_wire = sum(size for at, from_server, size in datagrams if from_server == down and 5 <= at < 10)
        assert reported == pytest.approx(on_the_wire / 4 / 5, rel=0.05)
    assert all(ship.position.length() > 0 and ship.shots for ship in sim.server.world.all(Ship))


def test_a_users_bot_logs_in_hears_events_and_plays():
    class Talker(Bot):
        def login(self):
            return {"name": f"talker{self.number}"}

        def on_event(self, event):
            if isinstance(event, tw.Joined):
                self.client.send(Chat("hello"))

        def update(self, dt):
            if self.client.server_time_s > 1:
                self.client.close()

    sim = Simulation(Arena())
    report = simulate(sim, count=2, bot=Talker, seconds=30)
    assert {("talker0", "hello"), ("talker1", "hello")} <= set(sim.game.log)
    assert report.failures == {} and report.seconds < 2


def test_failures_are_counted_by_reason(caplog):
    class Mixed(Bot):
        def login(self):
            return {"name": ["mallory", "mallory", "kicked", "faulty", "faulty", "fine"][self.number]}

        def update(self, dt):
            if self.client.player.name == "faulty":
                raise ValueError("oops")

    def kick():
        for player in sim.server.players:
            if player.name == "kicked":
                player.kick("too loud")

    sim = Simulation(Arena())
    report = simulate(sim, kick, count=6, bot=Mixed, seconds=1)
    assert report.failures == {"refused: not you": 2, "ValueError: oops": 2, "kicked: too loud": 1}
    assert [record.message for record in caplog.records if record.exc_info] == ["a bot raised"]


def test_bots_that_never_got_in_are_failures():
    report = simulate(Simulation(Arena(), network=tw.Network(loss=1)), count=2, seconds=1)
    assert report.failures == {"unfinished: no answer from the server when the test ended": 2}
    assert report.rtt_ms is None


def test_random_bots_drive_any_declared_controls():
    class Gear(enum.Enum):
        LOW, HIGH = 1, 2

    class Stick(tw.Input):
        gear: Gear
        aim: tw.Angle
        slot: int = tw.field(min=3, max=5, default=3)
        far: float = tw.field(min=100, default=100)
        push: tw.Vec3 = tw.field()
        look: tw.Quat = tw.field()
        words: str = ""

    class Cart(tw.Actor):
        def simulate(self, controls: Stick, dt: float) -> None:
            seen.append(controls)

    class Yard(tw.Game, actors=[Cart]):
        def on_join(self, player):
            self.world.spawn(Cart(), owner=player)

    seen = []
    assert simulate(Simulation(Yard()), count=2, seconds=8).failures == {}
    assert {stick.gear for stick in seen} == set(Gear) and {stick.slot for stick in seen} == {3, 4, 5}
    assert all(len({getattr(stick, name) for stick in seen}) > 10 for name in ("aim", "far", "push"))


def test_percentiles_are_within_two_percent_of_the_exact_ones():
    chance, histogram = random.Random(0), Histogram()
    samples = [chance.lognormvariate(2, 1.5) for _ in range(5000)]
    for sample in samples:
        histogram.add(sample)
    exact = np.percentile(samples, [50, 95, 99, 100], method="inverted_cdf")
    assert list(vars(histogram.percentiles()).values()) == pytest.approx(exact, rel=0.02)


def test_a_bot_process_that_dies_is_reported():
    with on_a_thread(Small()) as server:

        def until_one_plays(seconds, tally):
            if tally.playing and len(multiprocessing.active_children()) == 1:
                raise KeyboardInterrupt

        report = run_load_test(LoadTest(Small, server.urls[0], 2, 90, processes=2, bot=Crasher), until_one_plays)
    assert report.failures == {"crashed: a bot process ended with code 3": 1}
    assert report.seconds < 90


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "count"),
        ({"seconds": -1}, "seconds"),
        ({"ramp_s": -1}, "ramp_s"),
        ({"processes": 0}, "processes"),
        ({"bot": print}, "subclass of tickwire.hosting.Bot"),
        ({"count": 2, "tickets": ["a"]}, "1 tickets for 2 bots"),
        ({"token_secret": "short"}, "32 characters"),
        ({"processes": 2, "bot": type("Nameless", (Bot,), {})}, "at a module's top"),
    ],
)
def test_a_senseless_test_does_not_start(options, message):
    with pytest.raises(tw.ConfigError, match=message):
        run_load_test(LoadTest(Small, ANY_PORT, **options))
