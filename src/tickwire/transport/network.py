"""A description of a bad network."""

from __future__ import annotations

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from tickwire.errors import ConfigError
from tickwire.transport.traces import CapacityTrace, DelayTrace, read_trace

_PROFILES: dict[str, dict[str, Any]] = {
    "perfect": {},
    "lan": {"latency_ms": 1, "jitter_ms": 0.5},
    "broadband": {"latency_ms": 15, "jitter_ms": 2, "loss": 0.001, "bandwidth_kbps": 20_000},
    "wifi": {"latency_ms": 20, "jitter_ms": 10, "loss": 0.01, "burst": 2, "bandwidth_kbps": 20_000},
    "5g": {"latency_ms": 12, "jitter_ms": 5, "loss": 0.002, "bandwidth_kbps": 50_000},
    "4g": {"latency_ms": 35, "jitter_ms": 15, "loss": 0.01, "bandwidth_kbps": 8_000},
    "3g": {"latency_ms": 100, "jitter_ms": 30, "loss": 0.02, "bandwidth_kbps": 750},
    "satellite": {"latency_ms": 300, "jitter_ms": 20, "loss": 0.01, "bandwidth_kbps": 5_000},
    "bad": {"latency_ms": 75, "jitter_ms": 20, "loss": 0.05, "duplicate": 0.01, "reorder": 0.02},
    "awful": {"latency_ms": 150, "jitter_ms": 50, "loss": 0.2, "burst": 3, "duplicate": 0.05, "reorder": 0.1},
}


@dataclass(frozen=True)
class Network:
    """What happens to datagrams, in each direction. Times are one-way, and shares are from 0 to 1."""

    latency_ms: float = 0.0
    jitter_ms: float = 0.0
    """Each delay is up to this much more or less than `latency_ms`. Jitter alone keeps datagrams in order."""
    loss: float = 0.0
    duplicate: float = 0.0
    """The share of datagrams that arrive twice."""
    reorder: float = 0.0
    """The share of datagrams that are held for up to `reorder_ms`, so that later ones pass them."""
    bandwidth_kbps: float | None = None
    """The link's capacity. None is unlimited."""
    burst: float = 1.0
    """The mean length of a run of lost datagrams. At 1, each is lost or not by itself."""
    reorder_ms: float = 80.0
    queue_bytes: int = 256_000
    """What waits for a link with limited capacity. More is dropped."""
    mtu_bytes: int | None = None
    """Larger datagrams vanish."""
    down_trace: CapacityTrace | DelayTrace | None = None
    up_trace: CapacityTrace | DelayTrace | None = None
    tcp_mode: Literal["late", "discard", "blocked"] = "late"
    """A lost frame of the bulk channel is `late`: it is tried again every `retransmit_ms`, and holds up those behind
    it. With `discard` it never arrives. `blocked` lets no TCP through, as some firewalls do."""
    tcp_loss: float | None = None
    """The share of those frames that are lost, if it is not `loss`."""
    retransmit_ms: float = 200.0

    def __post_init__(self) -> None:
        if self.tcp_mode not in ("late", "discard", "blocked"):
            raise ConfigError(f"Network.tcp_mode must be late, discard or blocked, not {self.tcp_mode!r}")
        for field in dataclasses.fields(self):
            name, value = field.name, getattr(self, field.name)
            if name.endswith(("_trace", "_mode")) or (value is None and field.default is None):
                continue
            if name in ("loss", "duplicate", "reorder", "tcp_loss"):
                low, high, wanted = 0.0, 1.0, "a share from 0 to 1 (5% is 0.05)"
            elif name.endswith("_ms"):
                low, high, wanted = 0.0, 1e9, "0 or more milliseconds"
            else:
                low, high, wanted = 1.0, 1e15, "1 or more"
            if not isinstance(value, (int, float)) or not low <= value <= high:
                raise ConfigError(f"Network.{name} must be {wanted}, not {value!r}")

    def replace(self, **changes: Any) -> Network:
        return dataclasses.replace(self, **changes)

    @classmethod
    def named(cls, name: str) -> Network:
        """A typical link: perfect, lan, broadband, wifi, 5g, 4g, 3g, satellite, bad or awful."""
        if name.lower() not in _PROFILES:
            raise ConfigError(f"no network is named {name!r}; the names are {', '.join(_PROFILES)}")
        return cls(**_PROFILES[name.lower()])

    @classmethod
    def from_trace(cls, path: str | os.PathLike[str], up: str | os.PathLike[str] | None = None, **more: Any) -> Network:
        """Replay a Mahimahi capacity trace, or a table of round-trip times, from when the network is first used.

        The uplink follows `up`; without that, the `.up` file beside a `.down` file, or else the same trace.

        A trace repeats when it ends. In Mahimahi's format, each line is a whole millisecond at which 1,500 bytes may
        cross.

        A table's header names a `time` (or `timestamp`) and a `delay` (or `rtt`, `ping` or `latency`). Both titles need
        a unit, as in `time(s)` or `rtt_ms`: `s`, `ms`, `us` or `ns`, short or spelt out. Times in ISO 8601 need none.
        Other columns are ignored. A row with an empty delay, as for a lost ping, is left out; to lose datagrams, add
        `loss=0.05`. The output of `ping` is not a trace, so make it such a table first.

        Commas, semicolons, tabs or spaces may separate the cells, and `#` starts a comment. A file that could be read
        in two ways, such as one with `1,250` among decimal points, raises `ConfigError` with the line and the cause.
        """
        sibling = Path(path).with_suffix(".up") if Path(path).suffix == ".down" else None
        if up is None and sibling and sibling.exists():
            up = sibling
        down_trace = read_trace(path)
        return cls(down_trace=down_trace, up_trace=down_trace if up is None else read_trace(up), **more)

    @classmethod
    def parse(cls, text: str) -> Network:
        """A name, the path of a trace, or figures such as `latency_ms=50,loss=0.05`, which may follow either."""
        start, parts = split_description(text)
        if start.lower() not in _PROFILES and (os.path.exists(start) or Path(start).suffix):
            network = cls.from_trace(start)
        else:
            network = cls.named(start) if start or not parts else cls()
        names = [field.name for field in dataclasses.fields(cls) if not field.name.endswith("_trace")]
        figures: dict[str, Any] = {}
        for part in parts:
            name, _, value = (word.strip() for word in part.partition("="))
            if name not in names:
                raise ConfigError(f"a network has no {name!r}; it has {', '.join(names)}, after any name or trace")
            try:
                figures[name] = value if name == "tcp_mode" else float(value)
            except ValueError:
                raise ConfigError(f"Network.{name} must be a number, not {value!r}") from None
        return network.replace(**figures)


def split_description(text: str, folder: str | os.PathLike[str] = "") -> tuple[str, list[str]]:
    """The name or path that it starts with, if any, and the figures. A file's own name may hold commas and `=`."""
    parts = text.split(",")
    files = [count for count in range(len(parts) + 1) if os.path.isfile(Path(folder, ",".join(parts[:count])))]
    count = max(files, default=next((at for at, part in enumerate(parts) if "=" in part), len(parts)))
    return ",".join(parts[:count]), parts[count:]
