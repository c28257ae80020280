"""A reference to an actor that a client may not see is None on the wire too."""

import pytest

import tickwire as tw
from tests.arena import LOSSY
from tickwire.testing import Simulation


class Card(tw.Actor, relevant_to=tw.Relevancy.SHOWN):
    rank: int = 0

    @tw.rpc.request(anyone=True)
    def peek(self) -> int:
        return self.rank

    @tw.rpc.multicast
    def burn(self) -> None:
        self.was_on_top = self.world.one(Table).top is self


class Bet(tw.Struct):
    card: Card | None = None
    chips: int = 0


class Fold(tw.Struct):
    pass


class Table(tw.Actor):
    top: Card | None = None
    deck: list[Card | None] = tw.field(default_factory=list)
    pile: set[Card] = tw.field(default_factory=set)
    marks: dict[Card, int] = tw.field(default_factory=dict)
    seats: dict[str, Card | None] = tw.field(default_factory=dict)
    move: Bet | Fold | None = None
    bets: set[Bet] = tw.field(default_factory=set)
    trump: Card | None = tw.field(when=tw.When.INITIAL_ONLY)
    round: int = 0


class Shoe(Table, dormant=True):
    pass


class Trolley(Table, update_rate=2):
    position: tw.Vec2 = tw.field(smooth=True)


class Clock(Table, update_rate=2):
    pass


class Casino(tw.Game, actors=[Card, Table, Shoe, Trolley, Clock]):
    def on_start(self):
        self.cards = [self.world.spawn(Card(rank=n)) for n in range(300)]


def laid(a, b):
    return {
        "top": a,
        "deck": [a, None, b],
        "pile": {a, b},
        "marks": {a: 5},
        "seats": {"north": b},
        "move": Bet(a, 3),
        "bets": {Bet(a, 1), Bet(b, 2)},
    }


def traffic(play):
    sim, sent = Simulation(Casino(), seed=1), []
    sim.connect()
    sim.hub.taps.append(lambda data, source, destination: sent.append(bytes(data)))
    play(sim, sim.server.world, sim.game.cards)
    sim.run(ticks=10)
    sim.assert_converged()
    return sent


@pytest.mark.parametrize("field", laid(None, None))
@pytest.mark.parametrize("at_spawn", [True, False])
def test_the_traffic_is_the_same_whichever_hidden_cards_a_field_holds(field, at_spawn):
    def laying(a, b):
        def play(sim, world, cards):
            table = world.spawn(Table())
            sim.run(ticks=0 if at_spawn else 3)
            setattr(table, field, laid(cards[a], cards[b])[field])

        return play

    assert traffic(laying(1, 2)) == traffic(laying(299, 7))


def test_a_hidden_card_cannot_be_told_from_none():
    def laying(count):
        return lambda sim, world, cards: world.spawn(Table(top=cards[0] if count else None, pile=cards[:count]))

    assert traffic(laying(0)) == traffic(laying(50))


@pytest.mark.parametrize("ticks", [0, 1, 5])
def test_a_card_that_was_seen_cannot_be_followed_through_a_shuffle(ticks):
    def shuffling(order):
        def play(sim, world, cards):
            table, player = world.spawn(Table(deck=cards[:3])), sim.server.players[0]
            world.show(cards[0], player)
            sim.run(ticks=3)
            world.hide(cards[0], player)
            sim.run(ticks=ticks)
            table.deck = [cards[n] for n in order]

        return play

    assert traffic(shuffling([0, 1, 2])) == traffic(shuffling([2, 0, 1]))


@pytest.mark.parametrize("cls", [Table, Shoe, Clock])
def test_a_reference_appears_in_the_tick_of_its_target_and_for_that_player_alone(cls):
    sim = Simulation(Casino())
    ada, bob = sim.connect(), sim.connect()
    world, (a, b, *_) = sim.server.world, sim.game.cards
    world.spawn(cls(**laid(a, b), trump=a))
    sim.run(ticks=3)
    for _ in range(2):
        world.show(a, world.players[0])
        sim.run(until=lambda: ada.world.get(a.id))
        table, card = ada.world.one(cls), ada.world.get(a.id)
        assert {name: getattr(table, name) for name in laid(a, b)} == laid(card, None) | {"pile": {card}}
        assert table.trump is card and bob.world.one(cls).deck == [None] * 3
        world.hide(a, world.players[0])
        sim.run(ticks=2)
        assert (table.top, table.trump, table.pile) == (None, None, set())


def test_an_appearing_reference_releases_nothing_that_is_held_back():
    sim = Simulation(Casino())
    ada, world, (a, b, *_) = sim.connect(), sim.server.world, sim.game.cards
    shoe, table = world.spawn(Shoe(top=a)), world.spawn(Table(trump=a))
    sim.run(ticks=3)
    shoe.top, shoe.round, table.trump = b, 1, b
    sim.run(ticks=3)
    for card in (a, b):
        world.show(card, world.players[0])
    sim.run(ticks=3)
    seen = ada.world.get(shoe.id)
    assert (seen.top.rank, seen.round, ada.world.get(table.id).trump.rank) == (0, 0, 0)


@pytest.mark.parametrize("cls", [Clock, Trolley])
def test_a_slow_actor_keeps_its_rate_while_cards_come_and_go(cls):
    sim = Simulation(Casino())
    ada, world, cards = sim.connect(), sim.server.world, sim.game.cards
    table, rounds = world.spawn(cls(deck=cards[:90])), set()
    for card in cards[:90]:
        table.round += 1
        world.show(card, world.players[0])
        sim.run(ticks=1)
        rounds.update(copy.round for copy in ada.world.all(cls))
    sim.run(seconds=1)
    assert len(rounds) == 6 and [card.rank for card in ada.world.one(cls).deck] == list(range(90))


@pytest.mark.parametrize("seed", range(5))
def test_edits_of_a_partly_seen_list_survive_a_bad_link(seed):
    sim = Simulation(Casino(), seed, LOSSY)
    clients, world, cards = [sim.connect(), sim.connect()], sim.server.world, sim.game.cards
    table, rng, shown = world.spawn(Table(deck=cards[:40])), world.random, {}
    for _ in range(150):
        table.round += 1
        table.deck.insert(rng.randrange(40), table.deck.pop(rng.randrange(40)))
        card, player = rng.choice(cards[:40]), rng.choice(world.players)
        shown[card, player.id] = not shown.get((card, player.id))
        (world.show if shown[card, player.id] else world.hide)(card, player)
        sim.run(ticks=rng.randrange(1, 3))
    sim.run(seconds=5)
    for client in clients:
        expected = [card.rank if shown.get((card, client.player.id)) else None for card in table.deck]
        assert [card and card.rank for card in client.world.one(Table).deck] == expected


def test_a_last_call_still_finds_the_references_to_its_actor():
    sim = Simulation(Casino())
    ada, world, card = sim.connect(), sim.server.world, sim.game.cards[0]
    world.spawn(Table(top=card))
    world.show(card, world.players[0])
    sim.run(ticks=3)
    copy = ada.world.one(Card)
    card.burn()
    world.despawn(card)
    sim.run(ticks=3)
    assert copy.was_on_top and ada.world.one(Table).top is None


def test_a_call_does_not_tell_a_hidden_actor_from_one_that_is_gone():
    def answer(remove):
        sim = Simulation(Casino(), network=tw.Network(latency_ms=50))
        ada, world, card = sim.connect(), sim.server.world, sim.game.cards[0]
        world.show(card, world.players[0])
        sim.run(until=lambda: ada.world.all(Card))
        reply = ada.world.one(Card).peek()
        remove(world, card)
        sim.run(until=reply.done)
        return str(reply.exception())

    assert answer(lambda world, card: world.hide(card, world.players[0])) == "the actor is gone"
    assert answer(lambda world, card: world.despawn(card)) == "the actor is gone"


def test_a_call_made_just_after_its_actor_slipped_into_the_fog_is_not_sent():
    class Thief(tw.Actor):
        cloaked: bool = False

        @classmethod
        def visible_to(cls, columns, player):
            return ~columns.cloaked

        @tw.rpc.multicast
        def sneak(self, to: str) -> None: ...

    class Heist(tw.Game, actors=[Thief]):
        pass

    sim, heard = Simulation(Heist()), []
    sim.connect().on(Thief.sneak, lambda thief, to: heard.append(to))
    thief = sim.server.world.spawn(Thief())
    sim.run(ticks=2)
    thief.sneak("the door")
    thief.cloaked = True
    thief.sneak("the vault")
    sim.run(ticks=2)
    assert heard == ["the door"]
