"""A runtime hook for PyInstaller, which seats a person at the frozen dungeon's window. crossplay.py is their party."""

import sys

import pygame
from emberdeep.rules.heroes import Hero
from emberdeep.window import Window

import tickwire as tw
from tests.dungeon.person import Person


def fight(person):
    yield from person.wait_for("Ready")
    while len(person.client.world.players) < 3:
        yield
    yield from person.click("Ready")
    yield from person.wait_for("Floor 1")
    yield from person.fight(until=lambda: any(hero.kills for hero in person.client.world.all(Hero)))
    yield from person.say("olé")
    yield from person.wait_for(f"{person.hero.name}: olé")


def host(person):
    yield from person.click("Host a new game")
    print("listening on", *person.window.screen.connection.server.pinned_urls, flush=True)
    yield from fight(person)
    yield from person.wait_for("bravo")
    yield from person.press(pygame.K_ESCAPE)
    yield from person.click("Save and quit")
    yield from person.click("Continue")
    yield from person.wait_for("where you left off")
    assert person.hero.kills


def guest(person):
    yield from fight(person)
    yield from person.wait_for("bravo")


def run_with_a_person(window, run=Window.run):
    assert tw.is_compiled()
    person = Person(window)
    script = (guest if "--join" in sys.argv else host)(person)

    def frame(dt):
        if next(script, "done") == "done":
            person.do(pygame.QUIT)
        person.frame(dt)

    window.frame = frame
    run(window)
    assert script.gi_frame is None, "the game ended by itself"


Window.run = run_with_a_person
