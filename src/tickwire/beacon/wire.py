"""What a beacon asks and is told. Each question has a serial number, which its answer repeats."""

from typing import Annotated, Any

import msgspec

from tickwire.errors import ConfigError, FieldError, Refused
from tickwire.protocol import ChannelSpec
from tickwire.session import NewMatch, QuickMatch
from tickwire.session.control import Code
from tickwire.session.credentials import TICKET_OPTION
from tickwire.session.wishes import wish_of

CHANNEL = ChannelSpec("beacon", before_login=True)
QUESTIONS_PER_S = 20
QUESTION_BURST = 100
MAX_UNANSWERED = 100
MAX_PAGE_MATCHES = 50

Serial = Annotated[int, msgspec.Meta(ge=0)]


class NoRoom(Refused):
    """The party does not fit now. Another server, or this one later, may take it."""


class Status(msgspec.Struct, frozen=True):
    """Of one match or, where `matches` is not None, of a whole `MatchServer`, whose seats are then totals."""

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
    version: str = ""
    """The game's."""
    open: bool = True
    """Whether the match takes newcomers."""
    code: str = ""
    """For one of many matches."""
    matches: int | None = None
    """How many a `MatchServer` runs, private ones included."""
    max_matches: int | None = None
    barred: int = 0
    """A `MatchServer`'s empty seats in matches that are private or not open."""

    @property
    def free(self) -> int:
        """The seats that a newcomer could take or reserve, with those of matches that have yet to start."""
        return 0 if self.draining or not self.open else self.max_players - self.players - self.reserved - self.barred

    @property
    def room(self) -> int:
        """How many more matches could start."""
        return 0 if self.draining else max((self.max_matches or 0) - (self.matches or 0), 0)


class Listing(msgspec.Struct, frozen=True):
    """A public match. Its `settings` may be a stranger's own claim."""

    code: str
    name: str
    players: int
    free: int
    """The seats that a newcomer could take."""
    open: bool
    spectators: int
    map: str
    settings: dict[str, Any]
    details: dict[str, Any]


class Page(msgspec.Struct, frozen=True):
    matches: list[Listing]
    """In the order of their codes. It may be short, or empty, although more follow."""
    next: str | None
    """The `after=` for the next page, or None after the last."""


class Load(msgspec.Struct, frozen=True):
    """What a matchmaker needs to choose between servers that have many matches."""

    status: Status
    serial: int
    """Higher in each answer, so that the newer of two is known."""
    settings: dict[str, Any]
    """Those of a match that asks for no others."""
    vacancies: list[tuple[dict[str, Any], str, int]]
    """For each kind of open public match: its settings, its map, and the most seats that are free in one."""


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
    """Seats that are held for a party. However requests and logins race, each goes only to the holder of its ticket.

    - A ticket seats one player. After a restart, that player can show it again with the same name and token.
    - If `Game.on_login` refuses the login, the ticket stays good.
    - A ticket that was used, has lapsed or was cancelled is refused with those words, even when the server is full.
    - A ticket gets its holder in even after the game has set `match.open = False`.
    - A ticket does not reveal the `key`.
    - A rematch, by `match.move_all(NewMatch())`, takes along the reservations, the tickets and everyone's team.
    """

    key: str
    """Cancels the whole reservation, so the party's leader keeps it."""
    tickets: list[str]
    """One for each player, who logs in with `options={"reservation": ticket}`."""
    team: str | None
    lapses_in_s: float
    code: str = ""
    """The match's, on a server that has many. A ticket leads there by itself."""

    def __repr__(self) -> str:
        return f"<Reservation of {len(self.tickets)} seats, team={self.team!r}>"

    def options(self, member: int) -> dict[str, str]:
        """The `options=` for the `Client` of one member of the party, counted from 0."""
        return {TICKET_OPTION: self.tickets[member]}


def with_code(code: str, secret: bytes) -> str:
    """A ticket or a key, which names its match."""
    return f"{code}-{secret.hex()}" if code else secret.hex()


def code_in(text: object) -> str:
    return text.rpartition("-")[0] if isinstance(text, str) else ""


def without_code(text: object) -> bytes:
    try:
        return bytes.fromhex(text.rpartition("-")[2]) if isinstance(text, str) else b""
    except ValueError:
        return b""


class Where(msgspec.Struct, frozen=True, omit_defaults=True):
    """Which match a reservation is for. With nothing set, any."""

    code: Code | None = None
    is_new: bool = False
    is_private: bool = False
    settings: dict[str, Any] = {}
    map: str | None = None


def where(match: NewMatch | QuickMatch | None, code: str | None) -> Where:
    if not isinstance(match, NewMatch | QuickMatch) or code is not None:
        return Where(wish_of(match, code, False).code)  # It says what is wrong with them.
    if not isinstance(match.map, str | None):
        raise ConfigError(f"a map's name must be a str, not {match.map!r:.80}")
    if isinstance(match, NewMatch):
        return Where(None, True, bool(match.private), dict(match.settings), match.map)
    if match.party:
        raise ConfigError("a reservation is for a whole party already; give its size, and leave out party=")
    return Where(settings=dict(match.settings), map=match.map)


class Question(msgspec.Struct, array_like=True):
    serial: Serial

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.serial}>"  # Several hold a secret.


class AskStatus(Question, tag=0):
    pass


class Reserve(Question, tag=1):
    party: Party
    secret: str
    where: Where = Where()


class Cancel(Question, tag=2):
    key: str


class Ask(Question, tag=3):
    name: str
    fingerprint: str
    request: Any


class ListMatches(Question, tag=4):
    settings: dict[str, Any]
    only_free: bool
    after: Code
    limit: Annotated[int, msgspec.Meta(ge=1, le=MAX_PAGE_MATCHES)]


class AskLoad(Question, tag=5):
    secret: str


class Answer(msgspec.Struct, array_like=True):
    serial: Serial
    value: Any = None
    refusal: str | None = None
    failure: str | None = None
    no_room: bool = False


AnyQuestion = AskStatus | Reserve | Cancel | Ask | ListMatches | AskLoad
