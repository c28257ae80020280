"""A server with an inspector, played on real loopback sockets by a thread of its own."""

import http.client
import json
import threading
import time
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import tickwire as tw
from tests.arena import Arena
from tickwire.inspector import Inspector
from tickwire.testing import Simulation

PATIENCE_S = 60
TOKEN = "a-token/for+the&tests"


def inspected(game=None, **options):
    return Simulation(game or Arena(), services=[Inspector(serve=False)], **options)


def figures(server):
    return server.stats.services["inspector"]


def findings(subject, level=None):
    """Of a server, or of a match."""
    found = figures(subject) if hasattr(subject, "stats") else subject.game.service(Inspector).stats()
    return [finding["text"] for finding in found["findings"] if level in (None, finding["level"])]


def row(rows, name, **more):
    (found,) = [each for each in rows if each["name"] == name and more.items() <= each.items()]
    return found


class Match:
    """Hold `lock` to touch the game; the server stands still meanwhile. Given a game's class, it runs many."""

    def __init__(self, game=None, services=(), port=0, **options):
        self._stack = ExitStack()
        services = [Inspector(port=port, **options), *services]
        game = game or Arena()
        self._game_class, serve = (game, tw.MatchServer) if isinstance(game, type) else (type(game), tw.Server)
        self.server = self._stack.enter_context(serve(game, "udp://127.0.0.1:0", services=services))
        self.url = self.server.service(Inspector).url
        self.port = urlsplit(self.url).port
        self.clients, self.lock, self._done = [], threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._play)
        self._thread.start()

    def _play(self):
        while not self._done.wait(0.005):
            with self.lock:
                self.server.update()
                for client in self.clients:
                    client.update()

    def join(self, name, **options):
        """Returns the client, and the server's side of its player."""
        with self.lock:
            client = self._stack.enter_context(tw.Client(self._game_class, self.server.urls[0], name=name, **options))
            self.clients.append(client)
        self.wait(lambda: client.player or client.spectating)
        host = self.server.match(client.code) if client.code else self.server
        return client, client.player and host.world.player(client.player.id)

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            with self.lock:
                if condition():
                    return
            time.sleep(0.01)
        raise AssertionError("the condition never held")

    def ask(self, path, body=None, **headers):
        """Returns the status and the answer. A body is posted, as JSON unless it is bytes."""
        headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)) as connection:
            connection.request("GET" if body is None else "POST", path, data, headers)
            response = connection.getresponse()
            text = response.read().decode()
        return response.status, json.loads(text) if response.getheader("Content-Type") == "application/json" else text

    def close(self):
        self._done.set()
        self._thread.join()
        self._stack.close()
