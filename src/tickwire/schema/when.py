"""Conditions on who is sent a field."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar

# The facts about one viewer and one actor. Their sum is an *audience*.
OWNER = 1
AUTONOMOUS = 2
GROUP = 4
REPLAY = 8
PHYSICS = 16
INITIAL = 32
AUDIENCES = 64

_EVERYONE = (1 << AUDIENCES) - 1


@dataclass(frozen=True)
class When:
    """Who is sent a field. Combine conditions with `|` (either), `&` (both) and `~` (not).

    A client reads a field that it is not sent as the field's default.

    When an owner, a group or a condition changes, clients get the fields that became visible to them, and those that
    became hidden go back to their defaults. A subclass that declares a field again keeps its condition, unless it
    states another.
    """

    truth: int
    """One bit for each audience."""
    text: str = field(compare=False)

    ALWAYS: ClassVar[When]
    NEVER: ClassVar[When]
    INITIAL_ONLY: ClassVar[When]
    """With the actor's arrival on a client, which then keeps that value."""
    OWNER_ONLY: ClassVar[When]
    SKIP_OWNER: ClassVar[When]
    """To all but the owner."""
    AUTONOMOUS_ONLY: ClassVar[When]
    """To the client that controls the actor."""
    SIMULATED_ONLY: ClassVar[When]
    """To all but the client that controls the actor."""
    SIMULATED_OR_PHYSICS: ClassVar[When]
    """As `SIMULATED_ONLY`, and to everyone while `actor.net.physics` is set."""
    INITIAL_OR_OWNER: ClassVar[When]
    """As `INITIAL_ONLY`, and the owner also gets its changes."""
    REPLAY_ONLY: ClassVar[When]
    """To replays alone."""
    REPLAY_OR_OWNER: ClassVar[When]
    """To replays and to the owner."""
    SKIP_REPLAY: ClassVar[When]
    """To all but replays."""
    GROUP_ONLY: ClassVar[When]
    """To players whose `groups` hold the actor's `group`."""

    def holds_for(self, audience: int) -> bool:
        return bool(self.truth >> audience & 1)

    def __or__(self, other: When) -> When:
        return When(self.truth | other.truth, f"({self} | {other})")

    def __and__(self, other: When) -> When:
        return When(self.truth & other.truth, f"({self} & {other})")

    def __invert__(self) -> When:
        return When(self.truth ^ _EVERYONE, f"~{self}")

    def __repr__(self) -> str:
        return self.text


def _having(fact: int) -> int:
    return sum(1 << audience for audience in range(AUDIENCES) if audience & fact)


for _name, _truth in {
    "ALWAYS": _EVERYONE,
    "NEVER": 0,
    "INITIAL_ONLY": _having(INITIAL),
    "OWNER_ONLY": _having(OWNER),
    "SKIP_OWNER": _EVERYONE ^ _having(OWNER),
    "AUTONOMOUS_ONLY": _having(AUTONOMOUS),
    "SIMULATED_ONLY": _EVERYONE ^ _having(AUTONOMOUS),
    "SIMULATED_OR_PHYSICS": (_EVERYONE ^ _having(AUTONOMOUS)) | _having(PHYSICS),
    "INITIAL_OR_OWNER": _having(INITIAL | OWNER),
    "REPLAY_ONLY": _having(REPLAY),
    "REPLAY_OR_OWNER": _having(REPLAY | OWNER),
    "SKIP_REPLAY": _EVERYONE ^ _having(REPLAY),
    "GROUP_ONLY": _having(GROUP),
}.items():
    setattr(When, _name, When(_truth, f"When.{_name}"))
