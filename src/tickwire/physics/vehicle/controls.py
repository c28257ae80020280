"""What a driver does in one tick."""

from tickwire.physics.vehicle.spec import MAX_GEARS
from tickwire.physics.vehicle.state import REVERSE
from tickwire.schema import Input, field


class VehicleControls(Input):
    """Subclass it to add a horn or a gun."""

    steering: float = field(step=1 / 127, min=-1, max=1)
    """Positive is right."""
    throttle: float = field(step=1 / 127, min=0, max=1)
    brake: float = field(step=1 / 127, min=0, max=1)
    handbrake: float = field(step=1 / 127, min=0, max=1)
    pitch: float = field(step=1 / 127, min=-1, max=1)
    """Positive is nose up. `pitch`, `roll` and `yaw` turn the vehicle in the air."""
    roll: float = field(step=1 / 127, min=-1, max=1)
    """Positive is right side down."""
    yaw: float = field(step=1 / 127, min=-1, max=1)
    """Positive is nose right."""
    gear: int = field(min=REVERSE, max=MAX_GEARS)
    """`AUTOMATIC` (0), `REVERSE` (-1), or a forward gear to hold."""
