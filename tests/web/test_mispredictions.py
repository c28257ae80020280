"""What the browser client shows when the server does otherwise than it predicted, or says so late."""

import pytest

import tickwire as tw
from tests.web.pitch import Bolt, Flag, Pad, Pitch, Runner, Target
from tests.web.test_client import as_on_the_web, node  # noqa: F401
from tests.web.test_timelines import CLEAN, film, lives, play, press, strides

# ruff: noqa: F811

ME = "client.world.one('Miner')"


class Coin(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    speed: float = 0.0
    is_fake: bool = tw.field(when=tw.When.NEVER)


class Halo(tw.Actor):
    pass


class Miner(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    coins: int = tw.field(predicted=True)

    def simulate(self, controls: Pad, dt: float) -> None:
        self.x += controls.run * dt
        for coin in self.world.all(Coin):
            if (controls.shoot or abs(coin.x - self.x) < 0.45) and not coin.is_fake:
                self.coins += 1
                self.world.despawn(coin)


class Mine(tw.Game, actors=[Miner, Coin, Halo]):
    def on_join(self, player):
        self.world.spawn(Miner(), owner=player)

    def on_tick(self, dt):
        for coin in self.world.all(Coin):
            coin.x += coin.speed * dt


RULES = """
const { world } = client;
client.predict("Miner", (me, controls, dt) => {
  me.x += controls.run * dt;
  for (const coin of world.all("Coin")) {
    if (!controls.shoot && Math.abs(coin.x - me.x) >= 0.45) continue;
    me.coins++;
    world.despawn(coin);
  }
});
"""


def dig(node, network=CLEAN, rules="", **options):
    return play(node, network, RULES + rules, game=Mine, **options)


@pytest.mark.parametrize("loss", [0.0, 0.05])
def test_a_pickup_that_nobody_predicts_goes_at_once_and_counts_once(node, loss):
    sim, page, world = dig(node, tw.Network(latency_ms=75, loss=loss))
    world.spawn_many([Coin(x=n) for n in range(1, 11)])
    sim.run(seconds=1)
    page("client.controls = { run: 5 }")
    counts = film(page, f"[{ME}.coins, client.world.drawn('Coin').length]")
    for _ in range(5):
        world.one(Miner).x += 0.01  # For replays.
        sim.run(seconds=0.5)
    assert counts == sorted(counts, key=lambda pair: pair[0]) and {sum(pair) for pair in counts} == {10}
    assert counts[-1] == [10, 0] and lives(page, "Coin") == ["spawned"] * 10 + ["despawned"] * 10


@pytest.mark.parametrize("speed", [0, 3])
def test_a_pickup_that_the_server_does_not_grant_comes_back_with_its_children(node, speed):
    sim, page, world = dig(node)
    world.spawn(Halo(), parent=world.spawn(Coin(x=5, speed=speed, is_fake=True)))
    sim.run(seconds=1)
    page("globalThis.coin = client.world.one('Coin'); null")
    press(page, "shoot: true")
    assert page("[coin.alive, client.world.all().length, client.world.drawn().length]") == [False, 1, 1]
    sim.run(seconds=2)
    assert page(f"[client.world.drawn('Coin')[0] === coin.smoothed, coin.alive, {ME}.coins]") == [True, True, 0]
    assert lives(page, "Coin") == lives(page, "Halo") == ["spawned", "despawned", "spawned"]


def test_a_pickup_comes_back_in_the_frame_in_which_its_score_goes_back(node):
    sim, page, world = dig(node)
    world.spawn(Coin(x=5, is_fake=True))
    sim.run(seconds=1)
    counts = film(page, f"[{ME}.coins, client.world.drawn('Coin').length]")
    press(page, "shoot: true")
    sim.run(seconds=2)
    assert set(map(tuple, counts)) == {(0, 1), (1, 0)}


class Dropper(Miner):
    def simulate(self, controls: Pad, dt: float) -> None:
        for halo in self.world.all(Halo) if controls.shoot else ():
            self.world.despawn(halo)
        if controls.throw:
            self.world.spawn(Halo())


class Drop(Mine, actors=[Dropper]):
    def on_join(self, player):
        self.world.spawn(Dropper(), owner=player)


def test_a_spawn_that_ends_before_the_servers_arrives_is_drawn_once(node):
    rules = """client.predict("Dropper", (me, controls) => {
                 if (controls.shoot) for (const halo of client.world.all("Halo")) client.world.despawn(halo);
                 if (controls.throw) client.world.spawn("Halo");
               });"""
    sim, page, _ = play(node, rules=rules, game=Drop)
    press(page, "throw: true")
    press(page, "shoot: true")
    sim.run(seconds=2)
    assert lives(page, "Halo") == ["spawned", "despawned"]


def test_a_moving_pickup_ends_where_it_was_drawn_and_then_changes_no_more(node):
    sim, page, world = dig(node)
    world.spawn(Coin(x=5, speed=30))
    sim.run(seconds=1)
    page("client.on('despawned', (coin) => log.push(coin.smoothed.x), { drawn: true }); null")
    page("client.onChange('Coin', 'x', (coin) => coin.alive || log.push('changed')); null")
    drawn = film(page, "client.world.drawn('Coin')[0]?.x")
    press(page, "")
    press(page, "shoot: true")
    sim.run(seconds=1)
    assert page("log") == [pytest.approx(max(filter(None, drawn)) + 0.5, abs=0.1)]


def test_a_pickup_that_becomes_predicted_while_it_is_gone_comes_back_once(node):
    sim, page, world = dig(node, rules="client.predict('Coin')")
    coin = world.spawn(Coin(x=5, is_fake=True))
    sim.run(seconds=1)
    press(page, "shoot: true")
    coin.net.predicted_by = "everyone"
    sim.run(seconds=3)
    told = lives(page, "Coin")
    assert len(told) > 1 and told == ["spawned", "despawned"] * (len(told) // 2) + ["spawned"]
    assert page("[client.world.drawn('Coin').length, errors]") == [1, []]


def test_a_teleport_that_was_only_predicted_is_not_drawn_being_taken_back(node):
    rules = "client.predict('Miner', (me, { blink }) => { if (blink) { me.x += 100; me.net.teleport() } })"
    sim, page, _ = dig(node, rules=rules)
    drawn = film(page, f"{ME}.smoothed.x")
    press(page, "blink: true")
    sim.run(seconds=1)
    assert set(drawn) == {0, 100} and drawn[-1] == 0


class Car(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    parked: bool = tw.field(predicted=True)

    def simulate(self, controls: Pad, dt: float) -> None:
        if controls.blink:
            self.parked = True
            self.world.possess(self.owner, None)
        self.x += 20 * dt * (not self.parked)


class Road(tw.Game, actors=[Car]):
    def on_join(self, player):
        self.world.spawn(Car(), owner=player)


def test_an_actor_that_stops_as_it_changes_timeline_stays_where_it_stopped(node):
    rules = "client.predict('Car', (car, { blink }, dt) => { car.parked ||= blink; car.x += 20 * dt * !car.parked })"
    sim, page, world = play(node, rules=rules, game=Road)
    drawn = film(page, "client.world.drawn('Car')[0].x")
    press(page, "blink: true")
    sim.run(seconds=2)
    assert max(drawn) == pytest.approx(world.one(Car).x, abs=0.02) and min(strides(drawn)) > -0.02


@pytest.mark.parametrize("seed", range(2))
def test_over_a_lossy_link_an_actor_is_drawn_exactly_between_its_events_and_does_not_wait_at_its_start(node, seed):
    sim, page, world = play(node, tw.Network(latency_ms=75, loss=0.1), seed=seed)
    page("""globalThis.sprites = new Set();
            client.on('spawned', ({ id }) => sprites.add(id), { drawn: true });
            client.on('despawned', ({ id }) => sprites.delete(id), { drawn: true }); null""")
    frames, paths = film(page, "[[...sprites], client.world.drawn('Target').map(({ id, x }) => [id, x])]"), {}
    targets = []
    for _ in range(40):
        targets.append(world.spawn(Target(speed=20)))
        if len(targets) > 3:
            world.despawn(targets.pop(0))
        sim.run(seconds=0.3)
    for sprites, drawn in frames:
        assert set(sprites) == {id for id, _ in drawn}
        for id, x in drawn:
            paths.setdefault(id, []).append(x)
    assert max(path.count(path[0]) for path in paths.values()) <= sim.frame_rate / 30  # One tick.


class Bomb(Bolt):
    def step(self, dt: float) -> None:
        self.x += 12 * dt
        if self.x > 4.9:
            self.world.despawn(self)
            self.world.spawn(Flag(), owner=self.owner)


class Bomber(Runner):
    def simulate(self, controls: Pad, dt: float) -> None:
        if controls.throw:
            self.world.spawn(Bomb(), owner=self.owner)


class Range(Pitch, actors=[Bomber, Bomb]):
    def on_join(self, player):
        self.world.spawn(Bomber(), owner=player)


BOMBS = """
client.predict("Bomber", ({ owner }, controls) => controls.throw && client.world.spawn("Bomb", {}, { owner }));
client.predict("Bomb", {
  step(bomb, dt) {
    bomb.x += 12 * dt;
    if (bomb.x <= 4.9) return;
    client.world.despawn(bomb);
    client.world.spawn("Flag", {}, { owner: bomb.owner });
  },
});
"""


def test_a_predicted_spawn_waits_for_the_servers_whichever_packet_is_lost(node):
    sim, page, _ = play(node, rules=BOMBS, game=Range)
    for count, lost in enumerate(range(12, 22), 1):
        press(page, "throw: true")
        for tick in range(45):
            sim.network = tw.Network(latency_ms=60, loss=float(tick == lost))
            sim.run(ticks=1)
        assert lives(page, "Flag") == ["spawned"] * count


def test_a_spawn_is_withdrawn_when_its_spawner_stops_being_predicted(node):
    sim, page, world = play(node, rules=BOMBS, game=Range)
    press(page, "throw: true")
    page.run_until("client.world.all('Flag').length")
    world.one(Bomb).net.predicted_by = "nobody"
    flags = film(page, "client.world.all('Flag').length")
    sim.run(seconds=2)
    assert max(flags) == 1 and page("client.world.one('Flag').id") == world.one(Flag).id


def test_a_drawn_change_finds_the_value_that_it_left(node):
    sim, page, world = play(node, tw.Network(latency_ms=20, jitter_ms=40))
    target = world.spawn(Target())
    page("client.onChange('Target', 'health', ({ health }, old) => log.push([old, health]), { drawn: true }); null")
    newest = film(page, "client.world.all('Target').every((one) => one.health === one.net.confirmed.health)")
    for _ in range(90):
        target.health -= 1
        sim.run(ticks=1)
    sim.run(seconds=1)
    changes = page("log")
    assert [old for old, _ in changes[1:]] == [new for _, new in changes[:-1]] and changes[-1][1] == 10
    assert all(newest), "outside the handler, it is the newest"


class Lapper(tw.Actor):
    x: float = tw.field(predicted=True)
    laps: int = tw.field(predicted=True)

    def step(self, dt: float) -> None:
        self.x += 15 * dt
        self.laps = int(self.x // 2.4)


class Laps(Mine, actors=[Lapper]):
    pass


@pytest.mark.parametrize("wait", [20, 22])
def test_each_change_is_drawn_once_across_changes_of_timeline(node, wait):
    rules = """client.predict("Lapper", { step(ball, dt) { ball.x += 15 * dt; ball.laps = Math.floor(ball.x / 2.4) } });
               client.onChange("Lapper", "laps", (ball, old) => log.push([old, ball.laps]), { drawn: true });"""
    sim, page, world = play(node, rules=RULES + rules, game=Laps)
    ball = world.spawn(Lapper())
    for predicted_by in "nobody", "everyone", "nobody":
        sim.run(ticks=wait)
        ball.net.predicted_by = predicted_by
    sim.run(seconds=1)
    told = page("log")
    assert told[-1][1] > 10 and all(old < new for old, new in told)
    assert [old for old, _ in told] == [0] + [new for _, new in told[:-1]]
