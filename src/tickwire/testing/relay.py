"""A `Simulation`'s relay."""

from __future__ import annotations

from typing import Any

from tickwire.errors import UsageError
from tickwire.relay import Relay, RelayLimits
from tickwire.transport import Hub, MemoryPlatform


class SimulatedRelay:
    """The real relay, on a public machine of the simulated internet."""

    def __init__(self, hub: Hub, limits: RelayLimits | None) -> None:
        self._platform, self._limits = MemoryPlatform(hub), limits
        self._key = self._platform.entropy(32)
        hub.internet.relay_ip = self._platform.machine.ip
        self._relay = self._new_relay()
        self.url = self._relay.url

    def _new_relay(self) -> Relay:
        url = f"udp://{self._platform.machine.ip}:7770"
        return Relay(url, key=self._key, limits=self._limits, platform=self._platform)

    @property
    def stats(self) -> dict[str, Any]:
        """As `Relay.stats`, since its last start."""
        return self._relay.stats

    def stop(self) -> None:
        """Kill it. It forgets everything but its key."""
        self._relay.close()

    def start(self) -> None:
        """Start it again after `stop`."""
        if not self._relay.closed:
            raise UsageError("the relay is running; stop it first")
        self._relay = self._new_relay()

    def update(self) -> None:
        self._relay.update()
