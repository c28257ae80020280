"""The server's blocks: which are kept for later clients, which are still under way, and what each belongs to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from tickwire.bulk.payload import Payload
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Broadcast, Outcome, Transfer
from tickwire.errors import UsageError
from tickwire.limits import Limits


class Mortal(Protocol):
    """An `Actor` or a `Player`."""

    @property
    def id(self) -> int: ...
    @property
    def alive(self) -> bool: ...


Lifetime: TypeAlias = Mortal | Literal["map", "server"]


def check_lifetime(belongs_to: object) -> None:
    if not (belongs_to in ("map", "server") if isinstance(belongs_to, str) else hasattr(belongs_to, "alive")):
        raise UsageError(f'belongs_to= takes an actor, a player, "map" or "server", not {belongs_to!r:.80}')
    if getattr(belongs_to, "id", None) == 0:
        raise UsageError(f"a block cannot belong to {belongs_to!r}; pass it to world.spawn first")


@dataclass(eq=False)
class SentBlock:
    broadcast: Broadcast
    size_bytes: int
    belongs_to: Lifetime
    sent_at: float
    transfers: list[Transfer]
    """Those that may be pending, to later clients too."""

    def is_under_way(self) -> bool:
        while self.transfers and self.transfers[-1].outcome is not Outcome.PENDING:
            self.transfers.pop()
        return bool(self.transfers)


class Blocks:
    def __init__(self, settings: BulkSettings, limits: Limits) -> None:
        self._most_blocks = settings.kept_blocks
        self._most_bytes = min(settings.kept_bytes, limits.transfers_bytes)  # All must fit a newcomer's queue.
        self.kept: dict[int, Payload] = {}
        """By id, oldest first."""
        self.live: dict[int, SentBlock] = {}
        """Those that a client may yet be given, because they are kept or under way."""
        self._mortal: dict[int, Mortal] = {}

    @property
    def kept_bytes(self) -> int:
        return sum(block.label.size_bytes for block in self.kept.values())

    def add(self, block: SentBlock) -> None:
        self.live[block.broadcast.id] = block
        if not isinstance(block.belongs_to, str):
            self._mortal[block.broadcast.id] = block.belongs_to

    def keep(self, block: Payload) -> None:
        """One that is over the cap by itself is not kept, and pushes nothing out."""
        if block.label.size_bytes <= self._most_bytes:
            self.kept[block.label.id] = block
        while len(self.kept) > self._most_blocks or self.kept_bytes > self._most_bytes:
            del self.kept[next(iter(self.kept))]

    def forget(self, topic: str) -> None:
        self.kept = {id: block for id, block in self.kept.items() if block.label.topic != topic}

    def remove(self, id: int) -> None:
        for table in (self.kept, self.live, self._mortal):
            table.pop(id, None)

    def orphans(self) -> list[int]:
        """Those whose actor or player is gone."""
        return [id for id, owner in self._mortal.items() if not owner.alive]

    def prune(self) -> None:
        for id in [id for id, block in self.live.items() if not block.is_under_way() and id not in self.kept]:
            self.remove(id)
