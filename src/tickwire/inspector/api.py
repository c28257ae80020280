"""What each of the inspector's addresses answers."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np

from tickwire.errors import MissingDependencyError, TickwireError
from tickwire.inspector import metrics, page
from tickwire.inspector.access import RequestError
from tickwire.inspector.errands import Errands, UnansweredError
from tickwire.inspector.overview import COLUMNS, DEFAULT_ORDER
from tickwire.inspector.subjects import Choice, GameSubject, Subject
from tickwire.inspector.web import Request, Response, failure
from tickwire.logs import get_logger
from tickwire.transport import Network

_log = get_logger("tickwire.inspector")
_SETTINGS = [name for name in Network.__dataclass_fields__ if not name.endswith("_trace")]


class Impairment(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    player: int
    network: str | dict[str, float | str | None] | None
    """A profile's name, the figures of a `Network`, or null to heal the link."""
    match: int | str = ""
    """On a `MatchServer`, its number or its code."""
    keep: bool = False
    """Whether the figures that are left out stay as they are in the network that the link has now."""


def _plain(value: object) -> object:
    """One odd value in a service's stats must not blank the page."""
    if isinstance(value, (np.generic, np.ndarray)):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else str(value)


_encode = msgspec.json.Encoder(enc_hook=_plain).encode


class Api:
    """`answer` runs on a request's thread. It touches the game only inside an errand, which returns bytes."""

    def __init__(self, find: Callable[[str], Subject | None], errands: Errands, controls: bool) -> None:
        self._find, self._errands, self._controls = find, errands, controls
        self._routes: dict[tuple[str, str], Callable[[Request], Response]] = {
            ("GET", "/"): lambda request: page.response(),
            ("GET", "/metrics"): self._metrics,
            ("GET", "/api/stats"): self._stats,
            ("GET", "/api/view"): self._view,
            ("GET", "/api/ping"): lambda request: self._json(dict),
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

    def _subject(self, match: str) -> Subject:
        if (subject := self._find(match)) is None:
            raise RequestError(404, "no match has that number or code; it may have ended")
        return subject

    def _stats(self, request: Request) -> Response:
        return self._json(lambda: self._subject(request.query.get("match", "")).stats())

    def _metrics(self, request: Request) -> Response:
        """Never of one match: other users may ask for these, and must not be able to try codes here."""
        return Response(*metrics.render(msgspec.json.decode(self._json(lambda: self._subject("").stats()).body)))

    def _view(self, request: Request) -> Response:
        """All that the page shows, with the history after the time that it has already."""
        after_s, player_id, actor_id = (_number(request, name) for name in ("after", "player", "actor"))
        if (order := request.query.get("order", DEFAULT_ORDER)) not in COLUMNS:
            raise RequestError(400, f"order= is one of {', '.join(COLUMNS)}, not {order!r}")
        choice = Choice(after_s, int(player_id), int(actor_id), order)
        return self._json(lambda: self._look(self._subject(request.query.get("match", "")), choice))

    def _look(self, subject: Subject, choice: Choice) -> dict[str, Any]:
        run = subject.session.public_key.hex()[:8] + f"{subject.session.started_at:.3f}"
        return subject.look(choice) | {"run": run, "controls": self._controls}

    def _impair(self, request: Request) -> Response:
        if not self._controls:
            raise RequestError(403, "this inspector is read-only: it was made with controls=False")
        try:
            wish = msgspec.json.decode(request.body, type=Impairment)
            return self._json(lambda: self._set_network(wish))
        except (msgspec.DecodeError, UnicodeDecodeError, TickwireError) as error:
            raise RequestError(400, str(error)) from None

    def _set_network(self, wish: Impairment) -> Impairment:
        subject = self._subject(str(wish.match))
        if (player := subject.player(wish.player)) is None:
            hint = "" if isinstance(subject, GameSubject) else ' outside a match; say which with "match"'
            raise RequestError(404, f"there is no player {wish.player}{hint}")
        present = player.network or subject.session.platform.conditions.default
        player.network = _network(wish.network, present if wish.keep and present else Network())
        where = f" of the match #{subject.number}" if isinstance(subject, GameSubject) and subject.number else ""
        _log.warning(
            "the inspector set the link of player %d (%.64r)%s to %s", wish.player, player.name, where, wish.network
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


def _network(wish: str | dict[str, Any] | None, base: Network) -> Network | None:
    # Not `Network.parse`, which would open any file that a request names.
    if wish is None or isinstance(wish, str):
        return None if wish is None else Network.named(wish)
    if unknown := wish.keys() - _SETTINGS:
        raise RequestError(400, f"a network has no {min(unknown)!r}; it has {', '.join(_SETTINGS)}")
    return base.replace(**wish)
