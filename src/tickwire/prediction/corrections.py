"""Notices a field that is corrected in most ticks although the link is clean, which is the game's mistake."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from tickwire.logs import get_logger
from tickwire.prediction.predictor import Verdict
from tickwire.schema.exact import is_stepped
from tickwire.world.spec import ActorSpec

log = get_logger()
WINDOW_TICKS = 60
MOST_LOSS = 0.02


class CorrectionWatch:
    def __init__(self, loss: Callable[[], float], on_found: Callable[[], None]) -> None:
        self._loss, self._on_found = loss, on_found
        self._ticks = 0
        self._wrong: Counter[tuple[ActorSpec, str]] = Counter()
        self._told: set[tuple[ActorSpec, str]] = set()

    def note(self, verdicts: list[Verdict]) -> None:
        wrong: dict[ActorSpec, int] = {}
        for track, _, errors in verdicts:
            if errors:
                if track.is_pawn and track.controller is None:
                    return  # Another player's next move cannot be known, nor what it does to the rest.
                spec = track.handle.spec
                wrong[spec] = wrong.get(spec, 0) | errors
        for spec, errors in wrong.items():
            for part in spec.layout.predicted:
                if errors & part.bit:
                    self._wrong[spec, part.name] += 1
        self._ticks += bool(verdicts)
        if self._ticks < WINDOW_TICKS:
            return
        for key, count in sorted(self._wrong.items(), key=lambda item: item[0][1]):
            if 2 * count > WINDOW_TICKS and key not in self._told and self._loss() <= MOST_LOSS:
                self._told.add(key)
                self._on_found()
                log.warning(
                    "%s.%s is corrected in most ticks, on a link without loss. Its predicted code depends on something "
                    "that this client does not predict or see, such as another player's pawn without "
                    "forward_controls=True, or the server changes it outside simulate and step%s",
                    key[0].name,
                    key[1],
                    _rounding_hint(key[0]),
                )
        self._ticks = 0
        self._wrong.clear()


def _rounding_hint(spec: ActorSpec) -> str:
    """A shot's fixed angle is the usual case: it has a step by default, and nothing about it looks predicted."""
    parts = (part for part in spec.layout.by_name.values() if not part.bit & spec.layout.predicted_mask)
    rounded = " or ".join(f"{spec.name}.{part.name}" for part in parts if is_stepped(part.kind))
    return rounded and f". If it reads {rounded}, which a client has only rounded, give that field predicted=True"
