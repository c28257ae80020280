"""Real speech, from one client to another through a server, over a bad network."""

import numpy as np
import pytest

import tickwire as tw
from tests.voice.kit import Party, distance_db, gaps, speech, trimmed
from tickwire.voice import SAMPLE_RATE, Mic, Voice

BAD = tw.Network(latency_ms=40, jitter_ms=30, loss=0.05)


def heard_over(network, seed, **settings):
    party = Party(Voice(**settings), "ada", "bo", seed=seed, network=network)
    party.voice("ada").mic = Mic.OPEN
    heard = party.talk({"ada": speech()}, after_s=0)["bo"]
    party.voice("ada").mic = Mic.OFF
    return np.concatenate([heard, party.talk({"ada": speech()[:0]})["bo"]]), party.voice("bo").stats()


def test_speech_survives_loss_and_jitter_on_both_legs():
    original, distances_db = speech(), np.zeros(2)
    for seed in 1, 2:
        heard, counts = heard_over(BAD, seed)
        bare, _ = heard_over(BAD, seed, fec=False, conceal=False)
        assert len(trimmed(heard)) / SAMPLE_RATE == pytest.approx(len(trimmed(original)) / SAMPLE_RATE, rel=0.02)
        assert gaps(heard) == 0 and gaps(bare) > 20
        assert counts["recovered"] > 20
        distances_db += distance_db(original, heard), distance_db(original, bare)
    assert distances_db[0] < 0.75 * distances_db[1]  # In one run, it depends on which frames happen to be lost.


def test_a_network_that_turns_bad_in_the_middle_of_a_sentence_leaves_no_gap():
    party = Party(Voice(), "ada", "bo", seed=3)
    party.voice("ada").mic = Mic.OPEN
    party.sim.server.world.after(1, lambda: setattr(party.sim, "network", BAD))
    assert gaps(party.talk({"ada": speech()})["bo"]) == 0


def test_fec_helps_beyond_concealment():
    original = speech()
    assert distance_db(original, heard_over(BAD, 3)[0]) < distance_db(original, heard_over(BAD, 3, fec=False)[0])


def test_on_a_perfect_network_nothing_is_guessed_and_the_delay_is_short():
    heard, counts = heard_over(tw.Network(), 0)
    assert counts["recovered"] == counts["concealed"] == counts["late"] == 0
    start = np.argmax(np.abs(heard) > 0.05) - np.argmax(np.abs(speech()) > 0.05)
    assert start / SAMPLE_RATE < 0.15 and counts["buffer_ms"] <= 60
