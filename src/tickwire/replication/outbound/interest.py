# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Which actors, and which of their fields, one client may have."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from tickwire import native
from tickwire.replication.model.spec import Relevancy
from tickwire.replication.outbound.flags import SPECIAL
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.outbound.slots import Slots
from tickwire.replication.storage.table import Handle
from tickwire.schema.when import AUDIENCES, AUTONOMOUS, GROUP, OWNER, PHYSICS, REPLAY

EVERYONE, IN_GROUP, WITH_OWNER = int(Relevancy.EVERYONE), int(Relevancy.GROUP), int(Relevancy.WITH_OWNER)
NOWHERE = float("inf")


class Eye:
    """One player's part in a client's view. Split screen has several. A spectator's has no player."""

    def __init__(self, player_id: int, ask_filter: Callable[[int], bytes] | None = None) -> None:
        self.player_id = player_id
        self.viewpoints: tuple[Any, ...] = ()
        self.groups: set[Hashable] = set()
        self.known_groups: set[Hashable] = set()
        self.overrides: dict[int, bool] = {}
        """By index: shown or hidden."""
        self.ask_filter = ask_filter
        """Runs a class's `visible_to`, and gives a byte for each row."""
        self.filters: dict[int, bytes] = {}
        """Its answers in this tick, by class."""
        self.first_point = self.end_point = 0


class Interest:
    def __init__(self, registry: Registry, slots: Slots, spectator: bool) -> None:
        """`slots` has the indices that the client holds. A spectator is not limited by distance, rooms or filters."""
        self.registry, self.slots, self.spectator = registry, slots, spectator
        self.store: native.Store = {}
        self.eyes: list[Eye] = []
        self.ids = native.words(self.store, "ids", 0)
        self.id_count = 0
        self.points = native.floats(self.store, "points", 3)
        self.point_capacity = 3
        self.point_end = 0
        self.moved = False
        self.regrouped = False
        """Whether the audience of any actor may have changed from this side."""
        self.mid_tick = False
        self.share = 1.0
        """How much of the world a spectator is looking for. See `widen`."""
        self.searched = 0
        """The indices below this have been considered for a spectator."""

    def widen(self, share: float) -> None:
        """Let a new spectator take in a large world over several ticks, by raising `share` to 1."""
        self.share, self.moved = share, True

    def kept_of(self, index: int) -> int:
        """The parts of an actor that are sent with its spawn alone."""
        return self.registry.kept(self.view_of(index))

    def set_eyes(self, eyes: list[Eye]) -> None:
        self.eyes = eyes
        self.ids, self.id_count = native.words(self.store, "ids", len(eyes)), 0
        for eye in eyes:
            if eye.player_id:
                self.ids[self.id_count] = eye.player_id
                self.id_count += 1
        self.regrouped = True

    def fetch(self, stage: int) -> None:
        """See `Viewer.fetch`."""
        if stage == 0:
            native.fetch_members(self)
        elif stage == 1:
            native.fetch_items(self.eyes)
            native.fetch(self.ids[0])
            native.fetch(self.points[0])
        elif stage == 2:
            native.fetch_members(self.eyes)
        elif self.eyes:
            eye = self.eyes[0]
            native.fetch_members(eye if stage == 3 else eye.viewpoints)

    def look(self) -> None:
        """Catch up with the players' viewpoints and groups."""
        end = 0
        for eye in self.eyes:
            if (eye.groups or eye.known_groups) and eye.groups != eye.known_groups:
                eye.known_groups = set(eye.groups)
                self.regrouped = True
            eye.first_point = end
            for viewpoint in eye.viewpoints:
                if end == self.point_capacity:
                    self.point_capacity *= 2
                    self.points = native.floats(self.store, "points", self.point_capacity)
                end += 3 * self.look_from(viewpoint, end)
            eye.end_point = end
        self.moved |= end != self.point_end
        self.point_end = end

    def look_from(self, viewpoint: Any, at: int) -> bool:
        """False for an actor without a position."""
        point = viewpoint
        if not isinstance(viewpoint, tuple):
            handle: Handle = viewpoint
            table = handle._table
            word = -1 if table is None else self.registry.position_word[table.number]
            if table is not None and word >= 0:
                start = table.origin[word] + handle._row * table.stride[word]
                z = table.floats[start + 2] if table.stride[word] > 2 else 0.0
                self.set_point(at, table.floats[start], table.floats[start + 1], z)
                return True
            if viewpoint.__spec__.layout.position is None:
                return False
            point = viewpoint.position
        self.set_point(at, point[0], point[1], point[2] if len(point) > 2 else 0.0)
        return True

    def set_point(self, at: int, x: float, y: float, z: float) -> None:
        self.moved |= self.points[at] != x or self.points[at + 1] != y or self.points[at + 2] != z
        self.points[at], self.points[at + 1], self.points[at + 2] = x, y, z

    def first_viewpoint(self) -> tuple[float, float, float]:
        return self.points[0], self.points[1], self.points[2]

    def is_local(self, player_id: int) -> bool:
        for position in range(self.id_count):  # noqa: SIM110 - a generator would not compile to a C loop
            if self.ids[position] == player_id:
                return True
        return False

    def distance_squared(self, index: int, at: int, end: int) -> float:
        """To the nearest of a run of viewpoints."""
        nearest = NOWHERE
        while at < end:
            dx = self.registry.x[index] - self.points[at]
            dy = self.registry.y[index] - self.points[at + 1]
            dz = self.registry.z[index] - self.points[at + 2]
            nearest = min(nearest, dx * dx + dy * dy + dz * dz)
            at += 3
        return nearest

    def remoteness(self, index: int) -> float:
        """For ranking: the squared distance, or 0 if there is none."""
        if not self.point_end or self.registry.position_word[self.registry.kind[index]] < 0:
            return 0.0
        return min(self.distance_squared(index, 0, self.point_end), 1e300)

    def in_reach(self, index: int, held: bool, at: int, end: int) -> bool:
        kind = self.registry.kind[index]
        reach = self.registry.stay[kind] if held else self.registry.enter[kind]
        return not reach or self.distance_squared(index, at, end) <= reach or self.spectator

    def relevant(self, index: int, held: bool) -> bool:
        if not self.registry.marks[index] & SPECIAL:
            return self.in_reach(index, held, 0, self.point_end) or self.is_local(self.registry.owner[index])
        for eye in self.eyes:  # noqa: SIM110
            if self.sees(eye, index, held):
                return True
        return False

    def sees(self, eye: Eye, index: int, held: bool) -> bool:
        registry = self.registry
        if registry.gone[index]:
            return False
        kind, anchor = registry.kind[index], registry.anchor[index]
        rule = registry.rule[kind]
        verdict = eye.overrides.get(index) if registry.overrides[index] else None
        if verdict is False:
            return False
        is_owner = eye.player_id != 0 and registry.owner[index] == eye.player_id
        # A sub-object never arrives without its parent, even when shown.
        needs_anchor = anchor >= 0 and (rule != WITH_OWNER or not (verdict or is_owner))
        if needs_anchor and not self.sees(eye, anchor, self.slots.find(anchor) >= 0):
            return False
        if verdict or is_owner:
            return True
        if rule == IN_GROUP:
            if registry.groups[index] not in eye.groups:
                return False
        elif rule != EVERYONE and not (rule == WITH_OWNER and anchor >= 0):
            return False
        if self.spectator:
            return True
        if registry.rooms[index] is not None and registry.rooms[index] not in eye.groups:
            return False
        if anchor < 0 and not self.in_reach(index, held, eye.first_point, eye.end_point):
            return False
        return not registry.filtered[kind] or self.passes_filter(eye, kind, index)

    def passes_filter(self, eye: Eye, kind: int, index: int) -> bool:
        if eye.ask_filter is None:
            return True
        if self.mid_tick or kind not in eye.filters:
            eye.filters[kind] = eye.ask_filter(kind)
        actor: Any = self.registry.actors[index]
        return bool(eye.filters[kind][actor._row])

    def relevant_now(self, index: int) -> bool:
        """The judgement for a call, made in the middle of a tick from what is live."""
        self.look()
        registry = self.registry
        root = index
        while registry.anchor[root] >= 0:
            root = registry.anchor[root]
        # The registry must keep the position that was captured: the live one may be rewound, or held back.
        x, y, z = registry.x[root], registry.y[root], registry.z[root]
        actor: Any = registry.actors[root]
        is_asleep = actor._net.dormant if actor._net else actor.__spec__.settings.dormant
        if actor._table is not None and (registry.version[root] < 0 or not is_asleep):
            registry.locate(actor._table, actor._row, root)
        self.mid_tick = True
        try:
            return len(self.eyes) > 0 and self.relevant(index, self.slots.find(index) >= 0)
        finally:
            self.mid_tick = False
            registry.x[root], registry.y[root], registry.z[root] = x, y, z

    def audience(self, index: int) -> int:
        audience = REPLAY * self.spectator + PHYSICS * self.registry.physics[index]
        if self.is_local(self.registry.owner[index]):
            audience += OWNER
        if self.is_local(self.registry.pilot[index]):
            audience += AUTONOMOUS
        group = self.registry.groups[index]
        if group is not None:
            for eye in self.eyes:
                if group in eye.groups:
                    return audience + GROUP
        return audience

    def view_of(self, index: int) -> int:
        """Where the registry's `masks` has the parts that the client is to be sent."""
        plan = self.registry.plan[index]
        return plan * AUDIENCES + (self.audience(index) if self.registry.conditional[plan] else 0)

    def parts_in(self, view: int) -> int:
        return self.registry.masks[view]
