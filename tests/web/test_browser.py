"""The client in real Chromium."""

import contextlib
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import tickwire as tw
from tests.matches.games import Duel
from tests.web.kit import write_certificate
from tests.web.node import program
from tests.web.zoo import WALK, Beast, Walker, Zoo, from_javascript, plain, plain_world, random_sample
from tickwire.testing import differences
from tickwire.transport import Url
from tickwire.transport.web import page_url, web_urls

PATIENCE_S = 60
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
JOIN = f"""async (options) => {{
  const {{ connect }} = await import("/tickwire.js");
  Object.assign(window, await import("/plain.mjs"), {{ client: connect(options), events: [] }});
  for (const name of ["reconnecting", "resumed", "disconnected"]) client.on(name, () => events.push(name));
  client.predict("Walker", {WALK});
  await client.joined;
  window.me = client.world.mine("Walker");
}}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(ignore_https_errors=True, viewport={"width": 900, "height": 600}), []
    page.set_default_timeout(PATIENCE_S * 1000)
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    page.close()
    assert faults == []


class Host:
    """A server and a UDP client on a thread, since the browser's calls block. Hold `lock` to touch them."""

    def __init__(self, stack, site, matches_of=None, **options):
        urls = "udp://127.0.0.1:0", *web_urls(port=0, static=site, **options)
        self.server = stack.enter_context(tw.MatchServer(matches_of, *urls) if matches_of else tw.Server(Zoo(), *urls))
        self.python = stack.enter_context(tw.Client(matches_of or Zoo, self.server.urls[0], name="udp"))
        self.lock, self.url, stopping = threading.Lock(), page_url(self.server.urls), threading.Event()

        def run():
            while not stopping.wait(0.008):
                with self.lock:
                    self.server.update()
                    self.python.update()

        thread = threading.Thread(target=run)
        thread.start()
        stack.callback(lambda: (stopping.set(), thread.join()))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while True:
            with self.lock:
                if result := condition():
                    return result
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)

    def peer(self):
        return next(login.peer for login in self.server.game.logins if login.name == "web")


@pytest.fixture
def serve(tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text("<!doctype html><link rel=icon href=data:,>")
    (site / "plain.mjs").write_bytes(Path(__file__).with_name("plain.mjs").read_bytes())
    with contextlib.ExitStack() as stack:
        yield lambda **options: Host(stack, site, **options)


def join(page, host, **options):
    page.goto(host.url)
    page.evaluate(JOIN, {"name": "web", **options})
    return page.evaluate("client.stats.transport")


@pytest.mark.parametrize("transport", ["webtransport", "websocket"])
def test_a_page_plays_beside_a_udp_client_survives_a_drop_and_ends_with_the_servers_state(page, serve, transport):
    host = serve()
    world = host.server.world
    assert join(page, host, transport=transport) == transport
    with host.lock:
        walker = next(walker for walker in world.all(Walker) if walker.name == "web")
        for _ in range(20):
            world.spawn(Beast(**vars(random_sample(world.random, world))))

    page.evaluate("client.controls = { push: { x: 1, y: 0 } }")
    host.until(lambda: (seen := host.python.world.get(walker.id)) and seen.position.x > 1)
    page.evaluate("client.controls = null")
    assert page.evaluate("me.halve(42)") == 21
    assert page.evaluate("me.echo({ text: 'x'.repeat(200_000) }).then(({ text }) => text.length)") == 200_000
    assert page.evaluate("client.stats.bytesSent") < 600_000, "the browser drops bursts of datagrams"

    with host.lock:
        host.peer().transport.forget(host.peer().connection.path.address)
        walker.notes.append(1)
    page.evaluate("me.note(2)")
    page.wait_for_function("events.includes('resumed') && me.notes.length === 2")
    assert page.evaluate("[events[0], client.stats.transport, me.notes]") == ["reconnecting", transport, [1, 2]]

    def agreed():
        shown = from_javascript(page.evaluate("JSON.stringify(plainWorld(client.world))"))
        # The driver of a pawn gets its position without quantisation.
        expected = plain_world(host.python.world)
        expected[str(walker.id)]["position"] = plain(walker.position)
        return shown == expected and len(shown) == 22 and not differences(host.server, host.python)

    host.until(agreed)
    page.evaluate("client.close()")
    host.until(lambda: [player.name for player in host.server.players] == ["udp"])


@pytest.mark.parametrize("transport", ["webtransport", "websocket"])
def test_a_page_joins_a_udp_clients_match_by_its_code_and_both_move_to_a_rematch(page, serve, transport):
    host = serve(matches_of=Duel)
    old = host.until(lambda: host.python.player and host.server.match(host.python.code))
    page.goto(host.url)
    start = """async (options) => {
      const { connect } = await import("/tickwire.js");
      Object.assign(window, { client: connect(options), events: [] });
      for (const name of ["joined", "moved", "reconnecting"]) client.on(name, () => events.push([name, client.code]));
      return client.joined.then(() => client.world.one("Table").bump(), () => client.reason.cause);
    }"""
    assert page.evaluate(start, {"transport": transport, "code": "XXXX"}) == "no_match"
    assert page.evaluate(start, {"transport": transport, "code": old.code, "version": "0.9"}) == "version"
    assert page.evaluate(start, {"transport": transport, "code": old.code.lower(), "name": "web"}) == 1
    with host.lock:
        new = old.move(old.players, tw.NewMatch())
        new.game.table.count = 10
    page.wait_for_function("events.length >= 3 && client.world.players.length === 2")
    assert page.evaluate("events") == [["joined", old.code], ["moved", new.code], ["joined", new.code]]
    assert page.evaluate("client.world.one('Table').bump()") == 11
    assert (page.evaluate("client.stats.transport"), old.closed) == (transport, True)


def test_webtransport_comes_first_and_a_session_moves_to_websocket_when_that_stops_working(page, serve):
    host = serve()
    page.goto(host.url.replace("127.0.0.1", "localhost"))
    page.evaluate(JOIN, {"name": "web"})
    assert page.evaluate("client.stats.transport") == "webtransport"
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        with host.lock:
            host.peer().transport.close()
            silent.bind(("127.0.0.1", Url.parse(host.server.urls[2]).port))  # As where UDP is blocked.
        assert page.evaluate("me.halve(8)") == 4
    assert page.evaluate("[events, client.stats.transport]") == [["reconnecting", "resumed"], "websocket"]


def test_a_browser_without_webtransport_joins_over_tls_and_leaves_with_its_page(page, serve, tmp_path):
    cert, key = write_certificate(tmp_path)
    host = serve(cert=cert, cert_key=key)
    page.add_init_script("delete window.WebTransport")
    assert (join(page, host), page.url[:6]) == ("websocket", "https:")
    peer = host.peer()
    page.goto("about:blank")
    assert host.until(lambda: peer.closing) == "the player left"


def test_a_page_from_another_origin_is_told_why_it_may_not_join(page, serve):
    host = serve(origins=["https://game.example"])
    with pytest.raises(Exception, match=r"pages from 'http://127.0.0.1:\d+' may not connect"):
        join(page, host)
    assert "web" not in [login.name for login in host.server.game.logins]


def test_the_manuals_page_flies_its_ship_against_the_manuals_game(page, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/browsers.md").read_text(encoding="utf-8")
    game, html = (re.search(rf"(?s)```{language}\n(.*?)```", manual)[1] for language in ("python", "html"))
    (tmp_path / "web").mkdir()
    (tmp_path / "web/index.html").write_text(html)
    command = [sys.executable, "-uc", game.replace("seconds=0.1", f"seconds={PATIENCE_S}")]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            inked = "document.querySelector('canvas').getContext('2d').getImageData({}, 24, {}, 1).data.some(Boolean)"
            page.wait_for_function(inked.format(24, 1))
            page.keyboard.down("d")
            page.wait_for_function(inked.format(40, 250))
        finally:
            server.terminate()


def test_the_demo_prints_a_link_to_an_arena_shared_with_its_bots(page):
    command = [sys.executable, "-m", "tickwire", "demo", "--web", "--headless", "--json", "--bots", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
        try:
            page.goto(next(line for line in demo.stderr if "http://" in line).split()[-1])
            expect(page.locator("#scores li")).to_have_count(3, timeout=PATIENCE_S * 1000)
            page.evaluate("import('./main.js').then(({ client }) => void (window.me = client.world.mine('Ship')))")
            page.fill("#name", "<b>ada")
            page.keyboard.press("Enter")
            expect(page.locator("#scores .mine")).to_contain_text("<b>ada", timeout=PATIENCE_S * 1000)
            page.keyboard.down("d")
            page.wait_for_function("me.net.confirmed.velocity.x > 5")
            demo.send_signal(signal.SIGINT)
            report = json.loads(demo.communicate(timeout=PATIENCE_S)[0])
        finally:
            demo.kill()
    assert (report["converged"], report["errors"]) == (True, 0)
    ended = re.compile("Disconnected: the (demo has ended|server is shutting down)")
    expect(page.locator("#notice")).to_have_text(ended, timeout=PATIENCE_S * 1000)
