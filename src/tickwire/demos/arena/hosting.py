"""Opens the arena to others: to browsers by a link, and to friends by a code."""

from __future__ import annotations

import socket
import sys
from typing import Any

import tickwire as tw
from tickwire.demos.arena.demo import ArenaDemo
from tickwire.demos.arena.roll_call import OpenArena
from tickwire.demos.arena.web import PAGE
from tickwire.demos.kit import Options
from tickwire.transport import Url
from tickwire.transport.web import page_url, web_urls

USUAL_PORTS = range(8000, 8010)
"""The first that is free, so that an open page finds the demo again when that is started anew."""


class HostedArena(ArenaDemo):
    endless = True

    def __init__(self, options: Options, name: str, web: bool, listen: str | None, relay: str | None) -> None:
        """`listen` is a host, or host:port."""
        urls = _web_urls(listen or f"127.0.0.1:{_usual_port()}") if web or listen else []
        super().__init__(OpenArena(), options, name, *urls, *filter(None, [relay]))
        self._awaits_code, self._paths = relay is not None, dict[int, str]()
        if urls:
            self._say(f"play in a browser: {page_url(self.server.urls)}")

    @property
    def code(self) -> str | None:
        return self.server.code

    def _say(self, text: str) -> None:
        print(text, file=sys.stderr if self.options.json else sys.stdout, flush=True)

    def is_ready(self) -> bool:
        return super().is_ready() and not self._awaits_code

    def update(self) -> None:
        super().update()
        if self._awaits_code and self.code is not None:
            self._awaits_code = False
            self._say(f"friends join with the code {self.code}")
        elif self._awaits_code and self.server.relay_reason is not None:
            raise tw.TickwireError(f"cannot host: {self.server.relay_reason}")

    def _visitors(self) -> list[tw.Player]:
        """One of this program's own clients counts as such until it has heard that it has joined."""
        own = {client.player.id for client in self.clients if client.player}
        return [player for player in self.server.players if player.id not in own] if super().is_ready() else []

    def frame(self, dt: float) -> None:
        super().frame(dt)
        for player in self._visitors():
            if player.connected:  # Each time, because a resume brings a new link.
                player.network, self._paths[player.id] = self.network, player.stats.path

    def rest(self) -> None:
        """Visitors would not stand still for the last check."""
        super().rest()
        for player in self._visitors():
            player.kick("the host has ended the demo")

    def figures(self) -> dict[str, Any]:
        return super().figures() | {"visitors": list(self._paths.values())} | ({"code": self.code} if self.code else {})


def _web_urls(listen: str) -> list[str]:
    if "/" in listen:
        raise tw.ConfigError(f"--listen takes a host and a port, such as 0.0.0.0:8000, not {listen!r}")
    address = Url.parse(f"ws://{listen}")
    return web_urls(address.host, address.port, static=PAGE)


def _usual_port() -> int:
    for port in USUAL_PORTS:
        try:
            with socket.create_server(("127.0.0.1", port)), socket.socket(type=socket.SOCK_DGRAM) as udp:
                udp.bind(("127.0.0.1", port))
        except OSError:
            continue
        return port
    return 0
