"""Which Python modules a client needs, found by reading its source. None of it is run."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tickwire.errors import ConfigError

_IN_A_PAGE = {
    "sys.platform == 'emscripten'": True,
    "sys.platform != 'emscripten'": False,
    "__name__ == '__main__'": False,
    "TYPE_CHECKING": False,
    "typing.TYPE_CHECKING": False,
}
_PROVIDED = {"tickwire", "js", "pyodide", "pyodide_js", *sys.stdlib_module_names}


@dataclass
class Modules:
    trees: dict[Path, ast.Module] = field(default_factory=dict)
    """The game's own."""
    packages: dict[str, bool] = field(default_factory=dict)
    """Other people's, by the name that is imported, and whether the game cannot start without it."""
    deferred: set[Path] = field(default_factory=set)
    """The game's own that only a function imports. That is how a host's code reaches the server's, so they stay out."""


def modules_of(folder: Path, starts: Iterable[Path]) -> Modules:
    found, waiting = Modules(), list(starts)
    while waiting:
        if (path := waiting.pop()) in found.trees:
            continue
        tree = found.trees[path] = _parsed(path)
        for node, is_deferred, is_sure in _imports(tree.body, False, True):
            own = _files_for(folder, path, node)
            if own:
                (found.deferred.update if is_deferred else waiting.extend)(own)
            for name in _top_names(node):
                if name not in _PROVIDED and not (folder / name).is_dir() and not (folder / f"{name}.py").exists():
                    found.packages[name] = found.packages.get(name, False) or is_sure
    found.deferred -= found.trees.keys()
    return found


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), path.name)
    except (OSError, SyntaxError, ValueError) as error:
        raise ConfigError(f"cannot read {path}: {error}") from None


_Import = ast.Import | ast.ImportFrom


def _imports(nodes: Iterable[ast.AST], is_deferred: bool, is_sure: bool) -> Iterator[tuple[_Import, bool, bool]]:
    for node in nodes:
        if isinstance(node, _Import):
            yield node, is_deferred, is_sure
        elif isinstance(node, ast.If) and (holds := _IN_A_PAGE.get(ast.unparse(node.test))) is not None:
            yield from _imports(node.body if holds else node.orelse, is_deferred, is_sure)
        elif not isinstance(node, ast.expr):
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            yield from _imports(ast.iter_child_nodes(node), is_deferred or is_function, False)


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
    """The signs of it: a subclass of the game that the client plays, and the making of join tokens."""
    nodes = [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]
    calls = [(path, _last_name(node.func), node) for path, node in nodes if isinstance(node, ast.Call)]
    played = {_last_name(call.args[0]) for _, name, call in calls if name == "Client" and call.args}
    for path, node in nodes:
        if isinstance(node, ast.ClassDef) and node.name not in played and played & set(map(_last_name, node.bases)):
            yield path, f"it defines {node.name}, a subclass of the game that only a server runs"
    yield from (
        (path, "it makes JoinTokens, whose secret is the server's") for path, name, _ in calls if name == "JoinTokens"
    )


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]
