"""Channels, through a service that only passes bytes along."""

import random

import pytest

import tickwire as tw
from tests.arena import LOSSY, game_of
from tickwire.protocol import ChannelSpec, Delivery, Priority
from tickwire.session import ServerHalf
from tickwire.testing import Simulation


class Inbox(ServerHalf):
    def __init__(self):
        self.got = {channel.name: [] for channel in Pipes.channels}

    def on_message(self, peer, channel, data):
        self.got[channel].append(bytes(data))


class Pipes(tw.Service):
    name = "pipes"
    channels = (
        ChannelSpec("one", Delivery.RELIABLE, Priority.NORMAL),
        ChannelSpec("two", Delivery.RELIABLE, Priority.NORMAL),
        ChannelSpec("loose", Delivery.UNRELIABLE, Priority.NORMAL),
        ChannelSpec("newest", Delivery.NEWEST, Priority.NORMAL),
        ChannelSpec("urgent", Delivery.UNRELIABLE, Priority.URGENT),
    )

    def server(self, session):
        return Inbox()


def pipes(network, seed=3, **options):
    sim = Simulation(game_of(services=[Pipes()]), seed=seed, **options)
    client = sim.connect()
    sim.network = network
    return sim, client, client.session.send, sim.server.service(Pipes).got


def numbered(number, size=4):
    return number.to_bytes(4, "big").ljust(size, b".")


def test_reliable_messages_arrive_once_and_in_order_past_65536():
    sim, _, send, got = pipes(LOSSY, limits=tw.Limits(calls_per_s=10_000))
    for batch in range(70):
        for number in range(1000):
            send("one", numbered(batch * 1000 + number))
        sim.run(ticks=2)
    sim.run(until=lambda: len(got["one"]) >= 70_000)
    assert got["one"] == [numbered(number) for number in range(70_000)]


def test_large_messages_and_small_ones_keep_their_order_in_small_datagrams():
    sim, _, send, got = pipes(LOSSY.replace(mtu_bytes=1280))
    sizes = []
    sim.hub.taps.append(lambda datagram, *_: sizes.append(len(datagram)))
    sent = [
        random.Random(1).randbytes(15_000),
        *map(numbered, range(10)),
        b"",
        random.Random(2).randbytes(1_500_000),
        b"end",
    ]
    for message in sent:
        send("one", message)
    sim.run(until=lambda: len(got["one"]) == len(sent))
    assert got["one"] == sent
    assert max(sizes) <= 1200


def test_a_send_over_the_limit_raises_and_the_channel_goes_on():
    sim, _, send, got = pipes(LOSSY, limits=tw.Limits(reliable_to_server_bytes=10_000))
    with pytest.raises(tw.LimitError, match=r"10001.*10000"):
        send("one", bytes(10_001))
    with pytest.raises(tw.LimitError, match="unreliable_bytes"):
        send("loose", bytes(70_000))
    send("one", b"fine")
    sim.run(until=lambda: got["one"])
    assert got["one"] == [b"fine"]


def test_a_stalled_channel_does_not_hold_up_another():
    sim, _, send, got = pipes(tw.Network(loss=1.0))
    send("one", b"lost at first")
    sim.run(ticks=1)
    sim.network = tw.Network(latency_ms=50)
    send("one", b"waits")
    send("two", b"free")
    sim.run(until=lambda: got["two"])
    assert got["one"] == []
    sim.run(seconds=1)
    assert got["one"] == [b"lost at first", b"waits"]


def test_unreliable_messages_come_whole_or_not_at_all_and_never_twice():
    sim, _, send, got = pipes(LOSSY)
    sent = [numbered(number, 3000) for number in range(100)]
    for message in sent:
        send("loose", message)
        sim.run(ticks=2)
    assert 20 < len(got["loose"]) == len(set(got["loose"])) < 100
    assert set(got["loose"]) <= set(sent)


def test_a_newest_only_channel_never_goes_back():
    sim, _, send, got = pipes(tw.Network(latency_ms=20, reorder=0.4))
    for number in range(100):
        send("newest", numbered(number))
        send("loose", numbered(number))
        sim.run(ticks=1)
    assert got["loose"] != sorted(got["loose"])
    assert got["newest"] == sorted(set(got["newest"]))
    assert len(got["newest"]) > 40


def test_many_messages_share_a_packet():
    sim, _, send, got = pipes(tw.Network())
    datagrams = []
    sim.hub.taps.append(lambda datagram, source, destination: datagrams.append(datagram))
    for number in range(100):
        send("one", numbered(number))
    sim.run(until=lambda: len(got["one"]) == 100)
    assert len(datagrams) <= 3


def test_round_trip_and_loss_are_estimated():
    sim, client, send, _ = pipes(tw.Network(latency_ms=60, loss=0.1))
    for _ in range(600):
        send("loose", b"x")
        sim.run(ticks=1)
    assert client.stats.rtt_ms == pytest.approx(120, abs=20)
    assert client.stats.loss == pytest.approx(0.1, abs=0.06)


@pytest.mark.parametrize("kbps", [100, 400])
def test_a_thin_link_is_filled_without_a_growing_queue(kbps):
    sim, client, send, got = pipes(tw.Network(latency_ms=30, bandwidth_kbps=kbps))
    for number in range(1500):
        send("one", numbered(number, 1000))
    sim.run(seconds=15)
    before, worst_ms = len(got["one"]), []
    sim.each_frame.append(lambda: worst_ms.append(client.session.connection.recovery.rtt.latest_s * 1000))
    sim.run(seconds=10)
    assert (len(got["one"]) - before) * 8 / 10 > 0.7 * kbps
    assert max(worst_ms) < 300 + 3 * 1200 * 8 / kbps


def test_random_loss_alone_does_not_throttle():
    sim, _, send, got = pipes(tw.Network(latency_ms=75, loss=0.05))
    for number in range(4000):
        send("one", numbered(number, 1000))
    sim.run(seconds=10)
    assert len(got["one"]) * 1000 / 10 > 3 * 43_000  # Reno's rate on this link.


@pytest.mark.parametrize("seed", range(4))
def test_a_path_that_becomes_longer_does_not_throttle_a_light_sender(seed):
    sim, client, send, _ = pipes(tw.Network(latency_ms=40, jitter_ms=30, loss=0.05), seed)
    for _ in range(600):
        send("loose", bytes(200))
        sim.run(ticks=1)
    assert client.stats.rate_bytes_s > 100_000
