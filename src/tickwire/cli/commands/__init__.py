"""A module for each command. Import what is slow or optional inside the command, so that the others start quickly."""
