"""`tickwire determinism`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from cyclopts import App

from tickwire import ConfigError
from tickwire.cli.loading import load

_HASH_SEEDS = ("1", "2")


def register(app: App) -> None:
    app.command(determinism)


def determinism(scenario: str, /, *, save: Path | None = None, against: Path | None = None) -> int:
    """Check that a lockstep game runs alike in separate processes, or on separate machines.

    Parameters
    ----------
    scenario
        module:function. The function returns the result of tickwire.lockstep.check_determinism.
    save
        Write the hashes to a new file, to compare with on another machine.
    against
        Compare with a file that --save wrote.
    """
    from tickwire.lockstep import Diverged, Trace

    if save is not None and (save.exists() or not save.parent.is_dir()):
        raise ConfigError(f"--save: {save} exists already" if save.exists() else f"there is no folder {save.parent}")
    try:
        expected = Trace.from_json(against.read_bytes()) if against else None
    except (OSError, ConfigError) as error:
        raise ConfigError(f"--against {against}: {error}") from None
    if not callable(load(scenario)):
        raise ConfigError(f"{scenario} is not a function")
    traces = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in _HASH_SEEDS:
            path = Path(folder, seed)
            child = [sys.executable, "-m", __name__, scenario, str(path)]
            if subprocess.run(child, env=os.environ | {"PYTHONHASHSEED": seed}, check=False).returncode:
                return 1
            traces.append(Trace.from_json(path.read_bytes()))
    try:
        traces[0].compare(traces[1], "in another process; look for a loop over a set, hash(), or an unseeded start")
        if expected is not None:
            traces[0].compare(expected, f"in {against}")
    except Diverged as error:
        print(error, file=sys.stderr)
        return 1
    if save is not None:
        save.write_text(traces[0].to_json(), encoding="utf-8")
    print(f"{len(traces[0].hashes) - 1} ticks came out alike in two processes" + (f" and {against}" if against else ""))
    return 0


def _run_in_this_process(scenario: str, path: str) -> None:
    from tickwire.lockstep import Diverged, Trace

    try:
        trace = load(scenario)()
    except Diverged as error:
        sys.exit(str(error))
    if not isinstance(trace, Trace):
        sys.exit(f"{scenario} must return the result of check_determinism, not {trace!r:.60}")
    Path(path).write_text(trace.to_json(), encoding="utf-8")


if __name__ == "__main__":
    _run_in_this_process(*sys.argv[1:])
