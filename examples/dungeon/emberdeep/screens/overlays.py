"""The pause and the ending, which everyone sees together."""

import tickwire as tw

from ..art import patterns
from ..art.palette import FADED, GOLD, SEATS
from ..art.sprites import sprite
from ..connection import Connection
from ..rules.digging import TITLES
from ..rules.heroes import Hero
from ..rules.items import describe
from ..rules.quest import BackToCamp, Pause, Phase, Quest
from .hud import clock
from .ui import MIDDLE, Ui, box


def show_invitation(ui: Ui, connection: Connection, y: int) -> None:
    ui.panel(box(MIDDLE, y, 456, 76))
    if code := connection.code:
        ui.text("Friends anywhere can join with the code", (MIDDLE, y - 20), 21, FADED)
        ui.text(f"{code[:4]}-{code[4:]}", (MIDDLE, y + 14), 50, GOLD)
    else:
        ui.text("Friends on this network: see Games nearby", (MIDDLE, y), 26)
    if connection.server and connection.server.relay_reason:
        ui.text(f"No code for now: {connection.server.relay_reason}", (MIDDLE, y + 52), 21, FADED)


def show_pause(ui: Ui, connection: Connection, quest: Quest) -> bool:
    """Returns whether the player asks to leave."""
    ui.dim(0.65)
    ui.heading("Paused", 170, scale=6)
    ui.text(f"by {quest.paused_by}" if quest.paused_by else "where you left off", (MIDDLE, 230), 26, FADED)
    show_invitation(ui, connection, y=310)
    if ui.button("Resume", box(MIDDLE, 410)):
        connection.client.send(Pause(False))
    if ui.button("Add a bot", box(MIDDLE, 466), enabled=connection.has_seat_for_companion):
        connection.add_companion()
    return ui.button("Save and quit" if connection.server else "Leave", box(MIDDLE, 522))


def show_ending(ui: Ui, client: tw.Client, quest: Quest) -> bool:
    """Returns whether the player asks to leave."""
    ui.dim(0.55)
    is_won = quest.phase is Phase.WON
    ui.heading("Victory" if is_won else "The fire is out", 140, scale=7)
    story = "The Ash King fell" if is_won else f"The party fell in {TITLES[client.world.map.depth]}"
    ui.text(f"{story} after {clock(quest.elapsed_s)}", (MIDDLE, 212), 30)
    party = sorted(client.world.all(Hero), key=lambda hero: -hero.kills)
    for n, hero in enumerate(party):
        x = MIDDLE + 216 * (n - (len(party) - 1) / 2)
        ui.panel(box(x, 360, 200, 210), SEATS[hero.seat])
        ui.text(hero.name, (x, 280), 28, SEATS[hero.seat])
        ui.image(sprite(patterns.HEROES[hero.calling], SEATS[hero.seat], scale=5), (x, 346))
        ui.text(f"{hero.kills} slain", (x, 414), 30, GOLD)
        ui.text(describe(hero.weapon)[0], (x, 442), 21, FADED)
    if ui.button("Back to camp", box(MIDDLE, 520)):
        client.send(BackToCamp())
    return ui.button("Leave", box(MIDDLE, 576))
