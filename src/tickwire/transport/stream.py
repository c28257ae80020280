"""What a stream is: a TCP connection beside a game link, which moves whole frames and never blocks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

from tickwire.transport.base import Address


class Frame(NamedTuple):
    data: bytes
    control: bool = False
    """A control frame bypasses an emulated network, so it may pass the other frames."""


class Stream(ABC):
    ended: str | None = None
    """Why it carries nothing any more. `receive` sets it as soon as it meets a close or a reset."""
    max_frame_bytes = 1024
    """A longer frame ends the stream before it is read. Raise it once the peer is known."""
    partner: Address = None
    """The address of the game link that it belongs to, whose emulated network it shares."""

    @abstractmethod
    def send(self, frame: Frame, now: float) -> None:
        """Queue a frame. Ask `has_room` first, unless it is a control frame."""

    @abstractmethod
    def has_room(self) -> bool: ...

    @abstractmethod
    def flush(self, now: float) -> None:
        """Move on what is queued. Call it once an update."""

    @abstractmethod
    def receive(self, now: float) -> Frame | None:
        """The next frame. Frames that are not asked for hold the sender back."""

    @abstractmethod
    def close(self, why: str = "closed") -> None:
        """Closing twice is safe, and keeps the first reason."""


class Listener(ABC):
    port: int

    @abstractmethod
    def accept(self) -> Stream | None:
        """The next connection that is waiting."""

    @abstractmethod
    def close(self) -> None: ...
