"""`import tickwire` loads a name's modules when the name is first used."""

import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest

import tickwire as tw


def run(program):
    """In a new process, since this one has imported everything."""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_importing_tickwire_loads_no_library():
    loaded = run("import sys; before = set(sys.modules); import tickwire; print(*set(sys.modules) - before)")
    assert {name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names} == {
        "tickwire",
        "tickwire.kernels",
    }


def test_declaring_an_actor_loads_no_network():
    loaded = run("import sys, tickwire as tw; tw.Actor, tw.field, tw.Vec2; print(*sys.modules)")
    assert "tickwire.world" in loaded
    assert not {"tickwire.protocol", "tickwire.session", "tickwire.transport", "asyncio", "ssl"} & set(loaded)


def test_every_name_loads_without_what_a_browser_lacks():
    program = """
import _thread, sys
sys.modules.update(dict.fromkeys(["cryptography", "psutil", "jwt", "rich", "cyclopts", "websockets"]))
from tickwire import *

class Dot(Actor):
    position: Vec2 = field(smooth=True)

class Hello(Game, actors=[Dot]): ...

print(_thread._count())
"""
    assert run(program) == ["0"]


def test_type_checkers_and_pyinstaller_read_the_names_that_python_gives():
    tree = ast.parse(Path(tw.__file__).read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.module != "typing"]
    read = {alias.name: node.module for node in imports for alias in node.names}
    assert sorted(read) == sorted(tw.__all__)
    for name, module in read.items():
        assert getattr(tw, name) is getattr(importlib.import_module(module), name)


def test_names_are_listed_before_they_are_used_and_packages_are_attributes():
    *names, service = run("import tickwire as tw; print(*dir(tw), tw.session.Service.__name__)")
    assert set(tw.__all__) <= set(names) and service == "Service"


@pytest.mark.parametrize("name", ["Actors", "__main__", "world.actor", ""])
def test_an_unknown_name_is_an_attribute_error(name):
    with pytest.raises(AttributeError, match="module 'tickwire' has no attribute"):
        tw.__getattr__(name)
