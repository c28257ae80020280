"""Measures what prediction promises, at a 150 ms round trip with 5% loss each way: python benchmarks/prediction.py

Bots go by `world.drawn` and set their controls in every frame, as a player's program does. All but the cost of a
correction is in virtual time, and tests/prediction/test_targets.py holds it to its targets.
"""

import dataclasses
import math
import statistics
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from random import Random

from rich.console import Console
from rich.table import Table

sys.path.insert(0, str(Path(__file__).parents[1]))

import tickwire as tw
from examples import fighter, pong
from tickwire.testing import Simulation

LINK = tw.Network(latency_ms=75, loss=0.05)
SEEDS = range(5)
FRAME_RATE = 100
"""No multiple of a tick rate here, so frames fall anywhere within a tick."""


def start(
    game: tw.Game, seed: int, players: int, network: tw.Network = LINK, warm_up_s: float = 2
) -> tuple[Simulation, list[tw.Client]]:
    sim = Simulation(game, seed=seed, network=network, frame_rate=FRAME_RATE)
    clients = [sim.connect() for _ in range(players)]
    for client in clients:
        client.service(tw.Prediction).sync_test = False
    sim.run(seconds=warm_up_s)
    return sim, clients


def sign(value: float, dead_zone: float = 0.0) -> int:
    return (value > dead_zone) - (value < -dead_zone)


# Pong


def track_the_ball(client: tw.Client) -> None:
    if paddle := client.mine(pong.Paddle):
        goal = next((ball.position.y for ball in client.world.drawn(pong.Ball)), 0.0)
        client.controls = pong.Controls(move=sign(goal - paddle.smoothed.y, 0.2))


class UnpredictedPong(pong.Pong):
    def serve(self, ball: pong.Ball) -> None:
        ball.net.predicted_by = "nobody"
        super().serve(ball)


def pong_misses(seed: int, seconds: float, network: tw.Network = LINK, game: type[pong.Pong] = pong.Pong) -> float:
    """The misses of both bots together, a minute."""
    sim, clients = start(game(), seed, 2, network, warm_up_s=0)
    sim.each_frame.append(lambda: [track_the_ball(client) for client in clients])
    sim.run(seconds=seconds)
    return sum(paddle.score for paddle in sim.server.world.all(pong.Paddle)) * 60 / seconds


# A punch


def punch_delays(seed: int, punches: int, moving: bool) -> tuple[list[float], int]:
    """For each punch, the client's ticks from its key until the damage is drawn; and how many the server counted.

    The key is pressed when the opponent is drawn within reach, by more than both can walk in two ticks. News of a turn
    can still arrive between the key and its tick. If the opponent is then drawn out of reach as the fist comes out, the
    player sees a miss, and the punch is left out. Any other that is never drawn as a hit has an infinite delay.
    """
    sim, (ada, bob) = start(fighter.Fight(), seed, 2)
    random, tick_s = Random(seed), 1 / 60
    me, other = ada.mine(fighter.Fighter), ada.world.get(bob.mine(fighter.Fighter).id)
    on_server = sim.server.world.get(other.id)

    def gap() -> float:
        return abs(other.smoothed.x - me.smoothed.x)

    def ticks() -> int:
        return ada.stats.services["prediction"]["ticks"]

    def pace() -> None:
        if random.random() < 3 / FRAME_RATE:
            bob.controls = fighter.Controls(walk=random.choice((-1, 1)))

    if moving:
        sim.each_frame.append(pace)
    delays, counted = [], 0
    for _ in range(punches):
        sim.game.start_round(new_match=True)
        sim.run(seconds=random.uniform(0.4, 0.5))
        ada.controls = fighter.Controls(walk=me.facing)
        sim.run(until=lambda: gap() < fighter.REACH - 4 * fighter.SPEED * tick_s and other.smoothed.health == 100)
        ada.controls, pressed_at, delay = fighter.Controls(punch=True), ticks(), math.inf
        gaps = []
        while ticks() < pressed_at + 24:
            sim.run(seconds=1 / FRAME_RATE)
            if ticks() > pressed_at:
                gaps.append(gap())
            if any(each == other and each.health < 100 for each in ada.world.drawn(fighter.Fighter)):
                delay = min(delay, ticks() - pressed_at)
        if gaps[0] < fighter.REACH or delay < math.inf:
            delays.append(delay)
        counted += on_server.health < 100
    return delays, counted


# A moving platform


class Stick(tw.Input):
    walk: int = tw.field(min=-1, max=1)
    look: tw.Angle = tw.field()


class Platform(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    speed: float = tw.field(default=4.0, predicted=True)

    def step(self, dt: float) -> None:
        self.x += self.speed * dt
        if abs(self.x) > 3 and self.x * self.speed > 0:
            self.speed = -self.speed


class Rider(tw.Actor, forward_controls=True):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    walked: float = tw.field(step=0.01, smooth=True, predicted=True)
    heading: tw.Angle = tw.field(smooth=True, predicted=True)

    def simulate(self, controls: Stick, dt: float) -> None:
        self.heading = controls.look
        self.walked += controls.walk * 2 * dt
        self.x += (controls.walk * 2 + self.world.one(Platform).speed) * dt


class Ferry(tw.Game, actors=[Platform, Rider], tick_rate=30):
    def on_start(self) -> None:
        self.world.spawn(Platform())

    def on_join(self, player: tw.Player) -> None:
        if not self.world.all(Rider):
            self.world.spawn(Rider(x=self.world.one(Platform).x), owner=player)


def rider_slides(seed: int, seconds: float, steering: bool, predicted_by: str = "everyone") -> tuple[float, float]:
    """The furthest that the rider is drawn from the spot that they walked to, on their screen and an onlooker's."""
    sim, clients = start(Ferry(), seed, 2)
    sim.server.world.one(Platform).net.predicted_by = predicted_by
    sim.run(seconds=1)
    random, slides, walk = Random(seed), [0.0, 0.0], 0
    for _ in range(round(seconds * FRAME_RATE)):
        if steering:
            walk = random.choice((-1, 0, 1)) if random.random() < 3 / FRAME_RATE else walk
            clients[0].controls = Stick(walk=walk, look=random.uniform(-3, 3))
        sim.run(seconds=1 / FRAME_RATE)
        for index, client in enumerate(clients):
            (rider,), (platform,) = client.world.drawn(Rider), client.world.drawn(Platform)
            slides[index] = max(slides[index], abs(rider.x - rider.walked - platform.x))
    return slides[0], slides[1]


# Shots

RADIUS, RANGE, BOLT_SPEED = 0.5, 10.0, 20.0
COURSE = tw.Vec2(0, 6)


class Trigger(tw.Input):
    aim: tw.Vec2 = tw.field(step=0.001)
    shot: int = tw.field(press=True)
    """The shot's number, from 1."""
    bolt: bool = False


class Duck(tw.Actor):
    position: tw.Vec2 = tw.field(default=(RANGE, -12), step=0.01, smooth=True)

    def step(self, dt: float) -> None:
        self.position += COURSE * dt
        if self.position.y > 12:
            self.world.despawn(self)


def passes_within(offset: tw.Vec2, travel: tw.Vec2) -> bool:
    """Whether a point that has just travelled to `offset` from a duck touched it on the way."""
    back = min(max(offset.dot(travel) / travel.dot(travel), 0), 1)
    return (offset - travel * back).length() < RADIUS


class Bolt(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    velocity: tw.Vec2 = tw.field(predicted=True)
    shot: int = 0

    def step(self, dt: float) -> None:
        self.position += self.velocity * dt
        travel = (self.velocity - COURSE) * dt
        with self.world.rewind(self.owner):
            hit = any(passes_within(self.position - duck.position, travel) for duck in self.world.all(Duck))
        if hit and self.world.is_server:
            self.world.game.hits.add(self.shot)
        if hit or self.position.x > RANGE + 3:
            self.world.despawn(self)


class Hunter(tw.Actor):
    shots: int = tw.field(predicted=True)

    def simulate(self, controls: Trigger, dt: float) -> None:
        if not controls.shot:
            return
        self.shots += 1
        if controls.bolt:
            bolt = Bolt(velocity=controls.aim.normalized() * BOLT_SPEED, shot=controls.shot)
            self.world.spawn(bolt, owner=self.owner)
            return
        with self.world.rewind(self.owner):
            hit = any(on_the_line(controls.aim, duck.position) for duck in self.world.all(Duck))
        if hit and self.world.is_server:
            self.world.game.hits.add(controls.shot)


def on_the_line(aim: tw.Vec2, position: tw.Vec2) -> bool:
    direction = aim.normalized()
    return position.distance_to(direction * position.dot(direction)) < RADIUS


class Gallery(tw.Game, actors=[Duck, Bolt, Hunter], tick_rate=30):
    def on_start(self) -> None:
        self.hits: set[int] = set()

    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Hunter(), owner=player)

    def on_tick(self, dt: float) -> None:
        if self.world.tick % 30 == 1:
            self.world.spawn(Duck())


def shots_that_hit(seed: int, shots: int, bolts: bool, network: tw.Network = LINK) -> tuple[set[int], set[int]]:
    """The shots that hit on the screen, and those that hit on the server.

    Aims are spread evenly to 1.3 radii before and behind a duck. A hitscan shot hits on the screen if its line crosses
    a duck in the frame of the click. A bolt does if it is drawn touching one, or if its picture ends among them.
    """
    sim, (client,) = start(Gallery(), seed, 1, network)
    random, on_screen, last_drawn = Random(seed), set(), {}

    def watch() -> None:
        ducks = client.world.drawn(Duck)
        for bolt in client.world.drawn(Bolt):
            last_drawn[bolt.shot] = bolt.position
            if any(bolt.position.distance_to(duck.position) < RADIUS for duck in ducks):
                on_screen.add(bolt.shot)

    sim.each_frame.append(watch)
    sim.run(seconds=1)
    for shot in range(1, shots + 1):
        ducks = client.world.drawn(Duck)
        lead = COURSE * (RANGE / BOLT_SPEED if bolts else 0)
        aim = min((duck.position + lead for duck in ducks), key=lambda at: abs(at.y))
        aim += (0, random.uniform(-1.3, 1.3) * RADIUS)
        if not bolts and any(on_the_line(aim, duck.position) for duck in ducks):
            on_screen.add(shot)
        for frame in range(random.randint(7, 12)):
            client.controls = Trigger(aim=aim, shot=0 if frame else shot, bolt=bolts)
            sim.run(seconds=1 / FRAME_RATE)
    sim.run(seconds=1.5)
    on_screen |= {shot for shot, position in last_drawn.items() if abs(position.x - RANGE) < RADIUS + 1}
    return on_screen, sim.game.hits


# The cost of a correction

ACTORS, REPLAYED_TICKS, RINK_RATE = 20, 10, 50


class Push(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Puck(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    velocity: tw.Vec2 = tw.field(default=(3, 1), predicted=True)

    def step(self, dt: float) -> None:
        self.position += self.velocity * dt
        if abs(self.position.x) > 10:
            self.velocity = -self.velocity


class Skater(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)

    def simulate(self, controls: Push, dt: float) -> None:
        self.position += controls.move * 5 * dt


class Rink(tw.Game, actors=[Puck, Skater], tick_rate=RINK_RATE):  # At this rate, most replays are 10 ticks long.
    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Skater(), owner=player)
        self.world.spawn_many(Puck(position=(index / 2, 0)) for index in range(ACTORS - 1))


def correction_us(seed: int, seconds: float, wrong: int) -> list[tuple[float, float, float]]:
    """For each correction of `wrong` actors, the CPU time of its replay, of its whole frame, and of as many bare calls.

    The replay goes back 10 ticks and runs them again. Its frame is all that prediction does if it predicts no new tick,
    so it also keeps time, compares and hides the jump. The bare calls are timed right after it, warmed up, on the
    actors of another server. Jitter makes sure that some replays have that length.
    """
    sim, (client,) = start(Rink(), seed, 1, dataclasses.replace(LINK, jitter_ms=10))
    bare_world = start(Rink(), seed, 1)[0].server.world
    skater, pucks, controls = bare_world.one(Skater), bare_world.all(Puck), Push(move=(1, 0))
    half, times = client.service(tw.Prediction), []
    predictor, replays = half._predictor, []
    simulate, replay = half.simulate, predictor.replay

    def call_bare() -> int:
        dt, began = 1 / RINK_RATE, time.thread_time_ns()
        for _ in range(REPLAYED_TICKS):
            skater.simulate(controls, dt)
            for puck in pucks:
                puck.step(dt)
        return time.thread_time_ns() - began

    def timed_replay(since: int) -> None:
        began = time.thread_time_ns()
        replay(since)
        replays.append(time.thread_time_ns() - began)

    def timed() -> None:
        before, began = half.stats(), time.thread_time_ns()
        simulate()
        spent, after = time.thread_time_ns() - began, half.stats()
        if (after["ticks"], after["replayed_ticks"]) == (before["ticks"], before["replayed_ticks"] + REPLAYED_TICKS):
            call_bare()
            times.append((replays[-1] / 1000, spent / 1000, call_bare() / 1000))

    half.simulate, predictor.replay = timed, timed_replay
    sim.each_frame.append(lambda: [each.position for cls in (Puck, Skater) for each in client.world.drawn(cls)])
    client.controls = controls
    for _ in range(round(seconds / 0.06)):
        for actor in [*sim.server.world.all(Skater), *sim.server.world.all(Puck)][:wrong]:
            actor.position += (0, 0.1)
        sim.run(seconds=0.06)
    return times


def rows() -> Iterable[tuple[str, str, str]]:
    def misses(**options: object) -> float:
        return statistics.mean(pong_misses(seed, 120, **options) for seed in SEEDS)

    perfect = misses(network=tw.Network())
    yield "Pong: misses a minute, perfect link", "", f"{perfect:.1f}"
    yield "Pong: misses a minute", f"at most {perfect + 1:.1f}", f"{misses():.1f}"
    yield 'Pong: the same with predicted_by="nobody"', "", f"{misses(game=UnpredictedPong):.1f}"

    for name, moving in (("still", False), ("moving", True)):
        runs = [punch_delays(seed, 40, moving) for seed in SEEDS]
        delays, counted = [delay for delays, _ in runs for delay in delays], sum(count for _, count in runs)
        shown = f"{delays.count(1)} of {len(delays)} in 1 tick, {delays.count(math.inf)} never"
        shown += f"; {40 * len(runs) - len(delays)} more drawn out of reach"
        yield f"Punch, opponent {name}", "1 tick", f"{shown}; {counted} counted"

    for name, steering in (("standing", False), ("walking and turning", True)):
        own, seen = map(max, zip(*(rider_slides(seed, 60, steering) for seed in SEEDS), strict=True))
        yield f"Rider's slide, {name}", "under 5 cm", f"{own * 100:.1f} cm; {seen * 100:.1f} cm to an onlooker"
    own = max(rider_slides(seed, 10, False, "nobody")[0] for seed in SEEDS)
    yield 'Rider: the same with predicted_by="nobody"', "", f"{own * 100:.1f} cm"

    for name, bolts in (("Hitscan", False), ("Projectile", True)):
        runs = [shots_that_hit(seed, 600, bolts) for seed in SEEDS]
        seen, counted = sum(len(screen) for screen, _ in runs), sum(len(screen & server) for screen, server in runs)
        unseen = sum(len(server - screen) for screen, server in runs)
        yield (
            f"{name}: hits on screen that count",
            "99%",
            f"{counted / seen:.1%} of {seen:,}; {unseen} more that missed there",
        )

    for wrong in (1, ACTORS):
        replays, frames, bare = zip(*(each for seed in SEEDS for each in correction_us(seed, 30, wrong)), strict=True)
        for name, target, costs in (("Replay", "at most 1.5", replays), ("Its whole frame", "", frames)):
            low, ratio, high = statistics.quantiles(cost / calls for cost, calls in zip(costs, bare, strict=True))
            figures = f"{ratio:.2f} (quartiles {low:.2f}, {high:.2f}): "
            figures += f"{statistics.median(costs):.0f} / {statistics.median(bare):.0f} µs"
            yield f"{name} / bare calls, {wrong} of {ACTORS} wrong", target, figures


def main() -> None:
    table = Table("measure", "target", "result", title=f"150 ms round trip, 5% loss each way, {len(SEEDS)} seeds")
    for row in rows():
        table.add_row(*row)
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
