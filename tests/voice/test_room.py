"""Voice gives way to the game's state."""

import numpy as np
import pytest

import tickwire as tw
from tests.arena import Arena, Ship
from tests.voice.kit import Party, tone
from tickwire.voice import Voice


class Busy(Arena):
    """About 50 kbit/s of state, each piece with the tick in which it was made."""

    def on_start(self):
        self.drones = [self.world.spawn(Ship()) for _ in range(30)]

    def on_tick(self, dt):
        for number, drone in enumerate(self.drones):
            drone.position, drone.shots = (self.world.tick * (number + 1) * 0.013 % 20, number), self.world.tick


def listen_over(bandwidth_kbps, speakers, seconds):
    """The age of the listener's oldest state in each frame, in ticks; and the voices that it heard on average."""
    party = Party(Voice(), *"abc", "ear", game=Busy, network=tw.Network(latency_ms=30))
    sim, ear, ages = party.sim, party.clients["ear"], []
    ear.network = tw.Network(latency_ms=30, bandwidth_kbps=bandwidth_kbps)
    sim.run(2)
    sim.each_frame.append(
        lambda: ages.append(sim.server.tick - min(ear.world.get(d.id).shots for d in sim.game.drones))
    )
    party.talk({name: tone(440, seconds, level=0.3 * (name in speakers)) for name in "abc"}, after_s=0)
    return np.array(ages), party.voice("ear").stats()["played"] / 50 / seconds


def test_on_a_link_with_room_state_is_no_later_for_three_voices():
    (quiet, _), (loud, voices) = listen_over(2000, "", 4), listen_over(2000, "abc", 4)
    assert voices > 2.7 and loud.max() == quiet.max()


@pytest.mark.parametrize(("bandwidth_kbps", "room"), [(64, 0), (100, 1)])
def test_on_a_thin_link_speakers_are_left_out_and_state_waits_only_while_that_is_found_out(bandwidth_kbps, room):
    ages, voices = listen_over(bandwidth_kbps, "abc", 8)
    assert voices == pytest.approx(room, abs=0.2)
    assert np.median(ages) <= 2 and ages.max() <= 8
