import logging
import os
import re
from pathlib import Path

import pytest

DATA = Path(os.environ.get("TICKWIRE_DATA", Path(__file__).parents[2] / "shared" / "data"))
MISSING_LIBRARY = re.compile(r"needs the (Opus|PortAudio) library[^'\n]*")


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
