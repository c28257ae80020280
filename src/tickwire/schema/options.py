"""`field()`: the options of one declared attribute."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Final

from tickwire.errors import DeclarationError
from tickwire.schema.when import When

MISSING: Final[Any] = object()
INHERITED: Final = When(When.ALWAYS.truth, "When.ALWAYS")
"""Equal to `When.ALWAYS`, but not stated, so it gives way to what a base class says of the same field."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Options:
    default: Any = MISSING
    default_factory: Callable[[], Any] | None = None
    min: float | None = None
    max: float | None = None
    clamp: bool = False
    step: float | None = None
    max_length: int | None = None
    when: When = INHERITED
    smooth: bool = False
    predicted: bool = False
    press: bool = False
    was: tuple[str, ...] = ()

    def given(self) -> set[str]:
        """The names of the options that the user set."""
        changed = {option.name for option in fields(self) if getattr(self, option.name) is not option.default}
        return changed - {"when"} if self.when == When.ALWAYS else changed


def former_names(was: object) -> tuple[str, ...]:
    names = (was,) if isinstance(was, str) else was
    if not (isinstance(names, (tuple, list)) and all(isinstance(name, str) for name in names)):
        raise DeclarationError(f"was= takes a name, or a list of names, not {was!r}")
    return tuple(names)


def field(
    *,
    default: Any = MISSING,
    default_factory: Callable[[], Any] | None = None,
    min: float | None = None,
    max: float | None = None,
    clamp: bool = False,
    step: float | None = None,
    max_length: int | None = None,
    when: When = INHERITED,
    smooth: bool = False,
    predicted: bool = False,
    press: bool = False,
    was: str | Sequence[str] = (),
) -> Any:
    """Set the options of a field of an actor, input, message or struct.

    Args:
        default: The starting value. Without one, a field starts at its type's zero.
        default_factory: Makes the starting value.
        min: The lowest number allowed; in a vector or collection, for each number in it.
        max: The highest.
        clamp: Bring a number outside `min` and `max` to the nearer one, instead of raising.
        step: Send floats as whole multiples of this. Without it they are sent exactly.
        max_length: The most characters, bytes or items.
        when: Who is sent this field of an actor. Without it, whoever the base class says, or else everyone.
        smooth: Interpolate this field of an actor in `world.drawn`, and move it in `world.rewind`.
        predicted: Let the clients that predict the actor run ahead on this field.
        press: On an input: keep a true value until a tick samples it, and never repeat it.
        was: The name, or the names, that this field had in older saves and replays.
    """
    was = former_names(was)
    return Options(**locals())
