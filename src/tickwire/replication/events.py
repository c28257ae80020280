"""What `Client.update` tells the game about its world."""

from dataclasses import dataclass

from tickwire.calls.receiver import ActorEvent
from tickwire.session import Event
from tickwire.world.player import Player


@dataclass(frozen=True)
class Joined(Event):
    """A player of this client is in the game, with its own actors and those that distance does not limit.

    It comes again after each change of map.
    """

    player: Player


@dataclass(frozen=True)
class Spawned(ActorEvent):
    """An actor has come into this client's view."""


@dataclass(frozen=True)
class Despawned(ActorEvent):
    """An actor is gone, or out of view. If it comes back, it is a new object with the same id.

    The actor is as the server left it, with the changes of its last tick, as far as this client may see them. A
    predicted despawn comes before the server's word, so it finds only what was predicted.

    An actor that is spawned and despawned in one tick comes and goes too, for those who would see it at its despawn. It
    cannot wait for a later tick, so it is left out for a client whose bandwidth is used up.

    A correction can bring back an actor whose end was predicted. Most corrections only put the end off. So the actor is
    back for predicted code at once, but for the rest of the game only once the server has it alive past that end, or it
    has lived on for a quarter of a second. If it is back before its picture has reached the end, drawn handlers hear of
    neither the end nor the return.
    """

    ended: bool = True
    """Whether the game despawned it, on the server or in predicted code. Test it before an effect such as an explosion.

    It is False when the actor only goes away: it left the view, its owner left, the map changed, the server was
    restored from a save, the client moved to another match, a replay was sought, or a predicted spawn was withdrawn. It
    is also False for an actor that ends again within a second, after a correction has taken its predicted end back.
    """


@dataclass(frozen=True)
class PlayerJoined(Event):
    """Anyone is in the game, including those who were there first and this client's own."""

    player: Player


@dataclass(frozen=True)
class PlayerLeft(Event):
    """Anyone has left the game for good."""

    player: Player
