"""What can go wrong with a lockstep state."""

from tickwire.errors import TickwireError


class StateError(TickwireError, TypeError):
    """The state holds something that a snapshot cannot. The message gives its path."""


class SharingError(StateError):
    """The state holds one mutable object in two places."""

    def __init__(self, why: str, tick: int) -> None:
        super().__init__(f"tick {tick}: {why}" if tick else why)
        self.tick = tick


class SnapshotError(TickwireError, ValueError):
    """The bytes are damaged, or were saved by a game whose state has other fields."""


class Diverged(TickwireError, AssertionError):
    """Two runs of the same commands from the same state came out differently."""

    def __init__(self, message: str, tick: int) -> None:
        super().__init__(message)
        self.tick = tick
