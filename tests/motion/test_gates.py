import pytest

from tests.motion.kit import BOW, GUARD, STRIKE, Solo
from tickwire.motion import Function, Gate, Motion, skill

CLOSE = {
    Gate.DEAD: lambda solo: solo.hero.die(),
    Gate.KNOCKED_DOWN: lambda solo: solo.hero.knock_down(),
    Gate.SKILL: lambda solo: solo.give(*skill(STRIKE)),
    Gate.EMOTION: lambda solo: solo.give(Function.EMOTION, BOW),
}
LASTS_MS = {Gate.KNOCKED_DOWN: 1000, Gate.SKILL: 800, Gate.EMOTION: 1200}


def held_by(gate, **settings):
    solo = Solo(**settings)
    CLOSE[gate](solo)
    solo.give(Function.ATTACK)
    assert solo.hero.gate is gate
    assert Motion.ATTACK not in solo.motions
    return solo


@pytest.mark.parametrize("gate", LASTS_MS)
def test_gate_holds_until_its_motion_ends(gate):
    solo = held_by(gate)
    solo.run(LASTS_MS[gate] - 1)
    assert Motion.ATTACK not in solo.motions
    solo.run(1)
    assert solo.hero.motion == Motion.ATTACK


@pytest.mark.parametrize("gate", LASTS_MS)
def test_losing_the_model_opens_the_gate_and_keeps_it_open(gate):
    solo = held_by(gate)
    solo.hero.has_model = False
    solo.run(0)
    assert solo.motions[-1] == Motion.ATTACK
    CLOSE[gate](solo)
    assert solo.hero.gate is None


@pytest.mark.parametrize(("gate", "motions"), [(Gate.SKILL, 1), (Gate.EMOTION, 1), (Gate.KNOCKED_DOWN, 2)])
def test_renderer_can_end_a_motion_early(gate, motions):
    solo = held_by(gate)
    for _ in range(motions):
        assert solo.hero.gate is gate
        solo.hero.end_motion()
        solo.run(0)
    assert solo.hero.motion == Motion.ATTACK


@pytest.mark.parametrize("gate", [*Gate, None])
def test_full_queue_drops_its_oldest_command_rather_than_pass_a_gate(gate):
    solo = Solo(queue_commands=2)
    CLOSE.get(gate, lambda solo: setattr(solo.hero, "processing", False))(solo)
    for x in (10, 20, 30, 40, 45):
        solo.give(Function.COMBO, x, target=(x, 0))
    assert (solo.hero.position, solo.hero.gate, solo.stage.counts.overflowed) == ((0, 0), gate, 3)
    solo.hero.revive()
    solo.hero.processing = True
    solo.run(5000)
    assert [played.motion for played in solo.played if played.clip.file == "punch"] == [40, 45]


def test_death_holds_until_revival():
    solo = held_by(Gate.DEAD)
    solo.run(60_000)
    solo.hero.end_motion()
    solo.hero.has_model = False
    solo.hero.knock_down()
    solo.run(1000)
    assert (solo.motions, solo.hero.motion) == ([Motion.DEAD], Motion.DEAD)
    solo.hero.revive()
    solo.run(0)
    assert solo.motions[-1] == Motion.ATTACK


@pytest.mark.parametrize("first", [skill(GUARD), (Function.ATTACK, 0), (Function.MOB_SKILL, 2)])
def test_attacks_and_cancellable_skills_are_cut_short(first):
    solo = Solo()
    solo.give(*first)
    solo.give(Function.COMBO, 15)
    assert solo.hero.motion == 15


def test_with_processing_off_only_an_emotion_at_the_head_passes():
    solo = Solo()
    solo.hero.processing = False
    solo.give(Function.EMOTION, BOW)
    solo.give(Function.ATTACK)
    solo.give(Function.EMOTION, 306)
    solo.run(10_000)
    assert solo.motions == [BOW]
    solo.hero.processing = True
    solo.run(0)
    assert solo.motions == [BOW, Motion.ATTACK, 306]


@pytest.mark.parametrize("gate", Gate)
def test_option_discards_what_a_gate_would_hold(gate):
    solo = held_by(gate, discard_gated=True)
    solo.hero.revive()
    solo.run(5000)
    assert Motion.ATTACK not in solo.motions
    assert (solo.stage.counts.discarded, solo.hero.idle) == (1, True)


def test_option_discards_while_processing_is_off():
    solo = Solo(discard_gated=True)
    solo.hero.processing = False
    solo.give(Function.ATTACK)
    solo.give(Function.EMOTION, BOW)
    assert (solo.motions, solo.stage.counts.discarded) == ([BOW], 1)


def test_option_spares_a_command_that_falls_due_after_the_gate_opens():
    solo = Solo(discard_gated=True, gap_percent=0)
    solo.give(*skill(STRIKE))
    solo.give(Function.ATTACK, late_ms=-800)
    solo.run(900)
    assert solo.hero.motion == Motion.ATTACK


def test_map_change_removes_characters_and_queues():
    solo = held_by(Gate.SKILL)
    solo.stage.change_map()
    assert len(solo.stage) == 0
    hero = solo.stage.add(1, (5, 5))
    solo.run(5000)
    assert Motion.ATTACK not in solo.motions
    assert hero.idle


@pytest.mark.parametrize("gate", Gate)
def test_adding_again_starts_afresh(gate):
    solo = held_by(gate)
    hero = solo.stage.add(1, (5, 5))
    assert (hero.gate, hero.idle, len(solo.stage)) == (None, True, 1)
