"""How a guest, which has no server to look into, checks that it sees what the host has."""

from __future__ import annotations

from collections import deque

import tickwire as tw
from tickwire.demos.arena.game import Arena, Roll, RollCall, Ship, Sighting

INTERVAL_S = 0.5
ANSWER_TICKS = 8
"""The host answers one player no more often."""
REMEMBERED = 256


class OpenArena(Arena):
    """The same game on the wire, so any client of the arena can join it."""

    def on_join(self, player: tw.Player) -> None:
        super().on_join(player)
        player.data = 0  # The tick from which it may next call the roll.

    @tw.on_message(RollCall)
    def answer(self, player: tw.Player, message: RollCall) -> None:
        if self.world.tick >= player.data:
            player.data = self.world.tick + ANSWER_TICKS
            ships = {ship.id: sighting_of(ship, ship.position) for ship in self.world.all(Ship)}
            player.send(Roll(ships=ships))


def sighting_of(ship: Ship, position: tw.Vec2) -> Sighting:
    return Sighting(name=ship.name, score=ship.score, health=ship.health, position=position)


def _is_alike(ours: Sighting, theirs: Sighting) -> bool:
    is_there = ours.position.distance_to(theirs.position) < 0.01  # A ship's own pilot has it unrounded.
    return is_there and (ours.name, ours.score, ours.health) == (theirs.name, theirs.score, theirs.health)


class Witness:
    """The others do not stand still. So a ship counts as right once it has been seen just as an answer had it."""

    def __init__(self, client: tw.Client) -> None:
        self._client = client
        self._seen: dict[int, deque[Sighting]] = {}
        self._roll: dict[int, Sighting] = {}
        self._right: set[int] = set()
        self._ask_at = 0.0
        self.agrees = False
        """Whether, at the last answer, the client had the host's ships and no others, each of them right."""
        client.on(Roll, self._on_roll)

    def start_over(self) -> None:
        self.agrees, self._roll, self._right = False, {}, set()

    def update(self) -> None:
        client = self._client
        if client.player is None or client.reason is not None:
            return
        confirmed = client.service(tw.Prediction).confirmed
        self._seen = {ship.id: self._seen.get(ship.id) or deque(maxlen=REMEMBERED) for ship in client.world.all(Ship)}
        for ship in client.world.all(Ship):
            seen, now = self._seen[ship.id], sighting_of(ship, confirmed(ship, "position"))
            if not seen or seen[-1] != now:
                seen.append(now)
        if client.server_time_s >= self._ask_at and client.session.connected:
            self._ask_at = client.server_time_s + INTERVAL_S
            client.send(RollCall())

    def _on_roll(self, roll: Roll) -> None:
        """The answer before is the one to judge: the state that it speaks of has had time to arrive."""
        matched = {
            id for id, ship in self._roll.items() if any(_is_alike(ours, ship) for ours in self._seen.get(id, ()))
        }
        self._right = (self._right | matched) & roll.ships.keys()
        self.agrees = self._right == roll.ships.keys() == self._seen.keys()
        self._roll = dict(roll.ships)
