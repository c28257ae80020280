"""The server: who sees what, and the bytes that tell them."""
