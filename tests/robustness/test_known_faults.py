"""Faults that other netcode libraries have shipped, where no feature's own tests already rule them out."""

import errno
import select
import socket

import pytest

import tickwire as tw
from tests.arena import Arena, game_of, settle
from tests.lockstep.kit import Heal, assert_in_step, figures, half, join, simulate
from tests.robustness.kit import allocated_blocks
from tickwire.lockstep import Desynced
from tickwire.testing import Simulation
from tickwire.transport import Url
from tickwire.transport.udp import UdpTransport


def test_a_late_update_or_an_old_handle_never_reaches_the_actor_that_took_the_row():
    class Cask(tw.Actor):
        serial: int = 0
        wear: int = 0

    sim = Simulation(game_of(Cask), network=tw.Network(latency_ms=10, reorder=0.5, reorder_ms=900))
    ada, world, seen = sim.connect(), sim.server.world, set()
    sim.each_frame.append(lambda: seen.update((c.id, c.serial, c.wear // 100) for c in ada.world.all(Cask)))
    casks = []
    for serial in range(1, 25):
        casks.append(world.spawn(Cask(serial=serial, wear=100 * serial)))
        for _ in range(12):
            casks[-1].wear += 1
            sim.run(ticks=1)
        world.despawn(casks[-1])
    settle(sim)
    assert len(seen) > 10 and seen <= {(cask.id, cask.serial, cask.serial) for cask in casks}
    assert [cask.wear for cask in casks] == [100 * serial + 12 for serial in range(1, 25)]


def test_after_a_stall_the_server_reads_what_is_waiting_before_it_judges_who_is_dead(monkeypatch):
    sim = Simulation(Arena())
    ada, dead = sim.connect("ada"), sim.connect("dead")
    sim.drop(dead)
    sim.run(ticks=1)
    with monkeypatch.context() as stalled:
        stalled.setattr(sim.server, "update", lambda: 0)
        sim.freeze(ada, 15.1)
        for _ in range(15):
            ada.keep_alive()
            sim.run(seconds=1)
    sim.run(seconds=1)
    assert (sim.game.log[2:], sim.events(ada, tw.Reconnecting)) == ([("disconnect", "dead")], [])


def test_a_peer_that_is_behind_is_not_taken_for_desynced():
    sim = simulate()
    ada, slow, lags = join(sim), join(sim, "slow", network=tw.Network(latency_ms=400, jitter_ms=100, loss=0.2)), []
    for turn in range(30):
        half(ada).issue(Heal(1, turn))
        if turn == 10:
            sim.freeze(slow, 1)
        sim.run(ticks=3)
        lags.append(half(ada).tick - half(slow).tick)
    assert_in_step(sim)
    assert max(lags) > 15
    assert (figures(sim)["desyncs"], sim.events(slow, Desynced)) == ([], [])


def test_draining_goes_on_in_the_same_poll_after_a_reset(monkeypatch):
    class Windows(socket.socket):
        resets = 3

        def recvfrom(self, *arguments):
            if Windows.resets:
                Windows.resets -= 1
                raise ConnectionResetError
            return super().recvfrom(*arguments)

    monkeypatch.setattr(socket, "socket", Windows)
    monkeypatch.setattr("tickwire.transport.udp.IS_NATIVE", False)
    listener = UdpTransport.listen(Url.parse("udp://127.0.0.1:0"))
    sender = UdpTransport.connect(Url.parse(listener.url))
    sender.send([b"after"], sender.remote, 0)
    select.select(listener.filenos(), [], [], 60)
    assert ([datagram for datagram, _ in listener.receive(0)], Windows.resets) == ([b"after"], 0)
    sender.close()
    listener.close()


def test_a_machine_without_ipv6_serves_localhost_and_names_an_ipv6_url(monkeypatch):
    class Old(socket.socket):
        def __init__(self, family=socket.AF_INET, *arguments):
            if family == socket.AF_INET6:
                raise OSError(errno.EAFNOSUPPORT, "Address family not supported by protocol")
            super().__init__(family, *arguments)

    monkeypatch.setattr(socket, "socket", Old)
    tw.Server(Arena(), "udp://localhost:0").close()
    with pytest.raises(tw.TransportError, match=r"::1.*not supported"):
        tw.Server(Arena(), "udp://[::1]:0")


def test_an_ipv6_socket_does_not_leave_dual_stack_to_the_system(monkeypatch):
    options = []

    class Watched(socket.socket):
        """Stands in for an IPv6 socket, so that this runs on a machine without any."""

        def __init__(self, family, kind):
            super().__init__(socket.AF_INET, kind)

        def setsockopt(self, *option):
            options.append(option)

        def bind(self, address):
            super().bind(("127.0.0.1", 0))

    monkeypatch.setattr(socket, "socket", Watched)
    UdpTransport.listen(Url.parse("udp://[::1]:0")).close()
    assert (socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1) in options


def test_hundreds_of_visits_leave_nothing_behind():
    sim, blocks = Simulation(Arena(), frame_rate=30), []
    for visits in (100, 300):
        for _ in range(visits // 20):
            clients = [sim.connect(wait=False) for _ in range(20)]
            sim.run(until=lambda: all(client.player for client in clients))  # noqa: B023
            while clients:
                clients.pop().close()
        sim.run(seconds=2)
        sim.game.log.clear()
        sim._events.clear()
        blocks.append(allocated_blocks())
    assert (sim.server.stats.connections, sim.server.world.all(), len(sim.hub.ports)) == (0, [], 1)
    assert blocks[1] - blocks[0] < 150, "anything kept for each visit would be 300 blocks"
