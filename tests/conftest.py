import faulthandler
import logging
import os
import re
import signal
import sys
from pathlib import Path

import pytest

DATA = Path(os.environ.get("TICKWIRE_DATA", Path(__file__).parents[2] / "shared" / "data"))
MISSING_LIBRARY = re.compile(r"needs the (Opus|PortAudio) library[^'\n]*")
_STDERR, _TIMEOUT_S = pytest.StashKey[int](), pytest.StashKey[float]()


def pytest_configure(config):
    # A shell's background job ignores SIGINT, and so would the programs that tests start and then interrupt.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    config.stash[_STDERR] = os.dup(sys.__stderr__.fileno())


def _set_last_resort(item):
    """A timeout raises in the test, whose clean-up may hang too, as `with Popen(...)` does. Then the process ends."""
    if _TIMEOUT_S in item.stash:
        faulthandler.dump_traceback_later(item.stash[_TIMEOUT_S] + 5, exit=True, file=item.config.stash[_STDERR])


@pytest.hookimpl(tryfirst=True)
def pytest_timeout_set_timer(item, settings):
    item.stash[_TIMEOUT_S] = settings.timeout
    _set_last_resort(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    _set_last_resort(item)  # A failure has stopped every timer.
    try:
        return (yield)
    finally:
        faulthandler.cancel_dump_traceback_later()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Outside CI, a test that meets a missing system library is skipped. Voice is a part of many."""
    report = yield
    missing = report.failed and call.excinfo and MISSING_LIBRARY.search(str(call.excinfo.value))
    if missing and not os.environ.get("CI"):
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1], missing[0])
    return report


@pytest.fixture(autouse=True)
def _own_logging():
    """A test that runs a command in this process sets up the log, which the next must not inherit."""
    root = logging.getLogger()
    level, handlers = root.level, list(root.handlers)
    yield
    root.setLevel(level)
    for handler in [each for each in root.handlers if type(each) is logging.StreamHandler and each not in handlers]:
        root.removeHandler(handler)


@pytest.fixture
def data():
    """The folder of third-party traces and vectors, which are not ours to distribute."""
    if not DATA.is_dir():
        pytest.skip("set TICKWIRE_DATA to a folder with the traces and vectors that docs/contributing.md lists")
    return DATA


def pytest_collection_modifyitems(config, items):
    """A test of another system is not skipped, since nothing is missing."""
    other = "unix" if os.name == "nt" else "windows"
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(other)])
    items[:] = [item for item in items if not item.get_closest_marker(other)]
