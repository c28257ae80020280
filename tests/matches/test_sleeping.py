"""A match in which nothing happens runs no ticks, and nobody can tell."""

import asyncio
import heapq

import pytest

import tickwire as tw
from tests.matches.games import BAD, Duel, Hand, Note, Table, rush
from tickwire.session import ServerHalf
from tickwire.testing import Simulation


def is_asleep(sim):
    return sim.server.stats.services["matches"]["asleep"] == len(sim.server.matches)


def sleeping(game=Duel, **options):
    sim = Simulation(game, **options)
    ada, _ = rush(sim, ["ada", "bob"])
    match, hidden = sim.match_of(ada), Hand()
    hidden.net.room, match.game.kept = "cellar", match.game.table.log
    match.world.spawn(hidden)
    sim.run(until=lambda: is_asleep(sim), seconds=10)
    sim.run(seconds=2)
    return sim, ada, sim.match_of(ada)


def test_keep_alives_do_not_wake_it_and_its_time_goes_on():
    sim, ada, match = sleeping()
    tick, states = match.world.tick, []
    sim.each_frame.append(lambda: states.append(is_asleep(sim)))
    sim.run(seconds=30)
    assert all(states) and ada.connected
    assert match.world.tick - tick == 300
    assert ada.world.tick == pytest.approx(match.world.tick, abs=2)


CHANGES = {
    "field": lambda m: setattr(m.game.table, "count", 3),
    "list": lambda m: m.game.table.log.append(3),
    "heapq": lambda m: heapq.heappush(m.game.table.log, 3),
    "column": lambda m: m.world.columns(Table).count.fill(3),
    "spawn": lambda m: m.world.spawn(Hand()),
    "despawn": lambda m: m.world.despawn(m.game.table),
    "owner": lambda m: setattr(m.world.all(Hand)[1], "owner", m.players[0]),
    "hide": lambda m: m.world.hide(m.game.table, m.players[0]),
    "room": lambda m: setattr(m.game.table.net, "room", "attic"),
    "group": lambda m: m.players[0].groups.add("cellar"),
    "kept list": lambda m: heapq.heappush(m.game.kept, 3),
    "name": lambda m: setattr(m.players[1], "name", "robert"),
    "kick": lambda m: m.players[1].kick(),
    "timer": lambda m: m.world.after(0, setattr, m.game.table, "count", 3),
    "pause": lambda m: setattr(m.world, "paused", True),
    "map": lambda m: m.game.change_map("cave"),
    "call": lambda m: m.game.table.ring(),
    "message": lambda m: m.players[0].send(Note("hi")),
}


def picture(client):
    world = client.world
    return [tw.to_dict(a) for a in world.all()], [p.name for p in world.players], world.paused, world.map_name


@pytest.mark.parametrize("is_in_on_tick", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_whatever_changes_reaches_the_client_within_two_ticks(change, is_in_on_tick):
    class Ticks(Duel):
        def on_tick(self, dt):
            while due:
                due.pop()(self.match)

    due, heard = [], []
    sim, ada, match = sleeping(Ticks if is_in_on_tick else Duel)
    ada.on(Note, heard.append), ada.on(Table.ring, heard.append)
    before = picture(ada)
    due.append(CHANGES[change]) if is_in_on_tick else CHANGES[change](match)
    sim.run(ticks=2)
    assert heard or picture(ada) != before
    sim.run(seconds=1)
    sim.assert_converged()


def test_edits_that_leave_no_mark_arrive_within_a_second():
    class Shelf(tw.Actor):
        rows: list[list[int]] = tw.field(default_factory=lambda: [[5]])

    class Library(Duel, actors=[Shelf]):
        def on_start(self):
            super().on_start()
            self.row = self.world.spawn(Shelf()).rows[0]

    sim, ada, match = sleeping(Library)
    groups = match.players[0].groups
    sim.run(seconds=3)
    heapq.heappush(match.game.row, 3)
    sim.run(ticks=12)
    assert ada.world.one(Shelf).rows == [[3, 5]]
    sim.run(seconds=3)
    hands = len(ada.world.all(Hand))
    groups.add("cellar")
    sim.run(ticks=13)
    assert len(ada.world.all(Hand)) == hands + 1


def test_an_on_tick_that_is_assigned_in_its_sleep_runs_in_every_tick():
    sim, _, match = sleeping()
    ticks = []
    match.game.on_tick = lambda dt: ticks.append(match.world.tick)
    sim.run(seconds=3)
    assert len(ticks) >= 20 and ticks == list(range(ticks[0], match.world.tick + 1))


def test_timers_and_on_tick_run_in_the_very_ticks_in_which_they_would():
    class Counts(Duel):
        def on_start(self):
            super().on_start()
            self.ticks, self.rang = [], []
            self.world.after(7, lambda: self.rang.append(self.world.tick))

        def on_tick(self, dt):
            self.ticks.append(self.world.tick)

    sim, _, match = sleeping(Counts)
    sim.run(seconds=10)
    assert is_asleep(sim)
    assert (match.game.ticks, match.game.rang) == (list(range(1, match.world.tick + 1)), [70])


@pytest.mark.parametrize("seed", range(5))
def test_a_change_that_is_lost_as_it_falls_asleep_is_sent_again(seed):
    sim, ada, match = sleeping(seed=seed)
    sim.network = tw.Network(latency_ms=150, loss=0.5)
    for count in range(1, 6):
        match.game.table.count = count
        sim.run(until=lambda count=count: ada.world.one(Table).count == count, seconds=15)
        sim.run(seconds=1)


def test_a_request_wakes_it_and_a_slow_answer_is_not_slept_through():
    class Oracle(tw.Actor):
        @tw.rpc.request(anyone=True)
        async def ask(self) -> int:
            await asyncio.sleep(3)
            return 42

    class Delphi(Duel, actors=[Oracle]):
        def on_start(self):
            super().on_start()
            self.world.spawn(Oracle())

    sim, ada, _ = sleeping(Delphi, network=BAD)
    reply = ada.world.one(Oracle).ask()
    sim.run(until=reply.done, seconds=6)
    assert reply.result() == 42


def test_a_player_who_vanishes_is_missed_on_time():
    sim, ada, match = sleeping()
    sim.drop(ada)
    sim.run(seconds=10.3)
    assert [player.connected for player in match.players] == [False, True]


def test_what_steps_keeps_it_awake_and_so_does_a_service_that_has_not_said_otherwise():
    class Ball(tw.Actor):
        x: int = 0

        def step(self, dt):
            self.x += 1

    class Rolls(Duel, actors=[Ball]):
        pass

    class Counter(ServerHalf):
        ticks = 0

        def simulate(self):
            self.ticks += 1

    class Counting(tw.Service):
        name = "counting"

        def server(self, session):
            return Counter()

    sim, _, match = sleeping(Rolls)
    ball = match.world.spawn(Ball())
    sim.run(ticks=50)
    assert ball.x == 50
    sim = Simulation(Duel, services=[Counting()])
    match = sim.match_of(sim.connect())
    sim.run(seconds=5)
    assert match.game.service(Counting).ticks == match.world.tick >= 50
