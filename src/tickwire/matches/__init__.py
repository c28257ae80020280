"""Many matches on one port: which exist, and who gets into which.

A `Match` is the game's handle on one session. The `Directory` makes matches, indexes them and enforces their limits.
The `Matchmaker` stands at the entrance. It lets a login wait in the `WaitingList` if it must, and then starts a
`Placement`, which offers it to one match after another until one takes it.

- A match decides for itself who gets in, by its `on_login`. The matchmaker only chooses whom to ask.
- A seat is promised from the moment that a match is chosen, so logins that arrive together never overfill one.
- Nothing here finds a private match but its code, the ticket of a player who is expected there, or a seat's identity.
  A party's word gets its match asked, but takes only a seat that is the login's own.
"""

from tickwire.matches.directory import Directory
from tickwire.matches.half import MatchService
from tickwire.matches.match import Match
from tickwire.matches.matchmaker import Matchmaker, Matchmaking
from tickwire.matches.queue import Queue, Waiter

__all__ = ["Directory", "Match", "MatchService", "Matchmaker", "Matchmaking", "Queue", "Waiter"]
