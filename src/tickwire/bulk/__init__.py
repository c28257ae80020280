"""A TCP side channel for snapshots and other large payloads, so that they never choke the game link.

Each peer has a `Link`: an outbox, an inbox, and two ways between them, the socket and the main link. A payload is cut
into chunks that may take either way, and stays in the outbox until the receiver confirms it. So a lost socket or an
outage delays a payload and never loses it. It ends early only when it is cancelled, superseded or refused, or when the
peer goes on answering on the main link without confirming it.

**Sending.** Data is `bytes`, a `bytearray`, a `memoryview` or a NumPy array. Unless it is `bytes`, it is copied at the
call. It is compressed off the tick. A topic has up to 32 characters. Over the sizes in `tw.Limits`, the call raises
`LimitError` before it copies anything. So do `send_snapshot` and `upload` when 1 GiB or 1,024 payloads are waiting for
that peer. A payload that is sent after a change of map arrives after the client has run `load_map`, or if that is
async, after it has begun. Totals are in `stats.services["bulk"]`.

**When a link fails.**

- With no socket, payloads take the main link as soon as a connection is refused, or after 5 s of no answer. The client
  keeps trying, unless it was rejected.
- If the socket closes, payloads go on over the next one, or take the main link after 5 s. A message takes it at once.
- If TCP loses a frame or stalls, the rest takes the main link after 5 s. A block waits 15 s, since it may have stalled
  for every client at once.
- While the game link is down, everything waits, for as long as the player keeps their seat.
- If a client answers but confirms nothing for 30 s, a snapshot ends as `EXPIRED`. For a block, the client is closed
  with `Cause.TOO_SLOW` and a reason that names the block. The next block closes it in the same way when 1 GiB or 65,536
  blocks are waiting for it.
- If a client is over `Limits.values_per_s`, its uploads wait, and nothing expires. Inflating 256 bytes counts as one
  value, so by default a client can upload 24 MiB a second.

**Security.** A client proves who it is with a ticket and a secret that it got on the main link. Each socket has its own
ChaCha20-Poly1305 keys, and each frame an explicit nonce. An altered frame costs the socket, not the player. Declared
sizes are checked before memory is taken, and inflation stops at them.

**Saves.** A save holds the kept blocks, with their ids and what they belong to, the kept snapshots, and the `on_upload`
handlers. It holds no other payloads. A player who comes back is sent the kept blocks and their snapshots again, even if
they stayed through the restart. A snapshot that is sent to them before then is `DROPPED`, but kept for their return.
Their unfinished uploads end as `DROPPED`. A pause does not stop transfers.

**Many matches.** On a `MatchServer`, each match has its own `kept_bytes`. `backlog` and `pending_sockets` are the whole
server's, and `server.service(Bulk)` has only `ports`. A spectator gets the blocks that are for everyone, and what you
address to it. No player waits for it, and its uploads are `REFUSED`. When a player moves, whatever was under way is
`DROPPED`, and so is an upload that begins before `Moved`. A match sleeps while nothing is under way. The sockets of 800
sleeping matches are read each second, in turn, so among more of them an upload waits over a second to begin.

**In a browser.** A page gets `{ id, topic, data }` from `client.on("snapshot", ...)` and `client.on("block", ...)`, and
sends with `await client.upload(bytes, topic)`. It has no progress figures, and its large messages stay on their own
channels.

**Testing.** One `tw.Network` impairs both links; see its `tcp_mode` and `tcp_loss`. TCP frames, which hold a chunk
each, get its latency, jitter and bandwidth, and arrive in order and never twice. Authentication, heartbeats and
rejections bypass it, unless TCP is "blocked". Stalls add up, so a frame costs `retransmit_ms * loss / (1 - loss)` on
average. That is 2 ms on `4g`, and 50 ms on `awful`, where 20 chunks pass in a second. At a loss of 1, nothing arrives
until the network changes. Each link gets its own `bandwidth_kbps`.

**Limits.**

- A new payload waits for what is already in the sockets' buffers, up to `buffer_bytes` at each end.
- A payload that is cancelled or has expired still arrives if its last chunk gets there first.
- A close delivers at most 4 MiB of messages and uploads, and only within the time that the goodbye takes. Reliable
  messages behind one that did not make it are lost with it.
- On the main link, a payload adds up to about 0.4 s of queue to a 2 Mbit/s line while the rate is first probed.
- A client takes in about `slice_bytes` an update, which is 60 MiB/s at 60 updates a second. It is sent at most about
  1,100 payloads a second, because it confirms each with a message.
"""

from tickwire.bulk.arrivals import Block, Snapshot, Upload
from tickwire.bulk.client import BulkClient
from tickwire.bulk.errors import CorruptPayloadError, PayloadError
from tickwire.bulk.server import BulkServer
from tickwire.bulk.service import Bulk
from tickwire.bulk.status import Broadcast, Outcome, Route, Status, Transfer

__all__ = [
    "Block",
    "Broadcast",
    "Bulk",
    "BulkClient",
    "BulkServer",
    "CorruptPayloadError",
    "Outcome",
    "PayloadError",
    "Route",
    "Snapshot",
    "Status",
    "Transfer",
    "Upload",
]
