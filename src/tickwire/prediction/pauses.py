"""A pause as a client lives it. It hears a round trip late, when it has made inputs for ticks that never ran.

It hears of the end just as late, so the first ticks after a pause have no inputs. Both sides put the one in the place
of the other; `Deferred` is the server's part. Meanwhile predicted fields show the server's values, but what prediction
has spawned or despawned stays so. The replay after the pause does it again, and that is no news to the game.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable

from tickwire.prediction.controller import Controller
from tickwire.prediction.removals import Removals
from tickwire.prediction.settings import Settings
from tickwire.prediction.spawns import Spawns
from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.prediction.wire import PRESS_PATIENCE_S
from tickwire.world.clock import Beat


class Pauses:
    def __init__(self, tracks: Tracks, spawns: Spawns, removals: Removals, settings: Settings, tick_s: float) -> None:
        self._tracks, self._spawns, self._removals = tracks, spawns, removals
        self._stall_ticks, self._bridge_ticks = settings.stall_ticks(tick_s), settings.bridge_ticks(tick_s)
        self._most_ticks = math.ceil(PRESS_PATIENCE_S / tick_s)
        """How many inputs the server keeps for after a pause."""
        self.restart()

    def restart(self) -> None:
        self.is_on = False
        """It lasts until this client has come as far past the end as it was past the start."""
        self.heard_at = self.last_run = 0
        """This client's tick when it heard of the pause, and the last that the server has surely run for it."""
        self.length = 0
        """In ticks, of the last that has ended."""
        self._paused_ticks = self._over_at = 0

    def follow(self, beat: Beat, tick: int, controllers: Collection[Controller]) -> bool:
        """Return whether a pause has begun or ended."""
        was_on = self.is_on
        if beat.is_paused:
            self.last_run = beat.world_tick + self._paused_ticks - self._stall_ticks
        elif (shift := beat.network_tick - beat.world_tick - self._paused_ticks) > 0:
            self._paused_ticks, self.length = self._paused_ticks + shift, shift
            self._over_at = self._defer(beat.network_tick - shift, beat.network_tick, controllers)
            for controller in controllers:
                controller.bridge(tick, self._bridge_ticks)
        self.is_on = beat.is_paused or tick < self._over_at
        if self.is_on and not was_on:
            self.heard_at = tick
        return self.is_on != was_on

    def _defer(self, first: int, resumed: int, controllers: Iterable[Controller]) -> int:
        """Move what was done in the paused ticks to after them. Return the last tick that it then takes."""
        moves: dict[Controller | None, dict[int, int]] = {}
        for controller in controllers:
            # With independent ticking, the pawn had not come as far as the world.
            behind = min(max(first - 1 - controller.confirmed_tick, 0), self._stall_ticks)
            moves[controller] = controller.defer(first - behind, resumed, self._most_ticks)
        taken = [tick for each in moves.values() for tick in each.values()]

        def later(maker: Track | None, tick: int) -> int:
            usual = tick - first + resumed if first - self._stall_ticks <= tick < resumed else tick
            moved = moves.get(None if maker is None else maker.controller, {}).get(tick, usual)
            taken.append(moved if tick < first + self._most_ticks else 0)
            return moved

        for track in self._spawns.waiting:
            track.born = later(track.spawner, track.born)
        for track in self._tracks.active():
            track.ended_at = later(None, track.ended_at)
        self._removals.move(later)
        return max(taken, default=0)
