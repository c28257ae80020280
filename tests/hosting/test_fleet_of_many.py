"""Fleets whose processes each hold many matches. Here a "process" is a server on a thread, so many are cheap."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, SECRET, wait_for
from tests.hosting.scenario import questions
from tickwire.beacon import Beacon, NoRoom
from tickwire.hosting import ApiError, Config, Fleet, FleetError, Scheduler, State, host
from tickwire.hosting.fleets.scheduler import Placement

NEW, BLITZ = tw.NewMatch(private=True), tw.QuickMatch(settings={"mode": "blitz"})


class Duel(tw.Game, services=[Beacon(teams={"red": 1, "blue": 1})], max_players=2, tick_rate=2):
    def on_start(self):
        self.service(Beacon).on_reserve = self.vet

    def vet(self, party):
        if party.token == "banned":
            raise tw.Refused("you are banned")
        if party.token == "broken":
            raise RuntimeError("the database is down")


class Threads(Scheduler):
    def __init__(self):
        self.servers, self.configs, self.threads, self.hung = {}, {}, [], set()
        self.callers, self.is_down, self._lock = [], False, threading.Lock()

    def placements(self, fleet):
        self.callers.append(threading.current_thread())
        if self.is_down:
            raise ApiError("the scheduler is down")
        with self._lock:
            return [self._placement(name, server) for name, server in self.servers.items()]

    def _placement(self, name, server):
        if server.closed:
            return Placement(name, State.ENDED)
        urls = tuple(server.pinned_urls)
        return Placement(name, State.UNREACHABLE, "", urls, urls[0], self.configs[name].reserve_secret)

    def start(self, name, config):
        with self._lock:
            if name in self.servers:
                return False
            server = self.servers[name] = host(Duel, config.replace(listen=ANY_PORT))
            self.configs[name], update = config, server.update
        server.update = lambda: threading.Event().wait(0.05) if name in self.hung else update()
        self.threads.append(threading.Thread(target=server.run))
        self.threads[-1].start()
        return True

    def stop(self, name):
        self.servers[name].stop()

    def forget(self, name):
        with self._lock:
            self.servers.pop(name).stop()


@pytest.fixture
def threads(monkeypatch):
    monkeypatch.setattr("tickwire.hosting.workload.WINDOW_S", 1e9)  # A busy machine must not change the choices.
    scheduler = Threads()
    yield scheduler
    for server in scheduler.servers.values():
        server.stop()
    for thread in scheduler.threads:
        thread.join()


@pytest.fixture
def make_fleet(threads):
    made = []

    def make(max_processes=None, answer_s=9, **settings):
        config = Config(**{"matches": 2, "drain_s": 0, "idle_s": 120} | settings)
        made.append(
            Fleet("a:Duel", threads, name="duel", config=config, max_processes=max_processes, answer_s=answer_s)
        )
        return made[-1]

    yield make
    for fleet in made:
        fleet.close()


@pytest.mark.parametrize("processes", [2, 24])
def test_the_questions_do_not_grow_with_the_processes(make_fleet, threads, processes):
    fleet = make_fleet(max_processes=processes)
    fleet.up(processes)
    parties = [fleet.allocate(match=NEW) for _ in range(2 * processes - 2)]
    threads.callers.clear()
    with questions() as asked:
        first, second = fleet.allocate(match=BLITZ), fleet.allocate(match=BLITZ)
        guest, last = fleet.allocate(code=parties[-1].code), fleet.allocate(match=NEW)
        assert [fleet.find(party.code) for party in parties] == [party.urls for party in parties]
    assert (first.code, guest.code, last.match) == (second.code, parties[-1].code, f"duel-{processes}")
    assert asked == [party.url for party in (first, second, guest, last) for _ in ("seats", "load")]
    assert threading.current_thread() not in threads.callers
    with questions() as asked, pytest.raises(NoRoom, match=f"max_processes={processes}"):
        fleet.allocate()
    assert asked == []


def test_a_waiting_player_is_found_in_whichever_process_by_whichever_program(make_fleet):
    fleet, other = make_fleet(matches=3), make_fleet(matches=3)
    leaving, *_ = [fleet.allocate(match=NEW) for _ in range(3)]
    waiting = fleet.allocate(match=BLITZ)
    assert fleet.cancel(leaving) == 1
    wait_for(lambda: fleet.status()[0].status.room)
    assert (other.allocate(match=BLITZ).code, waiting.match) == (waiting.code, "duel-2")
    assert other.allocate(match=BLITZ).match == "duel-1"


def test_loads_stay_fresh_without_an_allocation(make_fleet):
    fleet = make_fleet(max_processes=1, matches=1)
    party = fleet.allocate(match=NEW)
    with tw.Client(Duel, party.url, options=party.reservation.options(0)) as client:
        wait_for(lambda: client.player, [client])

    def has_room():
        try:
            return fleet.allocate()
        except NoRoom:
            return None

    assert wait_for(has_room).code != party.code


def test_it_starts_processes_ahead_keeps_room_for_rematches_and_lets_empty_ones_go(make_fleet, threads):
    fleet = make_fleet(matches=10, idle_s=3)
    parties = [fleet.allocate(match=NEW) for _ in range(6)]
    assert list(threads.servers) == ["duel-1"]
    parties.append(fleet.allocate(match=NEW))
    assert list(threads.servers) == ["duel-1", "duel-2"]
    parties += [fleet.allocate(match=NEW) for _ in range(3)]
    assert [party.match for party in parties] == ["duel-1"] * 9 + ["duel-2"]
    fleet.cancel(parties[-1])
    wait_for(lambda: [match.state for match in fleet.status()] == [State.READY, State.ENDED])
    with pytest.raises(tw.Refused, match="no match has that code"):
        make_fleet().find(parties[-1].code)


def test_racing_programs_pair_their_players_in_one_process(make_fleet, threads):
    fleets = [make_fleet(max_processes=2, matches=9) for _ in range(3)]
    with ThreadPoolExecutor(8) as pool:
        parties = list(pool.map(lambda number: fleets[number % 3].allocate(), range(8)))
    assert len({party.code for party in parties}) == 4 and list(threads.servers) == ["duel-1"]


def test_a_team_that_is_taken_everywhere_costs_few_questions(make_fleet):
    fleet = make_fleet(matches=1)
    for _ in range(6):
        fleet.allocate(team="red", match=tw.NewMatch())
    fleet.up(7)
    fleet.close()
    assert fleet.allocate(team="blue").match == "duel-1"
    with questions() as asked:
        assert fleet.allocate(team="red").match == "duel-7"
    assert len(set(asked)) == 3


def test_a_refusal_is_final_and_starts_nothing(make_fleet, threads):
    fleet = make_fleet()
    party, _ = fleet.allocate(), fleet.allocate()
    for options, error, words in [
        ({"token": "banned"}, tw.Refused, "you are banned"),
        ({"size": 3}, tw.Refused, "at most 1, not 3"),
        ({"code": party.code}, NoRoom, "has room for 0"),
        ({"code": party.code[0] + "X" * 8}, tw.Refused, "no match has that code"),
        ({"code": party.code, "token": "broken"}, FleetError, "duel-1 could not reserve"),
    ]:
        with pytest.raises(error, match=words):
            fleet.allocate(**options)
    assert list(threads.servers) == ["duel-1"]


@pytest.mark.parametrize("typed", ["", "XXXXXXXX", "4XXXXXXXX", "X6XXXXXXXX", "X34XXXXXXXX", "X4AAAAAAAA", "X" * 999])
def test_a_code_that_no_process_made_is_refused(make_fleet, typed):
    fleet = make_fleet(code_prefix="X")
    party = fleet.allocate()
    assert party.code[:2] == "X4" and fleet.find(f" {party.code[:5]}-{party.code[5:].lower()}") == party.urls
    with pytest.raises(tw.Refused, match="no match has that code"):
        fleet.find(typed)


def test_a_hung_process_is_passed_over_until_it_answers_again(make_fleet, threads):
    fleet = make_fleet(matches=20, answer_s=1)
    first = fleet.allocate()
    threads.hung.add("duel-1")
    assert fleet.allocate(match=NEW).match != "duel-1"
    with questions() as asked:
        fleet.allocate(match=NEW)
    assert first.url not in asked
    with pytest.raises(FleetError, match=r"duel-1.* did not answer"):
        fleet.allocate(code=first.code)
    threads.hung.clear()
    wait_for(lambda: fleet.allocate(team="blue").code == first.code)


def test_known_processes_are_used_while_the_scheduler_is_down(make_fleet, threads, caplog):
    fleet = make_fleet(matches=20)
    party = fleet.allocate()
    threads.is_down = True
    wait_for(lambda: "cannot list the fleet's processes" in caplog.text)
    assert (fleet.allocate().code, fleet.find(party.code)) == (party.code, party.urls)
    with pytest.raises(ApiError):
        make_fleet().allocate()


def test_a_process_that_lacks_a_guard_or_holds_one_match_is_not_handed_out(make_fleet):
    make_fleet(matches=None).up()
    unguarded = make_fleet().allocate()
    fleet = make_fleet(token_secret=SECRET)
    assert (unguarded.match, fleet.allocate().match) == ("duel-2", "duel-3")
    assert [match.state for match in fleet.status()] == [State.OUTDATED, State.OUTDATED, State.READY]
    for ask in fleet.find, lambda code: fleet.allocate(code=code):
        with pytest.raises(tw.Refused, match=r"outdated.* token_secret"):
            ask(unguarded.code)


def test_a_fleet_that_is_dropped_leaves_no_thread(threads):
    before = set(threading.enumerate())
    Fleet("a:Duel", threads, config=Config(matches=9)).allocate()
    gc.collect()
    wait_for(lambda: not [each for each in set(threading.enumerate()) - before if "fleet" in each.name])
