"""Two real clients for each match, which join by quick match.

python -m benchmarks.matches.players CLASS URL MATCHES

It prints a line once every match has been dealt. Then, for each line of input, it plays a move a second in each match
for that many seconds, and prints how many were accepted.
"""

import gc
import queue
import selectors
import sys
import threading
import time

import tickwire as tw
from benchmarks.matches.game import GAMES, Seat, Table

IDLE_FRAME_S = 1.02
"""So many clients cannot all be updated 60 times a second. Each is when a datagram comes, and otherwise this often."""
JOINING_AT_ONCE = 32


class Players:
    def __init__(self) -> None:
        self.clients: list[tw.Client] = []
        self._selector, self._turn, self._pumped_at = selectors.DefaultSelector(), 0.0, time.perf_counter()

    def add(self, client: tw.Client) -> None:
        self.clients.append(client)
        self._selector.register(client.session.dialer.transport.filenos()[0], selectors.EVENT_READ, client)
        client.update()

    def pump(self) -> None:
        ready = [key.data for key, _ in self._selector.select(0.001)]
        then, self._pumped_at, first = self._pumped_at, time.perf_counter(), int(self._turn)
        self._turn += len(self.clients) * min((self._pumped_at - then) / IDLE_FRAME_S, 1)
        for client in ready + [self.clients[n % len(self.clients)] for n in range(first, int(self._turn))]:
            client.update()
            if client.reason:
                raise SystemExit(f"a client ended: {client.reason}")


def play(players: Players, pairs: list[list[tw.Client]], seconds: float) -> int:
    replies: list[tw.Reply[None]] = []
    began, made = time.perf_counter(), 0
    while (now := time.perf_counter()) < began + seconds:
        while made < (now - began) * len(pairs):
            for client in pairs[made % len(pairs)]:
                if (seat := client.mine(Seat)) and client.world.one(Table).turn is seat:
                    replies.append(seat.play(seat.hand[0]))
                    client.update()
            made += 1
        players.pump()
    return sum(reply.done() and reply.exception() is None for reply in replies)


def main(game: str, url: str, matches: str) -> None:
    players, joining, lines = Players(), [], queue.Queue[str]()
    while len(players.clients) < 2 * int(matches) or joining:
        while len(joining) < JOINING_AT_ONCE and len(players.clients) < 2 * int(matches):
            players.add(tw.Client(GAMES[game], url))
            joining.append(players.clients[-1])
        players.pump()
        joining = [client for client in joining if client.code is None]
    while not all((seat := client.mine(Seat)) and seat.hand for client in players.clients):
        players.pump()
    pairs: dict[str | None, list[tw.Client]] = {}
    for client in players.clients:
        pairs.setdefault(client.code, []).append(client)
    gc.freeze()  # Or searching 2,000 clients for garbage would stall them all.
    print(len(pairs), flush=True)
    threading.Thread(target=lambda: [lines.put(line) for line in sys.stdin], daemon=True).start()
    while True:
        players.pump()
        if not lines.empty():
            print(play(players, list(pairs.values()), float(lines.get())), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
