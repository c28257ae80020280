"""Who drives: a driver whose link is down has left, as far as the car goes."""

import pytest

import tickwire as tw
from tests.physics.rig import GO, RTT_100, Car, Watch, Yard, come_to_rest, copy, join, start
from tickwire.authority import HostedPhysics
from tickwire.physics import VehicleControls


class Careful(Car):
    stops_when_driver_leaves = True


class Road(Yard, actors=[Careful]):
    pass


class HostedRoad(Road, services=[HostedPhysics()]):
    pass


def lose_link(how, sim, client):
    if how == "outage":
        client.network = tw.Network(loss=1)
    elif how == "freeze":
        sim.freeze(client, 60)
    else:
        sim.drop(client)


@pytest.mark.parametrize("game", [Road, HostedRoad], ids=["server", "hosted"])
@pytest.mark.parametrize("how", ["outage", "freeze", "crash"])
def test_a_car_brakes_when_its_drivers_link_goes_down(game, how):
    sim = start(game)
    (ada, car), (bob, _) = join(sim, cls=Careful), join(sim, 0, -20)
    ada.controls = GO
    sim.run(seconds=2)
    assert car.velocity.x > 8
    lose_link(how, sim, ada)
    sim.run(seconds=1.3)
    assert car.driver is copy(bob, car).driver is None
    assert car.owner is not None
    sim.run(seconds=2.5)
    assert max(car.velocity.length(), copy(bob, car).state.velocity.length()) < 0.1


@pytest.mark.parametrize("how", ["outage", "crash"])
def test_a_driver_who_was_coasting_is_missed_too(how):
    sim = start(Road)
    ada, car = join(sim, cls=Careful)
    car.velocity = (20, 0, 0)
    sim.run(seconds=0.5)
    lose_link(how, sim, ada)
    sim.run(seconds=3.6)
    assert car.driver is None
    sim.run(seconds=2.5)
    assert car.velocity.length() < 0.1


def test_the_autopilot_takes_over_until_the_driver_is_back():
    sim = start(Road)
    (ada, car), (bob, _) = join(sim), join(sim, 0, -20)
    ada.controls, car.autopilot = VehicleControls(brake=1), VehicleControls(throttle=0.5)
    sim.run(seconds=1)
    assert car.velocity.length() < 0.1
    ada.network = tw.Network(loss=1)
    sim.run(seconds=2)
    watch = Watch(sim, bob, car)
    sim.run(seconds=1)
    assert car.velocity.x > 3
    assert max(watch.errors) < 0.15
    ada.network = RTT_100
    sim.run(seconds=2)
    assert car.driver is car.owner
    come_to_rest(sim)


@pytest.mark.parametrize("controls", [VehicleControls(), VehicleControls(throttle=0.1)], ids=["idle", "driving"])
def test_a_driver_on_a_lossy_link_has_not_left(controls):
    sim = start(Road, tw.Network(latency_ms=100, jitter_ms=30, loss=0.3))
    ada, car = join(sim, cls=Careful)
    ada.controls, drivers = controls, set()
    sim.each_frame.append(lambda: drivers.add(car.driver))
    sim.run(seconds=30)
    assert drivers == {car.owner}


def test_a_stand_in_has_no_link_to_lose():
    sim = start(Road)
    bot = sim.server.add_stand_in("bot")
    car = sim.server.world.spawn(Careful(position=(0, 0.66, 0)), owner=bot)
    sim.server.steer(bot, GO)
    sim.run(seconds=5)
    assert car.driver is bot
    assert car.velocity.x > 15
