"""What must hold for a fleet on any scheduler."""

import threading
from contextlib import ExitStack, contextmanager
from unittest import mock

import psutil

import tickwire as tw
from tests.arena import Controls, Ship
from tests.hosting.games import Small
from tests.hosting.kit import wait_for
from tickwire.hosting import State
from tickwire.session import ClientSession


@contextmanager
def questions():
    """The URL to which each of this thread's beacon questions goes. A fleet's background has threads of its own."""
    asked, send, thread = [], ClientSession.send, threading.current_thread()

    def counting(session, channel, data):
        if channel == "beacon" and threading.current_thread() is thread:
            asked.append(str(session.dialer.url))
        send(session, channel, data)

    with mock.patch.object(ClientSession, "send", counting):
        yield asked


def process_of(match):
    """The test game tells its process id, which is checked against the match's name before it gets a signal."""
    process = psutil.Process(match.status.details["pid"])
    assert process.environ()["TICKWIRE_NAME"] == match.name
    return process


def fill_three_and_kill_one(fleet):
    """`fleet` runs `Reporting`, with `max_matches=3`."""
    assert len(fleet.up(3)) == 3
    parties = [fleet.allocate(size) for size in (3, 4, 2, 1, 2)]
    first, second, third = (party.match for party in parties[:3])
    assert [party.match for party in parties] == [first, second, third, first, third]
    assert len({party.url.partition("#key=")[2] for party in parties}) == 3

    with ExitStack() as stack:
        bots = {name: [] for name in (first, second, third)}

        def join(party):
            for member in range(len(party.tickets)):
                client = stack.enter_context(tw.Client(Small, party.url, options=party.reservation.options(member)))
                client.controls = Controls(move=(1, 0))
                bots.setdefault(party.match, []).append(client)

        def everyone():
            return [client for clients in bots.values() for client in clients]

        for party in parties:
            join(party)
        wait_for(lambda: all(client.player for client in everyone()), everyone())
        matches = {match.name: match for match in fleet.status()}
        assert [(match.status.players, match.status.reserved) for match in matches.values()] == [(4, 0)] * 3

        process_of(matches[second]).kill()
        for client in bots.pop(second):
            client.close()
        wait_for(lambda: {match.name: match.state for match in fleet.status()}[second] is State.FAILED, everyone())
        replacement = fleet.allocate(2)
        assert replacement.match not in matches
        join(replacement)
        wait_for(lambda: all(client.player for client in everyone()), everyone())

        def places():
            """Of the others' ships, which only a running server can move."""
            return [
                next(ship for ship in client.world.all(Ship) if ship.owner is not client.player).position.x
                for client in everyone()
            ]

        wait_for(lambda: all(len(client.world.all(Ship)) > 1 for client in everyone()), everyone())
        before = places()
        wait_for(lambda: all(now > then + 4 for then, now in zip(before, places(), strict=True)), everyone())

        assert fleet.down() == 3
        wait_for(lambda: all(client.reason for client in everyone()), everyone())
        assert {client.reason.cause for client in everyone()} == {tw.Cause.SHUTDOWN}
    assert fleet.status() == []
