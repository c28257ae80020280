"""Fills a new server's world from a save."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tickwire.replication import Replication
from tickwire.saves.class_variables import restore_variables
from tickwire.saves.format import Column, Save, SavedClass, SavedPlayer, SaveError
from tickwire.saves.migration import Reading, Saved
from tickwire.saves.names import Names, games_of
from tickwire.saves.reader import Reader, shell
from tickwire.schema import Quat, Vec2, Vec3, When
from tickwire.schema.numbers import EnumKind
from tickwire.schema.records import renamed
from tickwire.session import ServerSession
from tickwire.session.absentees import Absentee, HashedIdentity
from tickwire.world import Actor, Timer
from tickwire.world.net import change
from tickwire.world.timers import Call

_VECTORS: dict[str, Any] = {"vec2": Vec2, "vec3": Vec3, "quat": Quat}
_OPTIONS = "update_rate", "priority", "dormant", "physics", "room", "predicted_by"


class Restoration:
    def __init__(self, data: object, game: type) -> None:
        """It reads and checks the save, before there is a server."""
        self.save = save = Save.decode(data)
        # A game may be saved by its server-only subclass, and restored without it, or the other way round.
        if {save.game, *save.bases}.isdisjoint(games_of(game)):
            raise SaveError(f"the save is of the game {save.game:.80}, and this is {game.__name__}")

    def prepare(self, session: ServerSession, migrate: Callable[[Saved], None]) -> Callable[[], None]:
        """Before the session has halves. Return what fills the world once it has."""
        session.tick = self.save.tick
        return lambda: self._restore(session, migrate)

    def _restore(self, session: ServerSession, migrate: Callable[[Saved], None]) -> None:
        self._session, self._replication = session, session.service(Replication)
        self._store = store = self._replication.store
        self._names = Names(store.catalog, type(store.rules))
        reading = Reading(migrate)
        self._migrate = reading.migrate
        self._reader = Reader(store, self._names, self.save.shared, self._migrate)
        with reading.blaming_the_save():
            states = self._apply()
        halves = session.halves.by_name()
        if unknown := states.keys() - halves.keys():
            raise SaveError(f"the save holds the state of the service {min(unknown)}, which the game no longer has")
        for name, half in halves.items():
            half.restore(states.get(name))

    def _apply(self) -> dict[str, Any]:
        save, store, reader = self.save, self._store, self._reader
        store.last_id = save.last_actor_id
        store.clock.restore(save.world_tick, save.paused)
        self._session.seating.last_id, self._session.seating.absentees.salt = save.last_player_id, save.salt
        for saved in save.players:
            self._add_player(saved)
        reader.timers = [Timer(store.timers) for _ in save.timers]
        self._add_actors()
        for saved in save.players:
            self._finish_player(saved)
        for timer, (ticks, callback) in zip(reader.timers, save.timers, strict=True):
            ticks = max(math.ceil(ticks * store.catalog.tick_rate / save.tick_rate - 1e-9), 1)
            store.timers.add(save.world_tick + ticks, _call_of(reader.exact("a timer", callback)), timer)
        store.random = reader.value(save.random)
        reader.attributes(store.rules, type(store.rules).__name__, save.game_attributes)
        reader.attributes(store.world, "world", save.world_attributes)
        restore_variables(save.class_variables, self._names, reader, self._migrate)
        return {name: reader.exact(f"the service {name}", state) for name, state in save.services.items()}

    def _add_player(self, saved: SavedPlayer) -> None:
        if not 0 < saved.id <= self.save.last_player_id or saved.id in self._store.players:
            raise ValueError(f"it has the player {saved.id} twice, or too soon")
        player = self._replication.enrol(saved.id, saved.name)
        player.__handle__.is_idle = True  # Or owning something would give them a pawn.
        self._store.set_connected(player.__handle__, False)
        identity = None if saved.identity is None else HashedIdentity(self.save.salt, saved.identity)
        map_serial = self._session.seating.map_serial if saved.has_joined else -1
        waiting = Absentee(saved.id, saved.login_name, identity, saved.is_vouched_for, saved.ticket, map_serial, player)
        self._session.seating.absentees.add(waiting)

    def _add_actors(self) -> None:
        reader, store = self._reader, self._store
        rows: dict[int, tuple[SavedClass, int, int, int]] = {}
        """By id: an actor's class, row, owner and parent."""
        for saved in self.save.classes:
            cls = self._names.actors.get(saved.name)
            columns = (_integers(words) for words in (saved.ids, saved.owners, saved.parents))
            for row, (id, owner, parent) in enumerate(zip(*columns, strict=True)):
                if not 0 < id <= store.last_id or id in rows:
                    raise ValueError(f"it has the actor {id} twice, or too soon")
                rows[id] = saved, row, owner, parent
                if cls is not None:
                    reader.actors[id] = shell(cls)
        dropped = set()
        for saved in self.save.classes:
            ids = _integers(saved.ids)
            values = {name: self._values(column, len(ids)) for name, column in saved.fields.items()}
            for row, id in enumerate(ids):
                if reader.fit(reader.actors.get(id), saved.name, {n: v[row] for n, v in values.items()}) is None:
                    dropped.add(id)
        # In their saved order, which `world.all` and `step` follow.
        for id, (saved, row, owner, _) in rows.items():
            if (actor := reader.actors.get(id)) is None:
                continue
            if dropped and not dropped.isdisjoint(_line_of(id, rows)):
                store.entomb(actor, id)
                continue
            self._set_options(actor, saved.options.get(row, {}))
            store.enter(actor, store.check_new(actor), id, 0, store.players[owner].__handle__ if owner else None)
        store.sort_actors()
        for id, (saved, row, _, parent) in rows.items():
            if id in store.actors:
                if parent:
                    store.set_parent(store.actors[id], store.actors[parent])
                reader.attributes(store.actors[id], saved.name, saved.attributes.get(row, {}))

    def _set_options(self, actor: Actor, options: dict[str, Any]) -> None:
        for name, node in options.items():
            value = self._reader.exact(f"the {name} of a {type(actor).__name__}", node)
            if name == "whens":
                self._set_whens(actor, renamed(actor.__spec__.fields, value))
            elif name in _OPTIONS:
                setattr(actor.net, name, value)
            else:
                change(actor, "group", value)

    def _set_whens(self, actor: Actor, whens: dict[str, When]) -> None:
        gone = [when for name, when in whens.items() if name not in actor.__spec__.layout.by_name]
        # What `on_migrate` made of a field that was hidden on this actor must stay as hidden.
        for name in self._reader.added_by_migration.get(actor, ()) if gone else ():
            declared = next(field.options.when for field in actor.__spec__.fields if field.name == name)
            actor.set_when(name, functools.reduce(operator.and_, gone, declared))
        for name in whens.keys() & actor.__spec__.layout.by_name.keys():
            actor.set_when(name, whens[name])

    def _values(self, column: Column, count: int) -> list[Any]:
        values: list[Any]
        if column.type == "value":
            values = list(map(self._reader.value, column.values))
        elif column.type in _VECTORS:
            cls = _VECTORS[column.type]
            values = [tuple.__new__(cls, row) for row in np.frombuffer(column.words, "<f8").reshape(count, -1).tolist()]
        elif column.type == "float":
            values = np.frombuffer(column.words, "<f8").tolist()
        elif column.type == "enum":
            values = _integers(column.words)
            members = {code: self._member(column, code) for code in set(values)}
            values = [members[code] for code in values]
        else:
            values = list(map({"bool": bool, "int": int}[column.type], _integers(column.words)))
        if len(values) != count:
            raise ValueError("a column has the wrong length")
        return values

    def _member(self, column: Column, code: int) -> Any:
        names = [name for name, each in column.members.items() if (each & code if column.is_flag else each == code)]
        kind = self._names.declared.get(column.enum)
        return self._reader.member(kind.cls if isinstance(kind, EnumKind) else None, names)

    def _finish_player(self, saved: SavedPlayer) -> None:
        store, reader = self._store, self._reader
        player = store.players[saved.id]
        handle = player.__handle__
        handle.owned = {store.actors[id]: None for id in saved.owned if id in store.actors} | handle.owned
        if any(actor.owner is not player for actor in handle.owned):
            raise ValueError(f"{player!r} owns another's actor")
        if saved.pawn in store.actors and store.actors[saved.pawn].__spec__.controls is not None:
            store.possess(player, store.actors[saved.pawn])
        handle.is_idle = saved.is_idle
        player.data = reader.exact(f"the data of {player!r}", saved.data)
        player.groups = [reader.exact(f"a group of {player!r}", group) for group in saved.groups]
        if saved.viewpoints is not None:
            player.viewpoints = [each for each in map(reader.value, saved.viewpoints) if each is not None]
        for id, shown in saved.overrides:
            if id in store.actors:
                store.override(store.actors[id], player, shown)
        reader.attributes(player, "Player", saved.attributes)


def _integers(words: bytes) -> list[int]:
    integers: list[int] = np.frombuffer(words, "<i8").tolist()
    return integers


def _line_of(id: int, rows: dict[int, tuple[SavedClass, int, int, int]]) -> Iterator[int]:
    """An actor and its ancestors."""
    for _ in rows:
        yield id
        if not (id := rows[id][3]):
            return


def _call_of(callback: Any) -> Call:
    """As `world.after` made it."""
    is_plain = type(callback) is functools.partial and not callback.keywords
    return (callback.func, *callback.args) if is_plain else (callback,)
