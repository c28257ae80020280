"""Crazy Eights in a terminal: a lobby, turns and hidden hands.

Run `python cards.py serve`, then `python cards.py join URL NAME` or `bot URL NAME` for two to five players.
With `join URL NAME SECRET`, a player whose program crashed gets their hand back by joining again.
"""

import enum
import queue
import sys
import threading
import time

import tickwire as tw
from tickwire.logs import escape

HAND_SIZE = 5
TURN_S = 30.0
WILD = 8


class Suit(enum.Enum):
    CLUBS = "c"
    DIAMONDS = "d"
    HEARTS = "h"
    SPADES = "s"


class Card(tw.Struct):
    suit: Suit
    rank: int = tw.field(min=1, max=13)

    def __str__(self) -> str:
        return "A23456789TJQK"[self.rank - 1] + self.suit.value

    def goes_on(self, top: "Card") -> bool:
        return self.rank in (WILD, top.rank) or self.suit is top.suit


DECK = [Card(suit, rank) for suit in Suit for rank in range(1, 14)]


class Seat(tw.Actor):
    """One player's place. Only its owner can make its requests, so nobody plays for another."""

    ready: bool = False
    hand: list[Card] = tw.field(default_factory=list, when=tw.When.OWNER_ONLY)
    held: int = 0  # All that the others know of the hand.

    @property
    def name(self) -> str:
        return self.owner.name if self.owner else "nobody"

    @tw.rpc.request
    def get_ready(self) -> None:
        if self.world.one(Table).turn:
            raise tw.Refused("the round has begun")
        self.ready = True

    @tw.rpc.request
    def play(self, card: Card) -> None:
        self.world.one(Table).play(self, card)

    @tw.rpc.request
    def draw(self) -> Card | None:
        return self.world.one(Table).draw(self)


class Table(tw.Actor):
    """The round. Its plain methods are the rules, and run on the server."""

    turn: Seat | None = None  # None in the lobby.
    top: Card | None = None
    winner: str = ""

    def on_spawn(self) -> None:
        self.stock: list[Card] = []  # Not annotated in the class, so never sent.
        self.timer: tw.Timer | None = None

    def seats(self) -> list[Seat]:
        return sorted(self.world.all(Seat), key=lambda seat: seat.id)

    def deal(self) -> None:
        self.stock = self.world.random.sample(DECK, len(DECK))
        self.top, self.winner = self.stock.pop(), ""
        for seat in self.seats():
            seat.hand = [self.stock.pop() for _ in range(HAND_SIZE)]
            seat.held, seat.ready = HAND_SIZE, False
        self.give_turn(self.seats()[0])

    def play(self, seat: Seat, card: Card) -> None:
        if self.turn is not seat or self.top is None:
            raise tw.Refused("it is not your turn")
        if card not in seat.hand:
            raise tw.Refused(f"you do not hold {card}")
        if not card.goes_on(self.top):
            raise tw.Refused(f"{card} does not go on {self.top}")
        self.stock.insert(self.world.random.randint(0, len(self.stock)), self.top)
        self.top = card
        seat.hand.remove(card)
        seat.held = len(seat.hand)
        if seat.hand:
            self.give_turn(self.after(seat))
        else:
            self.finish(seat)

    def draw(self, seat: Seat) -> Card | None:
        if self.turn is not seat:
            raise tw.Refused("it is not your turn")
        self.give_turn(self.after(seat))
        if not self.stock:
            return None
        seat.hand.append(self.stock.pop())
        seat.held = len(seat.hand)
        return seat.hand[-1]

    def after(self, seat: Seat) -> Seat:
        seats = self.seats()
        return seats[(seats.index(seat) + 1) % len(seats)]

    def give_turn(self, seat: Seat | None) -> None:
        if self.timer:
            self.timer.cancel()
        self.turn = seat
        self.timer = self.world.after(TURN_S, self.draw, seat) if seat else None

    def finish(self, winner: Seat) -> None:
        self.winner = winner.name
        self.give_turn(None)


class Eights(tw.Game, actors=[Seat, Table], tick_rate=10, max_players=5):
    def on_start(self) -> None:
        self.table = self.world.spawn(Table())

    def on_login(self, login: tw.Login) -> None:
        if self.table.turn and not login.returning:
            raise tw.Refused("the round has begun")

    def on_join(self, player: tw.Player) -> None:
        if self.table.turn:  # A join comes a round trip after its login, and the cards were dealt in between.
            player.kick("the round has begun")
        else:
            self.world.spawn(Seat(), owner=player)

    def on_tick(self, dt: float) -> None:
        seats = self.table.seats()
        if not self.table.turn and len(seats) >= 2 and all(seat.ready for seat in seats):
            self.table.deal()

    def on_leave(self, player: tw.Player) -> None:
        for seat in self.world.owned_by(player, Seat):
            if self.table.turn:
                self.table.stock += seat.hand
                if len(self.table.seats()) == 2:
                    self.table.finish(self.table.after(seat))
                elif self.table.turn is seat:
                    self.table.give_turn(self.table.after(seat))


class Bot:
    """Plays one round, a request at a time. It may act on a turn that is already over, and is then refused."""

    def __init__(self, client: tw.Client) -> None:
        self.client = client
        self.reply: tw.Reply[object] | None = None

    def act(self) -> None:
        seat = self.client.mine(Seat)
        if seat is None or (self.reply and not self.reply.done()):
            return
        table = self.client.world.one(Table)
        if table.turn is seat and table.top:
            card = next((card for card in seat.hand if card.goes_on(table.top)), None)
            self.reply = seat.play(card) if card else seat.draw()
        elif self.reply is None:
            self.reply = seat.get_ready()


def describe(seat: Seat) -> str:
    table = seat.world.one(Table)
    if table.turn is None:
        lobby = ", ".join(other.name + " (ready)" * other.ready for other in table.seats())
        return f"{table.winner} won. " * bool(table.winner) + f"In the lobby: {lobby}. Type `ready`."
    held = ", ".join(f"{other.name} {other.held}" for other in table.seats())
    prompt = "Type a card, or `draw`." if table.turn is seat else f"Waiting for {table.turn.name}."
    return f"[{table.top}] Cards: {held}. Yours: {' '.join(map(str, seat.hand))}. {prompt}"


def obey(seat: Seat, line: str) -> None:
    cards = {str(card).lower(): card for card in DECK}
    reply: tw.Reply[object]
    if line in cards:
        reply = seat.play(cards[line])
    elif line == "draw":
        reply = seat.draw()
    elif line == "ready":
        reply = seat.get_ready()
    else:
        print("Type `ready`, `draw`, or a card such as `8h`.")
        return
    reply.add_done_callback(lambda done: done.exception() and print(escape(str(done.exception()))))


def main(role: str = "serve", url: str = "udp://127.0.0.1:7777", name: str = "player", token: str = "") -> None:
    if role == "serve":
        server = tw.Server(Eights(), url)
        print("Join at", server.urls[0], flush=True)
        server.run()
        return
    lines = queue.Queue[str]()

    def read() -> None:
        for line in sys.stdin:
            lines.put(line.strip().lower())

    if role == "join":
        threading.Thread(target=read, daemon=True).start()  # Waiting for a line must not stop the updates.
    with tw.Client(Eights, url, name=name, token=token) as client:
        bot, shown = Bot(client), ""
        while not client.reason:
            client.update()
            if seat := client.mine(Seat):
                if role == "bot":
                    bot.act()
                elif not lines.empty():
                    obey(seat, lines.get())
                if shown != (shown := describe(seat)):
                    print(escape(shown), flush=True)  # It holds other players' names.
            time.sleep(1 / 30)
    print(escape(str(client.reason)))


if __name__ == "__main__":
    main(*sys.argv[1:])
