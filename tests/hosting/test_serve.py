import json
import os
import re
import signal
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest

import tickwire as tw
from tests.arena import Chat, Ship
from tests.hosting.games import Small
from tests.hosting.kit import ANY_PORT, PATIENCE_S, SECRET, SMALL, command, on_a_thread, served, wait_for
from tests.systems import IS_WINDOWS
from tickwire.beacon import Beacon, BeaconClient
from tickwire.cli import main
from tickwire.hosting import Config, JoinTokens, host, run
from tickwire.replay import Replay, ReplayError


def test_serve_and_bots_run_a_game_in_separate_processes(tmp_path):
    (tmp_path / "server.toml").write_text(f'game = "{SMALL}"\nlisten = "{ANY_PORT}"\nmap = "file"\nname = "file"')
    variables = os.environ | {"TICKWIRE_TOKEN_SECRET": SECRET, "TICKWIRE_MAP": "variable", "TICKWIRE_NAME": "variable"}
    with served(tmp_path, "--config", tmp_path / "server.toml", "--name", "flag", env=variables) as (server, url):
        with BeaconClient(url) as beacon:
            status = beacon.wait(beacon.status())
        assert (status.name, status.map) == ("flag", "variable")
        with command(
            "bots", SMALL, url, "--count", 6, "--processes", 2, "--seconds", 3, "--json", env=variables
        ) as bots:
            report = json.loads(bots.communicate(timeout=PATIENCE_S)[0])
        assert bots.returncode == 1
        server.drain() if IS_WINDOWS else server.send_signal(signal.SIGINT)
        assert url in server.communicate(timeout=PATIENCE_S)[1]
        assert server.returncode == 0
    assert (report["bots"], report["joined"], report["processes"]) == (6, 4, 2)
    assert report["failures"] == {"full: the server is full": 2}
    assert 0 < report["tick_ms"]["p50"] <= report["tick_ms"]["max"]
    assert report["tick_budget_ms"] == 100
    assert min(report["down_bytes_per_bot_s"], report["up_bytes_per_bot_s"], report["rtt_ms"]["p50"]) > 0


def test_a_token_spent_before_a_restart_is_refused_after_it(tmp_path):
    variables, token, outcomes = os.environ | {"TICKWIRE_TOKEN_SECRET": SECRET}, None, []
    for _ in range(2):
        with served(tmp_path, SMALL, "--listen", ANY_PORT, "--key-file", tmp_path / "key", env=variables) as (_, url):
            token = token or JoinTokens(SECRET).mint("ada", server=url, expires_in_s=600)
            with tw.Client(Small, url, token=token) as ada:
                wait_for(lambda ada=ada: ada.player or ada.reason, [ada])
                outcomes.append(ada.reason)
        (tmp_path / "urls").unlink()
    assert outcomes == [None, "the join token was issued before this server started; ask for a new one"]


@pytest.mark.unix
def test_sigterm_drains_and_a_second_one_closes_with_the_reason(tmp_path):
    with served(tmp_path, SMALL, "--listen", ANY_PORT, "--drain-s", 600) as (server, url), tw.Client(Small, url) as ada:
        heard = []
        ada.on(Chat, heard.append)
        wait_for(lambda: ada.player, [ada])
        server.terminate()
        assert wait_for(lambda: heard, [ada]) == [Chat("closing in 600 s")]
        assert ada.connected
        server.terminate()
        reason = wait_for(lambda: ada.reason, [ada])
        assert (reason, reason.cause) == ("the server is shutting down", tw.Cause.SHUTDOWN)
        assert server.wait(PATIENCE_S) == 0


def test_a_served_match_can_be_recorded_and_inspected(tmp_path, capsys):
    options = "--record", tmp_path / "{name}.twr", "--inspect", "--inspect-port", 0, "--drain-s", 0
    with (
        served(tmp_path, SMALL, "--listen", ANY_PORT, *options) as (server, url),
        tw.Client(Small, url, name="ada") as ada,
    ):
        page = next(line for line in server.stderr if line.startswith("inspector: ")).split()[-1]
        page = page if page.startswith("http://") else Path(page).read_text().strip()  # Off Linux, it has a token.
        wait_for(lambda: ada.player and ada.world.mine(Ship), [ada])
        assert main(["inspect", page, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["players"] == 1
        assert "tickwire_" in fetch(page.replace("/?", "/metrics?") if "?" in page else page + "metrics")
        server.drain()
        assert server.wait(PATIENCE_S) == 0
    with Replay(tmp_path / "Small.twr") as replay:
        assert any("ada" in repr(record) for record in replay.records())
    with pytest.raises(ReplayError, match="exists"):
        host(Small(), Config(listen=ANY_PORT, record=tmp_path / "Small.twr"))


def test_one_server_takes_every_kind_of_client_and_serves_a_page(tmp_path):
    (tmp_path / "www").mkdir()
    (tmp_path / "www" / "index.html").write_text("<h1>Play</h1>")
    schemes = "udp", "ws", "wss", "wt"
    listen = [word for scheme in schemes for word in ("--listen", f"{scheme}://127.0.0.1:0")]
    with served(tmp_path, SMALL, *listen, "--static", tmp_path / "www") as (server, _), ExitStack() as stack:
        page = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.:]+/", line)))
        assert fetch(page) == "<h1>Play</h1>"
        urls = (tmp_path / "urls").read_text().split()
        assert tuple(url.partition(":")[0] for url in urls) == schemes
        clients = [stack.enter_context(tw.Client(Small, url)) for url in urls]
        wait_for(lambda: all(len(client.world.all(Ship)) == 4 for client in clients), clients)
        with BeaconClient(urls[1]) as beacon:
            assert beacon.wait(beacon.status()).players == 4


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=PATIENCE_S) as response:
        return response.read().decode()


def test_ping_prints_the_status_with_the_servers_text_escaped(capsys):
    with on_a_thread(Small(), name="Friday\x1b[2J", map="dunes") as server:
        assert main(["ping", server.pinned_urls[0], "--timeout-s", "60"]) == 0
        lines = [line.split(None, 1) for line in capsys.readouterr().out.splitlines()]
        assert main(["ping", server.urls[0], "--timeout-s", "60", "--json"]) == 0
    assert lines[:4] == [
        ["name", r"Friday\x1b[2J"],
        ["game", "Small"],
        ["map", "dunes"],
        ["players", "0/4, 0 reserved"],
    ]
    assert json.loads(capsys.readouterr().out)["free"] == 4


def test_an_error_is_one_line_that_cannot_drive_the_terminal(capsys):
    assert main(["serve", SMALL, "--config", "a\x1b[2J\n[red]b"]) == 1
    assert capsys.readouterr().err.startswith(r"tickwire: cannot read a\x1b[2J\n[red]b: ")
    with pytest.raises(SystemExit):
        main(["serve", SMALL, "--[red]\x1b[2J"])
    assert r"--[red]\x1b[2J" in capsys.readouterr().err


def test_ping_fails_when_the_server_does_not_answer(capsys):
    with tw.Server(Small(), ANY_PORT) as never_updated:
        assert main(["ping", never_updated.urls[0], "--timeout-s", "0.1"]) == 1
        assert f"no answer from {never_updated.urls[0]} in 0.1 s" in capsys.readouterr().err


def test_the_beacon_that_serving_adds_lets_no_stranger_reserve():
    with on_a_thread(Small()) as server, BeaconClient(server.urls[0]) as beacon:
        assert "takes no reservations" in str(wait_for_failure(beacon))
    with on_a_thread(Small(), reserve_secret=SECRET) as server, BeaconClient(server.urls[0]) as beacon:
        assert "matchmaker" in str(wait_for_failure(beacon))
    with on_a_thread(Small(), beacon=False) as server, pytest.raises(tw.UsageError):
        server.service(Beacon)


def wait_for_failure(beacon):
    reply = beacon.reserve()
    wait_for(reply.done, [beacon])
    return reply.exception()


def test_the_url_file_replaces_nothing_but_urls(tmp_path):
    (tmp_path / "game.py").write_text("import tickwire")
    config = Config(listen=ANY_PORT, url_file=tmp_path / "game.py", seconds=0)
    with pytest.raises(tw.ConfigError, match="holds something else"):
        run(host(Small(), config), config)
    assert (tmp_path / "game.py").read_text() == "import tickwire"


def test_a_wrong_url_file_leaves_no_replay_behind(tmp_path):
    config = Config(listen=ANY_PORT, url_file=tmp_path / "no" / "urls", record=tmp_path / "match.twr", seconds=0)
    with pytest.raises(tw.ConfigError, match="its folder is missing"):
        run(host(Small(), config), config)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name the game"),
        (["tests.hosting.games:Smal"], "has no 'Smal'"),
        (["tests.hosting.games:Needy"], "Needy() is missing a required argument: 'level'"),
        ([SMALL, "--config", "nowhere.toml"], "cannot read nowhere.toml"),
        ([SMALL, "--log-level", "inof"], "--log-level must be one of"),
        ([SMALL, "--limits", "timeout=3"], "did you mean timeout_s"),
        ([SMALL, "--network", "6g"], "no network is named '6g'"),
        ([SMALL, "--agones"], "AGONES_SDK_HTTP_PORT"),
        ([SMALL, "--url-file", "no/such/folder"], "cannot write the url_file"),
    ],
)
def test_a_wrong_command_gets_one_line(arguments, message, capsys, monkeypatch):
    monkeypatch.setattr("tickwire.logs.configure", lambda level: None)
    monkeypatch.delenv("AGONES_SDK_HTTP_PORT", raising=False)
    assert main(["serve", *arguments, "--listen", ANY_PORT, "--seconds", "0"]) == 1
    assert message in capsys.readouterr().err
