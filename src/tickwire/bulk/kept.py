"""The last blocks, for clients that come later."""

from tickwire.bulk.payload import Payload
from tickwire.bulk.settings import BulkSettings


class KeptBlocks:
    def __init__(self, settings: BulkSettings) -> None:
        self._settings = settings
        self.by_id: dict[int, Payload] = {}
        """Oldest first."""

    @property
    def size_bytes(self) -> int:
        return sum(block.label.size_bytes for block in self.by_id.values())

    def add(self, block: Payload) -> None:
        """One that is over the cap by itself is not kept, and pushes nothing out."""
        if block.label.size_bytes <= self._settings.kept_bytes:
            self.by_id[block.label.id] = block
        while len(self.by_id) > self._settings.kept_blocks or self.size_bytes > self._settings.kept_bytes:
            del self.by_id[next(iter(self.by_id))]

    def forget(self, topic: str) -> None:
        self.by_id = {id: block for id, block in self.by_id.items() if block.label.topic != topic}
