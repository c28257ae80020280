"""The `simulate` or `step` that is running on a server and on a client alike, and what must be the same on both."""

from __future__ import annotations

import hashlib
import random
import struct
import sys
import zlib
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, Any

from tickwire.world import bytecode
from tickwire.world.storage.layout import EXACT_INPUT

if TYPE_CHECKING:
    from tickwire.world.actor import Actor
    from tickwire.world.store import Store

SIMULATE, STEP = range(2)
ROLL, OFFSPRING = range(2)
SEED_BITS = 53
"""A JavaScript number holds this many."""


def digest(*numbers: int) -> int:
    """64 bits that tell nothing of the numbers."""
    return int.from_bytes(hashlib.sha256(struct.pack(f"<{len(numbers)}q", *numbers)).digest()[:8], "little")


def seed_from(*numbers: int) -> int:
    """Never 0, which stands for an actor that nobody predicts."""
    return digest(*numbers) >> 64 - SEED_BITS or 1


class PredictedCall:
    """Whoever runs predicted code calls `begin` for each phase of a tick, and sets `actor` before each call."""

    __slots__ = ("_asked", "_is_unclear", "_offspring", "_spawning", "_store", "actor", "dice", "phase", "run", "tick")

    def __init__(self, store: Store) -> None:
        self._store = store
        self.actor: Actor | None = None
        self.tick = self.phase = self.run = 0
        self.dice = SharedDice(self, store)
        self._asked: tuple[int, int] | None = None
        """The last call that asked which side it is on."""
        self._is_unclear = False
        self._spawning: tuple[int, int] | None = None
        self._offspring: dict[int, int] = {}
        """How many actors that call has spawned, by class."""

    def begin(self, tick: int, phase: int) -> None:
        self.tick, self.phase, self.run = tick, phase, self.run + 1

    @property
    def identity(self) -> tuple[int, int]:
        """Another for each call."""
        return self.run, 0 if self.actor is None else self.actor.id

    def aside(self, callback: Callable[..., Any], *arguments: Any) -> Any:
        """Call a hook or the body of an RPC, which the other side does not run at this point."""
        actor, self.actor = self.actor, None
        try:
            return callback(*arguments)
        finally:
            self.actor = actor

    def clients_tick(self) -> int:
        """With independent ticking, what a pawn has spawned runs as far behind the server as the pawn did."""
        assert self.actor is not None
        handle, exact = self.actor.__handle__, self.actor.__spec__.layout.exact
        if not self._store.is_server or handle.spec.controls or exact is None or handle.table is None:
            return self.tick
        behind: int = handle.table.word(handle, exact.first + EXACT_INPUT)
        return self.tick - behind

    def key(self) -> tuple[int, int, int]:
        assert self.actor is not None
        return self.actor.__handle__.seed, self._store.beat.tick_at(self.clients_tick()), self.phase

    def note_question(self, frame: FrameType) -> None:
        """On the server: the game's code is asking which side it is on, and may now go where no client does."""
        if bytecode.is_the_games(frame):
            was_unclear = self._is_unclear and self._asked == self.identity
            self._asked, self._is_unclear = self.identity, was_unclear or not bytecode.branches_on_side(frame)

    def is_shared(self) -> bool:
        """Whether a client runs the line that is running now."""
        if self.actor is None or not self.actor.__handle__.seed:
            return False
        if self._asked != self.identity:
            return True
        return not self._is_unclear and all(map(bytecode.client_gets_here, bytecode.games_frames(_caller())))

    def legacy(self, class_number: int) -> int:
        """What a new actor's seed is made from, so that it has the server's rolls before it has an id."""
        if self._spawning != self.identity:
            self._spawning, self._offspring = self.identity, {}
        count = self._offspring[class_number] = self._offspring.get(class_number, 0) + 1
        return seed_from(*self.key(), OFFSPRING, class_number, count)

    def site(self) -> int:
        """A number from 1 up for the line that is running, and the lines that led to it."""
        lines = [(f.f_code.co_name, f.f_lineno - f.f_code.co_firstlineno) for f in bytecode.games_frames(_caller())]
        return zlib.crc32(repr(lines).encode()) % 0xFFFF + 1


def _caller() -> FrameType:
    return sys._getframe(1)  # noqa: SLF001 - it is documented


class SharedDice(random.Random):
    """`world.random` in predicted code. Each call of each actor has a sequence of its own, which the client knows too.

    A roll that only the server makes comes from the world's own generator. So it stays secret, and shifts nothing.
    """

    def __init__(self, call: PredictedCall, store: Store) -> None:
        self._call, self._store = call, store
        self._rolling: tuple[int, int] | None = None
        self._count = 0
        self._seeded: random.Random | None = None

    def _other(self) -> random.Random | None:
        call = self._call
        if not call.is_shared():
            return self._store.random
        if self._rolling != call.identity:
            self._rolling, self._count, self._seeded = call.identity, 0, None
        return self._seeded

    def _word(self) -> int:
        self._count += 1
        return digest(*self._call.key(), ROLL, self._count)

    def random(self) -> float:
        other = self._other()
        return (self._word() >> 11) * 2.0**-53 if other is None else other.random()

    def getrandbits(self, k: int, /) -> int:
        if (other := self._other()) is not None or k < 0:
            return (other or self._store.random).getrandbits(k)
        return sum(self._word() << shift for shift in range(0, k, 64)) >> -k % 64

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """The standard one keeps every second result for its next call."""
        return self.normalvariate(mu, sigma)

    def seed(self, a: Any = None, version: int = 2) -> None:
        if self._other() is self._store.random:
            self._store.random.seed(a, version)
        else:
            self._seeded = random.Random(a)

    def getstate(self) -> tuple[Any, ...]:
        return self._store.random.getstate()

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._store.random.setstate(state)
