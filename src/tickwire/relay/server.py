"""`Relay`: its ports, its loop, and its side of every link."""

from __future__ import annotations

import dataclasses
import hmac
import math
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from typing import Any, Self

from tickwire.errors import ConfigError, ProtocolError, Refused, TransportError
from tickwire.protocol import Init, KeyPair, ServerHandshake
from tickwire.protocol.handshake import ID_BYTES
from tickwire.protocol.wire import DATA
from tickwire.relay import wire
from tickwire.relay.limits import RelayLimits
from tickwire.relay.links import Links
from tickwire.relay.page_desk import PageDesk
from tickwire.relay.registry import Registry, place_of
from tickwire.relay.switchboard import Link, Switchboard
from tickwire.transport import Address, Platform, SystemPlatform, Transport, Url, secrecy, waiting
from tickwire.transport.base import Port
from tickwire.transport.udp import UdpTransport

DEFAULT_URL = "udp://127.0.0.1:7770"
MAX_HANDSHAKES = 64
"""Key agreements in one update. The rest are retried by their senders."""
SWEEP_S = 1.0
QUIET_S = 5.0
"""A drain ends once nothing has been forwarded for this long."""
_WAIT_S = 0.25


class Relay:
    """What `tickwire relay` runs. Drive it with `run`, or with `update` in your own loop.

    It listens on `udp://` URLs, and on `ws://` or `wss://` ones for pages and for networks that block UDP. Given no
    such URL, it takes WebSocket on the TCP port with the same number. `key` is its secret, which must outlast a
    restart. With `game`, the name of a game's class, it serves no other.

    The permit that `game` adds to the URL comes from the key and the name, so it cannot be revoked without cutting off
    your own players. Adding `game` later cuts off hosts whose URL has no permit. Anyone who has your game can read the
    permit, give their own class the same name, and send what they like. The limits still hold for them, and they can
    reach only their own guests.

    `tickwire relay --metrics-port` serves its `stats` to Prometheus, under names that start with `tickwire_relay_`.
    `hosts`, `guests`, `pages` and `links` say how many there are now, and `guests` includes direct ones and pages.
    `forwarded_datagrams_total` and `forwarded_bytes_total` leave out UDP and IP headers. `draining` is 1 during a
    drain. `drops_total` has these reasons:

    - `over_bytes`: an address is over `bytes_per_s`, and its players see loss.
    - `busy`: a handshake was put off by `links`, or by a limit for its address.
    - `refused`: a wrong code or permit, a limit on hosts or guests, or a new host during a drain.
    - `unknown_link`, `no_route`: datagrams of a link that has ended. There is a burst of them after a restart.
    - `malformed`, `over_messages`: scanners, or a program that is not tickwire.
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
        self._links = Links(self._limits, self._registry, self._switchboard)
        self._pages = PageDesk(self._links, self._registry, self._switchboard, platform.entropy)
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
        links = [link for link in (*self._links.by_id.values(), *self._links.pages.values()) if not link.has_left]
        return {
            "links": len(links),
            "hosts": len(self._registry.hosts),
            "guests": sum(link.host is not None for link in links),
            "pages": len(self._links.pages),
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
        self._links.handshakes_left = MAX_HANDSHAKES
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
        if (page := self._links.pages.get((transport, address))) is not None:
            self._pages.from_page(page, datagram, self._now)
        elif not datagram:
            pass  # A WebSocket has closed. If a link used it, that link expires or is replaced.
        elif datagram[0] in (DATA, wire.FORWARD) and len(datagram) > wire.HEADER_BYTES:
            link = self._links.by_id.get(link_id := datagram[1 : 1 + ID_BYTES])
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
            self._pages.greet(transport, datagram, address, self._now)
        elif (init := Init.parse(datagram)) is not None:
            self._shake_hands(transport, init, address)
        else:
            raise ProtocolError("not of this protocol")

    def _shake_hands(self, transport: Transport, init: Init, address: Address) -> None:
        reply = None if transport.encrypted else self._handshake.challenge(init, address, self._now)
        if reply is None and init.ephemeral in self._links.replies:
            first_address, reply = self._links.replies[init.ephemeral]
            if address != first_address:
                return
        if reply is None:
            if not self._links.may_enter(address, self._now):
                return
            while (link_id := self._platform.entropy(ID_BYTES)) in self._links.by_id:
                pass
            agreement, reply = self._handshake.accept(init, link_id, encrypt=True)
            link = self._links.add(transport, address, wire.Sealer(agreement), self._now)
            self._links.greetings[link], self._links.replies[init.ephemeral] = (
                (init.ephemeral, agreement),
                (address, reply),
            )
        transport.send([reply], address, self._now)

    def _from_link(self, link: Link, sealer: wire.Sealer, datagram: bytes) -> None:
        try:
            message = sealer.open(datagram)
        except wire.OtherVersionError:
            message = wire.Refusal.of(wire.OTHER_VERSION)
        link.heard_at = self._now
        if isinstance(message, wire.PageData):
            self._pages.to_page(link, message, self._now)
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
                    proof = wire.proof_of(self._key.agree(message.key), self._links.greetings[link][1])
                    if not hmac.compare_digest(proof, message.proof):
                        raise ProtocolError("does not hold the key that it names")
                if not (link.role or self._registry.host(link, message, self._now)) or link.seen is None:
                    return wire.Wait()
                self._links.forget_greeting(link)
                link.router = message.router
                return wire.Hosting(link.code, link.slot, link.seen)
            case wire.Join() if link.role != "host":
                host = self._registry.join(link, message.code, wire.guest_id_of(message.secret), self._now)
                if host is None or link.seen is None:
                    return wire.Wait()
                self._links.forget_greeting(link)
                host.tell(wire.Knock(link.guest_id, link.mark, message.first), self._now)
                return wire.Joined(host.key, host.mark, link.seen, host.router)
            case wire.Look():
                return wire.Sight(place_of(link.address))
            case wire.Leave():
                self._registry.retire(link)
            case wire.Ping():
                pass
            case wire.Refusal():
                return wire.Refusal.of(wire.OTHER_VERSION)
            case _:
                raise ProtocolError("out of turn")
        return message

    def _sweep(self) -> None:
        now = self._now
        self._sweep_at = now + SWEEP_S
        self._links.sweep(now)
        if self._forwarded != self._switchboard.datagrams:
            self._forwarded, self._forwarded_at = self._switchboard.datagrams, now
        if self._registry.is_draining and (now >= self._drain_until or now - self._forwarded_at >= QUIET_S):
            self.close()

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
                    if not self._links.handshakes_left:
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
