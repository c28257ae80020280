"""Sends players to another match. Their connections end, and their tickets are good for seats there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from tickwire.errors import FieldTypeError, Refused, UsageError
from tickwire.protocol import Cause, Reason
from tickwire.session import NewMatch, QuickMatch, Seat
from tickwire.session.absentees import Absentee
from tickwire.session.promises import Guest, longest_silence_s
from tickwire.session.tickets import digest_of
from tickwire.world import Player

if TYPE_CHECKING:
    from tickwire.matches.directory import Directory
    from tickwire.matches.match import Match

Traveller = Seat | Absentee | Guest
"""Someone who is seated, is away since a restart, or has not arrived yet."""
MOVED = Reason("moved to another match", Cause.MOVED)


def everyone_in(match: Match[Any], even_lapsed: bool = False) -> list[Traveller]:
    """But for those who are leaving anyway, and those whose seats are no longer held since a restart."""
    seating = match.session.seating
    seats = [*seating.seats.values(), *seating.spectators.values()]
    return [
        *(seat for seat in seats if seat.peer.closing is None and seat.leaving is None),
        *(
            absentee
            for id, absentee in seating.absentees.by_id.items()
            if id not in seating.seats and (even_lapsed or seating.holds(id))
        ),
        *seating.promises.guests,
    ]


def travellers_for(match: Match[Any], players: Sequence[Player]) -> list[Traveller]:
    """With all who share a connection with them."""
    for player in players:
        if not isinstance(player, Player):
            raise FieldTypeError(f"move takes players, not {player!r:.80}")
        if player.world is not match.world:
            raise UsageError(f"{player!r} is not in this match; call move on their own")
    everyone, ids = everyone_in(match, even_lapsed=True), {player.id for player in players}
    tickets = {_ticket_of(each) for each in everyone if each.id in ids}
    return [each for each in everyone if _ticket_of(each) in tickets]


def _ticket_of(traveller: Traveller) -> bytes:
    return digest_of(traveller.peer.ticket) if isinstance(traveller, Seat) else traveller.ticket


def as_guest(traveller: Traveller, match: Match[Any]) -> Guest:
    if isinstance(traveller, Guest):
        return traveller
    ticket, player = _ticket_of(traveller), traveller.player
    if isinstance(traveller, Absentee):
        known = [traveller.identity], traveller.is_vouched_for
        return Guest(
            ticket, [traveller.id], "", *known, False, None, match.party_of(player), id=player.id, player=player
        )
    login, player = traveller.login, player or (traveller.absentee and traveller.absentee.player)
    return Guest(
        ticket,
        [traveller.id, *([] if player else login.former_ids)],
        login.name,
        [login.identity, login.claimed],
        login.is_vouched_for,
        traveller.is_spectator,
        traveller.data,
        match.party_of(player) if player else login.party,
        is_awaited=login.is_awaited,
        id=traveller.id,
        heard_at=traveller.peer.connection.heard_at,
        player=player or None,
    )


def move(
    source: Match[Any],
    travellers: Sequence[Traveller],
    to: NewMatch | QuickMatch | Match[Any] | str,
    directory: Directory,
    sought: dict[str, Any] | None = None,
) -> tuple[Match[Any], dict[int, int]]:
    """Return where they go, and their ids there by those that they had."""
    if not travellers:
        raise Refused("there is nobody to move: they have left, are on their way already, or are stand-ins")
    guests = [as_guest(each, source) for each in travellers]
    watching = sum(guest.is_spectator for guest in guests)
    if isinstance(to, NewMatch) and to.private is None:
        to = NewMatch(private=source.private, settings=to.settings, map=to.map)
    target = directory.choose(to, len(guests) - watching, watching, directory.founder_of(source), unless=source)
    session, old_ids = target.session, [guest.id for guest in guests]
    until = directory.now + longest_silence_s(session.limits)
    for traveller, guest in zip(travellers, guests, strict=True):
        guest.sought, guest.is_moving = sought if target.open else None, True
        guest.id, guest.is_awaited = session.seating.new_id(), sought is None
        if isinstance(traveller, Guest):
            source.session.seating.promises.withdraw(traveller)
        else:
            _send_off(traveller, source, partial(session.seating.promises.withdraw, guest))
        session.seating.promises.make(guest, until)
    directory.note_move(source, target)
    return target, {id: guest.id for id, guest in zip(old_ids, guests, strict=True)}


def _send_off(traveller: Seat | Absentee, source: Match[Any], cancel: Callable[[], None]) -> None:
    seating = source.session.seating
    if isinstance(traveller, Seat):
        traveller.peer.close(MOVED)
        traveller.cancel_move = cancel
    if (absentee := seating.absentees.by_id.get(traveller.id)) is not None:
        seating.absentees.dismiss(absentee, MOVED)
        absentee.player.kick()
        absentee.cancel_move = cancel
