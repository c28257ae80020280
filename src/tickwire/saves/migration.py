"""Fits what was saved to today's declarations: by name, then by `was=`, and then by the game's own word."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from tickwire.errors import FieldError, LimitError, TickwireError
from tickwire.saves.format import SaveError

T = TypeVar("T")


@dataclass
class Saved:
    """An actor or a struct from a save that no longer fits the game, as `Game.on_migrate` is given it."""

    name: str
    """Of its class, when it was saved."""
    values: dict[str, Any]
    """Its fields by name, to be edited. The member of an enum that no longer has it is here as its name."""
    problem: str
    """What does not fit."""
    is_dropped: bool = False

    def drop(self) -> None:
        """Leave it out. An actor counts as despawned; a struct leaves its collection, or becomes None."""
        self.is_dropped = True


class Reading:
    """Tells an error in the game's `on_migrate` from one that the save has caused."""

    def __init__(self, on_migrate: Callable[[Saved], None]) -> None:
        self._on_migrate = on_migrate
        self._is_in_the_games_code = False

    def migrate(self, saved: Saved) -> None:
        self._is_in_the_games_code = True
        self._on_migrate(saved)
        self._is_in_the_games_code = False

    @contextmanager
    def blaming_the_save(self) -> Iterator[None]:
        """A save whose checksum is right may still have been written by something else."""
        try:
            yield
        except Exception as error:
            if isinstance(error, SaveError) or self._is_in_the_games_code:
                raise
            what = "does not fit the game" if isinstance(error, TickwireError) else "is damaged"
            raise SaveError(f"the save {what}: {error!s:.300}") from error


class Misfit(Exception):
    pass


def refuse_unknown(name: str, known: Sequence[str], values: Mapping[str, Any]) -> None:
    if unknown := [key for key in values if key not in known]:
        raise Misfit(f'{name} has no field {unknown[0]} any more; a renamed tw.field takes was="{unknown[0]}"')


def fitted(name: str, values: dict[str, Any], build: Callable[[dict[str, Any]], T], migrate: Any) -> T | None:
    """What `build` makes of the values, if need be after `migrate`. None if that has dropped it."""
    try:
        return build(values)
    except (Misfit, FieldError, LimitError) as error:
        saved = Saved(name, values, str(error))
    migrate(saved)
    try:
        return None if saved.is_dropped else build(saved.values)
    except (Misfit, FieldError, LimitError) as error:
        raise SaveError(
            f"the save does not fit the game: {error}. In Game.on_migrate, edit saved.values or call saved.drop()"
        ) from None
