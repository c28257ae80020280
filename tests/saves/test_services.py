"""Lockstep, bulk, voice and the beacon across a save, a restart and a pause."""

import dataclasses
import os
from pathlib import Path

import pytest

import tickwire as tw
from tests.lockstep.kit import Bounty, Field, Heal, Paint, assert_in_step, half, join, noise
from tests.voice.kit import tone
from tickwire.beacon import Beacon, Request
from tickwire.bulk import Block, Bulk, Outcome, Snapshot
from tickwire.lockstep import Lockstep, State, Status
from tickwire.testing import Simulation
from tickwire.voice import Voice

FIXTURE = Path(__file__).parent / "fixtures" / "services-1.save"


class Score(tw.Struct):
    steps: int


class AskScore(Request[Score]):
    pass


class Flag(tw.Actor):
    pass


RULES = Lockstep(Field, commands=[Heal, Paint], server_commands=[Bounty], hash_every=7, max_behind_s=2)
SERVICES = [RULES, Voice(), Beacon(teams={"red": 2, "blue": 2})]


class Siege(tw.Game, actors=[Flag], services=SERVICES, tick_rate=20, max_players=4):
    def on_start(self):
        self.steps, self.uploads = 0, []
        lockstep, bulk, beacon = self.service(Lockstep), self.service(Bulk), self.service(Beacon)
        lockstep.start(Field.of(5))
        lockstep.observers.append(self.count)
        bulk.on_upload(self.take, "note")
        bulk.on_upload(bulk.relay, "spray")
        bulk.broadcast(b"hills" * 100, "map")
        bulk.broadcast(b"lion", "flag", belongs_to=self.world.spawn(Flag()))
        beacon.name, beacon.details["mode"], beacon.on_reserve = "Keep", "siege", self.check
        beacon.answer(AskScore, self.score)

    def count(self, step):
        self.steps += 1

    def take(self, upload):
        self.uploads.append(upload.data)

    def check(self, party):
        if party.token != "friend":
            raise tw.Refused("friends only")

    def score(self, request):
        return Score(self.steps)


def settled(sim, reply):
    sim.run(until=reply.done)
    return reply.result()


def arrived(sim, client, cls):
    return sorted((each.topic, each.data) for each in sim.events(client, cls))


def busy_save():
    sim = Simulation(Siege())
    beacon = sim.server.service(Beacon)
    tickets = beacon.reserve(2, "blue").tickets
    join(sim, "ada", options={"reservation": tickets[0]})
    join(sim, "bob")
    ada, bob = sim.server.players
    half(sim.server).spectators.add(bob)
    half(sim.server).issue(Bounty(9))
    sim.server.service(Voice).mute(bob)
    sim.server.service(Bulk).send_snapshot(ada, b"diary", "own")
    return sim.server.save()


def test_a_save_of_the_first_format_opens():
    if os.environ.get("TICKWIRE_PIN") and not FIXTURE.exists():
        FIXTURE.write_bytes(busy_save())
    sim = Simulation(Siege(), restore=FIXTURE.read_bytes())
    status = sim.server.service(Beacon).status
    assert (status.name, status.details, status.teams) == ("Keep", {"mode": "siege"}, {"red": 1, "blue": 0})
    assert (status.players, status.reserved, status.free) == (2, 1, 1)
    ada = join(sim, "ada")
    sim.run(seconds=0.5)
    assert (half(ada).state.gold, half(sim.server).spectators) == (9, {2})
    assert sim.game.steps == half(sim.server).tick
    assert arrived(sim, ada, Snapshot) == [("own", b"diary")]
    assert arrived(sim, ada, Block) == [("flag", b"lion"), ("map", b"hills" * 100)]


def test_a_battle_goes_on_as_if_it_had_not_stopped():
    first = Simulation(Siege())
    first.run(seconds=0.5)
    half(first.server).issue(Paint(noise(40_000)))
    half(first.server).issue(Heal(1, 5))
    second = Simulation(Siege(), restore=first.server.save())
    for sim in (first, second):
        sim.run(until=lambda sim=sim: half(sim.server).tick == 70)
    assert half(first.server).snapshot() == half(second.server).snapshot()
    assert half(second.server).state.units.health[1] == 105


def game_of(name, *fields):
    columns = [(field, int, 0) for field in fields]
    state = dataclasses.make_dataclass(name, columns, bases=(State,), namespace={"step": lambda *arguments: None})

    class Duel(tw.Game, services=[Bulk(), Lockstep(state, commands=[Heal])]):
        def on_start(self):
            self.service(Lockstep).start(state())

    return Duel()


@pytest.mark.parametrize(
    "edition", [("Board", "red"), ("Board", "red", "blue", "green"), ("Board", "blue", "red"), ("Table", "red", "blue")]
)
def test_a_lockstep_state_that_has_changed_is_refused_by_name(edition):
    data = Simulation(game_of("Board", "red", "blue")).server.save()
    Simulation(game_of("Board", "red", "blue"), restore=data)
    with pytest.raises(tw.SaveError, match=r"lockstep match cannot be restored.*Board had \['red', 'blue'\]"):
        Simulation(game_of(*edition), restore=data)


@pytest.mark.parametrize("seed", range(3))
def test_clients_ride_through_on_a_bad_network(seed):
    sim = Simulation(Siege(), seed=seed, network=tw.Network.named("bad"))
    ada, bob = join(sim, "ada"), join(sim, "bob")
    sim.server.service(Bulk).send_snapshot(ada.player.id, b"diary", "own")
    sim.run(until=lambda: sim.events(ada, Snapshot))
    data = sim.server.save()
    half(sim.server).issue(Bounty(5))
    sim.run(seconds=2)
    sim.restart(data)
    lost, upload = half(ada).issue(Heal(0)), ada.service(Bulk).upload(b"lost", "note")
    sim.run(until=lambda: all(sim.events(c, tw.Resumed) and half(c).status is Status.PLAYING for c in (ada, bob)))
    assert "restarted" in lost.refusal and upload.outcome is Outcome.DROPPED
    paint = half(ada).issue(Paint(noise(40_000)))
    ada.service(Bulk).upload(b"kept", "note")
    ada.service(Bulk).upload(b"tag", "spray")
    sim.run(until=lambda: paint.tick and sim.game.uploads and ("spray", b"tag") in arrived(sim, bob, Block))
    assert_in_step(sim)
    assert (half(bob).state.gold, half(bob).state.picture, sim.game.uploads) == (0, noise(40_000), [b"kept"])
    assert arrived(sim, ada, Snapshot) == [("own", b"diary")] * 2
    sim.assert_converged()


def test_an_observer_that_is_added_again_runs_once():
    class Again(Siege):
        def on_restore(self):
            self.service(Lockstep).observers.append(self.count)
            self.service(Bulk).on_upload(self.take, "note")

    sim = Simulation(Again())
    for _ in range(2):
        sim.restart(sim.server.save())
        sim.run(seconds=0.5)
    assert sim.game.steps == half(sim.server).tick > 10


@pytest.mark.parametrize(
    ("name", "register"),
    [
        ("observers", lambda server, f: half(server).observers.append(f)),
        ("on_upload", lambda server, f: server.service(Bulk).on_upload(f, "other")),
        ("on_reserve", lambda server, f: setattr(server.service(Beacon), "on_reserve", f)),
        ("handler", lambda server, f: server.service(Beacon).answer(AskScore, f)),
    ],
)
def test_a_callback_that_would_be_lost_is_named(name, register):
    sim = Simulation(Siege())
    register(sim.server, lambda _: None)
    with pytest.raises(tw.SaveError, match=f"{name}.*lambda"):
        sim.server.save()


def test_a_restored_block_ends_with_its_actor_and_a_newer_snapshot_waits_for_its_player():
    sim = Simulation(Siege(), restore=busy_save())
    sim.server.world.despawn(sim.server.world.one(Flag))
    sim.server.service(Bulk).send_snapshot(1, b"newer", "own")
    ada = join(sim, "ada")
    assert arrived(sim, ada, Block) == [("map", b"hills" * 100)]
    assert arrived(sim, ada, Snapshot) == [("own", b"newer")]


def test_the_beacon_keeps_its_guards_and_its_tickets():
    sim = Simulation(Siege())
    sim.server.service(Beacon).secret = "matchmaker"
    used, unused = sim.server.service(Beacon).reserve(2, "blue").tickets
    join(sim, "ada", options={"reservation": used})
    sim = Simulation(Siege(), restore=sim.server.save())
    beacon = sim.server.service(Beacon)
    with pytest.raises(tw.Refused, match="matchmaker"):
        settled(sim, sim.beacon().reserve(token="friend"))
    with pytest.raises(tw.Refused, match="friends only"):
        settled(sim, sim.beacon(secret="matchmaker").reserve())
    assert settled(sim, sim.beacon().ask(AskScore())).steps
    eve = sim.connect("eve", options={"reservation": used}, wait=False)
    sim.run(until=lambda: eve.reason)
    assert "has been used" in eve.reason
    ada, bob = join(sim, "ada", options={"reservation": used}), join(sim, "bob", options={"reservation": unused})
    assert (ada.player.id, beacon.team_of(ada.player), beacon.team_of(bob.player)) == (1, "blue", "blue")
    assert beacon.party_of(ada.player) is beacon.party_of(bob.player) is not None


def test_the_seats_of_absentees_are_free_once_they_are_kicked_or_no_longer_held():
    sim = Simulation(Siege(), restore=busy_save(), limits=tw.Limits(resume_s=2))
    beacon = sim.server.service(Beacon)
    with pytest.raises(tw.Refused, match="room for 1"):
        beacon.reserve(2)
    sim.server.players[1].kick("away")
    sim.run(seconds=0.2)
    assert (beacon.status.free, half(sim.server).spectators) == (2, set())
    sim.run(seconds=2)
    assert (beacon.status.free, beacon.status.teams) == (3, {"red": 2, "blue": 1})


@pytest.mark.tools
def test_mutes_outlast_a_restart_and_voice_goes_on_in_a_pause():
    sim = Simulation(Siege())
    ada, bob, cat = (join(sim, name) for name in ("ada", "bob", "cat"))
    sim.server.service(Voice).mute(bob.player)
    cat.service(Voice).mute(ada.player)
    sim.run(seconds=0.2)
    sim.server.world.paused = True
    sim.restart(sim.server.save())
    sim.run(until=lambda: all(sim.events(c, tw.Resumed) and half(c).status is Status.PLAYING for c in sim.clients))
    forwarded = []
    for speaker in (bob, ada, cat):
        speaker.service(Voice).speak(tone(440, 0.1))
        sim.run(seconds=1)
        forwarded.append(sim.server.stats.services["voice"]["forwarded"] - sum(forwarded))
    assert forwarded[0] == 0 and forwarded[2] == 2 * forwarded[1] > 0


def test_a_paused_match_stands_still_on_every_side():
    sim = Simulation(Siege(), network=tw.Network.named("4g"), seed=1)
    ada, lockstep = join(sim, "ada"), half(sim.server)
    sim.run(until=lambda: lockstep.tick % 7 == 3)
    sim.server.world.paused, tick = True, lockstep.tick
    heal, upload = half(ada).issue(Heal(0)), ada.service(Bulk).upload(b"note", "note")
    bob = join(sim, "bob")
    sim.run(seconds=5)
    assert (lockstep.tick, half(ada).tick, half(bob).tick, heal.tick) == (tick, tick, tick, None)
    assert upload.outcome is Outcome.DELIVERED
    sim.server.world.paused, drawn = False, []
    sim.run(until=lambda: drawn.append(half(ada).tick + half(ada).fraction) or lockstep.tick > tick + 20)
    assert drawn == sorted(drawn) and len(set(drawn)) > 10
    assert_in_step(sim)
    assert heal.tick == tick + 1
    assert sim.server.stats.services["lockstep"]["resyncs"] == 0


def test_the_commands_that_wait_in_a_pause_are_bounded():
    sim = Simulation(Siege())
    ada = join(sim, "ada")
    sim.server.world.paused, issued = True, []
    for _ in range(20):
        issued.append(half(ada).issue(Paint(noise(15_000))))
        sim.run(seconds=0.7)
    assert issued[0].refusal is None and "pause" in issued[-1].refusal
