"""`actor.net`: the replication settings of one actor."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tickwire.errors import ConfigError
from tickwire.schema import Input, When
from tickwire.spelling import SpellChecked
from tickwire.world import predictors
from tickwire.world.spec import PredictedBy, is_positive
from tickwire.world.storage.table import Handle

if TYPE_CHECKING:
    from tickwire.world.actor import Actor


@dataclass(slots=True)
class NetOptions:
    """An actor has these once it differs from its class, whose `Settings` have the same names."""

    update_rate: float | None
    priority: float
    dormant: bool
    physics: bool
    predicted_by: PredictedBy | None
    group: Hashable = None
    room: Hashable = None
    whens: dict[str, When] = field(default_factory=dict)
    controls: Input | None = None


def options_of(handle: Handle) -> NetOptions:
    """To be changed."""
    if handle.options is None:
        settings = handle.spec.settings
        handle.options = NetOptions(
            settings.update_rate, settings.priority, settings.dormant, settings.physics, settings.predicted_by
        )
    options: NetOptions = handle.options
    return options


def option(handle: Handle, name: str) -> Any:
    return getattr(handle.options or handle.spec.settings, name, None)


def when_of(handle: Handle, name: str) -> When:
    declared: When = handle.spec.layout.by_name[name].field.options.when
    return declared if handle.options is None else options_of(handle).whens.get(name, declared)


def change(actor: Actor, name: str, value: Any) -> None:
    handle = actor.__handle__
    if name in ("group", "room") and not isinstance(value, Hashable):
        raise ConfigError(f"{actor!r}: a {name} is a name or a number, not {value!r}")
    if handle.store is not None and not handle.store.has_authority(f"an actor's {name}"):
        return
    if getattr(options_of(handle), name) != value:
        setattr(handle.options, name, value)
        if handle.table is not None:
            handle.store.configure(handle, flush=name != "priority")


def set_when(actor: Actor, name: str, when: When | bool | None) -> None:
    spec = actor.__spec__
    declared = next((field for field in spec.fields if field.name == name), None)
    if declared is None:
        raise ConfigError(f"{spec.name} has no field {name!r}; it has {', '.join(f.name for f in spec.fields)}")
    whens = {other: condition for other, condition in options_of(actor.__handle__).whens.items() if other != name}
    if when is False:
        when = When.NEVER
    elif when is True:
        # Switching a field on must not widen who sees it.
        when = When.ALWAYS if declared.options.when == When.NEVER else None
    if when is not None:
        if not isinstance(when, When):
            raise ConfigError(f"{spec.name}.{name}: set_when takes a tickwire.When, a bool or None, not {when!r}")
        spec.check_condition(declared, when, ConfigError)
        whens[name] = when
    change(actor, "whens", whens)


class Net(SpellChecked):
    """The settings start as the class's, and can be changed on the server, before or after the spawn."""

    __slots__ = ("_actor",)

    def __init__(self, actor: Actor) -> None:
        object.__setattr__(self, "_actor", actor)

    _actor: Actor

    def _positive(self, name: str, value: float) -> float:
        if not is_positive(value):
            raise ConfigError(f"{self._actor!r}: {name} must be a positive number, not {value!r}")
        return value

    @property
    def room(self) -> Hashable:
        """If set, only players whose `groups` hold it see the actor, whatever its class says."""
        room: Hashable = option(self._actor.__handle__, "room")
        return room

    @room.setter
    def room(self, room: Hashable) -> None:
        change(self._actor, "room", room)

    @property
    def update_rate(self) -> float | None:
        """The most updates a second; None is one a tick.

        Updates are a whole number of ticks apart, and the last change always arrives.
        """
        rate: float | None = option(self._actor.__handle__, "update_rate")
        return rate

    @update_rate.setter
    def update_rate(self, rate: float | None) -> None:
        change(self._actor, "update_rate", None if rate is None else self._positive("update_rate", rate))

    @property
    def priority(self) -> float:
        """Its weight when a client's bandwidth does not cover all that changed.

        An actor's claim on that bandwidth also grows with nearness, ownership and the time that it has waited.
        """
        priority: float = option(self._actor.__handle__, "priority")
        return priority

    @priority.setter
    def priority(self, priority: float) -> None:
        change(self._actor, "priority", self._positive("priority", priority))

    @property
    def dormant(self) -> bool:
        """A dormant actor stays on clients, but its changes wait until it is flushed or woken.

        A change in its owner, parent or rate, or in who gets which of its fields, also flushes it, and so does its
        despawn.
        """
        return bool(option(self._actor.__handle__, "dormant"))

    @dormant.setter
    def dormant(self, dormant: bool) -> None:
        change(self._actor, "dormant", bool(dormant))

    @property
    def physics(self) -> bool:
        """For `When.SIMULATED_OR_PHYSICS`."""
        return bool(option(self._actor.__handle__, "physics"))

    @physics.setter
    def physics(self, physics: bool) -> None:
        change(self._actor, "physics", bool(physics))

    @property
    def predicted_by(self) -> PredictedBy:
        """Which clients run it ahead of the server, at present. Assign None to go back to what its class says.

        It is `"owner"`, `"everyone"` or `"nobody"`.

        When this or the owner changes, the picture moves the actor to its new moment. One that becomes predicted
        catches up along its path. One that stops being predicted moves on more slowly, until the delayed picture has
        caught up with it. To find that path, the client runs its code ahead once more, as a replay that changes
        nothing.
        """
        handle = self._actor.__handle__
        who = predictors.predictors_of(handle, False) if handle.table is None else handle.store.predictors_of(handle)
        return predictors.NAMES[who]

    @predicted_by.setter
    def predicted_by(self, who: PredictedBy | None) -> None:
        spec = self._actor.__spec__
        spec.check_predicted_by(who, ConfigError)
        change(self._actor, "predicted_by", who or spec.settings.predicted_by)

    @property
    def parent(self) -> Actor | None:
        """A sub-object is seen with its parent, has its parent's owner, and is despawned with it.

        It has its own fields and RPCs. While it has a parent, its own `relevant_within` does not count.
        """
        parent_id = self._actor.__handle__.parent_id
        return self._actor.world.get(parent_id) if parent_id else None

    @parent.setter
    def parent(self, parent: Actor | None) -> None:
        self._actor.world.__store__.set_parent(self._actor, parent)

    @property
    def children(self) -> list[Actor]:
        """Its sub-objects."""
        return self._actor.world.__store__.children_of(self._actor.__handle__) if self._actor.alive else []

    @property
    def controls(self) -> Any:
        """The controls that it was last simulated with, wherever that is known; else None."""
        options = self._actor.__handle__.options
        return None if options is None else options.controls

    def flush(self) -> None:
        """Send its changes at the next tick, although it is dormant or its next update is not due."""
        handle = self._actor.__handle__
        if handle.table is not None and handle.store.has_authority("flush"):
            handle.table.mark(handle, True)

    def teleport(self) -> None:
        """Say that it jumped in this tick, so that nobody draws it on the way.

        Nothing is interpolated, rewound or repeated across a teleport. An RPC that is called in this tick finds the
        actor at its new place, so pass the old place as an argument.

        A respawn by teleport keeps the actor and its fields, and predicted code can make it at once. A new pawn comes
        only from the server, a round trip later, with a `Despawned` and a `Spawned`.
        """
        if self._actor.alive:
            self._actor.world.__store__.teleport(self._actor)
