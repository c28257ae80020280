"""A client's split-screen players, between the game's wish and the server's word."""

from __future__ import annotations

from tickwire.protocol import Channels
from tickwire.protocol.reliable import ReliableChannel
from tickwire.session.credentials import Credentials


class Children:
    """Each is known by its local number."""

    def __init__(self) -> None:
        self._known: dict[int, Credentials | None] = {}
        """Kept to log in again, should the server restart. None for one who has asked to leave."""
        self.waiting: dict[int, Credentials] = {}
        """Until the client's own player has its seat."""
        self._leaving: dict[int, list[tuple[ReliableChannel, int]]] = {}

    def add(self, local: int, credentials: Credentials) -> None:
        self._known[local] = credentials

    def begin_leaving(self, local: int, channels: Channels) -> None:
        self._known[local] = None
        reliable = [channel for channel in channels.numbered[2:] if isinstance(channel, ReliableChannel)]
        self._leaving.setdefault(local, [(channel, channel.queued_offset) for channel in reliable])

    def take_farewells(self) -> list[int]:
        """A farewell has a channel of its own, so it waits until what was sent before it has arrived."""
        due = [
            local
            for local, marks in self._leaving.items()
            if all(channel.delivered_offset() >= offset for channel, offset in marks)
        ]
        for local in due:
            del self._leaving[local]
        return due

    def forget(self, local: int) -> None:
        self._leaving.pop(local, None)
        self._known.pop(local, None)

    def start_over(self) -> list[int]:
        """All must log in again. Returns those who need not, since they were leaving."""
        self.waiting = {local: each for local, each in self._known.items() if each is not None}
        return [local for local in self._known if local not in self.waiting]
