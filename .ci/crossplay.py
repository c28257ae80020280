"""usage: crossplay.py COMMAND...

Plays the dungeon against COMMAND, which is the game frozen with frozen_player.py: as its guests, and then as its host.
Each time there is a guest over UDP and one over WebSocket.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack

from emberdeep.bot import Bot
from emberdeep.rules.game import Emberdeep
from emberdeep.rules.heroes import Hero
from emberdeep.rules.quest import Quest, Say

import tickwire as tw

LISTEN = "udp://127.0.0.1:0", "ws://127.0.0.1:0"
PATIENCE_S = 300


def launch(stack: ExitStack, *arguments: str) -> subprocess.Popen:
    command = [*sys.argv[1:], "--folder", stack.enter_context(tempfile.TemporaryDirectory()), *arguments]
    drivers = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    game = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | drivers)
    stack.callback(game.kill)
    return game


def watch(games: list[subprocess.Popen], clients: list[tw.Client]) -> None:
    """Go along, without shooting, until the frozen players have slain a monster and cheered. Then answer them."""
    give_up_at = time.monotonic() + PATIENCE_S

    def until(holds) -> None:
        while not all(map(holds, clients)):
            assert time.monotonic() < give_up_at, "it never came about"
            assert not any(game.poll() for game in games), "the frozen game has failed"
            for client in clients:
                if client.mine(Hero) and client.world.map.depth:
                    client.controls = Bot(client).steer(client.mine(Hero)).replace(shoot=False)
                client.update()
                assert not client.reason or client.reason.cause is tw.Cause.SHUTDOWN, (
                    client.reason.cause,
                    client.reason,
                )
            time.sleep(0.01)

    until(lambda client: len(client.world.all(Hero)) == 3)
    for client in clients:
        client.mine(Hero).choose(client.mine(Hero).calling, ready=True)
    until(lambda client: client.world.map.depth and any(hero.kills for hero in client.world.all(Hero)))
    until(lambda client: sum(line.text.endswith(": olé") for line in client.world.one(Quest).log) == len(games))
    clients[0].send(Say("bravo"))
    until(lambda client: all(game.poll() == 0 for game in games))


with ExitStack() as stack:
    host = launch(stack, "--listen", *LISTEN)
    urls = next(line for line in host.stdout if line.startswith("listening on")).split()[2:]
    guests = [stack.enter_context(tw.Client(Emberdeep, url, name=url[:2])) for url in urls]
    watch([host], guests)
    assert all(guest.reason for guest in guests)
    print("the frozen dungeon has hosted from its menu, saved and continued")

with ExitStack() as stack:
    server = stack.enter_context(tw.ServerProcess(Emberdeep, *LISTEN))
    own = stack.enter_context(tw.Client(Emberdeep, server.urls[0], name="host"))
    watch([launch(stack, "--join", url) for url in server.pinned_urls], [own])
    print("the frozen dungeon has played on this system's server")
