"""No test machine has a sound card, so the streams are stand-ins."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import tickwire as tw
from tests.voice.kit import Party, level_at, tone
from tickwire.voice import AudioDevice, Voice


class Stream:
    read_available = write_available = 800

    def __init__(self, samplerate, channels, dtype, latency, device):
        assert (samplerate, channels, dtype) == (48_000, 1, "float32")
        if device == "broken":
            raise OSError("no such device")
        self.source, self.written, self.active = tone(440, 2)[:, None], [], False
        self.opened.append(self)

    def start(self):
        self.active = True

    def close(self):
        self.active = False

    def read(self, count):
        block, self.source = self.source[:count], self.source[count:]
        return block, False

    def write(self, block):
        self.written.append(block)


@pytest.fixture
def streams(monkeypatch):
    module = SimpleNamespace(InputStream=Stream, OutputStream=Stream, PortAudioError=OSError)
    monkeypatch.setitem(sys.modules, "sounddevice", module)
    monkeypatch.setattr(Stream, "opened", [], raising=False)
    return Stream.opened


def test_one_players_microphone_reaches_anothers_speaker(streams):
    party = Party(Voice(), "ada", "bo")
    with AudioDevice(party.voice("ada"), speaker=False) as ada, AudioDevice(party.voice("bo"), microphone=False) as bo:
        party.sim.each_frame += [ada.update, bo.update]
        party.sim.run(1)
    assert level_at(np.concatenate(streams[1].written), 440) == pytest.approx(0.3, abs=0.03)
    assert [stream.active for stream in streams] == [False, False]


def test_a_speaker_that_fails_to_open_releases_the_microphone(streams):
    with pytest.raises(tw.ConfigError, match=r"cannot open the speaker \(no such device\)"):
        AudioDevice(Party(Voice(), "ada").voice("ada"), speaker="broken")
    assert [stream.active for stream in streams] == [False]


def test_the_real_library_names_a_device_that_does_not_exist():
    with pytest.raises(tw.ConfigError, match=r"cannot open the microphone .*no such microphone"):
        AudioDevice(Party(Voice(), "ada").voice("ada"), microphone="no such microphone")


def test_a_missing_extra_gets_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    with pytest.raises(tw.MissingDependencyError, match=r"pip install 'tickwire\[voice\]'"):
        AudioDevice(Party(Voice(), "ada").voice("ada"))
