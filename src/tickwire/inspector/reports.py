"""What clients tell an inspector: which fields were corrected, and whether they emulate a network.

A report holds numbers only, and each is checked against the game's own declarations. So a client can lie about itself,
but can neither put words on the page nor make the server remember more than a row for each predicted field.
"""

from __future__ import annotations

import math
from typing import Annotated, Any

import msgspec

from tickwire.errors import ProtocolError
from tickwire.prediction.reports import MAX_ROWS
from tickwire.session import Peer
from tickwire.world import Catalog

MAX_SHOWN = 50
Number = Annotated[int, msgspec.Meta(ge=0, lt=2**16)]
ActorId = Annotated[int, msgspec.Meta(ge=0, lt=2**53)]
Rows = Annotated[list[tuple[Number, Number, bool, ActorId, Number]], msgspec.Meta(max_length=MAX_ROWS)]
_decode = msgspec.msgpack.Decoder(tuple[bool, Rows]).decode

Counts = dict[tuple[int, str, str, bool], tuple[int, int]]
"""By player's id, class, field and whether it is their pawn: how often it was corrected, and on which actor last."""


class Reports:
    def __init__(self, catalog: Catalog) -> None:
        self._specs = catalog.specs
        self.emulating: set[Peer] = set()
        self.counts: Counts = {}

    def take(self, peer: Peer, data: bytes) -> None:
        try:
            is_emulating, rows = _decode(data)
        except (msgspec.DecodeError, RecursionError):
            raise ProtocolError("sent a malformed report") from None
        if 0 not in peer.seats:
            return
        (self.emulating.add if is_emulating else self.emulating.discard)(peer)
        for kind, number, is_own, actor_id, count in rows:
            parts = self._specs[kind].layout.predicted if kind < len(self._specs) else ()
            if (part := next((part for part in parts if part.number == number), None)) is None:
                raise ProtocolError("reported a correction of something that is not a predicted field")
            key = peer.seats[0].id, self._specs[kind].name, part.name, is_own
            self.counts[key] = self.counts.get(key, (0, 0))[0] + count, actor_id

    def forget(self, player_id: int) -> None:
        self.counts = {key: count for key, count in self.counts.items() if key[0] != player_id}


def rows(old: Counts, new: Counts, span_s: float) -> list[dict[str, Any]]:
    """All of them, most often corrected first."""
    found = [
        {"player": key[0], "class": key[1], "field": key[2], "is_own": key[3], "actor": actor_id, "count": count}
        | {"count_s": max(count - old.get(key, (0, 0))[0], 0) / (span_s or math.inf)}
        for key, (count, actor_id) in new.items()
    ]
    return sorted(found, key=lambda row: (-row["count_s"], -row["count"]))
