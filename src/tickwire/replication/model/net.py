"""`actor.net`: the replication settings of one actor."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from tickwire.errors import ConfigError
from tickwire.replication.model.spec import is_positive
from tickwire.schema import Input, When

if TYPE_CHECKING:
    from tickwire.replication.model.actor import Actor


class Net:
    """The settings start as the class's, and can be changed on the server, before or after the spawn."""

    def __init__(self, actor: Actor) -> None:
        settings = actor.__spec__.settings
        self._actor = actor
        self._group: Hashable = None
        self._room: Hashable = None
        self._update_rate, self._priority = settings.update_rate, settings.priority
        self._dormant, self._physics = settings.dormant, settings.physics
        self._whens: dict[str, When] = {}
        self._controls: Input | None = None

    def _change(self, name: str, value: Any) -> None:
        if name in ("_group", "_room") and not isinstance(value, Hashable):
            raise ConfigError(f"{self._actor!r}: a {name[1:]} is a name or a number, not {value!r}")
        world = self._actor._world
        if world is not None and not world._has_authority(f"an actor's {name[1:]}"):
            return
        if getattr(self, name) != value:
            setattr(self, name, value)
            if self._actor.alive:
                world._configure(self._actor, flush=name not in ("_priority", "_room"))

    def _set_when(self, name: str, when: When | bool | None) -> None:
        spec = self._actor.__spec__
        field = next((field for field in spec.fields if field.name == name), None)
        if field is None:
            raise ConfigError(f"{spec.name} has no field {name!r}; it has {', '.join(f.name for f in spec.fields)}")
        whens = {other: condition for other, condition in self._whens.items() if other != name}
        if when is False:
            when = When.NEVER
        elif when is True:
            # Switching a field on must not widen who sees it.
            when = When.ALWAYS if field.options.when == When.NEVER else None
        if when is not None:
            if not isinstance(when, When):
                raise ConfigError(f"{spec.name}.{name}: set_when takes a tickwire.When, a bool or None, not {when!r}")
            spec.check_condition(field, when, ConfigError)
            whens[name] = when
        self._change("_whens", whens)

    def _when_of(self, name: str) -> When:
        field = self._actor.__spec__.layout.by_name[name].field
        assert field is not None
        return self._whens.get(name, field.options.when)

    def _positive(self, name: str, value: float) -> float:
        if not is_positive(value):
            raise ConfigError(f"{self._actor!r}: {name} must be a positive number, not {value!r}")
        return value

    @property
    def room(self) -> Hashable:
        """If set, only players whose `groups` hold it see the actor, whatever its class says."""
        return self._room

    @room.setter
    def room(self, room: Hashable) -> None:
        self._change("_room", room)

    @property
    def update_rate(self) -> float | None:
        """The most updates a second; None is one a tick."""
        return self._update_rate

    @update_rate.setter
    def update_rate(self, rate: float | None) -> None:
        self._change("_update_rate", None if rate is None else self._positive("update_rate", rate))

    @property
    def priority(self) -> float:
        """Its weight when a client's bandwidth does not cover all that changed."""
        return self._priority

    @priority.setter
    def priority(self, priority: float) -> None:
        self._change("_priority", self._positive("priority", priority))

    @property
    def dormant(self) -> bool:
        """A dormant actor stays on clients, but its changes wait until it is flushed or woken."""
        return self._dormant

    @dormant.setter
    def dormant(self, dormant: bool) -> None:
        self._change("_dormant", bool(dormant))

    @property
    def physics(self) -> bool:
        """For `When.SIMULATED_OR_PHYSICS`."""
        return self._physics

    @physics.setter
    def physics(self, physics: bool) -> None:
        self._change("_physics", bool(physics))

    @property
    def parent(self) -> Actor | None:
        """A sub-object is seen with its parent, has its parent's owner, and is despawned with it."""
        actor = self._actor
        return actor.world.get(actor._parent_id) if actor._parent_id else None

    @parent.setter
    def parent(self, parent: Actor | None) -> None:
        self._actor.world._set_parent(self._actor, parent)

    @property
    def children(self) -> list[Actor]:
        """Its sub-objects."""
        return self._actor.world._children_of(self._actor) if self._actor.alive else []

    @property
    def controls(self) -> Any:
        """The controls that it was last simulated with, wherever that is known; else None."""
        return self._controls

    def flush(self) -> None:
        """Send its changes at the next tick, although it is dormant or its next update is not due."""
        actor = self._actor
        if actor._table is not None and actor.world._has_authority("flush"):
            actor._table.mark(actor._row, True)

    def teleport(self) -> None:
        """Say that it jumped in this tick, so that nobody draws it on the way."""
        if self._actor.alive:
            self._actor.world._teleport(self._actor)
