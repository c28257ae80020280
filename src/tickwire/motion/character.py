"""One character: its queue, its gates, and what it is doing."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from tickwire.fading import Fade
from tickwire.motion.actions import Repertoire
from tickwire.motion.clips import Clips, Motion
from tickwire.motion.commands import Command, Function
from tickwire.motion.events import Corrected, Played, Started
from tickwire.motion.geometry import Point, as_heading, as_point, is_clear
from tickwire.motion.pursuit import Trail, eased, goal_of
from tickwire.motion.scene import Scene
from tickwire.motion.settings import Traits
from tickwire.motion.timing import WRAP_MS, CommandQueue, since
from tickwire.motion.walking import Glide, Walk
from tickwire.schema import Vec2

_HALF_WRAP_MS = WRAP_MS // 2


class Gate(Enum):
    """Why a character's queue is held.

    DEAD lasts until revival, KNOCKED_DOWN until it has stood up, and the other two until their motion ends. A
    character's `end_motion()` and `has_model = False` open all but DEAD early.
    """

    DEAD = "dead"
    KNOCKED_DOWN = "knocked down"
    SKILL = "skill"
    EMOTION = "emotion"


@dataclass(frozen=True, slots=True, kw_only=True)
class Activity:
    """What a character is in the middle of, for a viewer who was not there when it began."""

    command: Command | None = None
    elapsed_ms: float = 0.0
    """How long the command's action, its velocity or the knock-down has been playing."""
    past_cm: float | None = None
    """How far a MOVE has walked on through its target."""
    overshoot_cm: float | None = None
    """How far it may, if that is not the settings' `overshoot_cm`."""
    knocked_down: bool = False
    """With `dead`, whether it is still falling."""
    dead: bool = False


class Character:
    """Made by `Stage.add`."""

    def __init__(self, actor: int, position: Iterable[float], heading: float, traits: Traits, scene: Scene) -> None:
        self.id = actor
        self.position = as_point("a character's position", position)
        """Where the rules have it. The game's own collisions may move it; a walk then aims again."""
        self.heading = as_heading("a character's heading", heading)
        self.queue = CommandQueue(scene.settings)
        self.processing = True
        """While this is False, only an EMOTION at the head of the queue passes."""
        self.serial = 0
        """That of the last correction."""
        self.dead = False
        self.playing: Played | None = None
        """The action, fall or death that is under way."""
        self.played_ms = 0.0
        """How far into `playing` it is."""
        self.steered = False
        """Whether the local player is moving it."""
        self._scene = scene
        self._time_ms = scene.now_ms
        """How far it has lived."""
        self._walk: Walk | Glide | None = None
        self._footing = self.position
        """Where it stood in the last frame."""
        self._astray = False
        """Whether news has moved `position` away from there, and the picture has yet to follow."""
        self._trail = Trail(scene)
        self._jumps = 0
        self._has_model = True
        self._fallen_ms = 0.0
        self._fade: Fade[Vec2] | None = None
        self._pushed_to: Point | None = None
        """While it stays there, the way that the fade takes is known to be open."""
        self.traits = traits

    def __repr__(self) -> str:
        return f"<Character {self.id} at ({self.position[0]:.0f}, {self.position[1]:.0f})>"

    @property
    def traits(self) -> Traits:
        return self._repertoire.traits

    @traits.setter
    def traits(self, traits: Traits) -> None:
        scene = self._scene
        clips = scene.models.get(traits.model) or Clips()
        self._repertoire = Repertoire(self.id, traits, clips, scene.settings, scene.random)
        self._pace = self._repertoire.pace()

    def change(self, **traits: Any) -> None:
        """Changes some of the traits, as in `change(speed=150, mounted=True)`. A walk under way follows."""
        self.traits = self.traits.changed(**traits)

    @property
    def has_model(self) -> bool:
        """Set it to False while there is nothing to animate: motions then end at once."""
        return self._has_model

    @has_model.setter
    def has_model(self, present: bool) -> None:
        self._has_model = present
        if not present:
            self.playing = None

    @property
    def pace_cm_s(self) -> float:
        return self._pace[0]

    @property
    def drawn_position(self) -> Point:
        """`position`, less the way that it has yet to catch up and the part of a correction that is not eased in."""
        place = self._footing if self._astray else self.position
        if (fade := self._fade) is None:
            return place
        if place is self._pushed_to:
            return place[0] + fade.offset[0], place[1] + fade.offset[1]
        return eased(self._scene, place, fade.offset)

    @property
    def motion(self) -> int:
        """The motion to draw now: `Motion.WAIT`, `WALK`, `RUN`, `DEAD`, or the one that is playing."""
        if self.playing:
            return self.playing.motion
        if self.dead:
            return Motion.DEAD
        return self._repertoire.gait if self._walk or self.steered or self._astray else Motion.WAIT

    @property
    def walking_to(self) -> Command | None:
        """The command whose action is stored until it arrives."""
        return self._walk.command if self._walk else None

    @property
    def skips_collisions(self) -> bool:
        """Whether the game should let it pass through other actors just now."""
        return self._walk is not None and self._walk.command.function != Function.EMOTION

    @property
    def idle(self) -> bool:
        """Whether it has nothing under way and nothing waiting."""
        return not (self._walk or self.playing or self.queue or self.steered or self._astray)

    @property
    def gate(self) -> Gate | None:
        if self.dead:
            return Gate.DEAD
        if self.playing is None:
            return None
        if self.playing.command is None:
            return Gate.KNOCKED_DOWN
        if self.playing.skill is not None:
            return None if self.playing.clip.cancellable else Gate.SKILL
        return Gate.EMOTION if self.playing.command.function == Function.EMOTION else None

    @property
    def activity(self) -> Activity:
        if isinstance(walk := self._walk, Glide):
            return Activity(command=walk.command, elapsed_ms=walk.elapsed_ms)
        if walk:
            rest = walk.remainder(self.position, walk.speed_cm_s(*self._pace))
            is_longer = rest.function == Function.MOVE and walk.overshoot_cm != self._scene.settings.overshoot_cm
            return Activity(command=rest, past_cm=walk.past_cm, overshoot_cm=walk.overshoot_cm if is_longer else None)
        if not self.playing:
            return Activity(dead=self.dead)
        if self.dead:
            return Activity(dead=True, knocked_down=True, elapsed_ms=self.played_ms)
        if self.playing.command:
            command = replace(self.playing.command, target=self.position, origin=None)
            return Activity(command=command, elapsed_ms=self.played_ms)
        return Activity(knocked_down=True, elapsed_ms=self._fallen_ms + self.played_ms)

    def take_up(self, activity: Activity, ago_ms: float = 0.0) -> None:
        """Starts in the middle of something that was so `ago_ms` ago. Only what is still playing is reported."""
        scene = self._scene
        events, scene.events = scene.events, deque(maxlen=0)
        try:
            self._resume(activity)
            self._pass(ago_ms)
        finally:
            scene.events = events
        self._catch_up()
        if self.playing:
            events.append(replace(self.playing, elapsed_ms=self.played_ms))

    def _resume(self, activity: Activity) -> None:
        if activity.dead:
            self.stop()
            self.dead = True
            if activity.knocked_down:
                self._play(self._repertoire.motion(Motion.DEAD), activity.elapsed_ms)
            else:
                self.played_ms = self._repertoire.motion(Motion.DEAD).duration_ms
        elif activity.knocked_down:
            self.knock_down(activity.elapsed_ms)
        elif activity.command:
            heading, command = self.heading, activity.command
            # However near its target a walk has come, it is still a walk.
            walks = not activity.elapsed_ms and command.target not in (None, self.position)
            self._begin(command, activity.elapsed_ms, walks)
            if isinstance(walk := self._walk, Walk):
                walk.overshoot_cm = activity.overshoot_cm or self._scene.settings.overshoot_cm
                if activity.past_cm is not None:
                    self.heading = walk.heading = heading
                    walk.past_cm = min(activity.past_cm, walk.overshoot_cm)

    def _retrace(self, walk: Command, time_ms: float) -> None:
        """Takes up the rest of a walk from where it was at an earlier time."""
        self._time_ms = time_ms
        self._begin(walk, 0.0, walks=True)

    def push(self, command: Command, now_ms: float) -> None:
        if oldest := self.queue.push(command, now_ms):
            self._scene.counts.overflowed += 1
            if self._may_start(oldest):
                self._start(oldest, self._time_ms)

    def _may_start(self, command: Command) -> bool:
        return self.gate is None and (self.processing or command.function == Function.EMOTION)

    def perform(self, command: Command, elapsed_ms: float = 0.0) -> None:
        """Begins a command now, past the queue and every gate but death."""
        self._begin(command, elapsed_ms, walks=False)

    def _begin(self, command: Command, elapsed_ms: float, walks: bool) -> None:
        if self.dead:
            return
        settings, former = self._scene.settings, self._walk
        self.stop()
        if command.origin is not None:
            self.position, self._astray = command.origin, True
            self._trail.add(command.origin, was_walked=command.origin != command.target)
        target = self.position if command.target is None else command.target
        if command.velocity is not None:
            self._walk = Glide(command, self.heading, settings)
        elif walks or command.walks_first(math.dist(self.position, target), settings):
            self._walk = Walk(command, self.position, self.heading, self.pace_cm_s, settings)
            if isinstance(former, Walk):
                self._walk.follow_on(former, self.position)
        else:
            self.position = target
            self._arrive(command, elapsed_ms)
            return
        self.heading = self._walk.heading
        self._pass(elapsed_ms)

    def stop(self) -> None:
        """Ends the walk, with its stored action, and whatever is playing."""
        self._walk = self.playing = None
        self.steered = False

    def end_motion(self) -> None:
        """Tells it that the animation ended before its clip said it would."""
        if self.playing:
            self._play_on(self.playing.duration_ms - self.played_ms)

    def die(self) -> None:
        if not self.dead:
            self.stop()
            self.dead = True
            self._play(self._repertoire.motion(Motion.DEAD))

    def revive(self) -> None:
        if self.dead:
            self.stop()
            self.dead = False

    def knock_down(self, elapsed_ms: float = 0.0) -> None:
        """It stops at once, falls and stands up again."""
        if not self.dead:
            self.stop()
            self._fallen_ms = 0.0
            self._play(self._repertoire.motion(Motion.KNOCK_DOWN), elapsed_ms)

    def correct(
        self, position: Iterable[float], serial: int | None = None, *, knock_down: bool | None = None, ease: bool = True
    ) -> bool:
        """Takes the authority's position, unless `serial` is no newer than the last. None counts as the next.

        `knock_down` overrules the distance and the terrain, for an authority that has already decided.

        If the character walks on while the correction is eased in, the drawn position stops at terrain.
        """
        scene, settings = self._scene, self._scene.settings
        old, new, drawn = self.position, as_point("a corrected position", position), self.drawn_position
        if serial is not None and serial <= self.serial:
            scene.counts.stale_corrections += 1
            return False
        is_open = ease and self._is_clear(old, new)
        eases = is_open and settings.ease_ms > 0
        self.serial = self.serial + 1 if serial is None else serial
        self.position, self._walk, self.steered = new, None, False
        rate = self._fade.rate if self._fade else None
        self._fade = Fade(Vec2(drawn) - new, settings.ease_ms / 1000, rate) if eases else None
        self._pushed_to = new if drawn == old and rate is None else None
        self._catch_up()
        self._jumps += not eases
        scene.events.append(Corrected(self.id, old, new, eases))
        if is_open and self.falls(math.dist(old, new)) if knock_down is None else knock_down:
            self.knock_down()
        return True

    def _is_clear(self, start: Point, end: Point) -> bool:
        """Whether something could have pushed it that way. With no terrain, nobody knows."""
        terrain = self._scene.is_blocked
        return terrain is not None and is_clear(start, end, terrain, self._scene.settings.probes if start != end else 1)

    def falls(self, distance_cm: float) -> bool:
        """Whether a correction of this length, over open ground, would knock it down."""
        in_skill = self.playing is not None and self.playing.skill is not None
        return distance_cm > self._scene.settings.knock_down_cm and not in_skill

    def teleport(self, position: Iterable[float], serial: int | None = None) -> None:
        """Jumps there, and forgets what it was doing and what was waiting: that was meant for the old place."""
        if self.correct(position, serial, knock_down=False, ease=False):
            self.queue.clear()
            self.stop()

    def _update(self, time_ms: float, elapsed_ms: float, is_local: bool) -> None:
        """One frame, of `elapsed_ms` on the screen, that takes its own time to `time_ms`."""
        passed_ms = time_ms - self._time_ms
        if not 0 <= passed_ms < _HALF_WRAP_MS:
            passed_ms = since(time_ms, self._time_ms)
        if self._walk and passed_ms > elapsed_ms * self._scene.settings.hurry + 1:
            self._astray = True
        if self.queue._entries:
            self._advance_to(time_ms)
        elif passed_ms >= 0:
            # The same, for the many that have nothing waiting.
            self._time_ms = time_ms
            if self._walk or self.playing:
                self._pass(passed_ms)
        if not self._astray:
            self._footing = self.position
        elif is_local:
            self._catch_up()
        else:
            self._pursue(elapsed_ms)
        if fade := self._fade:
            fade.advance(elapsed_ms / 1000)
            self._fade = None if fade.done else fade

    def _pursue(self, elapsed_ms: float) -> None:
        settings, walk = self._scene.settings, self._walk
        speed_cm_s = walk.speed_cm_s(*self._pace) if walk else self.pace_cm_s
        # One that is slowed or rooted must still get to where that happened.
        able_cm_s = max(speed_cm_s, self.pace_cm_s, settings.walk_cm_s)
        walked_cm, most_cm = speed_cm_s * elapsed_ms / 1000, able_cm_s * settings.hurry * elapsed_ms / 1000
        step = None
        if math.dist(self._footing, self.position) <= able_cm_s * (settings.leap_ms + elapsed_ms) / 1000:
            goal = goal_of(self._footing, self.position, walk, walked_cm)
            step = self._trail.step(self._footing, goal, self.position, most_cm)
        if step is None:
            self._scene.events.append(Corrected(self.id, self._footing, self.position, eased=False))
            self._jumps += 1
        if step is None or step == self.position:
            self._catch_up()
        else:
            self._footing = step

    def _catch_up(self) -> None:
        self._footing, self._astray = self.position, False
        self._trail.clear()

    def _advance_to(self, time_ms: float) -> None:
        """Lives through the time until then, if it has not yet. Each command starts at its own moment within it."""
        left_ms = since(time_ms, self._time_ms)
        if left_ms < 0:
            return
        self._time_ms = time_ms
        while (overdue_ms := self.queue.overdue_ms(time_ms)) is not None:
            if overdue_ms < left_ms:
                self._pass(left_ms - overdue_ms)
                left_ms = overdue_ms
            if self._may_start(self.queue.head):
                self._start(self.queue.pop(), time_ms - left_ms, overdue_ms - left_ms)
            elif self._scene.settings.discard_gated:
                self.queue.pop()
                self._scene.counts.discarded += 1
            elif self.playing and (held_ms := self.playing.duration_ms - self.played_ms) <= left_ms:
                self._pass(held_ms)
                left_ms -= held_ms
            else:
                break
        self._pass(left_ms)

    def _start(self, command: Command, time_ms: float, late_ms: float = 0.0) -> None:
        if self._scene.prepare:
            command = self._scene.prepare(command)
        self._scene.events.append(Started(self.id, command, time_ms))
        # A player has run on meanwhile. An action plays whole, or a late one could skip its gate.
        self.perform(command, 0.0 if command.velocity is None else late_ms)

    def _pass(self, elapsed_ms: float) -> None:
        if walk := self._walk:
            self.position, spare_ms = walk.advance(self.position, walk.speed_cm_s(*self._pace), elapsed_ms)
            self.heading = walk.heading
            if spare_ms is None:
                return
            self._walk = None
            self._arrive(walk.command)
            elapsed_ms = spare_ms
        self._play_on(elapsed_ms)

    def _arrive(self, command: Command, elapsed_ms: float = 0.0) -> None:
        if command.heading is not None:
            self.heading = command.heading
        if action := self._repertoire.action(command):
            self._play(action, elapsed_ms)

    def _play(self, played: Played, elapsed_ms: float = 0.0) -> None:
        self._scene.events.append(played)
        if self._has_model:
            self.playing, self.played_ms = played, 0.0
            self._play_on(elapsed_ms)

    def _play_on(self, elapsed_ms: float) -> None:
        while playing := self.playing:
            left_ms = playing.duration_ms - self.played_ms
            if elapsed_ms < left_ms:
                self.played_ms += elapsed_ms
                return
            elapsed_ms -= left_ms
            self.playing, self.played_ms = None, playing.duration_ms
            if playing.command is None and playing.motion == Motion.KNOCK_DOWN:
                self._fallen_ms = playing.duration_ms
                self._play(self._repertoire.motion(Motion.STAND_UP))
