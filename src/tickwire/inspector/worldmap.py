"""Where the actors are, and which of them one player holds."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tickwire.inspector.relevancy import position_of, viewpoints_of
from tickwire.replication.server.view import PlayerView, view_of
from tickwire.world import Columns, ServerStore

MAX_ACTORS = 4000
"""A larger world is thinned evenly, and so is a larger view."""


def draw(store: ServerStore, player: PlayerView | None) -> dict[str, Any]:
    held = _held_rows(store, player)
    world_step = math.ceil(len(store.actors) / MAX_ACTORS) or 1
    view_step = math.ceil(sum(map(len, held)) / MAX_ACTORS) or 1
    classes = []
    for spec, table, held_rows in zip(store.catalog.specs, store.tables, held, strict=True):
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
                "ids": [actors[row].id for row in rows.tolist()],
                "seen": seen[rows].tolist(),
                "axes": None if positions is None else positions.T.round(3).tolist(),
            }
        )
    return {
        "classes": classes,
        "viewpoints": viewpoints_of(player) if player else [],
        "players": [{"id": other.id, "at": at} for other in store.world.players if (at := _place_of(view_of(other)))],
    }


def _held_rows(store: ServerStore, player: PlayerView | None) -> list[list[int]]:
    rows: list[list[int]] = [[] for _ in store.tables]
    for handle in [player.pipeline.registry.handles[index] for index in player.viewer.ledger.slots] if player else ():
        if handle is not None and handle.table is not None:
            rows[handle.table.number].append(handle.row)
    return rows


def _place_of(player: PlayerView) -> tuple[float, ...] | None:
    pawn = player.player.pawn
    return (None if pawn is None else position_of(pawn)) or next(iter(viewpoints_of(player)), None)
