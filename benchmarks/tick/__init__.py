"""The server tick against Colyseus. `make bench` runs it; docs/performance.md has the method."""
