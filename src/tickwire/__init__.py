"""Multiplayer networking for Python games and simulations.

A name's modules are loaded when the name is first used, cryptography loads with the first key, and no import starts a
thread. `import tickwire` takes 20 ms of CPU time, beside 77 ms for `import numpy`. With `tw.Actor`, which loads NumPy,
it takes 139 ms, and with `tw.Client`, which loads nearly all, 282 ms. These are medians of nine new processes, timed by
`time.thread_time` with bytecode cached, on a busy two-core AMD EPYC with Python 3.11.
"""

import importlib.util
from typing import TYPE_CHECKING

from tickwire.kernels import is_compiled  # Not left for later, since it decides how the rest is imported.

# Type checkers and PyInstaller read these imports. Python runs each when one of its names is first used.
if TYPE_CHECKING:
    from tickwire.calls import Received, rpc
    from tickwire.calls.handlers import on_message
    from tickwire.client import Child, Client, LocalPlayer
    from tickwire.discovery import Discovered, Discovery, discover
    from tickwire.errors import (
        ConfigError,
        DeclarationError,
        FieldError,
        FieldTypeError,
        LimitError,
        MissingDependencyError,
        ProtocolError,
        Refused,
        TickwireError,
        TransportError,
        UsageError,
    )
    from tickwire.game import Game
    from tickwire.hosting.process import ServerProcess
    from tickwire.limits import Limits
    from tickwire.match_server import MatchServer
    from tickwire.matches import Match, Queue, Waiter
    from tickwire.prediction import Prediction, Skipped
    from tickwire.protocol import Cause, Reason
    from tickwire.replication import Despawned, Joined, PlayerJoined, PlayerLeft, Spawned
    from tickwire.saves import Saved, SaveError, to_dict
    from tickwire.schema import Angle, Degrees, Input, Message, Quat, Struct, Vec2, Vec3, When, field
    from tickwire.server import Server
    from tickwire.session import (
        ChildLeft,
        Disconnected,
        Event,
        LinkStats,
        Login,
        MapLoaded,
        Moved,
        NewMatch,
        Queued,
        QuickMatch,
        Reconnecting,
        Reply,
        RequestFailed,
        Resumed,
        ServerStats,
        Service,
    )
    from tickwire.transport import Network
    from tickwire.world import Actor, Columns, Player, Relevancy, Role, Timer, World, on_change

__version__ = "0.2.0"

__all__ = [
    "Actor",
    "Angle",
    "Cause",
    "Child",
    "ChildLeft",
    "Client",
    "Columns",
    "ConfigError",
    "DeclarationError",
    "Degrees",
    "Despawned",
    "Disconnected",
    "Discovered",
    "Discovery",
    "Event",
    "FieldError",
    "FieldTypeError",
    "Game",
    "Input",
    "Joined",
    "LimitError",
    "Limits",
    "LinkStats",
    "LocalPlayer",
    "Login",
    "MapLoaded",
    "Match",
    "MatchServer",
    "Message",
    "MissingDependencyError",
    "Moved",
    "Network",
    "NewMatch",
    "Player",
    "PlayerJoined",
    "PlayerLeft",
    "Prediction",
    "ProtocolError",
    "Quat",
    "Queue",
    "Queued",
    "QuickMatch",
    "Reason",
    "Received",
    "Reconnecting",
    "Refused",
    "Relevancy",
    "Reply",
    "RequestFailed",
    "Resumed",
    "Role",
    "SaveError",
    "Saved",
    "Server",
    "ServerProcess",
    "ServerStats",
    "Service",
    "Skipped",
    "Spawned",
    "Struct",
    "TickwireError",
    "Timer",
    "TransportError",
    "UsageError",
    "Vec2",
    "Vec3",
    "Waiter",
    "When",
    "World",
    "discover",
    "field",
    "is_compiled",
    "on_change",
    "on_message",
    "rpc",
    "to_dict",
]

_NAMES_IN = {
    "calls": "Received rpc",
    "calls.handlers": "on_message",
    "client": "Child Client LocalPlayer",
    "discovery": "Discovered Discovery discover",
    "errors": "ConfigError DeclarationError FieldError FieldTypeError LimitError MissingDependencyError "
    "ProtocolError Refused TickwireError TransportError UsageError",
    "game": "Game",
    "hosting.process": "ServerProcess",
    "limits": "Limits",
    "match_server": "MatchServer",
    "matches": "Match Queue Waiter",
    "prediction": "Prediction Skipped",
    "protocol": "Cause Reason",
    "replication": "Despawned Joined PlayerJoined PlayerLeft Spawned",
    "saves": "Saved SaveError to_dict",
    "schema": "Angle Degrees Input Message Quat Struct Vec2 Vec3 When field",
    "server": "Server",
    "session": "ChildLeft Disconnected Event LinkStats Login MapLoaded Moved NewMatch Queued "
    "QuickMatch Reconnecting Reply RequestFailed Resumed ServerStats Service",
    "transport": "Network",
    "world": "Actor Columns Player Relevancy Role Timer World on_change",
}

if not TYPE_CHECKING:  # Or a type checker would take any misspelt name.

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_IN.items():
            if name in names.split():
                globals()[name] = found = getattr(importlib.import_module(f"{__name__}.{module}"), name)
                return found
        if name.isidentifier() and not name.startswith("_") and importlib.util.find_spec(f"{__name__}.{name}"):
            return importlib.import_module(f"{__name__}.{name}")  # Such as `tw.session`.
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
