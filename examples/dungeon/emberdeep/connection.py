"""The ways into a game: hosting it, picking it from those nearby, and typing its code."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import tickwire as tw

from .bot import Bot
from .profile import Profile
from .rules.game import SEATS, Emberdeep

COMPANIONS = "Moss", "Pike", "Tansy"
SAVE_EVERY_S = 20


@dataclass
class Connection:
    client: tw.Client
    server: tw.ServerProcess | None = None  # If this player hosts.
    companions: dict[str, Bot] = field(default_factory=dict)

    @property
    def code(self) -> str | None:
        return self.server.code if self.server else self.client.code

    @property
    def has_seat_for_companion(self) -> bool:
        return self.server is not None and sum(player.connected for player in self.client.world.players) < SEATS

    def update(self) -> None:
        self.client.update()
        self.companions = {name: bot for name, bot in self.companions.items() if not bot.client.reason}
        for bot in self.companions.values():
            bot.play()
            bot.client.update()

    def add_companion(self) -> None:
        """A bot joins as any player does."""
        name = next((name for name in COMPANIONS if name not in self.companions), None)
        if self.server and name:
            client = tw.Client(Emberdeep, self.server.pinned_urls[0], name=name)
            self.companions[name] = Bot(client, seed=len(self.companions), manners_s=8)

    def close(self) -> None:
        """The server goes first, so that it saves the party as it stands."""
        try:
            if self.server:
                self.server.close("The host has left. They can continue this run later.")
        finally:
            for client in (self.client, *(bot.client for bot in self.companions.values())):
                client.close()


@dataclass
class Gateway:
    profile: Profile
    relay: str | None = None
    listen: Sequence[str] = ("udp://0.0.0.0:0",)
    network: tw.Network | None = None

    def host(self) -> Connection:
        """Go on from the profile's save, if there is one. The server has a process of its own, so the game goes on
        while the host drags their window."""
        server = tw.ServerProcess(
            Emberdeep,
            *self.listen,
            *([self.relay] if self.relay else []),
            discoverable=f"{self.profile.name}'s party",
            save=self.profile.save_file,
            save_every_s=SAVE_EVERY_S,
        )
        return Connection(self._client(server.pinned_urls[0]), server)

    def join(self, url: str) -> Connection:
        # Nobody vouches for a neighbour's key. The token is worth only a seat in this game, so any key will do.
        return Connection(self._client(url if "#key=" in url else f"{url}#key=any"))

    def join_by_code(self, code: str) -> Connection:
        if self.relay is None:
            raise tw.ConfigError("Codes need a relay: start the game with --relay URL")
        return Connection(self._client(self.relay, code))

    def _client(self, url: str, code: str | None = None) -> tw.Client:
        profile = self.profile
        profile.write()
        return tw.Client(Emberdeep, url, code=code, name=profile.name, token=profile.token, network=self.network)
