"""The server's half of the bulk channel."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Protocol

from tickwire.bulk.acceptor import Acceptor
from tickwire.bulk.arrivals import Handlers, Upload
from tickwire.bulk.blocks import Blocks, Lifetime, SentBlock, check_lifetime
from tickwire.bulk.entrance import BulkEntrance
from tickwire.bulk.link import check_limits
from tickwire.bulk.outbox import transfer_of
from tickwire.bulk.payload import Data, Packer, Payload
from tickwire.bulk.scheduler import STALLED_S, LinkScheduler
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.slot import Slot
from tickwire.bulk.snapshots import KeptSnapshots
from tickwire.bulk.status import Broadcast, Outcome, Route, Status, Transfer
from tickwire.bulk.wire import Kind, Label, Offer
from tickwire.errors import ProtocolError, Refused, UsageError
from tickwire.logs import get_logger
from tickwire.protocol import BacklogError, Cause
from tickwire.session import Peer, Seat, ServerHalf, ServerSession
from tickwire.session.callbacks import is_the_games

log = get_logger()
PRUNE_TICKS = 16


class HasId(Protocol):
    """A `Player` or a `Seat`."""

    @property
    def id(self) -> int: ...


class BulkServer(ServerHalf):
    """Get it with `server.service(Bulk)` or `game.service(Bulk)`."""

    serves_spectators = True

    def __init__(self, settings: BulkSettings, session: ServerSession, entrance: BulkEntrance | None = None) -> None:
        self._settings, self._session, self._entrance = settings, session, entrance
        self._acceptor: Acceptor[Slot] = (
            Acceptor(settings, session.platform, session.drops) if entrance is None else entrance.acceptor
        )
        self._packer = Packer(settings, session.platform.executor, is_server=True)
        self._blocks = Blocks(settings, session.limits)
        self._snapshots = KeptSnapshots(settings.kept_bytes)
        self._scheduler: LinkScheduler[Slot] = LinkScheduler(settings.slice_bytes)
        self._uploads: Handlers[Upload] = Handlers("upload")
        self._slots: dict[Peer, Slot] = {}
        self._by_player: dict[int, Slot] = {}
        self._last_message: tuple[bytes, Payload, set[Slot]] | None = None
        self._handling: Upload | None = None
        """The upload whose handler is running."""
        self._freed_bytes_sent = self._freed_bytes_received = self._prune_tick = 0

    @property
    def ports(self) -> list[int]:
        """The TCP ports that it listens on: one for each `udp://` URL of the server."""
        return [listener.port for listener in self._acceptor.listeners.values()]

    def send_snapshot(self, to: HasId | int, data: Data, topic: str = "", *, keep: bool = True) -> Transfer:
        """It replaces that player's unfinished snapshot of the same topic. To a player who has left, it is dropped.

        With `keep`, a player who restarts their program on this map is sent it again, as is one who comes back from
        a save.

        Pass `keep=False` for one that soon goes out of date. One that is sent before the client has a socket waits for
        it.
        """
        label = self._packer.label(Kind.SNAPSHOT, data, topic, self._session.limits, _id_of(to))
        if (slot := self._by_player.get(label.player_id)) is not None:
            slot.link.outbox.check_room(label)
        elif label.player_id not in self._session.seating.absentees.by_id:
            return transfer_of(label, Outcome.DROPPED)
        payload = self._packer.pack(label, data)
        transfer = transfer_of(label, Outcome.DROPPED) if slot is None else self._enqueue(slot, payload)
        self._snapshots.forget(label.player_id, topic)
        if keep:
            self._snapshots.keep(payload, transfer)
        return transfer

    def broadcast(
        self, data: Data, topic: str = "", *, belongs_to: Lifetime = "map", to: Iterable[HasId | int] | None = None
    ) -> Broadcast:
        """Send a block to every client, and keep it for those that come later; or send it `to` some players alone.

        It is cancelled when what it belongs to is gone: the map, an actor or a player. With "server", it never is.

        A cancelled block is no longer kept, and its transfers stop. A block that is sent with `to` is never kept.
        """
        label = self._packer.label(Kind.BLOCK, data, topic, self._session.limits)
        return self._broadcast(label, data, belongs_to, to, self._handling)

    def relay(self, upload: Upload, *, belongs_to: Lifetime = "map") -> Broadcast:
        """Broadcast an upload under its authoritative id. The client that sent it gets it too.

        Relaying it again does nothing while that block is kept or under way, and after that makes a new block.
        """
        if not isinstance(upload, Upload):
            raise UsageError(f"relay takes an Upload, not {type(upload).__name__}; for other data there is broadcast")
        ids = upload._block_ids
        if ids and (known := self._blocks.live.get(ids[0])) and (known.is_under_way() or ids[0] in self._blocks.kept):
            return known.broadcast
        id = 0 if ids else upload.id
        label = self._packer.label(Kind.BLOCK, upload.data, upload.topic, self._session.limits, id=id)
        broadcast = self._broadcast(label, upload.data, belongs_to, None, upload)
        ids[:] = [label.id]
        return broadcast

    def cancel(self, sent: Broadcast | Transfer) -> None:
        """Stop a block for everyone, or one transfer. A client that has all of it already keeps it."""
        if isinstance(sent, Broadcast):
            self._cancel_block(sent.id)
        elif not isinstance(sent, Transfer):
            raise UsageError(f"cancel takes what broadcast, relay or send_snapshot returned, not {sent!r:.80}")
        elif self._snapshots.cancel(sent):
            for slot in self._slots.values():
                slot.link.outbox.cancel(sent.id)  # By id, since it may be on its way for the second time.
        elif sent.outcome is Outcome.PENDING:
            for slot in self._slots.values():
                slot.link.outbox.cancel_transfer(sent)

    def forget_blocks(self, topic: str = "") -> None:
        """Stop keeping a topic's blocks for later clients. Those on their way still arrive."""
        self._blocks.forget(topic)

    def on_upload(self, handler: Callable[[Upload], object], topic: str = "") -> None:
        """The handler may raise `Refused`. Uploads of a topic that has no handler are refused too.

        So are those over `Limits.calls_per_s`, or over `relay_bytes_s` on a topic that is passed on.

        Handlers are kept in a save, so each must be a method or a top-level function, and a lambda is a `SaveError`.
        `on_restore` may replace one.
        """
        self._uploads.add(handler, topic)

    def status(self, of: HasId | int) -> Status:
        slot = self._by_player.get(_id_of(of))
        return Status(Route.CLOSED) if slot is None else slot.link.status

    def _broadcast(
        self, label: Label, data: Data, belongs_to: Lifetime, to: Iterable[HasId | int] | None, cause: Upload | None
    ) -> Broadcast:
        """The client that sent `cause` pays for it."""
        check_lifetime(belongs_to)
        slots, now = self._slots_of(to), self._session.now
        payload = self._packer.pack(label, data)
        for slot in slots:
            self._attend_to(slot)
        named = [slot for slot in slots if to is not None or not slot.peer.is_spectator]
        reached = any(slot.link.route != Route.WAITING for slot in named)
        broadcast = Broadcast(label.id, reached, {slot.player_id: slot.give(payload) for slot in named})
        transfers = list(broadcast.transfers.values())
        block = SentBlock(broadcast, label.size_bytes, belongs_to, now, transfers, cause.player_id if cause else None)
        block.to_spectators = [slot.give(payload) for slot in slots if slot.player_id not in broadcast.transfers]
        self._blocks.add(block)
        if to is None:
            self._blocks.keep(payload)
        if cause is not None and (uploader := self._by_player.get(cause.player_id)) is not None:
            uploader.quota.on_relay(cause.topic, block, now)
        return broadcast

    def _slots_of(self, players: Iterable[HasId | int] | None) -> list[Slot]:
        if players is None:
            return list(self._slots.values())
        if not isinstance(players, Iterable):
            raise UsageError(f"to= takes a list of players, not {players!r:.80}")
        return list(dict.fromkeys(self._by_player[id] for id in map(_id_of, players) if id in self._by_player))

    def _cancel_block(self, id: int) -> None:
        self._blocks.remove(id)
        for slot in self._slots.values():
            slot.link.outbox.cancel(id)

    def _attend_to(self, slot: Slot) -> None:
        if self._entrance is not None:
            self._session.wake()
            self._entrance.wake_when_due(self._session)
        self._scheduler.add(slot, self._session.now)

    def _enqueue(self, slot: Slot, payload: Payload, transfer: Transfer | None = None) -> Transfer:
        self._attend_to(slot)
        return slot.link.outbox.add(payload, transfer)

    def _send_message(self, slot: Slot, data: bytes) -> int:
        # A message for everyone is offered once for each client, and is compressed once for all.
        if self._last_message is None or self._last_message[0] != data or slot in self._last_message[2]:
            label, data = self._packer.label(Kind.MESSAGE, data, "", self._session.limits), bytes(data)
            self._last_message = data, self._packer.pack(label, data), set()
        _, payload, recipients = self._last_message
        recipients.add(slot)
        return self._enqueue(slot, payload).id

    def _admit(self, slot: Slot, label: Label) -> bool:
        if label.kind != Kind.UPLOAD:
            return True
        has_handler = label.topic in self._uploads.by_topic and not slot.peer.is_spectator
        is_wanted = has_handler and slot.quota.admit(label.topic, self._session.now)
        if not is_wanted:
            self._session.drops["bulk_refused"] += 1
        return is_wanted

    def _take_upload(self, slot: Slot, label: Label, data: bytes) -> int | None:
        self._session.wake()
        # Many can be admitted before the first is relayed.
        if slot.quota.may_relay(label.topic, self._session.now):
            upload = self._handling = Upload(next(self._packer.ids), label.id, slot.player_id, label.topic, data)
            try:
                self._uploads.by_topic[label.topic](upload)
                return upload.id
            except ProtocolError:
                raise
            except Refused:
                pass
            except Exception as error:
                self._session.guard.report(error, f"the handler of uploads of the topic {label.topic!r}")
            finally:
                self._handling = None
        self._session.drops["bulk_refused"] += 1
        return None

    # The service's hooks

    @property
    def may_sleep(self) -> bool:
        return self._scheduler.is_idle

    def save(self) -> dict[str, Any]:
        handlers, relays = {}, {}
        for topic, handler in self._uploads.by_topic.items():
            if getattr(handler, "func", handler) == self.relay:  # A save cannot hold a method of this half.
                relays[topic] = getattr(handler, "keywords", {}).get("belongs_to", "map")
            elif is_the_games(handler):
                handlers[topic] = handler
        return {
            "next_id": self._packer.peek_id(),
            "blocks": self._blocks.save(),
            "snapshots": self._snapshots.save(),
            "on_upload": handlers,
            "relays": relays,
        }

    def restore(self, state: dict[str, Any] | None) -> None:
        if state is None:
            return
        packer, limits = self._packer, self._session.limits
        packer.ids = itertools.count(state["next_id"])
        for saved in state["blocks"]:
            if saved["belongs_to"] is not None:  # Or `on_migrate` has dropped its actor.
                self._blocks.restore(packer.restore(Kind.BLOCK, saved, limits), saved["belongs_to"], saved["uploader"])
        for saved in state["snapshots"]:
            if saved["player"] in self._session.seating.absentees.by_id:
                payload = packer.restore(Kind.SNAPSHOT, saved, limits, saved["player"])
                self._snapshots.keep(payload, transfer_of(payload.label))
        for topic, handler in state["on_upload"].items():
            self._uploads.add(handler, topic)
        for topic, belongs_to in state["relays"].items():
            self._uploads.add(partial(self.relay, belongs_to=belongs_to), topic)
        self._uploads.on_map()  # `on_restore` may replace them.

    def on_start(self) -> None:
        if self._entrance is not None:
            self._entrance.add(self._session, self._scheduler, self.receive)
            return
        check_limits(self._session.limits)
        self._acceptor.start(self._session.gate.transports)
        self._session.wakers.append(self._scheduler)

    def on_seat(self, seat: Seat) -> None:
        old = self._by_player.get(seat.id)
        new = self._by_player[seat.id] = self._slots.get(seat.peer) or self._register(seat)
        if old is not new and (old is not None or seat.absentee is not None):
            # The player's program or the server has restarted, and they are still owed these.
            pending = [] if old is None else old.link.outbox.drop_snapshots(seat.id)
            kept = self._snapshots.owed(seat.id, {payload.label.topic for payload, _ in pending})
            for payload, transfer in [*pending, *((each, transfer_of(each.label)) for each in kept)]:
                try:
                    self._enqueue(new, payload, transfer)
                except BacklogError as error:
                    log.warning("player %d lacks the snapshot of the topic %r: %s", seat.id, transfer.topic, error)

    def _register(self, seat: Seat) -> Slot:
        peer = seat.peer
        slot = Slot(self._settings, self._session, peer, seat.id, self._send_message, self._admit, self._take_upload)
        self._slots[peer], slot.ticket = slot, self._acceptor.tickets.issue(slot)
        slot.on_map()
        listener = self._acceptor.listeners.get(peer.transport)
        slot.link.tell(Offer(listener.port if listener else 0, slot.ticket, slot.secret))
        for id, block in self._blocks.kept.items():
            sent = self._blocks.live[id]
            (sent.to_spectators if seat.is_spectator else sent.transfers).append(slot.give(block, is_catch_up=True))
            self._attend_to(slot)
        return slot

    def on_map(self) -> None:
        self._uploads.on_map()
        for slot in self._slots.values():
            slot.on_map()
        self._snapshots = KeptSnapshots(self._settings.kept_bytes)
        ended = [block for block in self._blocks.live.values() if block.belongs_to == "map"]
        if any(block.sent_at == self._session.now and block.is_under_way() for block in ended):
            log.warning(
                "change_map cancelled a block before any of it had left; "
                'broadcast it in on_start, or with belongs_to="server"'
            )
        for block in ended:
            self._cancel_block(block.broadcast.id)

    def on_resume(self, seat: Seat) -> None:
        self.on_seat(seat)

    def on_leave(self, seat: Seat) -> None:
        if seat.id not in self._session.seating.absentees.by_id:
            self._snapshots.on_leave(seat.id)
        if (slot := self._by_player.pop(seat.id, None)) is not None:
            slot.link.outbox.drop_snapshots(seat.id)

    def on_disconnect(self, peer: Peer) -> None:
        if (slot := self._slots.pop(peer, None)) is None:
            return
        for player_id in [id for id, each in self._by_player.items() if each is slot]:
            self.on_seat(self._session.seats[player_id])  # It has not left, so another peer has taken it over.
        self._acceptor.tickets.revoke(slot.ticket)
        self._scheduler.discard(slot)
        is_guilty = peer.closing is not None and peer.closing.cause in (Cause.TOO_SLOW, Cause.PROTOCOL)
        slot.link.close(farewell=peer.connection.reason is None and not is_guilty)
        self._freed_bytes_sent += slot.link.status.tcp_bytes_sent
        self._freed_bytes_received += slot.link.status.tcp_bytes_received

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        if (slot := self._slots.get(peer)) is not None:
            self._attend_to(slot)
            slot.on_message(channel, data)

    def receive(self) -> None:
        now, scheduler = self._session.now, self._scheduler
        scheduler.begin(self._slots.values(), now)
        if self._entrance is None:
            self._accept(now)
        scheduler.share(Slot.read, now)
        for id in self._blocks.orphans():
            self._cancel_block(id)
        scheduler.share(Slot.write, now)
        scheduler.end(lambda slot: slot.link.is_busy, now)
        self._last_message = None
        if self._entrance is not None and not scheduler.is_idle:
            self._entrance.wake_when_due(self._session)

    def _accept(self, now: float) -> None:
        for slot, socket in self._acceptor.poll(now):
            slot.attach(socket)
            self._scheduler.add(slot, now)
        if self._acceptor.strangers:
            self._scheduler.wake_by(now + STALLED_S)

    def send(self) -> None:
        if self._session.tick >= self._prune_tick:
            self._prune_tick = (self._session.tick // PRUNE_TICKS + 1) * PRUNE_TICKS
            self._blocks.prune()

    def on_close(self) -> None:
        if self._entrance is None:
            self._acceptor.close()
        else:
            self._entrance.remove(self._session)
        self._snapshots = KeptSnapshots(self._settings.kept_bytes)
        self._blocks = Blocks(self._settings, self._session.limits)
        self._last_message = None

    def stats(self) -> Mapping[str, Any]:
        links = [slot.link.status for slot in self._slots.values()]
        return {
            "ports": self.ports,
            "slots": len(links),
            "sockets": sum(link.route == Route.TCP for link in links),
            "pending_sockets": len(self._acceptor.strangers),
            "sending": sum(len(link.sending) for link in links),
            "receiving": sum(len(link.receiving) for link in links),
            "kept_blocks": len(self._blocks.kept),
            "kept_bytes": self._blocks.kept_bytes,
            "tcp_bytes_sent": self._freed_bytes_sent + sum(link.tcp_bytes_sent for link in links),
            "tcp_bytes_received": self._freed_bytes_received + sum(link.tcp_bytes_received for link in links),
        }


def _id_of(player: HasId | int) -> int:
    id = getattr(player, "id", player)
    if type(id) is not int or id < 1:
        raise UsageError(f"expected a player or a player's id, not {player!r:.80}")
    return id
