"""Hands what clients send to the services, no faster than each client's allowance pays for it.

Work is counted in *values*: the numbers, strings and collections that the server has to build and check. Counting
these, and not processor time, lets a `Simulation` repeat. Each message costs a little for itself and for its bytes, and
the service that decodes it charges the rest. Small messages have no rest, so a run of them can be paid for and handed
out in one go.

A client that is in debt is not closed, since it may be honest. Its reliable messages wait, in order; when too many
wait, the connection takes no more, which holds the sender back. Its unreliable messages are dropped, but only on the
channel that ran up the debt, so a large upload does not cost a player their inputs.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from tickwire.errors import ProtocolError
from tickwire.limits import MIB
from tickwire.logs import get_logger
from tickwire.protocol import Cause, Reason
from tickwire.protocol.channel import Channel
from tickwire.protocol.reliable import ReliableChannel
from tickwire.schema import check_values
from tickwire.schema.nesting import client_nesting
from tickwire.session.account import Account, Budget
from tickwire.session.peer import Peer
from tickwire.session.rate import message_limit, messages_per_s

if TYPE_CHECKING:
    from tickwire.session.endpoint import Endpoint

BYTES_PER_VALUE = 512
"""Copying this many takes about as long as checking one value."""
UNCOUNTED_BYTES = 48
"""The price of a message covers the values in this many bytes."""
STRANGER_PRICE = 10
"""There may be many more connections without a seat than players, so their work costs this many times as much."""
WAITING_BYTES = 4 * MIB
"""With this much waiting, a player's connection takes no more."""
NOTICEABLE_S = 1.0
BATCH_FROM = 4
"""In less mail than this, looking for runs costs more than it saves."""
_CHANNEL, _DATA = itemgetter(0), itemgetter(1)
_log = get_logger("tickwire.session")


class Intake:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._value_s = 1 / endpoint.limits.values_per_s
        # A client that sends as many messages as it may has half of its allowance left for what is in them.
        self._message_s = 0.5 / messages_per_s(endpoint.limits, endpoint.blueprint.tick_rate)
        self._held_back: dict[Peer, None] = {}

    def charge(self, peer: Peer, channel: str, values: float) -> None:
        """Count work that a client has caused, in values; checking one takes a microsecond or two."""
        price = self._value_s if peer.seats else STRANGER_PRICE * self._value_s
        self._budget(peer.account, peer.channels.named[channel]).spend(values * price, self._endpoint.now)

    def count_values(self, peer: Peer, channel: str, data: bytes, start: int = 0) -> None:
        """Call it before decoding MessagePack. It charges for the values, or raises `ProtocolError` for too many."""
        if len(data) > UNCOUNTED_BYTES:
            self.charge(peer, channel, check_values(data, self._endpoint.limits, start))

    def held_back(self) -> list[Peer]:
        """The peers whose mail is waiting."""
        return list(self._held_back)

    def hand_out(self, peer: Peer) -> None:
        account, mailroom, now = peer.account, peer.channels.mailroom, self._endpoint.now
        was_held_back = bool(account.waiting)
        if was_held_back:
            self._excuse(peer)
            while account.waiting and account.reliable.paid_at <= now and peer.closing is None:
                self._deliver(peer, account.reliable, *account.take())
            self._push_back(peer)
        while mailroom.inbox:
            mail, mailroom.inbox = mailroom.inbox, []
            self._count_messages(peer, len(mail))
            if len(mail) < BATCH_FROM:
                for channel, data in mail:
                    self._take(peer, channel, data)
            else:
                for channel, run in groupby(mail, _CHANNEL):
                    self._take_run(peer, channel, list(map(_DATA, run)))
        if not (was_held_back or account.waiting):
            return
        self._push_back(peer)
        if account.waiting and peer.closing is None:
            self._held_back[peer] = None
            if account.reliable.paid_at - now > NOTICEABLE_S:
                self._log_once(peer, "its reliable messages wait")
        else:
            self._held_back.pop(peer, None)

    def _take(self, peer: Peer, channel: Channel, data: bytes) -> bool:
        """Return whether it was delivered, and not held or dropped."""
        if peer.closing is not None:
            return False
        account, now = peer.account, self._endpoint.now
        budget = account.budgets.get(channel.spec.name) or self._budget(account, channel)
        if budget is account.reliable and (account.waiting or budget.paid_at > now):
            account.hold(channel, data)
            return False
        if budget.paid_at > now:
            self._endpoint.gate.drops["over_budget"] += 1
            self._log_once(peer, "its unreliable messages are dropped")
            return False
        self._deliver(peer, budget, channel, data)
        return True

    def _take_run(self, peer: Peer, channel: Channel, run: list[bytes]) -> None:
        """Messages that followed each other on one channel."""
        first, rest = run[0], run[1:]
        if not (self._take(peer, channel, first) and rest and self._deliver_together(peer, channel, rest)):
            for data in rest:
                self._take(peer, channel, data)

    def _deliver_together(self, peer: Peer, channel: Channel, rest: list[bytes]) -> bool:
        """The first of the run has been delivered, so the peer has said hello and its match is awake."""
        session, name, now = peer.session, channel.spec.name, self._endpoint.now
        half, price_s = session.halves.by_channel.get(name), len(rest) * self._message_s
        budget = peer.account.budgets[name]
        if half is None or not peer.seats or peer.is_spectator or peer.closing is not None:
            return False
        if budget.paid_at + price_s > now or max(map(len, rest)) > UNCOUNTED_BYTES:
            return False
        if not self._guarded(peer, name, half.on_small_messages, rest):
            return False
        budget.spend(price_s, now)
        return True

    def _budget(self, account: Account, channel: Channel) -> Budget:
        name = channel.spec.name
        if name not in account.budgets:
            account.budgets[name] = account.reliable if isinstance(channel, ReliableChannel) else Budget()
        return account.budgets[name]

    def _excuse(self, peer: Peer) -> None:
        """However long the server keeps a client waiting, what it sent meanwhile is no burst of its own making."""
        peer.calls.save_up(self._endpoint.now)
        if peer.account.messages is not None:
            peer.account.messages.save_up(self._endpoint.now)

    def _count_messages(self, peer: Peer, count: int) -> None:
        endpoint, account = self._endpoint, peer.account
        if account.messages is None:
            account.messages = message_limit(endpoint.limits, endpoint.blueprint.tick_rate, endpoint.now)
        if not account.messages.allow(endpoint.now, count):
            most = f"{account.messages.per_s:.0f} messages a second, which follows from calls_per_s"
            peer.close(Reason(f"sent more than {most}={endpoint.limits.calls_per_s}", Cause.LIMIT))

    def _push_back(self, peer: Peer) -> None:
        mailroom = peer.channels.mailroom
        was_full = mailroom.is_full
        mailroom.is_full = peer.account.waiting_bytes > WAITING_BYTES // (1 if mailroom.trusted else 256)
        if was_full and not mailroom.is_full:
            try:
                for channel in peer.channels.numbered:
                    if isinstance(channel, ReliableChannel):
                        channel.deliver()
            except ProtocolError as error:
                peer.close(Reason(f"protocol error: {error}", Cause.PROTOCOL))

    def _deliver(self, peer: Peer, budget: Budget, channel: Channel, data: bytes) -> None:
        session, name, now = peer.session, channel.spec.name, self._endpoint.now
        price_s = self._message_s + len(data) // BYTES_PER_VALUE * self._value_s
        budget.spend(price_s if peer.seats else STRANGER_PRICE * price_s, now)
        session.now = now
        self._guarded(peer, name, _to_control if channel.number <= 1 else _to_service, data)

    def _guarded(self, peer: Peer, channel: str, handler: Callable[[Peer, str, Any], object], data: Any) -> object:
        """Return what the handler does, or True if it raises."""
        session = peer.session
        outer = client_nesting.set(session.limits.nesting)
        try:
            return handler(peer, channel, data)
        except ProtocolError as error:
            peer.close(Reason(f"protocol error: {error}", Cause.PROTOCOL))
        except Exception as error:
            session.guard.report(error, f"the handler of the channel {channel}")
        finally:
            client_nesting.reset(outer)
        return True

    def _log_once(self, peer: Peer, outcome: str) -> None:
        if 0 in peer.seats and not peer.account.was_logged:
            peer.account.was_logged = True
            _log.warning(
                "player %d (%.64r) sends more than the limit values_per_s=%d, so %s; send large data as bytes",
                *(peer.seats[0].id, peer.seats[0].name, self._endpoint.limits.values_per_s, outcome),
            )


def _to_control(peer: Peer, channel: str, data: bytes) -> None:
    peer.session.wake()
    peer.session.reception.on_message(peer, data)


def _to_service(peer: Peer, channel: str, data: bytes) -> None:
    session = peer.session
    if not peer.nonce:
        raise ProtocolError("did not start with a hello")
    if (half := session.halves.by_channel.get(channel)) is not None:
        if session.code and half.is_woken_by_messages:
            session.wake_for_message()
        if half.serves_spectators or not peer.is_spectator:
            half.on_message(peer, channel, data)
