"""The dungeon, played from its menu by pygame's events, in homes behind Linux's NAT and through `tickwire relay`."""

import os
import sys
import time

import pygame
import pytest
from emberdeep.connection import Gateway
from emberdeep.profile import Profile
from emberdeep.rules.heroes import Calling
from emberdeep.rules.loot import Loot
from emberdeep.screens.inventory import PANEL
from emberdeep.screens.menu import Title
from emberdeep.window import Window

from tests.dungeon.person import Person, together
from tests.relay.homes import Internet, can_run

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not (os.environ.get("CI") or can_run()),
    reason="needs nftables, and the right to make namespaces",
)
PATIENCE_S = 300


def evening(ada, bob, cy):
    """Ada hosts. Bob is in another home, and Cy in Ada's."""
    yield from together(ada.rename("Ada"), bob.rename("Bob"), cy.rename("Cy"))
    yield from ada.click("Host a new game")
    yield from ada.wait_for("join with the code")
    (code,) = (text for text in ada.words if len(text) == 9 and text[4] == "-")

    yield from bob.click("Enter a code")
    yield from bob.type("2222-2222")
    yield from bob.click("Join")
    yield from bob.wait_for("No game has that code")
    yield from bob.rename(code.lower())
    yield from bob.click("Join")
    yield from bob.click(">")
    yield from ada.wait_for("Knight, 130 health")
    yield from bob.say("hello from next door")
    yield from ada.wait_for("Bob: hello from next door")
    assert bob.client.stats.path == "relayed"

    yield from together(ada.click("Ready"), bob.click("Ready"))
    yield from together(ada.wait_for("Floor 1"), bob.wait_for("Floor 1"))
    yield from bob.press(pygame.K_TAB)
    yield from bob.click_at((PANEL.left + 50, PANEL.top + 90), pygame.BUTTON_RIGHT)  # He drops his potion,
    yield from bob.wait_for("Q  x0")
    yield from bob.press(pygame.K_TAB)
    yield from bob.wait_for("E   Potion")
    assert bob.client.world.all(Loot)
    yield from bob.press(pygame.K_e)  # and thinks better of it.
    yield from bob.wait_for("Q  x1")

    def both_have_slain():
        return ada.hero.kills and bob.hero.kills

    yield from together(ada.fight(until=both_have_slain), bob.fight(until=both_have_slain))
    yield from bob.press(pygame.K_ESCAPE)
    yield from ada.wait_for("by Bob")

    yield from cy.click("Games nearby")
    yield from cy.click("Ada's party")
    yield from cy.wait_for("by Bob")
    yield from cy.click("Leave")
    yield from ada.wait_for("Cy has left")

    kills, floor = bob.hero.kills, bob.client.world.map_name
    yield from ada.click("Save and quit")
    yield from bob.wait_for("The host has left")
    yield from ada.click("Continue")
    yield from ada.wait_for(code)
    yield from bob.click("Join")  # The code is still in its box.
    yield from bob.wait_for("where you left off")
    assert (bob.hero.calling, bob.hero.kills, bob.client.world.map_name) == (Calling.KNIGHT, kills, floor)
    yield from bob.click("Resume")
    while ada.client.world.paused:
        yield


def test_friends_in_two_homes_play_save_and_continue(surface, tmp_path):
    with Internet() as net:
        _, relay = net.relay("--key-file", tmp_path / "relay.key")
        here, there = net.router(symmetric=True), net.router(symmetric=True)  # No direct path gets through two such.
        machines = {}
        for name, router in (("ada", here), ("bob", there), ("cy", here)):
            screen = surface.copy()
            window = Window(screen, Title(Gateway(Profile(tmp_path / name), relay), screen))
            machines[Person(window)] = net.machine(router)
        give_up_at = time.monotonic() + PATIENCE_S
        try:
            script = evening(*machines)
            for _ in script:
                where = f"line {script.gi_frame.f_lineno}"
                assert time.monotonic() < give_up_at, (where, [list(person.words) for person in machines])
                for person, machine in machines.items():
                    with machine:
                        person.frame(1 / 30)
                time.sleep(0.01)
        finally:
            for person, machine in machines.items():
                with machine:
                    person.window.close()
