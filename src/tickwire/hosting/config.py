"""The settings of a hosted server. Each is a key in a TOML file, a flag and an environment variable."""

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
from tickwire.hosting import misplaced, tables, values
from tickwire.runner import DEFAULT_URL
from tickwire.transport import Url, secrecy
from tickwire.transport.network import split_description

PREFIX = "TICKWIRE_"
FILE_VARIABLE = f"{PREFIX}CONFIG"
_FOR_SCHEMES = {
    "static": ("ws", "wss"),
    "origins": ("ws", "wss", "wt"),
    "cert": ("wss", "wt"),
    "cert_key": ("wss", "wt"),
}
SAVE_EVERY_S = 60.0
SECRETS = "key", "token_secret", "reserve_secret", "inspect_token"
GUARDS = (*SECRETS, "key_file", "cert", "cert_key", "origins", "listen", "limits", "beacon", "inspect_controls")
"""The settings that can keep someone out. An empty one is an error: it is what an unset `$SECRET` in a script gives."""
_NEVER_EMPTY = (*GUARDS, "save")


Keys = Mapping[str, dataclasses.Field[Any]]


def setting(read: Callable[[Any], Any], default: Any, help: str, is_guard: bool = False) -> Any:
    metadata = {"read": read, "help": help, "optional": default is None, "is_guard": is_guard}
    is_secret = isinstance(read, values.Kind) and read.is_secret
    return dataclasses.field(default_factory=lambda: default, repr=not is_secret, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class Config:
    """Make one directly, or `load` it. Either way every value is checked.

    In a file, paths are relative to that file. In a variable, a list has spaces between its items, as in
    `TICKWIRE_LISTEN="URL URL"`; as a flag it is repeated. `beacon = false` is `--no-beacon` or `TICKWIRE_BEACON=false`.

    In a flag or a variable, a table is a JSON object or pairs, such as `--settings
    'rounds=3,mode=duel,version="1.10"'`. A value that is valid JSON is read as JSON, and any other is text.
    `version=1.10` and `cheats=False` could be either, so they are errors.

    These mistakes raise `ConfigError`, with a message that shows no secret:

    - An unknown key, table or flag, or a variable that is written after the command.
    - A `TICKWIRE_` variable that is close to a setting, or that speaks of a secret, key, token or certificate. Other
      unknown ones are ignored, because Kubernetes sets some.
    - An empty config file or key file, an empty `save`, or an empty value for a *guard*, which is a setting that keeps
      people out. The guards are the four secrets, `key_file`, `cert`, `cert_key`, `origins`, `listen`, `limits`,
      `beacon` and `inspect_controls`. For any other setting, an empty variable counts as unset.
    - A guard, a password or another credential among the game's `settings`, which every client is sent. A game may use
      a similar name with a value of its own sort, such as `key = "C minor"`.
    - A placeholder or a path in place of a secret, such as `{{ secret }}`, `%SECRET%` or `/run/secrets/token`.
    - A secret with quotes, a space or a line end around it, as an env file that was saved on Windows leaves.

    The key file, the `url_file`, saves and replays are made so that only their owner can read them. If everyone may
    read a key file, a TLS key or a config that holds a secret, the server restricts it to its owner and logs that.
    Where it cannot, as on a read-only mount, it logs a warning. A file that is shared only with its group stays so. On
    Windows, a private file is open to its user, the system and administrators, whatever its folder allows, and
    "everyone" includes the groups Users and Authenticated Users.
    """

    game: str | None = setting(values.text, None, "The game, as module:Class.")
    listen: tuple[str, ...] = setting(
        values.urls, (DEFAULT_URL,), f"A URL to listen on; repeatable. Default {DEFAULT_URL}."
    )
    """The schemes are `udp`, `ws`, `wss`, `wt`, `steam` and `relay`. Port 0 picks a free one. With a relay, the server
    logs its code.
    """
    name: str | None = setting(values.text, None, "The server's name in its status. Default: the game's.")
    matches: int | None = setting(values.count, None, "Run up to this many matches of the game, and not a single one.")
    """This becomes `Limits.matches`. The map is loaded once at the start, so an unknown one stops the server before it
    listens. `on_start` is not tried then, since it may have side effects. If it raises later, that is logged and the
    player is refused.
    """
    code_prefix: str = setting(values.code_prefix, "", "With matches: what every match's code starts with.")
    """Up to 8 of `34679CDFHJKMNPRTVWXY`."""
    map: str = setting(values.text, "", "The first map.")
    settings: Mapping[str, Any] = setting(tables.table, {}, "The map's settings, such as mode=duel,rounds=3.")
    limits: Mapping[str, Any] = setting(tables.limits, {}, "Fields of tickwire.Limits, such as timeout_s=5.")
    network: str | None = setting(values.text, None, "Make every link worse: 4g, latency_ms=50,loss=0.05, or a trace.")
    key_file: str | None = setting(values.path, None, "Keeps the server's key across restarts; made if missing.")
    """Without this or `key`, each start has a new key."""
    key: str | None = setting(values.key, None, "The secret key itself, as 64 hexadecimal digits.")
    token_secret: str | None = setting(values.secret, None, "Admit only join tokens signed with this.")
    reserve_secret: str | None = setting(values.secret, None, "Only beacons that know this may reserve.")
    beacon: bool = setting(values.truth, True, "Answer pings even if the game declares no Beacon. On by default.")
    """The beacon that this adds takes reservations only with `reserve_secret`."""
    discoverable: bool = setting(values.truth, False, "Let players on the local network list it, by its name.")
    drain_s: float = setting(values.seconds, 5.0, "After SIGTERM, how long the players may stay. Default 5.")
    idle_s: float | None = setting(values.seconds, None, "Exit after this long with no players and no reservations.")
    """With `matches`, the server is idle while it has no match and no queue."""
    seconds: float | None = setting(values.seconds, None, "Exit after this long.")
    log_level: str = setting(values.level, "info", "debug, info, warning or error.")
    drain_file: str | None = setting(values.path, None, "The server drains once this file exists, as after SIGTERM.")
    """Remove the file before the next start, or that run drains at once."""
    url_file: str | None = setting(values.path, None, "This file holds the pinned URLs while the server runs.")
    """It is written once the server listens, and emptied when it closes."""
    save: str | None = setting(
        values.path, None, "Keep the game in this file: restored at the start, saved at the end."
    )
    """The game is saved at the start, at each interval, and at the close before any player leaves. SIGTERM then closes
    at once, since a player who left during a drain would be missing from the save.

    A save is written to `.NAME.tmp`, synced and renamed. One at an interval is encoded between ticks, and written on a
    thread. With `matches`, the file holds every match with its code. A server with `matches` refuses the save of one
    without, and the other way round.

    - The server does not start if the file is damaged, empty or of another game, if the game cannot be saved, if the
      folder cannot be written, or if another server has the file. The lock is on `.NAME.lock`, and ends with its
      process.
    - If a save at an interval fails, that is logged. It is tried again after 1 s, then 2 s, and so on up to the
      interval.
    - If one of many matches cannot be saved, the others are, and it keeps its last good save if it has one. An error
      with its code is logged at most once a minute. If it is still so at the close, the exit code is 1.
    - If the save at the close fails, that is logged and the exit code is 1.

    `stats.services["autosave"]` has `saves`, `failures`, the `age_s` of the last good save and, with `matches`,
    `unsaved_matches`.
    """
    save_every_s: float = setting(values.seconds, SAVE_EVERY_S, "How often it is saved in between. Default 60.")
    record: str | None = setting(
        values.path, None, "Record to this file; {name}, {time} and a match's {code} are filled in."
    )
    """`{time}` is in UTC. With `matches`, `{code}` gives each match its own file. A file that exists is an error,
    unless `overwrite` is set.
    """
    overwrite: bool = setting(values.truth, False, "Let record replace a file that exists.")
    inspect: bool = setting(values.truth, False, "Serve the inspector's page, and Prometheus metrics at its /metrics.")
    inspect_host: str = setting(values.text, "127.0.0.1", "Its address. Default 127.0.0.1; any other needs a token.")
    inspect_port: int | None = setting(values.port, None, "Its port. Default 7780, or any if that is taken.")
    inspect_token: str | None = setting(values.token, None, "Its token. Default: random, where one is needed.")
    inspect_controls: bool = setting(values.truth, True, "Let its page impair players' links. On by default.")
    static: str | None = setting(values.path, None, "A folder of files to serve on each ws:// and wss:// port.")
    origins: str | None = setting(values.words, None, "Sites whose pages may connect, with commas between, or *.")
    """By default, only pages from the same host may."""
    cert: str | None = setting(values.path, None, "The PEM certificate for wss:// and wt://.")
    """Without it, the server makes its own."""
    cert_key: str | None = setting(values.path, None, "Its private key, if that is a file of its own.")
    agones: bool = setting(values.truth, False, "Report to the Agones sidecar: ready, health, allocated, shutdown.")

    def __post_init__(self) -> None:
        check(self, KEYS)
        if self.limits.get("matches", self.matches) != self.matches:
            raise ConfigError("matches is a setting of its own; take it out of limits (in a file, above any [table])")
        if self.discoverable and not self.beacon:
            raise ConfigError("a discoverable server tells its status, so it needs a beacon; leave out beacon = false")
        if self.code_prefix and self.matches is None:
            raise ConfigError("code_prefix is set, but matches is not, and a single match has no code")
        if not self.save_every_s:
            raise ConfigError("save_every_s must be above 0")
        if self.save is None and self.save_every_s != SAVE_EVERY_S:
            raise ConfigError("save_every_s is set, but save is not; name the file")
        for name in ("key_file", "url_file", "drain_file", "record") if self.save is not None else ():
            if (other := getattr(self, name)) and os.path.realpath(other) == os.path.realpath(str(self.save)):
                raise ConfigError(f"save and {name} are the same file; give each its own")

    @classmethod
    def load(
        cls,
        file: str | os.PathLike[str] | None = None,
        environment: Mapping[str, str] | None = None,
        flags: Mapping[str, Any] | None = None,
    ) -> Config:
        """Flags win over the environment, and that over the file. Tables merge key by key.

        Without `file`, it is the one that the environment's TICKWIRE_CONFIG names, if any.
        """
        return cls(**gather(KEYS, file, environment, flags))

    def replace(self, **changes: Any) -> Config:
        return dataclasses.replace(self, **changes)

    def urls(self) -> list[str]:
        """`listen`, with the settings for browsers in the query of each URL that takes them."""
        return urls_of(self)

    def environment(self) -> dict[str, str]:
        """The variables that give another process this config."""
        default = Config()
        changed = {name: value for name in KEYS if (value := getattr(self, name)) != getattr(default, name)}
        return {PREFIX + name.upper(): _as_text(value) for name, value in changed.items()}


KEYS = {field.name: field for field in dataclasses.fields(Config)}


def gather(
    keys: Keys,
    file: str | os.PathLike[str] | None,
    environment: Mapping[str, str] | None,
    flags: Mapping[str, Any] | None,
) -> dict[str, Any]:
    """What `Config.load` does, for any settings."""
    file = (environment or {}).get(FILE_VARIABLE) if file is None else file
    merged: dict[str, Any] = {}
    given = [(name, value, f"--{name.replace('_', '-')}") for name, value in (flags or {}).items() if value is not None]
    written = () if file is None else _of_file(keys, file)
    for name, value, origin in (*written, *_of_environment(keys, environment or {}), *given):
        if name not in keys:
            raise ConfigError(f"{origin} is not a setting; did you mean {_nearest_key(keys, name)}?")
        value = _read(keys, name, value, origin)
        merged[name] = merged.get(name, {}) | value if isinstance(value, dict) else value
    return merged


def check(config: Any, keys: Keys) -> None:
    for name, field in keys.items():
        if getattr(config, name) is not None or not field.metadata["optional"]:
            object.__setattr__(config, name, _read(keys, name, getattr(config, name), name))
    if config.key is not None and config.key_file is not None:
        raise ConfigError("both key and key_file are set; keep one")


def urls_of(config: Any) -> list[str]:
    urls = [Url.parse(url) for url in config.listen]
    for name, schemes in _FOR_SCHEMES.items():
        if (value := getattr(config, name, None)) is None:
            continue
        if not any(url.scheme in schemes for url in urls):
            raise ConfigError(f"{name} is set, but listen has no {' or '.join(f'{s}://' for s in schemes)} URL")
        for index, url in enumerate(urls):
            if url.scheme in schemes and name not in dict(url.settings):
                urls[index] = dataclasses.replace(url, settings=(*url.settings, (name, value)))
    return [str(url) for url in urls]


def refuse_unread_secret(config: Config) -> None:
    """An operator who sets the variable counts on it, and cannot see that the program never read it."""
    if config.token_secret is not None:
        return
    if f"{PREFIX}TOKEN_SECRET" in os.environ:
        unread = f"{PREFIX}TOKEN_SECRET is set"
    elif FILE_VARIABLE in os.environ and Config.load(os.environ[FILE_VARIABLE]).token_secret is not None:
        unread = f"{FILE_VARIABLE} names a file that sets token_secret"
    else:
        return
    raise ConfigError(
        f"{unread}, but this config has no token_secret, so anyone could join; "
        "make it with Config.load(environment=os.environ), or unset the variable"
    )


def _as_text(value: Any) -> str:
    return " ".join(value) if isinstance(value, tuple) else value if isinstance(value, str) else json.dumps(value)


def _is_never_empty(key: dataclasses.Field[Any]) -> bool:
    return key.name in _NEVER_EMPTY or key.metadata["is_guard"]


def _read(keys: Keys, name: str, value: Any, origin: str) -> Any:
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    try:
        if _is_never_empty(keys[name]) and name != "listen" and _is_blank(value):
            raise ConfigError("is empty; give it a value, or leave it out")
        value = keys[name].metadata["read"](value)
        if name == "settings":
            misplaced.check_settings(value)
        elif name == "listen":
            misplaced.check_queries(value, _FOR_SCHEMES, GUARDS)
    except ConfigError as error:
        raise ConfigError(f"{origin} {error}") from None
    return value


def _is_blank(value: Any) -> bool:
    return all(map(_is_blank, value)) if isinstance(value, (list, tuple)) else not str(value).strip(" ,\t\r\n")


def _nearest_key(keys: Keys, name: str) -> str:
    if name in ("host", "port", "address", "bind", "url"):
        return f'listen, as in listen = "{DEFAULT_URL}"'
    if keys is not KEYS:
        return str(values.nearest(name, keys))
    if name == "reload":
        return "the flag --reload"
    if name in ("rooms", "max_rooms", "games", "lobbies"):
        return "matches"
    return f"limits.{name}" if name in tables.LIMITS else str(values.nearest(name, KEYS))


def _of_file(keys: Keys, file: str | os.PathLike[str]) -> Iterator[tuple[str, Any, str]]:
    if _is_blank(os.fspath(file)):
        raise ConfigError(f"the config file's name (--config, {FILE_VARIABLE}) is empty; name one, or leave it out")
    try:
        data = Path(file).read_bytes()
        text = data.decode(json.detect_encoding(data))  # Windows PowerShell writes UTF-16.
        table = tomllib.loads(text)
    except OSError as error:
        raise ConfigError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeError:
        raise ConfigError(f"{file} is in an encoding that cannot be read safely; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{file} is not valid TOML: {error}") from None
    if _is_blank(text):  # As a script leaves it that failed to write it.
        raise ConfigError(f"{file} is empty; write the settings into it, or leave out --config")
    spellings: dict[str, str] = {}
    for written, value in table.items():
        name = written.lower().replace("-", "_")
        if spellings.setdefault(name, written) != written:
            raise ConfigError(f"{file}: {spellings[name]} and {written} are the same setting; keep one")
        if name not in ("settings", "limits") and isinstance(value, dict) and value:
            hint = f"did you mean [{near}]?" if (near := values.nearest(name, ("settings", "limits"), 0.7)) else ""
            hint = hint or f"put its keys at the top of the file: {', '.join(value)}"
            raise ConfigError(f"{file}: [{written}] is not a section; {hint}")
        if name in keys and isinstance(value, str) and value.strip() and _is_path(keys[name], value, Path(file).parent):
            value = Path(file).absolute().parent / os.path.expanduser(value)
        yield name, value, f"{file}: {written}"
    secrecy.keep_file(file)
    if any(not keys[name].repr for name in spellings.keys() & keys):
        secrecy.tighten(file)


def _is_path(key: dataclasses.Field[Any], value: str, folder: Path) -> bool:
    if key.name == "game":
        return ".py:" in value
    if key.name == "network":
        return os.path.isfile(folder / split_description(value, folder)[0])
    return key.metadata["read"] is values.path


def _of_environment(keys: Keys, environment: Mapping[str, str]) -> Iterator[tuple[str, Any, str]]:
    for variable, value in environment.items():
        name = variable.removeprefix(PREFIX).lower()
        if variable.startswith(PREFIX) and name in keys:
            if value or _is_never_empty(keys[name]):
                yield name, value, variable
        elif variable != FILE_VARIABLE and (near := misplaced.meant_by_variable(variable, keys)):
            raise ConfigError(f"{variable} is not a setting; did you mean {PREFIX}{near.upper()}?")
