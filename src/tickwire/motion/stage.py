"""All the characters that one peer knows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from random import Random

from tickwire.errors import ConfigError, FieldError
from tickwire.motion.character import Activity, Character
from tickwire.motion.clips import Clips
from tickwire.motion.commands import Command
from tickwire.motion.events import Event
from tickwire.motion.geometry import IsBlocked
from tickwire.motion.scene import Counts, Scene
from tickwire.motion.settings import Settings, Traits
from tickwire.motion.timing import since


def check_models(models: Mapping[str, Clips] | None) -> Mapping[str, Clips]:
    if not isinstance(models, Mapping | None):
        raise ConfigError(f"models must map each model's name to its Clips, not {models!r}")
    for name, clips in (models or {}).items():
        if not isinstance(clips, Clips):
            raise ConfigError(f"models[{name!r}] must be Clips, such as read_motlist returns, not {clips!r}")
    return {} if models is None else models


def check_model(name: str, models: Mapping[str, Clips]) -> None:
    """A misspelt one would run at the settings' pace and play generic clips. Without models, a name is only a label."""
    if name and models and name not in models:
        known = ", ".join(map(repr, sorted(models)[:20]))
        raise FieldError(f"Movement has no model {name!r}, only {known}; for one without clips, add {name!r}: Clips()")


class Stage:
    """Plays commands on characters. It is handed the server's time, and touches no clock or socket.

    `models` holds the clips for each `Traits.model`, and `random` picks among a motion's variants.
    `prepare` sees each command as it leaves its queue, and returns the one to play.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        models: Mapping[str, Clips] | None = None,
        is_blocked: IsBlocked | None = None,
        random: Random | None = None,
        prepare: Callable[[Command], Command] | None = None,
    ) -> None:
        self.local: set[int] = set()
        """The ids of the local players' characters. Commands for them are ignored, as they have already acted."""
        models = check_models(models)
        self._scene = Scene(settings or Settings(), models, is_blocked, random or Random(0), 0, prepare=prepare)
        self._characters: dict[int, Character] = {}
        self._has_time = False

    def __iter__(self) -> Iterator[Character]:
        return iter(list(self._characters.values()))

    def __len__(self) -> int:
        return len(self._characters)

    def __contains__(self, actor: int) -> bool:
        return actor in self._characters

    def get(self, actor: int) -> Character | None:
        return self._characters.get(actor)

    @property
    def settings(self) -> Settings:
        return self._scene.settings

    @property
    def counts(self) -> Counts:
        return self._scene.counts

    @property
    def now_ms(self) -> float:
        """The time of the last update."""
        return self._scene.now_ms

    @property
    def is_blocked(self) -> IsBlocked | None:
        return self._scene.is_blocked

    @is_blocked.setter
    def is_blocked(self, terrain: IsBlocked | None) -> None:
        self._scene.is_blocked = terrain

    def add(
        self,
        actor: int,
        position: Iterable[float],
        *,
        heading: float = 0.0,
        traits: Traits | None = None,
        doing: Activity | None = None,
        ago_ms: float = 0.0,
    ) -> Character:
        """Puts a character where it was `ago_ms` ago. One that is added again starts afresh, with an empty queue."""
        character = Character(actor, position, heading, traits or Traits(), self._scene)
        self._characters[actor] = character
        if doing:
            character.take_up(doing, ago_ms)
        return character

    def remove(self, actor: int) -> None:
        self._characters.pop(actor, None)

    def change_map(self, is_blocked: IsBlocked | None = None) -> None:
        """Removes all characters and their queues, and takes the new map's terrain."""
        self._characters.clear()
        self._scene.events.clear()
        self._scene.is_blocked = is_blocked

    def push(self, command: Command, now_ms: float) -> bool:
        """Queues a command that arrived at `now_ms` on the server's clock. Returns False if it is ignored.

        A command for an unknown id or for a local character is ignored, and counted.
        """
        character = self._characters.get(command.actor)
        if character is None or command.actor in self.local:
            self.counts.ignored += 1
            return False
        if not self._has_time:
            self._start_clock(now_ms)
        character.push(command, now_ms)
        return True

    def shift_clock(self, by_ms: float) -> None:
        """Says that the server's clock was set anew, so that the jump does not count as time passing."""
        self._scene.now_ms += by_ms
        for character in self._characters.values():
            character._time_ms += by_ms

    def _start_clock(self, now_ms: float) -> None:
        self.shift_clock(now_ms - self.now_ms)
        self._has_time = True

    def update(self, now_ms: float, delay_ms: float = 0.0) -> list[Event]:
        """Advances to `now_ms`, with all but the `local` characters `delay_ms` behind. Returns what has happened."""
        return self._advance(now_ms, delay_ms, 0.0)

    def _advance(self, now_ms: float, delay_ms: float, frame_ms: float) -> list[Event]:
        """`frame_ms` passes on the screen even if the clock stands still, as it does in a pause."""
        if not self._has_time or since(now_ms, self.now_ms) < 0:
            self._start_clock(now_ms)
        elapsed_ms, self._scene.now_ms = max(since(now_ms, self.now_ms), frame_ms), now_ms
        for character in self._characters.values():
            is_local = character.id in self.local
            character._update(now_ms if is_local else now_ms - delay_ms, elapsed_ms, is_local)
        return self.poll_events()

    def poll_events(self) -> list[Event]:
        events = list(self._scene.events)
        self._scene.events.clear()
        return events
