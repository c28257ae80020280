"""Actors that predicted code has spawned, until the server's arrive. Such an actor has an id below 0."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from tickwire.prediction.lateness import Lateness
from tickwire.prediction.stepper import NEVER, Stepper
from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.replication import Replica
from tickwire.world import Actor, Origin, Player, Relevancy
from tickwire.world.net import option
from tickwire.world.predicted_call import SIMULATE
from tickwire.world.predictors import predictors_of, seed_of
from tickwire.world.storage.layout import BY_EVERYONE, BY_OWNER, OWNER_SHIFT


def _inherits(spawner: Track, track: Track) -> bool:
    """A player's input goes to their new pawn, which then spawns what the old one was predicted to."""
    former = track.spawner
    if former is None or former.is_active:
        return former is spawner
    return spawner.controller is not None and spawner.controller is former.controller


class Spawns:
    def __init__(self, replica: Replica, tracks: Tracks, stepper: Stepper) -> None:
        self._known, self._store = replica.population.known, replica.store
        self._tracks, self._stepper = tracks, stepper
        self.waiting: dict[Track, None] = {}
        """Oldest first."""
        self.matched = self.withdrawn = 0
        self.lateness = Lateness(replica.store.catalog.tick_rate)
        self._claimed: dict[Track, Track | None] = {}
        """Those that the server has sent since the last correction, with their spawners."""
        self._uprooted: set[Track] = set()
        """Those whose spawner has teleported while they waited."""
        self._undone: list[Track] = []
        """In a replay: those that exist only if it spawns them again."""
        self._ids = itertools.count(-1, -1)
        tracks.on_stop.append(self._disown)

    def spawn(self, actor: Actor, owner: Player | None) -> Actor:
        """Where the spawn is left to the server, the result stays outside the world."""
        store, handle, call = self._store, actor.__handle__, self._store.call
        spawner = self._tracks.all.get(call.actor) if call.actor else None
        if spawner is None or not spawner.handle.seed:
            return actor
        handle.link = 0 if owner is None else owner.id << OWNER_SHIFT
        predictors = predictors_of(handle, True)
        legacy = call.legacy(store.table_for(actor).number) if handle.spec.layout.predicted else 0
        if spawner.spawner is not None and spawner.born == call.tick:  # As the server's `Origins` has it.
            spawner = spawner.spawner
        if call.tick <= max(spawner.base, spawner.claimed) or not self._is_worthwhile(actor, predictors, spawner):
            return actor
        track = self._again(actor, spawner) or self._anew(actor)
        track.spawner, track.site, track.handle.seed = spawner, call.site(), seed_of(handle, predictors, legacy)
        self._stepper.give_birth(track, call.tick)
        if track.actor is actor:
            self._tracks.tell(track)
        return track.actor  # type: ignore[no-any-return]

    def _is_worthwhile(self, actor: Actor, predictors: int, spawner: Track) -> bool:
        spec, is_own = actor.__spec__, self._store.local_of(actor) is not None
        if option(actor.__handle__, "predicted_by") == "nobody":
            return False
        if spawner.controller is not None and self._store.call.phase == SIMULATE:
            return True
        if not is_own and (spec.settings.relevant_to is not Relevancy.EVERYONE or spec.has_filter):
            return False
        if predictors == BY_EVERYONE or (predictors == BY_OWNER and is_own):
            return True
        # Another player's controls are only a guess, and what moves would wait for its picture to catch up.
        return not (spawner.is_pawn and spawner.controller is None) and not (spec.has_step and spec.layout.smooth)

    def _anew(self, actor: Actor) -> Track:
        actor.__handle__.id = next(self._ids)
        self._store.present(actor)
        track = self._tracks.add(actor)
        track.is_announced, self.waiting[track] = False, None
        self._tracks.activate(track)
        self._stepper.add(track)
        return track

    def _again(self, actor: Actor, spawner: Track) -> Track | None:
        """In a replay, the game gets the object that it got before."""
        tick, site = self._store.call.tick, self._store.call.site()
        alike = [each for each in self._undone if _inherits(spawner, each) and type(each.actor) is type(actor)]
        track = min(alike, key=lambda each: (each.site != site, abs(each.born - tick)), default=None)
        if track is not None:
            self._undone.remove(track)
            if track.spawner is not spawner:
                self._uprooted.add(track)
            track.handle.link = actor.__handle__.link
            self._tracks.put_back(track.actor)
            for accessor in actor.__spec__.accessors:
                accessor.overwrite(track.handle, accessor.kind.check(getattr(actor, accessor.field.name)))
        return track

    def _is_orphan(self, track: Track) -> bool:
        """Whether the server has despawned its spawner, before getting as far as this spawn."""
        spawner = track.spawner
        if spawner is None or spawner.is_active or spawner.actor.id < 0:
            return False
        return track.born > spawner.base and self._known.get(spawner.actor.id) is not spawner.actor

    def undo(self, since: int) -> None:
        """Before a replay of the ticks after `since`."""
        for track in self.waiting:
            spawner = track.spawner
            is_open = spawner is not None and track.born > max(since, spawner.base, spawner.claimed)
            if is_open and spawner is not None and (spawner.is_active or self._is_orphan(track)):
                self._undone.append(track)
                track.start = NEVER
                self._tracks.take_out(track.actor)
            else:  # Nothing spawns it again, so it comes back as it first was.
                track.base = max(track.base, track.born)

    def drop_undone(self) -> None:
        """After that replay."""
        undone, self._undone = self._undone, []
        for track in undone:
            self.withdraw(track)

    def claim(self, cls: type[Actor], origin: Origin) -> Actor | None:
        actor = self._known.get(origin.spawner_id)
        if actor in self._tracks.all:
            spawner = self._tracks.all[actor]
            spawner.claimed = max(spawner.claimed, origin.tick - self.lateness.of(actor))
        fitting = [
            track
            for track in self.waiting
            if track.spawner is not None
            and (track.spawner.actor, type(track.actor)) == (actor, cls)
            and track.born <= origin.tick
            and origin.site in (0, track.site)
        ]
        # An input that came late makes the server's spawn late.
        track = min(fitting, key=lambda track: track.born + self.lateness.of(actor) != origin.tick, default=None)
        if track is None:
            return None
        del self.waiting[track]
        self._claimed[track], track.spawner = track.spawner, None
        self.lateness.add(track, origin.tick - track.born, self._store.tick)
        self.matched += 1
        self._tracks.rearrange()
        return track.actor  # type: ignore[no-any-return]

    def uprooted(self, teleported: list[Actor]) -> list[Actor]:
        """After a correction: those that it may have moved to the other side of their spawner's teleport."""
        if not (teleported or self._uprooted or self._claimed):
            return []
        spawners, self._claimed = self._claimed | {track: track.spawner for track in self.waiting}, {}
        for track, spawner in spawners.items():
            if spawner is not None and (spawner.actor in teleported or spawner in self._uprooted):
                self._uprooted.add(track)
        actors = [track.actor for track in self._uprooted]
        self._uprooted.intersection_update(self.waiting)
        return actors

    def _disown(self, spawner: Track) -> None:
        """It is no longer predicted here, so the server will not say which of its later spawns is which."""
        for track in [each for each in self.waiting if each.spawner is spawner and each.born > spawner.made_at()]:
            self.withdraw(track)

    def settle(self, tick: int) -> None:
        """The server would have sent by now what it spawned up to this tick."""
        for track in [track for track in self.waiting if track.born <= tick]:
            self.withdraw(track)

    def end_all(self, tick: int) -> None:
        """The map has changed. They go on waiting, or the server's, if still on its way, would begin a second life."""
        for track in self.waiting:
            if track.actor.alive:
                track.record_end(tick)
                self._tracks.take_out(track.actor)
            track.begin(tick)
            self._tracks.tell(track)

    def heed(self, is_answered: Callable[[Track | None, int], bool]) -> None:
        """Withdraw those of whose spawner and tick the server has had its say."""
        for track in [
            track for track in self.waiting if self._is_orphan(track) or is_answered(track.spawner, track.born)
        ]:
            self.withdraw(track)

    def withdraw(self, track: Track) -> None:
        del self.waiting[track]
        self.withdrawn += 1
        self._store.withdraw(track.actor)
        track.ended_at = -1
        self._tracks.tell(track)
        self._tracks.forget(track.actor)
        self._store.picture.depart(track.handle, track.plan.table, 0)
