"""The server's half: it checks and orders commands, runs the true state, and repairs clients."""
