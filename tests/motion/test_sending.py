import pytest

from tests.motion.kit import STRIKE, Solo
from tickwire.errors import UsageError
from tickwire.motion import Function, Pilot, Settings, SpeedCheck, skill

MOVE, WAIT = Function.MOVE, Function.WAIT


class Player(Solo):
    def __init__(self, **options):
        super().__init__(**options)
        self.pilot = Pilot(self.stage, self.hero)
        self.sent = []

    def play(self, ms):
        for _ in range(ms // 10):
            self.run(10)
            self.sent += [(r.command.time_ms, r.command.function, r.command.target[0]) for r in self.pilot.update()]


def test_moves_go_out_on_starting_every_300_ms_and_on_stopping():
    player = Player()
    player.play(90)
    player.pilot.steer((1, 0))
    player.play(800)
    player.pilot.steer(None)
    player.play(1000)
    assert player.sent == [(100, MOVE, 0), (400, MOVE, 150), (700, MOVE, 300), (890, WAIT, 395)]


def test_game_with_its_own_controller_reports_the_same_way():
    player = Player(report_ms=100)
    for frame in range(15):
        player.pilot.move((frame * 2, 0), 90, moving=True)
        player.play(10)
    player.pilot.move((30, 0), 90, moving=False)
    player.play(500)
    player.pilot.move((30, 0), 90, moving=False)
    player.play(500)
    assert player.sent == [(0, MOVE, 0), (100, MOVE, 18), (160, WAIT, 30)]


def test_wall_stops_the_walk():
    player = Player(is_blocked=lambda x, y: x > 52)
    player.pilot.steer((1, 0))
    player.play(1000)
    assert player.sent == [(10, MOVE, 0), (110, WAIT, 50)]


def test_long_frame_does_not_carry_it_through_a_thin_wall():
    player = Player(is_blocked=lambda x, y: 50 <= x <= 60)
    player.pilot.steer((1, 0))
    player.play(10)
    player.run(5000)
    player.pilot.update()
    assert player.hero.position[0] < 50


@pytest.mark.parametrize(("frame_ms", "x"), [(299, 149.5), (300, 150), (5000, 150)])
def test_frozen_program_makes_up_one_report_at_most(frame_ms, x):
    player = Player()
    player.pilot.steer((1, 0))
    player.play(10)
    player.run(frame_ms)
    player.pilot.update()
    assert player.hero.position == pytest.approx((x, 0))


def test_turning_on_the_spot_is_reported_at_the_same_rate():
    player = Player()
    for frame in range(40):
        player.pilot.move((0, 0), frame + 1, moving=False)
        player.play(10)
    player.play(1000)
    assert player.sent == [(10, WAIT, 0), (310, WAIT, 0), (610, WAIT, 0)]


def test_action_goes_out_at_once_and_the_walk_goes_on_after_it():
    player = Player()
    player.pilot.steer((1, 0))
    player.play(110)
    assert player.pilot.act(*skill(STRIKE))
    assert not player.pilot.act(Function.ATTACK)
    assert not player.pilot.move((0, 0), 0, moving=True)
    player.play(900)
    assert player.sent == [(10, MOVE, 0), (110, 0x81, 50), (910, MOVE, 50)]


def test_walking_on_after_a_correction_is_a_new_start():
    player = Player()
    player.pilot.steer((1, 0))
    player.play(100)
    player.hero.correct((7, 0), 4)
    player.run(10)
    (report,) = player.pilot.update()
    assert (report.serial, report.command.function, report.command.target) == (4, MOVE, (7, 0))


def test_move_is_not_an_action():
    with pytest.raises(UsageError, match="steer"):
        Player().pilot.act(MOVE)


def moving_check():
    check = SpeedCheck(Settings(), (0, 0), 500, 0)
    assert check.accept((0, 0), True, 0, 0)
    return check


@pytest.mark.parametrize(("x", "accepted"), [(649.9, True), (650.1, False)])
def test_a_second_allows_the_pace_its_tolerance_and_the_slack(x, accepted):
    check = moving_check()
    assert check.accept((x, 0), True, 1000, 1000) is accepted
    assert check.position == ((x, 0) if accepted else (0, 0))


@pytest.mark.parametrize(("x", "accepted"), [(100, True), (100.1, False)])
def test_standing_still_saves_nothing_up(x, accepted):
    assert SpeedCheck(Settings(), (0, 0), 500, 0).accept((x, 0), True, 60_000, 60_000) is accepted


@pytest.mark.parametrize(("cm_s", "honest"), [(549, True), (560, False)])
def test_slack_is_spent_only_once(cm_s, honest):
    check = moving_check()
    assert all(check.accept((cm_s * ms / 1000, 0), True, ms, ms) for ms in range(300, 30_000, 300)) is honest


def test_fast_clock_earns_nothing():
    check = moving_check()
    assert not all(check.accept((ms, 0), True, 2 * ms, ms) for ms in range(150, 900, 150))


@pytest.mark.parametrize(("stall_ms", "accepted"), [(5000, True), (6000, False)])
def test_burst_after_a_stall_is_judged_by_when_it_was_sent(stall_ms, accepted):
    check = moving_check()
    assert all(check.accept((ms / 2, 0), True, ms, stall_ms) for ms in range(300, stall_ms, 300)) is accepted


@pytest.mark.parametrize(("since_ms", "accepted"), [(999, True), (1000, False)])
def test_slowed_player_has_a_second_to_hear_of_it(since_ms, accepted):
    check = moving_check()
    check.set_pace(100, 0)
    assert check.accept((since_ms / 2, 0), True, since_ms, since_ms)
    assert check.accept((since_ms / 2 + 150, 0), True, since_ms + 300, since_ms + 300) is accepted
