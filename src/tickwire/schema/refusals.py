"""For an annotation that cannot be sent: what to write instead."""

import typing
from typing import Any

_SUPPORTED = (
    "use bool, int, float, Angle, Vec2, Vec3, Quat, an enum, a Literal, str, bytes, a Struct, a NamedTuple, "
    "a frozen dataclass, an actor, Player, list, dict, set or tuple"
)
# By the top package and the name, so that no library is imported for the sake of an error.
_FIXES = {
    name: fix
    for names, fix in {
        "typing.Any builtins.object": "name the type, or use a union of Structs for a value that varies",
        "typing.Final": "write Final[int] for a field, or ClassVar for a constant",
        "builtins.NoneType": "name the type that it has when it is set, as in int | None",
        "builtins.bytearray builtins.memoryview": "use bytes",
        "builtins.complex": "use tickwire.Vec2",
        "builtins.range": "use tuple[int, int]",
        "builtins.type collections.Callable": "send an enum or a Literal that stands for it",
        "collections.deque": "use a list, with del items[0] for popleft()",
        "collections.defaultdict collections.Counter": "use a dict, with its get() or setdefault()",
        "collections.OrderedDict": "use a dict, which keeps its order",
        "collections.Iterable collections.Iterator collections.Collection": "use a list, a tuple or a set",
        "array.array numpy.ndarray numpy.NDArray": "use a list, tickwire.Vec2 or Vec3, or bytes for a large array",
        "datetime.datetime datetime.date datetime.time datetime.timedelta": "use a float of seconds",
        "decimal.Decimal fractions.Fraction": "use an int of the smallest unit, or a float with a step=",
        "uuid.UUID pathlib.Path": "use a str",
        "pygame.Vector2": "use tickwire.Vec2, to which you can assign a Vector2",
        "pygame.Vector3": "use tickwire.Vec3, to which you can assign a Vector3",
        "pygame.Rect": "use tuple[int, int, int, int], to which you can assign a Rect",
        "pygame.FRect": "use tuple[float, float, float, float], to which you can assign an FRect",
        "pygame.Color": "use tuple[int, int, int, int], to which you can assign a Color",
    }.items()
    for name in names.split()
}


def why_not(annotation: Any) -> str:
    target = typing.get_origin(annotation) or (type(None) if annotation is None else annotation)
    name = getattr(target, "__name__", repr(target))
    package = getattr(target, "__module__", "").partition(".")[0]
    return f"{name} cannot be sent; {_FIXES.get(f'{package}.{name}') or _fix(target, target is not annotation)}"


def _fix(target: Any, has_arguments: bool) -> str:
    if isinstance(target, typing.TypeVar):
        return "a field needs one type, so name it in place of the TypeVar"
    if not isinstance(target, type):
        return _SUPPORTED
    if issubclass(target, dict) and hasattr(target, "__total__"):
        return "make it a Struct or a NamedTuple in place of a TypedDict"
    if has_arguments:
        return "a generic class has no fixed fields, so declare a Struct for each use"
    for base in (int, float, str, bytes, list, dict, set, frozenset, tuple):
        if issubclass(target, base):
            return f"it would arrive as a plain {base.__name__}, so use that, or a NewType of it"
    if target.__module__.startswith("numpy"):
        return "use int, float or bool, to which you can assign NumPy's numbers"
    return _SUPPORTED
