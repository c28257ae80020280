"""Routes voice frames as they arrive, without decoding them."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence
from typing import Any

from tickwire.errors import ProtocolError
from tickwire.protocol import Cause, Reason
from tickwire.session import Peer, RateLimit, Seat, ServerHalf, ServerSession
from tickwire.voice import wire
from tickwire.voice.audiences import Audience
from tickwire.voice.opus import FRAME_S
from tickwire.voice.room import FRAME_OVERHEAD_BYTES, Room
from tickwire.voice.routing import Routing

RATE_HEADROOM = 1.5
"""A frame costs at least 20 ms of the allowance, and a large one more. Opus's own bitrate varies."""
BURST_S = 1.0
MAX_BUNCH_FRAMES = 25
"""Of more that arrive at once, as after a stall, only the newest are still worth hearing."""
MUTE_LISTS_PER_S = 10
"""Each list replaces the last, so of those that come faster only the newest is read."""


class _Member:
    """One client, as a speaker and as a listener. Split-screen players share a microphone and speakers."""

    def __init__(self, room: Room, now: float) -> None:
        self.room = room
        self.allowance = RateLimit(RATE_HEADROOM, BURST_S, now)
        self.mutes: set[int] = set()
        self.mute_lists = RateLimit(MUTE_LISTS_PER_S, 1, now)


class VoiceServer(ServerHalf):
    """`server.service(Voice)`."""

    def __init__(self, session: ServerSession, routes: Sequence[Audience], bitrate: int, max_speakers: int) -> None:
        self._session, self._routing, self._max_speakers = session, Routing(session, routes), max_speakers
        self._bytes_s = bitrate / 8
        self._members: dict[Peer, _Member] = {}
        self._unread_mutes: dict[Peer, bytes] = {}
        self._unread_audio: dict[Peer, deque[bytes]] = {}
        self._measured_tick = session.tick
        self._counts = Counter(dict.fromkeys(("forwarded", "stale", "over_rate", "too_many_speakers", "no_room"), 0))

    def mute(self, speaker: Any, listener: Any = None) -> None:
        """Keep a player's voice from one listener, or from all, whatever their clients ask for.

        It lasts until either player leaves, and is kept in a save.
        """
        self._routing.set_muted(speaker.id, None if listener is None else listener.id, True)

    def unmute(self, speaker: Any, listener: Any = None) -> None:
        """Undo the same call of `mute`."""
        self._routing.set_muted(speaker.id, None if listener is None else listener.id, False)

    def _member(self, peer: Peer) -> _Member:
        if peer not in self._members:
            session = self._session
            voice_bytes_s = self._bytes_s + FRAME_OVERHEAD_BYTES / FRAME_S
            room = Room(self._max_speakers, voice_bytes_s, session.tick_s, session.now)
            self._members[peer] = _Member(room, session.now)
        return self._members[peer]

    @property
    def may_sleep(self) -> bool:
        is_read = not (self._unread_mutes or self._unread_audio)
        return is_read and all(member.room.is_quiet for member in self._members.values())

    def save(self) -> dict[str, Any] | None:
        mutes = self._routing.save()
        return {"mutes": mutes} if mutes else None

    def restore(self, state: dict[str, Any] | None) -> None:
        known = {None, *self._session.seating.absentees.by_id}
        for mute in state["mutes"] if state else ():
            if known.issuperset(mute.values()):
                self._routing.set_muted(mute["speaker"], mute["listener"], True)

    def on_join(self, seat: Seat) -> None:
        self._member(seat.peer)

    def on_leave(self, seat: Seat) -> None:
        if seat.id not in self._session.seating.absentees.by_id:  # Or leaving before the map loads would end a mute.
            self._routing.forget(seat.id)

    def on_disconnect(self, peer: Peer) -> None:
        self._unread_mutes.pop(peer, None)
        self._unread_audio.pop(peer, None)
        if self._members.pop(peer, None):
            self._routing.reconsider()

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        if channel == wire.MUTES.name:
            self._unread_mutes[peer] = data
            return
        bunch = self._unread_audio.setdefault(peer, deque(maxlen=MAX_BUNCH_FRAMES))
        self._counts["stale"] += len(bunch) == MAX_BUNCH_FRAMES
        bunch.append(data)

    def receive(self) -> None:
        if self._session.tick > self._measured_tick and self._members:  # The match has slept.
            for member in self._members.values():
                member.room.forget_round_trips()
            self.send()
        for peer in {**self._unread_mutes, **self._unread_audio}:
            try:
                if peer in self._unread_mutes and self._member(peer).mute_lists.allow(self._session.now):
                    self._member(peer).mutes = wire.unpack_mutes(self._unread_mutes.pop(peer))
                for data in self._unread_audio.pop(peer, ()):
                    self._read_audio(peer, data)
            except ProtocolError as error:
                peer.close(Reason(f"protocol error: {error}", Cause.PROTOCOL))

    def _read_audio(self, peer: Peer, data: bytes) -> None:
        frame, route = wire.unpack_up(data)
        if route >= len(self._routing.routes):
            raise ProtocolError(f"spoke on route {route}, which does not exist")
        speaker = peer.seats.get(0)
        cost_s = max(FRAME_S, len(frame.packet) / self._bytes_s)
        if not self._member(peer).allowance.allow(self._session.now, cost_s):
            self._counts["over_rate"] += 1
        elif speaker is not None and speaker.joins:
            self._forward(speaker, frame, route)

    def _forward(self, speaker: Seat, frame: wire.Frame, route: int) -> None:
        packed: dict[int, bytes] = {}
        speaker_id, mouths = speaker.id, [seat.id for seat in speaker.peer.seats.values()]
        for peer, gain in self._routing.gains(speaker, route).items():
            listener = self._member(peer)
            if not peer.connected or not listener.mutes.isdisjoint(mouths):
                continue
            if gain not in packed:
                packed[gain] = wire.pack_down(speaker_id, frame, gain)
            refusal = listener.room.refusal(peer.connection, speaker_id, len(packed[gain]), self._session.now)
            self._counts[refusal or "forwarded"] += 1
            if refusal is None:
                peer.send(wire.AUDIO.name, packed[gain])

    def send(self) -> None:
        self._measured_tick = self._session.tick
        for peer, member in self._members.items():
            member.room.measure(peer.connection, self._session.now)

    def stats(self) -> dict[str, Any]:
        return dict(self._counts)
