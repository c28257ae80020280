"""How many uploads one client may make, and what they may cost the clients that they are passed on to."""

from __future__ import annotations

from collections import deque

from tickwire.bulk.blocks import SentBlock
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.wire import MIN_COST_BYTES
from tickwire.limits import Limits
from tickwire.rate import RateLimit
from tickwire.session.rate import call_limit

RELAYS_UNDER_WAY = 4
"""In uploads of the largest size. One client cannot fill the queue of a slower one, which would close that one."""


class Quota:
    """A relay is paid for afterwards, since only the handler knows of it, and a client in debt gets no more."""

    def __init__(self, settings: BulkSettings, limits: Limits, now: float) -> None:
        self._largest_bytes = limits.reliable_to_server_bytes
        self._uploads = call_limit(limits, now, is_server=False)
        self._relayed_bytes = RateLimit(settings.relay_bytes_s, self._largest_bytes, now)
        self._relayed_topics: set[str] = set()
        self._under_way: deque[SentBlock] = deque()
        self._under_way_bytes = 0

    def admit(self, topic: str, now: float) -> bool:
        """Counts an upload that begins."""
        return self.may_relay(topic, now) and self._uploads.allow(now)

    def may_relay(self, topic: str, now: float) -> bool:
        while self._under_way and not self._under_way[0].is_awaited():
            self._under_way_bytes -= _cost_bytes(self._under_way.popleft())
        is_backed_up = self._under_way_bytes >= RELAYS_UNDER_WAY * self._largest_bytes
        return topic not in self._relayed_topics or (not is_backed_up and self._relayed_bytes.allow(now, 0))

    def on_relay(self, topic: str, block: SentBlock, now: float) -> None:
        self._relayed_topics.add(topic)
        self._relayed_bytes.allow(now, 0)  # Brings it up to date, so that no earlier saving pays this off.
        self._relayed_bytes.tokens -= _cost_bytes(block)
        self._under_way.append(block)
        self._under_way_bytes += _cost_bytes(block)


def _cost_bytes(block: SentBlock) -> int:
    return max(block.size_bytes, MIN_COST_BYTES)
