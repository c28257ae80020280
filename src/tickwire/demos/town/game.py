"""The town's rules."""

from collections import Counter

import tickwire as tw
from tickwire.demos.town import lives
from tickwire.demos.town.cast import MODELS, Folk, Guard, Hero, Wolf
from tickwire.demos.town.plan import GARDENS, SQUARE, STREETS, YARD, Plan
from tickwire.motion import Movement, ahead

CROWD = 200
DUELS, COUPLES, RIDERS = 26, 24, 8


class Town(
    tw.Game,
    actors=[Folk, Guard, Wolf, Hero],
    services=[Movement(models=MODELS, is_blocked=Plan.is_blocked)],
    max_players=512,
):
    def __init__(self, players: int = 0) -> None:
        self.strollers = max(CROWD - 2 * (DUELS + COUPLES) - players, 0)
        self.tally: Counter[str] = Counter()
        self.resting = False

    @classmethod
    def load_map(cls, name: str) -> Plan:
        return Plan()

    def on_start(self) -> None:
        world, random = self.world, self.world.random
        for _ in range(DUELS):
            x, y = world.map.spot(random, (YARD,))
            guard = world.spawn(Guard(position=(x, y)))
            wolf = world.spawn(Wolf(position=ahead((x, y), random.uniform(0, 360), 120)))
            self._live(lives.duel(guard, wolf))
            self._live(lives.duel(wolf, guard))
        for _ in range(COUPLES):
            x, y = world.map.spot(random, (SQUARE, *GARDENS))
            couple = [world.spawn(Folk(position=(x + side, y))) for side in (-24, 24)]
            self._live(lives.courtship(*couple), random.uniform(0, 4))
        for number in range(self.strollers):
            one = world.spawn(Folk(position=world.map.spot(random, STREETS)))
            one.change(mounted=number < RIDERS, walking=number < RIDERS or number % 7 > 0)
            self._live(lives.stroll(one))

    def _live(self, life: lives.Life, wait_s: float = 0) -> None:
        def go_on() -> None:
            if not self.resting:
                self._live(life, next(life))

        self.world.after(wait_s, go_on)

    def rest(self) -> None:
        """Nobody starts anything new, and those who are on their way hurry."""
        self.resting = True
        for one in self.world.all(Folk):
            one.change(walking=False, speed=200)

    def on_join(self, player: tw.Player) -> None:
        spot = self.world.map.spot(self.world.random, (SQUARE,))
        self.world.spawn(Hero(name=player.name[:16], position=spot), owner=player)
