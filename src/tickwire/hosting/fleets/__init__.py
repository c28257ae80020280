"""Many matches, a process each, placed by an existing scheduler."""
