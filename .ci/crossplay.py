"""A game that is played between two systems.

`crossplay.py host` prints its URLs and plays against one guest on each. `crossplay.py join URL...` is those guests.
`crossplay.py against COMMAND...` runs this program in both roles against COMMAND, which is the same program, frozen.
"""

import subprocess
import sys
import time
from contextlib import ExitStack

import tickwire as tw

LISTEN = "udp://127.0.0.1:0", "ws://127.0.0.1:0"
PATIENCE_S = 300
GOAL = 5.0


class Controls(tw.Input):
    move: float = tw.field(step=0.5, min=0, max=1)


class Runner(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    words: list[str] = tw.field(default_factory=list)

    def simulate(self, controls: Controls, dt: float) -> None:
        self.x = min(self.x + controls.move * 10 * dt, GOAL)

    @tw.rpc.request
    def say(self, word: str) -> str:
        self.words.append(word)
        return word.upper()


class Race(tw.Game, actors=[Runner], tick_rate=30):
    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Runner(), owner=player)


def play(clients: list[tw.Client], is_host: bool, has_failed=lambda: False) -> None:
    """Each runs to the goal and says a word, and sees that all others have. The host stays until they have left."""
    give_up_at = time.monotonic() + PATIENCE_S

    def until(holds) -> None:
        while not all(map(holds, clients)):
            assert time.monotonic() < give_up_at, "it never came about"
            assert not has_failed(), "the guests' program has failed"
            for client in clients:
                client.controls = Controls(move=1)
                client.update()
                assert not client.reason, client.reason
            time.sleep(0.01)

    def have_said(client: tw.Client, words: list[str]) -> int:
        return sum(runner.x == GOAL and runner.words[: len(words)] == words for runner in client.world.all(Runner))

    everyone = 1 + len(LISTEN)
    until(lambda client: client.player and client.world.mine(Runner))
    replies = {client: client.world.mine(Runner).say("ol\u00e9") for client in clients}
    until(lambda client: replies[client].done() and have_said(client, ["ol\u00e9"]) == everyone)
    assert all(reply.result() == "OL\u00c9" for reply in replies.values())
    if is_host:  # A guest that left earlier could be gone before the host had seen it.
        clients[0].world.mine(Runner).say("bye")
        until(lambda client: len(client.world.players) == 1)
    else:
        until(lambda client: have_said(client, ["ol\u00e9", "bye"]))


def host(announce, has_failed=lambda: False) -> None:
    with tw.ServerProcess(Race, *LISTEN) as server, tw.Client(Race, server.urls[0]) as own:
        announce(server.pinned_urls)
        play([own], True, has_failed)


def join(*urls: str) -> None:
    with ExitStack() as stack:
        play([stack.enter_context(tw.Client(Race, url)) for url in urls], False)


def against(*command: str) -> None:
    with ExitStack() as stack:

        def start(*arguments: str) -> subprocess.Popen:
            started.append(subprocess.Popen([*command, *arguments], stdout=subprocess.PIPE, text=True))
            stack.callback(started[-1].kill)
            return started[-1]

        started: list[subprocess.Popen] = []
        host(lambda urls: start("join", *urls), lambda: started[0].poll())
        assert started[0].wait(PATIENCE_S) == 0
        print("the frozen game has played on this system's server")
        urls = start("host").stdout.readline().split()
        assert len(urls) == len(LISTEN), urls
        join(*urls)
        assert started[1].wait(PATIENCE_S) == 0
        print("the frozen game has been the host")


if __name__ == "__main__":
    assert tw.is_compiled()
    roles = {"host": lambda: host(lambda urls: print(*urls, flush=True)), "join": join, "against": against}
    roles[sys.argv[1]](*sys.argv[2:])
