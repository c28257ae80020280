"""A program that speaks to a simulation's relay by hand."""

import contextlib

from tickwire.errors import ProtocolError
from tickwire.protocol import ClientHandshake, KeyPair
from tickwire.relay import wire
from tickwire.transport import MemoryPlatform, Url


class Stranger:
    def __init__(self, sim, router=None):
        self.sim, self.platform = sim, MemoryPlatform(sim.hub, router=router)
        self.port, url = self.platform.machine.open_port(Url("udp", "0.0.0.0", 0)), Url.parse(sim.relay.url)
        self.relay, self.secret = (url.host, url.port), self.platform.entropy(32)
        self.guest_id = wire.guest_id_of(self.secret)

    def exchange(self, *datagrams, to=None):
        self.port.send(datagrams, to or self.relay, self.sim.now)
        self.sim.run(2 / self.sim.frame_rate)
        return [datagram for datagram, _ in self.port.receive(self.sim.now)]

    def link(self):
        handshake, self.agreement = ClientHandshake(self.platform.entropy(32), True, None), None
        for _ in range(2):
            for reply in self.exchange(*handshake.poll_datagrams(self.sim.now)):
                with contextlib.suppress(ProtocolError):
                    self.agreement = self.agreement or handshake.handle_datagram(reply)
        self.sealer = self.agreement and wire.Sealer(self.agreement)
        return self

    def ask(self, message):
        answers = [self.sealer.open(reply) for reply in self.exchange(self.sealer.seal(message)) if reply[0] == 4]
        return answers[0] if answers else None

    def host_request(self, **changes):
        key = KeyPair(self.secret)
        proof = wire.proof_of(key.agree(self.agreement.server_key), self.agreement)
        usual = {"game": "Echoing", "permit": "", "key": key.public, "proof": proof, "run": bytes(8), "slot": 0}
        return wire.Host(**usual | changes, router=wire.Behind.UNKNOWN)

    def join(self, code, first=b""):
        return self.ask(wire.Join(code, self.secret, first))

    def forwarded(self, data, guest_id=None):
        return bytes([wire.FORWARD]) + self.sealer.id + (guest_id or self.guest_id) + data
