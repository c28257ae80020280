"""The beacon of one match. It keeps reserved seats from everyone without their ticket."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tickwire.beacon import wire
from tickwire.beacon.answering import Answering, Work
from tickwire.beacon.ledger import Ledger
from tickwire.errors import Refused, SaveError, refuse_false
from tickwire.session import Login, Peer, Seat, ServerSession
from tickwire.session.callbacks import is_the_games
from tickwire.session.credentials import TICKET_OPTION
from tickwire.session.promises import Guest
from tickwire.session.reception import has_settings
from tickwire.transport.hosts import origin_of

if TYPE_CHECKING:
    from tickwire.beacon.service import Beacon

TICKET_NEEDED = "this server takes only players with a reservation"
_USED = "the reservation's ticket has been used"


class BeaconServer(Answering):
    """`game.service(Beacon)`. A `MatchServer`'s own `service(Beacon)` has all but what concerns a player.

    The whole server's `on_reserve` is asked for each match that has none.
    """

    def __init__(self, session: ServerSession, settings: Beacon, entrance: Answering | None = None) -> None:
        super().__init__(session, settings, entrance)
        self._ledger = Ledger(session, settings.teams, self._held)
        self._saved: dict[str, Any] = {}

    @property
    def status(self) -> wire.Status:
        session, ledger = self._session, self._ledger
        return wire.Status(
            name=self.name,
            game=session.blueprint.name,
            map=session.map_name,
            players=session.seating.taken,
            max_players=session.blueprint.max_players,
            reserved=ledger.reserved,
            teams={team: min(free, ledger.free) for team, free in ledger.free_by_team().items()},
            details=self.details,
            draining=self._whole._draining,
            overloaded=self._whole.overloaded,
            version=session.blueprint.version,
            open=session.seating.is_open,
            code=session.code and session.whole_code,
        )

    @property
    def reserved(self) -> int:
        """Seats that are promised and not yet claimed."""
        return self._ledger.reserved

    @property
    def held_seats(self) -> int:
        return self._ledger.reserved

    @property
    def may_sleep(self) -> bool:
        return not (self._pending or self._ledger.reserved)

    def reserve(self, size: int = 1, team: str | None = None, token: str = "") -> wire.Reservation:
        """Reserve from the server's own code, even if the match is not open. Raises `Refused` if there is no room."""
        return self._reserve(wire.party(size, team, token))

    def _reserve(self, party: wire.Party, stranger: str | None = None) -> wire.Reservation:
        self._check_running()
        if self._session.closed:
            raise wire.NoRoom("the match has ended")
        self._session.wake()
        return self._ledger.reserve(party, self._session.now, self._settings.lapse_s, stranger)

    def _begin_reserving(self, peer: Peer, question: wire.Reserve) -> Work:
        self._check_asker(question)
        session, where = self._session, question.where
        if where.is_new or where.code is not None:
            raise Refused("this is the beacon of a single match, which neither starts nor finds another")
        if not has_settings(session.settings, where.settings) or where.map not in (None, session.map_name):
            raise wire.NoRoom("this server's match has other settings")
        return self._vet(peer, question.party)

    def _vet(self, peer: Peer, party: wire.Party, is_invited: bool = False) -> Work:
        """For an asker who has passed `_check_asker`."""
        on_reserve = self._whole.on_reserve if self.on_reserve is None else self.on_reserve
        is_stranger = on_reserve is None and self.secret is None
        if is_stranger and self._session.checks_logins:
            raise Refused(
                "this server checks who logs in, so a stranger cannot reserve seats; "
                "it needs a reserve_secret or an on_reserve"
            )

        def finish(verdict: object) -> wire.Reservation:
            refuse_false(verdict, "on_reserve")
            if not (is_invited or self._session.seating.is_open):
                raise wire.NoRoom("the match takes no more players")
            return self._reserve(party, str(origin_of(peer.connection.path.address)) if is_stranger else None)

        return Work(None if on_reserve is None else on_reserve(party), finish)

    def _cancel(self, key: str) -> int:
        self._session.wake()
        return self._ledger.cancel(key)

    def team_of(self, player: Any) -> str | None:
        """The reserved team; for a player who came without a ticket, the one that had the most room."""
        return self._ledger.team_by_player.get(player.id)

    def party_of(self, player: Any) -> wire.Party | None:
        """The same object for all who reserved together, and None for a player who came without a ticket."""
        return self._ledger.party_of(player.id)

    def move(self, player: Any, team: str) -> None:
        """Change a player's team. Raises `Refused` if its seats are taken or promised."""
        self._ledger.move(player.id, team)

    def save(self) -> dict[str, Any] | None:
        """None if it has nothing to keep, so that a game which declares no beacon can be restored without one."""
        state = self._ledger.save(self._session.now) | {
            "name": None if self._name == self._given.get("name", self._session.blueprint.name) else self._name,
            "secret": None if self._secret == self._given.get("secret") else self._secret,
            "details": self.details,
            "handlers": [{"request": cls, "handler": f} for cls, f in self._handlers.values() if is_the_games(f)],
        }
        state = {name: value for name, value in state.items() if value}
        if self.on_reserve is not None and is_the_games(self.on_reserve):
            state["on_reserve"] = self.on_reserve
        return state or None

    def restore(self, state: dict[str, Any] | None) -> None:
        if state is None:
            return
        self._saved = state
        self._name, self.secret = state.get("name", self._name), state.get("secret")
        self.details, self.on_reserve = state.get("details", {}), state.get("on_reserve")
        if "on_reserve" in state and self.on_reserve is None:
            raise SaveError("the beacon's on_reserve cannot be restored, and without it anyone could reserve")
        for each in state.get("handlers", ()):
            self.answer(each["request"], each["handler"])

    def on_start(self) -> None:
        # Not in `restore`, since the ledger must know who is on their way here, which a later half restores.
        self._ledger.restore(self._saved, self._session.now)
        self._saved = {}

    def on_login(self, login: Login) -> None:
        ticket = login.options.get(TICKET_OPTION)
        if ticket is None:
            if self._settings.reservation_required:
                raise Refused(TICKET_NEEDED)
            return
        place = self._ledger.claim(ticket)
        # A player who restarts may show the same ticket, and is then known by the identity of their login.
        seat = self._session.seats.get(place.player_id or 0)
        if seat is not None and seat.login.identity is None:
            raise Refused(_USED)
        login.former_id = place.player_id or 0
        login.is_invited = True  # The seat is theirs, even if the match has shut its door since.

    def reserved_seats(self, login: Login) -> int:
        ticket = login.options.get(TICKET_OPTION)
        if ticket is None:
            return self._ledger.reserved
        # It may have been used, or have lapsed, while the game was deciding.
        if (player_id := self._ledger.claim(ticket).player_id) is not None:
            if login.absentee is None or login.absentee.id != player_id:
                raise Refused(_USED)
            return self._ledger.reserved
        return self._ledger.reserved - 1

    def on_seat(self, seat: Seat) -> None:
        self._ledger.seat(seat.id, self._ledger.find(seat.login.options.get(TICKET_OPTION)))

    on_resume = on_seat

    def on_leave(self, seat: Seat) -> None:
        self._ledger.forget_the_gone()

    def on_no_show(self, guest: Guest) -> None:
        self._ledger.forget_the_gone()
        self._ledger.seat(guest.id, None)

    def on_rematch(self, heir: ServerSession, ids: Mapping[int, int]) -> None:
        self._ledger.hand_over(heir.service(type(self._settings))._ledger, ids, self._session.now)

    def receive(self) -> None:
        self._counts["lapsed"] += self._ledger.lapse(self._session.now)
        super().receive()

    def on_close(self) -> None:
        self._ledger.close()
