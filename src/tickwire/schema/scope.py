"""What the names in a class's annotations stand for."""

from __future__ import annotations

import builtins
import inspect
import sys
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any, ForwardRef

from tickwire.errors import DeclarationError
from tickwire.schema.kind import Referable


class Scope(dict[str, Any]):
    """The names that a class's annotations can use: those around its `class` statement.

    A name that is not defined yet is looked up again each time. Until it is defined, it stands for an actor class that
    comes later; the game checks that it did.
    """

    def __init__(self, owner: Any, user: Scope | None = None) -> None:
        """Make it while the `class` statement runs. For a class or an alias that was made earlier, such as a dataclass,
        give the scope of the annotation that names it."""
        self.owner = owner
        self.undefined: set[str] = set()
        self._globals: Mapping[str, Any]
        self._function: FrameType | None
        if user is None:
            frame = _defining_frame(owner)
            self._globals, self._function = frame.f_globals, None if frame.f_locals is frame.f_globals else frame
        elif owner.__module__ == user.owner.__module__:
            is_global = user._globals.get(owner.__name__) is owner
            self._globals, self._function = user._globals, None if is_global else user._function
        else:
            self._globals, self._function = getattr(sys.modules.get(owner.__module__), "__dict__", {}), None
        self.update(vars(builtins))
        self.update(self._globals)
        self.update(self._locals())
        if isinstance(owner, type):
            self.update({name: value for name, value in vars(owner).items() if isinstance(value, type)})
        self[owner.__name__] = owner

    def _locals(self) -> Mapping[str, Any]:
        return self._function.f_locals if self._function else {}

    def defines(self, name: str) -> bool:
        return name in self._globals or name in self._locals()

    def __missing__(self, name: str) -> Any:
        for names in (self._locals(), self._globals):
            if name in names:
                return names[name]
        self.undefined.add(name)
        return type(name, (Referable,), {})

    def evaluate(self, annotation: Any, label: str) -> Any:
        sources: list[str] = []
        while isinstance(annotation, (str, ForwardRef)):
            source = annotation if isinstance(annotation, str) else annotation.__forward_arg__
            if source in sources:
                raise DeclarationError(f"{label}: the annotation {source!r} stands for nothing but itself")
            sources.append(source)
            try:
                annotation = eval(source, {}, self)  # The user's own annotation, never a peer's bytes.
            except Exception as error:
                raise DeclarationError(f"{label}: cannot read the annotation {source!r}: {error}") from None
        return annotation


def _defining_frame(cls: type) -> FrameType:
    frame = sys._getframe(1)
    while frame.f_back and (
        frame.f_code.co_name == "__init_subclass__" or frame.f_globals.get("__name__", "builtins") != cls.__module__
    ):
        frame = frame.f_back
    return frame


def annotations_of(target: Any) -> dict[str, Any]:
    """A class's or function's own annotations, with nothing evaluated that may not exist yet."""
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(target, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(target)


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """From 3.14, `inspect.signature` evaluates annotations, which may name a class that does not exist yet."""
    if sys.version_info >= (3, 14):
        import annotationlib

        return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)  # noqa: TID251
    return inspect.signature(function)  # noqa: TID251
