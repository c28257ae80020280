"""`tickwire serve --reload`: the server starts again from a save whenever the game's source changes.

The `Supervisor` never imports the game. Each version of the code has a process of its own, a *worker*. After a change:

1. A new worker imports the game, and tries a save of the running server on a port that nobody knows.
2. The old worker saves once more, and closes as for a restart.
3. The new one starts from that save, on the same ports. Should that fail after all, the old one does.

- Until the second step, players notice nothing.
- Orders travel over pipes and not as signals, which Windows lacks. A worker whose pipe ends closes and exits.
"""

from tickwire.cli.reloading.supervisor import Supervisor

__all__ = ["Supervisor"]
