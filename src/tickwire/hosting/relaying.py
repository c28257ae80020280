"""From the settings of `tickwire relay` to a running relay."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tickwire import logs
from tickwire.errors import ConfigError
from tickwire.hosting import tables, values
from tickwire.hosting.config import check, setting, urls_of
from tickwire.hosting.operating import check_url_file, draining_on, publish, signals
from tickwire.relay import Relay, RelayLimits
from tickwire.relay.server import DEFAULT_URL
from tickwire.transport import SystemPlatform, Url, keyfile, secrecy
from tickwire.transport.hosts import ip_of

KEY_FILE = "~/.tickwire/relay.key"
"""Not in the current folder, which changes between starts and may be the game's repository."""
log = logs.get_logger("tickwire.relay")


@dataclass(frozen=True, kw_only=True)
class RelayConfig:
    listen: tuple[str, ...] = setting(
        values.urls, (DEFAULT_URL,), f"A udp://, ws:// or wss:// URL to listen on; repeatable. Default {DEFAULT_URL}."
    )
    public_host: str | None = setting(
        values.host, None, "The name or address to print in the URL. Default: this machine's address.", is_guard=True
    )
    public_ws: str | None = setting(
        values.web_url, None, "Where a proxy offers the WebSocket, such as wss://relay.example/ws.", is_guard=True
    )
    game: str | None = setting(values.game_name, None, "Serve only the game whose class has this name.", is_guard=True)
    limits: Mapping[str, Any] = setting(
        partial(tables.limits, of=RelayLimits), {}, "Fields of RelayLimits, such as bytes_per_s=500000."
    )
    key_file: str | None = setting(values.path, None, f"Keeps the relay's key; made if missing. Default {KEY_FILE}.")
    key: str | None = setting(values.key, None, "The secret key itself, as 64 hexadecimal digits.")
    url_file: str | None = setting(values.path, None, "This file holds the URL while the relay runs.")
    drain_s: float = setting(values.seconds, 5.0, "After SIGTERM, how long relayed games may go on. Default 5.")
    drain_file: str | None = setting(values.path, None, "The relay drains once this file exists, as after SIGTERM.")
    seconds: float | None = setting(values.seconds, None, "Exit after this long.")
    log_level: str = setting(values.level, "info", "debug, info, warning or error.")
    metrics_port: int | None = setting(values.port, None, "Serve Prometheus metrics on this port, at /metrics.")
    metrics_host: str = setting(values.text, "127.0.0.1", "Their address. Default 127.0.0.1; any other needs a token.")
    metrics_token: str | None = setting(values.token, None, "Their bearer token.", is_guard=True)
    origins: str | None = setting(values.words, None, "Sites whose pages may join, with commas between. Default: all.")
    cert: str | None = setting(values.path, None, "The PEM certificate for wss://.")
    cert_key: str | None = setting(values.path, None, "Its private key, if that is a file of its own.")

    def __post_init__(self) -> None:
        check(self, KEYS)
        is_local = _is_loopback(self.metrics_host)
        if self.metrics_port is None and (self.metrics_token is not None or not is_local):
            raise ConfigError("the metrics are off; set metrics_port too")
        if not is_local and self.metrics_token is None:
            raise ConfigError("metrics_host is open to other machines, so set TICKWIRE_METRICS_TOKEN")
        urls = [Url.parse(url) for url in self.urls()]
        if any(url.scheme == "wss" and "cert" not in dict(url.settings) for url in urls):
            raise ConfigError("wss:// needs cert, a certificate that browsers trust for the relay's name")
        public = {url.scheme for url in urls if not _is_loopback(url.host)}
        if self.public_ws is None and public == {"udp"} and any(url.scheme != "udp" for url in urls):
            raise ConfigError("the WebSocket is on loopback, where only a proxy reaches it; give its URL as public_ws")

    def urls(self) -> list[str]:
        return urls_of(self)


KEYS = {field.name: field for field in dataclasses.fields(RelayConfig)}


def _is_loopback(host: str) -> bool:
    return host == "localhost" if (ip := ip_of(host)) is None else ip.is_loopback


def open_relay(config: RelayConfig) -> Relay:
    if config.url_file is not None:
        check_url_file(Path(config.url_file))
    return Relay(*config.urls(), key=_key_of(config), game=config.game or "", limits=RelayLimits(**config.limits))


def _key_of(config: RelayConfig) -> bytes:
    if config.key is not None:
        return bytes.fromhex(config.key)
    path = config.key_file
    if path is None:
        try:
            path = str(Path(KEY_FILE).expanduser())
            Path(path).parent.mkdir(mode=0o700, exist_ok=True)
        except (OSError, RuntimeError):
            raise ConfigError(f"this user cannot keep a key in {KEY_FILE}; name a file with --key-file") from None
    is_new = not os.path.exists(path)
    key = keyfile.load_or_create(path)
    secrecy.keep_file(path)
    if is_new:
        log.warning("made a new key in %s; back it up, since games that have this relay's URL need that key", path)
    else:
        log.info("the key is in %s", path)
    return key


def public_url(relay: Relay, config: RelayConfig) -> str:
    url = Url.parse(relay.url_at(config.public_host or _own_host(config)))
    if config.public_ws is not None:
        url = dataclasses.replace(url, settings=tuple((dict(url.settings) | {"ws": config.public_ws}).items()))
    return str(url)


def _own_host(config: RelayConfig) -> str:
    """Where it listens on every interface, the machine's address that the most players can reach."""
    first, *others = (url.host for url in map(Url.parse, config.listen) if url.scheme == "udp")
    every = [ip for host in (first, *others) if (ip := ip_of(host)) is not None and ip.is_unspecified]
    if ip_of(first) not in every:
        return first
    versions = {ip.version for ip in every}
    own = [ip for host in SystemPlatform().machine.addresses() if (ip := ip_of(host)) and ip.version in versions]
    public = [ip for ip in own if ip.is_global]
    host = str([*public, *own, "127.0.0.1" if 4 in versions else "::1"][0])
    if not public:
        log.warning(
            "this machine has no public address of its own, so the URL names %s, which works only on this network; "
            "give the name or address that players reach it by as --public-host",
            host,
        )
    return host


def run_relay(relay: Relay, config: RelayConfig, announce: Callable[[str], None]) -> None:
    """Until it ends. SIGTERM drains it; Ctrl+C or a second SIGTERM closes it at once."""

    def drain() -> None:
        relay.drain(config.drain_s)

    with relay, signals(drain, lambda: relay.stats["draining"], relay.stop), draining_on(config.drain_file, drain):
        url = public_url(relay, config)
        publish([url], config.url_file)
        announce(url)
        relay.run(config.seconds)
    publish([], config.url_file)
    log.info("closed after forwarding %d datagrams", relay.stats["datagrams"])
