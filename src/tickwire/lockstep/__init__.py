"""For games with too many units to replicate: only commands travel, and every peer runs the same simulation.

The server runs each tick first, and then tells the clients its orders. They show it a shared delay later. So no client
is ever ahead of the server, and a match ends everywhere on the tick where the server stopped it.

A client starts, and starts again after any failure, from a snapshot. That snapshot comes with every command that the
server has accepted so far, so the client needs no block from before it, and those still on their way are cancelled.
"""

from tickwire.lockstep import fixed
from tickwire.lockstep.checker import check_determinism
from tickwire.lockstep.client.half import LockstepClient
from tickwire.lockstep.client.outbox import Issued
from tickwire.lockstep.client.runner import Status
from tickwire.lockstep.diff import Difference
from tickwire.lockstep.errors import Diverged, SnapshotError, StateError
from tickwire.lockstep.events import CommandRefused, Desynced, Synced
from tickwire.lockstep.random import Random
from tickwire.lockstep.run import Step
from tickwire.lockstep.server.half import LockstepServer
from tickwire.lockstep.service import Lockstep
from tickwire.lockstep.state import SERVER, Order, State
from tickwire.lockstep.stepper import Stepper
from tickwire.lockstep.trace import Trace
from tickwire.lockstep.wire import Why

__all__ = [
    "SERVER",
    "CommandRefused",
    "Desynced",
    "Difference",
    "Diverged",
    "Issued",
    "Lockstep",
    "LockstepClient",
    "LockstepServer",
    "Order",
    "Random",
    "SnapshotError",
    "State",
    "StateError",
    "Status",
    "Step",
    "Stepper",
    "Synced",
    "Trace",
    "Why",
    "check_determinism",
    "fixed",
]
