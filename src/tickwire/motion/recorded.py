"""Walkers in a replay. It always holds their newest snapshot, so a character can be worked out after any seek."""

import math
from collections import deque
from collections.abc import Callable, Mapping

from tickwire.motion import wire
from tickwire.motion.character import Character
from tickwire.motion.clips import Clips
from tickwire.motion.commands import Command
from tickwire.motion.events import Corrected, Played, Started
from tickwire.motion.news import How, Placed
from tickwire.motion.presence import Presence, enter, snapshot_of
from tickwire.motion.settings import Settings
from tickwire.motion.stage import Stage
from tickwire.motion.walker import Walker
from tickwire.replication import World
from tickwire.session import Event

MAX_EVENTS = 256
SAME_MOMENT_MS = 2


class Recorded(Presence):
    def __init__(self, walker: Walker, stage: Stage, time_s: Callable[[], float]) -> None:
        self._stage, self._time_s = stage, time_s
        self.events: deque[Event] = deque(maxlen=MAX_EVENTS)
        self._last: Command | None = None
        super().__init__(walker, self._start(walker))
        self.events += stage.poll_events()

    def _start(self, walker: Walker) -> Character:
        snapshot, self._shown_ms = snapshot_of(walker), self._time_s() * 1000
        self._data = walker.motion_snapshot
        self.events += self._stage.update(self._shown_ms)
        return enter(self._stage, walker, snapshot, self._shown_ms)

    def current(self) -> Character:
        if not self.walker.alive:
            return self.character
        now_ms = self._time_s() * 1000
        if now_ms < self._shown_ms or self._data != self.walker.motion_snapshot:
            former, self.character = self.character, self._start(self.walker)
            begun = self._stage.poll_events()
            # News of something else, such as a change of speed, has the same motion in its snapshot.
            old, new = former.playing, self.character.playing
            is_same = old is not None and new is not None and old.motion == new.motion
            if not is_same or abs(former.played_ms - self.character.played_ms) > SAME_MOMENT_MS:
                self.events += begun
        elif now_ms > self._shown_ms:
            self._shown_ms = now_ms
            self.events += self._stage.update(now_ms)
        return self.character

    def hear(self, data: bytes, partner: int | None) -> None:
        """The snapshot has the outcome, so only the event is left to give."""
        id = self.walker.id
        _, time_ms, news = wire.decode_news(id, data, partner)
        if isinstance(news, Command) or (isinstance(news, Placed) and news.how is not How.CORRECTED):
            if self._last and self._last.time_ms == time_ms:
                self._report_cut_short(self._last)
            self._last = news if isinstance(news, Command) else None
        if isinstance(news, Command):
            self.events.append(Started(id, news, self._time_s() * 1000))
        elif isinstance(news, Placed) and news.how is not How.DIED:
            self.events.append(Corrected(id, self.character.position, news.position, eased=False))

    def _report_cut_short(self, command: Command) -> None:
        """An action that was replaced in its own tick is in no snapshot."""
        if command.origin and command.target:
            walks = command.walks_first(math.dist(command.origin, command.target), self._stage.settings)
            if not walks and (played := self.character._repertoire.action(command)):
                self.events.append(played)


class Archive:
    def __init__(
        self, world: World, settings: Settings, models: Mapping[str, Clips], time_s: Callable[[], float]
    ) -> None:
        self._world, self._settings, self._models, self._time_s = world, settings, models, time_s

    def adopt(self, walker: Walker) -> Recorded:
        presence = walker._presence = Recorded(walker, Stage(self._settings, models=self._models), self._time_s)
        return presence

    def follow(self, jumped: bool) -> list[Event]:
        """What the walkers have done since the last call. A seek skips it."""
        events: list[Event] = []
        for walker in self._world.all(Walker):
            presence = walker._presence if isinstance(walker._presence, Recorded) else self.adopt(walker)
            presence.current()
            happened = [] if jumped else list(presence.events)
            presence.events.clear()
            for event in happened:
                events.append(event)
                if isinstance(event, Played):
                    self._world._guard(walker.on_played, event)
        return events
