"""The settings of a game's beacon."""

from __future__ import annotations

import math
from collections.abc import Mapping

from tickwire.beacon.entrance import EntranceBeacon
from tickwire.beacon.server import BeaconServer
from tickwire.beacon.wire import CHANNEL
from tickwire.errors import DeclarationError
from tickwire.session import Blueprint, ClientHalf, ServerHalf, ServerSession, Service


class Beacon(Service[BeaconServer, ClientHalf]):
    """Declare it on the game, or give it to the server. Players' clients work with or without it.

    `teams` gives the seats of each team, which must add up to at least `max_players`. Unclaimed seats are held for
    `lapse_s`. With `reservations=False`, only the server's own code can reserve. With `reservation_required`, a login
    without a good ticket is refused, and starts no match.

    A save holds the teams, the reservations with their tickets and the time that they have left, `name`, `details`,
    `secret`, `on_reserve` and the handlers of requests. The last two must be methods or top-level functions, and a
    lambda is a `SaveError`. While their seats are held, players who have not come back count in `players` and in their
    teams. A `MatchServer` saves the beacon of each match, but not that of the whole server.
    """

    name = "beacon"
    channels = (CHANNEL,)
    optional = True

    def __init__(
        self,
        *,
        teams: Mapping[str, int] | None = None,
        lapse_s: float = 45.0,
        reservations: bool = True,
        reservation_required: bool = False,
    ) -> None:
        """`teams` gives each team's seats. Without `reservations`, only the server's own code can reserve.

        With `reservation_required`, nobody gets in without a ticket.
        """
        if teams is not None and not (
            isinstance(teams, Mapping) and all(type(t) is str and type(n) is int and n > 0 for t, n in teams.items())
        ):
            raise DeclarationError(f'Beacon(teams=) takes seats by name, as in {{"red": 8, "blue": 8}}, not {teams!r}')
        if not isinstance(lapse_s, (int, float)) or not 0 < lapse_s < math.inf:
            raise DeclarationError(f"Beacon(lapse_s=) must be a positive number of seconds, not {lapse_s!r}")
        self.teams, self.lapse_s = dict(teams or {}), lapse_s
        self.reservations, self.reservation_required = reservations, reservation_required

    def check(self, blueprint: Blueprint) -> None:
        seats, max_players = sum(self.teams.values()), blueprint.max_players
        if self.teams and seats < max_players:
            raise DeclarationError(f"the teams have {seats} seats, but max_players is {max_players}; make them agree")

    def server(self, session: ServerSession) -> BeaconServer:
        self.check(session.blueprint)  # One that was given to the Server has not been checked with the game.
        return BeaconServer(session, self, session.endpoint.entrance.service(Beacon) if session.code else None)

    def entrance(self, session: ServerSession) -> ServerHalf:
        self.check(session.blueprint)
        return EntranceBeacon(session, self)
