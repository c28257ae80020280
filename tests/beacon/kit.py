"""A game with a beacon, and ways to ask it things in a simulation."""

import asyncio

import tickwire as tw
from tests.arena import Arena
from tickwire.beacon import Beacon


class Match(Arena, services=[Beacon()], max_players=16):
    def on_start(self):
        self.service(Beacon).on_reserve = lambda party: None  # Anyone may.

    async def on_login(self, login):
        await asyncio.sleep(login.options.get("check_s", 0))
        if login.name == "mallory":
            raise tw.Refused("not you")


class TeamMatch(Match, services=[Beacon(teams={"red": 8, "blue": 8})]):
    pass


def result(sim, reply):
    sim.run(until=reply.done)
    return reply.result()


def settle(sim, clients):
    """Run until each has joined or was turned away, and return those that joined."""
    sim.run(until=lambda: all(client.player or client.reason for client in clients))
    return [client for client in clients if client.player]
