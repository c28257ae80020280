"""Opus in 20 ms frames, as NumPy arrays. Only clients load it."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwire.errors import MissingDependencyError

SAMPLE_RATE = 48_000
FRAME_S = 0.02
FRAME_SAMPLES = 960
EXPECTED_LOSS_PERCENT = 6
"""Above 5, Opus always finds room for the copy of the previous frame. Much more costs the frames that do arrive."""
FULL_BAND_BITRATE = 48_000
"""Below this the bits go to the first 8 kHz, which is all that the copy covers."""

Samples = NDArray[np.float32]


def silence(count: int = FRAME_SAMPLES) -> Samples:
    return np.zeros(count, np.float32)


def load_opus() -> Any:
    try:
        import opuslib_next
    except ImportError:
        raise MissingDependencyError("voice needs its extra: pip install 'tickwire[voice]'") from None
    except Exception:  # The binding raises a bare Exception when it finds no library.
        command = {"darwin": "brew install opus", "win32": "conda install libopus"}.get(
            sys.platform, "sudo apt install libopus0"
        )
        raise MissingDependencyError(f"voice needs the Opus library: {command}") from None
    return opuslib_next


class Encoder:
    def __init__(self, bitrate: int, fec: bool) -> None:
        opus = load_opus()
        self._encoder = opus.Encoder(SAMPLE_RATE, 1, "voip")
        self._encoder.bitrate = bitrate
        self._encoder.signal = opus.SIGNAL_VOICE
        self._encoder.complexity = 5
        if bitrate < FULL_BAND_BITRATE:
            self._encoder.max_bandwidth = opus.BANDWIDTH_WIDEBAND
        self._encoder.inband_fec = int(fec)
        self._encoder.packet_loss_perc = EXPECTED_LOSS_PERCENT if fec else 0

    def forget(self) -> None:
        """A packet holds a rough copy of the frame before it, and the end of that frame. The next one will not."""
        self._encoder.reset_state()

    def encode(self, frame: Samples) -> bytes:
        return bytes(self._encoder.encode_float(frame.tobytes(), FRAME_SAMPLES))


class Decoder:
    """Its packets come from other players, unread by the server, so one that is not a 20 ms frame counts as lost."""

    def __init__(self) -> None:
        opus = load_opus()
        self._decoder = opus.Decoder(SAMPLE_RATE, 1)
        self._error = opus.OpusError

    def decode(self, packet: bytes, previous: bool = False) -> Samples:
        """The packet's frame, or its rough copy of the `previous` one."""
        try:
            frame = np.frombuffer(self._decoder.decode_float(packet, FRAME_SAMPLES, previous), np.float32)
        except self._error:
            return self.conceal()
        return np.clip(frame, -1, 1) if len(frame) == FRAME_SAMPLES else self.conceal()

    def conceal(self) -> Samples:
        """A guess at the next frame. Repeated guesses fade out."""
        return np.clip(np.frombuffer(self._decoder.decode_float(b"", FRAME_SAMPLES), np.float32), -1, 1)
