"""No test machine has a sound card, so the streams are stand-ins."""

import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

import tickwire as tw
from tests.voice.kit import Party, level_at, tone
from tickwire.voice import AudioDevice, Voice


class PortAudioError(Exception):
    pass


class Card:
    """It moves `block` samples at a time, between buffers of `size` and the air. The defaults are as on macOS."""

    def __init__(self, party):
        self.party, self.streams, self.played = party, [], []
        self.size, self.block, self.starts_full = 8192, 512, True
        self.fault = None
        self.samples = 0
        party.sim.each_frame.append(self.run)

    def run(self):
        for _ in range((self.samples + 800) // self.block - self.samples // self.block):
            for stream in self.streams:
                if stream.active and not stream.is_dead:
                    stream.move(self.block)
        self.samples += 800

    def unplug(self, fault):
        self.fault = fault
        for stream in self.streams:
            stream.is_dead = True


class Stream:
    def __init__(self, card, samplerate, channels, dtype, latency, device):
        assert (samplerate, channels, dtype) == (48_000, 1, "float32")
        if device == "broken" or card.fault:
            raise PortAudioError("no such device")
        self.card, self.active, self.is_dead = card, False, False
        self.waiting = tone(0, 1)[: card.size * (card.starts_full and isinstance(self, Output))]
        card.streams.append(self)

    def start(self):
        self.active = True

    def close(self):
        self.active = False

    def held(self):
        if self.is_dead and self.card.fault == "error":
            raise PortAudioError("unanticipated host error")
        return len(self.waiting)


class Input(Stream):
    position = 0
    read_available = property(Stream.held)

    def move(self, count):
        heard = 0.3 * np.sin(2 * np.pi * 440 * np.arange(self.position, self.position + count) / 48_000)
        self.waiting, self.position = np.concatenate([self.waiting, heard])[: self.card.size], self.position + count

    def read(self, count):
        block, self.waiting = self.waiting[:count], self.waiting[count:]
        return block[:, None], False


class Output(Stream):
    underruns = 0

    @property
    def write_available(self):
        return self.card.size - self.held()

    def move(self, count):
        self.underruns += len(self.waiting) < count
        self.card.played.append(np.pad(self.waiting[:count], (0, max(count - len(self.waiting), 0))))
        self.waiting = self.waiting[count:]

    def write(self, block):
        assert len(block) <= self.write_available, "this would block"
        self.waiting = np.concatenate([self.waiting, block])


@pytest.fixture
def card(monkeypatch):
    card = Card(Party(Voice(), "ada", "bo"))
    streams = {"InputStream": partial(Input, card), "OutputStream": partial(Output, card)}
    monkeypatch.setitem(sys.modules, "sounddevice", SimpleNamespace(**streams, PortAudioError=PortAudioError))
    return card


def plug_in(card):
    """Ada's microphone and Bo's speaker."""
    party = card.party
    devices = AudioDevice(party.voice("ada"), speaker=False), AudioDevice(party.voice("bo"), microphone=False)
    party.sim.each_frame += [device.update for device in devices]
    return devices


def level_in(card, seconds):
    card.played.clear()
    card.party.sim.run(seconds)
    return level_at(np.concatenate(card.played), 440)


def test_one_players_microphone_reaches_anothers_speaker(card):
    ada, bo = plug_in(card)
    with ada, bo:
        assert level_in(card, 1) == pytest.approx(0.3, abs=0.03)
    card.party.sim.run(3)
    assert [stream.active for stream in card.streams] == [False, False]


@pytest.mark.parametrize(
    ("size", "block", "starts_full"), [(8192, 512, True), (16_384, 2048, True), (3600, 720, False), (2048, 256, False)]
)
def test_the_speaker_holds_no_more_than_its_latency_and_never_runs_dry(card, size, block, starts_full):
    card.size, card.block, card.starts_full = size, block, starts_full
    devices = plug_in(card)
    card.party.sim.run(0.7)
    speaker, held = card.streams[1], []
    speaker.underruns = 0
    card.party.sim.each_frame.append(lambda: held.append(speaker.held()))
    card.party.sim.run(3)
    assert max(held) <= 0.06 * 48_000 and not speaker.underruns
    assert len(card.streams) == 2 and not any(device.lost for device in devices)


@pytest.mark.parametrize("fault", ["error", "silence"])
def test_an_unplugged_headset_is_reported_once_and_used_again_when_it_is_back(card, fault, caplog):
    ada, bo = plug_in(card)
    card.party.sim.run(1)
    card.unplug(fault)
    card.party.sim.run(7)
    assert (ada.lost, bo.lost) == ({"microphone"}, {"speaker"}) and not card.party.voice("ada").speaking
    assert caplog.text.count("is lost") == 2 and not any(stream.active for stream in card.streams)
    card.fault = None
    assert level_in(card, 3) == pytest.approx(0.3, abs=0.03) and not ada.lost | bo.lost


def test_a_microphone_may_outlast_its_client(card):
    plug_in(card)
    card.party.clients["ada"].close()
    card.party.sim.run(1)
    assert not card.party.voice("ada").speaking


def test_a_latency_in_milliseconds_is_refused(card):
    with pytest.raises(tw.ConfigError, match="in seconds"):
        AudioDevice(card.party.voice("ada"), latency_s=60)


def test_a_speaker_that_fails_to_open_releases_the_microphone(card):
    with pytest.raises(tw.ConfigError, match=r"cannot open the speaker \(no such device\)"):
        AudioDevice(Party(Voice(), "ada").voice("ada"), speaker="broken")
    assert [stream.active for stream in card.streams] == [False]


def test_the_real_library_names_a_device_that_does_not_exist():
    with pytest.raises(tw.ConfigError, match=r"cannot open the microphone .*no such microphone"):
        AudioDevice(Party(Voice(), "ada").voice("ada"), microphone="no such microphone")


def test_a_missing_extra_gets_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", None)
    with pytest.raises(tw.MissingDependencyError, match=r"pip install 'tickwire\[voice\]'"):
        AudioDevice(Party(Voice(), "ada").voice("ada"))
