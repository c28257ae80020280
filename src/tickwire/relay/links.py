"""Everyone who is connected to a relay: who may come, and when each is forgotten."""

from __future__ import annotations

from collections.abc import Hashable

from tickwire.protocol import Agreement
from tickwire.rate import Rations
from tickwire.relay import wire
from tickwire.relay.limits import RelayLimits
from tickwire.relay.registry import Registry
from tickwire.relay.switchboard import Account, Link, Switchboard
from tickwire.transport import Address, Transport
from tickwire.transport.hosts import origin_of

SILENCE_S = 30.0
PAGE_SILENCE_S = 120.0
STRANGER_S = 10.0


class Links:
    def __init__(self, limits: RelayLimits, registry: Registry, switchboard: Switchboard) -> None:
        self._limits, self._registry, self._switchboard = limits, registry, switchboard
        self.by_id: dict[bytes, Link] = {}
        self.pages: dict[tuple[Transport, Address], Link] = {}
        self.greetings: dict[Link, tuple[bytes, Agreement]] = {}
        """Until a link has been let in: the key that it began with, and what its proof must fit."""
        self.replies: dict[bytes, tuple[Address, bytes]] = {}
        """By that key: the ACCEPT to repeat."""
        self.accounts: dict[Hashable, Account] = {}
        self._handshakes = Rations(limits.handshakes_per_min)
        self.handshakes_left = 0
        """In this update."""

    def may_enter(self, address: Address, now: float) -> bool:
        origin, limits = origin_of(address), self._limits
        held = self.accounts[origin].links if origin in self.accounts else 0
        # Twice, because one who dials again has two links for a moment.
        has_room = held < 2 * (limits.hosts_per_address + limits.guests_per_address)
        has_room &= len(self.by_id) + len(self.pages) < limits.links
        if not (has_room and self.handshakes_left > 0 and self._handshakes.has_left(origin, now)):
            self._switchboard.drops["busy"] += 1
            return False
        self.handshakes_left -= 1
        self._handshakes.spend(origin, now)
        return True

    def add(self, transport: Transport, address: Address, sealer: wire.Sealer | None, now: float) -> Link:
        origin = origin_of(address)
        account = self.accounts.setdefault(origin, Account(origin, self._limits.bytes_per_s, now))
        account.links += 1
        link = Link(transport, address, account, sealer, now)
        if sealer is None:
            self.pages[transport, address] = link
        else:
            self.by_id[sealer.id] = link
        return link

    def forget_greeting(self, link: Link) -> None:
        if link in self.greetings:
            del self.replies[self.greetings.pop(link)[0]]

    def sweep(self, now: float) -> None:
        for link in self.by_id.copy().values():
            is_idle_stranger = not link.role and now - link.came_at > STRANGER_S
            if is_idle_stranger or now - link.heard_at > SILENCE_S or link.has_lingered:
                self.remove(link, now)
            link.has_lingered = link.has_left
        for page in self.pages.copy().values():
            if page.host is None or now - page.heard_at > PAGE_SILENCE_S:
                self.remove(page, now)

    def remove(self, link: Link, now: float) -> None:
        self._registry.retire(link)
        self.forget_greeting(link)
        if link.sealer is not None:
            del self.by_id[link.sealer.id]
        else:
            del self.pages[link.transport, link.address]
            if link.host is not None:
                link.host.tell(wire.PageData(link.guest_id, link.mark, b""), now)
        for guest in (link, *link.guests.values()):
            self._switchboard.disconnect(guest)
        link.account.links -= 1
        if not link.account.links:
            del self.accounts[link.account.origin]
        link.transport.forget(link.address)
