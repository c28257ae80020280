"""Proof that a client receives at its address, with nothing stored about it."""

import hmac
from collections.abc import Callable

COOKIE_BYTES = 16
ROTATION_S = 10.0


class Cookies:
    """A cookie is good for one to two rotations of the secret."""

    def __init__(self, entropy: Callable[[int], bytes], now: float) -> None:
        self._entropy = entropy
        self._secrets = [entropy(32)]
        self._rotated_at = now

    def make(self, subject: bytes, now: float) -> bytes:
        return self._candidates(subject, now)[0]

    def check(self, cookie: bytes, subject: bytes, now: float) -> bool:
        return any(hmac.compare_digest(cookie, good) for good in self._candidates(subject, now))

    def _candidates(self, subject: bytes, now: float) -> list[bytes]:
        rotations = int((now - self._rotated_at) / ROTATION_S)
        if rotations > 0:
            self._secrets = [self._entropy(32), self._secrets[0]] if rotations == 1 else [self._entropy(32)]
            self._rotated_at += rotations * ROTATION_S
        return [hmac.digest(secret, subject, "sha256")[:COOKIE_BYTES] for secret in self._secrets]
