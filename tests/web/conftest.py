import contextlib
import functools
from pathlib import Path

import pytest

from tests.web.browsers import Background, Nginx, browser_called
from tests.web.kit import Bench


@pytest.fixture
def bench():
    with Bench() as bench:
        yield bench


@pytest.fixture(scope="module")
def browser_named():
    """For one module only, because Playwright keeps an event loop running on the tests' thread."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda name: stack.enter_context(browser_called(name)))


@pytest.fixture
def browser_name():
    return "chromium"


@pytest.fixture
def browser(browser_named, browser_name):
    return browser_named(browser_name)


@pytest.fixture
def page(browser):
    with browser.open_tab() as page:
        yield page


@pytest.fixture
def background():
    with Background() as background:
        yield background


@pytest.fixture
def site(tmp_path):
    """A folder to serve, with an empty page."""
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text("<!doctype html><link rel=icon href=data:,>")
    (site / "plain.mjs").write_bytes(Path(__file__).with_name("plain.mjs").read_bytes())
    return site


@pytest.fixture
def nginx(tmp_path):
    with Nginx(tmp_path) as nginx:
        yield nginx
