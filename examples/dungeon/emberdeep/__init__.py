"""Emberdeep, a dungeon for up to four friends.

`rules` is the game, and knows nothing of pygame. `art` draws a client's world, and `screens` is what a player clicks
and types in. `connection` hosts and joins, and `bot` plays.
"""
