"""The packets of classic online RPG servers: little-endian, packed, and led by a header byte.

| Header | Class | Fields |
|---|---|---|
| 3 | `Move` | u8 function, u8 argument, u8 heading / 5, u32 id, i32 x, i32 y, u32 time, u32 duration |
| 5 | `Sync` | u16 total size, then u32 id, i32 x, i32 y for each |
| 18 | `Speed` | u32 id, u16 speed |
| 36 | `Motion` | u32 id, u32 partner, u16 motion |
| 111 | `WalkMode` | u32 id, u8 mode; 0 is run |
| 255 | `Handshake` | u32 token, u32 time, i32 delta |

A `Handshake` sets the clock to time + delta, and is answered with time + 2 * delta and a delta of 0.
"""

import struct
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from typing import ClassVar

from tickwire.errors import FieldError, ProtocolError
from tickwire.motion.character import Character
from tickwire.motion.commands import Command, Function
from tickwire.motion.events import Event
from tickwire.motion.stage import Stage
from tickwire.motion.timing import WRAP_MS

_HEADING_STEP = 5
_SYNC_ENTRY = struct.Struct("<Iii")


@dataclass(frozen=True, slots=True)
class Move:
    HEADER: ClassVar = 3
    LAYOUT: ClassVar = struct.Struct("<BBBBIiiII")

    function: int
    argument: int
    heading: float
    """In degrees. It travels in steps of 5."""
    actor: int
    x: int
    y: int
    time_ms: int
    duration_ms: int


@dataclass(frozen=True, slots=True)
class Sync:
    HEADER: ClassVar = 5
    LAYOUT: ClassVar = struct.Struct("<BH")

    positions: tuple[tuple[int, int, int], ...]
    """Each is (actor, x, y)."""


@dataclass(frozen=True, slots=True)
class Speed:
    HEADER: ClassVar = 18
    LAYOUT: ClassVar = struct.Struct("<BIH")

    actor: int
    speed: int


@dataclass(frozen=True, slots=True)
class Motion:
    HEADER: ClassVar = 36
    LAYOUT: ClassVar = struct.Struct("<BIIH")

    actor: int
    partner: int
    """0 for none."""
    motion: int


@dataclass(frozen=True, slots=True)
class WalkMode:
    HEADER: ClassVar = 111
    LAYOUT: ClassVar = struct.Struct("<BIB")

    actor: int
    mode: int
    """0 is run."""


@dataclass(frozen=True, slots=True)
class Handshake:
    HEADER: ClassVar = 255
    LAYOUT: ClassVar = struct.Struct("<BIIi")

    token: int
    time_ms: int
    delta_ms: int

    @property
    def server_ms(self) -> int:
        return (self.time_ms + self.delta_ms) % WRAP_MS

    def answer(self) -> "Handshake":
        return Handshake(self.token, (self.time_ms + 2 * self.delta_ms) % WRAP_MS, 0)


Packet = Move | Sync | Speed | Motion | WalkMode | Handshake
_KINDS: dict[int, type[Packet]] = {kind.HEADER: kind for kind in (Move, Sync, Speed, Motion, WalkMode, Handshake)}


def encode(packet: Packet) -> bytes:
    try:
        if isinstance(packet, Sync):
            entries = b"".join(_SYNC_ENTRY.pack(*entry) for entry in packet.positions)
            return Sync.LAYOUT.pack(Sync.HEADER, Sync.LAYOUT.size + len(entries)) + entries
        values = list(astuple(packet))
        if isinstance(packet, Move):
            values[2] = int(packet.heading % 360 // _HEADING_STEP)
        return packet.LAYOUT.pack(packet.HEADER, *values)
    except (struct.error, ValueError) as error:
        what = f"a Sync of {len(packet.positions)} positions" if isinstance(packet, Sync) else repr(packet)
        raise FieldError(f"{what} does not fit its packet: {error}") from None


class Decoder:
    """Turns a stream, cut anywhere, into packets: `feed` it bytes, then iterate over it.

    Packets carry no length, so nothing after a bad one can be found. Iteration yields all that came
    before it and then raises ProtocolError, as it does from then on.
    """

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._offset = 0
        self._error: str | None = None

    def feed(self, data: bytes) -> None:
        if self._error is None:
            self._buffer += data

    def __iter__(self) -> Iterator[Packet]:
        while self._error is None and (packet := self._take()):
            yield packet
        if self._error:
            raise ProtocolError(f"{self._error}, at byte {self._offset} of the stream")

    def _take(self) -> Packet | None:
        buffer = self._buffer
        if not buffer:
            return None
        kind = _KINDS.get(buffer[0])
        if kind is None:
            self._error = f"unknown packet header {buffer[0]}"
            return None
        size = kind.LAYOUT.size
        if len(buffer) < size:
            return None
        _, *values = kind.LAYOUT.unpack_from(buffer)
        if kind is Sync:
            (total,) = values
            if total < size or (total - size) % _SYNC_ENTRY.size:
                self._error = f"a sync packet's size is {total}, which is not 3 plus 12 for each position"
                return None
            if len(buffer) < total:
                return None
            values, size = [tuple(_SYNC_ENTRY.iter_unpack(buffer[size:total]))], total
        elif kind is Move:
            values[2] *= _HEADING_STEP
        del buffer[:size]
        self._offset += size
        return kind(*values)


class Receiver:
    """Plays a classic server's stream on a stage. `local_ms` is any steady clock of yours."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._decoder = Decoder()
        self._clock_offset_ms = 0.0

    def server_ms(self, local_ms: float) -> float:
        return (local_ms + self._clock_offset_ms) % WRAP_MS

    def handle_bytes(self, data: bytes, local_ms: float) -> bytes:
        """Returns the bytes to send back."""
        self._decoder.feed(data)
        return b"".join([self.handle_packet(packet, local_ms) for packet in self._decoder])

    def handle_packet(self, packet: Packet, local_ms: float) -> bytes:
        """For a game that splits the stream itself, because it has other packets too."""
        stage, now_ms = self.stage, self.server_ms(local_ms)
        match packet:
            case Handshake():
                jump_ms = packet.server_ms - now_ms
                self._clock_offset_ms += jump_ms
                stage.shift_clock(jump_ms)
                return encode(packet.answer())
            case Move(function, argument, heading, actor, x, y, time_ms, duration_ms):
                if Function.EMOTION < function < Function.SKILL:
                    stage.counts.ignored += 1
                else:
                    stage.push(Command(actor, function, argument, heading, (x, y), time_ms, duration_ms), now_ms)
            case Sync(positions):
                for actor, x, y in positions:
                    if character := self._find(actor):
                        character.correct((x, y))
            case Speed(actor, speed) if character := self._find(actor):
                character.change(speed=speed)
            case WalkMode(actor, mode) if character := self._find(actor):
                character.change(walking=mode != 0)
            case Motion(actor, partner, motion) if character := self._find(actor):
                # It has no time of its own. This one makes it due now and leaves the average delay as it is.
                time_ms = int(now_ms) - character.queue.gap_ms
                stage.push(Command(actor, Function.EMOTION, motion, time_ms=time_ms, partner=partner or None), now_ms)
        return b""

    def update(self, local_ms: float) -> list[Event]:
        return self.stage.update(self.server_ms(local_ms))

    def _find(self, actor: int) -> Character | None:
        character = self.stage.get(actor)
        if character is None:
            self.stage.counts.ignored += 1
        return character
