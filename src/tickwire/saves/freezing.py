"""Takes what a save needs from a running server. Work that can wait is left for later, since the tick cannot."""

from __future__ import annotations

import dataclasses
import enum
import gc
from collections.abc import Callable
from functools import partial
from itertools import chain, compress, islice
from operator import attrgetter
from typing import Any

import numpy as np

from tickwire.errors import FieldError
from tickwire.replication import Replication, seat_of
from tickwire.saves.format import Column, Save, SavedClass, SavedPlayer, SaveError, Value
from tickwire.saves.names import Names, games_of
from tickwire.saves.values import ATOMS
from tickwire.saves.writer import Writer, public, public_with_class
from tickwire.schema import Quat, Vec2, Vec3
from tickwire.schema.containers import CollectionKind
from tickwire.schema.numbers import BoolKind, EnumKind, IntKind, VectorKind
from tickwire.session import ServerSession
from tickwire.session.absentees import Absentee, HashedIdentity
from tickwire.session.tickets import digest_of
from tickwire.world import Player
from tickwire.world.storage.layout import OWNER_SHIFT, PARENT_WORD, Part, component_of
from tickwire.world.storage.table import Table

_UNCHANGING = ATOMS | {int, Vec2, Vec3, Quat}


def freeze(session: ServerSession) -> Callable[[], bytes]:
    """Return what gives the save's bytes. It may be called later, once, and on another thread."""
    was_collecting = gc.isenabled()
    gc.disable()  # The copies would set off collections of the whole heap, and none is garbage yet.
    try:
        return _Freezer(session).freeze()
    finally:
        if was_collecting:
            gc.enable()


class _Freezer:
    def __init__(self, session: ServerSession) -> None:
        self._session = session
        self._store = store = session.service(Replication).store
        self._timers = store.timers.pending()
        names = Names(store.catalog, type(store.rules))
        self._writer = Writer(store, names, [timer for _, timer, _ in self._timers])
        self._later: list[Callable[[], object]] = []

    def freeze(self) -> Callable[[], bytes]:
        session, store, writer = self._session, self._store, self._writer
        states = {name: half.save() for name, half in session.halves.by_name().items()}
        advice = "; give world.after a method and its arguments"
        save = Save(
            game=session.blueprint.name,
            bases=games_of(type(store.rules))[1:],
            tick_rate=session.blueprint.tick_rate,
            tick=session.tick,
            world_tick=store.clock.last_run,
            paused=store.clock.is_paused,
            map=session.map_name,
            settings=dict(session.settings),
            key=session.secret_key if session.keeps_own_key else None,
            salt=session.seating.absentees.salt,
            last_actor_id=store.last_id,
            last_player_id=session.seating.last_id,
            random=writer.named("world.random", store.random),
            classes=[self._class(table) for table in store.tables if table.count],
            players=[self._player(player) for player in store.players.values()],
            timers=[
                (max(due - store.clock.last_run, 1), writer.named(f"the timer of {_title(callback)}", callback, advice))
                for due, _, callback in self._timers
            ],
            game_attributes=writer.attributes(type(store.rules).__name__, public_with_class(store.rules)),
            world_attributes=writer.attributes("world", public(store.world)),
            services={
                name: writer.named(f"the service {name}", each) for name, each in states.items() if each is not None
            },
            shared=writer.shared,
        )
        self._copy_collections(save)

        def finish() -> bytes:
            for step in self._later:
                step()
            return save.encode()

        return finish

    def _player(self, player: Player) -> SavedPlayer:
        handle, writer, waiting = player.__handle__, self._writer, self._as_absentee(player)
        viewpoints = handle.chosen_viewpoints
        return SavedPlayer(
            id=player.id,
            name=player.name,
            login_name=waiting.name,
            identity=None if waiting.identity is None else waiting.identity.digest,
            is_vouched_for=waiting.is_vouched_for,
            ticket=waiting.ticket,
            has_joined=waiting.map_serial == self._session.seating.map_serial,
            data=writer.named(f"the data of {player!r}", handle.data),
            groups=[writer.named(f"a group of {player!r}", group) for group in sorted(handle.groups, key=repr)],
            owned=[actor.id for actor in handle.owned],
            pawn=0 if handle.pawn is None else handle.pawn.id,
            is_idle=handle.is_idle,
            viewpoints=None if viewpoints is None else [writer.named("a viewpoint", each) for each in viewpoints],
            overrides=[(actor.id, shown) for actor, shown in handle.overrides.items()],
            attributes=writer.attributes(repr(player), public(player)),
        )

    def _as_absentee(self, player: Player) -> Absentee:
        seating, seat = self._session.seating, seat_of(player)
        if seat is None:  # Still away since the last save, or a stand-in.
            return seating.absentees.by_id.get(player.id) or Absentee(
                player.id, "", None, False, b"", seating.map_serial
            )
        login = seat.login
        try:
            identity = None if login.identity is None else HashedIdentity.of(login.identity, seating.absentees.salt)
        except (TypeError, OverflowError, UnicodeError):
            raise SaveError(
                f"the login.identity of {player!r} cannot be saved: it is a {type(login.identity).__name__}; "
                "use plain data, such as an account's id"
            ) from None
        return Absentee(
            player.id, login.name, identity, login.is_vouched_for, digest_of(seat.peer.ticket), seat.map_serial
        )

    def _class(self, table: Table) -> SavedClass:
        spec, handles = self._store.catalog.specs[table.number], list(map(attrgetter("__handle__"), table.actors))
        link = table.column(table.layout.parts[0])
        saved = SavedClass(spec.name, b"", _words(link[:, 0] >> OWNER_SHIFT), _words(link[:, PARENT_WORD]), {}, {}, {})
        self._later.append(lambda: setattr(saved, "ids", _words(np.array([handle.id for handle in handles]))))
        for field in spec.fields:
            part = table.layout.by_name[field.name]
            saved.fields[field.name] = self._numbers(table, part) if part.object < 0 else self._objects(table, part)
        options = list(map(attrgetter("options"), handles))
        for row in compress(range(len(options)), options):
            self._options(saved, row, dataclasses.replace(options[row], controls=None), spec.settings)
        self._attributes(saved, table.actors)
        return saved

    def _options(self, saved: SavedClass, row: int, options: Any, settings: Any) -> None:
        """Only where they differ from the class's, so that a change to the class applies to the rest."""
        values = {field.name: getattr(options, field.name) for field in dataclasses.fields(options)}
        if changed := {name: v for name, v in values.items() if v != getattr(settings, name, None) and v != {}}:
            saved.options[row] = {n: self._writer.named(f"the {n} of a {saved.name}", v) for n, v in changed.items()}

    def _attributes(self, saved: SavedClass, actors: list[Any]) -> None:
        everyones: list[Any] = list(map(vars, actors))
        rows = list(compress(range(len(actors)), everyones))
        copies: list[dict[str, Any]] = list(map(dict.copy, filter(None, everyones)))
        classes = set(map(type, chain.from_iterable(map(dict.values, copies))))
        changing = {cls for cls in classes - _UNCHANGING if not issubclass(cls, enum.Enum)}

        def write(row: int, values: dict[str, Any]) -> None:
            if values := {name: value for name, value in values.items() if not name.startswith("_")}:
                saved.attributes[row] = self._writer.attributes(saved.name, values)

        def write_the_rest() -> None:
            for row, values in zip(rows, copies, strict=True):
                write(row, values)

        for row, values in zip(rows, copies, strict=True) if changing else ():
            if any(type(value) in changing and not name.startswith("_") for name, value in values.items()):
                write(row, values)
                values.clear()
        self._later.append(write_the_rest)

    def _numbers(self, table: Table, part: Part) -> Column:
        kind, words = part.kind, table.column(part).copy()
        column = Column("bool" if isinstance(kind, BoolKind) else "int" if isinstance(kind, IntKind) else "float")
        if isinstance(kind, VectorKind):
            column.type = kind.cls.__name__.lower()
        elif isinstance(kind, EnumKind):
            column = Column("enum", enum=kind.cls.__name__, is_flag=kind.is_flag)
            column.members = {str(member.name): code for code, member in kind.members.items()}

        def finish() -> None:
            _check_numbers(kind, words)
            column.words = _words(words)

        self._later.append(finish)
        return column

    def _objects(self, table: Table, part: Part) -> Column:
        kind, column = part.kind, Column("value", values=[])
        stored = table.objects[part.object :: table.shape.object_count]
        if not kind.has_references and not kind.mutable:
            self._later.append(lambda: self._write(column, kind, stored))
        elif not _is_flat(kind):
            values = list(map(attrgetter(part.name), table.actors))
            self._write(column, kind, values)
        return column

    def _write(self, column: Column, kind: Any, values: list[Any]) -> None:
        column.values = [self._field(kind, value) for value in values]

    def _field(self, kind: Any, value: Any) -> Value:
        if kind.mutable:
            _check(kind, value)
        return self._writer.named(kind.label, value)

    def _copy_collections(self, save: Save) -> None:
        """Last, when it is known which of them something else holds too. Only those must be written at once."""
        found = []
        for table, saved in zip([table for table in self._store.tables if table.count], save.classes, strict=True):
            for part in filter(
                lambda part: part.name in saved.fields and _is_flat(part.kind), table.layout.object_parts
            ):
                values = [tracker.box[0] for tracker in table.objects[part.object :: table.shape.object_count]]
                found.append((saved.fields[part.name], part.kind, values))
        ids = list(map(id, chain.from_iterable(values for _, _, values in found)))
        shared = self._writer.seen.keys() & ids
        if len(set(ids)) < len(ids):
            once: set[int] = set()
            shared |= {each for each in ids if each in once or once.add(each)}  # type: ignore[func-returns-value]
        for column, kind, values in found:
            # One list for all, since an object for each actor would set off collections of the whole heap.
            items = list(
                chain.from_iterable(chain.from_iterable(map(dict.items, values)) if kind.cls is dict else values)
            )
            written = {row: self._field(kind, v) for row, v in enumerate(values) if id(v) in shared} if shared else {}
            self._later.append(partial(self._merge, column, kind, items, list(map(len, values)), written))

    def _merge(self, column: Column, kind: Any, items: list[Any], sizes: list[int], written: dict[int, Value]) -> None:
        rest = iter(items)
        for row, size in enumerate(sizes):
            copy = kind.cls(zip(*[islice(rest, 2 * size)] * 2, strict=True) if kind.cls is dict else islice(rest, size))
            if row not in written:
                _check(kind, copy)
            column.values.append(written.get(row) or self._writer.alone(kind.label, copy))


def _check(kind: Any, value: Any) -> None:
    """A plain list that the game still holds can be given anything, and is otherwise checked only at the tick's end."""
    try:
        kind.check(value)
    except FieldError as error:
        raise SaveError(f"the game could not be restored from this save: {error}") from None


def _is_flat(kind: Any) -> bool:
    return isinstance(kind, CollectionKind) and kind.is_editable and not (kind.item.mutable or kind.has_references)


def _words(array: Any) -> bytes:
    return bytes(array.astype("<i8").tobytes())


def _check_numbers(kind: Any, words: Any) -> None:
    """A column can be written with anything, and is otherwise checked only when it is next sent."""
    component = component_of(kind)
    try:
        if isinstance(kind, EnumKind):
            list(map(kind.from_wire, np.unique(words).tolist()))
        elif not isinstance(kind, BoolKind):
            numbers = words if component is None else words.view(np.float64)
            list(map((component or kind).check, (numbers.min().item(), numbers.max().item())))
    except FieldError as error:
        raise SaveError(f"the game could not be restored from this save: {error}") from None


def _title(callback: Any) -> str:
    return str(getattr(getattr(callback, "func", callback), "__qualname__", type(callback).__name__))
