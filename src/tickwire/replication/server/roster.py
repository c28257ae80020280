"""Tells every viewer who is in the game, and whether it is paused."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from tickwire.replication import wire
from tickwire.replication.server.pipeline import Pipeline
from tickwire.replication.server.viewer import Viewer
from tickwire.schema import pack
from tickwire.world import PlayerHandle
from tickwire.world.clock import Beat


class Roster:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self.came: list[PlayerHandle] = []
        self.left: list[int] = []
        self.newcomers: dict[Viewer, None] = {}
        """Those who have been told nothing yet."""
        self._told_beat, self._echo = Beat(), b""
        self._told_names: dict[int, str] = {}

    def send_arrivals(self) -> None:
        pipeline = self._pipeline
        self._send_beat()
        if self.came or pipeline.restated:
            others = [viewer for viewer in pipeline.viewers if viewer not in self.newcomers]
            restated = [player for player in pipeline.restated if player.player is not None]
            self._told_names.update((player.id, player.name) for player in self.came)
            self._introduce(others, self.came, restated)
            self._told_names.update((player.id, player.name) for player in restated)
            self.came, pipeline.restated = [], {}
        if self.newcomers:
            everyone = [player.__handle__ for player in pipeline.store.players.values()]
            self._introduce(self.newcomers, everyone, [player for player in everyone if not player.is_connected])
            self.newcomers = {}

    def _send_beat(self) -> None:
        """A change is echoed in each tick until it has arrived, since a paused client makes no inputs."""
        pipeline, beat = self._pipeline, self._pipeline.store.beat
        if not self._told_beat.agrees_with(beat):
            self._told_beat, self._echo = beat, bytes([wire.BEAT]) + pack(list(beat))
            pipeline.unaware = {viewer: viewer.send(self._echo) for viewer in pipeline.viewers}
        elif self.newcomers and not Beat().agrees_with(beat):
            _send(self.newcomers, wire.BEAT, list(self._told_beat))
        for viewer, mark in list(pipeline.unaware.items()):
            if viewer.outlet.connected and viewer.outlet.delivered() < mark:
                viewer.outbox.append((self._echo, False))
            else:
                del pipeline.unaware[viewer]

    def send_departures(self) -> None:
        if self.left:
            _send(self._pipeline.viewers, wire.PLAYERS_LEFT, self.left)
            for id in self.left:
                self._told_names.pop(id, None)
            self.left = []

    def _introduce(self, viewers: Collection[Viewer], came: list[PlayerHandle], restated: list[PlayerHandle]) -> None:
        _send(viewers, wire.PLAYERS_CAME, [(player.id, player.name) for player in came])
        if restated:
            whole = [(player.id, player.name, player.is_connected) for player in restated]
            _send([viewer for viewer in viewers if viewer.interest.spectator], wire.PLAYERS_STATUS, whole)
            brief = [self._brief(*status) for status in whole]
            _send([viewer for viewer in viewers if not viewer.interest.spectator], wire.PLAYERS_STATUS, brief)

    def _brief(self, id: int, name: str, is_connected: bool) -> Any:
        """After an outage each client hears of every other twice, so a name that it knows is left out."""
        if self._told_names.get(id) != name:
            return id, name, is_connected
        return id if is_connected else -id


def _send(viewers: Iterable[Viewer], kind: int, entries: list[Any]) -> None:
    if entries:
        news = bytes([kind]) + pack(entries)
        for viewer in viewers:
            viewer.send(news)
