"""What one client has cost the server, and the mail that waits until it can afford more. See `intake`."""

from __future__ import annotations

from collections import deque

from tickwire.protocol.channel import Channel
from tickwire.rate import RateLimit

SAVINGS_S = 0.25
"""How much of its allowance an idle client may save up."""
OVERHEAD_BYTES = 100
"""The memory that a waiting message takes beside its bytes."""


class Budget:
    """An allowance that may be overdrawn, since a message's cost is known only once it has been looked at."""

    __slots__ = ("paid_at",)

    def __init__(self) -> None:
        self.paid_at = float("-inf")
        """When the client is out of debt."""

    def spend(self, allowance_s: float, now: float) -> None:
        self.paid_at = max(self.paid_at, now - SAVINGS_S) + allowance_s


class Account:
    __slots__ = ("budgets", "messages", "reliable", "waiting", "waiting_bytes", "was_logged")

    def __init__(self) -> None:
        self.reliable = Budget()
        """The reliable channels share one, so that what they carry stays in the order in which it arrived."""
        self.budgets: dict[str, Budget] = {}
        """By channel, once it has been used."""
        self.waiting: deque[tuple[Channel, bytes]] = deque()
        self.waiting_bytes = 0
        self.messages: RateLimit | None = None
        self.was_logged = False

    def hold(self, channel: Channel, data: bytes) -> None:
        self.waiting.append((channel, data))
        self.waiting_bytes += len(data) + OVERHEAD_BYTES

    def take(self) -> tuple[Channel, bytes]:
        letter = self.waiting.popleft()
        self.waiting_bytes -= len(letter[1]) + OVERHEAD_BYTES
        return letter
