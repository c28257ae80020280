"""Tic-tac-toe for many pairs on one port: `tickwire serve tictactoe:TicTacToe --matches 1000`."""

import tickwire as tw

LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


class Board(tw.Actor):
    cells: str = "." * 9
    turn: tw.Player | None = None
    result: str = ""
    keen: set[tw.Player | None] = tw.field(default_factory=set[tw.Player | None])  # On a rematch.

    @tw.rpc.request(anyone=True)
    def mark(self, cell: int) -> None:
        if self.world.caller is not self.turn or cell not in range(9) or self.cells[cell] != ".":
            raise tw.Refused("you cannot play there now")
        self.cells = self.cells[:cell] + (sign := "OX"[self.cells.count(".") % 2]) + self.cells[cell + 1 :]
        has_won = any(all(self.cells[at] == sign for at in line) for line in LINES)
        self.result = f"{sign} wins" if has_won else "" if "." in self.cells else "a draw"
        self.turn = None if self.result else next(each for each in self.world.players if each is not self.turn)

    @tw.rpc.request(anyone=True)
    def rematch(self) -> None:
        if self.result:
            self.keen.add(self.world.caller)
        if self.keen.issuperset(self.world.players):
            self.world.game.match.move_all(tw.NewMatch())


class TicTacToe(tw.Game, actors=[Board], max_players=2, tick_rate=10, version="1.0"):
    def on_start(self) -> None:
        self.board = self.world.spawn(Board())

    def on_join(self, player: tw.Player) -> None:
        if len(self.world.players) == 2:
            self.match.open, self.board.turn = False, self.world.random.choice(self.world.players)

    def on_leave(self, player: tw.Player) -> None:
        self.board.turn, self.board.result = None, self.board.result or f"{player.name} left"
