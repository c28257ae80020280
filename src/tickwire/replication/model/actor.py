"""`Actor`: a thing in the world that the server replicates."""

from __future__ import annotations

import enum
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypedDict, Unpack, dataclass_transform

from tickwire.errors import DeclarationError, FieldTypeError, UsageError
from tickwire.replication.model.net import Net
from tickwire.replication.model.spec import ActorSpec, Relevancy, Settings
from tickwire.replication.storage.layout import OWNER_SHIFT
from tickwire.replication.storage.table import Handle
from tickwire.schema import Referable, When
from tickwire.schema.mistakes import refuse_async, refuse_options_in_body

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from tickwire.replication.model.player import Player
    from tickwire.replication.storage.columns import Columns
    from tickwire.replication.world import World


class Role(enum.Enum):
    AUTHORITY = "authority"
    """On the server."""
    AUTONOMOUS = "autonomous"
    """On the client that controls it."""
    SIMULATED = "simulated"
    """On any other client."""


class ActorOptions(TypedDict, total=False):
    relevant_within: float | None
    """Seen only this near to a player's viewpoint, measured from the field `position`."""
    relevant_to: Relevancy
    hysteresis: float
    """Once seen, an actor stays until it is this share further away than `relevant_within`. The default is 0.1."""
    update_rate: float | None
    """The most updates a second. The default is one a tick."""
    priority: float
    """Its weight when a client's bandwidth does not cover all that changed."""
    dormant: bool
    physics: bool
    """For `When.SIMULATED_OR_PHYSICS`."""
    forward_controls: bool
    """Send its controls to other clients, so that they predict it too."""


@dataclass_transform(kw_only_default=True, eq_default=False)
class Actor(Handle, Referable):
    """Subclass it, and every annotated public attribute is replicated.

    Define `simulate(self, controls: YourInput, dt: float)` to let a player control it. Other attributes stay where
    they are set; a client's copy is made without calling `__init__`, so set them in `on_spawn`.
    """

    __spec__: ClassVar[ActorSpec]
    __stated__: ClassVar[ActorOptions]
    __needs__: ClassVar[tuple[str, ...]] = ()
    """The names of the services without which it would do nothing."""
    _net: Net | None = None

    def __init_subclass__(cls, **options: Unpack[ActorOptions]) -> None:
        if unknown := options.keys() - ActorOptions.__annotations__.keys():
            known = ", ".join(ActorOptions.__annotations__)
            raise DeclarationError(f"{cls.__name__}: {min(unknown)}= is not an option of an actor; there are {known}")
        refuse_options_in_body(cls, ("relevant_within", "relevant_to", "update_rate", "forward_controls"))
        refuse_async(cls, ("simulate", "step", "on_spawn", "on_despawn"))
        cls.__stated__ = options
        # From every base, so that a class is no less hidden for having a mixin in front.
        stated = {name: value for c in reversed(cls.__mro__) for name, value in vars(c).get("__stated__", {}).items()}
        cls.__spec__ = ActorSpec(cls, Actor, Settings(**stated))
        for accessor in cls.__spec__.accessors:
            setattr(cls, accessor.field.name, accessor)

    def __init__(self, *positional: Any, **values: Any) -> None:
        if type(self) is Actor:
            raise FieldTypeError("Actor itself cannot be made; declare a subclass")
        if positional:
            raise FieldTypeError(f"{type(self).__name__} takes its fields by name")
        Handle.__init__(self)
        self._values = [
            accessor.checked(
                self, values.pop(name) if (name := accessor.field.name) in values else accessor.field.default()
            )
            for accessor in self.__spec__.accessors
        ]
        if values:
            names = ", ".join(field.name for field in self.__spec__.fields)
            advice = "pass it to world.spawn" if min(values) in ("owner", "parent") else f"its fields are {names}"
            raise FieldTypeError(f"{type(self).__name__} has no field {min(values)!r}; {advice}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id or 'unspawned'}{', despawned' if self.id and not self.alive else ''}>"

    @property
    def world(self) -> World:
        """The world that it is in, or was in last."""
        if self._world is None:
            raise UsageError(f"this {type(self).__name__} is not in a world yet; pass it to world.spawn")
        world: World = self._world
        return world

    @property
    def owner(self) -> Player | None:
        """Who may call its server RPCs and is sent its owner-only fields. Set it on the server."""
        return None if self._world is None else self.world.player(self._link >> OWNER_SHIFT)

    @owner.setter
    def owner(self, player: Player | None) -> None:
        self.world._set_owner(self, player)

    @property
    def group(self) -> Hashable:
        """Its team, for `When.GROUP_ONLY` and `Relevancy.GROUP`. Only the server knows it."""
        return self.net._group

    @group.setter
    def group(self, group: Hashable) -> None:
        self.net._change("_group", group)

    @property
    def role(self) -> Role:
        """What this side is to the actor."""
        return Role.AUTHORITY if self._world is None else self.world._role_of(self)

    @property
    def net(self) -> Net:
        """How this one actor is replicated: its parent, room, update rate, priority and dormancy."""
        if self._net is None:
            self._net = Net(self)
        return self._net

    @property
    def smoothed(self) -> Self:
        """For drawing: `smooth` fields are interpolated, or predicted if this client controls the actor."""
        smoothed: Self = self if self._table is None else self._world._smoothed(self)
        return smoothed

    def set_when(self, field: str, when: When | bool | None) -> None:
        """Change who is sent one field of this actor. True and False switch it on and off; None undoes the change."""
        self.net._set_when(field, when)

    def step(self, dt: float) -> None:
        """Each tick on the server, after `simulate`, and on a client that predicts this actor."""

    def on_spawn(self) -> None:
        """On each side, when the actor has entered that side's world."""

    def on_despawn(self) -> None:
        """On each side, when it has left."""

    @classmethod
    def visible_to(cls, columns: Columns, player: Player) -> ArrayLike:
        """Override it for fog of war: a bool for each row of `columns`. It narrows the class's other rules."""
        return True
