import json
import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import tickwire as tw
from tests.hosting.games import Small
from tests.hosting.kit import REPORTING, ROOT, SECRET, SMALL, wait_for
from tests.hosting.scenario import fill_three_and_kill_one, process_of
from tests.systems import IS_WINDOWS, is_private
from tickwire.beacon import NoRoom
from tickwire.cli import main
from tickwire.hosting import Config, Fleet, FleetError, JoinTokens, LocalProcesses, State


@pytest.fixture
def make_fleet(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    made = []

    def make(game=REPORTING, idle_s=120, token_secret=None, **options):
        config = Config(drain_s=0, idle_s=idle_s, token_secret=token_secret)
        made.append(Fleet(game, LocalProcesses(tmp_path / "state"), config=config, **{"answer_s": 9} | options))
        return made[-1]

    yield make
    for fleet in made:
        fleet.down()


def test_three_full_matches_lose_one_and_play_on(make_fleet):
    fill_three_and_kill_one(make_fleet(max_matches=3))


def test_racing_programs_start_no_more_matches_than_they_need(make_fleet):
    fleets = [make_fleet(max_matches=2) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        outcomes = [pool.submit(fleet.allocate, 2) for fleet in fleets]
    parties = [outcome.result() for outcome in outcomes if not isinstance(outcome.exception(), NoRoom)]
    assert sorted(party.match[-1] for party in parties) == ["1", "1", "2", "2"]
    assert fleets[0].cancel(parties[0]) == 2
    with pytest.raises(tw.Refused, match="you are banned"):
        fleets[0].allocate(token="banned")
    with pytest.raises(tw.Refused, match="at most 4, not 5"):
        fleets[0].allocate(5)
    assert fleets[0].allocate(2).match == parties[0].match


def test_a_token_opens_one_match_and_other_users_see_no_secret(make_fleet, tmp_path):
    fleet = make_fleet(token_secret=SECRET)
    ours, theirs = fleet.allocate(3), fleet.allocate(3)
    token = JoinTokens(SECRET).mint("ada", server=ours.url)
    with (
        tw.Client(Small, ours.url, token=token, options=ours.reservation.options(0)) as seated,
        tw.Client(Small, theirs.url, token=token, options=theirs.reservation.options(0)) as refused,
    ):
        wait_for(lambda: seated.player and refused.reason, [seated, refused])
    assert "another server" in refused.reason
    home = tmp_path / "state" / ours.match
    folders = () if IS_WINDOWS else (home.parent, home)  # Windows guards each file, and not the way to it.
    assert [path.name for path in (*folders, *home.iterdir()) if not is_private(path)] == []
    process = psutil.Process(fleet.status()[0].status.details["pid"])
    shown = f"{process.cmdline()} {(home / 'log').read_text()} {ours} {fleet.status()}"
    assert not any(
        secret in shown for secret in (SECRET, process.environ()["TICKWIRE_RESERVE_SECRET"], token, *ours.tickets)
    )


def test_a_match_that_lacks_a_guard_of_the_config_is_not_handed_out(make_fleet):
    (unguarded,) = make_fleet().up()
    fleet = make_fleet(token_secret=SECRET)
    party = fleet.allocate()
    assert party.match != unguarded.name and fleet.allocate().match == party.match
    with tw.Client(Small, party.url) as stranger:
        assert "needs a join token" in wait_for(lambda: stranger.reason, [stranger])
    assert [match.state for match in fleet.status()] == [State.OUTDATED, State.READY]
    assert [match.state for match in make_fleet().status()] == [State.READY, State.READY]
    with pytest.raises(NoRoom, match=f"{party.match} is outdated: .* token_secret"):
        make_fleet(token_secret=SECRET[::-1], max_matches=2).allocate()


def test_a_hung_match_is_not_handed_out(make_fleet):
    (hung,) = make_fleet().up()
    process_of(hung).suspend()
    try:
        fleet = make_fleet(answer_s=1)
        assert fleet.allocate().match != hung.name
        assert fleet.status()[0].state is State.UNREACHABLE
    finally:
        process_of(hung).resume()


def test_an_empty_match_exits(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    scheduler = LocalProcesses(tmp_path)
    assert scheduler.start("idle-1", Config(game=SMALL, idle_s=0.2))
    wait_for(lambda: scheduler.placements("idle")[0].state.is_over)
    assert [match.state for match in Fleet(SMALL, scheduler, name="idle").status()] == [State.ENDED]


def test_a_game_that_cannot_start_is_tried_once_and_its_error_told(make_fleet):
    fleet = make_fleet("tests.hosting.games:Broken")
    with pytest.raises(FleetError, match="RuntimeError: the level is missing"):
        fleet.allocate()
    assert [match.state for match in fleet.status()] == [State.FAILED]


def test_a_record_whose_process_id_was_reused_stops_nothing(tmp_path):
    (tmp_path / "old-1").mkdir()
    (tmp_path / "old-1" / "match.json").write_text(json.dumps({"pid": os.getpid(), "reserve_secret": ""}))
    (tmp_path / "old-1" / "notes.txt").write_text("mine")
    assert Fleet(SMALL, LocalProcesses(tmp_path), name="old").down() == 0
    assert (tmp_path / "old-1" / "notes.txt").exists()


def test_the_commands_run_a_game_that_declares_no_beacon(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("tickwire.logs.configure", lambda level: None)
    monkeypatch.setenv("TICKWIRE_MAP", "dunes")
    fleet = SMALL, "--state", tmp_path
    try:
        assert [match["status"]["map"] for match in run("fleet", "up", *fleet)] == ["dunes"]
        party = run("fleet", "allocate", *fleet, "--size", 4)
        assert run("fleet", "status", *fleet)[0]["status"]["reserved"] == 4
        assert main(["bots", SMALL, party["url"], "--count", "1"]) == 1
        assert "1 failed  full: the server is full" in capsys.readouterr().out
        assert run("bots", SMALL, party["url"], "--tickets", ",".join(party["tickets"]), "--seconds", 2)["joined"] == 4
    finally:
        assert run("fleet", "down", *fleet) == {"stopped": 1}


def test_the_commands_run_processes_of_many_matches_and_an_empty_one_exits(tmp_path, monkeypatch, capsys):
    def run(command, *arguments):
        assert main(["fleet", command, SMALL, *arguments, "--state", str(tmp_path), "--matches", "2", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("tickwire.logs.configure", lambda level: None)
    monkeypatch.setenv("TICKWIRE_IDLE_S", "5")
    try:
        host = run("allocate", "--private", "--settings", "rounds=3")
        assert run("find", host["code"].lower())["url"] == host["url"]
        guest = run("allocate", "--code", host["code"])
        with tw.Client(Small, guest["url"], options={"reservation": guest["tickets"][0]}) as client:
            wait_for(lambda: client.player, [client])
            assert (client.code, client.world.settings) == (host["code"], {"rounds": 3})
        assert run("allocate")["match"] == host["match"]
        assert len(run("status")) == 2, "the first is full, so the second has been started ahead"
        wait_for(lambda: [match["state"] for match in run("status")] == ["ready", "ended"])
    finally:
        run("down")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["up", "arena"], "such as 'arena:Arena'"),
        (["up", SMALL, "--name", "../elsewhere"], "only letters"),
        (["up", SMALL, "--count", "33"], "max_matches=32"),
        (["up", SMALL, "--image", "game"], "give --nomad too"),
        (["allocate", SMALL, "--size", "0"], "cannot reserve"),
        (["allocate", SMALL, "--private"], "set matches in its config"),
        (["allocate", SMALL, "--matches", "9", "--settings", "blitz"], "--settings must be a table"),
        (["allocate", SMALL, "--matches", "9", "--new", "--code", "X"], "leave out --new"),
        (["up", SMALL, "--matches", "9", "--max-matches", "4"], "give only max_processes"),
        (["up", SMALL, "--matches", "9", "--max-processes", "2", "--count", "3"], "max_processes=2"),
        (["find", SMALL, "../../etc"], "no match has that code"),
        (["status", SMALL, "--nomad", "127.0.0.1:4646"], "should be like http://"),
    ],
)
def test_a_wrong_command_starts_nothing(arguments, message, tmp_path, capsys):
    assert main(["fleet", *arguments, "--state", str(tmp_path / "state")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "state").exists()
