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
from tickwire.demos.arena.game import Arena, Ship
from tickwire.demos.arena.web import PAGE
from tickwire.relay import Relay
from tickwire.testing import differences
from tickwire.transport import Url
from tickwire.transport.web import page_url, web_urls

PATIENT = tw.Limits(timeout_s=2 * PATIENCE_S, resume_s=2 * PATIENCE_S, reload_s=2 * PATIENCE_S)
"""A busy machine makes nothing time out, and a link that is lost must be noticed without a timeout."""
RELAY_KEY = bytes(range(32))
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
        server = (tw.MatchServer if matches_of else tw.Server)(matches_of or Zoo(), *urls, limits=PATIENT)
        self.server = background.add(server)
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
    assert host.until(lambda: peer.connection.reason).cause is tw.Cause.RELOADING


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
    (tmp_path / "arena.py").write_text(game.replace("seconds=0.1", f"seconds={PATIENCE_S}"))
    command = [sys.executable, "-u", "arena.py"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            inked = "document.querySelector('canvas').getContext('2d').getImageData({}, 24, {}, 1).data.some(Boolean)"
            page.wait_for_function(inked.format(24, 1))
            page.keyboard.down("d")
            page.wait_for_function(inked.format(40, 250))
        finally:
            server.terminate()


SHOW = """async (options) => {
  const { connect, showNotices } = await import("/tickwire.js");
  showNotices((window.client = connect(options)));
}"""
NOTICE = "document.querySelector('[role=status]')"


def serve_a_page_that_joins(site, serve, **options):
    script = f"<script type=module>({SHOW})({json.dumps({'name': 'web', **options})})</script>"
    (site / "index.html").write_text(f"<!doctype html><link rel=icon href=data:,><body>{script}")
    (site / "elsewhere.html").write_text("<!doctype html><link rel=icon href=data:,>")
    return serve()


def wait_until_in(page):
    page.wait_for_function(f"window.client?.player && !client.reason && {NOTICE}.hidden")
    return page.evaluate("client.player.id")


@pytest.mark.parametrize(
    ("browser_name", "transport"), [("chromium", "webtransport"), ("chromium", "websocket"), ("firefox", "auto")]
)
def test_a_reload_and_the_back_button_keep_the_player(page, site, serve, transport):
    host = serve_a_page_that_joins(site, serve, transport=transport)
    page.goto(host.url)
    id = wait_until_in(page)
    page.reload()
    assert wait_until_in(page) == id
    page.goto(f"{host.url}elsewhere.html")
    host.until(lambda: not host.server.world.player(id).connected)
    page.evaluate("void setTimeout(() => history.back())")
    host.until(lambda: host.server.world.player(id).connected)
    assert wait_until_in(page) == id
    assert [login.name for login in host.server.game.logins].count("web") == 1


def test_a_closed_tabs_goodbye_arrives_although_webtransport_drops_its_datagrams(page, serve):
    host = serve()
    page.add_init_script("""{
      const { write } = WritableStreamDefaultWriter.prototype;
      addEventListener("pagehide", () => (window.isGone = true));
      WritableStreamDefaultWriter.prototype.write = async function (data) {
        return window.isGone || write.call(this, data);
      };
    }""")
    join(page, host, transport="webtransport")
    connection = host.peer().connection
    page.close(run_before_unload=True)
    assert host.until(lambda: connection.reason).cause is tw.Cause.RELOADING


LONG_HIDDEN = """{
  // As Chrome does after five minutes, except that the minute never passes.
  const { setTimeout: set } = window;
  let isInTimer = false;
  window.setInterval = window.requestAnimationFrame = () => 0;
  window.setTimeout = (action, ms = 0) => {
    const run = () => ((isInTimer = true), action(), (isInTimer = false));
    return isInTimer ? 0 : set(run, Math.max(ms, 1000));
  };
}"""


def test_a_tab_that_has_long_been_hidden_dials_again_and_keeps_its_seat(page, serve):
    host = serve()
    page.add_init_script(LONG_HIDDEN)
    join(page, host, transport="websocket")
    with host.lock:
        peer, old = host.peer(), host.peer().connection
        peer.transport.forget(old.path.address)
    host.until(lambda: peer.connection is not old and peer.connected)


def test_a_page_says_why_it_has_ended_and_its_button_joins_the_next_server(page, background, site, serve):
    host = serve_a_page_that_joins(site, serve)
    page.goto(host.url)
    wait_until_in(page)
    background.stop(host.server)
    expect(page.get_by_role("status")).to_contain_text("The server is shutting down.")
    server = background.add(tw.Server(Zoo(), *web_urls(port=Url.parse(host.server.urls[1]).port)[:1]))
    page.get_by_role("button", name="Join again").click()
    wait_until_in(page)
    assert page.evaluate("client.world.mine('Walker').halve(4)") == 2
    assert [login.name for login in server.game.logins] == ["web"]


# Through a relay.


@pytest.fixture
def relay(background):
    return background.add(Relay("udp://127.0.0.1:0", "ws://127.0.0.1:0", key=RELAY_KEY))


@in_each_browser
def test_a_page_joins_a_players_game_by_its_code_and_rides_through_a_restart_of_the_relay(
    page, background, site, relay
):
    host = Host(background, web_urls(port=0, static=site)[0], relay.url)
    code = host.until(lambda: host.server.code)
    join(page, host, url=relay.url, code=f" {code[:4].lower()}-{code[4:]} ", token="hunter2")
    assert page.evaluate("[client.code, client.stats.path]") == [code, "relayed"]
    with host.lock:
        player = next(player for player in host.server.players if player.name == "web")
        assert player.stats.path == "relayed"
        player.network = tw.Network(loss=0.2)  # As between the relay and the host, behind a WebSocket.
    assert page.evaluate("me.echo({ text: 'x'.repeat(20_000) }).then(({ text }) => text.length)") == 20_000

    address = Url.parse(relay.url)
    background.stop(relay)
    page.wait_for_function("events.includes('reconnecting')")
    page.evaluate("me.note(5)")
    background.add(Relay(f"udp://127.0.0.1:{address.port}", dict(address.settings)["ws"], key=RELAY_KEY))
    page.wait_for_function("me.notes.length")
    assert page.evaluate("[events, me.notes, client.player.id]") == [["reconnecting", "resumed"], [5], player.id]


def test_a_longer_code_names_a_match_and_a_wrong_one_is_refused_in_words(page, background, site, relay, nginx):
    nginx.start([dict(Url.parse(relay.url).settings)["ws"]])
    host = Host(background, web_urls(port=0, static=site)[0], relay.url, matches_of=Duel)
    code = host.until(lambda: host.server.code and host.python.code and host.server.matches[0].code)
    code = host.server.code + code.removeprefix(host.server.code)
    page.goto(host.url)
    start = """async (options) => {
      const client = (await import("/tickwire.js")).connect(options);
      return client.joined.then(() => [client.code, client.world.players.length], () => client.reason);
    }"""
    url = f"relay://127.0.0.1:{Url.parse(relay.url).port}?ws=wss://127.0.0.1:{nginx.port}"
    refusal = page.evaluate(start, {"url": url, "code": "XXXX XXXX"})
    assert refusal == {"cause": "no_match", "text": "no game has that code"}
    assert page.evaluate(start, {"url": url, "code": f"{code[:8]}XXXXXXXX"})["cause"] == "no_match"
    assert page.evaluate(start, {"url": url, "code": code}) == [code, 2]
    background.stop(host.server)
    host.until(lambda: not relay.stats["hosts"])
    refusal = page.evaluate(start, {"url": url.replace("?", f"/{code}?")})
    assert refusal == {"cause": "no_match", "text": "the host has gone"}


# The arena's page.

ARENA = "import('./main.js').then(({ client }) => void (window.client = client))"
PHONES = {"upright": {"width": 390, "height": 760}, "on its side": {"width": 844, "height": 340}}


@pytest.fixture
def arena(background):
    return background.add(tw.Server(Arena(), *web_urls(port=0, static=PAGE), limits=PATIENT))


def enter(page, background, arena, query=""):
    """Returns the server's ship, which is put in the middle."""
    page.goto(page_url(arena.urls) + query)
    page.evaluate(ARENA)
    wait_until_in(page)
    with background.lock:
        ship = arena.world.one(Ship)
        ship.position = 0, 0
    page.wait_for_function("client.world.mine('Ship').smoothed.position.x === 0")
    return ship


def test_the_arena_keeps_a_name_that_is_typed_while_joining_and_a_reload_keeps_the_score(page, background, arena):
    page.add_init_script("if (!sessionStorage.length) window.fetch = () => new Promise((go) => (window.go = go))")
    page.goto(page_url(arena.urls) + "?transport=ws")
    page.fill("#name", "<b>ada")
    page.wait_for_function("window.go && !void go()")  # The client dials only once its first question is answered.
    ship = background.until(lambda: next((ship for ship in arena.world.all(Ship) if ship.name == "<b>ada"), None))
    with background.lock:
        ship.score = 1
    page.reload()
    expect(page.locator("#scores li")).to_have_text(["<b>ada1"])
    expect(page.locator("#transport")).to_have_text("WebSocket")
    assert (page.input_value("#name"), arena.world.all(Ship)) == ("<b>ada", [ship])


def test_the_arena_says_what_is_wrong_with_its_link(page, arena):
    page.goto(page_url(arena.urls) + "?transport=pigeon")
    expect(page.locator("#notice")).to_contain_text("This link does not work: transport is one of")


def test_the_name_box_lets_the_keys_go_and_a_second_button_fires_while_the_first_is_held(page, background, arena):
    ship = enter(page, background, arena)
    for leave, key, axis in (lambda: page.keyboard.press("Enter"), "d", 0), (page.mouse.down, "s", 1):
        page.click("#name")
        page.mouse.move(300, 300)
        leave()
        page.keyboard.down(key)
        background.until(lambda axis=axis: ship.velocity[axis] > 1)
        page.keyboard.up(key)
    background.until(lambda: ship.cooldown)
    page.mouse.down(button="right")
    page.mouse.up(button="right")
    page.wait_for_function("client.world.mine('Ship').net.confirmed.reloading")
    assert ship.name.startswith("guest")


@pytest.mark.parametrize("phone", PHONES)
def test_a_phone_fires_anywhere_flies_has_rockets_and_shows_the_whole_arena(browser, background, arena, phone):
    width, height = PHONES[phone].values()
    with browser.open_tab(viewport=PHONES[phone], has_touch=True, is_mobile=True) as page:
        ship = enter(page, background, arena)
        page.evaluate("""() => {
          window.shots = [];
          client.onCall("Ship", "beam", () => shots.push("laser"));
          client.on("spawned", () => shots.push("rocket"));
        }""")
        expect(page.locator("#scores li")).to_have_count(1)
        canvas = page.locator("canvas").bounding_box()
        for panel in ("header", "#scores", "footer"):
            box = page.locator(panel).bounding_box()
            gaps = [box[at] - canvas[at] - canvas[size] for at, size in (("x", "width"), ("y", "height"))]
            assert max(*gaps, canvas["y"] - box["y"] - box["height"]) > -1, panel

        right = tw.Vec2(0, -1) if phone == "upright" else tw.Vec2(1, 0)  # Upright, the arena is turned.
        middle = canvas["y"] + canvas["height"] / 2
        for count, (x, direction) in enumerate([(30, -right), (width - 30, right)], 1):
            page.touchscreen.tap(x, middle)
            page.wait_for_function(f"shots.length >= {count} && !client.world.mine('Ship').cooldown")
            assert tw.Vec2.from_angle(ship.heading).distance_to(direction) < 0.1
        page.tap("#rocket")
        page.wait_for_function("shots.includes('rocket')")

        touch = page.context.new_cdp_session(page)
        for kind, x in ("touchStart", 40), ("touchMove", 120):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": height / 2}]})
        background.until(lambda: ship.velocity.dot(right) > 5)


def test_the_demo_prints_a_link_to_an_arena_shared_with_its_bots(page):
    flags = "--listen 127.0.0.1:0 --headless --json --bots 1"
    command = [sys.executable, "-m", "tickwire", "demo", *flags.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
        try:
            page.goto(next(line for line in demo.stderr if "http://" in line).split()[-1])
            expect(page.locator("#scores li")).to_have_count(3)
            page.evaluate(ARENA)
            page.keyboard.down("d")
            page.wait_for_function("client.world.mine('Ship').net.confirmed.velocity.x > 5")
            demo.send_signal(signal.SIGINT)
            report = json.loads(demo.communicate(timeout=PATIENCE_S)[0])
        finally:
            demo.kill()
    assert (report["converged"], report["errors"], report["visitors"]) == (True, 0, ["direct"])
    ended = re.compile(r"The (host has ended the demo|server is shutting down)\.Join again")
    expect(page.locator("#notice")).to_have_text(ended)
