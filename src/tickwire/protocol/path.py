"""Following a peer to a new address, once it has shown that it receives there."""

from collections.abc import Callable, Hashable

TOKEN_BYTES = 8
RETRY_S = 0.1


class Path:
    def __init__(self, address: Hashable, entropy: Callable[[int], bytes]) -> None:
        self.address = address
        self.entropy = entropy
        self.candidate: Hashable = None
        self.token = b""
        self.challenge_due = False
        self.challenged_at = float("-inf")

    def seen_at(self, address: Hashable, now: float) -> None:
        """The newest authentic packet came from another address. Anyone on the path could have resent it from there."""
        if now - self.challenged_at < RETRY_S:
            return
        if address != self.candidate:
            self.candidate = address
            self.token = self.entropy(TOKEN_BYTES)
        self.challenge_due = True
        self.challenged_at = now

    def on_response(self, token: bytes, address: Hashable) -> None:
        if address == self.candidate and token == self.token:
            self.address = address
            self.candidate = None
            self.challenge_due = False
