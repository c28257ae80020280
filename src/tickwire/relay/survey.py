"""What the way to a relay, and to a host beyond it, is like. It logs in nowhere, so it learns nobody's address."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tickwire.errors import Refused
from tickwire.protocol import Agreement
from tickwire.relay import wire
from tickwire.relay.address import dial_code
from tickwire.relay.guest import GuestTransport
from tickwire.relay.wire import Behind
from tickwire.transport import Platform, SystemPlatform, Url, waiting

_WORDS = {
    Behind.UNKNOWN: "is not known yet",
    Behind.KEEPS_PORTS: "keeps ports",
    Behind.CHANGES_PORTS: "changes ports, and may be symmetric",
    Behind.NO_UDP: "lets no UDP reach the relay",
    Behind.HIDDEN: "does not matter, since direct paths are turned off",
}


@dataclass(frozen=True)
class Findings:
    relay: str
    relay_ping_ms: float
    router: Behind
    has_ipv6: bool
    host_router: Behind | None
    """None if no host was asked for."""

    @property
    def outlook(self) -> str:
        """For a player who logs in."""
        routers = [self.router, self.host_router]
        if Behind.HIDDEN in routers:
            return "relayed"
        if Behind.NO_UDP in routers:
            return "relayed, unless both are in one home"
        if routers.count(Behind.CHANGES_PORTS) == 2:
            return "probably relayed, unless both have IPv6 or are in one home"
        return "relayed until the login, then " + (
            "probably direct" if set(routers) - {Behind.KEEPS_PORTS} else "direct"
        )

    def rows(self) -> list[tuple[str, object]]:
        carrier = "WebSocket" if self.router is Behind.NO_UDP else "UDP"
        rows: list[tuple[str, object]] = [
            ("relay", f"{self.relay}, {self.relay_ping_ms:.1f} ms" + f" by {carrier}" * (self.router != Behind.HIDDEN)),
            ("here", f"the router {_WORDS[self.router]}; {'there is' if self.has_ipv6 else 'no'} IPv6"),
        ]
        if self.host_router is not None:
            rows += [("host", f"the router {_WORDS[self.host_router]}"), ("path", self.outlook)]
        return rows

    def figures(self) -> dict[str, object]:
        own = {"relay_ping_ms": self.relay_ping_ms, "router": self.router.name.lower(), "ipv6": self.has_ipv6}
        if self.host_router is None:
            return own
        return own | {"host_router": self.host_router.name.lower(), "path": self.outlook}


class Surveyor(GuestTransport):
    """With no code in its URL, it asks only the relay."""

    def __init__(self, url: Url, platform: Platform) -> None:
        super().__init__(url, platform)
        self.findings: Findings | None = None
        self._asked_at = math.inf

    def request(self, agreement: Agreement) -> wire.Message:
        self._asked_at = min(self._asked_at, self.now)
        return super().request(agreement) if self.relay.code else wire.Look()

    def on_message(self, message: wire.Message, now: float) -> None:
        super().on_message(message, now)
        ping_s, self._asked_at = now - self._asked_at, math.inf
        if isinstance(message, wire.Sight):
            self.note_seen(wire.Seen(message.place, bytes(8)))
        # A new host tells of its router a moment after it has its code.
        is_complete = isinstance(message, wire.Joined) and message.host_router is not Behind.UNKNOWN
        if (is_complete or isinstance(message, wire.Sight)) and self.findings is None:
            has_ipv6 = any(":" in host for host, _ in self.places(now))
            host_router = self.host_router if self.relay.code else None
            self.findings = Findings(self.relay.name, max(ping_s, 0.0) * 1000, self.router, has_ipv6, host_router)


def survey(url: str, code: str | None, timeout_s: float) -> Findings:
    """It blocks. Raises `Refused` with words for a player."""
    platform = SystemPlatform()
    surveyor = Surveyor(Url.parse(url if code is None else dial_code(url, code)[0]), platform)
    give_up_at = platform.clock() + timeout_s
    try:
        while surveyor.findings is None:
            if surveyor.final_refusal is not None or platform.clock() > give_up_at:
                raise Refused(surveyor.final_refusal or surveyor.why_silent)
            waiting.wait([surveyor], 0.005)
            surveyor.receive(platform.clock())
        return surveyor.findings
    finally:
        surveyor.close()
        platform.close()
