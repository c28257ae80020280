"""Clips with round figures, and one character on a stage with a clock to turn by hand."""

from tickwire.motion import Clip, Clips, Command, Motion, Played, Settings, Stage, Traits

BOW, STRIKE, GUARD = 305, 1, 2
"""An emotion, a skill that cannot be cancelled, and one that can."""


def hero_clips():
    clips = Clips()
    clips.add(Motion.RUN, Clip(0.5, (0, -250, 0)))  # 500 cm/s
    clips.add(Motion.WALK, Clip(1.0, (0, -200, 0)))
    clips.add(Motion.RUN, Clip(0.5, (0, -400, 0)), mode="horse")
    clips.add(Motion.WALK, Clip(1.0, (0, -300, 0)), mode="horse")
    clips.add(Motion.ATTACK, Clip(0.4, file="punch"))
    clips.add(Motion.ATTACK, Clip(0.6, file="slash"), mode="sword")
    clips.add(Motion.COMBO + 1, Clip(0.5, file="combo"))
    clips.add(Motion.SPECIAL + 2, Clip(0.7, file="roar"))
    clips.add(Motion.SKILL + STRIKE, Clip(0.8, file="strike"))
    clips.add(Motion.SKILL + STRIKE + 25, Clip(0.9, file="master strike"))
    clips.add(Motion.SKILL + GUARD, Clip(0.8, cancellable=True))
    clips.add(BOW, Clip(1.2, file="bow"))
    clips.add(Motion.KNOCK_DOWN, Clip(0.6))
    clips.add(Motion.STAND_UP, Clip(0.4))
    return clips


class Solo:
    def __init__(self, *, model="hero", start_ms=0, is_blocked=None, **settings):
        self.stage = Stage(Settings(**settings), models={"hero": hero_clips()}, is_blocked=is_blocked)
        self.hero = self.stage.add(1, (0, 0), traits=Traits(model=model))
        self.now = start_ms
        self.events = self.stage.update(start_ms)

    def give(self, function, argument=0, *, late_ms=0, **details):
        self.stage.push(Command(1, function, argument, time_ms=(self.now - late_ms) % 2**32, **details), self.now)
        self.run(0)

    def run(self, ms):
        self.now = (self.now + ms) % 2**32
        self.events += self.stage.update(self.now)

    @property
    def played(self):
        return [event for event in self.events if isinstance(event, Played)]

    @property
    def motions(self):
        return [event.motion for event in self.played]
