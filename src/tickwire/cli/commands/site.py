"""`tickwire site`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from tickwire import logs

MOST_NAMED = 12


def site(
    client: str,
    /,
    *,
    out: Annotated[Path, Parameter(alias="-o")] = Path("site"),
    pyodide: Path | None = None,
    # One value each time, or a shell's expansion of *.py would name the server's rules as public.
    include: Annotated[list[str] | None, Parameter(negative="", json_list=False)] = None,
    html: Path | None = None,
) -> None:
    """Turn a game's client into a static site, which runs it in a browser.

    It takes the modules that the client imports as it starts, and the pictures, sounds and fonts in its folder.

    Python opens those files by relative paths, but they have no URL. If the client is in a package, the game's folder
    is the one that holds the package. That is the page's working folder, and --include starts from it.

    It leaves out modules that are imported only inside a function, or under an `if` that is not known to hold in a
    page. So import server-only rules inside the function that hosts, or serve them as in `tickwire serve
    rules:ServedMeadow`. It refuses a module that subclasses the client's game, or makes join tokens, unless --include
    names that file. It never ships keys, configs with secrets, saves, replays or logs.

    A new build replaces only its own files, so a JavaScript page can lie beside them. An open page fetches it when its
    player chooses to play again. Any static host can serve the site; then give the client your server's wss:// URL, and
    list the page's address in the server's origins.

    Args:
        client: The file with `async def main()`, or file.py:function, or package.module:function.
        out: The folder to write.
        pyodide: A folder with Pyodide and its wheels, to copy. Without it, the page fetches them from their makers.
        include: More files or folders to ship, such as 'levels/*.json', with the quotes.
        html: A page of your own, in place of the plain one. It must load tickwire-site.js as a module.
    """
    from tickwire.site import build

    file, _, function = client.rpartition(":")
    if not (file and function.isidentifier()):
        file, function = client, "main"
    if not file.endswith(".py"):
        file = f"{file.replace('.', '/')}.py"
    built = build(Path(file), function, out, pyodide=pyodide, include=include or (), page=html)
    contents, folder = built.contents, built.folder
    for title, paths in (
        ("shipped", contents.files),
        ("left out", contents.left_out),
        (
            "left out, but imported somewhere; if the page needs one and players may read it, add --include",
            contents.deferred,
        ),
    ):
        if paths:
            print(logs.escape(f"{title}: {_listed([path.relative_to(folder).as_posix() for path in paths])}"))
    print(logs.escape(f"wrote {out} ({built.size_bytes / 1e6:.1f} MB)"))


def _listed(names: Sequence[str]) -> str:
    """Code first, since that is where a secret is likeliest."""
    code, rest = [name for name in names if name.endswith(".py")], [name for name in names if not name.endswith(".py")]
    more = f", and {len(rest) - MOST_NAMED} more" if len(rest) > MOST_NAMED else ""
    return ", ".join([*code, *rest[:MOST_NAMED]]) + more


def register(app: App) -> None:
    app.command(site)
