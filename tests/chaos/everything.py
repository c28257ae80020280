"""The same storm, over a game that uses every feature."""

import math

import numpy as np

from tests.chaos.game import Chaos, Numbered, Thing
from tests.chaos.storm import Storm
from tests.lockstep.kit import Bounty, Field, Heal, Paint
from tests.motion.kit import BOW
from tests.motion.realm import movement
from tests.physics.rig import GROUND
from tickwire.beacon import Beacon
from tickwire.bulk import Block, Bulk, Outcome, Snapshot
from tickwire.lockstep import Desynced, Lockstep, Status
from tickwire.motion import Function, Traits, Walker
from tickwire.physics import BodySpec, Box, Physics, RigidBody
from tickwire.replay import Playback, Recorder
from tickwire.voice import SAMPLE_RATE, Mic, Voice
from tickwire.voice.room import LONGEST_STEP_S

FRAME_SAMPLES = SAMPLE_RATE // 40
TONE = (0.3 * np.sin(np.arange(FRAME_SAMPLES) * 2 * math.pi * 400 / SAMPLE_RATE)).astype(np.float32)
LARGE_BYTES = 70_000


class Stroller(Walker):
    initial_traits = Traits(model="hero")


class Crate(RigidBody):
    body = BodySpec(Box(1, 1, 1), mass_kg=20)


SERVICES = [
    Bulk(),
    Lockstep(Field, commands=[Heal, Paint], server_commands=[Bounty], max_resyncs=100),
    movement(),
    Voice(),
    Beacon(),
    Physics(scenery=[GROUND]),
]


class Everything(Chaos, actors=[Stroller, Crate], services=SERVICES):
    def __init__(self):
        super().__init__()
        self.uploads = []

    def on_start(self):
        if not self.world.map_name:
            self.service(Bulk).on_upload(lambda upload: self.uploads.append(upload.data))
        self.service(Lockstep).start(Field.of(8))
        self.world.spawn(Stroller(position=(900, 0)))
        self.world.spawn(Crate(position=(0, 1, 0)))

    def on_join(self, player):
        super().on_join(player)
        self.world.spawn(Stroller(position=(800, 0)), owner=player)


class FullStorm(Storm):
    def __init__(self, seed, path, **options):
        super().__init__(seed, Everything(), services=[Recorder(path, checkpoint_s=2)], **options)
        self.path, self.bulk, self.lockstep = path, self.sim.server.service(Bulk), self.sim.server.service(Lockstep)
        self.beacon, self.questions = self.sim.beacon(), []
        self.payloads, self.uploads, self.orders, self.loudest = set(), [], [], {}
        self.sim.each_frame.append(self.play_audio)

    def payload(self):
        data = self.marker().encode() + self.random.randbytes(50) + bytes(self.random.choice([0, LARGE_BYTES]))
        self.payloads.add(data)
        return data

    def play_audio(self):
        for client in self.joined():
            voice = client.service(Voice)
            voice.speak(TONE)
            self.loudest[client] = max(self.loudest.get(client, 0), np.abs(voice.listen(FRAME_SAMPLES)).max())

    def do_transfer(self):
        for player in self.some(self.world.players):
            self.bulk.send_snapshot(player, self.payload()) if self.chance(0.5) else self.bulk.broadcast(self.payload())
        for client in self.some(self.joined()):
            data = self.payload()
            self.uploads.append((client, data, client.service(Bulk).upload(data)))
            sent = self.sent_up.setdefault(client, [])
            sent.append(next(self.counter))
            client.send(Numbered(sent[-1], bytes(LARGE_BYTES)))

    def do_order(self):
        for client in self.some(self.joined()):
            if client.service(Lockstep).status is Status.PLAYING:
                command = Paint(self.payload()) if self.chance(0.2) else Heal(1, self.random.randrange(9))
                self.orders.append((client, client.service(Lockstep).issue(command)))

    def do_change_map(self):
        name = self.world.map_name
        super().do_change_map()
        if self.world.map_name != name:
            self.orders.clear()  # They belong to the match that has just ended.

    def do_stroll(self):
        rng = self.random
        for stroller in self.some(self.world.all(Stroller)):
            if stroller.owner is None:
                act = rng.choice([(Function.MOVE, 0), (Function.ATTACK, 0), (Function.EMOTION, BOW)])
                stroller.command(*act, target=stroller.position + self.point())
        for client in self.some(self.joined()):
            for copy in self.some(copy for copy in client.world.all(Stroller) if copy.pilot):
                copy.pilot.steer((rng.randint(-1, 1), rng.randint(-1, 1)))

    def do_speak(self):
        for client in self.some(self.joined()):
            client.service(Voice).mic = self.random.choice([Mic.OPEN, Mic.OFF])
            client.service(Voice).mute(self.random.randrange(1000, 1003))

    def do_ask(self):
        self.questions.append(self.beacon.status() if self.chance(0.7) else self.beacon.reserve(1))

    def do_drop_crate(self):
        for crate in self.some(self.world.all(Crate)):
            crate.place((self.random.uniform(-9, 9), 1.5, 0))

    def heal(self):
        for client in self.joined():
            client.service(Voice).mic = Mic.OFF
        super().heal()
        for copy in (copy for client in self.sim.clients for copy in client.world.all(Stroller) if copy.pilot):
            copy.pilot.steer(None)
        self.sim.run(until=self.is_settled)
        self.sim.run(seconds=1.5)
        self.sim.run(until=self.is_settled)

    def is_settled(self):
        clients = self.sim.clients
        worlds = [self.world, *(client.world for client in clients)]
        return (
            all(each.character.idle for world in worlds for each in world.all(Stroller))
            and all(client.service(Lockstep).status is Status.PLAYING for client in clients)
            and all(order.tick or order.refusal for client, order in self.orders if client in clients)
            and all(transfer.outcome != Outcome.PENDING for client, _, transfer in self.uploads if client in clients)
        )

    def check(self):
        super().check()
        self.check_bulk()
        self.check_lockstep()
        self.check_voice()
        self.check_beacon()
        self.check_recording()

    def check_bulk(self):
        arrived = self.sim.game.uploads
        assert len(set(arrived)) == len(arrived) and set(arrived) <= self.payloads
        assert set(arrived) >= {data for client, data, _ in self.uploads if client in self.sim.clients}
        for client in self.sim.clients:
            received = [event.data for event in self.sim.events(client) if isinstance(event, (Block, Snapshot))]
            assert len(set(received)) == len(received) and set(received) <= self.payloads

    def check_lockstep(self):
        for client in self.sim.clients:
            assert self.sim.events(client, Desynced) == []
            orders = [order for who, order in self.orders if who is client]
            assert self.world.map_name or all(order.tick for order in orders)
            issued = [(order.tick, f"{order.command!r:.40}") for order in orders if order.tick]
            assert [(tick, text) for tick, id, text in self.lockstep.state.log if id == client.player.id] == issued

    def check_voice(self):
        speaker, *listeners = self.sim.clients or [None]
        if listeners:
            self.loudest.clear()
            speaker.service(Voice).mic = Mic.OPEN
            # Where a voice made a queue during the storm, the next is tried only after a wait.
            self.sim.run(
                seconds=LONGEST_STEP_S + 3, until=lambda: all(self.loudest.get(each, 0) > 0.1 for each in listeners)
            )

    def check_beacon(self):
        assert all(question.done() for question in self.questions)
        status = self.sim.beacon().status()
        self.sim.run(until=status.done)
        loading = [seat for seat in self.sim.server.session.seats.values() if not seat.joins]
        assert status.result().players == len(self.world.players) + len(loading)

    def check_recording(self):
        def facts(world):
            return {thing.id: (thing.stamp, thing.label, thing.private) for thing in world.all(Thing)}

        expected = {id: (stamp, label, "") for id, (stamp, label, _) in facts(self.world).items()}
        self.sim.close()
        with Playback(Everything, self.path) as playback:
            playback.advance(playback.replay.duration_s - 0.2)
            played = facts(playback.world)
            playback.seek(0)
            playback.seek(playback.replay.duration_s - 0.2)
            assert played == facts(playback.world)
        assert played.items() <= expected.items()
