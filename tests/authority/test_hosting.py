"""Client-hosted physics, through a real server and real clients."""

import math

import pytest

import tickwire as tw
from tests.authority.kit import FAR, NEAR, Hosted, hosting, impair, is_host, pair
from tests.physics.rig import BAD, GO, Car, Watch, Yard, come_to_rest, copy, crate_at, join, start
from tickwire.authority import HostedPhysics, wire
from tickwire.authority.overlap import overlaps
from tickwire.physics import BodyState, Box, Physics, Sphere, VehicleControls


def test_the_host_simulates_for_a_follower_and_the_server_does_not():
    sim, ada, first, bob, second = pair()
    assert sim.server.service(HostedPhysics).clusters == [(ada.player.id, (first.id, second.id))]
    assert [body.id for body in ada.service(HostedPhysics).hosted] == [first.id, second.id]
    steps, watch = sim.server.stats.services["physics"]["steps"], Watch(sim, bob, second)
    bob.controls = GO
    sim.run(seconds=2)
    assert second.velocity.x > 8
    assert max(watch.errors) < 0.3
    come_to_rest(sim)
    assert sim.server.stats.services["physics"]["steps"] == steps


def test_a_followers_input_reaches_the_host_ahead_of_the_next_update():
    sim, ada, _, bob, second = pair()
    second.net.update_rate = 1
    sim.run(ticks=2)
    bob.controls = GO
    sim.run(seconds=0.3)
    assert copy(ada, second).state.velocity.x > 0.2


def test_an_upload_is_forwarded_with_the_next_tick():
    sim, ada, first, _, _ = pair()
    ada.controls, watcher = GO, sim.connect(network=tw.Network())
    sim.server.world.player(watcher.player.id).viewpoint = (0, 0, 90)
    sim.run(seconds=1)
    for _ in range(3):
        before = first.state_tick
        sim.run(until=lambda before=before: first.state_tick != before)
        sim.run(ticks=1)
        assert copy(watcher, first).state_tick == first.state_tick


def test_a_crash_over_a_bad_network_ends_the_same_everywhere():
    sim = start(Hosted, BAD)
    (ada, first), (bob, second) = join(sim, 0), join(sim, 60, 0.5, heading_deg=180)
    crate = crate_at(sim, 8, -1.2)
    sim.run(seconds=1)
    assert is_host(ada, first, crate)
    assert is_host(bob, second)
    ada.controls = bob.controls = GO
    sim.run(seconds=5, until=lambda: copy(ada, second) in copy(ada, first).touching)
    assert first.host_id == second.host_id
    come_to_rest(sim)
    assert crate.position.x > 9


def test_a_pile_that_two_hosts_share_falls_asleep():
    sim, ada, _, bob, _ = pair(apart=60)
    pile = [crate_at(sim, 0, z, y) for z, y in ((29.45, 0.5), (30.55, 0.5), (30.1, 1.5))]
    sim.run(seconds=0.6)
    assert is_host(ada, pile[0])
    assert is_host(bob, *pile[1:])
    pile[2].apply_impulse((0, 40, 0))
    come_to_rest(sim)


def test_a_handover_shows_no_jump():
    sim, ada, _, bob, second = pair()
    ada.controls, bob.controls = GO, VehicleControls(throttle=0.3)
    sim.run(seconds=1)
    watches, epoch = [Watch(sim, client, second) for client in (ada, bob)], second.epoch
    sim.run(seconds=6, until=lambda: is_host(bob, second))
    sim.run(seconds=1)
    assert second.epoch == epoch + 1
    assert second.velocity.x > 5
    assert max(watch.jump for watch in watches) < 0.01
    assert not hosting(sim)["refused"].keys() - {"not_host"}


def test_a_slightly_better_link_does_not_take_over_but_a_much_better_one_does():
    sim, ada, first, bob, second = pair()
    ada.network, bob.network = tw.Network(latency_ms=50), tw.Network(latency_ms=40)
    sim.run(seconds=4)
    assert is_host(ada, first, second)
    bob.network = tw.Network(latency_ms=5)
    sim.run(seconds=5, until=lambda: is_host(bob, first, second))


@pytest.mark.parametrize("failure", ["leaves", "crashes", "freezes"])
def test_a_host_that_fails_is_replaced_within_a_second(failure):
    sim, ada, _, bob, second = pair()
    bob.controls = GO
    sim.run(seconds=1.5)
    watch, failed_at = Watch(sim, bob, second), sim.server.tick
    {"leaves": lambda ada: ada.close(), "crashes": sim.drop, "freezes": lambda ada: sim.freeze(ada, 2)}[failure](ada)
    sim.run(seconds=1, until=lambda: is_host(bob, second) and second.state_tick > failed_at + 5)
    sim.run(seconds=1)
    assert watch.jump < 0.02
    come_to_rest(sim)


def test_the_server_takes_over_where_the_last_host_would_be_by_now():
    sim = start(Hosted)
    ada, car = join(sim)
    ada.controls = GO
    sim.run(seconds=3)
    sim.drop(ada)
    sim.run(seconds=0.2)
    last, last_tick = car.state, car.state_tick
    sim.run(seconds=1, until=lambda: car.host is None)
    assert car.position.x == pytest.approx(last.position.x + last.velocity.x * (car.state_tick - last_tick) / 30)
    sim.run(seconds=1)
    assert car.position.x > last.position.x + 10


def test_a_passenger_with_a_better_link_hosts():
    sim = start(Hosted)
    (_, car), bob = join(sim, network=FAR), sim.connect(network=NEAR)
    rider = sim.server.world.player(bob.player.id)
    rider.viewpoint = car
    sim.run(seconds=1.5)
    assert not is_host(bob, car)
    car.passengers.append(rider)
    sim.run(seconds=1, until=lambda: is_host(bob, car))


def test_split_screen_players_drive_and_host_on_one_connection():
    sim = start(Hosted)
    ada, first = join(sim)
    child = ada.add_player("kid")
    sim.run(until=lambda: child.player)
    second = sim.server.world.spawn(Car(position=(0, 0.66, 10)), owner=sim.server.world.player(child.player.id))
    sim.run(seconds=1)
    child.controls = GO
    sim.run(seconds=1.5)
    assert first.host_id == second.host_id != 0
    assert second.position.x > 3 > first.position.x
    child.leave()
    sim.run(seconds=1)
    assert is_host(ada, first)


def test_an_empty_vehicle_goes_to_the_nearest_player_who_has_it():
    sim, ada, _, bob, _ = pair(apart=60)
    empty = sim.server.world.spawn(Car(position=(0, 0.66, 45)))
    sim.run(seconds=1.5)
    assert is_host(bob, empty)
    empty.place((0, 0.66, 29))
    sim.run(seconds=1.5)
    assert is_host(bob, empty), "a little nearer is not enough"
    sim.server.world.hide(empty, empty.host)
    sim.run(seconds=1, until=lambda: is_host(ada, empty))


@pytest.mark.parametrize(("unhosted", "falls"), [("server", True), ("freeze", False)])
def test_a_body_that_nobody_has_is_simulated_by_the_server_or_frozen(unhosted, falls):
    class Chosen(Yard, services=[HostedPhysics(unhosted=unhosted)]):
        pass

    sim = start(Chosen)
    _, car = join(sim)
    crate = crate_at(sim, 500, y=20)
    sim.run(seconds=3)
    assert (crate.position.y < 1) == falls
    car.place((490, 0.66, 0))
    sim.run(seconds=1)
    come_to_rest(sim)
    assert crate.host is car.owner
    assert crate.position.y < 1


def test_the_server_can_place_and_push_what_a_client_hosts():
    sim, ada, first, _, second = pair()
    ada.controls = GO
    sim.run(seconds=1)
    impair(ada, "down", NEAR.replace(latency_ms=120))  # So that an upload is sent before she hears of it.
    first.place((0, 0.66, -15))
    second.apply_impulse((6000, 0, 0))
    copy(ada, second).apply_impulse((6000, 0, 0))
    sim.run(seconds=0.5)
    assert first.position.z == pytest.approx(-15, abs=0.1)
    assert hosting(sim)["refused"]["stale"] > 0
    assert second.velocity.x == pytest.approx(5, abs=0.5)
    come_to_rest(sim)


def test_an_honest_host_keeps_a_falling_body_within_the_limit_and_says_so(caplog):
    class Slow(Yard, services=[HostedPhysics(max_speed=10)]):
        pass

    sim = start(Slow)
    ada, car = join(sim)
    sim.run(seconds=1)
    car.place((0, 80, 0))
    sim.run(seconds=3)
    assert is_host(ada, car)
    assert 9 < -car.velocity.y <= 10
    assert "impossible" not in hosting(sim)["refused"]
    assert caplog.text.count("slowed to HostedPhysics.max_speed") == 1


def upload(sim, client, body, epoch=None, ahead=1, **changes):
    """A state of the test's own making, on the client's real connection."""
    entry = wire.Entry(
        body.id, body.epoch if epoch is None else epoch, body.state._replace(**changes), body.packed_state
    )
    client.session.send(wire.UPLOADS.name, wire.encode_upload(sim.server.tick + ahead, [entry]))
    sim.run(seconds=0.2)


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        (None, {}),
        ("not_host", {"sender": "bob"}),
        ("stale", {"epoch": 0}),
        ("stale", {"ahead": -1000}),
        ("impossible", {"ahead": 1000}),
        ("impossible", {"velocity": tw.Vec3(101, 0, 0)}),
        ("impossible", {"angular_velocity": tw.Vec3(0, 500, 0)}),
        ("impossible", {"position": tw.Vec3(900, 1, 0)}),
        ("impossible", {"rotation": tw.Quat(0, 0, 0, 0)}),
        ("not_finite", {"position": tw.Vec3(math.nan, 0, 0)}),
        ("not_finite", {"velocity": tw.Vec3(0, math.inf, 0)}),
    ],
)
def test_an_upload_is_checked(reason, changes):
    sim, ada, first, bob, _ = pair()
    sim.run(seconds=3, until=lambda: first.asleep)
    sim.run(seconds=0.3)
    before, seen, changes = hosting(sim)["refused"].get(reason, 0), set(), {"position": tw.Vec3(1, 1, 0)} | changes
    sim.each_frame.append(lambda: seen.add(first.position))
    upload(sim, bob if changes.pop("sender", None) else ada, first, **changes)
    if reason is None:
        assert (1, 1, 0) in seen
    else:
        assert len(seen) == 1
        assert hosting(sim)["refused"][reason] == before + 1


@pytest.mark.parametrize("data", [b"\xc1", tw.schema.pack([1, [[1, 1, b"short", b""]]]), tw.schema.pack(["x", []])])
def test_a_malformed_upload_closes_only_its_sender(data):
    sim, ada, _, bob, second = pair()
    ada.session.send(wire.UPLOADS.name, data)
    sim.run(seconds=1)
    assert "protocol error" in str(ada.reason)
    assert is_host(bob, second)


def test_a_host_whose_uploads_are_refused_is_replaced_and_put_back():
    sim, ada, first, bob, second = pair()
    ada.controls = VehicleControls(throttle=0.1)
    sim.run(seconds=0.5)
    ada.service(Physics).scene.twins[first.id].body.state = BodyState(tw.Vec3(1500, 0.66, 0))
    sim.run(seconds=1.5, until=lambda: is_host(bob, first, second))
    sim.run(seconds=1)
    assert copy(ada, first).state.position.x < 10


def test_when_two_hosts_vehicles_collide_the_newer_ones_upload_is_dropped():
    class Apart(Yard, services=[HostedPhysics(warning_range=0.1)]):
        pass

    sim, ada, first, bob, second = pair(Apart, apart=3)
    sim.run(seconds=3, until=lambda: first.asleep and second.asleep)
    sim.run(seconds=0.5)
    assert is_host(bob, second)
    seen = set()
    sim.each_frame.append(lambda: seen.update((first.position, second.position)))
    upload(sim, bob, second, position=tw.Vec3(0, 0.625, 1))
    assert hosting(sim)["refused"]["collision"] == 1
    assert (0, 0.625, 1) not in seen
    upload(sim, ada, first, position=tw.Vec3(0, 0.625, 2))
    assert (0, 0.625, 2) in seen


@pytest.mark.parametrize(
    ("shape", "position", "degrees", "inside"),
    [
        (Box(4, 1, 2), (0, 0, 1.95), 0, False),
        (Box(4, 1, 2), (0, 0, 1.85), 0, True),
        (Box(4, 1, 2), (0, 0, 2.85), 90, True),
        (Box(2, 1, 2), (2.9, 0, 1.9), 45, False),
        (Sphere(1), (2.8, 0, 0), 0, True),
        (Sphere(1), (0, 1.6, 0), 0, False),
    ],
)
def test_touching_is_told_from_overlapping(shape, position, degrees, inside):
    pose = BodyState(tw.Vec3(position), tw.Quat.from_axis_angle((0, 1, 0), math.radians(degrees)))
    assert overlaps(Box(4, 1, 2), BodyState(), shape, pose, 0.1) == inside


def test_hosting_goes_on_after_a_change_of_map():
    sim, ada, first, _, second = pair()
    sim.game.change_map("next", keep=[first, second])
    ada.controls = GO
    sim.run(seconds=2.5)
    assert first.host_id == second.host_id != 0
    assert first.position.x > 5
    come_to_rest(sim)


@pytest.mark.parametrize(
    ("services", "cause"),
    [
        (lambda: [HostedPhysics(), Physics()], "needs Physics"),
        (lambda: [Physics(), HostedPhysics(warning_range=200)], "Car has relevant_within=100"),
        (lambda: [HostedPhysics(unhosted="drop")], "HostedPhysics.unhosted"),
        (lambda: [HostedPhysics(reach="all")], "HostedPhysics.reach"),
        (lambda: [HostedPhysics(quiet_s=0)], "HostedPhysics.quiet_s"),
    ],
)
def test_a_mistake_is_named(services, cause):
    with pytest.raises(tw.TickwireError, match=cause):
        type("Wrong", (tw.Game,), {}, actors=[Car], services=services())


def test_impulses_do_not_pile_up_on_a_frozen_body():
    class Frozen(Yard, services=[HostedPhysics(unhosted="freeze")]):
        pass

    sim = start(Frozen)
    _, car = join(sim)
    crate = crate_at(sim, 500)
    sim.run(seconds=1)
    for _ in range(30):
        crate.apply_impulse((0, 0, 20))
        sim.run(seconds=0.1)
    sim.run(seconds=1)
    car.place((490, 0.66, 0))
    sim.run(seconds=2)
    assert crate.host is car.owner
    assert abs(crate.position.z) < 0.1
    with pytest.raises(tw.FieldError, match="must be finite and below"):
        crate.apply_impulse((1e39, 0, 0))
