"""Load tests: many bots in several processes, and a report."""
