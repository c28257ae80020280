"""What `Client.update` tells the game about its connection."""

from dataclasses import dataclass

from tickwire.protocol import Reason


class Event:
    """The base of everything that `Client.update` returns."""


@dataclass(frozen=True)
class Reconnecting(Event):
    """The link is down. The client keeps its world and tries to resume; `Resumed` or `Disconnected` follows.

    A move to another match makes a new link, so `connected` is False for a moment. That counts as an outage only
    once the server has been silent for `Limits.timeout_s`.
    """


@dataclass(frozen=True)
class Resumed(Event):
    """The link is back. Unless `restored` is set, no reliable call or message was lost.

    If the client was being moved, `Moved` follows, with the losses of any move.
    """

    restored: bool = False
    """The server restarted from a save, so the world went back. Every actor and player goes, and arrives anew.

    The client finds such a server if it is at the same address within `Limits.resume_s` of the link going down, and
    `on_login` does not run for it. `Joined` follows, except for a spectator. What the client sent since the save is
    lost, and its pending replies fail. A client that joined after the save logs in again as it first did, and is a new
    player.
    """


@dataclass(frozen=True)
class Queued(Event):
    """The client waits for a match. It comes again when anything in it changes, at most once a second."""

    position: int
    """1 for whoever has waited longest; 0 while the party is not complete."""
    waiting: int
    """How many players and parties wait in this queue."""
    missing: int
    """How many of the party have yet to come."""
    note: str
    """The game's own words, from `Waiter.note`."""


@dataclass(frozen=True)
class Moved(Event):
    """The game has moved this client to another match. Every actor and player has gone.

    `MapLoaded` follows, and then the new match's actors. A player also gets `Joined`; a spectator never does.

    It comes once the old match's last reliable messages have arrived. The `Client` and its `world` stay the same
    objects. Unanswered requests fail, and what the client sent to the old match after it had left is dropped. An actor
    or a player that was kept from the old match counts as gone, as after a despawn.
    """

    code: str


@dataclass(frozen=True)
class Disconnected(Event):
    """The last event. `reason` is a str to show, and `reason.cause` says what kind it is."""

    reason: Reason


@dataclass(frozen=True)
class MapLoaded(Event):
    """`world.map` is new: after the login, and after each change of map."""

    name: str


@dataclass(frozen=True)
class ChildLeft(Event):
    """A split-screen player was refused or removed."""

    local: int
    reason: Reason
