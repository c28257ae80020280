"""What a game declares about its lockstep: the state, the commands and the settings."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import cached_property
from typing import Any

from tickwire.errors import DeclarationError, FieldError, FieldTypeError, ProtocolError, UsageError
from tickwire.limits import KIB, MIB, Limits
from tickwire.lockstep.classes import NO_SETS, Classes
from tickwire.lockstep.state import State
from tickwire.schema import ChoiceKind, Struct, check_message_size, pack, unpack
from tickwire.schema.containers import SetKind

_MAY_BE_ZERO = ("min_delay_s", "max_delay_s", "block_lead_s", "history_s", "history_bytes", "max_resyncs")


@dataclass(frozen=True)
class Rules:
    state: type[State]
    commands: Sequence[type[Struct]] = ()
    """What players and the server may send."""
    _: KW_ONLY
    server_commands: Sequence[type[Struct]] = ()
    """What the server alone may send."""
    min_delay_s: float = 0.0
    max_delay_s: float = 0.25
    """Between these, the delay of a command follows the players' pings. It is at least one tick.

    The delay is half the worst player's round trip, plus jitter and one tick, so that all see a tick at the same
    moment. It rises at once, and falls by a tick a second. A player who would need more than this does not raise it for
    the others, and plays a little behind them. The server never waits for a client.
    """
    commands_per_s: int = 100
    """From one client, which may save up five seconds' worth. A command counts once more for each 256 bytes.

    More are refused. Each number, string and collection in a command also counts twice towards the client's
    `Limits.values_per_s`. Beyond that limit, its commands wait, in order.
    """
    block_over_bytes: int = 16 * KIB
    """A larger command travels as a block on the bulk channel.

    The largest block from a client is `Limits.reliable_to_server_bytes`.
    """
    block_bytes_s: int = 1 * MIB
    """Blocks from one client. It may save up for one of the largest size, and more are refused."""
    block_lead_s: float = 1.0
    """The longest that a block's command is held back for clients to receive it."""
    block_wait_s: float = 10.0
    """How long a client that lacks a block at its tick waits, before it asks for a snapshot."""
    hash_every: int = 1
    """In ticks. Raise it if hashing is slow. A desync report then names the first hashed tick that differs."""
    history_s: float = 5.0
    history_bytes: int = 64 * MIB
    """Old states are kept within both bounds, to show the values on the very tick of a desync.

    Arrays that did not change are shared between them.
    """
    max_steps: int = 8
    """The most ticks that a client runs in one update, while it catches up."""
    max_behind_s: float = 20.0
    """A client that falls further behind than this takes a snapshot instead of catching up."""
    max_resyncs: int = 3
    forgive_s: float = 60.0
    """A client is closed if it fails again after `max_resyncs` repairs, without this long in step between any two.

    A repair, or resync, is a new snapshot after a failure. The reason for closing says what kept failing, and has the
    cause `Cause.DESYNC` or `Cause.TOO_SLOW`.
    """

    def __post_init__(self) -> None:
        for field in fields(Rules):
            if field.type in ("int", "float"):
                _check_setting(field.name, getattr(self, field.name), field.type == "int")
        if self.min_delay_s > self.max_delay_s:
            raise DeclarationError(f"Lockstep: min_delay_s={self.min_delay_s} is above max_delay_s={self.max_delay_s}")
        for option in ("commands", "server_commands"):
            if not isinstance(listed := getattr(self, option), (list, tuple)):
                raise DeclarationError(f"Lockstep: {option}= takes a list, not {listed!r}")
        for cls in self._all_commands:
            _check_command(cls)
            if self._all_commands.count(cls) > 1:
                raise DeclarationError(f"Lockstep: {cls.__name__} is listed twice")
        self.classes  # noqa: B018  A wrong state fails here, where it is declared.

    @cached_property
    def _all_commands(self) -> tuple[type[Struct], ...]:
        return (*self.commands, *self.server_commands)

    @cached_property
    def classes(self) -> Classes:
        return Classes(self.state, self._all_commands)

    @cached_property
    def kind(self) -> ChoiceKind:
        return ChoiceKind("a command", [cls.__kind__ for cls in self._all_commands])

    def check_state(self, state: object) -> None:
        if type(state) is not self.state:
            hint = f"; write {state.__name__}(...)" if state is self.state else ""
            raise UsageError(f"this game's lockstep state is a {self.state.__name__}, not {state!r:.60}{hint}")

    def encode(self, command: Struct, limits: Limits | None = None, to_server: bool = False) -> bytes:
        if type(command) not in self._all_commands:
            raise FieldTypeError(f"{command!r:.60} is not a command; list its class in Lockstep(commands=[...])")
        if limits is not None:
            check_message_size(command.__kind__, command, limits, to_server, reliable=True)
        return pack(self.kind.to_wire(self.kind.check(command)))

    def decode(self, data: bytes) -> Any:
        """Every peer runs what it decodes from the same bytes, so all see the same rounded values."""
        try:
            return self.kind.from_wire(unpack(data))
        except FieldError as error:
            raise ProtocolError(f"sent a malformed command: {error}") from None


def _check_setting(name: str, value: Any, whole: bool) -> None:
    zero = name in _MAY_BE_ZERO
    if type(value) not in ((int,) if whole else (int, float)) or not (0 < value < math.inf or (zero and value == 0)):
        wanted = f"{'a whole number' if whole else 'a number'} {'from 0 up' if zero else 'above 0'}"
        raise DeclarationError(f"Lockstep: {name} must be {wanted}, not {value!r}")


def _check_command(cls: Any) -> None:
    if not (isinstance(cls, type) and issubclass(cls, Struct) and "__kind__" in vars(cls)):
        raise DeclarationError(f"Lockstep: a command is a subclass of tickwire.Struct, not {cls!r:.80}")
    for field in cls.__kind__.fields:
        if field.kind.has_references:
            raise DeclarationError(f"{cls.__name__}.{field.name}: a command cannot hold an actor or player; use its id")
        if any(isinstance(kind, SetKind) for kind in field.kind.walk()):
            raise DeclarationError(f"{cls.__name__}.{field.name}: {NO_SETS}")


def rules_of(game: Any) -> Rules:
    """`game` is a game's class, or its `Lockstep`."""
    services = game.__blueprint__.services if hasattr(game, "__blueprint__") else [game]
    if (rules := next((service for service in services if isinstance(service, Rules)), None)) is None:
        raise UsageError(f"expected a game with services=[Lockstep(...)], not {game!r:.80}")
    return rules
