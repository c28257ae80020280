"""Multiplayer networking for Python games and simulations."""
