"""`Player`: a seat in the game, as the game's code sees it."""

from __future__ import annotations

from typing import Any

from tickwire.errors import UsageError
from tickwire.replication.model.actor import Actor
from tickwire.replication.storage.table import Access
from tickwire.schema import Message, Referable, VectorLike
from tickwire.session import LinkStats
from tickwire.transport import Network

Viewpoint = Actor | VectorLike


class Player(Referable):
    """Clients know `id`, `name` and `alive`. The rest is for the server. A player is a legal field type."""

    def __init__(self, id: int, name: str, access: Access | None = None) -> None:
        self._access = access
        self.id = id
        self.name = name
        self.alive = True
        """False once the player has left."""
        self.data: Any = None
        """What `Game.on_login` returned; the game's own to use."""

    def __repr__(self) -> str:
        return f"<Player {self.id} {self.name!r}>"

    def _is_predicted(self) -> bool:
        """Whether this is predicted code, whose twin on the server will do what it asks."""
        return self._access is not None and self._access.predicting

    def _on_server(self, what: str) -> Any:
        raise UsageError(f"Player.{what} exists only on the server")

    @property
    def viewpoint(self) -> Viewpoint | None:
        """Where the player looks from, for `relevant_within`: an actor with a `position`, a point, or None."""
        return next(iter(self.viewpoints), None)

    @viewpoint.setter
    def viewpoint(self, viewpoint: Viewpoint | None) -> None:
        self.viewpoints = () if viewpoint is None else (viewpoint,)

    @property
    def viewpoints(self) -> tuple[Viewpoint, ...]:
        """As `viewpoint`, for a player who looks from several places."""
        viewpoints: tuple[Viewpoint, ...] = self._on_server("viewpoints").eye.viewpoints
        return viewpoints

    @viewpoints.setter
    def viewpoints(self, viewpoints: Any) -> None:
        self._on_server("viewpoints").look_from(viewpoints)

    @property
    def groups(self) -> set[Any]:
        """The teams and rooms that the player is in. Edit it, or assign it."""
        groups: set[Any] = self._on_server("groups").eye.groups
        return groups

    @groups.setter
    def groups(self, groups: Any) -> None:
        self._on_server("groups").eye.groups = {groups} if isinstance(groups, str) else set(groups)

    @property
    def pawn(self) -> Actor | None:
        """The actor that the player's controls drive."""
        pawn: Actor | None = self._on_server("pawn").controlled
        return pawn

    @property
    def connected(self) -> bool:
        """False while the seat is held for a resume, and after the player has left."""
        seat = self._on_server("connected").seat
        return self.alive and (seat is None or not seat.suspended)

    @property
    def stats(self) -> LinkStats:
        """The figures of the player's link."""
        seat = self._on_server("stats").seat
        return LinkStats() if seat is None else seat.peer.stats

    @property
    def network(self) -> Network | None:
        """An emulated network for this player's link alone."""
        network: Network | None = self._on_server("network").emulated()
        return network

    @network.setter
    def network(self, network: Network | None) -> None:
        self._on_server("network").emulate(network)

    def send(self, message: Message, reliable: bool = True) -> None:
        """It arrives as the event `Received`. Reliable messages and calls keep their order among each other."""
        if not self._is_predicted():
            self._on_server("send").post(message, reliable)

    def kick(self, reason: str = "kicked") -> None:
        """Remove the player after this tick. What was sent before still arrives, and then the reason."""
        if not self._is_predicted():
            self._on_server("kick").remove(str(reason))
