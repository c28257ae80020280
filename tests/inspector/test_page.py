"""The page in a real Chromium, against a real server and clients."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

import tickwire as tw
from tests.arena import Controls, Ship
from tests.inspector.kit import PATIENCE_S, TOKEN, figures, row
from tests.lockstep.kit import game, half
from tickwire.cli import main

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
MARKUP = "<img src=x onerror=alert(1)><b>eve"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium")
    if path is None and not os.environ.get("CI"):
        pytest.skip("chromium is not on the PATH")
    assert path is not None, "CI needs chromium"
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """It fails its test if a script throws, breaks the page's policy, or asks a second origin for anything."""
    page, faults, origins = browser.new_page(viewport={"width": 1280, "height": 1200}), [], set()
    page.set_default_timeout(PATIENCE_S * 1000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: origins.add(request.url.split("/")[2]))
    yield page
    page.close()
    assert faults == [] and len(origins) == 1


def player_row(page, player):
    return page.locator(f"#players tr[data-id='{player.id}']")


def wait_for_rtt(page, player, condition):
    cell = player_row(page, player).locator("td").nth(3)
    page.wait_for_function(f"cell => parseFloat(cell.textContent) {condition}", arg=cell.element_handle())


def test_the_page_shows_true_figures_and_impairing_a_player_raises_their_rtt(start, page):
    match = start(token=TOKEN)
    (client, ada), (other, bob) = match.join("ada"), match.join("bob")
    with match.lock:
        for x in (10, 20, 500):
            match.server.world.spawn(Ship(position=(x, 0)))
        ada.pawn.whisper("w" * 700)
        ada.pawn.name = "n" * 400
        client.controls = other.controls = Controls(move=(0.01, 0))
    match.wait(lambda: client.world.mine(Ship).heard and other.world.get(ada.pawn.id).name == ada.pawn.name)
    page.goto(match.url)

    expect(page.locator("#game")).to_have_text("Arena")
    expect(page.locator("#player-count")).to_have_text("2")
    expect(page.locator("#actor-count")).to_have_text("5")
    expect(player_row(page, ada).locator("td").last).to_have_text("4")
    expect(page.locator("#calls tr", has_text="Ship.whisper out").locator("td").last).to_have_text(
        re.compile(r"^70\d B")
    )
    with match.lock:
        name_bytes = row(row(figures(match.server)["classes"], "Ship")["fields"], "name")["bytes"]
    total = page.locator("#classes tr.member", has_text="name").locator("td").last
    assert name_bytes > 2 * 400
    expect(total).to_have_attribute("title", f"{int(name_bytes + 0.5):,} bytes")
    expect(page.locator("#tick-chart")).to_contain_text(re.compile(r"simulate [\d.]+ ms"))

    wait_for_rtt(page, ada, "< 200")
    player_row(page, ada).click()
    page.get_by_label("Latency").fill("200")
    page.get_by_role("button", name="Impair").click()
    wait_for_rtt(page, ada, "> 380")
    wait_for_rtt(page, bob, "< 200")
    assert (ada.network.latency_ms, bob.network) == (200, None)
    match.wait(lambda: client.stats.rtt_ms > 380)
    expect(page.locator("#rtt-chart")).to_contain_text(re.compile(r"round trip [4-9]\d\d ms"))
    expect(page.locator("#findings")).to_contain_text("The round trip is long for ada")

    page.get_by_role("button", name="Heal").click()
    wait_for_rtt(page, ada, "< 200")
    assert ada.network is None


def test_clicking_an_actor_on_the_map_says_why_it_is_not_sent(match, page):
    _, ada = match.join("ada")
    with match.lock:
        middle, _ = (match.server.world.spawn(Ship(position=(x, 0))) for x in (100, 200))
    page.goto(match.url)
    player_row(page, ada).click()
    expect(page.locator("#map-legend")).to_have_text("Ship 1 of 3")
    page.locator("#map").click()
    expect(page.locator("#verdict")).to_have_text(f"Ship {middle.id} is not sent to ada")
    expect(page.locator("#reason")).to_contain_text("100.0 from the viewpoint, beyond relevant_within=40")
    with match.lock:
        middle.position = (30, 0)
    expect(page.locator("#verdict")).to_have_text(f"Ship {middle.id} is sent to ada")
    expect(page.locator("#fields tr", has_text="ammo")).to_contain_text("OWNER_ONLY")


def test_players_text_stays_text_everywhere(match, page):
    _, eve = match.join(MARKUP)
    page.goto(match.url)
    player_row(page, eve).click()
    page.get_by_label("Actor id").fill(str(eve.pawn.id))
    page.get_by_label("Impair with a profile").select_option("wifi")
    for place in ("#players", "#link-name", "#map-subject", "#verdict", "#fields", "#findings"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("img, b")).to_have_count(0)


def test_a_lockstep_desync_is_reported_on_the_page_and_in_the_terminal(start, page, capsys):
    match = start(game()())
    client, _ = match.join(MARKUP)
    match.wait(lambda: half(client).state is not None)
    page.goto(match.url)
    expect(page.locator("#status")).to_have_text("live")
    expect(page.locator("#desync-panel")).to_be_hidden()
    with match.lock:
        half(client).state.units.health[17] = 99
    expect(page.locator("#desyncs summary")).to_contain_text("units.health[17] is 100 on the server and 99")
    expect(page.locator("#desyncs summary")).to_contain_text(MARKUP)
    expect(page.locator("#findings")).to_contain_text(f"Desync: the state of {MARKUP} differed")
    expect(page.locator("img, b")).to_have_count(0)
    assert main(["inspect", match.url]) == 0
    assert "units.health[17]" in capsys.readouterr().out


def test_a_token_can_be_pasted_into_the_address_or_typed_into_a_field(start, page):
    match = start(token="with+a+plus/in/it")
    page.goto(f"http://127.0.0.1:{match.port}/?token=with+a+plus/in/it")
    expect(page.locator("#status")).to_have_text("live")
    page.goto(f"http://127.0.0.1:{match.port}/")
    for typed, before in ("wröng", "needs its token"), ("with+a+plus/in/it", "not this inspector's token"):
        expect(page.locator("#unlock")).to_contain_text(before)
        expect(page.locator("main")).to_be_hidden()
        page.get_by_label("Token").fill(typed)
        page.keyboard.press("Enter")
    expect(page.locator("#game")).to_have_text("Arena")
    expect(page.locator("#unlock")).to_be_hidden()


def test_corrections_are_listed_by_actor_and_field(match, page):
    client, ada = match.join("ada")
    match.wait(lambda: client.stats.services["prediction"]["ticks"] > 30)
    with match.lock:
        ada.pawn.position += (1, 0)
    page.goto(match.url)
    cells = page.locator("#corrections tbody tr").first.locator("td")
    expect(cells).to_contain_text(["Ship.position", f"Ship {ada.pawn.id}, own pawn", "ada"])


def test_impair_changes_only_what_was_edited(match, page):
    _, ada = match.join("ada")
    with match.lock:
        before = ada.network = tw.Network.named("awful").replace(loss=0.01, reorder_ms=20)
    page.goto(match.url)
    player_row(page, ada).click()
    expect(page.get_by_label("Reorder")).to_have_value("10")
    page.get_by_label("Latency").fill("7")
    page.get_by_label("Jitter").fill("")
    page.get_by_role("button", name="Impair").click()
    match.wait(lambda: ada.network != before)
    assert ada.network == before.replace(latency_ms=7, jitter_ms=0)


def test_a_paused_page_keeps_its_figures_and_still_says_when_the_server_goes(match, page):
    _, ada = match.join("ada")
    match.wait(lambda: match.server.tick > 70)
    page.goto(match.url)
    expect(page.locator("#actor-count")).to_have_text("1")
    page.get_by_role("button", name="Pause").click()
    where = page.locator("#where").text_content()
    with match.lock:
        match.server.world.spawn(Ship())
    player_row(page, ada).click()
    page.get_by_label("Actor id").fill(str(ada.pawn.id))
    expect(page.locator("#rtt-chart")).to_contain_text(re.compile(r"round trip \d"))
    expect(page.locator("#why-hint")).to_contain_text("paused")
    assert (page.locator("#where").text_content(), page.locator("#actor-count").text_content()) == (where, "1")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#verdict")).to_contain_text("is sent to ada")
    page.get_by_role("button", name="Pause").click()
    match.close()
    expect(page.locator("#status")).to_have_text("offline")
    for name in "Resume", "Pause":
        page.get_by_role("button", name=name).click()
        assert page.locator("#trouble").is_visible() and page.locator("#status").text_content() == "offline"


@pytest.mark.unix
def test_a_suspended_server_is_not_live(page):
    arguments = "serve tickwire.demos.arena.game:Arena --listen udp://127.0.0.1:0 --inspect --inspect-port 0"
    with subprocess.Popen([sys.executable, "-m", "tickwire", *arguments.split()], stderr=subprocess.PIPE) as server:
        try:
            page.goto(next(line for line in server.stderr if line.startswith(b"inspector: ")).split()[1].decode())
            expect(page.locator("#status")).to_have_text("live")
            server.send_signal(signal.SIGSTOP)
            expect(page.locator("#status")).to_have_text("not answering")
            expect(page.locator("#trouble")).to_contain_text("may be suspended")
            server.send_signal(signal.SIGCONT)
            expect(page.locator("#status")).to_have_text("live")
            expect(page.locator("#findings")).to_contain_text(re.compile("process was suspended|or suspended it"))
        finally:
            server.kill()


CUT_OFF = """() => [...document.querySelectorAll("html, section, .scroll, td, th, dd, fieldset")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.outerHTML.slice(0, 80))"""


def test_no_column_is_cut_off_at_1280_pixels(match, page):
    _, player = match.join("W" * 64)
    with match.lock:
        player.network = tw.Network(latency_ms=600)
    page.goto(match.url)
    player_row(page, player).click()
    page.get_by_label("Actor id").fill(str(player.pawn.id))
    expect(page.locator("#fields")).to_contain_text("ammo")
    assert page.evaluate(CUT_OFF) == []


class Bird(tw.Actor):
    position: tw.Vec3 = tw.field(step=0.01)


class Flight(tw.Game, actors=[Bird]):
    def on_start(self):
        self.world.spawn_many([Bird(position=(0, 1, 0)), Bird(position=(50, 2, 80))])


def test_the_page_says_when_the_server_is_gone_and_follows_the_next(start, match, page):
    page.goto(match.url)
    expect(page.locator("#status")).to_have_text("live")
    expect(page.locator("#players-note")).to_have_text("Nobody has joined.")
    match.close()
    expect(page.locator("#status")).to_have_text("offline")
    start(Flight(), port=match.port)
    expect(page.locator("#game")).to_have_text("Flight")
    expect(page.locator("#status")).to_have_text("live")
    expect(page.get_by_label("Plane")).to_have_value("0,2")


def test_the_page_lists_many_matches_and_leads_into_one_and_back(many, page):
    live, ada, cat = many
    page.goto(live.url)
    rows = page.locator("#matches tbody tr")
    expect(page.locator("#match-count")).to_have_text("2")
    expect(page.locator("#players")).to_be_hidden()
    page.get_by_role("button", name="Age").click()
    expect(rows).to_contain_text([f"#1 {ada.code}", "#2 (private)"])
    assert page.evaluate(CUT_OFF) == []
    page.locator("#matches tr[data-number='1']").click()
    expect(page.locator("#players tbody tr")).to_contain_text(["ada"])
    expect(page.locator("#matches")).to_be_hidden()

    page.get_by_text("All matches", exact=True).click()
    page.get_by_label("Open a match").fill(cat.code.lower())
    page.keyboard.press("Enter")
    expect(page.locator("#game")).to_have_text("Duel #2 (private)")
    assert page.url.endswith("#match=2") and cat.code not in page.content()
    page.locator("#players tbody tr").click()
    page.locator("#profile").select_option("4g")
    live.wait(lambda: live.server.match(cat.code).players[0].network)

    with live.lock:
        live.server.match(cat.code).close()
    expect(page.locator("#match-gone")).to_contain_text("may have ended")
    expect(rows).to_have_count(1)
