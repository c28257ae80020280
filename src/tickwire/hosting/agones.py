"""The lifecycle of an Agones GameServer, spoken to the SDK sidecar's REST API."""

from __future__ import annotations

import os
import threading
from dataclasses import dataclass
from typing import Any

from tickwire import logs
from tickwire.errors import ConfigError
from tickwire.hosting.api import Api, ApiError
from tickwire.hosting.lifecycle import Lifecycle
from tickwire.hosting.occupancy import beacon_of, expects_players
from tickwire.session import ClientHalf, Seat, ServerHalf, ServerSession, Service

log = logs.get_logger("tickwire.hosting")

PORT_VARIABLE = "AGONES_SDK_HTTP_PORT"
TIMEOUT_S = 2.0


class AgonesServer(ServerHalf):
    """`game.service(Agones)`. A thread makes the calls, so a slow sidecar never delays a tick."""

    def __init__(self, session: ServerSession, api: Api, period_s: float, idle_s: float) -> None:
        self.state = ""
        """What Agones last said: Ready, Allocated, Shutdown and so on."""
        self.labels: dict[str, str] = {}
        self.annotations: dict[str, str] = {}
        """These and the labels include what the allocation added, such as the mode to play."""
        self._session, self._api, self._period_s, self._idle_s = session, api, period_s, idle_s
        self._thread = threading.Thread(target=self._report, name="tickwire-agones", daemon=True)
        self._closing = threading.Event()
        self._updated = self._ready = self._in_use = False

    def on_start(self) -> None:
        self._lifecycle, self._beacon = self._session.service(Lifecycle), beacon_of(self._session)
        self._lifecycle.idle_s = None  # A warm server waits for as long as its Fleet wants it.

    def on_seat(self, seat: Seat) -> None:
        self._in_use = True

    def receive(self) -> None:
        self._updated = True
        self._in_use = self._in_use or expects_players(self._session, self._beacon)
        if self._thread.ident is None:
            self._thread.start()  # Not before the first update, when the game is sure to have started.
        if self.state == "Allocated":
            self._lifecycle.idle_s = self._idle_s
        elif self.state in ("Shutdown", "Unhealthy"):
            self._lifecycle.drain()

    def _report(self) -> None:
        failing = False
        while True:
            try:
                self._exchange()
                failing = False
            except ApiError as error:
                if not failing:  # The sidecar may start after the game, so this is never final.
                    log.warning("%s; retrying", error)
                failing = True
            if self._closing.wait(self._period_s):
                return

    def _exchange(self) -> None:
        if self._updated:  # A stuck loop must miss its pings, so that Agones replaces the server.
            self._updated = False
            self._api("POST", "/health", {})
        if not self._ready:
            self._api("PUT", "/metadata/annotation", {"key": "key", "value": self._session.public_key.hex()})
            self._api("POST", "/ready", {})
            self._ready = True
        described = self._api("GET", "/gameserver") or {}
        metadata, state = described.get("object_meta") or {}, (described.get("status") or {}).get("state", "")
        self.labels, self.annotations = metadata.get("labels") or {}, metadata.get("annotations") or {}
        if state != self.state:
            log.info("Agones: %s", state)
        self.state = state
        if state == "Ready" and self._in_use:  # Players came by themselves, and a Ready server may be scaled away.
            self._api("POST", "/allocate", {})

    def on_close(self) -> None:
        self._closing.set()
        # Not a daemon, so the program waits for it on exit. Meanwhile the server says its goodbyes.
        threading.Thread(target=self._shut_down, name="tickwire-agones-shutdown").start()

    def _shut_down(self) -> None:
        if self._thread.is_alive():
            self._thread.join()
        try:
            self._api("POST", "/shutdown", {})
        except ApiError as error:
            log.warning("%s", error)

    def stats(self) -> dict[str, Any]:
        return {"state": self.state}


@dataclass(frozen=True, kw_only=True)
class Agones(Service[AgonesServer, ClientHalf]):
    """A local service, beside a `Lifecycle`. Once allocated, the server shuts down after `idle_s` empty.

    It speaks to the sidecar's REST API, on the port in `AGONES_SDK_HTTP_PORT`:

    - Once the map has loaded, it puts the public key in the annotation `agones.dev/sdk-key` and calls `/ready`. It
      retries until the sidecar is up.
    - Each second it calls `/health`, but only if the server's loop has run since the last call.
    - If a player joins or reserves while it is Ready, it calls `/allocate`, so that it is not scaled away. Until it is
      allocated, it waits for ever.
    - It drains on SIGTERM, or in the state Shutdown or Unhealthy, and calls `/shutdown` when it closes.

    `game.service(Agones)` has the server's `state`, `labels` and `annotations`, up to a second old.

    The image and the manifest in `deploy/` have not been run. A test checks only that they agree with each other and
    with the settings.
    """

    port: int | None = None
    """The sidecar's, on this machine. By default the one that Agones puts in the environment."""
    period_s: float = 1.0
    idle_s: float = 60.0

    name = "agones"
    is_shared = True

    def server(self, session: ServerSession) -> AgonesServer:
        port = str(self.port or os.environ.get(PORT_VARIABLE, ""))
        if not port.isdecimal():
            raise ConfigError(f"{PORT_VARIABLE} does not give the sidecar's port; is this an Agones GameServer?")
        return AgonesServer(session, Api("Agones", f"http://localhost:{port}", TIMEOUT_S), self.period_s, self.idle_s)
