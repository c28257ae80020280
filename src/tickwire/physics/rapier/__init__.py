"""The engine interface on Rapier. `tuning` has every parameter that differs from Rapier's default, and why."""

from tickwire.physics.rapier.engine import RapierEngine

__all__ = ["RapierEngine"]
