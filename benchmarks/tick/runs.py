"""Starts each side in a process of its own, and pairs the runs."""

import dataclasses
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from benchmarks.tick import workload
from benchmarks.tick.workload import Case
from tickwire.transport.web.certificates import Certificates

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Match:
    title: str
    case: Case
    target: float | None = None
    """How many times as fast as Colyseus."""
    by_actor: bool = False
    sockets: bool = False
    tls: bool = False
    """Whether Colyseus encrypts. tickwire always does."""


def _output(*command: str, **environment: str) -> Any:
    return json.loads(subprocess.check_output(command, cwd=HERE.parents[1], env=os.environ | environment))


def python(module: str, *arguments: str, **environment: str) -> Any:
    return _output(sys.executable, "-m", f"benchmarks.tick.{module}", *arguments, **environment)


def order_for(match: Match) -> str:
    return json.dumps({"case": dataclasses.asdict(match.case), "sockets": match.sockets, "by_actor": match.by_actor})


def _throwaway_pem() -> str:
    made = Certificates({}, lifetime_days=7).current
    key = made.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return (key + made.chain[0].public_bytes(Encoding.PEM)).decode()


def colyseus(match: Match, trace: Path) -> Any:
    case = match.case
    settings = {
        "clients": case.clients,
        "width": case.width_cm,
        "radius": workload.VIEW_CM,
        "seesAll": case.everyone_sees_all,
        "sockets": case.everyone_sees_all,
        "pem": _throwaway_pem() if match.tls else None,
        "warmUp": workload.WARM_UP_TICKS,
    }
    return _output("node", str(HERE / "colyseus" / "run.mjs"), str(trace), json.dumps(settings))


def play(match: Match, pairs: int) -> dict[str, Any]:
    """Medians over the pairs. A ratio is the median of each pair's own."""
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "trace")
        workload.save(match.case, trace)
        runs = [(python("ours", order_for(match)), colyseus(match, trace)) for _ in range(pairs)]
    ours, theirs = (
        {key: statistics.median(run[side][key] for run in runs) for key in runs[0][side]} for side in (0, 1)
    )
    ratios = sorted(peer["tick_ms"] / own["tick_ms"] for own, peer in runs)
    for side in (ours, theirs):
        side["bytes_per_change"] = side["payload_bytes"] / theirs["changes"]
    applying = None if match.sockets else statistics.median(peer["apply_ms"] / own["apply_ms"] for own, peer in runs)
    return {
        "title": match.title,
        "target": match.target,
        "ratio": statistics.median(ratios),
        "ratios": ratios,
        "apply_ratio": applying,
        "tickwire": ours,
        "colyseus": theirs,
    }
