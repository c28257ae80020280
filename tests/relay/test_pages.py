"""What a relay answers a page. The JavaScript client's side is in tests/web/test_browser.py."""

import json

import pytest

import tickwire as tw
from tests.relay.game import Echoing
from tests.web.kit import Bench
from tickwire.relay import Relay, RelayLimits
from tickwire.transport import SystemPlatform, Url


@pytest.fixture
def bench():
    with Bench() as bench:
        platform, limits = SystemPlatform(lambda: bench.now), RelayLimits(wrong_codes_per_min=3)
        relay = bench.enter_context(Relay("udp://127.0.0.1:0", "ws://127.0.0.1:0", limits=limits, platform=platform))
        bench.relays.append(relay)
        bench.serve(relay.url, game=Echoing)
        bench.until(lambda: bench.server.code and bench.now > 3.5, step_s=0.01)
        yield bench


def ask(bench, code, version=1):
    url = Url.parse(dict(Url.parse(bench.relays[0].url).settings)["ws"])
    page = SystemPlatform().machine.open(url, is_server=False)
    bench.callback(page.close)
    page.send([bytes([18]) + json.dumps({"version": version, "code": code}).encode()], page.remote, bench.now)
    arrived = []
    bench.until(lambda: arrived.extend(page.receive(bench.now)) or arrived, step_s=0)
    return json.loads(arrived[0][0][1:])


def test_a_page_that_waits_for_its_host_spends_one_guess(bench):
    for _ in range(10):
        assert ask(bench, "XXXXXXXX") == {"cause": tw.Cause.NO_MATCH, "text": "no game has that code", "again": False}
    assert ask(bench, bench.server.code)["text"] == ""


def test_a_page_cannot_guess_codes_and_a_refused_guess_is_not_remembered(bench):
    for code in "XXXXXXX3", "XXXXXXX4", "XXXXXXX6":
        ask(bench, code)
    for _ in range(2):
        assert ask(bench, bench.server.code)["cause"] == tw.Cause.LIMIT


def test_a_page_of_another_version_is_told_so(bench):
    assert ask(bench, bench.server.code, version=2)["cause"] == tw.Cause.VERSION
