"""What a page can be about: one game, or (in `overview`) all the matches of a server."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple, Protocol

from tickwire.inspector import figures, relevancy, worldmap
from tickwire.inspector.readings import GameReadings, Readings
from tickwire.replication import view_of
from tickwire.session import ServerSession, ServerStats
from tickwire.world import Player, ServerStore


class Choice(NamedTuple):
    """What the user of a page has picked, and up to when it has the history already."""

    after_s: float
    player_id: int
    actor_id: int
    order: str


class Subject(Protocol):
    session: ServerSession

    def stats(self) -> ServerStats: ...

    def look(self, choice: Choice) -> dict[str, Any]:
        """All that the page shows."""

    def player(self, id: int) -> Player | None: ...


class GameSubject:
    """The game of a `Server`, or one match of many."""

    def __init__(
        self, session: ServerSession, store: ServerStore, readings: GameReadings, whole: Readings | None
    ) -> None:
        self.session, self.store, self.readings, self._whole = session, store, readings, whole
        self.number = readings.stopwatch.match
        """It stands for a match where its code must not. It is 0 on a `Server`."""

    @property
    def label(self) -> dict[str, Any]:
        match, session = self.store.world.game.match, self.session
        return {
            "number": self.number,
            "code": None if match.private else session.code,
            "state": "asleep" if session.is_asleep else "paused" if self.store.is_paused else "running",
            "open": match.open,
            "spectators": len(session.seating.spectators),
        }

    def figures(self) -> dict[str, Any]:
        more = {"match": self.label} if self.number else {}
        return figures.current(self.session, self.store, self.readings, self._whole, **more)

    def stats(self) -> ServerStats:
        sent, received = self.readings.link_bytes()
        return dataclasses.replace(self.session.stats, bytes_sent=sent, bytes_received=received)

    def look(self, choice: Choice) -> dict[str, Any]:
        self.readings.keep_all()
        player, actor = self.player(choice.player_id), self.store.actors.get(choice.actor_id)
        view = None if player is None else view_of(player)
        return {
            "stats": self.stats(),
            "history": figures.server_history(self.readings, choice.after_s),
            "link_history": figures.link_history(self.readings, choice.player_id, choice.after_s) if view else [],
            "map": worldmap.draw(self.store, view),
            "explanation": relevancy.explain(actor, view) if actor is not None and view else None,
        }

    def player(self, id: int) -> Player | None:
        return self.store.players.get(id)
