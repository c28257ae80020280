"""What a beacon asks and is told. Each question has a serial number, which its answer repeats."""

from typing import Annotated, Any

import msgspec

from tickwire.errors import FieldError, Refused
from tickwire.protocol import ChannelSpec
from tickwire.session.credentials import TICKET_OPTION

CHANNEL = ChannelSpec("beacon", before_login=True)
QUESTIONS_PER_S = 20
QUESTION_BURST = 100
MAX_UNANSWERED = 100

Serial = Annotated[int, msgspec.Meta(ge=0)]


class NoRoom(Refused):
    """The party does not fit now. Another server, or this one later, may take it."""


class Status(msgspec.Struct, frozen=True):
    name: str
    game: str
    map: str
    players: int
    max_players: int
    reserved: int
    """Seats that are promised and not yet claimed."""
    teams: dict[str, int]
    """The free seats of each team."""
    details: dict[str, Any]
    """The game's own, from `BeaconServer.details`."""
    draining: bool = False
    """The server is about to close, and takes nobody new."""
    overloaded: bool = False
    """It has more work than fits in its ticks."""
    ping_ms: float = 0.0
    """The round trip, as the asker measured it."""

    @property
    def free(self) -> int:
        """The seats that a newcomer could take or reserve."""
        return 0 if self.draining else self.max_players - self.players - self.reserved


class Party(msgspec.Struct, frozen=True, eq=False):
    """A request for seats. All of it is the asker's own claim."""

    size: Annotated[int, msgspec.Meta(ge=1)]
    team: str | None = None
    token: str = ""

    def __repr__(self) -> str:
        return f"Party(size={self.size}, team={self.team!r})"


def party(size: int, team: str | None, token: str) -> Party:
    try:
        return msgspec.convert({"size": size, "team": team, "token": token}, Party)
    except msgspec.ValidationError as error:
        raise FieldError(f"cannot reserve that: {error}") from None


class Reservation(msgspec.Struct, frozen=True):
    key: str
    """Cancels the whole reservation, so the party's leader keeps it."""
    tickets: list[str]
    """One for each player, who logs in with `options={"reservation": ticket}`."""
    team: str | None
    lapses_in_s: float

    def __repr__(self) -> str:
        return f"<Reservation of {len(self.tickets)} seats, team={self.team!r}>"

    def options(self, member: int) -> dict[str, str]:
        """The `options=` for the `Client` of one member of the party, counted from 0."""
        return {TICKET_OPTION: self.tickets[member]}


class Question(msgspec.Struct, array_like=True):
    serial: Serial

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.serial}>"  # Several hold a secret.


class AskStatus(Question, tag=0):
    pass


class Reserve(Question, tag=1):
    party: Party
    secret: str


class Cancel(Question, tag=2):
    key: str


class Ask(Question, tag=3):
    name: str
    fingerprint: str
    request: Any


class Answer(msgspec.Struct, array_like=True):
    serial: Serial
    value: Any = None
    refusal: str | None = None
    failure: str | None = None
    no_room: bool = False


AnyQuestion = AskStatus | Reserve | Cancel | Ask
