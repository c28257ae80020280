"""What is said to a relay, through it, and around it.

The first byte tells datagrams apart. 1 to 4 are the usual handshake and `Envelope`, here between an end and the relay.

    FORWARD  link id (4), guest id (8), a datagram for the other end
    RESET    link id (4): the relay does not know that link at that address
    PAGE     JSON, from a page as its first message, and once to it
    NOTE     guest id (8), nonce (12), a sealed `Note`; it goes inside FORWARD, or direct

An envelope holds `VERSION` and then one `Message` in MessagePack. `Refusal` keeps its form in every version.
"""

from __future__ import annotations

import enum
import hashlib
import hmac
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tickwire.errors import ProtocolError
from tickwire.protocol import Agreement, Cause, Reason
from tickwire.protocol.envelope import Envelope
from tickwire.protocol.handshake import ID_BYTES, INIT_BYTES
from tickwire.transport.hosts import origin_of

VERSION = 1
FORWARD, RESET, PAGE, NOTE = 16, 17, 18, 19
GUEST_ID_BYTES = 8
GUEST_AT = 1 + ID_BYTES
HEADER_BYTES = GUEST_AT + GUEST_ID_BYTES
MAX_DATAGRAM_BYTES = 1232
"""What IPv6 carries on every link."""
MAX_PAGE_BYTES = 1024
MAX_SLOTS = 64

GuestId = Annotated[bytes, Meta(min_length=GUEST_ID_BYTES, max_length=GUEST_ID_BYTES)]
Token = Annotated[bytes, Meta(min_length=8, max_length=8)]
Key = Annotated[bytes, Meta(min_length=32, max_length=32)]
Word = Annotated[str, Meta(max_length=128)]
Slot = Annotated[int, Meta(ge=0, lt=MAX_SLOTS)]
PortNumber = Annotated[int, Meta(ge=1, le=65_535)]
Place = tuple[Annotated[str, Meta(max_length=45)], PortNumber]


class Seen(Struct, array_like=True, frozen=True):
    """An end's address as the relay sees it. The other end is told only its `mark`."""

    place: Place
    salt: Token

    @property
    def mark(self) -> bytes:
        """Without the salt it tells nothing. With it, it proves that the relay saw this address."""
        return hashlib.sha256(self.salt + repr(origin_of(self.place)).encode()).digest()[:8]


class Behind(enum.IntEnum):
    """What an end's router does, as far as one relay can show."""

    UNKNOWN = 0
    KEEPS_PORTS = 1
    CHANGES_PORTS = 2
    NO_UDP = 3
    HIDDEN = 4
    """The end wants no direct path."""


class Message(Struct, array_like=True):
    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


class Refusal(Message, tag=0):
    cause: int
    text: Annotated[str, Meta(max_length=400)]

    @classmethod
    def of(cls, reason: Reason) -> Refusal:
        return cls(reason.cause, str(reason))

    @property
    def reason(self) -> Reason:
        return Reason(self.text, Cause.of(self.cause))


class Host(Message, tag=1):
    game: Word
    permit: Word
    key: Key
    """The server's public key."""
    proof: Key
    run: Token
    """Tells a host that has dialled again from a second one with the same key."""
    slot: Slot
    """Which of that key's codes it wants."""
    router: Behind


class Hosting(Message, tag=2):
    code: Word
    slot: Slot
    seen: Seen


class Join(Message, tag=3):
    code: Word
    secret: Key
    """The guest id comes from it, so nobody else can have that id, even after a restart."""
    first: Annotated[bytes, Meta(max_length=INIT_BYTES)]
    """Empty, or a datagram of the game's handshake."""


class Joined(Message, tag=4):
    host_key: Key
    host_mark: Token
    seen: Seen
    host_router: Behind


class Wait(Message, tag=5):
    """The relay cannot tell yet. The end asks again."""


class Knock(Message, tag=6):
    """To the host, for each `Join`."""

    guest: GuestId
    mark: Token
    first: bytes


class PageData(Message, tag=7):
    """Between the relay and a host. With no data, it says that the page has gone."""

    guest: GuestId
    mark: Token
    data: bytes


class Ping(Message, tag=8):
    """It comes straight back. Sent with few hops to live, it tells how near the relay is."""

    hops: Annotated[int, Meta(ge=1, le=255)]


class Leave(Message, tag=9):
    pass


class Look(Message, tag=10):
    """From one who only tries the relay out."""


class Sight(Message, tag=11):
    place: Place


_decode = msgspec.msgpack.Decoder(
    Refusal | Host | Hosting | Join | Joined | Wait | Knock | PageData | Ping | Leave | Look | Sight
).decode
_encode = msgspec.msgpack.Encoder().encode


class OtherVersionError(ProtocolError):
    pass


class Sealer:
    """One end of a link: it seals messages for the other, and opens theirs."""

    __slots__ = ("_envelope", "_sequence", "id")

    def __init__(self, agreement: Agreement) -> None:
        self.id = agreement.connection_id
        self._envelope = Envelope(self.id, agreement.keys)
        self._sequence = -1

    def seal(self, message: Message) -> bytes:
        self._sequence += 1
        return self._envelope.seal(self._sequence, bytearray([VERSION]) + _encode(message))

    def open(self, datagram: bytes) -> Message:
        """Raises `ProtocolError` for one that is to be dropped."""
        body = self._envelope.open(datagram)
        if not body:
            raise ProtocolError("not authentic")
        try:
            message: Message | None = _decode(body[1:])
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            message = None
        if body[0] != VERSION and not isinstance(message, Refusal):
            raise OtherVersionError("another version")
        if message is None:
            raise ProtocolError("malformed")
        return message


class PageHello(Struct):
    version: int
    code: str


class PageAnswer(Struct):
    """With no text, the page is in. With `again`, it should dial once more in a moment."""

    cause: int = 0
    text: str = ""
    again: bool = False


OTHER_VERSION = Reason("the game and its relay are of different versions; please update the game", Cause.VERSION)
HOST_SILENT = Reason("the host does not answer; it may have gone", Cause.TIMEOUT)


def as_outage(refusal: Reason) -> Reason:
    """For a guest that has been in. A relay that has restarted does not know that the code ever was."""
    return Reason("the host has gone", Cause.TIMEOUT) if refusal.cause is Cause.NO_MATCH else refusal


def guest_id_of(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()[:GUEST_ID_BYTES]


def proof_of(shared_secret: bytes, agreement: Agreement) -> bytes:
    """Only the holder of the host's key and the relay can make it, and it is good for this one link."""
    assert agreement.keys is not None
    return hmac.digest(shared_secret, b"host" + agreement.keys.handshake_hash, "sha256")
