"""Plays on the server of `tictactoe.py`, in a terminal.

python tictactoe_player.py NAME              a quick match
python tictactoe_player.py NAME new          a private match, whose code it shows
python tictactoe_player.py NAME join CODE
python tictactoe_player.py NAME watch CODE
"""

import os
import queue
import sys
import threading
import time

from tictactoe import Board, TicTacToe

import tickwire as tw
from tickwire.logs import escape

URL = os.environ.get("TICTACTOE_URL", "udp://127.0.0.1:7777")


def describe(client: tw.Client, board: Board) -> list[str]:
    signs = [sign if sign != "." else str(cell + 1) for cell, sign in enumerate(board.cells)]
    if board.result:
        status = f"{board.result}." + " Type `again` for a rematch." * (client.player is not None)
    elif board.turn is None:
        status = f"Waiting for an opponent. The code is {client.code}."
    else:
        status = "Type a cell's number." if board.turn is client.player else f"Waiting for {board.turn.name}."
    return [*(" ".join(signs[row : row + 3]) for row in (0, 3, 6)), status]


def obey(board: Board, line: str) -> None:
    if line == "again" or line in set("123456789"):
        reply = board.rematch() if line == "again" else board.mark(int(line) - 1)
        reply.add_done_callback(lambda done: done.exception() and print(escape(str(done.exception()))))


def main(name: str = "player", how: str = "quick", *code: str) -> None:
    lines, shown = queue.Queue[str](), list[str]()

    def read() -> None:
        for line in sys.stdin:
            lines.put(line.strip().lower())

    threading.Thread(target=read, daemon=True).start()  # Waiting for a line must not stop the updates.
    match, typed = tw.NewMatch(private=True) if how == "new" else None, " ".join(code) or None
    with tw.Client(TicTacToe, URL, name=name, match=match, code=typed, spectate=how == "watch") as client:
        while not client.reason:
            client.update()
            if client.player or client.spectating:
                board = client.world.one(Board)
                if shown != (shown := describe(client, board)):
                    print(*map(escape, shown), sep="\n", flush=True)  # It holds other players' names.
                if client.player and not lines.empty():
                    obey(board, lines.get())
            time.sleep(1 / 30)
    print(escape(str(client.reason)))


if __name__ == "__main__":
    main(*sys.argv[1:])
