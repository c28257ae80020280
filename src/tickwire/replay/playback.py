"""`Playback`: a replay in the place of a `Client`."""

from __future__ import annotations

import bisect
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeVar, TypeVarTuple, overload

from tickwire.errors import ConfigError, UsageError
from tickwire.lockstep import Lockstep
from tickwire.replay.cursor import Cursor
from tickwire.replay.describing import catalog_of
from tickwire.replay.format import ReplayError
from tickwire.replay.renaming import with_current_names
from tickwire.replay.replay import Replay
from tickwire.replay.rerun import Rerun
from tickwire.replay.stage import Stage
from tickwire.schema import Message
from tickwire.session import Event, Guard, MapLoaded
from tickwire.transport import Platform, SystemPlatform
from tickwire.transport.coroutines import AnyFuture
from tickwire.world import Actor, Catalog, Player, World
from tickwire.world.read_only import read_only

A = TypeVar("A", bound=Actor)
T = TypeVar("T", bound=Event | Message)
Ts = TypeVarTuple("Ts")
MAX_FRAME_S = 0.25
"""A longer time between two updates counts as this much, so that a slow frame cannot snowball."""


@dataclass(frozen=True)
class Finished(Event):
    """Playback has reached the end. `complete` is False if the recording was cut short."""

    complete: bool


class Playback:
    """Its `world` is a client's, so code that draws a match draws its replay. It starts at the start, playing.

    `world.drawn` shows where an actor was at `time_s`, at any speed and after any seek. A client draws an actor with an
    `update_rate` a little in the past, but a replay reads ahead to its next update, and needs no such delay. Between
    two updates the actor is drawn on a straight line, and after its last it stands still. Plain fields hold the last
    update, as on a client.

    Where the game was paused, the replay runs on through the pause with `world.paused` set. `world.tick` and timers
    then stand still, while `tick` and `time_s` go on. Playing and seeking both wait for a `load_map` that is `async` or
    returns a future, so keep calling `update()` meanwhile.
    """

    def __init__(
        self,
        game: type[Any],
        path: str | os.PathLike[str],
        *,
        clock: Callable[[], float] | None = None,
        platform: Platform | None = None,
    ) -> None:
        if not (isinstance(game, type) and getattr(getattr(game, "__blueprint__", None), "services", None)):
            raise UsageError(f"a replay plays in a subclass of tickwire.Game, not in {game!r}")
        blueprint, self._load_map = game.__blueprint__, game.load_map
        self._games_tick_rate = blueprint.tick_rate
        self.replay = Replay(path)
        """The duration, the markers and the rest of what the file says."""
        self.paused = False
        """The viewer's own pause. Set it at any time."""
        self._file, self._platform = self.replay._file, platform or SystemPlatform(clock)
        self._guard = Guard(self._platform.strict)
        self._events: list[Event] = []
        self._speed = 1.0
        self._followed = 0
        self._updated_at: float | None = None
        self._position: float = self.replay.first_tick - 1
        self._map = -1
        """Which of the replay's `maps` is loaded."""
        self._wanted_tick: int | None = None
        """Of a seek that waits for its map, or that an event's handler asked for in the middle of a move."""
        self._loading: tuple[int, AnyFuture] | None = None
        """Which map is on its way."""
        self._cursor: Cursor | None = None
        """None after damage, until a seek."""
        self._busy = False
        try:
            with self._file.reading("in its header"):
                self._check_fit(catalog_of(blueprint))
                self._stage = Stage(self._file, blueprint, lambda e: self._events.append(e), self._guard)
            self._stage.replica.calls.pending = lambda: self._events
            followers = [service.replay(self.world, lambda: self.server_time_s) for service in blueprint.services]
            self._followers = [follow for follow in followers if follow is not None]
            self._cursor = Cursor(self._file)
        except BaseException:
            self.close()
            raise

    def _check_fit(self, catalog: Catalog) -> None:
        recorded = {cls.name for cls in with_current_names(self._file.header.schema, catalog).actors}
        if recorded and recorded.isdisjoint(spec.name for spec in catalog.specs):
            raise ReplayError(
                f"{self.replay.path} is a replay of {self.replay.game}, "
                f"and {catalog.game} has none of its actors ({', '.join(sorted(recorded))})"
            )

    @property
    def world(self) -> World:
        return self._stage.world

    @property
    def changes(self) -> list[str]:
        """How the game differs from the one that was recorded, such as "Ship.shield is new".

        Classes, fields, calls, arguments, messages, commands and enum members are matched by name. `was=` renames an
        actor class or a field, in a struct or a message too. Any other rename counts as a removal and an addition.

        - If the tick rate has changed, the file's rate holds, for `tick`, timers and all times.
        - A value becomes the nearest that fits if a step, bound or `max_length` has changed, or if an int became a
          float, a list a set or a value optional, or the reverse.
        - After any other change of type, or if an enum member is gone, a value has its default, and an item of a
          collection is left out.
        - If a lockstep `State` has other fields, `Playback` raises `ReplayError`. `tickwire replay info` and `export`
          still work.
        """
        changes, was, now = self._stage.mapping.changes(), self.replay.tick_rate, self._games_tick_rate
        return changes if was == now else [*changes, f"the tick rate has changed from {was:g} to {now:g}"]

    @property
    def tick(self) -> int:
        """The server's tick that the world shows. Unlike `world.tick`, it counts on where the game was paused."""
        return max(math.ceil(self._position), self.replay.first_tick)

    @property
    def time_s(self) -> float:
        """Since the start of the recording. While a seek waits for its map, it is the time that was asked for."""
        return max(self._file.time_of(self._position if self._wanted_tick is None else self._wanted_tick), 0.0)

    @property
    def server_time_s(self) -> float:
        """As a client's, except that it stops and jumps with the replay."""
        return self._position / self.replay.tick_rate

    @property
    def finished(self) -> bool:
        return self._position >= self.replay.last_tick

    @property
    def speed(self) -> float:
        """1 is as it happened."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        if not (isinstance(speed, (int, float)) and 0 < speed < math.inf):
            raise ConfigError(f"speed must be above 0, not {speed!r}; to stop use paused, and to go back use seek")
        self._speed = speed

    @property
    def player(self) -> Player | None:
        """The player to follow, whose actors `world.mine` gives. It reads as None while they are not in the match."""
        return self.world.player(self._followed)

    @player.setter
    def player(self, player: Player | int | None) -> None:
        self._followed = player.id if isinstance(player, Player) else player or 0
        self._stage.store.local_ids = {0: self._followed} if self._followed else {}

    def service(self, cls: type[Lockstep]) -> Rerun:
        """Of a client's services, only lockstep has anything to show in a replay.

        It has a client's `state`, `tick`, `hash`, `fraction`, `status`, `verified_tick` and `observers`. Playing runs
        `step` again. A seek runs it from the last checkpoint, and makes a new `state`. If `step` has changed, a
        `Desynced` event says where, and the next checkpoint puts the state right.
        """
        if cls is not Lockstep or self._stage.rerun is None:
            raise UsageError(f"{cls.__name__} does not run in this replay")
        return self._stage.rerun

    @overload
    def on(self, what: type[T], handler: Callable[[T], object], *, drawn: bool = False) -> None: ...
    @overload
    def on(self, what: Callable[[*Ts], None], handler: Callable[[*Ts], object], *, drawn: bool = False) -> None: ...
    def on(self, what: Any, handler: Callable[..., object], *, drawn: bool = False) -> None:
        """As `Client.on`."""
        self._stage.replica.calls.on(what, handler, drawn)

    def on_change(self, cls: type[A], field: str, handler: Callable[[A, Any], object], *, drawn: bool = False) -> None:
        """As `Client.on_change`."""
        self._stage.replica.publisher.listen(cls, field, handler, drawn)

    def mine(self, cls: type[A]) -> A | None:
        """An actor of the `player` who is followed, or None. It is here so that drawing code need not change."""
        return self.world.mine(cls)

    def update(self) -> list[Event]:
        """Play the time that has passed since the last call. Returns what has happened since then.

        Those are a client's events, with `Marker` and `Finished`.
        """
        now = self._platform.clock()
        elapsed_s = 0.0 if self._updated_at is None else min(max(now - self._updated_at, 0.0), MAX_FRAME_S)
        self._updated_at = now
        return self.advance(0.0 if self.paused else elapsed_s * self._speed)

    def advance(self, seconds: float) -> list[Event]:
        """Play this much of the match at once, with all its effects, whatever `paused` and `speed` say.

        It stops short at a map that is still loading.
        """
        if not (isinstance(seconds, (int, float)) and seconds >= 0):
            raise ConfigError(f"advance takes seconds that are not negative, not {seconds!r}; to go back use seek")
        self._check_idle()
        self._finish_loading()
        self._seek_if_wanted()
        replay = self.replay
        position = min(max(self._position, replay.first_tick) + seconds * replay.tick_rate, replay.last_tick)
        position = round(position) if abs(position - round(position)) < 1e-6 else position
        while self._cursor is not None and self._loading is None:
            following = self._map + 1
            if following == len(replay.maps) or replay.maps[following].tick > math.ceil(position):
                self._move(self._play, position)
                break
            if (eve := replay.maps[following].tick - 1) > self._position:
                self._move(self._play, eve)
            self._load(following)
        return self._deliver()

    def seek(self, time_s: float | None = None, *, tick: int | None = None) -> None:
        """Go to a time, or to a tick of the server's. No call, message or marker on the way is delivered.

        If that is in another map, the world changes once the map has loaded.

        It goes either way, to the nearest tick. An actor that is there before and after stays the same object, and the
        others get `on_spawn` or `on_despawn`. `on_change` runs once for a field that differs, with `world.replaying`
        set. As on a client, the order of `world.all` depends on which actors have come and gone, so sort what must be
        drawn in order. Timers keep the time that they had left, until the map changes.
        """
        if (time_s is None) == (tick is None) or not isinstance(tick, int | None):
            raise UsageError("seek takes a time in seconds, or a whole number as tick=")
        replay = self.replay
        tick = replay.tick_at(time_s or 0.0) if tick is None else min(max(tick, replay.first_tick), replay.last_tick)
        if not self._stage.replica.calls.catching_up:
            self._check_idle()
        self._wanted_tick = tick
        if not self._busy:
            self._seek_if_wanted()

    def _check_idle(self) -> None:
        if self._busy:
            raise UsageError("a replay cannot be moved from inside an actor's method or an RPC's handler")

    def _seek_if_wanted(self) -> None:
        tick, self._wanted_tick = self._wanted_tick, None
        if tick is None:
            return
        number = bisect.bisect_right(self.replay.maps, tick, key=lambda change: change.tick) - 1
        if self._loading is not None and self._loading[0] != number:
            self._loading = None
        if number >= 0 and number != self._map and self._loading is None:
            self._load(number)
        if self._loading is None:
            self._move(self._jump, tick)
            self._updated_at = None
        else:
            self._wanted_tick = tick

    def _move(self, how: Callable[[Cursor, Any], Cursor], position: float) -> None:
        was_finished = self.finished
        cursor, self._cursor, self._busy = self._cursor or Cursor(self._file), None, True
        try:
            self._cursor = how(cursor, position)
            self._position, self._stage.store.tick = position, math.ceil(position)
            self._stage.look_at(position)
            self._tell_services(jumped=how == self._jump)
            self._stage.picture.advance()
        finally:
            self._busy = False
        if self.finished and not was_finished:
            self._events.append(Finished(self.replay.complete))

    def _play(self, cursor: Cursor, position: float) -> Cursor:
        tick, markers = math.ceil(position), self.replay.markers
        passed = bisect.bisect_right(markers, cursor.tick, key=lambda marker: marker.tick)

        def pass_up_to(tick: int, is_checkpoint: bool = False) -> None:
            nonlocal passed
            store = self._stage.store
            self._stage.run_timers_before(tick)
            store.tick, store.beat = tick, cursor.beat
            self._stage.look_at(min(tick, position))
            while passed < len(markers) and markers[passed].tick <= tick:
                self._events.append(markers[passed])
                passed += 1
            if not is_checkpoint:  # The tick's own frame is still to come, and may pause the world.
                store.run_timers()

        for frame in cursor.advance(tick):
            self._position = min(frame.tick, position)
            pass_up_to(frame.tick, frame.is_checkpoint)
            with self._file.reading(frame.tick):
                self._stage.show(frame, cursor, self._map > 0 and frame.tick == self.replay.maps[self._map].tick)
            if frame.tick < position:
                self._tell_services(jumped=False)
                self._stage.picture.advance()
        pass_up_to(tick)
        return cursor

    def _tell_services(self, jumped: bool) -> None:
        for follow in self._followers:
            self._events += self._guard(follow, jumped) or ()

    def _jump(self, cursor: Cursor, tick: int) -> Cursor:
        cursor = cursor.at(tick)
        self._position = tick
        with self._file.reading(tick):
            self._stage.jump(cursor)
        return cursor

    def _load(self, number: int) -> None:
        self._loading = number, self._platform.coroutines.future_of(self._load_map(self.replay.maps[number].name))
        self._finish_loading()

    def _finish_loading(self) -> None:
        if self._loading is None:
            return
        self._platform.coroutines.step()
        number, loaded = self._loading
        if loaded.done():
            store, change, self._loading = self._stage.store, self.replay.maps[number], None
            store.map, store.map_name, store.settings = loaded.result(), change.name, read_only(change.settings)
            store.timers.clear()
            self._map = number
            self._events.append(MapLoaded(change.name))

    def _deliver(self) -> list[Event]:
        events, self._events = self._events, []
        self._stage.replica.calls.deliver(events)
        self._seek_if_wanted()
        self._guard.raise_pending()
        return events

    def close(self) -> None:
        """The world stays readable."""
        self.replay.close()
        self._platform.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
