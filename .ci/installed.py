"""Checks an installed tickwire as its user would run it: python installed.py [--interpreted] [PROGRAM].

PROGRAM is a frozen `tickwire` command; without it, this Python's tickwire is checked. Any platform can run this.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import urllib.request
from importlib import metadata
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"


def check_files(compiled: bool) -> None:
    """Every file of the package is installed, and every kernel is built."""
    installed = {file.as_posix() for file in metadata.files("tickwire") or ()}
    source = {
        path.relative_to(SOURCE).as_posix()
        for path in (SOURCE / "tickwire").rglob("[!.]*.*")
        if path.suffix not in (".so", ".pyd", ".pyc")
    }
    assert source and not source - installed, f"not installed: {sorted(source - installed)}"
    typed = [name for name in source if name.endswith(".pxd")]
    kernels = {name.removesuffix(".pxd") for name in typed if not (SOURCE / name).read_text().startswith("# A header")}
    kernels.add("tickwire/_cython")
    built = {name.partition(".")[0] for name in installed if name.endswith((".so", ".pyd"))}
    assert built == (kernels if compiled else set()), f"{len(built)} of {len(kernels)} kernels are built"


def check_demo(command: list[str], compiled: bool, folder: str) -> None:
    """The arena converges, and meanwhile serves its page, the browser client and the inspector."""
    flags = ["--headless", "--json", "--seconds", "4", "--bots", "2", "--network", "4g", "--web", "--inspect"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # Before the demo's seconds start to run, since on Windows this reads all the system's certificates.
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    with subprocess.Popen([*command, "demo", *flags], cwd=folder, encoding="utf-8", **pipes) as demo:
        said = ""
        for line in demo.stderr:
            said += line
            if line.startswith("play in a browser"):
                break
        links = re.findall(r"http://127\.0\.0\.1:\S+", said)
        assert len(links) == 2, said
        inspector, page = links
        for url in (inspector, page, page + "main.js", page + "tickwire.js"):
            with opener.open(url, timeout=30) as response:
                assert len(response.read()) > 500, url
        output, more = demo.communicate(timeout=120)
    assert demo.returncode == 0, output + said + more
    report = json.loads(output)
    assert report["converged"] and report["compiled"] == compiled, report
    assert (said + more).count("running interpreted") == (0 if compiled else 1), said + more
    print(output, end="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--interpreted", action="store_true")
    parser.add_argument("program", nargs="?", type=Path)
    given = parser.parse_args()
    if not given.program:
        check_files(not given.interpreted)
    with tempfile.TemporaryDirectory() as elsewhere:
        command = [str(given.program.resolve())] if given.program else [sys.executable, "-m", "tickwire"]
        check_demo(command, not given.interpreted, elsewhere)
