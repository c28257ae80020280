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
    """Clients simulate the bodies, and the server only checks and forwards. It trusts them: see the docs.

    It also takes the settings of `Clustering`. A vehicle's *sync range* is its `relevant_within`, and its *occupants*
    are its driver and `passengers`. The fit occupant with the best score who satisfies `reach` hosts a cluster. A body
    with no such occupant goes to the nearest fit player who has it. Spectators never host, and a stand-in's vehicle is
    hosted as an empty one is. A host loses a body that it no longer sees within 0.15 s.

    **Contacts.** On the server, two bodies are in each other's `touching`, or neither is. A contact ends as soon as
    `place` or an impulse parts them. A bump between two uploads is listed for one tick, when its upload arrives. An
    upload names up to 16 contacts.

    **Many bodies.** Uploads count against the host's `Limits.values_per_s`: 20 for each state, and 1 for each contact.
    A host keeps to half of the limit, which by default is about 2,400 states a second. Beyond that its bodies take
    turns, and those that somebody drives go first. A sleeping body sends nothing. For more, raise the limit on the
    server, where each state takes about 35 µs.

    **Saves and pauses.** A save holds each body as it was last uploaded, with the impulses that its host had yet to
    confirm. After a restore nobody hosts, until players are back and have shown that they are fit. In a pause the
    server ignores uploads, and no host is judged or replaced. Afterwards the same hosts go on.
    """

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
