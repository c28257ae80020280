"""The actor and message classes of one game, numbered."""

from __future__ import annotations

import math
from collections.abc import Sequence
from types import UnionType
from typing import Any

from tickwire.errors import DeclarationError, FieldTypeError
from tickwire.limits import Limits
from tickwire.schema import ChoiceKind, Input, Kind, Message, check_message_size
from tickwire.schema.atoms import ReferenceKind
from tickwire.world.actor import Actor
from tickwire.world.spec import ActorSpec

MIN_DEPTH = 16
DEPTH_MARGIN_S = 0.1


class Catalog:
    def __init__(
        self,
        game: str,
        actors: Sequence[type[Actor]],
        messages: Sequence[type[Message]],
        tick_rate: float,
        history_s: float,
    ) -> None:
        self.game, self.tick_rate, self.history_s = game, tick_rate, history_s
        self.depth = max(math.ceil((history_s + DEPTH_MARGIN_S) * tick_rate) + 2, MIN_DEPTH)
        """Versions kept of each actor."""
        self.specs: list[ActorSpec] = [cls.__spec__ for cls in self._distinct("actors", actors, Actor)]
        self.numbers = {spec.cls: number for number, spec in enumerate(self.specs)}
        self._numbers_under: dict[type, list[int]] = {}
        self.uses_distance = any(spec.settings.relevant_within for spec in self.specs)
        self.class_bits = max(len(self.specs) - 1, 0).bit_length()
        kinds = [cls.__kind__ for cls in self._distinct("messages", messages, Message)]
        self.messages = ChoiceKind("the message", kinds)
        self.inputs: list[type[Input]] = list(dict.fromkeys(spec.controls for spec in self.specs if spec.controls))
        known = {"Actor", "Player", *(cls.__name__ for spec in self.specs for cls in spec.cls.__mro__)}
        for kind in (inner for outer in self.kinds() for inner in outer.walk()):
            if isinstance(kind, ReferenceKind) and kind.target not in known:
                raise DeclarationError(
                    f"{kind.label} refers to {kind.target}, which is not in the actors=[...] of {game}; "
                    "any other type must be defined before it is used"
                )

    def _distinct(self, option: str, classes: Sequence[Any], base: type) -> list[Any]:
        if not isinstance(classes, (list, tuple)):
            raise DeclarationError(f"{self.game}: {option}= takes a list of classes, not {classes!r}")
        by_name: dict[str, type] = {}
        for cls in classes:
            if not (issubclass(cls, base) and cls is not base):
                raise DeclarationError(f"{self.game}: {cls!r} in {option}=[...] is not a subclass of {base.__name__}")
            if by_name.setdefault(cls.__name__, cls) is not cls:
                raise DeclarationError(f"{self.game}: two different {option} are named {cls.__name__}")
        return list(by_name.values())

    def kinds(self) -> list[Kind]:
        """The type of everything that travels."""
        kinds: list[Kind] = [*self.messages.choices, *(cls.__kind__ for cls in self.inputs)]
        for spec in self.specs:
            kinds += [field.kind for field in spec.fields]
            kinds += [kind for call in spec.calls for kind in call.kinds()]
        return kinds

    def number_of(self, cls: type) -> int:
        if isinstance(cls, (tuple, list, set, UnionType)):
            raise FieldTypeError(f"pass one class of actor, not {cls!r}; a base class stands for all its subclasses")
        if cls not in self.numbers:
            raise FieldTypeError(f"{getattr(cls, '__name__', cls)} is not in the actors=[...] of {self.game}")
        return self.numbers[cls]

    def numbers_under(self, cls: type) -> list[int]:
        """The numbers of a class and its subclasses."""
        if not isinstance(cls, type):
            return [self.number_of(cls)]
        if cls not in self._numbers_under:
            numbers = [n for c, n in self.numbers.items() if issubclass(c, cls)]
            self._numbers_under[cls] = numbers if numbers or cls is Actor else [self.number_of(cls)]
        return self._numbers_under[cls]

    def checked_message(self, message: Message, limits: Limits, to_server: bool, reliable: bool) -> Message:
        if type(message) not in self.messages.positions:
            raise FieldTypeError(f"{type(message).__name__} is not in the messages=[...] of {self.game}")
        check_message_size(message.__kind__, message, limits, to_server, reliable)
        # Its lists may have been edited since it was made.
        checked: Message = message.__kind__.check(message) if message.__kind__.mutable else message
        return checked

    def describe(self) -> dict[str, Any]:
        return {
            "history": self.depth,
            "actors": {spec.name: spec.describe() for spec in self.specs},
            "messages": {kind.cls.__name__: kind.describe() for kind in self.messages.choices},
        }
