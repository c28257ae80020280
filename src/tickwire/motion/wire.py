"""News and snapshots as bytes. Numbers are varints, points are whole centimetres, and a heading is 1/256 of a turn.

A piece of news is its number, a byte that says what it is, and its fields. For a command that byte has its top bit
set, and its other bits say which of the rarer fields follow. Any other news ends with its time.

An emotion's partner is never in these bytes, which are the same for all viewers. It travels beside them as a reference.
Replays hold these bytes too, and those of version 1 have a partner's id, and no time but a command's.
"""

from dataclasses import replace

from tickwire.errors import FieldError, ProtocolError
from tickwire.motion.character import Activity
from tickwire.motion.commands import Command
from tickwire.motion.geometry import Point, as_point, whole
from tickwire.motion.news import Changed, Handed, How, News, Notice, Placed, Revived, Snapshot
from tickwire.motion.settings import Traits
from tickwire.protocol.wire import Reader, write_varint

VERSION = 2
HEADING_STEP = 360 / 256

_REVIVED, _HANDED, _CHANGED, _CHANGED_IN_WALK = range(len(How), len(How) + 4)
_COMMAND, _ARGUMENT, _DURATION, _PARTNER, _FROM_AFAR, _FROM_TARGET, _VELOCITY = 0x80, 1, 2, 4, 8, 16, 32
_DEAD, _KNOCKED_DOWN, _BUSY, _PAST, _OWN_TRAITS, _ARRIVING, _OVERSHOOT = 1, 2, 4, 8, 16, 32, 64


def sent_heading(heading: float) -> float:
    return round(heading / HEADING_STEP) % 256 * HEADING_STEP


class _Writer:
    def __init__(self) -> None:
        self.data = bytearray()

    def numbers(self, *values: float) -> None:
        for value in values:
            write_varint(self.data, round(value))

    def point(self, point: Point) -> None:
        self.numbers(*(2 * value if value >= 0 else -2 * value - 1 for value in whole(point)))

    def place(self, point: Point, heading: float) -> None:
        self.point(point)
        self.data.append(round(heading / HEADING_STEP) % 256)

    def command(self, command: Command) -> None:
        assert command.target is not None and command.heading is not None
        (x, y), origin = whole(command.target), command.origin and whole(command.origin)
        flags = {
            _ARGUMENT: command.argument,
            _DURATION: command.duration_ms,
            _FROM_AFAR: origin not in (None, (x, y)),
            _FROM_TARGET: origin == (x, y),
            _VELOCITY: command.velocity,
        }
        self.data.extend((_COMMAND | sum(bit for bit, value in flags.items() if value), command.function))
        self.place(command.target, command.heading)
        self.numbers(command.time_ms, *filter(None, (command.argument, command.duration_ms)))
        if origin and flags[_FROM_AFAR]:
            self.point((origin[0] - x, origin[1] - y))
        if command.velocity:
            self.point(command.velocity)

    def traits(self, traits: Traits) -> None:
        self.numbers(traits.speed, traits.attack_speed, traits.walking | traits.mounted << 1)
        for name in (traits.model, traits.mode):
            data = name.encode(errors="surrogatepass")
            self.numbers(len(data))
            self.data.extend(data)


def _read_point(reader: Reader) -> Point:
    x, y = (-(value + 1) // 2 if value & 1 else value // 2 for value in (reader.varint(), reader.varint()))
    return x, y


def _read_place(reader: Reader) -> tuple[Point, float]:
    return as_point("a position", _read_point(reader)), reader.byte() * HEADING_STEP


def _read_command(reader: Reader, actor: int, head: int, partner: int | None) -> Command:
    function, (target, heading), time_ms = reader.byte(), _read_place(reader), reader.varint()
    argument, duration_ms, named = (reader.varint() if head & bit else 0 for bit in (_ARGUMENT, _DURATION, _PARTNER))
    x, y = _read_point(reader) if head & _FROM_AFAR else (0, 0)
    origin = (target[0] + x, target[1] + y) if head & (_FROM_AFAR | _FROM_TARGET) else None
    velocity = _read_point(reader) if head & _VELOCITY else None
    return Command(actor, function, argument, heading, target, time_ms, duration_ms, named or partner, origin, velocity)


def _read_traits(reader: Reader) -> Traits:
    speed, attack_speed, flags = reader.varint(), reader.varint(), reader.varint()
    model, mode = (reader.take(reader.varint()).decode(errors="surrogatepass") for _ in range(2))
    walking, mounted = bool(flags & 1), bool(flags & 2)
    return Traits(model=model, mode=mode, speed=speed, attack_speed=attack_speed, walking=walking, mounted=mounted)


def encode_news(number: int, time_ms: int, news: News) -> bytes:
    out = _Writer()
    out.numbers(number)
    match news:
        case Command():
            out.command(replace(news, time_ms=time_ms))
            return bytes(out.data)
        case Placed(how, position, heading):
            out.data.append(how)
            out.place(position, heading)
        case Revived():
            out.data.append(_REVIVED)
        case Handed(player):
            out.numbers(_HANDED, player)
        case Changed(traits, walk):
            out.data.append(_CHANGED_IN_WALK if walk else _CHANGED)
            out.traits(traits)
            if walk:
                out.command(walk)
    out.numbers(time_ms)
    return bytes(out.data)


def decode_news(actor: int, data: bytes, partner: int | None) -> tuple[int, int, News]:
    """Its number, its time and itself."""
    reader = Reader(data)
    try:
        number, head = reader.varint(), reader.byte()
        news: Notice
        if head & _COMMAND:
            command = _read_command(reader, actor, head, partner)
            return number, command.time_ms, command
        if head == _REVIVED:
            news = Revived()
        elif head == _HANDED:
            news = Handed(reader.varint())
        elif head == _CHANGED:
            news = Changed(_read_traits(reader))
        elif head == _CHANGED_IN_WALK:
            news = Changed(_read_traits(reader), _read_command(reader, actor, reader.byte(), partner))
        else:
            news = Placed(How(head), *_read_place(reader))
        return number, reader.varint() if reader.position < len(data) else 0, news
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
        _ARRIVING: snapshot.position is None,
        _OVERSHOOT: activity.overshoot_cm is not None,
    }
    out.data.append(sum(bit for bit, is_set in flags.items() if is_set))
    out.numbers(snapshot.number, snapshot.time_ms, snapshot.player, snapshot.serial, activity.elapsed_ms)
    out.place(snapshot.position or (0, 0), snapshot.heading)
    if snapshot.traits is not None:
        out.traits(snapshot.traits)
    if activity.command is not None:
        out.command(activity.command)
    out.numbers(*(cm for cm in (activity.past_cm, activity.overshoot_cm) if cm is not None))
    return bytes(out.data)


def decode_snapshot(actor: int, data: bytes, partner: int | None) -> Snapshot:
    reader = Reader(data)
    try:
        flags = reader.byte()
        number, time_ms, player, serial, elapsed_ms = (reader.varint() for _ in range(5))
        position, heading = _read_place(reader)
        traits = _read_traits(reader) if flags & _OWN_TRAITS else None
        activity = Activity(
            command=_read_command(reader, actor, reader.byte(), partner) if flags & _BUSY else None,
            past_cm=reader.varint() if flags & _PAST else None,
            overshoot_cm=reader.varint() if flags & _OVERSHOOT else None,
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
        position=None if flags & _ARRIVING else position,
        heading=heading,
        traits=traits,
        activity=activity,
    )
