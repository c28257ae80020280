"""What lockstep adds to the events of `Client.update`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from tickwire.lockstep.diff import Difference
from tickwire.lockstep.wire import Why
from tickwire.session import Event


@dataclass(frozen=True)
class Synced(Event):
    """`state` is a new object, made from a snapshot."""

    tick: int
    why: Why


@dataclass(frozen=True)
class CommandRefused(Event):
    """An event of the client's `update()`: the server turned down one of its commands."""

    command: Any
    reason: str


@dataclass(frozen=True)
class Desynced(Event):
    """This client's state was not the server's. It is being repaired, and `Synced` follows.

    On a mismatch, the client stops, and is sent the server's state of that tick with the commands since. The report
    names up to 16 fields. The server logs it, and keeps the last 32 as JSON in
    `server.stats.services["lockstep"]["desyncs"]`.
    """

    tick: int
    """The first whose hashes differed."""
    compared_tick: int
    """The tick of the values. It is later only if that state had left the history."""
    differences: Sequence[Difference]

    def __str__(self) -> str:
        if not self.differences:
            return f"tick {self.tick}: the hashes differ, and no field is named"
        later = f"by tick {self.compared_tick}, " if self.compared_tick != self.tick else ""
        others = f"; also differing: {', '.join(d.path for d in self.differences[1:])}" if self.differences[1:] else ""
        return f"tick {self.tick}: {later}{self.differences[0].explain()}{others}"

    def as_json(self) -> dict[str, Any]:
        found = [msgspec.structs.asdict(each) | {"index": list(each.index)} for each in self.differences]
        return {"tick": self.tick, "compared_tick": self.compared_tick, "differences": found, "text": str(self)}
