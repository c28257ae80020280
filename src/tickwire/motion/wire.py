"""News and snapshots as bytes. Numbers are varints, points are whole centimetres, and a heading is 1/256 of a turn.

A piece of news is its number, a byte that says what it is, and its fields. For a command that byte has its top bit
set, and its other bits say which of the rarer fields follow.
"""

from tickwire.errors import FieldError, ProtocolError
from tickwire.motion.character import Activity
from tickwire.motion.commands import Command
from tickwire.motion.geometry import Point, as_point, whole
from tickwire.motion.news import Handed, How, News, Placed, Revived, Snapshot
from tickwire.motion.settings import Traits
from tickwire.protocol.wire import Reader, write_varint

VERSION = 1
HEADING_STEP = 360 / 256

_REVIVED, _HANDED, _TRAITS = range(len(How), len(How) + 3)
_COMMAND, _ARGUMENT, _DURATION, _PARTNER = 0x80, 1, 2, 4
_DEAD, _KNOCKED_DOWN, _BUSY, _PAST, _OWN_TRAITS = 1, 2, 4, 8, 16


def sent_heading(heading: float) -> float:
    return round(heading / HEADING_STEP) % 256 * HEADING_STEP


class _Writer:
    def __init__(self) -> None:
        self.data = bytearray()

    def numbers(self, *values: float) -> None:
        for value in values:
            write_varint(self.data, round(value))

    def place(self, point: Point, heading: float) -> None:
        self.numbers(*(2 * value if value >= 0 else -2 * value - 1 for value in whole(point)))
        self.data.append(round(heading / HEADING_STEP) % 256)

    def command(self, command: Command) -> None:
        assert command.target is not None and command.heading is not None
        rare = {_ARGUMENT: command.argument, _DURATION: command.duration_ms, _PARTNER: command.partner}
        self.data.extend((_COMMAND | sum(bit for bit, value in rare.items() if value), command.function))
        self.place(command.target, command.heading)
        self.numbers(command.time_ms, *filter(None, rare.values()))

    def traits(self, traits: Traits) -> None:
        self.numbers(traits.speed, traits.attack_speed, traits.walking | traits.mounted << 1)
        for name in (traits.model, traits.mode):
            data = name.encode(errors="surrogatepass")
            self.numbers(len(data))
            self.data.extend(data)


def _read_place(reader: Reader) -> tuple[Point, float]:
    coordinates = [-(value + 1) // 2 if value & 1 else value // 2 for value in (reader.varint(), reader.varint())]
    return as_point("a position", coordinates), reader.byte() * HEADING_STEP


def _read_command(reader: Reader, actor: int, head: int) -> Command:
    function, (target, heading), time_ms = reader.byte(), _read_place(reader), reader.varint()
    argument, duration_ms, partner = (reader.varint() if head & bit else 0 for bit in (_ARGUMENT, _DURATION, _PARTNER))
    return Command(actor, function, argument, heading, target, time_ms, duration_ms, partner or None)


def _read_traits(reader: Reader) -> Traits:
    speed, attack_speed, flags = reader.varint(), reader.varint(), reader.varint()
    model, mode = (reader.take(reader.varint()).decode(errors="surrogatepass") for _ in range(2))
    walking, mounted = bool(flags & 1), bool(flags & 2)
    return Traits(model=model, mode=mode, speed=speed, attack_speed=attack_speed, walking=walking, mounted=mounted)


def encode_news(number: int, news: News) -> bytes:
    out = _Writer()
    out.numbers(number)
    match news:
        case Command():
            out.command(news)
        case Placed(how, position, heading):
            out.data.append(how)
            out.place(position, heading)
        case Revived():
            out.data.append(_REVIVED)
        case Handed(player):
            out.numbers(_HANDED, player)
        case Traits():
            out.data.append(_TRAITS)
            out.traits(news)
    return bytes(out.data)


def decode_news(actor: int, data: bytes) -> tuple[int, News]:
    reader = Reader(data)
    try:
        number, head = reader.varint(), reader.byte()
        if head & _COMMAND:
            return number, _read_command(reader, actor, head)
        if head == _REVIVED:
            return number, Revived()
        if head == _HANDED:
            return number, Handed(reader.varint())
        return number, _read_traits(reader) if head == _TRAITS else Placed(How(head), *_read_place(reader))
    except (FieldError, ValueError, ProtocolError) as error:
        raise ProtocolError(f"sent malformed motion: {error}") from None


def encode_snapshot(snapshot: Snapshot) -> bytes:
    out, activity = _Writer(), snapshot.activity or Activity()
    flags = {
        _DEAD: activity.dead,
        _KNOCKED_DOWN: activity.knocked_down,
        _BUSY: activity.command is not None,
        _PAST: activity.past_cm is not None,
        _OWN_TRAITS: snapshot.traits is not None,
    }
    out.data.append(sum(bit for bit, is_set in flags.items() if is_set))
    out.numbers(snapshot.number, snapshot.time_ms, snapshot.player, snapshot.serial, activity.elapsed_ms)
    out.place(snapshot.position, snapshot.heading)
    if snapshot.traits is not None:
        out.traits(snapshot.traits)
    if activity.command is not None:
        out.command(activity.command)
    if activity.past_cm is not None:
        out.numbers(activity.past_cm)
    return bytes(out.data)


def decode_snapshot(actor: int, data: bytes) -> Snapshot:
    reader = Reader(data)
    try:
        flags = reader.byte()
        number, time_ms, player, serial, elapsed_ms = (reader.varint() for _ in range(5))
        position, heading = _read_place(reader)
        traits = _read_traits(reader) if flags & _OWN_TRAITS else None
        activity = Activity(
            command=_read_command(reader, actor, reader.byte()) if flags & _BUSY else None,
            past_cm=reader.varint() if flags & _PAST else None,
            elapsed_ms=elapsed_ms,
            knocked_down=bool(flags & _KNOCKED_DOWN),
            dead=bool(flags & _DEAD),
        )
    except (FieldError, ValueError, ProtocolError) as error:
        raise ProtocolError(f"sent a malformed snapshot of a character: {error}") from None
    return Snapshot(
        number=number,
        time_ms=time_ms,
        player=player,
        serial=serial,
        position=position,
        heading=heading,
        traits=traits,
        activity=activity,
    )
