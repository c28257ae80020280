"""Test a game on a seeded, simulated network."""

from tickwire.testing.convergence import differences
from tickwire.testing.simulation import Simulation

__all__ = ["Simulation", "differences"]
