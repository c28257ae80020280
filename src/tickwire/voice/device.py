"""Joins voice to the sound card, through sounddevice."""

from __future__ import annotations

import math
import sys
from contextlib import suppress
from typing import Any, Self

from tickwire.errors import ConfigError, LimitError, MissingDependencyError
from tickwire.logs import get_logger
from tickwire.voice.client import VoiceClient
from tickwire.voice.opus import SAMPLE_RATE

MAX_BLOCK_SAMPLES = SAMPLE_RATE // 5
"""After a stall, older audio from the microphone is dropped, or everything said later would be late too."""
RETRY_S = 2.0
"""A device that has moved no audio for this long is opened again. Some systems report an unplugged one no other way."""
_log = get_logger("tickwire.voice")


class _Port:
    """One direction of the sound card, which may fail and come back. Its clock is the client's."""

    name = stream_class = ""

    def __init__(self, voice: VoiceClient, device: int | str | bool, latency_s: float) -> None:
        self._voice, self._latency_s, self._device = voice, latency_s, None if device is True else device
        self._sounddevice = _load_sounddevice()
        self._errors = (self._sounddevice.PortAudioError, ValueError)
        self._stream: Any = None
        self._worked_at: float | None = None
        self.is_lost = False
        try:
            self._open()
        except self._errors as error:
            self.close()
            advice = f"`python -m sounddevice` lists the devices, and {self.name}=False does without"
            raise ConfigError(f"cannot open the {self.name} ({error}); {advice}") from None

    def _open(self) -> None:
        self._stream = getattr(self._sounddevice, self.stream_class)(
            samplerate=SAMPLE_RATE, channels=1, dtype="float32", latency=self._latency_s, device=self._device
        )
        self._stream.start()

    def _move(self, now: float) -> bool:
        """Return whether the device showed any life."""
        raise NotImplementedError

    def update(self, now: float) -> None:
        if self._worked_at is None:
            self._worked_at = now
        try:
            if self._stream is not None and self._move(now):
                self._worked_at, self.is_lost = now, False
            elif now - self._worked_at >= RETRY_S:
                self._lose("it has stopped", now)
                self._open()
        except self._errors as error:
            self._lose(str(error), now)

    def _lose(self, cause: str, now: float) -> None:
        if not self.is_lost:
            _log.warning("the %s is lost (%s); it is tried again every %g s", self.name, cause, RETRY_S)
        self._worked_at, self.is_lost = now, True
        self.close()

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            with suppress(*self._errors):
                stream.close()


class _Microphone(_Port):
    name, stream_class = "microphone", "InputStream"

    def _move(self, now: float) -> bool:
        count: int = self._stream.read_available
        if count > 0:
            with suppress(LimitError):  # The client has not been updated for a minute, so nobody is listening.
                self._voice.speak(self._stream.read(count)[0][-MAX_BLOCK_SAMPLES:])
        return count > 0


class _Speaker(_Port):
    """Keeps `latency_s` of sound waiting, however much more would fit.

    PortAudio tells only the free room. On macOS its buffer holds at least twice the latency, rounded up to a power of
    two, and starts full of silence. So a new stream is first left to run empty, which shows the buffer's size.
    """

    name, stream_class = "speaker", "OutputStream"

    def _open(self) -> None:
        self._size, self._is_measured = 0, False
        self._unchanged_since = math.inf
        super()._open()

    def _move(self, now: float) -> bool:
        room: int = self._stream.write_available
        if not self._is_measured:
            self._unchanged_since = min(self._unchanged_since, now) if 0 < room <= self._size else math.inf
            self._is_measured = now - self._unchanged_since > 1.5 * self._latency_s
        self._size = max(self._size, room)
        count = min(round(self._latency_s * SAMPLE_RATE) - (self._size - room), room)
        if self._is_measured and count > 0:
            self._stream.write(self._voice.listen(count))
        return count > 0 and room > 0


class AudioDevice:
    """A microphone and a loudspeaker. It starts no thread: call `update` once a frame, before `client.update()`.

    If a device fails, the game goes on. The device is listed in `lost`, a warning is logged, and it is tried again
    every 2 s. PortAudio lists the devices once, when it is loaded, so one that is first plugged in later may need a
    restart.

    Args:
        microphone: True for the system's default, False for none, or a number or name from `python -m sounddevice`.
        speaker: The same.
        latency_s: How much sound waits in the speaker. If a frame of the game is longer, the sound breaks up.
    """

    def __init__(
        self,
        voice: VoiceClient,
        microphone: int | str | bool = True,
        speaker: int | str | bool = True,
        latency_s: float = 0.06,
    ) -> None:
        if not isinstance(voice, VoiceClient):
            raise ConfigError(f"AudioDevice takes client.service(Voice), not {voice!r}")
        if not isinstance(latency_s, (int, float)) or not 0 < latency_s <= 1:
            raise ConfigError(f"latency_s is in seconds, above 0 and at most 1, not {latency_s!r}")
        self._voice = voice
        voice.listen(0)  # A missing Opus is reported here rather than in the game's loop.
        self._ports: list[_Port] = []
        try:
            for port, device in (_Microphone, microphone), (_Speaker, speaker):
                if device is not False:
                    self._ports.append(port(voice, device, latency_s))
        except BaseException:
            self.close()
            raise

    @property
    def lost(self) -> set[str]:
        """Which of "microphone" and "speaker" have stopped working, as when a headset is unplugged."""
        return {port.name for port in self._ports if port.is_lost}

    def update(self) -> None:
        """Move what the microphone has heard, and what the speaker needs. A device that fails is tried again."""
        for port in self._ports:
            port.update(self._voice._session.now)

    def close(self) -> None:
        while self._ports:
            self._ports.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _load_sounddevice() -> Any:
    try:
        import sounddevice
    except ImportError:
        raise MissingDependencyError("voice needs its extra: pip install 'tickwire[voice]'") from None
    except OSError:
        command = "brew install portaudio" if sys.platform == "darwin" else "sudo apt install libportaudio2"
        raise MissingDependencyError(f"AudioDevice needs the PortAudio library: {command}") from None
    return sounddevice
