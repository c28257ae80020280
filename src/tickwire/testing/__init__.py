"""Test a game on a seeded, simulated network."""

from tickwire.testing.convergence import differences
from tickwire.testing.simulation import Simulation
from tickwire.transport.routers import Router

__all__ = ["Router", "Simulation", "differences"]
