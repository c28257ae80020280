"""A client's microphone and ears."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from numpy.typing import ArrayLike

from tickwire.errors import ConfigError, LimitError
from tickwire.session import ClientHalf, ClientSession
from tickwire.voice import wire
from tickwire.voice.capture import Capture, Mic, as_samples
from tickwire.voice.mixer import Mixer, mix
from tickwire.voice.opus import FRAME_S, Encoder, Samples, load_opus

MAX_UNSENT_FRAMES = 5
"""Of those that congestion control has held back. More would keep the next ones waiting."""


class VoiceClient(ClientHalf):
    """`client.service(Voice)`. Audio is mono, at 48 kHz.

    Opus is loaded by the first `speak` or `listen`, so a client that does neither, such as a bot, does not need it.
    """

    def __init__(self, session: ClientSession, routes: Sequence[str], bitrate: int, fec: bool, conceal: bool) -> None:
        self._session, self._routes, self._bitrate = session, routes, bitrate
        self._fec, self._conceal = fec, conceal
        self.threshold_db = -45.0
        """For `Mic.ACTIVATED`: the level of a frame, relative to full scale, that counts as speech."""
        self._mic = Mic.ACTIVATED
        self._route = 0
        self._began_at = session.now
        self._capture: Capture | None = None
        self._mixer: Mixer | None = None
        self._mutes: set[int] = set()
        self._mutes_changed = False
        self._sent = 0

    @property
    def mic(self) -> Mic:
        return self._mic

    @mic.setter
    def mic(self, mic: Mic) -> None:
        if not isinstance(mic, Mic):
            raise ConfigError(f"mic must be Mic.OFF, Mic.OPEN or Mic.ACTIVATED, not {mic!r}")
        if mic is Mic.OFF and self._capture is not None:
            self._capture.cut()
        self._mic = mic

    @property
    def to(self) -> str:
        """Which of the game's named audiences this player speaks to. It starts as the first."""
        return self._routes[self._route]

    @to.setter
    def to(self, name: str) -> None:
        if name not in self._routes:
            raise ConfigError(f"the game has no audience named {name!r}; it has {', '.join(self._routes)}")
        self._route = self._routes.index(name)

    @property
    def speaking(self) -> bool:
        """Whether this player's microphone is being sent."""
        return self._capture is not None and self._capture.is_speaking

    @property
    def speakers(self) -> set[int]:
        """The ids of the players who were heard at the end of the last `listen`."""
        return self._mixer.speakers if self._mixer else set()

    @property
    def muted(self) -> frozenset[int]:
        return frozenset(self._mutes)

    def speak(self, audio: ArrayLike) -> None:
        """Hand in any amount of audio, as floats from -1 to 1 or as int16. Updates send it at the pace of speech.

        Its shape is `(samples,)` or `(samples, channels)`, and up to 60 s may wait.

        Audio counts as live when it comes in small blocks, at the pace of the clock. A recording that is handed in at
        once, or faster than the clock, is sent whole. Live speech is not mixed with it, and is dropped until it has
        ended.
        """
        samples = as_samples(audio)
        if self._capture is None:
            self._capture = Capture(Encoder(self._bitrate, self._fec))
        if self._mic is not Mic.OFF and self._session.reason is None:
            threshold_db = self.threshold_db if self._mic is Mic.ACTIVATED else None
            self._capture.add(samples, threshold_db, self._route)

    def listen(self, count: int) -> Samples:
        """The next `count` samples of everyone, mixed and softly limited. Call it at the pace at which they play."""
        return mix(self.listen_apart(count).values(), count)

    def listen_apart(self, count: int) -> dict[int, Samples]:
        """As `listen`, but by player id, for a game that places voices in space or has a volume for each."""
        if not isinstance(count, Integral) or count < 0:
            raise ConfigError(f"listen takes a whole number of samples, not {count!r}")
        if self._mixer is None:
            load_opus()
            self._mixer = Mixer(self._fec, self._conceal)
        return self._mixer.read(int(count))

    def mute(self, player: Any) -> None:
        """Stop hearing a player, or a player's id. The server stops sending their voice here.

        The client keeps its mutes across a restart of the server.
        """
        if len(self._mutes | {_id_of(player)}) > wire.MAX_MUTES:
            raise LimitError(f"{len(self._mutes)} players are muted, which is the most")
        self._mutes.add(_id_of(player))
        self._mutes_changed = True
        if self._mixer is not None:
            self._mixer.forget(_id_of(player))

    def unmute(self, player: Any) -> None:
        self._mutes.discard(_id_of(player))
        self._mutes_changed = True

    def on_restore(self) -> None:
        self._mutes_changed = True  # The new server has not been told.
        if self._mixer is not None:
            self._mixer = Mixer(self._fec, self._conceal)

    def on_clock(self, time_s: float) -> None:
        if self._session.is_moving:
            # What waits to be said was for the old match's ears, and its players' ids are other people's here.
            self._capture = None
            self._mutes.clear()

    def on_message(self, channel: str, data: bytes) -> None:
        speaker_id, frame, gain = wire.unpack_down(data)
        if self._mixer is not None and speaker_id not in self._mutes:
            self._mixer.push(speaker_id, frame, gain / wire.FULL_GAIN)

    def send(self) -> None:
        session = self._session
        now = int((session.now - self._began_at) / FRAME_S + 1e-6)
        frames = self._capture.take_due(now) if self._capture else []
        if not (session.connected and session.player_ids) or session.is_spectator:
            return
        if self._mutes_changed:
            self._mutes_changed = False
            session.send(wire.MUTES.name, wire.pack_mutes(self._mutes))
        if self._capture is not None and session.channels is not None:
            unsent: Any = session.channels.named[wire.AUDIO.name]
            unsent.keep_newest(MAX_UNSENT_FRAMES)
        for frame, route in frames:
            session.send(wire.AUDIO.name, wire.pack_up(frame, route))
        self._sent += len(frames)

    def stats(self) -> dict[str, Any]:
        if self._mixer is None:
            return {"sent": self._sent}
        return {"sent": self._sent, "buffer_ms": self._mixer.depth_frames * FRAME_S * 1000, **self._mixer.counts}


def _id_of(player: Any) -> int:
    player_id = getattr(player, "id", player)
    if type(player_id) is not int or not 0 <= player_id < 2**56:
        raise ConfigError(f"expected a player or a player's id, not {player!r}")
    return player_id
