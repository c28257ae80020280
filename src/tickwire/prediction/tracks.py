"""Which actors a client predicts. A track is *active* while it does, and its actor's predicted parts are then held."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tickwire.prediction.controller import Controller
from tickwire.prediction.drawing import Drawing
from tickwire.prediction.picture import Picture
from tickwire.prediction.presses import Presses
from tickwire.prediction.stepper import Stepper
from tickwire.prediction.track import Plan, Track
from tickwire.replication import Replica
from tickwire.world import Actor
from tickwire.world.storage import layout


class Tracks:
    def __init__(
        self, replica: Replica, picture: Picture, stepper: Stepper, controller: Callable[[int], Controller], depth: int
    ) -> None:
        self._replica, self._store, self._picture, self._stepper = replica, replica.store, picture, stepper
        self._controller, self._depth = controller, depth
        self.all: dict[Actor, Track] = picture.smoothing.tracks
        """Those that are predicted, and every local pawn."""
        self.news: dict[Track, None] = {}
        """Those with a version from the server that has not been compared yet."""
        self.enabled = True
        self.on_stop: list[Callable[[Track], None]] = []
        self.on_shown: list[Callable[[Track], None]] = []
        """For the state with which a track first is in the picture, and that with which it leaves it."""
        self.on_ended_early: Callable[[Track], None] = lambda track: None
        """For a predicted spawn that was despawned again before the server's came, which is not predicted here."""
        self.has_own_step = False
        """Whether an actor of a local player's has a `step` that is predicted."""
        self._plans: dict[int, Plan] = {}
        self._is_arranged = True

    def active(self) -> list[Track]:
        """It also brings the stepper up to date, so it is not for the middle of a run."""
        if not self._is_arranged:
            self._stepper.arrange([track for track in self.all.values() if track.is_active])
            self._is_arranged = True
            stepping = [track.actor for track in self._stepper.tracks if track.handle.spec.has_step]
            self.has_own_step = any(self._store.local_of(actor) is not None for actor in stepping)
        return self._stepper.tracks

    def add(self, actor: Actor) -> Track:
        table = self._store.table_for(actor)
        if table.number not in self._plans:
            self._plans[table.number] = Plan(table, actor.__spec__, self._depth)
        track = self.all[actor] = Track(actor.__handle__, self._plans[table.number], self)
        track.drawing = Drawing(track, self._picture.smoothing.fade_s)
        return track

    def consider(self, actor: Actor, is_new: bool = False) -> None:
        """Start, keep or stop predicting an actor, as the server's newest version says."""
        handle, exact, track = actor.__handle__, actor.__spec__.layout.exact, self.all.get(actor)
        if exact is None and track is None:
            return
        words = self._store.table_for(actor).history.newest(handle.place)[1][exact.first :] if exact else [0]
        predictors, local = words[layout.EXACT_PREDICTORS], self._store.local_of(actor)
        is_pawn = actor.__spec__.controls is not None and handle.link & layout.POSSESSED != 0
        is_wanted = predictors == layout.BY_EVERYONE or (predictors == layout.BY_OWNER and local is not None)
        is_wanted &= self.enabled and bool(actor.__spec__.layout.predicted)
        is_own_pawn = is_pawn and local is not None
        if exact is not None and words[layout.EXACT_INPUT] == layout.LAST_VERSION:
            if track is not None:
                track.is_concluded = True
                self.news.pop(track, None)
            return
        if track is not None and track.is_active and not is_wanted:
            self._deactivate(track, is_new)
        if exact is None or not (is_wanted or is_own_pawn):
            if track is not None:
                self._store.hold(handle, handle.held & ~(exact.bit if exact else 0))
                self.forget(actor)
            return
        track = track or self.add(actor)
        self._store.hold(handle, handle.held | exact.bit)  # That changes no field, and has every update reported.
        controller = self._controller(local) if is_own_pawn and local is not None else None
        if (track.is_pawn, track.controller) != (is_pawn, controller) or handle.seed != words[layout.EXACT_SEED]:
            track.is_pawn, track.controller, self._is_arranged = is_pawn, controller, False
            if is_pawn and track.forwarded is None and (controls := actor.__spec__.controls) is not None:
                track.forwarded = Presses(controls).neutral  # It may run before its news is heard, or end first.
        if controller is not None:
            controller.confirmed_tick = max(controller.confirmed_tick, words[layout.EXACT_INPUT])
        if is_wanted:
            if not track.is_active:
                if not is_new:
                    self._picture.smoothing.leave_timeline(actor)
                self.activate(track)
                track.begin(self._store.tick)
            handle.seed, self.news[track] = words[layout.EXACT_SEED], None

    def reconsider(self) -> None:
        for actor in [actor for actor in self._replica.population.known.values() if actor.__spec__.layout.exact]:
            self.consider(actor)

    def activate(self, track: Track) -> None:
        track.is_active, self._is_arranged = True, False
        self._store.hold(track.handle, track.handle.held | track.handle.spec.layout.predicted_mask)
        if track.actor not in self._replica.publisher.shown_ahead:
            self._show(track)

    def _show(self, track: Track) -> None:
        for callback in self.on_shown:
            callback(track)

    def _deactivate(self, track: Track, is_new: bool) -> None:
        """Show the server's state again."""
        actor, mask = track.actor, track.handle.spec.layout.predicted_mask
        self._picture.smoothing.leave_timeline(actor)
        for callback in self.on_stop:
            callback(track)
        track.is_active, track.handle.seed, self._is_arranged = False, 0, False
        self.news.pop(track, None)
        self._store.hold(track.handle, track.handle.held & ~mask)
        if not actor.alive:
            if is_new:
                self.on_ended_early(track)
                return
            self.put_back(actor)
        self.show_servers(actor, mask)
        self.tell(track)

    def conclude(self, actor: Actor, ended: bool) -> None:
        """If it has ended, it is left as the server left it. If it only goes away, it does so where it was drawn."""
        track = self.all.get(actor)
        if track is not None and track.is_active and actor.alive:
            layout, stays_put = track.handle.spec.layout, not (ended or track.is_concluded)
            self.show_servers(actor, layout.predicted_mask & ~sum(part.bit for part in layout.smooth if stays_put))
            if track.is_concluded:
                self._show(track)
            elif stays_put:
                self._picture.smoothing.leftovers.put_back(actor)
        self.forget(actor)

    def forget(self, actor: Actor) -> None:
        if (track := self.all.pop(actor, None)) is not None:
            track.drawing = None  # Or only the collector could free the two.
            self.news.pop(track, None)
            track.is_active, self._is_arranged = False, False

    def rearrange(self) -> None:
        self._is_arranged = False

    def confirmed(self, actor: Actor, name: str) -> Any:
        value, part = getattr(actor, name), actor.__spec__.layout.by_name.get(name)
        if part is None or part.field is None or not actor.__handle__.held & part.bit or actor.__handle__.place < 0:
            return value
        if actor.id < 0:
            return None
        if part.object >= 0:
            return self._replica.publisher.built(actor, part) if actor.id in self._replica.population.known else value
        words = self._store.table_for(actor).history.newest(actor.__handle__.place)[1]
        return actor.__spec__.layout.from_words(part, part.field.kind, words[part.first : part.first + part.size])

    def show_servers(self, actor: Actor, parts: int) -> None:
        publisher, table = self._replica.publisher, self._store.table_for(actor)
        publisher.mirrors[table.number].restore(actor.__handle__, parts)
        for part in actor.__spec__.layout.object_parts:
            if parts & part.bit:
                accessor: Any = actor.__spec__.accessors[part.number - 1]
                accessor.overwrite(actor.__handle__, publisher.built(actor, part))

    # A predicted despawn takes an actor's row, and a replay may give it back.

    def take_out(self, actor: Actor) -> None:
        parent_id = actor.__handle__.parent_id
        self._store.withdraw(actor)
        actor.__handle__.parent_id = parent_id

    def put_back(self, actor: Actor) -> None:
        handle = actor.__handle__
        parent_id, handle.parent_id = handle.parent_id, 0
        self._store.present(actor)
        self._store.set_link(actor, handle.link, parent_id)
        if handle.id > 0:  # Updates came while it had no row.
            self.show_servers(actor, ~handle.held)

    def tell(self, track: Track) -> None:
        """Let the game know if an actor has come or gone, which a replay may have undone and done again."""
        if track.is_announced == track.actor.alive:
            return
        track.is_announced, smoothing = track.actor.alive, self._picture.smoothing
        if track.is_announced:
            self._picture.arrive(track.handle)
            self._replica.population.announce(track.actor)
        else:
            self._show(track)
            self._picture.leave_after(track.handle, smoothing.finish(track))
            self._picture.when_drawn(track.handle, 0, smoothing.closer(track.actor))
            self._replica.population.foretell_farewell(track.actor, track.ended_at >= 0)
