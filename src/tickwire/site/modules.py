"""Which Python modules a client needs, found by reading its source. None of it is run."""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tickwire.errors import ConfigError

_IN_A_PAGE = {"sys.platform": "emscripten", "platform.system()": "Emscripten", "__name__": "", "TYPE_CHECKING": False}
_PROVIDED = {"tickwire", "js", "pyodide", "pyodide_js", *sys.stdlib_module_names}


@dataclass
class Modules:
    trees: dict[Path, ast.Module] = field(default_factory=dict)
    """The game's own."""
    packages: dict[str, bool] = field(default_factory=dict)
    """Other people's, by the name that is imported, and whether the game cannot start without it."""
    deferred: set[Path] = field(default_factory=set)
    """The game's own that a page may never import. That is how a host's code reaches the server's, so they stay out."""
    constants: dict[str, object] = field(default_factory=lambda: dict(_IN_A_PAGE))
    """What is known of names such as `WEB = sys.platform == "emscripten"`, in any module."""


def modules_of(folder: Path, starts: Iterable[Path]) -> Modules:
    found = Modules()
    for path in starts:
        _read(folder, path, found)
    found.deferred -= found.trees.keys()
    return found


def _read(folder: Path, path: Path, found: Modules) -> None:
    """In the order in which Python would, so that a constant is known where it is imported."""
    if path in found.trees:
        return
    tree = found.trees[path] = _parsed(path)
    for node, is_deferred, is_sure in _imports(tree.body, found.constants, False, True):
        for own in _files_for(folder, path, node):
            found.deferred.add(own) if is_deferred else _read(folder, own, found)
        for name in _top_names(node):
            if name not in _PROVIDED and not (folder / name).is_dir() and not (folder / f"{name}.py").exists():
                found.packages[name] = found.packages.get(name, False) or is_sure


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), path.name)
    except (OSError, SyntaxError, ValueError) as error:
        raise ConfigError(f"cannot read {path}: {error}") from None


_Import = ast.Import | ast.ImportFrom


def _imports(
    nodes: Iterable[ast.AST], constants: dict[str, object], is_deferred: bool, is_sure: bool
) -> Iterator[tuple[_Import, bool, bool]]:
    for node in nodes:
        if isinstance(node, _Import):
            yield node, is_deferred, is_sure
        elif isinstance(node, ast.If) and (holds := _value(node.test, constants)) is not None:
            yield from _imports(node.body if holds else node.orelse, constants, is_deferred, is_sure)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                value, name = _value(node.value, constants) if is_sure else None, _last_name(target)
                constants[name] = value if constants.get(name, value) == value else None
        elif not isinstance(node, ast.expr):
            runs = isinstance(node, ast.Try | ast.With | ast.ClassDef)
            yield from _imports(ast.iter_child_nodes(node), constants, is_deferred or not runs, False)


def _value(node: ast.expr, constants: dict[str, object]) -> object:
    """In a page. None if it cannot be told."""
    match node:
        case ast.Constant():
            return node.value
        case ast.Tuple() | ast.List() if None not in (items := [_value(each, constants) for each in node.elts]):
            return items
        case ast.UnaryOp(ast.Not()) if (inner := _value(node.operand, constants)) is not None:
            return not inner
        case ast.Compare(_, [operator], [other]):
            left, right = _value(node.left, constants), _value(other, constants)
            if left is not None and right is not None and isinstance(operator, ast.Eq | ast.NotEq):
                return (left == right) == isinstance(operator, ast.Eq)
            if left is not None and isinstance(right, list) and isinstance(operator, ast.In | ast.NotIn):
                return (left in right) == isinstance(operator, ast.In)
        case ast.Name() | ast.Attribute() | ast.Call():
            return constants.get(ast.unparse(node), constants.get(_last_name(node)))
    return None


def _top_names(node: _Import) -> list[str]:
    names = [each.name for each in node.names] if isinstance(node, ast.Import) else [node.module] * (not node.level)
    return [name.partition(".")[0] for name in names if name]


def _files_for(folder: Path, importer: Path, node: _Import) -> list[Path]:
    """With the `__init__.py` of each package on the way."""
    base, dotted = folder, [each.name for each in node.names]
    if isinstance(node, ast.ImportFrom):
        base = importer.parents[min(node.level, len(importer.parents)) - 1] if node.level else folder
        dotted = [f"{node.module or ''}.{name}" for name in dotted]
    files = [base / "__init__.py"] if base != folder else []
    for parts in (name.strip(".").split(".") for name in dotted):
        for count in range(1, len(parts) + 1):
            place = base.joinpath(*parts[:count])
            files += [place / "__init__.py", place.with_name(f"{place.name}.py")]
    return [path for path in files if path.is_file() and path.is_relative_to(folder)]


def server_code_in(trees: dict[Path, ast.Module]) -> Iterator[tuple[Path, str]]:
    """The signs of it: a subclass of a game that the client is not seen to play, and the making of join tokens."""
    nodes = [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]
    sources = _sources(node for _, node in nodes)
    calls = [(path, _last_name(node.func), node) for path, node in nodes if isinstance(node, ast.Call)]
    played = _behind(sources, (_last_name(call.args[0]) for _, name, call in calls if name == "Client" and call.args))
    classes = [(path, node) for path, node in nodes if isinstance(node, ast.ClassDef)]
    games = {node.name for _, node in classes if "Game" in _behind(sources, map(_last_name, node.bases))}
    for path, node in classes:
        if node.name not in played and (games - {node.name}) & _behind(sources, map(_last_name, node.bases)):
            yield path, f"it defines {node.name}, a subclass of a game that only a server seems to run"
    yield from (
        (path, "it makes JoinTokens, whose secret is the server's") for path, name, _ in calls if name == "JoinTokens"
    )


def _sources(nodes: Iterable[ast.AST]) -> dict[str, set[str]]:
    """For each name, those that it stands for or derives from."""
    sources = defaultdict[str, set[str]](set)
    for node in nodes:
        match node:
            case ast.alias(name, str(other)):
                sources[other].add(name.rpartition(".")[2])
            case ast.Assign([target], ast.Name() | ast.Attribute() as value) | ast.AnnAssign(
                target, _, ast.Name() | ast.Attribute() as value
            ):
                sources[_last_name(target)].add(_last_name(value))
            case ast.ClassDef(name, bases):
                sources[name].update(map(_last_name, bases))
    return sources


def _behind(sources: dict[str, set[str]], names: Iterable[str]) -> set[str]:
    found, waiting = set[str](), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += sources.get(name, ())
    return found


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]
