"""The relay's job on a real Nomad agent. `tests/hosting/test_nomad.py` runs this, inside its namespaces."""

import getpass
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

import tickwire as tw
from tests.hosting.kit import ROOT, wait_for
from tests.hosting.on_nomad import agent  # noqa: F401
from tests.relay.game import Echoing
from tests.relay.test_command import KEY, echo
from tickwire.protocol import KeyPair


def test_the_job_carries_a_game_across_a_restart(agent):  # noqa: F811
    token = agent("POST", "/v1/acl/token", {"Type": "management"})["SecretID"]

    def nomad(*words, text=None, check=True):
        environment = os.environ | {"NOMAD_TOKEN": token}
        done = subprocess.run(["nomad", *words], input=text, env=environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout

    values = {
        "node": agent("GET", "/v1/nodes")[0]["Name"],
        "public_host": "localhost",
        "tickwire": Path(sys.executable).with_name("tickwire"),
        "user": getpass.getuser(),
    }
    nomad("var", "put", "nomad/jobs/tickwire-relay", "key=-", text=KEY)
    flags = [f"-var={name}={value}" for name, value in values.items()]
    nomad("job", "run", "-detach", *flags, ROOT / "deploy/nomad/relay.nomad.hcl")
    url = wait_for(lambda: nomad("alloc", "logs", "-job", "tickwire-relay", check=False)).strip()
    assert url == f"relay://localhost:7770#key={KeyPair(bytes.fromhex(KEY)).public.hex()}"
    assert KEY not in nomad("job", "inspect", "tickwire-relay")

    with tw.Server(Echoing(), url, limits=tw.Limits(timeout_s=90)) as server:
        code = wait_for(lambda: server.code, [server])
        with tw.Client(Echoing, url, code=code, direct=False) as client:
            wait_for(lambda: client.player, [server, client])
            with urllib.request.urlopen("http://127.0.0.1:7771/metrics") as reply:
                assert b"tickwire_relay_guests 1.0" in reply.read()
            (allocation,) = agent("GET", "/v1/job/tickwire-relay/allocations")
            nomad("alloc", "restart", allocation["ID"])
            wait_for(lambda: nomad("alloc", "logs", allocation["ID"]).count(url) == 2, [server, client])
            assert (echo(server, client, 1), server.code) == ([1], code)
    assert "closed after forwarding" in nomad("alloc", "logs", "-stderr", allocation["ID"])
