"""Makes one save of those of many matches, and of what the halves at their entrance keep."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import msgspec

from tickwire.logs import get_logger
from tickwire.saves.format import SavedMatches, SaveError
from tickwire.saves.values import Mutables
from tickwire.session import ServerSession

MOST_WARNINGS = 20
log = get_logger("tickwire")


class Bundler:
    def __init__(self, entrance: ServerSession) -> None:
        self._entrance = entrance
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

        def finish(saves: dict[str, bytes], mutables: Mapping[str, Mutables]) -> bytes:
            self._warn_of_sharing(mutables)
            key = endpoint.secret_key if endpoint.keeps_own_key else None
            return SavedMatches(key, endpoint.salt, saves, services).encode()

        return finish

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
