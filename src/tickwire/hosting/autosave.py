"""A server that keeps its game in a file: restored at the start, and saved at intervals and when it closes."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

from tickwire import logs
from tickwire.background import Background
from tickwire.errors import ConfigError, SaveError
from tickwire.game import Game
from tickwire.hosting.lifecycle import Lifecycle
from tickwire.hosting.match_saves import MatchSaves
from tickwire.hosting.save_file import SaveFile
from tickwire.match_server import MatchServer
from tickwire.runner import Runner
from tickwire.saves import freeze, freeze_in_steps
from tickwire.saves.values import Steps
from tickwire.server import Server
from tickwire.session import ClientHalf, Seat, ServerHalf, ServerSession, Service

G = TypeVar("G", bound=Game, covariant=True)
RETRY_S = 1.0
"""After a failure. It doubles with each, up to the interval."""
log = logs.get_logger("tickwire.hosting")


class AutosaveServer(ServerHalf):
    def __init__(self, session: ServerSession, file: SaveFile, every_s: float) -> None:
        self._session, self._file, self._every_s = session, file, every_s
        self.final_error: SaveError | None = None
        """Why the save at the close failed."""
        self._has_begun = self._is_saving = False
        self._error: Exception | None = None
        self._background = Background("tickwire-save", self._note_error)
        self._began_at = self._saved_at = self._due_at = session.now
        self._retry_s = RETRY_S
        self._saves = self._failures = 0

    def begin(self) -> None:
        """The first save is made at once, so that what would fail later fails before anyone has played."""
        self._save_now()
        self._has_begun = True

    def _save_now(self) -> None:
        self._began_at = self._session.now
        try:
            self._file.write(self._take())
        except SaveError as error:
            raise SaveError(f"cannot save to {self._file.name}: {error}") from None
        self._on_saved()

    def _save_in_steps(self) -> Iterator[None]:
        finish = yield from self._take_in_steps()
        self._background.submit(lambda: self._file.write(finish()))

    def _take(self) -> bytes:
        return freeze(self._session)()

    def _take_in_steps(self) -> Steps[Callable[[], bytes]]:
        frozen = yield from freeze_in_steps(self._session)
        yield
        yield from frozen.steps()
        return frozen

    def _what_was_left_out(self) -> str:
        return ""

    def _note_error(self, error: Exception) -> None:
        self._error = error

    def receive(self) -> None:
        background = self._background
        if self._has_begun and not self._is_saving and self._session.now >= self._due_at:
            self._began_at, self._is_saving, self._error = self._session.now, True, None
            background.spread(self._save_in_steps())
        background.advance()
        if self._is_saving and not (background.has_steps or background.has_jobs):
            self._is_saving = False
            if self._error is None:
                self._on_saved()
            else:
                self._on_failure(self._error)

    def _on_saved(self) -> None:
        if self._retry_s > RETRY_S:
            log.warning("saving to %s works again", self._file.name)
        self._saves += 1
        self._saved_at, self._due_at, self._retry_s = self._began_at, self._began_at + self._every_s, RETRY_S

    def _on_failure(self, error: Exception) -> None:
        now, wait_s = self._session.now, min(self._retry_s, self._every_s)
        self._failures += 1
        self._due_at, self._retry_s = now + wait_s, max(2 * wait_s, 2 * RETRY_S)
        log.error(
            "the game was not saved to %s: %s. The last good save is %.0f s old; trying again in %g s",
            *(self._file.name, error, now - self._saved_at, wait_s),
            exc_info=None if isinstance(error, SaveError) else error,
        )

    def send(self) -> None:
        """However a server is closed, it sends once more before its players leave. `on_close` would be too late."""
        if self._session.closed and self._has_begun:
            self._background.close()
            self._background.wait()  # Or an older save could land after this one.
            self.final_error = SaveError(f"the game was not saved to {self._file.name} as it closed")
            try:
                self._save_now()
            except SaveError as error:
                age_s = self._session.now - self._saved_at
                self.final_error = SaveError(f"{error}. The last good save is {age_s:.0f} s old")
            else:
                left_out = self._what_was_left_out()
                self.final_error = SaveError(f"in {self._file.name}, {left_out}") if left_out else None
            if self.final_error is None:
                log.info("saved to %s", self._file.name)
            else:
                log.error("%s", self.final_error)

    def on_close(self) -> None:
        self._background.close()
        self._background.wait()
        self._file.close()

    def stats(self) -> dict[str, float]:
        return {"saves": self._saves, "failures": self._failures, "age_s": self._session.now - self._saved_at}


class _AutosaveOfMatches(AutosaveServer):
    def __init__(self, session: ServerSession, file: SaveFile, every_s: float, restored: bytes | None) -> None:
        super().__init__(session, file, every_s)
        self._matches = MatchSaves(session, restored)

    def _take(self) -> bytes:
        return self._matches.take()

    def _take_in_steps(self) -> Steps[Callable[[], bytes]]:
        return self._matches.take_in_steps()

    def _what_was_left_out(self) -> str:
        return self._matches.complaint()

    def on_leave(self, seat: Seat) -> None:
        self._matches.on_leave(seat)

    def stats(self) -> dict[str, float]:
        return super().stats() | {"unsaved_matches": self._matches.unsaved}


@dataclass(frozen=True)
class Autosave(Service[AutosaveServer, ClientHalf]):
    file: SaveFile
    every_s: float

    name = "autosave"
    is_shared = True

    def server(self, session: ServerSession) -> AutosaveServer:
        return AutosaveServer(session, self.file, self.every_s)

    def entrance(self, session: ServerSession) -> AutosaveServer:
        return _AutosaveOfMatches(session, self.file, self.every_s, self.file.read())


class Saving(Runner):
    """Goes before `Server` or `MatchServer` among a class's bases."""

    def __init__(
        self, game: Any, *urls: str, save: str, every_s: float, services: Sequence[Service[Any, Any]], **options: Any
    ) -> None:
        if options.pop("restore", None) is not None:
            raise ConfigError("both save and restore= are set; keep one")
        with ExitStack() as on_failure:
            file = SaveFile(save)
            on_failure.callback(file.close)
            data = file.read()
            options |= {"services": [*services, Autosave(file, every_s)], "restore": data}
            try:
                super().__init__(game, *urls, **options)
            except SaveError as error:
                raise SaveError(f"cannot restore {save}: {error}. The file was left as it is") from None
            on_failure.pop_all()
        self.service(Lifecycle).is_restarting = True
        if data is not None:
            log.info("restored %s %s", save, self._describe())

    @abstractmethod
    def _describe(self) -> str: ...

    def start_saving(self) -> None:
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self.service(Autosave).begin()
            on_failure.pop_all()

    def close(self, reason: str = "the server is shutting down", *, restarting: bool = True) -> None:
        super().close(reason, restarting=restarting)


class SavingServer(Saving, Server[G]):
    def _describe(self) -> str:
        return f"at tick {self.tick}, with {len(self.players)} players"


class SavingMatchServer(Saving, MatchServer[G]):
    def _describe(self) -> str:
        return f"with {len(self.matches)} matches and {sum(len(match.players) for match in self.matches)} players"
