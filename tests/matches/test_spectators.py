import pytest

import tickwire as tw
from tests.matches.games import BAD, Duel, Hand, Note, Table, refusal, rush, settle
from tickwire.testing import Simulation


def test_a_spectator_holds_no_seat_has_no_pawn_and_sees_no_secret():
    sim = Simulation(Duel, network=BAD)
    ada = sim.connect("ada")
    eve, rings = sim.connect("eve", code=ada.code, spectate=True), []
    eve.on(Table.ring, rings.append)
    assert eve.world.one(Table) and eve.progress == 1
    match = sim.match_of(sim.connect("bob"))
    match.game.table.ring()
    settle(sim)
    assert [[p.name for p in world.players] for world in (match.world, ada.world, eve.world)] == [["ada", "bob"]] * 3
    assert ([hand.secret for hand in eve.world.all(Hand)], eve.player, eve.mine(Hand)) == ([0, 0], None, None)
    assert ([each.name for each in match.spectators], len(rings)) == (["eve"], 1)
    eve.close()
    settle(sim)
    assert (match.spectators, match.game.left, sim.events(ada, tw.PlayerLeft)) == ([], [], [])


def test_a_spectator_can_do_and_own_nothing():
    sim = Simulation(Duel)
    eve = sim.connect(code=sim.connect().code, spectate=True)
    match = sim.match_of(eve)
    for act in lambda: eve.send(Note("psst")), eve.world.one(Table).bump, eve.add_player:
        with pytest.raises(tw.UsageError, match="spectator"):
            act()
    with pytest.raises(tw.UsageError, match="is a spectator"):
        match.world.spawn(Hand(), owner=match.spectators[0])
    eve.session.send("stream", b"\x01")
    sim.run(until=lambda: eve.reason)
    assert eve.reason.cause is tw.Cause.PROTOCOL


def test_a_spectator_never_takes_a_seat_by_its_identity():
    sim = Simulation(Duel)
    ada = sim.connect("ada", token="secret")
    sim.drop(ada)
    eve = sim.connect("ada", token="secret", code=ada.code, spectate=True)
    assert (eve.player, eve.world.one(Hand).secret) == (None, 0)


class Mine(tw.Actor, relevant_within=10):
    position: tw.Vec2 = tw.field()


class Orders(tw.Actor, relevant_to=tw.Relevancy.OWNER):
    pass


class Field(Duel, actors=[Mine, Orders], max_spectators=1):
    def on_login(self, login):
        if login.is_spectator and login.token != "caster":
            raise tw.Refused("casters only")

    def on_join(self, player):
        self.world.spawn(Orders(), owner=player)
        self.world.spawn_many([Mine(position=(x, 0)) for x in (0, 100)])

    def on_spectate(self, spectator):
        spectator.viewpoint = (100, 0)


@pytest.mark.parametrize("game", [Field, Field()])
def test_the_game_says_who_watches_how_many_and_from_where(game):
    sim = Simulation(game)
    sim.connect()
    assert refusal(sim, spectate=True, code=sim.clients[0].code) == "casters only"
    eve = sim.connect(spectate=True, token="caster")
    settle(sim)
    assert ([mine.position.x for mine in eve.world.all(Mine)], eve.world.all(Orders)) == ([100], [])
    assert "no room for more spectators" in refusal(sim, spectate=True, token="caster", code=eve.code)
    sim.match_of(eve).spectators[0].kick("enough")
    sim.run(until=lambda: eve.reason)
    assert eve.reason == "enough"


def test_a_server_of_one_match_takes_no_spectators_unasked():
    assert refusal(Simulation(Duel()), spectate=True) == "this game takes no spectators; it needs max_spectators="


def test_without_a_code_a_spectator_finds_only_public_matches():
    sim = Simulation(Duel)
    sim.connect(match=tw.NewMatch(private=True))
    assert refusal(sim, spectate=True) == "there is no public match to watch"
    public = sim.connect()
    assert sim.connect(spectate=True).code == public.code


def test_spectators_resume_and_follow_a_move_and_keep_no_match_alive():
    sim = Simulation(Duel)
    players = rush(sim, "ab")
    eve = sim.connect(spectate=True)
    eve.network = tw.Network(loss=1.0)
    sim.run(seconds=12)
    eve.network, old = None, sim.match_of(eve)
    sim.run(until=lambda: sim.events(eve, tw.Resumed))
    new = old.move(old.players + old.spectators, tw.NewMatch())
    settle(sim)
    assert (eve.code, eve.spectating, len(new.players)) == (new.code, True, 2)
    for client in players:
        client.close()
    sim.run(until=lambda: eve.reason)
    assert eve.reason == "the match has ended"


def test_without_a_code_a_spectator_is_told_when_every_gallery_is_full():
    class Small(Duel, max_spectators=1):
        pass

    sim = Simulation(Small)
    sim.connect("ada"), sim.connect(spectate=True)
    reason = refusal(sim, spectate=True)
    assert (reason, reason.cause) == ("the match has no room for more spectators", tw.Cause.FULL)
