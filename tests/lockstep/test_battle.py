"""The battle demo."""

import json
import subprocess
import sys

from tickwire.demos.battle.game import Battle, Battlefield, Enlist, March, Rally
from tickwire.demos.battle.terrain import CENTRE, flow_towards
from tickwire.lockstep import check_determinism


def test_the_demo_heals_a_named_desync_among_20000_units(tmp_path):
    picture = tmp_path / "battle.png"
    command = [sys.executable, "-m", "tickwire", "demo", "battle", "--headless", "--json", "--seconds", "3"]
    result = subprocess.run([*command, "--screenshot", picture], capture_output=True, text=True, timeout=180)
    assert result.returncode == 0, result.stdout + result.stderr
    report = json.loads(result.stdout)
    assert (report["converged"], report["units"], report["clients"], report["resyncs"]) == (True, 20_000, 4, 1)
    assert report["desync_fields"] == ["units.health"] and report["flow_field_bytes"] >= 2**20
    assert report["late_join_tick"] > 0 and 0 < report["payload_bytes_per_client_s"] < 2000
    assert picture.stat().st_size > 50_000


def test_the_battle_is_deterministic_and_its_armies_meet_on_dry_land():
    state = Battlefield.muster(800)
    script = {
        1: [(0, Enlist(army + 1, army)) for army in range(4)],
        2: [(player, Rally(*CENTRE)) for player in (1, 2, 3, 4)],
        60: [(1, March(*CENTRE, flow_towards(state.ground, *CENTRE))), (2, March(0, 0, b"short"))],
    }
    check_determinism(Battle, state, script, ticks=110)
    x, y = state.units.position >> 16
    assert sum(army.losses for army in state.armies) > 0 and state.ground[y, x].min() >= 0
    assert [army.flow is not None for army in state.armies] == [True, False, False, False]
