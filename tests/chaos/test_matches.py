"""Many matches at once, through random faults. Each stamps its code on all it sends, and no client may see another."""

import itertools
import os
import random

import pytest

import tickwire as tw
from tickwire.testing import Simulation

SEEDS = int(os.environ.get("TICKWIRE_SEEDS", "200")) // 4
LIMITS = tw.Limits(timeout_s=2.0, resume_s=30.0, wrong_codes_per_min=1000)
SEATS = 3


class Stamped(tw.Message):
    code: str
    number: int = 0


class Stick(tw.Input):
    push: int = tw.field(min=-1, max=1)


class Card(tw.Actor):
    code: str = ""
    holder: str = tw.field(default="", when=tw.When.OWNER_ONLY)
    marks: list[int] = tw.field(default_factory=list)

    @tw.rpc.multicast
    def flash(self, code: str) -> None: ...

    @tw.rpc.request(anyone=True)
    def where(self) -> str:
        return self.world.game.match.code


class Runner(Card):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)

    def simulate(self, controls: Stick, dt: float) -> None:
        self.x += controls.push * dt


class Boom(Exception):
    pass


class Room(tw.Game, actors=[Card, Runner], messages=[Stamped], max_players=SEATS, max_spectators=2, tick_rate=10):
    def on_start(self):
        self.heard = getattr(self, "heard", {})
        self.world.spawn(Card(code=self.match.code))

    def on_login(self, login):
        assert not self.match.private or login.options["code"] or login.options["is_host"]
        return login.name

    def on_join(self, player):
        assert player.data == player.name and len(self.world.players) <= SEATS
        cls = Runner if self.world.settings.get("is_race") else Card
        self.world.spawn(cls(code=self.match.code, holder=player.name), owner=player)

    def on_message(self, player, message):
        assert message.code == self.match.code
        assert message.number > self.heard.get(player.name, 0)
        self.heard[player.name] = message.number

    def mark(self, number):
        self.world.all(Card)[0].marks.append(number)

    def explode(self):
        raise Boom


class Storm:
    def __init__(self, seed):
        self.random, self.counter = random.Random(seed), itertools.count(1)
        self.sim = sim = Simulation(Room, seed, frame_rate=20, limits=LIMITS)
        self.names, self.replies, self.visitors, self.excused = {}, [], {}, set()
        sim.each_frame.append(self.watch)

    def run(self, **how_long):
        try:
            self.sim.run(**how_long)
        except Boom:
            self.run(**how_long)

    def blow(self, steps):
        actions = [getattr(self, name) for name in sorted(dir(self)) if name.startswith("do_")]
        for _ in range(steps):
            for _ in range(self.random.randrange(8)):
                self.random.choice([*actions, self.do_join, self.do_join, self.do_write, self.do_talk])()
            self.run(ticks=self.random.randrange(1, 4))

    def some(self, choices, share=1.0):
        choices = list(choices)
        return [self.random.choice(choices)] if choices and self.random.random() < share else []

    def joined(self):
        return [client for client in self.sim.clients if client.player and not client.reason]

    def connect(self, **wish):
        name, is_host = f"p{next(self.counter)}", isinstance(wish.get("match"), tw.NewMatch)
        options = {"code": wish.get("code"), "is_host": is_host}
        client = self.sim.connect(name, wait=False, options=options, **wish)
        self.names[client] = name
        client.on(Stamped, lambda message: self.check_code(client, message.code))
        client.on(Card.flash, lambda card, code: self.check_code(client, code))

    def do_join(self):
        roll, settings = self.random.randrange(6), {"is_race": self.random.random() < 0.3}
        if len(self.sim.clients) >= 14:
            return
        if roll == 0:
            self.connect(match=tw.NewMatch(private=True, settings=settings))
        elif roll == 1:
            party = tw.QuickMatch(party=f"party {next(self.counter)}", party_size=2, settings=settings)
            self.connect(match=party), self.connect(match=party)
        elif roll < 4:
            self.connect(match=tw.QuickMatch(settings=settings))
        else:
            for match in self.some(self.sim.server.matches):
                self.connect(code=match.code, spectate=roll == 5)

    def do_leave(self):
        for client in self.some(self.sim.clients, 0.3):
            self.sim.drop(client) if self.random.random() < 0.3 else client.close()

    def do_disturb(self):
        rng = self.random
        for client in self.some(self.joined()):
            if (roll := rng.random()) < 0.2:
                self.sim.change_address(client)
            elif roll < 0.4:
                self.sim.freeze(client, rng.choice([0.3, 3.0]))
            else:
                loss = rng.choice([0, 0.1, 0.3, 1.0])
                client.network = tw.Network(latency_ms=rng.choice([0, 80, 200]), loss=loss, reorder=0.2, duplicate=0.1)

    def do_write(self):
        for match in self.some(self.sim.server.matches):
            card = self.random.choice(match.world.all(Card))
            card.marks.append(next(self.counter))
            card.flash(match.code)
            match.world.broadcast(Stamped(match.code), reliable=self.random.random() < 0.5)
            match.world.after(self.random.uniform(0, 3), match.game.mark, next(self.counter))

    def do_talk(self):
        for client in self.some(self.joined()):
            client.send(Stamped(client.code, next(self.counter)))
            client.controls = Stick(self.random.randint(-1, 1))
            self.replies += [(client.code, card.where()) for card in self.some(client.world.all(Card))]

    def do_move(self):
        for match in self.some(self.sim.server.matches, 0.5):
            everyone = match.players + match.spectators
            to = self.random.choice([tw.NewMatch(), tw.QuickMatch(), *self.some(self.sim.server.matches)])
            try:
                if self.random.random() < 0.3:
                    match.move_all(to)
                else:
                    match.move(self.random.sample(everyone, self.random.randint(0, len(everyone))), to)
            except tw.Refused:
                return

    def do_meddle(self):
        for match in self.some(self.sim.server.matches, 0.5):
            if (roll := self.random.randrange(8)) < 3:
                match.open = not match.open
            elif roll < 5:
                match.world.after(0, match.game.explode)
            elif roll == 5:
                match.game.change_map(match.code, match.settings)
            elif roll == 6:
                match.world.paused = not match.world.paused
            else:
                self.excused.add(match.code)
                match.close("closed by the storm")

    def do_redeploy(self):
        if self.random.random() < 0.05:
            save, codes = self.sim.server.save(), [match.code for match in self.sim.server.matches]
            self.sim.restart(save)
            assert [match.code for match in self.sim.server.matches] == codes

    def check_code(self, client, code):
        assert code == client.code, f"{self.names[client]} in {client.code} heard from {code}"

    def watch(self):
        for match in self.sim.server.matches:
            self.visitors.setdefault(match.code, set()).update(player.name for player in match.players)
        for client in self.sim.clients:
            for card in client.world.all(Card):
                self.check_code(client, card.code)
                assert card.holder in ("", self.names[client])
            assert {player.name for player in client.world.players} <= self.visitors.get(client.code, set())

    def heal_and_check(self):
        sim = self.sim
        for match in sim.server.matches:
            match.world.paused = False
        for client in sim.clients:
            client.network, client.controls = None, Stick(0)
        self.run(seconds=8)
        for client in [each for each in sim.clients if not (each.player or each.spectating)]:
            assert sim.events(client, tw.Queued)[-1].missing == 1  # The other of its party has left.
            client.close()
        self.run(seconds=1)
        sim.assert_converged()
        for code, reply in self.replies:
            assert not reply.done() or reply.exception() is not None or reply.result() == code
        for client in self.names:
            had_a_seat = sim.events(client, tw.Joined)
            if had_a_seat and client.reason and client.reason.cause is not tw.Cause.CLOSED:
                # Moved to a match that then closed, a client may have heard of neither, and ask for its old one.
                causes = tw.Cause.SHUTDOWN, tw.Cause.SEAT_LOST, tw.Cause.NO_MATCH, tw.Cause.FULL
                assert client.reason.cause in causes and self.excused, (self.names[client], client.reason)

    def empty_and_check(self):
        for client in self.sim.clients:
            client.close()
        self.run(seconds=35)
        stats = self.sim.server.stats
        assert (self.sim.server.matches, stats.connections, stats.services["matches"]["queued"]) == ([], 0, 0)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_matches_stay_apart_through_random_faults(seed):
    storm = Storm(seed)
    storm.blow(steps=70)
    storm.heal_and_check()
    storm.empty_and_check()
