"""Every user of a machine can read a program's command line for as long as it runs, so no secret may stay there."""

from tickwire import ConfigError


def refuse_flag(flag: str, value: str | None, variable: str) -> None:
    if value is not None:
        raise ConfigError(f"{flag} would show a secret to every user of this machine; set {variable} instead")
