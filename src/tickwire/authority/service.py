"""Client-hosted physics as a service."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tickwire.authority.client import HostingClient
from tickwire.authority.recorded import RecordedBodies
from tickwire.authority.server import HostingServer
from tickwire.authority.settings import Settings
from tickwire.authority.wire import ANSWERS, INPUTS, ORDERS, UPLOADS
from tickwire.errors import DeclarationError
from tickwire.physics import Physics
from tickwire.physics.service import body_classes
from tickwire.session import Blueprint, ClientSession, Event, ServerSession, Service


@dataclass(frozen=True, kw_only=True)
class HostedPhysics(Settings, Service[HostingServer, HostingClient]):
    """Clients simulate the bodies, and the server only checks and forwards. It trusts them: see the docs."""

    name = "authority"
    channels = (UPLOADS, ANSWERS, INPUTS, ORDERS)

    def describe(self) -> dict[str, Any]:
        return {name: float(getattr(self, name)) for name in ("quiet_s", "max_speed", "max_spin")}

    def check(self, blueprint: Blueprint) -> None:
        earlier = blueprint.services[: blueprint.services.index(self)]
        if not any(isinstance(service, Physics) for service in earlier):
            raise DeclarationError(f"{blueprint.name}: HostedPhysics needs Physics(...) before it in services=[...]")
        for cls in body_classes(blueprint):
            sync_range = cls.__spec__.settings.relevant_within
            if cls.__spec__.controls and sync_range and sync_range < self.warning_range:
                raise DeclarationError(
                    f"{cls.__name__} has relevant_within={sync_range}, below HostedPhysics' "
                    f"warning_range={self.warning_range}; a host could not have all that it should simulate"
                )

    def replay(self, world: Any, time_s: Callable[[], float]) -> Callable[[bool], list[Event]]:
        return RecordedBodies(world, time_s).follow

    def server(self, session: ServerSession) -> HostingServer:
        return HostingServer(self, session)

    def client(self, session: ClientSession) -> HostingClient:
        return HostingClient(self, session)
