"""The Python client in real browsers, from a site that `tickwire site` has built."""

import importlib
import json
import os
import runpy
import sys
import textwrap
from pathlib import Path

import pytest

import tickwire as tw
from tests.web.browsers import in_each_browser
from tickwire.cli import main
from tickwire.lockstep import Lockstep
from tickwire.relay import Relay
from tickwire.transport.web import page_url

FAIR = Path(__file__).with_name("fair")
EXAMPLE = Path(__file__).parents[2] / "examples" / "anywhere.py"


def built(client, out):
    if not (folder := os.environ.get("TICKWIRE_PYODIDE")) and not os.environ.get("CI"):
        pytest.skip("set TICKWIRE_PYODIDE to a folder with Pyodide and its wheels; see .ci/install")
    assert main(["site", str(client), "--out", str(out), "--pyodide", folder]) == 0
    return out


@pytest.fixture(scope="module")
def fair_site(tmp_path_factory):
    return built(FAIR / "visitor.py", tmp_path_factory.mktemp("site"))


@pytest.fixture
def rules(monkeypatch):
    monkeypatch.syspath_prepend(FAIR)
    yield importlib.import_module("rules")
    del sys.modules["rules"], sys.modules["fair"]


class Tab:
    def __init__(self, page, url=None):
        self.page = page
        page.goto(url) if url else page.reload()
        page.wait_for_function("globalThis.pyodide && !document.querySelector('progress')")
        assert page.evaluate("() => document.body.innerText") == ""
        self.run("""
            import visitor, sys
            import tickwire as tw
            from fair import *
            from tickwire.bulk import Snapshot
            from tickwire.lockstep import Status
            from visitor import events, join
        """)

    def run(self, code):
        self.page.evaluate("(code) => { pyodide.runPython(code); }", textwrap.dedent(code))

    def value(self, expression):
        return json.loads(
            self.page.evaluate("(code) => pyodide.runPython(code)", f"import json; json.dumps({expression})")
        )

    def until(self, expression):
        self.page.wait_for_function(f"pyodide.runPython({json.dumps(f'bool({expression})')})")


@in_each_browser
def test_a_page_plays_every_feature_with_a_desktop_over_wss(page, background, nginx, fair_site, rules):
    listen = f"ws://127.0.0.1:0?static={fair_site}&origins={nginx.https}&proxies=127.0.0.1"
    server = background.add(tw.MatchServer(rules.ServedFair, "udp://127.0.0.1:0", listen))
    nginx.start(server.urls)
    tab = Tab(page, nginx.https)
    tab.run("ada = join(name='ada', token='secret', match=tw.NewMatch(private=True)); child = ada.add_player('kid')")
    tab.until("ada.mine(Cart) and child.mine(Cart) and ada.service(Lockstep).status is Status.PLAYING")
    assert not tab.value("[name for name in ('cryptography', 'psutil', 'websockets', 'rules') if name in sys.modules]")
    bo = background.add(tw.Client(rules.Fair, server.urls[0], name="bo", code=tab.value("ada.code")))
    background.until(lambda: bo.mine(rules.Cart))
    game, cart_id, clown_id = server.matches[0].game, *tab.value("[ada.mine(Cart).id, ada.mine(Clown).id]")

    tab.run("""
        ada.controls, child.controls = Controls(move=(1, 0)), Controls(move=(0, 1))
        ada.mine(Clown).pilot.steer((0, 1))
        ada.service(Lockstep).issue(Gallop(speed=3 * fixed.ONE))
        ada.service(Bulk).upload(bytes(range(256)) * 1000)
    """)
    with background.lock:
        bo.controls = sys.modules["fair"].Controls(move=(-1, 0))
    tab.until(f"child.mine(Cart).position.y > 20 and ada.world.get({bo.mine(rules.Cart).id}).position.x < -20")
    background.until(lambda: bo.world.get(cart_id).position.x > 20 and bo.world.get(clown_id).position.y > 100)
    assert tab.value("[ada.mine(Cart).role.name, ada.mine(Cart).serial]") == [bo.mine(rules.Cart).role.name, 2**40 + 1]

    assert background.until(lambda: game.uploads) == [bytes(range(256)) * 1000]
    tab.until("any(isinstance(event, Snapshot) for event in events)")
    assert tab.value("next(e.data[-8:].hex() for e in events if isinstance(e, Snapshot))") == rules.TERRAIN[-8:].hex()

    tab.until("ada.service(Lockstep).state.position.min() > 2**33")
    tick = tab.value("ada.service(Lockstep).tick")
    tab.until(f"ada.service(Lockstep).tick > {tick + 60}")
    assert tab.value("[type(e).__name__ for e in events if 'sync' in type(e).__name__.lower()]") == ["Synced"]
    assert game.service(Lockstep).state.speed and tab.value("ada.session.guard.failures") == 0

    tab.run("visitor.farewell = 'Good <b>night</b>'")
    page.wait_for_function("document.body.innerText.includes('Good <b>night</b>')")
    background.until(lambda: [player.name for player in game.world.players] == ["bo"])


def test_a_page_joins_by_a_code_and_keeps_its_seat_while_hidden_and_through_a_reload(
    page, background, fair_site, rules
):
    files = background.add(tw.Server(rules.ServedFair(), f"ws://127.0.0.1:0?static={fair_site}"))
    relay = background.add(Relay("udp://127.0.0.1:0", key=bytes(range(32))))
    server = background.add(tw.Server(rules.ServedFair(), relay.url, limits=tw.Limits(timeout_s=3, resume_s=300)))
    tab, code = Tab(page, page_url(files.urls)), background.until(lambda: server.code)
    tab.run(f"lost = join({relay.url!r}, code='XXXXXXXX')")
    tab.until("lost.reason")
    assert tab.value("lost.reason") == "no game has that code"
    tab.run(f"ada = join({relay.url!r}, code={code.lower()!r}, name='ada')")
    tab.until("ada.mine(Cart)")
    assert tab.value("[ada.code, ada.stats.path]") == [code, "relayed"]

    # As in a tab that has long been hidden: no frame comes, and no timer. The game's loop does not update either.
    tab.run("visitor.paused = True")
    page.evaluate("""() => {
        for (let id = setTimeout(() => {}); id; id--) clearInterval(id);
        globalThis.usual = { requestAnimationFrame, setTimeout };
        requestAnimationFrame = setTimeout = () => 0;
    }""")
    tick = server.tick
    background.until(lambda: server.tick > tick + 4 * server.session.blueprint.tick_rate)
    background.stop(relay)
    background.until(lambda: not server.players[0].connected)
    listen = [transport.url for transport in relay._transports]
    background.add(Relay(*listen, key=bytes(range(32))))
    background.until(lambda: server.players[0].connected)
    assert tab.value("[e for e in events if isinstance(e, tw.Resumed)]") == [], "it waits for the game's update"

    page.evaluate("() => { Object.assign(globalThis, usual); }")
    tab.run("visitor.paused = False")
    tab.until("any(isinstance(event, tw.Resumed) for event in events)")

    player = server.players[0]
    tab = Tab(page)
    tab.run(f"ada = join({relay.url!r}, code={code.lower()!r}, name='ada')")
    tab.until("ada.mine(Cart)")
    assert tab.value("ada.player.id") == player.id and server.players == [player]


def test_the_example_is_played_with_the_keys_and_shows_why_it_ended(page, background, tmp_path):
    game = runpy.run_path(str(EXAMPLE))
    server = background.add(tw.Server(game["Meadow"](), f"ws://127.0.0.1:0?static={built(EXAMPLE, tmp_path / 'site')}"))
    page.add_init_script("""
        globalThis.shown = [];
        new MutationObserver(() => shown.push(document.querySelector("progress")?.value))
            .observe(document, { subtree: true, attributes: true, childList: true });
    """)
    page.goto(page_url(server.urls))
    is_gold = "canvas.getContext('2d').getImageData({}, 300, 1, 1).data.join() === '255,215,0,255'".format
    page.wait_for_function(is_gold(300))
    shown = [value for value in page.evaluate("shown") if value is not None]
    assert shown == sorted(shown) and len(set(shown)) > 5 and shown[-1] > 0.85
    page.keyboard.down("ArrowRight")
    page.wait_for_function(is_gold(595))
    background.until(lambda: server.world.one(game["Dot"]).position == (600, 300))
    background.stop(server)
    page.wait_for_function("document.body.innerText.includes('the server is shutting down')")
    server = background.add(tw.Server(game["Meadow"](), server.urls[0]))
    page.get_by_role("button", name="Play again").click()
    page.wait_for_function(is_gold(300))
