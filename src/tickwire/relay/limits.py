"""Every bound on what a stranger may have of a relay."""

from dataclasses import dataclass, fields

from tickwire.errors import ConfigError


@dataclass(frozen=True, kw_only=True)
class RelayLimits:
    """An address is an IPv4 address, or an IPv6 /64.

    A school or a mobile carrier puts many players behind one address.
    """

    links: int = 20_000
    """All hosts and guests together."""
    hosts_per_address: int = 32
    guests_per_address: int = 128
    guests_per_host: int = 256
    bytes_per_s: int = 2_000_000
    """What one address may have forwarded. It may save up one second's worth, and the rest is dropped."""
    handshakes_per_min: int = 600
    """For one address."""
    wrong_codes_per_min: int = 20
    """For one address, and ten times as many for its /24 or /48. Beyond it, even a right code is refused."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if type(value := getattr(self, field.name)) is not int or value <= 0:
                raise ConfigError(f"the relay's limit {field.name} must be a positive whole number, not {value!r}")
