"""`rpc`: the decorators that make an actor's method run on the other side."""

from __future__ import annotations

import enum
import functools
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from tickwire.errors import DeclarationError, FieldTypeError, UsageError
from tickwire.schema import Field, Kind, check_message_size
from tickwire.schema.atoms import ReferenceKind
from tickwire.schema.containers import TupleKind
from tickwire.schema.declare import Scope, annotations_of, declare_field
from tickwire.schema.options import MISSING
from tickwire.schema.scope import signature_of
from tickwire.schema.sizes import size_limit
from tickwire.session.reply import Reply
from tickwire.world.spec import RemoteMethod

F = TypeVar("F", bound=Callable[..., None])
A = TypeVar("A")
T = TypeVar("T")
P = ParamSpec("P")
Validator = Callable[..., bool]


class Route(enum.StrEnum):
    SERVER = "server"
    REQUEST = "request"
    OWNER = "owner"
    MULTICAST = "multicast"


@dataclass(eq=False)
class Call(RemoteMethod):
    """One declared RPC."""

    body: Callable[..., Any]
    route: Route
    reliable: bool
    anyone: bool
    validate: Validator | None
    declared_on: type | None = None
    parameters: Sequence[Field] = ()
    result: Kind | None = None
    name: str = ""
    required: Sequence[int] = ()
    """The positions of the references that are declared never to be None."""

    def __post_init__(self) -> None:
        self.name = self.body.__name__
        # Each is read in every call, and to look up a member of an enum is slow.
        self.to_server = self.route in (Route.SERVER, Route.REQUEST)
        self.is_request = self.route is Route.REQUEST
        self.is_multicast = self.route is Route.MULTICAST

    def declare(self, cls: type, scope: Scope) -> None:
        self.label = label = f"{cls.__name__}.{self.name}"
        if inspect.isgeneratorfunction(self.body) or inspect.isasyncgenfunction(self.body):
            raise DeclarationError(f"{label}: an RPC cannot be a generator")
        if inspect.iscoroutinefunction(self.body) and self.route is not Route.REQUEST:
            raise DeclarationError(f"{label}: only an rpc.request can be async; start a task from a plain method")
        self.signature = signature_of(self.body)
        annotations, parameters = annotations_of(self.body), []
        for parameter in list(self.signature.parameters.values())[1:]:
            name = parameter.name
            if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD or name not in annotations:
                raise DeclarationError(f"{label}({name}): each parameter needs an annotation, and no * or /")
            default = MISSING if parameter.default is parameter.empty else parameter.default
            parameters.append(declare_field(name, f"{label}({name})", annotations[name], default, scope))
            is_reference = isinstance(parameters[-1].kind, ReferenceKind) and default is not None
            if is_reference and isinstance(scope.evaluate(annotations[name], label), type):  # With no `| None`.
                self.required = (*self.required, len(parameters) - 1)
        returns = scope.evaluate(annotations.get("return"), label)
        if self.route is Route.REQUEST and "return" not in annotations:
            raise DeclarationError(f"{label}: a request needs a return annotation")
        if returns is not None and self.route is not Route.REQUEST:
            raise DeclarationError(f"{label} returns a value, which only an rpc.request can do")
        if returns is not None:
            self.result = declare_field("result", f"the result of {label}", returns, MISSING, scope).kind
        self.declared_on, self.parameters = cls, parameters
        self.arguments = TupleKind(f"the arguments of {label}", [parameter.kind for parameter in parameters])
        self.code = self.arguments.code

    def inherit(self, overridden: Call) -> None:
        """An override with the same parameters keeps the validator, unless it names its own."""
        if self.validate is None and [p.name for p in self.parameters] == [p.name for p in overridden.parameters]:
            self.validate = overridden.validate

    def bound(self, arguments: Sequence[Any], named: dict[str, Any]) -> tuple[Any, ...]:
        """All the arguments, in order."""
        try:
            given = self.signature.bind(None, *arguments, **named).arguments
        except TypeError as error:
            raise FieldTypeError(f"{self.label}: {error}") from None
        return tuple([given[p.name] if p.name in given else p.default() for p in self.parameters])

    def lacking(self, values: Sequence[Any]) -> str | None:
        """The name of a required reference that has arrived as None."""
        return next((self.parameters[at].name for at in self.required if values[at] is None), None)

    def kinds(self) -> list[Kind]:
        return [parameter.kind for parameter in self.parameters] + ([self.result] if self.result else [])

    def describe(self) -> dict[str, Any]:
        return {
            "route": self.route.value,
            "reliable": self.reliable,
            "arguments": {parameter.name: parameter.describe() for parameter in self.parameters},
        } | ({"result": self.result.describe()} if self.result else {})


def call_of(method: object) -> Call | None:
    return getattr(method, "__remote__", None)


def _decorator(
    method: Any, route: Route, reliable: bool, anyone: bool = False, validate: Validator | None = None
) -> Any:
    def decorate(body: Callable[..., Any]) -> Any:
        if not inspect.isfunction(body) or call_of(body) or not (validate is None or callable(validate)):
            raise DeclarationError(f"rpc.{route} goes once on a method, with options by name, not on {body!r}")
        call = Call(body, route, reliable, anyone, validate)
        to_server, limit = call.to_server, size_limit(call.to_server, reliable)

        @functools.wraps(body)
        def invoke(self: Any, *arguments: Any, **named: Any) -> Any:
            try:
                store = self.__handle__.store
            except AttributeError:
                store = None
            if store is None:
                raise UsageError(f"{body.__qualname__} is an RPC, so it can only be called on a spawned actor")
            if named or len(arguments) != len(call.parameters):
                arguments = call.bound(arguments, named)
            code, limits = call.code, store.access.limits
            if to_server != store.is_server and code.text_length(arguments) > getattr(limits, limit):
                check_message_size(call.arguments, arguments, limits, to_server, reliable)
            return store.messenger.invoke(self, call, code.check(arguments))

        invoke.__remote__ = call  # type: ignore[attr-defined]
        return invoke

    return decorate if method is None else decorate(method)


class rpc:
    """Decorators that make an actor's method run on the other side. Arguments are checked against their annotations.

    A subclass inherits RPCs, and an override needs the same decorator. An unreliable call arrives whole, at most once,
    or not at all. An actor among the arguments that the receiver does not see arrives as None.
    """

    @overload
    @staticmethod
    def server(method: F, /) -> F: ...
    @overload
    @staticmethod
    def server(
        *, reliable: bool = True, anyone: bool = False, validate: Validator | None = None
    ) -> Callable[[F], F]: ...
    @staticmethod
    def server(
        method: Any = None, /, *, reliable: bool = True, anyone: bool = False, validate: Validator | None = None
    ) -> Any:
        """Called by the actor's owner, and run on the server, where `world.caller` says by whom.

        With `anyone`, every player who sees the actor may call it. `validate` gets the same arguments as the method;
        if it returns False, the caller is disconnected.

        Keep `validate` for calls that no honest client makes, since under lag honest clients act on old state. An
        override keeps its base's `validate`, unless it has its own.

        A call from a player who may not make it is dropped, and counted in `server.stats.drops`. The client logs such a
        call, and in a `Simulation` raises. Raising `Refused` ends the call without telling the caller. Called on the
        server, the method just runs.
        """
        return _decorator(method, Route.SERVER, reliable, anyone, validate)

    @overload
    @staticmethod
    def request(method: Callable[Concatenate[A, P], Awaitable[T]], /) -> Callable[Concatenate[A, P], Reply[T]]: ...
    @overload
    @staticmethod
    def request(method: Callable[Concatenate[A, P], T], /) -> Callable[Concatenate[A, P], Reply[T]]: ...
    @overload
    @staticmethod
    def request(
        *, anyone: bool = False, validate: Validator | None = None
    ) -> Callable[[Callable[Concatenate[A, P], T]], Callable[Concatenate[A, P], Reply[T]]]: ...
    @staticmethod
    def request(method: Any = None, /, *, anyone: bool = False, validate: Validator | None = None) -> Any:
        """As `server`, and the caller gets a `Reply` with the result. Raise `Refused` to fail it with a message.

        It may be `async`, or return a future, so it can ask a database while the game goes on. The request fails if an
        actor among its arguments has despawned, unless that parameter allows None.
        """
        return _decorator(method, Route.REQUEST, True, anyone, validate)

    @overload
    @staticmethod
    def owner(method: F, /) -> F: ...
    @overload
    @staticmethod
    def owner(*, reliable: bool = True) -> Callable[[F], F]: ...
    @staticmethod
    def owner(method: Any = None, /, *, reliable: bool = True) -> Any:
        """Called on the server, and run on the owner's client."""
        return _decorator(method, Route.OWNER, reliable)

    @overload
    @staticmethod
    def multicast(method: F, /) -> F: ...
    @overload
    @staticmethod
    def multicast(*, reliable: bool = True) -> Callable[[F], F]: ...
    @staticmethod
    def multicast(method: Any = None, /, *, reliable: bool = True) -> Any:
        """Called on the server, and run on every client that sees the actor.

        It does not run on the server.
        """
        return _decorator(method, Route.MULTICAST, reliable)
