"""All the channels to one peer, and who gets the room in a packet."""

from collections.abc import Sequence

from tickwire.errors import ProtocolError
from tickwire.protocol.channel import Channel, Mailroom
from tickwire.protocol.receipt import Receipt
from tickwire.protocol.reliable import ReliableChannel
from tickwire.protocol.spec import ChannelSpec, Delivery
from tickwire.protocol.unreliable import TrackedChannel, UnreliableChannel
from tickwire.protocol.wire import Reader, Writer

_CLASSES: dict[Delivery, type[Channel]] = {
    Delivery.RELIABLE: ReliableChannel,
    Delivery.UNRELIABLE: UnreliableChannel,
    Delivery.NEWEST: UnreliableChannel,
    Delivery.TRACKED: TrackedChannel,
}


class Channels:
    def __init__(self, specs: Sequence[ChannelSpec], mailroom: Mailroom) -> None:
        self.mailroom = mailroom
        self.numbered: list[Channel] = []
        self.named: dict[str, Channel] = {}
        self.tiers: list[list[Channel]] = [[], [], []]
        """By priority."""
        self.add(specs)

    def add(self, specs: Sequence[ChannelSpec]) -> None:
        for spec in specs:
            channel = _CLASSES[spec.delivery](len(self.numbered), spec, self.mailroom)
            self.numbered.append(channel)
            self.named[spec.name] = channel
            self.tiers[spec.priority].append(channel)

    def take_control(self, newer: "Channels") -> None:
        """Swap channel 0, which belongs to one connection, for that of the connection that takes over."""
        stale, control = self.numbered[0], newer.numbered[0]
        control.mailroom = self.mailroom
        self.numbered[0] = self.named[control.spec.name] = control
        tier = self.tiers[control.spec.priority]
        tier[tier.index(stale)] = control
        self.mailroom.has_output = True

    def write(self, body: Writer, capacity: int, receipts: list[Receipt | None], paced_too: bool, now: float) -> None:
        """Fill one packet. Channels of one priority take turns to go first."""
        still_waiting = False
        for tier in self.tiers:
            first = None
            for channel in tier:
                if not channel.waiting:
                    continue
                if paced_too or not channel.paced:
                    size = body.size
                    channel.write(body, capacity, receipts, now)
                    channel.bytes_sent += body.size - size
                    if first is None and channel.waiting and body.size > size:
                        first = channel
                still_waiting |= channel.waiting
            if first is not None and first.paced:
                tier.remove(first)
                tier.append(first)
        self.mailroom.has_output = still_waiting

    def expire(self, now: float) -> None:
        for channel in self.numbered:
            if channel.waiting and isinstance(channel, UnreliableChannel):
                channel.expire(now)

    def read(self, frame: int, reader: Reader) -> bool:
        number = reader.byte()
        if number >= len(self.numbered):
            if self.mailroom.is_server:
                raise ProtocolError(f"used channel {number}, which does not exist")
            # The word that a resume succeeded is still on its way. The server will send this again.
            reader.position = reader.size
            return False
        channel = self.numbered[number]
        if not self.mailroom.trusted and not channel.before_login:
            raise ProtocolError(f"used the channel {channel.spec.name} before logging in")
        start = reader.position
        kept = channel.read(frame, reader)
        channel.bytes_received += reader.position - start
        return kept

    def is_flushed(self) -> bool:
        return all([channel.is_flushed() for channel in self.numbered])  # noqa: C419 - compiles without a closure

    def release(self) -> None:
        for channel in self.numbered:
            channel.release()
