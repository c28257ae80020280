"""Code that runs between a tick's capture and the end of its sending: services, filters and outlets."""

import pytest

import tickwire as tw
from tests.arena import settle
from tickwire.replication import Outlet, Replication
from tickwire.session import ServerHalf
from tickwire.testing import Simulation


class Dot(tw.Actor):
    count: int = 0
    secret: str = tw.field(when=tw.When.OWNER_ONLY)

    @tw.rpc.multicast
    def wave(self):
        self.world.waves = getattr(self.world, "waves", 0) + 1


class Speck(tw.Actor, relevant_within=5.0):
    position: tw.Vec2


class Sheet(tw.Game, actors=[Dot, Speck]):
    def on_join(self, player):
        player.viewpoint = 0, 0


class Meddler(Outlet):
    meddle = None

    def write(self, channel, data):
        meddle, self.meddle = self.meddle, None
        if meddle is not None:
            meddle()


@pytest.mark.parametrize("act", ["spawn", "despawn"])
def test_an_outlet_cannot_spawn_or_despawn(act):
    sim, outlet = Simulation(Sheet()), Meddler()
    world = sim.server.world
    dot = world.spawn(Dot())
    sim.server.add_stand_in("meddler", outlet)
    client = sim.connect()
    outlet.meddle = lambda: world.spawn(Dot()) if act == "spawn" else world.despawn(dot)
    dot.count = 1
    with pytest.raises(tw.UsageError, match="while the world is being sent"):
        sim.run(ticks=1)
    settle(sim)
    assert [dot.count for dot in client.world.all(Dot)] == [1]


def test_what_a_service_spawns_after_the_capture_is_sent_whole():
    class Late(ServerHalf):
        due = False

        def capture(self):
            if self.due:
                self.due, world = False, sim.server.world
                world.spawn(Speck(position=(1, 2)))
                world.spawn(Dot(count=7))
                (fleeting := world.spawn(Dot())).wave()
                world.despawn(fleeting)

    class Lateness(tw.Service):
        name = "lateness"

        def server(self, session):
            return Late()

    sim = Simulation(Sheet(), services=[Lateness()])
    client = sim.connect()
    sim.server.service(Lateness).due = True
    sim.run(ticks=4)
    assert (client.world.one(Dot).count, client.world.one(Speck).position, client.world.waves) == (7, (1, 2), 1)


def test_an_outlet_that_closes_viewers_costs_no_other_its_turn():
    sim, outlet = Simulation(Sheet()), Meddler()
    dot, replication = sim.server.world.spawn(Dot()), sim.server.service(Replication)
    viewers = [replication.spectate(outlet), replication.spectate(Outlet())]
    clients = [sim.connect() for _ in range(3)]
    outlet.meddle = lambda: [replication.close_viewer(viewer) for viewer in viewers]
    dot.count = 7
    sim.run(ticks=4)
    assert [client.world.one(Dot).count for client in clients] == [7, 7, 7]


def test_what_an_outlet_failed_to_send_goes_to_nobody_else():
    sim, outlet = Simulation(Sheet()), Meddler()
    client = sim.connect()
    dot, other = sim.server.world.spawn(Dot()), sim.server.world.spawn(Dot())
    dot.owner = sim.server.add_stand_in("owner", outlet)
    settle(sim)
    outlet.meddle = lambda: 1 / 0
    dot.secret, other.count = "s" * 3000, 1
    with pytest.raises(ZeroDivisionError):
        sim.run(ticks=1)
    other.count = 2
    settle(sim)
    assert client.world.get(dot.id).secret == ""
