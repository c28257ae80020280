"""Replication's half on the server: it turns seats into players, and peers into viewers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from tickwire.errors import ConfigError, ProtocolError
from tickwire.protocol import Cause, Reason
from tickwire.replication import wire
from tickwire.replication.model.actor import Actor
from tickwire.replication.model.catalog import Catalog
from tickwire.replication.model.player import Player
from tickwire.replication.outbound.interest import Eye
from tickwire.replication.outbound.outlet import Outlet, PeerOutlet
from tickwire.replication.outbound.player import SeatedPlayer
from tickwire.replication.outbound.viewer import Viewer
from tickwire.replication.outbound.world import ServerWorld
from tickwire.schema import pack
from tickwire.session import Peer, Seat, ServerHalf, ServerSession


class ReplicationServer(ServerHalf):
    def __init__(self, catalog: Catalog, session: ServerSession) -> None:
        if (depth := max((kind.depth() for kind in catalog.kinds()), default=0)) > session.limits.nesting:
            raise ConfigError(
                f"{catalog.game} nests values {depth} deep, over the limit nesting={session.limits.nesting}"
            )
        self._session = session
        self.world = ServerWorld(catalog, session.limits, session.guard, session.platform.entropy(16))
        self._pipeline, self._post = self.world._pipeline, self.world._post
        self._post.drops = session.drops
        self.on_stand_in_leave: Callable[[Player], None] = lambda player: None
        self._viewers: dict[Peer, Viewer] = {}
        self._stand_ins: list[SeatedPlayer] = []
        self._mail: dict[Peer, list[bytes]] = {}
        self._came: list[tuple[int, str]] = []
        self._left: list[int] = []
        self._newcomers: list[Viewer] = []
        self._take_map()

    def player_of(self, seat: Seat) -> SeatedPlayer | None:
        """None until the seat has joined."""
        player = self.world.player(seat.id)
        return player if isinstance(player, SeatedPlayer) else None

    def holders_of(self, actor: Actor) -> list[Peer]:
        """The peers that have been sent an actor and still see it."""
        return [peer for peer, viewer in self._viewers.items() if actor._index in viewer.ledger.slots]

    def holds(self, peer: Peer, actor: Actor) -> bool:
        return peer in self._viewers and actor._index in self._viewers[peer].ledger.slots

    def spectate(self, outlet: Outlet, groups: Iterable[Hashable] = ()) -> Viewer:
        """From the next tick, send `outlet` what a replay holds: every public actor, at any distance, in any room."""
        viewer, eye = self._open(outlet, spectator=True), Eye(0)
        eye.groups = set(groups)
        viewer.interest.set_eyes([eye])
        return viewer

    def close_viewer(self, viewer: Viewer) -> None:
        self._pipeline.viewers.remove(viewer)
        if viewer in self._newcomers:
            self._newcomers.remove(viewer)

    def add_stand_in(self, name: str, outlet: Outlet) -> SeatedPlayer:
        viewer = self._open(outlet)
        player = self._enrol(next(self._session.seating.ids), name, viewer, None)
        self._stand_ins.append(player)
        viewer.interest.set_eyes([player.eye])
        viewer.greetings.append(bytes([wire.JOINED]) + pack((0, player.id)))
        return player

    @property
    def stand_ins(self) -> list[SeatedPlayer]:
        return list(self._stand_ins)

    def _open(self, outlet: Outlet, spectator: bool = False) -> Viewer:
        self._newcomers.append(self._pipeline.open_viewer(outlet, spectator))
        return self._newcomers[-1]

    def _enrol(self, id: int, name: str, viewer: Viewer, seat: Seat | None) -> SeatedPlayer:
        player = SeatedPlayer(id, name, self.world, viewer, seat, self._session.platform.conditions)
        self.world._players[id] = player
        self._came.append((id, name))
        if seat is not None:
            seat.player = player
        return player

    def _viewer_of(self, peer: Peer) -> Viewer:
        if peer not in self._viewers:
            self._viewers[peer] = self._open(PeerOutlet(peer, self._session))
        return self._viewers[peer]

    def _locals(self, peer: Peer) -> dict[int, SeatedPlayer]:
        players = {local: self.player_of(seat) for local, seat in peer.seats.items()}
        return {
            local: player for local, player in players.items() if player and player.viewer is self._viewers.get(peer)
        }

    def _refocus(self) -> None:
        for peer, viewer in self._viewers.items():
            if len(viewer.interest.eyes) > 1 or len(viewer.interest.eyes) != len(peer.seats):
                viewer.interest.set_eyes([player.eye for player in self._locals(peer).values()])

    def _welcome(self, player: SeatedPlayer, seat: Seat) -> None:
        player.viewer = self._viewer_of(seat.peer)
        player.viewer.outlet.loaded = seat.peer.loaded
        greeting = bytes([wire.JOINED]) + pack((seat.login.local, seat.id))
        if greeting not in player.viewer.greetings:
            player.viewer.greetings.append(greeting)
        self._refocus()

    def on_join(self, seat: Seat) -> None:
        self._welcome(self.player_of(seat) or self._enrol(seat.id, seat.name, self._viewer_of(seat.peer), seat), seat)

    def on_resume(self, seat: Seat) -> None:
        player = self.player_of(seat)
        if player is not None and player.viewer is not self._viewers.get(seat.peer):
            self._welcome(player, seat)

    def on_leave(self, seat: Seat) -> None:
        if (player := self.player_of(seat)) is not None:
            self._remove(player)
            self._refocus()

    def _remove(self, player: SeatedPlayer) -> None:
        while player.owned:
            self.world.despawn(next(iter(player.owned)))
        for index in list(player.eye.overrides):
            self._pipeline.override(player.eye, index, None)
        player.alive = False
        del self.world._players[player.id]
        self._left.append(player.id)

    def on_disconnect(self, peer: Peer) -> None:
        self._mail.pop(peer, None)
        if peer in self._viewers:
            self.close_viewer(self._viewers.pop(peer))

    def on_map(self) -> None:
        self._take_map()
        for peer, viewer in self._viewers.items():
            viewer.outlet.loaded = peer.loaded

    def _take_map(self) -> None:
        session, world = self._session, self.world
        world.map, world.map_name, world.settings = session.map, session.map_name, session.settings

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        if not peer.calls.allow(self._session.now):
            peer.close(
                Reason(f"sent more than calls_per_s={self._session.limits.calls_per_s} calls a second", Cause.LIMIT)
            )
            return
        self._session.intake.count_values(peer, channel, data, 1)
        self._mail.setdefault(peer, []).append(data)

    def input(self) -> None:
        self.world.tick = self._session.tick
        mail, self._mail = self._mail, {}
        for peer, letters in mail.items():
            players = self._locals(peer)
            try:
                for data in letters:
                    if peer.closing is None:
                        self._post.receive(players, data)
            except ProtocolError as error:
                peer.close(Reason(f"protocol error: {error}", Cause.PROTOCOL))

    def capture(self) -> None:
        for player in list(self.world._kicked_stand_ins):
            self.on_stand_in_leave(player)
            self._stand_ins.remove(player)
            self._remove(player)
            self.close_viewer(player.viewer)
            del self.world._kicked_stand_ins[player]
        self._pipeline.capture(self._session.tick)

    def send(self) -> None:
        # Players arrive before anything that names them, and leave after.
        if self._came:
            news = bytes([wire.PLAYERS_CAME]) + pack(self._came)
            for viewer in self._pipeline.viewers:
                if viewer not in self._newcomers:
                    viewer.send(news)
            self._came = []
        if self._newcomers:
            roster = bytes([wire.PLAYERS_CAME]) + pack([(player.id, player.name) for player in self.world.players])
            for viewer in self._newcomers:
                viewer.send(roster)
            self._newcomers = []
        self._pipeline.send(self._session.tick)
        if self._left:
            news = bytes([wire.PLAYERS_LEFT]) + pack(self._left)
            for viewer in self._pipeline.viewers:
                viewer.send(news)
            self._left = []

    def stats(self) -> dict[str, Any]:
        updates = self._pipeline.updates
        return {
            "actors": len(self.world._actors),
            "viewers": len(self._pipeline.viewers),
            "records_sent": updates.records,
            "records_packed": self._pipeline.encoder.packed,
            "records_deferred": updates.deferred,
            "record_bytes": updates.record_bits // 8,
        }
