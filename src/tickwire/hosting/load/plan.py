"""What a load test is to do."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tickwire.errors import ConfigError
from tickwire.game import Game, blueprint_of
from tickwire.hosting.load.bot import Bot, RandomBot
from tickwire.hosting.tokens import ANY_SERVER, JoinTokens, key_named_by
from tickwire.session import QuickMatch
from tickwire.session.credentials import TICKET_OPTION
from tickwire.transport import Network, Url

BOTS_PER_PROCESS = 50
JOINS_PER_S = 50


@dataclass(frozen=True)
class LoadTest:
    """`count` bots join evenly over `ramp_s`, and then all play for `seconds`.

    Bots wait in queues and follow moves, and one that never leaves the queue counts as a failure. When the game closes
    a match, its bots ask for another, each as a new `Bot` with the same number. With `code` or `tickets` they cannot,
    and count as failures.
    """

    game: type[Game]
    url: str
    count: int = 10
    seconds: float = 10.0
    ramp_s: float | None = None
    """By default fifty bots join a second."""
    processes: int | None = None
    """By default one for each fifty bots, up to the number of cores. With one, the bots run in this process."""
    bot: type[Bot] = RandomBot
    frame_rate: float = 60.0
    network: Network | None = None
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    tickets: Sequence[str] = field(default=(), repr=False)
    """Of a reservation, one for each bot."""
    token_secret: str | None = field(default=None, repr=False)
    """With the server's secret, each bot mints itself a join token."""
    code: str | None = field(default=None, repr=False)
    """On a `MatchServer`, the match that all join. By default each asks for a quick match."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What that quick match must have."""

    def __post_init__(self) -> None:
        blueprint_of(self.game)
        Url.parse(self.url)
        if not (isinstance(self.bot, type) and issubclass(self.bot, Bot)):
            raise ConfigError(f"the bot must be a subclass of tickwire.hosting.Bot, not {self.bot!r}")
        for name in ("count", "processes"):
            value = getattr(self, name)
            if value is not None and (type(value) is not int or value < 1):
                raise ConfigError(f"{name} must be a whole number from 1 up, not {value!r}")
        if not 0 < self.seconds < math.inf:
            raise ConfigError(f"seconds must be above 0, not {self.seconds!r}")
        if not 0 <= self.ramp < math.inf:
            raise ConfigError(f"ramp_s must be 0 or more seconds, not {self.ramp_s!r}")
        if not 1 <= self.frame_rate <= 1000:
            raise ConfigError(f"frame_rate must be from 1 to 1000, not {self.frame_rate!r}")
        if self.tickets and len(self.tickets) < self.count:
            raise ConfigError(f"there are {len(self.tickets)} tickets for {self.count} bots; each needs its own")
        if self.token_secret is not None:
            JoinTokens(self.token_secret)
        if self.code is not None and not (isinstance(self.code, str) and self.code.strip()):
            raise ConfigError(f"code must be a match's code, not {self.code!r}")
        if QuickMatch(settings=self.settings).settings and self.code is not None:
            raise ConfigError("give a code or settings, not both: a match that has a code has its settings")

    @property
    def ramp(self) -> float:
        return self.count / JOINS_PER_S if self.ramp_s is None else self.ramp_s

    @property
    def shares(self) -> list[range]:
        """The numbers of each process's bots. They interleave, so that all processes ramp up together."""
        processes = self.processes or min(math.ceil(self.count / BOTS_PER_PROCESS), os.cpu_count() or 1)
        return [range(first, self.count, processes) for first in range(min(processes, self.count))]

    def login(self, number: int, run: str) -> dict[str, Any]:
        """The keywords of a bot's `Client`. `run` keeps two tests from taking over each other's seats."""
        ticket = {TICKET_OPTION: self.tickets[number]} if self.tickets else {}
        token = ""
        if self.token_secret is not None:
            # A client shows a token to an unpinned server only on loopback, behind TLS or if the URL says #key=any.
            server = key_named_by(self.url) or ANY_SERVER
            token = JoinTokens(self.token_secret).mint(f"bot-{run}-{number}", server=server)
        return {
            "name": f"bot{number}",
            "token": token,
            "options": {**self.options, **ticket},
            "network": self.network,
            "code": self.code,
            "match": QuickMatch(settings=self.settings) if self.settings else None,
        }
