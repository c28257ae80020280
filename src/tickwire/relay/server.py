"""`Relay`: its ports, its loop, and its side of every link."""

from __future__ import annotations

import dataclasses
import hmac
import math
from collections.abc import Hashable, Sequence
from contextlib import ExitStack, nullcontext
from typing import Any, Self

import msgspec

from tickwire import codes
from tickwire.errors import ConfigError, ProtocolError, Refused, TransportError
from tickwire.protocol import Agreement, Cause, Init, KeyPair, Reason, ServerHandshake
from tickwire.protocol.handshake import ID_BYTES
from tickwire.protocol.wire import DATA
from tickwire.rate import Rations
from tickwire.relay import wire
from tickwire.relay.limits import RelayLimits
from tickwire.relay.registry import Registry, place_of
from tickwire.relay.switchboard import Account, Link, Switchboard
from tickwire.transport import Address, Platform, SystemPlatform, Transport, Url, secrecy, waiting
from tickwire.transport.base import Port
from tickwire.transport.hosts import origin_of
from tickwire.transport.udp import UdpTransport

DEFAULT_URL = "udp://127.0.0.1:7770"
MAX_HANDSHAKES = 64
"""Key agreements in one update. The rest are retried by their senders."""
SWEEP_S = 1.0
SILENCE_S = 30.0
PAGE_SILENCE_S = 120.0
STRANGER_S = 10.0
QUIET_S = 5.0
"""A drain ends once nothing has been forwarded for this long."""
_WAIT_S = 0.25
_OTHER_VERSION = Reason("the game and its relay are of different versions; please update the game", Cause.VERSION)


class Relay:
    """What `tickwire relay` runs. Drive it with `run`, or with `update` in your own loop.

    It listens on `udp://` URLs, and on `ws://` or `wss://` ones for pages and for networks that block UDP. Given no
    such URL, it takes WebSocket on the TCP port with the same number. `key` is its secret, which must outlast a
    restart. With `game`, the name of a game's class, it serves no other.
    """

    def __init__(
        self,
        *urls: str,
        key: bytes | None = None,
        game: str = "",
        limits: RelayLimits | None = None,
        platform: Platform | None = None,
    ) -> None:
        if key is not None and (not isinstance(key, bytes) or len(key) != 32):
            raise ConfigError("key= takes the relay's secret as 32 bytes")
        self._platform = platform = platform or SystemPlatform()
        self._limits, self._now = limits or RelayLimits(), platform.clock()
        if key is not None:
            secrecy.keep(key)
        secret = key or platform.entropy(32)
        self._key = KeyPair(secret)
        self._handshake = ServerHandshake(self._key, platform.entropy, self._now)
        self._switchboard = Switchboard()
        self._drops = self._switchboard.drops
        self._registry = Registry(secret, game, self._limits, self._switchboard, self._now)
        self._links: dict[bytes, Link] = {}
        self._pages: dict[tuple[Transport, Address], Link] = {}
        self._asked_by_pages: dict[tuple[Hashable, str], None] = {}
        """The codes that each address has been allowed to try, oldest first."""
        self._greetings: dict[Link, tuple[bytes, Agreement]] = {}
        """Until a link has been let in: the key that it began with, and what its proof must fit."""
        self._replies: dict[bytes, tuple[Address, bytes]] = {}
        """By that key: the ACCEPT to repeat."""
        self._accounts: dict[Hashable, Account] = {}
        self._handshakes = Rations(self._limits.handshakes_per_min)
        self._handshakes_left = 0
        self._sweep_at = self._forwarded_at = self._now
        self._forwarded = 0
        self._drain_until = math.inf
        self.closed = self._stopping = False
        self._transports = self._listen([Url.parse(url) for url in urls or [DEFAULT_URL]])

    def _listen(self, urls: Sequence[Url]) -> list[Transport]:
        machine, transports = self._platform.machine, list[Transport]()
        udp, web = [url for url in urls if url.scheme == "udp"], [url for url in urls if url.scheme in ("ws", "wss")]
        if not udp or len(udp) + len(web) < len(urls):
            raise ConfigError("a relay listens on udp://, as in udp://0.0.0.0:7770, and may add ws:// or wss://")
        with ExitStack() as on_failure:
            for url in udp:
                transports.append(machine.open_port(url))
                on_failure.callback(transports[-1].close)
            for url in web or [dataclasses.replace(Url.parse(each.url), scheme="ws") for each in transports]:
                transports.append(self._listen_for_pages(url, may_move=not (web or udp[0].port)))
                on_failure.callback(transports[-1].close)
            on_failure.pop_all()
        return transports

    def _listen_for_pages(self, url: Url, may_move: bool) -> Transport:
        # A game's page is served from elsewhere, and a relay knows no cookies that another page could abuse.
        url = dataclasses.replace(url, settings=tuple(({"origins": "*"} | dict(url.settings)).items()))
        try:
            return self._platform.machine.open(url, is_server=True)
        except TransportError:
            if not may_move:
                raise
        return self._platform.machine.open(dataclasses.replace(url, port=0), is_server=True)

    @property
    def url(self) -> str:
        """What games are given. Where it listens on every interface, use `url_at`."""
        return self.url_at(Url.parse(self._transports[0].url).host)

    def url_at(self, host: str) -> str:
        """The URL, under the name or the address by which the world reaches this machine."""
        first, *others = (Url.parse(transport.url) for transport in self._transports)
        web = max((url for url in others if url.scheme != "udp"), key=lambda url: url.scheme)
        settings = {"permit": self._registry.permit}
        if (web.scheme, web.port) != ("ws", first.port):
            settings["ws"] = str(Url(web.scheme, host, web.port))
        given = tuple((name, value) for name, value in settings.items() if value)
        return str(Url("relay", host, first.port, settings=given, key=self._key.public))

    @property
    def stats(self) -> dict[str, Any]:
        """`datagrams` and `bytes` count what was forwarded since the start, and `drops` what was not, by reason."""
        links = [link for link in (*self._links.values(), *self._pages.values()) if not link.has_left]
        return {
            "links": len(links),
            "hosts": len(self._registry.hosts),
            "guests": sum(link.host is not None for link in links),
            "pages": len(self._pages),
            "datagrams": self._switchboard.datagrams,
            "bytes": self._switchboard.bytes,
            "drops": dict(self._drops),
            "draining": self._registry.is_draining,
        }

    def update(self) -> None:
        """Forward and answer what has arrived. It never blocks."""
        if self.closed:
            return
        self._now = now = self._platform.clock()
        self._handshakes_left = MAX_HANDSHAKES
        for transport in self._transports:
            self._serve(transport, self._switchboard.forward(transport.receive(now), now))
        if now >= self._sweep_at:
            self._sweep()

    def _serve(self, transport: Transport, arrivals: list[tuple[bytes, Address]]) -> None:
        for datagram, address in arrivals:
            try:
                self._handle(transport, datagram, address)
            except ProtocolError:
                self._drops["malformed"] += 1

    def _handle(self, transport: Transport, datagram: bytes, address: Address) -> None:
        if (page := self._pages.get((transport, address))) is not None:
            self._from_page(page, datagram)
        elif not datagram:
            pass  # A WebSocket has closed. If a link used it, that link expires or is replaced.
        elif datagram[0] in (DATA, wire.FORWARD) and len(datagram) > wire.HEADER_BYTES:
            link = self._links.get(link_id := datagram[1 : 1 + ID_BYTES])
            if link is None or link.address != address or link.transport is not transport or link.sealer is None:
                self._drops["unknown_link"] += 1
                if transport.encrypted:
                    transport.forget(address)  # A WebSocket that has been answered would be kept for ever.
                else:
                    transport.send([bytes([wire.RESET]) + link_id], address, self._now)
            elif datagram[0] == wire.FORWARD or link.has_left:
                self._drops["no_route"] += 1
            else:
                self._from_link(link, link.sealer, datagram)
        elif datagram[0] == wire.PAGE and not isinstance(transport, Port):
            self._greet_page(transport, datagram, address)
        elif (init := Init.parse(datagram)) is not None:
            self._shake_hands(transport, init, address)
        else:
            raise ProtocolError("not of this protocol")

    def _shake_hands(self, transport: Transport, init: Init, address: Address) -> None:
        reply = None if transport.encrypted else self._handshake.challenge(init, address, self._now)
        if reply is None and init.ephemeral in self._replies:
            first_address, reply = self._replies[init.ephemeral]
            if address != first_address:
                return
        if reply is None:
            if not self._may_enter(address):
                return
            while (link_id := self._platform.entropy(ID_BYTES)) in self._links:
                pass
            agreement, reply = self._handshake.accept(init, link_id, encrypt=True)
            link = self._links[link_id] = self._new_link(transport, address, wire.Sealer(agreement))
            self._greetings[link], self._replies[init.ephemeral] = (init.ephemeral, agreement), (address, reply)
        transport.send([reply], address, self._now)

    def _may_enter(self, address: Address) -> bool:
        origin, limits = origin_of(address), self._limits
        held = self._accounts[origin].links if origin in self._accounts else 0
        # Twice, because one who dials again has two links for a moment.
        has_room = held < 2 * (limits.hosts_per_address + limits.guests_per_address)
        has_room &= len(self._links) + len(self._pages) < limits.links
        if not (has_room and self._handshakes_left > 0 and self._handshakes.has_left(origin, self._now)):
            self._drops["busy"] += 1
            return False
        self._handshakes_left -= 1
        self._handshakes.spend(origin, self._now)
        return True

    def _new_link(self, transport: Transport, address: Address, sealer: wire.Sealer | None) -> Link:
        origin = origin_of(address)
        account = self._accounts.setdefault(origin, Account(origin, self._limits.bytes_per_s, self._now))
        account.links += 1
        return Link(transport, address, account, sealer, self._now)

    def _from_link(self, link: Link, sealer: wire.Sealer, datagram: bytes) -> None:
        try:
            message = sealer.open(datagram)
        except wire.OtherVersionError:
            message = wire.Refusal.of(_OTHER_VERSION)
        link.heard_at = self._now
        if isinstance(message, wire.PageData):
            self._to_page(link, message)
        elif not link.messages.allow(self._now):
            self._drops["over_messages"] += 1
        else:
            try:
                link.tell(self._answer(link, message), self._now)
            except Refused as refusal:
                self._drops["refused"] += 1
                link.tell(wire.Refusal.of(refusal.args[0]), self._now)

    def _answer(self, link: Link, message: wire.Message) -> wire.Message:
        match message:
            case wire.Host() if link.role != "guest":
                if not link.role:
                    proof = wire.proof_of(self._key.agree(message.key), self._greetings[link][1])
                    if not hmac.compare_digest(proof, message.proof):
                        raise ProtocolError("does not hold the key that it names")
                if not (link.role or self._registry.host(link, message, self._now)) or link.seen is None:
                    return wire.Wait()
                self._forget_greeting(link)
                link.router = message.router
                return wire.Hosting(link.code, link.slot, link.seen)
            case wire.Join() if link.role != "host":
                host = self._registry.join(link, message.code, wire.guest_id_of(message.secret), self._now)
                if host is None or link.seen is None:
                    return wire.Wait()
                self._forget_greeting(link)
                host.tell(wire.Knock(link.guest_id, link.mark, message.first), self._now)
                return wire.Joined(host.key, host.mark, link.seen, host.router)
            case wire.Look():
                return wire.Sight(place_of(link.address))
            case wire.Leave():
                self._registry.retire(link)
            case wire.Ping():
                pass
            case wire.Refusal():
                return wire.Refusal.of(_OTHER_VERSION)
            case _:
                raise ProtocolError("out of turn")
        return message

    def _forget_greeting(self, link: Link) -> None:
        if link in self._greetings:
            del self._replies[self._greetings.pop(link)[0]]

    # Pages.

    def _greet_page(self, transport: Transport, datagram: bytes, address: Address) -> None:
        try:
            hello = msgspec.json.decode(datagram[1:], type=wire.PageHello)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise ProtocolError("not a page's hello") from None
        answer = wire.PageAnswer(Cause.LIMIT, "the relay is busy", again=True)
        if hello.version != wire.VERSION:
            answer = wire.PageAnswer(Cause.VERSION, str(_OTHER_VERSION))
        elif self._may_enter(address):
            page = self._pages[transport, address] = self._new_link(transport, address, None)
            try:
                if self._join_page(page, codes.tidied(hello.code)[: codes.LENGTH] or "0"):
                    answer = wire.PageAnswer()
            except Refused as refusal:
                self._drops["refused"] += 1
                answer = wire.PageAnswer(refusal.args[0].cause, str(refusal))
        transport.send([bytes([wire.PAGE]) + msgspec.json.encode(answer)], address, self._now)
        if answer.text and (transport, address) in self._pages:
            self._remove(self._pages[transport, address])
        elif answer.text:
            transport.forget(address)

    def _join_page(self, page: Link, code: str) -> bool:
        """A page dials anew each time that it asks. As for any guest, asking again for a code is no further guess."""
        asked = page.account.origin, code
        page.code = code if asked in self._asked_by_pages else ""
        try:
            return bool(self._registry.join(page, code, self._platform.entropy(wire.GUEST_ID_BYTES), self._now))
        finally:
            if page.code:
                self._asked_by_pages[asked] = None
            if len(self._asked_by_pages) > self._limits.links:
                del self._asked_by_pages[next(iter(self._asked_by_pages))]

    def _from_page(self, page: Link, datagram: bytes) -> None:
        page.heard_at = self._now
        if not datagram:
            self._remove(page)
        elif page.host is not None and self._count(page, datagram):
            page.host.tell(wire.PageData(page.guest_id, page.mark, datagram), self._now)

    def _to_page(self, host: Link, message: wire.PageData) -> None:
        page = host.guests.get(message.guest)
        if page is None or page.sealer is not None:
            self._drops["no_route"] += 1
        elif message.data and self._count(host, message.data):
            page.transport.send([message.data], page.address, self._now)

    def _count(self, sender: Link, datagram: bytes) -> bool:
        if len(datagram) > wire.MAX_PAGE_BYTES:
            raise ProtocolError("too long")
        if not sender.account.bytes.allow(self._now, len(datagram)):
            self._drops["over_bytes"] += 1
            return False
        self._switchboard.datagrams += 1
        self._switchboard.bytes += len(datagram)
        return True

    # Endings.

    def _sweep(self) -> None:
        now = self._now
        self._sweep_at = now + SWEEP_S
        for link in self._links.copy().values():
            is_idle_stranger = not link.role and now - link.came_at > STRANGER_S
            if is_idle_stranger or now - link.heard_at > SILENCE_S or link.has_lingered:
                self._remove(link)
            link.has_lingered = link.has_left
        for page in self._pages.copy().values():
            if page.host is None or now - page.heard_at > PAGE_SILENCE_S:
                self._remove(page)
        if self._forwarded != self._switchboard.datagrams:
            self._forwarded, self._forwarded_at = self._switchboard.datagrams, now
        if self._registry.is_draining and (now >= self._drain_until or now - self._forwarded_at >= QUIET_S):
            self.close()

    def _remove(self, link: Link) -> None:
        self._registry.retire(link)
        self._forget_greeting(link)
        if link.sealer is not None:
            del self._links[link.sealer.id]
        else:
            del self._pages[link.transport, link.address]
            if link.host is not None:
                link.host.tell(wire.PageData(link.guest_id, link.mark, b""), self._now)
        for guest in (link, *link.guests.values()):
            self._switchboard.disconnect(guest)
        link.account.links -= 1
        if not link.account.links:
            del self._accounts[link.account.origin]
        link.transport.forget(link.address)

    def drain(self, seconds: float) -> None:
        """Take no new hosts. Close when no game needs forwarding any more, or else after `seconds`."""
        self._registry.is_draining = True
        self._drain_until = min(self._drain_until, self._now + seconds)

    def run(self, seconds: float | None = None) -> None:
        """Update until `stop`, the end of a drain or `seconds`; then close."""
        clock = self._platform.clock
        end = math.inf if seconds is None else clock() + seconds
        ports = {each.raw.fileno(): (each, each.raw) for each in self._transports if isinstance(each, UdpTransport)}
        with self, waiting.new_epoll(self._transports) or nullcontext() as epoll:
            while not (self._stopping or self.closed) and self._now < end:
                self.update()
                until = min(end, self._now + _WAIT_S, *[transport.next_due() for transport in self._transports])
                if epoll is None:
                    waiting.wait(self._transports, max(until - clock(), 0.0))
                    continue
                while (rest := self._switchboard.forward_until(until, ports, epoll, clock)) is not None:
                    self._now = clock()
                    self._serve(*rest)
                    if not self._handshakes_left:
                        break

    def stop(self) -> None:
        """Make `run` return. Any thread, and a signal handler, may call this."""
        self._stopping = True

    def close(self) -> None:
        """Closing twice is safe. Games that are direct go on."""
        if not self.closed:
            self.closed = True
            for transport in self._transports:
                transport.close()
            self._platform.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
