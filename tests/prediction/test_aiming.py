"""Shots at actors that the shooter predicts."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, corrections, stage


class Puck(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    place: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)

    def step(self, dt):
        self.x += 12.345 * dt
        self.place += (0, 12.345 * dt)


def rink(act, forward_controls=False, **options):
    class Gun(tw.Actor, forward_controls=forward_controls):
        x: float = tw.field(step=0.01, smooth=True, predicted=True)
        seen: float = tw.field(predicted=True)

        def simulate(self, controls: Keys, dt: float) -> None:
            self.x += controls.dx * 6 * dt
            if controls.fire:
                self.zap()

        def zap(self):
            with self.world.rewind(self.owner):
                act(self, self.world.one(Puck))

        @tw.rpc.server
        def snipe(self) -> None:
            self.zap()

    sim, world, *clients = stage(Gun, Puck, frame_rate=100, **options)
    puck = world.spawn(Puck())
    sim.run(seconds=2)
    return sim, puck, *clients


@pytest.mark.parametrize("variant", ["clean", "lossy", "seldom updated", "own", "independent", "rpc"])
def test_a_predicted_target_is_judged_where_it_was_drawn(variant):
    seen, drawn = {True: [], False: []}, []

    def look(me, puck):
        me.seen = puck.x
        assert puck.place.y == pytest.approx(puck.x)
        if not me.world.replaying:
            seen[me.world.is_server].append(puck.x)

    services = [tw.Prediction(ticking="independent")] if variant in ("independent", "rpc") else []
    sim, puck, client = rink(look, loss=0.05 * (variant == "lossy"), services=services)
    if variant == "own":
        puck.owner = sim.server.world.players[0]
    if variant == "seldom updated":
        puck.net.update_rate = 5
    sim.run(seconds=2)
    for _ in range(20):
        drawn.append(client.world.drawn(Puck)[0].x)
        if variant == "rpc":
            client.world.mine(tw.Actor).snipe()
        else:
            client.controls = Keys(fire=True)
        sim.run(seconds=0.17)
    sim.run(seconds=1)
    assert seen[True] == pytest.approx(drawn, abs=0.004)
    if variant == "clean":
        assert seen[False] == seen[True] and corrections(client) == 0


def test_a_forwarded_pawn_that_has_had_its_turn_is_judged_where_it_was_drawn_and_the_shooter_where_it_is():
    seen = []

    def look(me, puck):
        if me.world.is_server:
            seen.append([player.pawn.x for player in me.world.players])

    sim, _, ada, bob = rink(look, forward_controls=True, players=2)
    ada.controls = bob.controls = Keys(dx=1)
    sim.run(seconds=1.01)
    drawn, own = bob.world.get(ada.mine(tw.Actor).id).smoothed.x, bob.mine(tw.Actor).x
    bob.controls = Keys(dx=1, fire=True)
    sim.run(seconds=1)
    assert seen == [pytest.approx([drawn, own + 0.2], abs=0.004)]


def push(me, puck):
    puck.x += 5


def put_back(me, puck):
    puck.x += 5
    puck.net.teleport()


@pytest.mark.parametrize(("act", "least", "most"), [(push, 4.999, 5.001), (put_back, 4.58, 4.999)])
def test_a_push_of_a_predicted_target_starts_from_the_present_on_both_sides(act, least, most):
    sim, puck, client = rink(act)
    client.controls = Keys(fire=True)
    sim.run(ticks=2)
    mine = client.world.one(Puck)
    foreseen = mine.x - mine.place.y
    sim.run(seconds=1)
    assert least < foreseen < most and puck.x - puck.place.y == pytest.approx(foreseen)


def test_no_rewind_crosses_the_teleport_of_a_predicted_target():
    seen = {True: [], False: []}

    class Lapper(tw.Actor):
        x: float = tw.field(step=0.01, smooth=True, predicted=True)

        def step(self, dt):
            self.x += 1
            if self.x % 100 == 3:
                self.x += 97
                self.net.teleport()

    class Gun(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire and not self.world.replaying:
                with self.world.rewind(self.owner):
                    seen[self.world.is_server].append(self.world.one(Lapper).x)

    sim, world, client = stage(Gun, Lapper, frame_rate=100)
    world.spawn(Lapper())
    sim.run(seconds=2)
    drawn = []
    for _ in range(20):
        drawn.append(client.world.drawn(Lapper)[0].x)
        client.controls = Keys(fire=True)
        sim.run(seconds=0.17)
    sim.run(seconds=1)
    assert seen[True] == seen[False] == pytest.approx(drawn, abs=0.01) and 0 in [x % 100 for x in drawn]


@pytest.mark.parametrize("several", [(Walker, Puck), [Walker, Puck], Walker | Puck])
def test_several_classes_are_refused_as_such(several):
    _, _, client = stage(Walker, Puck)
    for ask in client.world.drawn, client.world.all:
        with pytest.raises(tw.FieldTypeError, match="pass one class"):
            ask(several)


def test_a_rewind_outside_predicted_code_says_where_it_belongs():
    _, _, client = stage(Walker)
    with pytest.raises(tw.UsageError, match="simulate and step"):
        client.world.rewind(client.player)
