"""The dungeon's rules, over a bad network."""

import subprocess
import sys

import pytest
from emberdeep.rules import bags
from emberdeep.rules.boss import AshKing, Attack
from emberdeep.rules.digging import THRONE_DEPTH, dig, floor_name
from emberdeep.rules.floors import steps_to, tile_at
from emberdeep.rules.game import Emberdeep
from emberdeep.rules.heroes import Calling, Controls, Hero
from emberdeep.rules.items import Bag, Charm, Cloth, Potion, Power
from emberdeep.rules.loot import Loot
from emberdeep.rules.monsters import Brute, Hex, Pose
from emberdeep.rules.quest import BackToCamp, Pause, Phase, Quest, Say
from emberdeep.rules.shots import Shot

import tickwire as tw
from tests.dungeon.kit import BAD, enter_throne_room, join, settle, start, true_hero
from tickwire.testing import Simulation

SLOW = tw.Network(latency_ms=100)
FANG = Charm(7, Power.FANG, rank=1)
POUCHES = Bag(8, Cloth.RUNED_POUCH, (Bag(9, Cloth.RUNED_POUCH, (FANG,)),))


def answer(sim, reply):
    sim.run(until=reply.done)
    return str(reply.exception() or "done")


def test_the_rules_need_no_pygame():
    code = f"import sys; sys.path = {sys.path!r}; sys.modules['pygame'] = None; import emberdeep.connection"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_tile_of_every_floor_can_be_walked_to():
    for floor in (dig(floor_name(depth, seed)) for depth in range(THRONE_DEPTH + 1) for seed in range(15)):
        assert steps_to(floor, tile_at(floor.entrance)).keys() == floor.ground
        assert all(tile_at(room.middle) in floor.ground for room in floor.rooms)


def test_the_lobby_waits_for_everyone_and_seats_four():
    sim = Simulation(Emberdeep(), network=BAD)
    *early, last = (join(sim, name) for name in "abcd")
    with pytest.raises(tw.Refused, match="full"):
        join(sim, "e")
    for client in early:
        client.mine(Hero).choose(Calling.KNIGHT, ready=True)
    sim.run(seconds=3)
    assert last.world.one(Quest).phase is Phase.LOBBY
    assert sorted(hero.health for hero in last.world.all(Hero)) == [110, 130, 130, 130]
    last.mine(Hero).choose(Calling.MAGE, ready=True)
    sim.run(until=lambda: last.world.map.depth == 1 and last.mine(Hero))
    assert last.world.map.ground == sim.server.world.map.ground


def test_a_dash_begins_at_once_and_is_never_corrected():
    sim, ada = start("ada", network=SLOW)
    hero, truth = ada.mine(Hero), true_hero(sim, ada)
    before, corrections = hero.position, ada.stats.services["prediction"]["corrections"]
    ada.controls = Controls(aim=0, dash=True)
    sim.run(ticks=2)
    assert hero.position.x > before.x + 0.5 and truth.position == before
    ada.controls = Controls(aim=0, dash=True)  # Too soon for another.
    sim.run(seconds=1)
    assert hero.position == truth.position == pytest.approx(before + tw.Vec2(6 * 17 / 30, 0))
    assert ada.stats.services["prediction"]["corrections"] == corrections


@pytest.mark.parametrize("seed", range(3))
def test_each_arrow_that_hits_on_screen_counts(seed, caplog):
    sim, ada = start("ada", seed=seed, network=tw.Network(latency_ms=100, jitter_ms=10))
    here = true_hero(sim, ada).position
    brute = sim.server.world.spawn(Brute(position=here + tw.Vec2(4, 0), toughness=9, pose=Pose.STRIKING))
    brute.wait_s, seen = 1000, set()

    def play():
        brute.facing = 1.57 if sim.server.world.tick // 9 % 2 else -1.57  # It runs to and fro across the line of fire.
        brute.recoil = tw.Vec2()

    sim.each_frame.append(play)
    ada.on_change(Shot, "struck", lambda shot, old: seen.add(shot), drawn=True)
    ada.controls = Controls(aim=0, shoot=True)
    sim.run(seconds=6)
    ada.controls = Controls()
    sim.run(seconds=2)
    assert 3 < len(seen) < 20  # Of 24.
    assert brute.max_health - brute.health == 11 * len(seen)
    assert not caplog.records


@pytest.mark.parametrize(("dodges", "health"), [(False, 88), (True, 100)])
def test_a_hex_that_is_dodged_on_screen_misses(dodges, health):
    sim, ada = start("ada", network=SLOW)
    here = true_hero(sim, ada).position
    hex = sim.server.world.spawn(Hex(position=here + tw.Vec2(6, 0), velocity=(-8, 0)))
    sim.run(until=lambda: any(each.position.distance_to(here) < 1.2 for each in ada.world.drawn(Hex)))
    assert hex.position.x < here.x + 0.3  # On the server it is there already.
    ada.controls = Controls(move=(0, dodges), dash=dodges)
    sim.run(seconds=1)
    assert ada.mine(Hero).health == health


@pytest.mark.parametrize("seed", range(3))
def test_one_of_two_gets_the_loot_and_only_they_see_inside_it(seed):
    sim, *clients = start("ada", "bob", seed=seed)
    sim.server.world.spawn(Loot(position=true_hero(sim, clients[0]).position, item=POUCHES))
    sim.run(until=lambda: all(client.world.all(Loot) for client in clients))
    replies = [client.mine(Hero).pick_up(client.world.one(Loot)) for client in clients]
    answers = [answer(sim, reply) for reply in replies]
    assert sorted(answers) == ["Someone was quicker", "done"]
    settle(sim)
    winner, loser = clients if answers[0] == "done" else reversed(clients)
    assert POUCHES in winner.mine(Hero).pack.contents
    assert loser.world.get(winner.mine(Hero).id).pack.contents == ()


def test_bags_nest_and_multiply_the_charms_inside():
    sim, ada = start("ada")
    hero, satchel = ada.mine(Hero), Bag(5, Cloth.SATCHEL)
    true_hero(sim, ada).carry(Bag(0, Cloth.PACK, (POUCHES, satchel)))

    def damage():
        ada.controls = Controls(shoot=True)
        sim.run(until=lambda: sim.server.world.all(Shot))
        ada.controls, dealt = Controls(), sim.server.world.all(Shot)[0].damage
        sim.run(seconds=2)
        return dealt

    assert damage() == 15  # 11, and 16% x 1.5 x 1.5 more.
    assert answer(sim, hero.move_item(8, into=9)) == "That cannot go there"
    assert answer(sim, hero.move_item(8, into=5)) == "Bags go only two deep"
    assert answer(sim, hero.move_item(7, into=5)) == "done"
    assert damage() == 13
    assert answer(sim, hero.drop_item(5)) == "done"
    assert answer(sim, hero.drop_item(7)) == "You no longer have that"
    assert damage() == 11
    assert ada.world.one(Loot).item == Bag(5, Cloth.SATCHEL, (FANG,))


def test_a_full_pack_takes_a_bag_and_nothing_else():
    potions = tuple(Potion(serial) for serial in range(1, 7))
    full = Bag(0, Cloth.PACK, potions)
    assert bags.stow(full, Bag(9, Cloth.SATCHEL)).contents == (*potions[1:], Bag(9, Cloth.SATCHEL, potions[:1]))
    with pytest.raises(tw.Refused, match="full"):
        bags.stow(full, FANG)


def test_a_late_joiner_arrives_beside_the_party_and_reads_the_chat():
    sim, ada = start("ada", depth=2)
    ada.send(Say("mind\0 the\n bats"))
    true_hero(sim, ada).position = place = sim.server.world.map.entrance + tw.Vec2(4, 0)
    bob = join(sim, "bob")
    settle(sim)
    assert (bob.world.map.depth, bob.mine(Hero).position, bob.mine(Hero).weapon.rank) == (2, place, 1)
    assert "ada: mind the bats" in [line.text for line in bob.world.one(Quest).log]


def test_anyone_pauses_and_anyone_resumes():
    sim, ada, bob = start("ada", "bob")
    hex = sim.server.world.spawn(Hex(position=sim.server.world.map.entrance, velocity=(0.1, 0)))
    ada.send(Pause(True))
    sim.run(until=lambda: bob.world.paused)
    place = hex.position
    sim.run(seconds=2)
    assert (hex.position, bob.world.one(Quest).paused_by) == (place, "ada")
    bob.send(Pause(False))
    sim.run(until=lambda: hex.position != place and not ada.world.paused)


@pytest.mark.parametrize("how", ["crashes", "leaves", "misses a floor"])
def test_a_player_comes_back_to_their_hero(how):
    sim, ada, bob = start("ada", "bob")
    true_hero(sim, bob).carry(Bag(0, Cloth.PACK, (POUCHES,)))
    bob.close() if how == "leaves" else sim.drop(bob)
    sim.run(seconds=2)
    if how == "misses a floor":
        sim.game.descend()
    bob = join(sim, "bob")
    settle(sim)
    assert (bob.mine(Hero).pack.contents, bob.mine(Hero).calling) == ((POUCHES,), Calling.MAGE)
    assert len(ada.world.all(Hero)) == 2
    assert true_hero(sim, bob).position.distance_to(sim.server.world.map.entrance) < 4


def test_a_run_that_is_saved_in_mid_attack_goes_on_and_keeps_a_place_for_the_absent():
    sim, _, bob = start("ada", "bob", depth=THRONE_DEPTH)
    true_hero(sim, bob).carry(Bag(0, Cloth.PACK, (POUCHES,)))
    enter_throne_room(sim)
    world = sim.server.world
    sim.each_frame.append(lambda: [hero.heal(1) for hero in world.all(Hero)])
    sim.run(until=lambda: any(k.attack is Attack.SPIRAL and k.pose is Pose.STRIKING for k in world.all(AshKing)))
    world.one(AshKing).health, hexes = 3000, len(world.all(Hex))

    sim = Simulation(Emberdeep(), restore=sim.server.save(), network=BAD, frame_rate=30)
    ada, world = join(sim, "ada"), sim.server.world
    sim.run(seconds=2)
    assert (ada.world.paused, ada.world.one(AshKing).health, len(ada.world.all(Hex))) == (True, 3000, hexes)
    fired = len(sim.events(ada, tw.Spawned))
    sim.each_frame.append(lambda: [hero.heal(1) for hero in world.all(Hero)])
    ada.send(Pause(False))
    sim.run(seconds=3)
    assert len(sim.events(ada, tw.Spawned)) - fired >= 40  # The rest of the spiral was in timers.
    sim.run(until=lambda: len(ada.world.all(Hero)) == 1)
    assert join(sim, "bob").mine(Hero).pack.contents == (POUCHES,)


def test_a_stranger_takes_the_seat_of_one_who_has_not_come_back_to_a_saved_game():
    sim, *_ = start(*"abcd")
    sim = Simulation(Emberdeep(), restore=sim.server.save(), network=BAD, frame_rate=30)
    join(sim, "a")
    sim.run(seconds=31)
    eve = join(sim, "eve")
    settle(sim)
    assert [hero.name for hero in sorted(eve.world.all(Hero), key=lambda hero: hero.seat)] == ["a", "eve", "c", "d"]


def test_namesakes_are_told_apart_and_each_gets_their_own_hero_back():
    sim, _ = start("ada")
    other = sim.connect("ada", token="another")
    seen = other.mine(Hero).id, other.mine(Hero).name
    sim.drop(other)
    other = sim.connect("ada", token="another")
    assert seen == (other.mine(Hero).id, "ada 2")


def test_a_friend_raises_the_fallen():
    sim, ada, bob = start("ada", "bob")
    true_hero(sim, bob).health = 0
    sim.run(seconds=3)
    assert bob.mine(Hero).is_down
    true_hero(sim, ada).position = true_hero(sim, bob).position
    sim.run(until=lambda: bob.mine(Hero).health == 36, seconds=4)


def test_a_party_that_does_not_fight_loses_and_can_begin_again():
    sim, ada, bob = start("ada", "bob")
    for hero in sim.server.world.all(Hero):
        hero.position = sim.server.world.map.rooms[-1].middle
    sim.run(until=lambda: ada.world.one(Quest).phase is Phase.LOST)
    bob.send(BackToCamp())
    sim.run(until=lambda: ada.world.map.depth == 0 and len(ada.world.all(Hero)) == 2)
    assert ada.world.one(Quest).phase is Phase.LOBBY
    assert all(hero.health == hero.max_health and not hero.ready for hero in ada.world.all(Hero))
