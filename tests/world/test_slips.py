"""Slips that Python would take without a word."""

import asyncio
import logging
from typing import ClassVar

import pytest

import tickwire as tw
from tickwire.session import reply
from tickwire.testing import Simulation
from tickwire.transport import Hub, MemoryPlatform


class Keys(tw.Input):
    run: bool = False


class Troll(tw.Actor, relevant_within=50.0):
    position: tw.Vec2 = tw.field(step=0.01)
    health: int = 100
    heat: int = 0
    target: "Troll | None" = None
    gold = 0
    sprite = None
    mood: ClassVar[str] = "calm"

    def simulate(self, keys: Keys, dt: float) -> None: ...

    @tw.rpc.server
    def growl(self) -> None: ...

    @tw.rpc.request(anyone=True)
    async def haggle(self, offer: int) -> str:
        await asyncio.sleep(offer / 10)
        if offer < 2:
            raise tw.Refused("too little")
        return self.world.caller.name if offer < 9 else str(1 / 0)

    @tw.rpc.request(anyone=True)
    def greet(self, friend: "Troll", foe: "Troll | None") -> bool:
        return foe is None


class Cave(tw.Game, actors=[Troll]):
    def on_join(self, player):
        self.world.spawn(Troll(position=(float(player.name or 0), 0)), owner=player)


@pytest.fixture
def sim():
    sim = Simulation(Cave())
    sim.connect()
    return sim


@pytest.mark.parametrize(
    ("name", "value", "meant"),
    [
        ("helth", 1, "health"),
        ("Health", 1, "health"),
        ("haelth", 1, "health"),
        ("healty", 1, "health"),
        ("postion", (1, 2), "position"),
        ("onwer", None, "owner"),
        ("groups", "red", "group"),
        ("dormant", True, "net.dormant"),
    ],
)
def test_a_misspelt_field_raises(sim, name, value, meant):
    for troll in (Troll(), sim.server.world.one(Troll), sim.clients[0].mine(Troll)):
        with pytest.raises(AttributeError, match=f"did you mean {meant}"):
            setattr(troll, name, value)


@pytest.mark.parametrize(
    ("name", "value"),
    [("targets", []), ("head", 1), ("health2", 1), ("_health", 1), ("positions", []), ("mood", "cross"), ("wounds", 1)],
)
def test_an_attribute_of_the_games_own_is_no_slip(sim, name, value):
    troll = sim.server.world.one(Troll)
    setattr(troll, name, value)
    assert getattr(troll, name) == value


def test_a_class_attribute_without_an_annotation_cannot_pass_for_a_field(sim):
    troll = sim.server.world.one(Troll)
    with pytest.raises(tw.UsageError, match="`gold: int = "):
        troll.gold += 5
    troll.sprite = object()
    sim.clients[0].mine(Troll).gold = 5  # A client's attributes are its own anyway.


@pytest.mark.parametrize(
    ("owner", "name", "meant"),
    [
        ("client", "control", "controls"),
        ("client", "input", "controls"),
        ("player", "view_point", "viewpoint"),
        ("player", "group", "groups"),
        ("net", "dormnat", "dormant"),
    ],
)
def test_a_misspelt_attribute_of_tickwires_raises(sim, owner, name, meant):
    owners = {"client": sim.clients[0], "player": sim.server.players[0], "net": sim.server.world.one(Troll).net}
    with pytest.raises(AttributeError, match=f"did you mean {meant}"):
        setattr(owners[owner], name, 1)
    owners["client"].score = owners["player"].score = 1


@pytest.mark.parametrize(
    ("base", "name", "meant"),
    [
        (tw.Game, "on_joined", "on_join"),
        (tw.Game, "onJoin", "on_join"),
        (tw.Game, "on_log_in", "on_login"),
        (tw.Game, "on_connect", "on_join"),
        (tw.Game, "on_disconnected", "on_disconnect"),
        (tw.Game, "on_closed", "on_close"),
        (tw.Game, "on_mesage", "on_message"),
        (tw.Actor, "on_tick", "step"),
        (tw.Actor, "on_spawned", "on_spawn"),
        (tw.Actor, "simulte", "simulate"),
        (tw.Actor, "visibleTo", "visible_to"),
    ],
)
def test_a_misspelt_hook_raises(base, name, meant):
    with pytest.raises(tw.DeclarationError, match=rf"did you mean {meant}\?"):
        type("Wrong", (base,), {name: lambda self, argument: None})


def test_a_method_that_the_class_calls_itself_may_have_any_name():
    class Rules(tw.Game):
        def on_join(self, player):
            self.on_joined(player)

        def on_joined(self, player):
            player.data = "in"

        def on_goal(self): ...

    sim = Simulation(Rules())
    sim.connect()
    assert sim.server.players[0].data == "in"


def test_a_player_looks_from_their_pawn_until_told_otherwise(sim):
    far, near = sim.connect("500"), sim.connect("510")
    player = sim.server.world.player(far.player.id)

    def seen():
        sim.run(ticks=3)
        return sorted(troll.position.x for troll in far.world.all(Troll))

    assert seen() == [500, 510] and player.viewpoint is player.pawn
    player.viewpoint = 0, 0
    assert seen() == [0, 500]
    player.viewpoints = []
    assert seen() == [500]
    player.viewpoint = None
    sim.server.world.despawn(player.pawn)
    assert seen() == [510] and near.connected


def real_server(game):
    hub = Hub(0)
    platform = MemoryPlatform(hub)
    platform.strict = False
    return hub, tw.Server(game, platform=platform)


def run(hub, seconds, *sides):
    for _ in range(round(seconds * 30)):
        hub.now += 1 / 30
        for side in sides:
            side.update()


@pytest.mark.parametrize(("error", "cause"), [(KeyError("x"), tw.Cause.ERROR), (tw.Refused("full"), tw.Cause.REFUSED)])
def test_a_failed_join_closes_that_client(error, cause):
    class Faulty(Cave):
        def on_join(self, player):
            super().on_join(player)
            raise error

    hub, server = real_server(Faulty())
    client = tw.Client(Cave, server.urls[0], platform=MemoryPlatform(hub))
    run(hub, 1, server, client)
    assert client.reason.cause is cause and not server.players and not server.world.all()


def test_a_repeating_exception_is_logged_ever_more_seldom_and_skipped_ticks_once(caplog):
    class Broken(tw.Game):
        def on_tick(self, dt):
            if self.world.tick == 150:
                raise KeyError("new")
            raise ValueError(self.world.tick)

    hub, server = real_server(Broken())
    with caplog.at_level(logging.WARNING):
        run(hub, 10, server)
        for _ in range(3):
            hub.now += 2
            run(hub, 1, server)
    lines = [record.getMessage().rpartition(".on_tick ")[2][:30] for record in caplog.records]
    assert lines[:4] == ["raised", "raised, for the 10th time", "raised, for the 100th time", "raised"]
    assert len(lines) == 5 and "behind" in lines[4]


def test_on_close_sees_the_players_and_their_actors():
    class Saving(Cave):
        def on_close(self):
            self.saved = [troll.owner.name for troll in self.world.all(Troll)]

    with Simulation(Saving()) as sim:
        sim.connect("1"), sim.connect("2")
        sim.server.close()
    assert sim.game.saved == ["1", "2"]


def test_clients_know_who_is_connected_and_by_what_name(sim):
    ada, bob = sim.clients[0], sim.connect("1")
    bob.network = tw.Network(loss=1.0)
    sim.server.world.player(bob.player.id).name = "Robert"
    sim.run(seconds=12)
    late = sim.connect()
    seen = [client.world.player(bob.player.id) for client in (ada, late)]
    assert [(player.name, player.connected) for player in seen] == [("Robert", False)] * 2
    bob.network = None
    sim.run(until=lambda: all(player.connected for player in seen))


def test_a_call_that_the_server_will_drop_is_a_mistake(sim):
    stray = sim.server.world.spawn(Troll())
    sim.run(ticks=2)
    sim.clients[0].world.get(stray.id).growl()
    with pytest.raises(tw.UsageError, match="anyone=True"):
        sim.run(ticks=1)


def test_a_request_may_be_async(sim):
    troll, bob = sim.clients[0].mine(Troll), sim.connect("1")
    slow, refused = bob.world.get(troll.id).haggle(5), troll.haggle(1)
    local = sim.server.world.get(troll.id).haggle(0)
    sim.run(until=refused.done)
    assert not slow.done() and str(refused.exception()) == str(local.exception()) == "too little"
    sim.run(until=slow.done)
    assert slow.result() == "1"
    broken = troll.haggle(9)
    with pytest.raises(ZeroDivisionError):
        sim.run(seconds=2)
    sim.run(until=broken.done)
    assert isinstance(broken.exception(), tw.RequestFailed)


def test_a_call_whose_required_actor_has_gone_does_not_run(sim):
    world, client = sim.server.world, sim.clients[0]
    other = world.spawn(Troll())
    sim.run(ticks=2)
    mine, seen = client.mine(Troll), client.world.get(other.id)
    replies = mine.greet(seen, None), mine.greet(mine, seen)
    world.despawn(other)
    sim.run(until=replies[1].done)
    assert "the argument friend" in str(replies[0].exception()) and replies[1].result()


def test_an_await_that_nothing_drives_raises(sim, monkeypatch):
    monkeypatch.setattr(reply, "POLL_S", 1e-4)
    monkeypatch.setattr(reply, "PATIENCE_S", 1e-3)

    async def ask():
        await sim.clients[0].mine(Troll).haggle(5)

    with pytest.raises(tw.UsageError, match=r"update\(\)"):
        asyncio.run(ask())
