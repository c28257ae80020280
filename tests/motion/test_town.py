import json
import subprocess
import sys

import pygame

import tickwire as tw
from tickwire.demos.town.cast import Emotion, Folk, Hero
from tickwire.demos.town.game import Town
from tickwire.demos.town.view import View
from tickwire.motion import Motion, Played
from tickwire.testing import Simulation


def test_a_player_sees_the_crowd_walk_fight_emote_in_pairs_and_fall():
    sim = Simulation(Town(players=1), seed=2, network=tw.Network.named("bad"), frame_rate=30)
    you = sim.connect("you")
    sim.run(8)
    played = sim.events(you, Played)
    assert len(you.world.all(Folk)) == 200
    assert sum(folk.character.motion in (Motion.WALK, Motion.RUN) for folk in you.world.all(Folk)) > 50
    assert {Motion.ATTACK, Motion.KNOCK_DOWN, Motion.STAND_UP, Motion.DEAD, *Emotion} <= {p.motion for p in played}
    pairs = {(p.actor, p.partner) for p in played if p.partner}
    assert sum((second, first) in pairs for first, second in pairs) > 30

    pygame.display.init()
    view, surface = View(you, "bad"), pygame.Surface((1120, 700))
    view.handle([pygame.event.Event(pygame.KEYDOWN, key=key) for key in (pygame.K_t, pygame.K_e)])
    view.draw(surface)
    pygame.display.quit()
    assert you.world.mine(Hero).character.motion == Emotion.DANCE

    sim.game.rest()
    sim.run(8)
    sim.assert_converged()


def test_the_command_reports_that_it_converged(tmp_path):
    options = ["--headless", "--json", "--seconds", "1", "--bots", "1", "--screenshot", tmp_path / "town.png"]
    result = subprocess.run([sys.executable, "-m", "tickwire", "demo", "town", *options], capture_output=True)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert (report["converged"], report["characters"], report["errors"]) == (True, 200, 0)
    assert pygame.image.load(tmp_path / "town.png").size == (1120, 700)
