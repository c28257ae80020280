"""Who predicts an actor, and the seed of the rolls that they share with the server."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING

from tickwire.world.predicted_call import SEED_BITS, seed_from
from tickwire.world.spec import PredictedBy
from tickwire.world.storage import layout
from tickwire.world.storage.layout import BY_EVERYONE, BY_NOBODY, BY_OWNER, OWNER_SHIFT, POSSESSED
from tickwire.world.storage.table import Handle

if TYPE_CHECKING:
    from tickwire.world.store import Store

NAMES: dict[int, PredictedBy] = {BY_NOBODY: "nobody", BY_OWNER: "owner", BY_EVERYONE: "everyone"}
_BY_NAME = {name: predictors for predictors, name in NAMES.items()}


def predictors_of(handle: Handle, is_offspring: bool) -> int:
    """The table in docs/prediction.md. Offspring were spawned by predicted code."""
    spec, has_owner = handle.spec, handle.link >> OWNER_SHIFT != 0
    options = handle.options or spec.settings
    if not spec.layout.predicted:
        return BY_NOBODY
    if options.predicted_by is not None:
        predictors = _BY_NAME[options.predicted_by]
    elif options.dormant and not handle.link & POSSESSED:  # Its clients are not told what it does.
        predictors = BY_NOBODY
    elif spec.controls is not None:
        predictors = BY_EVERYONE if spec.settings.forward_controls else BY_OWNER
        predictors = predictors if handle.link & POSSESSED else BY_NOBODY
    elif spec.has_step:
        predictors = BY_OWNER if has_owner else BY_EVERYONE
    else:
        predictors = BY_OWNER if is_offspring or handle.parent_id else BY_NOBODY
    return BY_NOBODY if predictors == BY_OWNER and not has_owner else predictors


def seed_of(handle: Handle, predictors: int, legacy: int) -> int:
    """It changes with the predictors, so a former owner cannot foretell the next one's rolls."""
    if predictors == BY_NOBODY:
        return 0
    return seed_from(legacy, handle.link >> OWNER_SHIFT if predictors == BY_OWNER else 0)


class Predictors:
    """The server's decisions, which reach clients in each actor's exact part."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.secret = 0
        self.legacies: dict[int, int] = {}
        """By id, for offspring."""
        self.seen_ahead: set[int] = set()
        """The numbers of the classes with an actor that a player has predicted, other than as their own pawn."""

    def of(self, handle: Handle) -> int:
        return predictors_of(handle, handle.id in self.legacies)

    def assign(self, handle: Handle) -> None:
        table, exact, predictors = handle.table, handle.spec.layout.exact, self.of(handle)
        assert table is not None
        legacy = 0 if predictors == BY_NOBODY else self.legacies.get(handle.id) or self._legacy_of(handle.id)
        handle.seed = seed_of(handle, predictors, legacy)
        if predictors == BY_EVERYONE or (predictors == BY_OWNER and not handle.link & POSSESSED):
            self.seen_ahead.add(table.number)
        # A pawn's exact part also tells its owner which input the server has used.
        is_sent = predictors != BY_NOBODY or handle.link & POSSESSED
        table.set_word(handle, exact.first + layout.EXACT_PREDICTORS, predictors if is_sent else 0)
        table.set_word(handle, exact.first + layout.EXACT_SEED, handle.seed)

    def save(self) -> tuple[int, dict[int, int]] | None:
        return (self.secret, self.legacies) if self.secret else None

    def restore(self, state: tuple[int, dict[int, int]]) -> None:
        store, (self.secret, legacies) = self._store, state
        self.legacies = {id: legacy for id, legacy in legacies.items() if id in store.actors}
        for actor in store.actors.values():
            if actor.__spec__.layout.predicted:
                store.configure(actor.__handle__)

    def _legacy_of(self, id: int) -> int:
        if not self.secret:
            # It follows the world's seed, and yet takes no roll from a game that counts on its sequence.
            state = hashlib.sha256(repr(self._store.random.getstate()).encode()).digest()
            self.secret = int.from_bytes(state[:8]) >> 1 | 1 << SEED_BITS
        return seed_from(self.secret, id)
