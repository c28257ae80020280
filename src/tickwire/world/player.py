"""`Player`: a seat in the game, as the game's code sees it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, Self

from tickwire.errors import UsageError
from tickwire.schema import Message, Referable, VectorLike
from tickwire.spelling import SpellChecked
from tickwire.world.actor import Actor
from tickwire.world.interfaces import PlayerLink
from tickwire.world.storage.table import Handle

if TYPE_CHECKING:
    from tickwire.session import LinkStats
    from tickwire.transport import Network
    from tickwire.world.world import World

Viewpoint = Actor | VectorLike


class PlayerHandle:
    """All that tickwire knows of one player. The player has it as `__handle__`."""

    def __init__(self, player: Player, id: int, name: str, store: Any) -> None:
        self.player: Player | None = player
        """None once they have left. References hold the handle, so they keep no such player in memory."""
        self.id, self.name, self.store = id, name, store
        self.is_connected = True
        self.data: Any = None
        self.link = PlayerLink()
        self.groups: set[Hashable] = set()
        self.owned: dict[Actor, None] = {}
        self.pawn: Actor | None = None
        self.last_pawn: Actor | None = None
        """The pawn, or one that has despawned with none to follow it."""
        self.is_idle = False
        """Whether the game asked for them to control nothing."""
        self.chosen_viewpoints: tuple[Any, ...] | None = None
        self.overrides: dict[Handle, bool] = {}
        """The actors that were shown to them or hidden from them."""

    @property
    def viewpoints(self) -> tuple[Any, ...]:
        if self.chosen_viewpoints is not None:
            return self.chosen_viewpoints
        pawn = self.last_pawn
        return () if pawn is None or pawn.__spec__.layout.position is None else (pawn,)

    def end(self) -> None:
        self.player, self.is_connected, self.last_pawn, self.chosen_viewpoints = None, False, None, None


class Player(SpellChecked, Referable):
    """Clients know `id`, `name`, `alive` and `connected`. The rest is for the server. A player is a legal field type.

    A game may give a player attributes of its own, which stay on that side.
    """

    def __init__(self, id: int, name: str, store: Any) -> None:
        self.__handle__ = PlayerHandle(self, id, name, store)

    def __repr__(self) -> str:
        return f"<Player {self.id} {self.name!r}>"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def id(self) -> int:
        """The same on every peer, and never reused."""
        return self.__handle__.id

    @property
    def name(self) -> str:
        """The server may change it."""
        return self.__handle__.name

    @name.setter
    def name(self, name: str) -> None:
        handle = self.__handle__
        if handle.store.has_authority("a player's name"):
            handle.store.rename_player(handle, name)

    @property
    def world(self) -> World:
        world: World = self.__handle__.store.world
        return world

    @property
    def alive(self) -> bool:
        """False once the player has left."""
        return self.__handle__.player is not None

    @property
    def connected(self) -> bool:
        """False while the seat is held for a resume, and after the player has left."""
        return self.__handle__.is_connected

    @property
    def data(self) -> Any:
        """What `Game.on_login` returned; the game's own to use."""
        return self.__handle__.data

    @data.setter
    def data(self, data: Any) -> None:
        self.__handle__.data = data

    @property
    def viewpoint(self) -> Viewpoint | None:
        """Where the player looks from, for `relevant_within`: an actor with a `position`, or a point.

        Until it is set, and after it is set to None, it is their pawn, or where their last pawn despawned.
        """
        return next(iter(self.viewpoints), None)

    @viewpoint.setter
    def viewpoint(self, viewpoint: Viewpoint | None) -> None:
        handle = _on_server(self, "viewpoint")
        handle.store.look_from(handle, None if viewpoint is None else (viewpoint,))

    @property
    def viewpoints(self) -> tuple[Viewpoint, ...]:
        """As `viewpoint`, for a player who looks from several places, or from none."""
        return _on_server(self, "viewpoints").viewpoints

    @viewpoints.setter
    def viewpoints(self, viewpoints: Iterable[Viewpoint]) -> None:
        handle = _on_server(self, "viewpoints")
        handle.store.look_from(handle, viewpoints)

    @property
    def groups(self) -> set[Any]:
        """The teams and rooms that the player is in. Edit it, or assign it."""
        handle = _on_server(self, "groups")
        handle.store.is_touched = True
        return handle.groups

    @groups.setter
    def groups(self, groups: Any) -> None:
        handle = _on_server(self, "groups")
        handle.groups = {groups} if isinstance(groups, str) else set(groups)
        handle.store.replicator.on_focus(handle)

    @property
    def pawn(self) -> Actor | None:
        """The actor that the player's controls drive. `world.possess` changes it."""
        return _on_server(self, "pawn").pawn

    @property
    def stats(self) -> LinkStats:
        """The figures of the player's link."""
        stats: LinkStats = _on_server(self, "stats").link.stats()
        return stats

    @property
    def network(self) -> Network | None:
        """An emulated network for this player's link alone."""
        network: Network | None = _on_server(self, "network").link.emulated()
        return network

    @network.setter
    def network(self, network: Network | None) -> None:
        _on_server(self, "network").link.emulate(network)

    def send(self, message: Message, reliable: bool = True) -> None:
        """It arrives as the event `Received`. Reliable messages and calls keep their order among each other."""
        if not self.__handle__.store.access.predicting:
            _on_server(self, "send").store.messenger.send(self, message, reliable)

    def kick(self, reason: str = "kicked") -> None:
        """Remove the player after this tick. What was sent before still arrives, and then the reason.

        The reason is cut to about 1,000 bytes. A broadcast after the kick leaves the player out. A client whose link is
        down gets only the reason, when it comes back. For a split-screen player, `ChildLeft` can overtake what was sent
        to them.
        """
        if not self.__handle__.store.access.predicting:
            _on_server(self, "kick").link.kick(str(reason))


def _on_server(player: Player, what: str) -> PlayerHandle:
    if not player.__handle__.store.is_server:
        raise UsageError(f"Player.{what} exists only on the server")
    return player.__handle__
