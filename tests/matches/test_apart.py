"""What one match does is no other's business."""

import logging
from typing import ClassVar

import pytest

import tickwire as tw
from tests.matches.games import BAD, Duel, Note, Table, refusal, rush, settle
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform


def two_matches(game=Duel, **options):
    sim = Simulation(game, **options)
    ada, bob = (sim.connect(name, match=tw.NewMatch()) for name in ("ada", "bob"))
    return sim, ada, bob


def test_names_messages_maps_pauses_and_dice_are_each_matchs_own():
    sim, ada, bob = two_matches(network=BAD)
    one, two, notes = sim.match_of(ada), sim.match_of(bob), []
    bob.on(Note, notes.append)
    ada.send(Note("hello"))
    one.world.broadcast(Note("hello"))
    sim.run(until=lambda: one.game.heard)
    one.game.change_map("cave")
    one.world.paused = True
    settle(sim)
    assert ([p.name for p in bob.world.players], notes, two.game.heard) == (["bob"], [], [])
    assert (bob.world.map_name, bob.world.paused) == ("", False)
    assert one.world.random.random() != two.world.random.random()


def test_a_match_that_raises_in_every_tick_is_named_once_and_the_others_play_on(caplog, monkeypatch):
    class Buggy(Duel):
        def on_tick(self, dt):
            self.table.count += 1 // (self.world.settings.get("is_sound", True))

        def on_start(self):
            super().on_start()
            assert not self.world.settings.get("is_doomed")

    monkeypatch.setattr(MemoryPlatform, "strict", False)
    sim, _, bob = two_matches(Buggy)
    broken = sim.connect(match=tw.NewMatch(settings={"is_sound": False}))
    assert refusal(sim, match=tw.NewMatch(settings={"is_doomed": True})).cause is tw.Cause.ERROR
    sim.run(seconds=3)
    assert sim.match_of(bob).game.table.count == sim.match_of(bob).world.tick
    errors = [record.getMessage() for record in caplog.records if record.levelno == logging.ERROR]
    assert f"on_tick raised in the match {broken.code}" in errors[0] and len(errors) == 3


def test_closing_a_match_tells_its_players_alone():
    sim, ada, bob = two_matches(network=BAD)
    sim.match_of(ada).close("time is up")
    sim.run(until=lambda: ada.reason)
    reply = bob.world.one(Table).bump()
    sim.run(until=reply.done)
    assert (ada.reason, reply.result()) == ("time is up", 1)
    sim.server.close("bye")
    sim.run(until=lambda: bob.reason)
    assert bob.reason == "bye"


def test_a_match_that_hogs_the_processor_loses_its_own_ticks_and_nobody_elses():
    class Hog(Duel):
        def on_tick(self, dt):
            self.table.count += 1
            burnt[0] += self.world.settings.get("burn_s", 0)

    burnt, sim = [0.0], Simulation(Duel())
    platform = MemoryPlatform(sim.hub, lambda: sim.now + burnt[0])
    server = tw.MatchServer(Hog, "udp://127.0.0.1:9000", platform=platform)
    sim.each_frame.append(server.update)
    hog, meek = server.new_match(settings={"burn_s": 0.15}), server.new_match()
    sim.run(seconds=5)
    assert burnt[0] <= 5.5
    assert meek.game.table.count == meek.world.tick > 90
    assert hog.session.skipped_ticks > 0


def test_a_flood_of_state_in_one_match_delays_no_request_in_another():
    sim, ada, bob = two_matches()
    flooded = sim.match_of(ada)
    ada.network = tw.Network(loss=1.0)
    sim.each_frame.append(lambda: flooded.closed or flooded.world.broadcast(Note("x" * 60_000)))
    for count in range(1, 20):
        reply = bob.world.one(Table).bump()
        sim.run(ticks=2)
        assert reply.result() == count
    assert flooded.closed


def test_a_list_in_the_class_body_is_loud_unless_it_is_meant():
    class Shares(Duel):
        names = []
        best: ClassVar[list] = []
        prices = {"sword": 3}

        def on_join(self, player):
            (self.names if player.name == "slip" else self.best).append(player.name)

    sim = Simulation(Shares)
    rush(sim, "abc")
    sim.run(seconds=2)
    with pytest.raises(tw.UsageError, match=r"changes Shares\.names, which belongs to the class"):
        sim.connect("slip")
        sim.run(seconds=2)


def test_the_same_seed_gives_the_same_bytes():
    def record():
        sim, sent = Simulation(Duel, 3, BAD), []
        sim.hub.taps.append(lambda *datagram: sent.append(datagram))
        match = sim.match_of(rush(sim, "abcde")[0])
        match.move(match.players, tw.NewMatch())
        sim.run(seconds=3)
        return sent

    assert record() == record()


def test_a_private_matchs_code_is_in_no_log(caplog, monkeypatch):
    monkeypatch.setattr(MemoryPlatform, "strict", False)
    caplog.set_level(logging.INFO, "tickwire")
    sim = Simulation(Duel)
    match = sim.match_of(sim.connect(match=tw.NewMatch(private=True)))
    match.world.after(0, lambda: 1 / 0)
    sim.run(seconds=1)
    assert caplog.text.count(match.session.label) == 2 and match.code not in caplog.text


class Roll(tw.Actor):
    first: tw.Player | None = None
    rest: list[tw.Player | None] = tw.field(default_factory=list)

    @tw.rpc.multicast
    def cheer(self, player: tw.Player | None) -> None: ...


class Rolled(Duel, actors=[Roll]):
    pass


@pytest.mark.parametrize(
    "slip",
    [
        lambda roll, player: setattr(roll, "first", player),
        lambda roll, player: roll.rest.append(player),
        lambda roll, player: roll.world.spawn(Roll(first=player)),
        lambda roll, player: roll.cheer(player),
    ],
)
def test_a_player_of_another_match_is_never_taken_for_their_namesake(slip):
    sim, ada, bob = two_matches(Rolled)
    roll = sim.match_of(ada).world.spawn(Roll())
    with pytest.raises(tw.UsageError, match="'bob'>, which belongs to another match"):
        slip(roll, sim.match_of(bob).players[0])
        sim.run(ticks=2)


def test_a_player_of_another_match_is_not_saved_as_their_namesake():
    sim, ada, bob = two_matches()
    sim.match_of(ada).game.rival = sim.match_of(bob).players[0]
    with pytest.raises(tw.SaveError, match=r"Duel\.rival.*another world"):
        sim.server.save()
