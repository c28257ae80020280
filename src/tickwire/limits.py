"""Every bound on what a peer may send or hold."""

from dataclasses import dataclass, fields

from tickwire.errors import ConfigError

KIB = 1024
MIB = 1024 * KIB
LARGEST = 2**53
"""What a browser's numbers hold exactly. Sums of such limits still fit the kernels' integers."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Over a limit, the sender gets a `LimitError`; a peer that breaks one is closed with a reason.

    The server's limits are the ones that count: it hands them to each client at login.

    A value is measured before it is copied. An *address* below is an IP address, or an IPv6 /64.
    """

    datagram_bytes: int = 1200
    """The largest datagram, with all of tickwire's overhead. It may be from 400 to 16,000."""
    unreliable_bytes: int = 64 * KIB
    """An unreliable message, which arrives whole or not at all."""
    reliable_to_client_bytes: int = 512 * MIB
    reliable_to_server_bytes: int = 16 * MIB
    unacknowledged_bytes: int = 8 * MIB
    """Small reliable messages that one connection has queued or in flight.

    A client that falls this far behind is closed with `Cause.TOO_SLOW`.
    """
    transfers_bytes: int = 1024 * MIB
    """All the half-received large messages on a server. Senders are held back while it is full."""
    before_login_bytes: int = 4 * KIB
    """One message from a connection that holds no seat, and so a login's name, token and options together."""
    string_bytes: int = 64 * KIB
    """A `str` or `bytes` field of an actor."""
    collection_items: int = 65_535
    """A collection field of an actor.

    A call, message or command to the server holds at most eight times as many values in all, where a `bytes` is one.
    """
    nesting: int = 32
    """The depth of a declared type, which is checked when the server starts.

    It also bounds a value of a struct that holds itself, for which at most 64 counts.
    """
    calls_per_s: int = 2000
    """Calls and messages from one client. It may save up five seconds' worth for a burst.

    With inputs, clock requests and all else, it may send twice this, plus 16 a tick and 500 a second.
    """
    values_per_s: int = 100_000
    """The numbers, strings and collections that the server decodes for one client. Beyond it, reliable messages wait
    and unreliable ones are dropped.

    Each message also costs a little for itself, and 512 bytes of a `bytes` count as one value. A client may save up a
    quarter of a second's worth. A connection without a seat pays ten times as much.

    A client that has used up its allowance is not closed, since it may be honest. Its reliable messages wait in order,
    and with 4 MiB waiting the server takes no more until there is room. Its dropped messages are counted as
    `over_budget` in `stats.drops`. Each unreliable channel has an allowance of its own, so a large upload costs a
    player no inputs.

    A message is decoded in one go. After the largest that `collection_items` allows, its sender waits for five seconds.
    """
    net_speed_bytes_s: int = 4 * MIB
    """The most state that a client may ask for."""
    pending_connections: int = 256
    """Connections that hold no seat. When there are this many, no one address can keep the others out.

    A newcomer then takes the place of one, which is closed with `Cause.FULL`, or it waits and tries again by itself.
    Each address is sure of a sixteenth of the places. A newcomer whose address holds less than that takes a place from
    an address that holds more. If there is none, it takes the oldest place, once that is three seconds old. A newcomer
    whose address holds its share already can take only a place of that address.

    One update answers 64 handshakes. Up to 1,024 more wait for the next updates, and any others try again by
    themselves.
    """
    login_s: float = 30.0
    """How long a connection may go without a seat."""
    loading_s: float = 300.0
    """How long a client may take to load a map."""
    timeout_s: float = 10.0
    """Silence after which the link counts as down."""
    resume_s: float = 30.0
    """How long a seat is then held for a resume; 0 frees it at once."""
    reload_s: float = 5.0
    """How long it is held for a page that was closed or reloaded, and at most `resume_s`."""
    matches: int = 2048
    """The matches that a `MatchServer` holds at once."""
    matches_per_address: int = 256
    """Of those, the ones that were started for the clients of one address."""
    new_matches_per_min: int = 300
    """For one address."""
    wrong_codes_per_min: int = 20
    """For one address. Beyond it, even a right code is refused."""
    queued_clients: int = 4096
    """Those who wait for their party, or for the game to group them.

    Once half of it is in use, one address gets a sixteenth.
    """

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            kinds = (int, float) if field.type is float else (int,)
            if type(value) not in kinds or not (value > 0 or (value == 0 and field.name in ("resume_s", "reload_s"))):
                noun = "number" if field.type is float else "whole number"
                raise ConfigError(f"Limits.{field.name} must be a positive {noun}, not {value!r}")
            if type(value) is int and value > LARGEST:
                raise ConfigError(f"Limits.{field.name} must be at most 2**53, not {value}")
        if not 400 <= self.datagram_bytes <= 16_000:
            raise ConfigError(f"Limits.datagram_bytes must be between 400 and 16000, not {self.datagram_bytes}")
