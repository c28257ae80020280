"""What a receiver is handed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tickwire.bulk.payload import check_topic
from tickwire.errors import UsageError
from tickwire.session import Event

T = TypeVar("T")


@dataclass(frozen=True)
class Snapshot(Event):
    """The newest payload of its topic for one player. An older one never follows it."""

    id: int
    player_id: int
    topic: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Block(Event):
    """A payload for every client. Blocks may arrive in any order, and none arrives twice."""

    id: int
    topic: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Upload:
    """A client's payload, on the server."""

    id: int
    """The authoritative id, from the same sequence as snapshots and blocks."""
    local_id: int
    """The `Transfer.id` that the client got."""
    player_id: int
    """The client's own player, never a split-screen child."""
    topic: str
    data: bytes = field(repr=False)
    _block_ids: list[int] = field(default_factory=list, init=False, repr=False, compare=False)
    """Under which it has been relayed."""


class Handlers(Generic[T]):
    """One for each topic, so that two features cannot take each other's payloads by mistake."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self.by_topic: dict[str, Callable[[T], object]] = {}
        self._replaceable: set[str] = set()

    def on_map(self) -> None:
        """The code that added these may now run again, with new functions."""
        self._replaceable = set(self.by_topic)

    def add(self, handler: Callable[[T], object], topic: str) -> None:
        check_topic(topic)
        if not callable(handler):
            raise UsageError(f"on_{self._noun} needs a function to call, not {handler!r}")
        if self.by_topic.get(topic, handler) != handler and topic not in self._replaceable:
            raise UsageError(f"{self._noun}s of the topic {topic!r} have a handler already; choose another topic")
        self.by_topic[topic] = handler
        self._replaceable.discard(topic)
