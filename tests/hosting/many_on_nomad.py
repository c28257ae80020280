"""Eight processes of many matches on a real Nomad agent. `test_nomad.py` runs this, inside its namespaces."""

import signal
from contextlib import ExitStack

import psutil
import pytest

import tickwire as tw
from tests.hosting.games import Small
from tests.hosting.kit import wait_for
from tests.hosting.on_nomad import ADDRESS, agent  # noqa: F401
from tests.hosting.scenario import questions
from tickwire.beacon import NoRoom
from tickwire.hosting import Config, Fleet, Nomad, State

CONFIG = Config(matches=3, drain_s=0, idle_s=300)
PRIVATE = tw.NewMatch(private=True, settings={"rounds": 3})


def new_fleet():
    nomad = Nomad(ADDRESS, cpu_mhz=100, memory_mb=128, start_s=120)
    return Fleet("tests.hosting.games:Patient", nomad, name="many", config=CONFIG, max_processes=8, answer_s=10)


def process_of(name):
    """Only this test's own are in its namespace."""
    (found,) = [p for p in psutil.process_iter(["environ"]) if (p.info["environ"] or {}).get("TICKWIRE_NAME") == name]
    return found


def test_eight_processes_fill_are_found_by_code_and_outlive_the_fleet_and_one_another():
    with ExitStack() as stack:
        fleet, clients = stack.enter_context(new_fleet()), []

        assert len(fleet.up(7, timeout_s=120)) == 7
        waiting = fleet.allocate(match=tw.QuickMatch(settings={"mode": "blitz"}))
        with questions() as asked:
            parties = [fleet.allocate(match=PRIVATE) for _ in range(20)]
        assert asked == [party.url for party in parties for _ in range(2)]
        assert len(fleet.status()) == 8, "seven are full, so the eighth has been started ahead"
        parties += [fleet.allocate(match=PRIVATE) for _ in range(3)]
        assert len({party.url for party in parties}) == 8
        with pytest.raises(NoRoom, match="max_processes=8"):
            fleet.allocate(match=PRIVATE)

        fleet.close()
        fleet = stack.enter_context(new_fleet())
        with questions() as asked:
            assert [fleet.find(party.code.lower()) for party in parties] == [party.urls for party in parties]
        assert asked == []
        assert fleet.allocate(match=tw.QuickMatch(settings={"mode": "blitz"})).code == waiting.code
        one_in_each = list({party.match: party for party in parties}.values())
        for party in one_in_each:
            clients.append(stack.enter_context(tw.Client(Small, party.url, options=party.reservation.options(0))))
            clients.append(stack.enter_context(tw.Client(Small, fleet.find(party.code)[0], code=party.code)))
        wait_for(lambda: all(client.player and len(client.world.players) == 2 for client in clients), clients)
        assert [client.code for client in clients] == [party.code for party in one_in_each for _ in range(2)]
        assert all(client.world.settings == {"rounds": 3} for client in clients)

        lost = one_in_each[-1]
        process_of(lost.match).send_signal(signal.SIGKILL)
        for _ in range(2):
            clients.pop().close()
        wait_for(lambda: {match.name: match.state for match in fleet.status()}[lost.match] is State.FAILED, clients)
        with pytest.raises(tw.Refused, match="no match has that code"):
            new_fleet().find(lost.code)
        assert all(len(client.world.players) == 2 and client.reason is None for client in clients)
        assert fleet.allocate(match=PRIVATE).match == "many-9"
        assert fleet.down() == 8
