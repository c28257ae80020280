# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""One client's view of the world, and the order in which it is told of changes: spawns, calls, despawns.

A spawn message is its tick; for each actor its slot, id, class and origin, and a record of its whole state; and last,
how many actors are still to come. An id travels only here.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tickwire.protocol.wire import write_varint
from tickwire.replication import structs
from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.server.backlog import Backlog
from tickwire.replication.server.candidates import CandidateSearch
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.endings import Endings
from tickwire.replication.server.flags import ABANDONED, MOVING, UPDATED
from tickwire.replication.server.following import Follower, Followers
from tickwire.replication.server.forms import Forms
from tickwire.replication.server.interest import Interest
from tickwire.replication.server.ledger import Ledger
from tickwire.replication.server.outlet import Outlet, PeerOutlet
from tickwire.replication.server.references import ReferenceFilter
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.scan import ChangeScan
from tickwire.replication.server.updates import Updates
from tickwire.replication.wire import AT, AT_BYTES, DESPAWN, SPAWN, TICK_BITS, VANISH, WAITING_BYTES, date_of
from tickwire.schema.when import INITIAL
from tickwire.session import prefetch
from tickwire.world.storage.table import Entity, Handle

FEW = 8
MOST_ECHOED, MAX_ECHO_BYTES = 64, 810
MAX_SPAWN_BITS = 8 * 48_000
FLEETING_BYTES = 256
"""What actors that last less than a tick may take even in a tick without a budget, as after a loss."""


class Viewer:
    def __init__(
        self,
        followers: Followers,
        endings: Endings,
        forms: Forms,
        actors: Mapping[int, Entity],
        outlet: Outlet,
        spectator: bool,
    ) -> None:
        updates: Updates = followers.updates
        self.updates, self.endings, self.outlet = updates, endings, outlet
        self.registry: Registry = updates.registry
        self.encoder: Encoder = updates.encoder
        self.writer: BitWriter = updates.writer
        self.scan: ChangeScan = updates.scan
        self.candidates: CandidateSearch = updates.scan.candidates
        if spectator:
            # No lags, to keep a recording small. Room for the world and some growth, as doubling would stall a tick.
            self.ledger = Ledger(None, len(self.registry.handles) * 5 // 4)
        else:
            self.ledger = Ledger(updates.sharing.lags)
        self.follower = Follower(followers, self.ledger)
        self.interest = Interest(self.registry, self.ledger.slots, spectator)
        self.references = ReferenceFilter(self.encoder, forms, actors, self.interest, self.ledger)
        self.needed: list[int] = []
        """Actors that this tick's calls name. They are spawned whatever the budget says."""
        self.fleeting: list[int] = []
        """Actors that came and went in this tick, in the client's sight."""
        self.outbox: list[tuple[bytes, bool]] = []
        self.greetings: list[bytes] = []
        """Sent once the client has its own actors and those that are not found by distance."""
        self.echoes: list[bytes] = []
        """The last tick's endings and despawns, to be sent again: until one arrives, its actor stands waiting."""
        self.stream_count = self.told_tick = self.echoed_count = 0
        self.epoch = self.structure = -1
        self.waiting = self.told_waiting = 0
        """How many actors the backlog has."""
        self.starved_ticks = 0
        """In how many ticks the budget held something back."""
        self.backlog = Backlog(self.candidates)
        self.essentials_waiting = self.was_greeting = False
        self.greeted_at = 0
        self.update_bytes = 0
        self.is_spawning = False
        """Whether the writer holds a spawn message."""
        self.last_id = self.spawn_bytes = 0

    def send(self, data: bytes) -> int:
        """Put a message on the reliable stream."""
        self.stream_count += 1
        return self.outlet.send_stream(data)

    def update(self, tick: int, has_filters: bool) -> None:
        registry, ledger, interest, outlet, scan = self.registry, self.ledger, self.interest, self.outlet, self.scan
        ledger.settle()
        budget = outlet.budget_bytes()
        if ledger.confirmed_end < ledger.sent_end:
            ledger.confirm(outlet.delivered(), tick)
        interest.look()
        if has_filters:
            for observer in interest.observers:
                observer.filters.clear()
        searched_at = -1 if interest.regrouped or has_filters else self.structure
        is_stirred = registry.structure != searched_at or registry.epoch != self.epoch or self.waiting > 0
        if self.echoes:
            self.send_echoes()
        edition = self.follower.choose(0 if self.waiting else budget, self.update_bytes, outlet.payload_bytes, tick)
        shared_bytes = 0 if edition is None else edition.cost_bytes
        budget -= shared_bytes
        if not (is_stirred or edition is not None or interest.moved or ledger.restless or self.needed):
            self.send_outbox(tick)
            return
        # If an outlet raises before the spawns are out, the next search must be a whole one.
        self.epoch, structure, self.structure = registry.epoch, registry.structure, -1
        self.writer.reset()  # An outlet that raised may have broken off a message for another client.
        self.spawn_bytes, self.is_spawning = 0, False
        if self.needed:
            for index in self.needed:
                self.spawn(index, tick)
            self.needed.clear()
        if self.fleeting:
            self.spawn_fleeting(max(budget // 2, FLEETING_BYTES) - outlet.backlog_bytes(), tick)
        self.candidates.search(interest)
        scan.run(ledger, interest, self.references, tick)
        interest.moved = interest.regrouped = False
        if self.waiting:
            self.backlog.unpack()
        if interest.observers:
            self.candidates.gather(interest, ledger, searched_at, tick)
            # Updates and spawns each get half of a tight budget, and what the other leaves.
            share = budget - min(self.update_bytes if scan.due_count else 0, budget // 2)
            self.spawn_found(share - outlet.backlog_bytes(), tick)
        elif self.waiting:
            self.waiting = self.backlog.pack(interest, self.candidates.found_count)
        self.structure = structure
        self.send_spawns(tick)
        if scan.leaving_count and registry.ended_count:
            self.send_endings(tick)
        self.send_outbox(tick)
        if scan.leaving_count:
            self.send_despawns(tick)
        if self.references.stirred:
            scan.revisit(ledger, interest, self.references, tick)
            ledger.restless |= len(self.references.stirred) > 0
        complete = True
        self.update_bytes = 0
        if scan.due_count:
            left = max(budget - self.spawn_bytes, min(budget, 1))
            complete = self.updates.choose(ledger, interest, self.references, left, tick)
            self.update_bytes = self.send_updates(tick) if left > 0 else 0
        if edition is not None:
            self.follower.send(edition, outlet, tick)
        outlet.spent(self.spawn_bytes + self.update_bytes + shared_bytes, not complete or self.waiting > 0)
        self.starved_ticks += not complete or self.waiting > 0
        if not complete:
            self.update_bytes = budget + shared_bytes

    def send_updates(self, tick: int) -> int:
        spent = self.updates.send(self.ledger, self.outlet, tick)
        if self.updates.large:
            for slot, data in self.updates.large:
                self.ledger.expect(UPDATED, slot)
                self.ledger.note_sent(self.send(data))
                spent += len(data)
        return spent

    def spawn_fleeting(self, budget_bytes: int, tick: int) -> None:
        """Before the scan, which then finds them leaving. They cannot wait, so what does not fit is never sent."""
        fleeting, self.fleeting = self.fleeting, []
        for index in fleeting:
            if self.spawn_bytes + self.writer.size_bits() // 8 < budget_bytes:
                self.spawn_with_anchors(index, fleeting, tick)

    def spawn_with_anchors(self, index: int, fleeting: list[int], tick: int) -> bool:
        """False if its anchor cannot be sent, since a sub-object never arrives without its parent."""
        anchor = self.registry.anchor[index]
        is_lacking = anchor >= 0 and self.ledger.slots.find(anchor) < 0 and not self.interest.relevant(anchor, False)
        if is_lacking and not (anchor in fleeting and self.spawn_with_anchors(anchor, fleeting, tick)):
            return False
        self.spawn(index, tick)
        return True

    def spawn_found(self, budget_bytes: int, tick: int) -> None:
        """Spawn what the budget allows, and leave the rest in the backlog."""
        candidates, interest, count = self.candidates, self.interest, self.candidates.found_count
        if not (self.was_greeting and self.outlet.loaded):
            self.greeted_at = tick
        self.was_greeting = len(self.greetings) > 0
        greeted_at = self.greeted_at if self.was_greeting else -1
        if self.waiting or count > FEW or (count > 1 and budget_bytes < 64 * count):
            self.backlog.arrange(interest, greeted_at, tick)
        self.essentials_waiting, position = False, 0
        while position < candidates.found_count and self.spawn_bytes + self.writer.size_bits() // 8 < budget_bytes:
            index = candidates.found[position]
            if position >= candidates.judged_from or interest.relevant(index, False):
                # A checkpoint must be whole, and what a spectator may see changes only with a new version.
                if interest.spectator or not self.registry.outdates(index):
                    self.spawn(index, tick)
                elif candidates.since[position] <= greeted_at:
                    self.essentials_waiting |= self.backlog.is_essential(interest, index)
            position += 1
        if self.waiting or position < candidates.found_count:
            self.waiting = self.backlog.pack(interest, position)
            self.essentials_waiting |= self.was_greeting and self.backlog.has_essentials(interest, greeted_at)

    def spawn(self, index: int, tick: int) -> None:
        """Write one actor into the spawn message, after its parent and before what is seen with it."""
        registry, interest = self.registry, self.interest
        if self.ledger.slots.find(index) >= 0:
            return
        anchor = registry.anchor[index]
        if anchor >= 0 and self.ledger.slots.find(anchor) < 0 and interest.relevant(anchor, False):
            self.spawn(anchor, tick)
            if self.ledger.slots.find(index) >= 0:
                return
        elif anchor < 0 and self.writer.size_bits() > MAX_SPAWN_BITS:
            self.send_spawns(tick)
        self.write_spawn(index, tick)
        if registry.followed[index]:
            for follower in registry.buckets["anchor", index]:
                if interest.relevant(follower, False):
                    self.spawn(follower, tick)

    def write_spawn(self, index: int, tick: int) -> None:
        registry, writer = self.registry, self.writer
        handle: Handle = registry.handles[index]
        view = self.interest.view_of(index)
        mask = registry.masks[view] | registry.masks[view + INITIAL]
        is_filtered = registry.referring[registry.kind[index]] != 0
        number = self.references.open(index, mask) if is_filtered else self.encoder.ask(index, -1, mask)
        if self.references.referrers:
            self.references.came_or_went(handle.id, True)
        self.encoder.pack_new()
        node = structs.node_at(self.encoder.nodes, number)
        node.copies += 1
        slot = self.ledger.open(index, node.version, node.made_at, view)
        if tick - node.made_at < registry.interval[index]:
            self.ledger.flags[slot] = MOVING
        writer.reserve(node.bits + 600)
        if not self.is_spawning:
            self.start_spawns(tick)
        writer.put_count(slot + 1)
        writer.put_word(handle.id, self.last_id)
        self.last_id = handle.id
        writer.put(registry.kind[index], self.updates.class_bits)
        birth = registry.births.get(index) if registry.births else None
        if birth is not None and birth.tick <= tick and self.predicts_spawner(birth):
            writer.put(1, 1)
            writer.put_count(birth.spawner.id)
            writer.put_count(tick - birth.tick + 1)
            writer.put_count(birth.site + 1)
        else:
            writer.put(0, 1)
        writer.append(self.encoder.arena, node.start, node.bits)

    def predicts_spawner(self, birth: Any) -> bool:
        if birth.player_id:
            return self.interest.is_local(birth.player_id)
        index = birth.spawner.index
        return not self.interest.spectator and index >= 0 and self.ledger.slots.find(index) >= 0

    def start_spawns(self, tick: int) -> None:
        self.writer.put(SPAWN, 8)
        self.writer.put_wide(tick, TICK_BITS)
        self.last_id, self.is_spawning = 0, True

    def send_spawns(self, tick: int) -> None:
        if not self.is_spawning:
            if self.waiting or not self.told_waiting:
                return
            self.start_spawns(tick)  # Those that the client was waiting for have left its view.
        self.told_waiting = self.waiting
        self.writer.put(0, -self.writer.pending_bits & 7)
        self.writer.put(min(self.waiting, 0xFFFFFF), 8 * WAITING_BYTES)
        data = self.writer.take()
        self.spawn_bytes += len(data)
        self.ledger.note_sent(self.send(data))
        self.ledger.restless, self.is_spawning = True, False

    def send_outbox(self, tick: int) -> None:
        if self.greetings and not self.essentials_waiting and self.outlet.loaded:
            self.outbox[:0] = [(greeting, True) for greeting in self.greetings]
            self.greetings, self.was_greeting = [], False
        if not self.outbox:
            return
        for data, reliable in self.outbox:
            if not reliable:
                self.send_event(self.dated(data, tick), self.stream_count)
                continue
            if self.told_tick != tick and not self.interest.spectator:
                self.told_tick = tick
                self.send(self.dated(b"", tick))  # Apart, since the letter may be as long as a message can be.
            self.send(data)
        self.outbox = []

    def dated(self, data: bytes, tick: int) -> bytes:
        """A recording has its own frames to say when."""
        return data if self.interest.spectator else date_of(tick) + data

    def send_event(self, data: bytes, stream_count: int) -> None:
        position = bytearray()
        write_varint(position, stream_count)
        self.outlet.send_event(bytes(position) + data)

    def vouch_for(self, tick: int) -> None:
        """After its turn: tell the client that the stream so far has every spawn and despawn up to a tick."""
        if not self.waiting:
            self.send_event(date_of(tick), self.stream_count)

    def send_endings(self, tick: int) -> None:
        endings = self.endings.messages(self.ledger, self.interest, self.references, tick)
        for data in endings:
            self.send(data)
        is_small = len(endings) == 1 and len(endings[0]) <= MAX_ECHO_BYTES and self.scan.leaving_count <= MOST_ECHOED
        if is_small and not self.interest.spectator:
            self.echoes = endings

    def send_echoes(self) -> None:
        echoes, self.echoes = self.echoes, []
        for data in echoes:
            self.send_event(data, self.echoed_count)

    def send_despawns(self, tick: int) -> None:
        ended_count = 0
        for position in range(self.scan.leaving_count):
            ended_count += self.has_ended(self.scan.leaving[position])
        if ended_count and not self.outlet.loaded:  # They went with the old map.
            ended_count = 0
        if ended_count < self.scan.leaving_count:
            self.send_departures(VANISH, ended_count == 0, tick)
        if ended_count:
            data = self.send_departures(DESPAWN, ended_count == self.scan.leaving_count, tick)
            if self.echoes:
                self.echoes.append(data)
        if self.echoes:
            self.echoed_count = self.stream_count

    def has_ended(self, slot: int) -> bool:
        return 0 < self.registry.gone[self.ledger.index[slot]] < ABANDONED

    def send_departures(self, kind: int, takes_all: bool, tick: int) -> bytes:
        """VANISH comes first, so DESPAWN takes the slots that are still open."""
        self.writer.reserve(64 * self.scan.leaving_count + 40)
        if not self.interest.spectator:
            self.writer.put(AT, 8)
            self.writer.put(tick & 0xFFFFFF, 8 * AT_BYTES)
        self.writer.put(kind, 8)
        last_slot = -1
        for position in range(self.scan.leaving_count):
            slot = self.scan.leaving[position]
            if takes_all or (self.ledger.index[slot] >= 0 if kind == DESPAWN else not self.has_ended(slot)):
                self.writer.put_count(slot - last_slot)
                self.close(slot)
                last_slot = slot
        data, self.told_tick = self.writer.take(), tick
        self.ledger.note_sent(self.send(data))
        return data

    def close(self, slot: int) -> None:
        registry, index = self.registry, self.ledger.index[slot]
        self.ledger.close(slot)
        if registry.referring[registry.kind[index]]:
            self.references.close(index, slot)
        # One that is gone has no more secrets, and a call made just before its end may still follow references to it.
        if self.references.referrers and not registry.gone[index]:
            handle: Handle = registry.handles[index]
            self.references.came_or_went(handle.id, False)


def find_witnesses(viewers: list[Viewer], index: int, is_unsent: bool) -> set[Interest]:
    """Who sees an actor that is about to be despawned, of those who lack its last state."""
    witnesses = set()
    for viewer in viewers:
        slot = viewer.ledger.slots.find(index)
        if slot >= 0:
            is_owed = viewer.ledger.holdings[slot].acked != viewer.registry.version[index]
        else:
            is_owed = is_unsent and viewer.outlet.loaded
        if is_owed and viewer.interest.relevant_now(index):
            witnesses.add(viewer.interest)
            if slot < 0:
                viewer.fleeting.append(index)
    return witnesses


def prefetch_turns(viewers: list[Viewer]) -> None:
    """Each pass follows the references that the one before has loaded, so the viewers wait for memory side by side.

    The passes are here, where the types are known, since finding each object by name would use up the gain.
    """
    for viewer in viewers:
        prefetch.prefetch_parts(viewer.ledger, viewer.interest, viewer.outlet, viewer.references)
    connections = []
    for viewer in viewers:
        viewer.ledger.prefetch_arrays()
        prefetch.prefetch_interest(viewer.interest.observers, viewer.interest.points, viewer.interest.ids)
        if type(viewer.outlet) is PeerOutlet:
            outlet: PeerOutlet = viewer.outlet
            prefetch.prefetch_members(outlet.state)
            prefetch.prefetch_members(outlet.stream)
            connections.append(outlet.peer.connection)
    for viewer in viewers:
        prefetch.prefetch_members(viewer.interest.observers)
    for connection in connections:
        prefetch.prefetch_budget(connection)
    for viewer in viewers:
        for observer in viewer.interest.observers:
            prefetch.prefetch_members(observer)
    for connection in connections:
        prefetch.prefetch_members(connection.congestion)
    for viewer in viewers:
        for observer in viewer.interest.observers:
            prefetch.prefetch_members(observer.viewpoints)


def update_all(viewers: list[Viewer], tick: int, has_filters: bool) -> None:
    for position, viewer in enumerate(viewers):
        upcoming = prefetch.prefetch_viewers(viewers, position)
        if upcoming is not None:
            prefetch_turns(upcoming)
        following = viewers[(position + 1) % len(viewers)]
        viewer.updates.upcoming = following.ledger
        viewer.update(tick, has_filters)
