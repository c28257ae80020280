"""The newest snapshot of each player and topic, kept for a player who restarts their program."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tickwire.bulk.payload import Payload
from tickwire.bulk.status import Outcome, Transfer
from tickwire.limits import KIB
from tickwire.logs import get_logger

log = get_logger()
MIN_COST_BYTES = 4 * KIB
"""So that the cap on bytes bounds their number too."""
MAX_NAMED = 16


class KeptSnapshots:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes, self._bytes = most_bytes, 0
        self._kept: dict[tuple[int, str], tuple[Payload, Transfer]] = {}
        """By player and topic, oldest first."""
        self._lost: dict[int, set[str]] = {}
        """By player, some of the topics that there was no room for."""

    def keep(self, payload: Payload, transfer: Transfer) -> None:
        """After `forget`. One that is over the cap by itself pushes nothing out."""
        key = payload.label.player_id, payload.label.topic
        self._kept[key] = payload, transfer
        self._bytes += _cost(payload)
        while self._bytes > self._most_bytes:
            player_id, topic = key if _cost(payload) > self._most_bytes else next(iter(self._kept))
            self.forget(player_id, topic)
            if len(lost := self._lost.setdefault(player_id, set())) < MAX_NAMED:
                lost.add(topic)

    def forget(self, player_id: int, topic: str) -> None:
        self._lost.get(player_id, set()).discard(topic)
        if (entry := self._kept.pop((player_id, topic), None)) is not None:
            self._bytes -= _cost(entry[0])

    def cancel(self, transfer: Transfer) -> bool:
        """Whether it was one of these."""
        key = next((key for key, (_, kept) in self._kept.items() if kept.id == transfer.id), None)
        if key is not None:
            self.forget(*key)
        return key is not None

    def save(self) -> list[dict[str, Any]]:
        kept = (payload for payload, transfer in self._kept.values() if transfer.outcome is not Outcome.CANCELLED)
        return [payload.save() | {"player": payload.label.player_id} for payload in kept]

    def on_leave(self, player_id: int) -> None:
        self._lost.pop(player_id, None)
        for key in [key for key in self._kept if key[0] == player_id]:
            self.forget(*key)

    def owed(self, player_id: int, under_way: set[str]) -> Iterator[Payload]:
        """What a restarted program lacks, beside the topics that are on their way."""
        if lost := self._lost.pop(player_id, set()) - under_way:
            log.warning(
                "player %d restarted their program, and lacks the snapshots of the topics %s, which did not fit in "
                "Bulk(kept_bytes=%d); raise that, broadcast what is the same for all, or send them in on_resume too",
                *(player_id, sorted(lost), self._most_bytes),
            )
        for (owner, topic), (payload, transfer) in self._kept.items():
            if owner == player_id and topic not in under_way and transfer.outcome is not Outcome.CANCELLED:
                yield payload


def _cost(payload: Payload) -> int:
    return max(payload.label.size_bytes, MIN_COST_BYTES)
