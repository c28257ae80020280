"""Where the bytes go, as rows with a total and a rate, dearest first."""

from __future__ import annotations

import math
from typing import Any

from tickwire.inspector.readings import Reading
from tickwire.inspector.traffic import Totals
from tickwire.world import ServerStore
from tickwire.world.storage.layout import Layout

HEADER, LINK, EXACT, OVERHEAD = "(record header)", "(owner, parent)", "(prediction)", "(packets)"
Moment = tuple[Reading, Totals]
Row = dict[str, Any]


def rows(store: ServerStore, old: Moment, new: Moment) -> dict[str, list[Row]]:
    span_s = new[0].time_s - old[0].time_s or math.inf
    return {
        "classes": _classes(store, old[1], new[1], span_s),
        "calls": _calls(old[1], new[1], span_s),
        "channels": _channels(old, new, span_s),
    }


def _row(name: str, old_bytes: float, new_bytes: float, span_s: float, **more: Any) -> Row:
    return {"name": name, "bytes": new_bytes, "bytes_s": max(new_bytes - old_bytes, 0) / span_s, **more}


def _ranked(unranked: list[Row]) -> list[Row]:
    return sorted(unranked, key=lambda row: (-row["bytes_s"], -row["bytes"]))


def _classes(store: ServerStore, old: Totals, new: Totals, span_s: float) -> list[Row]:
    found = []
    for table, (old_records, old_bits, old_parts), (records, bits, parts) in zip(
        store.tables, old.classes, new.classes, strict=True
    ):
        layout = table.layout
        fields = [
            _row(_part_name(layout, number), old_parts[number] / 8, parts[number] / 8, span_s)
            for number in range(len(layout.parts))
        ]
        fields.append(_row(HEADER, (old_bits - sum(old_parts)) / 8, (bits - sum(parts)) / 8, span_s))
        counts = {"actors": table.count, "records": records, "records_s": (records - old_records) / span_s}
        found.append(_row(layout.name, old_bits / 8, bits / 8, span_s, **counts, fields=_ranked(fields)))
    return _ranked(found)


def _part_name(layout: Layout, number: int) -> str:
    field = layout.parts[number].field
    return field.name if field else EXACT if number else LINK


def _calls(old: Totals, new: Totals, span_s: float) -> list[Row]:
    found = []
    for (name, outgoing), (count, size_bytes) in new.calls.items():
        old_count, old_bytes = old.calls.get((name, outgoing), (0, 0))
        direction, count_s = "sent" if outgoing else "received", (count - old_count) / span_s
        found.append(_row(name, old_bytes, size_bytes, span_s, direction=direction, count=count, count_s=count_s))
    return _ranked(found)


def _channels(old: Moment, new: Moment, span_s: float) -> list[Row]:
    before, after = _with_overhead(*old), _with_overhead(*new)
    return _ranked(
        [
            _row(name, before.get(name, (0, 0))[side], pair[side], span_s, direction=direction)
            for name, pair in after.items()
            for side, direction in enumerate(("sent", "received"))
            if pair[side]
        ]
    )


def _with_overhead(reading: Reading, totals: Totals) -> dict[str, tuple[int, int]]:
    sent, received = (sum(pair[side] for pair in totals.channels.values()) for side in (0, 1))
    return totals.channels | {OVERHEAD: (max(reading.bytes_sent - sent, 0), max(reading.bytes_received - received, 0))}
