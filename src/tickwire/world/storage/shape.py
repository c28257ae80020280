# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A layout as arrays, and the way from steps back to floats."""

from tickwire.world.storage.arrays import filled
from tickwire.world.storage.layout import Layout


class Shape:
    def __init__(self, layout: Layout) -> None:
        words, parts = layout.words, layout.parts
        self.layout = layout
        self.word_count = len(words)
        self.live_count = layout.live_words
        self.part_count = len(parts)
        self.object_count = layout.object_count
        self.exact_word = layout.exact.first if layout.exact else -1
        self.has_smooth = len(layout.smooth) > 0
        # By word.
        self.mode = filled([word.mode for word in words], "i")
        self.part = filled([word.part for word in words], "i")
        self.source = filled([word.source for word in words], "i")
        self.low = filled([word.low for word in words], "q")
        self.high = filled([word.high for word in words], "q")
        self.scale = filled([word.number.scale if word.number else 0 for word in words], "d")
        self.lowest = filled([word.number.low if word.number else 0 for word in words], "d")
        self.highest = filled([word.number.high if word.number else 0 for word in words], "d")
        # By part.
        self.first = filled([part.first for part in parts] + [len(words)], "i")
        self.slot = filled([part.object for part in parts], "i")
        self.rotation = filled([layout.is_rotation(part) for part in parts], "B")

    def restore(self, word: int, steps: int) -> float:
        """Agrees with `FloatKind.from_wire`."""
        if steps >= self.high[word]:
            return self.highest[word]
        if steps <= self.low[word]:
            return self.lowest[word]
        return steps / self.scale[word]
