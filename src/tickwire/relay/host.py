"""A server's transports to the guests that come by its code."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tickwire import codes
from tickwire.errors import ConfigError
from tickwire.logs import get_logger
from tickwire.protocol import Agreement, KeyPair, Reason
from tickwire.relay import wire
from tickwire.relay.address import Relayed
from tickwire.relay.end import TIDY_S, RelayEnd
from tickwire.relay.paths import Paths
from tickwire.transport import Address, Platform, Transport, Url

KEEP_ALIVE_S = 2.0
MAX_GUESTS = 4096
IDLE_S = 10.0
"""Then a guest is forgotten. A connection sends more often, and one that resumes knocks again."""
_log = get_logger("tickwire.relay")


class HostTransport(RelayEnd):
    is_host = True

    def __init__(self, url: Url, platform: Platform, key: KeyPair, game: str) -> None:
        super().__init__(url, platform, KEEP_ALIVE_S)
        if self.relay.code:
            raise ConfigError("a host cannot choose its code; give it the relay's URL as `tickwire relay` prints it")
        self._key, self._game = key, game
        self._run, self._slot = platform.entropy(8), 0
        self._proved: tuple[Agreement, bytes] | None = None
        self.code: str | None = None
        self._told_code: str | None = None
        self.on_code: Callable[[], None] = lambda: None
        self.url = str(self.relay.for_guests(""))
        self.pages = PageTransport(self)
        self._logged: Reason | None = None

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        if self._told_code != self.code:  # An update late, so that the server's URLs have it too.
            self._told_code = self.code
            self.on_code()
        return super().receive(now)

    def request(self, agreement: Agreement) -> wire.Message:
        game, permit, proof = self._game[:128], self.relay.permit[:128], self._proof(agreement)
        return wire.Host(game, permit, self._key.public, proof, self._run, self._slot, self.router)

    def _proof(self, agreement: Agreement) -> bytes:
        if self._proved is None or self._proved[0] is not agreement:
            self._proved = agreement, wire.proof_of(self._key.agree(agreement.server_key or b""), agreement)
        return self._proved[1]

    def on_message(self, message: wire.Message, now: float) -> None:
        match message:
            case wire.Refusal():
                self.refusal = message.reason
            case wire.Hosting(code=code) if len(code) == codes.LENGTH and set(code) <= set(codes.ALPHABET):
                self.code, self._slot = code, message.slot
                self.url = self.pages.url = str(self.relay.for_guests(code))
                self.note_seen(message.seen)
            case wire.Knock():
                self._on_knock(message, now)
            case wire.PageData():
                self.pages.arrived.append((message.data, _address_of(message.guest, message.mark)))

    def _on_knock(self, knock: wire.Knock, now: float) -> None:
        if knock.first and knock.guest not in self.peers and len(self.peers) < MAX_GUESTS:
            self.peers[knock.guest] = Paths(self, knock.guest, _address_of(knock.guest, knock.mark))
        if knock.guest in self.peers:
            self.peers[knock.guest].mark = knock.mark
        if knock.first:
            self.on_forwarded(knock.guest, knock.first, now)

    def paths_to(self, address: Address) -> Paths | None:
        return self.peers.get(address.guest) if isinstance(address, Relayed) else None

    def tidy(self, now: float) -> None:
        for paths in list(self.peers.values()):
            paths.idle_s += TIDY_S  # Not by the clock, or a host that was frozen would forget everyone.
            if paths.idle_s > IDLE_S:
                del self.peers[paths.guest_id]
                for route in list(paths.routes.values()):
                    paths.remove(route)
        super().tidy(now)
        if (trouble := self.trouble) != self._logged:
            self._logged = trouble
            if trouble is not None:
                _log.warning("nobody can join by a code: %s", trouble)


class PageTransport(Transport):
    """Pages have TLS as far as the relay, and the host's own link from there. That link may lose datagrams."""

    encrypted = True
    max_payload_bytes = wire.MAX_PAGE_BYTES

    def __init__(self, host: HostTransport) -> None:
        self._host, self.url = host, host.url
        self.arrived: list[tuple[bytes, Address]] = []

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        arrived, self.arrived = self.arrived, []
        return arrived

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        assert isinstance(address, Relayed)
        for datagram in datagrams:
            self._host.link.tell(wire.PageData(address.guest, bytes(8), datagram), now)

    def path_to(self, address: Address) -> str:
        return "relayed"

    def close(self) -> None:
        pass


def _address_of(guest_id: bytes, mark: bytes) -> Relayed:
    return Relayed(f"relayed-{mark.hex()}", guest_id)
