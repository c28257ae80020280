# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Which actors, and which of their fields, one client may have."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from tickwire import native
from tickwire.replication.server.flags import SPECIAL, WITNESSED
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.slots import Slots
from tickwire.schema.when import AUDIENCES, AUTONOMOUS, GROUP, OWNER, PHYSICS, REPLAY
from tickwire.world.spec import Relevancy
from tickwire.world.storage.table import Entity, Handle

EVERYONE, IN_GROUP, WITH_OWNER = int(Relevancy.EVERYONE), int(Relevancy.GROUP), int(Relevancy.WITH_OWNER)
NOWHERE = float("inf")


class Observer:
    """One player's part in a client's view. Split screen has several. A spectator's has no player."""

    def __init__(self, player_id: int, ask_filter: Callable[[int], bytes] | None = None) -> None:
        self.player_id = player_id
        self.viewpoints: tuple[Any, ...] = ()
        self.groups: set[Hashable] = set()
        self.known_groups: set[Hashable] = set()
        self.ordered_groups: list[Hashable] = []
        """A set's own order differs from run to run, and the same seed must give the same bytes."""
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
        self.observers: list[Observer] = []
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

    def set_observers(self, observers: list[Observer]) -> None:
        self.observers = observers
        self.ids, self.id_count = native.words(self.store, "ids", len(observers)), 0
        for observer in observers:
            if observer.player_id:
                self.ids[self.id_count] = observer.player_id
                self.id_count += 1
        self.regrouped = True

    def look(self) -> None:
        """Catch up with the players' viewpoints and groups."""
        end = 0
        for observer in self.observers:
            if (observer.groups or observer.known_groups) and observer.groups != observer.known_groups:
                observer.known_groups = set(observer.groups)
                observer.ordered_groups = sorted(observer.groups, key=repr)
                self.regrouped = True
            observer.first_point = end
            for viewpoint in observer.viewpoints:
                if end == self.point_capacity:
                    self.point_capacity *= 2
                    self.points = native.floats(self.store, "points", self.point_capacity)
                end += 3 * self.look_from(viewpoint, end)
            observer.end_point = end
        self.moved |= end != self.point_end
        self.point_end = end

    def look_from(self, viewpoint: Any, at: int) -> bool:
        """False for an actor without a position."""
        point = viewpoint
        if not isinstance(viewpoint, tuple):
            actor: Entity = viewpoint
            table = actor.__table__
            word = -1 if table is None else self.registry.position_word[table.number]
            if table is not None and word >= 0:
                start = table.origin[word] + actor.__row__ * table.stride[word]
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
        for observer in self.observers:  # noqa: SIM110
            if self.sees(observer, index, held):
                return True
        return False

    def saw_end(self, index: int) -> bool:
        """Whether an actor that is gone would still be seen as it was last."""
        if self.registry.gone[index] & WITNESSED:
            return self in self.registry.witnesses[index]
        gone, self.registry.gone[index] = self.registry.gone[index], 0
        is_seen = self.relevant(index, True)
        self.registry.gone[index] = gone
        return is_seen

    def sees(self, observer: Observer, index: int, held: bool) -> bool:
        registry = self.registry
        if registry.gone[index]:
            return False
        kind, anchor = registry.kind[index], registry.anchor[index]
        rule = registry.rule[kind]
        verdict = observer.overrides.get(index) if registry.overrides[index] else None
        if verdict is False:
            return False
        is_owner = observer.player_id != 0 and registry.owner[index] == observer.player_id
        # A sub-object never arrives without its parent, even when shown.
        needs_anchor = anchor >= 0 and (rule != WITH_OWNER or not (verdict or is_owner))
        if needs_anchor and not self.sees(observer, anchor, self.slots.find(anchor) >= 0):
            return False
        if verdict or is_owner:
            return True
        if rule == IN_GROUP:
            if registry.groups[index] not in observer.groups:
                return False
        elif rule != EVERYONE and not (rule == WITH_OWNER and anchor >= 0):
            return False
        if self.spectator:
            return True
        if registry.rooms[index] is not None and registry.rooms[index] not in observer.groups:
            return False
        if anchor < 0 and not self.in_reach(index, held, observer.first_point, observer.end_point):
            return False
        return not registry.filtered[kind] or self.passes_filter(observer, kind, index)

    def passes_filter(self, observer: Observer, kind: int, index: int) -> bool:
        if observer.ask_filter is None:
            return True
        if self.mid_tick or kind not in observer.filters:
            observer.filters[kind] = observer.ask_filter(kind)
        handle: Handle = self.registry.handles[index]
        return bool(observer.filters[kind][handle.row])

    def relevant_now(self, index: int) -> bool:
        """The judgement for a call, made in the middle of a tick from what is live."""
        self.look()
        registry = self.registry
        root = index
        while registry.anchor[root] >= 0:
            root = registry.anchor[root]
        # The registry must keep the position that was captured: the live one may be rewound, or held back.
        x, y, z = registry.x[root], registry.y[root], registry.z[root]
        handle: Handle = registry.handles[root]
        if handle.table is not None and (
            registry.version[root] < 0 or not (handle.options or handle.spec.settings).dormant
        ):
            registry.locate(handle.table, handle.row, root)
        self.mid_tick = True
        try:
            return len(self.observers) > 0 and self.relevant(index, self.slots.find(index) >= 0)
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
            for observer in self.observers:
                if group in observer.groups:
                    return audience + GROUP
        return audience

    def view_of(self, index: int) -> int:
        """Where the registry's `masks` has the parts that the client is to be sent."""
        plan = self.registry.plan[index]
        return plan * AUDIENCES + (self.audience(index) if self.registry.conditional[plan] else 0)

    def parts_in(self, view: int) -> int:
        return self.registry.masks[view]
