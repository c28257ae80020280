"""Why an actor is or is not sent to a player. It follows `Interest.sees` rule by rule, and runs no game code."""

from __future__ import annotations

import math
import reprlib
from dataclasses import dataclass

from tickwire.inspector.links import is_silent, silent_s
from tickwire.logs import escape
from tickwire.replication.server.flags import BUSY, OWED
from tickwire.replication.server.view import PlayerView
from tickwire.schema import When
from tickwire.world import Actor, Relevancy
from tickwire.world.net import when_of


@dataclass(frozen=True)
class FieldVerdict:
    name: str
    value: str
    """The server's, shortened."""
    sent: bool
    """Whether the player gets its changes."""
    when: str
    """Its condition, or "" if it has none."""


@dataclass(frozen=True)
class Explanation:
    actor: str
    sent: bool
    """Whether the player has been sent the actor and still holds it."""
    rule: str
    """What decides: owner, shown, hidden, anchor, group, room, viewpoint, distance, filter, class or everyone."""
    reason: str
    delivery: str
    """What is holding up the actor or its changes, or that nothing is."""
    fields: list[FieldVerdict]


Verdict = tuple[bool, str, str]


def explain(actor: Actor, player: PlayerView) -> Explanation:
    relevant, rule, reason = _judge(actor, player)
    ledger = player.viewer.ledger
    slot = found if (found := ledger.slots.find(actor.__handle__.index)) >= 0 else None
    if _is_new(actor, player):
        delivery = "It has only just spawned, and is judged at the next tick."
    elif slot is not None and not relevant:
        shared = len(player.viewer.interest.observers) > 1
        delivery = "Another player on the same screen sees it." if shared else "It leaves the view at the next tick."
    else:
        delivery = _delivery(actor, player, slot) if relevant else "Nothing of it reaches this player."
    mask, parts = (
        0 if slot is None else player.viewer.interest.parts_in(ledger.state_of(slot)[0]),
        actor.__spec__.layout.by_name,
    )
    fields = []
    for field in actor.__spec__.fields:
        when = when_of(actor.__handle__, field.name)
        value, sent = escape(_VALUES.repr(getattr(actor, field.name))), bool(mask & parts[field.name].bit)
        fields.append(FieldVerdict(field.name, value, sent, "" if when == When.ALWAYS else str(when)))
    return Explanation(_label(actor), slot is not None, rule, escape(reason), delivery, fields)


def viewpoints_of(player: PlayerView) -> list[tuple[float, ...]]:
    """In three dimensions."""
    points = [point if isinstance(point, tuple) else position_of(point) for point in player.observer.viewpoints]
    return [(*point, 0.0)[:3] for point in points if point is not None]


def position_of(actor: Actor) -> tuple[float, ...] | None:
    return (*getattr(actor, "position"), 0.0)[:3] if actor.__spec__.layout.position else None  # noqa: B009


def _is_new(actor: Actor, player: PlayerView) -> bool:
    return bool(player.pipeline.registry.version[actor.__handle__.index] < 0)


def _label(actor: Actor) -> str:
    return f"{type(actor).__name__} {actor.id}"


def _judge(actor: Actor, player: PlayerView) -> Verdict:
    registry, index = player.pipeline.registry, actor.__handle__.index
    rule, override = actor.__spec__.settings.relevant_to, player.observer.overrides.get(index)
    is_owner = actor.owner is player.player
    if override is False:
        return False, "hidden", "The game hid it from this player with world.hide."
    anchor = registry.handles[registry.anchor[index]].actor if registry.anchor[index] >= 0 else None
    assert anchor is None or isinstance(anchor, Actor)
    if anchor is not None and (rule is not Relevancy.WITH_OWNER or not (override or is_owner)):
        seen, _, why = _judge(anchor, player) if anchor.alive else (False, "", "That has despawned.")
        if not seen:
            return False, "anchor", f"It goes with {_label(anchor)}, which is not sent. {why}"
    if override:
        return True, "shown", "The game showed it to this player with world.show."
    if is_owner:
        return True, "owner", "This player owns it."
    # Every one of these must let it through. If all do, the last is the most telling.
    verdicts = [_by_class(actor, player, anchor), _by_room(actor, player)]
    verdicts += [_by_distance(actor, player) if anchor is None else None, _by_filter(actor, player)]
    applicable = [verdict for verdict in verdicts if verdict is not None]
    return next((verdict for verdict in applicable if not verdict[0]), applicable[-1])


def _by_class(actor: Actor, player: PlayerView, anchor: Actor | None) -> Verdict:
    rule = actor.__spec__.settings.relevant_to
    if rule is Relevancy.GROUP:
        return _by_membership("group", player.pipeline.registry.groups[actor.__handle__.index], player)
    if anchor is not None and rule in (Relevancy.EVERYONE, Relevancy.WITH_OWNER):
        return True, "anchor", f"It goes with {_label(anchor)}, which is sent."
    if rule is Relevancy.EVERYONE:
        return True, "everyone", "Its class is sent to everyone."
    consequence = {
        Relevancy.OWNER: "this player does not own it",
        Relevancy.WITH_OWNER: "it has no owner with an actor to be seen with",
        Relevancy.SHOWN: "world.show was not called for this player",
    }[rule]
    return False, "class", f"Its class is Relevancy.{rule.name}, and {consequence}."


def _by_room(actor: Actor, player: PlayerView) -> Verdict | None:
    room = player.pipeline.registry.rooms[actor.__handle__.index]
    return None if room is None else _by_membership("room", room, player)


def _by_membership(kind: str, name: object, player: PlayerView) -> Verdict:
    groups = player.observer.groups
    if name in groups:
        return True, kind, f"Its {kind} is {_VALUES.repr(name)}, which is among this player's groups."
    theirs = _VALUES.repr(groups) if groups else "empty"
    return False, kind, f"Its {kind} is {_VALUES.repr(name)}, and this player's groups are {theirs}."


def _by_distance(actor: Actor, player: PlayerView) -> Verdict | None:
    settings, registry, index = actor.__spec__.settings, player.pipeline.registry, actor.__handle__.index
    if not (reach := settings.relevant_within):
        return None
    if not (points := viewpoints_of(player)):
        lack = (
            "this player's viewpoint has no position" if player.observer.viewpoints else "player.viewpoint is not set"
        )
        return False, "viewpoint", f"Its class has relevant_within={reach:g}, and {lack}."
    # What counts is the position that was last captured, which a dormant or slow actor may have left since.
    live = position_of(actor)
    assert live is not None
    captured = live if _is_new(actor, player) else (registry.x[index], registry.y[index], registry.z[index])
    distance, present = (min(math.dist(point, place) for point in points) for place in (captured, live))
    stay = reach * (1 + settings.hysteresis)
    is_near = distance <= (stay if index in player.viewer.ledger.slots else reach)
    side = f"{'inside' if distance <= reach else 'beyond'} relevant_within={reach:g}"
    side += f"; once seen, it stays up to {stay:g}" if is_near and distance > reach else ""
    if (was := _shown(distance, reach, stay)) == (now := _shown(present, reach, stay)):
        return is_near, "distance", f"It is {now} from the viewpoint, {side}."
    if actor.net.dormant:
        why = "it is dormant, so its move does not count until it is flushed or woken"
    else:
        rate = actor.net.update_rate
        why = f"its move counts only from its next update, of {rate:g} a second" if rate else "it has only just moved"
    return is_near, "distance", f"It is {now} from the viewpoint, but {why}. It is taken to be {was} away, {side}."


def _shown(distance: float, *edges: float) -> str:
    """With enough digits to show on which side of each edge it is."""
    for digits in range(1, 10):
        if all((round(distance, digits) <= edge) == (distance <= edge) for edge in edges):
            break
    return f"{distance:.{digits}f}"


def _by_filter(actor: Actor, player: PlayerView) -> Verdict | None:
    if not actor.__spec__.has_filter:
        return None
    table, method = actor.__handle__.table, f"{type(actor).__name__}.visible_to"
    assert table is not None
    if len(answers := player.observer.filters.get(table.number, b"")) != table.count:
        return False, "filter", f"{method} has not been asked about the actors that there are now."
    if (fault := player.filter_faults.get(table.number)) is not None:
        return False, "filter", f"{method} failed, which hides the class from this player: {fault[:200]}"
    passed = bool(answers[actor.__handle__.row])
    return passed, "filter", f"{method} returned {passed} for this player."


def _delivery(actor: Actor, player: PlayerView, slot: int | None) -> str:
    viewer, net = player.viewer, actor.net
    if not player.player.connected:
        return "The player has not come back yet." if player.seat is None else "The player's link is down."
    if player.seat is not None and is_silent(player.seat.peer):
        return f"Nothing has come from the player for {silent_s(player.seat.peer):.0f} s, so changes may not arrive."
    if not viewer.outlet.loaded:
        return "The player is still loading the map."
    if slot is None:
        return f"It waits for bandwidth, among {viewer.waiting} actors." if viewer.waiting else "It goes out next tick."
    _, flags, waiting_since = viewer.ledger.state_of(slot)
    if flags & BUSY:
        return "An update too large for a datagram is on its way, and later changes wait for it."
    if flags & OWED:
        waited = player.pipeline.store.tick - waiting_since + 1
        return f"A change has waited {waited} ticks for bandwidth or a resend. Its priority is {net.priority:g}."
    if net.dormant:
        return "It is dormant, so changes wait until it is flushed or woken."
    if net.update_rate:
        return f"Changes go out at most {net.update_rate:g} times a second."
    return "Every change has gone out."


class _Values(reprlib.Repr):
    def repr_instance(self, x: object, level: int) -> str:
        if isinstance(x, tuple):  # A vector.
            return self.repr_tuple(x, level)
        return self.repr_list(x, level) if isinstance(x, list) else super().repr_instance(x, level)

    def repr_float(self, x: float, level: int) -> str:
        return f"{x:.6g}"


_VALUES = _Values()
_VALUES.maxstring = _VALUES.maxother = 80
