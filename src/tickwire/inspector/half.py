"""The inspector's half on the server."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tickwire.errors import UsageError
from tickwire.inspector import figures, relevancy
from tickwire.inspector.errands import Errands
from tickwire.inspector.readings import Readings
from tickwire.inspector.traffic import Traffic
from tickwire.replication import Replication, view_of
from tickwire.session import Peer, ServerHalf, ServerSession
from tickwire.world import Actor, Player

if TYPE_CHECKING:
    from tickwire.inspector.web import Site


class InspectorServer(ServerHalf):
    def __init__(self, session: ServerSession) -> None:
        self._session = session
        self._store = session.service(Replication).store
        self._traffic = Traffic(session.service(Replication))
        self._readings = Readings(session, self._store, self._traffic)
        self._errands = Errands()
        self._site: Site | None = None

    def listen(self, host: str, ports: Sequence[int], token: str | None, controls: bool) -> None:
        """On the first of `ports` that is free."""
        # Imported here, so that a server with no page loads no web server.
        from tickwire.inspector.api import Api
        from tickwire.inspector.web import Site

        api = Api(self._session, self._store, self._readings, self._errands, controls)
        self._site = Site(host, ports, token, api.answer)

    @property
    def url(self) -> str:
        """The page's address, with the token if there is one."""
        if self._site is None:
            raise UsageError("this inspector has no page, because it was made with serve=False")
        return self._site.url

    def explain(self, actor: Actor, player: Player) -> relevancy.Explanation:
        """Why an actor is or is not sent to a player, as of the last tick."""
        self._store.check_alive(actor, "be explained")
        self._store.handle_of(player)
        return relevancy.explain(actor, view_of(player))

    def history(self, player: Player | None = None) -> list[dict[str, Any]]:
        """A point for each second of the last five minutes: of the server, or of one player's link."""
        if player is None:
            return figures.server_history(self._readings, after_s=-1.0)
        return figures.link_history(self._readings, player.id, after_s=-1.0)

    def stats(self) -> dict[str, Any]:
        return figures.current(self._session, self._store, self._readings)

    def receive(self) -> None:
        self._errands.run()

    def input(self) -> None:
        self._readings.on_tick()

    def on_connect(self, peer: Peer) -> None:
        self._traffic.add_peer(peer)

    def on_disconnect(self, peer: Peer) -> None:
        self._traffic.remove_peer(peer)

    def on_close(self) -> None:
        self._errands.close()
        if self._site is not None:
            self._site.close()
