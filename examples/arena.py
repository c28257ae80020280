"""The arena's declarations and rules. `arena_server.py`, `arena_client.py` and `test_arena.py` share them."""

import tickwire as tw

SPEED, RANGE, DAMAGE = 8.0, 10.0, 25


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)
    fire: bool = tw.field(press=True)


class Ship(tw.Actor, relevant_within=40.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    health: int = tw.field(default=100, min=0, max=100, clamp=True)
    ammo: int = tw.field(default=30, when=tw.When.OWNER_ONLY, predicted=True)
    name: str = ""
    target: "Ship | None" = None
    cargo: list[int] = tw.field(default_factory=list)
    """The ids of the ships that this one has destroyed."""

    def on_spawn(self) -> None:
        self.hurt_at = -1000  # Not annotated in the class, so not replicated.

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position += controls.move.clamped(1) * SPEED * dt
        if controls.fire and self.ammo:
            self.ammo -= 1
            if self.world.is_server:
                self.shoot()

    def shoot(self) -> None:
        """Hit the nearest ship that was in range on the player's screen."""
        with self.world.rewind(self.owner):
            distances = {ship: self.position.distance_to(ship.position) for ship in self.world.all(Ship)}
        in_range = [ship for ship in distances if ship is not self and distances[ship] <= RANGE]
        self.target = target = min(in_range, key=distances.__getitem__, default=None)
        if target is not None:
            target.health -= DAMAGE
            if not target.health:
                self.cargo.append(target.id)
                target.whisper(f"{self.name} got you")
                target.explode()
                target.health, target.ammo = 100, 30

    @tw.rpc.server
    def rename(self, name: str) -> None:
        self.name = name[:16]

    @tw.rpc.owner
    def whisper(self, text: str) -> None: ...

    @tw.rpc.multicast(reliable=False)
    def explode(self) -> None: ...


class Arena(tw.Game, actors=[Ship], tick_rate=30):
    def on_login(self, login: tw.Login) -> None:
        if not login.name:
            raise tw.Refused("choose a name")

    def on_join(self, player: tw.Player) -> None:
        ship = Ship(name=player.name[:16], position=(player.id % 6 * 6, 0))
        player.viewpoint = self.world.spawn(ship, owner=player)
