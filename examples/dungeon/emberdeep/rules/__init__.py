"""All that the server runs, and the part of it that clients predict. Distances are in tiles, and y points down.

A player sees their own hero and shots a little in the future, and the monsters a little in the past. So both kinds of
hit are judged inside `world.rewind`, as that player saw them: what you aim at is hit, and what you dodge has missed.
"""
