"""Reads one setting's value, either as TOML typed it or as the text of a flag or a variable."""

from __future__ import annotations

import dataclasses
import difflib
import json
import math
import re
from collections.abc import Callable, Iterable
from typing import Any

from tickwire.errors import ConfigError
from tickwire.limits import Limits
from tickwire.transport import Url
from tickwire.transport.platform import SCHEMES

MIN_SECRET_CHARACTERS = 32
# Commas and spaces may also be part of a URL's query.
_BEFORE_URL = re.compile(rf"[\s,]+(?=(?:{'|'.join(SCHEMES)})://|$)")
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower(), list(choices), 1, cutoff)), None)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ConfigError(f"must be text in quotes, not {value!r}")
    return value


def words(value: Any) -> str:
    """A list, or text with commas between."""
    return ",".join(map(text, value)) if isinstance(value, (list, tuple)) else text(value)


def one_of(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        word = str(value).strip().lower()
        if word not in choices:
            raise ConfigError(
                f"must be one of {', '.join(choices)}, not {value!r}; did you mean {nearest(word, choices)}?"
            )
        return word

    return read


def truth(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in _TRUTHS:
        raise ConfigError(f"must be true or false, not {value!r}; did you mean {nearest(word, ('true', 'false'))}?")
    return _TRUTHS[word]


def seconds(value: Any) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ConfigError(f"must be a number of seconds, such as 30 or 0.5, not {value!r}")
    return number


def port(value: Any) -> int:
    word = str(value).strip()
    if not word.isdecimal() or int(word) > 65535:
        raise ConfigError(f"must be a port from 0 to 65535, not {value!r}")
    return int(word)


def secret(value: Any) -> str:
    if not isinstance(value, str) or len(value) < MIN_SECRET_CHARACTERS:
        raise ConfigError(f"must be at least {MIN_SECRET_CHARACTERS} characters; `openssl rand -hex 32` makes one")
    return value


def key(value: Any) -> str:
    try:
        if len(bytes.fromhex(value)) == 32:
            return str(value)
    except (TypeError, ValueError):
        pass
    raise ConfigError("must be 64 hexadecimal digits; `openssl rand -hex 32` makes them")


def urls(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, (list, tuple)) else [value]
    found = tuple(url for item in items for url in _BEFORE_URL.split(text(item).strip()) if url)
    if not found:
        raise ConfigError("needs at least one URL, such as udp://127.0.0.1:7777")
    for url in found:
        try:
            scheme = Url.parse(url).scheme
        except ConfigError as error:
            raise ConfigError(f"is wrong: {error}") from None
        if scheme not in SCHEMES:
            raise ConfigError(f"cannot use {scheme}://; did you mean {nearest(scheme, SCHEMES)}://?")
    return found


def table(value: Any) -> dict[str, Any]:
    """As text it is a JSON object, or `a=1,b=two`, where whatever is not JSON is a string."""
    if isinstance(value, (list, tuple)):
        return {name: item for part in value for name, item in table(part).items()}
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = _json_or_text(value)
    elif isinstance(value, str) and all("=" in part for part in value.split(",")):
        pairs = (part.split("=", 1) for part in value.split(","))
        value = {name.strip(): _json_or_text(item.strip()) for name, item in pairs}
    if not isinstance(value, dict):
        raise ConfigError(f"must be a table, a JSON object or pairs such as a=1,b=two, not {value!r}")
    try:
        json.dumps(value)
    except TypeError as error:
        raise ConfigError(f"must hold only text, numbers, lists and tables: {error}") from None
    return dict(value)


def _json_or_text(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value


def limits(value: Any) -> dict[str, Any]:
    found = {
        name.lower().replace("-", "_"): _json_or_text(item) if isinstance(item, str) else item
        for name, item in table(value).items()
    }
    names = [field.name for field in dataclasses.fields(Limits)]
    for name in found:
        if name not in names:
            raise ConfigError(f"has no {name!r}; did you mean {nearest(name, names)}?")
    try:
        Limits(**found)
    except ConfigError as error:
        raise ConfigError(f"is wrong: {error}") from None
    return found
