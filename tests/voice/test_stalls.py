"""Live speech is soon live again after a stall, wherever that was. A recording is played whole."""

import numpy as np
import pytest

import tickwire as tw
from tests.protocol.weak_links import trace
from tests.voice.kit import Party, level_at, tone
from tests.voice.live import Call
from tickwire.voice import FRAME_SAMPLES, SAMPLE_RATE, Mic, Voice

NETWORK = tw.Network(latency_ms=30, jitter_ms=5)
LIVE_S = 0.3


@pytest.fixture
def call():
    call = Call(Voice(), 2, NETWORK)
    call.callers[1].speaks = False
    assert call.delays_s(*call.callers, 1.5)[-25:].max() < 0.2
    return call


@pytest.mark.parametrize("stall_s", [0.25, 0.45, 3])
@pytest.mark.parametrize(
    ("who", "kept_frames"), [(0, 1000), (0, 10), (1, 0)], ids=["speaker", "small card", "listener"]
)
def test_speech_is_live_a_second_and_a_half_after_a_program_stalls(call, who, kept_frames, stall_s):
    call.callers[who].kept_frames = kept_frames
    for _ in range(2):
        call.stall(call.callers[who], stall_s)
        delays_s = call.delays_s(*call.callers, stall_s + 2)
        assert delays_s[-25:].max() < LIVE_S
        assert (delays_s[np.isfinite(delays_s)] > 0.7).sum() <= 5  # The jitter buffer's few frames may come out first.


def test_a_backlog_from_the_sound_card_alone_is_shed(call):
    call.callers[0].dumb_until = call.sim.now + 3
    assert call.delays_s(*call.callers, 5.5)[-25:].max() < LIVE_S


def test_a_listener_who_only_stops_listening_comes_back_to_live_speech(call):
    call.callers[1].deaf_until = call.sim.now + 0.4
    assert call.delays_s(*call.callers, 1)[-25:].max() < LIVE_S


@pytest.mark.parametrize("direction", ["up_trace", "down_trace"])
@pytest.mark.parametrize("who", [0, 1])
def test_speech_is_live_again_after_a_gap_in_a_link(call, who, direction):
    call.callers[who].client.network = NETWORK.replace(**{direction: trace((0.1, 1e6), (3, 0))})
    assert call.delays_s(*call.callers, 5.6)[-25:].max() < LIVE_S


def test_after_a_stall_the_server_forwards_only_the_newest_frames(call, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(call.sim.server, "update", lambda: 0)
        call.delays_s(*call.callers, 3)
    assert call.delays_s(*call.callers, 2)[-25:].max() < LIVE_S
    counts = call.sim.server.stats.services["voice"]
    assert counts["stale"] > 0 == counts["over_rate"]


def test_speech_that_an_uplink_cannot_carry_does_not_queue(call):
    call.callers[0].client.network = NETWORK.replace(up_trace=trace((20, 4000)))
    delays_s = call.delays_s(*call.callers, 10)[-250:]
    assert np.median(delays_s[np.isfinite(delays_s)]) < 0.8


def test_a_fast_sound_card_builds_up_no_delay():
    party = Party(Voice(), "ada", "bo")
    for _ in range(600):
        party.voice("ada").speak(tone(440, 1.04 / 60))
        party.sim.run(1 / 60)
    party.sim.run(0.4)
    assert not party.voice("ada").speaking


@pytest.mark.parametrize("block_samples", [FRAME_SAMPLES, 4800, 4 * SAMPLE_RATE])
def test_a_recording_that_comes_faster_than_the_clock_is_sent_whole(block_samples):
    party = Party(Voice(), "ada", "bo")
    for block in tone(440, 4).reshape(-1, block_samples):
        party.voice("ada").speak(block)
        party.sim.run(1 / 60)
    party.sim.freeze(party.clients["ada"], 0.5)
    party.sim.run(5)
    assert party.voice("ada").stats()["sent"] == 201


def test_a_recording_that_took_long_to_make_is_sent_whole():
    party = Party(Voice(), "ada", "bo")
    party.sim.freeze(party.clients["ada"], 2)
    party.sim.run(1.99)
    party.voice("ada").speak(tone(440, 1))
    party.sim.run(2)
    assert party.voice("ada").stats()["sent"] == 51


def test_a_recording_amid_live_speech_is_played_whole_and_leaves_no_delay(call):
    ada, bo = call.callers
    ada.voice.speak(tone(400, 3))
    delays_s = call.delays_s(ada, bo, 5.5)
    assert (np.diff(delays_s[:170]).round(3) == 0.02).sum() > 145 and delays_s[-25:].max() < LIVE_S


def test_a_recording_keeps_its_pauses():
    party = Party(Voice(), "ada", "bo")
    party.voice("ada").speak(np.concatenate([tone(440, 0.2), tone(440, 1.3, level=0), tone(1000, 0.2)]))
    heard = party.talk({"ada": tone(0, 0)}, after_s=2)["bo"]
    assert level_at(heard[:72_000], 1000) < 0.01 and level_at(heard[72_000:], 1000) > 0.2


@pytest.mark.parametrize("bitrate", [8_000, 12_000, 32_000, 64_000])
def test_the_servers_allowance_never_cuts_an_honest_speaker(bitrate):
    party, rng = Party(Voice(bitrate=bitrate), "ada", "bo"), np.random.default_rng(0)
    party.voice("ada").mic = Mic.OPEN
    party.voice("ada").speak(np.concatenate([rng.uniform(-1, 1, 3 * SAMPLE_RATE), tone(3000, 3, level=1)]))
    party.sim.run(6.5)
    assert party.sim.server.stats.services["voice"]["forwarded"] == 301
