"""A seeded storm over hosted physics: cars and crates in a walled yard, while links and players come and go.

The oracle keeps its own notes, of what each client simulated and of what the storm did, and reads none of the
server's leases or verdicts.
"""

import math
import random
from collections import defaultdict, deque

import tickwire as tw
from tests.authority.kit import LongFrames, hosting, impair
from tests.physics.rig import GROUND, STOP, Car, Crate
from tickwire.authority import HostedPhysics, wire
from tickwire.physics import Box, Fixture, Physics, RigidBody, VehicleControls
from tickwire.schema import unpack
from tickwire.testing import Simulation

HALF, MAX_CLIENTS, MAX_LOOSE = 70, 4, 7
WALLS = [Fixture(Box(4, 30, 2 * HALF + 8), (side * (HALF + 2), 14, 0)) for side in (-1, 1)]
WALLS += [Fixture(Box(2 * HALF + 8, 30, 4), (0, 14, side * (HALF + 2))) for side in (-1, 1)]
ORDINARY = [tw.Network.named(name) for name in ("lan", "wifi", "4g", "3g", "bad")]
HOPELESS = [tw.Network(loss=1), tw.Network(latency_ms=20, loss=0.6), tw.Network(latency_ms=700)]
REPLACED_WITHIN_S = 2.0
HANDOVER_S = 1.0
"""How far ahead or behind a new host's copy may be: it has run on its own since the last state that reached it."""
SAME_POSE = 0.003
"""Each coordinate is rounded to a millimetre, and a sleeping copy within two of that is left as it is."""


class Storm:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        service = HostedPhysics(
            strategy=("merge", "rounds", "score")[seed % 3],
            reach=rng.choice(["host", "mutual"]),
            unhosted=rng.choice(["server", "freeze"]),
            warning_range=rng.choice([3, 30, 30]),
        )

        class Derby(tw.Game, actors=[Car, Crate], services=[Physics(scenery=[GROUND, *WALLS]), service]):
            def on_join(game, player):
                if player.pawn is None:
                    player.viewpoint = game.world.spawn(Car(**self.free_pose(0.66)), owner=player)

        limits = tw.Limits(values_per_s=3000) if seed % 4 == 2 else None  # Too little for all of a host's bodies.
        self.sim = Simulation(Derby(), seed, ORDINARY[1], frame_rate=60, limits=limits)
        self.world = self.sim.server.world
        self.ids, self.frames, self.ill_since, self.hidden = {}, {}, {}, set()
        self.simulated = defaultdict(dict)
        """By body and epoch: the client that took itself for the host, and where it had the body at each tick."""
        self.epochs = {}
        self.published, self.speeds, self.placed = {}, defaultdict(lambda: deque(maxlen=180)), set()
        self.sim.each_frame.append(self.check)

    def run(self, steps):
        for action in (self.join, self.join, self.join, self.spawn, self.spawn):
            action()
        actions = {
            self.steer: 8, self.spoil: 4, self.cure: 4, self.hitch: 2, self.join: 2, self.leave: 1, self.spawn: 2,
            self.despawn: 1, self.place: 2, self.push: 2, self.hide: 2, self.board: 1, self.change_map: 0.4,
        }  # fmt: skip
        for _ in range(steps):
            self.rng.choices(list(actions), list(actions.values()))[0]()
            self.sim.run(seconds=self.rng.choice([0.05, 0.3, 1.0]))
        self.heal()
        self.demand_agreement()
        self.demand_progress()
        self.demand_agreement()

    # What happens.

    def free_pose(self, height):
        rng, spread = self.rng, self.rng.choice([12, 12, HALF - 5])
        while True:
            position = tw.Vec3(rng.uniform(-spread, spread), height, rng.uniform(-spread, spread))
            if all(position.distance_to(body.position) > 5 for body in self.world.all(RigidBody)):
                return {"position": position, "rotation": tw.Quat.from_axis_angle((0, 1, 0), rng.uniform(0, math.tau))}
            spread = min(spread + 1, HALF - 5)

    def some_client(self):
        return self.rng.choice(self.sim.clients)

    def some_body(self):
        return self.rng.choice(self.world.all(RigidBody))

    def player_of(self, client):
        return self.world.player(self.ids[client])

    def join(self):
        if len(self.sim.clients) < MAX_CLIENTS:
            client = self.sim.connect(network=self.rng.choice(ORDINARY))
            self.ids[client] = client.player.id
            self.frames[client] = LongFrames(self.sim, client, 0)
            client.service(Physics).on_step.append(lambda tick: self.note_step(client, tick))
            self.overhear(client)
            self.steer(client)

    def leave(self):
        if len(self.sim.clients) > 2:
            client = self.some_client()
            self.ill_since.setdefault(client, self.sim.now)
            self.rng.choice([self.sim.drop, tw.Client.close])(client)
            self.sim.run(ticks=1)

    def steer(self, client=None):
        throttle, steering = self.rng.choice([0, 0.4, 1, 1]), self.rng.choice([0, self.rng.uniform(-1, 1)])
        (client or self.some_client()).controls = VehicleControls(throttle=throttle, steering=steering)

    def spoil(self):
        if (client := self.some_client()) not in self.ill_since:
            self.ill_since[client] = self.sim.now
            if self.rng.random() < 0.3:
                self.frames[client].frame_s = self.rng.choice([0.45, 0.6, 1.5])
            else:
                impair(client, self.rng.choice(["up", "down"]), self.rng.choice(HOPELESS))

    def cure(self, client=None):
        client = client or self.some_client()
        self.ill_since.pop(client, None)
        self.frames[client].frame_s, client.network = 0, self.rng.choice(ORDINARY)
        for direction in ("up", "down"):
            impair(client, direction, None)

    def hitch(self):
        self.sim.freeze(self.some_client(), self.rng.choice([0.2, 0.45, 0.9]))

    def spawn(self):
        if sum(body.owner is None for body in self.world.all(RigidBody)) < MAX_LOOSE:
            if self.rng.random() < 0.3:
                self.world.spawn(Car(**self.free_pose(1), autopilot=STOP))
            else:
                pose = self.free_pose(0.5)
                for level in range(self.rng.choice([1, 2])):
                    self.world.spawn(Crate(**pose | {"position": pose["position"] + (0, level, 0)}))

    def despawn(self):
        if (body := self.some_body()).owner is None:
            self.world.despawn(body)

    def place(self, body=None):
        body = body or self.some_body()
        body.place(**self.free_pose(1))
        self.placed.add(body)

    def push(self):
        body = self.some_body()
        body.apply_impulse(tw.Vec3(self.rng.uniform(-5, 5), 2, self.rng.uniform(-5, 5)) * body.body.mass_kg)

    def hide(self):
        body, player = self.some_body(), self.player_of(self.some_client())
        if player is not None and body.owner is not player:
            self.world.hide(body, player)
            self.hidden.add((body.id, player.id))

    def board(self):
        player = self.player_of(self.some_client())
        if player is not None and isinstance(car := self.some_body(), Car):
            car.passengers = [player]

    def change_map(self):
        self.sim.game.change_map(str(self.rng.random()), keep=self.world.all(Car))
        self.sim.run(ticks=1)

    # Safety.

    def note_step(self, client, tick):
        for body in client.service(HostedPhysics).hosted:
            notes = self.simulated[body.id, body.epoch]
            assert notes.setdefault("host", client) is client, f"two clients host {body} in epoch {body.epoch}"
            notes[tick] = body.state.position

    def overhear(self, client):
        player_id = client.player.id
        peer = self.sim.server.session.seats[player_id].peer
        send = peer.send

        def checked_send(channel, data):
            rows = {wire.INPUTS.name: unpack, wire.ORDERS.name: lambda data: [unpack(data)]}.get(channel)
            for id, *_ in rows(data) if rows else ():
                assert (id, player_id) not in self.hidden, f"player {player_id} was told of the hidden body {id}"
            send(channel, data)

        peer.send = checked_send

    def check(self):
        ill = {self.ids[client] for client, since in self.ill_since.items() if self.sim.now - since > REPLACED_WITHIN_S}
        for body in self.world.all(RigidBody):
            assert body.host_id not in ill, f"{body} is still hosted by player {body.host_id}"
            self.speeds[body].append(body.velocity.length())
            now = body.state_tick, body.position, body.epoch
            before = self.published.setdefault(body, now)
            if now[:2] != before[:2]:
                self.published[body] = now
                if body not in self.placed:
                    self.check_source(body)
                    self.check_step(body, *before)
                elif now[0] != before[0]:
                    self.placed.remove(body)
            self.epochs[body] = body.epoch

    def check_source(self, body):
        """A hosted body's state is one that its host had, at that tick and in that epoch."""
        if body.host_id and body.epoch == self.epochs.get(body):
            notes = self.simulated[body.id, body.epoch]
            assert self.ids[notes["host"]] == body.host_id
            assert notes[body.state_tick].distance_to(body.position) < 1e-3

    def check_step(self, body, tick, position, epoch):
        seconds = abs(body.state_tick - tick) / 30 + HANDOVER_S * (epoch != body.epoch)
        moved, speed = body.position.distance_to(position), self.top_speed(body)
        assert moved <= speed * seconds + 0.5, f"{body} went {moved:.1f} m in {seconds:.2f} s at {speed:.1f} m/s"

    def top_speed(self, body):
        """Whatever is near may have hit it."""
        near = [other for other in self.world.all(RigidBody) if other.position.distance_to(body.position) < 15]
        return 2 + 1.5 * max(max(self.speeds[other], default=0) for other in near)

    # Progress.

    def heal(self):
        for client in self.sim.clients:
            self.cure(client)
            client.network = tw.Network(latency_ms=self.rng.choice([10, 50]))
        for body_id, player_id in self.hidden:
            if (body := self.world.get(body_id)) and (player := self.world.player(player_id)):
                self.world.reset_visibility(body, player)
        self.hidden.clear()
        for player in list(self.world.players):
            if player.id not in {self.ids[client] for client in self.sim.clients}:
                player.kick("gone")

    def demand_agreement(self):
        sim = self.sim
        for client in sim.clients:
            client.controls = STOP
        sim.run(seconds=1)
        deadline, agreed_at = sim.now + 40, sim.now
        while sim.now - agreed_at < 1.5:
            sim.run(seconds=0.25)
            if found := self.disagreements():
                assert sim.now < deadline, found
                agreed_at = sim.now

    def disagreements(self):
        found = [f"player {self.ids[client]} is away" for client in self.sim.clients if not client.connected]
        for client in self.sim.clients:
            for copy in client.world.all(RigidBody):
                body = self.world.get(copy.id)
                if not (body and body.asleep and copy.state.asleep):
                    found.append(f"{copy} is awake for player {self.ids[client]} or the server")
                elif (off := copy.smoothed.position.distance_to(body.position)) > SAME_POSE:
                    found.append(f"{copy} rests {off:.3f} m off for player {self.ids[client]}")
        return found

    def demand_progress(self):
        """Side by side on clear ground, every car drives off, and in the end the clients host them again."""
        sim = self.sim
        self.world.despawn_many([body for body in self.world.all(RigidBody) if body.owner is None])
        cars = [self.player_of(client).pawn for client in sim.clients]
        for lane, car in enumerate(cars):
            car.place((-40, 0.66, 8 * lane))
            self.placed.add(car)
        sim.run(seconds=30, until=lambda: all(car.host for car in cars))
        for client in sim.clients:
            client.controls = VehicleControls(throttle=1)
        replaced = hosting(sim)["replaced"]
        sim.run(seconds=2.5)
        assert all(car.position.x > -35 for car in cars)
        assert hosting(sim)["replaced"] == replaced
