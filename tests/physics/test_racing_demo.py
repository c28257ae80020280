"""The racing demo, as a user runs it."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pygame
import pytest

import tickwire as tw
from tickwire.demos.kit import Options
from tickwire.demos.racing.bot import Bot
from tickwire.demos.racing.demo import RacingDemo
from tickwire.demos.racing.game import Car, Racing, Standing
from tickwire.physics import Resimulation
from tickwire.testing import Simulation


@pytest.mark.parametrize("mode", ["resimulation", "hosted"])
def test_the_demo_converges_and_draws(mode, tmp_path):
    flags = ["--mode", mode, "--bots", "1", "--seconds", "1", "--json", "--screenshot", tmp_path / "race.png"]
    run = subprocess.run(
        [sys.executable, "-m", "tickwire", "demo", "racing", "--headless", *flags], capture_output=True, timeout=120
    )
    assert run.returncode == 0, run.stderr
    report = json.loads(run.stdout)
    assert (report["converged"], report["mode"], report["clients"]) == (True, mode, 2)
    assert pygame.image.load(tmp_path / "race.png").get_size() == RacingDemo.size


def test_the_keys_switch_the_mode(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    demo = RacingDemo(Options(bots=0, headless=True), "correction", 10)
    with demo.resources:
        for _ in range(100_000):
            demo.update()
            if (car := demo.you.world.mine(Car)) is not None:
                break
        demo.handle([pygame.event.Event(pygame.KEYDOWN, key=pygame.K_3)])
        demo.frame(1 / 60)
        assert car.mode == Resimulation()
    pygame.display.quit()


def test_a_machine_that_is_too_slow_gets_slow_motion_and_keeps_its_hosts(monkeypatch):
    machine = SimpleNamespace(now=0.0, perf_counter=lambda: machine.now)
    monkeypatch.setattr("tickwire.demos.racing.demo.time", machine)
    demo = RacingDemo(Options(bots=1, headless=True), "hosted", 10)
    with demo.resources:
        for _ in range(120):
            machine.now += 0.6
            demo.update()
            demo.frame(0.6)
        figures = demo.figures()
        assert demo.server.tick == pytest.approx(120 * 3, abs=3)
        assert (figures["fit"], figures["replaced"]) == (2, {})
        assert figures["leader_metres"] > 30


def test_a_bot_gets_round_the_track():
    sim = Simulation(Racing(crates=False), frame_rate=60)
    player, track = sim.server.add_stand_in("bot"), sim.server.world.map
    bot, standing = Bot(track, seed=0), sim.server.world.one(Standing)
    sim.each_frame.append(lambda: sim.server.steer(player, bot.controls(player.pawn.state, 1 / 60)))
    sim.run(seconds=40, until=lambda: standing.metres > track.length)


@pytest.mark.parametrize(("bots", "rate", "cause"), [(24, 10, "--bots"), (1, 0, "--rate")])
def test_a_wrong_flag_is_named(bots, rate, cause):
    with pytest.raises(tw.ConfigError, match=cause):
        RacingDemo(Options(bots=bots), "hosted", rate)
