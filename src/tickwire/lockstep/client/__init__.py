"""A client's half: it follows the server's stream, compares hashes, and sends commands."""
