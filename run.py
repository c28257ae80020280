"""Runs tickwire from this checkout, in a .venv that it sets up and keeps up to date.

python3 run.py demo [ARGUMENT ...]   play; the arguments go to `tickwire demo`
python3 run.py test [ARGUMENT ...]   run the tests; the arguments go to pytest
python3 run.py install EXTRA         only install tickwire with that extra
python3 run.py build                 only compile the kernels that have changed
"""

# Python 3.6 must get as far as being told that it is too old, so this file uses no later syntax.
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

OLDEST = (3, 11)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
PIP = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def step(*command: str, **variables: str) -> None:
    """Its output stays off stdout, which is the demo's."""
    if subprocess.call(command, cwd=ROOT, env={**os.environ, **variables}, stdout=sys.stderr):
        sys.exit("this failed: " + " ".join(command))


def become(*command: str) -> None:
    if os.name != "nt":
        os.execvp(command[0], command)
    # On Windows, exec would give the prompt back at once. Ctrl+C reaches the child too, and is left to it.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def is_current(stamp: Path, *sources: Path) -> bool:
    return stamp.exists() and all(source.stat().st_mtime <= stamp.stat().st_mtime for source in sources)


def become_newer_python() -> None:
    this, oldest = ".".join(map(str, sys.version_info[:2])), ".".join(map(str, OLDEST))
    problem = f"tickwire needs Python {oldest} or later, and this is {this}."
    check = f"import sys; sys.exit(sys.version_info < {OLDEST})"
    for name in [*(f"python3.{minor}" for minor in range(OLDEST[1], 30)), "python", "py"]:
        path = shutil.which(name)
        if path and subprocess.call([path, "-c", check], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0:
            say(f"{problem} Using {path} instead.")
            become(path, *sys.argv)
    sys.exit(f"{problem} Install one from https://www.python.org/downloads/, then run this again in a new terminal.")


def install(extra: str) -> None:
    import tomllib

    if not shutil.which("pip", path=str(BIN)):
        say("making .venv")
        step(sys.executable, "-m", "venv", str(VENV))
    stamp, project = VENV / f"with-{extra}", ROOT / "pyproject.toml"
    if not is_current(stamp, project):
        say(f"installing tickwire[{extra}] into .venv")
        step(*PIP, *tomllib.loads(project.read_text(encoding="utf-8"))["build-system"]["requires"])
        # The kernels are left to `build`, since pip would hide the progress and discard the objects.
        step(*PIP, "--no-build-isolation", "--editable", f".[{extra}]", TICKWIRE_COMPILE="0")
        stamp.touch()


def build() -> None:
    """A compiled module hides its source, so it is rebuilt whenever the source changes."""
    stamp, types = VENV / "built", list((ROOT / "src").rglob("*.pxd"))
    is_built = any((ROOT / "src" / "tickwire").glob("_cython.*"))
    if not (is_built and is_current(stamp, ROOT / "setup.py", *types, *(path.with_suffix(".py") for path in types))):
        step(PYTHON, "setup.py", "--quiet", "build_ext", "--inplace")
        stamp.touch()


def main(command: str = "", *arguments: str) -> None:
    if sys.version_info < OLDEST:
        become_newer_python()
    if command == "demo":
        install("demo")
        if "racing" in arguments:
            install("physics")
        build()
        become(PYTHON, "-m", "tickwire", "demo", *arguments)
    elif command == "test":
        install("dev")
        build()
        os.chdir(ROOT)
        become(PYTHON, "-m", "pytest", "-n", "auto", *arguments)
    elif command == "install" and len(arguments) == 1:
        install(*arguments)
    elif command == "build" and not arguments:
        if not any(VENV.glob("with-*")):
            install("demo")
        build()
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
