"""Random matches are played, paused and sought at random, against what the server held."""

import math
import os
from itertools import pairwise

import pytest

import tickwire as tw
from tests.replay.kit import Watch
from tests.replay.storm import STEP, Far, Plot, Secretive, Storm, Thing, game_at, values_of
from tickwire.replay import Finished, Marker, Playback

SEEDS = int(os.environ.get("TICKWIRE_SEEDS", "200")) // 5
QUARTERS = 4


class Audience:
    """One playback, and all that it must agree with."""

    def __init__(self, storm, path):
        self.moments, self.ends, self.dice, self.watch = storm.moments, storm.ends, storm.dice, Watch()
        # The game's tick rate may have changed since.
        playback = self.playback = Playback(game_at(self.dice.choice((10, 30, 60))), path, clock=self.watch)
        self.replay, self.world, self.rate = playback.replay, playback.world, storm.tick_rate
        self.position = self.replay.first_tick
        self.pictures, self.present, self.calls = {}, set(), []
        playback.on(Thing.ring, lambda actor, number: self.calls.append(("ring", actor.id, number)))
        playback.on(Thing.tick, lambda actor, number: self.calls.append(("tick", actor.id, number)))
        self.check(playback.update(), since=self.position - 1)

    def play(self, quarters):
        """By the clock at some speed, or all at once."""
        playback, since, seconds = self.playback, self.position, quarters / QUARTERS / self.rate
        self.position = min(since + quarters / QUARTERS, self.replay.last_tick)
        if quarters and self.dice.random() < 0.5:
            playback.paused, playback.speed = False, seconds / 0.125
            self.watch.now += 0.125
            events = playback.update()
        else:
            events = playback.advance(seconds)
        assert (Finished(self.replay.complete) in events) == (since < self.position == self.replay.last_tick)
        self.check(events, since)

    def seek(self):
        first, last = self.replay.first_tick, self.replay.last_tick
        near = math.ceil(self.position) + self.dice.randint(-3, 3)
        tick = self.dice.choice((first, last + 5, near, near, *(self.dice.randint(first, last) for _ in range(5))))
        survivors = {actor.id: actor for actor in self.world.all()}
        self.playback.seek(tick=tick) if self.dice.random() < 0.5 else self.playback.seek((tick - first) / self.rate)
        self.position, self.playback.paused = min(max(tick, first), last), self.dice.random() < 0.5
        assert all(survivors.get(actor.id, actor) is actor for actor in self.world.all())
        self.check(self.playback.update(), since=self.position)
        if self.playback.paused:
            self.watch.now += 1
            self.check(self.playback.update(), since=self.position)

    def check(self, events, since):
        tick = math.ceil(self.position)
        moment, world = self.moments[tick], self.world
        assert (self.playback.tick, world.tick, world.map) == (tick, tick, moment.map.upper())
        assert self.playback.time_s == pytest.approx((self.position - self.replay.first_tick) / self.rate)
        assert [(player.id, player.name) for player in world.players] == list(moment.players.items())
        assert {a.id: type(a).__name__ for a in world.all()} == {id: held.cls for id, held in moment.actors.items()}
        self.check_events(events, range(math.ceil(since) + 1, tick + 1))
        picture = {}
        for cls in (Thing, Far, Secretive, Plot):
            columns = world.smoothed(cls)
            for id, row in zip(columns.id.tolist(), columns.position.tolist(), strict=True):
                actor = world.get(id)
                assert actor.smoothed.position == tuple(row)
                self.check_values(actor, tick)
                self.check_drawing(actor, tick)
                picture[id] = values_of(actor), [round(number, 3) for number in row]
        # However it got here.
        assert self.pictures.setdefault(self.position, picture) == picture

    def check_events(self, events, ticks):
        letters = [letter for tick in ticks for letter in self.moments[tick].letters]
        assert self.calls == [letter for letter in letters if letter[1]]
        self.calls.clear()
        notes = [event.message.number for event in events if isinstance(event, tw.Received)]
        assert notes == [number for kind, _, number in letters if kind == "note"]
        assert [e.data for e in events if isinstance(e, Marker)] == [n for kind, _, n in letters if kind == "marker"]
        for event in events:
            if isinstance(event, tw.Spawned):
                assert event.actor not in self.present
                self.present.add(event.actor)
                maps = [self.moments[t] for t in ticks or [self.world.tick]]
                assert event.actor.born_on in {m.map.upper() for m in maps}
            elif isinstance(event, tw.Despawned):
                self.present.remove(event.actor)
        assert self.present == set(self.world.all())

    def held(self, id, tick):
        return self.moments[tick].actors.get(id) if tick in self.moments else None

    def may_show(self, id, tick):
        """The server's states that are not yet due to be replaced: one, unless the actor is slow or dormant."""
        now, states, awake_ticks = self.held(id, tick), [], 0
        while (held := self.held(id, tick)) is not None:
            states.append(held)
            awake_ticks += not held.dormant
            if held.flushed or held.teleported or (not held.dormant and awake_ticks >= now.interval):
                break
            tick -= 1
        return states

    def check_values(self, actor, tick):
        there, shown = self.moments[tick].actors, values_of(actor) | {"friend": actor.friend and actor.friend.id}
        allowed = [held.values for held in self.may_show(actor.id, tick)]
        assert shown in [
            values | {"friend": values["friend"] if values["friend"] in there else None} for values in allowed
        ]
        if isinstance(actor, Secretive):
            assert actor.secret == 0 and there[actor.id].birth in (None, actor.birth)

    def check_drawing(self, actor, tick):
        """Exactly where it was if it went straight on for an interval either way, and else somewhere on its way."""
        interval, drawn = self.held(actor.id, tick).interval, [number / STEP for number in actor.smoothed.position]
        ticks = range(tick - interval, tick + (interval if interval > 1 else 1))
        around = [
            self.held(actor.id, t) if self.replay.first_tick <= t <= self.replay.last_tick else None for t in ticks
        ]
        if all(held and held.interval == interval and not (held.dormant or held.teleported) for held in around):
            places = [held.values["position"] for held in around]
            steps = {(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(places)}
            if len(steps) == 1:
                (step,), here = steps, self.held(actor.id, tick).values["position"]
                back = tick - self.position
                assert drawn == pytest.approx([here[axis] - step[axis] * back for axis in (0, 1)], abs=0.01)
        way = [*self.may_show(actor.id, tick), *self.may_show_before(actor.id, tick)]
        way += filter(None, (self.held(actor.id, t) for t in range(tick, tick + interval)))
        for axis in (0, 1):
            places = [held.values["position"][axis] for held in way]
            if self.held(actor.id, tick + interval - 1) is None and actor.id in self.ends:  # It is on its last way.
                places.append(self.ends[actor.id][axis] / STEP)
            assert min(places) - 0.01 <= drawn[axis] <= max(places) + 0.01

    def may_show_before(self, id, tick):
        return self.may_show(id, tick - 1) if self.position < tick and self.held(id, tick - 1) else []

    def check_export(self):
        """Its records add up to the world that playing shows."""
        first, last = sorted(self.dice.uniform(0, self.replay.duration_s) for _ in range(2))
        actors = {}
        for record in self.replay.records(first, last):
            if record["event"] in ("spawn", "update"):
                assert (record["id"] in actors) == (record["event"] == "update")
                actors.setdefault(record["id"], {}).update(record["values"])
            elif record["event"] == "despawn":
                del actors[record["id"]]
        self.playback.seek(last)
        assert {id: (tuple(v["position"]), v["count"], v["words"]) for id, v in actors.items()} == {
            actor.id: (actor.position, actor.count, actor.words) for actor in self.world.all()
        }


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_replay_shows_what_the_server_held_however_it_is_moved(seed, tmp_path):
    storm = Storm(seed, tmp_path)
    for path in storm.files[:2]:
        audience = Audience(storm, path)
        with audience.playback:
            assert audience.replay.complete == (path == storm.files[0])
            while not audience.playback.finished:
                audience.play(QUARTERS)
            for _ in range(25):
                audience.seek()
                for _ in range(storm.dice.randrange(4)):
                    audience.play(storm.dice.choice((0, 1, 2, 3, 4, 4, 9, 40, 150)))
            audience.check_export()
