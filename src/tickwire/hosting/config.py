"""The settings of a hosted match. Each is a key in a TOML file, a flag and an environment variable."""

from __future__ import annotations

import dataclasses
import json
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tickwire.errors import ConfigError
from tickwire.hosting import values
from tickwire.limits import Limits
from tickwire.server import DEFAULT_URL
from tickwire.transport import Url
from tickwire.transport.textfile import read_text

PREFIX = "TICKWIRE_"
_FOR_SCHEMES = {
    "static": ("ws", "wss"),
    "origins": ("ws", "wss", "wt"),
    "cert": ("wss", "wt"),
    "cert_key": ("wss", "wt"),
}
_LIKE_A_TYPO = 0.8
"""Other programs set TICKWIRE_ variables too, Kubernetes among them, so only a near miss is an error."""


def _key(read: Callable[[Any], Any], default: Any, help: str, *, path: bool = False, secret: bool = False) -> Any:
    metadata = {"read": read, "help": help, "path": path}
    return dataclasses.field(default_factory=lambda: default, repr=not secret, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Config:
    """Make one directly, or `load` it. Either way every value is checked."""

    game: str | None = _key(values.text, None, "The game, as module:Class.")
    listen: tuple[str, ...] = _key(
        values.urls, (DEFAULT_URL,), f"A URL to listen on; repeatable. Default {DEFAULT_URL}."
    )
    name: str | None = _key(values.text, None, "The server's name in its status. Default: the game's.")
    map: str = _key(values.text, "", "The first map.")
    settings: Mapping[str, Any] = _key(values.table, {}, "The map's settings, such as mode=duel,rounds=3.")
    limits: Mapping[str, Any] = _key(values.limits, {}, "Fields of tickwire.Limits, such as timeout_s=5.")
    network: str | None = _key(values.text, None, "Make every link worse: 4g, latency_ms=50,loss=0.05, or a trace.")
    key_file: str | None = _key(
        values.text, None, "Keeps the server's key across restarts; made if missing.", path=True
    )
    key: str | None = _key(values.key, None, "The secret key itself, as 64 hexadecimal digits.", secret=True)
    token_secret: str | None = _key(values.secret, None, "Admit only join tokens signed with this.", secret=True)
    reserve_secret: str | None = _key(values.secret, None, "Only beacons that know this may reserve.", secret=True)
    beacon: bool = _key(values.truth, True, "Answer pings even if the game declares no Beacon. On by default.")
    drain_s: float = _key(values.seconds, 5.0, "After SIGTERM, how long the players may stay. Default 5.")
    idle_s: float | None = _key(values.seconds, None, "Exit after this long with no players and no reservations.")
    seconds: float | None = _key(values.seconds, None, "Exit after this long.")
    log_level: str = _key(values.one_of("debug", "info", "warning", "error"), "info", "debug, info, warning or error.")
    url_file: str | None = _key(values.text, None, "This file holds the pinned URLs while the server runs.", path=True)
    record: str | None = _key(
        values.text, None, "Record a replay to this file; {name} and {time} are filled in.", path=True
    )
    overwrite: bool = _key(values.truth, False, "Let record replace a file that exists.")
    inspect: bool = _key(values.truth, False, "Serve the inspector's page, and Prometheus metrics at its /metrics.")
    inspect_host: str = _key(values.text, "127.0.0.1", "Its address. Default 127.0.0.1; any other needs a token.")
    inspect_port: int | None = _key(values.port, None, "Its port. Default 7780, or any if that is taken.")
    inspect_token: str | None = _key(values.text, None, "Its token. Default: random, beyond loopback.", secret=True)
    inspect_controls: bool = _key(values.truth, True, "Let its page impair players' links. On by default.")
    static: str | None = _key(values.text, None, "A folder of files to serve on each ws:// and wss:// port.", path=True)
    origins: str | None = _key(values.words, None, "Sites whose pages may connect, with commas between, or *.")
    cert: str | None = _key(values.text, None, "The PEM certificate for wss:// and wt://.", path=True)
    cert_key: str | None = _key(values.text, None, "Its private key, if that is a file of its own.", path=True)
    agones: bool = _key(values.truth, False, "Report to the Agones sidecar: ready, health, allocated, shutdown.")

    def __post_init__(self) -> None:
        for name, field in KEYS.items():
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _read(field, getattr(self, name), name))
        if self.key is not None and self.key_file is not None:
            raise ConfigError("both key and key_file are set; keep one")

    @classmethod
    def load(
        cls,
        file: str | os.PathLike[str] | None = None,
        environment: Mapping[str, str] | None = None,
        flags: Mapping[str, Any] | None = None,
    ) -> Config:
        """Flags win over the environment, and that over the file. Tables merge key by key."""
        merged: dict[str, Any] = {}
        given = [
            (name, value, f"--{name.replace('_', '-')}") for name, value in (flags or {}).items() if value is not None
        ]
        for name, value, origin in (*(_of_file(file) if file else ()), *_of_environment(environment or {}), *given):
            if name not in KEYS:
                raise ConfigError(f"{origin} is not a setting; did you mean {_nearest_key(name)}?")
            value = _read(KEYS[name], value, origin)
            merged[name] = merged.get(name, {}) | value if isinstance(value, dict) else value
        return cls(**merged)

    def replace(self, **changes: Any) -> Config:
        return dataclasses.replace(self, **changes)

    def urls(self) -> list[str]:
        """`listen`, with the settings for browsers in the query of each URL that takes them."""
        urls = [Url.parse(url) for url in self.listen]
        for name, schemes in _FOR_SCHEMES.items():
            if (value := getattr(self, name)) is None:
                continue
            if not any(url.scheme in schemes for url in urls):
                raise ConfigError(f"{name} is set, but listen has no {' or '.join(f'{s}://' for s in schemes)} URL")
            for index, url in enumerate(urls):
                if url.scheme in schemes and name not in dict(url.settings):
                    urls[index] = dataclasses.replace(url, settings=(*url.settings, (name, value)))
        return [str(url) for url in urls]

    def environment(self) -> dict[str, str]:
        """The variables that give another process this config."""
        default = Config()
        changed = {name: value for name in KEYS if (value := getattr(self, name)) != getattr(default, name)}
        return {PREFIX + name.upper(): _as_text(value) for name, value in changed.items()}


KEYS = {field.name: field for field in dataclasses.fields(Config)}


def _as_text(value: Any) -> str:
    return " ".join(value) if isinstance(value, tuple) else value if isinstance(value, str) else json.dumps(value)


def _read(field: dataclasses.Field[Any], value: Any, origin: str) -> Any:
    try:
        return field.metadata["read"](os.fspath(value) if isinstance(value, os.PathLike) else value)
    except ConfigError as error:
        raise ConfigError(f"{origin} {error}") from None


def _nearest_key(name: str) -> str:
    if name in ("host", "port", "address", "bind", "url"):
        return f'listen, as in listen = "{DEFAULT_URL}"'
    limits = (f"limits.{field.name}" for field in dataclasses.fields(Limits))
    return next((limit for limit in limits if limit == f"limits.{name}"), None) or str(values.nearest(name, KEYS))


def _of_file(file: str | os.PathLike[str]) -> Iterator[tuple[str, Any, str]]:
    text = read_text(file)
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise ConfigError(f"{file} is in an encoding that cannot be read safely; save it as UTF-8")
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{file} is not valid TOML: {error}") from None
    spellings: dict[str, str] = {}
    for written, value in table.items():
        name = written.lower().replace("-", "_")
        if spellings.setdefault(name, written) != written:
            raise ConfigError(f"{file}: {spellings[name]} and {written} are the same setting; keep one")
        if name not in KEYS and isinstance(value, dict) and value.keys() & KEYS.keys():
            raise ConfigError(f"{file}: [{written}] is not a section; put its keys at the top of the file")
        if name in KEYS and isinstance(value, str) and _is_path(name, value, Path(file).parent):
            value = Path(file).absolute().parent / os.path.expanduser(value)
        yield name, value, f"{file}: {written}"


def _is_path(name: str, value: str, folder: Path) -> bool:
    if name == "game":
        return ".py:" in value
    if name == "network":
        return os.path.isfile(folder / value)
    return bool(KEYS[name].metadata["path"])


def _of_environment(environment: Mapping[str, str]) -> Iterator[tuple[str, Any, str]]:
    for variable, value in environment.items():
        name = variable.removeprefix(PREFIX).lower()
        if not variable.startswith(PREFIX) or not value:
            continue
        if name in KEYS:
            yield name, value, variable
        elif near := values.nearest(name, KEYS, _LIKE_A_TYPO):
            raise ConfigError(f"{variable} is not a setting; did you mean {PREFIX}{near.upper()}?")
