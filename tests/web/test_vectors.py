"""The golden vectors of docs/protocol.md. clients/js/test/vectors.test.ts checks the same ones."""

import enum
import json
import re
from collections import Counter
from pathlib import Path
from typing import Literal

import pytest

import tickwire as tw
from tests.web.zoo import plain
from tickwire.prediction.controller import Controller
from tickwire.prediction.presses import Presses
from tickwire.protocol import Allowance, Cause, Channels, Connection, Init, KeyPair, Mailroom, handshake
from tickwire.protocol import Path as Route
from tickwire.protocol.acks import Acks
from tickwire.protocol.envelope import Envelope
from tickwire.protocol.wire import Reader, new_writer, write_varint
from tickwire.replication import Replica, Replication, edits
from tickwire.replication.bit_reader import BitReader
from tickwire.replication.bit_writer import BitWriter
from tickwire.schema import pack, unpack
from tickwire.session import Guard, control
from tickwire.world.predicted_call import OFFSPRING, ROLL, digest, seed_from

PAGE = (Path(__file__).parents[2] / "docs/protocol.md").read_text(encoding="utf-8")
VECTORS = {k: v for block in re.findall(r"(?s)```json\n(.*?)```", PAGE) for k, v in json.loads(block).items()}
unhex = bytes.fromhex


class Door(tw.Actor):
    angle: float = tw.field(step=0.5)
    keys: list[int] = tw.field(default_factory=list)
    code: int = tw.field(default=7, when=tw.When.OWNER_ONLY)


class Hall(tw.Game, actors=[Door]):
    pass


class Spark(tw.Actor):
    height: float = tw.field(step=0.5, smooth=True, predicted=True)
    heading: tw.Degrees = tw.field(predicted=True, when=tw.When.OWNER_ONLY)


class Forge(tw.Game, actors=[Spark]):
    pass


class Side(enum.Enum):
    LEFT = 3
    RIGHT = 9


class Chain(tw.Struct):
    next: "Chain | None"


class Values(tw.Struct):
    flag: bool
    whole: int
    exact: float
    fine: float = tw.field(step=0.01)
    coarse: float = tw.field(step=0.5)
    bounded: float = tw.field(min=-1, max=1, step=0.3)
    flat: tw.Vec2 = tw.field(step=0.5)
    turn: tw.Quat = tw.field(step=0.125)
    text: str = ""
    side: Side = Side.LEFT
    some: list[int | None] = tw.field()
    pair: tuple[int, str] = tw.field()
    gait: Literal["idle", "run"] = "idle"
    chain: Chain = tw.field()


class Pedal(tw.Input):
    speed: int
    horn: bool = tw.field(press=True)


def test_varints():
    for value, data in VECTORS["varints"]:
        write_varint(written := bytearray(), value)
        assert (written, Reader(unhex(data)).varint()) == (unhex(data), value)


def test_the_handshake_of_an_encrypted_link():
    vector = {name: unhex(data) for name, data in VECTORS["handshake"].items()}
    init = Init.parse(vector["init"])
    assert init == (bytes(16), vector["ephemeral"], bytes(8), False)
    server = handshake.ServerHandshake(KeyPair(bytes(32)), bytes, 0)
    assert server.accept(init, vector["id"], encrypt=False)[1] == vector["accept"]


@pytest.mark.parametrize(("is_aes", "packet"), [(False, "packet"), (True, "aes_packet")])
def test_the_noise_handshake_and_a_sealed_packet(monkeypatch, is_aes, packet):
    monkeypatch.setattr(handshake, "PREFERS_AES", is_aes)
    vector = {name: unhex(data) for name, data in VECTORS["noise"].items()}
    client = handshake.ClientHandshake(vector["client_ephemeral_secret"] * 32, True, None)
    init = Init.parse(client.poll_datagrams(0)[0])
    assert init.ephemeral == vector["ephemeral"]
    static, ephemeral = KeyPair(vector["server_static_secret"] * 32), vector["server_ephemeral_secret"]
    server = handshake.ServerHandshake(static, lambda size: ephemeral * size, 0)
    accepted, reply = server.accept(init, vector["id"], encrypt=True)
    assert reply == vector["accept"]
    assert Envelope(vector["id"], accepted.keys).open(vector[packet]) == bytes([1])
    agreement = client.handle_datagram(vector["accept"])
    assert Envelope(agreement.connection_id, agreement.keys).seal(0, bytearray([1])) == vector[packet]


def test_the_first_packet():
    channels = Channels([control.CONTROL], Mailroom(tw.Limits(), False, Allowance(1), Counter()))
    agreement = handshake.Agreement(unhex(VECTORS["handshake"]["id"]), None)
    connection = Connection(agreement, channels, Route(None, bytes), 0.0, datagram_bytes=1024)
    channels.named["control"].send(control.encode(control.Hello(control.WIRE_VERSION)))
    assert connection.poll_datagrams(0.0) == [unhex(VECTORS["hello"])]


def test_an_ack():
    acks = Acks(0.0)
    for sequence in VECTORS["ack"]["received"]:
        acks.accept(sequence, True, False, 0.0)
    acks.write(writer := new_writer(1000), 1000, 0.0)
    frame = writer.finish()
    assert frame == unhex(VECTORS["ack"]["frame"])


def test_the_causes():
    listed = re.search(r"(?s)The causes, from 0, are: (.*?)\.", PAGE)[1]
    assert re.findall(r"\w+", listed) == [cause.name.lower() for cause in Cause]


def test_the_schema():
    assert json.dumps(Hall.__blueprint__.description) == json.dumps(VECTORS["schema"])


def test_values():
    for kind, (described, value, data, read) in zip(Values.__kind__.kinds, VECTORS["values"], strict=True):
        given = list(value.values()) if isinstance(value, dict) else Side[value] if value == "RIGHT" else value
        given = Chain(Chain(None)) if "linked" in described else given
        assert kind.describe() == described
        assert pack(kind.to_wire(kind.check(given))) == unhex(data)
        assert plain(kind.from_wire(unpack(unhex(data)))) == read


def test_counts_and_words():
    writer = BitWriter()
    for value, data in VECTORS["counts"]:
        writer.put_count(value)
        assert (writer.take(), BitReader(unhex(data), 0).get_count()) == (unhex(data), value)
    for word in VECTORS["words"]:
        old, new, data = int(word["old"]), int(word["new"]), unhex(word["data"])
        writer.put_word(new, old)
        assert (writer.take(), BitReader(data, 0).get_word(old)) == (data, new)


def test_edits():
    vector, kind = VECTORS["edits"], Door.__spec__.fields[1].kind
    assert edits.encode(kind, tuple(vector["old"]), tuple(vector["new"])) == unhex(vector["data"])
    assert edits.decode(kind, vector["old"], unhex(vector["data"]), 100) == vector["new"]


def replica_of(game):
    catalog = next(service for service in game.__blueprint__.services if isinstance(service, Replication)).catalog
    return Replica(catalog, lambda event: None, Guard(True))


def test_the_life_of_a_door():
    replica = replica_of(Hall)
    for step in VECTORS["door"]:
        assert replica.receive(step["channel"], unhex(step["data"]))
        replica.apply()
        doors = {str(d.id): {"angle": d.angle, "keys": d.keys, "code": d.code} for d in replica.world.all(Door)}
        assert doors == step["world"]


def test_the_life_of_a_spark():
    vector, replica, origins = VECTORS["sparks"], replica_of(Forge), []
    assert Forge.__blueprint__.description["services"]["replication"]["actors"]["Spark"]["fields"] == vector["fields"]
    replica.store.prediction.claim = lambda cls, origin: origins.append(tuple(origin))
    for step in vector["messages"]:
        assert replica.receive(step["channel"], unhex(step["data"]))
        replica.apply()
        replica.apply()  # An early event is read after the fields are shown.
        assert {str(spark.id): spark.height for spark in replica.world.all(Spark)} == step["heights"]
        assert replica.store.message_tick == step.get("tick", replica.store.message_tick)
    handle, first = replica.world.one(Spark).__handle__, Spark.__spec__.layout.exact.first
    assert list(handle.table.history.newest(handle.place)[1][first : first + 3]) == vector["exact"]
    assert origins == [tuple(vector["origin"].values())]


def test_the_tick_of_an_at():
    for vector in VECTORS["at"]:
        replica = replica_of(Hall)
        replica.store.tick = vector["near"]
        replica.receive("stream", unhex(vector["data"]))
        replica.apply()
        assert replica.store.message_tick == vector["tick"]


def test_rolls():
    vector = VECTORS["rolls"]
    key = vector["seed"], vector["world_tick"], vector["phase"]
    assert [(digest(*key, ROLL, n) >> 11) / 2**53 for n in (1, 2)] == vector["floats"]
    assert seed_from(seed_from(*key, OFFSPRING, vector["class"], 1), vector["owner"]) == vector["first_spawns_seed"]


def test_inputs():
    vector = VECTORS["inputs"]
    assert Pedal.__kind__.describe() == vector["controls"]
    controller = Controller(0, {Pedal: Presses(Pedal)}, lambda: (vector["view_tick"],), 60)
    controller.set(Pedal(**vector["held"]))
    for tick in vector["ticks"]:
        controller.sample(tick, Pedal, None)
    assert controller.encode(3, 30, True) == unhex(vector["data"])
