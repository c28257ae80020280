"""The packet layer with no game on it, which can be fuzzed a hundred times as fast as a match."""

import contextlib
import random
from collections import Counter

import tickwire as tw
from tickwire.errors import ProtocolError
from tickwire.protocol import (
    Allowance,
    Channels,
    ChannelSpec,
    ClientHandshake,
    Connection,
    Delivery,
    Init,
    KeyPair,
    Mailroom,
    Path,
    Reason,
    ServerHandshake,
)
from tickwire.protocol.handshake import Agreement

SPECS = [ChannelSpec(delivery.name, delivery) for delivery in Delivery]
LIMITS = tw.Limits(datagram_bytes=400)


def handshakes(folder):
    server = ServerHandshake(KeyPair(bytes(range(32))), random.Random(0).randbytes, 0)

    def feed(script):
        client, spoiled = ClientHandshake(bytes(range(1, 33)), True, None), script.below(4)

        def cross(step, datagram):
            return script.spoil(datagram) if step == spoiled else datagram

        with contextlib.suppress(ProtocolError):
            for step in (0, 2):
                init = Init.parse(cross(step, client.poll_datagrams(step)[0]))
                if init is not None:
                    reply = server.challenge(init, "here", 0) or server.accept(init, b"1234", True)[1]
                    agreement = client.handle_datagram(cross(step + 1, reply))
                    assert agreement is None or agreement.connection_id == b"1234"

    return feed


def end(is_server):
    """Without keys, as on a link that encrypts by itself, so that an edit reaches the frames."""
    mailroom = Mailroom(LIMITS, is_server, Allowance(LIMITS.transfers_bytes), Counter())
    mailroom.trusted, channels = True, Channels(SPECS, mailroom)
    connection = Connection(Agreement(b"1234", None), channels, Path("there", bytes), 0.0, datagram_bytes=400)
    channels.named["TRACKED"].accept = bool
    return connection


def packets(folder):
    """Returns what became of both ends, which must be the same compiled and interpreted."""

    def feed(script):
        ends, spoiled = (end(False), end(True)), {script.below(24) for _ in range(script.choice([1, 1, 2, 5]))}
        count = 0
        for turn in range(12):
            sender, receiver, now = ends[turn % 2], ends[1 - turn % 2], turn * 0.05
            if turn < 4:
                for channel, size in zip(sender.channels.numbered, (500, 500, 20, 20), strict=True):
                    channel.send(bytes([turn]) * size)
            elif turn == 10:
                sender.close(Reason("bye"), now)
            datagrams = sender.poll_datagrams(now)
            if sender.path.challenge_due:
                datagrams += sender.poll_path_challenge(now)
            for datagram in datagrams:
                assert len(datagram) <= 400
                address = "there" if turn < 5 else "moved"
                receiver.handle_datagram(script.spoil(datagram) if count in spoiled else datagram, address, now)
                count += 1
        return repr(
            [(e.reason, e.bytes_sent, e.recovery.rtt.smoothed_s, [m for _, m in e.mailroom.inbox]) for e in ends]
        )

    return feed
