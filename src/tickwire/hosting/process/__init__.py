"""A server in a process of its own, so that a host's window cannot hold up the match.

The parent starts a fresh interpreter (`launch`), and sends it the game (`parcel`). From then on, orders go down one
pipe and reports come up another (`messages`). Neither side ever waits for the other: the parent may be frozen for
minutes, with its interpreter locked, and the child may be stuck in a tick. The child closes its server when the pipe
of orders ends, which the system sees to however the parent dies.

`multiprocessing` would not do. It runs the main script again even when the game is not in it, needs `freeze_support`,
and shares the parent's console and its Ctrl+C.
"""

from tickwire.hosting.process.parent import ServerProcess

__all__ = ["ServerProcess"]
