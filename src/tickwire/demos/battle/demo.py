"""Puts the battle together: the server, the bots, the late joiner and the sabotage."""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import tickwire as tw
from tickwire.demos.battle.game import ARMIES, Battle, March
from tickwire.demos.battle.terrain import CENTRE, flow_towards
from tickwire.demos.kit import Demo, Options
from tickwire.lockstep import Desynced, Lockstep, Status, Step, Synced, Why

if TYPE_CHECKING:
    import pygame

    from tickwire.demos.battle.view import View

MAX_UNITS = 1_000_000
MARCH_EVERY_S = 8.0
Cue = Callable[[], bool]
"""Returns False if it cannot happen yet."""


class BattleDemo(Demo):
    title = "tickwire battle"
    size = (1280, 800)

    def __init__(self, options: Options, units: int) -> None:
        if not ARMIES <= units <= MAX_UNITS:
            raise tw.ConfigError(f"--units must be from {ARMIES} to {MAX_UNITS}, not {units}")
        super().__init__(Battle(units), options)
        self.lockstep = self.server.service(Lockstep)
        self.lockstep.observers.append(self._on_step)
        self.news: deque[tuple[str, str]] = deque(maxlen=6)
        """The kind of each, and its text."""
        self._random, self._time_s = random.Random(1), 0.0
        self._first_seen: dict[tw.Client, tuple[float, int]] = {}
        self._march_at: dict[tw.Client, float] = {}
        self._flow_bytes = self._last_cue_tick = self._late_join_tick = 0
        bots = ARMIES - 1 if options.bots is None else options.bots
        self.you = self.connect("you")
        for number in range(1, bots):
            self.connect(f"bot {number}")
        length_s = min(options.seconds or 10, 10)
        self._cues: deque[tuple[float, Cue]] = deque([(0.6 * length_s, self._corrupt)])
        if bots:
            self._cues.appendleft((0.2 * length_s, lambda: bool(self.connect("late bot"))))

    def sabotage(self) -> None:
        self._cues.appendleft((0.0, self._corrupt))

    def _corrupt(self) -> bool:
        """Change one number on one client, as a stray write or a bad compiler would."""
        victim = self.clients[min(1, len(self.clients) - 1)].service(Lockstep)
        if victim.status is Status.PLAYING:
            health = victim.state.units.health
            start = len(health) // 3
            health[start + health[start:].argmax()] -= 1
        return victim.status is Status.PLAYING

    def march(self, client: tw.Client, x: int, y: int) -> None:
        lockstep = client.service(Lockstep)
        lockstep.issue(March(x, y, flow_towards(lockstep.state.ground, x, y)))

    def frame(self, dt: float) -> None:
        self._time_s += dt
        if self._cues and (self.resting or self._time_s >= self._cues[0][0]) and self._cues[0][1]():
            self._cues.popleft()
            self._last_cue_tick = self.lockstep.tick
        for client in (client for client in self.clients if client.connected):
            state, due_s = client.service(Lockstep).state, self._march_at.get(client, 0.0)
            is_bot = not (client is self.you and self.options.windowed and due_s)
            if state and client.player and state.army_of(client.player.id) and is_bot and self._time_s >= due_s:
                reach = 150 if due_s else 20
                self.march(client, *(middle + self._random.randint(-reach, reach) for middle in CENTRE))
                self._march_at[client] = self._time_s + MARCH_EVERY_S * (1 + self._random.random())
                break

    def _on_step(self, step: Step) -> None:
        for player, command in step.orders:
            if isinstance(command, March):
                self._flow_bytes = len(command.flow)
                name = next((each.name for each in self.server.players if each.id == player), "someone")
                self.news.append(
                    ("block", f"tick {step.tick}: a {self._flow_bytes / 2**20:g} MiB flow field from {name}")
                )

    def on_event(self, client: tw.Client, event: tw.Event) -> None:
        name = client.player.name if client.player else "a player"
        if isinstance(event, Synced) and event.why is Why.JOINED:
            self._first_seen[client] = self.server.session.time_s, _payload_bytes(client)
            if name == "late bot":
                self._late_join_tick = event.tick
                self.news.append(("good", f"tick {event.tick}: {name} joined from a snapshot"))
        elif isinstance(event, Synced):
            self.news.append(("good", f"tick {event.tick}: {name} is back in step"))
        elif isinstance(event, Desynced):
            self.news.append(("bad", f"{event} ({name})"))

    def payload_bytes_s(self, client: tw.Client) -> float:
        """On the game link, since its first snapshot."""
        since_s, before = self._first_seen.get(client, (0.0, 0))
        return (_payload_bytes(client) - before) / max(self.server.session.time_s - since_s, 1.0)

    @cached_property
    def _view(self) -> View:
        from tickwire.demos.battle.view import View

        return View(self)

    def handle(self, events: list[pygame.event.Event]) -> None:
        self._view.handle(events)

    def draw(self, surface: pygame.Surface) -> None:
        self._view.draw(surface)

    def columns(self, client: tw.Client) -> dict[str, object]:
        lockstep = client.service(Lockstep)
        return {"status": lockstep.status.value, "verified tick": lockstep.verified_tick}

    def converged(self) -> bool:
        verified = min(client.service(Lockstep).verified_tick for client in self.clients)
        reported = all(desync["differences"] for desync in self.lockstep.stats()["desyncs"])
        done = not self._cues and self._flow_bytes > 0 and verified > self._last_cue_tick + 2
        return done and reported and super().converged()

    def figures(self) -> dict[str, Any]:
        stats = self.lockstep.stats()
        return {
            "units": len(self.lockstep.state.units.health),
            "resyncs": stats["resyncs"],
            "desync_fields": sorted({each["path"] for desync in stats["desyncs"] for each in desync["differences"]}),
            "desyncs": [desync["text"] for desync in stats["desyncs"]],
            "flow_field_bytes": self._flow_bytes,
            "late_join_tick": self._late_join_tick,
            "payload_bytes_per_client_s": round(max(map(self.payload_bytes_s, self.clients)), 1),
        }


def _payload_bytes(client: tw.Client) -> int:
    return sum(client.stats.channel_bytes_received.values())
