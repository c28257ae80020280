# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""What a client remembers of one actor that it predicts: its predicted fields, as each recent tick left them."""

from __future__ import annotations

from typing import Any

from tickwire.errors import FieldError, ProtocolError
from tickwire.schema import When
from tickwire.world import Lookup
from tickwire.world.storage import layout
from tickwire.world.storage.arrays import as_floats, filled, zeros
from tickwire.world.storage.layout import Part
from tickwire.world.storage.table import Handle, Table

HEADER, STEPS, EXACT = layout.HEADER, layout.STEPS, layout.EXACT


class Plan:
    """Where the predicted fields of one class lie: in its table, in its history, and in an entry of a track."""

    def __init__(self, table: Table, spec: Any, depth: int) -> None:
        self.table, self.size = table, depth + 2
        numbers = [part for part in table.layout.predicted if part.object < 0]
        words = [part.first + component for part in numbers for component in range(part.size)]
        shadows = {word.source: n for n, word in enumerate(table.layout.words) if word.mode == layout.SHADOW}
        self.width = len(words)
        self.words, self.sources = filled(words, "i"), filled([shadows.get(word, word) for word in words], "i")
        self.offsets = {part: words.index(part.first) for part in numbers}
        self.objects = [(part, spec.accessors[part.number - 1]) for part in table.layout.predicted if part.object >= 0]
        self.smooth = {
            part: (self.offsets[part], part.size, getattr(part.kind, "turn", None) or 0.0)
            for part in numbers
            if part in table.layout.smooth
        }
        """The offset, the size and, for an angle, a full turn."""
        self.private = [
            part for part in table.layout.predicted if part.field and part.field.options.when != When.ALWAYS
        ]
        """The parts that some clients are not sent."""


class Track:
    def __init__(self, handle: Handle, plan: Plan, tracks: Any) -> None:
        self.actor, self.handle, self.plan, self.tracks = handle.actor, handle, plan, tracks
        self.drawing: Any = None
        self.words = zeros(plan.size * plan.width, "q")
        """An entry for each tick, in a ring."""
        self.floats = as_floats(self.words)
        self.alive = zeros(plan.size, "B")
        self.objects: list[Any] = [None] * (plan.size if plan.objects else 0)
        self.first = self.last = 0
        """The ticks that it has entries for."""
        self.base = 0
        """The last tick that the server has spoken for. A replay leaves the entries up to there as they are."""
        self.start = 0
        """In a run, it takes part in the ticks after this one."""
        self.truth: list[Any] = []
        """The server's newest values of `plan.objects`."""
        self.guessed = 0
        """The parts that this client is not sent. It goes on from its own guesses."""
        self.is_active = self.is_pawn = False
        self.is_concluded = False
        """Whether the server's newest version is the one that it was despawned in, which is no tick's state."""
        self.controller: Any = None
        """Of the local player whose pawn it is."""
        self.forwarded: Any = None
        """The controls that another's pawn is run with."""
        self.born = self.first_step = self.site = self.claimed = 0
        """Of a predicted spawn: its tick, that of its first step, and its site; and the tick of its own last child
        that the server has sent."""
        self.step: Any = None
        """The actor's method, from its first call in a run to the end of that run."""
        self.spawner: Track | None = None
        """Until the server's arrives."""
        self.is_newborn, self.is_announced = False, True
        self.ended_at = self.teleported_at = -1

    def entry(self, tick: int) -> int:
        entry = tick % self.plan.size
        return entry + self.plan.size * (entry < 0)

    def begin(self, tick: int) -> None:
        """Forget the past, and take the actor as it stands."""
        self.first = self.last = self.base = self.start = tick
        self.ended_at = tick
        self.record(tick)
        self.ended_at = -1

    def record(self, tick: int) -> None:
        plan, table, entry = self.plan, self.handle.table, self.entry(tick)
        if tick > self.last:
            self.last, self.first = tick, max(self.first, tick - plan.size + 1)
        self.alive[entry] = table is not None
        if table is None:
            if tick != self.ended_at:
                self.copy(self.entry(tick - 1), entry)
            return
        for position in range(plan.width):
            word = plan.words[position]
            self.words[entry * plan.width + position] = table.ints[
                table.origin[word] + self.handle.row * table.stride[word]
            ]
        if plan.objects:
            self.objects[entry] = [_own(part, accessor.peek(self.handle)) for part, accessor in plan.objects]

    def record_birth(self, tick: int) -> None:
        """It was not there in the tick before, but is drawn coming from where it was spawned."""
        self.is_newborn = False
        if self.handle.table is not None:
            self.record(tick - 1)
        self.alive[self.entry(tick - 1)] = 0

    def record_end(self, tick: int) -> None:
        """It is about to lose its row, and is drawn going to where it is now."""
        if self.is_newborn:
            self.record_birth(tick)
        if tick > self.base:
            self.record(tick)
        self.ended_at = tick

    def copy(self, source: int, target: int) -> None:
        for position in range(self.plan.width):
            self.words[target * self.plan.width + position] = self.words[source * self.plan.width + position]

    def load(self, tick: int) -> None:
        plan, entry = self.plan, self.entry(tick)
        if tick < self.first or not self.alive[entry]:
            if self.handle.table is not None:
                self.tracks.take_out(self.actor)
            return
        if self.handle.table is None:
            self.tracks.put_back(self.actor)
        table = self.handle.table
        if table is None:
            return
        for position in range(plan.width):
            word = plan.words[position]
            table.ints[table.origin[word] + self.handle.row * table.stride[word]] = self.words[
                entry * plan.width + position
            ]
        if plan.objects:
            try:
                for (part, accessor), value in zip(plan.objects, self.objects[entry], strict=True):
                    accessor.overwrite(self.handle, _own(part, value))
            except FieldError as error:  # What the game wrote was checked then, so this is one of the server's.
                raise ProtocolError(f"sent a wrong value: {error}") from None

    def newest(self) -> int:
        """Where the history has the words of the server's newest version."""
        history, place = self.plan.table.history, self.handle.place
        return history.entry(place, history.counts[place] - 1) * history.width + HEADER

    def servers_word(self, word: int) -> int:
        return self.plan.table.history.words[self.newest() + word]

    def made_at(self) -> int:
        return self.plan.table.history.words[self.newest() - HEADER]

    def errors(self, tick: int) -> int:
        """The parts that differ from the server's newest version; or 1, if it has no state in that tick."""
        plan, entry, newest, parts = self.plan, self.entry(tick), self.newest(), 0
        if not (self.first <= tick <= self.last and self.alive[entry]):
            return 1
        for position in range(plan.width):
            differs = (
                self.words[entry * plan.width + position] != plan.table.history.words[newest + plan.sources[position]]
            )
            parts |= differs << plan.table.shape.part[plan.words[position]]
        if plan.objects:
            for (part, _), mine, theirs in zip(plan.objects, self.objects[entry], self.truth, strict=True):
                if mine != theirs and not self.travel_alike(part, mine, theirs):
                    parts |= part.bit
        return parts & ~self.guessed

    def travel_alike(self, part: Part, mine: Any, theirs: Any) -> bool:
        """A reference to a predicted spawn is None in the server's version until that spawn arrives."""
        lookup = Lookup(self.handle.store)
        return part.kind.has_references and part.kind.to_wire(mine, lookup) == part.kind.to_wire(theirs, lookup)  # type: ignore[no-any-return]

    def accept(self, tick: int) -> None:
        """Take the server's newest version as the state in a tick."""
        plan, entry, newest = self.plan, self.entry(tick), self.newest()
        guessed = self.guessed if self.first <= tick and self.alive[entry] else 0
        for position in range(plan.width):
            if not guessed >> plan.table.shape.part[plan.words[position]] & 1:
                self.words[entry * plan.width + position] = plan.table.history.words[newest + plan.sources[position]]
                self.check(entry * plan.width + position, plan.words[position])
        if plan.objects:
            mine = self.objects[entry]
            self.objects[entry] = [
                mine[n] if guessed & plan.objects[n][0].bit else self.truth[n] for n in range(len(plan.objects))
            ]
        if tick < self.first or tick == self.last or not self.alive[entry]:
            self.first, self.born = tick, 0
        if self.base < self.teleported_at <= tick:  # It stands only if the server says so too.
            self.teleported_at = -1
        self.alive[entry], self.base = 1, tick

    def check(self, at: int, word: int) -> None:
        """The game's code is about to run on a number of the server's."""
        shape = self.plan.table.shape
        if shape.mode[word] in (STEPS, EXACT) and not shape.lowest[word] <= self.floats[at] <= shape.highest[word]:
            part = shape.layout.parts[shape.part[word]]
            raise ProtocolError(f"sent a wrong value: {part.kind.label} is {self.floats[at]}")

    def has_changed(self) -> bool:
        """In the last tick."""
        plan, before, after = self.plan, self.entry(self.last - 1), self.entry(self.last)
        for position in range(plan.width):
            if self.words[before * plan.width + position] != self.words[after * plan.width + position]:
                return True
        return self.alive[before] != self.alive[after] or bool(
            plan.objects and self.objects[before] != self.objects[after]
        )

    def state(self, tick: int) -> dict[Part, Any] | None:
        """For comparing two runs of a tick."""
        plan, entry = self.plan, self.entry(tick)
        if not self.alive[entry]:
            return None
        state: dict[Part, Any] = {}
        for part, offset in plan.offsets.items():
            state[part] = [self.words[entry * plan.width + offset + component] for component in range(part.size)]
        for n in range(len(plan.objects)):
            state[plan.objects[n][0]] = self.objects[entry][n]
        return state


def _own(part: Part, value: Any) -> Any:
    """A copy, if the game could edit it."""
    return part.kind.check(value) if part.kind.mutable else value
