"""A client's half of client-hosted physics: it uploads what it hosts, and shows that it could host more."""

from __future__ import annotations

from typing import Any

from tickwire.authority import wire
from tickwire.authority.fitness import Heart
from tickwire.authority.orders import Orders
from tickwire.authority.pacing import Pacer
from tickwire.authority.relay import Inbox
from tickwire.authority.settings import Settings
from tickwire.logs import get_logger
from tickwire.physics import BodyState, Physics, RigidBody
from tickwire.physics.follower import Follower
from tickwire.prediction import Prediction
from tickwire.prediction.presses import Presses
from tickwire.replication import Replication
from tickwire.schema import Input, pack
from tickwire.session import ClientHalf, ClientSession

STILL, STILL_S = 0.01, 2.0
"""A hosted body that stays within so many metres and radians for so long is put to sleep."""
# A step's gravity and contacts come on top of the speed that it starts with.
_SHARE_OF_LIMIT = 0.95

log = get_logger()


class HostingClient(ClientHalf):
    def __init__(self, settings: Settings, session: ClientSession) -> None:
        self._settings, self._session = settings, session
        self._physics, self._prediction = session.service(Physics), session.service(Prediction)
        self._store = session.service(Replication).store
        self._meet_server()
        self._physics.controls_at = self._controls_at
        self._physics.on_step.append(self._after_step)
        self._pacer = Pacer(session.limits, session.tick_s, 0.0)
        self._uploads, self._is_host = 0, False
        self._has_governed = False
        self._still: dict[Follower, tuple[BodyState, int]] = {}
        """For each hosted body that is awake: a pose that it has kept, and since which tick."""
        self._contacts: dict[Follower, dict[int, None]] = {}
        """For each hosted body: what it has touched since its last upload."""
        self._teleports: dict[Follower, int] = {}

    def _meet_server(self) -> None:
        store = self._store
        presses = {cls: Presses(cls) for cls in store.catalog.inputs}
        self._heart, self._inbox, self._orders = Heart(self._settings), Inbox(store, presses), Orders(store, presses)

    def on_restore(self) -> None:
        self._meet_server()
        self._is_host, self._still, self._contacts, self._teleports = False, {}, {}, {}

    @property
    def hosted(self) -> list[RigidBody]:
        """The bodies that this client simulates for everyone."""
        return [follower.actor for follower in self._physics.scene.twins.values() if follower.hosted_here]

    def on_message(self, channel: str, data: bytes) -> None:
        if channel == wire.ANSWERS.name:
            self._heart.handle_answer(wire.decode_answer(data), self._session.now)
        elif channel == wire.INPUTS.name:
            self._inbox.receive(data, self._session.now)
        else:
            self._orders.receive(data, self._session.now)

    def on_map(self) -> None:
        session = self._session
        self._heart.begin(session.now)
        self._pacer = Pacer(session.limits, session.tick_s, session.now)  # By now the limits are the server's.

    def receive(self) -> None:
        self._orders.apply_pushes(self._session.now)

    def _controls_at(self, actor: RigidBody, tick: int) -> Input | None:
        relayed, twin = self._inbox.current(self._session.now), actor.__physics__.twin
        is_relayed = actor in relayed and twin is not None and twin.hosted_here and actor.driver is not None
        if not is_relayed or self._store.local_of(actor) is not None:
            return self._prediction.controls_at(actor, tick)
        controls = relayed[actor]
        return controls if controls is None or self._store.replaying else self._orders.with_press(actor, controls)

    def _after_step(self, tick: int) -> None:
        self._orders.end_tick()
        hosted = [follower for follower in self._physics.scene.twins.values() if follower.hosted_here]
        self._is_host = bool(hosted)
        self._still = {follower: self._still[follower] for follower in hosted if follower in self._still}
        self._contacts = {f: self._contacts[f] if self._teleports.get(f) == f.teleports else {} for f in hosted}
        self._teleports = {follower: follower.teleports for follower in hosted}
        for follower in hosted:
            self._govern(follower)
            self._lull(follower, tick)
            self._note(follower, tick)
        entries = [self._entry(follower) for follower in self._pacer.poll(self._contacts, self._session.now)]
        for first in range(0, len(entries), wire.ENTRIES_PER_UPLOAD):
            self._upload(tick, entries[first : first + wire.ENTRIES_PER_UPLOAD])

    def _note(self, follower: Follower, tick: int) -> None:
        """Whether an upload is due, and what it will say that the body has touched."""
        state, contacts = follower.body.state, self._contacts[follower]
        is_due = not tick % follower.interval_ticks
        if is_due and _is_news(state, follower.actor.authoritative_state):
            self._pacer.add(follower, self._session.now)
        is_waiting = follower in self._pacer
        # A sleeper's last upload stands until it wakes, so it must not name what has only passed by.
        if state.asleep or (is_due and not is_waiting):
            contacts.clear()
        if is_waiting or not state.asleep:
            contacts.update(_touched_now(follower))

    def _entry(self, follower: Follower) -> wire.Entry:
        actor, lasting = follower.actor, _touched_now(follower)
        touched = [id if id in lasting else ~id for id in self._contacts[follower]][: wire.MAX_CONTACTS]
        self._contacts[follower].clear()
        pushes = self._orders.last_push(actor)
        return wire.Entry(actor.id, actor.epoch, follower.body.state, follower.packed_vehicle(), pushes, touched)

    def _govern(self, follower: Follower) -> None:
        """Keep to the limits, so that a body in free fall does not make an honest host look like a cheat."""
        state = follower.body.state
        speed, spin = self._settings.max_speed * _SHARE_OF_LIMIT, self._settings.max_spin * _SHARE_OF_LIMIT
        if state.velocity.length() > speed or state.angular_velocity.length() > spin:
            follower.body.set_velocities(state.velocity.clamped(speed), state.angular_velocity.clamped(spin))
            if not self._has_governed:
                self._has_governed = True
                limit = "max_speed" if state.velocity.length() > speed else "max_spin"
                log.warning(
                    "%r was slowed to HostedPhysics.%s; raise that if it should go faster", follower.actor, limit
                )

    def _lull(self, follower: Follower, tick: int) -> None:
        """Correcting a body keeps all that touch it awake, so bodies of two hosts could keep each other up for ever."""
        state, kept = follower.body.state, self._still.get(follower)
        if state.asleep:
            self._still.pop(follower, None)
        elif kept is None or not state.is_near(kept[0], STILL):
            self._still[follower] = state, tick
        elif (tick - kept[1]) * self._session.tick_s > STILL_S:
            follower.body.state = state._replace(asleep=True)
            del self._still[follower]

    def _upload(self, tick: int, entries: list[wire.Entry]) -> None:
        if self._session.connected:
            self._session.send(wire.UPLOADS.name, wire.encode_upload(tick, entries))
            self._uploads += len(entries)

    def send(self) -> None:
        session = self._session
        if session.connected and session.player_ids and not session.is_spectator:
            tick = self._store.tick if self._store.is_paused else self._physics.tick  # No step is due in a pause.
            beat = self._heart.poll_beat(tick, self._is_host, session.now)
            if beat is not None:
                session.send(wire.UPLOADS.name, pack(beat))

    def stats(self) -> dict[str, Any]:
        return {"hosted": len(self.hosted), "uploads": self._uploads}


def _touched_now(follower: Follower) -> dict[int, None]:
    ids = [wire.SCENERY if other is None else other.id for other in follower.touching()]
    return {id: None for id in ids if id >= 0}  # The server does not know a predicted spawn by its id here.


def _is_news(state: BodyState, known: BodyState) -> bool:
    """The last state of a body that falls asleep is repeated until it comes back from the server."""
    if state.asleep or not known.asleep:
        return not state.rests_at(known)
    # Merely waking is not news. It would have other hosts correct the body, which wakes theirs, and so on for ever.
    return not state.is_near(known, STILL)
