"""How a client names its build, and what a player is told when it is not the server's."""

import functools
import re

from tickwire.protocol import Cause, Reason
from tickwire.session.control import WIRE_VERSION, Hello, decode, encode
from tickwire.session.service import Blueprint


def hello_of(blueprint: Blueprint | None) -> bytes:
    return encode(Hello(WIRE_VERSION, *((blueprint.fingerprint, blueprint.version) if blueprint else (None, None))))


@functools.lru_cache(64)
def usual_hellos(own: bytes) -> tuple[bytes, ...]:
    """Those that a handshake's hint may stand for: the same build's, and a page's with and without the version."""
    hello = decode(own)
    assert isinstance(hello, Hello)
    return tuple({own, *(encode(Hello(hello.version, None, each)) for each in (hello.game_version, None))})


def why_incompatible(hello: Hello, version: str, wire_version: int = WIRE_VERSION) -> Reason | None:
    """The game's own version comes first, because that is the one a player knows."""
    theirs = hello.game_version
    if theirs is not None and theirs != version:
        both = f"You have {_named(theirs)}, and the server has {_named(version)}."
        if _order(theirs) > _order(version):
            return Reason(f"The server has not been updated yet. {both} Please try again later.", Cause.VERSION)
        return Reason(f"Please update the game. {both}", Cause.VERSION)
    if hello.version < wire_version and version:
        return Reason(f"Please update the game. The server has {_named(version)}.", Cause.VERSION)
    if hello.version != wire_version:
        text = f"the server speaks wire version {wire_version} and the client {hello.version}; update the older"
        return Reason(text, Cause.VERSION)
    return None


def _named(version: str) -> str:
    return f"version {version}" if version else "an early version"


def _order(version: str) -> list[int]:
    """Only the leading numbers count, so "1.1-beta2" is not taken to be newer than "1.1"."""
    numbers = re.match(r"v?([0-9]+(?:\.[0-9]+)*)", version)
    return [int(number) for number in numbers[1].split(".")] if numbers else []
