"""Who hears whom."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from tickwire.errors import DeclarationError

Audience = Callable[[Any, Any], float]
"""Given the speaker and a listener, both `Player`s: how loud, from 0 or False to 1 or True. It runs on the server."""


def everyone(speaker: Any, listener: Any) -> float:
    return 1.0


def team(speaker: Any, listener: Any) -> float:
    """Players who share one of their `groups`."""
    return not speaker.groups.isdisjoint(listener.groups)


def within(distance: float, full_within: float = 0.0) -> Audience:
    """By the distance between viewpoints: full volume up to `full_within`, fading to nothing at `distance`."""
    if not 0 <= full_within <= distance or not 0 < distance < math.inf:
        raise DeclarationError(f"within({distance}, full_within={full_within}) needs 0 <= full_within <= distance")

    def audience(speaker: Any, listener: Any) -> float:
        apart = min((math.dist(a, b) for a in _places(speaker) for b in _places(listener)), default=math.inf)
        if apart <= full_within:
            return 1.0
        return (distance - apart) / (distance - full_within) if apart < distance else 0.0

    return audience


def _places(player: Any) -> list[tuple[float, ...]]:
    living = (viewpoint for viewpoint in player.viewpoints if getattr(viewpoint, "alive", True))
    return [(*getattr(viewpoint, "position", viewpoint), 0.0)[:3] for viewpoint in living]
