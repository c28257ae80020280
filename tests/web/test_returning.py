"""A page that reloads, comes back, or joins again after an end. On virtual time."""

import pytest

import tickwire as tw
from tests.matches.games import Duel
from tests.web.node import Page
from tests.web.test_client import BAD, as_on_the_web, node, simulation  # noqa: F401
from tests.web.test_matches import story
from tests.web.zoo import WALK, Walker, Zoo
from tickwire.testing import Simulation

# ruff: noqa: F811


class Diary(Zoo):
    def on_start(self):
        super().on_start()
        self.story = []

    def on_login(self, login):
        self.story.append(("login", login.name))

    def on_disconnect(self, player):
        self.story.append(("disconnect", player.id))

    def on_resume(self, player):
        self.story.append(("resume", player.id))

    def on_leave(self, player):
        self.story.append(("leave", player.id))


def unload(page):
    page("dispatchEvent(new Event('pagehide'))")
    page.frame()
    page.frozen = True


def reload(page, options="", name="web", after_s=1, navigation="reload"):
    unload(page)
    page.sim.run(after_s)
    return Page(page.node, page.sim, name, f"navigation: '{navigation}', {options}")


@pytest.mark.parametrize("seed", range(3))
def test_a_reload_is_the_same_player_with_the_same_actors(node, seed):
    sim = simulation(BAD, seed, Diary)
    page = Page(node, sim)
    page("client.world.mine('Walker').note(7)")
    sim.run(2)
    player, walker = page.player, sim.server.world.one(Walker)
    for _ in range(2):
        page = reload(page)
        assert page.player is player
        assert page("[client.world.mine('Walker').id, client.world.mine('Walker').notes]") == [walker.id, [7]]
    sim.run(60)
    assert sim.server.game.story == [("login", "web"), *[("disconnect", 1), ("resume", 1)] * 2]
    assert page("[errors, client.reason, stored.size]") == [[], None, 0]


@pytest.mark.parametrize(
    ("options", "limits", "held_s"),
    [
        ("", {}, 5),
        ("", {"reload_s": 0}, 0),
        ("", {"resume_s": 2}, 2),
        ("leaveWithPage: false", {}, 10 + 30),
    ],
)
def test_the_seat_of_a_closed_tab_is_held_only_so_long(node, options, limits, held_s):
    sim = simulation(game=Diary, limits=tw.Limits(**limits))
    page = Page(node, sim, options=options)
    (seat,) = sim.server.session.seats.values()
    unload(page)
    began = sim.now
    sim.run(until=lambda: not sim.server.players, seconds=60)
    assert sim.now - began == pytest.approx(held_s, abs=0.2)
    assert seat.leaving.cause is (tw.Cause.TIMEOUT if options else tw.Cause.CLOSED)
    assert (("disconnect", 1) in sim.server.game.story) == bool(held_s)


@pytest.mark.parametrize(
    "change",
    [
        {"name": "another"},
        {"options": "token: 'other'"},
        {"options": "options: { skin: 2 }"},
        {"after_s": 6},
        {"navigation": "navigate"},
    ],
)
def test_a_page_that_is_late_or_logs_in_otherwise_is_a_new_player(node, change):
    sim = simulation(game=Diary)
    page = reload(Page(node, sim), **change)
    sim.run(6)
    assert [player.id for player in sim.server.players] == [page.player.id] == [2]


def test_a_wrong_ticket_takes_nobodys_seat(node):
    sim = simulation(game=Diary)
    unload(Page(node, sim))
    node.ask(code="for (const [key, seat] of stored) stored.set(key, seat.replace(/[0-9a-f]{32}/, '0'.repeat(32)))")
    assert Page(node, sim, options="navigation: 'reload'").player.id == 2


def test_a_reload_returns_to_its_private_match_unless_it_names_another(node):
    sim = Simulation(Duel)
    other, page = sim.connect("ada"), Page(node, sim, options="newMatch: { private: true }")
    code = page("client.code")
    for options in ("newMatch: { private: true }", f"code: '{code}'"):
        page = reload(page, options)
        assert page("[client.code, client.player.id, client.world.mine('Hand').secret]") == [code, 1, 1]
    assert reload(page, f"code: '{other.code}'")("client.code") == other.code


@pytest.mark.parametrize(("away_s", "id"), [(1, 1), (20, 2)])
def test_a_page_that_the_browser_brings_back_joins_by_itself(node, away_s, id):
    sim = simulation(game=Diary)
    page = Page(node, sim)
    story(page)
    unload(page)
    sim.run(away_s)
    page.frozen = False
    page("dispatchEvent(new Event('pageshow'))")
    page.run_until("client.player")
    assert (page.player.id, page("stored.size")) == (id, 0)
    assert [name for name in story(page) if "join" in name] == ["rejoining", "joined"]


def test_a_page_that_was_frozen_for_a_minute_is_told_so_and_joins_again_with_its_code_and_controls(node):
    sim = simulation(BAD)
    page = Page(node, sim, before=f"client.predict('Walker', {WALK}); client.controls = {{ push: [1, 0] }}")
    page("void (globalThis.old = client.world.mine('Walker'))")
    page.frozen = True
    sim.run(60)
    page.frozen = False
    page.run_until("client.reason")
    assert page("client.reason") == {
        "cause": "seat_lost",
        "text": "you were away too long, or the server has restarted",
    }
    story(page)
    page("void client.rejoin().then(({ id }) => log.push(id))")
    assert page("[client.reason, client.player]") == [None, None]
    page.run_until("log.length")
    assert page("[log, old.alive, client.world.all().length, errors, warnings]") == [[2], False, 1, [], []]
    told = story(page)
    assert told.index("despawned") < told.index("rejoining") < told.index("joined")
    sim.run(1)
    assert page("client.world.mine('Walker').position.x") > sim.server.world.one(Walker).position.x > 0


def test_a_page_that_freezes_while_it_reconnects_asks_the_server_before_it_gives_up(node):
    sim = simulation()
    page = Page(node, sim)
    sim.network = tw.Network(loss=1)
    sim.run(11)
    page.frozen, sim.network = True, tw.Network()
    sim.run(60)
    page.frozen = False
    page.run_until("client.reason")
    assert page("client.reason.cause") == "seat_lost"


def test_a_handler_may_answer_every_end_with_a_rejoin_and_does_not_flood(node):
    class Closed(Diary):
        def on_login(self, login):
            super().on_login(login)
            raise tw.Refused("not today")

    sim = simulation(game=Closed)
    page = Page(node, sim, before="client.on('disconnected', () => void client.rejoin())", wait=False)
    sim.run(5)
    assert 5 <= len(sim.server.game.story) <= 10
    assert page("errors") == []


def test_rejoin_does_nothing_in_play_and_close_calls_it_off(node):
    sim = simulation(game=Diary)
    page = Page(node, sim)
    assert page("client.rejoin() === client.joined")
    page("client.close(); client.rejoin().catch((error) => log.push(error)); client.close()")
    sim.run(2)
    assert sim.server.game.story == [("login", "web"), ("leave", 1)]
    assert page("[log, client.reason.cause]") == [["TickwireError: the player left"], "closed"]


@pytest.mark.parametrize("is_kept", [True, False])
def test_the_maker_of_a_match_joins_it_again_or_else_makes_another(node, is_kept):
    sim = Simulation(Duel)
    page = Page(node, sim, options="newMatch: { private: true }")
    code = page("client.code")
    if is_kept:
        sim.connect("friend", code=code)
    page("client.close()")
    sim.run(60)
    page("void client.rejoin()")
    page.run_until("client.player || client.reason")
    assert page("[client.reason, client.code]")[0] is None and (page("client.code") == code) is is_kept
