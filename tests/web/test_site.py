"""What `tickwire site` ships, and what it does not."""

import json
import sys
import zipfile

import pytest

from tickwire.cli import main
from tickwire.site import runtime
from tickwire.transport.web.withheld import why_withheld

CLIENT = """
import sys
import tickwire as tw
from game.shared import Quiz
if sys.platform == "emscripten":
    import canvas
else:
    import window, pygame

def host():
    from game.rules import ServedQuiz

async def main():
    tw.Client(Quiz, "ws://127.0.0.1:1")

if __name__ == "__main__":
    import admin
"""
FILES = {
    "main.py": CLIENT,
    "canvas.py": "",
    "window.py": "",
    "admin.py": "",
    "game/__init__.py": "",
    "game/shared.py": "from . import maths\nfrom .parts.cards import Card\nclass Quiz(tw.Game): pass",
    "game/maths.py": "import numpy",
    "game/parts/cards.py": "from ..maths import *",
    "game/rules.py": "from game.shared import Quiz\nclass ServedQuiz(Quiz): answers = [42]",
    "art/Hero é.PNG": "a picture",
    "levels/one.json": "{}",
    "server.toml": 'token_secret = "0123456789abcdef0123456789abcdef"',
    "server.key": "tickwire-secret-key-1 " + "ab" * 32,
    ".git/logo.png": "",
    "env/pyvenv.cfg": "",
    "env/icon.png": "",
}
SHIPPED = {"main.py", "canvas.py", "art/Hero é.PNG"} | {
    f"game/{name}.py" for name in ("__init__", "shared", "maths", "parts/cards")
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def shipped(*arguments):
    assert main(["site", "main.py", *arguments]) == 0
    with zipfile.ZipFile("site/game.zip") as archive:
        return set(archive.namelist())


def refusal(capsys, *arguments, client="main.py"):
    assert main(["site", client, *arguments]) == 1
    return capsys.readouterr().err


def test_it_ships_what_the_client_imports_and_its_media_and_says_what_it_left(folder, capsys):
    assert shipped() == SHIPPED == shipped(), "and a second time, not the first site"
    said = capsys.readouterr().out
    assert "levels/one.json" in said and "add --include: game/rules.py" in said
    manifest = json.loads((folder / "site/tickwire-site.json").read_bytes())
    assert manifest["pyodide"] == runtime.MAKERS_URL and "pygame" not in manifest["imports"]
    for path in (folder / "site").iterdir():
        with path.open("rb") as file:
            assert why_withheld(path.name, file) is None


@pytest.mark.parametrize("pattern", ["levels", "levels/*.json", "levels\\one.json", "./levels/", "**/*.json"])
def test_other_files_are_shipped_by_name(pattern):
    assert shipped("--include", pattern) == SHIPPED | {"levels/one.json"}


@pytest.mark.parametrize("pattern", ["*", ".", "server.toml", "server.key"])
def test_a_secret_is_refused_even_by_name(pattern, folder, capsys):
    assert "would be public" in refusal(capsys, "--include", pattern) and not (folder / "site").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("from game.rules import ServedQuiz", "game/rules.py would be public, but it defines ServedQuiz"),
        ("tokens = tw.hosting.JoinTokens(SECRET)", "it makes JoinTokens"),
        ("#" * 70_000 + '\nTOKEN_SECRET = "0123456789abcdef0123456789abcdef"', "it sets token_secret"),
        ("asyncio.run(main())", "line 18: put asyncio.run under"),
        ("def broken(:", "line 18"),
    ],
    ids=lambda value: value[:20],
)
def test_a_client_that_would_leak_or_fail_is_refused(line, words, folder, capsys):
    (folder / "main.py").write_text(CLIENT + line)
    assert words in refusal(capsys)


@pytest.mark.parametrize(
    ("test", "is_shipped"),
    [
        ("WEB", True),
        ("not WEB", False),
        ("settings.DESKTOP", False),
        ("not settings.DESKTOP", True),
        ("sys.platform in ('emscripten', 'wasi')", True),
        ("'--host' in sys.argv", False),
        ("os.environ.get('HOST')", False),
    ],
)
def test_a_module_under_a_condition_is_shipped_only_if_that_surely_holds_in_a_page(test, is_shipped, folder):
    (folder / "settings.py").write_text("DESKTOP: bool = sys.platform != 'emscripten'")
    (folder / "words.py").touch()
    (folder / "main.py").write_text(
        f"{CLIENT}import settings\nWEB = sys.platform == 'emscripten'\nif {test}: import words"
    )
    assert ("words.py" in shipped()) == is_shipped


@pytest.mark.parametrize("client", ["game/client.py", "game.client", "game.client:main", "play.py"])
def test_a_client_may_be_in_a_package(client, folder):
    (folder / "game/client.py").write_text("from . import shared\nasync def main(): pass")
    (folder / "play.py").write_text("from game.client import main")
    assert main(["site", client]) == 0
    assert json.loads((folder / "site/tickwire-site.json").read_bytes())["module"] in ("game.client", "play")
    with zipfile.ZipFile("site/game.zip") as archive:
        assert {"game/__init__.py", "game/client.py", "game/maths.py"} < set(archive.namelist())


@pytest.mark.parametrize(
    ("rules", "client"),
    [
        ("from game.shared import Quiz as Base\nclass Real(Base): pass", "tw.Client(Quiz, '')"),
        ("Base = shared.Quiz\nclass Real(Base): pass", "tw.Client(Quiz, '')"),
        ("class Real(Quiz): pass", "GAME = Quiz\ntw.Client(GAME, '')"),
        ("class Real(Quiz): pass", "tw.Client(chosen(), '')"),
    ],
)
def test_a_server_only_subclass_is_known_under_any_name(rules, client, folder, capsys):
    (folder / "game/rules.py").write_text(rules)
    (folder / "main.py").write_text(f"import game.shared, game.rules\nasync def main(): pass\n{client}")
    assert "it defines Real" in refusal(capsys)


def test_a_pattern_that_the_shell_has_expanded_names_nothing_as_public(folder):
    with pytest.raises(SystemExit):
        main(["site", "main.py", "--include", "game/maths.py", "game/rules.py"])
    assert not (folder / "site").exists()


def test_the_subclass_that_the_client_plays_is_shipped(folder):
    (folder / "main.py").write_text(CLIENT.replace("(Quiz,", "(GAME,") + "class Hard(Quiz): pass\nGAME = Hard")
    assert shipped() == SHIPPED


def test_server_code_is_shipped_only_when_it_is_named(folder, capsys):
    assert "game/rules.py" in shipped("--include", "game/rules.py")
    assert "game/rules.py would be public" in refusal(capsys, "--include", "game")


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_does_not_lead_out_of_the_folder(folder, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "passport.png").write_text("private")
    (folder / "art/link.png").symlink_to(outside)
    assert shipped() == SHIPPED


def test_source_as_windows_saves_it(folder):
    (folder / "main.py").write_bytes(b"\xef\xbb\xbf" + CLIENT.replace("\n", "\r\n").encode())
    assert shipped() == SHIPPED


def test_mistakes_are_named_and_nothing_is_overwritten(folder, capsys):
    assert "no `async def play()`" in refusal(capsys, client="main.py:play")
    assert "should be a Python file" in refusal(capsys, client="game")
    assert "matches no file" in refusal(capsys, "--include", "../*")
    assert "holds other files" in refusal(capsys, "--out", "art")
    assert "tickwire-site.js" in refusal(capsys, "--html", "canvas.py")
    assert "has no pyodide.mjs" in refusal(capsys, "--pyodide", "art")


def test_wheels_are_taken_from_a_folder_with_what_they_depend_on(folder, capsys):
    (pyodide := folder / "runtime").mkdir()
    for name in "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip":
        (pyodide / name).touch()
    packages = {"pygame-ce": {"file_name": "", "imports": ["pygame"], "depends": ["six"]}}
    (pyodide / runtime.LOCK).write_text(json.dumps({"info": {"abi_version": "2026_0"}, "packages": packages}))
    wheels = [f"{name}-1-cp314-cp314-pyemscripten_2026_0_wasm32.whl" for name in (*runtime.NEEDS, "pygame_ce")]
    wheels.append("six-1-py3-none-any.whl")
    for name in (*wheels[:3], "pygame_ce-1-cp314-cp314-win_amd64.whl", "unused-1-py3-none-any.whl"):
        (pyodide / name).touch()
    (folder / "canvas.py").write_text("import pygame")
    assert "no wheel of pygame-ce" in refusal(capsys, "--pyodide", "runtime")
    for name in wheels:
        (pyodide / name).touch()
    shipped("--pyodide", "runtime")
    assert {path.name for path in (folder / "site/pyodide").glob("*.whl")} == set(wheels)
    shipped()
    assert not list((folder / "site").glob("pyodide/*"))
