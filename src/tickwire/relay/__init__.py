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

**Codes.** A code has 8 characters that do not look alike, and whatever a player types is safe to pass. It is computed
from the server's key and the relay's. Once it is known, the game has it as `self.match.code`, and the relay's entry in
`server.urls` becomes `relay://HOST:PORT/CODE#key=...`, which works without `code=` wherever a server's URL does. A
guest who has a seat reads it as `client.code`, and can invite others.

On a `MatchServer`, `server.code` leads to a quick match, or with `match=NewMatch()` to a new one. A match's code has 16
characters, of which the first 8 are the server's. Such a server lets nobody in until its relay has answered, or has
failed to for 4 s.

**When a join fails**, `client.reason` is a sentence for the player. The server itself may refuse, as on any link.

| It says | `cause` | When |
|---|---|---|
| no game has that code | `NO_MATCH` | at once; a relay that has just started waits 3 s for its hosts |
| the host has gone | `NO_MATCH` | at once, if it has closed or has long been silent; it may come back |
| the host has gone | `TIMEOUT` | if it falls silent during the join, or stays away for a whole outage |
| the host does not answer; it may have gone | `TIMEOUT` | after 10 s |
| the relay ... does not answer | `TIMEOUT` | after 10 s |
| the relay ... does not hold the key in its URL | `KEY` | at once |
| that code is for another game ... | `SCHEMA` | at once |
| Please update the game ... | `VERSION` | at once |
| too many wrong codes were tried from this address | `LIMIT` | after 20 in a burst, then beyond one every 3 s |

**Banning.** `login.address[0]` is a name that stands for the guest's address. It is the same each time that they come
to the same code. To ban by it, return it from `on_login`, which makes it `player.data`, and refuse it there later.

**Paths.** Once a guest's login has passed, both ends try their local addresses, IPv6 and their routers' public
addresses. Where one router is symmetric, that takes up to 2,048 probes. A path within one home stays in that home. The
server reads each guest's as `player.stats.path`. When a direct path is silent for about 0.15 s and a round trip, both
ends use the relay again, and resend what may have been lost. No event is raised. They try for a direct path again at
once, and then from time to time. Large payloads take the game's own link, since TCP cannot pass routers in this way.

**`map_port=True`** asks the router on a thread, so no join waits for it. The lease lasts 2 minutes, is renewed every 40
s, and is removed at `close`. A router that grants only permanent mappings is left alone, and with `direct=False` none
is asked. A refusal is logged at the level `info`. CI runs this against miniupnpd.

**In a `Simulation`**, its `network` applies to each crossing of the internet, so a relayed datagram meets it twice.
`client.network = Network(loss=1)` cuts one guest off altogether, and `sim.server.network` does that to the host.
"""

from tickwire.relay.limits import RelayLimits
from tickwire.relay.server import Relay

__all__ = ["Relay", "RelayLimits"]
