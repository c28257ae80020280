"""The kinds of value that a setting takes, whether TOML typed it or it is the text of a flag or a variable."""

from __future__ import annotations

import difflib
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from tickwire.codes import ALPHABET
from tickwire.errors import ConfigError
from tickwire.hosting import secret_text
from tickwire.limits import LARGEST
from tickwire.match_server import MAX_PREFIX_LENGTH
from tickwire.transport import Url
from tickwire.transport.platform import SCHEMES

_SHOWN_CHARACTERS = 15
"""Any value may be a secret in the wrong place, so a message shows only those that are too short to be one."""
# Commas and spaces may also be part of a URL's query.
_BEFORE_URL = re.compile(rf"[\s,]+(?=(?:{'|'.join(SCHEMES)})://|$)")
_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_LEVELS = "debug", "info", "warning", "error"


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    return next(iter(difflib.get_close_matches(word.lower(), list(choices), 1, cutoff)), None)


@dataclass(frozen=True)
class Kind:
    wanted: str
    type: Any
    parse: Callable[[Any], Any] = lambda value: value
    choices: tuple[str, ...] = ()
    is_secret: bool = False

    def __call__(self, value: Any) -> Any:
        if self.is_secret and isinstance(value, str):
            # The key is read as a number, which the space around it cannot change.
            secret_text.check(value.strip() if self is key else value)
        try:
            return msgspec.convert(self.parse(value), self.type)
        except (ValueError, msgspec.ValidationError):
            if self.is_secret:
                raise ConfigError(f"must be {self.wanted}; `openssl rand -hex 32` makes one") from None
            shown = f", not {value!r}" if len(str(value)) <= _SHOWN_CHARACTERS else ""
            hint = f"; did you mean {nearest(str(value), self.choices)}?" if self.choices else ""
            raise ConfigError(f"must be {self.wanted}{shown}{hint}") from None


def _like(pattern: str) -> Any:
    return Annotated[str, Meta(pattern=rf"(?s)\A{pattern}\Z")]


def _with_port(url: str) -> str:
    """A proxy's ws:// is on HTTP's port, and not on a game's."""
    parts = urlsplit(url.strip())
    return (
        parts._replace(netloc=f"{parts.netloc}:80") if (parts.port, parts.scheme) == (None, "ws") else parts
    ).geturl()


text = Kind("text in quotes, with no NUL", _like(r"[^\0]*"))
words = Kind("text, or a list of texts", text.type, lambda v: ",".join(map(text, v)) if type(v) in (list, tuple) else v)
path = Kind("the name of a file or folder", _like(r"(?=.*\S)[^\0\n]+"))
truth = Kind("true or false", bool, lambda value: _TRUTHS.get(str(value).strip().lower()), ("true", "false"))
level = Kind(f"one of {', '.join(_LEVELS)}", Literal[_LEVELS], lambda value: str(value).strip().lower(), _LEVELS)
port = Kind("a port from 0 to 65535", Annotated[int, Meta(ge=0, le=65535)], lambda value: int(str(value)))
count = Kind("a whole number above 0", Annotated[int, Meta(gt=0, le=LARGEST)], lambda value: int(str(value)))
code_prefix = Kind(
    f"up to {MAX_PREFIX_LENGTH} of the characters {ALPHABET}",
    _like(f"[{ALPHABET}]{{0,{MAX_PREFIX_LENGTH}}}"),
    lambda value: str(value).strip().upper() if type(value) in (str, int) else value,
)
seconds = Kind(
    "a number of seconds, such as 30 or 0.5",
    Annotated[float, Meta(ge=0, le=sys.float_info.max)],
    lambda value: float(str(value)),
)
host = Kind(
    "a host's name or IP address alone, such as relay.example",
    _like(r"(?!(0\.0\.0\.0|::)\Z)([a-z0-9_.-]+|([0-9a-f.]*:){2,7}[0-9a-f.]*)"),
    lambda value: text(value).strip(" []").lower(),
)
web_url = Kind(
    "a ws:// or wss:// URL, such as wss://relay.example/ws",
    _like(r"wss?://[^\s?#]+"),
    lambda value: _with_port(text(value)),
)
game_name = Kind(
    "the name of a game's class, such as Arena",
    _like(r"\w+"),
    lambda value: unicodedata.normalize("NFKC", text(value)).strip().rpartition(":")[2],  # As Python reads names.
)
secret = Kind("at least 32 characters", _like(r"[^\0]{32,}"), is_secret=True)
token = Kind("at least 16 ASCII characters, without spaces", _like(r"[!-~]{16,}"), is_secret=True)
key = Kind("64 hexadecimal digits", _like(r"(\s*[0-9a-fA-F]{2}){32}\s*"), is_secret=True)


def urls(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, (list, tuple)) else [value]
    found = tuple(url for item in items for url in _BEFORE_URL.split(text(item).strip()) if url)
    if not found:
        raise ConfigError("needs at least one URL, such as udp://127.0.0.1:7777")
    for url in found:
        try:
            scheme = Url.parse(url.partition("?")[0]).scheme  # The error would quote a secret in the query.
        except ConfigError as error:
            raise ConfigError(f"is wrong: {error}") from None
        if scheme not in (known := [*SCHEMES, "relay"]):
            raise ConfigError(f"cannot use {scheme}://; did you mean {nearest(scheme, known)}://?")
    return found
