"""Hashing a state, copying it, and turning the copy into bytes and back.

The bytes are a MessagePack header with its length in front, and then each array's raw bytes.
"""

from __future__ import annotations

import struct
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray

from tickwire.lockstep import edition, layout, tree
from tickwire.lockstep.classes import Classes
from tickwire.lockstep.errors import SnapshotError, StateError
from tickwire.lockstep.sharing import find_shared, is_constant
from tickwire.schema import pack

Buffer = bytes | memoryview
_MAGIC = b"TWS1"
_PREFIX = struct.Struct("<4sIQ")


class _Header(msgspec.Struct, array_like=True):
    tick: int
    classes: dict[str, list[str]]
    tree: bytes
    arrays: list[tuple[int, bool]]
    """The size of each, and whether it is constant."""
    hash: int
    edition: int = 1
    strides: dict[int, list[int]] = {}
    sealed: list[int] = []


@dataclass(frozen=True)
class Snapshot:
    """A state after one tick. It shares no memory with anything that can change."""

    tick: int
    hash: int
    tree: bytes
    buffers: Sequence[Buffer]
    constant: Sequence[bool]
    splits_objects: bool = False
    """Whether the state had one object in two places, where `build` makes two."""
    edition: int = edition.CURRENT
    strides: Mapping[int, list[int]] = field(default_factory=dict)
    """By position, of the arrays that are not in C's order. Their buffers are."""
    sealed: Collection[int] = ()
    """The positions of the arrays that nothing can write to."""

    def parts(self, classes: Classes) -> list[Buffer]:
        """Its bytes, for the caller to join."""
        arrays = [(len(buffer), constant) for buffer, constant in zip(self.buffers, self.constant, strict=True)]
        strides, sealed = dict(self.strides), sorted(self.sealed)
        header = pack(
            _Header(self.tick, classes.describe(), self.tree, arrays, self.hash, self.edition, strides, sealed)
        )
        return [_PREFIX.pack(_MAGIC, len(header), xxhash.xxh3_64_intdigest(header)), header, *self.buffers]

    @classmethod
    def parse(cls, data: Buffer, classes: Classes) -> Snapshot:
        view = memoryview(data).toreadonly()
        if len(view) < _PREFIX.size or view[:4] != _MAGIC:
            raise SnapshotError("this is not a lockstep snapshot")
        _, header_bytes, checksum = _PREFIX.unpack_from(view)
        offset = _PREFIX.size + header_bytes
        try:
            if xxhash.xxh3_64_intdigest(view[_PREFIX.size : offset]) != checksum:
                raise ValueError("its header does not match its checksum")
            header = msgspec.msgpack.decode(view[_PREFIX.size : offset], type=_Header)
        except (ValueError, msgspec.DecodeError) as error:
            raise SnapshotError(f"the snapshot is damaged: {error}") from None
        if header.edition > edition.CURRENT:
            raise SnapshotError("the snapshot is from a newer version of tickwire")
        _check_classes(header.classes, classes.describe())
        buffers = []
        for size_bytes, _ in header.arrays:
            buffers.append(view[offset : offset + size_bytes])
            offset += size_bytes
        if offset != len(view):
            raise SnapshotError(f"the snapshot is damaged: it has {len(view)} bytes, and should have {offset}")
        if _combine(header.tree, [xxhash.xxh3_128_digest(buffer) for buffer in buffers]) != header.hash:
            raise SnapshotError("the snapshot is damaged: it does not match its hash")
        constant = [flag for _, flag in header.arrays]
        return cls(
            header.tick,
            header.hash,
            header.tree,
            buffers,
            constant,
            edition=header.edition,
            strides=header.strides,
            sealed=set(header.sealed),
        )

    def build(self, classes: Classes) -> Any:
        """A new state, which still needs its `on_restore`. No code of the game's runs here."""

        def make_array(node: Sequence[Any]) -> NDArray[Any]:
            values, at = tree.array_of(node, self.buffers), node[3]
            return layout.copy_as(
                values, self.strides.get(at, ()), constant=self.constant[at], sealed=at in self.sealed
            )

        try:
            state = tree.build(msgspec.msgpack.decode(self.tree), classes, make_array)
        except Exception as error:
            raise SnapshotError(f"the snapshot is malformed: {type(error).__name__}: {error}") from None
        if type(state) is not classes.root:
            raise SnapshotError(f"the snapshot holds a {type(state).__name__}, not a {classes.root.__name__}")
        return state


def _check_classes(saved: dict[str, list[str]], ours: dict[str, list[str]]) -> None:
    for name, fields in saved.items():
        if ours.get(name) != fields:
            now = f"it now has {ours[name]}" if name in ours else "the state has no such class now"
            raise SnapshotError(f"the snapshot is from another version of the game: {name} had {fields}, and {now}")


def _combine(packed_tree: bytes, digests: Sequence[bytes]) -> int:
    return xxhash.xxh3_64_intdigest(b"".join((packed_tree, *digests)))


class Camera:
    """Takes the snapshots of one running state. An array that has not changed since the last is not copied again."""

    def __init__(self, classes: Classes) -> None:
        self._classes = classes
        self._constants: dict[int, tuple[NDArray[Any], bytes]] = {}
        """By id. Holding the array keeps its id from being reused."""
        self._copies: dict[bytes, bytes] = {}
        """By digest."""
        self.edited: set[int] = set()
        """The ids of the read-only arrays that the last snapshot found changed."""

    def take(self, state: object, tick: int) -> Snapshot:
        root, arrays, mutables = tree.flatten(state, self._classes)
        try:
            packed = pack(root)
        except UnicodeEncodeError as error:
            raise StateError(f"{type(state).__name__} holds text that is not valid Unicode: {error}") from None
        constants, copies, digests = {}, {}, []
        strides, sealed, self.edited = {}, set(), set()
        for at, array in enumerate(arrays):
            constant = is_constant(array)
            if constant and layout.is_sealed(array):
                sealed.add(at)
            if unusual := layout.strides_of(array):
                strides[at] = unusual
            known = self._constants.get(id(array)) if constant else None
            if known and (at in sealed or edition.running.get() == 1):
                digest = known[1]
            else:
                digest = xxhash.xxh3_128_digest(np.ascontiguousarray(array).ravel().view("u1").data)
            if known and known[1] != digest:
                self.edited.add(id(array))
            if constant:
                constants[id(array)] = array, digest
            if not constant or id(array) in self.edited:
                mutables.append(array)
            if digest not in copies:
                copies[digest] = self._copies.get(digest) or array.tobytes()
            digests.append(digest)
        self._constants, self._copies = constants, copies
        buffers = [copies[digest] for digest in digests]
        flags = [id(array) in constants for array in arrays]
        splits = find_shared(mutables) is not None
        return Snapshot(tick, _combine(packed, digests), packed, buffers, flags, splits, strides=strides, sealed=sealed)
