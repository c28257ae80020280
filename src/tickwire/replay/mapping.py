"""Pairs the classes, fields, calls and messages of a recording with those of the game as it is now, by name."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Iterable
from typing import Any

from tickwire.errors import FieldError
from tickwire.replay.converting import Converter
from tickwire.replay.decoder import Entity, sizes_of
from tickwire.replay.describing import catalog_of, describe
from tickwire.replay.format import INTERVAL_BITS, ClassSchema, FieldSchema, Schema
from tickwire.replay.renaming import with_current_names
from tickwire.replay.staging import UNFIT, Plan
from tickwire.replay.values import wire_of
from tickwire.session import Blueprint
from tickwire.world.storage.layout import Part, float_bits


def _same(old: Any, new: Any) -> bool:
    """As text, because dicts that differ in order are equal, and the order of a struct's fields matters."""
    return json.dumps(old) == json.dumps(new)


def _words_of(wire: Any) -> tuple[int, ...]:
    numbers = wire if isinstance(wire, tuple) else (wire,)
    return tuple(float_bits(number) if isinstance(number, float) else int(number) for number in numbers)


def _unpaced(link: tuple[int, int]) -> tuple[int, int]:
    """Without its update interval, by which a client would draw the actor later. See `lookahead`."""
    return link[0] & ~INTERVAL_BITS, link[1]


class Mapping:
    def __init__(self, schema: Schema, blueprint: Blueprint) -> None:
        catalog = catalog_of(blueprint)
        schema = with_current_names(schema, catalog)
        self._schema, self._catalog, self._converter = schema, catalog, Converter(schema)
        self._now = describe(blueprint, schema.max_items)
        self._numbers = {spec.name: number for number, spec in enumerate(catalog.specs)}
        self._messages = {kind.cls.__name__: number for number, kind in enumerate(catalog.messages.choices)}
        self.plans = [self._plan(cls) if cls.name in self._numbers else None for cls in schema.actors]
        """By recorded class; None if the game no longer has it."""
        self.smooth = [
            catalog.specs[self._numbers[cls.name]].layout.smooth if cls.name in self._numbers else ()
            for cls in schema.actors
        ]
        """By recorded class: the game's parts that are drawn between versions."""
        self._has_initial = [any(field.initial for field in cls.fields) for cls in schema.actors]

    def _plan(self, cls: ClassSchema) -> Plan:
        number = self._numbers[cls.name]
        spec, now = self._catalog.specs[number], self._now.actors[number]
        recorded = {field.name: (part, field) for part, field in enumerate(cls.fields, 1)}
        sizes = sizes_of(now)
        sources = [0] + [-1] * (len(sizes) - 1)
        converters: list[Callable[[Any], Any] | None] = [_unpaced] + [None] * (len(sizes) - 1)
        for part, field in enumerate(now.fields, 1):
            if field.name in recorded:
                sources[part], old = recorded[field.name]
                if not _same(old.type, field.type):
                    converters[part] = functools.partial(self._convert, old, spec.layout.parts[part])
        return Plan(number, sizes, sources, converters)

    def _convert(self, old: FieldSchema, part: Part, value: Any) -> Any:
        try:
            wire = self._converter.value(old.type, wire_of(old, value), part.kind)
        except FieldError:
            return UNFIT
        return wire if part.object >= 0 else _words_of(wire)

    def has_unrecorded(self, entity: Entity) -> bool:
        """Whether it has a field that can change on the server without the recording being told."""
        return self._has_initial[entity.kind] or entity.shown + 1 != 1 << len(entity.values)

    def smooth_changes(self, old: Entity, new: Entity) -> list[tuple[int, tuple[int, ...]]]:
        """For each of the game's smooth fields that differs between two versions: its first word, and its new words."""
        plan, changes = self.plans[new.kind], []
        assert plan is not None
        for part in self.smooth[new.kind]:
            source, convert = plan.sources[part.number], plan.converters[part.number]
            if source >= 0 and (old.shown & new.shown) >> source & 1 and old.values[source] != new.values[source]:
                words = convert(new.values[source]) if convert else new.values[source]
                if words is not UNFIT and len(words) == part.size:
                    changes.append((part.first, words))
        return changes

    def call(self, kind: int, number: int, arguments: list[Any]) -> tuple[int, list[Any]] | None:
        """A recorded call on an actor of a class that has a plan, as the game would make it now."""
        cls = self._schema.actors[kind]
        old, new_kind = cls.calls[number], self._numbers[cls.name]
        spec = self._catalog.specs[new_kind]
        number = spec.call_numbers.get(old.name, -1)
        if number < 0 or spec.calls[number].to_server:
            return None
        if not _same(old.arguments, self._now.actors[new_kind].calls[number].arguments):
            arguments = self._converter.fields(old.arguments, arguments, spec.calls[number].parameters)
        return number, arguments

    def message(self, number: int, fields: list[Any]) -> tuple[int, list[Any]] | None:
        old = self._schema.messages[number]
        number = self._messages.get(old["name"], -1)
        if number < 0:
            return None
        if not _same(old, self._now.messages[number]):
            fields = self._converter.value(old, fields, self._catalog.messages.choices[number])
        return number, fields

    def changes(self) -> list[str]:
        """How the game differs from the one that was recorded, a line for each difference."""
        old, new = _members(self._schema), _members(self._now)

        def outermost(names: Iterable[str]) -> list[str]:
            return [name for name in names if "." not in name or name.partition(".")[0] in old.keys() & new.keys()]

        return [
            *(f"{name} is gone" for name in outermost(name for name in old if name not in new)),
            *(f"{name} is new" for name in outermost(name for name in new if name not in old)),
            *(f"{name} has changed" for name in old if name in new and not _same(old[name], new[name])),
        ]


def _members(schema: Schema) -> dict[str, Any]:
    commands = schema.commands["items"] if schema.commands else []
    members: dict[str, Any] = {struct["name"]: struct for struct in (*schema.messages, *commands)}
    for cls in schema.actors:
        members[cls.name] = None
        members.update({f"{cls.name}.{field.name}": field.type for field in cls.fields})
        members.update({f"{cls.name}.{call.name}()": call.arguments for call in cls.calls})
    return members
