"""Which machine an address or a name stands for."""

from __future__ import annotations

from collections.abc import Hashable
from ipaddress import IPv4Address, IPv6Address, ip_address

from tickwire.transport.base import Address


def is_this_machine(host: str) -> bool:
    """For a host that is dialled, where 0.0.0.0 and :: mean loopback too."""
    address = ip_of(host)
    return host == "localhost" if address is None else address.is_loopback or address.is_unspecified


def origin_of(address: Address) -> Hashable:
    """The same for all the addresses that one party can send from at will: any port, and all of an IPv6 /64."""
    if not isinstance(address, tuple):
        return ""  # A simulation's clients are all on one machine.
    host = getattr(address, "steam_id", None) or getattr(address, "host", address[0])
    ip = ip_of(str(host))
    return ip.packed[:8] if isinstance(ip, IPv6Address) else ip or host


def ip_of(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
