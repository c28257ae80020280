"""Running a game for real: config, join tokens, draining, load tests and fleets.

tickwire logs through `logging`, under the name `tickwire`. It escapes control characters, so a player's text cannot
forge a line. `tickwire.logs.configure("info")` logs to stderr, and escapes what every logger writes. With handlers of
your own, get your loggers from `tickwire.logs.get_logger(name)`.
"""

from tickwire.hosting.agones import Agones
from tickwire.hosting.api import ApiError
from tickwire.hosting.config import Config
from tickwire.hosting.fleets.fleet import Allocation, Fleet
from tickwire.hosting.fleets.launcher import FleetError
from tickwire.hosting.fleets.local import LocalProcesses
from tickwire.hosting.fleets.nomad import Nomad
from tickwire.hosting.fleets.scheduler import Scheduler, State
from tickwire.hosting.fleets.survey import Match
from tickwire.hosting.histogram import Percentiles
from tickwire.hosting.lifecycle import Lifecycle
from tickwire.hosting.load.bot import Bot, RandomBot
from tickwire.hosting.load.plan import LoadTest
from tickwire.hosting.load.report import Report
from tickwire.hosting.load.runner import run_load_test
from tickwire.hosting.serving import host, run
from tickwire.hosting.tokens import Claims, JoinTokens
from tickwire.hosting.workload import Workload

__all__ = [
    "Agones",
    "Allocation",
    "ApiError",
    "Bot",
    "Claims",
    "Config",
    "Fleet",
    "FleetError",
    "JoinTokens",
    "Lifecycle",
    "LoadTest",
    "LocalProcesses",
    "Match",
    "Nomad",
    "Percentiles",
    "RandomBot",
    "Report",
    "Scheduler",
    "State",
    "Workload",
    "host",
    "run",
    "run_load_test",
]
