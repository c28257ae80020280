"""The bots of one process."""

from __future__ import annotations

import secrets
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tickwire import logs
from tickwire.client import Client
from tickwire.hosting.load.bot import Bot
from tickwire.hosting.load.plan import LoadTest
from tickwire.hosting.load.report import Tally
from tickwire.session import Reconnecting
from tickwire.transport import Platform

log = logs.get_logger("tickwire.hosting")

SAMPLE_S = 0.5


@dataclass(eq=False)
class _Member:
    bot: Bot
    started_at: float
    sampled_at: float | None = None
    """None until it has joined."""
    bytes_received: int = 0
    bytes_sent: int = 0


class Swarm:
    """It is handed the time, in seconds since the test began, and a platform for each client."""

    def __init__(self, test: LoadTest, numbers: Iterable[int], platform: Callable[[], Platform]) -> None:
        self.tally = Tally()
        self._test, self._platform, self._run = test, platform, secrets.token_hex(4)
        self._waiting = deque(numbers)
        self._members: list[_Member] = []
        self._now = 0.0

    @property
    def finished(self) -> bool:
        return not (self._waiting or self._members) or self._now >= self._test.ramp + self._test.seconds

    def frame(self, now: float) -> None:
        dt, self._now = now - self._now, now
        while self._waiting and now >= self._waiting[0] * self._test.ramp / self._test.count:
            self._start(self._waiting.popleft())
        for member in list(self._members):
            try:
                self._update(member, dt)
            except Exception as error:
                self._end(member, self._describe(error))

    def _start(self, number: int) -> None:
        test = self._test
        self.tally.started += 1
        try:
            bot = test.bot(number, test.seed)
            login = {**test.login(number, self._run), **bot.login()}
            bot.client = Client(test.game, test.url, platform=self._platform(), **login)
        except Exception as error:
            self.tally.failures[self._describe(error)] += 1
        else:
            self._members.append(_Member(bot, self._now))

    def _update(self, member: _Member, dt: float) -> None:
        bot, client = member.bot, member.bot.client
        events = client.update()
        if client.player is not None and member.sampled_at is None:
            self.tally.joined += 1
            self.tally.playing += 1
            self.tally.join_ms.add((self._now - member.started_at) * 1000)
            self._sample(member)
        for event in events:
            self.tally.outages += isinstance(event, Reconnecting)
            bot.on_event(event)
        if client.reason is not None:
            self._end(member, f"{client.reason.cause.name.lower()}: {client.reason}")
        elif client.player is not None and member.sampled_at is not None:
            if self._now - member.sampled_at >= SAMPLE_S:
                self._sample(member)
            bot.update(dt)
            if client.reason is not None:
                self._end(member, None)  # The bot chose to leave.

    def _sample(self, member: _Member) -> None:
        stats, tally = member.bot.client.stats, self.tally
        if member.sampled_at is not None:
            tally.played_s += self._now - member.sampled_at
            tally.bytes_received += stats.bytes_received - member.bytes_received
            tally.bytes_sent += stats.bytes_sent - member.bytes_sent
            if member.bot.client.connected:
                tally.rtt_ms.add(stats.rtt_ms)
        member.sampled_at, member.bytes_received, member.bytes_sent = self._now, stats.bytes_received, stats.bytes_sent

    def _describe(self, error: Exception) -> str:
        if not any(failure.startswith(f"{type(error).__name__}:") for failure in self.tally.failures):
            log.error("a bot raised", exc_info=error)
        return f"{type(error).__name__}: {error}"

    def _end(self, member: _Member, failure: str | None) -> None:
        self._members.remove(member)
        if member.sampled_at is not None:
            self._sample(member)
            self.tally.playing -= 1
        if failure is not None:
            self.tally.failures[failure] += 1
        member.bot.client.close("the load test is over")

    def close(self) -> None:
        self._waiting.clear()
        for member in list(self._members):
            stuck = "still joining" if member.bot.client.session.challenge else "no answer from the server"
            if member.sampled_at is not None:
                stuck = "" if member.bot.client.connected else "still reconnecting"
            self._end(member, f"unfinished: {stuck} when the test ended" if stuck else None)
