"""What a game declares: actors, their calls, and how each class is laid out in memory and on the wire."""
