"""Compares what a client holds with what it should see. Both must be in this process, on any transport."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from tickwire.client import Client
from tickwire.match_server import MatchServer
from tickwire.replication import Replica, Replication, view_of
from tickwire.schema.when import INITIAL
from tickwire.server import Server
from tickwire.world import Actor, Lookup, Player, World
from tickwire.world.collections.rope import plain
from tickwire.world.net import when_of
from tickwire.world.storage.layout import Part


def differences(server: Server[Any] | MatchServer[Any], client: Client) -> list[str]:
    """A line for each way in which the client is wrong. Predicted fields are judged by what the server confirmed."""
    host = server.match(client.code or "") if isinstance(server, MatchServer) else server
    if host is None:
        return [] if _is_queued(server, client) else ["a client is in no match"]
    player = host.world.player(client.player.id) if client.player else None
    if client.spectating and (seat := host.session.seating.spectators.get(client.session.player_ids[0])) is not None:
        player = seat.player
    if player is None:
        return [f"a client is not in the game: its player is {client.player!r}"]
    replica = client.service(Replication).replica
    lines = list(_compare(host.world, player, replica))
    for half in host.session.halves.all:
        lines += half.differences(client.session)
    return [f"{player.name or player.id}: {line}" for line in lines]


def _is_queued(server: Server[Any] | MatchServer[Any], client: Client) -> bool:
    """Whether both sides take it to be waiting, for a match or for its party."""
    connection = client.session.connection
    peer = None if connection is None else server.session.gate.peers.get(connection.id)
    is_at_entrance = peer is not None and peer.session is server.session and peer.closing is None
    return is_at_entrance and client.session.queued is not None


def _compare(truth: World, player: Player, replica: Replica) -> Iterator[str]:
    names = [{p.id: (p.name, p.connected) for p in world.players} for world in (truth, replica.world)]
    if names[0] != names[1]:
        yield f"has the players {names[1]}, not {names[0]}"
    interest, held = view_of(player).viewer.interest, replica.population.known
    interest.look()
    due = {actor.id: actor for actor in truth.all() if interest.relevant(actor.__handle__.index, actor.id in held)}
    for id in sorted(held.keys() - due.keys()):
        yield f"still has {held[id]!r}"
    for id, actor in sorted(due.items()):
        copy = held.get(id)
        if copy is None or type(copy) is not type(actor):
            yield f"lacks {actor!r}"
        elif copy.alive:
            yield from _compare_actor(actor, copy, interest.audience(actor.__handle__.index), replica)


def _compare_actor(actor: Actor, copy: Actor, audience: int, replica: Replica) -> Iterator[str]:
    for what, ids in (
        ("owner", [a.owner.id if a.owner else None for a in (actor, copy)]),
        ("parent", [a.__handle__.parent_id for a in (actor, copy)]),
    ):
        if ids[0] != ids[1]:
            yield f"{actor!r} has the {what} {ids[1]}, not {ids[0]}"
    for field in actor.__spec__.fields:
        part, when = actor.__spec__.layout.by_name[field.name], when_of(actor.__handle__, field.name)
        if when.holds_for(audience):
            expected = _released(actor, part, replica)
        elif when.holds_for(audience | INITIAL):
            continue
        else:
            expected = field.kind.from_wire(field.kind.to_wire(field.default()))
        found = (
            _newest(copy, part, replica)
            if copy.__handle__.held and field.options.predicted
            else getattr(copy, field.name)
        )
        if not _same(found, expected, part):
            yield f"{actor!r}.{field.name} is {found!r:.200}, not {expected!r:.200}"


def _released(actor: Actor, part: Part, replica: Replica) -> Any:
    """The server's value as it should arrive. A dormant or slow actor may hold its latest changes back."""
    assert part.field is not None
    if actor.net.dormant or actor.net.update_rate:
        return _newest(actor, part, replica)
    kind, lookup = part.field.kind, Lookup(replica.store)
    return kind.from_wire(kind.to_wire(getattr(actor, part.field.name), lookup), lookup)


def _newest(actor: Actor, part: Part, replica: Replica) -> Any:
    assert part.field is not None and actor.__handle__.table is not None
    _, words, objects = actor.__handle__.table.history.newest(actor.__handle__.place)
    if part.object >= 0:
        return part.field.kind.from_wire(plain(objects[part.object]), Lookup(replica.store))
    return actor.__spec__.layout.from_words(part, part.field.kind, words[part.first : part.first + part.size])


def _same(found: Any, expected: Any, part: Part) -> bool:
    if part.size == 4:  # A rotation is normalised again on arrival, which can round differently.
        return math.dist(found, expected) < 1e-12
    return bool(found == expected)
