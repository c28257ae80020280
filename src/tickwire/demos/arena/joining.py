"""Joins an arena that someone else hosts, by its code."""

from __future__ import annotations

from typing import Any

import tickwire as tw
from tickwire.demos.arena.demo import ArenaPlayers
from tickwire.demos.arena.roll_call import OpenArena, Witness
from tickwire.demos.kit import Options


class JoinedArena(ArenaPlayers):
    def __init__(self, options: Options, relay: str, code: str | None, name: str) -> None:
        super().__init__(options)
        self._relay, self._code = relay, code
        self.take_seats(name, 0, None)
        self._witness, self._path = Witness(self.you), ""

    def dial(self, name: str, **client_options: Any) -> tw.Client:
        return tw.Client(OpenArena, self._relay, code=self._code, name=name, **client_options)

    def update(self) -> None:
        super().update()
        if self.you.reason is not None and not self._path:
            raise tw.TickwireError(f"cannot join: {self.you.reason}")
        self.ended = self.you.reason

    def frame(self, dt: float) -> None:
        super().frame(dt)
        self._witness.update()
        if self.you.player is not None and self.you.reason is None:
            self._path = self.you.stats.path

    def rest(self) -> None:
        super().rest()
        if self.ended is None:
            self._witness.start_over()

    def converged(self) -> bool:
        return self._witness.agrees

    def columns(self, client: tw.Client) -> dict[str, object]:
        return super().columns(client) | {"path": client.stats.path}

    def figures(self) -> dict[str, Any]:
        return super().figures() | {"path": self._path} | ({"ended": str(self.ended)} if self.ended else {})
