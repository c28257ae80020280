"""Hands each datagram that reaches the server to its connection, or to the handshake if it has none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from tickwire.errors import ProtocolError
from tickwire.limits import Limits
from tickwire.protocol import (
    Allowance,
    Cause,
    Channels,
    ChannelSpec,
    Init,
    KeyPair,
    Mailroom,
    Path,
    Reason,
    ServerHandshake,
)
from tickwire.protocol.connection import Connection
from tickwire.protocol.handshake import ID_BYTES
from tickwire.protocol.wire import DATA
from tickwire.session import prefetch
from tickwire.session.peer import Peer
from tickwire.session.versions import usual_hellos
from tickwire.session.waiting_room import WaitingRoom
from tickwire.transport import Address, Transport

MAX_HANDSHAKES = 64
"""Key agreements in one update."""
MAX_WAITING_HANDSHAKES = 16 * MAX_HANDSHAKES
"""These wait for the next updates. Any more are retried by their clients."""
TURN_S = 0.25


class Gate:
    def __init__(
        self,
        transports: Sequence[Transport],
        key: KeyPair,
        specs: Sequence[ChannelSpec],
        limits: Limits,
        tick_s: float,
        entropy: Callable[[int], bytes],
        hello: bytes,
        now: float,
    ) -> None:
        """`hello` is what a client of the same build says first."""
        self.hello = hello
        self.transports = transports
        self.specs = specs
        self.limits = limits
        self.tick_s = tick_s
        self.entropy = entropy
        self.handshake = ServerHandshake(key, entropy, now)
        self.allowance = Allowance(limits.transfers_bytes)
        self.drops: Counter[str] = Counter()
        self.peers: dict[bytes, Peer] = {}
        """By connection id."""
        self.entrance: Any = None
        """The session in which a new peer begins."""
        self.heard: list[Peer] = []
        """The sender of each datagram that the last `receive` read. Some may have been removed since."""
        self.unsettled: dict[Peer, None] | None = None
        """Those with something unsent or unacknowledged. It is kept from the first `send_unsettled` on."""
        self.waiting_room = WaitingRoom(limits.pending_connections)
        self.replies: dict[bytes, tuple[bytes, bytes]] = {}
        """By connection id: the client's ephemeral key, and the ACCEPT to repeat if that was lost."""
        self.accepted: dict[bytes, bytes] = {}
        """Connection ids by ephemeral key."""
        self.handshakes_left = 0
        self.waiting_handshakes: dict[bytes, tuple[Transport, Init, Address]] = {}
        """By ephemeral key, oldest first."""
        self.vacated: dict[tuple[Transport, Address], None] = {}
        """Where the connections were that have ended since `forget_addresses`."""
        self.accepting = True
        self.bytes_sent = 0
        self.bytes_received = 0

    def receive(self, now: float) -> list[Peer]:
        """Read everything that is waiting. Return the peers that have mail."""
        with_mail: list[Peer] = []
        self.handshakes_left, self.heard = MAX_HANDSHAKES, []
        while self.waiting_handshakes and self.handshakes_left:
            transport, init, address = self.waiting_handshakes.pop(next(iter(self.waiting_handshakes)))
            self.let_in(transport, init, address, with_mail, now)
        for transport in self.transports:
            self.receive_from(transport, with_mail, now)
        return with_mail

    def receive_from(self, transport: Transport, with_mail: list[Peer], now: float) -> None:
        bound_to_address, arrivals = transport.encrypted, transport.receive(now)
        lost: set[Address] = set()
        for position, (datagram, address) in enumerate(arrivals):
            prefetch.prefetch_senders(self.peers, arrivals, position, ID_BYTES)
            self.bytes_received += len(datagram)
            if not datagram:
                lost.add(address)
            elif datagram[0] != DATA:
                if address in lost:  # It is in use again.
                    self.close_links(transport, lost, now)
                    lost.clear()
                self.shake_hands(transport, datagram, address, with_mail, now)
            else:
                peer = self.peers.get(datagram[1 : 1 + ID_BYTES])
                if peer is None or peer.transport is not transport:
                    self.drops["unknown_connection"] += 1
                    continue
                connection = peer.connection
                if bound_to_address and connection.path.address != address:
                    self.drops["unknown_connection"] += 1
                elif connection.handle_datagram(datagram, address, now):
                    self.heard.append(peer)
                    if connection.mailroom.inbox:
                        with_mail.append(peer)
        if lost:
            self.close_links(transport, lost, now)

    def close_links(self, transport: Transport, lost: set[Address], now: float) -> None:
        for peer in self.peers.values():
            if peer.transport is transport and peer.connection.path.address in lost:
                peer.connection.close(Reason("the link was lost", Cause.TIMEOUT), now, False)
        for ephemeral, (way, _, address) in list(self.waiting_handshakes.items()):
            if way is transport and address in lost:
                del self.waiting_handshakes[ephemeral]

    def shake_hands(
        self, transport: Transport, datagram: bytes, address: Address, with_mail: list[Peer], now: float
    ) -> None:
        init = Init.parse(datagram)
        if init is None:
            self.drops["malformed"] += 1
            return
        is_proved = transport.encrypted or transport.proves_addresses
        reply = None if is_proved else self.handshake.challenge(init, address, now)
        if reply is None and init.ephemeral in self.accepted:
            reply = self.replies[self.accepted[init.ephemeral]][1]
        if reply is not None:
            self.answer(transport, reply, address, now)
        elif self.handshakes_left:
            self.let_in(transport, init, address, with_mail, now)
        elif len(self.waiting_handshakes) < MAX_WAITING_HANDSHAKES:
            self.waiting_handshakes.setdefault(init.ephemeral, (transport, init, address))
        else:
            self.drops["busy"] += 1

    def let_in(self, transport: Transport, init: Init, address: Address, with_mail: list[Peer], now: float) -> None:
        if not (self.accepting and self.waiting_room.has_place(address, now)):
            self.drops["busy"] += 1
            return
        self.handshakes_left -= 1
        try:
            reply = self.accept(transport, init, address, now)
        except ProtocolError:
            self.drops["malformed"] += 1
            return
        for hello in filter(init.foretells, usual_hellos(self.hello)):
            peer = self.peers[self.accepted[init.ephemeral]]
            peer.owes_hello = True
            peer.channels.mailroom.inbox.append((peer.channels.numbered[0], hello))
            with_mail.append(peer)
            self.heard.append(peer)
        self.answer(transport, reply, address, now)

    def answer(self, transport: Transport, reply: bytes, address: Address, now: float) -> None:
        self.bytes_sent += len(reply)
        transport.send([reply], address, now)

    def accept(self, transport: Transport, init: Init, address: Address, now: float) -> bytes:
        connection_id = self.entropy(ID_BYTES)
        while connection_id in self.peers:
            connection_id = self.entropy(ID_BYTES)
        agreement, reply = self.handshake.accept(init, connection_id, not transport.encrypted)
        connection = Connection(
            agreement,
            Channels(self.specs, Mailroom(self.limits, True, self.allowance, self.drops)),
            Path(address, self.entropy),
            now,
            datagram_bytes=transport.payload_within(self.limits.datagram_bytes),
            link_is_reliable=transport.reliable,
            tick_s=self.tick_s,
        )
        peer = self.peers[connection_id] = Peer(connection, transport, self.entrance, now)
        self.entrance.members[peer] = None
        self.replies[connection_id] = (init.ephemeral, reply)
        self.accepted[init.ephemeral] = connection_id
        self.waiting_room.enter(peer, now)
        return reply

    def send_in_turns(self, peers: list[Peer], now: float) -> None:
        """In a fixed order, the first client behind a full queue would lose nothing and the last everything."""
        if len(peers) > 1:
            first, backwards = divmod(int(now / TURN_S) % (2 * len(peers)), 2)
            peers = (peers[first:] + peers[:first])[:: -1 if backwards else 1]
        self.send(peers, now)

    def send(self, peers: list[Peer], now: float) -> None:
        transport: Any = None
        for position, peer in enumerate(peers):
            prefetch.prefetch_recipients(peers, position)
            if peer.transport is not transport:
                transport = peer.transport
                sender = transport.sender()
            self.flush_by(sender, peer, now)

    def send_unsettled(self, now: float) -> None:
        peers, self.unsettled = list(self.peers.values() if self.unsettled is None else self.unsettled), {}
        self.send(peers, now)

    def flush(self, peer: Peer, now: float) -> None:
        self.flush_by(peer.transport, peer, now)

    def flush_by(self, sender: Transport, peer: Peer, now: float) -> None:
        connection = peer.connection
        before = connection.bytes_sent
        datagrams = connection.poll_datagrams(now)
        if datagrams:
            sender.send(datagrams, connection.path.address, now)
        if connection.path.challenge_due:
            sender.send(connection.poll_path_challenge(now), connection.path.candidate, now)
        self.bytes_sent += connection.bytes_sent - before
        if connection.reason is not None:
            peer.session.wake()
        if self.unsettled is not None and (
            connection.recovery.flight_bytes or connection.mailroom.has_output or connection.acks.due_at < now + 1
        ):
            self.unsettled[peer] = None

    def transfer(self, newcomer: Peer, peer: Peer, now: float) -> None:
        """Give `peer` the connection of `newcomer`, which has proved to be the same client."""
        old, new = peer.connection, newcomer.connection
        old.close(Reason("resumed elsewhere", Cause.REPLACED), now, False)
        self.forget(peer)
        self.waiting_room.leave(newcomer)
        new.succeed(old)
        peer.connection, peer.transport = new, newcomer.transport
        self.peers[new.id] = peer
        self.let_go(newcomer)
        peer.transport.admit(new.path.address, peer.ticket)

    def remove(self, peer: Peer) -> None:
        peer.channels.release()
        self.waiting_room.leave(peer)
        self.forget(peer)
        self.let_go(peer)

    def let_go(self, peer: Peer) -> None:
        del peer.session.members[peer]
        if self.unsettled is not None:
            self.unsettled.pop(peer, None)

    def forget(self, peer: Peer) -> None:
        connection = peer.connection
        del self.peers[connection.id]
        del self.accepted[self.replies.pop(connection.id)[0]]
        self.vacated[peer.transport, connection.path.address] = None

    def forget_addresses(self) -> None:
        """Tell the transports which are out of use. That takes a look at every peer, so it is done once an update."""
        if self.vacated:
            vacated, self.vacated = self.vacated, {}
            for peer in self.peers.values():
                vacated.pop((peer.transport, peer.connection.path.address), None)
            for transport, address in vacated:
                transport.forget(address)
