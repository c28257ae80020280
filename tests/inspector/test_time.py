"""Whom the inspector blames for the server's time. Hooks take time by moving the simulation's clock."""

import functools
import gc
import time

import pytest
from pytest import approx

import tickwire as tw
from tests.inspector.kit import figures, findings, inspected
from tickwire.inspector import Inspector
from tickwire.session import ServerHalf, Service
from tickwire.testing import Simulation


class Push(tw.Input):
    force: int = 0


class Knock(tw.Message): ...


class Costs:
    """Seconds by hook: `once` for its next call, and `always` for each."""

    def __init__(self):
        self.once, self.always, self.sim = {}, {}, None

    def pay(self, hook):
        if cost_s := self.once.pop(hook, 0) + self.always.get(hook, 0):
            self.sim.hub.now += cost_s


costs = Costs()


class Cart(tw.Actor):
    place: int = tw.field(predicted=True)

    def simulate(self, controls: Push, dt):
        if self.world.is_server:
            costs.pay("Cart.simulate")

    @tw.rpc.server
    def honk(self):
        costs.pay("Cart.honk")


class Mole(tw.Actor):
    def on_spawn(self):
        if self.world.is_server:
            costs.pay("Mole.on_spawn")

    def step(self, dt):
        costs.pay("Mole.step")

    @classmethod
    def visible_to(cls, columns, player):
        costs.pay("Mole.visible_to")
        return True


class Quiet(tw.Game, actors=[Cart, Mole], messages=[Knock], tick_rate=20):
    def on_login(self, login):
        costs.pay("Quiet.on_login")

    def on_tick(self, dt):
        costs.pay("Quiet.on_tick")

    def on_message(self, player, message):
        costs.pay("Quiet.on_message")

    def tidy(self):
        costs.pay("Quiet.tidy")
        self.world.spawn(Mole())


class Still(tw.Game, tick_rate=20):
    def on_tick(self, dt):
        costs.pay("Still.on_tick")


class Busy(Quiet):
    def on_join(self, player):
        costs.pay("Busy.on_join")
        self.world.spawn(Cart(), owner=player)
        self.world.spawn(Mole())


class ChoresHalf(ServerHalf):
    def receive(self):
        costs.pay("receive")

    def send(self):
        costs.pay("the service chores")


class Chores(Service):
    name = "chores"

    def server(self, session):
        return ChoresHalf()


class Timed(Simulation):
    """The time that a hook takes is gone, as on a real server, where frames do not make up for it."""

    def run(self, seconds=None, **more):
        if more:
            return super().run(seconds, **more)
        end = self.now + seconds
        return super().run(seconds, until=lambda: self.now >= end - 1e-6)

    def _frame(self):
        self._frames = max(self._frames, int(self.hub.now * self.frame_rate))
        super()._frame()


def start(game, has_chores=True):
    costs.__init__()
    costs.sim = Timed(game, services=[Inspector(serve=False), *[Chores()] * has_chores])
    return costs.sim


def test_tick_time_is_charged_to_its_phase():
    sim = start(Quiet())
    costs.always["Quiet.on_tick"] = 0.01
    sim.run(8)
    tick = figures(sim.server)["tick"]
    assert tick["phase_ms"] == approx(dict.fromkeys(tick["phase_ms"], 0) | {"simulate": 10})
    assert [tick[name] for name in ("mean_ms", "p50_ms", "p99_ms", "max_ms", "budget_ms")] == approx([10] * 4 + [50])
    assert tick["load"] == approx(0.2, abs=0.01)
    assert (findings(sim.server), figures(sim.server)["verdict"]) == ([], "Ticks fit their budget.")


def test_a_rare_long_tick_is_blamed_on_its_own_phase_and_hook_and_stays_in_view():
    sim = start(Quiet())
    costs.always["receive"] = 0.001
    for _ in range(3):
        costs.once["Quiet.on_tick"] = 0.08
        sim.run(5)
    means = figures(sim.server)["tick"]["phase_ms"]
    assert means["receive"] > means["simulate"]
    (text,) = findings(sim.server, "problem")
    assert "(3 times so far)" in text and "in the phase simulate" in text and "% in Quiet.on_tick." in text
    (incident,) = figures(sim.server)["incidents"]
    assert 80 < incident["ms"] < 86 and incident["share"] * incident["ms"] == approx(80)
    sim.run(50)
    assert "Quiet.on_tick" in findings(sim.server, "problem")[0] and figures(sim.server)["verdict"] is None
    sim.run(200)
    assert findings(sim.server, "problem") == [] and "4 min ago" in findings(sim.server, "note")[0]
    sim.run(50)
    assert findings(sim.server) == []


HOOKS = [
    ("Quiet.on_login", "receive"),
    ("Busy.on_join", "receive"),
    ("Quiet.on_message", "input"),
    ("Cart.honk", "input"),
    ("Mole.step", "simulate"),
    ("Cart.simulate", "simulate"),
    ("Quiet.tidy", "simulate"),
    ("Mole.on_spawn", "simulate"),
    ("Mole.visible_to", "send"),
    ("the service chores", "send"),
]


@pytest.mark.parametrize("is_many", [False, True])
@pytest.mark.parametrize(("hook", "phase"), HOOKS)
def test_each_kind_of_hook_is_named(hook, phase, is_many):
    sim = start(Busy if is_many else Busy())
    ada = sim.connect("ada")
    host = sim.match_of(ada) if is_many else sim.server
    sim.run(1)
    costs.once[hook] = 0.08
    host.world.after(0.1, host.game.tidy)
    ada.send(Knock())
    ada.world.mine(Cart).honk()
    sim.run(0.5)
    sim.connect("bob")
    sim.run(2)
    (incident,) = figures(sim.server)["incidents"]
    assert (incident["what"], incident["ms"], incident["match"]) == (hook, approx(80), int(is_many))
    assert is_many or incident["phase"] == phase
    (text,) = findings(host, "problem")
    assert f"100% in {hook}" in text and f"in the phase {phase}" in text


def test_many_short_calls_add_up():
    sim = start(Quiet())
    costs.always["Quiet.tidy"] = 0.0001
    for _ in range(700):
        sim.server.world.after(1, functools.partial(sim.game.tidy))
    sim.run(2)
    assert "took 70 ms" in (text := findings(sim.server, "problem")[0]) and "100% in Quiet.tidy" in text


def test_a_hook_with_a_small_share_is_not_blamed():
    sim = start(Quiet(), has_chores=False)
    sim.connect("ada")
    sim.hub.taps.append(lambda *datagram: sim.server.session.endpoint.is_updating and costs.pay("flush"))
    costs.always["Quiet.on_tick"], costs.once["flush"] = 0.005, 0.095
    sim.run(3)
    (text,) = findings(sim.server, "problem")
    assert "95% in the phase flush" in text and "on_tick" not in text


@pytest.mark.parametrize("matches", [1, 3])
def test_a_long_tick_of_a_sleeping_match_is_named_there_and_felt_by_its_neighbours(matches):
    sim = start(Still, has_chores=False)
    *others, slow = [sim.match_of(sim.connect(match=tw.NewMatch())) for _ in range(matches)]
    sim.run(20)
    assert slow.game.service(Inspector).stats()["match"]["state"] == "asleep"
    ticks = iter([0.08])

    def hiccup(dt):
        sim.hub.now += next(ticks, 0)

    slow.game.on_tick = hiccup
    for _ in range(20):
        sim.run(1)
        assert "overloaded" not in str(findings(slow))
    (own,) = findings(slow, "problem")
    assert "A tick of the match took 80 ms" in own and "in the phase simulate, and 100% in hiccup." in own
    for subject in sim.server, *others:
        (text,) = findings(subject, "problem")
        assert f"100% in hiccup of the match #{matches}." in text


@pytest.mark.parametrize("is_many", [False, True])
def test_overload_names_its_hook_and_is_not_blamed_on_the_links(is_many):
    sim = start(Busy if is_many else Busy())
    ada = sim.connect("ada")
    ada.controls = Push(force=1)
    costs.always["Quiet.on_tick"] = 0.2
    sim.run(15)
    host = sim.match_of(ada) if is_many else sim.server
    player = host.game.service(Inspector).stats()["players"][0]
    assert player["rtt_ms"] > 150
    for subject in {sim.server, host}:
        assert "is overloaded" in (text := findings(subject, "problem")[0]) and "100% in Quiet.on_tick" in text
        assert not [text for text in findings(subject, "warning") if "round trip" in text or "uneven" in text]
    assert any("server itself keeps packets waiting" in text and "ada" in text for text in findings(host, "note"))


def test_an_occasional_long_tick_does_not_excuse_a_slow_link():
    sim = start(Busy())
    sim.network = tw.Network(latency_ms=90)
    sim.connect("ada")
    for _ in range(3):
        costs.once["Quiet.on_tick"] = 0.08
        sim.run(4)
    assert findings(sim.server, "warning")[0].startswith("The round trip is long for ada")


def test_one_very_long_tick_is_no_overload():
    sim = start(Quiet())
    sim.run(3)
    costs.once["Quiet.on_tick"] = 6
    sim.run(6.2)
    assert figures(sim.server)["tick"]["load"] > 0.8
    assert "took 6.0 s" in findings(sim.server, "problem")[0] and "overloaded" not in str(findings(sim.server))


@pytest.mark.parametrize("stall_s", [0.2, 2])
@pytest.mark.parametrize("game", [Quiet, lambda: Quiet])
def test_a_stall_outside_the_server_is_not_blamed_on_a_phase(game, stall_s):
    sim = start(game())
    sim.run(1)
    sim.hub.now += stall_s
    sim.run(10)
    (text,) = findings(sim.server, "problem")
    assert "outside update()" in text and "phase" not in text


def slow_in_real_time(work):
    class Real(tw.Game, tick_rate=100):
        def on_start(self):
            self.world.after(0.05, work)

    with tw.Server(Real(), "udp://127.0.0.1:0", services=[Inspector(serve=False)]) as server:
        while server.world.tick < 20:
            server.update()
        return figures(server)["incidents"]


def test_a_hook_that_waits_is_told_from_one_that_computes():
    def nap():
        time.sleep(0.2)

    def spin():
        end_s = time.thread_time() + 0.05
        while time.thread_time() < end_s:
            pass

    assert [each["was_idle"] for each in slow_in_real_time(nap) if each["what"] == "nap"] == [True]
    (spun,) = [each for each in slow_in_real_time(spin) if each["what"] == "spin"]
    assert not spun["was_idle"] or spun["ms"] > 100  # On a busy machine, it does wait.


def test_a_garbage_collection_is_not_blamed_on_the_hook_that_it_strikes():
    class Slow:
        def __del__(self):
            time.sleep(0.2)

    def unlucky():
        garbage = Slow()
        garbage.cycle = garbage
        del garbage
        gc.collect(0)

    blamed = [each["what"] for each in slow_in_real_time(unlucky)]
    assert "Python's garbage collector" in blamed and "unlucky" not in blamed


def test_an_exception_is_blamed_on_the_match_that_raised_it_and_stays_in_view():
    sim = inspected(Still)
    old, new = (sim.match_of(sim.connect(match=tw.NewMatch())) for _ in range(2))

    def fail(match, *call):
        match.world.after(0, *call)
        with pytest.raises((ValueError, ZeroDivisionError)):
            sim.run(1)

    for _ in range(3):
        fail(old, int, "x")
    sim.run(70)
    fail(new, divmod, 1, 0)
    sim.run(20)
    (text,) = findings(sim.server, "problem")
    assert text.startswith("divmod raised ZeroDivisionError in the match #2, 20 s ago")
    assert findings(old, "problem") == [] and "int raised ValueError" in findings(old, "note")[0]
