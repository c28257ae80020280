import subprocess
import sys

import numpy as np
import pytest

import tickwire as tw
from tests.voice.kit import Party, level_at, tone
from tickwire.voice import SAMPLE_RATE, Mic, Voice, everyone, team, wire, within


def test_everyone_hears_a_speaker_but_the_speaker():
    assert Party(Voice(), "ada", "bo", "cy").levels("ada") == {"ada": 0, "bo": 1, "cy": 1}


def test_voices_are_mixed_or_given_apart():
    party = Party(Voice(), "ada", "bo", "cy")
    heard = party.talk({"ada": tone(440, 0.5), "bo": tone(1000, 0.5)})["cy"]
    assert [level_at(heard, hertz) for hertz in (440, 1000)] == pytest.approx([0.3, 0.3], abs=0.06)
    party.talk({"bo": tone(1000, 0.5)}, after_s=0)
    bo = party.players["bo"].id
    assert party.voice("cy").listen_apart(480).keys() == party.voice("cy").speakers == {bo}


def test_a_speaker_chooses_between_the_team_and_all():
    party = Party(Voice(to={"team": team, "all": everyone}), "ada", "bo", "cy")
    party.players["ada"].groups = party.players["bo"].groups = {"red"}
    party.players["cy"].groups = {"blue"}
    assert party.hearers("ada") == {"bo"}
    party.voice("ada").speak(tone(440, 0.5))
    party.voice("ada").to = "all"  # What was said to the team and is still waiting stays with the team.
    heard = party.talk({"ada": tone(1000, 0.5)}, after_s=1.2)
    assert level_at(heard["cy"], 440) < 0.02 and level_at(heard["cy"], 1000) > 0.2 < level_at(heard["bo"], 440)


def test_distance_fades_a_voice_and_then_keeps_it_off_the_wire():
    party = Party(Voice(to=within(20, full_within=10)), "ada", "near", "mid", "far")
    for name, x in (("near", 9), ("mid", 15), ("far", 21)):
        party.players[name].pawn.position = x, 0
    assert party.levels("ada") == {"ada": 0, "near": 1, "mid": 0.5, "far": 0}
    assert party.voice("far").stats()["played"] == 0


def test_a_listener_mutes_a_speaker_and_the_server_stops_sending():
    party = Party(Voice(), "ada", "bo")
    party.voice("bo").mute(party.players["ada"].id)
    party.sim.run(0.1)
    assert party.hearers("ada") == set()
    assert party.sim.server.stats.services["voice"]["forwarded"] == 0
    party.voice("bo").unmute(party.clients["ada"].player)
    assert party.hearers("ada") == {"bo"}


def test_the_server_mutes_for_one_listener_or_for_all():
    party = Party(Voice(), "ada", "bo", "cy")
    voice, ada = party.sim.game.service(Voice), party.players["ada"]
    voice.mute(ada, party.players["bo"])
    assert party.hearers("ada") == {"cy"}
    voice.mute(ada)
    assert party.hearers("ada") == set()
    voice.unmute(ada)
    assert party.hearers("ada") == {"cy"}


def test_push_to_talk_sends_only_while_it_is_held():
    party = Party(Voice(), "ada", "bo")
    party.voice("ada").mic = Mic.OFF
    assert party.hearers("ada") == set() and party.voice("ada").stats()["sent"] == 0
    party.voice("ada").mic = Mic.OPEN
    party.voice("ada").speak(tone(440, 5))
    party.talk({"ada": tone(440, 0)}, after_s=0.5)
    assert party.voice("ada").speaking
    party.voice("ada").mic = Mic.OFF
    assert not party.talk({"ada": tone(440, 1)})["bo"][SAMPLE_RATE // 2 :].any()


def test_voice_activation_sends_words_whole_and_no_silence():
    party = Party(Voice(), "ada", "bo")
    hum = tone(100, 2, level=0.002)
    heard = party.talk({"ada": np.concatenate([hum, tone(440, 0.5), hum])})["bo"]
    assert (np.abs(heard).reshape(-1, 160).max(axis=1) > 0.15).sum() / 300 == pytest.approx(0.5, abs=0.03)
    assert 25 < party.voice("ada").stats()["sent"] < 50 and not party.voice("ada").speaking


def test_a_listener_hears_only_the_first_few_speakers():
    party = Party(Voice(max_speakers=2), "a", "b", "c", "ear")
    late = np.concatenate([tone(0, 0.2), tone(2000, 0.4)])
    heard = party.talk({"a": tone(440, 0.6), "b": tone(1000, 0.6), "c": late})["ear"]
    assert [level_at(heard, hertz) > 0.1 for hertz in (440, 1000, 2000)] == [True, True, False]


def test_a_flood_is_cut_to_the_rate_of_speech():
    party = Party(Voice(), "ada", "bo")
    for number in range(2400):
        party.clients["ada"].session.send("voice", wire.pack_up(wire.Frame(number, False, b"x" * 20), 0))
        if number % 20 == 19:
            party.sim.run(1 / 60)
    counts = party.sim.server.stats.services["voice"]
    assert counts["forwarded"] <= 50 * (1 + 1.5 * 2) and counts["over_rate"] > 1000


@pytest.mark.parametrize(
    ("channel", "data"),
    [("voice", b""), ("voice", b"\0\x09x"), ("voice", b"\0\0" + b"x" * 501), ("voice.mutes", b"\1" * 1025)],
    ids=["empty", "no such audience", "too long", "too many mutes"],
)
def test_a_malformed_message_closes_only_its_sender(channel, data):
    party = Party(Voice(), "ada", "bo", "eve")
    party.clients["eve"].session.send(channel, data)
    party.sim.run(0.5)
    assert "protocol error" in party.clients.pop("eve").reason
    assert party.hearers("ada") == {"bo"}


def test_voice_goes_on_after_an_outage_with_the_mutes_kept():
    party = Party(Voice(), "ada", "bo", "cy")
    party.voice("cy").mute(party.players["ada"])
    party.sim.network = tw.Network(loss=1.0)
    party.talk({"ada": tone(440, 0.2)}, after_s=11)
    party.sim.network = tw.Network()
    party.sim.run(until=lambda: all(client.connected for client in party.clients.values()))
    assert party.hearers("ada") == {"bo"}


def test_int16_and_stereo_are_taken_and_wrong_audio_is_named():
    party = Party(Voice(), "ada", "bo")
    stereo = (np.stack([tone(440, 0.4)] * 2, axis=1) * 32767).astype(np.int16)
    assert level_at(party.talk({"ada": stereo})["bo"], 440) == pytest.approx(0.3, abs=0.03)
    for audio, cause in (([1, 2], "int64"), (np.zeros((2, 960)), "shape"), ([np.nan], "not finite"), ([9e3], "scale")):
        with pytest.raises(tw.FieldError, match=cause):
            party.voice("ada").speak(audio)
    with pytest.raises(tw.LimitError, match="60 s"):
        party.voice("ada").speak(np.zeros(61 * SAMPLE_RATE))
    with pytest.raises(tw.ConfigError, match="no audience named 'spies'"):
        party.voice("ada").to = "spies"


@pytest.mark.parametrize("settings", [{"to": "team"}, {"to": {}}, {"bitrate": 32}, {"max_speakers": 0}])
def test_wrong_settings_are_named(settings):
    with pytest.raises(tw.DeclarationError, match=next(iter(settings))):
        Voice(**settings)


@pytest.mark.parametrize(
    ("hide", "advice"),
    [
        ("sys.modules['opuslib_next'] = None", "pip install 'tickwire[voice]'"),
        ("ctypes.util.find_library = lambda name: 'no-such-library'", "needs the Opus library: "),
    ],
)
def test_a_server_needs_no_opus_and_a_client_is_told_what_to_install(hide, advice):
    script = f"""
import ctypes.util, sys; {hide}
import tickwire as tw
from tickwire.testing import Simulation
from tickwire.voice import Voice, wire
class Chat(tw.Game, services=[Voice()]): ...
sim = Simulation(Chat())
ada, bo = sim.connect(), sim.connect()
ada.session.send("voice", wire.pack_up(wire.Frame(0, False, b"not even Opus"), 0))
sim.run(0.1)
assert sim.server.stats.services["voice"]["forwarded"] == 1
try:
    bo.service(Voice).listen(1)
except tw.MissingDependencyError as error:
    print(error)
"""
    (line,) = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert advice in line
