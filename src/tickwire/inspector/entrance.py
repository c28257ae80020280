"""The inspector's half at the entrance of a `MatchServer`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from tickwire.inspector import figures
from tickwire.inspector.front import Front
from tickwire.inspector.overview import Overview
from tickwire.inspector.stopwatch import time_services
from tickwire.session import Peer, ServerHalf, ServerSession


class InspectorEntrance(ServerHalf):
    def __init__(self, session: ServerSession) -> None:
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

    def on_start(self) -> None:
        time_services(self.overview.session)

    def receive(self) -> None:
        self.front.errands.run(self.overview.session.guard)

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        """A report that was on its way when its player left their match."""

    def input(self) -> None:
        self.overview.on_tick()

    def on_close(self) -> None:
        self.front.close()
