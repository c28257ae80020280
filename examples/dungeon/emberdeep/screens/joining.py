"""The wait for a seat."""

from collections.abc import Callable

from ..art.palette import INK
from ..connection import Connection
from .playing import Playing
from .screen import Screen
from .ui import MIDDLE, Ui, box


class Joining(Screen):
    def __init__(self, connection: Connection, leave: Callable[[str], Screen | None]) -> None:
        self.connection, self.leave = connection, leave

    def frame(self, ui: Ui) -> Screen | None:
        self.connection.update()
        client = self.connection.client
        ui.screen.fill(INK)
        ui.heading("Joining", 300)
        if ui.button("Cancel", box(MIDDLE, 400)) or client.reason:
            notice = client.reason or ""
            self.close()
            return self.leave(notice)
        return Playing(ui, self.connection, self.leave) if client.player else self

    def close(self) -> None:
        self.connection.close()
