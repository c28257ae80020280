"""Real sockets. Whatever broadcasts runs in network namespaces that are made here, and that lead nowhere else."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

CAN_RUN = sys.platform == "linux" and os.geteuid() == 0 and shutil.which("ip")
pytestmark = pytest.mark.skipif(not (CAN_RUN or os.environ.get("CI")), reason="needs Linux, root and iproute2")
PING = "-m", "tickwire", "ping", "--lan", "--timeout-s", "3"
PYTHON = """
import json, sys, threading, time
import tickwire as tw
from tests.discovery.games import *

def serve(name, *urls):
    server = servers[name] = tw.Server(DungeonRules(), *urls, discoverable=name)
    threading.Thread(target=server.run, daemon=True).start()

def until(condition, *updated):
    end = time.monotonic() + 60
    while not condition() and time.monotonic() < end:
        [each.update() for each in updated]
        time.sleep(0.01)

def look(*names):
    "Until the menu has these, and then a while for what it should not have."
    until(lambda: {each.status.name for each in menu.servers} == set(names), menu)
    end = time.monotonic() + 1
    until(lambda: time.monotonic() > end, menu)
    return sorted([each.status.name, each.url, joins(each.url)] for each in menu.servers)

def joins(url):
    with tw.Client(Dungeon, url) as client:
        until(lambda: client.player or client.reason, client)
        return client.player is not None

servers, menu = {}, tw.Discovery(Dungeon)
for line in sys.stdin:
    print(json.dumps(eval(line), default=repr), flush=True)
"""


class Machine:
    def __init__(self, stack, name):
        self.name, self._stack, self._python = f"tw-lan-{os.getpid()}-{name}", stack, None
        subprocess.run(["ip", "netns", "add", self.name], check=True)
        stack.callback(subprocess.run, ["ip", "netns", "delete", self.name])
        self.ip("link set lo up")

    def ip(self, words):
        subprocess.run(["ip", "-n", self.name, *words.split()], check=True)

    def start(self, *arguments):
        words = ["ip", "netns", "exec", self.name, sys.executable, *arguments]
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2]}
        process = self._stack.enter_context(subprocess.Popen(words, **options))
        self._stack.callback(process.kill)
        return process

    def __call__(self, expression):
        self._python = self._python or self.start("-c", PYTHON)
        print(expression, file=self._python.stdin, flush=True)
        return json.loads(self._python.stdout.readline())


def cable(link, one, addresses, other, others):
    one.ip(f"link add {link} type veth peer name {link} netns {other.name}")
    for machine, given in (one, addresses), (other, others):
        machine.ip(f"link set {link} addrgenmode none")
        for address in given.split():
            machine.ip(f"address add {address} dev {link}" + " nodad" * (":" in address))
        machine.ip(f"link set {link} up")


@pytest.fixture
def machine():
    with ExitStack() as stack:
        yield lambda name: Machine(stack, name)


def test_each_interface_is_asked_and_each_server_is_listed_once_with_a_url_that_joins(machine):
    player, left, right = machine("player"), machine("left"), machine("right")
    cable("wifi", player, "10.1.0.1/24 fe80::1/64", left, "10.1.0.2/24 fe80::2/64")
    cable("wire", player, "10.2.0.1/24", left, "10.2.0.2/24")
    cable("away", left, "10.4.0.1/24", right, "10.4.0.2/24")
    left("serve('everywhere', 'udp://0.0.0.0:7001', 'udp://[::]:7001', 'ws://0.0.0.0:7001')")
    left("serve('wired', 'udp://10.2.0.2:7002'), serve('web', 'ws://10.1.0.2:7003')")
    left("serve('out of reach', 'udp://10.4.0.1:7004'), serve('private', 'udp://127.0.0.1:7005')")
    right("serve('later', 'udp://0.0.0.0:7006')")
    player("serve('mine', 'udp://0.0.0.0:7007'), serve('my private', 'udp://localhost:7008')")
    everywhere, *others = player("look('everywhere', 'wired', 'web', 'mine', 'my private')")
    assert everywhere in (["everywhere", f"udp://10.{number}.0.2:7001", True] for number in (1, 2))
    assert others == [
        ["mine", "udp://127.0.0.1:7007", True],
        ["my private", "udp://127.0.0.1:7008", True],
        ["web", "ws://10.1.0.2:7003", True],
        ["wired", "udp://10.2.0.2:7002", True],
    ]
    player("[server.stop() for server in servers.values()]")
    player.ip("link delete wifi")
    cable("new", player, "10.3.0.1/24", right, "10.3.0.2/24")
    assert player("look('everywhere', 'wired', 'later')") == [
        ["everywhere", "udp://10.2.0.2:7001", True],
        ["later", "udp://10.3.0.2:7006", True],
        ["wired", "udp://10.2.0.2:7002", True],
    ]


def test_a_link_with_only_ipv6_will_do(machine):
    player, host = machine("player"), machine("host")
    cable("wire", player, "fe80::1/64 fd00::1/64", host, "fe80::2/64 fd00::2/64")
    host("serve('any', 'udp://[::]:7001'), serve('named', 'udp://[fd00::2]:7002'), serve('old', 'udp://0.0.0.0:7003')")
    host("serve('scoped', 'udp://[fe80::2%wire]:7004')")
    scope = player("__import__('socket').if_nametoindex('wire')")
    assert player("look('any', 'named', 'scoped')") == [
        ["any", f"udp://[fe80::2%{scope}]:7001", True],
        ["named", "udp://[fd00::2]:7002", True],
        ["scoped", f"udp://[fe80::2%{scope}]:7004", True],
    ]


def test_a_machine_with_no_network_finds_its_own_servers(machine):
    alone = machine("alone")
    alone("serve('one', 'udp://0.0.0.0:7001'), serve('two', 'udp://[::1]:7002')")
    assert alone("look('one', 'two')") == [["one", "udp://127.0.0.1:7001", True], ["two", "udp://[::1]:7002", True]]


def test_a_server_process_and_the_serve_command_are_found_by_discover_and_by_ping(machine):
    player, host = machine("player"), machine("host")
    cable("wire", player, "10.1.0.1/24", host, "10.1.0.2/24")
    assert player.start("-m", "tickwire", "ping", "--lan").wait() == 1
    host("tw.ServerProcess(Sequel, 'udp://0.0.0.0:7001', matches=2, discoverable='Ada').pid")
    found = player("[(each.url, each.reason.cause.name) for each in tw.discover(Dungeon, 3)]")
    assert found == [["udp://10.1.0.2:7001", "VERSION"]]
    assert player.start(*PING).stdout.read() == "udp://10.1.0.2:7001  Ada  Sequel 2.0  0/8\n"
    (row,) = json.load(player.start(*PING, "--json").stdout)["servers"]
    assert (row["url"], row["name"], row["max_matches"]) == ("udp://10.1.0.2:7001", "Ada", 2)
    flags = "--listen udp://0.0.0.0:7002 --discoverable --name Bob"
    host.start("-m", "tickwire", "serve", "tests.discovery.games:Dungeon", *flags.split())
    assert player("look('Ada', 'Bob')") == [["Ada", "udp://10.1.0.2:7001", False], ["Bob", "udp://10.1.0.2:7002", True]]
