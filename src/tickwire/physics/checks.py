"""Checks on settings, which name the setting that is wrong."""

import math

from tickwire.errors import ConfigError


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        _require(settings, name, math.ulp(0), math.inf, "a positive number")


def require_not_negative(settings: object, *names: str) -> None:
    for name in names:
        _require(settings, name, 0, math.inf, "a number, 0 or more")


def require_share(settings: object, *names: str) -> None:
    for name in names:
        _require(settings, name, 0, 1, "between 0 and 1")


def _require(settings: object, name: str, least: float, most: float, wanted: str) -> None:
    value = getattr(settings, name)
    if not (isinstance(value, int | float) and math.isfinite(value) and least <= value <= most):
        raise ConfigError(f"{type(settings).__name__}.{name} must be {wanted}, not {value!r}")
