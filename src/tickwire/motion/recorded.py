"""Walkers in a replay. It always holds their newest snapshot, so a character can be worked out after any seek."""

from collections.abc import Callable, Mapping

from tickwire.motion.character import Character
from tickwire.motion.clips import Clips
from tickwire.motion.presence import Presence, enter, snapshot_of
from tickwire.motion.settings import Settings
from tickwire.motion.stage import Stage
from tickwire.motion.walker import Walker


class Recorded(Presence):
    def __init__(self, walker: Walker, stage: Stage, time_s: Callable[[], float]) -> None:
        self._stage, self._time_s = stage, time_s
        super().__init__(walker, self._start(walker))

    def _start(self, walker: Walker) -> Character:
        snapshot, self._shown_ms = snapshot_of(walker), self._time_s() * 1000
        self._data, self._began_ms = walker.motion_snapshot, snapshot.time_ms
        self._stage.update(max(self._shown_ms, snapshot.time_ms))
        return enter(self._stage, walker, snapshot, latency_ms=0)

    def current(self) -> Character:
        now_ms = self._time_s() * 1000
        if now_ms < self._shown_ms or self._data != self.walker.motion_snapshot:
            self.character = self._start(self.walker)
        elif now_ms > self._shown_ms:
            self._shown_ms = now_ms
            self._stage.update(max(now_ms, self._began_ms))
        return self.character

    def hear(self, data: bytes) -> None:
        """The snapshot has it."""


class Archive:
    def __init__(self, settings: Settings, models: Mapping[str, Clips], time_s: Callable[[], float]) -> None:
        self._settings, self._models, self._time_s = settings, models, time_s

    def adopt(self, walker: Walker) -> Presence:
        walker._presence = Recorded(walker, Stage(self._settings, models=self._models), self._time_s)
        return walker._presence
