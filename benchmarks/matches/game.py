"""The server's side: a card game of the kind of `examples/cards.py`, whose round never ends.

python -m benchmarks.matches.game CLASS
"""

import sys

import tickwire as tw

HAND_SIZE = 5
TURN_S = 600.0
MOST = 10_000


class Card(tw.Struct):
    suit: int = tw.field(min=0, max=3)
    rank: int = tw.field(min=1, max=13)


class Seat(tw.Actor):
    hand: list[Card] = tw.field(default_factory=list, when=tw.When.OWNER_ONLY)
    played: int = 0

    @tw.rpc.request
    def play(self, card: Card) -> None:
        table = self.world.one(Table)
        if table.turn is not self or card not in self.hand:
            raise tw.Refused("you cannot play that now")
        self.hand.remove(card)
        self.hand.append(table.stock.pop())
        table.stock.insert(0, card)
        table.top, self.played = card, self.played + 1
        table.pass_turn()


class Table(tw.Actor):
    turn: Seat | None = None
    top: Card | None = None

    def deal(self) -> None:
        self.stock = self.world.random.sample([Card(suit, rank) for suit in range(4) for rank in range(1, 14)], 52)
        self.timer = tw.Timer()
        for seat in self.world.all(Seat):
            seat.hand = [self.stock.pop() for _ in range(HAND_SIZE)]
        self.pass_turn()

    def pass_turn(self) -> None:
        self.turn = next(seat for seat in self.world.all(Seat) if seat is not self.turn)
        self.timer.cancel()
        self.timer = self.world.after(TURN_S, self.pass_turn)


class Cards(tw.Game, actors=[Seat, Table], tick_rate=10, max_players=2):
    def on_start(self) -> None:
        self.table = self.world.spawn(Table())

    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Seat(), owner=player)
        if len(self.world.players) == 2:
            self.table.deal()


class Polling(Cards):
    """As `examples/cards.py` does, it looks at the lobby in every tick."""

    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Seat(), owner=player)

    def on_tick(self, dt: float) -> None:
        if not self.table.turn and len(self.world.all(Seat)) == 2:
            self.table.deal()


class Tickless(Cards, tick_rate=0.5):
    """With next to no ticks, what is left of an idle match's cost is its keep-alives."""


GAMES = {game.__name__: game for game in (Cards, Polling, Tickless)}

if __name__ == "__main__":
    limits = tw.Limits(matches=MOST, matches_per_address=MOST, new_matches_per_min=MOST)
    server = tw.MatchServer(GAMES[sys.argv[1]], "udp://127.0.0.1:0", limits=limits)
    print(server.urls[0], flush=True)
    server.run()
