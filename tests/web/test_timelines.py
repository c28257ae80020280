"""What the browser client predicts, and when it draws the rest."""

import itertools
import re
import sys
import types
from pathlib import Path

import pytest

import tickwire as tw
from tests.prediction.scene import leave_unanswered
from tests.web.node import Page, Thrown
from tests.web.pitch import RULES, Bolt, Crate, Flag, Lift, LoosePitch, News, Pad, Pitch, Rival, Runner, Shell, Target
from tests.web.test_client import BAD, SLOW, as_on_the_web, node, simulation  # noqa: F401
from tests.web.zoo import plain
from tickwire.demos.arena.game import Arena, Rocket, Ship
from tickwire.demos.arena.web import PAGE

# ruff: noqa: F811

CLEAN = tw.Network(latency_ms=60)
ME = "client.world.mine('Runner')"
LINKS = pytest.mark.parametrize("network", [CLEAN, SLOW, BAD], ids=["clean", "slow", "bad"])


def play(node, network=CLEAN, rules=RULES, name="web", game=Pitch, **options):
    sim = simulation(network, game=game, **options)
    page = Page(node, sim, name, before=rules)
    sim.run(seconds=2)
    return sim, page, sim.server.world


def press(page, controls):
    """Returns in the frame of the tick that takes it."""
    tick = page(f"client.controls = {{ {controls} }}; client.world.tick")
    page.run_until(f"client.world.tick > {tick}")


def film(page, code):
    """The value of some code in each frame from now on."""
    frames = []
    page.sim.each_frame.append(lambda: frames.append(page(code)))
    return frames


def strides(frames):
    return [b - a for a, b in itertools.pairwise(frames) if a is not None and b is not None]


def lives(page, name):
    """The spawns and despawns that the page was told of."""
    return page(f"events.filter(([, actor]) => actor?.$type === '{name}').map(([event]) => event)")


def assert_ends_in_step(page):
    page("client.controls = null")
    page.sim.network = CLEAN
    page.sim.run(seconds=4)
    world = page.sim.server.world
    assert sorted(page("client.world.all().map(({ id }) => id)")) == sorted(actor.id for actor in world.all())
    assert sorted(page("client.world.drawn().map(({ id }) => id)")) == sorted(actor.id for actor in world.all())
    for actor in (*world.all(Runner), *world.all(Crate)):
        assert page(f"client.world.get({actor.id}).smoothed.x") == pytest.approx(actor.x, abs=0.006)
    assert page("[errors, client.reason]") == [[], None]


@LINKS
def test_an_actor_with_a_step_and_no_owner_runs_ahead_of_the_server(node, network):
    sim, page, world = play(node, network)
    lift = world.spawn(Lift())
    sim.run(seconds=2)
    drawn = film(page, "client.world.drawn('Lift')[0].x")
    sim.run(seconds=2)
    x, tick, by = page("const lift = client.world.one('Lift'); [lift.x, client.world.tick, lift.net.predictedBy]")
    assert tick > world.tick and x == pytest.approx(lift.x + (tick - world.tick) * 6 / 30) and by == "everyone"
    assert strides(drawn) == pytest.approx([0.1] * (len(drawn) - 1), rel=0.12)
    assert page("warnings") == []


def test_without_its_function_an_actor_is_interpolated_and_that_is_said_once(node):
    sim, page, world = play(node, rules="")
    lift, _ = world.spawn(Lift()), world.spawn(Lift())
    sim.run(seconds=3)
    assert page(f"client.world.get({lift.id}).smoothed.x") < lift.x
    first, second = page("warnings")
    assert 'predict("Runner", { simulate })' in first and 'predict("Lift", { step })' in second
    page(RULES + "null")
    sim.run(seconds=2)
    assert page(f"client.world.get({lift.id}).smoothed.x") > lift.x


@pytest.mark.parametrize("network", [CLEAN, SLOW], ids=["clean", "slow"])
def test_predicted_actors_touch_one_another_in_the_servers_order(node, network):
    sim, page, world = play(node, network)
    crate, _ = world.spawn(Crate(x=2)), world.spawn(Lift())
    sim.run(seconds=1)
    page("client.controls = { run: 3 }")
    frames = film(page, f"[{ME}.x, client.world.one('Crate').x, client.world.one('Lift').crates]")
    sim.run(seconds=1)
    world.one(Runner).x += 0.5  # A replay has to push the crate again.
    sim.run(seconds=1)
    assert all(pushed == max(x + 1, 2) == carried for x, pushed, carried in frames if abs(x - 1) > 0.01)
    assert page("client.stats.corrections") == 1 and crate.x > 6
    assert_ends_in_step(page)


@LINKS
def test_a_push_that_the_server_never_made_is_taken_back_by_silence(node, network):
    rules = RULES + "client.predict('Runner', (_, { blink }) => { if (blink) world.one('Crate').x += 5 })"
    sim, page, world = play(node, network, rules)
    world.spawn(Crate(x=20))
    sim.run(seconds=2)
    press(page, "blink: true")
    assert page("client.world.one('Crate').x") == 25
    sim.run(seconds=3)
    assert page("client.world.one('Crate').smoothed.x") == 20


def test_a_write_to_what_is_not_predicted_does_nothing(node):
    rules = """client.predict('Runner', (me) => {
      for (const actor of [...client.world.all('Crate'), ...client.world.all('Target')]) actor.x++;
      for (const other of client.world.all('Runner')) if (other !== me) other.rolls.push(1);
    })"""
    sim, page, world = play(node, rules=rules)
    other = world.spawn(Runner())
    world.spawn(Crate(x=3)).net.predicted_by = "nobody"
    world.spawn(Target(x=4))
    sim.run(seconds=1)
    shown = f"[client.world.one('Crate').x, client.world.one('Target').x, client.world.get({other.id}).rolls, errors]"
    assert page(shown) == [3, 4, [], []]


@LINKS
def test_another_players_pawn_is_run_with_its_forwarded_controls(node, network):
    sim, page, world = play(node, network)
    other = sim.connect("rival")
    rival = world.one(Rival)
    rival.ammo = 7
    other.controls = Pad(run=6)
    sim.run(seconds=3)
    x, tick, ammo = page("const rival = client.world.one('Rival'); [rival.x, client.world.tick, rival.ammo]")
    assert tick > world.tick and x == pytest.approx(rival.x + (tick - world.tick) * 6 / 30)
    assert ammo == 100, "it is the owner's secret"
    other.controls = Pad(blink=True)
    drawn = film(page, "client.world.drawn('Rival')[0].x")
    sim.run(seconds=2)
    assert sum(abs(stride) > 2 for stride in strides(drawn)) == 1, "a press is not repeated, nor a teleport smoothed"
    assert page("client.stats.corrections") == 0
    assert_ends_in_step(page)


@LINKS
@pytest.mark.parametrize("game", [Pitch, LoosePitch])
def test_a_predicted_spawn_appears_at_once_and_becomes_the_servers_actor(node, network, game):
    sim, page, world = play(node, network, game=game)
    press(page, "throw: true")
    id, role, is_last = page(f"globalThis.bolt = client.world.mine('Bolt'); [bolt.id, bolt.role, {ME}.last === bolt]")
    assert (id < 0, role, is_last, world.all(Bolt)) == (True, "autonomous", True, [])
    with pytest.raises(Thrown, match="only predicted so far"):
        page("bolt.steer()")
    drawn = film(page, "client.world.drawn('Bolt')[0]?.x")
    sim.run(seconds=1)
    assert page(f"[bolt.id, client.world.all('Bolt').length, {ME}.last === bolt]") == [world.one(Bolt).id, 1, True]
    page.run_until("!bolt.alive")
    assert world.all(Bolt), "the despawn is predicted too"
    assert_ends_in_step(page)
    assert lives(page, "Bolt") == ["spawned", "despawned"]
    assert all(0 <= stride < 0.35 for stride in strides(drawn))


@LINKS
def test_a_spawn_that_the_server_does_not_make_is_withdrawn(node, network):
    sim, page, world = play(node, network)
    world.one(Runner).ammo = 0
    press(page, "throw: true")
    assert page("client.world.all('Bolt').length") == 1
    sim.run(seconds=1)
    assert lives(page, "Bolt") == ["spawned", "despawned"]
    assert_ends_in_step(page)


def test_a_spawn_that_only_the_page_makes_is_withdrawn_by_silence(node):
    rules = "client.predict('Runner', (_, { aim }) => { if (aim) client.world.spawn('Flag') })"
    _, page, _ = play(node, SLOW, rules)
    press(page, "aim: 1")
    assert_ends_in_step(page)
    assert lives(page, "Flag") == ["spawned", "despawned"]


def test_a_replay_gives_the_page_the_same_spawn_again(node):
    _, page, world = play(node)
    world.one(Runner).x = 5
    press(page, "throw: true")
    page("globalThis.bolt = client.world.one('Bolt')")
    page.run_until("client.stats.corrections")
    assert page("[bolt.id < 0, bolt.x > 5, client.world.one('Bolt') === bolt]") == [True] * 3
    assert lives(page, "Bolt") == ["spawned"]


def test_a_spawn_outlives_a_replay_that_its_spawner_takes_no_part_in(node):
    sim, page, world = play(node, tw.Network(latency_ms=100))
    world.spawn(Crate(x=20))
    leave_unanswered(sim)
    sim.run(seconds=1)
    # The spawn stays unanswered, and the crate is taken back from before it.
    page("""client.predict('Runner', (_, { aim }) => {
              if (aim === 1) client.world.one('Crate').x++;
              if (aim === 2) client.world.spawn('Flag');
            })""")
    for aim in 1, 0, 0, 0, 2, 0:
        press(page, f"aim: {aim}")
    page.run_until("client.world.one('Crate').x === 20")
    assert lives(page, "Flag") == ["spawned"]


@pytest.mark.parametrize("network", [CLEAN, SLOW], ids=["clean", "slow"])
def test_siblings_and_grandchildren_each_become_their_own_actor(node, network):
    _, page, world = play(node, network)
    press(page, "scatter: true")
    page("globalThis.made = client.world.all().filter(({ id }) => id < 0)")
    guessed = page("made.map((actor) => actor.luck ?? actor.colour)")
    assert_ends_in_step(page)
    actual = [world.get(int(id)) for id in page("made.map(({ id }) => id)")]
    assert [type(actor) for actor in actual] == [Flag, Shell, Shell, Flag, Flag]
    assert [actor.luck if isinstance(actor, Shell) else actor.colour for actor in actual] == guessed
    assert lives(page, "Flag") == ["spawned"] * 4


@pytest.mark.parametrize("game", [Pitch, LoosePitch])
def test_predicted_code_rolls_the_servers_numbers(node, game):
    sim, page, world = play(node, game=game)
    world.paused = True  # From here on, the world's tick is not the network's.
    sim.run(seconds=0.5)
    world.paused = False
    sim.run(seconds=1)
    before = page("client.stats.corrections")
    for _ in range(8):
        press(page, "roll: true")
        rolls = page(f"{ME}.rolls")
        sim.run(seconds=0.4)
        assert rolls[:4] == world.one(Runner).rolls[:4] and (game is LoosePitch or rolls == world.one(Runner).rolls)
    press(page, "throw: true")
    age, luck = page("const bolt = client.world.one('Bolt'); [bolt.age, bolt.luck]")
    sim.run(until=lambda: world.all(Bolt))
    assert (world.one(Bolt).age, world.one(Bolt).luck) == (age, luck)
    assert game is LoosePitch or page("client.stats.corrections") == before


@pytest.mark.parametrize("network", [CLEAN, SLOW], ids=["clean", "slow"])
def test_a_shot_at_what_is_drawn_hits_on_both_sides(node, network):
    sim, page, world = play(node, network)
    target = world.spawn(Target(speed=9))
    sim.run(seconds=2)
    for shot in range(1, 6):
        press(page, "shoot: true, aim: client.world.drawn('Target')[0].x")
        hits, seen, health, newest = page(
            f"const target = client.world.one('Target'); [{ME}.hits, {ME}.seen, target.health, target.x]"
        )
        assert (hits, health) == (shot, 101 - shot) and seen < newest < target.x
        sim.run(seconds=0.6)
        assert (target.health, world.one(Runner).seen) == (100 - shot, pytest.approx(seen, abs=0.011))


@pytest.mark.parametrize("network", [CLEAN, SLOW], ids=["clean", "slow"])
def test_a_projectile_ends_at_the_drawn_target_in_the_tick_in_which_the_server_ends_it(node, network):
    sim, page, world = play(node, network)
    target = world.spawn(Target(x=25, speed=-6))
    sim.run(seconds=1)
    page("""client.on('despawned', (bolt) => log.push([bolt.age, bolt.x, client.world.drawn('Target')[0].x]),
                      { drawn: true }); null""")
    press(page, "throw: true")
    sim.run(until=lambda: world.all(Bolt))
    bolt = world.one(Bolt)
    sim.run(seconds=2)
    ((age, x, drawn_x),) = page("log")
    assert (age, target.health) == (bolt.age, 90) and abs(x - drawn_x) < 0.55


def test_a_click_is_judged_by_the_aim_and_the_picture_of_its_own_frame(node):
    sim, page, world = play(node, frame_rate=120)  # At 60, two frames in a row may each have a tick.
    target = world.spawn(Target(speed=30))
    sim.run(seconds=2)
    press(page, "")
    tick = page("client.controls = { shoot: true, aim: client.world.drawn('Target')[0].x }; client.world.tick")
    overruled = film(page, "client.controls = { aim: -5 }; client.world.tick")
    sim.run(seconds=1)
    assert overruled[0] == tick, "a frame came between the click and its tick"
    assert (target.health, page(f"{ME}.hits")) == (99, 1)


def test_a_call_in_an_actors_last_tick_is_drawn_where_it_ended(node):
    sim, page, world = play(node)
    target = world.spawn(Target(speed=30))
    page("client.onCall('Target', 'cry', (target) => log.push(target.smoothed.x), { drawn: true }); null")
    sim.run(seconds=2)
    target.x += 1
    target.cry(0)
    world.despawn(target)
    sim.run(seconds=1)
    assert page("log") == [pytest.approx(target.x, abs=0.006)]


def test_rewind_does_not_reach_back_across_a_teleport(node):
    sim, page, world = play(node)
    target = world.spawn(Target(x=3))
    sim.run(seconds=1)
    target.x = 40
    target.net.teleport()
    page.run_until("client.world.one('Target').x === 40")
    assert page("client.world.drawn('Target')[0].x") == 3
    press(page, "shoot: true, aim: 3")
    assert page(f"[{ME}.hits, {ME}.seen]") == [0, 40]


@LINKS
def test_an_actor_is_drawn_from_where_it_began_to_where_it_ended(node, network):
    sim, page, world = play(node, network)
    page("""for (const name of ['spawned', 'despawned']) {
              const note = (target) => log.push([name, client.world.drawn('Target').length, target.smoothed.x]);
              client.on(name, note, { drawn: true });
            }""")
    frames = film(page, "[client.world.all('Target').length, client.world.drawn('Target')[0]?.x]")
    target = world.spawn(Target(speed=6))
    sim.run(seconds=2)
    target.x += 0.2  # This never travels in an ordinary update.
    world.despawn(target)
    sim.run(seconds=2)
    drawn = [x for _, x in frames if x is not None]
    assert max(drawn) == pytest.approx(target.x, abs=0.3)
    born, ended = page("log")
    assert (born[:2], ended) == (["spawned", 1], ["despawned", 0, pytest.approx(target.x, abs=0.006)])
    if network is CLEAN:
        assert [1, None] in frames and any(not known and x for known, x in frames) and drawn[0] < 0.31


def test_an_echo_stops_an_actor_where_it_ended_while_the_stream_is_held_up(node):
    sim, page, world = play(node)
    target = world.spawn(Target(speed=6))
    sim.run(seconds=1)
    frames = film(page, "[client.world.all('Target').length, client.world.drawn('Target')[0]?.x]")
    world.despawn(target)
    sim.network = tw.Network(latency_ms=60, loss=1.0)
    sim.run(ticks=1)
    sim.network = CLEAN
    sim.run(seconds=1)
    assert [1, None] not in frames, "it is drawn until the page is told of its despawn"
    assert frames.count([1, pytest.approx(target.x, abs=0.006)]) > 1 and frames[-1] == [0, None]
    assert max(x or 0 for _, x in frames) <= target.x + 0.01


@pytest.mark.parametrize("network", [CLEAN, tw.Network(latency_ms=60, jitter_ms=15)], ids=["clean", "jittery"])
def test_drawn_handlers_wait_for_the_picture_and_others_do_not(node, network):
    sim, page, world = play(node, network)
    target = world.spawn(Target(speed=6))
    sim.run(seconds=3)
    page("""for (const drawn of [false, true]) {
              const note = () => log.push([drawn, client.world.drawn('Target')[0].x]);
              client.onCall('Target', 'cry', note, { drawn });
              client.onMessage('News', note, { drawn });
              client.onChange('Target', 'health', note, { drawn });
            }""")
    target.cry(target.x)
    page.player.send(News(x=target.x))
    target.health = 1
    sim.run(ticks=1)
    x = target.x
    sim.run(seconds=1)
    assert [drawn for drawn, _ in page("log")] == [False] * 3 + [True] * 3
    assert all(x - 0.01 <= seen < x + 0.12 if drawn else seen < x - 0.05 for drawn, seen in page("log"))


def test_a_drawn_change_of_a_predicted_field_follows_the_prediction(node):
    sim, page, _ = play(node)
    page("""for (const drawn of [false, true]) {
              client.onChange('Runner', 'ammo', (me, old) => log.push([drawn, old, me.ammo]), { drawn });
            }""")
    press(page, "throw: true")
    assert page("log") == [[True, 100, 99]]
    sim.run(seconds=1)
    assert page("log") == [[True, 100, 99], [False, 100, 99]]


@LINKS
@pytest.mark.parametrize("change", ["predicted_by", "owner", "switch", "update_rate"])
def test_a_change_of_timeline_makes_no_jump(node, network, change):
    sim, page, world = play(node, network)
    other, lift = world.player(sim.connect("other").player.id), world.spawn(Lift())
    if change == "update_rate":
        lift.net.predicted_by = "nobody"
    sim.run(seconds=3)
    drawn = film(page, "client.world.drawn('Lift')[0].x")
    for is_ahead in False, True:
        if change == "predicted_by":
            lift.net.predicted_by = "everyone" if is_ahead else "nobody"
        elif change == "owner":
            lift.owner = page.player if is_ahead else other
        elif change == "switch":
            page(f"client.predicting = {str(is_ahead).lower()}")
        else:
            lift.net.update_rate = 30 if is_ahead else 6
        sim.run(seconds=3)
        assert change == "update_rate" or (drawn[-1] > lift.x) == is_ahead
    if network is not BAD or change != "update_rate":  # There, updates that are lost make jumps of their own.
        assert all(0 <= stride < 0.25 for stride in strides(drawn))


@pytest.mark.parametrize("name", ["Lift", "Runner"])
def test_an_actor_that_stops_being_predicted_keeps_moving(node, name):
    sim, page, world = play(node)
    actor = world.spawn(Lift()) if name == "Lift" else world.one(Runner)
    page("client.controls = { run: 6 }")
    sim.run(seconds=2)
    drawn, actor.net.predicted_by = film(page, f"client.world.drawn('{name}')[0].x"), "nobody"
    sim.run(seconds=2)
    assert all(0.3 < stride * sim.frame_rate / 6 < 1.15 for stride in strides(drawn)) and drawn[-1] < actor.x


def test_an_actor_that_stops_being_predicted_goes_no_further_than_its_end(node):
    sim, page, world = play(node)
    bolt = world.spawn(Bolt(), owner=world.players[0])
    sim.run(ticks=48)
    drawn, bolt.net.predicted_by = film(page, "client.world.drawn('Bolt')[0]?.x ?? null"), "nobody"
    sim.run(seconds=2)
    assert min(strides(drawn)) >= 0 and max(filter(None, drawn)) == pytest.approx(24, abs=0.01)
    assert lives(page, "Bolt") == ["spawned", "despawned"]


@pytest.mark.parametrize("update_rate", [None, 10])
def test_a_shot_is_judged_by_a_picture_that_waits_for_lost_updates_or_catches_up(node, update_rate):
    link = tw.Network(latency_ms=20)
    sim, page, world = play(node, link)
    target, runner, drawn, seen = world.spawn(Target(speed=6)), world.one(Runner), [], {}
    target.net.update_rate = update_rate
    sim.run(seconds=2)
    xs, mine = film(page, "client.world.drawn('Target')[0].x"), film(page, f"{ME}.seen")
    sim.each_frame.append(lambda: seen.update({runner.seen: None}))
    for tick in range(20):
        sim.network = link.replace(loss=float(tick < 6))
        if tick % 2:
            drawn.append(page("client.controls = { shoot: true }; client.world.drawn('Target')[0].x"))
        sim.run(ticks=1)
    sim.run(seconds=1)
    assert min(strides(xs)) < 0.01, "the picture never stalled"
    for judged in seen, mine:
        assert all(min(abs(x - each) for each in judged) < 0.03 for x in drawn)


@LINKS
def test_smoothed_leaves_the_old_map_as_soon_as_the_field_does(node, network):
    sim, page, world = play(node, network, map="cave")
    target = world.spawn(Target(speed=1))
    sim.run(seconds=1)
    sim.game.change_map("sky", keep=[target])
    target.x = 40
    frames = film(page, "client.world.all('Target').flatMap((it) => [it.x > 30, it.smoothed.x > 30])")
    sim.run(seconds=1.5)
    assert [True, False] not in frames and frames[-1] == [True, True]


def test_a_predicted_teleport_is_drawn_at_once_and_only_once(node):
    sim, page, _ = play(node, SLOW)
    drawn = film(page, f"{ME}.smoothed.x")
    sim.run(ticks=2)
    press(page, "blink: true")
    sim.run(seconds=1)
    assert [x for x, _ in itertools.groupby(drawn)] == [0, 50]


def test_in_a_pause_everything_stands_where_the_server_has_it(node):
    sim, page, world = play(node, SLOW)
    lift = world.spawn(Lift())
    sim.run(seconds=1)
    world.paused, drawn = True, film(page, "client.world.drawn('Lift')[0].x")
    press(page, "throw: true")
    sim.run(seconds=1)
    assert min(strides(drawn)) > -0.2, "it glides back"
    assert page("[client.world.one('Lift').smoothed.x, client.world.all('Bolt').length]") == [lift.x, 1]
    world.paused, stood_at = False, lift.x
    page.run_until("!client.world.paused")
    assert page("client.world.one('Lift').x") < stood_at + 2, "it replayed ticks of the pause"
    assert_ends_in_step(page)


def test_nothing_of_the_old_map_is_drawn_or_pressed_in_the_new_one(node):
    sim, page, world = play(node, map="cave")
    world.spawn(Target(speed=6))
    sim.run(seconds=1)
    page("client.on('joined', () => log.push(client.world.all('Bolt').length)); null")
    sim.game.change_map("sky")
    press(page, "throw: true")
    frames = film(page, "[client.world.all('Target').length, client.world.drawn('Target').length]")
    sim.run(seconds=2)
    assert page("log") == [0] and [0, 1] not in frames and world.one(Runner).ammo == 100
    assert_ends_in_step(page)


@LINKS
def test_a_kept_actor_is_drawn_at_its_new_place_or_not_at_all(node, network):
    sim, page, world = play(node, network, map="cave")
    target = world.spawn(Target(x=3))
    sim.run(seconds=1)
    page("client.on('mapLoaded', () => log.push('loaded')); null")
    sim.game.change_map("sky", keep=[target])
    target.x = 40
    frames = film(page, "log.length ? client.world.drawn('Target').map(({ x }) => x) : []")
    sim.run(seconds=1.5)
    assert [3] not in frames and frames[-1] == [40]


@LINKS
@pytest.mark.parametrize("ticks", [3, 12])
def test_a_bolt_in_flight_at_a_change_of_map_goes_once_and_where_it_was_drawn(node, network, ticks):
    sim, page, world = play(node, network, map="cave")
    page("client.on('despawned', (actor) => log.push(actor.smoothed.x), { drawn: true }); null")
    frames = film(page, "client.world.drawn('Bolt').map(({ x }) => x)")
    press(page, "throw: true")
    sim.run(ticks=ticks)
    sim.game.change_map("sky", keep=world.all(Runner))
    sim.run(seconds=2)
    assert page("log") == pytest.approx([frame for frame in frames if frame][-1], abs=1.01)


def test_a_restore_ends_every_picture_and_predicted_spawn(node):
    sim, page, world = play(node, limits=tw.Limits(timeout_s=1.5))
    world.spawn(Lift())
    save = sim.server.save()
    page("""for (const name of ['spawned', 'despawned']) {
              client.on(name, (actor) => log.push([name, actor.$type]), { drawn: true });
            }""")
    sim.run(seconds=2)
    sim.restart(save)
    press(page, "scatter: true")
    page.run_until("events.filter(([name]) => name === 'joined').length === 2")
    assert_ends_in_step(page)
    assert [name for name, kind in page("log") if kind == "Lift"] == ["spawned", "despawned", "spawned"]
    assert sorted(name for name, kind in page("log") if kind == "Shell") == ["despawned"] * 2 + ["spawned"] * 2
    assert 0 < page("client.world.one('Lift').x") - sim.server.world.one(Lift).x < 2


def test_what_waits_for_the_picture_runs_before_disconnected(node):
    _, page, _ = play(node)
    page("client.onMessage('News', () => events.push(['news']), { drawn: true }); null")
    page("client.onMessage('News', () => client.close()); null")
    page.player.send(News(x=1))
    page.run_until("client.reason")
    assert [event[0] for event in page("events")[-2:]] == ["news", "disconnected"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_busy_game_on_a_bad_link_ends_in_step(node, seed):
    sim, page, world = play(node, BAD, name="rival web", seed=seed)
    other, dice = sim.connect("rival"), world.random
    actors = [world.spawn(Crate(x=2)), world.spawn(Lift())]
    world.spawn(Target(x=15, speed=-1))
    sim.run(seconds=2)
    for _ in range(60):
        presses = [dice.choice(["throw", "throw", "scatter", "shoot", "roll"]) for _ in "ab"]
        page(f"client.controls = {{ run: {dice.randint(-4, 5)}, {presses[0]}: true }}")
        other.controls = Pad(run=dice.randint(-4, 5), **{presses[1]: True})
        dice.choice(actors).net.predicted_by = dice.choice(["everyone", "everyone", "nobody"])
        sim.run(ticks=dice.randint(1, 8))
    other.controls = Pad()
    assert_ends_in_step(page)
    told = page("""const told = new Map();
      for (const [name, actor] of events) if (actor?.$type) told.set(actor, [...(told.get(actor) ?? []), name]);
      [...told].map(([actor, names]) => [actor.alive, names])""")
    for is_alive, names in told:
        assert names == (["spawned", "despawned"] * len(names))[: len(names)] and is_alive == len(names) % 2
    assert page(f"{ME}.rolls") == plain(world.get(int(page(f"{ME}.id"))).rolls)


def test_the_manuals_rules_predict_the_manuals_game(node, monkeypatch):
    docs, module = Path(__file__).parents[2] / "docs", types.ModuleType("park")
    python = re.search(r"(?s)```python\n(.*?)\nsim = ", (docs / "prediction.md").read_text(encoding="utf-8"))[1]
    scripts = re.findall(r"(?s)```js\n(.*?)```", (docs / "browsers.md").read_text(encoding="utf-8"))
    monkeypatch.setitem(sys.modules, "park", module)
    exec(python, vars(module))
    rules = "const console = { log: (...words) => log.push(words) };" + "".join(scripts[:2])
    sim, page, world = play(node, SLOW, rules, game=module.Park)
    press(page, "move: { x: 1, y: -1 }, throw: true")
    assert page("log") == [[3, 2]]
    sim.run(until=lambda: world.all(module.Ball))
    ball = world.one(module.Ball)
    sim.run(seconds=3)
    assert page("log.slice(1)") == [["It ended at", pytest.approx(plain(ball.position))]]
    assert page("[client.stats.corrections, errors, warnings]") == [0, [], []]


@pytest.mark.parametrize("hits", [False, True])
def test_the_arenas_page_predicts_its_ship_and_its_rockets(node, hits):
    rules = (PAGE / "rules.js").read_text(encoding="utf-8").replace("export ", "")
    rules += """client.predict("Ship", (...values) => fly(client.world, ...values));
                client.predict("Rocket", { step: (...values) => burn(client.world, ...values) })"""
    sim, page, world = play(node, SLOW, rules, game=Arena)
    world.one(Ship).position = 0, 0
    victim = world.spawn(Ship(position=tw.Vec2.from_angle(1, 12 if hits else -12)))
    sim.run(seconds=1)
    length, hit = page("traceLaser({ position: { x: 0, y: 0 }, heading: 1 }, client.world.drawn('Ship'))")
    assert (length, hit) == (pytest.approx(12 if hits else 30, abs=0.01), hits)
    press(page, "move: { x: 1, y: 0.5 }, aim: 1, rocket: true")
    page("globalThis.rocket = client.world.one('Rocket'); null")
    sim.run(until=lambda: world.all(Rocket))
    rocket = world.one(Rocket)
    sim.run(seconds=3)
    assert page("[rocket.id, rocket.position]") == [rocket.id, pytest.approx(plain(rocket.position))]
    assert lives(page, "Rocket") == ["spawned", "despawned"] and (victim.health < 100) == hits
    assert page("[client.stats.corrections, errors, warnings]") == [1, [], []], "only for the move to the middle"


def test_a_step_that_fails_is_undone_and_reported(node):
    rules = RULES + "client.predict('Lift', { step(lift) { lift.x = 1000; world.spawn('Flag', { hue: 1 }) } })"
    sim, page, world = play(node, rules=rules)
    world.spawn(Lift())
    sim.run(seconds=1)
    assert 0 < page("client.world.one('Lift').x") < 10
    assert set(page("errors")) == {"FieldError: Flag has no field hue; it has colour"}


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("client.predict('Target', { step() {} })", "Target has no field with predicted=True"),
        ("client.predict('Lift', { simulate() {} })", "Lift has no simulate method"),
        ("client.predict('Lift', { tick() {} })", "predict has no option tick"),
        ("client.predict('Lift', { step: 1 })", "step must be a function"),
        ("client.predict('Lift', { predictedBy: 'me' })", "predictedBy is one of owner, everyone, nobody"),
        ("client.on('joined', () => {}, { drawn: true })", "joined is not drawn"),
        ("client.world.spawn('Flag')", "world.spawn is for a simulate or step function"),
        (f"client.world.despawn({ME})", "world.despawn is for a simulate or step function"),
        (f"{ME}.net.teleport()", "teleport is for a simulate or step function"),
        ("client.world.drawn('Ship')", "Pitch has no actor class Ship"),
        ("client.world.randint(2, 1)", "the lower first"),
    ],
)
def test_a_mistake_throws_at_the_call(node, code, error):
    with pytest.raises(Thrown, match=f"UsageError: .*{error}"):
        Page(node, simulation(game=Pitch))(code)
