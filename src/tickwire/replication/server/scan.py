# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Goes through what one client holds, and lists what is leaving its view and what is due a record or a rest mark."""

from __future__ import annotations

from tickwire import native
from tickwire.replication import structs
from tickwire.replication.server.candidates import CandidateSearch
from tickwire.replication.server.capture import Capture
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.flags import BUSY, COMMON, NEWS, OWED, SHARED, SPECIAL, STALE, UNBOUNDED, WANTED
from tickwire.replication.server.interest import Interest
from tickwire.replication.server.ledger import Ledger
from tickwire.replication.server.references import ReferenceFilter
from tickwire.replication.server.registry import Registry
from tickwire.session import prefetch
from tickwire.world.storage.arrays import Array, zeros


class ChangeScan:
    """Shared by all viewers, since it keeps nothing between them."""

    def __init__(self, candidates: CandidateSearch, encoder: Encoder) -> None:
        self.candidates, self.encoder = candidates, encoder
        self.registry: Registry = candidates.registry
        self.capacity = self.due_count = self.leaving_count = 0
        self.store: native.Store = {}
        self.due, self.leaving = native.ints(self.store, "due", 0), zeros(0, "i")
        """Slots, in order."""

    def run(self, ledger: Ledger, interest: Interest, references: ReferenceFilter, tick: int) -> None:
        """Between the candidates' `search` and its `gather`, for which it stamps the slots that it visits."""
        self.reserve(ledger.capacity)
        stale, wanted = STALE * interest.regrouped, WANTED * (ledger.lags is not None)
        marks, stamps = self.registry.marks, self.candidates.stamps
        self.due_count = self.leaving_count = 0
        slot = self.take_near(ledger, marks, stamps, 0, stale, wanted)
        while slot < ledger.top:
            index = ledger.index[slot]
            if interest.relevant(index, True):
                ledger.flags[slot] |= marks[index] & NEWS | stale
                self.due[self.due_count] = slot
                self.due_count += ledger.flags[slot] != 0
            else:
                self.leaving[self.leaving_count] = slot
                self.leaving_count += 1
                prefetch.prefetch_slot(ledger.slots.cells, ledger.slots.home(index + 1))
            slot = self.take_near(ledger, marks, stamps, slot + 1, stale, wanted)
        self.sift(ledger, interest, references, self.due_count, tick)

    def take_near(
        self, ledger: Ledger, marks: Array[int], stamps: Array[int], first: int, stale: int, wanted: int
    ) -> int:
        """Stamp slots, and list those that stir, up to one that needs the whole judgement. Return that, or the top.

        Most actors pass here. The loop makes no call, so that its variables can stay in the processor's registers.
        """
        indices, flags, due, count, top = ledger.index, ledger.flags, self.due, self.due_count, ledger.top
        stamp, news, special, unbounded = self.candidates.stamp, NEWS, SPECIAL, UNBOUNDED
        shared = SHARED
        for slot in range(first, top):
            index = indices[slot]
            if index < 0 or flags[slot] == shared:
                continue
            mark = marks[index]
            is_near = stamps[index] == stamp - 1 or mark & unbounded
            stamps[index], marks[index] = stamp, mark | wanted
            if mark & special or not is_near:
                self.due_count = count
                return slot
            # Most slots of a quiet world end here, and a branch for each would be mispredicted.
            flag = flags[slot] = flags[slot] | mark & news | stale
            due[count] = slot
            count += flag != 0
        self.due_count = count
        return top

    def revisit(self, ledger: Ledger, interest: Interest, references: ReferenceFilter, tick: int) -> None:
        """List what is due once more, after spawns and despawns that have stirred the reference filter."""
        self.reserve(ledger.capacity)
        for index in references.stirred:
            ledger.flags[ledger.slots.find(index)] |= STALE
        stirring = 0
        for slot in range(ledger.top):
            self.due[stirring] = slot
            stirring += ledger.index[slot] >= 0 and ledger.flags[slot] != 0
        self.sift(ledger, interest, references, stirring, tick)

    def reserve(self, capacity: int) -> None:
        if capacity > self.capacity:
            self.capacity = capacity
            self.due, self.leaving = native.ints(self.store, "due", capacity), zeros(capacity, "i")

    def sift(self, ledger: Ledger, interest: Interest, references: ReferenceFilter, stirring: int, tick: int) -> None:
        """Of the first `stirring` of `due`, keep those that are."""
        registry, count, pending = self.registry, 0, False
        due, indices, holdings, nodes = self.due, ledger.index, ledger.holdings, self.encoder.nodes
        for position in range(stirring):
            slot = due[position]
            index, flags = indices[slot], ledger.flags[slot]
            prefetch.prefetch_due(holdings, slot, nodes, index)
            if flags & BUSY:
                continue
            is_common = ledger.is_following and registry.marks[index] & COMMON != 0
            if is_common and registry.version[index] != holdings[slot].sent:
                ledger.flags[slot] = SHARED  # Any others are about a version that an edition has overtaken.
                continue
            if flags & STALE:
                if not self.review(ledger, interest, references, slot, tick):
                    continue
                flags = ledger.flags[slot]
            if not flags & OWED:
                if not (flags and registry.smooth[registry.kind[index]]):
                    ledger.flags[slot] = 0
                    continue
                pending = True
                if tick - ledger.version_tick[slot] < registry.interval[index]:
                    continue
            due[count] = slot
            count += 1
        self.due_count = count
        ledger.restless = pending or count > 0

    def review(self, ledger: Ledger, interest: Interest, references: ReferenceFilter, slot: int, tick: int) -> bool:
        """See what a new version means to this client, where conditions apply. False if the slot must sit this out."""
        registry, index, holding = self.registry, ledger.index[slot], structs.holding_at(ledger.holdings, slot)
        view, is_sent = interest.view_of(index), registry.version[index] == holding.sent
        mask, referring, changed = registry.masks[view], registry.referring[registry.kind[index]], 0
        if mask != registry.masks[holding.view] or registry.kept(view) != registry.kept(holding.view):
            if is_sent:
                # One version must never reach a client in two forms, so ask for a new one.
                registry.handles[index].table.mark(registry.handles[index], True)
                return False
            if registry.outdates(index):
                return False
            holding.acked, holding.held, holding.since = -1, 0, max(holding.since, tick)
            changed = -1
        elif not is_sent:
            capture: Capture = self.encoder.captures[registry.kind[index]]
            changed = capture.changed_since(registry.place[index], holding.sent)
        if changed & mask & ~referring:
            ledger.flags[slot] |= OWED
        if (changed & referring or (references.stirred and index in references.stirred)) and references.review(
            slot, view, tick
        ):
            ledger.flags[slot] |= OWED
        holding.view = view
        ledger.flags[slot] &= ~STALE
        return True
