"""The server's half of client-hosted physics: it hands bodies out, takes uploads in, and replaces hosts that fail."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from tickwire.authority import pacing, wire
from tickwire.authority.contacts import Contacts
from tickwire.authority.lease import Lease
from tickwire.authority.orders import Dispatcher
from tickwire.authority.planning import choose_hosts
from tickwire.authority.policy import Cluster
from tickwire.authority.referee import Referee
from tickwire.authority.relay import Outbox
from tickwire.authority.roster import Roster, rtt_s
from tickwire.authority.settings import Settings
from tickwire.errors import ProtocolError
from tickwire.physics import Physics, Vehicle
from tickwire.physics.server import ServerTwin
from tickwire.physics.service import body_classes
from tickwire.physics.vehicle.wire import packed_sizes
from tickwire.replication import Replication
from tickwire.session import Peer, Seat, ServerHalf, ServerSession

REVIEW_S = 0.05
"""How often hosts and their leases are looked at."""
URGENT_REPLAN_S = 0.1
"""Colliding hosts, or a body out of its host's sight, bring the next plan forward to this long after the last."""
MISSED_UPLOADS = 5
"""So many in a row, on top of `quiet_s`, are not bad luck."""
MAX_TAKEOVER_CARRY_S = 1.0


class HostingServer(ServerHalf):
    """Chooses the hosts and checks their uploads. Its figures are in `server.stats.services["authority"]`.

    Every client exchanges a small timed message with the server 16 times a second, whether it hosts or not, so the
    server knows who is fit before it chooses. `fit` is the number of players who could host. `replaced` counts the
    hosts that were replaced, by fault:

    - `silent`: it was not heard for `quiet_s`. A host that leaves is replaced at once, and is not counted.
    - `lagging`: it keeps taking over `quiet_s` to respond, because its frames take 0.35 s or more, or its link is long
      or congested. One hitch is forgiven.
    - `lossy`: it loses about half of its datagrams, in either direction. A tenth is tolerated.
    - `no_uploads`: it responds, but its uploads for a moving body are missing or refused.

    A malformed upload closes its sender. `refused` counts the other bad uploads, by reason:

    - `not_host`: the client does not host that body. A few are normal after a change of host.
    - `stale`: it has an old `epoch`, or is no newer than the last one.
    - `not_finite`: it holds a NaN or an infinity.
    - `impossible`: it is over `max_speed` or `max_spin`, has moved further than `max_speed` allows, is from the future,
      or has no valid rotation. Honest hosts hold their bodies just under both limits, and log that once.
    - `collision`: it puts a vehicle more than 10 cm inside one that the host sees and another client hosts. An empty
      vehicle's upload gives way to an occupied one's. Otherwise that of the higher actor id is dropped, for at most 0.5
      s.
    """

    def __init__(self, settings: Settings, session: ServerSession) -> None:
        self._settings, self._session = settings, session
        self._physics = session.service(Physics)
        self._scene = self._physics.scene
        self._roster = Roster(settings, session)
        self._referee = Referee(settings, self._roster, session.tick_s)
        self._contacts = Contacts(self._scene, self._roster, session)
        self._physics._contacts_of = self._contacts.of
        self._outbox = Outbox(self._roster, session.tick_s)
        self._store = session.service(Replication).store
        self._orders = Dispatcher(session, self._roster, self._store.catalog.inputs)
        vehicles = [cls.vehicle for cls in body_classes(session.blueprint) if issubclass(cls, Vehicle)]
        self._max_report_bytes = wire.max_report_bytes(max([packed_sizes(v)[-1] for v in vehicles], default=0))
        self._leases: dict[int, Lease] = {}
        """By actor id."""
        self._steered: list[Lease] = []
        self._hosts: set[Peer] = set()
        self._planned_at = self._plan_at = self._stalled_at = -math.inf
        self._reviewed_at = math.inf
        self._unreviewed_s = 0.0
        self._is_idle = False
        """Whether the last tick was paused."""
        self._handovers = self._accepted = 0
        self._refused: Counter[str] = Counter()
        self._replaced: Counter[str] = Counter()

    @property
    def clusters(self) -> list[Cluster]:
        """Each player who hosts, with the ids of all the bodies that they simulate."""
        members: dict[int, list[int]] = {}
        for id, lease in sorted(self._leases.items()):
            if lease.actor.alive:
                members.setdefault(lease.actor.host_id, []).append(id)
        return [Cluster(host, tuple(ids)) for host, ids in members.items()]

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        if channel != wire.UPLOADS.name:
            raise ProtocolError(f"sent a message on {channel}, which only the server may do")
        report = wire.decode_report(data, self._max_report_bytes)
        if isinstance(report, wire.Beat):
            self._roster.handle_beat(peer, report)
        else:
            values = sum([pacing.price(entry.contacts) for entry in report.entries])
            self._session.intake.charge(peer, channel, values)
            # A host runs on until it hears of a pause. Its first upload afterwards includes that stretch.
            for entry in () if self._is_idle or self._store.is_paused else report.entries:
                self._take(peer, entry, report.tick)

    def _take(self, peer: Peer, entry: wire.Entry, tick: int) -> None:
        session, lease = self._session, self._leases.get(entry.id)
        if lease is None or lease.peer is not peer or not (lease.actor.alive and self._roster.has(peer, lease.actor)):
            self._refuse("not_host")
            return
        now = session.time_s
        lease.take_edits(session.tick, now)
        objection = self._referee.objection(lease, entry, tick, now)
        if objection is None or objection == "collision":  # A collision is no fault of the host's.
            lease.served_at = max(lease.served_at, min(tick * session.tick_s, now))
        if objection is not None:
            self._refuse(objection)
            return
        lease.is_new = False
        self._accepted += 1
        self._orders.confirm(lease, entry.pushes)
        lease.twin.body.state = entry.state
        self._contacts.hear(lease, entry, tick)
        lease.twin.publish(entry.state, entry.packed_vehicle, tick)
        lease.actor.net.flush()

    def _refuse(self, objection: str) -> None:
        self._refused[objection] += 1
        self._session.drops[f"upload_{objection}"] += 1
        if objection == "collision":
            self._plan_soon()

    def on_suspend(self, seat: Seat) -> None:
        self._plan_at = -math.inf

    def on_resume(self, seat: Seat) -> None:
        self._plan_at = -math.inf  # The seat may have moved to another program, which knows nothing of its leases.

    def on_leave(self, seat: Seat) -> None:
        self._plan_at = -math.inf

    def on_disconnect(self, peer: Peer) -> None:
        self._roster.forget(peer)

    def on_map(self) -> None:
        for lease in self._leases.values():
            lease.pushes.clear()
            if lease.actor.alive:
                lease.actor.host_id = 0
                lease.actor.epoch += 1
        self._leases, self._steered, self._hosts = {}, [], set()

    def idle(self) -> None:
        self._is_idle = True

    def _end_pause(self) -> None:
        self._is_idle, self._stalled_at = False, self._session.time_s
        for lease in self._leases.values():
            lease.renew(self._session.time_s)

    def simulate(self) -> None:
        if self._is_idle:
            self._end_pause()
        self._contacts.begin_tick()
        self._unreviewed_s += self._session.tick_s
        if self._unreviewed_s > REVIEW_S - self._session.tick_s / 2:
            self._review(self._unreviewed_s)
            self._unreviewed_s = 0.0
        if self._session.time_s >= self._plan_at:
            self._plan()
        self._orders.collect(self._leases.values())

    def send(self) -> None:
        # Replication has had its turn, so a body that was hidden in this very tick is already out of the host's sight.
        self._outbox.send(self._steered, self._session.tick)
        if not self._is_idle:
            self._orders.send(self._steered)

    def _review(self, dt: float) -> None:
        now, quiet_s = self._session.time_s, self._settings.quiet_s
        # What was sent while the server stood still may have overflowed the socket's buffer, or the host's budget.
        if now - self._reviewed_at > quiet_s + dt:
            self._stalled_at = now
        has_stalled, self._reviewed_at = now - self._stalled_at < quiet_s, now
        if has_stalled:
            self._roster.pardon()
        failed = self._roster.judge(self._hosts, dt)
        moving: Counter[Peer] = Counter()
        overdue = []
        for lease in self._leases.values():
            actor = lease.actor
            if has_stalled or not actor.alive or (actor.asleep and lease.sent_push == lease.last_push):
                lease.served_at = now
            elif not self._roster.has(lease.peer, actor) or lease.twin.kept_until > self._session.tick:
                self._plan_soon()
            else:
                moving[lease.peer] += 1
                if now - lease.served_at > quiet_s:
                    overdue.append(lease)
        for lease in overdue:
            if self._is_neglected(lease, moving[lease.peer], now):
                failed.setdefault(lease.peer, "no_uploads")
        for peer, fault in failed.items():
            self._roster.bench(peer)
            self._replaced[fault] += 1
            self._plan_at = -math.inf

    def _is_neglected(self, lease: Lease, moving: int, now: float) -> bool:
        """A host that beats, but whose uploads are missing, late or refused, is no better than a silent one."""
        session = self._session
        lease.take_edits(session.tick, now)
        missed_s = MISSED_UPLOADS * lease.twin.interval_ticks * session.tick_s
        missed_s += pacing.longest_wait_s(moving, session.limits, session.tick_s)
        return now - lease.served_at > self._settings.quiet_s + rtt_s(lease.peer) + missed_s

    def _plan_soon(self) -> None:
        self._plan_at = min(self._plan_at, self._planned_at + URGENT_REPLAN_S)

    def _plan(self) -> None:
        now, twins = self._session.time_s, self._scene.twins
        self._leases = {id: lease for id, lease in self._leases.items() if id in twins}
        for lease in self._leases.values():
            lease.take_edits(self._session.tick, now)
        hosts = choose_hosts([twin.actor for twin in twins.values()], self._roster, self._settings)
        hosts |= dict.fromkeys(self._physics.kept(), 0)
        for id, twin in twins.items():
            self._assign(twin, hosts[id])
        leases = list(self._leases.values())
        self._referee.find_betters(leases)
        self._steered = [lease for lease in leases if lease.actor.__spec__.controls]
        self._hosts = {lease.peer for lease in leases}
        self._planned_at, self._plan_at = now, now + self._settings.replan_s

    def _assign(self, twin: ServerTwin, host_id: int) -> None:
        actor, peer = twin.actor, self._roster.peer_of(host_id)
        lease = self._leases.get(actor.id)
        is_frozen = peer is None and self._settings.unhosted == "freeze" and not self._roster.anyone_has(actor)
        if host_id != actor.host_id or peer is not (lease and lease.peer):
            actor.host_id = host_id
            actor.epoch += 1
            actor.net.flush()
            self._handovers += 1
            if lease is not None:
                self._orders.recall(self._leases.pop(actor.id))
                if actor.driver is not None:
                    self._roster.relieve(lease.peer)
            if peer is not None:
                self._leases[actor.id] = Lease(twin, peer, self._session.time_s)
            elif lease is not None and not is_frozen:
                self._carry_forward(twin)
        if is_frozen:
            twin.take_push()  # Or it would get them all at once, when it thaws.
        twin.set_simulated(peer is None and not is_frozen)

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
            "fit": len(self._roster.fit()),
            "hosts": len(self._hosts),
            "hosted": len(self._leases),
            "handovers": self._handovers,
            "uploads": self._accepted,
            "refused": dict(self._refused),
            "replaced": dict(self._replaced),
        }
