"""Each parser with real samples. A target takes a `Script`, and may raise nothing but the parser's own error."""

import contextlib
import dataclasses
import re
import socket
import sqlite3
import zlib
from collections import deque

import tickwire as tw
from tests.arena import Arena
from tests.chaos.game import Chaos, Thing, Unit
from tests.chaos.storm import Storm
from tests.lockstep.kit import Field
from tests.motion.kit import Solo
from tests.motion.test_classic import PACKETS
from tests.motion.test_clip_files import RUN, SKILL
from tests.physics import rig
from tests.replay.kit import Joust, Melee, brawl, recording
from tickwire.authority import HostedPhysics
from tickwire.errors import ConfigError, FieldError, ProtocolError
from tickwire.inspector import Inspector
from tickwire.lockstep import SnapshotError, snapshot
from tickwire.lockstep.classes import Classes
from tickwire.motion import ClipError, classic, parse_clip, parse_motlist
from tickwire.physics import VehicleControls
from tickwire.replay import Playback, ReplayError
from tickwire.replication import Replica, Replication, edits
from tickwire.schema import pack, unpack
from tickwire.session import Guard
from tickwire.testing import Simulation
from tickwire.transport import Url, keyfile
from tickwire.transport.web.websocket import WebSocketTransport


def decoder(folder):
    """Returns what became of the world, which must be the same compiled and interpreted."""
    storm, heard = Storm(3), []
    storm.do_join()
    replica = storm.sim.clients[0].service(Replication).replica
    store, receive = replica.accept, replica.receive
    replica.accept = lambda data: heard.append(("state", data)) or store(data)
    replica.receive = lambda channel, data: heard.append((channel, data)) or receive(channel, data)
    storm.sim.run(ticks=6)
    for _ in range(8):
        for action in (storm.do_spawn, storm.do_spawn, storm.do_write, storm.do_edit, storm.do_steer, storm.do_stamp):
            action()
        storm.do_despawn()
        storm.sim.run(ticks=1)
    catalog = replica.world.__store__.catalog

    def feed(script):
        copy, spoiled = Replica(catalog, lambda event: None, Guard(strict=False)), script.below(len(heard))
        try:
            for position, (channel, data) in enumerate(heard):
                copy.receive(channel, script.spoil(data) if position == spoiled else data)
                copy.apply()
        except ProtocolError as error:
            return re.sub("0x[0-9a-f]*|<msgspec.*", "", str(error))
        return repr([[_read(actor, field) for field in actor.__spec__.fields] for actor in copy.world.all(Thing)])

    return feed


def _read(actor, field):
    """Numbers go to their columns unchecked, so an enum's unknown code is named only when it is read."""
    try:
        return getattr(actor, field.name)
    except FieldError as error:
        assert "no member of" in str(error)
        return str(error)


def collection_edits(folder):
    kinds = {field.name: field.kind for field in Unit.__spec__.fields}
    changes = [
        (kinds["items"], tuple(range(40)), (7, *range(5, 30), 99)),
        (kinds["stock"], (("a", 1), ("b", 2)), (("b", 2), ("c", 3))),
        (kinds["tags"], (1, 2, 3, 4), (1, 2, 3, 5)),
        (kinds["gear"], None, ("axe", 4, (1, 2))),
    ]

    def feed(script):
        kind, old, new = script.choice(changes)
        with contextlib.suppress(ProtocolError, FieldError):
            kind.from_wire(edits.decode(kind, old, script.spoil(edits.encode(kind, old, new)), 100))

    return feed


def lockstep_snapshots(folder):
    classes, state = Classes(Field), Field.of(4)
    state.log.append((1, 2**70, "three"))
    taken = snapshot.Camera(classes).take(state, 5)
    digests = [snapshot.xxhash.xxh3_128_digest(buffer) for buffer in taken.buffers]

    def feed(script):
        if script.below(4):  # With hashes to match, as a peer could make them.
            tree = script.spoil(taken.tree)
            data = b"".join(dataclasses.replace(taken, tree=tree, hash=snapshot._combine(tree, digests)).parts(classes))
        else:
            data = script.spoil(b"".join(taken.parts(classes)))
        with contextlib.suppress(SnapshotError):
            snapshot.Snapshot.parse(data, classes).build(classes)

    return feed


def hosted_physics(folder):
    """What a host uploads reaches the server's engine, and from there every other client's."""

    class Hosted(rig.Yard, services=[HostedPhysics()]):
        pass

    sim, uploads = rig.start(Hosted, tw.Network()), deque(maxlen=4)
    (host, _), (other, _) = rig.join(sim), rig.join(sim, z=10, network=tw.Network(latency_ms=60))
    rig.crate_at(sim, 5)
    half, peer = sim.server.service(HostedPhysics), sim.server.session.seats[host.player.id].peer
    on_message, host.controls = half.on_message, VehicleControls(throttle=0.5, steering=1)
    half.on_message = lambda *message: (uploads.append(message[1:]), on_message(*message))
    sim.run(until=lambda: uploads)

    def feed(script):
        channel, data = uploads[-1]
        tick, *rest = unpack(data)
        with contextlib.suppress(ProtocolError):
            on_message(peer, channel, script.spoil(pack([tick + 1, *rest])))
        sim.run(ticks=1)
        assert other.connected

    return feed


def classic_packets(folder):
    packets = [packet for packet, _ in PACKETS if not hasattr(packet, "actor")]
    packets += [dataclasses.replace(packet, actor=1) for packet, _ in PACKETS if hasattr(packet, "actor")]
    samples = [*map(classic.encode, packets), classic.encode(classic.Move(1, 0, 90, 1, 500, 500, 0, 1400))]

    def feed(script):
        receiver, now_ms = classic.Receiver(Solo().stage), 0
        with contextlib.suppress(ProtocolError):
            for _ in range(6):
                sample = script.choice(samples)
                receiver.handle_bytes(script.spoil(sample) if script.below(2) else sample, now_ms)
                receiver.update(now_ms := now_ms + script.choice([0, 16, 700, 100_000]))

    return feed


def clips(folder):
    listing = b"GENERAL RUN run.msa 100\nGENERAL SKILL3 skill.msa 50\nHORSE 305 run.msa 1\n"

    def feed(script):
        with contextlib.suppress(ClipError):
            if script.below(2):
                parse_clip(script.spoil(script.choice([RUN, SKILL])))
            else:
                parse_motlist(script.spoil(listing), lambda name: RUN)

    return feed


def traces(folder):
    """A trace that is accepted must also be usable."""
    samples, path = [b"0\n3\n3\n20\n45\n", b"time(ms),delay(ms)\n0,20.5\n100,31\n250,12\n"], folder / "trace"

    def feed(script):
        path.write_bytes(script.spoil(script.choice(samples)))
        with contextlib.suppress(ConfigError):
            sim = Simulation(Chaos(), network=tw.Network.from_trace(path), frame_rate=10)
            sim.connect(wait=False)
            sim.run(seconds=0.3)

    return feed


def inspector_reports(folder):
    sim = Simulation(Arena(), services=[Inspector(serve=False)])
    sim.connect()
    inspector, (peer,) = sim.server.service(Inspector), sim.server.session.peers
    sample = pack([True, [[0, 1, True, 1, 3], [0, 1, False, 70_000, 300]]])
    inspector.on_message(peer, "inspector.reports", sample)

    def feed(script):
        with contextlib.suppress(ProtocolError):
            inspector.on_message(peer, "inspector.reports", script.spoil(sample))
        assert {row["field"] for row in inspector.stats()["corrections"]} == {"position"}

    return feed


def key_files(folder):
    path = folder / "key"
    sample = b"tickwire-secret-key-1 " + b"5a" * 32 + b"\n"

    def feed(script):
        path.write_bytes(script.spoil(sample))
        with contextlib.suppress(ConfigError):
            assert len(keyfile.load_or_create(path)) == 32

    return feed


def replays(folder):
    original, path = folder / "original.twr", folder / "spoiled.twr"
    with recording(original, Melee(), checkpoint_s=0.5) as sim:
        brawl(sim, 2, 30)

    def spoil_row(script):
        table = script.choice(["header", "blocks", "blocks"])
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            row, data = script.choice(database.execute(f"SELECT rowid, data FROM {table}").fetchall())
            sealed = zlib.compress(script.spoil(zlib.decompress(data)))
            database.execute(f"UPDATE {table} SET data = ? WHERE rowid = ?", (sealed, row))

    def feed(script):
        whole_file = not script.below(8)
        path.write_bytes(script.spoil(original.read_bytes()) if whole_file else original.read_bytes())
        if not whole_file:
            spoil_row(script)
        with contextlib.suppress(ReplayError), Playback(Joust, path) as playback:
            playback.advance(2)
            playback.seek(0.7)
            list(playback.replay.records(0, 2))

    return feed


@contextlib.contextmanager
def http(folder):
    (folder / "index.html").write_text("home")
    listener = WebSocketTransport.listen(Url.parse(f"ws://127.0.0.1:0?static={folder}"))
    address, clock = ("127.0.0.1", Url.parse(listener.url).port), iter(range(10**12))
    host = b" HTTP/1.1\r\nHost: localhost:80\r\nOrigin: http://localhost:80\r\n"
    upgrade = b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: "
    samples = [
        [b"GET /index.html?a=%20" + host + b'If-None-Match: "1"\r\n\r\n'],
        [b"HEAD /tickwire.json?origin=http://a" + host + b"Content-Length: 0\r\n\r\n"],
        [b"GET /" + host + upgrade + b"A" * 22 + b"==\r\n\r\n", b"\x02\x81abcdx\x89\x80abcd\x80\x81abcdy\x88\x80abcd"],
    ]

    def feed(script):
        parts = list(script.choice(samples))
        spoiled = script.below(len(parts))
        parts[spoiled] = script.spoil(parts[spoiled])
        with socket.create_connection(address) as guest, contextlib.suppress(ConnectionError):
            for part in parts:
                guest.sendall(part)
                for _ in range(2):
                    listener.receive(next(clock))

    with contextlib.closing(listener):
        yield feed
