"""Routes voice frames as they arrive, without decoding them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tickwire.errors import ProtocolError
from tickwire.session import Peer, RateLimit, Seat, ServerHalf, ServerSession
from tickwire.voice import wire
from tickwire.voice.audiences import Audience
from tickwire.voice.opus import FRAME_S
from tickwire.voice.room import FRAME_OVERHEAD_BYTES, Room

AUDIENCE_S = 0.1
"""How long a speaker's audience is reused."""
RATE_HEADROOM = 1.5
"""A frame costs at least 20 ms of the allowance, and a large one more. Opus's own bitrate varies."""
BURST_S = 1.0


class _Member:
    """One client, as a speaker and as a listener. Split-screen players share a microphone and speakers."""

    def __init__(self, room: Room, now: float) -> None:
        self.room = room
        self.allowance = RateLimit(RATE_HEADROOM, BURST_S, now)
        self.mutes: set[int] = set()
        self.route = -1
        self.audience: list[tuple[Peer, int]] = []
        self.audience_until = now


class VoiceServer(ServerHalf):
    """`server.service(Voice)`."""

    def __init__(self, session: ServerSession, routes: Sequence[Audience], bitrate: int, max_speakers: int) -> None:
        self._session, self._routes, self._max_speakers = session, routes, max_speakers
        self._bytes_s = bitrate / 8
        self._members: dict[Peer, _Member] = {}
        self._muted: set[tuple[int, int | None]] = set()
        self._counts = Counter(dict.fromkeys(("forwarded", "over_rate", "too_many_speakers", "no_room"), 0))

    def mute(self, speaker: Any, listener: Any = None) -> None:
        """Keep a player's voice from one listener, or from all, whatever their clients ask for."""
        self._muted.add((speaker.id, None if listener is None else listener.id))
        self._reconsider()

    def unmute(self, speaker: Any, listener: Any = None) -> None:
        """Undo the same call of `mute`."""
        self._muted.discard((speaker.id, None if listener is None else listener.id))
        self._reconsider()

    def _reconsider(self) -> None:
        for member in self._members.values():
            member.route = -1

    def _member(self, peer: Peer) -> _Member:
        if peer not in self._members:
            session = self._session
            voice_bytes_s = self._bytes_s + FRAME_OVERHEAD_BYTES / FRAME_S
            room = Room(self._max_speakers, voice_bytes_s, session.tick_s, session.now)
            self._members[peer] = _Member(room, session.now)
        return self._members[peer]

    def on_join(self, seat: Seat) -> None:
        self._member(seat.peer)

    def on_leave(self, seat: Seat) -> None:
        self._muted = {pair for pair in self._muted if seat.id not in pair}
        self._reconsider()

    def on_disconnect(self, peer: Peer) -> None:
        self._members.pop(peer, None)
        self._reconsider()

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        member, now = self._member(peer), self._session.now
        if channel == wire.MUTES.name:
            if not peer.calls.allow(now):
                raise ProtocolError("changed its mute list too often")
            member.mutes = wire.unpack_mutes(data)
            return
        frame, route = wire.unpack_up(data)
        if route >= len(self._routes):
            raise ProtocolError(f"spoke on route {route}, which does not exist")
        speaker = peer.seats.get(0)
        if not member.allowance.allow(now, max(FRAME_S, len(frame.packet) / self._bytes_s)):
            self._counts["over_rate"] += 1
        elif speaker is not None and speaker.joins:
            if route != member.route or now >= member.audience_until:
                # Emptied first, so that an audience function that raises lets nobody hear.
                member.route, member.audience_until, member.audience = route, now + AUDIENCE_S, []
                member.audience = self._audience(speaker, self._routes[route])
            self._forward(speaker.id, frame, member.audience)

    def _audience(self, speaker: Seat, audience: Audience) -> list[tuple[Peer, int]]:
        gains: dict[Peer, int] = {}
        if (speaker.id, None) not in self._muted:
            for seat in self._session.seats.values():
                if seat.joins and seat.peer is not speaker.peer and (speaker.id, seat.id) not in self._muted:
                    gain = round(min(float(audience(speaker.player, seat.player)), 1.0) * wire.FULL_GAIN)
                    if gain > gains.get(seat.peer, 0):
                        gains[seat.peer] = gain
        return list(gains.items())

    def _forward(self, speaker_id: int, frame: wire.Frame, audience: list[tuple[Peer, int]]) -> None:
        packed: dict[int, bytes] = {}
        for peer, gain in audience:
            listener = self._member(peer)
            if not peer.connected or speaker_id in listener.mutes:
                continue
            if gain not in packed:
                packed[gain] = wire.pack_down(speaker_id, frame, gain)
            refusal = listener.room.refusal(peer.connection, speaker_id, len(packed[gain]), self._session.now)
            self._counts[refusal or "forwarded"] += 1
            if refusal is None:
                peer.send(wire.AUDIO.name, packed[gain])

    def send(self) -> None:
        for peer, member in self._members.items():
            member.room.measure(peer.connection, self._session.now)

    def stats(self) -> dict[str, Any]:
        return dict(self._counts)
