"""What physics keeps on an actor. It is at `actor.__physics__`, because names with one `_` are the game's."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tickwire.physics.state import Push

if TYPE_CHECKING:
    from tickwire.physics.twin import Twin


class BodyHandle:
    __slots__ = ("carries", "push", "twin")

    def __init__(self) -> None:
        self.twin: Twin | None = None
        self.push: Push | None = None
        """The impulses that wait for the next step."""
        self.carries = False
        """Whether the last `place` takes its riders along."""

    def add_push(self, push: Push) -> None:
        self.push = push if self.push is None else self.push.plus(push)
