# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The actors that every client sees alike, and the datagrams about them that many clients can be sent unchanged.

Each tick in which a *member* changes or comes to rest is an *issue*, and issues are numbered. A client is *complete*
at an issue if it holds the version that every member had then. An *edition* is the present issue as datagrams, with
each record against an earlier issue, so it suits every client that is complete at that one:

- A *fresh* edition has this issue's news alone. With it, a client that is complete at the last issue is so at this one.
- A *full* edition has everything since its baseline. It makes a client complete whatever was lost in between.

Slots differ from client to client, so an edition names actors by id. A member that was admitted after the baseline is
sent whole. `following` has each client's side of this.
"""

from __future__ import annotations

from tickwire import native
from tickwire.replication import structs
from tickwire.replication.bit_writer import BitWriter
from tickwire.replication.bits import ONE
from tickwire.replication.server.capture import Capture
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.flags import (
    BULKY,
    COMMON,
    CONDITIONAL,
    DATAGRAM_COST_BYTES,
    MAX_HEADER_BITS,
    REMEMBERED,
    RUN,
    SPECIAL,
    UNBOUNDED,
)
from tickwire.replication.server.registry import Registry
from tickwire.replication.wire import BY_ID, TICK_BITS
from tickwire.schema.when import AUDIENCES
from tickwire.world.storage.arrays import zeros
from tickwire.world.storage.table import Handle

MAX_WORDS, MAX_WHOLE_BITS = 32, 1024
"""They keep a member's records under 400 bytes."""
MAX_ID = (1 << 31) - 1
CALM_VERSIONS = 8
"""For how long only shared numbers must have changed. Edits of strings and collections are never shared."""


class Edition:
    def __init__(self) -> None:
        self.datagrams: list[bytes] = []
        self.is_full = False
        self.cost_bytes = self.records = self.record_bits = 0
        self.metered: list[int] = []
        """The numbers of its nodes, if the encoder has a meter."""


class Commons:
    def __init__(self, encoder: Encoder, class_bits: int) -> None:
        self.encoder, self.class_bits = encoder, class_bits
        self.registry: Registry = encoder.registry
        self.store: native.Store = {}
        self.members, self.rows = structs.members(self.store, 0), structs.records(self.store, 0)
        """In the order of their ids; and the records of the edition that is being packed."""
        self.count = self.capacity = self.moving_count = 0
        self.issue = 0
        self.ticks = zeros(REMEMBERED, "q")
        """Of the last issues, as a ring."""
        self.editions: dict[int, Edition] = {}
        self.writer = BitWriter()

    # Who is a member.

    def may_admit(self, index: int) -> bool:
        registry = self.registry
        if registry.marks[index] & (COMMON | BULKY | SPECIAL | UNBOUNDED) != UNBOUNDED:
            return False
        capture: Capture = self.encoder.captures[registry.kind[index]]
        if registry.referring[registry.kind[index]] or capture.insistent or capture.shape.word_count > MAX_WORDS:
            return False
        return registry.alike[registry.plan[index]] != 0 and self.is_calm(
            index, registry.version[index] - CALM_VERSIONS
        )

    def is_calm(self, index: int, since: int) -> bool:
        """Whether all that has changed after a version is numbers that every client is sent."""
        registry = self.registry
        capture: Capture = self.encoder.captures[registry.kind[index]]
        if not (capture.unshared or registry.marks[index] & CONDITIONAL):
            return True
        shared = registry.masks[registry.plan[index] * AUDIENCES] & ~capture.unshared
        return not capture.changed_since(registry.place[index], max(since, 0)) & ~shared

    def fits(self, index: int) -> bool:
        """It packs the whole actor to find out, so one that does not is marked and never tried again."""
        handle: Handle = self.registry.handles[index]
        number = self.ask(index, -1)
        self.encoder.pack_new()
        if self.encoder.nodes[number].bits > MAX_WHOLE_BITS or handle.id > MAX_ID:
            self.registry.marks[index] |= BULKY
        return not self.registry.marks[index] & BULKY

    def is_lapsed(self, member: structs.Member) -> bool:
        index, registry = member.index, self.registry
        versions = registry.version[index] - member.version
        if registry.marks[index] & SPECIAL or registry.plan[index] != member.plan or versions > 1:
            return True
        return versions == 1 and not self.is_calm(index, member.version)

    def admit(self, newcomers: list[tuple[int, int]]) -> None:
        """Merge in actors, given as id and index, that have a new version. It is news in the next issue."""
        old, end = self.count - 1, self.count + len(newcomers)
        if end > self.capacity:
            self.capacity = 2 * end
            self.members = structs.members(self.store, self.capacity)
            self.rows = structs.records(self.store, self.capacity)
        self.count = end
        for id, index in sorted(newcomers, reverse=True):
            end -= 1
            while old >= 0 and self.members[old].id > id:
                self.members[end] = self.members[old]
                old, end = old - 1, end - 1
            member = structs.new_member(self.members, end)
            member.id, member.index, member.version = id, index, self.registry.version[index] - 1
            member.admitted_in, member.plan = self.issue + 1, self.registry.plan[index]
            self.registry.marks[index] |= COMMON

    # Issues.

    def open_issue(self, tick: int) -> None:
        """If there is any news. No member may have lapsed."""
        registry, issue, has_news = self.registry, self.issue + 1, False
        self.moving_count = 0
        for position in range(self.count):
            member = structs.member_at(self.members, position)
            index = member.index
            if member.version != registry.version[index]:
                gap = min(issue - member.changed_in, REMEMBERED)
                member.recent = (member.recent & (ONE << REMEMBERED - gap) - 1) << gap | 1
                member.version, member.changed_in, member.stirred_in = registry.version[index], issue, issue
                member.moved_at, has_news = tick if registry.smooth[registry.kind[index]] else 0, True
            elif member.moved_at and tick - member.moved_at >= registry.interval[index]:
                member.moved_at, member.stirred_in, has_news = 0, issue, True
            self.moving_count += member.moved_at != 0
        if has_news:
            self.issue, self.ticks[issue % REMEMBERED] = issue, tick

    def issues_since(self, tick: int) -> int:
        back = 0
        while back < min(self.issue, REMEMBERED - 1) and self.ticks[(self.issue - back) % REMEMBERED] > tick:
            back += 1
        return back

    def version_in(self, member: structs.Member, issue: int) -> int:
        """Or -1, if it was no member then or that is too long ago."""
        back, version = member.changed_in - issue, member.version
        if issue < member.admitted_in or back > REMEMBERED:
            return -1
        later = member.recent & (ONE << max(back, 0)) - 1
        while later:
            later, version = later & later - 1, version - 1
        return version

    def made_at(self, member: structs.Member) -> int:
        capture: Capture = self.encoder.captures[self.registry.kind[member.index]]
        history = capture.history
        return history.words[history.entry(self.registry.place[member.index], member.version) * history.width]

    # Editions.

    def edition(self, back: int, must_be_full: bool, payload_bytes: int) -> Edition:
        """Against the issue `back` before the present one. Each is packed once in a tick."""
        key = 2 * (payload_bytes * REMEMBERED + back)
        edition = self.editions.get(key + must_be_full)
        if edition is None:
            edition = self.editions[key + must_be_full] = Edition()
            count = self.choose(edition, self.issue - back, self.issue - (back if must_be_full else 1))
            self.locate(edition, count)
            self.cut(edition, count, payload_bytes)
            if edition.is_full:
                self.editions[key + 1] = edition
        return edition

    def choose(self, edition: Edition, baseline: int, since: int) -> int:
        """Give a row to each member that has stirred after the issue `since`, with its node's number as cargo."""
        encoder, count, edition.is_full = self.encoder, 0, True
        for position in range(self.count):
            member = structs.member_at(self.members, position)
            if member.stirred_in <= since:
                edition.is_full &= member.stirred_in <= baseline
                continue
            row = structs.record_at(self.rows, count)
            row.slot, row.kind, count = member.id, self.registry.kind[member.index], count + 1
            if member.changed_in > since:
                row.cargo = self.ask(member.index, self.version_in(member, baseline))
                if encoder.queued == RUN:
                    encoder.pack_new()
            else:
                edition.is_full &= member.changed_in <= baseline
                row.cargo, row.start = -1, encoder.arena.count
                row.bits = encoder.pack_rest(self.made_at(member))
        encoder.pack_new()
        return count

    def ask(self, index: int, baseline: int) -> int:
        view, encoder = self.registry.plan[index] * AUDIENCES, self.encoder
        mask, node = self.registry.masks[view], structs.node_at(encoder.nodes, index)
        if baseline < 0:
            return encoder.ask(index, -1 - self.registry.kept(view), mask)
        if node.made_at == encoder.tick and node.baseline == baseline and node.mask == mask:
            return index
        return encoder.ask(index, baseline, mask)

    def locate(self, edition: Edition, count: int) -> None:
        for position in range(count):
            row = structs.record_at(self.rows, position)
            if row.cargo >= 0:
                node = structs.node_at(self.encoder.nodes, row.cargo)
                row.start, row.bits = node.start, node.bits
                edition.records, edition.record_bits = edition.records + 1, edition.record_bits + node.bits
                if self.encoder.meter is not None:
                    edition.metered.append(row.cargo)

    def cut(self, edition: Edition, count: int, payload_bytes: int) -> None:
        writer, first = self.writer, 0
        writer.reserve(8 * payload_bytes)
        while first < count:
            writer.put_wide(self.encoder.tick | BY_ID, TICK_BITS)
            first = writer.put_records(
                self.encoder.arena, self.rows, first, count, self.class_bits, 8 * payload_bytes - MAX_HEADER_BITS
            )
            data = writer.take()
            edition.datagrams.append(data)
            edition.cost_bytes += len(data) + DATAGRAM_COST_BYTES
