"""Which seats are promised, and to which team everyone belongs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tickwire.beacon.wire import NoRoom, Party, Reservation, with_code, without_code
from tickwire.errors import Refused, SaveError
from tickwire.protocol import Reason
from tickwire.session import ServerSession, Tickets

SMALL_PARTY = 4
FOREIGN_TICKET = "the reservation is not from this server, or its match has ended"


@dataclass(eq=False)
class Booking:
    party: Party
    team: str | None
    lapses_at: float
    stranger: str | None
    """Where it came from, if nothing but that is known of who made it."""
    key: bytes = field(default=b"", repr=False)
    unclaimed: list[Place] = field(default_factory=list)


@dataclass(eq=False)
class Place:
    """One reserved seat. Its ticket stays known while its player is seated, for a restart with the same login."""

    booking: Booking
    ticket: bytes = field(default=b"", repr=False)
    player_id: int | None = None


class Ledger:
    """The server's one thread makes every change, and each is checked and made in one step, so none can race."""

    def __init__(self, session: ServerSession, teams: Mapping[str, int], held: Counter[str | None]) -> None:
        """`held` counts the unclaimed seats by stranger, and is shared by all the matches of a server."""
        self._code, self._held = session.code, held
        self._seating, self._max_players, self._teams = session.seating, session.blueprint.max_players, teams
        entropy = session.platform.entropy
        self._keys: Tickets[Booking] = Tickets(entropy)
        self._tickets: Tickets[Place] = Tickets(entropy)
        self._bookings: list[Booking] = []
        self._claimed: dict[int, Place] = {}
        self.team_by_player: dict[int, str | None] = {}

    @property
    def reserved(self) -> int:
        return sum(len(booking.unclaimed) for booking in self._bookings)

    @property
    def free(self) -> int:
        return max(self._max_players - self._seating.taken - self.reserved, 0)

    def free_by_team(self) -> dict[str, int]:
        taken = Counter(team for id, team in self.team_by_player.items() if self._seating.holds(id))
        for booking in self._bookings:
            taken[booking.team] += len(booking.unclaimed)
        return {team: max(size - taken[team], 0) for team, size in self._teams.items()}

    def _emptiest_team(self) -> str | None:
        free = self.free_by_team()
        return max(free, key=free.__getitem__, default=None)

    def move(self, player_id: int, team: str) -> None:
        if self.team_by_player.get(player_id, team) != team:
            check_possible(Party(1, team), self._teams, self._max_players)
            self._check_team(team, 1)
            self.team_by_player[player_id] = team

    def _check_team(self, team: str, size: int) -> None:
        if size > (free := self.free_by_team()[team]):
            raise NoRoom(f"team {team} has room for {free}, not {size}")

    def _check_share(self, stranger: str, size: int) -> None:
        """A stranger may hold half of the seats, or a small party's, but never all."""
        share = max(self._max_players // 2, min(SMALL_PARTY, self._max_players - 1))
        held = self._held[stranger]
        if held + size > share:
            raise (Refused if size > share else NoRoom)(
                f"one address may hold {share} reserved seats, not {held + size}, "
                "unless the server has a reserve_secret or an on_reserve"
            )

    def reserve(self, party: Party, now: float, lapse_s: float, stranger: str | None = None) -> Reservation:
        """All the seats, on one team, or `Refused` and none."""
        check_possible(party, self._teams, self._max_players)
        if party.size > self.free:
            raise NoRoom(f"the {'match' if self._code else 'server'} has room for {self.free}, not {party.size}")
        team = self._emptiest_team() if party.team is None else party.team
        if team is not None:
            self._check_team(team, party.size)
        if stranger is not None:
            self._check_share(stranger, party.size)
        booking = Booking(party, team, now + lapse_s, stranger)
        booking.key = self._keys.issue(booking)
        booking.unclaimed = [Place(booking) for _ in range(party.size)]
        for place in booking.unclaimed:
            place.ticket = self._tickets.issue(place)
        self._bookings.append(booking)
        self._tally(booking, party.size)
        tickets = [with_code(self._code, place.ticket) for place in booking.unclaimed]
        return Reservation(with_code(self._code, booking.key), tickets, team, lapse_s, self._code)

    def _tally(self, booking: Booking, seats: int) -> None:
        self._held[booking.stranger] += seats
        if not self._held[booking.stranger]:
            del self._held[booking.stranger]

    def close(self) -> None:
        """Its seats no longer count for the server. It keeps them, for a last save."""
        for booking in self._bookings:
            self._tally(booking, -len(booking.unclaimed))
        self._held = Counter()

    def cancel(self, key: str) -> int:
        """Return how many seats that freed."""
        booking = self._keys.find(without_code(key))
        return 0 if booking is None else self._release(booking, "the reservation was cancelled")

    def lapse(self, now: float) -> int:
        lapsed = [booking for booking in self._bookings if now >= booking.lapses_at]
        return sum(self._release(booking, "the reservation has lapsed") for booking in lapsed)

    def _release(self, booking: Booking, why: str = "") -> int:
        self._bookings.remove(booking)
        self._tally(booking, -len(booking.unclaimed))
        self._keys.revoke(booking.key)
        for place in booking.unclaimed:
            self._tickets.revoke(place.ticket, Reason(why))
        return len(booking.unclaimed)

    def find(self, ticket: object) -> Place | None:
        return self._tickets.find(without_code(ticket))

    def claim(self, ticket: object) -> Place:
        """As `find`, but it raises `Refused` with what has become of a ticket that is no longer good."""
        place = self.find(ticket)
        if place is not None and place.player_id is not None and self._is_gone(place.player_id):
            self.unseat(place.player_id)
            place = None
        if place is None:
            raise Refused(self._tickets.why_revoked(without_code(ticket)) or FOREIGN_TICKET)
        return place

    def seat(self, player_id: int, place: Place | None) -> None:
        """A player sat down, or came back with a new login. Without a place, a newcomer joins the emptiest team."""
        if place is None or place.player_id is not None:
            self.team_by_player.setdefault(player_id, self._emptiest_team())
            return
        self.unseat(player_id)
        booking, place.player_id = place.booking, player_id
        self._claimed[player_id], self.team_by_player[player_id] = place, booking.team
        booking.unclaimed.remove(place)
        self._tally(booking, -1)
        if not booking.unclaimed:
            self._release(booking)

    def unseat(self, player_id: int) -> None:
        self.team_by_player.pop(player_id, None)
        if player_id in self._claimed:
            why = "the reservation's ticket has been used, and lapsed when its player left"
            self._tickets.revoke(self._claimed.pop(player_id).ticket, Reason(why))

    def forget_the_gone(self) -> None:
        for id in list(filter(self._is_gone, self.team_by_player)):
            self.unseat(id)

    def hand_over(self, heir: Ledger, ids: Mapping[int, int], now: float) -> None:
        """To a rematch: the teams, the tickets of those who go, and the seats that are not claimed yet."""
        state = self.save(now)
        state["teams"] = {ids[id]: team for id, team in state["teams"].items() if id in ids}
        for saved in state["reservations"]:
            kept = (each for each in saved["tickets"] if each["player"] is None or each["player"] in ids)
            saved["tickets"] = [each | {"player": ids.get(each["player"])} for each in kept]
        heir.restore(state, now)
        for booking in list(self._bookings):
            self._release(booking, "the reservation has moved to a rematch")

    def party_of(self, player_id: int) -> Party | None:
        return self._claimed[player_id].booking.party if player_id in self._claimed else None

    def _is_gone(self, player_id: int) -> bool:
        """One who never arrives from a save or another match has no seat to leave."""
        return not self._seating.knows(player_id)

    def save(self, now: float) -> dict[str, Any]:
        places = {booking: list(booking.unclaimed) for booking in self._bookings}
        for id, place in self._claimed.items():
            if not self._is_gone(id):
                places.setdefault(place.booking, []).append(place)
        return {
            "teams": {id: team for id, team in self.team_by_player.items() if team and not self._is_gone(id)},
            "reservations": [
                {
                    "key": booking.key,
                    "party": {"size": booking.party.size, "team": booking.party.team, "token": booking.party.token},
                    "team": booking.team,
                    "lapses_in_s": booking.lapses_at - now,
                    "stranger": booking.stranger,
                    "tickets": [{"ticket": place.ticket, "player": place.player_id} for place in its],
                }
                for booking, its in places.items()
            ],
        }

    def restore(self, state: Mapping[str, Any], now: float) -> None:
        self.team_by_player |= {id: team for id, team in state.get("teams", {}).items() if not self._is_gone(id)}
        teams = set(self.team_by_player.values())
        for saved in state.get("reservations", ()):
            lapses_at = now + saved["lapses_in_s"]
            booking = Booking(Party(**saved["party"]), saved["team"], lapses_at, saved["stranger"], saved["key"])
            teams.add(booking.team)
            for each in saved["tickets"]:
                place = Place(booking, each["ticket"])
                self._tickets.issue(place, place.ticket)
                # One who was still loading the map of a `Server` is not in its save, and shows the ticket again.
                if each["player"] is None or self._is_gone(each["player"]):
                    booking.unclaimed.append(place)
                else:
                    place.player_id, self._claimed[each["player"]] = each["player"], place
                    self.team_by_player.setdefault(each["player"], None)
            if booking.unclaimed:
                self._keys.issue(booking, booking.key)
                self._bookings.append(booking)
                self._tally(booking, len(booking.unclaimed))
        if unknown := [team for team in teams if team is not None and team not in self._teams]:
            raise SaveError(f"the save has the team {min(unknown)!r:.80}, which is not in Beacon(teams=)")


def check_possible(party: Party, teams: Mapping[str, int], max_players: int) -> None:
    """Raise `Refused` if it would not fit even in an empty match."""
    if party.team is not None and party.team not in teams:
        raise Refused(f"there is no team {party.team!r:.80}; the teams are {', '.join(teams) or 'none'}")
    team_size = max(teams.values(), default=max_players) if party.team is None else teams[party.team]
    if party.size > (largest := min(team_size, max_players)):
        raise Refused(f"a party can be at most {largest}, not {party.size}")
