"""Pictures and sounds, all made by code. It reads a client's world, and changes nothing in it."""
