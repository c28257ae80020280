"""The server's calls and messages: those that it sends, and those that it is sent."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from tickwire.errors import FieldError, ProtocolError, Refused
from tickwire.limits import Limits
from tickwire.replication import wire
from tickwire.replication.model.actor import Actor
from tickwire.replication.model.calls import Call, Route
from tickwire.replication.model.catalog import Catalog
from tickwire.replication.model.player import Player
from tickwire.replication.outbound.pipeline import Pipeline
from tickwire.replication.outbound.player import SeatedPlayer
from tickwire.replication.outbound.viewer import Viewer
from tickwire.schema import Kind, Message, check_message_size, pack, unpack
from tickwire.schema.containers import TupleKind
from tickwire.session import Guard
from tickwire.session.reply import Reply

_CALL, _MESSAGE, _REPLY = bytes([wire.CALL]), bytes([wire.MESSAGE]), bytes([wire.REPLY])
_POSITION_BYTES = 8


class Sight:
    """References as one client can know them at this moment."""

    def __init__(self, viewer: Viewer, pipeline: Pipeline, world: Any = None) -> None:
        self.viewer, self.pipeline, self.world = viewer, pipeline, world

    def reveal(self, actor: Actor) -> bool:
        """If the client should see the actor, make sure that it will have it before what is sent next."""
        viewer, index, table = self.viewer, actor._index, actor._table
        if table is None or table is not self.pipeline.registry.tables[table.number]:
            return False
        held = index in viewer.ledger.slots
        if not (held or viewer.outlet.loaded) or not viewer.interest.relevant_now(index):
            return False
        if not held:
            viewer.needed.append(index)
            self.pipeline.named.add(index)
        return True

    def id_of(self, target: Actor | Player) -> int:
        return target.id if (self.reveal(target) if isinstance(target, Actor) else target.alive) else 0

    def find(self, id: int, is_player: bool) -> Any:
        if is_player:
            return self.world.player(id)
        actor = self.world.get(id)
        return actor if actor is not None and actor._index in self.viewer.ledger.slots else None


class Post:
    def __init__(self, catalog: Catalog, pipeline: Pipeline, limits: Limits, guard: Guard) -> None:
        self._catalog, self._pipeline, self._limits, self._guard = catalog, pipeline, limits, guard
        self.handlers: dict[type[Any], list[Callable[[Player, Message], object]]] = {}
        """For each class of message that clients may send."""
        self.drops: Counter[str] = Counter()
        self.meter: Callable[[str, bool, int, int], None] | None = None
        """Told of each call and message: its name, whether it is outgoing, how many copies, and their bytes."""

    def send_message(self, viewers: Sequence[Viewer], message: Message, reliable: bool) -> None:
        checked = self._catalog.checked_message(message, self._limits, False, reliable)
        head = (self._catalog.messages.positions[type(message)],)
        self._send(viewers, type(message).__name__, _MESSAGE, head, checked.__kind__, checked, reliable)

    def invoke(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Any:
        if call.to_server:
            return self._run_here(actor, call, arguments)
        owner = actor.owner
        if call.route is Route.MULTICAST:
            viewers = self._pipeline.viewers
        else:
            viewers = [owner.viewer] if isinstance(owner, SeatedPlayer) else []
        viewers = [viewer for viewer in viewers if Sight(viewer, self._pipeline).reveal(actor)]
        if not viewers and call.route is Route.OWNER:
            self.drops["call_without_owner"] += 1
        head = actor.id, actor.__spec__.call_numbers[call.name]
        self._send(viewers, call.label, _CALL, head, call.arguments, arguments, call.reliable)
        return None

    def _run_here(self, actor: Actor, call: Call, arguments: tuple[Any, ...]) -> Any:
        if call.route is Route.SERVER:
            return call.body(actor, *arguments)
        reply: Reply[Any] = Reply()
        try:
            reply._settle(call.body(actor, *arguments), None, self._guard)
        except Refused as refusal:
            reply._settle(None, refusal, self._guard)
        return reply

    def _send(
        self,
        viewers: Sequence[Viewer],
        name: str,
        prefix: bytes,
        head: tuple[int, ...],
        kind: Kind,
        value: Any,
        reliable: bool,
    ) -> None:
        """Queue for all of `viewers`, or raise and queue for none."""
        if kind.has_references:
            letters = [prefix + pack((*head, kind.to_wire(value, Sight(viewer, self._pipeline)))) for viewer in viewers]
        else:
            letters = [prefix + pack((*head, kind.to_wire(value)))] * len(viewers)
        for viewer, letter in zip(viewers, letters, strict=True):
            if len(letter) > 128:
                viewer.outlet.check_size(len(letter) + (0 if reliable else _POSITION_BYTES), reliable)
        for viewer, letter in zip(viewers, letters, strict=True):
            viewer.outbox.append((letter, reliable))
        if self.meter is not None:
            self.meter(name, True, len(letters), sum(map(len, letters)))

    def receive(self, players: dict[int, SeatedPlayer], data: bytes) -> None:
        """Run one call or message from a client with these local players. Raises `ProtocolError`."""
        try:
            match data[0] if data else None, unpack(data[1:]):
                case wire.MESSAGE, [int(local), int(number), fields] if (
                    0 <= number < len(self._catalog.messages.choices)
                ):
                    if (player := players.get(local)) is None:
                        self.drops["call_without_player"] += 1
                        return
                    kind = self._catalog.messages.choices[number]
                    if self.meter is not None:
                        self.meter(kind.cls.__name__, False, 1, len(data))
                    if kind.cls not in self.handlers:
                        name = kind.cls.__name__
                        raise ProtocolError(f"sent {name}, and the game has no method marked @on_message({name})")
                    sight = Sight(player.viewer, self._pipeline, player.world) if kind.has_references else None
                    message = kind.from_wire(fields, sight)
                    for handler in self.handlers[kind.cls]:
                        self._guard(handler, player, message)
                case wire.CALL, [int(local), int(actor_id), int(number), arguments, int(request)]:
                    self._receive_call(players, local, actor_id, number, arguments, request, len(data))
                case _:
                    raise ProtocolError("sent a malformed call or message")
        except FieldError as error:
            raise ProtocolError(str(error)) from None

    def _receive_call(
        self,
        players: dict[int, SeatedPlayer],
        local: int,
        actor_id: int,
        number: int,
        arguments: Any,
        request: int,
        size_bytes: int,
    ) -> None:
        player = players.get(local) or next(iter(players.values()), None)
        if player is None:
            self.drops["call_without_player"] += 1
            return
        world = player.world
        sight = Sight(player.viewer, self._pipeline, world)
        actor = world.get(actor_id)
        # Any other answer would tell a client which ids are hidden actors, and of which class.
        if actor is None or not (actor.owner is player or sight.find(actor_id, False)):
            self._drop("call_on_missing_actor", player, request, "the actor is gone")
            return
        calls = actor.__spec__.calls
        if not 0 <= number < len(calls) or not calls[number].to_server:
            raise ProtocolError(f"called something that is not a server RPC of {type(actor).__name__}")
        call = calls[number]
        if self.meter is not None:
            self.meter(call.label, False, 1, size_bytes)
        if not (actor.owner is player or call.anyone) or local not in players:
            self._drop("call_not_owner", player, request, f"only the owner may call {call.label}")
            return
        values = call.arguments.from_wire(arguments, sight)
        world.caller = player
        try:
            self._run_call(actor, call, values, player, request)
        finally:
            world.caller = None

    def _run_call(self, actor: Actor, call: Call, values: tuple[Any, ...], player: SeatedPlayer, request: int) -> None:
        try:
            if call.validate is None or call.validate(actor, *values):
                result = call.body(actor, *values)
                if request:
                    kind = call.result or _NOTHING
                    check_message_size(kind, result, self._limits, False, True)
                    self._send(
                        [player.viewer],
                        call.label,
                        _REPLY,
                        (request, wire.ANSWERED),
                        kind,
                        kind.check(result) if call.result else (),
                        True,
                    )
                return
        except Refused as refusal:
            self._fail(player, request, wire.REFUSED, str(refusal))
            return
        except Exception as error:
            self._guard.report(error, call.label)
            self._fail(player, request, wire.FAILED, f"{call.label} raised on the server")
            return
        raise ProtocolError(f"a call to {call.label} failed its validator")

    def _drop(self, why: str, player: SeatedPlayer, request: int, text: str) -> None:
        self.drops[why] += 1
        self._fail(player, request, wire.FAILED, text)

    def _fail(self, player: SeatedPlayer, request: int, outcome: int, text: str) -> None:
        if request:
            player.viewer.outbox.append(
                (_REPLY + pack((request, outcome, text[:1000].encode(errors="replace").decode())), True)
            )


_NOTHING = TupleKind("nothing", ())
