"""`Rules`: the half that calls a game's hooks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tickwire.errors import Refused
from tickwire.game import Game
from tickwire.logs import get_logger
from tickwire.matches import Match
from tickwire.protocol import Cause, Reason
from tickwire.replication import Replication
from tickwire.saves import note_class_variables
from tickwire.schema import Message
from tickwire.session import Seat, ServerHalf, ServerSession, Service
from tickwire.session.promises import Guest
from tickwire.world import Actor, Player

log = get_logger("tickwire")


def _is_overridden(game: Game, hook: str) -> bool:
    return getattr(getattr(game, hook), "__func__", None) is not getattr(Game, hook)


def _handlers_of(game: Game) -> dict[type[Any], list[Callable[[Player, Message], object]]]:
    """For each class of message that clients may send."""
    marked = game.__handlers__
    takes_the_rest = not marked or (
        _is_overridden(game, "on_message") and not any("on_message" in names for names in marked.values())
    )
    names = {cls: ["on_message"] for cls in game.__declared__[1] if takes_the_rest} | dict(marked)
    return {cls: [getattr(game, name) for name in each] for cls, each in names.items()}


class Rules(ServerHalf):
    """Calls a game's hooks. As the last half, it finds every service ready, and is first to hear of an ending."""

    serves_spectators = True

    def __init__(self, match: Match[Game], session: ServerSession) -> None:
        game = self._game = match.game
        self.match, self.session = match, session
        self._replication = session.service(Replication)
        self.store, self.world = self._replication.store, self._replication.world
        self._started = self._hinted = self._is_restored = False
        game.__rules__, self.store.rules = self, game
        note_class_variables(self.store.catalog, type(game))
        self._replication.calls.handlers = _handlers_of(game)
        self._replication.on_seatless_leave = lambda player: session.guard(game.on_leave, player)
        self._replication.lull.simulate = self.simulate
        self._replication.lull.wants_every_tick = lambda: _is_overridden(game, "on_tick")

    @property
    def checks_logins(self) -> bool:
        return _is_overridden(self._game, "on_login")

    @property
    def may_sleep(self) -> bool:
        return True

    def on_start(self) -> None:
        self._started = True
        if not self._is_restored:
            self._game.on_start()
            return
        for actor in list(self.store.actors.values()):
            if actor.alive:
                actor.on_restore()
        self._game.on_restore()

    def restore(self, state: None) -> None:
        self._is_restored = True

    def change_map(self, name: str, settings: dict[str, Any], keep: set[Actor]) -> None:
        self.session.change_map(name, settings)
        self.store.timers.clear()
        self.world.despawn_many([each for each in self.world.all() if not (each.__handle__.parent_id or each in keep)])
        for actor in self.world.all():  # Wherever the game puts it in the new map, it did not go there.
            actor.net.teleport()
        self._game.on_start()
        for player in self._replication.stand_ins:
            self.session.guard(self._game.on_join, player)

    def _tell(self, hook: Any, seat: Seat) -> None:
        if (player := self._replication.player_of(seat)) is not None and not seat.is_spectator:
            self.session.guard(hook, player)

    def on_join(self, seat: Seat) -> None:
        if (player := self._replication.player_of(seat)) is None:
            return
        if seat.absentee is not None:
            self.session.guard(self._game.on_resume, player)
            if seat.absentee.map_serial == seat.map_serial:
                return
        for actor in player.__handle__.owned:  # Kept from the last map, it is about to be put in its place.
            actor.net.teleport()
        hook = "on_spectate" if seat.is_spectator else "on_join"
        try:
            self.session.guard.timed(getattr(self._game, hook), player)
        except Refused as refusal:
            seat.kick(Reason(str(refusal) or "refused", Cause.REFUSED))
        except Exception as error:  # Half set up, the player would sit in a game that does not work.
            self.session.guard.report(error, f"{type(self._game).__name__}.{hook}")
            seat.kick(Reason("the server failed while setting this player up", Cause.ERROR))
        handle = player.__handle__
        is_blind = handle.chosen_viewpoints is None and not handle.viewpoints and self.store.catalog.uses_distance
        is_forgotten = seat.is_spectator and not _is_overridden(self._game, hook)
        is_meant_to_see = is_forgotten or any(actor.__spec__.layout.position for actor in handle.owned)
        if is_blind and is_meant_to_see and not self._hinted:
            self._hinted = True
            text = "%r has no pawn and no viewpoint, so sees nothing that has relevant_within; set one in %s"
            log.warning(text, player, hook)

    def on_no_show(self, guest: Guest) -> None:
        """As if they had come and left at once, which any game must cope with. One that waits for them is released."""
        name, data = guest.luggage()
        player = guest.player = self._replication.enrol(guest.id, name)
        player.data = data
        self.store.set_connected(player.__handle__, False)
        try:
            self.session.guard.timed(self._game.on_join, player)
        except Refused:
            pass
        except Exception as error:
            self.session.guard.report(error, f"{type(self._game).__name__}.on_join")
        self.session.seating.promises.withdraw(guest)  # Or `on_leave` could move them on with the others.
        self._replication.expel(player)

    def on_suspend(self, seat: Seat) -> None:
        self._tell(self._game.on_disconnect, seat)

    def on_resume(self, seat: Seat) -> None:
        self._tell(self._game.on_resume, seat)

    def on_leave(self, seat: Seat) -> None:
        # The next server has them from the save, and carries out any kick or move that was pending.
        if not self.session.endpoint.is_restarting:
            self._tell(self._game.on_leave, seat)

    def on_drain(self, seconds: float) -> None:
        self._game.on_drain(seconds)

    def simulate(self) -> None:
        self.store.run_timers()
        self.session.guard(self._game.on_tick, self.session.tick_s)

    def on_close(self) -> None:
        if self._started:
            self.session.guard(self._game.on_close)


class RulesService(Service[Rules, Any]):
    name = "rules"

    def __init__(self, match: Match[Game]) -> None:
        self._match = match

    def server(self, session: ServerSession) -> Rules:
        return Rules(self._match, session)
