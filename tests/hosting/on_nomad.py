"""Fleets on a real Nomad agent. `test_nomad.py` runs this, inside its namespaces."""

import contextlib
import json
import os
import socket
import subprocess

import psutil
import pytest

import tickwire as tw
from tests.hosting.games import Small
from tests.hosting.kit import REPORTING, ROOT, SECRET, SMALL, wait_for
from tests.hosting.scenario import fill_three_and_kill_one
from tickwire.cli import main
from tickwire.hosting import ApiError, Config, Fleet, FleetError, JoinTokens, Nomad, State
from tickwire.hosting.api import Api

ADDRESS = "http://127.0.0.1:4646"
CONFIG = Config(drain_s=0, idle_s=120)


@pytest.fixture(scope="module", autouse=True)
def agent(tmp_path_factory):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Nomad is started only where there is only loopback"
    for variable in [variable for variable in os.environ if variable.startswith("NOMAD_")]:
        del os.environ[variable]
    folder = tmp_path_factory.mktemp("nomad")
    words = ["nomad", "agent", "-config", ROOT / "deploy/nomad/one-machine.hcl", "-data-dir", folder / "data"]
    with open(folder / "log", "w") as log, subprocess.Popen(words, stdout=log, stderr=log) as process:

        def first_token():
            assert process.poll() is None, (folder / "log").read_text()
            with contextlib.suppress(ApiError):
                return Api("Nomad", ADDRESS, 5)("POST", "/v1/acl/bootstrap")["SecretID"]

        try:
            admin = Api("Nomad", ADDRESS, 5, {"X-Nomad-Token": wait_for(first_token)})
            wait_for(lambda: any(node["Status"] == "ready" for node in admin("GET", "/v1/nodes")))
            rules = (ROOT / "deploy/nomad/fleet-policy.hcl").read_text()
            admin("POST", "/v1/acl/policy/fleet", {"Name": "fleet", "Rules": rules})
            token = admin("POST", "/v1/acl/token", {"Type": "client", "Policies": ["fleet"]})
            os.environ["NOMAD_TOKEN"] = token["SecretID"]
            yield admin
        finally:
            process.terminate()


def test_three_full_matches_lose_one_and_play_on():
    fill_three_and_kill_one(Fleet(REPORTING, Nomad(ADDRESS), config=CONFIG, max_matches=3, answer_s=5))


def test_a_name_is_started_once_and_an_empty_match_exits():
    nomad = Nomad(ADDRESS)
    config = Config(game=SMALL, idle_s=0.2, key="11" * 32, reserve_secret="s" * 32)
    assert [nomad.start("idle-1", config) for _ in range(2)] == [True, False]
    wait_for(lambda: nomad.placements("idle")[0].state.is_over)
    assert [placement.state for placement in nomad.placements("idle")] == [State.ENDED]


def test_players_are_given_the_nodes_public_address_and_a_port_for_each_url():
    config = CONFIG.replace(listen=["udp://0.0.0.0:7777", "ws://0.0.0.0:8000?origins=*"])
    fleet = Fleet(REPORTING, Nomad(ADDRESS, public_host="meta.public_host"), config=config)
    party = fleet.allocate(2)
    assert [url.rpartition(":")[0] for url in party.urls] == ["udp://localhost", "ws://localhost"]
    for member, url in enumerate(party.urls):
        with tw.Client(Small, url, options=party.reservation.options(member)) as client:
            wait_for(lambda: client.player, [client])
    assert fleet.down() == 1


def test_a_match_gets_its_settings_as_written_and_its_job_holds_no_secret(agent):
    text = """${attr.unique.hostname} $${NOMAD_DC} %{ if true }x%{ endif } {{ env "HOME" }} <é😀> \\n\n\x1b # 'a' """
    config = CONFIG.replace(map=text, settings={text: "${TICKWIRE_KEY}"}, token_secret=SECRET)
    fleet = Fleet(REPORTING, Nomad(ADDRESS), name="text", config=config)
    party = fleet.allocate()
    token = JoinTokens(SECRET).mint("ada", server=party.url)
    with tw.Client(Small, party.url, token=token, options=party.reservation.options(0)) as client:
        wait_for(lambda: client.player or client.reason, [client])
        assert client.world.settings == {text: "${TICKWIRE_KEY}"}
    (match,) = fleet.status()
    assert match.status.map == text
    variables = psutil.Process(match.status.details["pid"]).environ()
    job = json.dumps(agent("GET", "/v1/job/tickwire-text-1"))
    assert [name for name in ("KEY", "TOKEN_SECRET", "RESERVE_SECRET") if variables[f"TICKWIRE_{name}"] in job] == []
    with pytest.raises(ApiError, match="403"):
        Api("Nomad", ADDRESS, 5)("GET", "/v1/job/tickwire-text-1")
    assert fleet.down() == 1
    assert agent("GET", "/v1/vars?prefix=nomad/jobs/tickwire-text-") == []


def test_the_secrets_of_a_job_that_nomad_has_collected_are_removed(agent, monkeypatch):
    monkeypatch.setattr("tickwire.hosting.fleets.nomad.ORPHAN_S", 0)
    for name in ("left-7", "left-over-1"):
        agent("PUT", f"/v1/var/nomad/jobs/tickwire-{name}/match", {"Items": {"TICKWIRE_KEY": "11" * 32}})
    nomad = Nomad(ADDRESS, image="never-placed")
    for name, key in ("left-1", "11"), ("left-1", "22"), ("left-2", "33"):
        nomad.start(name, Config(game=SMALL, key=key * 32, reserve_secret=SECRET))
    paths = [variable["Path"] for variable in agent("GET", "/v1/vars?prefix=nomad/jobs/tickwire-left-")]
    assert sorted(path.split("/")[2] for path in paths) == [f"tickwire-left-{end}" for end in ("1", "2", "over-1")]


def test_a_game_that_cannot_start_is_not_restarted():
    fleet = Fleet("tests.hosting.games:Broken", Nomad(ADDRESS), config=CONFIG)
    with pytest.raises(FleetError, match=r"Exit Code: 1.*nomad alloc logs"):
        fleet.allocate()
    assert [match.state for match in fleet.status()] == [State.FAILED]


def test_a_job_that_no_node_can_run_is_reported(capsys):
    fleet = [SMALL, "--nomad", ADDRESS, "--image", "arena:1"]
    assert main(["fleet", "allocate", *fleet, "--timeout-s", "0.5"]) == 1
    assert "waiting for a node" in capsys.readouterr().err
    assert main(["fleet", "down", *fleet]) == 0
    assert capsys.readouterr().out == "stopped 1 match\n"
