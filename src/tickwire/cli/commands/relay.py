"""`tickwire relay`."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Annotated, Any

from cyclopts import App, Parameter

from tickwire import logs
from tickwire.cli.setting_flags import flags_for, given
from tickwire.hosting.config import gather
from tickwire.hosting.relaying import KEYS, RelayConfig, open_relay, run_relay
from tickwire.relay import Relay

Flags: Any = flags_for(KEYS.values())


def relay(
    *,
    config: Annotated[str | None, Parameter(env_var="TICKWIRE_CONFIG")] = None,
    flags: Annotated[Flags, Parameter(name="*")] = None,
) -> int:
    """Run a relay, through which friends join a game by a code. It prints the URL that the game is given.

    Each option is also a key of the config file (drain_s) and a variable (TICKWIRE_DRAIN_S). Flags win over
    variables, and those over the file. Secrets have no flag, since other users can read a command line: set
    TICKWIRE_KEY and TICKWIRE_METRICS_TOKEN, or use the file.

    The URL goes to stdout, and the log to stderr. Unless --listen has a ws:// or wss:// URL, each UDP port is also a
    WebSocket port; the relay opens no others. For IPv6, add `--listen 'udp://[::]:7770'`. On a machine with several
    addresses of one family, listen on the public one and not on 0.0.0.0.

    Every address of --public-host must lead to this one relay. Without it, the URL has the machine's public address, or
    a private one with a warning, as on AWS. With wss:// or --public-ws, the URL gains ?ws=, which Python clients use
    too when UDP is blocked; port 443 passes more firewalls than 7770. A renewed certificate is read without a restart.
    --origins needs a ws:// or wss:// URL in --listen, and --metrics-port needs the extra "metrics".

    SIGTERM or the drain file starts a drain: the relay takes no new hosts, and exits once it has forwarded nothing for
    5 s, or after --drain-s. Ctrl+C or a second SIGTERM ends it at once. Keep --drain-s short for a restart, since
    nobody can host meanwhile. To retire a relay, make it as long as a match, and raise systemd's TimeoutStopSec or
    Nomad's kill_timeout with it.

    Args:
        config: A TOML file.
    """
    settings = RelayConfig(**gather(KEYS, config, os.environ, given(flags, KEYS)))
    logs.configure(settings.log_level)
    with open_relay(settings) as running, _metrics_of(running, settings):
        run_relay(running, settings, partial(print, flush=True))
    return 0


@contextmanager
def _metrics_of(relay: Relay, config: RelayConfig) -> Iterator[None]:
    if config.metrics_port is None:
        yield
        return
    from tickwire.inspector.metrics import render_relay
    from tickwire.inspector.web import Request, Response, Site, failure

    def answer(request: Request) -> Response:
        return Response(*render_relay(relay.stats)) if request.path == "/metrics" else failure(404, "see /metrics")

    render_relay(relay.stats)  # A missing library stops the start, and not the first scrape.
    with closing(Site(config.metrics_host, [config.metrics_port], config.metrics_token, answer, is_only_metrics=True)):
        yield


def register(app: App) -> None:
    app.command(relay)
