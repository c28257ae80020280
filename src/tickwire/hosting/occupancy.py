"""Who is on a server, whether it runs one match or many. Each function takes the entrance session."""

from __future__ import annotations

from collections.abc import Iterable

from tickwire.beacon import Beacon, BeaconServer
from tickwire.errors import UsageError
from tickwire.matches import Matchmaking
from tickwire.session import ServerSession


def beacon_of(session: ServerSession) -> BeaconServer | None:
    try:
        return session.service(Beacon)
    except UsageError:
        return None


def matches_of(session: ServerSession) -> Iterable[ServerSession]:
    return (session,) if session.usher is None else session.endpoint.matches


def players_of(session: ServerSession) -> int:
    """With those who are on their way from one match to another."""
    return sum(
        len(match.seats) + sum(not guest.is_spectator for guest in match.seating.promises.guests)
        for match in matches_of(session)
    )


def expects_players(session: ServerSession, beacon: BeaconServer | None) -> bool:
    """Whether a seat is reserved, or someone waits for a match."""
    is_queueing = session.usher is not None and session.service(Matchmaking).stats()["queued"]
    return bool(is_queueing or (beacon and beacon.reserved))
