"""The client's half of the bulk channel."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from tickwire.bulk.arrivals import Block, Handlers, Snapshot
from tickwire.bulk.dialer import Dialer
from tickwire.bulk.link import Link, Owner
from tickwire.bulk.outbox import transfer_of
from tickwire.bulk.payload import Data, Packer
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Outcome, Route, Status, Transfer
from tickwire.bulk.wire import CHUNKS, Hello, Kind, Label, NoSocket, Offer
from tickwire.errors import ProtocolError, UsageError
from tickwire.session import ClientHalf, ClientSession
from tickwire.transport import Stream

A = TypeVar("A", Snapshot, Block)


class BulkClient(ClientHalf):
    """Get it with `client.service(Bulk)`. It connects by itself, right after the login.

    A topic has one handler, which may be set again after a change of map.
    """

    def __init__(self, settings: BulkSettings, session: ClientSession) -> None:
        self._settings, self._session = settings, session
        self._packer = Packer(settings, session.platform.executor, is_server=False)
        self._snapshots: Handlers[Snapshot] = Handlers("snapshot")
        self._blocks: Handlers[Block] = Handlers("block")
        self._link: Link | None = None
        self._dialer: Dialer | None = None

    def upload(self, data: Data, topic: str = "") -> Transfer:
        """It is retried until it arrives. Then the transfer's `known_as` is the server's id for it."""
        return self._enqueue(Kind.UPLOAD, data, topic)

    def cancel(self, upload: Transfer) -> None:
        """Stop an upload. The server may have had all of it already."""
        if not isinstance(upload, Transfer):
            raise UsageError(f"cancel takes what upload returned, not {upload!r:.80}")
        if self._link is not None:
            self._link.outbox.cancel_transfer(upload)

    def on_snapshot(self, handler: Callable[[Snapshot], object], topic: str = "") -> None:
        """Without a handler for its topic, a `Snapshot` is an event of `Client.update`."""
        self._snapshots.add(handler, topic)

    def on_block(self, handler: Callable[[Block], object], topic: str = "") -> None:
        """Without a handler for its topic, a `Block` is an event of `Client.update`."""
        self._blocks.add(handler, topic)

    @property
    def status(self) -> Status:
        if self._link is None:
            return Status(Route.WAITING if self._session.reason is None else Route.CLOSED)
        return self._link.status

    def _enqueue(self, kind: Kind, data: Data, topic: str) -> Transfer:
        session = self._session
        if self._link is None or session.reason is not None:
            raise UsageError(f"the client is not connected: {session.reason or 'the server has not answered yet'}")
        label = self._packer.label(kind, data, topic, session.limits)
        if session.is_moving and kind == Kind.UPLOAD:  # It was meant for the match that the client is leaving.
            return transfer_of(label, Outcome.DROPPED)
        self._link.outbox.check_room(label)
        return self._link.outbox.add(self._packer.pack(label, data))

    def _deliver(self, label: Label, data: bytes) -> int:
        if label.kind == Kind.SNAPSHOT:
            self._hand_out(Snapshot(label.id, label.player_id, label.topic, data), self._snapshots)
        else:
            self._hand_out(Block(label.id, label.topic, data), self._blocks)
        return label.id

    def _hand_out(self, arrival: A, handlers: Handlers[A]) -> None:
        try:
            handlers.by_topic.get(arrival.topic, self._session.emit)(arrival)
        except ProtocolError:
            raise
        except Exception as error:
            self._session.guard.report(error, f"the handler of {arrival}")

    def _dial(self, port: int) -> Stream:
        return self._session.platform.connect_tcp(self._session.dialer.transport, port, self._settings.buffer_bytes)

    # The service's hooks

    def on_connect(self) -> None:
        session = self._session
        if session.channels is not None:
            owner = Owner(
                session.send,
                lambda data: self._enqueue(Kind.MESSAGE, data, "").id,
                lambda label: True,
                self._deliver,
                lambda: session.connection.heard_at if session.connection else session.now,
            )
            self._link = Link(self._settings, session.channels, lambda: session.now, owner)

    def on_map(self) -> None:
        self._snapshots.on_map()
        self._blocks.on_map()

    def on_resume(self) -> None:
        # What broke the game link, such as a new address, may have broken the socket without a sign.
        if self._link is not None and self._dialer is not None:
            self._link.detach("the game link was down")
            self._dialer.hang_up()

    def on_restore(self) -> None:
        self.on_disconnect()
        self._link = self._dialer = None

    def on_message(self, channel: str, data: bytes) -> None:
        if (link := self._link) is None:
            return
        if channel == CHUNKS.name:
            link.on_chunk(data)
            return
        match note := link.on_note(data):
            case None:
                pass
            case Offer() if self._dialer is None:
                link.open(placeholders=True)
                link.tell(Hello(placeholders=True))
                self._dialer = Dialer(
                    self._settings, note, self._dial, self._session.platform.entropy, self._on_failure
                )
            case _:
                raise ProtocolError(f"sent the bulk note {type(note).__name__} out of turn")

    def _on_failure(self, why: str) -> None:
        if self._link is not None:
            self._link.do_without_socket(why)
            self._link.tell(NoSocket())

    def receive(self) -> None:
        if (link := self._link) is None:
            return
        if link.socket is None and self._dialer is not None and self._session.connected:
            socket = self._dialer.poll(self._session.now)
            if socket is not None:
                link.attach(socket)
        link.read(self._settings.slice_bytes)

    def send(self) -> None:
        if self._link is not None:
            self._link.write(self._settings.slice_bytes)

    def on_close(self) -> None:
        if self._link is not None:
            connection = self._session.connection
            self._link.close(farewell=self._session.connected and connection is not None and connection.reason is None)

    def on_disconnect(self) -> None:
        if self._link is not None:
            self._link.close(farewell=False)
        if self._dialer is not None:
            self._dialer.hang_up()

    def stats(self) -> Mapping[str, Any]:
        status = self.status
        return {
            "route": status.route.value,
            "attempts": self._dialer.attempts if self._dialer else 0,
            "sending": len(status.sending),
            "receiving": len(status.receiving),
            "tcp_bytes_sent": status.tcp_bytes_sent,
            "tcp_bytes_received": status.tcp_bytes_received,
        }
