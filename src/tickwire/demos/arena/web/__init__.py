"""Shares the arena with browsers. The page is in `page/`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import tickwire as tw
from tickwire.demos.arena.demo import ArenaDemo
from tickwire.demos.kit import Options
from tickwire.transport import Url
from tickwire.transport.web import page_url, web_urls

PAGE = Path(__file__).with_name("page")


class SharedArena(ArenaDemo):
    endless = True

    def __init__(self, options: Options, listen: str) -> None:
        """`listen` is a host, or host:port."""
        if "/" in listen:
            raise tw.ConfigError(f"--listen takes a host and a port, such as 0.0.0.0:8000, not {listen!r}")
        address = Url.parse(f"ws://{listen}")
        super().__init__(options, *web_urls(address.host, address.port, static=PAGE))
        link = page_url(self.server.urls)
        print(f"play in a browser: {link}", file=sys.stderr if options.json else sys.stdout, flush=True)

    def connect(self, name: str, **client_options: Any) -> tw.Client:
        return super().connect("host" if name == "you" else name, **client_options)

    def rest(self) -> None:
        """Visitors would not stand still for the last check."""
        super().rest()
        own = {client.player.id for client in self.clients if client.player}
        for player in self.server.players:
            if player.id not in own:
                player.kick("the demo has ended")
