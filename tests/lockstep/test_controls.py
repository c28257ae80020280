"""Spectators, observers and the status, as a game uses them."""

import pytest

from tests.lockstep.kit import Field, Heal, half, join, simulate
from tickwire.errors import UsageError
from tickwire.lockstep import Status


@pytest.mark.parametrize(
    "seat",
    [
        lambda server, player: server.spectators.add(player),
        lambda server, player: server.spectators.update([player]),
        lambda server, player: setattr(server, "spectators", {player}),
    ],
)
def test_a_player_stands_for_their_id_among_the_spectators(seat):
    sim = simulate()
    fan, server = join(sim), half(sim.server)
    seat(server, player := sim.server.players[0])
    issued = half(fan).issue(Heal(1))
    sim.run(seconds=1)
    assert issued.refusal == "a spectator cannot give commands"
    assert player in server.spectators and server.spectators == {player.id}
    server.spectators -= {player}
    assert not server.spectators
    with pytest.raises(UsageError, match="a player or a player's id"):
        server.spectators.add("ada")


@pytest.mark.parametrize("stops", [True, False])
def test_observers_after_one_that_starts_a_match_see_each_tick_with_its_own_state(stops):
    sim, seen = simulate(), []
    server = half(sim.server)

    def referee(step):
        if step.tick == 3 and len(server.state.units.health) == 50:
            if stops:
                server.stop()
            server.start(Field.of(7))

    server.observers += [referee, lambda step: seen.append((len(server.state.units.health), step.tick))]
    sim.run(seconds=1)
    assert seen[seen.index((50, 2)) :][:4] == [(50, 2), (50, 3), (7, 0), (7, 1)]


def test_the_status_is_closed_once_the_session_is_over():
    sim = simulate()
    ada, bob = join(sim), join(sim, "bob")
    sim.server.players[0].kick("bye")
    bob.close()
    sim.run(seconds=1)
    assert half(ada).status is half(bob).status is Status.CLOSED
