"""The server's blocks: which are kept for later clients, which are still under way, and what each belongs to."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias

from tickwire.bulk.payload import Payload
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Broadcast, Outcome, Transfer
from tickwire.errors import UsageError
from tickwire.limits import Limits
from tickwire.logs import get_logger

log = get_logger()
MAX_WARNINGS = 64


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
    uploader: int | None
    """The player whose upload caused it."""
    to_spectators: list[Transfer] = field(default_factory=list)
    """Apart from `transfers`, since no player waits for them."""

    def is_awaited(self) -> bool:
        return _any_pending(self.transfers)

    def is_under_way(self) -> bool:
        return self.is_awaited() or _any_pending(self.to_spectators)


def _any_pending(transfers: list[Transfer]) -> bool:
    while transfers and transfers[-1].outcome is not Outcome.PENDING:
        transfers.pop()
    return bool(transfers)


class Blocks:
    def __init__(self, settings: BulkSettings, limits: Limits) -> None:
        self._most_blocks = settings.kept_blocks
        self._most_bytes = min(settings.kept_bytes, limits.transfers_bytes)  # All must fit a newcomer's queue.
        self.kept: dict[int, Payload] = {}
        """By id, oldest first."""
        self.live: dict[int, SentBlock] = {}
        """Those that a client may yet be given, because they are kept or under way."""
        self._mortal: dict[int, Mortal] = {}
        self._warned: set[str] = set()

    @property
    def kept_bytes(self) -> int:
        return sum(block.label.size_bytes for block in self.kept.values())

    def add(self, block: SentBlock) -> None:
        self.live[block.broadcast.id] = block
        if not isinstance(block.belongs_to, str):
            self._mortal[block.broadcast.id] = block.belongs_to

    def keep(self, block: Payload) -> None:
        """After `add`. One that cannot fit is not kept, and pushes nothing out. An upload pushes out only uploads."""
        if not self._most_blocks:
            return
        is_upload = self.live[block.label.id].uploader is not None
        reserved_bytes = sum(each.label.size_bytes for each in self._pool(uploads=False)) if is_upload else 0
        if block.label.size_bytes + reserved_bytes > self._most_bytes:
            self._warn(block, f"kept_bytes={self._most_bytes}")
            return
        self.kept[block.label.id] = block
        if len(pool := self._pool(is_upload)) > self._most_blocks:
            self._evict(pool, lambda _: 1, f"kept_blocks={self._most_blocks}")
        while self.kept_bytes > self._most_bytes:
            pool = [each for each in self._pool(uploads=True) or self._pool(uploads=False) if each is not block]
            self._evict(pool, lambda each: each.label.size_bytes, f"kept_bytes={self._most_bytes}", block)

    def _pool(self, uploads: bool) -> list[Payload]:
        return [block for id, block in self.kept.items() if (self.live[id].uploader is not None) == uploads]

    def _evict(self, pool: list[Payload], weigh: Callable[[Payload], int], limit: str, *new: Payload) -> None:
        """The oldest of the player or topic that has most, so that a stream of blocks does not push out a map."""

        def source(block: Payload) -> int | str:
            return self.live[block.label.id].uploader or block.label.topic

        shares: Counter[int | str] = Counter()
        for block in (*pool, *new):
            shares[source(block)] += weigh(block)
        victim = max(pool, key=lambda block: shares[source(block)])
        del self.kept[victim.label.id]
        self._warn(victim, limit)

    def _warn(self, block: Payload, limit: str) -> None:
        if (topic := block.label.topic) not in self._warned and len(self._warned) < MAX_WARNINGS:
            self._warned.add(topic)
            log.warning(
                "later clients will not get every block of the topic %r, because Bulk(%s) is full; "
                "raise it, or call forget_blocks for those that are out of date",
                *(topic, limit),
            )

    def save(self) -> list[dict[str, Any]]:
        return [
            payload.save() | {"belongs_to": self.live[id].belongs_to, "uploader": self.live[id].uploader}
            for id, payload in self.kept.items()
            if id not in self._mortal or self._mortal[id].alive
        ]

    def restore(self, payload: Payload, belongs_to: Lifetime, uploader: int | None) -> None:
        label = payload.label
        self.add(SentBlock(Broadcast(label.id, False, {}), label.size_bytes, belongs_to, -math.inf, [], uploader))
        self.keep(payload)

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
