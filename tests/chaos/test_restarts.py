"""The storm goes on through a save, a kill and a restore."""

import importlib
import os
import sys
from pathlib import Path

import pytest

import tickwire as tw
from tests.chaos import storm

SEEDS = int(os.environ.get("TICKWIRE_SEEDS", "200")) // 10


def facts(world):
    def of(actor):
        net, fields = actor.net, tw.to_dict(actor)
        fields.pop("luck", None)
        ties = [each and each.id for each in (actor.owner, net.parent)]
        return type(actor).__name__, fields, ties, actor.group, net.room, net.dormant, net.update_rate, net.physics

    players = {p.id: (p.name, set(p.groups), p.pawn and p.pawn.id, len(p.viewpoints)) for p in world.players}
    return world.tick, world.map_name, players, {actor.id: of(actor) for actor in world.all()}


@pytest.fixture(scope="module")
def next_edition(tmp_path_factory):
    """The storm's own source, for a game whose actors have one more field."""
    package = tmp_path_factory.mktemp("editions") / "next_chaos"
    package.mkdir()
    for name in "game", "oracle", "storm":
        source = (Path(__file__).parent / f"{name}.py").read_text().replace("tests.chaos", "next_chaos")
        (package / f"{name}.py").write_text(source.replace("    twin: str", "    luck: int = 7\n    twin: str"))
    sys.path.append(str(package.parent))
    yield importlib.import_module("next_chaos.storm")
    sys.path.remove(str(package.parent))


def saved_in_mid_storm(seed):
    first = storm.Storm(seed)
    first.begin()
    first.blow(20)
    return first, first.save(), facts(first.world)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_clients_ride_through(seed):
    each, save, expected = saved_in_mid_storm(seed)
    each.blow(8)
    each.restart(save)
    assert facts(each.world) == expected
    each.blow(25)
    each.heal()
    each.check_views()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_later_edition_takes_over(seed, next_edition):
    first, save, expected = saved_in_mid_storm(seed)
    second = next_edition.Storm(seed, restore=save[0])
    second.recall(save[1])
    assert facts(second.world) == expected
    assert {thing.luck for thing in second.world.all(next_edition.Thing)} <= {7}
    second.counter = first.counter
    returned = {player.id: second.join(player.name) for player in second.world.players if " " not in player.name}
    second.sim.run(until=lambda: all(client.player for client in returned.values()))
    assert all(client.player.id == id for id, client in returned.items())
    second.blow(25)
    second.heal()
    second.check_views()
