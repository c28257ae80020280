"""Every action crossed with everything that can upset it, end to end over a lossy link.

One simulation serves a whole column of the table: each action has a walker that is upset on its way, and another
that is upset while it acts.
"""

import itertools
from dataclasses import dataclass

import pytest

from tests.motion.kit import BOW, STRIKE
from tests.motion.realm import LOSSY, Hero, Scene
from tickwire.motion import Function, Gate, Motion, Movement, skill

ACTIONS = {
    "wait": (Function.WAIT, 0),
    "move": (Function.MOVE, 0),
    "attack": (Function.ATTACK, 0),
    "combo": (Function.COMBO, 15),
    "mob skill": (Function.MOB_SKILL, 2),
    "emotion": (Function.EMOTION, BOW),
    "skill": skill(STRIKE, loops=2),
}
MOTIONS = {"attack": 13, "combo": 15, "mob skill": 35, "emotion": BOW, "skill": 51}
ROWS = list(itertools.product(ACTIONS, ["on the way", "acting"]))
UPSETS = ["death", "knock-down", "teleport", "re-adding", "out of order", "map change"]
LAST = 21
"""A motion that follows the upset. Whoever plays it has a queue that still moves."""


@dataclass
class Row:
    hero: Hero
    action: str
    phase: str
    y: int


class Column(Scene):
    def __init__(self, upset, mover):
        super().__init__(LOSSY, seed=UPSETS.index(upset))
        self.upset, self.owner = upset, self.ada if mover == "owner" else None
        player = self.owner and self.player(self.owner)
        self.rows = {
            key: Row(self.server.world.spawn(Hero(position=(0, 100 * n)), owner=player), *key, 100 * n)
            for n, key in enumerate(ROWS)
        }
        self.run(until=lambda: all(len(client.world.all(Hero)) == len(ROWS) for client in self.clients))
        self.run(1)
        if upset == "out of order":
            self.network = LOSSY.replace(reorder=0.5, reorder_ms=400)
        self.begin()
        getattr(self, upset.replace(" ", "_").replace("-", "_"))()
        self.finish()

    def pilot(self, row):
        return self.ada.world.get(row.hero.id).pilot

    def begin(self):
        for row in self.rows.values():
            far = row.phase == "on the way"
            if not self.owner:
                row.hero.command(*ACTIONS[row.action], target=(900 if far else 0, row.y))
            elif far or row.action == "move":
                self.pilot(row).steer((1, 0))
        if self.owner:
            self.run(0.9)
            for row in self.rows.values():
                if row.action != "move":
                    self.pilot(row).steer(None)
                    assert self.pilot(row).act(*ACTIONS[row.action])
        self.run(0.3)

    def death(self):
        for row in self.rows.values():
            row.hero.die()
        self.rest()
        self.gates = {copy.character.gate for client in self.clients for copy in client.world.all(Hero)}
        for row in self.rows.values():
            row.hero.revive()

    def knock_down(self):
        for row in self.rows.values():
            row.hero.correct((-300, row.y), knock_down=True)

    def teleport(self):
        for row in self.rows.values():
            row.hero.teleport((-5000, row.y))

    def re_adding(self):
        for change in (self.server.world.hide, self.server.world.reset_visibility) * 3:
            for row, player in itertools.product(self.rows.values(), self.server.players):
                change(row.hero, player)
            self.run(ticks=2)

    def out_of_order(self):
        """The link has been doing it since before the action."""

    def map_change(self):
        self.left_behind = self.server.world.spawn(Hero())
        self.left_behind.command(*skill(STRIKE, loops=15))
        self.left_behind.walk_to((5000, 0))
        self.run(until=lambda: self.bob.world.get(self.left_behind.id))
        self.game.change_map("meadow", keep=[row.hero for row in self.rows.values()])

    def finish(self):
        if self.owner:
            self.run(2)
            for row in self.rows.values():
                self.pilot(row).steer(None)
            self.rest()
            for row in self.rows.values():
                assert self.pilot(row).act(Function.COMBO, LAST)
        else:
            self.run(1)
            for row in self.rows.values():
                row.hero.command(Function.COMBO, LAST, target=(-200, row.y))
        self.rest()


@pytest.fixture(scope="module", params=itertools.product(UPSETS, ["server", "owner"]), ids=" by ".join)
def column(request):
    return Column(*request.param)


@pytest.mark.parametrize("key", ROWS, ids=", ".join)
def test_no_queue_freezes_and_everyone_ends_alike(column, key):
    row = column.rows[key]
    for client in column.clients:
        copy, motions = client.world.get(row.hero.id), column.motions(client, row.hero)
        assert (motions[-1], motions.count(LAST)) == (LAST, 1)
        assert copy.character.idle
        assert copy.position == row.hero.position
        if column.upset == "death":
            assert (column.gates, motions.count(Motion.DEAD)) == ({Gate.DEAD}, 1)
        if column.upset == "knock-down":
            assert motions[-3:] == [Motion.KNOCK_DOWN, Motion.STAND_UP, LAST]
        if column.upset == "out of order" and row.action in MOTIONS and (row.phase == "acting" or column.owner):
            assert motions == [MOTIONS[row.action], LAST]
        if column.upset == "map change":
            assert column.left_behind.id not in client.service(Movement).stage
    if not column.owner:
        assert row.hero.position == (-200, row.y)
    elif column.upset in ("knock-down", "teleport") and row.action != "move":
        assert row.hero.position == ({"knock-down": -300, "teleport": -5000}[column.upset], row.y)
    assert row.hero.cheats == []
