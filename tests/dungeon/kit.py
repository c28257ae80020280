from emberdeep.rules.encounters import Lair
from emberdeep.rules.game import Emberdeep
from emberdeep.rules.heroes import Hero

import tickwire as tw
from tickwire.testing import Simulation

BAD = tw.Network(latency_ms=75, jitter_ms=20, loss=0.1, duplicate=0.05, reorder=0.05)


def join(sim, name):
    return sim.connect(name, token=f"{name}'s token")


def start(*names, seed=0, network=BAD, depth=1):
    """A party that has left the lobby, and stands in an empty room."""
    sim = Simulation(Emberdeep(), seed=seed, network=network, frame_rate=30)
    clients = [join(sim, name) for name in names]
    for client in clients:
        client.mine(Hero).choose(client.mine(Hero).calling, ready=True)
    for floor in range(1, depth + 1):
        sim.run(until=lambda floor=floor: all(each.world.map.depth == floor and each.mine(Hero) for each in clients))
        if floor < depth:
            sim.game.descend()
    sim.run(seconds=3.5)
    return sim, *clients


def true_hero(sim, client):
    return sim.server.world.get(client.mine(Hero).id)


def enter_throne_room(sim):
    room = sim.server.world.one(Lair).room
    for hero in sim.server.world.all(Hero):
        hero.position = room.middle + tw.Vec2(hero.seat, 5)


def settle(sim):
    """Stop the world, mend the link, and demand that each client holds what it should."""
    sim.each_frame.clear()
    sim.server.world.paused, sim.network = True, tw.Network()
    sim.run(seconds=3)
    sim.assert_converged()
