"""What every screen has."""

from abc import ABC, abstractmethod

from .ui import Ui


class Screen(ABC):
    @abstractmethod
    def frame(self, ui: Ui) -> "Screen | None":
        """Returns itself, another screen, or None to quit."""

    def close(self) -> None:  # noqa: B027
        """The window has been closed."""
