import csv
import io
import json
import os
import re

import pytest

import tickwire as tw
from tests.replay.kit import Arrow, Chat, Item, Knight, Stance, played, recording
from tests.systems import is_private, open_to_all
from tickwire.cli import main
from tickwire.replay import mark


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = main(["replay", *map(str, arguments)])
        out, err = capsys.readouterr()
        return out if code == 0 else (code, err)

    return run


def test_info_needs_no_game(run, melee):
    text = run("info", melee)
    assert "Melee, 20 ticks a second" in text and "0:10.0" in text and "knight 3" in text and "blow" in text
    facts = json.loads(run("info", melee, "--json", "--game", "tests.replay.test_changed_game:Sequel"))
    assert (facts["duration_s"], facts["complete"], facts["metadata"]) == (10, True, {"cup": "spring"})
    assert "Arrow is gone" in facts["changes"]
    assert [cls["name"] for cls in facts["schema"]["actors"]] == ["Knight", "Arrow"]


def test_export_tells_everything_in_order(run, path):
    with recording(path) as sim:
        world = sim.server.world
        knight = sim.server.add_stand_in("ada").pawn
        sim.run(ticks=1)
        knight.position, knight.stance, knight.bag, knight.secret = (1.234, -2), Stance.CROUCH, [Item("gem", 2)], 5
        knight.shout("ho", knight), world.broadcast(Chat("hi", knight.owner)), mark(sim.game, "goal", 3)
        sim.run(ticks=1)
        knight.set_when("stance", False)
        world.spawn(Arrow(turn=tw.Quat(0, 0, 1, 0)), parent=knight)
        sim.run(ticks=1)
        knight.owner.kick()
    lines = [json.loads(line) for line in run("export", path).splitlines()]
    changed = {"position": [1.23, -2], "stance": "CROUCH", "bag": [{"name": "gem", "count": 2}]}
    link, spawned = {"owner": 1, "net.parent": None}, lines[2]["values"]
    assert spawned.items() >= (link | {"name": "ada", "health": 100, "kills": {}}).items() and "secret" not in spawned
    assert [(r["time_s"], r["event"], r["name"], r["id"], r["values"]) for r in lines] == [
        (0, "map", "", None, {}),
        (0, "join", "ada", 1, {}),
        (0, "spawn", "Knight", 1, spawned),
        (0.05, "marker", "goal", None, {"data": 3}),
        (0.05, "update", "Knight", 1, changed),
        (0.05, "call", "Knight.shout", 1, {"word": "ho", "at": 1}),
        (0.05, "message", "Chat", None, {"text": "hi", "by": 1}),
        (0.1, "spawn", "Arrow", 2, link | {"net.parent": 1, "position": [0, 0, 0], "turn": [0, 0, 1, 0]}),
        (0.1, "update", "Knight", 1, {"stance": None}),
        (0.15, "despawn", "Knight", 1, {}),
        (0.15, "despawn", "Arrow", 2, {}),
        (0.15, "leave", "ada", 1, {}),
    ]  # fmt: skip


@pytest.mark.parametrize("start", [0, 2, 4.35])
def test_an_export_from_any_moment_adds_up_to_the_final_state(run, melee, start):
    actors = {}
    for record in map(json.loads, run("export", melee, "--start", start).splitlines()):
        if record["event"] in ("spawn", "update"):
            actors.setdefault(record["id"], {}).update(record["values"])
        elif record["event"] == "despawn":
            del actors[record["id"]]
    assert {id: values["position"] for id, values in actors.items()} == {
        actor.id: list(actor.position) for actor in played(melee)[0].world.all()
    }


def test_a_players_text_cannot_become_a_formula(run, path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "a;=1", "a\n=1", "\uff1d1", 'a;"=1', "'a"]
    with recording(path) as sim:
        sim.server.add_stand_in("=cmd()").pawn.luck = -1.5
        for text in [*texts, "plain, as it is - 1=1"]:
            sim.server.world.broadcast(Chat(text, None))
    rows = list(csv.DictReader(io.StringIO(run("export", path, "--format", "csv"), newline="")))
    said = [row["value"] for row in rows if row["field"] == "text"]
    assert [text.replace("'", "") for text in said[:-1]] == [text.replace("'", "") for text in texts]
    assert said[-1] == "plain, as it is - 1=1"
    cells = [cell for row in rows for cell in row.values()]
    pieces = [piece.lstrip(' "') for cell in cells for piece in re.split("[;\t\r\n]", cell)]
    assert [piece for piece in pieces if piece.startswith(("=", "+", "-", "@", "\uff1d"))] == ["-1.5"]


ODD = "\x1b[2J\x00\x7f\x9b\u202e\u2028[/b]Zo\u00eb"


def test_a_games_text_cannot_drive_the_terminal(run, path):
    with recording(path) as sim:
        sim.server.world.broadcast(Chat(ODD, None))
        mark(sim.game, ODD, {ODD: ODD})
    for command in ("info", "info --json", "play", "export", "export --format csv"):
        text = run(*command.split(), path)
        assert "[/b]Zo\u00eb" in text and text.replace("\r\n", "").replace("\n", "").isprintable()
    assert json.loads(run("export", path).splitlines()[-1])["values"]["text"] == ODD


def test_an_error_cannot_drive_the_terminal(run, capsys):
    assert run("info", "a\x1b[2J\nb") == (1, "tickwire: there is no file a\\x1b[2J\\nb\n")
    with pytest.raises(SystemExit):
        run("play", "match.twr", "--speed", "\x1b[2J[/b]")
    assert "\\x1b[2J[/b]" in capsys.readouterr().err


def test_a_csv_file_tells_excel_its_encoding_and_a_pipe_does_not(run, path, tmp_path):
    with recording(path) as sim:
        sim.server.add_stand_in("Zo\u00eb")
    run("export", path, "-o", tmp_path / "out.csv")
    piped = run("export", path, "--format", "csv")
    assert (tmp_path / "out.csv").read_bytes() == b"\xef\xbb\xbf" + piped.encode() and "Zo\u00eb" in piped


@pytest.mark.unix
def test_only_the_owner_can_read_a_replay_or_an_export(run, path, tmp_path, monkeypatch, request):
    umask = os.umask(0)
    request.addfinalizer(lambda: os.umask(umask))
    new, old, redirected = tmp_path / "new.csv", tmp_path / "old.jsonl", tmp_path / "redirected"
    path.write_text("public"), old.write_text("public")
    with path.open() as spy, old.open() as other_spy:
        with recording(path, overwrite=True):
            assert path.stat().st_mode & 0o777 == 0o600
        run("export", path, "-o", new), run("export", path, "-o", old, "--overwrite")
        assert spy.read() == other_spy.read() == "public"
    with redirected.open("w") as out, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", out)
        run("export", path)
    assert redirected.read_text() == old.read_text() != ""
    assert {file.stat().st_mode & 0o777 for file in (path, new, old, redirected)} == {0o600}


def test_an_export_is_private_wherever_it_is_written(run, melee, tmp_path, monkeypatch):
    run("export", melee, "-o", tmp_path / "new")
    with (tmp_path / "redirected").open("w") as out, monkeypatch.context() as patch:
        open_to_all(out.name)
        patch.setattr("sys.stdout", out)
        run("export", melee)
    assert is_private(tmp_path / "new") and is_private(tmp_path / "redirected")


def test_export_overwrites_only_when_asked_and_never_the_replay(run, melee, tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("mine")
    assert "already exists" in run("export", melee, "-o", out)[1] and out.read_text() == "mine"
    assert "is the replay itself" in run("export", melee, "-o", melee, "--overwrite")[1]
    assert "cannot write" in run("export", melee, "-o", tmp_path / "no" / "out")[1]
    assert "before the start" in run("export", melee, "--start", 5, "--end", 2)[1]
    run("export", melee, "-o", out, "--overwrite")
    assert out.read_text("utf-8-sig").startswith('"tick","time_s"')


def test_play_prints_events_and_says_if_the_match_was_cut_short(run, path):
    with recording(path) as sim:
        sim.run(ticks=5)
        sim.server.world.spawn(Knight()).shout("ho")
        sim.run(ticks=20)
        text = run("play", path, "--speed", "inf")
    assert "call    Knight.shout #1 word='ho'" in text and "cut short" in text
    assert "cut short" not in run("play", path, "--speed", 100)


def test_play_draws_a_table_on_a_terminal(run, melee, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert "Melee  0:10.0 of 0:10.0" in run("play", melee, "--speed", "inf")


def test_a_wrong_file_is_one_line(run, path):
    path.write_text("not a replay " * 20)
    for command in ("info", "play", "export"):
        assert run(command, path) == (1, f"tickwire: {path} is not a tickwire replay\n")
