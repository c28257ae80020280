"""Runs predicted code ahead of the server, and runs it again from where the server disagrees."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from tickwire.prediction import drawing
from tickwire.prediction.controller import Controller
from tickwire.prediction.pauses import Pauses
from tickwire.prediction.presses import Presses
from tickwire.prediction.removals import LATE_TICKS, Removals
from tickwire.prediction.settings import Settings
from tickwire.prediction.silence import Settled
from tickwire.prediction.spawns import Spawns
from tickwire.prediction.stepper import NEVER, Stepper
from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.replication import Replica
from tickwire.schema import Input
from tickwire.world import Actor
from tickwire.world.spec import CONTROLS
from tickwire.world.storage import layout
from tickwire.world.storage.layout import Part, interval_of

MAX_REPLAY_S = 2.0


class Verdict(NamedTuple):
    """How a prediction compared with the server's word."""

    track: Track
    tick: int
    errors: int
    """The parts that differed; or 1 if the track must start afresh there, for another reason."""


class Predictor:
    def __init__(
        self,
        replica: Replica,
        tracks: Tracks,
        removals: Removals,
        stepper: Stepper,
        presses: dict[type[Input], Presses],
        depth: int,
        settings: Settings,
        tick_s: float,
    ) -> None:
        self._store, self._publisher, self._presses = replica.store, replica.publisher, presses
        self._tracks, self._stepper, self._depth = tracks, stepper, depth
        self.spawns, self.removals, self.returns = Spawns(replica, tracks, stepper), removals, removals.returns
        self._replica, self._stall_ticks = replica, settings.stall_ticks(tick_s)
        self.pauses = Pauses(tracks, self.spawns, removals, settings, tick_s)
        self.tick = 0
        self.ticks = self.corrections = self.replayed_ticks = 0
        """Only a disagreement about a local player's own pawn counts as a correction."""
        self.is_in_doubt = False
        """Whether something that was predicted waits to be confirmed, which the server may do by silence."""
        self._has_ended_at_rest = False
        self.on_verdicts: Callable[[list[Verdict]], None] = lambda verdicts: None

    @property
    def has_question(self) -> bool:
        """Whether a spawn or a despawn has been predicted, of which the server may have nothing to say."""
        return bool(self.spawns.waiting or self.removals.ticks or self._has_ended_at_rest) and not self.pauses.is_on

    def skip_to(self, tick: int) -> None:
        self.tick = self._store.tick = tick
        for track in self._tracks.active():
            if track.actor.alive or tick != track.last + 1:
                track.begin(tick)
            else:  # It may still be drawn, where it ended.
                track.record(tick)

    def advance(self) -> None:
        self.ticks += 1
        if self.pauses.is_on:
            self.skip_to(self.tick + 1)
            return
        self.tick += 1
        self._tracks.active()
        self._stepper.run(self.tick, self.tick)
        self.announce()

    def despawn(self, actor: Actor) -> None:
        track = self._tracks.all.get(actor)
        if not actor.alive or actor.__handle__.store is not self._store:
            return
        for child in actor.net.children:
            self.despawn(child)
        if self._store.access.rewind is not None:
            self._store.access.rewind.release(actor.__handle__)
        if track is not None and track.is_active:
            track.record_end(self._store.tick)
            self._tracks.take_out(actor)
        else:
            self.removals.add(actor)

    def settle(self, tick: int) -> None:
        """Take back the spawns and despawns up to this tick that the server has not confirmed."""
        self.spawns.settle(tick)
        self.removals.settle(tick)

    def announce(self) -> None:
        """Tell the game what has come or gone. It is due after a replay too, once the jump has been hidden."""
        self._tracks.active()
        tracks = self._stepper.unannounced()
        for track in tracks:
            if track.base < track.ended_at:  # The server has not seen it outlive its end.
                self.returns.doubt(track.actor)
        if self.returns.doubted:
            self.returns.review()
        for track in tracks:
            if track.actor not in self.returns.doubted:
                self._tracks.tell(track)
        self.removals.announce()

    def forwarded(self, actor: Actor) -> Input:
        """Another player's controls as they were last told, for the ticks after that."""
        assert actor.__spec__.controls is not None
        presses, controls = self._presses[actor.__spec__.controls], getattr(actor, CONTROLS, None)
        return presses.neutral if controls is None else presses.released(controls)

    def follow_pause(self, controllers: Collection[Controller]) -> None:
        """In a pause, predicted actors stand where the server has them."""
        if self.pauses.follow(self._store.beat, self.tick, controllers):
            self._tracks.news |= {t: None for t in self._tracks.active() if t.handle.id > 0 and not t.is_concluded}

    def heed_answer(self) -> None:
        """Take back the spawns and despawns that the server would have told of by now. After `correct`."""
        if (self.spawns.waiting or self.removals.ticks) and not self.pauses.is_on:
            self.spawns.heed(self._is_answered)
            self.removals.heed(self._is_answered)

    def _is_answered(self, maker: Track | None, tick: int) -> bool:
        """The same code may run a little later on the server, unless it is a local pawn's whose state is confirmed."""
        answered = self._replica.complete_tick - self.spawns.lateness.of(None if maker is None else maker.actor)
        is_confirmed = maker is not None and maker.controller is not None and tick <= maker.base <= answered
        return is_confirmed or tick <= answered - LATE_TICKS - self._stall_ticks

    def correct(self, settled: Settled | None) -> bool:
        """Take in what the server has said, and with `settled` what it has not. Return whether that took a replay."""
        if self.pauses.is_on and not self._store.is_paused:
            return False  # What is drawn would go back, only to come forward again in a tick or two.
        news, self._tracks.news = self._tracks.news, {}
        if self.pauses.is_on:
            news = {track: None for track in news if track.actor.alive or track.ended_at <= self.pauses.last_run}
        self.spawns.lateness.prune()
        verdicts = [self._hear(track) for track in news]
        if settled is not None and self.pauses.is_on:
            self.settle(min(settled.spawns, self.pauses.last_run))
        elif settled is not None:
            verdicts += self._hear_silence(settled, news)
        self.on_verdicts(verdicts)
        wrong = [verdict for verdict in verdicts if verdict.errors]
        if not wrong:
            return False
        drawing.remember(self._tracks.active())
        for track, tick, errors in wrong:
            # A state can overtake the despawn of what somebody else took first.
            if self.removals.ticks and not self.pauses.is_on and tick <= self._replica.complete_tick:
                self.removals.doubt(track, tick, errors)
            track.accept(tick)
        since = min(verdict.tick for verdict in wrong)
        self.replayed_ticks += self.tick - since
        self.replay(since)
        return True

    def _hear(self, track: Track) -> Verdict:
        self.spawns.lateness.ease(track, self.tick, self.pauses.is_on)
        plan, tick = track.plan, self._tick_of(track)
        if plan.objects:
            track.truth = [self._publisher.built(track.actor, part) for part, _ in plan.objects]
        if plan.private:
            is_own = self._store.local_of(track.actor) is not None
            track.guessed = 0 if is_own else sum(p.bit for p in plan.private if self._is_hidden(track, p))
        errors: int = track.errors(tick)
        if track.controller is not None:
            self.corrections += errors != 0 and track.first <= tick and track.first < track.last
        elif track.is_pawn and (controls := self.forwarded(track.actor)) != track.forwarded:
            track.forwarded, errors = controls, errors or 1  # They have changed, although the state has not yet.
        if not errors:
            track.base = tick
        return Verdict(track, tick, errors)

    def _is_hidden(self, track: Track, part: Part) -> bool:
        """A field that is not sent reads as its default."""
        assert part.field is not None
        return bool(self._tracks.confirmed(track.actor, part.name) == part.field.default())

    def _tick_of(self, track: Track) -> int:
        """The tick of this client's count that the server's newest version belongs to."""
        handle, made_at = track.handle, track.made_at()
        tick: int = track.plan.table.history.held_until(handle.place)
        if tick < made_at + interval_of(handle.link):  # It may have changed since, with its next update not yet due.
            tick = made_at
        stamp: int = track.servers_word(handle.spec.layout.exact.first + layout.EXACT_INPUT)
        if self.pauses.is_on:
            return self.tick
        if handle.spec.controls is None:
            return self._within_reach(tick, stamp + self.spawns.lateness.of(track.actor))
        is_stamped = self._stall_ticks and track.is_pawn and stamp >= tick - 2 * self._stall_ticks
        return self._within_reach(stamp if is_stamped else tick)

    def _within_reach(self, tick: int, behind: int = 0) -> int:
        # Nothing moved in a pause, so a state from before its end is that of its last tick.
        tick = max(tick, self._store.beat.network_tick - 1) - behind
        return min(max(tick, self.tick - self._depth, 0), self.tick)

    def _hear_silence(self, settled: Settled, news: dict[Track, None]) -> list[Verdict]:
        """A local pawn's inputs always get an answer. Of any other actor, the server says only what changes."""
        self.settle(settled.spawns)
        self.is_in_doubt, verdicts = bool(self.spawns.waiting or self.removals.ticks), []
        self._has_ended_at_rest = False
        for track in self._tracks.active():
            handle = track.handle
            if track.controller is not None or handle.id < 0 or track in news or track.base >= settled.heard:
                continue
            if track.is_concluded:
                continue
            interval, history = interval_of(handle.link), track.plan.table.history
            # One that is drawn moving gets a mark when it comes to rest. Without that, its updates are only late.
            rests = not handle.spec.layout.smooth or history.held_until(handle.place) >= track.made_at() + interval
            late = self.spawns.lateness.of(track.actor)
            tick = (settled.resting if rests else settled.moving) - interval + 1 - late
            if rests and handle.table is None:  # A despawn would come on the stream, for which there is an answer.
                self._has_ended_at_rest = self.is_in_doubt = True
                if self._is_answered(None, track.ended_at + late):
                    tick = max(tick, track.ended_at)
            if tick > track.base and tick == self._within_reach(tick):
                if errors := track.errors(tick):
                    verdicts.append(Verdict(track, tick, errors))
                else:
                    track.base = tick
            self.is_in_doubt |= rests and track.errors(min(settled.heard, self.tick)) != 0
        return verdicts

    def replay(self, since: int) -> None:
        """Everything that is predicted goes back together, since one actor may act on another."""
        self._tracks.active()
        if self.spawns.waiting or self.removals.ticks:
            self.spawns.undo(since)
            self.removals.undo(since)
        self._store.replaying = True
        try:
            self._stepper.go_back(since)
            self._stepper.run(since + 1, self.tick)
        finally:
            self._store.replaying, self._store.tick = False, self.tick
            if self.spawns.waiting:
                self.spawns.drop_undone()

    def enable(self, enabled: bool) -> None:
        self._tracks.enabled = enabled
        if not enabled:
            self.settle(self.tick)
        self._tracks.reconsider()

    def restart(self) -> None:
        """The server's clock went back, and its actors are gone."""
        self.settle(NEVER)
        self.pauses.restart()
        self.skip_to(0)
