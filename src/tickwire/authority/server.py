"""The server's half of client-hosted physics: it hands bodies out, takes uploads in, and replaces hosts that fail."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from tickwire.authority import wire
from tickwire.authority.planning import choose_hosts
from tickwire.authority.policy import Cluster
from tickwire.authority.referee import Lease, Referee
from tickwire.authority.relay import Outbox
from tickwire.authority.roster import Roster, rtt_s
from tickwire.authority.settings import Settings
from tickwire.errors import ProtocolError
from tickwire.physics import Physics
from tickwire.physics.server import ServerTwin
from tickwire.replication import Replication
from tickwire.schema import pack
from tickwire.session import Peer, Seat, ServerHalf, ServerSession

URGENT_REPLAN_S = 0.1
"""Colliding hosts bring the next plan forward, but not nearer to the last than this."""
MAX_TAKEOVER_CARRY_S = 1.0


class HostingServer(ServerHalf):
    def __init__(self, settings: Settings, session: ServerSession) -> None:
        self._settings, self._session = settings, session
        self._scene = session.service(Physics).scene
        self._roster, self._referee = Roster(settings, session), Referee(settings, session.tick_s)
        self._outbox = Outbox(session.tick_s, session.service(Replication).world._catalog.inputs)
        self._leases: dict[int, Lease] = {}
        """By actor id."""
        self._steered: list[Lease] = []
        self._hosts: list[Peer] = []
        self._planned_at = self._plan_at = -math.inf
        self._handovers = self._accepted = 0
        self._refused: Counter[str] = Counter()

    @property
    def clusters(self) -> list[Cluster]:
        """Each player who hosts, with the ids of all the bodies that they simulate."""
        members: dict[int, list[int]] = {}
        for id, lease in sorted(self._leases.items()):
            if lease.twin.actor.alive:
                members.setdefault(lease.twin.actor.host_id, []).append(id)
        return [Cluster(host, tuple(ids)) for host, ids in members.items()]

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        if channel != wire.UPLOADS.name:
            raise ProtocolError(f"sent a message on {channel}, which only the server may do")
        tick, entries = wire.decode_upload(data)
        self._roster.hear(peer)
        for entry in entries:
            self._take(peer, entry, tick)

    def _take(self, peer: Peer, entry: wire.Entry, tick: int) -> None:
        session, lease = self._session, self._leases.get(entry.id)
        if lease is not None and not lease.twin.actor.alive:
            lease = None
        if lease is not None:
            lease.twin.take_edits(session.tick)
        objection = self._referee.objection(lease, peer, entry, tick, session.tick)
        if objection is not None or lease is None:
            self._refused[objection or "not_host"] += 1
            session.drops[f"upload_{objection}"] += 1
            if objection == "collision":
                self._plan_at = min(self._plan_at, self._planned_at + URGENT_REPLAN_S)
            return
        lease.served_at, lease.is_new = session.now, False
        self._accepted += 1
        lease.twin.body.state = entry.state
        lease.twin.publish(entry.state, entry.packed_vehicle, tick)
        lease.twin.actor.net.flush()

    def on_leave(self, seat: Seat) -> None:
        self._plan_at = -math.inf

    def on_disconnect(self, peer: Peer) -> None:
        self._roster.forget(peer)

    def on_map(self) -> None:
        for lease in self._leases.values():
            if lease.twin.actor.alive:
                lease.twin.actor.host_id = 0
                lease.twin.actor.epoch += 1
        self._leases, self._steered, self._hosts = {}, [], []

    def simulate(self) -> None:
        for peer in self._hosts:
            if not self._roster.is_running(peer):
                self._dismiss(peer)
        if self._session.now >= self._plan_at:
            self._plan()
        self._outbox.send(self._steered, self._session.tick)
        for id, lease in self._leases.items():
            if (push := lease.twin.take_push()) is not None:
                lease.peer.send(wire.PUSHES.name, pack((id, *push.impulse, *push.angular_impulse)))

    def _dismiss(self, peer: Peer) -> None:
        if peer.seats:
            self._roster.bench(peer)
        self._plan_at = -math.inf

    def _plan(self) -> None:
        now, settings, twins = self._session.now, self._settings, self._scene.twins
        self._leases = {id: lease for id, lease in self._leases.items() if id in twins}
        for lease in self._leases.values():
            lease.twin.take_edits(self._session.tick)
            # A host that is running, but whose uploads are missing or refused, is no better than a quiet one.
            patience_s = settings.quiet_s + rtt_s(lease.peer) + lease.twin.interval_ticks * self._session.tick_s
            if lease.twin.actor.asleep:
                lease.served_at = now
            elif now - lease.served_at > patience_s:
                self._dismiss(lease.peer)
        hosts = choose_hosts([twin.actor for twin in twins.values()], self._roster, settings)
        for id, twin in twins.items():
            self._assign(twin, hosts[id])
        leases = list(self._leases.values())
        self._referee.find_betters(leases)
        self._steered = [lease for lease in leases if lease.twin.actor.__spec__.controls]
        self._hosts = list(dict.fromkeys(lease.peer for lease in leases))
        self._planned_at, self._plan_at = now, now + settings.replan_s

    def _assign(self, twin: ServerTwin, host_id: int) -> None:
        actor, peer = twin.actor, self._roster.peer_of(host_id)
        lease = self._leases.get(actor.id)
        if host_id != actor.host_id or peer is not (lease and lease.peer):
            actor.host_id = host_id
            actor.epoch += 1
            actor.net.flush()
            self._handovers += 1
            if peer is not None:
                self._leases[actor.id] = Lease(twin, peer, self._session.now)
            elif self._leases.pop(actor.id, None) and self._settings.unhosted == "server":
                self._carry_forward(twin)
        if peer is None and self._settings.unhosted != "server":
            twin.take_push()  # Or a frozen body would get them all at once, when it thaws.
        twin.set_simulated(peer is None and self._settings.unhosted == "server")

    def _carry_forward(self, twin: ServerTwin) -> None:
        """Followers have run on since the last upload. Meet them there, unless something is in the way."""
        actor, tick = twin.actor, self._session.tick
        state = actor.authoritative_state
        seconds = min(max((tick - actor.state_tick) * self._session.tick_s, 0.0), MAX_TAKEOVER_CARRY_S)
        if (speed := state.velocity.length()) and seconds:
            radius = actor.body.shape.radius
            hit = self._scene.engine.cast_ray(
                state.position, state.velocity / speed, speed * seconds + radius, twin.body
            )
            seconds = seconds if hit is None else max(hit.distance - radius, 0.0) / speed
        twin.publish(state.carried(seconds), getattr(actor, "packed_state", b""), tick)

    def stats(self) -> dict[str, Any]:
        return {
            "hosts": len(self._hosts),
            "hosted": len(self._leases),
            "handovers": self._handovers,
            "uploads": self._accepted,
            "refused": dict(self._refused),
        }
