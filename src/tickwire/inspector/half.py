"""The inspector's half in a game: that of a `Server`, or one match of a `MatchServer`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tickwire.inspector import figures, relevancy
from tickwire.inspector.entrance import InspectorEntrance
from tickwire.inspector.front import Front
from tickwire.inspector.readings import GameReadings
from tickwire.inspector.stopwatch import Stopwatch, time_services
from tickwire.inspector.subjects import GameSubject
from tickwire.inspector.traffic import Traffic
from tickwire.replication import Replication, view_of
from tickwire.session import Peer, Seat, ServerHalf, ServerSession
from tickwire.world import Actor, Player


class InspectorServer(ServerHalf):
    is_woken_by_messages = False

    def __init__(self, session: ServerSession, entrance: InspectorEntrance | None = None) -> None:
        self._session, self._entrance = session, entrance
        self._store = session.service(Replication).store
        self._traffic = Traffic(session.service(Replication))
        whole = entrance.overview.readings if entrance else None
        stopwatch = Stopwatch(session, whole.stopwatch if whole else None, next(entrance.numbers) if entrance else 0)
        self._readings = GameReadings(session, self._store, self._traffic, stopwatch)
        self._subject = GameSubject(session, self._store, self._readings, whole)
        self._front = entrance.front if entrance else Front(lambda match: None if match else self._subject)

    def listen(self, host: str, ports: Sequence[int], token: str | None, controls: bool) -> None:
        """On the first of `ports` that is free."""
        self._front.listen(host, ports, token, controls)

    @property
    def url(self) -> str:
        """The page's address, with the token if there is one. On a `MatchServer`, it leads to this match."""
        return self._front.url + (f"#match={self._subject.number}" if self._entrance else "")

    def explain(self, actor: Actor, player: Player) -> relevancy.Explanation:
        """Why an actor is or is not sent to a player, as of the last tick."""
        self._store.check_alive(actor, "be explained")
        self._store.handle_of(player)
        return relevancy.explain(actor, view_of(player))

    def history(self, player: Player | None = None) -> list[dict[str, Any]]:
        """A point for each second of the last five minutes: of the server, or of one player's link."""
        self._readings.keep_all()
        self._readings.catch_up()
        if player is None:
            return figures.server_history(self._readings, after_s=-1.0)
        return figures.link_history(self._readings, player.id, after_s=-1.0)

    def stats(self) -> dict[str, Any]:
        return self._subject.figures()

    @property
    def may_sleep(self) -> bool:
        return True

    def on_start(self) -> None:
        time_services(self._session)
        if self._entrance is not None:
            self._entrance.overview.matches[self._session.code] = self._subject

    def receive(self) -> None:
        if self._entrance is None:
            self._front.errands.run(self._session.guard)

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        self._session.intake.count_values(peer, channel, data)
        self._readings.reports.take(peer, data)

    def on_leave(self, seat: Seat) -> None:
        self._readings.reports.forget(seat.id)

    def on_connect(self, peer: Peer) -> None:
        self._traffic.add_peer(peer)

    def on_disconnect(self, peer: Peer) -> None:
        self._traffic.remove_peer(peer)
        self._readings.reports.emulating.discard(peer)

    def on_close(self) -> None:
        if self._entrance is None:
            self._front.close()
        else:
            self._entrance.overview.matches.pop(self._session.code, None)
