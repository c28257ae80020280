"""The messages of login and resume.

Hello      ->                          on `control`, which belongs to one connection
           <-  Challenge
Resume     ->                          (instead of a login, after an outage)
           <-  Resumed | Restarted     (after which it logs in again, and shows its old ticket)

LogIn      ->                          on `session`, which survives a resume
           <-  Queued                  (any number, while it waits for a match)
           <-  Placed                  (from a server with many matches, whose challenge had no time)
           <-  Map, Welcome | Unseated
NetSpeed   ->
Loaded     ->                          and the seat joins

Visit      ->                          (instead of a login, to ask one match's beacon)
           <-  Placed
"""

from typing import Annotated, Any

import msgspec

from tickwire.errors import ProtocolError
from tickwire.protocol import ChannelSpec, Priority

WIRE_VERSION = 2
CONTROL = ChannelSpec("control", priority=Priority.URGENT, before_login=True)
SESSION = ChannelSpec("session", before_login=True)
MAX_CHILDREN = 4
MAX_NAME_LENGTH = 64
MAX_CODE_LENGTH = 64
MAX_VERSION_LENGTH = 32

Local = Annotated[int, msgspec.Meta(ge=0, le=MAX_CHILDREN)]
Code = Annotated[str, msgspec.Meta(max_length=MAX_CODE_LENGTH)]
Time = Annotated[float, msgspec.Meta(ge=0, le=1e12)]


class Wish(msgspec.Struct, frozen=True, omit_defaults=True):
    """Which match a login is for. With nothing set, any."""

    code: Code | None = None
    spectate: bool = False
    is_new: bool = False
    is_private: bool = False
    settings: dict[str, Any] = {}
    party: Annotated[str, msgspec.Meta(max_length=MAX_NAME_LENGTH)] = ""
    size: Annotated[int, msgspec.Meta(ge=1)] = 1
    """How many clients the party has."""
    children: Local = 0
    """The split-screen players who will follow, and need seats too."""

    def __repr__(self) -> str:
        return "<Wish>"


class Control(msgspec.Struct, array_like=True):
    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"  # Several hold a token or a ticket.


class Hello(Control, tag=0):
    """Every version of the protocol must start with this tag and this first field."""

    version: int
    fingerprint: Any = None
    """None asks for the schema."""
    game_version: Annotated[str, msgspec.Meta(max_length=MAX_VERSION_LENGTH)] | None = None
    """None takes any."""


class Challenge(Control, tag=1):
    nonce: bytes
    game: str
    tick_rate: Annotated[float, msgspec.Meta(gt=0, le=1e6)]
    time_s: Time | None
    """None from a server with many matches, where each has its own clock."""
    limits: dict[str, int | float]
    channels: list[tuple[str, int, int, bool]]
    schema: dict[str, Any] | None
    """Only for a client that has none, or another."""
    game_version: str = ""


class Resume(Control, tag=2):
    nonce: bytes
    ticket: bytes


class Resumed(Control, tag=3):
    pass


class LogIn(Control, tag=4):
    nonce: bytes
    local: Local
    name: Annotated[str, msgspec.Meta(max_length=MAX_NAME_LENGTH)]
    token: str
    options: dict[str, Any]
    former: tuple[int, bytes] | None = None
    """After `Restarted`: the player's id and the connection's ticket, from before."""
    wish: Wish = Wish()


class Welcome(Control, tag=5):
    local: Local
    player_id: int
    ticket: bytes


class Unseated(Control, tag=6):
    """From the server: a child was refused or removed. From the client: a child leaves."""

    local: Local
    cause: int = 0
    text: str = ""


class Map(Control, tag=7):
    serial: int
    name: str
    settings: dict[str, Any]


class NetSpeed(Control, tag=8):
    bytes_s: Annotated[int, msgspec.Meta(gt=0)]


class Loaded(Control, tag=9):
    serial: int


class Restarted(Control, tag=10):
    """The answer to `Resume` from a server that was started from a save, and did not issue that ticket."""

    is_move: bool = False
    """Or else the player is expected in another match."""


class Placed(Control, tag=11):
    code: Code
    time_s: Time


class Queued(Control, tag=12):
    position: int
    waiting: int
    missing: int
    note: str


class Visit(Control, tag=13):
    code: Code


encode = msgspec.msgpack.Encoder().encode
_decoder = msgspec.msgpack.Decoder(
    Hello | Challenge | Resume | Resumed | LogIn | Welcome | Unseated | Map | NetSpeed | Loaded | Restarted
    | Placed | Queued | Visit
)  # fmt: skip


def decode(data: bytes) -> Control:
    try:
        message: Control = _decoder.decode(data)
    except (msgspec.DecodeError, RecursionError, ValueError, TypeError, OverflowError) as error:
        raise ProtocolError(f"a login message is malformed: {error}") from None
    return message
