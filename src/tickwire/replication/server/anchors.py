"""An actor's *anchor* is the one that it is seen with: its parent, or whatever stands for its owner."""

from __future__ import annotations

from tickwire.world import Actor, Handle, Relevancy


def anchor_of(handle: Handle) -> Handle | None:
    actors: dict[int, Actor] = handle.store.actors
    if handle.parent_id:
        return actors[handle.parent_id].__handle__
    if handle.spec.settings.relevant_to is not Relevancy.WITH_OWNER or (owner := handle.store.owner_of(handle)) is None:
        return None
    for body in (owner.pawn, *owner.viewpoints):
        if isinstance(body, Actor) and body.alive:
            root = body.__handle__
            while root.parent_id:
                root = actors[root.parent_id].__handle__
            # A body that itself followed its owner could close a circle.
            if root.spec.settings.relevant_to is not Relevancy.WITH_OWNER:
                return body.__handle__
    return None
