import random
from collections import Counter

import numpy as np
import pytest

from tests.voice.kit import level_at, tone
from tickwire.voice import FRAME_SAMPLES
from tickwire.voice.jitter import JitterBuffer
from tickwire.voice.mixer import Mixer, mix
from tickwire.voice.opus import Encoder
from tickwire.voice.wire import Frame


@pytest.fixture(scope="module")
def packets():
    """Half a second of a tone and half a second of silence."""
    encoder = Encoder(32_000, fec=True)
    second = np.concatenate([tone(440, 0.5), tone(440, 0.5, level=0)])
    return [encoder.encode(frame) for frame in second.reshape(-1, FRAME_SAMPLES)]


class Ear:
    """A buffer that is pulled once a step, and frames that arrive at given steps."""

    def __init__(self, packets):
        self.packets, self.counts, self.step = packets, Counter(), 0
        self.buffer = JitterBuffer(True, True, self.counts)

    def run(self, arrivals, last=None):
        """`arrivals` are (step, number). Returns what each step played."""
        arrivals, heard = sorted(arrivals, reverse=True), []
        while arrivals:
            while arrivals and arrivals[-1][0] <= self.step:
                number = arrivals.pop()[1]
                self.buffer.push(Frame(number, number == last, self.packets[number % 50]))
            heard += self.wait(1)
        return heard

    def wait(self, steps):
        self.step += steps
        return [self.buffer.pull() for _ in range(steps)]


def test_the_buffer_grows_with_jitter_and_shrinks_when_it_is_over(packets):
    ear, rng = Ear(packets), random.Random(1)
    ear.run((n, n) for n in range(100))
    assert ear.buffer.depth_frames == 1
    ear.run((min(n + rng.randrange(8), 200), n) for n in range(100, 200))
    late = ear.counts["late"]
    ear.run((min(n + rng.randrange(8), 400), n) for n in range(200, 400))
    assert ear.buffer.depth_frames == 8
    assert ear.counts["late"] == late
    ear.run(((n, n) for n in range(400, 800)), last=799)
    assert ear.buffer.depth_frames == 1
    assert sum(frame is not None for frame in ear.wait(20)) <= 2


@pytest.mark.parametrize("rate", [0.99, 1.01])
def test_drift_between_sound_cards_costs_neither_words_nor_delay(packets, rate):
    ear = Ear(packets)
    ear.run(((int(n * rate), n) for n in range(1500)), last=1499)
    assert sum(frame is not None for frame in ear.wait(30)) <= 5
    assert ear.counts["played"] >= 1495


def test_duplicates_and_reordering_play_each_frame_once(packets):
    ear, straight = Ear(packets), Ear(packets)
    heard = ear.run([((n ^ 1) + copy, n) for n in range(20) for copy in (0, 1)], last=19) + ear.wait(9)
    expected = straight.run([(n, n) for n in range(20)], last=19) + straight.wait(9)
    assert np.array_equal([f for f in heard if f is not None], [f for f in expected if f is not None])


def test_one_lost_frame_is_rebuilt_from_the_next_and_a_run_is_concealed(packets):
    ear = Ear(packets)
    heard = ear.run([(n, n) for n in range(24) if n not in (8, 14, 15)], last=23) + ear.wait(9)
    assert (ear.counts["recovered"], ear.counts["concealed"]) == (2, 1)
    assert min(frame.std() for frame in heard[5:24]) > 0.05


def test_a_lost_ending_fades_out_and_stops(packets):
    ear = Ear(packets)
    ear.run((n, n) for n in range(20))
    assert ear.wait(20)[-5:] == [None] * 5


@pytest.mark.parametrize("restart_at", [0, 2**40])
def test_a_speaker_whose_numbers_jump_is_heard_again_at_once(packets, restart_at):
    ear = Ear(packets)
    ear.run(((n, 5000 + n) for n in range(20)), last=5019)
    ear.wait(10)
    ear.run(((30 + n, restart_at + n) for n in range(20)), last=restart_at + 19)
    ear.wait(10)
    assert ear.counts["played"] == 40


def test_a_listener_who_stops_listening_comes_back_to_the_present(packets):
    ear = Ear(packets)
    ear.run(((0, n) for n in range(2000)), last=1999)
    assert sum(frame is not None for frame in ear.wait(200)) <= 30


def test_garbage_from_another_player_is_harmless():
    rng, buffer = random.Random(2), JitterBuffer(True, True, Counter())
    heard = []
    for number in range(400):
        if rng.random() < 0.8:
            buffer.push(Frame(number, False, rng.randbytes(rng.randint(1, 200))))
        heard.append(buffer.pull())
    played = np.array([frame for frame in heard if frame is not None])
    assert played.shape[0] > 350 and played.shape[1] == FRAME_SAMPLES
    assert np.abs(played).max() <= 1


def test_block_sizes_do_not_change_the_sound(packets):
    def heard(sizes):
        mixer = Mixer(True, True)
        for number in range(10):
            mixer.push(1, Frame(number, False, packets[number]), 0.5)
        return np.concatenate([mix(mixer.read(size).values(), size) for size in sizes])

    assert np.array_equal(heard([14_400]), heard([1, 0, 959, 1600, 7, 11_833]))
    assert level_at(heard([14_400]), 440) == pytest.approx(0.15, rel=0.15)


def test_a_loud_mix_bends_rather_than_clips_and_a_soft_one_is_untouched():
    soft, loud = tone(440, 0.1), tone(440, 0.1, level=0.6)
    assert np.array_equal(mix([soft, soft], len(soft)), soft + soft)
    assert 0.95 < np.abs(mix([loud, loud], len(loud))).max() < 1
