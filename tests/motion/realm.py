"""A small game of walkers, with the round-figured clips of the kit."""

import tickwire as tw
from tests.motion.kit import hero_clips
from tickwire.motion import Movement, Played, Settings, Traits, Walker
from tickwire.testing import Simulation

LOSSY = tw.Network(latency_ms=60, jitter_ms=25, loss=0.15, duplicate=0.05, reorder=0.05)
SLOW = tw.Network(latency_ms=50)


def in_wall(name, x, y):
    """Only the map "keep" has one."""
    return name == "keep" and 1000 <= x <= 1030


def movement(**settings):
    return Movement(Settings(**settings), models={"hero": hero_clips()}, is_blocked=in_wall)


class Hero(Walker, relevant_within=20_000):
    health: int = 100
    initial_traits = Traits(model="hero")

    def on_spawn(self):
        self.played, self.cheats, self.forbidden = [], [], ()

    def on_played(self, played):
        self.played.append(played)

    def allows(self, command):
        return command.kind not in self.forbidden

    def on_cheat(self, command):
        self.cheats.append(command)


class Pet(Hero):
    piloted = False


class Statue(Hero, dormant=True):
    pass


class Realm(tw.Game, actors=[Hero, Pet, Statue], services=[movement()]):
    @classmethod
    def load_map(cls, name):
        return name

    def on_join(self, player):
        player.viewpoint = (0, 0)

    def on_start(self):
        self.chores = []

    def on_tick(self, dt):
        while self.chores:
            self.chores.pop()()


class Scene(Simulation):
    """Ada may own walkers; Bob watches."""

    def __init__(self, network=SLOW, game=Realm, **options):
        super().__init__(game(), network=network, frame_rate=60, **options)
        self.ada, self.bob = self.connect("ada"), self.connect("bob")
        self.run(0.5)

    def player(self, client):
        return self.server.world.player(client.player.id)

    def spawn(self, position=(0, 0), owner=None, cls=Hero):
        hero = self.server.world.spawn(cls(position=position), owner=owner and self.player(owner))
        self.run(until=lambda: all(client.world.get(hero.id) for client in self.clients))
        if owner and cls.piloted:
            self.run(until=lambda: owner.world.get(hero.id).pilot)
        return hero

    def motions(self, client, hero):
        return [played.motion for played in self.events(client, Played) if played.actor == hero.id]

    def rest(self):
        """Fails if some queue never empties."""
        worlds = [self.server.world, *(client.world for client in self.clients)]
        calm_since = self.now

        def is_calm():
            nonlocal calm_since
            characters = [hero.character for world in worlds for hero in world.all(Hero)]
            if not all((c.idle or c.dead) and c.drawn_position == c.position for c in characters):
                calm_since = self.now
            return self.now - calm_since > 1.2

        self.run(20, until=is_calm)
        self.assert_converged()

    @property
    def figures(self):
        return self.server.stats.services["movement"]


class Duo(Scene):
    """Ada has one walker."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.hero = self.spawn(owner=self.ada)
        self.own, self.seen = (client.world.get(self.hero.id) for client in self.clients)
        self.pilot = self.own.pilot
        self.run(0.5)

    def cut_off(self, client, seconds):
        client.network = tw.Network(loss=1)
        self.run(seconds)
        client.network = None
