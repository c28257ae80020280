import random

import pytest

import tickwire as tw
from tests.inspector.kit import inspected
from tickwire.inspector import Inspector


class Body(tw.Actor, relevant_within=10.0):
    position: tw.Vec2 = tw.field(step=0.01)
    ammo: int = tw.field(default=7, when=tw.When.OWNER_ONLY)
    name: str = ""
    bag: list[int] = tw.field(default_factory=list)


class Sign(tw.Actor):
    text: str = ""


class Plan(tw.Actor, relevant_to=tw.Relevancy.GROUP): ...


class Diary(tw.Actor, relevant_to=tw.Relevancy.OWNER): ...


class Aura(tw.Actor, relevant_to=tw.Relevancy.WITH_OWNER): ...


class Ghost(tw.Actor, relevant_to=tw.Relevancy.SHOWN): ...


class Spy(tw.Actor):
    cloaked: bool = False

    @classmethod
    def visible_to(cls, columns, player):
        return ~columns.cloaked


CLASSES = [Body, Sign, Plan, Diary, Aura, Ghost, Spy]


class Town(tw.Game, actors=CLASSES): ...


class Scene:
    def __init__(self, **options):
        self.sim = inspected(Town(), **options)
        self.client = self.sim.connect("ada")
        self.world, (self.ada,) = self.sim.server.world, self.sim.server.players
        self.ada.viewpoint = (0, 0)

    def why(self, actor):
        self.sim.run(0.3)
        return self.sim.server.service(Inspector).explain(actor, self.ada)

    def check(self, actor, sent, rule, words):
        why = self.why(actor)
        assert (why.sent, why.rule, self.client.world.get(actor.id) is not None) == (sent, rule, sent)
        assert words in why.reason


@pytest.fixture
def scene():
    return Scene()


def test_distance_is_explained_with_its_margin(scene):
    body = scene.world.spawn(Body(position=(0, 10.5)))
    scene.check(body, False, "distance", "10.5 from the viewpoint, beyond relevant_within=10.")
    body.position = (3, 4)
    scene.check(body, True, "distance", "5.0 from the viewpoint, inside")
    body.position = (0, 10.5)
    scene.check(body, True, "distance", "stays up to 11")
    scene.ada.viewpoint = None
    scene.check(body, False, "viewpoint", "player.viewpoint is not set")
    body.owner = scene.ada
    scene.check(body, True, "owner", "owns it")


def test_groups_and_rooms_are_named(scene):
    plan, sign = scene.world.spawn(Plan()), scene.world.spawn(Sign())
    scene.check(sign, True, "everyone", "everyone")
    plan.group, sign.net.room, scene.ada.groups = "red", "cellar", {"blue"}
    scene.check(plan, False, "group", "'red', and this player's groups are {'blue'}")
    scene.check(sign, False, "room", "'cellar'")
    scene.ada.groups = {"red", "cellar"}
    scene.check(plan, True, "group", "'red'")
    scene.check(sign, True, "room", "'cellar'")


def test_show_hide_and_filters_are_named(scene):
    ghost, spy = scene.world.spawn(Ghost()), scene.world.spawn(Spy(cloaked=True))
    scene.check(ghost, False, "class", "world.show was not called")
    scene.check(spy, False, "filter", "Spy.visible_to returned False")
    scene.world.show(ghost, scene.ada)
    spy.cloaked = False
    scene.check(ghost, True, "shown", "world.show")
    scene.check(spy, True, "filter", "returned True")
    scene.world.hide(spy, scene.ada)
    scene.check(spy, False, "hidden", "world.hide")


def test_a_move_that_does_not_count_yet_is_told_from_the_distance_that_does(scene):
    body = scene.world.spawn(Body(position=(100, 0)))
    body.net.dormant = True
    scene.why(body)
    body.position = (3, 4)
    scene.check(body, False, "distance", "It is 5.0 from the viewpoint, but it is dormant, so its move does not count")
    assert "taken to be 100.0 away, beyond" in scene.why(body).reason
    body.net.dormant, body.net.update_rate = False, 0.2
    scene.sim.run(6)
    scene.check(body, True, "distance", "It is 5.0 from the viewpoint, inside")
    body.position = (6, 0)
    scene.sim.run(until=lambda: scene.client.world.get(body.id).position.x == 6)
    body.position = (50, 0)
    scene.check(body, True, "distance", "It is 50.0 from the viewpoint, but its move counts only from its next update")


def test_a_distance_is_not_rounded_to_the_other_side_of_the_edge(scene):
    scene.check(scene.world.spawn(Body(position=(10.02, 0))), False, "distance", "10.02 from the viewpoint, beyond")


def test_an_actor_that_no_tick_has_seen_is_not_taken_to_be_at_the_origin(scene):
    why = scene.sim.server.service(Inspector).explain(scene.world.spawn(Body(position=(100, 0))), scene.ada)
    assert why.reason.startswith("It is 100.0 from the viewpoint, beyond") and "just spawned" in why.delivery


@pytest.mark.parametrize(("broken", "words"), [(lambda: {}["team"], "KeyError: 'team'"), (lambda: [1], "must return")])
def test_a_filter_that_fails_is_not_said_to_have_returned_false(scene, monkeypatch, broken, words):
    spy = scene.world.spawn(Spy())
    with monkeypatch.context() as patch:
        patch.setattr(Spy, "visible_to", classmethod(lambda cls, columns, player: broken()))
        with pytest.raises((KeyError, tw.FieldError)):
            scene.sim.run(0.3)
    why = scene.sim.server.service(Inspector).explain(spy, scene.ada)
    assert (why.sent, why.rule) == (False, "filter") and "Spy.visible_to failed" in why.reason and words in why.reason
    scene.check(spy, True, "filter", "returned True")


def test_a_sub_object_points_to_what_keeps_its_parent_away(scene):
    body = scene.world.spawn(Body(position=(30, 0)))
    sign = scene.world.spawn(Sign(), parent=body)
    scene.check(sign, False, "anchor", f"Body {body.id}, which is not sent. It is 30.0 from the viewpoint")


def test_each_field_says_whether_it_is_sent(scene):
    body = scene.world.spawn(Body(position=(1, 2), name="\x1b" + "n" * 500, bag=list(range(500))))
    position, ammo, name, bag = scene.why(body).fields
    assert (position.value, position.sent, position.when) == ("(1, 2)", True, "")
    assert (ammo.value, ammo.sent, ammo.when) == ("7", False, "When.OWNER_ONLY")
    assert name.value.startswith("'\\x1bnnn") and len(name.value) <= 80 and bag.value == "[0, 1, 2, 3, 4, 5, ...]"
    body.owner = scene.ada
    body.set_when("name", False)
    assert [field.sent for field in scene.why(body).fields] == [True, True, False, True]


def test_what_holds_changes_back_is_named(scene):
    sign = scene.world.spawn(Sign())
    assert scene.why(sign).delivery == "Every change has gone out."
    sign.net.update_rate = 2
    assert "at most 2 times a second" in scene.why(sign).delivery
    sign.net.dormant = True
    assert "dormant" in scene.why(sign).delivery
    scene.sim.drop(scene.client)
    scene.sim.run(5)
    assert "Nothing has come from the player" in scene.why(sign).delivery
    scene.sim.run(6)
    assert "link is down" in scene.why(sign).delivery


def test_waiting_for_bandwidth_is_told_from_being_irrelevant():
    scene = Scene(limits=tw.Limits(net_speed_bytes_s=4000))
    signs = [scene.world.spawn(Sign(text="x" * 200)) for _ in range(30)]
    why = scene.why(signs[-1])
    assert (why.sent, why.rule) == (False, "everyone") and "waits for bandwidth" in why.delivery
    scene.sim.run(5)
    for sign in signs:
        sign.text = "y" * 200
    assert "A change has waited 9 ticks" in scene.why(signs[-1]).delivery


def test_a_despawned_actor_is_refused(scene):
    sign = scene.world.spawn(Sign())
    scene.world.despawn(sign)
    with pytest.raises(tw.UsageError, match="not in this world"):
        scene.why(sign)


@pytest.mark.parametrize("seed", range(6))
def test_the_reason_always_agrees_with_what_the_client_holds(seed):
    rng, sim = random.Random(seed), inspected(Town())
    clients = [sim.connect(name) for name in "abc"]
    world, players, actors = sim.server.world, sim.server.players, []
    for player in players:
        player.groups = rng.sample(["red", "blue", "cellar"], 2)
        player.viewpoint = world.spawn(Body(), owner=player)
    for _ in range(80):
        actor = rng.choice(CLASSES)()
        actor.group, actor.net.room = rng.choice(["red", "blue"]), rng.choice([None, None, "cellar"])
        if actors and rng.random() < 0.3:
            actors.append(world.spawn(actor, parent=rng.choice(actors)))
        else:
            actors.append(world.spawn(actor, owner=rng.choice([None, None, *players])))
    for _ in range(4):
        for body in world.all(Body):
            body.position = rng.uniform(-9, 9), rng.uniform(-9, 9)
        for spy in world.all(Spy):
            spy.cloaked = rng.random() < 0.5
        for _ in range(10):
            rng.choice([world.show, world.hide])(rng.choice(actors), rng.choice(players))
        sim.run(0.5)
        for client, player in zip(clients, players, strict=True):
            for actor in actors:
                why, held = sim.server.service(Inspector).explain(actor, player), client.world.get(actor.id) is not None
                expected = "Every change has gone out." if held else "Nothing of it reaches this player."
                assert (why.sent, why.delivery) == (held, expected), why
