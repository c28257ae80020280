"""Joins voice to the sound card, through sounddevice."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from typing import Any, Self

from tickwire.errors import ConfigError, MissingDependencyError
from tickwire.voice.client import VoiceClient
from tickwire.voice.opus import SAMPLE_RATE

MAX_BLOCK_SAMPLES = SAMPLE_RATE // 5
"""After a stall, older audio from the microphone is dropped, or everything said later would be late too."""


class AudioDevice:
    """A microphone and a loudspeaker. It starts no thread: call `update` once a frame, before `client.update()`."""

    def __init__(
        self,
        voice: VoiceClient,
        microphone: int | str | bool = True,
        speaker: int | str | bool = True,
        latency_s: float = 0.06,
    ) -> None:
        """A device is True for the system's default, False for none, or a number or name from `python -m sounddevice`.

        `latency_s` must be longer than the game's frames, or the sound breaks up.
        """
        self._voice = voice
        voice.listen(0)  # A missing Opus is reported here rather than in the game's loop.
        sounddevice = _load_sounddevice()
        with ExitStack() as streams:

            def start(kind: Any, what: str, device: int | str | bool) -> Any:
                if device is False:
                    return None
                try:
                    chosen = None if device is True else device
                    stream = kind(samplerate=SAMPLE_RATE, channels=1, dtype="float32", latency=latency_s, device=chosen)
                    streams.callback(stream.close)
                    stream.start()
                except (sounddevice.PortAudioError, ValueError) as error:
                    advice = f"`python -m sounddevice` lists the devices, and {what}=False does without"
                    raise ConfigError(f"cannot open the {what} ({error}); {advice}") from None
                return stream

            self._input = start(sounddevice.InputStream, "microphone", microphone)
            self._output = start(sounddevice.OutputStream, "speaker", speaker)
            self._streams = streams.pop_all()

    def update(self) -> None:
        """Move what the sound card has, and what it has room for. It never waits."""
        if self._input is not None and (count := self._input.read_available) > 0:
            self._voice.speak(self._input.read(count)[0][-MAX_BLOCK_SAMPLES:])
        if self._output is not None and (count := self._output.write_available) > 0:
            self._output.write(self._voice.listen(min(count, MAX_BLOCK_SAMPLES)))

    def close(self) -> None:
        self._input = self._output = None
        self._streams.close()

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
