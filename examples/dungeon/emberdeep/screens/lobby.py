"""The camp, where each player picks a calling. The run begins when all are ready."""

import pygame

from ..art import patterns
from ..art.palette import EDGE, FADED, LEAF, SEATS
from ..art.sprites import icon, sprite
from ..connection import Connection
from ..rules.heroes import Calling, Hero
from .overlays import show_invitation
from .ui import MIDDLE, Ui, box

KEYS = "WASD move     Mouse shoot     Space dash     E take     Q potion     Tab bags     Enter chat     Esc pause"


def show_lobby(ui: Ui, connection: Connection, me: Hero) -> bool:
    """Returns whether the player asks to leave."""
    show_invitation(ui, connection, y=52)
    seated = {hero.seat: hero for hero in connection.client.world.all(Hero)}
    for seat in range(len(SEATS)):
        card = box(MIDDLE + 236 * (seat - 1.5), 470, 220, 216)
        if hero := seated.get(seat):
            show_card(ui, card, hero, is_mine=hero is me)
        else:
            ui.panel(card, opacity=0.6)
            ui.text("A free seat", (card.centerx, card.centery - 24), 24, FADED)
            if connection.server and ui.button("Add a bot", box(card.centerx, card.centery + 24, 160, 42)):
                connection.add_companion()
    if ui.button("Wait" if me.ready else "Ready", box(MIDDLE + 118, 622, 220)):
        me.choose(me.calling, not me.ready)
    ui.text(KEYS, (MIDDLE, 700), 21, FADED)
    return ui.button("Leave", box(MIDDLE + 354, 622, 220))


def show_card(ui: Ui, card: pygame.Rect, hero: Hero, is_mine: bool) -> None:
    colour, (x, top) = SEATS[hero.seat], card.midtop
    ui.panel(card, colour if is_mine or hero.ready else EDGE)
    ui.text(hero.name, (x, top + 22), 28, colour)
    ui.image(sprite(patterns.HEROES[hero.calling], colour, scale=5), (x - 10, top + 86))
    ui.image(icon(hero.weapon), (x + 36, top + 96))
    ui.text(f"{hero.calling.name.title()}, {hero.max_health} health", (x, top + 148))
    ui.text(f"{hero.weapon.arm.name.title()}: {hero.weapon.arm.value}", (x, top + 170), 20, FADED)
    state = "Away" if hero.is_away else "Ready!" if hero.ready else "Choosing"
    ui.text(state, (x, top + 196), 24, LEAF if hero.ready else FADED)
    callings = list(Calling)
    for label, turn in (("<", -1), (">", 1)):
        if is_mine and ui.button(label, box(x + 84 * turn, top + 86, 32, 44)):
            hero.choose(callings[(callings.index(hero.calling) + turn) % len(callings)], ready=False)
