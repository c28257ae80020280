"""`tickwire serve --matches --save`."""

import contextlib
import random
from collections import Counter
from typing import ClassVar

import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, served, wait_for
from tests.matches.games import Duel, Table
from tickwire.hosting import Config, host, run
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform


class Restless(Duel):
    def move_on(self, code):
        with contextlib.suppress(tw.Refused):
            self.match.move(self.world.players, code or tw.NewMatch())


class Ladder(Duel):
    visits: ClassVar[list[str]] = []

    def on_join(self, player):
        self.visits.append(player.name)
        self.table.count = len(self.visits)


class Hosted(Simulation):
    def __init__(self, file, game=Duel, seed=0, every_s=1):
        self.file, self.config = file, Config(matches=1000, save=file, save_every_s=every_s)
        super().__init__(game, seed, frame_rate=30)

    def _serve(self, game, options):
        return host(game, self.config, platform=MemoryPlatform(self.hub))

    @property
    def figures(self):
        return self.server.stats.services["autosave"]

    def run_to_the_next_save(self):
        """The file is written on a thread, so that takes real time."""
        count = self.figures["saves"]
        wait_for(lambda: self.run(seconds=0.5) or self.figures["saves"] > count)

    def saved(self):
        return Simulation(Restless, restore=self.file.read_bytes()).server


@pytest.fixture
def file(tmp_path):
    return tmp_path / "duels.save"


def counts(server):
    return {match.code: match.game.table.count for match in server.matches}


def lasting(server, count):
    matches = [server.new_match(private=True) for _ in range(count)]
    for match in matches:
        match.empty_s = float("inf")
    return matches


def test_matches_and_codes_survive_sigterm_and_players_ride_through(tmp_path, file):
    options = "tests.matches.games:Duel", "--matches", 9, "--save", file, "--listen"
    with served(tmp_path, *options, ANY_PORT) as (first, url):
        clients = [tw.Client(Duel, url, name="ada"), tw.Client(Duel, url, name="eve", match=tw.NewMatch(private=True))]
        wait_for(lambda: all(client.player for client in clients), clients)
        wait_for(clients[1].world.one(Table).bump().done, clients)
        codes, back = [client.code for client in clients], []
        for client in clients:
            client.on(tw.Joined, lambda event: back.append(event))
        first.drain()
        wait_for(lambda: first.poll() is not None, clients)
        assert first.returncode == 0
    (tmp_path / "urls").unlink()
    with served(tmp_path, *options, url.partition("#")[0]) as (_, again):
        wait_for(lambda: len(back) == 2, clients)
        clients.append(tw.Client(Duel, again, name="fay", code=codes[1]))
        wait_for(lambda: clients[-1].player, clients)
        assert again == url and [client.code for client in clients] == [*codes, codes[1]]
        assert [client.world.one(Table).count for client in clients] == [0, 1, 1]
        for client in clients:
            client.close()


def visit(url):
    """Return how many visits there have been, once the match has ended again."""
    with tw.Client(Ladder, url) as client:
        wait_for(lambda: client.player and client.world.one(Table).count, [client])
        count, code = client.world.one(Table).count, client.code
    with tw.Client(Ladder, url, code=code, spectate=True) as watcher:
        wait_for(lambda: watcher.reason, [watcher])
    return count


def test_an_idle_server_keeps_its_class_variables_from_one_process_to_the_next(tmp_path, file):
    with served(tmp_path, f"{__name__}:Ladder", "--matches", 9, "--save", file, "--listen", ANY_PORT) as (first, url):
        assert visit(url) == 1
        first.drain()
        assert wait_for(lambda: first.poll() is not None) and first.returncode == 0
    for count in 2, 3:
        with tw.ServerProcess(Ladder, ANY_PORT, matches=9, save=str(file)) as server:
            assert visit(server.urls[0]) == count


def test_an_autosave_with_no_match_holds_the_class_variables(file, monkeypatch):
    with Hosted(file, Ladder) as sim:
        monkeypatch.setattr(Ladder, "visits", ["ada"])
        sim.run_to_the_next_save()
        Ladder.visits = []
        assert Simulation(Ladder, restore=file.read_bytes()).server.matches == []
        assert Ladder.visits == ["ada"]


def test_an_autosave_takes_a_few_matches_in_each_update_and_forgets_those_that_ended(file):
    with Hosted(file) as sim:
        matches = lasting(sim.server, 60)

        def count_frames():
            for match in sim.server.matches:
                match.game.table.count += 1

        sim.each_frame.append(count_frames)
        sim.run(seconds=1.2)
        matches[0].close()  # It has been taken by now, and the last has not.
        matches[-1].close()
        (late,) = lasting(sim.server, 1)
        sim.run_to_the_next_save()
        saved = counts(sim.saved())
        assert list(saved) == [match.code for match in (*matches[1:-1], late)]
        assert max(Counter(saved.values()).values()) <= 5


@pytest.mark.parametrize("seed", range(2))
def test_whoever_moves_during_an_autosave_is_in_it_exactly_once(file, seed):
    chance, names = random.Random(seed), [f"player {number}" for number in range(16)]
    with Hosted(file, Restless, seed, every_s=0.1) as sim:
        zones = lasting(sim.server, 30)
        for name in names:
            sim.connect(name)

        def move_some():
            match = chance.choice([each for each in sim.server.matches if each.players] or zones)
            free = [zone for zone in zones if zone.free_seats == 2 and zone is not match]
            match.world.after(0, match.game.move_on, chance.choice([None, chance.choice(free).code]))

        sim.run_to_the_next_save()  # It may have begun before the last had joined.
        sim.each_frame.append(lambda: chance.random() < 0.5 and move_some())
        for _ in range(4):
            sim.run_to_the_next_save()
            matches = sim.saved().matches
            seated = [player.name for match in matches for player in match.players]
            expected = [guest.name for match in matches for guest in match.session.seating.promises.guests]
            assert sorted([*seated, *expected]) == sorted(names)
        assert sim.figures["unsaved_matches"] == 0 and sum(len(sim.events(c, tw.Moved)) for c in sim.clients) > 30


def test_a_match_that_cannot_be_saved_keeps_its_last_save_and_spoils_no_other(file, caplog):
    sim = Hosted(file)
    sound, spoilt = lasting(sim.server, 2)
    sim.run_to_the_next_save()
    newer = lasting(sim.server, 5)
    for match in spoilt, *newer:
        match.world.after(6000, lambda: None)
    sound.game.table.count = spoilt.game.table.count = 7
    for _ in range(4):
        sim.run_to_the_next_save()
    assert counts(sim.saved()) == {sound.code: 7, spoilt.code: 0}
    assert (sim.figures["unsaved_matches"], sim.figures["failures"]) == (6, 0)
    (complaint,) = [record.message for record in caplog.records if record.levelname == "ERROR"]
    assert f"the match {spoilt.session.label} was not saved (its last good save is kept): " in complaint
    assert f"{newer[0].session.label} was not saved (it has no earlier save)" in complaint
    assert "lambda" in complaint and complaint.endswith("Nor were 3 more")
    sound.game.table.count = 8
    with pytest.raises(tw.SaveError, match=rf"duels\.save, the match {spoilt.session.label} was not saved"):
        run(sim.server, Config(seconds=0))
    assert counts(sim.saved()) == {sound.code: 8, spoilt.code: 0}


def test_a_match_that_is_spoilt_as_it_is_restored_keeps_the_save_that_it_came_from(file):
    class Careless(Duel):
        def on_restore(self):
            self.rule = lambda: None

    with Hosted(file) as sim:
        (match,) = lasting(sim.server, 1)
    with Hosted(file, Careless) as sim:
        assert list(counts(sim.saved())) == [match.code] and sim.figures["unsaved_matches"] == 1
        del sim.server.matches[0].game.rule
    run(sim.server, Config(seconds=0))


def test_a_save_of_the_other_kind_is_refused_and_left_alone(file):
    Hosted(file).close()
    data = file.read_bytes()
    with pytest.raises(tw.SaveError, match=r"cannot restore .*duels\.save.*with --matches"):
        host(Duel, Config(listen=ANY_PORT, save=file))
    assert file.read_bytes() == data


def test_an_autosave_warns_of_an_object_that_matches_share_and_not_of_what_a_mover_brings(file, caplog):
    sim = Hosted(file)
    first, second = lasting(sim.server, 2)
    sim.connect("ada", code=first.code)
    first.players[0].data = {"bag": []}
    first.move(first.players, second)
    for _ in range(2):
        sim.run_to_the_next_save()
    assert "another match" not in caplog.text
    first.game.board = second.game.board = {}
    for _ in range(2):
        sim.run_to_the_next_save()
    assert "Duel.board holds a dict that another match holds too" in caplog.text
    sim.server.close()
