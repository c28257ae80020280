"""Mistakes in a class body that would otherwise be ignored without a word."""

import inspect
from collections.abc import Iterable

from tickwire.errors import DeclarationError
from tickwire.schema.declare import annotations_of


def refuse_options_in_body(cls: type, options: Iterable[str]) -> None:
    """An annotated name is a field of the class's own, whatever it is called."""
    annotated = annotations_of(cls)
    for option in options:
        value = vars(cls).get(option)
        if value is not None and option not in annotated and not hasattr(value, "__get__"):
            example = f"class {cls.__name__}(..., {option}=...)"
            raise DeclarationError(f"{cls.__name__}.{option} has no effect in the class body; write {example}")


def refuse_async(cls: type, hooks: Iterable[str]) -> None:
    for hook in hooks:
        if inspect.iscoroutinefunction(vars(cls).get(hook)):
            raise DeclarationError(f"{cls.__name__}.{hook} cannot be async; start a task from a plain method")
