# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""What the server must know of every actor to decide who gets it, in arrays by *index*, across all classes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from tickwire.replication.server.flags import CONDITIONAL, NEWS, OWED, SPECIAL, STALE, UNBOUNDED
from tickwire.schema import When
from tickwire.schema.when import AUDIENCES, INITIAL, REPLAY
from tickwire.world.spec import ActorSpec, Relevancy
from tickwire.world.storage.arrays import filled, grown, zeros
from tickwire.world.storage.table import Handle, Table

EVERYONE, GROUP = int(Relevancy.EVERYONE), int(Relevancy.GROUP)
_BY_INDEX = [
    "kind",
    "place",
    "version",
    "renewed",
    "x",
    "y",
    "z",
    "marks",
    "gone",
    "owner",
    "pilot",
    "anchor",
    "followed",
    "physics",
    "plan",
    "weight",
    "interval",
    "overrides",
]


class Registry:
    def __init__(self, specs: Sequence[ActorSpec], tables: list[Table]) -> None:
        self.specs, self.tables = specs, tables
        self.epoch = 0
        """Moves when anything changes at all."""
        self.ended_count = 0
        """How many are gone, and not yet released."""
        self.structure = 0
        """Moves when something other than distance may have made an actor relevant."""
        self.renewed, self.renewed_count = zeros(0, "i"), 0
        """The indices that are marked with news."""
        # By class. Distances are squared, and 0 where they do not count.
        reaches = [(spec.settings.relevant_within or 0.0, 1 + spec.settings.hysteresis) for spec in specs]
        self.enter = filled([reach**2 for reach, _ in reaches], "d")
        self.stay = filled([(reach * margin) ** 2 for reach, margin in reaches], "d")
        self.rule = filled([spec.settings.relevant_to for spec in specs], "i")
        self.filtered = filled([spec.has_filter for spec in specs], "B")
        self.position_word = filled([s.layout.position.first if s.layout.position else -1 for s in specs], "i")
        self.smooth = filled([len(spec.layout.smooth) > 0 for spec in specs], "B")
        self.referring = filled([sum([part.bit for part in s.layout.referring_parts]) for s in specs], "q")
        """The parts that can refer to actors, and so pass through each viewer's `ReferenceFilter`."""
        self.has_conditions = zeros(len(specs), "B")
        """Whether any of its actors has been marked conditional."""
        # By index.
        self.handles: list[Any] = []
        self.groups: list[Hashable] = []
        self.rooms: list[Hashable] = []
        self.room_sizes: dict[Hashable, int] = {}
        """How many actors are in each room that has any."""
        self.capacity = 0
        self.kind, self.place, self.version = zeros(0, "i"), zeros(0, "i"), zeros(0, "q")
        self.x, self.y, self.z = zeros(0, "d"), zeros(0, "d"), zeros(0, "d")
        self.marks = zeros(0, "B")
        self.gone = zeros(0, "B")
        self.owner, self.pilot = zeros(0, "q"), zeros(0, "q")
        """Player ids. The pilot is an owner who controls or predicts the actor."""
        self.anchor, self.followed = zeros(0, "i"), zeros(0, "B")
        """The index of the actor that it is seen with, or -1; and whether it is another's anchor."""
        self.physics, self.plan = zeros(0, "B"), zeros(0, "i")
        self.weight, self.interval = zeros(0, "d"), zeros(0, "i")
        self.overrides = zeros(0, "i")
        """How many players it is shown to or hidden from."""
        self.free: list[int] = []
        self.births: dict[int, Any] = {}
        """The `Birth` of each actor that predicted code has spawned."""
        self.witnesses: dict[int, set[Any]] = {}
        """For each that is gone as WITNESSED: the `Interest` of each client that saw it go."""
        # Actors that the grid does not find, filed under whatever leads a viewer to them.
        self.buckets: dict[Hashable, dict[int, None]] = {}
        self.filed: dict[int, tuple[Hashable, ...]] = {}
        self.reviewed: dict[Hashable, list[int]] = {}
        self.reviewed_before: dict[Hashable, list[int]] = {}
        """By bucket: who has moved `structure` in this tick, and in the last, which may have been after a search."""
        self.reviewed_after = self.structure_at_tick = 0
        """What `structure` was when the last tick began, and this one."""
        # A plan is a class with a set of conditions: a mask of parts for each audience.
        self.plans: dict[Hashable, int] = {}
        self.masks, self.conditional = zeros(0, "q"), zeros(0, "B")
        self.alike = zeros(0, "B")
        """Whether all clients are sent the same parts, though a spawn or a recording may have more."""

    def add(self, handle: Handle) -> int:
        table = handle.table
        if table is None or handle.index >= 0:
            raise ValueError("only an actor that has just spawned can be added")
        kind = table.number
        if not self.free:
            self.free.append(len(self.handles))
            self.handles.append(None)
            self.groups.append(None)
            self.rooms.append(None)
            if len(self.handles) > self.capacity:
                self.capacity = max(2 * self.capacity, 64)
                for name in _BY_INDEX:
                    setattr(self, name, grown(getattr(self, name), self.capacity))
        index = handle.index = self.free.pop()
        self.handles[index] = handle
        self.kind[index], self.place[index], self.version[index] = kind, handle.place, -1
        self.x[index] = self.y[index] = self.z[index] = 0
        self.gone[index] = self.overrides[index] = self.pilot[index] = 0
        self.marks[index] = 0 if self.stay[kind] else UNBOUNDED
        return index

    def add_like(self, handle: Handle, model: int) -> int:
        """`add` and `configure`, with all that has been worked out for an actor that has just spawned, in no room."""
        index = self.add(handle)
        self.owner[index], self.anchor[index] = self.owner[model], self.anchor[model]
        self.interval[index], self.physics[index] = self.interval[model], self.physics[model]
        self.weight[index], self.plan[index] = self.weight[model], self.plan[model]
        self.marks[index] = self.marks[model]
        self.file(index, self.filed.get(model, ()))
        self.review(index)
        return index

    def configure(self, index: int, owner: int, anchor: int, net: Any, interval: int, predicted_by_all: bool) -> None:
        """`net` is the actor's `NetOptions`, or None for the class's settings."""
        kind = self.kind[index]
        spec = self.specs[kind]
        group, room, whens = (None, None, None) if net is None else (net.group, net.room, net.whens)
        self.owner[index], self.anchor[index], self.interval[index] = owner, anchor, interval
        self.groups[index] = group
        self.set_room(index, room)
        self.physics[index] = spec.settings.physics if net is None else net.physics
        self.weight[index] = spec.settings.priority if net is None else net.priority
        plan = self.plans.get(kind, -1) if not (whens or predicted_by_all) else -1
        if plan < 0:
            plan = self.plan_for(kind, whens or {}, predicted_by_all)
        if self.conditional[plan] or (self.version[index] >= 0 and plan != self.plan[index]):
            self.marks[index] |= CONDITIONAL
            self.has_conditions[kind] = 1
        self.plan[index] = plan
        keys: list[Hashable] = [("owner", owner)] if owner else []
        if anchor >= 0:
            keys.append(("anchor", anchor))
        elif not self.enter[kind] and self.rule[kind] == GROUP:
            keys.append(("group", group))
        elif not self.enter[kind] and self.rule[kind] == EVERYONE:
            keys.append("open" if room is None else ("group", room))
        self.file(index, tuple(keys))
        self.review(index)

    def set_room(self, index: int, room: Hashable) -> None:
        old, self.rooms[index] = self.rooms[index], room
        if room is not None:
            self.room_sizes[room] = self.room_sizes.get(room, 0) + 1
        if old is not None:
            self.room_sizes[old] -= 1
            if not self.room_sizes[old]:
                del self.room_sizes[old]

    def review(self, index: int) -> None:
        kind = self.kind[index]
        narrowed = self.rule[kind] or self.filtered[kind] or self.rooms[index] is not None or self.anchor[index] >= 0
        special = SPECIAL if narrowed or self.overrides[index] or self.gone[index] else 0
        self.marks[index] = self.marks[index] & ~SPECIAL | special
        self.epoch += 1
        self.note_review(index)

    def note_review(self, index: int) -> None:
        self.structure += 1
        for key in self.filed.get(index, ()):
            self.reviewed.setdefault(key, []).append(index)

    def file(self, index: int, keys: tuple[Any, ...]) -> None:
        old: Any = self.filed.pop(index, ())
        if keys:
            self.filed[index] = keys
        for key in old:
            if key not in keys:
                del self.buckets[key][index]
                if not self.buckets[key]:
                    del self.buckets[key]
                    if key[0] == "anchor":
                        self.followed[key[1]] = False
        for key in keys:
            if key not in self.buckets:
                self.buckets[key] = {}
                if key[0] == "anchor":
                    self.followed[key[1]] = True
            self.buckets[key][index] = None

    def plan_for(self, kind: int, whens: dict[str, When], predicted_by_all: bool) -> int:
        key = (kind, frozenset(whens.items()), predicted_by_all) if whens or predicted_by_all else kind
        if key not in self.plans:
            plan = self.plans[key] = len(self.plans)
            masks = self.specs[kind].layout.masks(whens, predicted_by_all)
            self.masks, self.conditional = grown(self.masks, (plan + 1) * AUDIENCES), grown(self.conditional, plan + 1)
            self.conditional[plan] = len(set(masks)) > 1
            self.alike = grown(self.alike, plan + 1)
            self.alike[plan] = True
            for audience in range(AUDIENCES):
                self.alike[plan] &= audience & REPLAY != 0 or masks[audience] == masks[audience & INITIAL]
                self.masks[plan * AUDIENCES + audience] = masks[audience]
        return self.plans[key]

    def kept(self, view: int) -> int:
        """The parts that a client keeps from the spawn."""
        return self.masks[view + INITIAL] & ~self.masks[view]

    def shows_position(self, index: int, audience: int) -> bool:
        part = self.specs[self.kind[index]].layout.position
        return part is not None and self.masks[self.plan[index] * AUDIENCES + audience] & part.bit != 0

    def outdates(self, index: int) -> bool:
        """Whether its newest version may hold what a new viewer was never to see. If so, the next tick makes another.

        A slow or dormant actor holds its changes back, so its newest version can be from when it was hidden.
        """
        if not self.marks[index] & (SPECIAL | CONDITIONAL):
            return False
        handle = self.handles[index]
        table = handle.table
        if table is None or not table.dirty[handle.row]:
            return False
        table.mark(handle, True)
        self.note_review(index)
        return True

    def count_override(self, index: int, change: int) -> None:
        self.overrides[index] += change
        self.review(index)

    def set_pilot(self, index: int, player_id: int) -> None:
        self.pilot[index] = player_id

    def can_be_judged_gone(self, index: int) -> bool:
        """Whether who sees it can be told without its row, its overrides and its anchor, which a despawn takes."""
        return not (self.filtered[self.kind[index]] or self.overrides[index]) and self.anchor[index] < 0

    def locate(self, table: Table, row: int, index: int) -> None:
        """Take the actor's position from its live columns."""
        word = self.position_word[table.number]
        if word >= 0:
            at = table.origin[word] + row * table.stride[word]
            self.x[index], self.y[index] = table.floats[at], table.floats[at + 1]
            if table.stride[word] > 2:
                self.z[index] = table.floats[at + 2]

    def renew(self, table: Table, row: int, index: int, version: int, changed: int) -> None:
        self.version[index] = version
        self.locate(table, row, index)
        self.epoch += 1
        marks = self.marks[index]
        depends_on_client = marks & CONDITIONAL or changed & self.referring[table.number]
        self.marks[index] = marks | (STALE if depends_on_client else OWED)
        if not marks & NEWS:
            self.renewed[self.renewed_count] = index
            self.renewed_count += 1

    def clear_news(self) -> None:
        """Once every viewer has had its turn."""
        for position in range(self.renewed_count):
            self.marks[self.renewed[position]] &= ~NEWS
        self.renewed_count = 0
        if self.reviewed or self.reviewed_before:
            self.reviewed_before, self.reviewed = self.reviewed, {}
        self.reviewed_after, self.structure_at_tick = self.structure_at_tick, self.structure

    def retire(self, index: int, how: int) -> None:
        """Nobody sees it any more. The index stays its own until `release`, when every viewer has let go."""
        self.gone[index] = how
        self.ended_count += 1
        self.file(index, ())
        self.review(index)

    def release(self, index: int) -> None:
        handle = self.handles[index]
        self.ended_count -= 1
        if handle.place >= 0:
            self.tables[self.kind[index]].release(handle)
        handle.index = -1
        self.handles[index] = self.groups[index] = None
        self.set_room(index, None)
        self.births.pop(index, None)
        self.witnesses.pop(index, None)
        self.free.append(index)
