"""What a demo is: a server and its clients in one process, on real loopback sockets."""

from __future__ import annotations

import math
import os
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

import tickwire as tw
from tickwire.inspector import Inspector
from tickwire.testing import differences

if TYPE_CHECKING:
    import pygame

Flag = Annotated[bool, Parameter(negative="")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Options:
    bots: int | None = None
    """How many computer players join."""
    seconds: float | None = None
    """Stop after this long. Without a window the default is 10."""
    network: str | None = None
    """A profile such as 4g or bad, figures such as latency_ms=50,loss=0.05, or a trace file."""
    screenshot: Path | None = None
    """Save the last frame as an image."""
    headless: Flag = False
    """Open no window, and show a table in the terminal."""
    inspect: Flag = False
    """Serve the inspector's page on loopback. Without --seconds, the demo then runs until it is stopped."""
    json: Flag = False
    """Print the result as one JSON object, which includes `compiled` and `converged`. The exit code is 0 only if every
    client ended with what it should see."""

    def __post_init__(self) -> None:
        if self.bots is not None and not 0 <= self.bots <= 500:
            raise tw.ConfigError(f"--bots must be from 0 to 500, not {self.bots}")
        if self.seconds is not None and not 0 < self.seconds < math.inf:
            raise tw.ConfigError(f"--seconds must be above 0, not {self.seconds}")
        if self.screenshot is not None and not self.screenshot.parent.is_dir():
            raise tw.ConfigError(f"--screenshot: there is no folder {self.screenshot.parent}")

    @property
    def windowed(self) -> bool:
        if self.headless or os.environ.get("SDL_VIDEODRIVER") in ("dummy", "offscreen"):
            return False
        return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


class Playable:
    """What `play` runs: clients, and perhaps a window. Most are a `Demo`, which has their server too."""

    title = "tickwire"
    size = (1120, 700)
    endless = False
    """Whether it runs until it is stopped even without a window, because people join from elsewhere."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.network = tw.Network.parse(options.network) if options.network else None
        self.resources = ExitStack()
        self.clients: list[tw.Client] = []
        self.resting = False
        """Set for the last moments. Everything should then stand still, so that the clients can be checked."""
        self.ended: str | None = None
        """Why it cannot go on, as when its host has gone."""

    def dial(self, name: str, **client_options: Any) -> tw.Client:
        raise NotImplementedError

    def connect(self, name: str, **client_options: Any) -> tw.Client:
        self.clients.append(self.resources.enter_context(self.dial(name, network=self.network, **client_options)))
        return self.clients[-1]

    @property
    def world(self) -> tw.World:
        return self.clients[0].world

    @property
    def tick(self) -> int:
        return self.world.tick

    @property
    def errors(self) -> int:
        return sum(client.session.guard.failures for client in self.clients)

    def is_ready(self) -> bool:
        return all(client.player or client.reason for client in self.clients)

    def update(self) -> None:
        """Runs a few times a frame."""
        for client in self.clients:
            for event in client.update():
                self.on_event(client, event)

    def on_event(self, client: tw.Client, event: tw.Event) -> None:
        pass

    def frame(self, dt: float) -> None:
        """Sixty times a second, with or without a window: the place for bots."""

    def handle(self, events: list[pygame.event.Event]) -> None:
        """Each frame when there is a window: read the keyboard and the mouse."""

    def draw(self, surface: pygame.Surface) -> None:
        """Each frame when there is a window, and once for a screenshot."""

    def rest(self) -> None:
        self.resting = True

    def converged(self) -> bool:
        raise NotImplementedError

    def columns(self, client: tw.Client) -> dict[str, object]:
        """What the terminal's table shows of a client, beside its link."""
        services = client.stats.services
        return {"actors seen": services["replication"]["actors"], "corrections": services["prediction"]["corrections"]}

    def figures(self) -> dict[str, Any]:
        """More for the report, as JSON."""
        return {}


class Demo(Playable):
    """Subclass it, `connect` the clients in `__init__`, and give it to `play`."""

    def __init__(self, game: tw.Game, options: Options, *urls: str, **server_options: Any) -> None:
        super().__init__(options)
        if options.inspect:
            server_options["services"] = [*server_options.get("services", ()), Inspector()]
        self.server: tw.Server[Any] = self.resources.enter_context(
            tw.Server(game, "udp://127.0.0.1:0", *urls, **server_options)
        )
        if options.inspect:
            print(f"inspector: {self.server.service(Inspector).url}", file=sys.stderr, flush=True)

    def dial(self, name: str, **client_options: Any) -> tw.Client:
        return tw.Client(type(self.server.game), self.server.urls[0], name=name, **client_options)

    @property
    def world(self) -> tw.World:
        return self.server.world

    @property
    def tick(self) -> int:
        return self.server.tick

    @property
    def errors(self) -> int:
        return super().errors + self.server.stats.failures

    def update(self) -> None:
        self.server.update()
        super().update()

    def converged(self) -> bool:
        return not any(client.reason or differences(self.server, client) for client in self.clients)
