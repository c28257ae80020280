"""The two datagrams. They are maps whose unknown keys are skipped, so that any version can list any other.

A question goes to port 7769, at the broadcast address of each IPv4 network and at `ff02::1` on each interface. The
answer goes to its sender, and neither passes a router. Each is nine bytes of ASCII and then a MessagePack map.

A question starts with `tickwire?`, and has:

- `nonce`: 8 random bytes.
- `names`: for the game's class and up to 7 of its bases, the first 8 bytes of the SHA-256 of the name. The list starts
  at the furthest base that has the game's fingerprint, and is empty to ask for any game. A server answers if either
  side's first name is in the other's list.
- `padding`: bytes that bring the datagram to exactly 1,200.

An answer starts with `tickwire!`, and has:

- `nonce`: the question's.
- `server`: 8 bytes that are the same in all of a server's answers.
- `wire_version` and `fingerprint`: as in the session's hello.
- `doors`: up to 4 of `[scheme, IP address, port]`. An empty address stands for the answer's source.
- `status`: the beacon's status, as a map.
"""

import hashlib
from typing import Annotated, TypeVar

import msgspec

from tickwire.beacon import Status
from tickwire.game import Game, blueprint_of
from tickwire.schema import pack

PORT = 7769
DATAGRAM_BYTES = 1200
"""A question is padded to this, and no answer is larger."""
MAX_NAMES = 8
MAX_DOORS = 4
MAX_TEXT_LENGTH = 64
SCHEMES = "udp", "ws"
"""A client takes the others for proof of who answers, and would show its token to whoever broadcast such a URL."""
_QUESTION, _ANSWER = b"tickwire?", b"tickwire!"

Eight = Annotated[bytes, msgspec.Meta(min_length=8, max_length=8)]
Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT_LENGTH)]


class Question(msgspec.Struct, frozen=True):
    nonce: Eight
    names: Annotated[list[Eight], msgspec.Meta(max_length=MAX_NAMES)]
    """As `names_of` gives them, or none for any game."""
    padding: bytes = b""


class Door(msgspec.Struct, frozen=True, array_like=True):
    """One of a server's URLs."""

    scheme: Text
    host: Text
    """An IP address, or empty for the one that the answer comes from."""
    port: Annotated[int, msgspec.Meta(ge=1, le=65_535)]


class Answer(msgspec.Struct, frozen=True):
    nonce: Eight
    server: Eight
    """Random, and the same on every interface."""
    wire_version: int
    fingerprint: Text
    doors: Annotated[list[Door], msgspec.Meta(max_length=MAX_DOORS)]
    status: Status


M = TypeVar("M", Question, Answer)


def names_of(game: type[Game]) -> list[bytes]:
    """Digests of the names of a game and of its bases. A subclass that adds nothing to the wire goes by its base's."""
    games = [cls for cls in game.__mro__ if issubclass(cls, Game) and cls is not Game]
    fingerprint = blueprint_of(game).fingerprint
    first = max(index for index, cls in enumerate(games) if cls.__blueprint__.fingerprint == fingerprint)
    return [hashlib.sha256(cls.__name__.encode()).digest()[:8] for cls in games[first : first + MAX_NAMES]]


def is_meant(question: Question, names: list[bytes]) -> bool:
    """Whether either game is the other, or derives from it. Two games that only share a base are not the same."""
    return not question.names or question.names[0] in names or names[0] in question.names


def question_of(nonce: bytes, names: list[bytes]) -> bytes:
    spare_bytes = DATAGRAM_BYTES - len(_QUESTION + pack(Question(nonce, names, bytes(256))))
    return _QUESTION + pack(Question(nonce, names, bytes(256 + spare_bytes)))


def answer_of(answer: Answer) -> bytes | None:
    """If it is too large, the status loses its details, then its teams. None if it does not fit even so."""
    texts = {name: getattr(answer.status, name)[:MAX_TEXT_LENGTH] for name in ("name", "game", "map")}
    status = msgspec.structs.replace(answer.status, **texts)
    for left_out in (), ("details",), ("details", "teams"):
        status = msgspec.structs.replace(status, **{name: {} for name in left_out})
        if len(datagram := _ANSWER + pack(msgspec.structs.replace(answer, status=status))) <= DATAGRAM_BYTES:
            return datagram
    return None


def read_question(datagram: bytes) -> Question | None:
    return _read(datagram, _QUESTION, Question) if len(datagram) == DATAGRAM_BYTES else None


def read_answer(datagram: bytes) -> Answer | None:
    return _read(datagram, _ANSWER, Answer) if len(datagram) <= DATAGRAM_BYTES else None


def _read(datagram: bytes, prefix: bytes, cls: type[M]) -> M | None:
    if not datagram.startswith(prefix):
        return None
    try:
        return msgspec.msgpack.decode(datagram[len(prefix) :], type=cls)
    except (msgspec.DecodeError, RecursionError, ValueError, TypeError, OverflowError):
        return None
