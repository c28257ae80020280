"""Features that know nothing of each other, in one game, over a bad network."""

import numpy as np

import tickwire as tw
from tests.arena import Arena, Controls, Ship
from tests.voice.kit import distance_db, gaps, speech, trimmed
from tickwire.beacon import Beacon, BeaconClient
from tickwire.replay import Playback, Recorder, mark
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform
from tickwire.voice import SAMPLE_RATE, Mic, Voice, team

BLOCK = SAMPLE_RATE // 60


class Squads(Arena, services=[Voice(to=team), Beacon(teams={"red": 2, "blue": 2})], max_players=4):
    def on_join(self, player):
        super().on_join(player)
        player.groups = {self.service(Beacon).team_of(player)}
        mark(self, "joined", player.name)


def test_one_game_uses_replication_prediction_voice_a_beacon_and_the_recorder(tmp_path):
    path, network = tmp_path / "match.twr", tw.Network(latency_ms=50, jitter_ms=15, loss=0.03)
    with Simulation(Squads(), 4, network, frame_rate=60, services=[Recorder(path, checkpoint_s=2)]) as sim:
        beacon = BeaconClient(sim.server.urls[0], platform=MemoryPlatform(sim.hub))
        sim.each_frame.append(beacon.update)
        sim.game.service(Beacon).on_reserve = lambda party: None
        red, blue = beacon.reserve(2, "red"), beacon.reserve(1, "blue")
        sim.run(until=lambda: red.done() and blue.done())
        tickets = zip(("ada", "bo", "cy"), (*red.result().tickets, *blue.result().tickets), strict=True)
        ada, bo, cy = (sim.connect(name, options={"reservation": ticket}) for name, ticket in tickets)

        said, heard, positions, leads = speech()[: 6 * SAMPLE_RATE], {bo: [], cy: []}, {}, []
        ship = sim.server.world.get(ada.world.mine(Ship).id)
        ada.service(Voice).mic, ada.controls = Mic.OPEN, Controls(move=(0.5, 0))
        for frame in range(7 * 60):
            ada.service(Voice).speak(said[frame * BLOCK : (frame + 1) * BLOCK])
            if frame == 200:
                ship.explode()
                status = beacon.status()
            sim.run(1 / 60)
            for client, blocks in heard.items():
                blocks.append(client.service(Voice).listen(BLOCK))
            positions[sim.server.tick] = ship.position.x
            leads.append(ada.world.mine(Ship).position.x - ship.position.x)
        ada.controls = Controls()
        sim.run(seconds=2)

        sim.assert_converged()
        assert bo.world.get(ship.id).position.x > 25
        assert min(leads[60:]) > 0, "the owner's ship is predicted, so it is ahead of the server's"
        assert status.result().players == 3
    teammate, enemy = (np.concatenate(blocks) for blocks in heard.values())
    assert gaps(teammate) == 0 and distance_db(said, teammate) < 2 and not enemy.any()
    assert abs(len(trimmed(teammate)) - len(trimmed(said))) < 0.2 * SAMPLE_RATE

    with Playback(Squads, path) as playback:
        assert (
            list(playback.replay.players.values()) == [m.data for m in playback.replay.markers] == ["ada", "bo", "cy"]
        )
        explosions = []
        playback.on(Ship.explode, explosions.append)
        playback.advance(playback.replay.duration_s)
        assert [exploded.id for exploded in explosions] == [ship.id]
        for tick in list(positions)[::-7]:
            playback.seek(tick=tick)
            assert abs(playback.world.get(ship.id).position.x - positions[tick]) <= 0.005 + 1e-9
