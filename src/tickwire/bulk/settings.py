"""The figures of the bulk channel."""

from dataclasses import dataclass, fields

from tickwire.errors import ConfigError
from tickwire.limits import KIB, MIB

_RANGES = {
    "port_offset": (0, 65_535),
    "port_tries": (0, 65_535),
    "kept_blocks": (0, 256),
    "level": (0, 9),
    "chunk_bytes": (4 * KIB, MIB),
}


@dataclass(frozen=True, kw_only=True)
class BulkSettings:
    """The largest payloads are `Limits.reliable_to_client_bytes` and `Limits.reliable_to_server_bytes`."""

    port_offset: int = 100
    port_tries: int = 10
    """The server tries this many ports, from the game's port plus `port_offset`, and then any free one."""
    backlog: int = 8
    buffer_bytes: int = MIB
    """Of each socket, each way. The system may grant less."""
    pending_sockets: int = 16
    """How many may await authentication. More are closed at once."""
    authenticate_s: float = 10.0
    """How long each of those may wait."""
    connect_s: float = 5.0
    """How long a client has to connect and authenticate, and how long a payload waits for that."""
    redial_s: float = 1.0
    """The client's pause between attempts to connect."""
    heartbeat_s: float = 15.0
    """The time between heartbeats on a socket. It must be the same on both sides."""
    dead_s: float = 60.0
    """Silence after which a socket is closed."""
    retry_s: float = 5.0
    """After this long without progress, what is missing of a payload takes the main link. A block waits longer."""
    expire_s: float = 30.0
    """After this long without progress, outages aside, a snapshot or a half-received payload is dropped, and a client
    that is owed a block is closed."""
    relay_bytes_s: int = MIB
    """What is passed on of one client's uploads. It may save up for one of the largest, and more are refused."""
    kept_blocks: int = 16
    kept_bytes: int = 64 * MIB
    """The last blocks are kept for clients that authenticate later, up to both of these. The server's own and those
    of uploads are counted apart, and share the bytes. Snapshots are kept up to `kept_bytes` of their own.

    Newer payloads pass the kept blocks. Blocks that come of uploads, whether relayed or broadcast by an upload's
    handler, get only the bytes that the server's blocks leave, so they never push one of those out. When there is no
    room, the oldest block of the player or topic that has most goes, and the server logs a warning, once for each
    topic. It also warns if a player comes back to a snapshot that did not fit.
    """
    level: int = 1
    """Of zlib: 0 stores, 1 is the fastest, 9 the smallest."""
    chunk_bytes: int = 64 * KIB
    """The size that is compressed, sent and confirmed as one. It must be the same on both sides."""
    slice_bytes: int = MIB
    """The most that one job compresses, and about the most that one update sends or inflates."""

    def __post_init__(self) -> None:
        for field in fields(BulkSettings):
            name, value = field.name, getattr(self, field.name)
            low, high = _RANGES.get(name, (1, 2**31 - 1))
            if field.type is float:
                if type(value) not in (int, float) or not value > 0:
                    raise ConfigError(f"Bulk.{name} must be a positive number, not {value!r}")
            elif type(value) is not int or not low <= value <= high:
                raise ConfigError(f"Bulk.{name} must be a whole number from {low} to {high}, not {value!r}")
        if self.chunk_bytes > self.slice_bytes:
            raise ConfigError(f"Bulk.chunk_bytes must not be above slice_bytes={self.slice_bytes}")
        if self.heartbeat_s >= self.dead_s:
            raise ConfigError(f"Bulk.heartbeat_s must be below dead_s={self.dead_s:g}, or idle sockets would be closed")
