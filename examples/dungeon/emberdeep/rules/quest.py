"""What the whole party shares, and the messages by which any of them steers it."""

import enum

import tickwire as tw

MAX_CHAT = 80
LINES_KEPT = 20


class Phase(enum.Enum):
    LOBBY = enum.auto()
    DELVING = enum.auto()
    WON = enum.auto()
    LOST = enum.auto()


class Line(tw.Struct):
    number: int
    text: str
    seat: int | None = None  # Of the hero who said it. With None, it is news.


class Quest(tw.Actor):
    phase: Phase = Phase.LOBBY
    elapsed_s: float = tw.field(step=1)
    paused_by: str = ""
    # Chat is a field, not a broadcast, so a late joiner can read back, and a flood cannot queue up for a slow link.
    log: list[Line] = tw.field(default_factory=list)

    def tell(self, text: str, seat: int | None = None) -> None:
        self.log.append(Line(self.log[-1].number + 1 if self.log else 0, text, seat))
        del self.log[:-LINES_KEPT]


class Say(tw.Message):
    text: str = tw.field(max_length=MAX_CHAT)


class Pause(tw.Message):
    paused: bool


class BackToCamp(tw.Message):
    pass


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text)).strip()
