"""What attaches to a store. Each class, as it stands, is what a store has when nothing is attached."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tickwire.errors import UsageError

if TYPE_CHECKING:
    from tickwire.schema import Message
    from tickwire.world.actor import Actor
    from tickwire.world.columns import Columns
    from tickwire.world.player import Player, PlayerHandle
    from tickwire.world.storage.table import Handle, Table
    from tickwire.world.store import Store

A = TypeVar("A", bound="Actor")


class Replicator:
    """Is told of what happens in a server's store, other than writes to fields."""

    def check_population_may_change(self) -> None:
        """Raise `UsageError` while a spawn or a despawn would be unsafe."""

    def on_spawn(self, handle: Handle) -> None:
        """It has a row and an id. `on_configure` follows."""

    def on_configure(self, handle: Handle) -> None:
        """Its owner, parent or options may have changed."""

    def on_copies(self, model: Handle, handles: list[Handle]) -> None:
        """In place of those two, for actors that differ only in their fields from one that has just spawned."""

    def on_despawning(self, handle: Handle) -> None:
        """It is about to lose its row."""

    def on_despawn(self, handle: Handle, table: Table) -> None:
        """It has lost its row. Its place must be released, now or when its history is no longer needed."""
        table.release(handle)

    def vacate_unseen(self) -> None:
        """Many have despawned, and as many may be about to spawn: release now the places that can be."""

    def on_override(self, player: PlayerHandle, handle: Handle, shown: bool | None) -> None:
        pass

    def on_status(self, player: PlayerHandle) -> None:
        """Their name has changed, or whether they are connected."""

    def on_focus(self, player: PlayerHandle) -> None:
        """What the player owns, controls or looks from may have changed, or the set that holds their groups."""


class Messenger:
    """Carries calls and messages."""

    def invoke(self, actor: Actor, call: Any, arguments: tuple[Any, ...]) -> Any:
        raise UsageError(f"{call.label} is an rpc.{call.route}, which cannot be called from here")

    def send(self, player: Player | None, message: Message, reliable: bool) -> None:
        """With None, to everyone."""


class PlayerLink:
    """The network's side of a player on the server."""

    def stats(self) -> Any:
        raise UsageError("this player has no link")

    def emulated(self) -> Any:
        raise UsageError("this player has no link")

    def emulate(self, network: Any) -> None:
        raise UsageError("this player has no link")

    def kick(self, reason: str) -> None:
        pass

    def rooms(self) -> set[Hashable]:
        """Those of the player's groups that are some actor's room."""
        return set()

    def is_sent_position(self, actor: Actor) -> bool:
        """For services, which must not give away where a hidden actor is."""
        return False


class Rewinder:
    """Moves other actors to where a player saw them."""

    def rewind(self, player: Player) -> AbstractContextManager[None]:
        return nullcontext()


class Origin(NamedTuple):
    """How a client finds the actor that it has spawned ahead of the server's."""

    spawner_id: int
    tick: int
    site: int
    """Of the line that spawned it, if the spawner made others of its class in that tick on another; else 0."""


class PredictionHooks:
    """What a client's store, and whatever fills it, ask of prediction."""

    def claim(self, cls: type[Actor], origin: Origin) -> Actor | None:
        """The actor that was spawned ahead of the server's, if there is one, to become it."""
        return None

    def on_spawn(self, actor: Actor) -> None:
        """For an actor that was claimed, or whose class can be predicted."""

    def on_update(self, actor: Actor, former_link: int) -> None:
        """A newer version has arrived, of an actor that is predicted or whose link or exact part has changed."""

    def on_despawn(self, actor: Actor, ended: bool) -> None:
        pass

    def spawn(self, actor: A, owner: Player | None) -> A:
        """Predicted code spawned an actor. In a replay, the result is the one that the first run spawned."""
        return actor

    def despawn(self, actor: Actor) -> None:
        pass

    def teleport(self, actor: Actor) -> None:
        pass


class PictureHooks:
    """What is to be drawn. Here that is the world as it stands; a client's picture shows each actor at its own time."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def drawn(self, cls: type[A]) -> list[A]:
        return self.store.world.all(cls)

    def smoothed(self, actor: A) -> A:
        return actor

    def smoothed_columns(self, number: int) -> Columns:
        return self.store.views.columns(number, False)

    def arrive(self, handle: Handle) -> None:
        """The server has sent an actor."""

    def expect_end(self, handle: Handle, tick: int) -> None:
        """Its despawn is on the way."""

    def depart(self, handle: Handle, table: Table, tick: int) -> None:
        """It has lost its row. Its place must be released, now or when its history is no longer needed."""
        table.release(handle)

    def when_drawn(self, handle: Handle | None, tick: int, callback: Callable[[], object]) -> None:
        """Call it once the picture of this actor, or else of the world, has reached a tick."""
        callback()
