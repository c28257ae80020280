"""Every user of a machine can read a program's command line for as long as it runs, so no secret may stay there."""

import os
import re
from collections.abc import Sequence

from tickwire import ConfigError

_NAMED = re.compile(r"(?is)[\w$:-]*(?:secret|token|key|passw(?:or)?d)=(.{8,})")
_RANDOM = re.compile(r"(?=.*\d)([\w+-]{32,}|[A-Za-z0-9+/]{32,}=*)\s*")


def refuse_flag(flag: str, value: str | None, variable: str) -> None:
    if value is not None:
        raise ConfigError(f"{flag} would show a secret to every user of this machine; set {variable} instead")


def refuse_variables(arguments: Sequence[str]) -> None:
    """make and docker take NAME=value after the command. Here it would be taken for a game, a URL or a file."""
    for argument in arguments:
        if found := re.match(r"(TICKWIRE_\w+)=", argument):
            raise ConfigError(f"{found[1]} is an environment variable; set it before the command, not after it")


def redact(message: str, arguments: Sequence[str]) -> str:
    """Errors quote arguments and end up in logs. A secret is known by the name before it, or by looking random."""
    for before, argument in zip(["", *arguments], arguments, strict=False):
        named = _NAMED.fullmatch(argument) or (before.startswith("--") and _NAMED.fullmatch(f"{before}={argument}"))
        if named or (_RANDOM.fullmatch(argument) and not os.path.exists(argument)):
            secret = named[1] if named else argument
            message = message.replace(secret, "***").replace(repr(secret)[1:-1], "***")
    return message
