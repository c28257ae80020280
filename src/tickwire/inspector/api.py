"""What each of the inspector's addresses answers."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np

from tickwire.errors import MissingDependencyError, TickwireError
from tickwire.inspector import figures, metrics, page, relevancy, worldmap
from tickwire.inspector.access import RequestError
from tickwire.inspector.errands import Errands, UnansweredError
from tickwire.inspector.readings import Readings
from tickwire.inspector.web import Request, Response, failure
from tickwire.logs import get_logger
from tickwire.replication import view_of
from tickwire.replication.server.view import PlayerView
from tickwire.session import ServerSession
from tickwire.transport import Network
from tickwire.world import ServerStore

_log = get_logger("tickwire.inspector")
_SETTINGS = [name for name in Network.__dataclass_fields__ if not name.endswith("_trace")]


class Impairment(msgspec.Struct, forbid_unknown_fields=True):
    player: int
    network: str | dict[str, float | None] | None
    """A profile's name, the figures of a `Network`, or null to heal the link."""


def _plain(value: object) -> object:
    """One odd value in a service's stats must not blank the page."""
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else str(value)


_encode = msgspec.json.Encoder(enc_hook=_plain).encode


class Api:
    """`answer` runs on a connection's thread. It touches the game only inside an errand, which returns bytes."""

    def __init__(
        self, session: ServerSession, store: ServerStore, readings: Readings, errands: Errands, controls: bool
    ) -> None:
        self._session, self._store, self._readings, self._errands = session, store, readings, errands
        self._controls = controls
        self._routes: dict[tuple[str, str], Callable[[Request], Response]] = {
            ("GET", "/"): lambda request: page.response(),
            ("GET", "/metrics"): self._metrics,
            ("GET", "/api/stats"): lambda request: self._json(lambda: self._session.stats),
            ("GET", "/api/view"): self._view,
            ("POST", "/api/impair"): self._impair,
        }

    def answer(self, request: Request) -> Response:
        route = self._routes.get((request.method, request.path))
        if route is None:
            return failure(404, f"there are only {', '.join(' '.join(key) for key in self._routes)}")
        try:
            return route(request)
        except UnansweredError as error:
            return failure(503, str(error), stack=error.stack)
        except MissingDependencyError as error:
            return failure(501, str(error))

    def _json(self, errand: Callable[[], object]) -> Response:
        return Response(self._errands.ask(lambda: _encode(errand())))

    def _metrics(self, request: Request) -> Response:
        return Response(*metrics.render(msgspec.json.decode(self._json(lambda: self._session.stats).body)))

    def _view(self, request: Request) -> Response:
        """All that the page shows, with the history after the time that it has already."""
        after_s, player_id, actor_id = (_number(request, name) for name in ("after", "player", "actor"))
        return self._json(lambda: self._look(after_s, int(player_id), int(actor_id)))

    def _look(self, after_s: float, player_id: int, actor_id: int) -> dict[str, Any]:
        player, actor = self._player(player_id), self._store.actors.get(actor_id)
        return {
            "stats": self._session.stats,
            "run": self._session.public_key.hex()[:8] + f"{self._session.started_at:.3f}",
            "controls": self._controls,
            "history": figures.server_history(self._readings, after_s),
            "link_history": figures.link_history(self._readings, player_id, after_s) if player else [],
            "map": worldmap.draw(self._store, player),
            "explanation": relevancy.explain(actor, player) if actor is not None and player else None,
        }

    def _player(self, player_id: int) -> PlayerView | None:
        player = self._store.players.get(player_id)
        return None if player is None else view_of(player)

    def _impair(self, request: Request) -> Response:
        if not self._controls:
            raise RequestError(403, "this inspector is read-only: it was made with controls=False")
        try:
            wish = msgspec.json.decode(request.body, type=Impairment)
            network = _network(wish.network)
            return self._json(lambda: self._set_network(wish, network))
        except (msgspec.DecodeError, UnicodeDecodeError, TickwireError) as error:
            raise RequestError(400, str(error)) from None

    def _set_network(self, wish: Impairment, network: Network | None) -> Impairment:
        if (player := self._player(wish.player)) is None:
            raise RequestError(404, f"there is no player {wish.player}")
        player.player.network = network
        _log.warning(
            "the inspector set the link of player %d (%.64r) to %s", wish.player, player.player.name, wish.network
        )
        return wish


def _number(request: Request, name: str) -> float:
    text = request.query.get(name, "0")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise RequestError(400, f"{name}= must be a number, not {text!r}")
    return number


def _network(wish: str | dict[str, Any] | None) -> Network | None:
    # Not `Network.parse`, which would open any file that a request names.
    if wish is None or isinstance(wish, str):
        return None if wish is None else Network.named(wish)
    if unknown := wish.keys() - _SETTINGS:
        raise RequestError(400, f"a network has no {min(unknown)!r}; it has {', '.join(_SETTINGS)}")
    return Network(**wish)
