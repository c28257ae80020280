"""Whose connection it is, when it comes through a reverse proxy."""

from __future__ import annotations

import re
from ipaddress import IPv4Network, IPv6Network, ip_network

from websockets.http11 import Request

from tickwire.errors import ConfigError
from tickwire.logs import get_logger
from tickwire.transport.hosts import ip_of
from tickwire.transport.web.replies import header

_WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([^:]*):\d+")
_log = get_logger("tickwire.transport")


class Proxies:
    """Those that `?proxies=` lists. Anyone can write X-Forwarded-For, so only they are believed."""

    def __init__(self, listed: str | None) -> None:
        self._networks = [] if listed is None else [_network(entry.strip()) for entry in listed.split(",")]
        self._has_warned = False

    def client_of(self, request: Request, host: str) -> str:
        """Each proxy adds whoever connected to it at the end. So what is left of the first stranger may be made up."""
        hops = (header(request, "X-Forwarded-For") or "").split(",")
        if any(hops) and not self._is_listed(host):
            self._warn_of(host)
        while hops and self._is_listed(host) and (hop := ip_of(_without_port(hops.pop().strip()))) is not None:
            host = str(hop).partition("%")[0]
        return host

    def _is_listed(self, host: str) -> bool:
        address = ip_of(host)
        return address is not None and any(address in network for network in self._networks)

    def _warn_of(self, host: str) -> None:
        """Not for a public address, or a stranger could talk the operator into trusting them."""
        if not self._has_warned and (address := ip_of(host)) is not None and address.is_private:
            self._has_warned = True
            _log.warning(
                "%s acts as a proxy, so all its clients share the limits of one address; if it is yours, add "
                "?proxies=%s to the URL that the server listens on",
                *(address, address),
            )


def _without_port(hop: str) -> str:
    found = _WITH_PORT.fullmatch(hop)
    return hop if found is None else found[1] or found[2] or ""


def _network(entry: str) -> IPv4Network | IPv6Network:
    try:
        network = ip_network(entry)
    except ValueError:
        raise ConfigError(f"proxies= takes IP addresses and networks such as 10.0.0.0/8, not {entry!r}") from None
    if not network.prefixlen:
        raise ConfigError(f"proxies={entry} would let every client choose its own address; list only your proxies")
    return network
