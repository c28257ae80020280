"""Settings that are tables. In a flag or a variable, one is a JSON object or pairs such as `a=1,b=two`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, get_type_hints

import msgspec

from tickwire.errors import ConfigError
from tickwire.hosting.values import nearest
from tickwire.limits import Limits

LIMITS = get_type_hints(Limits)
_PAIR = re.compile(r'\s*([^\s=,{][^=,]*?)\s*=\s*("(?:\\.|[^"\\])*"|[^,]*?)\s*(?:,|\Z)')


def _typed(name: str, written: str) -> Any:
    """JSON where that loses nothing of what was written, and otherwise text. What could be either is an error."""
    try:
        value = msgspec.json.decode(written)
    except (msgspec.DecodeError, UnicodeError):
        if re.search(r"[\s;][\w-]+=", written):
            raise ConfigError(f"needs a comma after the value of {name}, or double quotes around it") from None
        if written.lower() in ("true", "false"):
            raise ConfigError(f'has {name}={written}; write {written.lower()}, or "{written}" for text') from None
        return written
    if type(value) in (int, float) and written not in (repr(value), f"{Decimal(repr(value)):f}"):
        raise ConfigError(f'has {name}={written}; write {value!r} for the number, or "{written}" for text')
    return value


def table(value: Any, read: Callable[[str, str], Any] = _typed) -> dict[str, Any]:
    """A list of tables, as a repeated flag gives, is merged."""
    if isinstance(value, (list, tuple)):
        return {name: item for part in value for name, item in table(part, read).items()}
    if isinstance(value, str) and value.strip() and not _PAIR.sub("", value):
        value = {name: read(name, written) for name, written in _PAIR.findall(value)}
    try:
        value = json.loads(value) if isinstance(value, str) and value.lstrip().startswith("{") else value
        json.dumps(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise ConfigError(f"must hold only text, numbers, lists and tables, as JSON does: {error}") from None
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
        raise ConfigError('must be a table, a JSON object or pairs such as a=1,b=two,c="with, commas"')
    return dict(value)


def limits(value: Any, of: type[Any] = Limits) -> dict[str, Any]:
    found = {name.lower().replace("-", "_"): item for name, item in table(value, lambda _, written: written).items()}
    known = get_type_hints(of)
    for name in found:
        if name not in known:
            near = nearest(name, known, 0.6)
            hint = f"did you mean {near}?" if near else "other settings go at the top of the file, above any [table]"
            raise ConfigError(f"has no {name!r}; {hint}")
    try:
        checked = msgspec.convert(found, of, strict=False)
    except (ConfigError, msgspec.ValidationError) as error:
        raise ConfigError(f"is wrong: {error}") from None
    return {name: getattr(checked, name) for name in found}
