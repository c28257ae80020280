"""Finds a setting that guards the server, misspelt or written where it would guard nothing.

In a TOML file, a line that is added at the end lands in the last table. If that is `[settings]`, the door stays open
and every client is sent the secret. But a game names its settings freely, so the line is drawn like this:

- A name that only the server would use, such as `token_secret`, is refused whatever it holds.
- A name that a game may use too, or a near miss, is refused only with a value of the server's sort. `key = "C minor"`
  and `key_fire = "space"` are the game's; `key = "9f86..."` and `key_flie = "server.key"` are not.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from tickwire.errors import ConfigError
from tickwire.hosting.tables import LIMITS
from tickwire.hosting.values import nearest
from tickwire.transport import Url
from tickwire.transport.platform import SCHEMES

_LIKE_A_TYPO = 0.8
_GUARD_WORDS = "secret", "token", "key", "cert", "certificate", "origins", "limits", "config"
_OF_KUBERNETES = re.compile(r"(^|_)(service_(host|port.*)|port_\d+_.*)$")
_ALSO_A_GAMES = "timeout_s", "resume_s", "loading_s", "login_s", "nesting", "collection_items", "matches"
_ONLY_THE_SERVERS = (
    *("token_secret", "reserve_secret", "key_file", "cert_key", "inspect_token", "inspect_controls", "inspect_host"),
    *(f"limits.{name}" for name in LIMITS if name not in _ALSO_A_GAMES),
)


class _Sign(NamedTuple):
    setting: str
    value: str
    """A pattern for the value, as JSON."""
    likeness: float = 0.75
    """How near the name must be to the setting's, from 0 to 1."""
    word: str = "(?!)"
    """Or a pattern for any part of the name."""


_KEY_FILE = r'\.(key|pem)"$'
_PASSWORD = "(pass?wo?r?d|passphrase|pwd)"
_TEXT_OR_DIGITS = r'^("[^"]|[1-9])'
_DOORS = "server|admin|join|rcon|login|db|database"
"""A `door_password` may be a puzzle's, but the password of one of these is real."""
_CREDENTIALS = f"{_DOORS}|secret|private|sign|auth|access|encryption|master|shared|session|client|bot|webhook"
_SIGNS = (
    *(_Sign(name, '^"', 0.9) for name in ("token_secret", "reserve_secret", "inspect_token")),
    _Sign("reserve_secret", r'^"\S{32,}"$', word="beaconsecret"),
    _Sign("inspect_token", r'^"[\w+/=-]{16,}"$'),
    _Sign("key", r'^"[0-9a-f]{60,68}"$', 0.65, "(secret|private)key|^serverkey"),
    _Sign("token_secret", r'^"\S{32,}"$', word="secret$|^secret(key|token)|^token$"),
    _Sign("key_file", _KEY_FILE, word="key"),
    _Sign("cert", r'\.(pem|crt|cert?)"$|^"/', word="^(tls|ssl)?cert(ificate)?(file|path)?$"),
    _Sign("origins", r'://|"\*"|\w\.[a-z]{2,}[:",]', word="origins$"),
    _Sign("listen", rf'"({"|".join(SCHEMES)})://'),
    _Sign("limits", rf'"({"|".join(LIMITS)})("|=)'),
    _Sign("inspect_controls", r'^"?(false|no|off|0)"?$', 0.85),
    _Sign("beacon", "^false$", 1.0),
    _Sign("password", _TEXT_OR_DIGITS, 1.0, f"^({_DOORS}|lobby|room|match|game|host)?{_PASSWORD}$"),
    _Sign("password", _TEXT_OR_DIGITS, 1.0, f"({_DOORS})({_PASSWORD}|pass|passcode|pw)$"),
    _Sign("password", '^"[^"]', 1.0, f"({_DOORS})password|(signing|api|hmac|jwt)(key|token|secret)$"),
    _Sign("password", r'^"(?=.*\d)\S{16,}"$', 1.0, f"({_CREDENTIALS})(key|token|secret)$"),
    _Sign("password", r'^"(\w[\w+]*://[^\s/:@]*:[^\s/@]+@|-----begin [a-z ]*private key)', 0.0),
)


def check_settings(settings: dict[str, Any]) -> None:
    for place, setting in _strays(settings, ()):
        if setting == "password":
            raise ConfigError(
                f"holds {place}, and every client is sent the settings; keep it in a variable of your own, or if it "
                "is no secret, give it another name"
            )
        raise ConfigError(
            f"holds {place}, which looks like the server's own {setting}. There it would guard nothing, and every "
            "client would be sent it. Set it outside the game's settings (in a file, above the first [table]); if it "
            "is the game's, give it another name"
        )


def check_queries(urls: Iterable[str], options: Collection[str], guards: Collection[str]) -> None:
    """A transport refuses what is not among its `options` too, but quotes the URL as it does so."""
    for name, _ in (option for url in urls for option in Url.parse(url).settings):
        if name not in options and (setting := nearest(name, guards, 0.6)):
            raise ConfigError(f"has {name} in a URL, where it would guard nothing; did you mean the setting {setting}?")


def meant_by_variable(variable: str, settings: Collection[str]) -> str | None:
    """Other programs set TICKWIRE_ variables too, so one is a mistake only if it is near a setting or names a guard."""
    prefix, _, name = variable.lower().replace("-", "_").replace("tick_wire", "tickwire").partition("_")
    if not nearest(prefix, ["tickwire"], _LIKE_A_TYPO) or _OF_KUBERNETES.search(name):
        return None
    if nearest(name, [limit for limit in LIMITS if limit not in settings], _LIKE_A_TYPO):
        return "limits"
    # In a word as short as "key", two swapped letters leave little likeness.
    names_a_guard = any(nearest(word, _GUARD_WORDS, 0.75) or sorted(word) == sorted("key") for word in name.split("_"))
    return nearest(name, (*settings, "config"), 0.0 if names_a_guard else _LIKE_A_TYPO)


def _squashed(name: str) -> str:
    """The same for `token_secret`, `Token-Secret`, `tokenSecret` and `TICKWIRE_TOKEN_SECRET`."""
    return re.sub("[^a-z0-9]", "", name.lower()).removeprefix("tickwire")


def _strays(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Each place at any depth that holds a setting of the server's, and that setting's name."""
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from _strays(item, path)
    elif isinstance(value, dict):
        for name, item in value.items():
            place = (*path, *str(name).split("."))
            if setting := _meant(place, json.dumps(item).lower()):
                yield ".".join(place), setting
            yield from _strays(item, place)


def _meant(place: tuple[str, ...], value: str) -> str | None:
    name, with_table = _squashed(place[-1]), _squashed("".join(place[-2:]))
    for setting in _ONLY_THE_SERVERS:
        if name == _squashed(setting.removeprefix("limits.")):
            return setting
    for sign in _SIGNS:
        if re.search(sign.value, value) and (
            re.search(sign.word, name) or nearest(_squashed(sign.setting), (name, with_table), sign.likeness)
        ):
            return sign.setting
    return None
