"""Games between homes behind Linux's NAT, with real sockets and the real `tickwire relay`.

Nothing here is timed, so that it holds on a busy machine. `benchmarks/punching.py` has the times.
"""

import os
import sys
import time

import pytest

import tickwire as tw
from tests.relay.game import Count, Echoing
from tests.relay.homes import RELAY_IP, RELAY_IPV6, ROUTERS, Internet, Players, can_run, run

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not (os.environ.get("CI") or can_run("miniupnpd")),
    reason="needs nftables, miniupnpd, and the right to make namespaces",
)
PATIENT = tw.Limits(timeout_s=60)


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    with Internet() as net:
        key = tmp_path_factory.mktemp("relay") / "key"
        _, net.url = net.relay("--key-file", key, "--listen", f"udp://[{RELAY_IPV6}]:7770")
        yield net


class Match(Players):
    """The guest sends a number in every frame, and the host sends it back."""

    def begin(self, url, host_machine, guest_machine, host_options=(), **guest_options):
        self.server = self.start(host_machine, tw.Server, Echoing(), url, limits=PATIENT, **dict(host_options))
        code = self.until(lambda: self.server.code)
        self.client = self.start(guest_machine, tw.Client, Echoing, url, code=code, **guest_options)
        self.until(lambda: self.client.player or self.client.reason)
        assert self.client.reason is None
        self.sent, self.back = 0, []
        self.client.on(Count, lambda message: self.back.append(message.number))
        self.each_frame.append(self._talk)

    def _talk(self):
        self.client.send(Count(number=self.sent))
        self.sent += 1

    @property
    def paths(self):
        return {self.client.stats.path, self.server.world.player(self.client.player.id).stats.path}

    def plays(self, path, frames=30):
        """Wait for this path, and then for every number up to some that have yet to be sent."""
        self.until(lambda: self.paths == {path})
        count = self.sent + frames
        self.until(lambda: len(self.back) >= count)
        assert self.back[:count] == list(range(count))


@pytest.fixture
def match():
    with Match() as match:
        yield match


def keep_from_relay(*routers):
    for router in routers:
        router.block(f"ip daddr {RELAY_IP}")


@pytest.mark.parametrize(
    ("host", "guest"),
    [
        *((host, guest) for host in ("drop rule", "no drop rule") for guest in ("drop rule", "no drop rule")),
        ("double", "drop rule"),
        ("double, no drop rule", "no drop rule"),
        ("no drop rule", "double, no drop rule"),
        ("double, no drop rule", "double, no drop rule"),
    ],
)
def test_routers_that_keep_ports_go_direct_at_the_first_try(net, match, host, guest):
    routers = ROUTERS[host](net), ROUTERS[guest](net)
    match.begin(net.url, *map(net.machine, routers))
    # A router that was reached too early would stay shut for 30 s.
    match.until(lambda: match.paths == {"direct"}, patience_s=25)
    keep_from_relay(*routers)
    match.plays("direct")


@pytest.mark.parametrize(("host", "guest"), [("symmetric", "drop rule"), ("drop rule", "symmetric")])
def test_guesses_get_through_one_symmetric_router(net, host, guest):
    def goes_direct():
        with Match() as match:
            match.begin(net.url, net.machine(ROUTERS[host](net)), net.machine(ROUTERS[guest](net)))
            try:
                match.until(lambda: match.paths == {"direct"}, patience_s=8)
            except TimeoutError:
                return False
            match.plays("direct")
            return True

    assert any(goes_direct() for _ in range(5))  # One round in fifty misses.


def test_two_symmetric_routers_play_through_the_relay(net, match):
    match.begin(net.url, net.machine(net.router(symmetric=True)), net.machine(net.router(symmetric=True)))
    match.plays("relayed", frames=100)


def test_two_in_one_home_stay_inside_it(net, match):
    router = net.router(symmetric=True)
    match.begin(net.url, net.machine(router), net.machine(router))
    match.plays("direct")
    router.ip("link set wan down")
    match.plays("direct")


@pytest.mark.parametrize("relay_host", [RELAY_IP, f"[{RELAY_IPV6}]"])
def test_ipv6_gets_through_two_firewalls_where_ipv4_cannot(net, match, relay_host):
    routers = [net.router(symmetric=True, ipv6=True) for _ in range(2)]
    match.begin(net.url.replace(RELAY_IP, relay_host), *map(net.machine, routers))
    match.plays("direct")
    routers[0].block("meta nfproto ipv4")
    match.plays("direct")


@pytest.mark.parametrize("blocked", [[0], [1], [0, 1]], ids=["host", "guest", "both"])
def test_without_udp_it_plays_over_websocket(net, match, blocked):
    routers = net.router(), net.router()
    for index in blocked:
        routers[index].block("meta l4proto udp")
    match.begin(net.url, *map(net.machine, routers))
    match.plays("relayed")


def test_a_direct_path_dies_and_comes_back_and_no_message_is_lost(net, match):
    routers = net.router(), net.router()
    match.begin(net.url, *map(net.machine, routers))
    match.plays("direct")
    routers[0].block(f"ip saddr != {RELAY_IP} ip daddr != {RELAY_IP}")
    match.plays("relayed")
    routers[0].unblock()
    match.plays("direct")
    assert len(match.server.game.addresses) == 1


def test_with_direct_off_nothing_is_sent_to_the_other_home(net, match):
    routers = net.router(), net.router()
    for router, other in (routers, reversed(routers)):
        router.block(f"ip daddr {other.address} counter")
    match.begin(net.url, *map(net.machine, routers), direct=False)
    match.plays("relayed", frames=100)
    for router in routers:
        with router:
            assert "counter packets 0 " in run("nft", "list", "table", "inet", "block")


@pytest.mark.parametrize("side", ["host", "guest"])
def test_a_mapping_joins_two_symmetric_routers_and_is_renewed_and_removed(net, match, tmp_path, monkeypatch, side):
    monkeypatch.setattr("tickwire.transport.upnp.RENEW_S", 0.5)
    routers = {"host": net.router(symmetric=True), "guest": net.router(symmetric=True)}
    machines, mapping = [net.machine(router) for router in routers.values()], routers[side]
    match.callback(match.enter_context(mapping.start_upnp(tmp_path)).kill)
    match.begin(net.url, *machines, {"map_port": side == "host"}, map_port=side == "guest")
    match.plays("direct")

    def lease_ends_at():
        """Its line is protocol:port:address:port:end:description, and is gone for a moment as it is renewed."""
        return max((int(line.split(":")[4]) for line in (tmp_path / "leases").read_text().splitlines()), default=0)

    first = match.until(lease_ends_at)
    assert first <= time.time() + 121
    match.until(lambda: lease_ends_at() > first)
    keep_from_relay(*routers.values())
    match.plays("direct")
    assert len(match.until(lambda: mapping.mappings)) == 1
    match.each_frame.clear()
    match.stop(match.server if side == "host" else match.client)
    match.until(lambda: not mapping.mappings and not lease_ends_at())


def test_a_router_is_asked_for_nothing_unless_the_game_allows_it(net, match):
    routers = net.router(), net.router()
    for router in routers:
        router.nft("table ip ssdp { chain seen { type filter hook prerouting priority 0; udp dport 1900 counter; }; }")

    def was_searched_for(router):
        with router:
            return "counter packets 0 " not in run("nft", "list", "table", "ip", "ssdp")

    match.begin(net.url, *map(net.machine, routers), map_port=True)
    match.plays("direct")  # Although no router answers.
    match.until(lambda: was_searched_for(routers[1]))
    assert not was_searched_for(routers[0])


def test_a_killed_relay_ends_no_game_and_its_restart_knows_the_code(tmp_path):
    with Internet() as net, Match() as match:
        process, url = net.relay("--key-file", tmp_path / "key", host="0.0.0.0")
        match.begin(url, net.machine(net.router()), net.machine(net.router()))
        code = match.server.code
        relayed = match.start(net.machine(net.router()), tw.Client, Echoing, url, code=code, direct=False)
        match.until(lambda: relayed.player)
        match.plays("direct")

        process.kill()
        process.wait()
        back = []
        relayed.on(Count, lambda message: back.append(message.number))
        relayed.send(Count(number=7))
        match.plays("direct", frames=100)
        assert back == []

        assert net.relay("--key-file", tmp_path / "key", host="0.0.0.0")[1] == url
        assert match.until(lambda: back) == [7]
        late = match.start(net.machine(net.router()), tw.Client, Echoing, url, code=code)
        match.until(lambda: late.player or late.reason)
        assert (late.reason, match.server.code) == (None, code)
        match.plays("direct")
