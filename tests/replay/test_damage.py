import random
import sqlite3
import zlib
from contextlib import closing

import msgspec
import pytest

from tests.replay.kit import Joust, played, state_of
from tickwire.replay import Playback, Replay, ReplayError


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


@pytest.fixture
def copy(melee, path):
    path.write_bytes(melee.read_bytes())
    return path


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "there is no file"),
        (lambda path: (path.unlink(), path.mkdir()), "is not a file"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("hello " * 99), "is not a tickwire replay"),
        (lambda path: (path.unlink(), sql(path, "CREATE TABLE pets (name)")), "another program's SQLite database"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "copied only in part"),
        (lambda path: sql(path, "PRAGMA user_version = 3"), "has replay format 3.*upgrade tickwire"),
        (lambda path: sql(path, "UPDATE header SET data = substr(data, 1, 50)"), "damaged in its header"),
        (lambda path: sql(path, "DROP TABLE maps"), "damaged: no such table: maps"),
        (lambda path: sql(path, "UPDATE markers SET data = '{'"), "damaged in its markers"),
        (lambda path: sql(path, "DELETE FROM blocks"), "holds nothing"),
        (lambda path: sql(path, "CREATE VIEW v AS SELECT 1"), "more than tables"),
    ],
)
def test_a_wrong_file_gets_its_cause(copy, spoil, cause):
    spoil(copy)
    with pytest.raises(ReplayError, match=cause) as caught:
        Replay(copy)
    assert str(copy) in str(caught.value)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("UPDATE blocks SET data = zeroblob(99)", "checksum"), ("DELETE FROM blocks", "is missing")],
)
def test_damage_costs_only_the_stretch_up_to_the_next_checkpoint(melee, copy, statement, cause):
    sql(copy, f"{statement} WHERE first_tick = 51")
    with Playback(Joust, copy) as playback:
        with pytest.raises(ReplayError, match=rf"damaged at 2\.5 s: .*{cause}"):
            playback.advance(9)
        assert playback.time_s == 2.45
        playback.seek(4)
        playback.advance(9)
        assert state_of(playback.world) == state_of(played(melee)[0].world)


def test_a_block_that_is_wrongly_listed_as_a_checkpoint_is_not_taken_for_an_empty_world(copy):
    sql(copy, "UPDATE blocks SET checkpoint = 1 WHERE first_tick = 51")
    with Playback(Joust, copy) as playback, pytest.raises(ReplayError, match="a checkpoint is missing"):
        playback.seek(tick=51)


def test_a_flipped_bit_is_reported_or_changes_no_actor(melee, path):
    original, dice, reported = melee.read_bytes(), random.Random(2), 0
    expected = state_of(played(melee)[0].world)
    used = [position for position, byte in enumerate(original) if byte]
    for position in dice.sample(used, 80):
        data = bytearray(original)
        data[position] ^= 1 << dice.randrange(8)
        path.write_bytes(data)
        try:
            assert state_of(played(path)[0].world) == expected
        except ReplayError:
            reported += 1
    assert reported > 40


@pytest.mark.parametrize("table", ["header", "blocks"])
def test_nonsense_with_a_valid_checksum_raises_nothing_else(melee, copy, table, caplog):
    dice, reported = random.Random(4), 0
    rows = sql(copy, f"SELECT rowid, data FROM {table} LIMIT 6")
    for _ in range(60):
        row, sealed = dice.choice(rows)
        data = bytearray(zlib.decompress(sealed))
        data[dice.randrange(len(data))] = dice.randrange(256)
        sql(copy, f"UPDATE {table} SET data = ? WHERE rowid = ?", zlib.compress(data), row)
        try:
            with Playback(Joust, copy) as playback:
                playback.advance(3)
                playback.seek(2.5)
                msgspec.json.encode([playback.changes, *playback.replay.records(0, 3)])
        except ReplayError:
            reported += 1
        sql(copy, f"UPDATE {table} SET data = ? WHERE rowid = ?", sealed, row)
    assert reported > 12


def rewrite(path, table, change):
    row, sealed = sql(path, f"SELECT rowid, data FROM {table} LIMIT 1")[0]
    content = msgspec.msgpack.decode(zlib.decompress(sealed))
    change(content)
    sql(path, f"UPDATE {table} SET data = ? WHERE rowid = ?", zlib.compress(msgspec.msgpack.encode(content)), row)


def spoil_enum(header):
    fields = [field for cls in header["schema"]["actors"] for field in cls["fields"]]
    next(field for field in fields if field["name"] == "stance")["type"]["members"] = 5


@pytest.mark.parametrize(
    ("table", "change", "cause"),
    [("header", spoil_enum, "damaged"), ("blocks", lambda block: block[3][0].__setitem__(0, -1), "damaged.*>= 0")],
    ids=["a type's description", "a negative tick"],
)
def test_a_well_formed_file_with_an_impossible_value_is_damaged(copy, table, change, cause):
    rewrite(copy, table, change)
    with pytest.raises(ReplayError, match=cause):
        played(copy)
