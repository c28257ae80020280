"""A run as hashes, small enough to keep in a repository and compare between processes and machines."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

import msgspec
import xxhash

from tickwire.errors import ConfigError
from tickwire.lockstep import tree
from tickwire.lockstep.classes import Classes
from tickwire.lockstep.errors import Diverged
from tickwire.lockstep.snapshot import Snapshot
from tickwire.schema import pack


@dataclass(frozen=True, repr=False)
class Trace:
    hashes: list[dict[str, str]]
    """For each tick from 0, the hash of each field of the state."""

    def compare(self, other: Trace, where: str = "in the other run") -> None:
        """Raise `Diverged` at the first tick on which they differ."""
        for tick, (ours, theirs) in enumerate(zip(self.hashes, other.hashes, strict=False)):
            if names := [name for name in ours | theirs if ours.get(name) != theirs.get(name)]:
                raise Diverged(f"tick {tick}: {', '.join(names)} came out differently {where}", tick)
        if len(self.hashes) != len(other.hashes):
            lengths = [len(trace.hashes) - 1 for trace in (self, other)]
            raise Diverged(f"this run has {lengths[0]} ticks, but there are {lengths[1]} {where}", min(lengths) + 1)

    def to_json(self) -> str:
        return "[\n" + ",\n".join(msgspec.json.encode(fields).decode() for fields in self.hashes) + "\n]\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Trace:
        try:
            return cls(msgspec.convert(json.loads(text), list[dict[str, str]]))
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise ConfigError(f"this is not a saved trace: {error}") from None

    def __repr__(self) -> str:
        return f"<Trace of {len(self.hashes) - 1} ticks>"


def field_hashes(snapshot: Snapshot, classes: Classes) -> dict[str, str]:
    def with_digests(node: Any) -> Any:
        if type(node) is not list:
            return node
        if node[0] == tree.ARRAY:
            return [*node[:3], xxhash.xxh3_64_digest(snapshot.buffers[node[3]])]
        return node if node[0] == tree.SCALAR else [with_digests(child) for child in node]

    fields = zip(classes.fields[classes.root], msgspec.msgpack.decode(snapshot.tree)[2:], strict=True)
    return {name: xxhash.xxh3_64_hexdigest(pack(with_digests(node))) for name, node in fields}
