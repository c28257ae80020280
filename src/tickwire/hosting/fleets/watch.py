"""Keeps a fleet's processes and their loads known, so that an allocation has no need to ask around."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable

from tickwire import logs
from tickwire.beacon import BeaconClient, Load
from tickwire.errors import TransportError
from tickwire.hosting.fleets.scheduler import Placement
from tickwire.session import Reply

ASK_EVERY_S = 1.0
LIST_EVERY_S = 2.0
_PROMPT_S, _QUICK_POLL_S, _POLL_S = 0.25, 0.005, 0.1
"""An answer is looked for often while it is still prompt, so that a process which hangs costs little."""
log = logs.get_logger("tickwire.hosting")


class _Link:
    """A lasting connection to one process. Only the thread that asks may use it."""

    def __init__(self, url: str, secret: str) -> None:
        self._url, self._secret = url, secret
        self._beacon: BeaconClient | None = None
        self._reply: Reply[Load] | None = None
        self._asked_at = -math.inf

    def is_expecting(self, now: float) -> bool:
        return self._reply is not None and now < self._asked_at + _PROMPT_S

    def poll(self, now: float, answer_s: float, note: Callable[[str, Load | None], None]) -> None:
        if self._reply is None and now >= self._asked_at + ASK_EVERY_S:
            self._asked_at = now
            try:
                if self._beacon is None or self._beacon.reason is not None:
                    self._beacon = BeaconClient(self._url, secret=self._secret)
            except TransportError:
                note(self._url, None)
                return
            self._reply = self._beacon.load()
        if self._beacon is not None:
            self._beacon.update()
        if (reply := self._reply) is not None and (reply.done() or now >= self._asked_at + answer_s):
            self._reply, load = None, reply.result() if reply.done() and not reply.exception() else None
            note(self._url, load)
            if load is None:
                self.close()

    def close(self) -> None:
        if self._beacon is not None:
            self._beacon.close()


class Watch:
    """One thread lists the processes and another asks them, so a scheduler that hangs leaves the loads fresh."""

    def __init__(self, listing: Callable[[], list[Placement]], answer_s: float) -> None:
        """It returns once each running process has answered, or has had `answer_s` to. They are asked all at once."""
        self._listing, self._answer_s = listing, answer_s
        self._placements: list[Placement] = []
        self._loads: dict[str, Load | None] = {}
        """By beacon URL, which pins a key and so is never reused. None for one that has failed to answer."""
        self._changed, self._listing_lock, self._stopped = threading.Condition(), threading.Lock(), threading.Event()
        self.relist()
        self._asker = threading.Thread(target=self._keep_asking, name="tickwire-fleet-loads", daemon=True)
        self._asker.start()
        threading.Thread(target=self._keep_listing, name="tickwire-fleet-list", daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: self._secrets().keys() <= self._loads.keys(), 2 * answer_s)

    @property
    def is_running(self) -> bool:
        """False in the child of a fork, too."""
        return self._asker.is_alive() and not self._stopped.is_set()

    def look(self) -> tuple[list[Placement], dict[str, Load | None]]:
        """A process that has yet to give its first answer is not among the loads."""
        with self._changed:
            return self._placements, dict(self._loads)

    def note(self, url: str, load: Load | None) -> None:
        with self._changed:
            known = self._loads.get(url)
            if load is None or known is None or load.serial > known.serial:
                self._loads[url] = load
                self._changed.notify_all()

    def relist(self) -> None:
        with self._listing_lock:
            placements = self._listing()
            with self._changed:
                self._placements = placements
                self._loads = {url: self._loads[url] for url in self._secrets() if url in self._loads}

    def _secrets(self) -> dict[str, str]:
        return {each.beacon_url: each.reserve_secret for each in self._placements if each.beacon_url is not None}

    def _keep_listing(self) -> None:
        has_failed = False
        while not self._stopped.wait(LIST_EVERY_S):
            try:
                self.relist()
                has_failed = False
            except Exception as error:
                if not has_failed:
                    log.warning("cannot list the fleet's processes, so it goes on with those it knows: %s", error)
                has_failed = True

    def _keep_asking(self) -> None:
        links: dict[str, _Link] = {}
        try:
            while not self._stopped.is_set():
                secrets, now = self._secrets(), time.monotonic()
                for url in links.keys() - secrets.keys():
                    links.pop(url).close()
                links |= {url: _Link(url, secret) for url, secret in secrets.items() if url not in links}
                for link in links.values():
                    link.poll(now, self._answer_s, self.note)
                self._stopped.wait(_QUICK_POLL_S if any(link.is_expecting(now) for link in links.values()) else _POLL_S)
        finally:
            for link in links.values():
                link.close()

    def stop(self) -> None:
        self._stopped.set()
