"""Joining by a code: the relay, and the transports by which a host and its guests use one.

Three conversations share each end's UDP port. `wire` has their formats.

1. **Each end with the relay** (`link`, `server`). After a handshake that proves the end's address, a host asks for its
   code, and a guest asks to join one. Both go on asking for as long as they run. The relay keeps nothing else, so one
   that restarts has everything back within seconds.
2. **The game's own datagrams**, which are encrypted from end to end. The relay forwards them unread, or they go direct.
   The game sees one address for each guest, whichever way they take (`paths`).
3. **The ends with each other**, to find a direct way (`punching`). These notes are sealed with a key that comes from
   the guest's ticket. So they cannot begin before the login has passed, and the relay cannot read or forge them.

A page has none of this encryption. It sends plain datagrams over WebSocket, and the relay seals them for the host.
"""

from tickwire.relay.limits import RelayLimits
from tickwire.relay.server import Relay

__all__ = ["Relay", "RelayLimits"]
