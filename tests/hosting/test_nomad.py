"""Runs `on_nomad.py` in namespaces of its own: a network with only loopback, and processes that end with it."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.hosting.kit import ROOT

ISOLATE = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]


def can_run():
    programs = all(map(shutil.which, ("nomad", "unshare", "ip")))
    return programs and subprocess.run([*ISOLATE, "true"], capture_output=True).returncode == 0


@pytest.mark.skipif(not os.environ.get("CI") and not can_run(), reason="needs nomad, and the right to make namespaces")
def test_fleets_on_a_real_nomad(tmp_path):
    inner = [sys.executable, "-m", "pytest", "-x", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'inner'}"]
    # The shell stays as process 1, to collect the processes that Nomad leaves behind.
    shell = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh"]
    done = subprocess.run(
        [*ISOLATE, *shell, *inner, "tests/hosting/on_nomad.py"], cwd=ROOT, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
