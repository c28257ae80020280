"""One tick's news, which is sent only at the end of the tick.

Who sees an actor is judged at the call, and only by then can that no longer change before the tick goes out.
"""

import math
from collections import Counter
from dataclasses import replace

from tickwire.motion import wire
from tickwire.motion.commands import Command, Function
from tickwire.motion.geometry import Point
from tickwire.motion.news import Changed, How, News, Placed
from tickwire.motion.settings import Settings
from tickwire.motion.walker import Walker


class Outbox:
    def __init__(self, settings: Settings, counts: Counter[str]) -> None:
        self._settings, self._counts = settings, counts
        self._letters: list[tuple[Walker, int, int, News]] = []
        self._teleports: dict[Walker, tuple[int, Point]] = {}
        """The number and the destination of each walker's last."""

    def post(self, walker: Walker, number: int, time_ms: int, news: News) -> None:
        self._letters.append((walker, number, time_ms, news))
        if isinstance(news, Placed) and news.how is How.TELEPORTED:
            self._teleports[walker] = number, news.position

    def send(self) -> None:
        letters, teleports, self._letters, self._teleports = self._letters, self._teleports, [], {}
        for walker, number, time_ms, news in letters:
            teleport = teleports.get(walker)
            told = self._moved(news, teleport[1]) if teleport and number < teleport[0] else news
            if told is None or not walker.alive:
                continue
            data = wire.encode_news(number, time_ms, told)
            self._counts.update(news=1, news_bytes=len(data))
            command = told.walk if isinstance(told, Changed) else told
            # Through the class, because a game's attribute may have the same name. Replays fix these names.
            if isinstance(command, Command) and command.partner:
                Walker._motion_news_with(walker, data, walker.world.get(command.partner))
            else:
                Walker._motion_news(walker, data)

    def _moved(self, news: News, destination: Point) -> News | None:
        """What came just before a teleport is told as if it were there: who sees it arrive may not know from where."""
        match news:
            case Command(origin=origin, target=target):
                assert origin is not None and target is not None
                if news.function <= Function.MOVE or news.walks_first(math.dist(origin, target), self._settings):
                    return None  # The teleport ended the walk before it led anywhere.
                return replace(news, origin=destination, target=destination)
            case Placed():
                return replace(news, position=destination)
            case Changed():
                return replace(news, walk=None)
        return news
