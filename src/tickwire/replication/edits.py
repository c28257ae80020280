"""How a field that is a Python object travels: a collection as edits to the baseline's, anything else whole.

Edits are a list of runs to copy from the baseline, `[start, count]`, and of new items, `[[item, ...]]`. They are found
by comparing two snapshots rather than by logging operations, so any baseline works, however many edits lie between.
"""

from collections.abc import Sequence
from typing import Any

from tickwire.errors import ProtocolError
from tickwire.schema import Kind, pack, unpack
from tickwire.schema.containers import CollectionKind
from tickwire.world.collections.rope import LARGE, Rope, Run, plain, runs_of


def encode(kind: Kind, old: Any, new: Any) -> bytes:
    """`old` is None where there is no baseline."""
    if not isinstance(kind, CollectionKind):
        return pack(new)
    if type(old) is Rope and type(new) is Rope:
        splices = new.splices_from(old)
        # Beyond that it was probably assigned anew, and its items are equal without being the same.
        if 4 * sum(len(items) for _, _, items in splices) <= len(new):
            return pack([[run] if type(run) is list else [run[0], len(run)] for run in runs_of(splices, len(old))])
    return pack(_differences(plain(old) or (), plain(new)))


def decode(kind: Kind, old: Any, data: bytes, max_items: int) -> Any:
    sent = unpack(data)
    if not isinstance(kind, CollectionKind):
        return sent
    old = old or []
    runs: list[Run] = []
    length = 0
    for edit in sent if isinstance(sent, list) else [None]:
        match edit:
            case [int(start), int(count)] if 0 <= start <= start + count <= len(old):
                runs.append(range(start, start + count))
            case [list(added)]:
                runs.append(added)
            case _:
                raise ProtocolError(f"sent a malformed edit of {kind.label}")
        length += len(runs[-1])
        if length > max_items:
            raise ProtocolError(f"sent more than {max_items} items for {kind.label}")
    if length > LARGE:
        return (old if type(old) is Rope else Rope([old] if old else [])).assembled(runs)
    old = plain(old)
    return [item for run in runs for item in (run if isinstance(run, list) else old[run.start : run.stop])]


def _differences(old: Sequence[Any], new: Sequence[Any]) -> list[Any]:
    if not old:
        return [[new]] if new else []
    first_at = {item: position for position, item in reversed(list(enumerate(old)))}
    edits: list[Any] = []
    added: list[Any] = []
    position = cursor = 0
    while position < len(new):
        item = new[position]
        best_start = best_count = 0
        if item in first_at:
            # Where the old items would go on after a replacement, an insertion or a removal; then anywhere.
            for start in dict.fromkeys((cursor + len(added), cursor, cursor + 1, first_at[item])):
                count = _run(old, start, new, position)
                if count > best_count:
                    best_start, best_count = start, count
        if best_count > 2 or (best_count and not isinstance(item, int)):
            edits += [[added], [best_start, best_count]] if added else [[best_start, best_count]]
            added, cursor = [], best_start + best_count
            position += best_count
        else:
            added.append(item)
            position += 1
    return [*edits, [added]] if added else edits


def _run(old: Sequence[Any], start: int, new: Sequence[Any], position: int) -> int:
    count, most = 0, min(len(old) - start, len(new) - position)
    while (
        count + 64 <= most and old[start + count : start + count + 64] == new[position + count : position + count + 64]
    ):
        count += 64
    while count < most and old[start + count] == new[position + count]:
        count += 1
    return count
