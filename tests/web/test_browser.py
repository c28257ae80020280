"""The JavaScript client in real browsers."""

import json
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tickwire as tw
from tests.matches.games import Duel
from tests.web.browsers import PATIENCE_S, in_each_browser
from tests.web.kit import write_certificate
from tests.web.zoo import WALK, Beast, Walker, Zoo, from_javascript, plain, plain_world, random_sample
from tickwire.testing import differences
from tickwire.transport import Url
from tickwire.transport.web import page_url, web_urls

JOIN = f"""async (options) => {{
  const {{ connect }} = await import("/tickwire.js");
  Object.assign(window, await import("/plain.mjs"), {{ client: connect(options), events: [] }});
  for (const name of ["reconnecting", "resumed", "disconnected"]) client.on(name, () => events.push(name));
  client.predict("Walker", {WALK});
  await client.joined;
  window.me = client.world.mine("Walker");
}}"""


class Host:
    """A server, and a desktop client on UDP."""

    def __init__(self, background, *urls, matches_of=None):
        urls = "udp://127.0.0.1:0", *urls
        self.server = background.add(tw.MatchServer(matches_of, *urls) if matches_of else tw.Server(Zoo(), *urls))
        self.python = background.add(tw.Client(matches_of or Zoo, self.server.urls[0], name="udp"))
        self.lock, self.until, self.url = background.lock, background.until, page_url(self.server.urls)

    def peer(self):
        return next(login.peer for login in self.server.game.logins if login.name == "web")


@pytest.fixture
def serve(background, site):
    def serve(matches_of=None, **options):
        return Host(background, *web_urls(port=0, static=site, **options), matches_of=matches_of)

    return serve


def join(page, host, **options):
    page.goto(host.url)
    page.evaluate(JOIN, {"name": "web", **options})
    return page.evaluate("client.stats.transport")


@in_each_browser
@pytest.mark.parametrize("transport", ["webtransport", "websocket"])
def test_a_page_plays_beside_a_udp_client_survives_a_drop_and_ends_with_the_servers_state(page, serve, transport):
    host = serve()
    assert join(page, host, transport=transport) == transport
    play_through(page, host, transport)


@in_each_browser
def test_a_page_does_the_same_over_wss_behind_nginx_and_may_show_a_token(page, background, site, nginx):
    host = Host(background, web_urls(port=0, static=site, origins=[nginx.https], proxies=["127.0.0.1"])[0])
    nginx.start(host.server.urls)
    host.url = nginx.https
    assert (join(page, host, token="hunter2"), page.url[:6]) == ("websocket", "https:")
    play_through(page, host, "websocket")


def play_through(page, host, transport):
    world = host.server.world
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
