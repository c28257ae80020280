"""Voice in many matches."""

import numpy as np
import pytest

import tickwire as tw
from tests.matches.tour import Tour
from tests.voice.kit import level_at, tone
from tickwire.voice import SAMPLE_RATE, Voice

BLOCK = SAMPLE_RATE // 60


class Chat(tw.Game, services=[Voice()]):
    pass


def hearers(sim, speaker=None):
    """Those who hear a tone within the next second and a half. `speaker` says it first."""
    heard = {client: [] for client in sim.clients}
    if speaker is not None:
        speaker.service(Voice).speak(tone(440, 0.6))
    for _ in range(90):
        sim.run(1 / 60)
        for client, blocks in heard.items():
            blocks.append(client.service(Voice).listen(BLOCK))
    return {client for client, blocks in heard.items() if level_at(np.concatenate(blocks), 440) > 0.05}


def test_only_the_players_of_the_same_match_hear_through_moves_and_a_restart():
    sim = Tour(Chat)
    for stage in sim.stages():
        for speaker in sim.players:
            assert hearers(sim, speaker) == set(sim.mates(speaker)) - {sim.max}, stage
        assert hearers(sim, sim.max) == set(), stage


def test_a_spectator_is_not_heard_even_if_its_program_sends(monkeypatch):
    sim = Tour(Chat)
    monkeypatch.setattr(type(sim.max.session), "is_spectator", False)
    assert hearers(sim, sim.max) == set()
    assert sim.max.stats.services["voice"]["sent"] > 0


@pytest.mark.parametrize("seed", range(2))
def test_what_was_said_to_the_old_match_is_not_heard_in_the_new_one(seed):
    sim = Tour(Chat, seed)
    hearers(sim)
    sim.ada.service(Voice).speak(tone(440, 10)), sim.bob.service(Voice).speak(tone(440, 10))
    sim.run(0.5)
    sim.move([sim.ada], sim.young, lambda: sim.ada.service(Voice).speak(tone(440, 0.1)))
    assert hearers(sim) <= {sim.bob}


def test_a_mute_does_not_pass_to_whoever_has_the_same_id_in_the_next_match():
    sim = Tour(Chat)
    assert sim.bob.player.id == sim.dan.player.id
    sim.ada.service(Voice).mute(sim.bob.player)
    sim.old.game.service(Voice).mute(sim.player(sim.bob))
    sim.move([sim.ada], sim.young)
    assert hearers(sim, sim.dan) == {sim.ada, sim.cat}


def test_a_silent_match_sleeps_and_loses_no_frame_of_the_next_word_on_a_link_that_has_slowed():
    sim = Tour(Chat)
    sim.network = tw.Network(latency_ms=10)
    hearers(sim, sim.ada)
    sim.run(until=sim.is_asleep, seconds=5)
    sim.network = tw.Network(latency_ms=150)
    sim.run(60)
    before = sim.old.game.service(Voice).stats()["no_room"]
    assert sim.is_asleep() and hearers(sim, sim.ada) == {sim.bob}
    assert sim.old.game.service(Voice).stats()["no_room"] == before
    sim.run(until=sim.is_asleep, seconds=5)
