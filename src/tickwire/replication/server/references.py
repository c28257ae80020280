# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Keeps the ids of hidden actors out of the fields that one client is sent.

The history holds a field's *truth*. A client is sent its *form*: the truth with None for each actor that the client may
not see. A form changes with the truth, and also when a target enters or leaves the client's view; a change that leaves
the form as it was, such as a shuffle of hidden cards, is not sent at all.

A version must never reach a client in two forms, because later records are edits of it. So each field remembers from
which version each form holds, and a new form of a version that was already sent gets a new version: a copy, which only
this client is sent.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tickwire.replication.server.capture import Capture
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.forms import Forms
from tickwire.replication.server.interest import Interest
from tickwire.replication.server.ledger import Ledger
from tickwire.replication.server.registry import Registry
from tickwire.world.storage.arrays import grown, zeros
from tickwire.world.storage.table import Entity

NOBODY: frozenset[int] = frozenset()


class FilteredField:
    """A field of one actor that can refer to others, as one client knows it."""

    def __init__(self, index: int, part: Any) -> None:
        self.index, self.part = index, part
        self.truth: Any = None
        self.targets = self.hidden = NOBODY
        self.timeline: list[tuple[int, Any]] = []
        """Each form that may yet be a baseline, after the version from which it holds."""

    def form_at(self, version: int) -> Any:
        position = len(self.timeline) - 1
        while position and self.timeline[position][0] > version:
            position -= 1
        return self.timeline[position][1]


class ReferenceFilter:
    def __init__(
        self, encoder: Encoder, forms: Forms, actors: Mapping[int, Entity], interest: Interest, ledger: Ledger
    ) -> None:
        """`actors` has the world's, by id."""
        self.encoder, self.forms, self.actors, self.interest, self.ledger = encoder, forms, actors, interest, ledger
        self.registry: Registry = encoder.registry
        self.fields: dict[int, dict[int, FilteredField]] = {}
        """By index and part: those that the client has been sent."""
        self.referrers: dict[int, dict[FilteredField, None]] = {}
        """By the id of their target."""
        self.stirred: dict[int, None] = {}
        """The indices of the actors whose forms may have changed although their truths have not."""
        self.reformed, self.capacity = zeros(0, "q"), 0
        """By slot: the newest version in which a form changed."""

    def open(self, index: int, mask: int) -> int:
        """An actor is about to take a slot. Return the node of its spawn."""
        if self.ledger.top >= self.capacity:
            self.capacity = 2 * self.ledger.top + 32
            self.reformed = grown(self.reformed, self.capacity)
        self.fields[index] = {}
        for field, form in self.new_forms(index, mask, 0, False):
            field.timeline.append((-1, form))
        return self.ask(index, -1, mask)

    def close(self, index: int, slot: int) -> None:
        for field in self.fields.pop(index).values():
            self.aim(field, NOBODY)
        self.stirred.pop(index, None)
        self.reformed[slot] = 0

    def came_or_went(self, id: int, came: bool) -> None:
        for field in self.referrers.get(id, ()):
            if (id in field.hidden) == came:
                self.stirred[field.index] = None

    def review(self, slot: int, view: int, tick: int) -> bool:
        """Bring an actor's forms up to date, and return whether the client is owed a record for that."""
        registry, index = self.registry, self.ledger.index[slot]
        was_stirred = index in self.stirred
        self.stirred.pop(index, None)
        changes = self.new_forms(index, registry.masks[view], registry.kept(view), was_stirred)
        if not changes:
            return False
        capture: Capture = self.encoder.captures[registry.kind[index]]
        sent, acked = self.ledger.holdings[slot].sent, self.ledger.holdings[slot].acked
        if registry.version[index] == sent and not capture.reissue(registry.place[index], tick):
            self.stirred[index] = None
            return False
        version = self.reformed[slot] = registry.version[index]
        oldest_baseline = max(acked, version - capture.history.depth)
        for field, form in changes:
            timeline = field.timeline
            if timeline and timeline[len(timeline) - 1][0] > sent:
                timeline.pop()
            timeline.append((version, form))
            while len(timeline) > 1 and timeline[1][0] <= oldest_baseline:
                del timeline[0]
        return True

    def conclude(self, index: int, mask: int) -> None:
        """Bring the forms of a despawned actor up to date. A client that has this version already keeps its form."""
        for field, form in self.new_forms(index, mask, ~mask, True):
            field.timeline.append((self.registry.version[index], form))

    def new_forms(self, index: int, mask: int, kept: int, was_stirred: bool) -> list[tuple[FilteredField, Any]]:
        """The fields whose form is not their last, each with what it is now. A `kept` part stays at its old truth."""
        registry, fields, changes = self.registry, self.fields[index], []
        capture: Capture = self.encoder.captures[registry.kind[index]]
        first = capture.history.entry(registry.place[index], registry.version[index]) * capture.shape.object_count
        for part in capture.table.layout.referring_parts:
            number = part.number
            field = fields.get(number)
            if mask >> number & 1:
                truth = capture.history.objects[first + capture.shape.slot[number]]
            elif field is None:
                continue
            elif kept >> number & 1:
                truth = field.truth
            else:
                self.aim(fields.pop(number), NOBODY)
                continue
            if field is None:
                field = fields[number] = FilteredField(index, part)
            elif truth is field.truth and not was_stirred:
                continue
            form = self.look(field, truth)
            if not field.timeline or form != field.timeline[len(field.timeline) - 1][1]:
                changes.append((field, form))
        return changes

    def look(self, field: FilteredField, truth: Any) -> Any:
        """Judge each target, and return the form."""
        if truth is not field.truth:
            field.truth = truth
            self.aim(field, self.forms.targets(field.part, truth) if truth else NOBODY)
        hidden = []
        for id in field.targets:
            target = self.actors.get(id)
            index = -1 if target is None else target.__handle__.index
            # One that the client may see counts even before it has been sent, so that the two can come in any order.
            if index < 0 or not self.interest.relevant(index, self.ledger.slots.find(index) >= 0):
                hidden.append(id)
        field.hidden = frozenset(hidden) if hidden else NOBODY
        return self.forms.without(field.part, truth, field.hidden) if hidden else truth

    def aim(self, field: FilteredField, targets: frozenset[int]) -> None:
        if targets is field.targets:
            return
        for id in field.targets - targets:
            del self.referrers[id][field]
            if not self.referrers[id]:
                del self.referrers[id]
        for id in targets - field.targets:
            self.referrers.setdefault(id, {})[field] = None
        field.targets = targets

    def ask(self, index: int, baseline: int, mask: int) -> int:
        """As `Encoder.ask`, with this client's forms in place of the truths."""
        mask &= ~self.registry.referring[self.registry.kind[index]]
        edits = []
        for field in self.fields[index].values():
            since, form = field.timeline[len(field.timeline) - 1]
            if baseline < 0 or since > baseline:
                edits.append((field.part.number, None if baseline < 0 else field.form_at(baseline), form))
                mask |= field.part.bit
        return self.encoder.ask_with(index, baseline, mask, tuple(edits))
