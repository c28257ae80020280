"""A bare port in a simulation, from which a test asks or answers by hand."""

import tickwire as tw
from tests.discovery.games import Dungeon
from tickwire.beacon import Status
from tickwire.discovery import wire
from tickwire.session.control import WIRE_VERSION
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform, Url

QUESTION = wire.question_of(bytes(8), [])
STATUS = Status("name", "Dungeon", "", 0, 4, 0, {"red": 1}, {"mode": [1, "a"]}, version="1.1")


def bare_port(sim, number=0, router=None):
    return MemoryPlatform(sim.hub, router=router).machine.open_local_port(Url("udp", "0.0.0.0", number))


def answer(nonce, server=bytes(8), door=("udp", "", 9), status=STATUS, wire_version=WIRE_VERSION):
    whole = wire.Answer(nonce, server, wire_version, Dungeon.__blueprint__.fingerprint, [wire.Door(*door)], status)
    return b"tickwire!" + tw.schema.pack(whole)


def impostor(sim, answers):
    """Answers each question with the datagrams that `answers(nonce)` gives."""
    port = bare_port(sim, wire.PORT)

    def update():
        for datagram, address in port.receive(sim.now):
            port.send(answers(wire.read_question(datagram).nonce), address, sim.now)

    sim.each_frame.append(update)


def fuzz(folder):
    """Spoilt questions reach a server, and spoilt answers a menu. Both go on working."""
    sim, scripts = Simulation(Dungeon(), discoverable="real"), []
    discovery, port = sim.discovery(), bare_port(sim)
    impostor(sim, lambda nonce: [spoilt(scripts.pop(), answer(nonce)) for _ in list(scripts)])
    sim.run(until=lambda: discovery.servers)
    server = Url.parse(discovery.servers[0].url).host, wire.PORT

    def spoilt(script, datagram):
        return datagram[:9] + script.spoil(datagram[9:])

    def feed(script):
        port.send([spoilt(script, QUESTION).ljust(len(QUESTION))[: len(QUESTION)]], server, sim.now)
        scripts.append(script)
        sim.run(ticks=1)
        assert all(len(datagram) <= len(QUESTION) for datagram, _ in port.receive(sim.now))
        assert discovery.servers[0].status.name == "real"
        assert all(Url.parse(each.url).key is None and "\0" not in each.status.name for each in discovery.servers)

    return feed
