"""`on_message`: the decorator by which a game says which messages it takes from clients."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from typing import TypeVar

from tickwire.errors import DeclarationError
from tickwire.schema import Message
from tickwire.schema.scope import signature_of

F = TypeVar("F", bound=Callable[..., object])


def on_message(*classes: type[Message]) -> Callable[[F], F]:
    """Run a method of a `Game`, with `(player, message)`, when a client sends one of exactly these classes.

    A game that has such methods, and no plain `on_message` for the rest, closes a client that sends any other class.
    """
    if not classes or not all(isinstance(cls, type) and issubclass(cls, Message) for cls in classes):
        raise DeclarationError("on_message takes subclasses of tickwire.Message, as in @on_message(Chat)")

    def decorate(method: F) -> F:
        if not inspect.isfunction(method):
            raise DeclarationError(f"on_message goes on a plain method of a Game, not on {method!r}")
        method.__takes__ = (*getattr(method, "__takes__", ()), *classes)  # type: ignore[attr-defined]
        return method

    return decorate


def handler_names(game: type, messages: Collection[type[Message]]) -> dict[type[Message], list[str]]:
    """The methods for each class of message, bases' first. One that overrides a handler takes the same classes."""
    declared = {
        name: method.__takes__
        for cls in reversed(game.__mro__)
        for name, method in vars(cls).items()
        if inspect.isfunction(method) and hasattr(method, "__takes__")
    }
    names: dict[type[Message], list[str]] = {}
    for name, classes in declared.items():
        _check_handler(f"{game.__name__}.{name}", getattr(game, name))
        for cls in dict.fromkeys(classes):
            if cls not in messages:
                raise DeclarationError(
                    f"{game.__name__}.{name} takes {cls.__name__}, which is not in the messages=[...] of the game"
                )
            names.setdefault(cls, []).append(name)
    return names


def _check_handler(label: str, method: Callable[..., object]) -> None:
    if inspect.iscoroutinefunction(method) or inspect.isgeneratorfunction(method):
        raise DeclarationError(f"{label} cannot be async or a generator; start a task from a plain method")
    try:
        signature_of(method).bind("self", "player", "message")
    except TypeError:
        raise DeclarationError(f"{label} is an on_message method, so it takes (self, player, message)") from None
