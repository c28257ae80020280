"""Running a game for real: config, join tokens, draining, load tests and fleets."""

from tickwire.hosting.agones import Agones
from tickwire.hosting.api import ApiError
from tickwire.hosting.config import Config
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
    "ApiError",
    "Bot",
    "Claims",
    "Config",
    "JoinTokens",
    "Lifecycle",
    "LoadTest",
    "Percentiles",
    "RandomBot",
    "Report",
    "Workload",
    "host",
    "run",
    "run_load_test",
]
