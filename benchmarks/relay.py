"""The relay's CPU time for a datagram, beside coturn's. It needs Linux, root and coturn.

    python -m benchmarks.relay [--rounds 7] [--seconds 2]

Both run in a network namespace that has only loopback. Each forwards the same datagrams, both ways between the same
number of pairs, and they take turns. The time is the kernel's count for all of a process's threads, divided by the
datagrams that arrived. coturn forwards by TURN channels, which is its cheapest way.
"""

import argparse
import os
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.hosting.kit import command, wait_for
from tests.relay.homes import Namespace
from tickwire.protocol import KeyPair
from tickwire.protocol.wire import DATA, INIT
from tickwire.relay.guest import GuestTransport
from tickwire.relay.host import HostTransport
from tickwire.transport import SystemPlatform, Url

PAIRS = 20
PAYLOAD = bytes([DATA]) + bytes(199)
RATES = 500, 20_000
TARGET = 1.5
READ_S = 0.05
TURN = "127.0.0.1", 3478
COOKIE = 0x2112A442
CHANNEL = 0x4000


class Tickwire:
    def __init__(self, stack, folder):
        flags = "--key-file", folder / "key", "--limits", "bytes_per_s=1000000000", "--log-level", "error"
        process = stack.enter_context(command("relay", *flags))
        self.pid, self._ends, self.senders = process.pid, [], []
        url = process.stdout.readline().strip().replace("#", "{}?direct=false#")
        for _ in range(PAIRS):
            self._add_pair(stack, url)

    def _add_pair(self, stack, url):
        platform, clock = SystemPlatform(), time.perf_counter
        host = HostTransport(Url.parse(url.format("")), platform, KeyPair(os.urandom(32)), "Benchmark")
        stack.callback(host.close)
        wait_for(lambda: host.receive(clock()) or host.code)
        guest = GuestTransport(Url.parse(url.format(f"/{host.code}")), platform)
        stack.callback(guest.close)
        guest.send([bytes([INIT])], guest.remote, clock())
        (_, address), *_ = wait_for(lambda: guest.receive(clock()) or host.receive(clock()))
        self._ends += host, guest
        self.senders += lambda: host.send([PAYLOAD], address, clock()), lambda: guest.send([PAYLOAD], None, clock())

    def read(self):
        return sum(len(end.receive(time.perf_counter())) for end in self._ends)


class Coturn:
    def __init__(self, stack, folder):
        words = f"""turnserver -n --listening-ip {TURN[0]} --relay-ip {TURN[0]} --no-auth --allow-loopback-peers
            --no-cli --no-tcp --no-tls --no-dtls --no-tcp-relay --no-rfc5780 --relay-threads 1 --log-file stdout
            --pidfile {folder}/pid --db {folder}/db"""
        process = stack.enter_context(subprocess.Popen(words.split(), stdout=subprocess.DEVNULL))
        stack.callback(process.kill)
        self.pid, self._sockets, self.senders = process.pid, [], []
        for _ in range(PAIRS):
            self._add_pair(stack)

    def _add_pair(self, stack):
        """RFC 8656: Allocate, then ChannelBind."""
        client, peer = (stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(2))
        peer.bind((TURN[0], 0))
        answer = _ask(client, 0x0003, {0x0019: bytes([socket.IPPROTO_UDP, 0, 0, 0])})
        relayed = TURN[0], int.from_bytes(answer[0x0016][2:4]) ^ COOKIE >> 16
        ip = int.from_bytes(socket.inet_aton(TURN[0]))
        where = struct.pack("!HHI", 1, peer.getsockname()[1] ^ COOKIE >> 16, ip ^ COOKIE)
        _ask(client, 0x0009, {0x000C: struct.pack("!HH", CHANNEL, 0), 0x0012: where})
        framed = struct.pack("!HH", CHANNEL, len(PAYLOAD)) + PAYLOAD
        self.senders += lambda: client.sendto(framed, TURN), lambda: peer.sendto(PAYLOAD, relayed)
        for sock in (client, peer):
            sock.setblocking(False)
            self._sockets.append(sock)

    def read(self):
        count = 0
        for sock in self._sockets:
            with suppress(BlockingIOError):
                while sock.recv(2048):
                    count += 1
        return count


def _ask(sock, method, attributes):
    body = b"".join(struct.pack("!HH", kind, len(value)) + value for kind, value in attributes.items())
    request = struct.pack("!HHI", method, len(body), COOKIE) + os.urandom(12) + body
    sock.settimeout(0.5)
    for _ in range(60):
        sock.sendto(request, TURN)
        with suppress(TimeoutError):
            while (reply := sock.recv(2048))[8:20] != request[8:20]:
                pass
            break
    assert int.from_bytes(reply[:2]) == method | 0x0100, f"coturn refused: {reply!r}"
    found, at = {}, 20
    while at < len(reply):
        kind, size = struct.unpack_from("!HH", reply, at)
        found[kind], at = reply[at + 4 : at + 4 + size], at + 4 + -(-size // 4) * 4
    return found


def cpu_s(pid):
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def measure(relay, everyone, rate, seconds):
    """Microseconds a datagram, and the share that arrived. A late sender does not catch up, which would make bursts."""
    batch, sent, arrived = max(rate // 2000, 1), 0, 0
    began_s, due_at, read_at = cpu_s(relay.pid), time.perf_counter(), 0.0
    while sent < rate * seconds:
        for _ in range(batch):
            relay.senders[sent % len(relay.senders)]()
            sent += 1
        if (now := time.perf_counter()) >= read_at:
            read_at = now + READ_S
            arrived += sum(each.read() for each in everyone)
        due_at = max(due_at + batch / rate, now)
        time.sleep(max(due_at - time.perf_counter(), 0))
    time.sleep(READ_S)
    arrived += relay.read()
    return (cpu_s(relay.pid) - began_s) / arrived * 1e6, arrived / sent


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    is_met = True
    with Namespace(), ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        relays = Coturn(stack, folder), Tickwire(stack, folder)
        print("| Datagrams a second | tickwire, µs | coturn, µs | Ratio | Fewest arrived |\n|--:|--:|--:|--:|--:|")
        for rate in RATES:
            rounds = [[measure(each, relays, rate, options.seconds) for each in relays] for _ in range(options.rounds)]
            theirs, ours = (statistics.median(us for us, _ in side) for side in zip(*rounds, strict=True))
            ratios = [us / their_us for (their_us, _), (us, _) in rounds]
            ratio, arrived = statistics.median(ratios), min(share for pair in rounds for _, share in pair)
            spread = f"{ratio:.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"| {rate:,} | {ours:.1f} | {theirs:.1f} | {spread} | {arrived:.1%} |", flush=True)
            is_met &= ratio <= TARGET
    return not is_met


if __name__ == "__main__":
    sys.exit(main())
