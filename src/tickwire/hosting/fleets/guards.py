"""Tells whether a running match has the guards that the fleet's config asks for now.

A fleet remembers nothing, but every scheduler keeps a match's `reserve_secret`. So that secret is a random part, and
then a keyed hash of each guard that the match was started with.
"""

from __future__ import annotations

import hmac
import json
import secrets

from tickwire.hosting.config import GUARDS, Config

_EACH_MATCHS_OWN = "key", "reserve_secret"


def new_reserve_secret(config: Config) -> str:
    random = secrets.token_hex(32)
    return "-".join([random, *_marks(random, config).values()])


def missing(reserve_secret: str, config: Config) -> list[str]:
    """A match may have more guards: a command that forgot its --config must not start an open match beside it."""
    random, *marks = reserve_secret.split("-")
    return [name for name, mark in _marks(random, config).items() if mark not in marks]


def _marks(random: str, config: Config) -> dict[str, str]:
    default = Config()
    return {
        name: hmac.digest(random.encode(), json.dumps([name, value], sort_keys=True).encode(), "sha256")[:6].hex()
        for name in GUARDS
        if name not in _EACH_MATCHS_OWN and (value := getattr(config, name)) != getattr(default, name)
    }
