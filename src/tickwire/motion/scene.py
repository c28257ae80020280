"""What the characters of a stage share."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random

from tickwire.motion.clips import Clips
from tickwire.motion.commands import Command
from tickwire.motion.events import Event
from tickwire.motion.geometry import IsBlocked
from tickwire.motion.settings import Settings

EVENTS_KEPT = 65_536
"""If nobody collects a stage's events, the oldest make room."""


@dataclass(slots=True)
class Counts:
    """Commands and corrections that did not take the usual course."""

    ignored: int = 0
    """For an unknown id, or a command for the local player."""
    overflowed: int = 0
    discarded: int = 0
    stale_corrections: int = 0


@dataclass(slots=True)
class Scene:
    settings: Settings
    models: Mapping[str, Clips]
    is_blocked: IsBlocked | None
    random: Random
    now_ms: float
    counts: Counts = field(default_factory=Counts)
    events: deque[Event] = field(default_factory=lambda: deque(maxlen=EVENTS_KEPT))
    prepare: Callable[[Command], Command] | None = None
