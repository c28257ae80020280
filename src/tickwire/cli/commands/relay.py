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
