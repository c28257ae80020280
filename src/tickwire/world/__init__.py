"""A game's actors and players, with no network. A world runs, and can be saved, on its own.

A game sees a `World`, and `Actor`s and `Player`s. Those are the game's objects, and it may give them any attribute.
What tickwire knows of each is behind one name: `world.__store__`, `actor.__handle__` and `player.__handle__`. Services
use the `Store` and the handles, and attach through the classes in `interfaces`.

`docs/architecture.md` says what an actor's id, row, place, index and slot are.

These always hold:

- An actor is `alive` exactly while it has a row. Before and after, its values are in the object itself.
- Rows and places are written by `storage.table` alone, and compiled code lets no Python code write them. The rest of a
  handle is written by a store.
- The game's code never runs between finding a row and using it.
- Nothing here keeps a despawned actor, a player who has left or a cancelled timer in memory.
"""

from tickwire.world.actor import Actor, Role
from tickwire.world.catalog import Catalog
from tickwire.world.client_store import ClientStore, Lookup
from tickwire.world.columns import Columns
from tickwire.world.interfaces import Messenger, Origin, PictureHooks, PlayerLink, PredictionHooks, Replicator, Rewinder
from tickwire.world.net import Net
from tickwire.world.player import Player, PlayerHandle
from tickwire.world.server_store import ServerStore
from tickwire.world.spec import Relevancy, on_change
from tickwire.world.storage.table import Handle
from tickwire.world.store import Store
from tickwire.world.timers import Timer
from tickwire.world.world import World

__all__ = [
    "Actor",
    "Catalog",
    "ClientStore",
    "Columns",
    "Handle",
    "Lookup",
    "Messenger",
    "Net",
    "Origin",
    "PictureHooks",
    "Player",
    "PlayerHandle",
    "PlayerLink",
    "PredictionHooks",
    "Relevancy",
    "Replicator",
    "Rewinder",
    "Role",
    "ServerStore",
    "Store",
    "Timer",
    "World",
    "on_change",
]
