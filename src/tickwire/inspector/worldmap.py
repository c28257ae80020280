"""Where the actors are, and which of them one player holds."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tickwire.inspector.relevancy import position_of, viewpoints_of
from tickwire.replication import Columns
from tickwire.replication.outbound.player import SeatedPlayer
from tickwire.replication.outbound.world import ServerWorld

MAX_ACTORS = 4000
"""A larger world is thinned evenly, and so is a larger view."""


def draw(world: ServerWorld, player: SeatedPlayer | None) -> dict[str, Any]:
    held = _held_rows(world, player)
    world_step = math.ceil(len(world._actors) / MAX_ACTORS) or 1
    view_step = math.ceil(sum(map(len, held)) / MAX_ACTORS) or 1
    classes = []
    for spec, table, held_rows in zip(world._catalog.specs, world._tables, held, strict=True):
        seen = np.zeros(table.count, np.bool_)
        seen[held_rows] = True
        shown = np.zeros(table.count, np.bool_)
        shown[:: world_step if table.count > MAX_ACTORS // 20 else 1] = shown[held_rows[::view_step]] = True
        rows, actors = np.flatnonzero(shown), table.actors
        positions = Columns(table, False).position[rows] if spec.layout.position else None
        classes.append(
            {
                "name": spec.name,
                "count": table.count,
                "held": len(held_rows),
                "reach": spec.settings.relevant_within,
                "ids": [actors[row]._id for row in rows.tolist()],
                "seen": seen[rows].tolist(),
                "axes": None if positions is None else positions.T.round(3).tolist(),
            }
        )
    return {
        "classes": classes,
        "viewpoints": viewpoints_of(player) if player else [],
        "players": [{"id": other.id, "at": at} for other in world.players if (at := _place_of(world._seated(other)))],
    }


def _held_rows(world: ServerWorld, player: SeatedPlayer | None) -> list[list[int]]:
    rows: list[list[int]] = [[] for _ in world._tables]
    actors = world._registry.actors
    for index in player.viewer.ledger.slots if player else ():
        if (actor := actors[index]) is not None and (table := actor._table) is not None:
            rows[table.number].append(actor._row)
    return rows


def _place_of(player: SeatedPlayer) -> tuple[float, ...] | None:
    return (position_of(player.controlled) if player.controlled else None) or next(iter(viewpoints_of(player)), None)
