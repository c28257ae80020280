"""A relay, a host and a guest that are sent spoiled input, at each layer of their protocol. Nothing may raise."""

import itertools

import msgspec

from tests.relay.game import Echoing
from tests.relay.stranger import Stranger
from tickwire.relay import RelayLimits, wire
from tickwire.relay import notes as note_wire
from tickwire.testing import Router, Simulation
from tickwire.transport import MemoryPlatform, Url

GAME_LENGTH = 100
GENEROUS = RelayLimits(handshakes_per_min=10**6, wrong_codes_per_min=10**6)


class Game:
    def __init__(self):
        self.sim, self.sent = Simulation(Echoing(), relay=GENEROUS, router=Router("symmetric")), []
        self.sim.hub.taps.append(lambda *datagram: self.sent.append(datagram))
        self.ada = self.sim.connect(router=Router())
        self.sim.run(0.3)
        self.sim.hub.taps.clear()
        self.guest, self.host = self.ada.session.dialer.guest, self.sim.server.session.endpoint.host


def target(spoil):
    def make(folder):
        games, count = [Game()], itertools.count(1)

        def feed(script):
            if next(count) % GAME_LENGTH == 0 or games[0].ada.reason:
                games[0] = Game()
            spoil(games[0], script)
            games[0].sim.run(0.03)

        return feed

    return make


@target
def datagrams(game, script):
    """Real ones, spoiled, as from the address that they came from."""
    internet = game.sim.hub.internet
    for _ in range(8):
        data, source, to = script.choice(game.sent)
        source = (script.choice([source[0], game.guest.seen.place[0], game.host.seen.place[0]]), source[1])
        internet._crossing.put([game.sim.now], script.spoil(data) or b"\0", (source, to))
    assert game.ada.reason is None


def sealed(sealer, body):
    sealer._sequence += 1
    return sealer._envelope.seal(sealer._sequence, bytearray(body))


@target
def messages(game, script):
    """Sealed properly: to the relay from a stranger, and from the relay to a host and a guest."""
    sim, guest, stranger = game.sim, game.guest, Stranger(game.sim).link()
    guest_id, seen = guest.paths.guest_id, guest.seen or wire.Seen(("::1", 1), bytes(8))
    samples = [
        stranger.host_request(),
        wire.Join(sim.server.code, stranger.secret, b"\1" * 109),
        wire.Hosting(sim.server.code, 0, seen),
        wire.Joined(guest.host_key, bytes(8), seen, wire.Behind.KEEPS_PORTS),
        wire.Knock(guest_id, bytes(8), b"\1" * 109),
        wire.PageData(guest_id, bytes(8), b"\4" * 30),
        wire.Refusal(3, "no"),
        *(wire.Ping(2), wire.Wait(), wire.Leave(), wire.Look(), wire.Sight(seen.place)),
    ]
    for _ in range(4):
        body = bytes([wire.VERSION]) + wire._encode(script.choice(samples))
        body = script.spoil(body) if script.below(4) else body
        if script.below(2):
            stranger.exchange(sealed(stranger.sealer, body))
        else:
            link = script.choice(list(sim.relay._relay._links.by_id.values()))
            link.transport.send([sealed(link.sealer, body)], link.address, sim.now)


@target
def notes(game, script):
    """From a peer that has logged in."""
    guest_id = game.guest.paths.guest_id
    if (paths := script.choice([game.guest, game.host]).peers.get(guest_id)) is None:
        return
    end, sealer = paths.end, paths._sealer
    offer = note_wire.Offer(script.take(1), b"", True, [("10.1.0.9", 9), ("2001:db8::1", 9)], end.seen, False)
    note = script.choice([offer, offer, note_wire.Probe(bytes(8)), note_wire.Echo(bytes(8)), note_wire.Doubt()])
    body = script.spoil(msgspec.msgpack.encode(note))
    datagram = sealer._header + bytes(12) + sealer._own.encrypt(bytes(12), body, sealer._header)
    end.link.forward(guest_id, [datagram], game.sim.now)
    paths.send_around_relay([datagram], game.sim.now)


@target
def pages(game, script):
    page = MemoryPlatform(game.sim.hub).connect(Url("ws", "relay", 7770))
    hello = bytes([wire.PAGE]) + msgspec.json.encode(wire.PageHello(wire.VERSION, game.sim.server.code))
    init = b"\1tickwire" + script.take(100).ljust(100)
    for data in hello, init, init:
        page.send([script.spoil(data) if script.below(2) else data], page.remote, game.sim.now)
    page.send([b""] * script.below(2), page.remote, game.sim.now)
    assert game.ada.reason is None
