"""Replication's half on the server: it turns seats into players, and peers into viewers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from tickwire.calls import RpcDispatcher
from tickwire.errors import ConfigError, ProtocolError
from tickwire.protocol import Cause, Reason
from tickwire.replication import wire
from tickwire.replication.server.interest import Observer
from tickwire.replication.server.lull import Lull
from tickwire.replication.server.outlet import Outlet, PeerOutlet
from tickwire.replication.server.pipeline import Pipeline
from tickwire.replication.server.roster import Roster
from tickwire.replication.server.view import FormerLink, PlayerView, view_of
from tickwire.replication.server.viewer import Viewer
from tickwire.schema import pack
from tickwire.session import Peer, Seat, ServerHalf, ServerSession
from tickwire.world import Actor, Catalog, Player, ServerStore


class ReplicationServer(ServerHalf):
    serves_spectators = True

    def __init__(self, catalog: Catalog, session: ServerSession) -> None:
        if (depth := max((kind.depth() for kind in catalog.kinds()), default=0)) > session.limits.nesting:
            raise ConfigError(
                f"{catalog.game} nests values {depth} deep, over the limit nesting={session.limits.nesting}"
            )
        self._session = session
        self.store = store = ServerStore(catalog, session.limits, session.guard, session.platform.entropy(16))
        self.world = store.world
        self.pipeline = store.replicator = Pipeline(store)
        self.calls = store.messenger = RpcDispatcher(store, self.pipeline, session.platform.coroutines, session.drops)
        self.on_seatless_leave: Callable[[Player], None] = lambda player: None
        """Told before a player without a seat is removed."""
        self._roster = Roster(self.pipeline)
        self.lull = session.lull = Lull(self.pipeline)
        self._viewers: dict[Peer, Viewer] = {}
        self._seatless: dict[Player, None] = {}
        self._mail: dict[Peer, list[bytes]] = {}
        store.tick, session.may_simulate = session.tick, store.clock.run
        self._take_map()

    @property
    def may_sleep(self) -> bool:
        return not (self._mail or self.calls.has_unanswered)

    def player_of(self, seat: Seat) -> Player | None:
        """None until the seat has joined."""
        player: Player | None = seat.player
        return player if player is not None and player.alive else None

    def holders_of(self, actor: Actor) -> list[Peer]:
        """The peers that have been sent an actor and still see it."""
        return [peer for peer, viewer in self._viewers.items() if actor.__handle__.index in viewer.ledger.slots]

    def holds(self, peer: Peer, actor: Actor) -> bool:
        return peer in self._viewers and actor.__handle__.index in self._viewers[peer].ledger.slots

    def spectate(self, outlet: Outlet, groups: Iterable[Hashable] = ()) -> Viewer:
        """From the next tick, send `outlet` what a replay holds: every public actor, at any distance, in any room."""
        viewer, observer = self._open(outlet, spectator=True), Observer(0)
        observer.groups = set(groups)
        viewer.interest.set_observers([observer])
        return viewer

    def close_viewer(self, viewer: Viewer) -> None:
        self.pipeline.close_viewer(viewer)
        self._roster.newcomers.pop(viewer, None)

    def add_stand_in(self, name: str, outlet: Outlet) -> Player:
        player = self.enrol(self._session.seating.new_id(), name)
        view = view_of(player)
        view.viewer = self._open(outlet)
        view.viewer.interest.set_observers([view.observer])
        view.viewer.greetings.append(bytes([wire.JOINED]) + pack((0, player.id)))
        return player

    @property
    def stand_ins(self) -> list[Player]:
        return [player for player in self._seatless if view_of(player).viewer is not self.pipeline.nobody]

    def enrol(self, id: int, name: str) -> Player:
        """A player with neither a seat nor a viewer."""
        player = self._link(self.store.add_player(id, name))
        self._seatless[player] = None
        self._roster.came.append(player.__handle__)
        return player

    def expel(self, player: Player) -> None:
        """Remove one who has no seat."""
        viewer = view_of(player).viewer
        self.on_seatless_leave(player)
        self._session.seating.absentees.leaving.pop(player.id, None)
        del self._seatless[player]
        self._remove(player)
        if viewer is not self.pipeline.nobody:
            self.close_viewer(viewer)

    def _link(self, player: Player) -> Player:
        player.__handle__.link = PlayerView(player, self.pipeline, self._session)
        self.pipeline.on_focus(player.__handle__)
        return player

    def _open(self, outlet: Outlet, spectator: bool = False) -> Viewer:
        viewer = self.pipeline.open_viewer(outlet, spectator)
        self._roster.newcomers[viewer] = None
        return viewer

    def _locals(self, peer: Peer) -> dict[int, Player]:
        viewer = self._viewers.get(peer)
        players = {local: self.player_of(seat) for local, seat in peer.seats.items()}
        return {local: p for local, p in players.items() if p is not None and view_of(p).viewer is viewer}

    def _refocus(self, viewer: Viewer) -> None:
        """It has gained a player, or lost one."""
        if isinstance(viewer.outlet, PeerOutlet) and self._viewers.get(peer := viewer.outlet.peer) is viewer:
            viewer.interest.set_observers([view_of(player).observer for player in self._locals(peer).values()])

    def _welcome(self, player: Player, seat: Seat) -> None:
        if seat.peer not in self._viewers:
            self._viewers[seat.peer] = self._open(PeerOutlet(seat.peer, self._session))
        former = view_of(player).viewer
        viewer = view_of(player).viewer = self._viewers[seat.peer]
        viewer.outlet.loaded = seat.peer.loaded
        greeting = bytes([wire.JOINED]) + pack((seat.login.local, seat.id))
        if greeting not in viewer.greetings:
            viewer.greetings.append(greeting)
        self._refocus(viewer)
        if former is not viewer:
            self._refocus(former)

    def on_join(self, seat: Seat) -> None:
        if seat.player is None and seat.is_spectator:
            seat.player = self._link(self.store.add_spectator(seat.id, seat.name))
            seat.player.data, view_of(seat.player).seat = seat.data, seat
        elif seat.player is None:
            player = seat.player = self.enrol(seat.id, seat.name) if seat.absentee is None else seat.absentee.player
            # As in a resume, what the game has kept there counts for more than what this login gave.
            player.data, view_of(player).seat = seat.data if player.data is None else player.data, seat
            del self._seatless[player]
            if not player.connected:
                self.store.set_connected(player.__handle__, True)
        self._welcome(seat.player, seat)

    def on_suspend(self, seat: Seat) -> None:
        if (player := self.player_of(seat)) is not None:
            self.store.set_connected(player.__handle__, False)

    def on_resume(self, seat: Seat) -> None:
        if (player := self.player_of(seat)) is not None:
            self.store.set_connected(player.__handle__, True)
            if view_of(player).viewer is not self._viewers.get(seat.peer):
                self._welcome(player, seat)

    def on_leave(self, seat: Seat) -> None:
        # When the server closes, the world stays as it is, for `on_close`.
        if (player := self.player_of(seat)) is not None and not self._session.closed:
            viewer = view_of(player).viewer
            self._remove(player)
            self._refocus(viewer)

    def _remove(self, player: Player) -> None:
        if player.id not in self.store.spectators:
            self._roster.left.append(player.id)
        self.store.remove_player(player.__handle__)
        player.__handle__.link = FormerLink(player.stats)

    def on_disconnect(self, peer: Peer) -> None:
        self._mail.pop(peer, None)
        if peer in self._viewers:
            self.close_viewer(self._viewers.pop(peer))

    def on_map(self) -> None:
        self._take_map()
        for peer, viewer in self._viewers.items():
            viewer.outlet.loaded = peer.loaded

    def _take_map(self) -> None:
        session, store = self._session, self.store
        store.map, store.map_name, store.settings = session.map, session.map_name, session.settings

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        if peer.is_spectator:
            raise ProtocolError("sent a call or a message as a spectator")
        if not peer.calls.allow(self._session.now):
            peer.close(
                Reason(f"sent more than calls_per_s={self._session.limits.calls_per_s} calls a second", Cause.LIMIT)
            )
            return
        self._session.intake.count_values(peer, channel, data, 1)
        self._mail.setdefault(peer, []).append(data)

    def on_small_messages(self, peer: Peer, channel: str, messages: list[bytes]) -> bool:
        if not peer.calls.allow(self._session.now, len(messages)):
            return False
        self._mail.setdefault(peer, []).extend(messages)
        return True

    def input(self) -> None:
        self.store.begin_tick(self._session.tick)
        self.calls.poll()
        mail, self._mail = self._mail, {}
        for peer, letters in mail.items():
            if peer not in self._viewers:
                self._session.drops["call_without_player"] += len(letters)
                continue
            sender, players = self.pipeline.recipients[self._viewers[peer]], self._locals(peer)
            try:
                self.calls.receive(peer, sender, players, letters)
            except ProtocolError as error:
                peer.close(Reason(f"protocol error: {error}", Cause.PROTOCOL))

    def capture(self) -> None:
        kicked = [player for player in self._seatless if view_of(player).is_kicked] if self.pipeline.has_kicks else []
        self.pipeline.has_kicks = bool(kicked)
        for player in kicked:
            self.expel(player)
        self.pipeline.capture(self._session.tick)

    def send(self) -> None:
        # Players arrive before anything that names them, and leave after.
        self._roster.send_arrivals()
        self.pipeline.send(self._session.tick)
        self._roster.send_departures()
        self.lull.on_sent()

    def stats(self) -> dict[str, Any]:
        updates = self.pipeline.updates
        return {
            "actors": len(self.store.actors),
            "viewers": len(self.pipeline.viewers),
            "viewers_sharing": len(self.pipeline.followers.all),
            "records_sent": updates.records,
            "records_packed": self.pipeline.encoder.packed,
            "records_deferred": updates.deferred,
            "record_bytes": updates.record_bits // 8,
        }
