"""Which host has which code, and who may join it.

A code is computed from the relay's secret and the host's key. So it needs no storage, the same host gets it again, and
nobody without that key can claim it.
"""

from __future__ import annotations

import hmac
from collections.abc import Hashable, Sequence
from ipaddress import IPv4Address
from typing import Any

from tickwire import codes
from tickwire.errors import Refused
from tickwire.protocol import Cause, Reason
from tickwire.rate import Rations
from tickwire.relay import wire
from tickwire.relay.limits import RelayLimits
from tickwire.relay.switchboard import Link, Switchboard

HOSTS_RETURN_S = 3.0
"""A running host is heard at least this often. So after a start, the relay knows of every host by then."""
HOST_SILENCE_S = 10.0
ENDED_CODES = 65_536
NO_SUCH_CODE = Reason("no game has that code", Cause.NO_MATCH)
HOST_GONE = Reason("the host has gone", Cause.NO_MATCH)
_TOO_MANY_CODES = Reason("too many wrong codes were tried from this address; wait a minute", Cause.LIMIT)
_DRAINING = Reason("the relay is shutting down; try again in a moment", Cause.SHUTDOWN)


class Registry:
    def __init__(self, secret: bytes, game: str, limits: RelayLimits, switchboard: Switchboard, now: float) -> None:
        self._secret, self._game, self._limits, self._switchboard = secret, game, limits, switchboard
        self.permit = self._derive(b"permit", game.encode(errors="replace"))[:8].hex() if game else ""
        self.hosts: dict[str, Link] = {}
        """By code."""
        self.is_draining = False
        self._started_at = now
        self._ended: dict[str, None] = {}
        self._wrong_codes = [Rations(limits.wrong_codes_per_min), Rations(10 * limits.wrong_codes_per_min)]

    def _derive(self, purpose: bytes, subject: bytes) -> bytes:
        return hmac.digest(self._secret, b"tickwire relay " + purpose + b"\0" + subject, "sha256")

    def _see(self, link: Link, host_key: bytes) -> None:
        """An address has another mark for each host, so that hosts cannot compare their guests."""
        salt = self._derive(link.role.encode(), host_key + repr(link.account.origin).encode())[:8]
        link.seen = wire.Seen(place_of(link.address), salt)
        link.mark = link.seen.mark

    def host(self, link: Link, request: wire.Host, now: float) -> bool:
        """Give a code to a link that has proved its key. False if it must ask again. Raises `Refused`."""
        if self._game and not hmac.compare_digest(request.permit.encode(), self.permit.encode()):
            raise Refused(Reason("this relay serves one game only, and its URL needs that ?permit=", Cause.REFUSED))
        if self._game and request.game != self._game:
            raise Refused(Reason(f"this relay serves {self._game} only, and not {request.game:.60}", Cause.REFUSED))
        for slot in range(request.slot, wire.MAX_SLOTS):
            code = codes.code_from(self._derive(b"code", request.key + bytes([slot])))
            holder = self.hosts.get(code)
            if holder is not None and (holder.key, holder.run) != (request.key, request.run):
                # A program that has crashed gives way to its restart, but two that run get a code each.
                if holder.key != request.key or holder.heard_at > link.came_at + HOSTS_RETURN_S / 3:
                    continue
                if now - holder.heard_at < HOSTS_RETURN_S:
                    return False
            self._install(link, request, slot, code, holder)
            return True
        raise Refused(Reason("too many servers with this key are using the relay", Cause.LIMIT))

    def _install(self, link: Link, request: wire.Host, slot: int, code: str, former: Link | None) -> None:
        if former is None and self.is_draining:
            raise Refused(_DRAINING)
        if (
            link.account.hosts - (former is not None and former.account is link.account)
            >= self._limits.hosts_per_address
        ):
            raise Refused(Reason("too many games are hosted from this address", Cause.LIMIT))
        link.role, link.code, link.key, link.run, link.slot = "host", code, request.key, request.run, slot
        link.account.hosts += 1
        self._see(link, request.key)
        if former is not None:
            for guest in list(former.guests.values()):
                self._switchboard.connect(guest, link)
            self.retire(former)
        self.hosts[code] = link
        self._ended.pop(code, None)

    def join(self, link: Link, code: str, guest_id: bytes, now: float) -> Link | None:
        """Connect a guest to the host of a code, and return that host. None if it must ask again. Raises `Refused`."""
        host, limits = self.hosts.get(code), self._limits
        if code != link.code:
            self._charge_for_guess(link, is_wrong=host is None, now=now)
            self._switchboard.disconnect(link)
            link.code = code
        if host is None and code not in self._ended and now - self._started_at < HOSTS_RETURN_S:
            return None
        if host is None or now - host.heard_at > HOST_SILENCE_S:
            raise Refused(NO_SUCH_CODE if host is None and code not in self._ended else HOST_GONE)
        if link.host is not host:
            former = host.guests.get(guest_id)
            is_counted = bool(link.role) or (former is not None and former.account is link.account)
            if not is_counted and link.account.guests >= limits.guests_per_address:
                raise Refused(Reason("too many players use the relay from this address", Cause.LIMIT))
            if former is None and sum(not each.has_left for each in host.guests.values()) >= limits.guests_per_host:
                raise Refused(Reason("the relay takes no more guests for this host", Cause.FULL))
            self._switchboard.disconnect(link)
            link.account.guests += not link.role
            link.role, link.guest_id = "guest", guest_id
            self._see(link, host.key)
            self._switchboard.connect(link, host)
            if former is not None:
                self.retire(former)
        return host

    def _charge_for_guess(self, link: Link, is_wrong: bool, now: float) -> None:
        """Asking again for the same code is free, since guests do so while their host is away."""
        origins: Sequence[Hashable] = link.account.origin, _neighbourhood(link.account.origin)
        if not all(each.has_left(origin, now) for each, origin in zip(self._wrong_codes, origins, strict=True)):
            raise Refused(_TOO_MANY_CODES)
        for each, origin in zip(self._wrong_codes, origins, strict=True) if is_wrong else ():
            each.spend(origin, now)

    def retire(self, link: Link) -> None:
        """Give back its code and its share of the limits. Its routes stay, for a goodbye that was overtaken."""
        if link.has_left:
            return
        link.has_left = True
        link.account.hosts -= link.role == "host"
        link.account.guests -= link.role == "guest"
        if self.hosts.get(link.code) is link:
            del self.hosts[link.code]
            self._ended[link.code] = None
            if len(self._ended) > ENDED_CODES:
                del self._ended[next(iter(self._ended))]


def place_of(address: Any) -> wire.Place:
    return address[0].partition("%")[0], min(max(address[1], 1), 65_535)


def _neighbourhood(origin: Hashable) -> Hashable:
    """Anyone can have a /48 of IPv6, which is 65,536 origins."""
    return origin.packed[:3] if isinstance(origin, IPv4Address) else origin[:6] if isinstance(origin, bytes) else origin
