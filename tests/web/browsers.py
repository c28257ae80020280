"""Real browsers, a real nginx, and the Python that runs beside them. All of it stays on loopback.

`conftest.py` makes fixtures of these: `page` is a tab in Chromium, or with `@in_each_browser` in Firefox too.
"""

import contextlib
import getpass
import socket
import subprocess
import threading
import time

import pytest

from tests.web.firefox import Firefox
from tests.web.kit import write_certificate
from tests.web.node import program
from tickwire.transport import Url

PATIENCE_S = 60
_CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]

in_each_browser = pytest.mark.parametrize("browser_name", ["chromium", "firefox"])


class Chromium(contextlib.ExitStack):
    def __enter__(self):
        from playwright.sync_api import expect, sync_playwright  # Only the tests that need a browser need it.

        path = program("chromium")
        expect.set_options(timeout=PATIENCE_S * 1000)
        with contextlib.ExitStack() as stack:
            self._browser = stack.enter_context(sync_playwright()).chromium.launch(
                executable_path=path, args=_CHROMIUM_FLAGS, ignore_default_args=["--disable-back-forward-cache"]
            )
            self.push(stack.pop_all())
        return self

    @contextlib.contextmanager
    def open_tab(self, **options):
        """In a profile of its own, which takes any certificate. An uncaught exception in its pages fails the test."""
        options = {"ignore_https_errors": True, "viewport": {"width": 900, "height": 600}} | options
        with self._browser.new_context(**options) as context:
            faults = []
            context.set_default_timeout(PATIENCE_S * 1000)
            context.on("weberror", lambda fault: faults.append(fault.error))
            yield context.new_page()
        assert faults == []


def browser_called(name):
    return Firefox(program("firefox-esr"), PATIENCE_S) if name == "firefox" else Chromium()


class Background(contextlib.ExitStack):
    """Updates servers, clients and relays on a thread, since a browser's calls block. Hold `lock` to touch them."""

    def __init__(self):
        super().__init__()
        self.lock, self._running, self._stopping = threading.RLock(), [], threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def _run(self):
        while not self._stopping.wait(0.008):
            with self.lock:
                for each in self._running:
                    each.update()

    def add(self, each):
        """It is closed at the end of the test."""
        with self.lock:
            self._running.append(self.enter_context(each))
        return each

    def stop(self, each):
        with self.lock:
            self._running.remove(each)
            each.close()

    def until(self, condition):
        """Returns the first true result."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            with self.lock:
                if result := condition():
                    return result
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)

    def __exit__(self, *exception):
        self._stopping.set()
        self._thread.join()
        return super().__exit__(*exception)


_NGINX = """
daemon off;
master_process off;
user {user};
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate {cert};
        ssl_certificate_key {key};
        location / {{
            proxy_pass http://127.0.0.1:{upstream};
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $http_connection;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        }}
    }}
}}
"""


class Nginx(contextlib.ExitStack):
    """Ends TLS in front of a ws:// listener. Pages go to `https`, and Python clients to `wss`."""

    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._cert, self._key = write_certificate(folder, "nginx")
        # Bound, but not listening: nginx can take the port, and no other test is given it meanwhile.
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        self.port = holder.getsockname()[1]
        self.https = f"https://127.0.0.1:{self.port}"
        self.wss = str(Url("wss", "127.0.0.1", self.port, settings=(("ca", str(self._cert)),)))

    def start(self, urls):
        """In front of the ws:// one of these. It returns once nginx listens."""
        upstream = next(url.port for url in map(Url.parse, urls) if url.scheme == "ws")
        config = self._folder / "nginx.conf"
        places = {"port": self.port, "upstream": upstream, "cert": self._cert, "key": self._key}
        config.write_text(_NGINX.format(user=getpass.getuser(), **places))
        command = [program("nginx"), "-p", self._folder, "-c", config, "-e", "stderr"]
        process = self.enter_context(subprocess.Popen(command))
        self.callback(process.terminate)
        deadline = time.monotonic() + PATIENCE_S
        while not (self._folder / "nginx.pid").exists():
            assert process.poll() is None and time.monotonic() < deadline, "nginx did not start"
            time.sleep(0.02)
