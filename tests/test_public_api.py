"""Programs are written against these names, so a change here is a decision, not an accident."""

import importlib
import inspect
import os
from pathlib import Path

PINNED = Path(__file__).with_name("public_api.txt")
PACKAGES = ["", ".testing", ".authority", ".beacon", ".bulk", ".hosting", ".inspector", ".lockstep", ".motion"]
PACKAGES += [".page", ".physics", ".prediction", ".relay", ".replay", ".session", ".voice"]


def parameters(function):
    """Names, kinds and whether there is a default. Annotations and the defaults' text differ between Pythons."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = [p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...) for p in found]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def is_function(thing):
    return inspect.isfunction(thing) or type(thing).__name__ == "cython_function_or_method"


def members(cls):
    """Its own, and those from bases that are not pinned themselves."""
    inherited = {name for base in cls.__mro__[1:] if is_exported(base) for name in dir(base)}
    for base in cls.__mro__:
        if base.__module__.startswith("tickwire"):
            names = {*vars(base), *vars(base).get("__annotations__", ())}
            yield from (name for name in names - inherited if not name.startswith("_"))


def is_exported(cls):
    return any(getattr(importlib.import_module(f"tickwire{name}"), cls.__name__, None) is cls for name in PACKAGES)


def describe(path, thing):
    if path.endswith(".VehicleModel"):  # Compiled, its signatures cannot be read.
        yield path
        return
    if not inspect.isclass(thing):
        yield path + (parameters(thing) if inspect.isfunction(thing) else "")
        return
    yield path + (parameters(thing.__init__) if inspect.isfunction(thing.__init__) else "")
    for name in set(members(thing)):
        member = inspect.getattr_static(thing, name, None)
        member = getattr(member, "__func__", member)
        yield f"{path}.{name}{parameters(member) if is_function(member) else ''}"


def test_the_public_names_and_signatures_are_the_pinned_ones():
    lines, seen = [], set()
    for package in PACKAGES:
        module = importlib.import_module(f"tickwire{package}")
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            lines += [path] if id(thing) in seen else describe(path, thing)
            seen.add(id(thing))
    if os.environ.get("TICKWIRE_PIN"):
        PINNED.write_text("".join(f"{line}\n" for line in sorted(lines)))
    assert sorted(lines) == PINNED.read_text().splitlines(), "if this is meant, run it again with TICKWIRE_PIN=1"
