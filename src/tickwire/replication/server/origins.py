"""Notes what predicted code spawns, so that a client that ran the same code can tell which of its actors that is."""

from __future__ import annotations

from dataclasses import dataclass

from tickwire.world import Handle, ServerStore
from tickwire.world.storage.layout import BY_OWNER, OWNER_SHIFT


@dataclass(slots=True)
class Birth:
    spawner: Handle
    player_id: int
    """Who predicts the spawner, or 0 for everyone."""
    tick: int
    site: int = 0
    """As in `Origin`."""


class Origins:
    def __init__(self, store: ServerStore, births: dict[int, Birth]) -> None:
        """`births` is by index."""
        self._store, self._births = store, births
        self._tick = 0
        self._siblings: dict[tuple[Handle, type, int], dict[int, list[Birth]]] = {}
        """This tick's, by spawner, class and the client's tick, and then by site."""

    def note(self, handle: Handle) -> None:
        store, call = self._store, self._store.call
        assert call.actor is not None
        spawner, tick = call.actor.__handle__, call.clients_tick()
        earlier = self._births.get(spawner.index)
        if earlier is not None and earlier.tick == tick:  # It may be gone again before any client hears of it.
            birth = Birth(earlier.spawner, earlier.player_id, tick)
        else:
            birth = Birth(spawner, spawner.link >> OWNER_SHIFT if store.predictors.of(spawner) == BY_OWNER else 0, tick)
        self._births[handle.index] = birth
        if self._tick != store.tick:
            self._tick, self._siblings = store.tick, {}
        sites = self._siblings.setdefault((birth.spawner, handle.spec.cls, tick), {})
        site, was_mixed = call.site(), len(sites) > 1
        sites.setdefault(site, []).append(birth)
        # Two builds of a game may number their lines differently, so a site is told only where it is needed.
        if was_mixed:
            birth.site = site
        elif len(sites) > 1:
            for site, births in sites.items():
                for birth in births:
                    birth.site = site
