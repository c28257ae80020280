"""The game that most tests play."""

import tickwire as tw


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)
    fire: bool = tw.field(press=True)


class Chat(tw.Message):
    text: str


class Ship(tw.Actor, relevant_within=40.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    health: int = tw.field(default=100, min=0, max=100, clamp=True)
    ammo: int = tw.field(default=30, when=tw.When.OWNER_ONLY)
    shots: int = 0
    name: str = ""
    target: "Ship | None" = None
    cargo: list[int] = tw.field(default_factory=list)

    def on_spawn(self):
        self.heard = []

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position += controls.move * 8 * dt
        self.shots += controls.fire

    @tw.rpc.server
    def rename(self, name: str) -> None:
        self.name = name

    @tw.rpc.request
    def count_cargo(self) -> int:
        if not self.cargo:
            raise tw.Refused("the hold is empty")
        return len(self.cargo)

    @tw.rpc.owner
    def whisper(self, text: str) -> None:
        self.heard.append(text)

    @tw.rpc.multicast(reliable=False)
    def explode(self) -> None:
        self.heard.append("boom")

    @tw.on_change("health")
    def flash(self, old: int) -> None:
        self.heard.append((old, self.health))


class Arena(tw.Game, actors=[Ship], messages=[Chat], tick_rate=30):
    def __init__(self):
        self.log = []

    def on_login(self, login):
        if login.name == "mallory":
            raise tw.Refused("not you")
        return login.options

    def on_join(self, player):
        self.log.append(("join", player.name))
        player.viewpoint = self.world.spawn(Ship(name=player.name), owner=player)

    def on_message(self, player, message):
        self.log.append((player.name, message.text))

    def on_disconnect(self, player):
        self.log.append(("disconnect", player.name))

    def on_resume(self, player):
        self.log.append(("resume", player.name))

    def on_leave(self, player):
        self.log.append(("leave", player.name))


LOSSY = tw.Network(latency_ms=40, jitter_ms=15, loss=0.15, duplicate=0.05, reorder=0.1)


def game_of(*actors, messages=(), **options):
    """A game with no rules."""

    class Bare(tw.Game, actors=actors, messages=messages, **options):
        pass

    return Bare()


def settle(sim, seconds=2):
    """Let the bad network do its worst for a while, then heal it and demand convergence."""
    network = sim.network
    sim.run(seconds=0.3)
    sim.network = tw.Network()
    sim.run(seconds=seconds)
    sim.assert_converged()
    sim.network = network


def texts(sim, client):
    return [event.message.text for event in sim.events(client, tw.Received)]
