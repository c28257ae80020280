"""Who must not hear a speaker, and what a listener must not learn."""

import numpy as np
import pytest

import tickwire as tw
from tests.arena import Ship
from tests.voice.kit import Party, level_at, tone
from tickwire.voice import Mic, Voice, everyone, team, team_among, wire, within
from tickwire.voice.opus import Decoder


def squads(audience, rooms=(), **groups):
    party = Party(Voice(to=audience), *groups)
    for room in rooms:
        party.sim.server.world.spawn(Ship()).net.room = room
    for name, names in groups.items():
        party.players[name].groups = names.split()
    return party


def test_a_room_does_not_make_enemies_teammates():
    party = squads(team, ["cellar"], ada="red cellar", bo="red cellar", cy="blue cellar", di="cellar")
    assert party.hearers("ada") == {"bo"}


@pytest.mark.parametrize(
    ("rooms", "ours", "theirs"),
    [
        ([], "red all", "blue all"),
        ([], "red party", "party"),
        (["red", "blue"], "red zone", "blue zone"),
        (["cellar"], "cellar", "cellar"),
    ],
)
def test_where_the_team_is_in_doubt_nobody_hears_and_the_game_is_told_once(rooms, ours, theirs):
    party = squads(team, rooms, ada=ours, cy=theirs)
    with pytest.raises(tw.ConfigError, match=rf"cannot tell .* since {{'{theirs.split()[-1]}'}} .*team_among"):
        party.hearers("ada")
    assert party.hearers("ada") == set() and party.sim.server.stats.failures == 1


def test_doubt_about_one_listener_does_not_silence_a_sure_teammate():
    party = squads(team, ada="red all", cy="blue all", bo="red all")
    with pytest.raises(tw.ConfigError):
        party.hearers("ada")
    assert party.hearers("ada") == {"bo"}


def test_named_teams_ignore_all_other_groups():
    groups = {"ada": "red all cellar party", "bo": "red all attic", "cy": "blue all cellar party", "di": "all"}
    assert squads(team_among(["red", "blue"]), ["cellar", "red"], **groups).hearers("ada") == {"bo"}
    with pytest.raises(tw.DeclarationError, match="names of all teams"):
        team_among("red")


@pytest.mark.parametrize("mover", ["ada", "bo"])
def test_a_change_of_sides_counts_from_the_next_frame(mover):
    party = squads(team, ada="red", bo="red")
    party.talk({"ada": tone(440, 0.25)}, after_s=0)
    before = party.sim.server.stats.services["voice"]["forwarded"]
    party.players[mover].groups = {"blue"}
    party.talk({"ada": tone(440, 0.25)})
    assert party.sim.server.stats.services["voice"]["forwarded"] == before > 0


def test_the_first_packet_to_everyone_holds_nothing_of_the_word_to_the_team(monkeypatch):
    party = squads({"team": team, "all": everyone}, ada="red", cy="blue")
    packets = []
    monkeypatch.setattr(party.voice("cy"), "on_message", lambda _, data: packets.append(wire.unpack_down(data)[1]))
    party.voice("ada").mic = Mic.OPEN
    party.voice("ada").speak(tone(440, 0.219))
    party.voice("ada").to = "all"
    party.voice("ada").speak(tone(440, 0.1, level=0))
    party.sim.run(0.5)
    decoder = Decoder()
    overheard = [decoder.decode(packets[0].packet, previous=True), decoder.decode(packets[0].packet)]
    assert np.abs(overheard).max() < 0.001


@pytest.mark.parametrize("hide", ["actor", "field"])
def test_the_volume_does_not_tell_how_far_away_a_hidden_speaker_is(hide):
    party = Party(Voice(to=within(20, full_within=5)), "ada", "near", "mid", "edge", "far")
    ship = party.players["ada"].pawn
    for name, x in (("near", 1), ("mid", 9), ("edge", 19), ("far", 21)):
        party.players[name].pawn.position = x, 0
        if hide == "actor":
            party.sim.server.world.hide(ship, party.players[name])
    if hide == "field":
        ship.set_when("position", tw.When.OWNER_ONLY)
    party.sim.run(ticks=1)
    assert party.levels("ada") == {"ada": 0, "near": 0.5, "mid": 0.5, "edge": 0.5, "far": 0}


def test_a_viewpoint_that_follows_a_hidden_pawn_is_as_secret_as_the_pawn():
    party = Party(Voice(to=within(20)), "ada", "sees", "blind")
    party.players["ada"].viewpoint = 0, 0
    for name in ("sees", "blind"):
        party.players[name].pawn.position = 4, 0
    party.sim.server.world.hide(party.players["ada"].pawn, party.players["blind"])
    party.sim.run(ticks=1)
    assert party.levels("ada") == {"ada": 0, "sees": 0.8, "blind": 0.5}


def test_a_voice_does_not_carry_into_another_room_at_the_same_place():
    party = squads(within(20), ada="cellar", bo="cellar", cy="attic")
    for player in party.players.values():
        (player.pawn.net.room,) = player.groups
    party.sim.run(ticks=1)
    assert party.hearers("ada") == {"bo"}


def test_a_mute_of_a_split_screen_player_covers_their_whole_client():
    party = Party(Voice(), "ada", "bo", "cy")
    for name in ("ada", "bo"):
        party.clients[name].add_player(f"{name} 2")
    party.sim.run(0.2)
    players, voice = {player.name: player for player in party.sim.server.players}, party.sim.game.service(Voice)
    voice.mute(players["ada 2"], players["bo"])
    assert party.hearers("ada") == {"cy"}
    party.voice("cy").mute(players["ada 2"])
    party.sim.run(0.1)
    assert party.hearers("ada") == set()


def test_what_one_speaker_costs_is_bounded_by_the_second(monkeypatch):
    asked, parsed, unpack = [], [], wire.unpack_mutes
    monkeypatch.setattr(wire, "unpack_mutes", lambda data: parsed.append(data) or unpack(data))
    party = Party(Voice(to=dict.fromkeys("ab", lambda *pair: asked.append(pair) or 1)), "ada", "bo")
    session = party.clients["bo"].session
    for number in range(1200):
        session.send("voice", wire.pack_up(wire.Frame(number, False, b"x" * 20), number % 2))
        session.send("voice.mutes", wire.pack_mutes({1000 + number, party.players["ada"].id * (number == 1199)}))
        if number % 10 == 9:
            party.sim.run(1 / 60)
    party.sim.run(0.2)
    assert len(asked) <= 2 * 21 and len(parsed) <= 23
    assert level_at(party.talk({"ada": tone(440, 0.3)})["bo"], 440) == 0  # The last list counts.
