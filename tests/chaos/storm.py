"""One seeded run: random faults and random game actions, then a healed link, and the promises are demanded."""

import itertools
import math
import random
import re

import tickwire as tw
from tests.chaos import oracle
from tests.chaos.game import (
    KINDS,
    Chaos,
    Gear,
    Hero,
    IndependentChaos,
    Mood,
    Mote,
    Numbered,
    Pet,
    SlowMote,
    Stick,
    Thing,
    Unit,
)
from tickwire.replication import Replication
from tickwire.testing import Simulation

TEAMS = [None, "red", "blue"]
MARKER = re.compile(rb"<<\d{6}>>")
LIMITS = tw.Limits(timeout_s=2.0, resume_s=60.0)


class Storm:
    def __init__(self, seed, game=None, **server_options):
        self.random = random.Random(seed)
        game = game or (IndependentChaos() if seed % 5 == 4 else Chaos())
        self.sim = Simulation(game, seed=seed, frame_rate=40, limits=LIMITS, **server_options)
        self.world = self.sim.server.world
        self.seen_at, self.plans, self.ids_on_wire = {}, {}, set()
        self.things, self.things_at = [], None
        self.shared_frames = 0
        self.counter = itertools.count(1)
        self.overrides, self.seats, self.wires, self.allowed, self.names = {}, {}, {}, {}, {}
        self.sent_up, self.sent_down, self.replies, self.players = {}, {}, [], []
        self.sim.each_frame.append(self.watch)
        game._after_join = self.note_entitlements

    def run(self, steps=60):
        self.begin()
        self.blow(steps)
        self.heal()
        self.check()

    def begin(self):
        self.do_join()
        self.do_join()
        self.do_stir_motes()
        self.sim.run(seconds=0.5)
        self.do_change_network()

    def blow(self, steps):
        actions = [getattr(self, name) for name in sorted(dir(self)) if name.startswith("do_")]
        common = [self.do_spawn, self.do_stamp, self.do_write, self.do_edit, self.do_steer, self.do_stir_motes]
        for _ in range(steps):
            for _ in range(self.random.randrange(8)):
                self.random.choice(actions + 2 * common)()
                self.note_entitlements()
            self.sim.run(ticks=self.random.randrange(1, 4))

    def save(self):
        """With the oracle's own record of who was shown what."""
        live = {pair: verdict for pair, verdict in self.overrides.items() if all(each.alive for each in pair)}
        return self.sim.server.save(), {(thing.id, player.id): verdict for (thing, player), verdict in live.items()}

    def recall(self, overrides):
        self.world = world = self.sim.server.world
        self.overrides = {(world.get(thing), world.player(id)): verdict for (thing, id), verdict in overrides.items()}

    def restart(self, save):
        self.sim.restart(save[0])
        self.recall(save[1])

    # What is picked.

    def chance(self, share):
        return self.random.random() < share

    def some(self, choices, count=1):
        choices = list(choices)
        return self.random.sample(choices, min(count, len(choices)))

    def point(self):
        return self.random.uniform(-45, 45), self.random.uniform(-45, 45)

    def marker(self):
        return f"<<{next(self.counter):06}>>"

    def joined(self):
        return [client for client in self.sim.clients if client.player and not client.reason]

    def players_of(self, client):
        players = [self.world.player(id) for id in client.session.player_ids.values()]
        return [player for player in players if player]

    # Faults.

    def do_change_network(self):
        rng = self.random
        network = tw.Network(
            latency_ms=rng.choice([0, 20, 80, 200]),
            jitter_ms=rng.choice([0, 10, 50]),
            loss=rng.choice([0, 0.05, 0.2, 0.4]),
            burst=rng.choice([1, 3]),
            duplicate=rng.choice([0, 0.2]),
            reorder=rng.choice([0, 0.3]),
            bandwidth_kbps=rng.choice([None, None, 150]),
        )
        for client in self.some(self.sim.clients, rng.randrange(3)):
            client.network = network
        self.sim.network = network if self.chance(0.5) else self.sim.network

    def do_disturb(self):
        for client in self.some(self.joined()):
            roll = self.random.random()
            if roll < 0.3:
                self.sim.change_address(client)
            elif roll < 0.5:
                self.sim.freeze(client, self.random.choice([0.2, 1.0, 3.0]))
            elif roll < 0.6:
                client.network = tw.Network(loss=1.0)
                self.sim.run(seconds=self.random.choice([0.5, 2.5]))
                client.network = None

    # Players.

    def do_join(self):
        if len(self.sim.clients) < 4:
            self.join(f"p{next(self.counter)}")

    def join(self, name):
        speed = self.random.choice([None, None, 6000])
        client = self.sim.connect(name, wait=False, net_speed_bytes_s=speed)
        self.seats[client], self.wires[client], self.names[client], self.allowed[client] = [client], [], name, set()
        replica = client.service(Replication).replica
        store, receive, wire = replica.accept, replica.receive, self.wires[client]
        replica.accept = lambda data: wire.append(data) or store(data)
        replica.receive = lambda channel, data: wire.append(data) or receive(channel, data)
        if self.chance(0.2):
            self.seats[client].append(client.add_player(f"{name} child"))
        return client

    def do_leave(self):
        for client in self.some(self.joined(), self.chance(0.15)):
            if len(self.seats[client]) > 1:
                self.seats[client].pop().leave()
            else:
                client.network = tw.Network()
                client.close()

    def do_change_map(self):
        if self.chance(0.04):
            self.sim.game.change_map(f"map {next(self.counter)}", keep=self.some(self.world.all(Thing), 3))

    def do_steer(self):
        for client in self.some(self.joined(), 2):
            for seat in self.seats[client]:
                seat.controls = Stick(move=tw.Vec2(self.point()) / 45, fire=self.chance(0.4))

    def do_regroup(self):
        for player in self.some(self.world.players):
            player.groups = set(self.some(["red", "blue", "cellar"], self.random.randrange(3)))
            if self.chance(0.3):
                player.viewpoints = [
                    *self.some(self.world.owned_by(player, Hero)),
                    *self.some([self.point()] * 2, self.chance(0.5)),
                ]

    def do_talk(self):
        padding = bytes(self.random.choice([0, 0, 0, 3000]))
        for player in self.some(self.world.players):
            sent = self.sent_down.setdefault(player.id, [])
            sent.append(next(self.counter))
            player.send(Numbered(sent[-1], padding))
        for client in self.some(self.joined()):
            sent = self.sent_up.setdefault(client, [])
            sent.append(next(self.counter))
            client.send(Numbered(sent[-1], padding))
            for thing in self.some(client.world.all(Thing)):
                self.replies.append((sent[-1], thing.double(sent[-1])))

    # Actors.

    def do_spawn(self):
        cls = self.random.choice([*KINDS, Unit, Unit])
        thing = cls(label=self.marker(), born=self.world.tick, private=self.marker(), recorded=self.marker())
        if hasattr(thing, "position"):
            thing.position = self.point()
        thing.group = self.random.choice(TEAMS)
        parents = [actor for actor in self.world.all(Thing) if not isinstance(actor, Pet)]
        if parents and cls in (Thing, Unit) and self.chance(0.3):
            self.world.spawn(thing, parent=self.random.choice(parents))
        else:
            self.world.spawn(thing, owner=self.random.choice([None, *self.world.players]))
        if self.chance(0.3):
            self.random.choice(self.world.all(Thing)).greet(thing)
        if self.chance(0.05):
            self.note_entitlements()
            self.world.despawn(thing)

    def do_despawn(self):
        for thing in self.some(self.world.all(Thing)):
            thing.greet(thing.friend)
            thing.spark()
            self.world.despawn(thing)

    def do_stamp(self):
        for thing in self.some(self.world.all(Thing), 6):
            thing.stamp = next(self.counter)
            thing.twin = str(thing.stamp)
            thing.trail.append(thing.stamp)
            del thing.trail[:-4]

    def do_write(self):
        rng, things = self.random, self.world.all(Thing)
        for thing in self.some(things, 3):
            name, value = rng.choice([
                ("secret", self.marker()), ("plan", self.marker()), ("private", self.marker()),
                ("rumour", rng.randrange(3)), ("shadow", rng.randrange(3)), ("born", -1),
                ("maker", rng.choice(things)), ("friend", rng.choice([None, *things])),
                ("fan", rng.choice([None, *self.world.players])),
            ])  # fmt: skip
            setattr(thing, name, value)
        for unit in self.some(self.world.all(Unit), 4):
            name, value = rng.choice([
                ("position", self.point()), ("position", unit.position + tw.Vec2(0.003, 1)), ("mass", rng.random()),
                ("spin", tw.Quat.from_axis_angle((1, 2, 3), rng.uniform(-4, 4))), ("facing", rng.uniform(-9, 9)),
                ("mood", rng.choice(list(Mood))), ("awake", self.chance(0.6)), ("crew", self.some(things, 3)),
                ("gear", rng.choice([None, Gear("axe", rng.uniform(0, 9), [1, 2])])),
                ("blob", rng.randbytes(rng.choice([0, 5, 900, 4000]))), ("rivals", set(self.some(things, 4))),
            ])  # fmt: skip
            setattr(unit, name, value)

    def do_write_columns(self):
        self.world.columns(Unit).position[::2] += self.random.uniform(-3, 3)

    def do_edit(self):
        rng = self.random
        for unit in self.some(self.world.all(Unit), 3):
            unit.items.insert(rng.randrange(len(unit.items) + 1), rng.randrange(1000))
            if self.chance(0.4):
                unit.items.pop(rng.randrange(len(unit.items)))
            unit.stock[rng.choice("abcd")] = rng.randrange(3)
            unit.stock.pop(rng.choice("abcdefgh"), None)
            unit.tags ^= {rng.randrange(6)}
            unit.crew.insert(rng.randrange(len(unit.crew) + 1), rng.choice(self.world.all(Thing)))

    def do_shove(self):
        for hero in self.some(self.world.all(Hero)):
            hero.position = tw.Vec2(self.point()).clamped(45)
            if self.chance(0.5):
                hero.net.teleport()

    def do_give(self):
        for thing in self.some(actor for actor in self.world.all(Thing) if actor.net.parent is None):
            thing.owner = self.random.choice([None, *self.world.players])
            if isinstance(thing, Hero) and thing.owner and self.chance(0.5):
                self.world.possess(thing.owner, thing)

    def do_configure(self):
        rng = self.random
        for thing in self.some(self.world.all(Thing)):
            roll = rng.randrange(7)
            if roll == 0:
                thing.group = rng.choice(TEAMS)
            elif roll == 1:
                thing.net.room = rng.choice([None, "cellar"])
            elif roll == 2:
                thing.net.dormant = self.chance(0.5)
            elif roll == 3:
                thing.net.update_rate = rng.choice([None, 3])
            elif roll == 4:
                thing.set_when("shadow", rng.choice([None, False, tw.When.OWNER_ONLY | tw.When.GROUP_ONLY]))
            elif roll == 5:
                thing.net.physics = self.chance(0.5)
            else:
                thing.net.flush()

    def do_show_or_hide(self):
        for thing, player in zip(self.some(self.world.all(Thing)), self.some(self.world.players), strict=False):
            verdict = self.overrides[thing, player] = self.random.choice([True, False, None])
            {True: self.world.show, False: self.world.hide, None: self.world.reset_visibility}[verdict](thing, player)

    def do_stir_motes(self):
        rng = self.random
        while len(self.world.all(Mote)) < 5:
            self.world.spawn(rng.choice([Mote, Mote, SlowMote])())
        for mote in self.some(self.world.all(Mote), 3):
            mote.moves_until = self.world.tick + rng.choice([0, 2, 5, 30])

    def do_single_out_a_mote(self):
        for mote, player in zip(self.some(self.world.all(Mote)), self.some(self.world.players), strict=False):
            roll = self.random.randrange(6)
            if roll == 0:
                mote.name, mote.born = self.random.choice(["a", "b", "c" * 300]), mote.stamp
            elif roll == 1:
                mote.set_when("secret", False)
                mote.secret = -1
            elif roll == 2:
                mote.is_locked_away = not mote.is_locked_away
                mote.net.room = "vault" if mote.is_locked_away else None
            elif roll == 3:
                verdict = self.overrides[mote, player] = self.random.choice([False, None])
                (self.world.reset_visibility if verdict is None else self.world.hide)(mote, player)
            else:
                mote.move()
                self.world.despawn(mote)

    # The promises.

    def note_entitlements(self):
        """Distance is left out: it is judged at the end, and here it would only depend on timing."""
        for thing in self.world.all(Thing):
            # A slow or dormant actor is sent as it was last released, also to someone who joins its team later.
            held_back = self.plans.get(thing, set()) if thing.net.update_rate or thing.net.dormant else set()
            self.plans[thing] = {thing.plan, *held_back}
        # The time between two sends is judged whole, so one who joins a team may get the last values of what ended.
        ended = [thing for thing in self.things if not thing.alive and thing.__handle__.index >= 0]
        for pair in itertools.product(self.sim.clients, ended):
            if self.seen_at.get(pair, -1) == self.things_at:
                self.seen_at[pair] = self.world.tick
        self.things, self.things_at = [*ended, *self.world.all(Thing)], self.world.tick
        for client in self.sim.clients:
            # The server seats a player before the client hears of it, so they are told by name.
            players = [player for player in self.world.players if player.name.split()[0] == self.names[client]]
            for thing in self.things:
                if thing.alive and any(oracle.sees(player, thing, self.overrides, math.inf) for player in players):
                    self.seen_at[client, thing] = self.world.tick
                # A call can reveal an actor in the middle of a tick, and it then arrives as that tick leaves it.
                if self.seen_at.get((client, thing)) == self.world.tick:
                    own, shared = thing.owner in players, any(thing.group in player.groups for player in players)
                    self.allowed[client].update((thing.label, thing.secret * own))
                    self.allowed[client].update(self.plans[thing] if shared else ())

    def watch(self):
        followers = self.sim.server.service(Replication).pipeline.followers
        followers.fewest_clients = followers.fewest_changes = 1  # A storm is too small to be worth sharing.
        self.shared_frames += len(followers.all)
        if self.world.players != self.players:
            self.players = self.world.players
            self.note_entitlements()
        for client in self.sim.clients:
            for thing in *client.world.all(Thing), *client.world.all(Mote):
                thing.check()
            # Whatever a field names, the client waits for.
            awaited = client.service(Replication).replica.publisher._referrers
            self.ids_on_wire.update((client, id) for is_player, id in awaited if not is_player)

    def heal(self):
        self.sim.network = tw.Network()
        for client in self.sim.clients:
            client.network = None
            for seat in self.seats[client]:
                seat.controls = Stick()
        for thing in self.world.all(Thing):
            thing.net.dormant = False
        for mote in self.world.all(Mote):
            mote.moves_until = 0
        self.sim.run(until=lambda: all(client.player and client.connected for client in self.sim.clients))
        self.sim.run(seconds=3)
        self.sim.run(seconds=30, until=self.is_quiet)
        self.sim.run(seconds=2)

    def is_quiet(self):
        peers = self.sim.server.session.peers
        ours = [client.session.channels for client in self.sim.clients] + [
            peer.channels for peer in peers if peer.connected
        ]
        return all(channels.is_flushed() for channels in ours) and all(c.progress == 1 for c in self.joined())

    def check_views(self):
        self.sim.assert_converged()
        for client in self.sim.clients:
            oracle.check_view(self.world, self.players_of(client), client, self.overrides)
            self.check_lifetimes(client)
        for client in self.seats:
            if client.player is not None:  # Before that, an outage is a failed connection, and there is no resume.
                assert client.reason is None or client.reason.cause is tw.Cause.CLOSED, client.reason

    def check(self):
        self.check_views()
        for client in self.sim.clients:
            heard = [event.message.number for event in self.sim.events(client, tw.Received)]
            for id in client.session.player_ids.values():
                assert [n for n in heard if n in self.sent_down.get(id, ())] == self.sent_down.get(id, [])
            assert self.sim.game.received[client.player.id] == self.sent_up.get(client, [])
            on_wire = self.markers_on_wire(client)
            assert on_wire <= self.allowed[client], f"{on_wire - self.allowed[client]} reached {client.player}"
            assert on_wire >= {thing.label for thing in client.world.all(Thing)} - {""}
        assert self.ids_on_wire <= {(client, thing.id) for client, thing in self.seen_at}
        for number, reply in self.replies:
            assert reply.exception() is not None or reply.result() == 2 * number

    def check_lifetimes(self, client):
        present = set()
        for event in self.sim.events(client):
            if isinstance(event, tw.Spawned):
                assert event.actor not in present
                present.add(event.actor)
            elif isinstance(event, tw.Despawned):
                present.remove(event.actor)
        assert present == set(client.world.all())

    def markers_on_wire(self, client):
        """Strings lie at any bit offset."""
        found = set()
        for data in self.wires[client]:
            number = int.from_bytes(data, "little")
            for shift in range(8):
                found.update(MARKER.findall((number >> shift).to_bytes(len(data), "little")))
        return {marker.decode() for marker in found}
