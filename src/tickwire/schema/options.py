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

    A field's annotation is one of these types. Any other, such as `Any`, a bare `list`, a `deque` or a `TypedDict`,
    raises `DeclarationError` when the class is defined.

    - `bool`, `int` (signed 64-bit), `float` (neither NaN nor infinity), `str`, `bytes` or an enum.
    - `Angle` or `Degrees`, whose default step is 1/4096 of a turn; `Vec2`, `Vec3` or `Quat`.
    - A `Literal` of strings, ints, bools or members of an enum. The field starts at the first.
    - A `Struct`, a `NamedTuple`, a frozen dataclass, or a union of those. `Struct` has the details.
    - An actor class or `Player`, as a reference. Quote the name of an actor class that comes later. A client gets None
      for an actor that it does not see, and that actor is left out of a set or a dict's keys, until it comes into view.
      So a visible list of hidden cards tells only its length, and shuffling it sends nothing.
    - A `list`, `dict`, `set`, `frozenset` or `tuple` of any of these, nested. `Sequence`, `Mapping` and `AbstractSet`
      read back as a list, a dict and a set. A tuple of fixed length takes any sequence of that length, such as a
      `pygame.Rect`, and reads back as a tuple.
    - `X | None`, `Optional[X]`, `Final[X]`, a `NewType`, or an alias made by `type`.

    Collections act as Python's do. A field holds the very list that you assign, so a list in two fields is one list. An
    inner list stays live when you hold it or move it, and `heapq` works. The cost of an edit does not depend on the
    size of the collection. A wrong item raises at the edit or, if C code or another name for a plain list put it in, at
    the end of the tick. A dict field holds a plain dict, so a `Counter` or a `defaultdict` is refused.

    To give options to a parameter of an RPC, or to a field of a NamedTuple or dataclass, write `Annotated[int,
    tw.field(min=0)]`.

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
