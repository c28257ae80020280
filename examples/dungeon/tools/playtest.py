"""Has bots play whole runs on virtual time, to see how hard the game is and how long it lasts.

From examples/dungeon: python -m tools.playtest --players 4 --runs 5
"""

import argparse

from emberdeep.bot import Bot
from emberdeep.rules.game import Emberdeep
from emberdeep.rules.heroes import Hero
from emberdeep.rules.quest import Phase, Quest

import tickwire as tw
from tickwire.testing import Simulation

SKILLS = {"sharp": (0.13, 0.05), "fair": (0.2, 0.1), "clumsy": (0.4, 0.25)}


def play(seed: int, players: int, skill: str, network: str) -> str:
    sim = Simulation(Emberdeep(), seed=seed, network=tw.Network.parse(network), frame_rate=30)
    for seat in range(players):
        client = sim.connect(f"bot {seat}")
        client.service(tw.Prediction).sync_test = False  # The tests do that. Here it would only take time.
        sim.each_frame.append(Bot(client, seed * 4 + seat, *SKILLS[skill]).play)
    world = sim.server.world
    quest = world.one(Quest)
    left_at_s = {}

    def is_over() -> bool:
        left_at_s[world.map.depth] = quest.elapsed_s
        return quest.phase in (Phase.WON, Phase.LOST)

    sim.run(until=is_over, seconds=30 * 60)
    floors = ", ".join(f"{seconds / 60:.1f}" for depth, seconds in left_at_s.items() if depth)
    health = [hero.health for hero in world.all(Hero)]
    return f"{quest.phase.name.lower()} with health {health}; the floors ended after {floors} minutes"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--skill", choices=SKILLS, default="fair")
    parser.add_argument("--network", default="4g")
    options = parser.parse_args()
    for seed in range(options.runs):
        print(f"seed {seed}: {play(seed, options.players, options.skill, options.network)}", flush=True)
