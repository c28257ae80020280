"""The players who only watch."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any, Self

from tickwire.errors import UsageError


class Spectators(set[int]):
    """A set of ids, in which a player stands for their id."""

    def __contains__(self, player: object) -> bool:
        return super().__contains__(getattr(player, "id", player))

    def add(self, player: Any) -> None:
        super().add(_id_of(player))

    def remove(self, player: Any) -> None:
        super().remove(_id_of(player))

    def discard(self, player: Any) -> None:
        super().discard(_id_of(player))

    def update(self, *groups: Iterable[Any]) -> None:
        super().update(*map(ids_of, groups))

    def difference_update(self, *groups: Iterable[Any]) -> None:
        super().difference_update(*map(ids_of, groups))

    def intersection_update(self, *groups: Iterable[Any]) -> None:
        super().intersection_update(*map(ids_of, groups))

    def symmetric_difference_update(self, players: Iterable[Any]) -> None:
        super().symmetric_difference_update(ids_of(players))

    def __ior__(self, players: Iterable[Any]) -> Self:  # type: ignore[misc, override]
        return super().__ior__(ids_of(players))

    def __isub__(self, players: Iterable[Any]) -> Self:  # type: ignore[misc]
        return super().__isub__(ids_of(players))

    def __iand__(self, players: Iterable[Any]) -> Self:  # type: ignore[misc]
        return super().__iand__(ids_of(players))

    def __ixor__(self, players: Iterable[Any]) -> Self:  # type: ignore[misc, override]
        return super().__ixor__(ids_of(players))


def ids_of(players: Iterable[Any]) -> set[int]:
    return set(map(_id_of, players))


def _id_of(player: Any) -> int:
    try:
        return operator.index(getattr(player, "id", player))
    except TypeError:
        raise UsageError(f"a spectator is a player or a player's id, not {player!r:.80}") from None
