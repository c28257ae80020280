"""The server's side of a `Player`."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwire.errors import ConfigError, FieldError, UsageError
from tickwire.protocol import Cause, Reason
from tickwire.replication.model.actor import Actor
from tickwire.replication.model.player import Player
from tickwire.replication.outbound.interest import Eye
from tickwire.replication.outbound.viewer import Viewer
from tickwire.schema import Message
from tickwire.session import Seat
from tickwire.transport import Conditions, Network

if TYPE_CHECKING:
    from tickwire.replication.outbound.world import ServerWorld


class SeatedPlayer(Player):
    def __init__(
        self, id: int, name: str, world: ServerWorld, viewer: Viewer, seat: Seat | None, conditions: Conditions
    ) -> None:
        super().__init__(id, name)
        self.world, self.viewer = world, viewer
        self.seat = seat
        """None for a stand-in."""
        self.eye = Eye(id, self._run_filter)
        self.owned: dict[Actor, None] = {}
        self.controlled: Actor | None = None
        self.idle = False
        """Whether the game asked for it to control nothing."""
        self.data = seat.data if seat else None
        self._conditions = conditions

    def _on_server(self, what: str) -> Any:
        return self

    @property
    def rooms(self) -> set[Hashable]:
        """For services: those of the player's groups that are some actor's room."""
        return self.eye.groups & self.world._registry.room_sizes.keys()

    def is_sent_position(self, actor: Actor) -> bool:
        """For services, which must not give away where a hidden actor is."""
        index, interest = actor._index, self.viewer.interest
        is_held = index >= 0 and self.viewer.ledger.slots.find(index) >= 0
        return is_held and self.world._registry.shows_position(index, interest.audience(index))

    def look_from(self, viewpoints: Iterable[Any]) -> None:
        self.eye.viewpoints = tuple(map(self._checked, viewpoints))
        self.world._follow_owner(self)

    def _checked(self, viewpoint: Any) -> Any:
        if isinstance(viewpoint, Actor):
            # Without a position it is no mistake until some class needs one.
            if viewpoint.__spec__.layout.position is None and self.world._catalog.uses_distance:
                raise ConfigError(
                    f"{type(viewpoint).__name__} has no vector field `position`, so it cannot be a viewpoint"
                )
            return viewpoint
        try:
            point = tuple(float(component) for component in viewpoint)
        except (TypeError, ValueError):
            point = ()
        if len(point) not in (2, 3) or not all(map(math.isfinite, point)) or isinstance(viewpoint, (str, bytes)):
            raise FieldError(f"a viewpoint is an actor or a point of 2 or 3 finite numbers, not {viewpoint!r}")
        return point

    def _run_filter(self, kind: int) -> bytes:
        world = self.world
        cls: Any = world._catalog.specs[kind].cls
        columns = world._columns_of(kind, False)
        try:
            verdicts = np.asarray(cls.visible_to(columns, self))
            if verdicts.dtype != np.bool_ or verdicts.shape not in ((), (len(columns),)):
                raise FieldError(
                    f"{cls.__name__}.visible_to must return a bool for each of {len(columns)} rows, "
                    f"not {verdicts.dtype} of shape {verdicts.shape}"
                )
        except Exception as error:
            world._guard.report(error, f"{cls.__name__}.visible_to")
            verdicts = np.asarray(False)  # A broken filter must not give secrets away.
        return np.broadcast_to(verdicts, (world._tables[kind].count,)).tobytes()

    def post(self, message: Message, reliable: bool) -> None:
        self.world._post.send_message([self.viewer] if self.alive else [], message, reliable)

    def remove(self, reason: str) -> None:
        if self.seat is not None:
            self.seat.kick(Reason(reason, Cause.KICKED))
        elif self.alive:
            self.world._kicked_stand_ins[self] = None

    def _address(self) -> Any:
        if self.seat is None:
            raise UsageError(f"{self!r} is a stand-in, so it has no link")
        return self.seat.peer.connection.path.address

    def emulated(self) -> Network | None:
        return self._conditions.special.get(self._address())

    def emulate(self, network: Network | None) -> None:
        self._conditions.set(network, self._address())
