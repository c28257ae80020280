"""A match with every feature, in which what one client sends or is sent gets spoiled while another plays on."""

import contextlib
import traceback
from collections import defaultdict, deque

import tickwire as tw
from tests.chaos.everything import FullStorm
from tests.chaos.game import Thing
from tests.robustness.spoiling import Script
from tickwire.beacon import wire
from tickwire.errors import ProtocolError
from tickwire.protocol.noise import nonce
from tickwire.protocol.wire import Reader
from tickwire.replication import Replication
from tickwire.schema import pack
from tickwire.transport import Frame

ACTIONS = ["spawn", "stamp", "write", "edit", "steer", "talk", "order", "stroll", "speak", "give"]
OWN_ACTIONS = {"bulk": ["transfer"], "frames": ["transfer"], "lockstep": ["order"], "stream": ["talk", "stroll"]}
RULES = ("chaos/game.py", "lockstep/kit.py")
"""The game may fail on a value that is legal but absurd. The library may not."""
PREFIX_BYTES = 5
QUESTIONS = [
    pack(question)
    for question in (
        wire.AskStatus(1),
        wire.Reserve(2, wire.Party(1), ""),
        wire.Cancel(3, "k"),
        wire.Ask(4, "", "", []),
    )
]


class Match(FullStorm):
    def __init__(self, path, layer, to_server):
        """`layer` is "datagrams", "packets" (after decryption), "frames" (of the bulk socket), or channel names."""
        super().__init__(0, path)
        self.beacon.close()
        self.sim.each_frame.remove(self.watch)
        self.layer, self.to_server, self.script, self.errors = layer, to_server, None, []
        self.recent, self.spoiled = defaultdict(lambda: deque(maxlen=8)), 0
        self.sim.server.session.guard.report = self.report
        self.honest, self.odd = self.enter(), None
        self.sim.run(until=lambda: self.honest.player)
        if to_server:
            session, hand_out = self.sim.server.session, self.sim.server.session.intake.hand_out
            honest = session.seats[self.honest.player.id].peer
            session.intake.hand_out = lambda peer: (peer is honest or self.open_mail(peer.channels), hand_out(peer))
            self.open_link(session.gate.transports[0])

    def report(self, error, where):
        files = [frame.filename.replace("\\", "/") for frame in traceback.extract_tb(error.__traceback__)]
        if where != "Thing.double" and not any(file.endswith(RULES) for file in files):
            self.errors.append(error)

    def enter(self):
        client = self.sim.connect(f"p{next(self.counter)}", wait=False)
        client.session.guard.report, self.seats[client] = self.report, [client]
        return client

    def replace_odd(self):
        if self.odd in self.sim.clients:
            self.sim.drop(self.odd)
        for player in self.world.players:
            if player.id != self.honest.player.id:
                player.kick()
        self.odd = odd = self.enter()
        dialer, platform = odd.session.dialer, odd.session.platform
        connect = platform.connect_tcp
        if self.layer == "frames":
            platform.connect_tcp = lambda *arguments: self.open_stream(connect(*arguments))
        elif self.layer == ["bulk", "bulk.chunks"]:
            platform.connect_tcp = lambda beside, port, size: connect(beside, 1, size)  # Refused.
        if not self.to_server:
            self.open_link(dialer.transport)
            replica = odd.service(Replication).replica
            store = replica.accept
            replica.accept = lambda data: store(self.passing("state", data))
            receive = dialer.receive
            dialer.receive = lambda now: (receive(now), dialer.connection and self.open_mail(dialer.connection))[0]

    def passing(self, key, data):
        """Spoils one thing for each script."""
        if self.script is None or key != self.wanted:
            self.recent[key].append(data)
            return data
        script, self.script = self.script, None
        self.spoiled += 1
        return script.spoil(data)

    def open_mail(self, holder):
        """A message that is seldom sent is repeated, so that every channel gets its share."""
        if isinstance(self.layer, str):
            return
        inbox, channels = holder.mailroom.inbox, getattr(holder, "channels", holder)
        if (
            self.script is not None
            and self.patience <= 0
            and self.recent[self.wanted]
            and self.wanted in channels.named
        ):
            inbox.append((channels.named[self.wanted], self.script.choice(self.recent[self.wanted])))
        inbox[:] = [(channel, self.passing(channel.spec.name, data)) for channel, data in inbox]

    def open_link(self, transport):
        receive = transport.receive
        transport.receive = lambda now: [(self.cross(datagram, source), source) for datagram, source in receive(now)]

    def cross(self, datagram, source):
        if self.odd is None or (self.to_server and source != self.odd.session.dialer.transport.port):
            return datagram
        if self.layer == "datagrams":
            return self.passing(self.layer, datagram) or b"\0"
        connection = self.odd.session.dialer.connection
        if self.layer != "packets" or connection is None or not datagram.startswith(connection.envelope.prefix):
            return datagram
        cipher = (connection.envelope.encrypt if self.to_server else connection.envelope.decrypt).__self__
        reader = Reader(datagram, PREFIX_BYTES)
        number, header = nonce(reader.varint()), datagram[: reader.position]
        body = self.passing(self.layer, cipher.decrypt(number, datagram[reader.position :], header))
        return header + cipher.encrypt(number, body, header)

    def open_stream(self, stream):
        sender = stream if self.to_server else stream.other
        send = sender.send
        sender.send = lambda frame, now: send(Frame(self.passing("frames", frame.data), frame.control), now)
        return stream

    def feed(self, script):
        """Play on, spoil one thing, and raise whatever the library raised."""
        self.wanted = self.layer if isinstance(self.layer, str) else script.choice(self.layer)
        if self.odd is None or not self.odd.connected or self.wanted in ("control", "session") or not script.below(40):
            self.replace_odd()
            early = self.wanted in ("control", "session") or not script.below(4)
            self.sim.run(ticks=script.below(3) if early else 7)
        if self.wanted == "beacon" and not self.recent["beacon"]:
            self.recent["beacon"] += QUESTIONS
        in_passing = Script(script.take(24))
        self.pelt(script)
        self.script = in_passing
        for self.patience in range(3, -3, -1):
            self.act()
            self.sim.run(ticks=1)
            if self.script is None:
                break
        self.script = None
        self.sim.run(ticks=2)
        errors, self.errors = self.errors, []
        if errors:
            raise errors[0]
        assert self.honest.connected, f"the honest client was closed: {self.honest.reason}"

    def pelt(self, script):
        """Joining again after each refusal is slow, so the rest of the script goes straight to the services."""
        seat = self.odd.player and self.odd.connected and self.sim.server.session.seats.get(self.odd.player.id)
        if not seat or seat.peer.closing is not None or isinstance(self.layer, str):
            return
        halves = (self.sim.server if self.to_server else self.odd).session.halves.by_channel
        names = [name for name in self.layer if name in halves and self.recent[name]]
        names = [name for name in names if self.to_server or name not in ("state", "stream")]
        while script and names:
            name = script.choice(names)
            data = script.spoil(script.choice(self.recent[name]))
            with contextlib.suppress(ProtocolError):
                halves[name].on_message(*[seat.peer] * self.to_server, name, data)
            if name == "stream":
                halves[name].input()
                seat.peer.closing = None

    def act(self):
        for name in self.some(ACTIONS, 3) + OWN_ACTIONS.get(self.wanted.partition(".")[0], []):
            try:
                getattr(self, f"do_{name}")()
            except tw.TickwireError:
                if self.to_server:  # A client that was told nonsense, such as tiny limits, may refuse its game.
                    raise
        while len(self.world.all(Thing)) > 8:
            self.do_despawn()

    def note_entitlements(self):
        pass
