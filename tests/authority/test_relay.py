"""What passes between the server and a host besides states: controls, presses, impulses and contacts."""

import pytest

import tickwire as tw
from tests.authority.kit import NEAR, hosting, impair, is_host, pair
from tests.physics.rig import GO, GROUND, Car, Crate, copy, crate_at
from tickwire.authority import HostedPhysics, wire
from tickwire.physics import BodySpec, Physics, RigidBody, Sphere
from tickwire.schema import unpack


class Thrust(tw.Input):
    forward: float = 0.0
    kick: bool = tw.field(default=False, press=True)
    target: Crate | None = None


class Drone(RigidBody, update_rate=10, relevant_within=100.0):
    """Its controls are not forwarded, so the relay is all that its host has."""

    body = BodySpec(Sphere(0.5), mass_kg=1, linear_damping=0)

    def simulate(self, controls: Thrust, dt: float) -> None:
        pass

    def apply_forces(self, body, controls, dt):
        if controls is not None:
            body.apply_impulse((controls.forward * dt, 0, controls.kick * 0.1))


class Ghost(Drone):
    @classmethod
    def visible_to(cls, columns, player):
        return player.name not in getattr(player.world, "blind", ())


class Space(tw.Game, actors=[Drone, Ghost, Crate], services=[Physics(gravity=(0, 0, 0)), HostedPhysics()]):
    pass


class Parking(Car):
    stops_when_driver_leaves = True


class Street(tw.Game, actors=[Parking], services=[Physics(scenery=[GROUND]), HostedPhysics()]):
    pass


def drones(cls=Drone):
    sim, ada, first, bob, second = pair(Space, cls=cls)
    assert is_host(ada, first, second)
    return sim, ada, first, bob, second


def overhear(sim, client):
    """All that hosted physics gives the client's channels from now on, but for answers."""
    peer, heard = sim.server.session.seats[client.player.id].peer, []
    send = peer.send

    def note(channel, data):
        if channel in (wire.INPUTS.name, wire.ORDERS.name):
            heard.extend(unpack(data) if channel == wire.INPUTS.name else [unpack(data)])
        send(channel, data)

    peer.send = note
    return heard


def test_a_control_that_is_held_keeps_acting_on_the_host():
    sim, _, _, bob, second = drones()
    bob.controls = Thrust(forward=1)
    sim.run(seconds=4)
    assert second.velocity.x == pytest.approx(3.7, abs=0.3)


def test_each_press_acts_once_on_the_host_although_some_are_lost_on_the_way():
    sim, ada, _, bob, second = drones()
    impair(ada, "down", NEAR.replace(loss=0.12, duplicate=0.1))
    for _ in range(25):
        bob.controls = Thrust(forward=0.2, kick=True)
        sim.run(ticks=3)
    sim.run(seconds=1)
    assert is_host(ada, second)
    assert second.velocity.z == pytest.approx(2.5, abs=0.02)


def test_an_impulse_that_follows_a_placing_is_not_wiped_out_by_it():
    sim, ada, _, _, second = drones()
    impair(ada, "down", NEAR.replace(loss=0.1, reorder=0.3))
    for _ in range(12):
        second.place((0, 5, 10))
        second.apply_impulse((2, 0, 0))
        sim.run(seconds=0.7)
        assert second.velocity.x == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("after_s", [0.0, 0.5])
def test_an_impulse_acts_once_although_the_host_crashes(after_s):
    sim, ada, _, bob, second = drones()
    second.apply_impulse((2, 0, 0))
    sim.run(seconds=after_s)
    sim.drop(ada)
    sim.run(seconds=2)
    assert is_host(bob, second)
    assert second.velocity.x == pytest.approx(2, abs=0.3)


def test_a_body_that_the_game_keeps_placing_does_not_count_against_its_host():
    sim, ada, first, _, second = drones()
    for _ in range(60):
        second.place((0, 5, 10), velocity=(1, 0, 0))
        sim.run(ticks=1)
    assert is_host(ada, first)
    assert hosting(sim)["replaced"] == {}


def test_the_server_knows_what_a_hosted_body_touches():
    sim, ada, first, _, _ = pair()
    crate, met = crate_at(sim, 12), set()
    sim.run(seconds=3)
    assert crate.touching == [None]
    sim.each_frame.append(lambda: met.update(first.touching))
    ada.controls = GO
    sim.run(seconds=4, until=lambda: crate in met)
    assert is_host(ada, first, crate)
    sim.server.world.despawn(crate)
    assert first.touching == []


def test_a_body_that_leaves_its_hosts_sight_does_not_wait_for_the_next_plan():
    class Lazy(Space, services=[HostedPhysics(replan_s=1.4)]):
        pass

    sim, ada, _, bob, second = pair(Lazy, cls=Drone)
    bob.controls = Thrust(forward=1)
    sim.run(until=lambda: is_host(ada, second) and not second.asleep)
    for viewer, heir in ((ada, bob), (bob, ada)):
        sim.server.world.reset_visibility(second, sim.server.world.player(heir.player.id))
        sim.server.world.hide(second, sim.server.world.player(viewer.player.id))
        sim.run(seconds=0.25, until=lambda heir=heir: is_host(heir, second))


@pytest.mark.parametrize("whose", ["the host's", "a follower's"])
def test_a_car_parks_when_its_drivers_link_is_down_and_drives_on_when_it_is_back(whose):
    sim, ada, first, bob, second = pair(Street, cls=Parking)
    client, car = (ada, first) if whose == "the host's" else (bob, second)
    ada.controls = bob.controls = GO
    sim.run(seconds=1.5)
    (bob if client is ada else ada).controls = None
    network, client.network = client.network, tw.Network(loss=1)
    sim.run(seconds=14)
    assert not is_host(client, car)
    assert car.velocity.length() < 0.05
    client.network = network
    sim.run(seconds=5, until=lambda: car.velocity.x > 3)


@pytest.mark.parametrize("how", ["hide", "room", "visible_to"])
def test_a_host_is_told_nothing_of_a_body_from_the_tick_in_which_it_is_hidden(how):
    sim, ada, _, bob, second = drones(Ghost)
    world, heard = sim.server.world, overhear(sim, ada)
    bob.controls = Thrust(forward=1)
    sim.run(seconds=0.5)
    assert second.id in [row[0] for row in heard]
    heard.clear()
    if how == "hide":
        world.hide(second, world.player(ada.player.id))
    elif how == "room":
        second.net.room = "cellar"
    else:
        world.blind = [ada.player.name]
    last_tick = second.state_tick
    for number in range(15):
        bob.controls = Thrust(forward=number, kick=True)
        second.apply_impulse((0, 0.1, 0))
        sim.run(ticks=1)
    assert heard == []
    assert copy(ada, second) is None
    assert second.state_tick > last_tick
    sim.run(seconds=1)
    assert second.velocity.y == pytest.approx(1.5, abs=0.02), "the impulses went to the next host"


def test_relayed_controls_do_not_name_an_actor_that_the_host_may_not_see():
    sim, ada, _, bob, _ = drones()
    world, heard = sim.server.world, overhear(sim, ada)
    world.despawn_many([crate_at(sim, 0, -20) for _ in range(100)])  # So that no other number is its id.
    crate = crate_at(sim, 0, 20)
    sim.run(seconds=0.5)
    bob.controls = Thrust(target=copy(bob, crate))
    sim.run(seconds=0.5)
    assert crate.id in heard[-1][1]
    world.hide(crate, world.player(ada.player.id))
    heard.clear()
    bob.controls = Thrust(target=copy(bob, crate), kick=True)
    sim.run(seconds=0.5)
    assert heard
    assert not any(crate.id in values for _, values in heard)


def test_a_host_cannot_report_for_a_hidden_body_nor_a_contact_with_one():
    sim, ada, first, _, second = drones()
    world = sim.server.world
    world.hide(second, world.player(ada.player.id))
    moved = second.state._replace(position=tw.Vec3(1, 1, 10))
    entries = [
        wire.Entry(second.id, second.epoch, moved, b""),
        wire.Entry(first.id, first.epoch, first.state, b"", contacts=[second.id, first.id, 999, wire.SCENERY]),
    ]
    sim.run(ticks=1)
    half, peer = sim.server.service(HostedPhysics), sim.server.session.seats[ada.player.id].peer
    half.on_message(peer, wire.UPLOADS.name, wire.encode_upload(sim.server.tick + 5, entries))
    assert second.position != moved.position
    assert first.touching == [None]


def test_a_host_does_not_feel_its_way_to_a_hidden_vehicle_by_refusals():
    sim, ada, parked, bob, car = pair(apart=60)
    world = sim.server.world
    world.hide(parked, world.player(bob.player.id))
    world.hide(car, world.player(ada.player.id))
    car.place((-8, 0.66, 0))
    bob.controls = GO
    sim.run(seconds=4, until=lambda: car.position.x > 6)
    assert is_host(bob, car)
    assert "collision" not in hosting(sim)["refused"]
