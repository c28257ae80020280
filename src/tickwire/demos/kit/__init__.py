"""What all demos share: their flags, the loop, the window and the report. Importing it does not import pygame."""

from tickwire.demos.kit.demo import Demo, Options
from tickwire.demos.kit.loop import play

__all__ = ["Demo", "Options", "play"]
