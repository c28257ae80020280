"""Takes what a save needs from a running server. Work that can wait is left for later, since the tick cannot."""

from __future__ import annotations

import dataclasses
import functools
import gc
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, cycle, islice
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Raw

from tickwire.errors import FieldError, LimitError
from tickwire.replication import Replication, seat_of
from tickwire.saves.class_variables import changed_variables
from tickwire.saves.draft import Draft
from tickwire.saves.format import (
    Blank,
    ClassVariables,
    Column,
    Save,
    SavedClass,
    SavedPlayer,
    SaveError,
    Value,
    encoded,
    pieces_of,
    with_header,
)
from tickwire.saves.names import Names, games_of, is_named_tuple
from tickwire.saves.parts import paired, picture_of, public
from tickwire.saves.values import ATOMS, Mutables, Steps
from tickwire.saves.writer import ATOM_US, OBJECT_US, Series, Writer
from tickwire.schema import Struct
from tickwire.schema.nesting import DEEPEST, too_deep
from tickwire.schema.numbers import BoolKind, EnumKind, IntKind, VectorKind
from tickwire.schema.records import RecordKind
from tickwire.session import ServerSession
from tickwire.session.absentees import Absentee, HashedIdentity
from tickwire.session.tickets import digest_of
from tickwire.world import Player
from tickwire.world.collections.adoption import is_editable, parts_of, shape_of
from tickwire.world.net import NetOptions
from tickwire.world.storage.layout import OWNER_SHIFT, PARENT_WORD, Part, component_of
from tickwire.world.storage.table import Table
from tickwire.world.timers import Call

_OPTIONS = [field.name for field in dataclasses.fields(NetOptions) if field.name != "controls"]
_BATCH_US = 300
"""About what one call of a picture's `develop` or `forget` takes."""


class Frozen:
    """A save that has been begun. Call it for the bytes, on any thread, or take its `steps` between ticks."""

    def __init__(self, steps: Steps[list[bytes]], mutables: Mutables) -> None:
        self._steps = steps
        self.mutables = mutables
        """Of one of many matches, once the steps are done."""
        self._outcome: list[bytes] | Exception | None = None

    def steps(self) -> Iterator[None]:
        try:
            if self._outcome is None:
                self._outcome = yield from self._steps
        except Exception as error:
            self._outcome = error

    def __call__(self) -> bytes:
        for _ in self.steps():
            pass
        if not isinstance(self._outcome, list):
            raise self._outcome or SaveError("this save was interrupted; begin another")
        return b"".join(self._outcome)  # Other threads run meanwhile.


def freeze(session: ServerSession) -> Frozen:
    return _Freezer(session).freeze()


def freeze_in_steps(session: ServerSession) -> Steps[Frozen]:
    """Take them between ticks. The save is of the tick of the last step, which is shorter than `freeze`."""
    freezer = _Freezer(session)
    yield from freezer.draft.steps()
    return (freezer if freezer.has_same_map() else _Freezer(session)).freeze()


class _Freezer:
    """Its generators run later, so they read nothing of the game but through the picture."""

    def __init__(self, session: ServerSession) -> None:
        self._session = session
        self._store = store = session.service(Replication).store
        self._names = Names(store.catalog, type(store.rules))
        self._picture = picture_of(store, self._names)
        fixtures = {"game": store.rules, "world": store.world}
        if type(store.map) not in ATOMS and type(store.map) is not int:
            fixtures["map"] = store.map
        for fixture in fixtures.values():
            self._picture.skip(fixture)
        by_id = {id(value): name for name, value in fixtures.items()}
        self._writer = Writer(self._picture, self._names, by_id, bool(session.code))
        self._blanks: list[tuple[Blank, Steps[Value]]] = []
        self._map = store.map
        self.draft = Draft(store, self._picture)

    def has_same_map(self) -> bool:
        return self._store.map is self._map

    def freeze(self) -> Frozen:
        was_collecting = gc.isenabled()
        gc.disable()  # The services' copies would set off collections of the whole heap, and none is garbage yet.
        try:
            return Frozen(self._take(), self._writer.mutables)
        finally:
            if was_collecting:
                gc.enable()

    def _take(self) -> Steps[list[bytes]]:
        session, store = self._session, self._store
        states = {name: half.save() for name, half in session.halves.by_name().items()}
        self._picture.end_draft()
        save = Save(
            timers=self._timers(),  # First, since any other value may hold one.
            game=session.blueprint.name,
            bases=games_of(type(store.rules))[1:],
            tick_rate=session.blueprint.tick_rate,
            tick=session.tick,
            world_tick=store.clock.last_run,
            paused=store.clock.is_paused,
            map=session.map_name,
            settings=Raw(encoded(dict(session.settings))),  # type: ignore[arg-type]
            key=session.secret_key if session.keeps_own_key else None,
            salt=session.seating.absentees.salt,
            last_actor_id=store.last_id,
            last_player_id=session.seating.last_id,
            random=self._named("world.random", store.random),
            classes=[self._class(table) for table in store.tables if table.count],
            players=[self._player(player) for player in store.players.values()],
            game_attributes=self._attributes(type(store.rules).__name__, public(store.rules)),
            world_attributes=self._attributes("world", public(store.world)),
            services={name: self._service(name, each) for name, each in states.items() if each is not None},
            shared=self._writer.shared,
            class_variables=self._class_variables(),  # Last, when it is known which classes have objects in the save.
        )
        return self._finish(save)

    def _finish(self, save: Save) -> Steps[list[bytes]]:
        try:
            yield from self._repeat(self._picture.develop)
            for blank, steps in self._blanks:
                blank.value = yield from steps
            yield from self._repeat(self._picture.forget)
            body = []
            for piece in pieces_of(save):
                body.append(piece)
                if self._writer.is_tired(len(piece) / 1000):
                    yield
            return with_header(body)
        finally:
            while self._picture.forget():
                pass

    def _repeat(self, work: Callable[[], bool]) -> Iterator[None]:
        while work():
            if self._writer.is_tired(_BATCH_US):
                yield

    def _later(self, steps: Steps[Value]) -> Any:
        blank = Blank()
        self._blanks.append((blank, steps))
        return blank

    def _named(self, label: str, value: Any) -> Any:
        self._picture.take(value)
        return self._later(self._writer.named(label, value))

    def _attributes(self, label: str, values: dict[str, Any]) -> Any:
        for value in values.values():
            self._picture.take(value)
        return self._later(self._writer.attributes(label, values))

    def _service(self, name: str, state: Any) -> Any:
        self._picture.take(state)
        return self._later(self._writer.unnoted(self._writer.named(f"the service {name}", state)))

    def _class_variables(self) -> ClassVariables:
        names, found = self._names, []
        declared = [names.game, *names.actors.values()]
        in_the_bundle = declared if self._session.code else []
        for cls, values in changed_variables([*declared, *self._picture.manners], names, in_the_bundle):
            for value in values.values():
                self._picture.take(value)
            steps = self._writer.unnoted(self._writer.attributes(cls.__name__, values))
            found.append((cls.__module__, cls.__qualname__, self._later(steps)))
        return found

    def _timers(self) -> Any:
        timers, queue = self._store.timers.pending()
        calls = self._picture.take_all(self._store.timers.calls(), self.draft.timer_count())
        writer, now = self._writer, self._store.clock.last_run

        def write() -> Steps[Value]:
            series, advice = Series(), "; give world.after a method and its arguments"
            positions, order, ticks = dict[int, int](), list[int](), list[int]()
            for position, timer in enumerate(timers):
                positions[id(timer)] = position
                if writer.is_tired(3 * ATOM_US):
                    yield
            for due, _, timer in queue:
                if id(timer) in positions:
                    writer.timers[id(timer)] = len(order)
                    order.append(positions.pop(id(timer)))
                    ticks.append(max(due - now, 1))
                if writer.is_tired(OBJECT_US):
                    yield
            for position, left in zip(order, ticks, strict=True):
                callback = _callback_of(calls[position])
                series.add((left, (yield from writer.named(f"the timer of {_title(callback)}", callback, advice))))
            return series.close()

        return self._later(write())

    def _player(self, player: Player) -> SavedPlayer:
        handle, waiting = player.__handle__, self._as_absentee(player)
        viewpoints = handle.chosen_viewpoints
        return SavedPlayer(
            id=player.id,
            name=player.name,
            login_name=waiting.name,
            identity=None if waiting.identity is None else waiting.identity.digest,
            is_vouched_for=waiting.is_vouched_for,
            ticket=waiting.ticket,
            has_joined=waiting.map_serial == self._session.seating.map_serial,
            data=self._named(f"the data of {player!r}", handle.data),
            groups=[self._named(f"a group of {player!r}", group) for group in sorted(handle.groups, key=repr)],
            owned=list(map(attrgetter("__handle__.id"), handle.owned)),
            pawn=0 if handle.pawn is None else handle.pawn.id,
            is_idle=handle.is_idle,
            viewpoints=None if viewpoints is None else [self._named("a viewpoint", each) for each in viewpoints],
            overrides=[(actor.id, shown) for actor, shown in handle.overrides.items()],
            attributes=self._attributes(repr(player), public(player)),
        )

    def _as_absentee(self, player: Player) -> Absentee:
        seating, seat = self._session.seating, seat_of(player)
        if seat is None:  # Still away since the last save, or a stand-in.
            away = seating.absentees.by_id.get(player.id) or seating.absentees.leaving.get(player.id)
            return away or Absentee(player.id, "", None, False, b"", seating.map_serial)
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
        spec, link = self._store.catalog.specs[table.number], self.draft.copy_of(table.column(table.layout.parts[0]))
        ids, options = np.empty(table.count, np.longlong), list[Any]()
        drafted = self.draft.attributes_of(table)
        changed = self._picture.take_actors(table, ids.data, options, drafted)
        values = self._picture.take_all(chain.from_iterable(map(attrgetter(*_OPTIONS), options[1::2])))
        parts = {field.name: table.layout.by_name[field.name] for field in spec.fields}
        return SavedClass(
            name=spec.name,
            ids=self._words_later(lambda: ids),
            owners=self._words_later(lambda: link[:, 0] >> OWNER_SHIFT),
            parents=self._words_later(lambda: link[:, PARENT_WORD]),
            fields={n: self._numbers(table, p) if p.object < 0 else self._objects(table, p) for n, p in parts.items()},
            options=self._later(self._write_options(spec, options[::2], iter(values))),
            attributes=self._later(self._write_attributes(spec.name, _attributes_in(drafted, changed, table.count))),
        )

    def _write_options(self, spec: Any, rows: list[int], values: Iterator[Any]) -> Steps[Value]:
        """Only where they differ from the class's, so that a change to the class applies to the rest."""
        series = Series(is_map=True)
        for row in rows:
            changed = {}
            for name, value in zip(_OPTIONS, values, strict=False):
                if value != getattr(spec.settings, name, None) and value != {}:
                    changed[name] = yield from self._writer.named(f"the {name} of a {spec.name}", value)
            if changed:
                series.add(row, changed)
            if self._writer.is_tired(OBJECT_US):
                yield
        return series.close()

    def _write_attributes(self, label: str, rows: Iterator[list[Any]]) -> Steps[Value]:
        series = Series(is_map=True)
        for row, parts in enumerate(rows):
            if parts:
                series.add(row, (yield from self._writer.attributes(label, paired(parts))))
            if self._writer.is_tired(OBJECT_US if parts else 3 * ATOM_US):
                yield
        return series.close()

    def _words_later(self, make: Callable[[], Any]) -> Any:
        def write() -> Steps[bytes]:
            words = make()
            if self._writer.is_tired(words.size / 100):
                yield
            return _words(words)

        return self._later(write())

    def _numbers(self, table: Table, part: Part) -> Column:
        kind, words = part.kind, self.draft.copy_of(table.column(part))
        column = Column("bool" if isinstance(kind, BoolKind) else "int" if isinstance(kind, IntKind) else "float")
        if isinstance(kind, VectorKind):
            column.type = kind.cls.__name__.lower()
        elif isinstance(kind, EnumKind):
            column = Column("enum", enum=kind.cls.__name__, is_flag=kind.is_flag)
            column.members = {str(member.name): code for code, member in kind.members.items()}

        def write() -> Steps[bytes]:
            if self._writer.is_tired(words.size / 100):
                yield
            _check_numbers(kind, words)
            return _words(words)

        column.words = self._later(write())
        return column

    def _objects(self, table: Table, part: Part) -> Column:
        kind, picture = part.kind, self._picture
        values: Iterable[Any]
        if kind.mutable:
            taken = picture.take_collections(table, part.object, self._is_flat(kind))
            self._later(self._check(kind, _collections_in(kind, taken)))
            values = _collections_in(kind, taken)
        elif kind.has_references:
            values = picture.take_all(map(attrgetter(part.name), table.actors))
        else:
            values = picture.take_objects(table, part.object)
        return Column("value", values=self._later(self._writer.column(kind.label, values)))

    def _is_flat(self, kind: Any) -> bool:
        """Whether it is one collection whose items the picture need not see."""
        if not is_editable(kind) or kind.item.mutable or kind.has_references:
            return False
        classes = [inner.cls for inner in kind.walk() if isinstance(inner, RecordKind)]
        are_settled = all(issubclass(cls, Struct) or is_named_tuple(cls) for cls in classes)
        # A class's variables are saved only if it has an object in the save.
        return are_settled and not any(changed_variables(classes, self._names))

    def _check(self, kind: Any, values: Iterable[Any]) -> Steps[None]:
        """A plain list that the game still holds can be given anything, and is otherwise checked at the tick's end."""
        for value in values:
            try:
                yield from self._check_one(kind, value)
            except (FieldError, LimitError) as error:
                raise SaveError(f"the game could not be restored from this save: {error}") from None

    def _check_one(self, kind: Any, value: Any) -> Iterator[None]:
        """As `kind.check`, for what the value held in the picture."""
        if self._writer.is_tired(OBJECT_US):
            yield
        shape = shape_of(kind, value)
        if shape is None:
            kind.check(value)
            return
        if isinstance(shape, RecordKind) and shape.level > DEEPEST:
            raise LimitError(too_deep(shape.label, DEEPEST))
        if is_editable(shape):
            parts = self._picture.parts(value)
            kinds = shape.inner()
            shape.check_length(len(parts) // len(kinds), shape.max_length)
        else:
            kinds, parts = parts_of(shape, value)
        for inner, part in zip(cycle(kinds), parts):
            if inner.mutable:
                yield from self._check_one(inner, part)
            else:
                inner.check(part)
            if self._writer.is_tired(3 * ATOM_US):
                yield


def _attributes_in(drafted: list[Any], changed: list[Any], count: int) -> Iterator[list[Any]]:
    """The names and values of each row, from the draft and from what `Picture.take_actors` gave."""
    old, new = iter(drafted), iter(changed)
    next_changed = next(new, None)
    for row in range(count):
        parts = list(islice(old, next(old, 0)))
        if row == next_changed:
            parts, next_changed = list(islice(new, next(new))), next(new, None)
        yield parts


def _collections_in(kind: Any, taken: list[Any]) -> Iterator[Any]:
    """Of what `Picture.take_collections` gave."""
    rest = iter(taken)
    for head in rest:
        if type(head) is not list:
            parts = list(islice(rest, next(rest)))
            yield parts[0] if head is None else paired(parts) if head is dict else head(parts)
        elif kind.cls is dict:
            yield dict(zip(head[: len(head) // 2], head[len(head) // 2 :], strict=True))
        else:
            yield kind.cls(head)


def _words(array: Any) -> bytes:
    return bytes(array.astype("<i8", copy=False).tobytes())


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


def _callback_of(call: Call) -> Any:
    """A save has it as one callable. `partial()` would read the keywords that an inner partial has now."""
    if len(call) == 1:
        return call[0]
    callback: Any = functools.partial(print)
    callback.__setstate__((call[0], call[1:], {}, None))
    return callback


def _title(callback: Any) -> str:
    return str(getattr(getattr(callback, "func", callback), "__qualname__", type(callback).__name__))
