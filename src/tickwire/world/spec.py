"""Everything that an actor class declares, read and checked when the class is defined."""

from __future__ import annotations

import enum
import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self, TypeVar, get_args

from tickwire.errors import DeclarationError
from tickwire.schema import Field, Input, Kind, When
from tickwire.schema.containers import OptionalKind
from tickwire.schema.declare import Scope, annotations_of, declared_fields
from tickwire.schema.exact import without_steps
from tickwire.schema.numbers import FloatKind, VectorKind
from tickwire.schema.options import Options
from tickwire.schema.scope import signature_of
from tickwire.schema.when import AUTONOMOUS, OWNER
from tickwire.world import slips
from tickwire.world.accessors import accessors_for
from tickwire.world.storage.layout import Layout, Part

F = TypeVar("F", bound=Callable[..., None])
CONTROLS = "_controls"
"""The field that carries an actor's controls to other clients."""
PredictedBy = Literal["owner", "everyone", "nobody"]


class Relevancy(enum.IntEnum):
    """Who sees the actors of a class. Their owner always does, and `world.show` and `world.hide` overrule it."""

    EVERYONE = 0
    OWNER = 1
    GROUP = 2
    """Players whose `groups` hold the actor's `group`. It combines with `relevant_within`."""
    WITH_OWNER = 3
    """Whoever sees the actor that its owner controls, or else looks from."""
    SHOWN = 4
    """Nobody else, until `world.show`."""


@dataclass(frozen=True)
class Settings:
    """The keywords of the `class` statement. A subclass inherits them."""

    relevant_within: float | None = None
    relevant_to: Relevancy = Relevancy.EVERYONE
    hysteresis: float = 0.1
    update_rate: float | None = None
    priority: float = 1.0
    dormant: bool = False
    physics: bool = False
    forward_controls: bool = False
    predicted_by: PredictedBy | None = None

    def check(self, name: str) -> None:
        for option in ("relevant_within", "update_rate", "priority", "hysteresis"):
            value = getattr(self, option)
            optional = getattr(Settings, option) is None
            if not (is_positive(value) or (value is None and optional) or (value == 0 and option == "hysteresis")):
                raise DeclarationError(f"{name}: {option} must be a positive number, not {value!r}")
        if not isinstance(self.relevant_to, Relevancy):
            raise DeclarationError(f"{name}: relevant_to takes a tickwire.Relevancy, not {self.relevant_to!r}")
        if self.relevant_within and self.relevant_to not in (Relevancy.EVERYONE, Relevancy.GROUP):
            raise DeclarationError(f"{name}: relevant_within has no effect with Relevancy.{self.relevant_to.name}")


def is_positive(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and 0 < value < math.inf


def _as_sent(field: Field) -> Field:
    """The exact part has the true value of a stepped number that all may see. Other predicted ones lose their step."""
    has_shadow = isinstance(field.kind, (FloatKind, VectorKind)) and field.options.when == When.ALWAYS
    return field if has_shadow or not field.options.predicted else replace(field, kind=without_steps(field.kind))


class Listener(NamedTuple):
    method: Any
    takes_old: bool
    always: bool
    drawn: Part | None = None
    """The part that it watches, if it waits for the picture."""


class RemoteMethod(ABC):
    """What a class must know of a method that runs on the other side. The method has it as `__remote__`."""

    declared_on: type | None = None

    @property
    @abstractmethod
    def name(self) -> str: ...
    @abstractmethod
    def declare(self, cls: type, scope: Scope) -> None: ...
    @abstractmethod
    def inherit(self, overridden: Self) -> None: ...
    @abstractmethod
    def kinds(self) -> list[Kind]: ...
    @abstractmethod
    def describe(self) -> dict[str, Any]: ...


def on_change(*fields: str, always: bool = False) -> Callable[[F], F]:
    """Run a method on clients when one of `fields` has changed, after the whole update is applied.

    The method may take the old value. It does not run for the values that an actor arrives with. With `always`, it
    runs whenever an update carries the field, even if the value is the one that the client had; under lag, that can
    be more than once for one write.
    """
    if not fields or not all(isinstance(name, str) for name in fields):
        raise DeclarationError('on_change takes the names of fields, as in @on_change("health")')

    def decorate(method: F) -> F:
        method.__watches__ = [*getattr(method, "__watches__", ()), *((name, always) for name in fields)]  # type: ignore[attr-defined]
        return method

    return decorate


class ActorSpec:
    def __init__(self, cls: type, base: type, settings: Settings, former_names: tuple[str, ...] = ()) -> None:
        self.cls, self.name, self.settings, self.former_names = cls, cls.__name__, settings, former_names
        settings.check(self.name)
        scope = Scope(cls)
        ancestors: list[ActorSpec] = [vars(c)["__spec__"] for c in reversed(cls.__mro__[1:]) if "__spec__" in vars(c)]
        inherited = [field for spec in ancestors for field in spec.own_fields]
        declared = declared_fields(cls, scope, inherited, ("when", "smooth", "predicted"))
        self.own_fields: list[Field] = [
            field for field in declared if field.name in vars(cls) or field.name in annotations_of(cls)
        ]
        self.fields = list(map(_as_sent, declared))
        for field in self.fields:
            if hasattr(base, field.name) or field.name == "simulate":
                raise DeclarationError(f"{self.name}.{field.name}: that name belongs to Actor; choose another")
            self.check_condition(field, field.options.when, DeclarationError)
        for name, value in vars(cls).items():
            if inspect.isfunction(value) and hasattr(value, "__takes__"):
                raise DeclarationError(f"{self.name}.{name}: on_message goes on a Game; an actor has rpc.server")
        for mixin in cls.__mro__[1:]:
            if "__spec__" not in vars(mixin) and any(isinstance(value, Options) for value in vars(mixin).values()):
                raise DeclarationError(f"{self.name}: {mixin.__name__} declares fields, so it must derive from Actor")
        self.controls = self._read_controls(scope, ancestors)
        self.has_step = getattr(cls, "step") is not getattr(base, "step")  # noqa: B009
        if not inspect.ismethod(getattr(cls, "visible_to")):  # noqa: B009
            raise DeclarationError(f"{self.name}.visible_to judges all rows at once, so it needs @classmethod")
        self.has_filter = getattr(cls, "visible_to").__func__ is not getattr(base, "visible_to").__func__  # noqa: B009
        stored = list(self.fields)
        if self.controls is not None and settings.predicted_by == "everyone":
            settings = self.settings = replace(settings, forward_controls=True)
        if settings.forward_controls:
            if self.controls is None:
                raise DeclarationError(f"{self.name}: forward_controls needs a simulate method")
            stored.append(Field(CONTROLS, OptionalKind(self.controls.__kind__), Options(when=When.SIMULATED_ONLY)))
        predictable = self.controls is not None or any(field.options.predicted for field in self.fields)
        self.layout = Layout(self.name, stored, predictable)
        self.check_predicted_by(settings.predicted_by, DeclarationError)
        if settings.relevant_within and self.layout.position is None:
            raise DeclarationError(f"{self.name}: relevant_within needs a field `position` that is a Vec2 or a Vec3")
        self.accessors = accessors_for(self.layout)
        self.calls = self._read_calls(scope, ancestors)
        self.call_numbers = {call.name: number for number, call in enumerate(self.calls)}
        self.listeners = self._read_listeners()
        self.plain_names = {"__handle__", "__values__", *self.layout.by_name}
        """Those that can be assigned without a second look."""

    def check_assignment(self, actor: Any, name: str, value: Any) -> None:
        if name not in self.plain_names and slips.check_assignment(self, actor, name, value):
            self.plain_names.add(name)

    def check_condition(self, field: Field, when: When, error: type[Exception]) -> None:
        if field.options.predicted and not when.holds_for(OWNER | AUTONOMOUS):
            raise error(f"{self.name}.{field.name} is predicted, so {when} must not hide it from its controller")

    def check_predicted_by(self, who: object, error: type[Exception]) -> None:
        if who is not None and who not in get_args(PredictedBy):
            raise error(f'{self.name}: predicted_by is "owner", "everyone" or "nobody", not {who!r}')
        if who in ("owner", "everyone") and not self.layout.predicted:
            raise error(f"{self.name}: predicted_by={who!r} needs a field with predicted=True, or nothing runs ahead")
        if who == "everyone" and self.controls is not None and not self.settings.forward_controls:
            raise error(f"{self.name}: others can predict it only if the class has forward_controls=True")

    def _read_controls(self, scope: Scope, ancestors: list[ActorSpec]) -> type[Input] | None:
        method = getattr(self.cls, "simulate", None)
        if method is None:
            return None
        for spec in reversed(ancestors):
            if getattr(spec.cls, "simulate", None) is method:
                return spec.controls
        label, names = f"{self.name}.simulate", list(signature_of(method).parameters)
        controls = scope.evaluate(annotations_of(method).get(names[1]), label) if len(names) == 3 else None
        if controls is None and len(names) == 3:
            controls = next((spec.controls for spec in reversed(ancestors) if spec.controls), None)
        if not (isinstance(controls, type) and issubclass(controls, Input) and controls is not Input):
            raise DeclarationError(f"{label} must be (self, controls: C, dt: float), where C is an Input defined above")
        return controls

    def _read_calls(self, scope: Scope, ancestors: list[ActorSpec]) -> list[Any]:
        calls = []
        for name in dict.fromkeys(name for cls in reversed(self.cls.__mro__) for name in vars(cls)):
            method = inspect.getattr_static(self.cls, name)
            call: RemoteMethod | None = getattr(method, "__remote__", None) if inspect.isfunction(method) else None
            if call is None and any(name in spec.call_numbers for spec in ancestors):
                raise DeclarationError(f"{self.name}.{name} overrides an RPC, so it needs the same decorator")
            if call is not None:
                if call.declared_on is None:
                    call.declare(self.cls, scope)
                    for spec in reversed(ancestors):
                        if name in spec.call_numbers:
                            call.inherit(spec.calls[spec.call_numbers[name]])
                calls.append(call)
        return calls

    def _read_listeners(self) -> dict[int, list[Listener]]:
        """By part."""
        listeners: dict[int, list[Listener]] = {}
        watches = {name: m.__watches__ for c in reversed(self.cls.__mro__) for name, m in vars(c).items() if hasattr(m, "__watches__")}  # fmt: skip # noqa: E501
        for method_name, watched in watches.items():
            method = getattr(self.cls, method_name)
            parameters = len(signature_of(method).parameters)
            if parameters not in (1, 2):
                raise DeclarationError(f"{self.name}.{method_name}: an on_change method takes (self) or (self, old)")
            for name, always in watched:
                if name not in self.layout.by_name:
                    raise DeclarationError(f"{self.name}.{method_name} watches {name!r}, which is not a field")
                listener = Listener(method, parameters == 2, always)
                listeners.setdefault(self.layout.by_name[name].number, []).append(listener)
        return listeners

    def describe(self) -> dict[str, Any]:
        flags = ("smooth", "predicted")
        fields = {
            field.name: field.describe() | {flag: True for flag in flags if getattr(field.options, flag)}
            for field in self.layout.fields
        }
        return {
            "bases": [cls.__name__ for cls in self.cls.__mro__[1:] if "__spec__" in vars(cls)],
            "fields": fields,
            "controls": self.controls.__kind__.describe() if self.controls else None,
            "calls": {call.name: call.describe() for call in self.calls},
        }
