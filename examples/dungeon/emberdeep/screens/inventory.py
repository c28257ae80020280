"""The hero's bags, a row for each. Click a thing and then where it should go. A right click drops it."""

from collections.abc import Callable, Iterator

import pygame

import tickwire as tw

from ..art.palette import EDGE, FADED, GOLD, INK, LEAF, PAPER
from ..art.sprites import colour_of, icon
from ..rules.heroes import Hero
from ..rules.items import Bag, Item, describe
from .ui import MIDDLE, Ui, box

SLOT, PITCH, INDENT = 56, 64, 36
PANEL = box(MIDDLE, 330, 800, 500)


def rows(bag: Bag, depth: int = 0, boost: float = 1.0) -> Iterator[tuple[Bag, int, float]]:
    yield bag, depth, boost * bag.boost
    for item in bag.contents:
        if isinstance(item, Bag):
            yield from rows(item, depth + 1, boost * bag.boost)


class Inventory:
    def __init__(self, report: Callable[[tw.Reply[None]], None]) -> None:
        self.report, self.is_open = report, False
        self.held: Item | None = None

    def toggle(self) -> None:
        self.is_open, self.held = not self.is_open, None

    def show(self, ui: Ui, hero: Hero) -> None:
        ui.panel(PANEL, opacity=0.95)
        ui.text("Your bags", (PANEL.left + 24, PANEL.top + 30), 34, GOLD, "midleft")
        hint = "Click a thing, then a slot or a bag to put it in. A right click drops it."
        ui.text(hint, (PANEL.centerx, PANEL.bottom - 20), 21, FADED)
        self.show_powers(ui, hero)
        for row, (bag, depth, boost) in enumerate(rows(hero.pack)):
            left, y = PANEL.left + 24 + INDENT * depth, PANEL.top + 90 + PITCH * row
            if depth:
                branch = [(left - 20, y - PITCH / 2), (left - 20, y), (left - 4, y)]
                pygame.draw.lines(ui.screen, EDGE, False, branch, 2)
            for n in range(bag.slots):
                slot = box(left + SLOT / 2 + (SLOT + 6) * n, y, SLOT, SLOT)
                self.show_slot(ui, hero, slot, bag, bag.contents[n] if n < len(bag.contents) else None, boost)
            name = describe(bag)[0] + (f"  x{boost:g}" if boost > 1 else "")
            ui.text(name, (slot.right + 10, y), 22, colour_of(bag), "midleft")
        if self.held:
            ui.image(icon(self.held), ui.mouse)

    def show_slot(self, ui: Ui, hero: Hero, slot: pygame.Rect, bag: Bag, item: Item | None, boost: float) -> None:
        is_hot = slot.collidepoint(ui.mouse)
        ui.panel(slot, PAPER if is_hot else colour_of(item) if item else EDGE, INK)
        if item and item != self.held:
            ui.image(icon(item), slot.center)
        if item and is_hot:
            name, use = describe(item, boost)
            ui.text(name, (PANEL.right - 264, PANEL.bottom - 104), 28, colour_of(item), "midleft")
            ui.text(use, (PANEL.right - 264, PANEL.bottom - 78), 22, anchor="midleft")
        if ui.is_clicked(slot) and self.held:
            if item != self.held:
                self.report(hero.move_item(self.held.serial, (item if isinstance(item, Bag) else bag).serial))
            self.held = None
        elif ui.is_clicked(slot):
            self.held = item
        elif item and ui.is_clicked(slot, pygame.BUTTON_RIGHT):
            self.report(hero.drop_item(item.serial))

    def show_powers(self, ui: Ui, hero: Hero) -> None:
        left, top = PANEL.right - 264, PANEL.top + 76
        pygame.draw.line(ui.screen, EDGE, (left - 18, PANEL.top + 24), (left - 18, PANEL.bottom - 48), 2)
        name, use = describe(hero.weapon)
        ui.text(name, (left, top), 28, colour_of(hero.weapon), "midleft")
        ui.text(use, (left, top + 26), 21, anchor="midleft")
        for n, (power, bonus) in enumerate(hero.bonus.items()):
            y = top + 80 + 30 * n
            ui.text(power.value[0].capitalize(), (left, y), 22, FADED, "midleft")
            ui.text(f"+{bonus:.0%}", (PANEL.right - 20, y), 24, LEAF if bonus else EDGE, "midright")
