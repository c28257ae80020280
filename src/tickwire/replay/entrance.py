"""The recorder at the entrance of a `MatchServer`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from tickwire.replay import naming
from tickwire.replay.disk import Disk
from tickwire.session import ServerHalf


class RecorderEntrance(ServerHalf):
    """It closes after the matches, so it is the one to wait for their files."""

    def __init__(self, path: Path | None) -> None:
        if path is not None:
            naming.check_folder(path)
        self.disk = Disk()

    def on_close(self) -> None:
        self.disk.close()

    def stats(self) -> dict[str, Any]:
        return {"failed": self.disk.failures, "backlog_bytes": self.disk.backlog_bytes}
