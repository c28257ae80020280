import asyncio
import math
import random

import pytest

import tickwire as tw
from tests.replay.kit import Arrow, Chat, Controls, Joust, Knight, Melee, Watch, brawl, played, recording, state_of
from tickwire.replay import Finished, Marker, Playback, Recorder, ReplayError, mark
from tickwire.testing import Simulation


def test_every_seek_in_a_long_match_gives_the_state_that_the_server_had(path):
    ticks, dice = 10 * 60 * 20, random.Random(3)
    around_checkpoints = {600 * n + offset for n in range(1, 20) for offset in (-1, 0, 1)}
    sampled = {1, ticks, *around_checkpoints, *dice.sample(range(1, ticks), 60)}
    truth = {}
    with recording(path, Melee()) as sim:
        server = sim.server
        brawl(sim, 32, ticks, lambda: server.tick in sampled and truth.update({server.tick: state_of(server.world)}))
    with Playback(Joust, path) as straight, Playback(Joust, path) as seeker:
        assert straight.replay.duration_s == 600
        for tick in sorted(sampled):
            straight.advance((tick - straight.tick) / 20)
            assert (straight.world.tick, state_of(straight.world)) == (tick, truth[tick])
        for tick in dice.sample(sorted(sampled), len(sampled)):
            seeker.seek(tick=tick)
            assert (seeker.world.tick, state_of(seeker.world)) == (tick, truth[tick])
    assert len(truth[ticks][2]) == 32


def test_playing_on_from_a_seek_matches_playing_straight_through(melee):
    with Playback(Joust, melee) as straight, Playback(Joust, melee) as seeker:
        straight.advance(1.5)
        seeker.seek(9)
        seeker.seek(1.5)
        for _ in range(160):
            straight.advance(0.05), seeker.advance(0.05)
            assert state_of(seeker.world) == state_of(straight.world)


def test_a_replay_holds_what_a_spectator_may_see_at_any_distance(path):
    with recording(path) as sim:
        ada = sim.connect("ada")
        sim.server.world.spawn(Knight(name="far", position=(900, 0)))
        knight = sim.server.players[0].pawn
        knight.secret, knight.live, knight.aim = 1, 2, 3
        knight.shout("all"), knight.whisper("owner"), knight.clang()
        sim.server.world.broadcast(Chat("hello", knight.owner))
        sim.server.players[0].send(Chat("private", None))
        sim.run(seconds=1)
        assert [(k.secret, k.live, k.aim) for k in ada.world.all(Knight)] == [(1, 2, 0)]
    playback, events = played(path)
    seen = {k.name: k for k in playback.world.all(Knight)}
    assert seen.keys() == {"ada", "far"}
    assert (seen["ada"].secret, seen["ada"].live, seen["ada"].aim) == (0, 0, 3)
    assert seen["ada"].heard == ["all", "clang"]
    assert [e.message for e in events if isinstance(e, tw.Received)] == [Chat("hello", seen["ada"].owner)]


def test_a_team_is_recorded_only_on_request(tmp_path):
    class Plan(tw.Actor, relevant_to=tw.Relevancy.GROUP):
        name: str = ""

    class War(tw.Game, actors=[Plan]):
        def on_start(self):
            for team in ("red", "blue"):
                self.world.spawn(Plan(name=team)).group = team

    for name, groups in (("none", ()), ("red", ["red"])):
        with recording(tmp_path / name, War(), groups=groups) as sim:
            sim.run(ticks=2)
        assert [plan.name for plan in played(tmp_path / name, War)[0].world.all(Plan)] == list(groups)


def test_a_checkpoint_cannot_be_noticed(path):
    with recording(path, checkpoint_s=0.25) as sim:
        knight = sim.server.world.spawn(Knight(born=7))
        for number in range(40):
            knight.shout(str(number))
            knight.born += number > 0
            sim.run(ticks=1)
    playback, events = played(path)
    (knight,) = playback.world.all(Knight)
    assert knight.heard == [str(number) for number in range(40)]
    assert [type(event) for event in events] == [tw.MapLoaded, tw.Spawned, Finished]
    with Playback(Joust, path) as seeker:
        seeker.seek(1.9)
        assert seeker.world.one(Knight).born == knight.born == 7


def test_a_call_reaches_an_actor_that_lived_for_one_tick(path):
    with recording(path) as sim:
        knight = sim.server.world.spawn(Knight())
        knight.shout("brief")
        sim.server.world.despawn(knight)
        sim.run(ticks=2)
    assert [event.actor.heard for event in played(path)[1] if isinstance(event, tw.Despawned)] == [["brief"]]


def test_skipping_fires_no_effects_and_keeps_the_same_objects(path):
    with recording(path, checkpoint_s=1) as sim:
        world = sim.server.world
        knight = world.spawn(Knight())
        for health in range(99, 39, -1):
            sim.run(ticks=1)
            knight.health = health
            knight.shout("hit"), mark(sim.game, "hit"), world.broadcast(Chat("hit", None))
            world.despawn_many(world.all(Arrow))
            world.spawn(Arrow())
    with Playback(Joust, path) as playback:
        handled = []
        playback.on(Knight.shout, lambda knight, word, at: handled.append(word))
        playback.update()
        knight = playback.world.one(Knight)
        playback.seek(2.5)
        assert [type(event) for event in playback.advance(0)] == [tw.Spawned]
        playback.seek(0.5)
        assert [type(event) for event in playback.advance(0)] == [tw.Despawned, tw.Spawned]
        assert playback.world.one(Knight) is knight
        assert (knight.heard, handled) == ([(100, 50, True), (50, 90, True)], [])
        events = playback.advance(0.05)
        assert (knight.heard[2:], handled) == ([(90, 89, False), "hit"], ["hit"])
        assert [type(event) for event in events] == [Marker, tw.Spawned, tw.Received, tw.Despawned]


def test_the_clock_drives_it_with_pause_and_speed(melee):
    watch = Watch()
    with Playback(Joust, melee, clock=watch) as playback:

        def wait(seconds):
            events = []
            for _ in range(round(seconds * 50)):
                watch.now += 0.02
                events += playback.update()
            return events

        playback.update()
        wait(1)
        assert playback.time_s == pytest.approx(1)
        playback.paused = True
        assert wait(1) == []
        playback.paused, playback.speed = False, 0.25
        wait(2)
        assert playback.time_s == pytest.approx(1.5)
        playback.speed = 8
        assert [event for event in wait(3) if isinstance(event, Finished)] == [Finished(complete=True)]
        assert playback.finished and playback.time_s == playback.replay.duration_s


def test_smoothed_glides_between_ticks_and_snaps_at_a_seek(path):
    with recording(path, checkpoint_s=1) as sim:
        knight, arrow = sim.server.world.spawn(Knight()), sim.server.world.spawn(Arrow())
        for tick in range(80):
            knight.position, arrow.position = (min(tick, 30) + max(tick - 60, 0), 0), (tick, 0, 0)
            sim.run(ticks=1)
    with Playback(Joust, path) as playback:
        playback.seek(3.8)
        playback.seek(0)
        knight, arrow = playback.world.one(Knight), playback.world.one(Arrow)
        for quarter in range(1, 300):
            playback.advance(1 / 80)
            at = quarter / 4
            assert knight.smoothed.position.x == pytest.approx(min(at, 30) + max(at - 60, 0))
            assert playback.world.smoothed(Knight).position[0, 0] == knight.smoothed.position.x
            assert arrow.smoothed.position.x == pytest.approx(at)  # Its updates are four ticks apart.
        playback.seek(0.4)
        assert (knight.smoothed.position.x, arrow.smoothed.position.x) == (8, 8)


class Gull(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    turn: tw.Quat = tw.field(smooth=True)

    def step(self, dt):
        self.position += (0.5, 0)
        self.turn = tw.Quat.from_axis_angle((0, 0, 1), self.position.x / 200)


class Coast(tw.Game, actors=[Gull], tick_rate=20):
    def on_start(self):
        for rate in (None, 7, 1, 0.1):
            self.world.spawn(Gull()).net.update_rate = rate


def test_a_seek_draws_actors_of_every_update_rate_where_they_were(path):
    class Finer(tw.Game, actors=[type("Gull", (Gull,), {"__annotations__": {"age": int}})]): ...

    with recording(path, Coast(), checkpoint_s=2) as sim:
        sim.run(seconds=25)
    for game in (Coast, Finer):
        with Playback(game, path) as playback:
            for tick in (333, 7, 41, 40, 399, 202):
                playback.seek(tick=tick)
                for gull in playback.world.all():
                    assert gull.smoothed.position.x == pytest.approx(tick / 2)
                    assert gull.smoothed.turn.z == pytest.approx(math.sin(tick / 800), abs=0.005)


def test_a_slow_actor_stands_still_until_the_tick_in_which_it_moved(path):
    with recording(path) as sim:
        arrow = sim.server.world.spawn(Arrow())
        sim.run(ticks=20)
        arrow.position = (8, 0, 0)
        sim.run(ticks=20)
    with Playback(Joust, path) as playback:
        for tick, x in ((20, 0), (21, 8)):
            playback.seek(tick=tick)
            assert playback.world.one(Arrow).smoothed.position.x == x


def test_handlers_see_the_picture_of_their_own_tick(path):
    with recording(path) as sim:
        knight = sim.server.world.spawn(Knight())
        for x in range(1, 61):
            knight.position, knight.health = (x, 0), 100 - x
            knight.shout(str(x))
            sim.run(ticks=1)
    with Playback(Joust, path) as playback:
        seen = []
        playback.on(Knight.shout, lambda knight, word, at: seen.append(knight.smoothed.position.x))
        playback.advance(3)
    assert seen == list(range(1, 61))


def test_time_is_the_files_when_the_game_has_changed_its_tick_rate(path):
    class Faster(Coast, tick_rate=60): ...

    with recording(path, Coast()) as sim:
        sim.run(seconds=5)
    watch, fired = Watch(), []
    with Playback(Faster, path, clock=watch) as playback:
        playback.seek(1)
        playback.update()
        playback.world.after(1.5, lambda: fired.append(playback.world.tick))
        for _ in range(16):
            watch.now += 0.125
            playback.update()
        assert (fired, playback.tick, playback.server_time_s) == ([51], 61, 3.05)
        assert playback.changes == ["the tick rate has changed from 20 to 60"]
    assert Faster.__blueprint__.tick_rate == 60


def test_following_a_player_makes_mine_work(path):
    with recording(path) as sim:
        sim.run(seconds=1)
        ada = sim.connect("ada")
        ada.controls = Controls(move=(1, 0))
        sim.run(seconds=1)
    with Playback(Joust, path) as playback:
        (playback.player,) = playback.replay.players
        playback.update()
        assert playback.player is None and playback.world.mine(Knight) is None
        playback.seek(99)
        assert playback.player.name == playback.world.mine(Knight).name == "ada"
        with pytest.raises(tw.UsageError):
            playback.world.mine(Knight).health = 3


def test_the_map_follows_the_position(path):
    class Slow(Joust):
        @classmethod
        async def load_map(cls, name):
            await asyncio.sleep(1)
            return name.upper()

    with Simulation(Joust(), services=[Recorder(path)], map="field") as sim:
        sim.run(seconds=1)
        sim.game.change_map("keep", {"night": True})
        sim.run(seconds=1)
    with Playback(Joust, path) as playback:
        playback.seek(1.5)
        assert (playback.world.map, playback.world.settings) == ("the map keep", {"night": True})
        playback.seek(0.5)
        assert playback.world.map == "the map field"
        assert [event.name for event in playback.advance(1) if isinstance(event, tw.MapLoaded)][-1] == "keep"
    watch = Watch()
    with Playback(Slow, path, clock=watch) as playback:
        while playback.world.map is None:
            assert playback.time_s == 0
            playback.update()
            watch.now += 0.125
        assert playback.world.map == "FIELD"


def test_a_field_too_large_for_a_datagram_is_recorded(path):
    class Board(tw.Actor):
        cells: list[str] = tw.field(default_factory=list)

    class Go(tw.Game, actors=[Board]): ...

    with recording(path, Go()) as sim:
        board = sim.server.world.spawn(Board())
        for letter in "abc":
            sim.run(ticks=1)
            board.cells += [f"{letter * 100}{number}" for number in range(900)]
        sim.run(ticks=2)
    assert played(path, Go)[0].world.one(Board).cells == board.cells


def test_misuse_is_explained(melee):
    class Ball(tw.Actor): ...

    class Golf(tw.Game, actors=[Ball]): ...

    with pytest.raises(ReplayError, match="is a replay of Melee, and Golf has none of its actors"):
        Playback(Golf, melee)
    with pytest.raises(tw.UsageError, match=r"subclass of tickwire\.Game"):
        Playback(Joust(), melee)
    with Playback(Joust, melee) as playback:
        for wrong in (lambda: setattr(playback, "speed", -1), lambda: playback.advance(-1)):
            with pytest.raises(tw.ConfigError, match="use seek"):
                wrong()
        with pytest.raises(tw.ConfigError, match="number of seconds"):
            playback.seek(float("nan"))
        playback.seek(-5)
        assert playback.time_s == 0
    with pytest.raises(tw.UsageError, match="is closed"):
        playback.seek(5)
