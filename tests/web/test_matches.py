"""The browser client on a server with many matches, beside Python clients."""

import json

import pytest

import tickwire as tw
from tests.matches.games import Duel, Hand, Squad, Table, rosters
from tests.web.node import Page, Thrown
from tests.web.test_client import BAD, as_on_the_web, node  # noqa: F401
from tests.web.test_saves import ME, QUICK, Park
from tests.web.zoo import WALK, plain
from tickwire.testing import Simulation

# ruff: noqa: F811

TABLE = "client.world.one('Table')"


class Versioned(Duel, version="1.1"):
    pass


def match_of(page):
    return page.sim.server.match(page("client.code"))


def story(page):
    """The names of the events since the last call, without repeats."""
    names = [event[0] for event in page("events.splice(0)") if event[0] != "mapLoaded"]
    return [name for at, name in enumerate(names) if names[at - 1 : at] != [name]]


def refusal(node, sim, options):
    page = Page(node, sim, options=options, wait=False)
    page.run_until("client.reason")
    page.frozen = True
    return page("client.reason")


def test_a_quick_match_is_shared_with_a_python_client_and_heeds_its_filter(node):
    sim = Simulation(Duel, network=BAD)
    plain_one, blitz = sim.connect("ada"), sim.connect("bob", match=tw.QuickMatch(settings={"mode": "blitz"}))
    page = Page(node, sim, options="quickMatch: { settings: { mode: 'blitz', rounds: undefined } }", wait=False)
    assert page("[client.code, client.spectating]") == [None, False]
    page.run_until("client.player")
    assert page("[client.code, client.world.settings, client.spectating]") == [blitz.code, {"mode": "blitz"}, False]
    page(f"void {TABLE}.bump().then((count) => log.push(count))")
    page.run_until("log.length")
    sim.run(seconds=2)
    assert (blitz.world.one(Table).count, plain_one.world.one(Table).count) == (1, 0)


@pytest.mark.parametrize("options", ["", "code: null, newMatch: null"])
def test_a_page_that_asks_for_nothing_gets_a_quick_match(node, options):
    sim = Simulation(Duel)
    ada = sim.connect("ada")
    assert Page(node, sim, options=options)("client.code") == ada.code


def test_a_private_match_is_joined_only_by_its_code(node):
    sim = Simulation(Duel)
    page = Page(node, sim, options="newMatch: { private: true, settings: { rounds: 3 } }")
    assert (match_of(page).private, match_of(page).settings) == (True, {"rounds": 3})
    sim.connect("stranger"), sim.connect("friend", code=page("client.code"))
    assert rosters(sim) == [["friend", "web"], ["stranger"]]


def test_a_code_is_taken_as_it_was_typed(node):
    sim = Simulation(Duel)
    code = sim.connect("ada", match=tw.NewMatch(private=True)).code
    typed = f"{' ' * 70}{code[:4]} - {code[4:]}\n".lower()
    assert Page(node, sim, options=f"code: {json.dumps(typed)}")("client.code") == code


@pytest.mark.parametrize("typed", ["", "XXXX", "\N{OTTER}" * 500, "\ud800"], ids=["empty", "wrong", "long", "broken"])
def test_a_wrong_code_is_answered_in_a_players_words(node, typed):
    reason = refusal(node, Simulation(Duel), f"code: {json.dumps(typed)}")
    assert reason == {"text": "no match has that code; it may have ended", "cause": "no_match"}


def test_a_server_of_one_match_has_no_codes(node):
    sim = Simulation(Duel())
    assert refusal(node, sim, "newMatch: {}")["cause"] == "no_match"
    assert Page(node, sim)("client.code") is None


def test_a_party_waits_for_longer_than_any_timeout_and_stays_together(node):
    sim = Simulation(Duel)
    sim.connect("ada")
    page = Page(node, sim, options="quickMatch: { party: 'otters', partySize: 2 }", wait=False)
    sim.run(seconds=tw.Limits().timeout_s + 2)
    assert page("events") == [["queued", {"position": 0, "waiting": 0, "missing": 1, "note": ""}]]
    assert page("[client.code, client.serverTimeS, client.world.tick, client.world.all()]") == [None, 0, 0, []]
    sim.connect("bob", match=tw.QuickMatch(party="otters", party_size=2))
    page.run_until("client.player")
    assert rosters(sim) == [["ada"], ["bob", "web"]]


def test_the_games_queue_tells_a_page_how_it_stands(node):
    class Ranked(Duel):
        @classmethod
        def on_queue(cls, queue):
            queue.waiting[0].note = "looking"
            if len(queue.waiting) == 2:
                queue.seat(queue.waiting)

    sim = Simulation(Ranked)
    page = Page(node, sim, wait=False)
    page.run_until("events.at(-1)?.[1].note")
    assert page("events.at(-1)") == ["queued", {"position": 1, "waiting": 1, "missing": 0, "note": "looking"}]
    code = sim.connect("ada").code
    page.run_until("client.player")
    assert page("client.code") == code


def test_a_spectator_sees_no_secret_sends_nothing_and_follows_a_move(node):
    sim = Simulation(Duel, network=BAD)
    ada, _ = sim.connect("ada"), sim.connect("bob")
    before = "client.joined.then((me) => log.push([me, client.spectating, client.world.all().length]))"
    page = Page(node, sim, options=f"code: '{ada.code}', spectate: true", before=before, wait=False)
    page.run_until("log.length")
    assert page("log.splice(0)") == [[None, True, 3]]
    assert story(page) == ["playerJoined", "spawned", "spectating"]
    seen = "[client.player, client.world.mine('Hand'), client.world.all('Hand').map((hand) => hand.secret)]"
    assert page(seen) == [None, None, [0, 0]] and ada.mine(Hand).secret
    for attempt in f"{TABLE}.bump()", "client.send('Note')", "client.upload(Uint8Array.of(1))":
        with pytest.raises(Thrown, match="UsageError: a spectator"):
            page(attempt)

    old = sim.match_of(ada)
    page("void client.on('moved', () => log.push(client.spectating))")
    new = old.move(old.players + old.spectators, tw.NewMatch())
    page.run_until(f"client.code === '{new.code}' && client.spectating")
    new.game.table.count = 7
    page.run_until(f"{TABLE}.count === 7")
    assert page("[log, errors, client.player]") == [[False], [], None]
    assert [each.name for each in new.spectators] == ["web"]
    assert page("client.close(), client.spectating") is False


def test_a_spectator_draws_a_pawn_on_the_matchs_clock(node):
    sim = Simulation(Park, frame_rate=60)
    sim.run(seconds=5)
    match = sim.match_of(sim.connect("ada"))
    page = Page(node, sim, options="spectate: true", before=f"client.predict('Walker', {WALK})", wait=False)
    page.run_until("client.spectating")
    match.players[0].viewpoint.position = (3, 4)
    sim.run(seconds=2)
    assert page("client.world.drawn('Walker').map((each) => [each.position, each.role])") == [
        [plain(tw.Vec2(3, 4)), "simulated"]
    ]
    assert page("[errors, warnings, client.reason]") == [[], [], None]


@pytest.mark.parametrize(("network", "resume_s"), [(None, 30), (BAD, 30), (None, 0)])
def test_a_page_follows_moves_and_predicts_on_each_matchs_clock(node, network, resume_s):
    sim = Simulation(Park, network=network, frame_rate=60, limits=tw.Limits(resume_s=resume_s))
    older = sim.match_of(sim.connect("ada", match=tw.NewMatch()))
    older.open = False
    sim.run(seconds=20)
    page = Page(node, sim, before=f"client.predict('Walker', {WALK})")
    page("client.controls = { push: { x: 1, y: 0 }, gear: 3 }")
    for to in older, tw.NewMatch():
        old = match_of(page)
        new = old.move([player for player in old.players if player.name == "web"], to)
        sim.run(until=lambda old=old: "web" not in [player.name for player in old.players])
        page(f"globalThis.old = {ME}; events.length = 0; void old.halve(2).catch((error) => log.push(error))")
        page.run_until("events.some(([name]) => name === 'joined')")
        assert page.events("moved") == [["moved", new.code]]
        assert story(page) == ["despawned", "playerLeft", "moved", "playerJoined", "spawned", "joined"]
        assert page("log.splice(0)") == ["RequestFailed: the client moved to another match"]
        with pytest.raises(Thrown, match="get it from the world again"):
            page("old.note(2)")
        sim.run(seconds=2)
        walker = new.world.player(int(page("client.player.id"))).viewpoint
        assert walker.position.x > 1 and 0 < page("client.world.tick") - new.world.tick < 12
    page("client.controls = null")
    sim.run(seconds=2)
    assert page(f"[{ME}.position, errors, client.reason]") == [plain(walker.position), [], None]


def test_a_page_that_missed_the_word_of_its_move_arrives_all_the_same(node):
    sim = Simulation(Duel, limits=QUICK)
    page = Page(node, sim)
    story(page)
    sim.network = tw.Network(loss=1.0)
    new = match_of(page).move(match_of(page).players, tw.NewMatch())
    sim.run(seconds=5)
    sim.network = tw.Network()
    page.run_until(f"client.code === '{new.code}' && client.player")
    assert page.events("resumed") == [["resumed", False]]
    arrival = ["despawned", "playerLeft", "moved", "playerJoined", "spawned", "joined"]
    assert story(page) == ["reconnecting", "resumed", *arrival]


@pytest.mark.parametrize("frames", range(8))
def test_an_outage_at_any_point_of_a_move_is_told_and_outlasted(node, frames):
    sim = Simulation(Duel, frame_rate=20, limits=tw.Limits(timeout_s=3, resume_s=3, login_s=3))
    page = Page(node, sim)
    new = match_of(page).move_all(tw.NewMatch())
    sim.run(seconds=frames / 20)
    sim.network = tw.Network(loss=1.0)
    sim.run(seconds=4)
    assert page.events("reconnecting", "resumed", "disconnected") == [["reconnecting"]]
    sim.network = tw.Network()
    sim.run(seconds=5)
    assert page("[client.code, client.player?.name]") == [new.code, "web"]
    assert page.events("reconnecting", "resumed", "disconnected") == [["reconnecting"], ["resumed", False]]


def test_an_outage_after_a_move_is_an_ordinary_one(node):
    sim = Simulation(Duel, limits=QUICK)
    page = Page(node, sim)
    new = match_of(page).move(match_of(page).players, tw.NewMatch())
    page.run_until(f"client.code === '{new.code}' && client.player")
    story(page)
    sim.network = tw.Network(loss=1.0)
    sim.run(seconds=3)
    sim.network = tw.Network()
    page.run_until("events.length === 2")
    assert page("events") == [["reconnecting"], ["resumed", False]]


@pytest.mark.parametrize("is_graceful", [False, True])
@pytest.mark.parametrize("role", ["player", "spectating"])
def test_a_page_rides_through_a_restart_into_its_own_match(node, is_graceful, role):
    sim = Simulation(Squad, network=BAD, limits=tw.Limits(timeout_s=3))
    sim.connect("ada")
    page = Page(node, sim, options="newMatch: { private: true }" if role == "player" else "spectate: true", wait=False)
    page.run_until(f"client.{role}")
    code, match_of(page).game.table.count = page("client.code"), 5
    save, before = sim.server.save(), rosters(sim)
    if is_graceful:
        sim.server.close(restarting=True)
    sim.restart(save)
    page.run_until(f"events.some(([name]) => name === 'resumed') && client.{role}")
    assert page.events("resumed", "moved") == [["resumed", True]]
    assert page(f"[client.code, {TABLE}.count, errors]") == [code, 5, []]
    sim.run(until=lambda: rosters(sim) == before)


@pytest.mark.parametrize("options", ["", "newMatch: { private: true }"])
def test_a_page_whose_match_is_newer_than_the_save_logs_in_as_it_first_did(node, options):
    sim = Simulation(Duel, limits=QUICK)
    save, page = sim.server.save(), Page(node, sim, options=options)
    sim.restart(save)
    page.run_until("client.reason || (events.some(([name]) => name === 'resumed') && client.player)")
    assert (page("client.reason"), rosters(sim), match_of(page).private) == (None, [["web"]], bool(options))


def test_a_page_that_was_kicked_after_a_restore_is_told_why(node):
    sim = Simulation(Duel, limits=QUICK)
    page = Page(node, sim)
    sim.restart(sim.server.save())
    sim.server.matches[0].players[0].kick("too late")
    page.run_until("client.reason")
    assert page("client.reason") == {"text": "too late", "cause": "kicked"}


def test_a_page_can_neither_edit_the_settings_nor_call_an_actor_of_its_last_match(node):
    sim = Simulation(Duel, settings={"dice": [6]})
    page = Page(node, sim)
    with pytest.raises(Thrown, match="not extensible"):
        page("client.world.settings.dice.push(8)")
    page(f"void log.push({TABLE})")
    new = match_of(page).move_all(tw.NewMatch())
    page.run_until(f"client.code === '{new.code}' && client.player")
    with pytest.raises(Thrown, match="this actor is gone"):
        page("void log[0].bump()")


@pytest.mark.parametrize("game", [Versioned, Versioned()], ids=["many", "one"])
def test_a_page_that_states_another_version_is_told_to_update(node, game):
    sim = Simulation(game)
    text = "Please update the game. You have version 1.0, and the server has version 1.1."
    assert refusal(node, sim, "version: '1.0'") == {"text": text, "cause": "version"}
    assert refusal(node, sim, "version: '1.2'")["text"].startswith("The server has not been updated yet.")
    for name, options in ("same", "version: '1.1'"), ("any", ""):
        Page(node, sim, name, options).frozen = True


def test_a_page_is_told_to_update_when_its_server_comes_back_newer(node):
    class Newer(Duel, version="1.2"):
        pass

    sim = Simulation(Versioned, limits=QUICK)
    page = Page(node, sim, options="version: '1.1'")
    sim.restart(sim.server.save(), Newer)
    page.run_until("client.reason")
    assert page("client.reason.text").startswith("Please update the game. You have version 1.1")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("code: 'A', newMatch: {}", "only one of quickMatch, newMatch and code"),
        ("code: 12345678", "code must be a string"),
        ("newMatch: true", "newMatch must be a plain object"),
        ("newMatch: { privat: true }", "newMatch has no option privat; it has private, settings"),
        ("newMatch: {}, spectate: true", "nobody to watch"),
        ("newMatch: { settings: new Map() }", "settings must be a plain object"),
        ("quickMatch: { settings: { since: new Date() } }", "is not plain data"),
        ("quickMatch: { mode: 'blitz' }", "quickMatch has no option mode"),
        ("quickMatch: { party: 'otters' }", "both a word and a size"),
        ("quickMatch: { party: ' ', partySize: 2 }", "both a word and a size"),
        ("quickMatch: { party: 'otters', partySize: '2' }", "positive whole number"),
        ("quickMatch: { party: 'x'.repeat(65), partySize: 2 }", "at most 64 characters"),
        ("quickMatch: { party: 'otters', partySize: 2 }, spectate: true", "spectators form no party"),
        ("spectate: 'false'", "true or false"),
        ("version: 1.1", "version must be a string"),
    ],
)
def test_a_mistake_in_the_options_throws_at_the_call(node, options, complaint):
    with pytest.raises(Thrown, match=complaint):
        node.ask(code=f"start({{ {options} }})")


def test_a_page_waits_on_for_its_party_through_a_redeploy(node):
    sim = Simulation(Duel)
    page = Page(node, sim, options="quickMatch: { party: 'otters', partySize: 2 }", wait=False)
    page.run_until("events.length")
    save = sim.server.save()
    sim.server.close(restarting=True)
    sim.restart(save)
    sim.connect("bob", match=tw.QuickMatch(party="otters", party_size=2))
    page.run_until("client.player")
    assert rosters(sim) == [["bob", "web"]]


@pytest.mark.parametrize("frames", range(0, 14, 2))
def test_a_page_that_quits_at_any_point_of_a_move_frees_its_seat_at_once(node, frames):
    sim = Simulation(Duel, network=tw.Network(latency_ms=50), frame_rate=20)
    ada, page = sim.connect("ada"), Page(node, sim)
    new = sim.match_of(ada).move_all(tw.NewMatch())
    sim.run(seconds=frames / 20)
    page("client.close()")
    sim.run(seconds=2)
    assert (new.free_seats, new.game.left) == (1, ["web"])
