"""`Walker`: an actor that moves by commands."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar

from tickwire.calls import rpc
from tickwire.errors import FieldError, UsageError
from tickwire.motion.aim import is_aim
from tickwire.motion.character import Character
from tickwire.motion.commands import Command, Function
from tickwire.motion.events import Played
from tickwire.motion.geometry import REACH_CM, as_point
from tickwire.motion.pilot import Pilot
from tickwire.motion.presence import Host, Presence
from tickwire.motion.settings import Traits
from tickwire.schema import Vec2, When, field
from tickwire.world import Actor

_Count = Annotated[int, field(min=0)]
_Point = Annotated[Vec2, field(step=1, min=-REACH_CM, max=REACH_CM - 1)]


def _is_command(walker: Walker, serial: int, function: int, argument: int, *rest: Any) -> bool:
    try:
        Command(walker.id, function, argument)
    except FieldError:
        return False
    return not rest[-1] or is_aim(rest[-1])


class Walker(Actor):
    """Subclass it, and add `Movement()` to the game's services.

    The server moves a walker that has no owner. One that has is moved by the owner's `pilot`, and checked.
    """

    position: Vec2 = field(
        step=1, min=-REACH_CM, max=REACH_CM - 1, clamp=True, when=When.INITIAL_ONLY | When.REPLAY_ONLY
    )
    """In centimetres. Each side works it out for itself. Setting it on the server is a teleport.

    The server advances it in every tick. A client works it out in each frame, with corrections eased in, so it is the
    same in `world.drawn`.
    """
    motion_snapshot: bytes = field(when=When.INITIAL_ONLY | When.REPLAY_ONLY)
    """What it is in the middle of, for a viewer who comes late and for replays. The service writes it."""
    motion_partner: Actor | None = field(default=None, when=When.INITIAL_ONLY | When.REPLAY_ONLY)
    """The partner of the emotion in the snapshot. The service writes it."""

    initial_traits: ClassVar[Traits] = Traits()
    piloted: ClassVar[bool] = True
    """Whether an owner moves it. Set it to False for a pet, which has an owner but goes where the server says."""
    __presence__: Presence | None = None
    """The service's handle on it. Names with one `_` are the game's."""

    @property
    def character(self) -> Character:
        """What it is doing on this side. Changes made through it stay on this side."""
        return _presence_of(self).current()

    @property
    def pilot(self) -> Pilot | None:
        """On its owner's client, what moves it. Elsewhere, None."""
        return _presence_of(self).pilot

    # For the server.

    def command(
        self,
        function: int,
        argument: int = 0,
        *,
        target: Iterable[float] | None = None,
        heading: float | None = None,
        partner: Actor | None = None,
        duration_ms: int = 0,
    ) -> None:
        """Walk to `target`, then act. It replaces what the walker was doing, unless a gate holds it.

        For a skill, write `command(*skill(3, loops=2))`. It raises on a walker that a player pilots, because a client
        ignores commands for its own character. `correct`, `teleport`, `die` and `change` work on any walker.
        """
        point = None if target is None else as_point("a command's target", target)
        if not isinstance(partner, Actor | None):
            raise FieldError(f"a command's partner must be an actor, not {partner!r}")
        command = Command(self.id, function, argument, heading, point, 0, duration_ms, partner.id if partner else None)
        _presence_of(self).command(command)

    def walk_to(self, target: Iterable[float], *, heading: float | None = None) -> None:
        """Walk there in a straight line, and stand."""
        self.command(Function.WAIT, target=target, heading=heading)

    def correct(self, position: Iterable[float], *, knock_down: bool | None = None) -> None:
        """Put it there, or as near as terrain lets it stand, and end its walk.

        Unless `knock_down` says, a long way over open terrain knocks it down.

        The server decides who falls. For a cheat, it measures from the position that was claimed. A walker that your
        own controller moves is not eased on its owner's screen, because the controller goes on from where it is drawn.

        A player's action that crosses the correction on its way is still played, at the corrected place. A fall, a
        teleport, death or a change of owner cuts it short instead.
        """
        _presence_of(self).correct(as_point("a corrected position", position), knock_down)

    def knock_down(self) -> None:
        """It falls where it is, and stands up again."""
        self.correct(self.character.position, knock_down=True)

    def teleport(self, position: Iterable[float], *, heading: float | None = None) -> None:
        """Jump there, and forget what was under way or waiting."""
        _presence_of(self).teleport(as_point("a teleport's position", position), heading)

    def die(self) -> None:
        """It stops at once. Commands wait until `revive`; a `teleport` drops them."""
        _presence_of(self).die()

    def revive(self) -> None:
        _presence_of(self).revive()

    def change(self, **traits: Any) -> None:
        """Change some of its `Traits`, as in `change(speed=150, mounted=True)`."""
        _presence_of(self).change(self.character.traits.changed(**traits))

    # Hooks.

    def on_played(self, played: Played) -> None:
        """On each side, when an action, a fall or a death begins. On the server, this is the place to deal damage."""

    def allows(self, command: Command) -> bool:
        """On the server, for each report from its owner that passed the speed check.

        A refused walk is answered with a correction. A refused action is shown to the others as standing still.
        """
        return True

    def on_cheat(self, command: Command) -> None:
        """On the server, when its owner was corrected for being too fast or inside terrain.

        An outage, a long frame or late news of a slower pace does not cause it. A player who runs on through an outage
        keeps the ground, for as long as their seat is held. These reports do not count as cheating either:

        - One sent before the player heard of a correction is dropped.
        - One that is too old, or at a former pace that the player may not have heard is over, gets a correction.
        - One on open ground, where the straight way there crosses terrain, gets a correction.
        - One from inside terrain, where the server put the walker, gets a correction to the nearest open ground within
          100 times `stride_cm`.

        In each case an action is still played where the server has the walker, unless it has since fallen, died or
        teleported.
        """

    # What travels.

    @rpc.multicast
    def _motion_news(self, data: bytes) -> None:
        _hear(self, data, None)

    @rpc.multicast
    def _motion_news_with(self, data: bytes, partner: Actor | None) -> None:
        _hear(self, data, partner.id if partner else None)

    @rpc.server(validate=_is_command)
    def _motion_report(
        self,
        serial: _Count,
        function: int,
        argument: int,
        heading: Annotated[float, field(min=0, max=360)],
        target: _Point,
        time_ms: _Count,
        partner: Actor | None,
        velocity: _Point,
        is_first: bool,
        aim: bytes = b"",
    ) -> None:
        place, onward = (target.x, target.y), (velocity.x, velocity.y) if function == Function.MOVE else None
        partner_id = partner.id if partner else None
        command = Command(self.id, function, argument, heading, place, time_ms, 0, partner_id, place, onward)
        _presence_of(self).report(command, serial, is_first, aim)

    @rpc.server
    def _motion_easing(self, serial: _Count, offset: _Point) -> None:
        _presence_of(self).hear_easing(serial, offset)


def _hear(walker: Walker, data: bytes, partner: int | None) -> None:
    # A bare spectator runs no service, and follows `position` instead.
    if Host in walker.world.extras:
        _presence_of(walker).hear(data, partner)


def _presence_of(walker: Walker) -> Presence:
    if walker.__presence__ is None:
        host: Host | None = walker.world.extras.get(Host)
        if host is None:
            raise UsageError(f"{type(walker).__name__} is a Walker, so its game needs services=[Movement()]")
        return host.adopt(walker)
    return walker.__presence__
