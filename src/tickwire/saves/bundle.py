"""Makes one save of those of many matches, of the class variables that they share, and of their entrance's halves."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from tickwire.logs import get_logger
from tickwire.replication import Replication
from tickwire.saves.class_variables import changed_variables, note_class_variables, restore_variables
from tickwire.saves.format import ClassVariables, SavedMatches, SaveError, Value
from tickwire.saves.migration import Reading, Saved
from tickwire.saves.names import Names
from tickwire.saves.parts import picture_of
from tickwire.saves.reader import Reader
from tickwire.saves.values import Mutables, Steps, T
from tickwire.saves.writer import Writer
from tickwire.session import ServerSession
from tickwire.world import Catalog

MOST_WARNINGS = 20
log = get_logger("tickwire")


class Bundler:
    def __init__(self, entrance: ServerSession, game: type) -> None:
        """Make it before the game's first hook."""
        self._entrance, self._game = entrance, game
        services = entrance.blueprint.services
        self._catalog: Catalog = next(each for each in services if isinstance(each, Replication)).catalog
        note_class_variables(self._catalog, game)
        self._warned_of: set[str] = set()

    def begin(self) -> Callable[[dict[str, bytes], Mapping[str, Mutables]], bytes]:
        """What it returns takes each match's save and objects by code, and may run on any thread."""
        endpoint, services = self._entrance.endpoint, {}
        for name, half in self._entrance.halves.by_name().items():
            if (state := half.save()) is not None:
                try:
                    services[name] = msgspec.msgpack.encode(state)
                except (TypeError, OverflowError, UnicodeError, RecursionError) as error:
                    raise SaveError(f"the service {name} is shared, so it can save only plain data: {error}") from None
        write_variables = self._take_variables()

        def finish(saves: dict[str, bytes], mutables: Mapping[str, Mutables]) -> bytes:
            self._warn_of_sharing(mutables)
            key = endpoint.secret_key if endpoint.keeps_own_key else None
            return SavedMatches(key, endpoint.salt, saves, services, *write_variables()).encode()

        return finish

    def _take_variables(self) -> Callable[[], tuple[ClassVariables, list[Value]]]:
        """They are the server's, and outlast every match. What this returns reads only a picture of them."""
        names, taken = Names(self._catalog, self._game), dict[type, dict[str, Any]]()
        picture = picture_of(None, names)
        picture.end_draft()
        classes = [names.game, *names.actors.values()]
        while found := dict(changed_variables(classes, names, but_for=taken)):
            for values in found.values():
                for value in values.values():
                    picture.take(value)
            taken |= found
            classes = list(picture.manners)

        @functools.cache
        def write() -> tuple[ClassVariables, list[Value]]:
            while picture.develop():
                pass
            writer = Writer(picture, names, {}, False)
            written = {cls: _finished(writer.attributes(cls.__name__, values)) for cls, values in taken.items()}
            return [(cls.__module__, cls.__qualname__, nodes) for cls, nodes in written.items()], writer.shared

        return write

    def restore(self, saved: SavedMatches, on_migrate: Callable[[Saved], None]) -> None:
        """Before any match, whose `on_restore` may read the class variables."""
        names, reading = Names(self._catalog, self._game), Reading(on_migrate)
        with reading.blaming_the_save():
            reader = Reader(None, names, saved.shared, reading.migrate)
            restore_variables(saved.class_variables, names, reader, reading.migrate)

    def _warn_of_sharing(self, mutables: Mapping[str, Mutables]) -> None:
        """It is no error, since a table that nothing changes loses nothing by being copied."""
        seen: set[int] = set()
        for objects in mutables.values():
            for key in seen.intersection(objects):
                label, value = objects[key]
                if label not in self._warned_of and len(self._warned_of) < MOST_WARNINGS:
                    self._warned_of.add(label)
                    log.warning(
                        "%s holds a %s that another match holds too, and after a restore each will have its own; if "
                        "the game changes it, make it a typing.ClassVar of the game, and keep no other name for it",
                        *(label, type(value).__name__),
                    )
            seen.update(objects)


def _finished(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


def restore_entrance(entrance: ServerSession, saved: SavedMatches) -> None:
    entrance.endpoint.salt, halves = saved.salt, entrance.halves.by_name()
    for name in saved.services.keys() - halves.keys():
        log.warning("the save holds the state of the service %.80s, which this server does not have", name)
    for name, half in halves.items():
        try:
            state = msgspec.msgpack.decode(saved.services[name]) if name in saved.services else None
        except (msgspec.DecodeError, RecursionError, TypeError) as error:
            raise SaveError(f"the save is damaged: {error}") from None
        half.restore(state)
