"""Sends seated players to another match. Their connections end, and their tickets are good for seats there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tickwire.errors import FieldTypeError, Refused, UsageError
from tickwire.protocol import Cause, Reason
from tickwire.replication import seat_of
from tickwire.session import NewMatch, QuickMatch, Seat
from tickwire.session.promises import Guest
from tickwire.session.tickets import digest_of
from tickwire.world import Player

if TYPE_CHECKING:
    from tickwire.matches.directory import Directory
    from tickwire.matches.match import Match

_MOVED = Reason("moved to another match", Cause.MOVED)


def seats_of(match: Match[Any], players: Sequence[Player]) -> list[Seat]:
    """With all who share a connection with them, and without those who are leaving anyway."""
    seats: dict[Seat, None] = {}
    for player in players:
        if not isinstance(player, Player):
            raise FieldTypeError(f"move takes players, not {player!r:.80}")
        if player.world is not match.world:
            raise UsageError(f"{player!r} is not in this match; call move on their own")
        if (seat := seat_of(player)) is None and player.alive:
            raise Refused(f"{player.name or 'a player'} has no connection, so cannot be moved")
        if seat is not None and seat.peer.closing is None and seat.leaving is None:
            seats.update({each: None for each in seat.peer.seats.values() if each.leaving is None})
    return list(seats)


def move(
    source: Match[Any],
    seats: Sequence[Seat],
    to: NewMatch | QuickMatch | Match[Any] | str,
    directory: Directory,
    sought: dict[str, Any] | None = None,
) -> Match[Any]:
    if not seats:
        raise Refused("there is nobody to move: they have left, or are on their way already")
    watching = sum(seat.is_spectator for seat in seats)
    origin = directory.origin_of(seats[0].peer)
    target = directory.choose(to, len(seats) - watching, watching, origin, unless=source)
    session = target.session
    until = directory.now + max(session.limits.resume_s, session.limits.login_s)
    for seat in seats:
        login, player = seat.login, seat.player
        name, data = (login.name, seat.data) if player is None else (player.name, player.data)
        party = login.party if player is None else source.party_of(player)
        guest = Guest(name, login.identity, login.is_vouched_for, seat.is_spectator, data, party)
        guest.sought = sought if target.open else None
        session.seating.promises.make((digest_of(seat.peer.ticket), seat.id), until, guest)
        seat.peer.close(_MOVED)
    session.wake()
    directory.note(target)
    return target
