import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.motion.kit import BOW, STRIKE, Solo
from tickwire.motion import Activity, Command, Function, Gate, Motion, Traits, skill

EDGES = [
    ((Function.WAIT, 0), 1, 1.001, "wait_near_cm"),
    ((Function.ATTACK, 0), 49.999, 50, "action_near_cm"),
    ((Function.COMBO, 15), 49.999, 50, "action_near_cm"),
    ((Function.MOB_SKILL, 2), 49.999, 50, "action_near_cm"),
    (skill(STRIKE), 49.999, 50, "action_near_cm"),
    ((Function.EMOTION, BOW), 100, 100.001, "emotion_near_cm"),
]


@pytest.mark.parametrize(("action", "near", "far", "setting"), EDGES)
def test_near_snaps_and_acts_and_far_walks_first(action, near, far, setting):
    solo = Solo()
    solo.give(*action, target=(near, 0), heading=200)
    assert (solo.hero.position, solo.hero.heading, solo.hero.walking_to) == ((near, 0), 200, None)
    acts = solo.motions
    assert len(acts) == (action[0] != Function.WAIT)

    solo = Solo()
    solo.give(*action, target=(far, 0), heading=200)
    assert (solo.hero.position, solo.hero.heading, solo.hero.motion, solo.motions) == ((0, 0), 90, Motion.RUN, [])
    assert solo.hero.skips_collisions is (action[0] != Function.EMOTION)
    solo.run(201)
    assert (solo.hero.position, solo.hero.heading, solo.motions) == ((far, 0), 200, acts)
    assert not solo.hero.skips_collisions

    solo = Solo(**{setting: 500})
    solo.give(*action, target=(499, 0))
    assert solo.hero.position == (499, 0)


def test_move_always_walks():
    solo = Solo()
    solo.give(Function.MOVE, target=(0, 0), heading=180)
    solo.run(100)
    assert solo.hero.position == pytest.approx((0, 50))
    assert solo.hero.skips_collisions


@pytest.mark.parametrize(
    ("traits", "cm_s"),
    [
        ({}, 500),
        ({"walking": True}, 200),
        ({"speed": 150}, 750),
        ({"speed": 0}, 0),
        ({"mounted": True}, 800),
        ({"mounted": True, "walking": True, "speed": 50}, 150),
        ({"mounted": True, "mode": "sword"}, 800),
        ({"mode": "sword"}, 500),
    ],
)
def test_walk_follows_the_root_motion_and_ignores_the_duration(traits, cm_s):
    solo = Solo()
    solo.hero.change(**traits)
    solo.give(Function.WAIT, target=(3000, 4000), duration_ms=1)
    solo.run(1000)
    assert solo.hero.position == pytest.approx((cm_s * 0.6, cm_s * 0.8))


def test_speed_and_walk_mode_change_in_mid_walk():
    solo = Solo()
    solo.give(Function.WAIT, target=(5000, 0))
    solo.run(1000)
    solo.hero.change(speed=200)
    solo.run(1000)
    solo.hero.change(walking=True)
    solo.run(1000)
    assert solo.hero.position == pytest.approx((500 + 1000 + 400, 0))
    assert solo.hero.motion == Motion.WALK


def test_with_no_clip_the_walk_is_linear_over_the_duration():
    solo = Solo(model="")
    solo.give(Function.ATTACK, target=(100, 0), duration_ms=4000)
    solo.run(1000)
    assert solo.hero.position == pytest.approx((25, 0))
    solo.run(2999)
    assert solo.motions == []
    solo.run(1)
    assert solo.motions == [Motion.ATTACK]


def test_speed_change_scales_a_timed_walk():
    solo = Solo(model="")
    solo.give(Function.WAIT, target=(100, 0), duration_ms=4000)
    solo.run(1000)
    solo.hero.change(speed=200)
    solo.run(1000)
    assert solo.hero.position == pytest.approx((75, 0))


def test_with_no_clip_and_no_duration_the_pace_is_the_settings():
    solo = Solo(model="", run_cm_s=320)
    solo.give(Function.WAIT, target=(1000, 0))
    solo.run(1000)
    assert solo.hero.position == pytest.approx((320, 0))


def test_move_walks_through_its_target_and_turns_back_over_100_past_it():
    solo = Solo()
    solo.give(Function.MOVE, target=(500, 0))
    solo.run(1200)
    assert solo.hero.position == pytest.approx((600, 0))
    assert (solo.hero.walking_to.function, solo.hero.heading) == (Function.MOVE, 90)
    solo.run(1)
    assert (solo.hero.walking_to.function, solo.hero.heading) == (Function.WAIT, pytest.approx(270))
    solo.run(199)
    assert (solo.hero.position, solo.hero.idle) == ((500, 0), True)


@pytest.mark.parametrize("speed", [100, 400])
def test_moves_that_name_only_where_a_runner_is_carry_it_on_at_any_pace(speed):
    solo, xs = Solo(), []
    solo.hero.change(speed=speed)
    for report in range(10):
        solo.give(Function.MOVE, target=(1.5 * speed * report, 0), heading=90)
        for _ in range(30):
            solo.run(10)
            xs.append(solo.hero.position[0])
    assert xs == pytest.approx([speed * frame / 20 for frame in range(1, 301)])


def test_next_command_takes_over_from_a_move_without_a_stop():
    solo = Solo()
    solo.give(Function.MOVE, target=(150, 0))
    solo.run(400)
    solo.give(Function.MOVE, target=(600, 0))
    solo.run(400)
    assert solo.hero.position == pytest.approx((400, 0))


@pytest.mark.parametrize(
    ("x", "heading", "then_x"), [(160, 90, 205), (100, 90, 195), (160, 270, 195), (160, None, 195)]
)
def test_move_to_a_point_that_it_has_just_walked_through_does_not_turn_it_round(x, heading, then_x):
    solo = Solo()
    solo.give(Function.MOVE, target=(150, 0))
    solo.run(400)
    solo.give(Function.MOVE, target=(x, 0), heading=heading)
    solo.run(10)
    assert solo.hero.position == pytest.approx((then_x, 0))
    solo.run(2000)
    assert (solo.hero.position, solo.hero.idle) == ((x, 0), True)


def test_walk_aims_again_after_a_collision():
    solo = Solo()
    solo.give(Function.EMOTION, BOW, target=(400, 0))
    solo.hero.position = (0, 300)
    solo.run(500)
    assert solo.hero.position == pytest.approx((200, 150))


@pytest.mark.parametrize(
    ("action", "motion", "file", "duration_ms"),
    [
        ((Function.ATTACK, 0), 13, "slash", 300),
        ((Function.COMBO, 15), 15, "combo", 250),
        ((Function.MOB_SKILL, 2), Motion.SPECIAL + 2, "roar", 350),
        (skill(STRIKE), Motion.SKILL + STRIKE, "strike", 400),
        # The rest have no clip of their own.
        ((Function.COMBO, 20), 20, "slash", 300),
        ((Function.MOB_SKILL, 5), Motion.SPECIAL + 5, "slash", 300),
        (skill(STRIKE + 50), Motion.SKILL + STRIKE + 50, "strike", 400),
        (skill(9), Motion.SKILL + 9, "", 500),
    ],
)
def test_arrival_plays_the_action_with_the_weapon_mode_and_attack_speed(action, motion, file, duration_ms):
    solo = Solo()
    solo.hero.change(mode="sword", attack_speed=200)
    solo.give(*action, target=(500, 0))
    solo.run(1000)
    (played,) = solo.played
    assert (played.motion, played.clip.file, played.duration_ms) == (motion, file, pytest.approx(duration_ms))
    assert (played.actor, played.mode, played.speed_ratio) == (1, "sword", 2.0)


@pytest.mark.parametrize(("argument", "loops", "moving"), [(0x0F, 15, False), (0x10, 0, True), (0x23, 3, True)])
def test_skill_carries_its_number_grade_loops_and_moving_bit(argument, loops, moving):
    solo = Solo()
    solo.give(0x80 | 26, argument)
    (played,) = solo.played
    assert (played.skill, played.grade, played.loops, played.moving) == (26, 1, loops, moving)
    assert (played.clip.file, played.duration_ms) == ("master strike", 900 * max(1, loops))


@pytest.mark.parametrize("partner", [None, 2])
def test_emotion_names_its_partner(partner):
    solo = Solo()
    solo.give(Function.EMOTION, BOW, partner=partner)
    assert [(played.motion, played.partner) for played in solo.played] == [(BOW, partner)]


@pytest.mark.parametrize("blow", ["die", "knock_down"])
@pytest.mark.parametrize("function", [Function.MOVE, Function.ATTACK])
def test_death_or_knock_down_stops_the_walk_at_once(blow, function):
    solo = Solo()
    solo.give(function, target=(1000, 0))
    solo.run(200)
    getattr(solo.hero, blow)()
    solo.run(100)
    solo.hero.revive()
    solo.run(5000)
    assert solo.hero.position == pytest.approx((100, 0))
    assert Motion.ATTACK not in solo.motions


def test_actor_that_spawns_in_mid_action_starts_in_it():
    solo = Solo()
    doing = Activity(command=Command(2, *skill(STRIKE)), elapsed_ms=500)
    late = solo.stage.add(2, (0, 0), traits=Traits(model="hero"), doing=doing)
    solo.run(299)
    assert (late.gate, [played.elapsed_ms for played in solo.played]) == (Gate.SKILL, [500])
    solo.run(1)
    assert late.idle


@pytest.mark.parametrize("model", ["hero", ""])
@pytest.mark.parametrize("seen_at_ms", [0, 300, 700, 1100, 1300, 1900])
@pytest.mark.parametrize(
    "begin",
    [
        lambda solo: solo.give(*skill(STRIKE), target=(500, 0), heading=10, duration_ms=1000),
        lambda solo: solo.give(Function.EMOTION, BOW, target=(0, 90)),
        lambda solo: solo.give(Function.MOVE, target=(510, 0), heading=10, duration_ms=1000),
        lambda solo: solo.hero.knock_down(),
        lambda solo: solo.hero.die(),
    ],
)
def test_late_viewer_keeps_step_with_one_who_saw_the_start(begin, seen_at_ms, model):
    solo = Solo(model=model)
    begin(solo)
    solo.run(seen_at_ms)
    hero = solo.hero
    copy = solo.stage.add(2, hero.position, heading=hero.heading, traits=hero.traits, doing=hero.activity)
    for _ in range(30):
        solo.run(97)
        assert (copy.motion, copy.gate, copy.heading) == (hero.motion, hero.gate, pytest.approx(hero.heading))
        assert copy.position == pytest.approx(hero.position)


ACTIONS = [(Function.MOVE, 0), *(edge[0] for edge in EDGES)]
POINTS = st.tuples(st.integers(-300, 300), st.integers(-300, 300))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), POINTS, st.integers(0, 3000)), min_size=1, max_size=6))
def test_any_frame_rate_gives_the_same_play_and_ends_on_the_last_target(script):
    outcomes = []
    for frame_ms in (37, 4000):
        solo = Solo(gap_percent=0, valve_ms=None)
        for action, target, time_ms in script:
            solo.stage.push(Command(1, *action, target=target, time_ms=time_ms), 0)
        while solo.now < 16_000:
            solo.run(frame_ms)
        assert (solo.hero.position, solo.hero.idle) == (script[-1][1], True)
        outcomes.append(solo.motions)
    assert outcomes[0] == outcomes[1]


def test_run_that_no_report_follows_does_not_step_back_to_a_whole_centimetre():
    solo, xs = Solo(), []
    solo.give(Function.MOVE, target=(0, 0), velocity=(9, 0))
    for _ in range(40):
        solo.run(10)
        xs.append(solo.hero.drawn_position[0])
    assert (xs, xs[-1]) == (sorted(xs), 3)
