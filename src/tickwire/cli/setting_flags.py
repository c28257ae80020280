"""A flag for each setting of a config."""

import dataclasses
from collections.abc import Iterable
from typing import Annotated, Any

from cyclopts import Parameter

from tickwire.cli.secret_flags import refuse_flag
from tickwire.hosting import values
from tickwire.hosting.config import PREFIX, Keys


def _flag(key: dataclasses.Field[Any]) -> Any:
    """Flags stay text, so that they are read exactly as the file and the environment are."""
    read, help = key.metadata["read"], key.metadata["help"]
    if not key.repr:
        return Annotated[str | None, Parameter(show=False)]  # A secret is taken only to say where it goes.
    if read is values.truth:
        return Annotated[bool | None, Parameter(help=help, show_default=False)]
    if not isinstance(read, values.Kind):  # A list or a table.
        return Annotated[list[str] | None, Parameter(help=help, negative="", json_list=False)]
    return Annotated[str | None, Parameter(help=help)]


def flags_for(keys: Iterable[dataclasses.Field[Any]]) -> Any:
    flags = dataclasses.make_dataclass("Flags", [(key.name, _flag(key), None) for key in keys], kw_only=True)
    flags.__module__ = __name__  # cyclopts does not look inside a class that seems to be the standard library's.
    return flags


def given(flags: Any, keys: Keys) -> dict[str, Any]:
    """Raises `ConfigError` if a secret is among them."""
    found = vars(flags) if flags else {}
    for name, value in found.items():
        if not keys[name].repr:
            refuse_flag(f"--{name.replace('_', '-')}", value, PREFIX + name.upper())
    return found
