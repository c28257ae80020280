"""`tickwire serve --save`."""

import errno
import os
import signal
import sys

import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, PATIENCE_S, SECRET, command, served, wait_for
from tests.systems import is_private
from tickwire.cli import main
from tickwire.hosting import Config, Lifecycle, host, run
from tickwire.transport.web.withheld import why_withheld

TOWN = "tests.hosting.test_saving:Town"
CUT_BYTES = 50_000


class House(tw.Actor):
    pass


class Town(tw.Game, actors=[House]):
    def on_start(self):
        self.day = 1

    def on_join(self, player):
        self.world.spawn(House(), owner=player)


def die_in_the_next_save():
    """The kernel kills the process, with no chance to tidy up, when it has written `CUT_BYTES` of a file."""
    import resource

    sys.dont_write_bytecode = True
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (CUT_BYTES, CUT_BYTES))


class Doomed(Town):
    """It dies in its first save after the one at the start."""

    def on_start(self):
        self.day, self.ballast = 1, bytes(2 * CUT_BYTES)

    def on_restore(self):
        self.day += 1

    def on_tick(self, dt):
        die_in_the_next_save()
        self.day = -1


class DoomedAtOnce(Doomed):
    def on_start(self):
        super().on_start()
        self.day = -1
        die_in_the_next_save()


class Other(tw.Game):
    pass


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def file(tmp_path):
    return tmp_path / "town.save"


def start(file, game=Town, clock=None, **config):
    return host(game(), Config(listen=ANY_PORT, save=file, **config), clock=clock)


def saved_day(file):
    with tw.Server(Town(), ANY_PORT, restore=file.read_bytes()) as server:
        return server.game.day


def update_until(server, figure, count):
    wait_for(lambda: server.update() < 0 or server.stats.services["autosave"][figure] >= count)


def full_disk(descriptor):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_player_rides_through_sigterm_and_a_restart(tmp_path, file):
    options = TOWN, "--save", file, "--drain-s", 600, "--listen"
    with served(tmp_path, *options, ANY_PORT) as (first, url), tw.Client(Town, url, name="ada") as ada:
        house = wait_for(lambda: ada.world.all(House), [ada])[0].id
        first.drain()
        wait_for(lambda: first.poll() is not None, [ada])
        assert first.returncode == 0 and is_private(file)
        (tmp_path / "urls").unlink()
        with served(tmp_path, *options, url.partition("#")[0]) as (second, again):
            assert again == url
            wait_for(lambda: any(isinstance(event, tw.Resumed) and event.restored for event in ada.update()))
            assert [each.id for each in wait_for(lambda: ada.world.all(House), [ada])] == [house]
            second.kill()
            second.wait(PATIENCE_S)
        start(file).close()  # The lock has ended with its process.


def serve_until_killed(game, file):
    options = "--save", file, "--save-every-s", 0.1, "--listen", ANY_PORT
    with command("serve", f"tests.hosting.test_saving:{game.__name__}", *options) as process:
        errors = process.communicate(timeout=PATIENCE_S)[1]
        assert process.returncode == -signal.SIGXFSZ, errors
    assert file.with_name(".town.save.tmp").stat().st_size == CUT_BYTES


@pytest.mark.unix
def test_a_kill_in_mid_write_leaves_the_last_good_save_and_nothing_piles_up(file):
    serve_until_killed(DoomedAtOnce, file)
    assert not file.exists()
    for day in (1, 2, 3):
        serve_until_killed(Doomed, file)
        assert saved_day(file) == day
        assert sorted(os.listdir(file.parent)) == [".town.save.lock", ".town.save.tmp", "town.save"]
    with start(file) as server:
        assert server.game.day == 3
        assert sorted(os.listdir(file.parent)) == [".town.save.lock", "town.save"]


def test_a_failed_autosave_keeps_the_last_one_and_is_tried_again(file, monkeypatch, caplog):
    clock = Clock()
    server = start(file, clock=clock, save_every_s=30)
    server.game.day, clock.now = 2, 30
    update_until(server, "saves", 2)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_disk)
        server.game.day, clock.now = 3, 60
        update_until(server, "failures", 1)
    assert saved_day(file) == 2 and "was not saved" in caplog.text
    assert not list(file.parent.glob("*.tmp"))
    clock.now = 61
    update_until(server, "saves", 3)
    assert saved_day(file) == 3
    server.game.day = 4
    server.service(Lifecycle).drain()
    server.update()
    assert server.closed and saved_day(file) == 4


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_large_autosave_takes_turns_with_the_ticks_and_is_of_one_moment(file, is_cut_short):
    clock = Clock()
    with start(file, clock=clock, save_every_s=1) as server:
        server.game.day, clock.now = [[0] for _ in range(20_000)], 1
        for _ in range(5):
            server.update()
            server.game.day[-1][0] += 1
        assert saved_day(file) == 1
        if not is_cut_short:
            update_until(server, "saves", 2)
            assert saved_day(file) == [[0]] * 20_000
    assert saved_day(file)[-1] == [5]


def test_an_autosave_that_meets_what_cannot_be_saved_says_so(file, caplog):
    clock = Clock()
    with start(file, clock=clock, save_every_s=1) as server:
        server.game.rule, clock.now = lambda: None, 1
        update_until(server, "failures", 1)
        assert "Town.rule cannot be saved" in caplog.text
        del server.game.rule


def test_a_failed_last_save_is_an_error(file, monkeypatch):
    server = start(file)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(tw.SaveError, match=r"town\.save.*last good save"):
        run(server, Config(seconds=0))
    assert saved_day(file) == 1


@pytest.mark.parametrize("spoil", [lambda d: b"", lambda d: d[:-1], lambda d: d.replace(b"\n", b"\r\n"), None])
def test_a_bad_file_is_refused_by_name_and_left_alone(file, spoil):
    start(file, Town if spoil else Other).close()
    data = (spoil or bytes)(file.read_bytes())
    file.write_bytes(data)
    with pytest.raises(tw.SaveError, match=r"cannot restore .*town\.save"):
        start(file)
    assert file.read_bytes() == data
    file.unlink()
    start(file).close()


def test_what_would_fail_later_fails_at_the_start(file, capsys):
    class Odd(Town):
        def on_start(self):
            self.rule = lambda: None

    with pytest.raises(tw.SaveError, match=r"Odd\.rule"):
        start(file, Odd)
    assert not file.exists()
    for path in (file.parent, file.parent / "missing" / "town.save"):
        with pytest.raises(tw.SaveError, match="cannot save to"):
            start(path)
    assert main(["serve", TOWN, "--save-every-s", "5"]) == 1
    assert "save is not" in capsys.readouterr().err
    with pytest.raises(tw.ConfigError, match="same file"):
        start(file, key_file=file)
    with pytest.raises(tw.ConfigError, match="TICKWIRE_SAVE is empty"):
        Config.load(environment={"TICKWIRE_SAVE": ""})


def test_two_servers_cannot_share_a_file(file):
    with start(file), pytest.raises(tw.SaveError, match="another server"):
        start(file)
    start(file).close()


@pytest.mark.unix
def test_a_link_stays_a_link_and_shares_the_lock_of_its_target(file):
    link = file.with_name("link")
    link.symlink_to(file)
    with start(file), pytest.raises(tw.SaveError, match="another server"):
        start(link)
    start(link).close()
    assert link.is_symlink()


def test_the_config_stays_out_of_the_save(file):
    start(file, name="Oslo", reserve_secret=SECRET).close()
    assert SECRET.encode() not in file.read_bytes()
    assert saved_day(file) == 1


def test_a_served_folder_withholds_a_save_under_any_name(file):
    start(file).close()
    with file.open("rb") as opened:
        assert why_withheld("logo.png", opened) == "it is a save"
