"""Walkers that the server moves."""

import pytest

import tickwire as tw
from tests.motion.kit import BOW, STRIKE, hero_clips
from tests.motion.realm import LOSSY, Hero, Pet, Realm, Scene, Statue, movement
from tickwire.errors import ConfigError, DeclarationError, FieldError, UsageError
from tickwire.motion import Clip, Corrected, Function, Gate, Motion, Movement, Played, Started, Traits, Walker, skill


class Void(Realm, services=[Movement()]):
    pass


@pytest.fixture
def sim():
    return Scene()


def test_viewer_walks_a_little_behind_the_server_and_then_acts(sim):
    hero = sim.spawn()
    hero.command(Function.ATTACK, target=(1000, 0))
    sim.run(1)
    copy = sim.bob.world.get(hero.id)
    assert hero.position == pytest.approx((500, 0))
    assert 440 < copy.position.x < 490
    sim.rest()
    assert copy.position == (1000, 0)
    assert [played.motion for played in hero.played + copy.played] == [Motion.ATTACK] * 2


def test_a_long_walk_is_one_message(sim):
    hero = sim.spawn()
    hero.walk_to((5000, 0))
    sim.run(1)
    before = sim.bob.stats.channel_bytes_received
    sim.run(5)
    after = sim.bob.stats.channel_bytes_received
    assert (after["state"], after["stream"], sim.figures["news"]) == (before["state"], before["stream"], 1)


def test_every_part_of_a_command_arrives(sim):
    hero, other = sim.spawn(), sim.spawn()
    hero.command(Function.EMOTION, BOW, target=(-70.4, 2_000_000), heading=135, partner=other, duration_ms=900)
    sim.run(0.3)
    (started,) = sim.events(sim.bob, Started)
    command = started.command
    assert (command.function, command.argument, command.target, command.heading) == (5, BOW, (-70, 2_000_000), 135)
    assert (command.actor, command.partner, command.duration_ms) == (hero.id, other.id, 900)


def test_other_fields_changing_leave_the_position_alone(sim):
    hero = sim.spawn()
    hero.walk_to((300, 0))
    sim.rest()
    hero.health = 5
    sim.run(0.5)
    copy = sim.bob.world.get(hero.id)
    assert (copy.health, copy.position) == (5, (300, 0))


@pytest.mark.parametrize("cls", [Hero, Statue])
def test_viewer_who_comes_late_finds_it_on_its_way(sim, cls):
    hero = sim.spawn(cls=cls)
    hero.change(speed=50, mode="sword")
    hero.command(Function.ATTACK, target=(2000, 0))
    sim.run(3)
    late = sim.connect("late")
    sim.run(0.2)
    copy = late.world.get(hero.id)
    assert copy.position == pytest.approx(sim.bob.world.get(hero.id).position, abs=30)
    assert copy.character.traits == Traits(model="hero", speed=50, mode="sword")
    sim.rest()
    assert [played.clip.file for played in copy.played] == ["slash"]


def test_late_viewer_starts_in_mid_action_and_hears_nothing_of_what_is_over(sim):
    casting, done, dead = sim.spawn(), sim.spawn(), sim.spawn()
    casting.command(*skill(STRIKE, loops=10), target=(500, 0))
    done.command(Function.ATTACK, target=(500, 0))
    dead.die()
    began = sim.now + 1
    sim.run(3)
    late = sim.connect("late")
    sim.run(until=lambda: len(late.world.all(Hero)) == 3)
    (played,) = sim.events(late, Played)
    assert (played.actor, played.loops) == (casting.id, 10)
    assert played.elapsed_ms == pytest.approx((sim.now - began) * 1000, abs=120)
    assert [late.world.get(hero.id).character.gate for hero in (casting, done, dead)] == [Gate.SKILL, None, Gate.DEAD]


def test_walker_comes_into_view_by_walking_there(sim):
    hero = sim.server.world.spawn(Hero(position=(21_000, 0)))
    hero.walk_to((19_000, 0))
    sim.run(1.9)
    assert sim.bob.world.get(hero.id) is None
    sim.run(0.4)
    assert sim.bob.world.get(hero.id).position.x == pytest.approx(19_880, abs=30)


def test_client_that_does_not_see_a_walker_is_told_nothing(sim):
    hero = sim.server.world.spawn(Hero(position=(90_000, 0)))
    before = sim.bob.stats.channel_bytes_received["stream"]
    hero.command(Function.ATTACK)
    sim.run(1)
    assert sim.bob.stats.channel_bytes_received["stream"] == before


def test_command_in_the_tick_of_the_spawn_plays_once(sim):
    hero = sim.server.world.spawn(Hero())
    hero.command(Function.EMOTION, BOW)
    sim.rest()
    assert sim.motions(sim.bob, hero) == [BOW]


def test_command_given_while_hidden_for_part_of_a_tick_arrives(sim):
    hero, world = sim.spawn(), sim.server.world
    world.hide(hero, sim.player(sim.bob))
    hero.walk_to((100, 0))
    world.reset_visibility(hero, sim.player(sim.bob))
    sim.rest()
    assert sim.bob.world.get(hero.id).position == (100, 0)


@pytest.mark.parametrize(("x", "falls"), [(150, False), (151, True)])
def test_the_server_decides_who_falls(sim, x, falls):
    hero = sim.spawn()
    hero.walk_to((5000, 0))
    sim.run(1)
    hero.correct(hero.position + tw.Vec2(x, 0))  # Viewers are behind, so for them it is further.
    sim.rest()
    assert sim.motions(sim.bob, hero) == [Motion.KNOCK_DOWN, Motion.STAND_UP] * falls


@pytest.mark.parametrize(("map", "eased"), [("keep", False), ("meadow", True)])
def test_correction_is_eased_unless_the_new_maps_terrain_is_in_the_way(sim, map, eased):
    sim.game.change_map(map)
    hero = sim.spawn((950, 0))
    hero.correct((1050, 0))
    sim.run(0.3)
    assert [event.eased for event in sim.events(sim.bob, Corrected)] == [eased]
    assert (sim.bob.world.get(hero.id).position.x < 1050) is eased


@pytest.mark.parametrize(("game", "map", "falls"), [(Realm, "meadow", True), (Realm, "keep", False), (Void, "", False)])
def test_push_knocks_down_only_over_terrain_that_is_open(game, map, falls):
    sim = Scene(game=game, map=map)
    hero = sim.spawn((900, 0))
    hero.correct((1200, 0))
    sim.rest()
    assert len(hero.played) == len(sim.motions(sim.bob, hero)) == 2 * falls


def test_correction_does_not_overtake_a_command_that_is_not_due_yet(sim):
    hero = sim.spawn()
    hero.walk_to((900, 0))
    hero.correct((0, 40))
    sim.rest()
    assert sim.bob.world.get(hero.id).position == (0, 40)


def test_setting_the_position_is_a_teleport(sim):
    hero = sim.spawn()
    hero.walk_to((900, 0))
    hero.position = (0, 7000)
    sim.rest()
    assert (sim.bob.world.get(hero.id).position, sim.motions(sim.bob, hero)) == ((0, 7000), [])


def test_commands_for_the_dead_wait_for_revival(sim):
    hero = sim.spawn()
    hero.die()
    hero.command(Function.ATTACK, target=(200, 0))
    sim.run(5)
    sim.assert_converged()
    hero.revive()
    sim.rest()
    assert (sim.motions(sim.bob, hero), hero.position) == ([Motion.DEAD, Motion.ATTACK], (200, 0))


def test_overflow_on_the_server_moves_no_corpse(sim):
    hero = sim.spawn()
    hero.die()
    for x in range(70):
        hero.walk_to((x * 10, 0))
    sim.rest()
    assert (sim.figures["overflowed"], sim.bob.world.get(hero.id).position) == (6, (0, 0))


def test_discarding_is_decided_once_by_the_server():
    class Strict(Realm, services=[movement(discard_gated=True)]):
        pass

    sim = Scene(LOSSY, Strict)
    hero = sim.spawn()
    for _ in range(5):
        hero.command(*skill(STRIKE))
        hero.command(Function.ATTACK)
        sim.run(ticks=25)
    sim.rest()
    assert (sim.motions(sim.bob, hero), sim.figures["discarded"]) == ([Motion.SKILL + STRIKE] * 5, 5)


def test_viewer_catches_up_after_an_outage(sim):
    hero = sim.spawn()
    sim.bob.network = tw.Network(loss=1)
    for step in range(100):
        hero.command(Function.ATTACK, target=(step * 7, 0))
        sim.run(ticks=4)
    sim.bob.network = tw.Network()
    sim.run(until=lambda: sim.events(sim.bob, tw.Resumed))
    sim.rest()
    assert sim.bob.world.get(hero.id).position == (693, 0)


def test_convergence_check_notices_a_character_that_is_wrong(sim):
    hero = sim.spawn()
    sim.bob.world.get(hero.id).character.correct((5, 0), ease=False)
    with pytest.raises(AssertionError, match=r"bob: the position of <Hero 1> is \(5.0, 0.0\), not \(0.0, 0.0\)"):
        sim.assert_converged()


def test_despawned_walker_stays_readable_and_takes_no_orders(sim):
    hero = sim.spawn((10, 0))
    copy = sim.bob.world.get(hero.id)
    hero.die()
    sim.server.world.despawn(hero)
    hero.revive()
    hero.walk_to((0, 0))
    sim.rest()
    assert (hero.character.dead, copy.character.position, sim.figures["characters"]) == (True, (10, 0), 0)


def test_pet_has_an_owner_but_goes_where_the_server_says(sim):
    pet = sim.spawn(owner=sim.ada, cls=Pet)
    pet.walk_to((100, 0))
    sim.rest()
    copy = sim.ada.world.get(pet.id)
    assert (copy.position, copy.pilot) == ((100, 0), None)


def test_same_seed_gives_the_same_play():
    def play():
        sim = Scene(LOSSY, seed=3)
        hero = sim.spawn()
        for x in range(10):
            hero.command(Function.ATTACK, target=(x * 40, 0))
            sim.run(0.2)
        return sim.events(sim.bob, Started), sim.bob.stats.bytes_received

    assert play() == play()


def test_misuse_says_what_to_do(sim):
    hero, mine = sim.spawn(), sim.spawn(owner=sim.ada)
    for call, error, message in [
        (lambda: mine.walk_to((1, 1)), UsageError, "moved by its owner"),
        (lambda: sim.ada.world.get(mine.id).walk_to((1, 1)), UsageError, "walker.pilot"),
        (lambda: Hero().walk_to((1, 1)), UsageError, "world.spawn"),
        (lambda: hero.walk_to((float("nan"), 0)), FieldError, "target"),
        (lambda: hero.command(Function.EMOTION, partner=mine.id), FieldError, "partner must be an actor"),
        (lambda: hero.teleport((0, 0), heading="north"), FieldError, "heading"),
        (lambda: hero.change(speed=-1), FieldError, "Traits.speed"),
        (lambda: hero.change(sped=5), FieldError, "no 'sped'; they are model, mode, speed"),
        (lambda: Movement({"valve_ms": 5}), ConfigError, "Settings"),
        (lambda: Movement(models=["wolf"]), ConfigError, "models"),
        (lambda: Movement(is_blocked=True), ConfigError, "map, x, y"),
    ]:
        with pytest.raises(error, match=message):
            call()
    sim.rest()


def test_client_whose_clips_run_at_another_pace_is_refused(sim):
    clips = hero_clips()
    clips.add(Motion.RUN, Clip(0.5, (0, -300, 0)), weight=200)
    other = type("Realm", (Realm,), {}, services=[Movement(models={"hero": clips})])
    with pytest.raises(tw.Refused, match="movement"):
        sim.connect("fast", game=other)
    sim.connect("same", game=type("Realm", (Realm,), {}, services=[movement()]))


def test_walker_without_the_service_says_so():
    class Bare(tw.Game, actors=[Hero]):
        pass

    with pytest.raises(UsageError, match=r"services=\[Movement\(\)\]"):
        Scene(game=Bare).server.world.spawn(Hero()).walk_to((1, 1))


class Moved(Walker):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)


class Predicted(Walker):
    stamina: int = tw.field(predicted=True)


class Named(Walker):
    initial_traits = "wolf"


@pytest.mark.parametrize(
    ("actors", "message"),
    [
        ([], "no subclass of Walker"),
        ([Moved], "Moved.position belongs to Walker"),
        ([Predicted], "no predicted field"),
        ([Named], "initial_traits must be Traits"),
    ],
)
def test_declaration_that_cannot_work_is_refused(actors, message):
    with pytest.raises(DeclarationError, match=message):

        class Wrong(tw.Game, actors=actors, services=[Movement()]):
            pass


def test_dormant_walker_comes_into_view_by_walking_there(sim):
    statue = sim.server.world.spawn(Statue(position=(21_000, 0)))
    sim.run(0.5)
    statue.walk_to((0, 0))
    sim.run(3)
    assert sim.bob.world.get(statue.id).position.x == pytest.approx(19_500, abs=100)


def test_misspelt_model_is_refused(sim):
    class Wolf(Walker):
        initial_traits = Traits(model="Hero")

    with pytest.raises(tw.FieldError, match="no model 'heor', only 'hero'"):
        sim.spawn().change(model="heor")
    with pytest.raises(tw.DeclarationError, match=r"Wolf\.initial_traits: Movement has no model 'Hero'"):
        Scene(game=type("Den", (Realm,), {}, actors=[Wolf]))


def test_motion_is_not_taken_for_the_function_with_its_number(sim):
    with pytest.raises(tw.FieldError, match=r"Motion\.RUN is an animation"):
        sim.spawn().command(Motion.RUN, target=(500, 0))
