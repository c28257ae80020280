"""The system's Firefox, with the few methods of a Playwright page that tests for every browser use.

Playwright itself drives only its own build of Firefox, or the very newest. This speaks WebDriver BiDi, the standard.
"""

import base64
import contextlib
import itertools
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

from websockets.sync.client import connect

_PREFERENCES = {
    "network.dns.disabled": True,  # So its pages are at 127.0.0.1, and not at localhost.
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
}
_UNCAUGHT = re.compile(r"(\w*Error|Refused|RequestFailed|uncaught exception)\b")
"""Firefox logs a socket that fails in the same way."""


class ScriptError(Exception):
    pass


class Firefox(contextlib.ExitStack):
    def __init__(self, path, patience_s):
        super().__init__()
        self._path, self.patience_s = path, patience_s
        self._ids, self._faults = itertools.count(), []

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
            (profile / "user.js").write_text("".join(lines))
            command = [self._path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
            log = stack.enter_context((profile / "log").open("w"))
            process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(process.kill)
            said = "WebDriver BiDi listening on "
            self.wait(lambda: process.poll() is not None or said in (profile / "log").read_text())
            assert process.poll() is None, (profile / "log").read_text()
            url = (profile / "log").read_text().partition(said)[2].split()[0]
            self._socket = stack.enter_context(
                connect(f"{url}/session", proxy=None, max_size=None, open_timeout=self.patience_s, ping_interval=None)
            )
            self.ask("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
            self.ask("session.subscribe", events=["log.entryAdded"])
            self.push(stack.pop_all())
        return self

    def wait(self, condition):
        deadline = time.monotonic() + self.patience_s
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)

    def ask(self, method, **params):
        self._socket.send(json.dumps({"id": (id := next(self._ids)), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(self.patience_s))).get("id") != id:
            entry = message["params"] if message.get("method") == "log.entryAdded" else {}
            if entry.get("type") == "javascript" and _UNCAUGHT.match(entry["text"] or ""):
                self._faults.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]

    @contextlib.contextmanager
    def open_tab(self):
        profile = self.ask("browser.createUserContext")["userContext"]
        self._faults.clear()
        try:
            yield Tab(self, self.ask("browsingContext.create", type="tab", userContext=profile)["context"])
        finally:
            self.ask("browser.removeUserContext", userContext=profile)
        assert not self._faults, self._faults


class Tab:
    def __init__(self, firefox, context):
        self._firefox, self._context = firefox, context

    def _ask(self, method, **params):
        return self._firefox.ask(f"browsingContext.{method}", context=self._context, **params)

    @property
    def url(self):
        return self.evaluate("location.href")

    def goto(self, url):
        self._ask("navigate", url=url, wait="complete")

    def reload(self):
        self._ask("reload", wait="complete")

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self._ask("captureScreenshot")["data"]))

    def evaluate(self, code, argument=None):
        """Code that gives a function is called with the argument. That and the result travel as JSON."""
        script = f"""(async (found) => {{
          return JSON.stringify([await (typeof found === "function" ? found({json.dumps(argument)}) : found)]);
        }})((0, eval)({json.dumps(code)}))"""
        answer = self._firefox.ask(
            "script.evaluate", expression=script, target={"context": self._context}, awaitPromise=True
        )
        if answer["type"] == "exception":
            raise ScriptError(answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])[0]

    def wait_for_function(self, expression):
        self._firefox.wait(lambda: self.evaluate(f"Boolean({expression})"))
