import os
import re
import subprocess
import sys

import pygame
import pytest

import tickwire as tw
from tests.demos.kit import colours_in, refusal_of, report_of
from tickwire.cli import main
from tickwire.demos.arena.game import (
    HALF_HEIGHT,
    HALF_WIDTH,
    ROCKET_DAMAGE,
    ROCKET_SPEED,
    Arena,
    Controls,
    Rocket,
    Ship,
)
from tickwire.demos.arena.scene import point_of
from tickwire.demos.arena.view import View
from tickwire.demos.kit.window import colour_of
from tickwire.testing import Simulation


def test_the_report_has_its_keys_and_the_screenshot_a_picture(capsys, tmp_path):
    report = report_of(capsys, "--bots", 2, "--seconds", 1, "--network", "4g", "--screenshot", tmp_path / "arena.png")
    assert (report["clients"], report["converged"], report["errors"]) == (3, True, 0)
    assert report["compiled"] is tw.is_compiled()
    assert report["ticks"] > 0 and report["bytes_per_client_s"] > 0
    picture = pygame.image.load(tmp_path / "arena.png")
    assert picture.size == (1120, 700) and len(colours_in(picture)) > 20


def test_a_terminal_shows_a_live_table_without_a_display_and_without_pygame(tmp_path):
    (tmp_path / "pygame.py").write_text("raise ImportError")
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "120"}
    command = [sys.executable, "-m", "tickwire", "demo", "--bots", "1", "--seconds", "2"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    assert len(set(re.findall(r"tickwire arena: tick (\d+)", result.stderr))) > 1
    for text in ("round trip", "you", "bot 1", "converged: True"):
        assert text in result.stdout


def test_the_table_sums_up_the_clients_that_do_not_fit(capsys):
    assert main(["demo", "arena", "--headless", "--bots", "13", "--seconds", "0.1"]) == 0
    table = capsys.readouterr().out
    assert "bot 11" in table and "bot 12" not in table and "and 2 more" in table


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--bots 501", "--bots must be from 0 to 500"),
        ("--bots many", "many"),
        ("--seconds 0", "--seconds must be above 0"),
        ("--seconds nan", "--seconds must be above 0"),
        ("--network 9g", "9g"),
        ("--network loss=2", "loss"),
        ("--network missing.down", "cannot read missing.down"),
        ("--screenshot nowhere/arena.png", "there is no folder nowhere"),
        ("--listen ws://127.0.0.1:0", "--listen takes a host and a port"),
        ("--colour", "--colour"),
        ("chess", "chess"),
    ],
)
def test_a_bad_flag_is_refused_by_name(capsys, arguments, cause):
    assert cause in refusal_of(capsys, *arguments.split())


@pytest.fixture
def sim():
    pygame.display.init()
    yield Simulation(Arena(), seed=1, network=tw.Network(latency_ms=100))
    pygame.display.quit()


def press(view, key):
    view.handle([pygame.event.Event(pygame.KEYDOWN, key=key), pygame.event.Event(pygame.KEYUP, key=key)])


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_number_key_switches_its_own_technique_off_and_on(sim, number):
    you, server = sim.connect("you"), sim.server.service(tw.Prediction)
    view, client = View(you, server, "perfect"), you.service(tw.Prediction)
    for is_on in (False, True):
        press(view, pygame.K_0 + number)
        sim.run(0.5)
        view.draw(pygame.Surface((1120, 700)))
        expected = [is_on or other != number for other in (1, 2, 3)]
        assert [client.predicting, client.interpolating, server.rewinding] == expected


def test_the_ship_turns_before_the_server_hears_only_while_prediction_is_on(sim, monkeypatch):
    you = sim.connect("you")
    view, ship = View(you, sim.server.service(tw.Prediction), "perfect"), you.world.mine(Ship)

    def turns_at_once(mouse):
        sim.run(1)
        before = ship.heading
        monkeypatch.setattr(pygame.mouse, "get_pos", lambda: mouse)
        view.handle([])
        sim.run(ticks=3)
        return abs(ship.heading - before) > 0.5

    assert turns_at_once((0, 100_000))
    press(view, pygame.K_1)
    assert not turns_at_once((100_000, 0))


def test_the_n_key_goes_round_the_networks(sim):
    you = sim.connect("you")
    view = View(you, sim.server.service(tw.Prediction), "perfect")
    for name in ("4g", "3g", "bad", "awful", "satellite", "perfect", "4g"):
        press(view, pygame.K_n)
        assert you.network == tw.Network.named(name)


def duel(sim):
    """You, and the server's copy of a ship that flies across your line of fire."""
    you, other = sim.connect("you"), sim.connect("other")
    mine, target = sim.server.world.all(Ship)
    mine.position, target.position = (0, 0), (6, -16)
    other.controls = Controls(move=(0, 1))
    sim.run(1)
    return you, target


def test_a_rocket_hurts_the_ship_that_its_shooter_sees_it_hit(sim):
    you, target = duel(sim)
    seen, gaps = you.world.get(target.id).smoothed, []
    you.on(tw.Despawned, lambda event: gaps.append(event.actor.position.distance_to(seen.position)), drawn=True)
    flight_s = seen.position.length() / ROCKET_SPEED
    you.controls = Controls(aim=(seen.position + tw.Vec2(0, 12 * flight_s * 0.6)).angle(), rocket=True)
    sim.run(1)
    assert target.health == 100 - ROCKET_DAMAGE and you.world.drawn(Rocket) == []
    assert len(gaps) == 1 and gaps[0] < 1.3


def test_your_own_beam_is_drawn_before_the_server_hears_of_it(sim):
    you, _ = duel(sim)
    view, surface = View(you, sim.server.service(tw.Prediction), "perfect"), pygame.Surface((1120, 700))
    view.listen()
    you.controls = Controls(aim=3.1416, laser=True)
    view.draw(surface)
    before = surface.get_at((300, 350))
    sim.run(ticks=2)
    view.draw(surface)
    assert surface.get_at((300, 350)) != before and sim.server.world.get(you.mine(Ship).id).cooldown == 0


def test_a_rocket_leaves_at_once_while_the_laser_is_held(sim, monkeypatch):
    you = sim.connect("you")
    view = View(you, None, "perfect")
    monkeypatch.setattr(pygame.mouse, "get_pressed", lambda: (True, False, False))
    while you.mine(Ship).cooldown < 5:
        view.handle([])
        sim.run(ticks=1)
    press(view, pygame.K_SPACE)
    view.handle([])
    sim.run(0.5)
    assert len(sim.server.world.all(Rocket)) == 1


@pytest.mark.parametrize("corner", [(-1, -1), (-1, 1), (1, -1), (1, 1)])
def test_no_panel_hides_a_ship_in_a_corner(sim, corner):
    you, surface = sim.connect("you"), pygame.Surface((1120, 700))
    sim.server.world.one(Ship).position = corner[0] * HALF_WIDTH, corner[1] * HALF_HEIGHT
    sim.run(2)
    View(you, None, "perfect").draw(surface, "34679CDF")
    assert surface.get_at(point_of(you.mine(Ship).position) + tw.Vec2(3, -2))[:3] == colour_of(you.player.id)
