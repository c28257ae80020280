"""The inspector's half at the entrance of a `MatchServer`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from tickwire.errors import UsageError
from tickwire.inspector import figures
from tickwire.inspector.front import Front
from tickwire.inspector.overview import Overview
from tickwire.session import ServerHalf, ServerSession


class InspectorEntrance(ServerHalf):
    def __init__(self, session: ServerSession) -> None:
        if any(isinstance(half, InspectorEntrance) for half in session.halves.all):
            raise UsageError("a server takes one Inspector, and this one was given two")
        overview = self.overview = Overview(session)
        self.front = Front(lambda match: overview.find(match) if match else overview)
        self.numbers = itertools.count(1)

    def listen(self, host: str, ports: Sequence[int], token: str | None, controls: bool) -> None:
        self.front.listen(host, ports, token, controls)

    @property
    def url(self) -> str:
        return self.front.url

    def history(self) -> list[dict[str, Any]]:
        return figures.server_history(self.overview.readings, after_s=-1.0)

    def stats(self) -> dict[str, Any]:
        return self.overview.figures()

    def receive(self) -> None:
        self.front.errands.run()

    def input(self) -> None:
        self.overview.on_tick()

    def on_close(self) -> None:
        self.front.close()
