"""One connection, as a state machine: datagrams and time go in, datagrams and messages come out."""

from __future__ import annotations

from collections.abc import Hashable

from tickwire.errors import ProtocolError
from tickwire.protocol.acks import ACK_ROOM_BYTES, Acks
from tickwire.protocol.channel import FRAME_HEADER_BYTES
from tickwire.protocol.channels import Channels
from tickwire.protocol.congestion import Congestion
from tickwire.protocol.envelope import OVERHEAD_BYTES, Envelope
from tickwire.protocol.handshake import Agreement
from tickwire.protocol.pacer import Pacer
from tickwire.protocol.path import TOKEN_BYTES, Path
from tickwire.protocol.reasons import Cause, Reason
from tickwire.protocol.recovery import Recovery
from tickwire.protocol.wire import (
    ACK,
    CLOSE,
    FRAGMENT,
    PADDING,
    PATH_CHALLENGE,
    PATH_RESPONSE,
    PING,
    SEGMENT,
    Reader,
    Writer,
    new_writer,
    write_varint,
)

FLUSH_S = 3.0
"""How long a closing connection waits for its reliable data to be acknowledged."""
KEEP_ALIVE_S = 1.25
GOODBYES = 10
GOODBYE_INTERVAL_S = 0.1
MAX_PADDING_BYTES = 64


class Connection:
    def __init__(
        self,
        agreement: Agreement,
        channels: Channels,
        path: Path,
        now: float,
        *,
        datagram_bytes: int,
        link_is_reliable: bool = False,
        tick_s: float = 0.0,
    ) -> None:
        """`tick_s` is how often the owner has data of its own; an ack waits about that long to ride along."""
        self.id = agreement.connection_id
        self.path = path
        self.envelope = Envelope(agreement.connection_id, agreement.keys)
        self.acks = Acks(min(tick_s * 1.1, 0.04))
        self.congestion = Congestion(now)
        self.recovery = Recovery(self.congestion, link_is_reliable)
        self.pacer = Pacer(self.congestion, max(0.05, 1.5 * tick_s), now)
        self.channels = channels
        self.mailroom = channels.mailroom
        self.set_datagram_bytes(datagram_bytes)
        self.reason: Reason | None = None
        """Set as soon as either side closes."""
        self.finished = False
        """Nothing more will be sent unasked."""
        self.flush_until = 0.0
        self.goodbyes_left = GOODBYES
        self.goodbye_at = now
        self.heard_at = now
        self.asked_at = now
        self.path_response = b""
        self.bytes_sent = 0
        self.bytes_received = 0

    def set_datagram_bytes(self, datagram_bytes: int) -> None:
        self.capacity = datagram_bytes - OVERHEAD_BYTES
        self.mailroom.payload_bytes = self.capacity - ACK_ROOM_BYTES - FRAME_HEADER_BYTES
        self.timeout_s = self.mailroom.limits.timeout_s
        self.keep_alive_s = min(KEEP_ALIVE_S, self.timeout_s / 4)

    def succeed(self, closed: Connection) -> None:
        """Carry on the channels of a connection that was closed without a flush, each where it left off."""
        closed.channels.take_control(self.channels)
        self.channels = closed.channels
        self.mailroom = closed.mailroom
        # Segments that wait to be resent were cut for the old size.
        self.set_datagram_bytes(closed.capacity + OVERHEAD_BYTES)
        self.bytes_sent += closed.bytes_sent
        self.bytes_received += closed.bytes_received

    def budget_bytes(self, interval_s: float, now: float) -> int:
        """How much may be sent on a tracked channel now. Tell `spent` what was."""
        return self.pacer.budget_bytes(interval_s, now)

    def spent(self, size_bytes: int, held_back: bool) -> None:
        """`held_back` says that the budget was not enough."""
        self.pacer.share_tokens -= size_bytes
        if held_back:
            self.congestion.on_held_back()

    def close(self, reason: Reason, now: float, flush: bool = True) -> None:
        """Deliver what is queued, unless `flush` is off, and then the reason. Closing again keeps the first reason."""
        if self.reason is None:
            self.reason = reason
            self.flush_until = now + FLUSH_S
        if not flush:
            self.flush_until = now
            self.recovery.give_up(len(self.recovery.sent))

    def handle_datagram(self, datagram: bytes, address: Hashable, now: float) -> bool:
        """Return whether it was authentic and new. Its messages are added to the mailroom's inbox."""
        body = self.envelope.open(datagram)
        if body is None:
            self.mailroom.drops[self.envelope.fault] += 1
            return False
        self.heard_at = now
        self.bytes_received += len(datagram)
        if address != self.path.address and self.envelope.sequence == self.envelope.newest:
            self.path.seen_at(address, now)
        try:
            self.read_frames(Reader(body), address, now)
        except ProtocolError as error:
            self.close(Reason(f"protocol error: {error}", Cause.PROTOCOL), now, False)
        return True

    def read_frames(self, reader: Reader, address: Hashable, now: float) -> None:
        if self.reason is not None and now >= self.flush_until:
            # The channels may belong to a newer connection by now, so only a goodbye counts.
            if reader.size and reader.byte() == CLOSE:
                self.finished = True
                if self.reason.cause is Cause.MOVED:
                    self.read_close(reader, now)
            elif self.finished:
                self.finished, self.goodbyes_left = False, 1
            return
        wants_ack = at_once = False
        kept = True
        while reader.position < reader.size:
            frame = reader.byte()
            if frame == ACK:
                self.recovery.read_ack(reader, now)
                continue
            if frame == PADDING:
                break
            wants_ack = True
            if SEGMENT <= frame <= FRAGMENT:
                kept &= self.channels.read(frame, reader)
                at_once |= frame == SEGMENT
            elif frame == PATH_CHALLENGE:
                self.path_response = reader.take(TOKEN_BYTES)
            elif frame == PATH_RESPONSE:
                self.path.on_response(reader.take(TOKEN_BYTES), address)
            elif frame == CLOSE:
                self.read_close(reader, now)
                return
            elif frame != PING:
                raise ProtocolError(f"unknown frame type {frame}")
        if kept:
            self.acks.accept(self.envelope.sequence, wants_ack, at_once, now)

    def read_close(self, reader: Reader, now: float) -> None:
        code = reader.byte()
        text = reader.take(reader.varint()).decode(errors="replace")
        if self.reason is not None and self.reason.cause is Cause.MOVED:
            self.reason = None  # A move is no end, so a goodbye that crosses it says what became of the peer.
        self.close(Reason(text, Cause.of(code)), now, False)
        self.goodbyes_left = 1

    def poll_datagrams(self, now: float) -> list[bytes]:
        """The datagrams to send to `path.address`. Hand in all that has arrived first: this judges the timeout."""
        if now - self.heard_at > self.timeout_s and self.reason is None:
            self.close(Reason(f"nothing heard for {self.timeout_s:g} s", Cause.TIMEOUT), now, False)
        if self.reason is not None and (now >= self.flush_until or self.channels.is_flushed()):
            return self.poll_goodbye(now)
        self.recovery.detect_losses(now)
        ping = self.recovery.probe_due(now) or now - self.asked_at >= self.keep_alive_s
        if not (ping or self.mailroom.has_output or self.path_response or now >= self.acks.due_at):
            return []
        self.pacer.refill(now)
        sequence = self.recovery.next_sequence()
        bodies = self.write_packets(ping, now)
        self.pacer.contended = self.mailroom.has_output
        if self.mailroom.has_output:
            self.congestion.on_held_back()
            self.channels.expire(now)
        return self.seal_all(sequence, bodies)

    def write_packets(self, ping: bool, now: float) -> list[Writer]:
        bodies: list[Writer] = []
        while ping or self.mailroom.has_output or self.path_response or now >= self.acks.due_at:
            body = new_writer(self.capacity + ACK_ROOM_BYTES)  # An ack tries each range before it measures.
            if self.path_response:
                body.byte(PATH_RESPONSE)
                body.put(self.path_response)
                self.path_response = b""
            paced_too, receipt_count = self.pacer.tokens > 0, len(self.recovery.receipts)
            if self.mailroom.has_output:
                self.channels.write(body, self.capacity - ACK_ROOM_BYTES, self.recovery.receipts, paced_too, now)
            if not body.size and ping:
                body.byte(PING)
            ping = False
            wants_ack = body.size > 0
            if not wants_ack and now < self.acks.due_at:
                break
            if not bodies:
                self.acks.write(body, self.capacity, now)
            size = body.size + OVERHEAD_BYTES
            self.recovery.on_sent(size if wants_ack else 0, now)
            self.pacer.spend(size, not paced_too and len(self.recovery.receipts) == receipt_count)
            bodies.append(body)
            if wants_ack:
                self.asked_at = now
        return bodies

    def seal_all(self, sequence: int, bodies: list[Writer]) -> list[bytes]:
        """Nearly full packets are padded to one size, because the system can send such a run in one call."""
        longest = 0
        for body in bodies:
            longest = max(longest, body.size)
        datagrams = []
        for position in range(len(bodies)):
            body = bodies[position]
            if position < len(bodies) - 1 and longest - body.size <= MAX_PADDING_BYTES:
                while body.size < longest:
                    body.byte(PADDING)
            datagrams.append(self.seal(sequence + position, body.finish()))
        return datagrams

    def seal(self, sequence: int, body: bytearray) -> bytes:
        datagram = self.envelope.seal(sequence, body)
        self.bytes_sent += len(datagram)
        return datagram

    def seal_alone(self, body: bytearray, now: float) -> list[bytes]:
        sequence = self.recovery.next_sequence()
        self.recovery.on_sent(0, now)
        return [self.seal(sequence, body)]

    def poll_keep_alive(self, now: float) -> list[bytes]:
        """A ping if one is due, for an owner too busy to read."""
        if now - self.asked_at < self.keep_alive_s:
            return []
        self.asked_at = now
        return self.seal_alone(bytearray([PING]), now)

    def poll_path_challenge(self, now: float) -> list[bytes]:
        """The datagram to send to `path.candidate`, when `path.challenge_due` is set."""
        self.path.challenge_due = False
        if self.reason is not None and now >= self.flush_until:
            # An answer would go unread, and challenges alone would keep the peer from timing out.
            return self.goodbye(now)
        return self.seal_alone(bytearray([PATH_CHALLENGE]) + self.path.token, now)

    def poll_goodbye(self, now: float) -> list[bytes]:
        self.flush_until = min(self.flush_until, now)
        if self.finished or now < self.goodbye_at:
            return []
        self.goodbye_at = now + GOODBYE_INTERVAL_S
        self.goodbyes_left -= 1
        self.finished = self.goodbyes_left <= 0
        return self.goodbye(now)

    def last_words(self, now: float) -> list[bytes]:
        """For an endpoint that cannot wait any longer: what may be sent now, then the goodbye several times over."""
        datagrams = self.poll_datagrams(now)
        for _ in range(3):
            datagrams += self.goodbye(now)
        self.finished = True
        return datagrams

    def goodbye(self, now: float) -> list[bytes]:
        reason = self.reason if self.reason is not None else Reason("")
        text = reason.encode(errors="replace")[: self.capacity - 8].decode(errors="ignore").encode()
        body = bytearray([CLOSE, reason.cause])
        write_varint(body, len(text))
        return self.seal_alone(body + text, now)
