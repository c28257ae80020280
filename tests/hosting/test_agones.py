import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

import tickwire as tw
from tests.hosting.games import Small
from tests.hosting.kit import ANY_PORT, PATIENCE_S, ROOT, SMALL, served, wait_for
from tickwire.hosting import Agones, Config, Lifecycle
from tickwire.hosting.fleets.scheduler import KILL_MARGIN_S

STATES = {"/ready": "Ready", "/allocate": "Allocated", "/shutdown": "Shutdown"}


class Sidecar(HTTPServer):
    """Stands in for the SDK sidecar, after Agones's page "REST Game Server Client API"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.state, self.annotations, self.calls, self.available = "Scheduled", {}, [], True

    def answer(self, method, path, body):
        self.calls.append(path)
        if (method, path) == ("GET", "/gameserver"):
            return {"object_meta": {"name": "local", "annotations": self.annotations}, "status": {"state": self.state}}
        if (method, path) == ("PUT", "/metadata/annotation"):
            self.annotations[f"agones.dev/sdk-{body['key']}"] = body["value"]
        elif method == "POST" and body == {} and path in (*STATES, "/health"):
            self.state = STATES.get(path, self.state)
        else:
            return None
        return {}


class Handler(BaseHTTPRequestHandler):
    def handle_call(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        answer = self.server.answer(self.command, self.path, body) if self.server.available else None
        self.send_response(503 if answer is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PUT = handle_call

    def log_message(self, *arguments):
        pass


@pytest.fixture
def sidecar():
    with Sidecar() as sidecar:
        threading.Thread(target=sidecar.serve_forever, args=(0.02,)).start()
        yield sidecar
        sidecar.shutdown()


@pytest.fixture
def server(sidecar):
    services = [Lifecycle(), Agones(port=sidecar.server_port, period_s=0.01, idle_s=600)]
    with tw.Server(Small(), ANY_PORT, services=services) as server:
        yield server
    wait_for(lambda: "/shutdown" in sidecar.calls)


def polls(sidecar, count, updating=()):
    start = sidecar.calls.count("/gameserver")
    wait_for(lambda: sidecar.calls.count("/gameserver") >= start + count, updating)


def test_a_served_game_goes_from_ready_through_allocated_to_shutdown(sidecar, tmp_path):
    variables = os.environ | {"AGONES_SDK_HTTP_PORT": str(sidecar.server_port)}
    with served(tmp_path, SMALL, "--agones", "--listen", ANY_PORT, "--idle-s", 0.1, env=variables) as (process, url):
        polls(sidecar, 2)
        assert (sidecar.state, process.poll()) == ("Ready", None), "a warm server does not exit for being empty"
        pinned = f"{url.partition('#')[0]}#key={sidecar.annotations['agones.dev/sdk-key']}"
        with tw.Client(Small, pinned) as ada:
            wait_for(lambda: ada.player and sidecar.state == "Allocated", [ada])
        assert process.wait(PATIENCE_S) == 0
    assert [call for call in sidecar.calls if call in STATES] == ["/ready", "/allocate", "/shutdown"]
    assert sidecar.calls[-1] == "/shutdown"
    assert sidecar.calls.count("/health") >= 2


def test_the_game_sees_its_allocation(sidecar, server):
    wait_for(lambda: sidecar.state == "Ready", [server])
    assert server.service(Lifecycle).idle_s is None
    sidecar.annotations["mode"], sidecar.state = "duel", "Allocated"
    wait_for(lambda: server.service(Lifecycle).idle_s == 600, [server])
    assert server.service(Agones).annotations["mode"] == "duel"
    assert "/allocate" not in sidecar.calls


def test_a_stuck_loop_sends_no_health(sidecar, server):
    polls(sidecar, 2, [server])
    polls(sidecar, 2)
    pings = sidecar.calls.count("/health")
    polls(sidecar, 5)
    assert sidecar.calls.count("/health") == pings
    wait_for(lambda: sidecar.calls.count("/health") > pings, [server])


def test_a_sidecar_that_starts_late_is_waited_for(sidecar, server, caplog):
    sidecar.available = False
    wait_for(lambda: "retrying" in caplog.text, [server])
    sidecar.available = True
    wait_for(lambda: sidecar.state == "Ready", [server])


def test_a_server_that_agones_shuts_down_drains(sidecar, server):
    wait_for(lambda: sidecar.state == "Ready", [server])
    sidecar.state = "Shutdown"
    wait_for(lambda: server.closed, [server])


def test_the_manifest_the_image_and_the_settings_agree():
    spec = yaml.safe_load((ROOT / "deploy/agones/fleet.yaml").read_text())["spec"]["template"]["spec"]
    pod, dockerfile = spec["template"]["spec"], (ROOT / "deploy/Dockerfile").read_text()
    (container,), (port,) = pod["containers"], spec["ports"]
    variables = dict(re.findall(r"^ENV (\w+)=(.*)", dockerfile, re.MULTILINE))
    for environment in (variables, variables | {entry["name"]: entry["value"] for entry in container["env"]}):
        config = Config.load(environment=environment)
        assert config.listen == (f"{port['protocol'].lower()}://0.0.0.0:{port['containerPort']}",)
        assert config.drain_s + KILL_MARGIN_S <= pod["terminationGracePeriodSeconds"]
    assert Agones.period_s < spec["health"]["periodSeconds"]


def test_many_matches_are_one_game_server_which_outlives_each_of_them(sidecar):
    services = [Lifecycle(), Agones(port=sidecar.server_port, period_s=0.01, idle_s=600)]
    with tw.MatchServer(Small, ANY_PORT, services=services) as server:
        unused = server.new_match()
        polls(sidecar, 3, [server])
        assert sidecar.state == "Ready"
        unused.close()
        with tw.Client(Small, server.urls[0]) as ada:
            wait_for(lambda: ada.player and sidecar.state == "Allocated", [server, ada])
            assert server.matches[0].game.service(Agones) is server.service(Agones)
    wait_for(lambda: "/shutdown" in sidecar.calls)
    assert [call for call in sidecar.calls if call in STATES] == ["/ready", "/allocate", "/shutdown"]
