# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Shared views: which clients are sent the editions of the `commons`, and what each of them has received.

A *follower* keeps a bit for each issue in place of a ledger entry for each member, so its tick costs the same however
many members move. Everything else that it sees goes through its ledger as usual. The ledger's entries for the members
fall behind meanwhile, which is safe: they understate what the client holds. They are brought up to date when an actor
leaves the commons, or the client stops following, as it does when it is short of bandwidth or has lost too much.
"""

from __future__ import annotations

from tickwire.protocol.receipt import Receipt
from tickwire.replication import structs
from tickwire.replication.bits import ONE
from tickwire.replication.server.commons import Commons, Edition
from tickwire.replication.server.flags import BUSY, COMMON, HELD_BITS, MOVING, NEVER, REMEMBERED, SHARED
from tickwire.replication.server.ledger import Ledger
from tickwire.replication.server.outlet import Outlet
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.updates import Updates
from tickwire.schema.when import AUDIENCES
from tickwire.world.storage.table import Handle

FEWEST_CLIENTS, FEWEST_CHANGES = 4, 16
"""With fewer than these in a tick, sharing would save nothing."""
MOST_ADMITTED = 64
"""In one tick, since each is sent whole for a round trip."""
RETRY_TICKS = 8
MIN_PAYLOAD_BYTES = 512
"""Any record of a member fits a datagram of this size."""


class Delivery(Receipt):
    """One edition on its way to one client. All its datagrams have this receipt."""

    def __init__(self, follower: Follower, issue: int, tick: int, is_full: bool, count: int) -> None:
        self.follower, self.issue, self.tick, self.is_full, self.missing = follower, issue, tick, is_full, count

    def delivered(self) -> None:
        self.follower.flying -= 1
        self.follower.followers.lags.note(self.tick - 1)  # The tick that this ack is in time for has not begun.
        self.missing -= 1
        if not self.missing:
            self.follower.on_arrived(self.issue, self.is_full)

    def lost(self) -> None:
        self.follower.flying -= 1
        self.follower.has_gap |= self.issue >= self.follower.full_in


class Follower:
    def __init__(self, followers: Followers, ledger: Ledger) -> None:
        self.followers, self.ledger = followers, ledger
        self.commons: Commons = followers.commons
        self.issue = self.full_in = self.complete_in = 0
        """The newest issue that it was sent; that it was sent in full; and at which it is complete."""
        self.arrived = self.complete = 0
        """Bit n is for the issue n before `issue`."""
        self.has_gap = False
        self.flying = self.retry_at = 0

    def choose(self, budget_bytes: int, own_bytes: int, payload_bytes: int, tick: int) -> Edition | None:
        """This tick's edition, if any. It may start or stop following, so this comes before the scan.

        `own_bytes` is what the ledger's updates took in the last tick. They matter more: they have the client's pawn.
        """
        if not self.ledger.is_following:
            may_start = tick >= self.retry_at and own_bytes < budget_bytes and payload_bytes >= MIN_PAYLOAD_BYTES
            if not (may_start and self.start(tick)):
                return None
            own_bytes //= 4  # Most of that was for the members.
        elif self.issue == self.commons.issue and not self.has_gap:
            return None
        behind = min(self.commons.issue - self.issue, self.followers.reach)
        complete = (self.complete & (ONE << self.followers.reach - behind) - 1) << behind
        if complete & 1:  # What was given up for lost has arrived after all.
            self.has_gap = False
            return None
        if complete:
            back = self.followers.usual_back if complete >> self.followers.usual_back else 0
            while not complete >> back & 1:
                back += 1
            edition = self.commons.edition(back, self.has_gap or behind > 1, payload_bytes)
            if edition.cost_bytes <= budget_bytes - own_bytes:
                self.arrived = (self.arrived & (ONE << self.followers.reach - behind) - 1) << behind
                self.complete, self.issue, self.has_gap = complete, self.commons.issue, True  # Until it is sent.
                return edition
        self.stop()
        self.retry_at = tick + RETRY_TICKS
        return None

    def send(self, edition: Edition, outlet: Outlet, tick: int) -> None:
        delivery = Delivery(self, self.issue, tick, edition.is_full, len(edition.datagrams))
        updates = self.followers.updates
        if edition.is_full:
            self.full_in = self.issue
        self.has_gap, self.flying = False, self.flying + len(edition.datagrams)
        try:
            for data in edition.datagrams:
                outlet.send_state(data, delivery)
        except BaseException:
            self.has_gap = True
            raise
        if not edition.datagrams:
            self.on_arrived(self.issue, edition.is_full)
        updates.records, updates.record_bits = (
            updates.records + edition.records,
            updates.record_bits + edition.record_bits,
        )
        for number in edition.metered:
            updates.encoder.nodes[number].copies += 1

    def on_arrived(self, issue: int, is_full: bool) -> None:
        if not 0 <= self.issue - issue < self.followers.reach:
            return
        more = ONE << self.issue - issue
        self.arrived |= more
        if not is_full:
            more &= self.complete >> 1
        while more:
            self.complete |= more
            self.complete_in, issue = max(self.complete_in, issue), issue + 1
            more = more >> 1 & self.arrived

    def is_owed(self) -> bool:
        """Whether it needs another tick, although the world has not changed."""
        return self.ledger.is_following and (self.has_gap or self.commons.moving_count > 0)

    def start(self, tick: int) -> bool:
        """If its ledger shows that it is complete at the usual baseline."""
        commons, ledger, issue = self.commons, self.ledger, self.commons.issue - self.followers.usual_back
        if not (self.followers.is_open and issue < commons.issue) or ledger.lags is None:
            return False
        self.retry_at = tick + RETRY_TICKS
        for position in range(commons.count):
            member = structs.member_at(commons.members, position)
            slot, version = self.settled_slot(member.index), commons.version_in(member, issue)
            if slot < 0:
                return False
            back = ledger.holdings[slot].acked - version
            if version >= 0 and not (0 <= back < HELD_BITS and ledger.holdings[slot].held >> back & 1):
                return False
        self.issue = self.complete_in = issue
        self.arrived, self.complete, self.has_gap, ledger.is_following = 0, 1, True, True
        self.followers.all[self] = None
        return True

    def settled_slot(self, index: int) -> int:
        """Or -1, if the client may not have read the actor's spawn or a large record, or has other parts of it."""
        ledger = self.ledger
        slot = ledger.slots.find(index)
        if slot < 0 or ledger.holdings[slot].since == NEVER or ledger.flags[slot] & BUSY:
            return -1
        return slot if ledger.holdings[slot].view // AUDIENCES == self.commons.registry.plan[index] else -1

    def stop(self) -> None:
        if self.ledger.is_following:
            for position in range(self.commons.count):
                self.take_back(structs.member_at(self.commons.members, position))
            self.ledger.is_following = False
            del self.followers.all[self]

    def take_back(self, member: structs.Member) -> None:
        """Bring the ledger's entry up to date. Whatever is not known to have arrived is owed."""
        commons, ledger = self.commons, self.ledger
        slot = ledger.slots.find(member.index)
        holding, acked = structs.holding_at(ledger.holdings, slot), commons.version_in(member, self.complete_in)
        if acked > holding.acked:
            holding.acked, holding.held = acked, 1
        holding.sent = max(holding.sent, member.version)
        ledger.version_tick[slot], ledger.restless = commons.made_at(member), True
        ledger.flags[slot] &= ~SHARED
        if holding.acked != holding.sent:
            ledger.owe(slot, ledger.version_tick[slot])
        elif member.moved_at or member.stirred_in > self.complete_in:
            ledger.flags[slot] |= MOVING


class Followers:
    """Admits actors to the commons and dismisses them, since every follower must take part in that."""

    def __init__(self, updates: Updates, class_bits: int, depth: int) -> None:
        self.updates, self.lags = updates, updates.sharing.lags
        self.registry: Registry = updates.registry
        self.commons = Commons(updates.encoder, class_bits)
        self.all: dict[Follower, None] = {}
        self.reach = min(depth - 1, REMEMBERED)
        """How many issues can be baselines."""
        self.usual_back = 0
        """How many issues ago nearly every client is complete."""
        self.fewest_clients, self.fewest_changes = FEWEST_CLIENTS, FEWEST_CHANGES
        self.is_open = False
        """Whether this tick is one in which to start following."""

    def begin(self, tick: int, client_count: int) -> None:
        """After the encoder's and `Sharing`'s own `begin`, and before any viewer's turn."""
        commons = self.commons
        is_worthwhile = client_count >= self.fewest_clients and self.registry.renewed_count >= self.fewest_changes
        if commons.count:
            self.dismiss_lapsed()
        if is_worthwhile:
            self.admit_changed()
        self.is_open = is_worthwhile and commons.count >= self.fewest_changes
        commons.editions.clear()
        commons.open_issue(tick)
        self.usual_back = min(commons.issues_since(tick - self.lags.usual_ticks), self.reach - 1)

    def dismiss_lapsed(self) -> None:
        commons, kept = self.commons, 0
        for position in range(commons.count):
            member = structs.member_at(commons.members, position)
            if commons.is_lapsed(member):
                self.registry.marks[member.index] &= ~COMMON
                for follower in self.all:
                    follower.take_back(member)
                continue
            if kept != position:
                commons.members[kept] = commons.members[position]
            kept += 1
        commons.count = kept

    def admit_changed(self) -> None:
        """An actor is admitted when it changes, so one that never does is never sent again."""
        registry, commons = self.registry, self.commons
        newcomers: list[tuple[int, int]] = []
        for position in range(registry.renewed_count if "open" in registry.buckets else 0):
            index = registry.renewed[position]
            if commons.may_admit(index) and self.all_hold(index) and commons.fits(index):
                handle: Handle = registry.handles[index]
                newcomers.append((handle.id, index))
                if len(newcomers) == MOST_ADMITTED:
                    break
        if newcomers:
            commons.admit(newcomers)

    def all_hold(self, index: int) -> bool:
        for follower in self.all:  # noqa: SIM110 - a generator would not compile to a C loop
            if follower.settled_slot(index) < 0:
                return False
        return True
