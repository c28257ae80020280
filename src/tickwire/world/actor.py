"""`Actor`: a thing in the world that the server replicates."""

from __future__ import annotations

import copy
import enum
import sys
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, TypedDict, TypeVar, Unpack, dataclass_transform

from tickwire.errors import DeclarationError, FieldTypeError, UsageError
from tickwire.schema import Referable, When
from tickwire.schema.mistakes import refuse_async, refuse_misspelt_hooks, refuse_options_in_body
from tickwire.schema.options import former_names
from tickwire.world import net
from tickwire.world.accessors import fill, initialise
from tickwire.world.net import Net
from tickwire.world.spec import ActorSpec, PredictedBy, Relevancy, Settings
from tickwire.world.storage.table import Entity, bind

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from tickwire.world.columns import Columns
    from tickwire.world.player import Player
    from tickwire.world.world import World

A = TypeVar("A", bound="Actor")
_GAMES_HOOKS = {"on_tick": "step", "on_update": "step", "on_start": "on_spawn", "on_destroy": "on_despawn"}
_GAMES_HOOKS |= {
    "on_step": "step",
    "on_simulate": "simulate",
    "on_create": "on_spawn",
    "on_change": '@on_change("field")',
}


class Role(enum.Enum):
    AUTHORITY = "authority"
    """On the server."""
    AUTONOMOUS = "autonomous"
    """On the client of an owner who controls or predicts it."""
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
    predicted_by: PredictedBy | None
    """Which clients run it ahead of the server. By default its owner or, if it has a `step` and no owner, everyone."""


@dataclass_transform(kw_only_default=True, eq_default=False)
class Actor(Entity, Referable):
    """Subclass it, and every annotated public attribute is replicated.

    Define `simulate(self, controls: YourInput, dt: float)` to let a player control it. Other attributes stay where
    they are set; a client's copy is made without calling `__init__`, so set them in `on_spawn`.

    Names that start with `_`, and `ClassVar`s, are not replicated. A field cannot take the name of a member of `Actor`,
    such as `id`, `owner`, `world`, `group`, `role`, `alive`, `net` or `step`. A subclass inherits fields, RPCs and
    class options.

    Likely slips raise, and name the fix: `troll.helth = 1`, a hook called `on_spawned`, and assigning to a class
    attribute that has no annotation. Writing a field on a client raises `UsageError`, outside predicted code.

    An actor equals only itself, so it cannot define `__eq__` or `__hash__`. `copy.copy` and `copy.deepcopy` work on one
    that has not spawned.
    """

    __spec__: ClassVar[ActorSpec]
    __stated__: ClassVar[ActorOptions]
    __needs__: ClassVar[tuple[str, ...]] = ()
    """The names of the services without which it would do nothing."""

    def __init_subclass__(cls, was: str | Sequence[str] = (), **options: Unpack[ActorOptions]) -> None:
        """`was` gives the names that the class had in older saves and replays."""
        if unknown := options.keys() - ActorOptions.__annotations__.keys():
            known = ", ".join(ActorOptions.__annotations__)
            raise DeclarationError(f"{cls.__name__}: {min(unknown)}= is not an option of an actor; there are {known}")
        refuse_options_in_body(
            cls, ("relevant_within", "relevant_to", "update_rate", "forward_controls", "predicted_by")
        )
        refuse_async(cls, ("simulate", "step", "on_spawn", "on_restore", "on_despawn"))
        refuse_misspelt_hooks(cls, ("simulate", "on_spawn", "on_restore", "on_despawn", "visible_to"), _GAMES_HOOKS)
        if cls.__eq__ is not Actor.__eq__ or cls.__hash__ is not Actor.__hash__:
            raise DeclarationError(f"{cls.__name__} cannot define __eq__ or __hash__: an actor is equal only to itself")
        cls.__stated__ = options
        # From every base, so that a class is no less hidden for having a mixin in front.
        stated = {name: value for c in reversed(cls.__mro__) for name, value in vars(c).get("__stated__", {}).items()}
        cls.__spec__ = ActorSpec(cls, Actor, Settings(**stated), former_names(was))
        for accessor in cls.__spec__.accessors:
            setattr(cls, accessor.field.name, accessor)

    def __init__(self, *positional: Any, **values: Any) -> None:
        if type(self) is Actor:
            raise FieldTypeError("Actor itself cannot be made; declare a subclass")
        if positional:
            raise FieldTypeError(f"{type(self).__name__} takes its fields by name")
        initialise(self, self.__spec__, values)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id or 'unspawned'}{', despawned' if self.id and not self.alive else ''}>"

    def __copy__(self) -> Self:
        """A new, unspawned actor with the same fields and attributes. Its fields have collections of their own."""
        twin = _twin_of(self)
        vars(twin).update(own_attributes(self))
        return twin

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        if self.id and Actor in memo:  # Another actor's copy refers to this one, as the original does.
            return self
        twin = memo[id(self)] = memo[Actor] = _twin_of(self)
        vars(twin).update(copy.deepcopy(own_attributes(self), memo))
        del memo[Actor]
        return twin

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise FieldTypeError(f"{self!r} cannot be pickled; use server.save(), or tickwire.to_dict for plain data")

    @property
    def id(self) -> int:
        """The same on every peer, and never reused. It is 0 until the spawn."""
        return 0 if self.__handle__ is None else self.__handle__.id

    @property
    def alive(self) -> bool:
        """Whether it is in a world. A despawned actor stays readable."""
        return self.__handle__ is not None and self.__handle__.table is not None

    @property
    def world(self) -> World:
        """The world that it is in, or was in last."""
        if self.__handle__ is None or self.__handle__.store is None:
            raise UsageError(f"this {type(self).__name__} is not in a world yet; pass it to world.spawn")
        world: World = self.__handle__.store.world
        return world

    @property
    def owner(self) -> Player | None:
        """Who may call its server RPCs and is sent its owner-only fields. Set it on the server."""
        handle = self.__handle__
        return None if handle is None or handle.store is None else handle.store.owner_of(handle)

    @owner.setter
    def owner(self, player: Player | None) -> None:
        self.world.__store__.set_owner(self, player)

    @property
    def group(self) -> Hashable:
        """Its team, for `When.GROUP_ONLY` and `Relevancy.GROUP`. Only the server knows it."""
        group: Hashable = net.option(self.__handle__, "group")
        return group

    @group.setter
    def group(self, group: Hashable) -> None:
        net.change(self, "group", group)

    @property
    def role(self) -> Role:
        """What this side is to the actor."""
        store = self.__handle__.store
        if store is not None and store.is_server and store.call.actor is not None:
            store.call.note_question(sys._getframe(1))  # noqa: SLF001
        return Role.AUTHORITY if store is None else self.world.__store__.role_of(self)

    @property
    def net(self) -> Net:
        """How this one actor is replicated: its parent, room, update rate, priority, dormancy and predictors."""
        return Net(self)

    def set_when(self, field: str, when: When | bool | None) -> None:
        """Change who is sent one field of this actor. `When.ALWAYS` shows it to everyone, and False to nobody.

        None goes back to the declared `when`. So does True, except that it shows a `When.NEVER` field to everyone.
        """
        net.set_when(self, field, when)

    def step(self, dt: float) -> None:
        """Each tick on the server, after `simulate`, and on a client that predicts this actor."""

    def on_spawn(self) -> None:
        """On each side, when the actor has entered that side's world."""

    def on_restore(self) -> None:
        """On the server, in place of `on_spawn`, once a save has been read. Set attributes that start with `_` here."""

    def on_despawn(self) -> None:
        """On each side, when it has left."""

    @classmethod
    def visible_to(cls, columns: Columns, player: Player) -> ArrayLike:
        """Override it for fog of war: a bool for each row of `columns`. It narrows the class's other rules.

        It may not spawn or despawn.
        """
        return True


def own_attributes(owner: object) -> dict[str, Any]:
    """Those that the game has set, and that are no fields. Dunder names are tickwire's."""
    return {name: value for name, value in vars(owner).items() if not name[:2] == name[-2:] == "__"}


def _twin_of(actor: A) -> A:
    twin, spec, options = Entity.__new__(type(actor)), actor.__spec__, actor.__handle__.options
    bind(twin, spec).options = copy.copy(options)
    fill(twin, [field.kind.check(getattr(actor, field.name)) for field in spec.layout.fields])
    return twin
