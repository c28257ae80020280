"""Walkers in a replay. It always holds their newest snapshot, so a character can be worked out after any seek.

They also have a position for each tick. A walker is drawn between two of those, with corrections eased as on a client.
"""

import copy
import math
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import cast

from tickwire.fading import Fade
from tickwire.motion import wire
from tickwire.motion.character import Character
from tickwire.motion.clips import Clips
from tickwire.motion.commands import Command
from tickwire.motion.events import Corrected, Played, Started
from tickwire.motion.geometry import Point, between
from tickwire.motion.news import How, Placed
from tickwire.motion.presence import Picture, Presence, Terrain, enter, snapshot_of
from tickwire.motion.pursuit import eased
from tickwire.motion.settings import Settings
from tickwire.motion.stage import Stage
from tickwire.motion.timing import world_time_ms
from tickwire.motion.walker import Walker
from tickwire.motion.walking import Walk
from tickwire.schema import Vec2
from tickwire.session import Event
from tickwire.world import ClientStore, World

MAX_EVENTS = 256
SAME_MOMENT_MS = 2
LEAP = 3
"""A tick's step of this many times the pace was a jump."""


class Recorded(Presence):
    def __init__(self, walker: Walker, stage: Stage, time_s: Callable[[], float]) -> None:
        self._stage, self._time_s = stage, time_s
        self.events: deque[Event] = deque(maxlen=MAX_EVENTS)
        self._last: Command | None = None
        self._picture = Picture(walker)
        self._tick = walker.world.tick
        self._from = self._to = self._received = self._picture.received()
        """Where it is drawn at the tick before and at that one, leaving the fade aside."""
        self._fade, self._faded_s = Fade(Vec2(), 0.0), 0.0
        self._placed: list[tuple[Point, bool]] = []
        """Where this tick's corrections put it, and whether each is eased."""
        self._placed_s = 0.0
        super().__init__(walker, self._start(walker))
        self.events += stage.poll_events()

    def _start(self, walker: Walker) -> Character:
        received = self._picture.received()
        snapshot, self._shown_ms = snapshot_of(walker, received), self._time_s() * 1000
        self._data = walker.motion_snapshot
        self.events += self._stage.update(self._shown_ms)
        return enter(self._stage, walker, received, snapshot, self._shown_ms)

    def current(self) -> Character:
        if not self.walker.alive:
            return self.character
        now_ms = self._time_s() * 1000
        if now_ms < self._shown_ms or self._data != self.walker.motion_snapshot:
            former, self.character = self.character, self._start(self.walker)
            begun = self._stage.poll_events()
            # News of something else, such as a change of speed, has the same motion in its snapshot.
            old, new = former.playing, self.character.playing
            is_same = old is not None and new is not None and old.motion == new.motion
            if not is_same or abs(former.played_ms - self.character.played_ms) > SAME_MOMENT_MS:
                self.events += begun
        elif now_ms > self._shown_ms:
            self._shown_ms = now_ms
            self.events += self._stage.update(now_ms)
        return self.character

    def hear(self, data: bytes, partner: int | None) -> None:
        """The snapshot has the outcome, so only the event is left to give."""
        id = self.walker.id
        _, time_ms, news = wire.decode_news(id, data, partner)
        if isinstance(news, Command) or (isinstance(news, Placed) and news.how is not How.CORRECTED):
            if self._last and self._last.time_ms == time_ms:
                self._report_cut_short(self._last)
            self._last = news if isinstance(news, Command) else None
        if isinstance(news, Command):
            self.events.append(Started(id, news, self._time_s() * 1000))
        elif isinstance(news, Placed):
            old, can_ease = self._placed[-1][0] if self._placed else self._to, self._stage.settings.ease_ms > 0
            eases = can_ease and news.how is not How.TELEPORTED and self.character._is_clear(old, news.position)
            self._placed.append((news.position, eases))
            self._placed_s = time_ms / 1000
            if news.how is not How.DIED:
                self.events.append(Corrected(id, old, news.position, eases))

    def show(self, tick: int, tick_s: float, jumped: bool) -> None:
        """The replay has read as far as `tick`, and its time is at most one tick short of that."""
        if jumped:
            self._received, self._fade = self._picture.received(), Fade(Vec2(), 0.0)
            is_walking = isinstance(self.character._walk, Walk)
            self._from = self._to = self.character.position if is_walking else self._received
        elif tick != self._tick or self._placed:
            self._step(tick, tick_s)
        self._tick, self._placed, now_s = tick, [], self._time_s()
        place = between(self._from, self._to, max(0.0, min(now_s / tick_s - tick + 1, 1.0)))
        if not self._fade.done:
            self._fade_until(now_s)
            place = eased(self._stage._scene, place, self._fade.offset)
        self._picture.show(place)

    def _step(self, tick: int, tick_s: float) -> None:
        former, settings, character = self._to, self._stage.settings, self.character
        received, time_s = self._picture.received(), tick * tick_s
        # A walker with an `update_rate` is not recorded in every tick.
        is_fresh, self._received = received != self._received or self._placed, received
        self._from, self._to = former, received if is_fresh else self._position_at(time_s)
        if self._placed:
            # It was made in this tick or just before it. The first format does not say.
            time_s = min(max(self._placed_s or time_s, time_s - tick_s), time_s)
            self._fade_until(time_s)
            ease_s = settings.ease_ms / 1000 if all(eases for _, eases in self._placed) else 0.0
            self._fade = Fade(self._fade.offset + former - self._to, ease_s, self._fade.rate)
            self._from, self._faded_s = self._to, time_s
            return
        speed_cm_s = character._walk.speed_cm_s(*character._pace) if character._walk else 0.0
        most_cm = LEAP * max(speed_cm_s, character.pace_cm_s, settings.run_cm_s) * tick_s
        if math.dist(former, self._to) > most_cm or (not is_fresh and tick > self._tick + 1):
            self._from = self._to

    def _position_at(self, time_s: float) -> Point:
        character = self.character
        if (walk := copy.copy(character._walk)) is None:
            return character.position
        ahead_ms = max(0.0, time_s * 1000 - character._time_ms)
        return walk.advance(character.position, walk.speed_cm_s(*character._pace), ahead_ms)[0]

    def _fade_until(self, time_s: float) -> None:
        if time_s > self._faded_s:
            self._fade.advance(time_s - self._faded_s)
            self._faded_s = time_s

    def _report_cut_short(self, command: Command) -> None:
        """An action that was replaced in its own tick is in no snapshot."""
        if command.origin and command.target:
            walks = command.walks_first(math.dist(command.origin, command.target), self._stage.settings)
            if not walks and (played := self.character._repertoire.action(command)):
                self.events.append(played)


class Archive:
    def __init__(
        self,
        world: World,
        settings: Settings,
        models: Mapping[str, Clips],
        terrain: Terrain | None,
        time_s: Callable[[], float],
    ) -> None:
        self._world, self._settings, self._models, self._network_s = world, settings, models, time_s
        self._is_blocked = partial(self._ask, terrain) if terrain else None

    def _time_s(self) -> float:
        store = cast("ClientStore", self._world.__store__)
        return world_time_ms(store.beat, self._network_s() * 1000, 1 / store.catalog.tick_rate) / 1000

    def _ask(self, terrain: Terrain, x: float, y: float) -> bool:
        return terrain(self._world.map, x, y)

    def adopt(self, walker: Walker) -> Recorded:
        stage = Stage(self._settings, models=self._models, is_blocked=self._is_blocked)
        presence = walker.__presence__ = Recorded(walker, stage, self._time_s)
        return presence

    def follow(self, jumped: bool) -> list[Event]:
        """What the walkers have done since the last call. A seek skips it."""
        events: list[Event] = []
        for walker in self._world.all(Walker):
            presence = walker.__presence__ if isinstance(walker.__presence__, Recorded) else self.adopt(walker)
            presence.current()
            presence.show(self._world.tick, self._world.__store__.catalog.tick_rate**-1, jumped)
            happened = [] if jumped else list(presence.events)
            presence.events.clear()
            for event in happened:
                events.append(event)
                if isinstance(event, Played):
                    self._world.__store__.guard(walker.on_played, event)
        return events
