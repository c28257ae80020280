"""What a save holds of the bodies beyond their fields. The names here are those of docs/save-format.md."""

from typing import Any

import msgspec

from tickwire.errors import SaveError
from tickwire.physics.state import BodyState
from tickwire.schema import Quat, Vec3

Triple = tuple[float, float, float]


class SavedState(msgspec.Struct):
    position: Triple
    rotation: tuple[float, float, float, float]
    velocity: Triple
    angular_velocity: Triple
    asleep: bool

    def to_state(self) -> BodyState:
        velocities = Vec3(self.velocity), Vec3(self.angular_velocity)
        return BodyState(Vec3(self.position), Quat(self.rotation), *velocities, self.asleep)


class SavedBody(msgspec.Struct, omit_defaults=True):
    id: int
    impulse: Triple | None = None
    angular_impulse: Triple | None = None
    before: SavedState | None = None
    """Its state before an edit of the game's that physics has yet to act on."""
    carries: bool = False
    wakes: bool = False
    braking: float = 0.0
    edited_at: int | None = None
    kept_until: int = 0


class SavedScene(msgspec.Struct, omit_defaults=True):
    bodies: list[SavedBody] = []
    scenery: str = ""


def encode(bodies: list[SavedBody], scenery: str) -> Any:
    scene = SavedScene([body for body in bodies if body != SavedBody(body.id)], scenery)
    # Through MessagePack, which leaves nothing but lists, dicts and numbers.
    return msgspec.msgpack.decode(msgspec.msgpack.encode(scene))


def decode(state: Any) -> SavedScene:
    try:
        return msgspec.convert(state or {}, SavedScene)
    except msgspec.ValidationError as error:
        raise SaveError(f"the save is damaged: physics: {error}") from None
