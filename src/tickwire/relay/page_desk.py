"""The relay's side of pages, whose plain datagrams it seals for their host."""

from __future__ import annotations

from collections.abc import Callable, Hashable

import msgspec

from tickwire import codes
from tickwire.errors import ProtocolError, Refused
from tickwire.protocol import Cause
from tickwire.relay import wire
from tickwire.relay.links import Links
from tickwire.relay.registry import Registry
from tickwire.relay.switchboard import Link, Switchboard
from tickwire.transport import Address, Transport

REMEMBERED = 20_000


class PageDesk:
    def __init__(
        self, links: Links, registry: Registry, switchboard: Switchboard, entropy: Callable[[int], bytes]
    ) -> None:
        self._links, self._registry, self._switchboard, self._entropy = links, registry, switchboard, entropy
        self._drops = switchboard.drops
        self._asked: dict[tuple[Hashable, str], None] = {}
        """The codes that each address has been allowed to try, oldest first."""

    def greet(self, transport: Transport, datagram: bytes, address: Address, now: float) -> None:
        try:
            hello = msgspec.json.decode(datagram[1:], type=wire.PageHello)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise ProtocolError("not a page's hello") from None
        answer = wire.PageAnswer(Cause.LIMIT, "the relay is busy", again=True)
        if hello.version != wire.VERSION:
            answer = wire.PageAnswer(Cause.VERSION, str(wire.OTHER_VERSION))
        elif self._links.may_enter(address, now):
            page = self._links.add(transport, address, None, now)
            try:
                if self._join(page, codes.tidied(hello.code)[: codes.LENGTH] or "0", now):
                    answer = wire.PageAnswer()
            except Refused as refusal:
                self._drops["refused"] += 1
                answer = wire.PageAnswer(refusal.args[0].cause, str(refusal))
        transport.send([bytes([wire.PAGE]) + msgspec.json.encode(answer)], address, now)
        if answer.text and (transport, address) in self._links.pages:
            self._links.remove(self._links.pages[transport, address], now)
        elif answer.text:
            transport.forget(address)

    def _join(self, page: Link, code: str, now: float) -> bool:
        """A page dials anew each time that it asks. As for any guest, asking again for a code is no further guess."""
        asked = page.account.origin, code
        page.code = code if asked in self._asked else ""
        try:
            return bool(self._registry.join(page, code, self._entropy(wire.GUEST_ID_BYTES), now))
        finally:
            if page.code:
                self._asked[asked] = None
            if len(self._asked) > REMEMBERED:
                del self._asked[next(iter(self._asked))]

    def from_page(self, page: Link, datagram: bytes, now: float) -> None:
        page.heard_at = now
        if not datagram:
            self._links.remove(page, now)
        elif page.host is not None and self._count(page, datagram, now):
            page.host.tell(wire.PageData(page.guest_id, page.mark, datagram), now)

    def to_page(self, host: Link, message: wire.PageData, now: float) -> None:
        page = host.guests.get(message.guest)
        if page is None or page.sealer is not None:
            self._drops["no_route"] += 1
        elif message.data and self._count(host, message.data, now):
            page.transport.send([message.data], page.address, now)

    def _count(self, sender: Link, datagram: bytes, now: float) -> bool:
        if len(datagram) > wire.MAX_PAGE_BYTES:
            raise ProtocolError("too long")
        if not sender.account.bytes.allow(now, len(datagram)):
            self._drops["over_bytes"] += 1
            return False
        self._switchboard.datagrams += 1
        self._switchboard.bytes += len(datagram)
        return True
