"""What a player sees and touches. A screen's `frame` reads the input, draws, and returns the screen for the next."""
