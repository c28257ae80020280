"""What predicted code makes must be what the server makes."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, corrections, leave_unanswered, replayed, stage, strides, trace


class Bolt(tw.Actor):
    x: float = tw.field(smooth=True, predicted=True)
    kind: str = ""

    def step(self, dt):
        self.x += 10 * dt


class Loot(tw.Actor):
    pass


def gun(fire, *others, **options):
    class Gun(Walker):
        roll: float = tw.field(predicted=True)
        secret: float = 0.0

        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire or controls.hold:
                fire(self)

        @tw.rpc.server
        def reward(self) -> None:
            self.secret = self.world.random.random()
            self.world.spawn(Bolt(kind="bonus"), owner=self.owner)

    return *stage(Gun, Bolt, Loot, *others, **options), Gun


def shoot(gun, kind="shot"):
    return gun.world.spawn(Bolt(kind=kind), owner=gun.owner)


def behind_an_if(gun):
    if gun.world.is_server:
        shoot(gun, "bonus")
    shoot(gun)


def behind_a_field_that_is_not_predicted(gun):
    gun.secret += 1
    if gun.secret:
        gun.world.spawn(Loot())
        shoot(gun, "bonus")
    shoot(gun)


def in_an_rpc(gun):
    gun.reward()
    shoot(gun)


@pytest.mark.parametrize("ticking", ["fixed", "independent"])
@pytest.mark.parametrize("fire", [behind_an_if, behind_a_field_that_is_not_predicted, in_an_rpc])
def test_a_server_only_spawn_takes_no_predicted_ones_place(fire, ticking):
    sim, _, client, _ = gun(fire, services=[tw.Prediction(ticking=ticking)])
    client.controls = Keys(fire=True)
    sim.run(ticks=1)
    bolt = client.world.one(Bolt)
    sim.run(seconds=1)
    assert (bolt.alive, bolt.kind, bolt.id > 0) == (True, "shot", True) and len(client.world.all(Bolt)) == 2


@pytest.mark.parametrize("seed", range(3))
def test_steady_fire_over_a_lossy_link_shows_each_bolt_once(seed):
    sim, world, client, _ = gun(shoot, loss=0.05, seed=seed)
    client.controls = Keys(hold=True)
    sim.run(seconds=2)
    client.controls = Keys()
    sim.run(seconds=2)
    spawned = [event.actor for event in sim.events(client, tw.Spawned) if isinstance(event.actor, Bolt)]
    assert sorted(bolt.id for bolt in spawned) == sorted(bolt.id for bolt in world.all(Bolt))


def test_a_step_spawns_ahead_too():
    class Shell(Bolt):
        def step(self, dt):
            super().step(dt)
            if self.x > 0.5:
                self.world.despawn(self)
                for _ in range(3):
                    self.world.spawn(Bolt(x=self.world.random.random()), owner=self.owner)

    sim, world, client, _ = gun(lambda gun: gun.world.spawn(Shell(), owner=gun.owner), Shell)
    before, client.controls = replayed(client), Keys(fire=True)
    sim.run(ticks=2)
    shards = client.world.all(Bolt)
    assert len(shards) == 3 and world.all(Bolt) == []
    sim.run(seconds=1)
    assert [shard.id for shard in shards] == [shard.id for shard in world.all(Bolt)] and replayed(client) == before


def test_a_spawn_for_another_player_crosses_to_their_timeline_smoothly():
    sim, _, ada, _, _ = gun(lambda gun: gun.world.spawn(Bolt(), owner=gun.world.players[1]), players=2)
    xs, ada.controls = trace(sim, ada, Bolt), Keys(fire=True)
    sim.run(seconds=2)
    assert xs[0] < 0.1 and len(xs) > 1.95 * sim.frame_rate and max(map(abs, strides(xs))) < 0.12
    assert xs[-1] < sim.server.world.one(Bolt).x


ROLLS = [
    lambda dice: dice.uniform(-1, 1),
    lambda dice: dice.gauss(0, 1),
    lambda dice: dice.randrange(10**30) / 10**30,
    lambda dice: sum(dice.sample(range(1000), 5)) + dice.choice([0.25, 0.5]),
]


@pytest.mark.parametrize("ticking", ["fixed", "independent"])
@pytest.mark.parametrize("roll", ROLLS)
def test_rolls_agree_and_differ_by_player_and_tick(roll, ticking):
    def fire(gun):
        gun.roll = roll(gun.world.random)

    sim, world, *clients, cls = gun(fire, players=2, services=[tw.Prediction(ticking=ticking)])
    rolls = set()
    for client in clients:
        client.controls = Keys(hold=True)
    for _ in range(30):
        sim.run(ticks=1)
        rolls |= {each.roll for each in world.all(cls)}
    assert len(rolls) > 48 and not any(map(corrections, clients))


def plainly(gun):
    if gun.x < 1 and gun.world.is_server:
        gun.secret = gun.world.random.random()


def after_a_return(gun):
    if not gun.world.is_server:
        return
    gun.secret = gun.world.random.random()


def in_a_helper(gun):
    dice = gun.world.random
    gun.secret = (lambda: dice.random())() if gun.world.is_server else 0.0


def through_a_variable(gun):
    is_here = gun.world.is_server
    if is_here:
        gun.secret = gun.world.random.random()


def by_role(gun):
    if gun.role is tw.Role.AUTHORITY:
        gun.secret = gun.world.random.random()


@pytest.mark.parametrize("roll", [plainly, after_a_return, in_a_helper, through_a_variable, by_role, in_an_rpc])
def test_a_roll_that_only_the_server_makes_comes_from_its_own_generator(roll):
    sim, world, client, cls = gun(roll)
    world.random.seed(4)
    client.controls = Keys(fire=True)
    sim.run(seconds=1)
    assert world.one(cls).secret == 0.23604808973743452  # The first of random.Random(4).


@pytest.mark.parametrize("roll", [plainly, after_a_return, in_a_helper, in_an_rpc])
def test_such_a_roll_shifts_no_shared_one(roll):
    def fire(gun):
        roll(gun)
        gun.roll = gun.world.random.random()

    sim, world, client, cls = gun(fire)
    client.controls = Keys(hold=True)
    sim.run(seconds=1)
    assert world.one(cls).roll and not corrections(client)


def test_a_spawn_that_waits_for_the_server_outlives_a_replay_from_before_it():
    class Crate(tw.Actor, predicted_by="everyone"):
        x: int = tw.field(predicted=True)

    def guess_wrongly(gun):
        if not gun.world.is_server and gun.net.controls.hold:
            gun.world.one(Crate).x += 1
        elif not gun.world.is_server:
            gun.world.spawn(Loot())

    lives = []
    for pushes in False, True:
        sim, world, client, _ = gun(guess_wrongly, Crate, latency_ms=100)
        world.spawn(Crate())
        leave_unanswered(sim)
        sim.run(seconds=1)
        for keys in Keys(hold=pushes), Keys(), Keys(), Keys(), Keys(fire=True):
            client.controls = keys
            sim.run(ticks=1)
        began = sim.now
        sim.run(until=lambda: not client.world.all(Loot))  # noqa: B023
        lives.append(sim.now - began)
    assert lives[1] == pytest.approx(lives[0], abs=0.04)


class Coin(tw.Actor):
    x: float = 1.0
    is_fake: bool = tw.field(when=tw.When.NEVER)


class Collector(Walker):
    coins: int = tw.field(predicted=True)

    def simulate(self, controls: Keys, dt: float) -> None:
        super().simulate(controls, dt)
        for coin in self.world.all(Coin):
            if abs(coin.x - self.x) < 0.5 and not coin.is_fake:
                self.coins += 1
                self.world.despawn(coin)


@pytest.mark.parametrize("loss", [0.0, 0.05])
def test_a_pickup_that_nobody_predicts_goes_at_once_and_counts_once(loss):
    sim, world, client = stage(Collector, Coin, loss=loss)
    world.spawn_many([Coin(x=n) for n in range(1, 11)])
    sim.run(seconds=1)
    counts, mine, client.controls = [], client.mine(Collector), Keys(dx=1)
    sim.each_frame.append(lambda: counts.append((mine.coins, len(client.world.drawn(Coin)))))
    for _ in range(5):
        world.one(Collector).x += 0.01  # For replays.
        sim.run(seconds=0.5)
    assert counts == sorted(counts, key=lambda pair: pair[0]) and {sum(pair) for pair in counts} == {10}
    assert mine.coins == 10 and len(sim.events(client, tw.Despawned)) == 10


def test_a_correction_of_something_else_does_not_bring_back_a_pickup_whose_despawn_was_lost():
    sim, world, client = stage(Collector, Coin, loss=0.1)
    world.spawn_many([Coin(x=n) for n in range(1, 61)])
    sim.run(seconds=2)
    spawns, client.controls = len(sim.events(client, tw.Spawned)), Keys(dx=1)
    while world.all(Coin):
        world.one(Collector).x += 0.001
        sim.run(ticks=1)
    assert len(sim.events(client, tw.Spawned)) == spawns


def test_a_pickup_that_the_server_does_not_grant_comes_back():
    sim, world, client = stage(Collector, Coin)
    world.spawn(Coin(is_fake=True))
    sim.run(seconds=1)
    coin, client.controls = client.world.one(Coin), Keys(dx=1)
    mine, counts = client.mine(Collector), set()
    sim.each_frame.append(lambda: counts.add((mine.coins, len(client.world.drawn(Coin)))))
    sim.run(until=lambda: not coin.alive)
    sim.run(seconds=2)
    assert client.world.drawn(Coin) == [coin] and mine.coins == 0
    assert counts == {(0, 1), (1, 0)}  # In the frame in which the score goes back.


@pytest.mark.parametrize("gap", [1, 3, 5, 12])
def test_a_spawn_that_ends_before_the_servers_arrives_is_drawn_once(gap):
    class Dropper(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire:
                self.world.spawn(Loot())
            for loot in self.world.all(Loot) if controls.dx else ():
                self.world.despawn(loot)

    sim, _, client = stage(Dropper, Loot)
    events = []
    for kind in tw.Spawned, tw.Despawned:
        client.on(kind, lambda event: events.append(type(event)), drawn=True)
    client.controls = Keys(fire=True)
    sim.run(ticks=gap)
    client.controls = Keys(dx=1)
    sim.run(seconds=2)
    assert events == [tw.Spawned, tw.Despawned] and client.world.drawn(Loot) == []
    sim.assert_converged()


def test_a_shell_bursts_once_whichever_packet_is_lost():
    class Shell(Bolt):
        def step(self, dt):
            super().step(dt)
            if self.x > 4.9:
                self.world.despawn(self)
                self.world.spawn(Bolt(), owner=self.owner)

    for lost in range(15, 23):
        sim, _, client, _ = gun(lambda gun: gun.world.spawn(Shell(), owner=gun.owner), Shell)
        client.controls = Keys(fire=True)
        for tick in range(45):
            client.network = tw.Network(latency_ms=75, loss=1.0) if tick == lost else None
            sim.run(ticks=1)
        assert sum(type(event.actor) is Bolt for event in sim.events(client, tw.Spawned)) == 1
