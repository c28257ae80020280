"""The client's loop, and its side of hello, login and resume."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from tickwire.errors import ConfigError, LimitError, ProtocolError, UsageError
from tickwire.guard import Guard
from tickwire.limits import Limits
from tickwire.protocol import Cause, Channels, ChannelSpec, Connection, Delivery, Priority, Reason
from tickwire.schema import first_difference
from tickwire.session import control, reloading
from tickwire.session.children import Children
from tickwire.session.control import SESSION
from tickwire.session.credentials import Credentials
from tickwire.session.dialer import Dialer, first_hop
from tickwire.session.events import ChildLeft, Disconnected, Event, MapLoaded, Moved, Queued, Reconnecting, Resumed
from tickwire.session.promises import longest_silence_s
from tickwire.session.service import Blueprint, C, ClientHalf, Halves, Service
from tickwire.session.stats import LinkStats
from tickwire.session.versions import hello_of
from tickwire.transport import Platform, Url
from tickwire.transport.coroutines import AnyFuture
from tickwire.world.read_only import read_only

LINGER_S = 2.0
DIAL_S = 0.25
"""What a new connection may take beyond its round trips."""


class ClientSession:
    """What a service's client half is given.

    With no blueprint it takes any game, and learns its `schema` from the server. With no credentials it asks for no
    seat, and can use only `before_login` channels.
    """

    def __init__(
        self,
        blueprint: Blueprint | None,
        url: str,
        platform: Platform,
        credentials: Credentials | None,
        load_map: Callable[[str], Any] = lambda name: None,
        net_speed_bytes_s: int | None = None,
    ) -> None:
        if net_speed_bytes_s is not None and (type(net_speed_bytes_s) is not int or net_speed_bytes_s <= 0):
            raise ConfigError(f"net_speed_bytes_s must be a positive whole number, not {net_speed_bytes_s!r}")
        self.blueprint, self.platform = blueprint, platform
        self.now = platform.clock()
        """The clock's reading at the start of this update."""
        self.tick_s = 1 / blueprint.tick_rate if blueprint else 0.0
        self.challenge: control.Challenge | None = None
        """The server's first answer: the game's name, and the schema if this client has none."""
        self.channels: Channels | None = None
        self.player_ids: dict[int, int] = {}
        """By local number."""
        self.code: str | None = None
        """The match's, on a server that has many."""
        self.is_moving = False
        """From the word that it is to go to another match, until it is there."""
        self.queued: Queued | None = None
        """How it stands, while it waits for a match or for its party."""
        self.map_name = ""
        self.map: Any = None
        self.settings: dict[str, Any] = {}
        self.connected = False
        self.reason: Reason | None = None
        """Why the session ended."""
        self.guard = Guard(platform.strict)
        self.halves: Halves[ClientHalf] = Halves()
        self._credentials, self._load_map, self._net_speed_bytes_s = credentials, load_map, net_speed_bytes_s
        self._events: list[Event] = []
        self._ticket = b""
        self._owes_ticket = False
        """Whether it is moving, and the server cannot yet tell whose the new connection is."""
        self._children = Children()
        self._formers: dict[int, tuple[int, bytes]] = {}
        """After a restart: each player's id and ticket from before, until they are seated."""
        self._new_challenge: control.Challenge | None = None
        self._loading: tuple[control.Map, AnyFuture] | None = None
        self._last_connection: Connection | None = None
        self._give_up_at: float | None = None
        self._outage_at = 0.0
        """While it is not connected: from when that counts as an outage."""
        self._is_reconnecting = False
        """From `Reconnecting` until `Resumed`, so that they come in pairs."""
        self.update_count = 0
        self._updating = False
        self._close_requested: Reason | None = None
        address = self._url = Url.parse(url)
        if credentials is not None:
            credentials.check_destination(first_hop(address, platform))
        self.dialer = Dialer(address, platform, hello_of(blueprint))
        self.drops = self.dialer.drops
        if credentials is not None and (former := reloading.find_seat(platform, address, credentials)):
            self._formers[0] = former

    def start(self, local_services: Sequence[Service[Any, Any]]) -> None:
        try:
            for service in (*(self.blueprint.services if self.blueprint else ()), *local_services):
                self.halves.add(service, service.client(self))
            for half in self.halves.all:
                half.on_start()
        except BaseException:
            self._release()
            raise

    @property
    def limits(self) -> Limits:
        """The server's, once it has answered."""
        return self.dialer.limits

    @property
    def connection(self) -> Connection | None:
        """The one in use, or during an outage the last."""
        return self._last_connection

    @property
    def stats(self) -> LinkStats:
        path = self.dialer.transport.path_to(self.dialer.transport.remote)
        if self.connection is None:
            return LinkStats(drops=self.drops.copy(), services=self.halves.stats(), path=path)
        return LinkStats.of(self.connection, self.halves.stats(), path)

    def service(self, cls: type[Service[Any, C]]) -> C:
        half: C = self.halves.find(cls)
        return half

    @property
    def is_spectator(self) -> bool:
        return self._credentials is not None and self._credentials.wish.spectate

    def emit(self, event: Event) -> None:
        self._events.append(event)

    def pending_events(self) -> list[Event]:
        """Those that `update` has yet to return."""
        return self._events

    def send(self, channel: str, data: bytes) -> None:
        """Raises `LimitError` for an oversized message or a full queue. During an outage, reliable ones wait."""
        if self.channels is None or self.reason is not None:
            raise UsageError(f"the client is not connected: {self.reason or 'the server has not answered yet'}")
        chosen = self.channels.named[channel]
        # After a restart or a move, what a half still had to repeat is for a seat that it no longer has.
        if self.player_ids or chosen.spec.before_login or chosen.spec.delivery is Delivery.RELIABLE:
            chosen.send(data)

    def log_in(self, local: int, credentials: Credentials) -> None:
        """A child waits until the client's own player has its seat."""
        credentials.check_destination(self.dialer.url)
        data = credentials.encode(
            self.challenge.nonce if self.challenge else b"", local, self.limits, self._formers.get(local)
        )
        if local:
            self._children.add(local, credentials)
        if local and 0 not in self.player_ids and self.reason is None:
            self._children.waiting[local] = credentials
        else:
            self.send(SESSION.name, data)

    def log_out(self, local: int) -> None:
        if self._children.waiting.pop(local, None) is not None:
            self._unseat(local, Reason("the player left", Cause.CLOSED))
        elif self.reason is None and self.channels is not None:
            self._children.begin_leaving(local, self.channels)

    def _unseat(self, local: int, reason: Reason) -> None:
        self.player_ids.pop(local, None)
        self._formers.pop(local, None)
        self._children.forget(local)
        self.announce("on_leave", local, reverse=True)
        self.emit(ChildLeft(local, reason))

    def announce(self, hook: str, *arguments: Any, reverse: bool = False) -> None:
        for half in reversed(self.halves.all) if reverse else self.halves.all:
            try:
                getattr(half, hook)(*arguments)
            except ProtocolError as error:
                self._fail(error)
            except Exception as error:
                self.guard.report(error, f"{type(half).__name__}.{hook}")

    def update(self) -> list[Event]:
        if self._updating:
            raise UsageError("update() was called from inside an update")
        if self.reason is None:
            self._updating = True
            self.update_count += 1
            try:
                self._update()
            finally:
                self._updating = False
            if self._close_requested is not None:
                self.close(self._close_requested)
        self.guard.raise_pending()
        events, self._events = self._events, []
        return events

    def keep_alive(self) -> None:
        """Tell the server that this client lives, and nothing else. What arrives waits in the socket."""
        if self.connected and self.dialer.connection is not None:
            now, transport = self.platform.clock(), self.dialer.transport
            transport.send(self.dialer.connection.poll_keep_alive(now), transport.remote, now)

    def _update(self) -> None:
        self.now = max(self.platform.clock(), self.now)
        if self._give_up_at is None and self.challenge is None:
            self._give_up_at = self.now + self.limits.timeout_s
        self.dialer.receive(self.now)
        self._hand_out()
        self.platform.coroutines.step()
        self._finish_loading()
        for phase in ("receive", "simulate", "send"):
            self.announce(phase)
        for local in self._children.take_farewells():
            self.send(SESSION.name, control.encode(control.Unseated(local)))
        self.dialer.send(self.now)
        self._judge_link()

    def _hand_out(self) -> None:
        connection = self.dialer.connection
        while connection is not None and connection.mailroom.inbox:
            mail, connection.mailroom.inbox = connection.mailroom.inbox, []
            for channel, data in mail:
                name = channel.spec.name
                try:
                    if channel.number <= 1:
                        self._on_control(control.decode(data), connection)
                    elif name in self.halves.by_channel:
                        self.halves.by_channel[name].on_message(name, data)
                except ProtocolError as error:
                    self._fail(error)
                    return
                except Exception as error:
                    self.guard.report(error, f"the handler of the channel {name}")

    def _fail(self, error: ProtocolError) -> None:
        self.close(Reason(f"protocol error: the server {error}", Cause.PROTOCOL))

    def _on_control(self, message: control.Control, connection: Connection) -> None:
        match message:
            case control.Challenge() if self._differs(message):
                pass
            case control.Challenge() if self.challenge is None:
                self._on_challenge(message, connection)
            case control.Challenge() if not self._ticket:
                self._end_outage()
                self._start_over(message, connection)
            case control.Challenge(nonce=nonce):
                self._new_challenge = message
                self._show_ticket(nonce, connection)
            case control.Resumed() if not self.connected:
                self._on_resumed(connection)
            case control.Restarted() if not self.connected and self._new_challenge is not None:
                self.is_moving |= message.is_move
                self._end_outage(restored=not message.is_move)
                self._start_over(self._new_challenge, connection)
            case control.Queued():
                self.code, self.queued = None, Queued(*msgspec.structs.astuple(message))
                self.emit(self.queued)
            case control.Placed(code=code) if self.player_ids and not self.is_moving:
                self.code = code  # The server's relay has answered only now.
            case control.Placed(code=code):
                self.announce("on_clock", message.time_s)
                if self.is_moving:
                    self.emit(Moved(code))
                self.code, self.is_moving, self.queued = code, False, None
            case control.Map(name=name):
                self._start_loading(message, name)
            case control.Welcome(local=local, player_id=player_id):
                self._ticket, self.player_ids[local] = message.ticket, player_id
                self._formers.pop(local, None)
                if local == 0:
                    self.dialer.admit(self._ticket)
                self.announce("on_seat", local, player_id)
                for child in list(self._children.waiting):
                    self.log_in(child, self._children.waiting.pop(child))
            case control.Unseated(local=local, cause=cause, text=text):
                self._unseat(local, Reason(text, Cause.of(cause)))
            case _:
                raise ProtocolError(f"sent {type(message).__name__} out of turn")

    def _show_ticket(self, nonce: bytes, connection: Connection) -> None:
        self._owes_ticket = False
        connection.channels.numbered[0].send(control.encode(control.Resume(nonce, self._ticket)))

    def _differs(self, challenge: control.Challenge) -> bool:
        """If so, it closes."""
        if self.blueprint is None or challenge.schema is None:
            return False
        difference = first_difference(challenge.schema, self.blueprint.description)
        what = "the client and the server declare the game differently"
        if self.dialer.guest is not None:
            what = "that code is for another game, or another build of it"
        self.close(Reason(f"{what}: {difference}", Cause.SCHEMA))
        return True

    def _on_challenge(self, challenge: control.Challenge, connection: Connection) -> None:
        try:
            limits = Limits(**challenge.limits)  # type: ignore[arg-type]
            specs = [ChannelSpec(name, Delivery(d), Priority(p), early) for name, d, p, early in challenge.channels]
        except (TypeError, ValueError) as error:
            raise ProtocolError(f"sent unusable settings: {error}") from None
        if self.blueprint is not None:
            ours = {spec for service in self.blueprint.services if not service.optional for spec in service.channels}
            names = [control.CONTROL.name, SESSION.name, *(spec.name for spec in specs)]
            if challenge.tick_rate != self.blueprint.tick_rate or ours - set(specs) or len(set(names)) < len(names):
                raise ProtocolError("claimed the same declarations, but has another tick rate or other channels")
        self.dialer.adopt_limits(limits, connection)
        connection.channels.add([SESSION, *specs])
        self.challenge, self.tick_s = challenge, 1 / challenge.tick_rate
        self.channels, self._last_connection = connection.channels, connection
        self.connected, self._give_up_at = True, None
        self.announce("on_connect")
        if challenge.time_s is not None:
            self.announce("on_clock", challenge.time_s)
        if self._credentials is not None:
            # After a restart or a move, its ticket leads to its match. If the save is older, it asks as it first did.
            wish = msgspec.structs.replace(self._credentials.wish, children=len(self._children.waiting))
            try:
                self.log_in(0, dataclasses.replace(self._credentials, wish=wish))
            except LimitError as error:
                self.close(Reason(str(error), Cause.LIMIT))
            if self._net_speed_bytes_s is not None:
                self.send(SESSION.name, control.encode(control.NetSpeed(self._net_speed_bytes_s)))

    def _on_resumed(self, connection: Connection) -> None:
        if self.channels is None or self._last_connection is None:
            raise ProtocolError("resumed a session that never began")
        connection.succeed(self._last_connection)
        self._last_connection = connection
        self.connected, self._give_up_at = True, None
        self.dialer.admit(self._ticket)
        self.announce("on_resume")
        self._end_outage()

    def _end_outage(self, restored: bool = False) -> None:
        if self._is_reconnecting:
            self._is_reconnecting = False
            self.emit(Resumed(restored))

    def _start_over(self, challenge: control.Challenge, connection: Connection) -> None:
        for local in self._children.start_over():
            self._unseat(local, Reason("the player left", Cause.CLOSED))
        self._formers |= {local: (id, self._ticket) for local, id in self.player_ids.items()}
        self._loading = None
        self.player_ids.clear()
        self.announce("on_restore")
        self._on_challenge(challenge, connection)

    def _start_loading(self, message: control.Map, name: str) -> None:
        self.settings = read_only(message.settings)
        try:
            self._loading = message, self.platform.coroutines.future_of(self._load_map(name))
        except Exception as error:
            self._cannot_load(name, error)

    def _finish_loading(self) -> None:
        if self._loading is None or not self._loading[1].done():
            return
        (message, future), self._loading = self._loading, None
        try:
            self.map, self.map_name = future.result(), message.name
        except Exception as error:
            self._cannot_load(message.name, error)
            return
        self.send(SESSION.name, control.encode(control.Loaded(message.serial)))
        self.announce("on_map")
        self.emit(MapLoaded(message.name))

    def _cannot_load(self, name: str, error: Exception) -> None:
        self.guard.report(error, "load_map")
        self.close(Reason(f"the client could not load the map {name!r}: {error}", Cause.ERROR))

    def _judge_link(self) -> None:
        ended = self.dialer.connection.reason if self.dialer.connection else None
        if self.dialer.wrong_key and (self._ticket or self._is_seeking):
            self.close(Reason("the server has restarted, so the seat is gone", Cause.SEAT_LOST))
        elif (refusal := self.dialer.refusal) is not None:
            self.close(refusal)
        elif ended is not None and not self._may_go_on(ended):
            self.close(ended)
        elif self._give_up_at is not None and self.now >= self._give_up_at:
            self.close(self.dialer.why_silent)
        else:
            if ended is not None:
                self._redial(ended)
            is_down = self.challenge is not None and not self.connected and self.now >= self._outage_at
            if is_down and not self._is_reconnecting:
                self._is_reconnecting = True
                self.emit(Reconnecting())

    def _redial(self, ended: Reason) -> None:
        self.dialer.start_over(self.now)
        # A move ends a link that works, so the silence that makes an outage has yet to pass.
        is_move, limits = ended.cause is Cause.MOVED, self.limits
        self._outage_at = self.now + is_move * limits.timeout_s
        if self.connected:
            self.is_moving |= is_move
            self.connected = False
            held_s = longest_silence_s(limits) if is_move else limits.resume_s
            self._give_up_at = self.now + max(held_s, self.is_moving * limits.login_s)
            self.announce("on_suspend")
        self._owes_ticket = self.is_moving

    @property
    def _is_seeking(self) -> bool:
        """Whether it waits for a match. It then logs in again after an outage, although it has no seat to resume."""
        return self._credentials is not None and self.challenge is not None and self.challenge.time_s is None

    def _may_go_on(self, ended: Reason) -> bool:
        may_resume = ended.cause is Cause.TIMEOUT and (self.limits.resume_s > 0 or self.is_moving)
        connection = self.dialer.connection
        # A server that is about to restart says so with a timeout, which then comes although it has just been heard.
        was_told = connection is not None and self.now - connection.heard_at < self.limits.timeout_s
        is_worth_it = bool(self._ticket) or self._is_seeking or (was_told and self._credentials is not None)
        return is_worth_it and (may_resume or ended.cause is Cause.MOVED)

    def close(self, reason: Reason) -> None:
        """Deliver what is queued and the reason. Inside an update, this happens at its end."""
        if self.reason is not None:
            return
        if self._updating:
            self._close_requested = reason if self._close_requested is None else self._close_requested
            return
        self.announce("on_close", reverse=True)
        self.reason, self.connected = reason, False
        self.announce("on_disconnect", reverse=True)
        self.emit(Disconnected(reason))
        connection = self.dialer.connection
        if self._owes_ticket and reason.cause is Cause.CLOSED and self._last_connection is not None:
            self._give_up_at = self.now + self.limits.timeout_s
            patience_s = DIAL_S + 8 * self._last_connection.recovery.rtt.smoothed_s
            self.platform.linger(self._call_off_move, min(patience_s, LINGER_S), self._release)
            return
        if connection is None:
            self._release()
            return
        # Waiting only for a goodbye to be answered would stall a program that runs the server on the same thread.
        in_vain = connection.reason is not None or reason.cause != Cause.CLOSED or connection.channels.is_flushed()
        connection.close(reason, self.now)
        patience_s = 0.0 if in_vain else 0.05 + 8 * connection.recovery.rtt.smoothed_s
        self.platform.linger(self._say_goodbye, min(patience_s, LINGER_S), self._release)

    def leave_page(self) -> None:
        """It may be a reload. Python takes longer to start than `reload_s`, so the seat is held as in an outage."""
        if self._credentials is not None and 0 in self.player_ids:
            seat = self.player_ids[0], self._ticket
            reloading.leave_seat(self.platform, self._url, self._credentials, seat)
        self.abandon()

    def abandon(self) -> None:
        """End as a crash would: nothing more is sent."""
        if self.reason is None:
            self.reason, self.connected = Reason("the client was dropped", Cause.CLOSED), False
            self.announce("on_disconnect", reverse=True)
            self.dialer.transport.abandon()
            self.platform.close()

    def _call_off_move(self, now: float) -> bool:
        """A seat is held for it in the next match, so it goes on dialling until it can say who is leaving."""
        if not self._owes_ticket:
            return self._say_goodbye(now)
        assert self.reason is not None and self._give_up_at is not None
        self.now = now
        self.dialer.receive(now)
        connection = self.dialer.connection
        if connection is not None and connection.mailroom.inbox:
            with contextlib.suppress(ProtocolError):
                if isinstance(message := control.decode(connection.mailroom.inbox.pop(0)[1]), control.Challenge):
                    self._show_ticket(message.nonce, connection)
                    connection.close(self.reason, now)
        self.dialer.send(now)
        has_ended = self._owes_ticket and connection is not None and connection.reason is not None
        return now < self._give_up_at and not has_ended

    def _say_goodbye(self, now: float) -> bool:
        self.now = now
        self.dialer.receive(now)
        self.dialer.send(now)
        return self.dialer.connection is not None and not self.dialer.connection.finished

    def _release(self) -> None:
        self.dialer.close(self.now)
        self.platform.close()
