"""Puts the built browser client, run by Node, in a Simulation: on its virtual time and its seeded network."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.web.zoo import from_javascript
from tickwire.transport import MemoryPlatform, Url
from tickwire.transport.web import CLIENT_FOLDER


def program(name):
    path = shutil.which(name)
    if path is None and not os.environ.get("CI"):
        pytest.skip(f"{name} is not on the PATH")
    assert path is not None, f"CI needs {name}"
    return path


class Thrown(Exception):
    pass


class Node:
    def __init__(self):
        command = [program("node"), Path(__file__).with_name("driver.mjs"), CLIENT_FOLDER / "tickwire.js"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def ask(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        result = from_javascript(self.process.stdout.readline())
        if "error" in result:
            raise Thrown(result["error"])
        return result.get("value")

    def close(self):
        self.process.communicate()


class Page:
    """Call it with code. `client` is the client, `events`, `errors` and `warnings` what it told; `log` is free."""

    def __init__(self, node, sim, name="web", options="", before="", wait=True):
        self.node, self.sim = node, sim
        self.platform = MemoryPlatform(sim.hub)
        self.transport = self.platform.connect(Url.parse(sim.server.urls[0]))
        self.frozen = False
        self(f"start({{ name: {json.dumps(name)}, {options} }}); {before}; null")
        sim.each_frame.append(self.frame)
        if wait:
            self.run_until("client.player")

    def __call__(self, code):
        return self.node.ask(code=code)

    def frame(self):
        if not self.frozen:
            arrived = [datagram.hex() for datagram, _ in self.transport.receive(self.sim.now)]
            leaving = self.node.ask(now=self.sim.now, datagrams=arrived)
            self.transport.send([bytes.fromhex(datagram) for datagram in leaving], self.transport.remote, self.sim.now)

    def run_until(self, code):
        self.sim.run(until=lambda: self(f"Boolean({code})"))

    def world(self):
        return self.node.ask(code="plainWorld(client.world)", raw=True)

    def events(self, *names):
        return [event for event in self("events") if event[0] in names]

    @property
    def player(self):
        return self.sim.server.world.player(int(self("client.player.id")))
