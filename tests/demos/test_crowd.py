import collections

import numpy as np
import pygame
import pytest

import tickwire as tw
from tests.demos.kit import colours_in, refusal_of, report_of
from tickwire.demos.crowd.game import SIGHT, Campus, Lookout, Pedestrian, Pilgrim, Whirl
from tickwire.demos.crowd.tracks import read_tracks
from tickwire.demos.crowd.view import View
from tickwire.testing import Simulation

# One walks east for 4 s. The other walks north, from 1 s to 2 s.
TWO = "1 7 0 0\n26 9 5 5\n51 9 5 7\n101 7 4 0\n"


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "tracks.txt").write_bytes(text.encode(encoding))
        return tmp_path / "tracks.txt"

    return save


def test_ten_thousand_walk_and_each_client_has_a_part(capsys, tmp_path):
    report = report_of(capsys, "crowd", "--bots", 1, "--seconds", 1, "--screenshot", tmp_path / "crowd.png")
    assert (report["actors"], report["clients"], report["converged"]) == (10_000, 2, True)
    assert 100 < report["actors_per_client"] < 2000
    picture = pygame.image.load(tmp_path / "crowd.png")
    assert all(len(colours_in(picture.subsurface(x, 70, 600, 540))) > 100 for x in (20, 660))


def test_a_client_has_exactly_those_in_sight_after_its_player_has_moved(monkeypatch):
    sim = Simulation(Whirl(1000), seed=1, network=tw.Network.named("bad"), frame_rate=30)
    you = sim.connect("you")
    lookout, view = you.world.mine(Lookout), View(sim.server, you, "bad")
    start, walkers = lookout.position, sim.server.world.columns(Pilgrim).position.copy()
    for held in ({pygame.K_d: True, pygame.K_UP: True}, {}):
        monkeypatch.setattr(pygame.key, "get_pressed", lambda held=held: collections.defaultdict(bool, held))
        view.steer()
        sim.run(1)
    sim.game.walking = False
    sim.run(3)
    sim.assert_converged()
    assert lookout.position.x > start.x + 15 and lookout.position.y < start.y - 15
    columns = sim.server.world.columns(Pilgrim)
    assert np.hypot(*(columns.position - walkers).T).min() > 4
    in_sight = columns.id[np.hypot(*(columns.position - tuple(lookout.position)).T) <= SIGHT]
    assert set(you.world.columns(Pilgrim).id) == set(in_sight) != set()


def test_a_pedestrian_is_in_the_clients_pane_exactly_while_it_is_drawn(save):
    sim = Simulation(Campus(read_tracks(save(TWO))), network=tw.Network(latency_ms=50))
    you = sim.connect("you")
    pygame.font.init()
    view, surface = View(sim.server, you, "slow"), pygame.Surface((1280, 700))

    def shows_second():
        view.draw(surface)
        pane = pygame.surfarray.array3d(surface.subsurface(660, 380, 600, 300))
        return bool(pane.max() > 200)

    for known, drawn in (2, 1), (2, 2), (1, 2), (1, 1):
        sim.run(until=lambda: (len(you.world.all()), len(you.world.drawn())) == (known, drawn))  # noqa: B023
        assert shows_second() == (drawn == 2)


def test_pedestrians_come_walk_and_go_as_recorded_and_then_start_again(save):
    sim = Simulation(Campus(read_tracks(save(TWO))))
    you = sim.connect("you")

    def seen_at(time_s):
        sim.game.walking = True
        sim.run(until=lambda: sim.game.elapsed_s > time_s - 0.01)
        sim.game.walking = False
        sim.run(0.5)
        return [(*p.position, p.heading) for p in sorted(you.world.all(Pedestrian), key=lambda p: p.track)]

    assert seen_at(0.5) == [pytest.approx((0.5, 0, 0), abs=0.01)]
    assert seen_at(1.5) == [pytest.approx(row, abs=0.01) for row in ((1.5, 0, 0), (5, 6, np.pi / 2))]
    assert seen_at(3.0) == [pytest.approx((3, 0, 0), abs=0.01)]
    assert len(seen_at(5.5)) == 2


def test_the_command_replays_a_file_to_eight_clients(capsys, save, tmp_path):
    report = report_of(capsys, "crowd", "--tracks", save(TWO), "--seconds", 1.2, "--screenshot", tmp_path / "two.png")
    assert (report["clients"], report["converged"]) == (8, True) and report["pedestrians"] >= 1
    assert len(colours_in(pygame.image.load(tmp_path / "two.png"))) > 20


def test_real_pedestrians_cross_a_real_lte_link(data):
    path, network = data / "ucy-students03.txt", tw.Network.from_trace(data / "ATT-LTE-driving-2016.down")
    sim = Simulation(Campus(read_tracks(path)), seed=3, network=network, frame_rate=30)
    clients = [sim.connect(f"client {number}") for number in range(8)]
    sim.run(until=lambda: sim.game.elapsed_s > 19.99, seconds=30)
    sim.game.walking = False
    sim.run(6)
    sim.assert_converged()
    rows = np.loadtxt(path)
    # Those in their last frame may be gone a rounding error early, and those in their first not yet come.
    staying = np.intersect1d(*(rows[rows[:, 0] == frame, 1] for frame in (491, 511)))
    expected = rows[(rows[:, 0] == 501) & np.isin(rows[:, 1], staying)][:, [2, 4]]
    assert len(expected) > 30
    for client in clients:
        offsets = expected[:, None] - client.world.columns(Pedestrian).position
        assert np.abs(offsets).max(2).min(1).max() < 0.006


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TWO.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (TWO.replace(" ", "\t"), "utf-16"),
        ("Campus, May 2007\nFrame, ID, X (m), Y (m)\n" + TWO.replace(" ", ","), "utf-8"),
        ("# by hand\n" + "\n".join(reversed(TWO.splitlines())) + "\n1 7 0 0", "utf-8"),
        ("y;x;id;frame;note\n0;0,0;7;1;\n5;5;9;26;\n7;5;9;51;\n0;4,0;7;101;", "utf-8"),
        ("1 7 0 3 0 1 0 0\n26 9 5 3 5 0 0 2\n51 9 5 3 7 0 0 2\n1.01e+02 7 4 3 0 1 0 0", "utf-8"),
        ("# id frame x y\n7 1 0 0\n9 26 5 5\n9 51 5 7\n7 101 4 0", "utf-8"),
        ("# columns: id, frame, x, y\n7 1 0 0\n9 26 5 5\n9 51 5 7\n7 101 4 0", "utf-8"),
        ("ped_id,frame_id,x (cm),pos_y,note\n7,1,0,0,\n9,26,500,5,runs\n9,51,500,7,\n7,101,400,0,", "utf-8"),
    ],
)
def test_tracks_are_read_however_they_were_saved(save, text, encoding):
    tracks = read_tracks(save(text, encoding))
    assert tracks.duration_s == 4
    assert [path.tolist() for path in tracks.paths] == [[[0, 0], [4, 0]], [[5, 5], [5, 7]]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no tracks"),
        ("1 7 0 0\n1 8 0 0", "covers no time"),
        ("1 7 0 0 0\n2 7 0 0 0", "line 1: found 5 columns"),
        (TWO + "111 7 4", "line 5: found 3 columns"),
        ("frame,id,x,y\n1,7,#N/A,0", "line 2: x should be a number, not '#N/A'"),
        ("frame,id,x,y\n" + TWO, "line 2: the header has 4 columns, but this row has 1"),
        ("1O 7 0 0\n" + TWO, "line 1: the frame should be a number, not '1O'"),
        ("who when east north\n" + TWO, "line 1: the frame should be a number, not 'who'; a header names"),
        ("id time x y\n" + TWO, "line 1: the header has no frame column"),
        ("frame id x(ft) y(ft)\n" + TWO, "line 1: x cannot be in 'ft'"),
        ("0 7 0 0\n0.4 7 1 0", "line 2: frame should be a whole number"),
        (TWO + "111 7 nan 0", "line 5: x should be a number, not 'nan'"),
        (TWO + "111 7 0 1e300", "line 5: y is 1e300, beyond the limit"),
        (TWO + "26 9 5 6", "line 5: id 9 has another position in frame 26"),
    ],
)
def test_bad_tracks_are_refused_with_the_line_and_the_cause(capsys, save, text, cause):
    assert cause in refusal_of(capsys, "crowd", "--tracks", save(text))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--tracks missing.txt", "cannot read missing.txt"),
        ("--actors 0", "--actors must be from 1 to 100,000"),
        ("--actors 5 --tracks tracks.txt", "leave out --actors"),
    ],
)
def test_a_bad_flag_is_refused_by_name(capsys, arguments, cause):
    assert cause in refusal_of(capsys, "crowd", *arguments.split())
