"""run.py, where Python is too old. CI itself runs the rest of it, through `make test`."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).parents[1] / "run.py"
AS_OLD_PYTHON = (
    "import runpy, sys; sys.version_info = 3, 9, 6; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
)


def run_with_old_python(folder, *arguments):
    command = [sys.executable, "-c", AS_OLD_PYTHON, str(RUN), *arguments]
    environment = os.environ | {"PATH": str(folder)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=60)


def test_an_old_python_can_read_it():
    ast.parse(RUN.read_text(encoding="utf-8"), feature_version=(3, 6))


def test_an_old_python_is_told_where_to_get_a_newer_one(tmp_path):
    done = run_with_old_python(tmp_path, "demo")
    assert done.returncode == 1
    assert done.stderr.startswith("tickwire needs Python 3.11 or later, and this is 3.9. Install one from https://")


if sys.platform != "win32":  # The stand-ins are shell scripts.

    @pytest.mark.parametrize("name", ["python3.14", "python"])
    def test_an_old_python_hands_over_to_a_newer_one_that_works(tmp_path, name):
        for program, script in {"python3.12": "exit 127", name: '[ "$1" = -c ] || echo "$2|$3"'}.items():
            (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / program).chmod(0o755)
        done = run_with_old_python(tmp_path, "demo", "two words")
        assert (done.returncode, done.stdout) == (0, "demo|two words\n")
        assert f"Using {tmp_path / name} instead" in done.stderr
