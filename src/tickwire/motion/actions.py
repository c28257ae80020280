"""Which motion a command plays, and which clip stands in when the model lacks it."""

from dataclasses import dataclass, replace
from random import Random

from tickwire.motion.clips import Clip, Clips, Motion
from tickwire.motion.commands import Command, Function
from tickwire.motion.events import Played
from tickwire.motion.settings import Settings, Traits


@dataclass(frozen=True, slots=True)
class Repertoire:
    """What one character can play, with the model and the traits that it has now."""

    actor: int
    traits: Traits
    clips: Clips
    settings: Settings
    random: Random

    @property
    def gait(self) -> Motion:
        return Motion.WALK if self.traits.walking else Motion.RUN

    def pace(self) -> tuple[float, bool]:
        """The speed over the ground in cm/s, and whether it comes from a clip's root motion."""
        clip = self.clips.find(self.gait, self.traits.modes)
        root_cm_s = clip.speed_cm_s if clip else 0.0
        plain_cm_s = self.settings.walk_cm_s if self.traits.walking else self.settings.run_cm_s
        return (root_cm_s or plain_cm_s) * self.traits.speed / 100, root_cm_s > 0

    def action(self, command: Command) -> Played | None:
        """What the command plays on arrival."""
        ratio = self.traits.attack_speed / 100
        match command.kind:
            case Function.ATTACK:
                played = self.motion(Motion.ATTACK, Motion.COMBO, speed_ratio=ratio)
            case Function.COMBO:
                played = self.motion(command.argument, Motion.ATTACK, speed_ratio=ratio)
            case Function.MOB_SKILL:
                played = self.motion(Motion.SPECIAL + command.argument, Motion.ATTACK, speed_ratio=ratio)
            case Function.SKILL:
                grade, base = divmod(command.skill, self.settings.skills_per_grade)
                played = self.motion(Motion.SKILL + command.skill, Motion.SKILL + base, speed_ratio=ratio)
                played = replace(
                    played,
                    duration_ms=played.duration_ms * max(1, command.loops),
                    skill=command.skill,
                    grade=grade,
                    loops=command.loops,
                    moving=command.moving,
                )
            case Function.EMOTION:
                played = replace(self.motion(command.argument), partner=command.partner)
            case _:
                return None
        return replace(played, command=command)

    def motion(self, motion: int, *stand_ins: int, speed_ratio: float = 1.0) -> Played:
        found = (self.clips.find(each, self.traits.modes, self.random) for each in (motion, *stand_ins))
        clip = next(filter(None, found), None) or Clip(self.settings.generic_clip_ms / 1000)
        return Played(
            actor=self.actor,
            motion=motion,
            mode=self.traits.mode,
            clip=clip,
            duration_ms=clip.duration_s * 1000 / speed_ratio,
            speed_ratio=speed_ratio,
        )
