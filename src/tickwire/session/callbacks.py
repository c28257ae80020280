"""The callbacks that a game gives to a service. `on_start` does not run after a restore, so a save must hold them."""

from __future__ import annotations

from functools import partial
from typing import Any

from tickwire.session.service import Half


def is_the_games(callback: Any) -> bool:
    """False for one that a service registered, and so registers again whenever it starts."""
    while isinstance(callback, partial):
        callback = callback.func
    owner = getattr(callback, "__self__", None)
    module = str(getattr(callback if owner is None else type(owner), "__module__", ""))
    is_ours = module.startswith("tickwire.") and not module.startswith(("tickwire.demos.", "tickwire.world."))
    return not (is_ours or isinstance(owner, Half))


def is_same(one: Any, other: Any) -> bool:
    if isinstance(one, partial) and isinstance(other, partial):
        return (one.func, one.args, one.keywords) == (other.func, other.args, other.keywords)
    return bool(one == other)
