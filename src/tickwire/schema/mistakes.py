"""Mistakes in a class body that would otherwise be ignored without a word."""

import inspect
import re
from collections.abc import Collection, Iterable, Mapping
from types import CodeType, FunctionType

from tickwire.errors import DeclarationError
from tickwire.schema.declare import annotations_of
from tickwire.spelling import meant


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


def refuse_misspelt_hooks(cls: type, hooks: Collection[str], synonyms: Mapping[str, str]) -> None:
    """A method that is nearly named as a hook, and that nothing in the class or its bases uses, would never run."""
    for name, method in vars(cls).items():
        is_marked = any(hasattr(method, mark) for mark in ("__remote__", "__takes__", "__watches__"))
        if name in hooks or is_marked or name.startswith("_") or not isinstance(method, (FunctionType, classmethod)):
            continue
        hook = synonyms.get(name) or meant(name, hooks) or meant(re.sub("e?d$", "", name) + "_", hooks)
        if hook is None or any(name in vars(base) for base in cls.__mro__[1:]) or _is_used(cls, name):
            continue
        if hook not in vars(cls) or name not in synonyms:
            raise DeclarationError(
                f"{cls.__name__}.{name} is not a hook, so tickwire would never call it; did you mean {hook}? "
                "If you call it yourself, give it another name"
            )


def _is_used(cls: type, name: str) -> bool:
    codes = [getattr(getattr(m, "__func__", m), "__code__", None) for base in cls.__mro__ for m in vars(base).values()]
    for code in codes:
        if isinstance(code, CodeType):
            if name in code.co_names:
                return True
            codes += code.co_consts
    return False
