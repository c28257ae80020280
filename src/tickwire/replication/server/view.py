"""The network's side of a player on the server: their seat, their viewer, and what they observe."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwire.errors import FieldError, UsageError
from tickwire.protocol import Cause, Reason
from tickwire.replication.server.interest import Observer
from tickwire.replication.server.viewer import Viewer
from tickwire.session import LinkStats, Seat, ServerSession
from tickwire.transport import Network
from tickwire.world import Actor, Player, PlayerLink

if TYPE_CHECKING:
    from tickwire.replication.server.pipeline import Pipeline


class PlayerView(PlayerLink):
    def __init__(self, player: Player, pipeline: Pipeline, session: ServerSession) -> None:
        self.player, self.pipeline, self._conditions = player, pipeline, session.platform.conditions
        self._seating = session.seating
        self.seat: Seat | None = None
        """None for a stand-in, and for a restored player who has not come back."""
        self.viewer: Viewer = pipeline.nobody
        self.observer = Observer(player.id, self._run_filter)
        self.is_kicked = False
        self.filter_faults: dict[int, str] = {}
        """For the inspector, by class: what `visible_to` raised when it was last asked."""

    def stats(self) -> LinkStats:
        return LinkStats() if self.seat is None else self.seat.peer.stats

    def emulated(self) -> Network | None:
        return self._conditions.special.get(self._address())

    def emulate(self, network: Network | None) -> None:
        self._conditions.set(network, self._address())

    def kick(self, reason: str) -> None:
        self.is_kicked = self.pipeline.has_kicks = self.pipeline.store.is_touched = True
        if self.seat is None:
            self._seating.kick_absentee(self.player.id, Reason(reason, Cause.KICKED))
        else:
            self.seat.kick(Reason(reason, Cause.KICKED))

    def rooms(self) -> set[Hashable]:
        return self.observer.groups & self.pipeline.registry.room_sizes.keys()

    def is_sent_position(self, actor: Actor) -> bool:
        index, viewer = actor.__handle__.index, self.viewer
        if index < 0 or viewer.ledger.slots.find(index) < 0:
            return False
        return self.pipeline.registry.shows_position(index, viewer.interest.audience(index))

    def _address(self) -> Any:
        if self.seat is None:
            raise UsageError(f"{self.player!r} is a stand-in, or has not come back, so it has no link")
        return self.seat.peer.connection.path.address

    def _run_filter(self, kind: int) -> bytes:
        store = self.pipeline.store
        cls: Any = store.catalog.specs[kind].cls
        columns, count = store.views.columns(kind, False), store.tables[kind].count
        self.filter_faults.pop(kind, None)
        try:
            verdicts = np.asarray(
                self.pipeline.without_changes(store.guard.timed, cls.visible_to, columns, self.player)
            )
            if verdicts.dtype != np.bool_ or verdicts.shape not in ((), (count,)):
                raise FieldError(
                    f"{cls.__name__}.visible_to must return a bool for each of {count} rows, "
                    f"not {verdicts.dtype} of shape {verdicts.shape}"
                )
        except Exception as error:
            self.filter_faults[kind] = f"{type(error).__name__}: {error}"
            # In the middle of a tick the world may be half changed, as when a player is between two pawns.
            if not self.pipeline.is_judging_end:
                store.guard.report(error, f"{cls.__name__}.visible_to")
            verdicts = np.asarray(False)  # A broken filter must not give secrets away.
        return np.broadcast_to(verdicts, (count,)).tobytes()


class FormerLink(PlayerLink):
    """What is left of a link when its player has gone, which keeps no connection in memory."""

    def __init__(self, last_stats: LinkStats) -> None:
        self._last_stats = last_stats

    def stats(self) -> LinkStats:
        return self._last_stats


def view_of(player: Player) -> PlayerView:
    link = player.__handle__.link
    if not isinstance(link, PlayerView):
        raise UsageError(f"{player!r} is not in this game")
    return link


def seat_of(player: Player | None) -> Seat | None:
    """None unless it is a player on the server who has one."""
    link = None if player is None else player.__handle__.link
    return link.seat if isinstance(link, PlayerView) else None
