"""A turn for a program's own code inside `server.run`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from tickwire.session import ClientHalf, ServerHalf, ServerSession, Service


@dataclass(frozen=True)
class Turns(Service[ServerHalf, ClientHalf]):
    """Gives a turn in each update, between ticks, and a last one while the players are still seated."""

    between_ticks: Callable[[], None]
    before_closing: Callable[[], None] = lambda: None

    name = "turns"
    is_shared = True

    def server(self, session: ServerSession) -> ServerHalf:
        return _TurnsHalf(session, self)


class _TurnsHalf(ServerHalf):
    def __init__(self, session: ServerSession, service: Turns) -> None:
        self._session, self._service = session, service

    def receive(self) -> None:
        self._service.between_ticks()

    def send(self) -> None:
        if self._session.closed:
            self._service.before_closing()
