"""`tickwire types`. clients/js/check compiles a page against the declarations that are compared here."""

from pathlib import Path

import pytest

import tickwire as tw
from tests.test_docs import blocks
from tickwire.cli import main
from tickwire.demos.arena.web import PAGE

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("game", "path"),
    [
        ("tests.web.zoo:Zoo", ROOT / "clients/js/test/zoo.d.ts"),
        ("tests.web.test_types:Awkward", ROOT / "clients/js/test/awkward.d.ts"),
        ("tickwire.demos.arena.game:Arena", PAGE / "arena.d.ts"),
    ],
    ids=["zoo", "awkward", "arena"],
)
def test_the_declarations_that_typescript_checks_are_the_ones_written_today(game, path, capsys):
    assert main(["types", game]) == 0
    assert capsys.readouterr().out == path.read_text(encoding="utf-8"), f"run: tickwire types {game} --out {path}"


def test_the_client_can_be_copied_beside_the_declarations(tmp_path):
    assert main(["types", "tests.web.zoo:Zoo", "--out", str(tmp_path / "web/zoo.d.ts"), "--with-client"]) == 0
    assert sorted(path.name for path in (tmp_path / "web").iterdir()) == ["tickwire.d.ts", "tickwire.js", "zoo.d.ts"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["tests.web.zoo:Beast"], "is not a subclass of tickwire.Game"),
        (["tests.web.zoo:Zoo", "--with-client"], "needs --out"),
        (["tests.web.zoo:Zoo", "--out", "zoo.py"], "--out takes a TypeScript file"),
        (["tests.web.zoo:Zoo", "--out", "file/zoo.d.ts"], "cannot write file"),
    ],
)
def test_a_mistake_is_named(arguments, complaint, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("file").touch()
    assert main(["types", *arguments]) == 1
    assert complaint in capsys.readouterr().err


def struct_named_item(annotation):
    class Item(tw.Struct):
        value: annotation

    return Item


Number, Text = struct_named_item(int), struct_named_item(str)


class Base(tw.Actor):
    @tw.rpc.multicast
    def ring(self, function: int) -> None: ...


class Map(Base):
    first: Number
    second: Text
    anything: tw.Actor | None
    lookup: dict[int, Base | None]

    @tw.rpc.request
    def new(self, default: int, times: int = 2) -> None: ...


class Awkward(tw.Game, actors=[Map], version="1.1"):
    """Its names clash with each other, and with TypeScript's."""


def test_the_manuals_server_file_can_be_loaded_for_its_types_without_serving(tmp_path, monkeypatch, capsys):
    (tmp_path / "manuals_arena.py").write_text(blocks(ROOT / "docs/browsers.md", "python")[0])
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert main(["types", "manuals_arena:Arena"]) == 0
    assert capsys.readouterr().out.startswith("// Written by") and not (tmp_path / "web").exists()
