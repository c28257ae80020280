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
from tickwire.protocol import Cause, Channels
from tickwire.session import Moved, Queued, Reconnecting
from tickwire.transport import Platform

log = logs.get_logger("tickwire.hosting")

SAMPLE_S = 0.5
BETWEEN_MATCHES_S = 2.0


@dataclass(eq=False)
class _Member:
    bot: Bot
    started_at: float
    may_rejoin: bool
    """Whether any match will do."""
    is_rejoining: bool
    is_queued: bool = False
    played_at: float = 0.0
    sampled_at: float | None = None
    """None until it has joined."""
    bytes_received: int = 0
    bytes_sent: int = 0
    channels: Channels | None = None
    """They are new after a move or a restart, and so are the link's totals."""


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
            self.tally.started += 1
            self._start(self._waiting.popleft())
        for member in list(self._members):
            try:
                self._update(member, dt)
            except Exception as error:
                self._end(member, self._describe(error))

    def _start(self, number: int, is_rejoining: bool = False) -> None:
        test = self._test
        try:
            bot = test.bot(number, test.seed)
            login, own = test.login(number, self._run), bot.login()
            if own.keys() & {"code", "match"}:
                login |= {"code": None, "match": None}
            login |= own
            bot.client = Client(test.game, test.url, platform=self._platform(), **login)
        except Exception as error:
            self.tally.failures[self._describe(error)] += 1
        else:
            self._members.append(_Member(bot, self._now, login["code"] is None and not test.tickets, is_rejoining))

    def _update(self, member: _Member, dt: float) -> None:
        bot, client = member.bot, member.bot.client
        was_connected, events = client.connected, client.update()
        is_in = client.player is not None or client.spectating
        self._set_queued(member, not is_in and (member.is_queued or any(isinstance(e, Queued) for e in events)))
        if is_in and client.code:
            self.tally.codes[client.code] = 1
        if is_in and member.sampled_at is None:
            self.tally.joined += not member.is_rejoining
            self.tally.playing += 1
            self.tally.join_ms.add((self._now - member.started_at) * 1000)
            self._sample(member)
        elif was_connected and not client.connected and member.sampled_at is not None:
            self._sample(member)  # The link's totals may be about to end with it.
        for event in events:
            self.tally.outages += isinstance(event, Reconnecting)
            self.tally.moves += isinstance(event, Moved)
            bot.on_event(event)
        has_played = member.sampled_at is not None and bool(client.code)
        if client.reason is not None and client.reason.cause is Cause.SHUTDOWN and has_played and member.may_rejoin:
            # Its match is over. If the whole server is, the next login fails.
            self._end(member, None)
            self.tally.rejoins += 1
            self._start(bot.number, is_rejoining=True)
        elif client.reason is not None:
            self._end(member, f"{client.reason.cause.name.lower()}: {client.reason}")
        elif is_in and member.sampled_at is not None:
            if self._now - member.sampled_at >= SAMPLE_S:
                self._sample(member)
            if not client.session.is_moving:
                member.played_at = self._now
                bot.update(dt)
            if client.reason is not None:
                self._end(member, None)  # The bot chose to leave.

    def _set_queued(self, member: _Member, is_queued: bool) -> None:
        self.tally.queued += is_queued - member.is_queued
        member.is_queued = is_queued

    def _sample(self, member: _Member) -> None:
        stats, tally, channels = member.bot.client.stats, self.tally, member.bot.client.session.channels
        if channels is not member.channels:
            member.channels, member.bytes_received, member.bytes_sent = channels, 0, 0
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
        self._set_queued(member, False)
        if member.sampled_at is not None:
            self._sample(member)
            self.tally.playing -= 1
        if failure is not None:
            self.tally.failures[failure] += 1
        member.bot.client.close("the load test is over")

    def close(self) -> None:
        self._waiting.clear()
        for member in list(self._members):
            stuck = self._how_stuck(member)
            self._end(member, f"unfinished: {stuck} when the test ended" if stuck else None)

    def _how_stuck(self, member: _Member) -> str:
        """A test ends at any moment, so a bot may well be on its way from one match to the next."""
        client = member.bot.client
        is_on_its_way = self._now - max(member.started_at, member.played_at) < BETWEEN_MATCHES_S
        if member.sampled_at is not None:
            return "" if client.connected or (client.session.is_moving and is_on_its_way) else "still reconnecting"
        if member.is_rejoining and (member.is_queued or is_on_its_way):
            return ""
        if member.is_queued:
            return "still in the queue"
        return "still joining" if client.session.challenge else "no answer from the server"
