"""A computer driver. It weaves, and does not look out for others."""

import math
import random

from tickwire.demos.racing.track import HALF_WIDTH, Track, flat
from tickwire.physics import REVERSE, BodyState, VehicleControls

STUCK_S, REVERSING_S = 1.5, 1.2


class Bot:
    def __init__(self, track: Track, seed: int) -> None:
        self._track, chance = track, random.Random(seed)
        self._top_speed, self._cornering = chance.uniform(20, 26), chance.uniform(6.5, 8.5)
        self._weave, self._weave_rate = chance.uniform(0, math.tau), chance.uniform(0.4, 0.9)
        self._stuck_s = 0.0

    def controls(self, state: BodyState, dt: float) -> VehicleControls:
        track, speed = self._track, state.velocity.length()
        along = track.locate(state.position)
        self._weave += self._weave_rate * dt
        aim = track.point(along + 7 + speed * 0.45, math.sin(self._weave) * HALF_WIDTH * 0.55) - flat(state.position)
        off_course = math.remainder(aim.angle() - flat(state.rotation.rotate((1, 0, 0))).angle(), math.tau)
        steering = min(max(off_course * 14 / (6 + speed * 0.5), -1), 1)
        self._stuck_s = self._stuck_s + dt if speed < 1 or self._stuck_s > STUCK_S else 0.0
        if self._stuck_s > STUCK_S + REVERSING_S:
            self._stuck_s = 0.0
        elif self._stuck_s > STUCK_S:
            return VehicleControls(steering=-steering, throttle=0.7, gear=REVERSE)
        bend = max(abs(track.bend(along + speed * seconds)) for seconds in (0.3, 1.0))
        short = min(self._top_speed, math.sqrt(self._cornering / max(bend, 1e-3))) - speed
        return VehicleControls(
            steering=steering, throttle=min(max(short / 2, 0), 1), brake=min(max(-short / 4 - 0.1, 0), 1)
        )
