"""Nomad's jobs. A real agent runs in namespaces of its own: only loopback, and processes that end with it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import tickwire as tw
from tests.hosting.kit import ROOT, SECRET
from tickwire.hosting import Config, Nomad

ISOLATE = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]


def job(options=None, **settings):
    """It is only built, and nothing is sent."""
    return Nomad("http://nomad.invalid", **options or {}).job("arena-1", Config(game="arena:Arena", **settings))


def test_a_job_holds_no_secret_and_nothing_for_nomad_to_fill_in():
    secrets = {"key": "ab" * 32, "token_secret": SECRET, "reserve_secret": "r" * 32, "inspect_token": "i" * 16}
    text = json.dumps(job(name="${node.datacenter}", settings={"motd": "${meta.rack}"}, map="dunes", **secrets))
    assert [word for word in (*secrets.values(), "node.datacenter", "meta.rack", "dunes") if word in text] == ["dunes"]


@pytest.mark.parametrize("option", ["image", "python", "folder"])
@pytest.mark.parametrize("text", ["a${NOMAD_DC}", "a%{ if true }b%{ endif }"])
def test_a_template_that_nomad_would_run_is_refused(option, text):
    with pytest.raises(tw.ConfigError, match=f"{option} holds .*template"):
        job({option: text})


def can_run():
    programs = all(map(shutil.which, ("nomad", "unshare", "ip")))
    return programs and subprocess.run([*ISOLATE, "true"], capture_output=True).returncode == 0


@pytest.mark.unix
@pytest.mark.skipif(not os.environ.get("CI") and not can_run(), reason="needs nomad, and the right to make namespaces")
@pytest.mark.parametrize("file", ["hosting/on_nomad.py", "hosting/many_on_nomad.py", "relay/on_nomad.py"])
def test_on_a_real_nomad(file, tmp_path):
    inner = [sys.executable, "-m", "pytest", "-x", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'inner'}"]
    # The shell stays as process 1, to collect the processes that Nomad leaves behind.
    shell = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh"]
    done = subprocess.run(
        [*ISOLATE, *shell, *inner, f"tests/{file}"], cwd=ROOT, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
