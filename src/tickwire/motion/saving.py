"""What a save holds of a walker beyond its fields. The names here are those of docs/save-format.md."""

from __future__ import annotations

from typing import Any

import msgspec

from tickwire.errors import SaveError
from tickwire.motion.character import Activity
from tickwire.motion.commands import Command
from tickwire.motion.geometry import Point


class SavedCommand(msgspec.Struct, omit_defaults=True):
    function: int
    argument: int = 0
    heading: float | None = None
    target: Point | None = None
    duration_ms: int = 0
    partner: int | None = None

    @classmethod
    def of(cls, command: Command) -> SavedCommand:
        function, argument = int(command.function), int(command.argument)
        return cls(function, argument, command.heading, command.target, int(command.duration_ms), command.partner)

    def to_command(self, actor: int, now_ms: float) -> Command:
        return Command(actor, time_ms=int(now_ms), **msgspec.structs.asdict(self))


class SavedActivity(msgspec.Struct, omit_defaults=True):
    command: SavedCommand | None = None
    elapsed_ms: float = 0.0
    past_cm: float | None = None
    overshoot_cm: float | None = None
    knocked_down: bool = False
    dead: bool = False

    @classmethod
    def of(cls, doing: Activity) -> SavedActivity | None:
        if doing == Activity() or (doing.command and doing.command.velocity is not None):
            return None  # A player's run was only a guess, and nobody is there to go on with it.
        command = SavedCommand.of(doing.command) if doing.command else None
        return cls(command, doing.elapsed_ms, doing.past_cm, doing.overshoot_cm, doing.knocked_down, doing.dead)

    def to_activity(self, actor: int, now_ms: float) -> Activity:
        command = self.command.to_command(actor, now_ms) if self.command else None
        return Activity(**{**msgspec.structs.asdict(self), "command": command})


class SavedPlay(msgspec.Struct, omit_defaults=True):
    """A motion that has begun, and that `on_played` has yet to hear of."""

    id: int
    motion: int
    command: SavedCommand | None = None


class SavedWalker(msgspec.Struct, omit_defaults=True):
    id: int
    position: Point
    heading: float = 0.0
    player: int = 0
    traits: dict[str, Any] | None = None
    activity: SavedActivity | None = None
    queue: list[SavedCommand] = []
    held: list[tuple[float, SavedCommand]] = []
    """Actions that were reported during a pause, each with the world's milliseconds until it is judged."""
    processing: bool = True
    has_model: bool = True
    was_moved: bool = False
    """The game has set the field `position`, and the service has yet to act on that."""


class SavedMovement(msgspec.Struct, omit_defaults=True):
    walkers: list[SavedWalker] = []
    played: list[SavedPlay] = []

    def encode(self) -> Any:
        # Through MessagePack, which leaves nothing but lists, dicts and numbers.
        return msgspec.msgpack.decode(msgspec.msgpack.encode(self, enc_hook=float)) or None

    @classmethod
    def decode(cls, state: Any) -> SavedMovement:
        try:
            return msgspec.convert(state or {}, cls)
        except msgspec.ValidationError as error:
            raise SaveError(f"the save is damaged: movement: {error}") from None
