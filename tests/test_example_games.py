"""The card game, the platformer, Pong and the fight in examples/, played to their ends over a bad network."""

import importlib.util
import sys
from pathlib import Path

import pygame
import pytest

import tickwire as tw
from tickwire.testing import Simulation

EXAMPLES = Path(__file__).parents[1] / "examples"
BAD = tw.Network(latency_ms=75, jitter_ms=20, loss=0.15, duplicate=0.05, reorder=0.05)


def load(name):
    spec = importlib.util.spec_from_file_location(f"example_{name}", EXAMPLES / f"{name}.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


cards, platformer, pong, fighter = map(load, ("cards", "platformer", "pong", "fighter"))


def settle(sim):
    sim.network = tw.Network()
    sim.run(seconds=2)
    sim.assert_converged()


def seat_bots(sim, *names):
    clients = [sim.connect(name=name, token=f"{name}'s secret") for name in names]
    sim.each_frame += [cards.Bot(client).act for client in clients]
    return clients


def deal(sim, *names):
    clients = [sim.connect(name=name, token=f"{name}'s secret") for name in names]
    for client in clients:
        client.mine(cards.Seat).get_ready()
    sim.run(
        until=lambda: all(client.mine(cards.Seat).hand and client.world.one(cards.Table).turn for client in clients)
    )
    return clients


@pytest.mark.parametrize("seed", range(3))
def test_a_round_of_cards_ends_with_one_winner_and_no_hand_leaks(seed):
    sim = Simulation(cards.Eights(), seed=seed, network=BAD, frame_rate=30)
    clients = seat_bots(sim, "ada", "bob", "cy")
    table, hands_seen = sim.game.table, set()

    def look_at_every_hand():
        for client in clients:
            assert client.world.one(cards.Table).stock == []
            hands_seen.update((client.player.name, seat.name) for seat in client.world.all(cards.Seat) if seat.hand)

    sim.each_frame.append(look_at_every_hand)
    sim.run(until=lambda: table.winner, seconds=300)
    settle(sim)

    assert hands_seen == {("ada", "ada"), ("bob", "bob"), ("cy", "cy")}
    assert [seat.name for seat in table.seats() if not seat.hand] == [table.winner]
    held = [card for seat in table.seats() for card in seat.hand]
    assert sorted(map(str, [*held, *table.stock, table.top])) == sorted(map(str, cards.DECK))
    assert all(f"{table.winner} won" in cards.describe(client.mine(cards.Seat)) for client in clients)


def test_the_bytes_sent_to_a_player_do_not_depend_on_the_other_hand():
    def datagrams(swap):
        sim, received = Simulation(cards.Eights(), seed=1, frame_rate=30), {1001: [], 1002: [], 7777: []}
        sim.hub.taps.append(lambda datagram, source, destination: received[destination].append(datagram))
        table = sim.game.table
        honest_deal = table.deal

        def stacked_deal():
            honest_deal()
            hand = table.seats()[1].hand
            hand[0], table.stock[0] = table.stock[0], hand[0]

        table.deal = stacked_deal if swap else honest_deal
        for name, port in (("ada", 1001), ("bob", 1002)):
            sim.connect(name=name, port=port).mine(cards.Seat).get_ready()
        sim.run(seconds=2)
        return received[1001], received[1002]

    (to_ada, to_bob), (swapped_to_ada, swapped_to_bob) = datagrams(swap=False), datagrams(swap=True)
    assert to_bob != swapped_to_bob
    assert to_ada == swapped_to_ada


def test_an_illegal_move_is_refused_with_its_reason():
    sim = Simulation(cards.Eights(), network=BAD, frame_rate=30)
    ada, bob = deal(sim, "ada", "bob")
    mine, his = ada.mine(cards.Seat), bob.mine(cards.Seat)
    replies = [his.draw(), mine.play(his.hand[0]), mine.get_ready(), bob.world.get(mine.id).draw()]
    sim.run(until=lambda: all(reply.done() for reply in replies))

    reasons = [str(reply.exception()) for reply in replies[:3]]
    assert reasons == ["it is not your turn", f"you do not hold {his.hand[0]}", "the round has begun"]
    assert isinstance(replies[3].exception(), tw.RequestFailed)
    with pytest.raises(tw.Refused, match="the round has begun"):
        sim.connect(name="late")


def test_a_player_whose_join_crosses_the_deal_is_turned_away():
    sim = Simulation(cards.Eights(), frame_rate=30)
    seated = [sim.connect(name=name) for name in ("ada", "bob")]
    late = sim.connect(name="late", network=tw.Network(latency_ms=400), wait=False)
    sim.run(until=lambda: sim.events(late, tw.MapLoaded))
    for client in seated:
        client.mine(cards.Seat).get_ready()
    sim.run(until=lambda: late.reason)
    assert (late.reason, late.reason.cause) == ("the round has begun", tw.Cause.KICKED)
    assert [seat.name for seat in sim.game.table.seats()] == ["ada", "bob"]


def test_a_player_who_crashes_comes_back_to_the_same_hand():
    sim = Simulation(cards.Eights(), network=BAD, frame_rate=30)
    ada, _ = deal(sim, "ada", "bob")
    hand = list(ada.mine(cards.Seat).hand)
    sim.drop(ada)
    assert sim.connect(name="ada", token="ada's secret").mine(cards.Seat).hand == hand


def test_the_round_goes_on_when_a_player_dawdles_or_leaves():
    sim = Simulation(cards.Eights(), network=BAD, frame_rate=30)
    _, bob, cy = deal(sim, "ada", "bob", "cy")
    table = sim.game.table
    sim.run(until=lambda: table.turn.name == "bob")
    assert table.seats()[0].held == cards.HAND_SIZE + 1
    bob.close()
    sim.run(until=lambda: table.turn.name == "cy", seconds=20)
    cy.close()
    sim.run(until=lambda: table.winner == "ada")


def steer(player, waits_first):
    """One holds the near plate until the rest are through; they hold the far plate for that one."""
    me = player.mine(platformer.Hero)
    if me is None:
        return
    floor, x = me.world.map[5], me.position.x
    gate = floor.index("|")
    behind = any(hero.position.x < gate + 1.5 for hero in me.world.all(platformer.Hero) if hero is not me)
    goal = 28.5 if not behind else floor.index("_") + 0.5 if waits_first else floor.rindex("_") + 0.5
    run = (goal - x > 0.2) - (x - goal > 0.2)
    wall_ahead = "#" in me.tiles(me.position + tw.Vec2(run * 0.2, 0))
    player.controls = platformer.Controls(run=run, jump=wall_ahead)


@pytest.mark.parametrize("seed", range(2))
def test_a_split_screen_and_a_remote_player_finish_the_platformer_together(seed):
    sim = Simulation(platformer.Gates(), seed=seed, network=BAD, frame_rate=60, map="yard")
    host, remote = sim.connect(name="host", network=tw.Network()), sim.connect(name="remote")
    guest = host.add_player("guest")
    sim.run(until=lambda: guest.player)
    sim.each_frame.append(lambda: [steer(player, player is remote) for player in (host, guest, remote)])
    sim.run(until=lambda: sim.game.level.won)
    settle(sim)

    assert [event.name for event in sim.events(remote, tw.MapLoaded)] == list(platformer.LEVELS)
    assert remote.world.one(platformer.Level).gems == 4


def test_one_player_alone_cannot_pass_the_gate():
    sim = Simulation(platformer.Gates(), network=BAD, frame_rate=60, map="yard")
    client = sim.connect()
    sim.each_frame.append(lambda: steer(client, True))
    sim.run(seconds=8)
    assert 14 < sim.server.world.one(platformer.Hero).position.x < 15


def test_the_platformer_draws_each_local_player_in_a_view_of_their_own():
    sim = Simulation(platformer.Gates(), frame_rate=60, map="yard")
    host = sim.connect()
    guest = host.add_player("guest")
    sim.run(until=lambda: guest.player)
    sim.server.world.get(guest.mine(platformer.Hero).id).position = 20.5, 5.5
    sim.run(seconds=2)

    pygame.font.init()
    view, font, tile = pygame.Surface((480, 336)), pygame.font.Font(None, 28), platformer.TILE_PX
    for player, x in ((host, 2.5 * tile), (guest, 240)):  # The camera stops at the level's edge.
        view.fill("black")
        platformer.draw(view, font, player.mine(platformer.Hero))
        assert view.get_at((int(x), int(5.5 * tile))) == pygame.Color("gold")


def pong_court(seed=0):
    sim = Simulation(pong.Pong(), seed=seed, network=BAD, frame_rate=60)
    return sim, sim.connect(name="ada"), sim.connect(name="bob")


@pytest.mark.parametrize("seed", range(2))
def test_in_pong_a_player_who_follows_the_ball_beats_one_who_hides_in_a_corner(seed):
    sim, ada, bob = pong_court(seed)
    bob.controls, returns = pong.Controls(move=1), []

    def follow():
        for ball in ada.world.drawn(pong.Ball):
            gap = ball.position.y - ada.mine(pong.Paddle).smoothed.y
            ada.controls = pong.Controls(move=(gap > 0.2) - (gap < -0.2))

    ada.on_change(pong.Ball, "velocity", lambda ball, old: returns.append(old.x < 0 < ball.velocity.x), drawn=True)
    sim.each_frame.append(follow)
    sim.run(until=lambda: ada.mine(pong.Paddle).score == 4)
    assert any(returns) and bob.mine(pong.Paddle).score == 0
    assert len(sim.server.players) == 2 and all(ball.owner is None for ball in sim.server.world.all(pong.Ball))


def test_pong_waits_for_a_second_player_and_gives_a_newcomer_the_free_side():
    sim, ada, _ = pong_court()
    ada.close()
    sim.run(seconds=8)
    assert sim.server.world.all(pong.Ball) == []
    assert sim.connect(name="cy").mine(pong.Paddle).side == -1
    sim.run(until=lambda: any(ball.velocity.x for ball in sim.server.world.all(pong.Ball)), seconds=2)


def test_pong_draws_the_ball_and_the_paddles():
    sim, ada, _ = pong_court()
    pygame.font.init()
    sim.run(until=lambda: ada.world.drawn(pong.Ball))
    screen = pygame.Surface((880, 494))
    pong.draw(screen, pygame.font.Font(None, 56), ada)
    assert [screen.get_at((x, 247)) for x in (22, 440, 858)] == [pygame.Color(c) for c in ("gold", "white", "teal")]


def face_to_face(network=BAD, seed=0):
    """Two clients, and the server's fighters."""
    sim = Simulation(fighter.Fight(), seed=seed, network=network, frame_rate=60)
    ada, bob = sim.connect(name="ada"), sim.connect(name="bob")
    left, right = sim.server.world.all(fighter.Fighter)
    left.x, right.x = -0.5, 0.5
    sim.run(seconds=2)
    return sim, ada, bob, left, right


def test_a_punch_hurts_and_knocks_back_before_the_server_hears_of_it_and_sparks_once():
    sim, ada, _, _, right = face_to_face()
    seen, sparks = ada.world.get(right.id), []
    ada.on_change(fighter.Fighter, "health", lambda hurt, old: sparks.append((hurt, old)), drawn=True)
    ada.controls = fighter.Controls(punch=True)
    sim.run(ticks=4)
    assert (seen.health, right.health) == (90, 100) and seen.x > right.x == 0.5
    settle(sim)
    assert right.health == 90 and right.x > 1.2 and sparks == [(seen, 100)]


def test_a_block_that_the_attacker_had_not_seen_takes_the_damage_back():
    sim, ada, bob, _, right = face_to_face(tw.Network(latency_ms=75))
    bob.controls = fighter.Controls(block=True)
    sim.run(ticks=3)
    ada.controls = fighter.Controls(punch=True)
    sim.run(ticks=2)
    assert ada.world.get(right.id).health == 90
    settle(sim)
    assert ada.world.get(right.id).health == 100


def test_two_punches_in_one_tick_both_land():
    sim, ada, bob, left, right = face_to_face(tw.Network())
    ada.controls = bob.controls = fighter.Controls(punch=True)
    settle(sim)
    assert (left.health, right.health) == (90, 90)


@pytest.mark.parametrize("seed", range(2))
def test_two_knock_outs_win_the_fight_and_another_begins(seed):
    sim, ada, bob, left, right = face_to_face(seed=seed)
    calls = []
    bob.on_change(fighter.Referee, "call", lambda referee, old: calls.append(referee.call), drawn=True)
    sim.each_frame.append(lambda: setattr(ada, "controls", fighter.Controls(walk=1, punch=sim.server.tick % 30 == 0)))
    sim.run(until=lambda: "Match over" in calls)
    assert (left.wins, right.wins, left.health, right.health) == (2, 0, 100, 0)
    sim.run(until=lambda: len(calls) == 4)
    assert calls == ["K.O.", "", "Match over", ""] and (left.wins, right.health) == (0, 100)


def test_the_fight_draws_a_blow_in_the_frame_of_its_key():
    sim, ada, _, _, _ = face_to_face(tw.Network(latency_ms=75))
    pygame.font.init()
    view, screen, end_of_bar = fighter.View(ada), pygame.Surface((960, 420)), (900, 30)
    view.draw(screen)
    assert screen.get_at(end_of_bar) == pygame.Color("teal")
    ada.controls = fighter.Controls(punch=True)
    sim.run(ticks=1)
    view.draw(screen)
    assert screen.get_at(end_of_bar) == pygame.Color("darkred")
    assert pygame.mask.from_threshold(screen, "white", (1, 1, 1)).count() > 100
