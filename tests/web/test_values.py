"""Values that a page could get wrong without a sign, and errors that it could miss."""

import itertools

import pytest

import tickwire as tw
from tests.web.node import Page, Thrown
from tests.web.test_client import as_on_the_web, node, simulation  # noqa: F401
from tests.web.zoo import Walker
from tickwire.game import blueprint_of

# ruff: noqa: F811

STEAM_ID = 76561197960287931


class Kit(tw.Struct):
    tools: list[str] = tw.field(default_factory=lambda: ["rope"])


class Hero(tw.Actor):
    bag: list[str] = tw.field(default_factory=lambda: ["bread"], when=tw.When.OWNER_ONLY)
    luck: int = tw.field(default_factory=lambda: 7, when=tw.When.OWNER_ONLY)
    kit: Kit = tw.field(when=tw.When.OWNER_ONLY)


class Quest(tw.Game, actors=[Hero]):
    def on_start(self):
        self.world.spawn(Hero(bag=["the map"], luck=1, kit=Kit(tools=[])))


def test_a_hidden_field_reads_as_what_its_factory_makes(node):
    page = Page(node, simulation(game=Quest))
    assert page("['bag', 'luck', 'kit'].map((name) => client.world.one('Hero')[name])") == [
        ["bread"],
        7,
        {"tools": ["rope"]},
    ]


def test_a_factory_that_varies_changes_no_fingerprint_and_is_not_called_for_a_page(node):
    serials = itertools.count(1)

    def declare():
        class Coin(tw.Actor):
            serial: int = tw.field(default_factory=serials.__next__)

        class Mint(tw.Game, actors=[Coin]):
            pass

        return Mint

    first, second = declare(), declare()
    sim, before = simulation(game=first), next(serials)
    Page(node, sim)
    assert next(serials) == before + 1
    assert blueprint_of(first).fingerprint == blueprint_of(second).fingerprint


def test_an_int_beyond_what_a_number_holds_is_exact_both_ways(node):
    sim = simulation()
    page, walker = Page(node, sim), sim.server.world.one(Walker)
    walker.notes, walker.jumps = [STEAM_ID, 2**53 - 1], -STEAM_ID
    sim.run(1)
    page("void (globalThis.me = client.world.mine('Walker'))")
    assert page("[...me.notes, me.jumps]") == [{"bigint": str(STEAM_ID)}, 2**53 - 1, {"bigint": str(-STEAM_ID)}]
    page("me.note(me.notes[0])")
    sim.run(1)
    assert walker.notes[2] == STEAM_ID
    with pytest.raises(Thrown, match=r"FieldError: Walker\.note\.number .* give it as a bigint"):
        page(f"me.note({STEAM_ID})")


def test_an_async_handlers_exception_goes_to_on_error(node):
    before = "client.on('joined', async () => { await null; throw new Error('late') })"
    page = Page(node, simulation(), before=before)
    assert page("errors") == ["Error: late"]


@pytest.mark.parametrize("options", ["", "version: ''"])
def test_the_hint_in_its_handshake_saves_a_page_a_round_trip(node, options):
    sim = simulation(tw.Network(latency_ms=250))
    began = sim.now
    Page(node, sim, options=options)
    assert (sim.now - began) / 0.5 == pytest.approx(3, abs=0.4)  # The handshake, the login, and the map.
