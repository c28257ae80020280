"""The memory of one class's actors: live columns, and the last few versions of each actor."""
