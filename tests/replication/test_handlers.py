"""`@tw.on_message`: a game takes only the messages that it means to."""

import pytest

import tickwire as tw
from tickwire.testing import Simulation


class Chat(tw.Message):
    text: str = ""


class Decree(Chat):
    pass


class Ready(tw.Message):
    pass


class Lobby(tw.Game, messages=[Chat, Decree, Ready]):
    def __init__(self):
        self.log = []

    @tw.on_message(Chat)
    def hear(self, player, message):
        self.log.append((player.name, message.text))

    @tw.on_message(Chat, Ready)
    def wake(self, player, message):
        self.log.append(type(message))


def played(game, *messages, reliable=True):
    sim = Simulation(game)
    ada = sim.connect("ada")
    for message in messages:
        ada.send(message, reliable)
    sim.run(seconds=1)
    return game.log, ada.reason


def test_each_method_gets_its_classes_in_the_order_of_their_definition():
    assert played(Lobby(), Chat("hi"), Ready()) == ([("ada", "hi"), Chat, Ready], None)


@pytest.mark.parametrize("reliable", [True, False])
def test_any_other_class_closes_the_client_even_a_subclass(reliable):
    log, reason = played(Lobby(), Decree("I win"), reliable=reliable)
    assert log == [] and "@on_message(Decree)" in reason and reason.cause is tw.Cause.PROTOCOL


def test_a_plain_on_message_gets_the_rest():
    class Tolerant(Lobby):
        def on_message(self, player, message):
            self.log.append("rest")

    assert played(Tolerant(), Ready(), Decree()) == ([Ready, "rest"], None)


def test_a_marked_method_named_on_message_takes_only_its_classes():
    class Strict(tw.Game, messages=[Chat, Ready]):
        log = []

        @tw.on_message(Chat)
        def on_message(self, player, message):
            self.log.append(message.text)

    log, reason = played(Strict(), Chat("hi"), Ready())
    assert log == ["hi"] and "Ready" in reason


def test_server_only_rules_override_and_add_handlers_for_the_same_clients():
    class Rules(Lobby):
        def hear(self, player, message):
            self.log.append("overridden")

        @tw.on_message(Decree)
        def obey(self, player, message):
            self.log.append("obeyed")

    sim = Simulation(Rules())
    ada = sim.connect(game=Lobby)
    ada.send(Chat())
    ada.send(Decree())
    sim.run(seconds=1)
    assert sim.game.log == ["overridden", Chat, "obeyed"]


def plain(self, player, message): ...
def short(self, message): ...
async def awaiting(self, player, message): ...


@pytest.mark.parametrize(
    ("base", "mark", "words"),
    [
        (tw.Game, lambda: tw.on_message(plain), r"@on_message\(Chat\)"),
        (tw.Game, lambda: tw.on_message(Chat)(plain), "not in the messages"),
        (Lobby, lambda: tw.on_message(Chat)(short), r"\(self, player, message\)"),
        (Lobby, lambda: tw.on_message(Chat)(awaiting), "async"),
        (Lobby, lambda: tw.on_message(Chat)(staticmethod(plain)), "plain method"),
        (tw.Actor, lambda: tw.on_message(Chat)(plain), "goes on a Game"),
    ],
)
def test_a_mistake_is_named_where_the_class_is_defined(base, mark, words):
    with pytest.raises(tw.DeclarationError, match=words):
        type("Wrong", (base,), {"handle": mark()})
