"""Picks a host for every body: by clusters for those with someone in them, and by distance for the rest."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tickwire.authority.clustering import cluster
from tickwire.authority.policy import Occupant, Site
from tickwire.authority.roster import Roster, distance_to
from tickwire.authority.settings import Settings
from tickwire.physics import RigidBody, Vehicle
from tickwire.session import Peer


def choose_hosts(bodies: Sequence[RigidBody], roster: Roster, settings: Settings) -> dict[int, int]:
    """Player ids by actor id, with 0 where no player can host."""
    fit, sites = roster.fit(), []
    for body in bodies:
        occupants = [
            Occupant(id, roster.ping_s(fit[id]) * 1000, settings.incumbency if id == body.host_id else 0.0)
            for id in occupants_of(body)
            if id in fit and roster.has(fit[id], body)
        ]
        if occupants:
            sync_range = body.__spec__.settings.relevant_within or math.inf
            sites.append(Site(body.id, body.position, sync_range, occupants, body.host_id or None))
    hosts = {member: host for host, members in cluster(sites, settings) for member in members}
    for body in bodies:
        # Rooms, groups and `world.hide` can keep a body from a player who is in range of it.
        if body.id not in hosts or not roster.has(fit[hosts[body.id]], body):
            hosts[body.id] = _nearest_holder(body, fit, roster, settings.hysteresis)
    return hosts


def occupants_of(body: RigidBody) -> list[int]:
    seated = [body.driver, *body.passengers] if isinstance(body, Vehicle) else [body.driver]
    return [player.id for player in seated if player is not None and player.alive]


def _nearest_holder(body: RigidBody, fit: dict[int, Peer], roster: Roster, hysteresis: float) -> int:
    ranked = []
    for id, peer in fit.items():
        if roster.has(peer, body) and (player := body.world.player(id)) is not None:
            sitting = id == body.host_id
            ranked.append((distance_to(player, body.position) * (1 - hysteresis * sitting), not sitting, id))
    return min(ranked)[2] if ranked else 0
