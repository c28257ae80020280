"""Voice chat: Opus frames that the server routes without decoding.

**On a bad network.** Each speaker has a jitter buffer that is as deep as 97% of recent frames need. It grows and
shrinks in pauses where it can, and so follows the drift between two sound cards. After a stall, live speech skips what
is late, and is back to its usual delay in about two seconds.

| What stalls | What is dropped |
|---|---|
| the speaker's program or sound card | the audio that piled up, but for its last 80 ms |
| the speaker's link | frames that wait to be sent, but for the newest 100 ms |
| the server | frames that arrive at once, but for the newest 0.5 s; they are counted as `stale` |
| the listener's program or link | what the jitter buffer holds beyond its usual depth |

These figures are from `python -m benchmarks.voice`, on virtual time, as means of five seeds. It sends 9.58 s of
espeak-ng speech, with 40 ms of latency, 30 ms of jitter and 5% loss on the way to the server, and again on the way from
it. The distance is the mean difference from the original in the levels of frequency bands. It is not a listening test.

| | Length | Silent frames | Distance | Buffer |
|---|---|---|---|---|
| a perfect network, for comparison | 9.56 s | 0 | 1.30 dB | 40 ms |
| `fec` and `conceal` | 9.56 s | 0 | 1.59 dB | 124 ms |
| `conceal` alone | 9.56 s | 0 | 1.88 dB | 104 ms |
| neither | 9.56 s | 47 | 2.23 dB | 104 ms |

**Voice and game state.** State is always sent first, and the server never queues voice for a listener. A link starts
with room for two voices, gains one every half second while more are wanted, and loses them when its round trip grows.
Whole speakers are left out, the latest first, and are counted as `no_room` in `server.stats.services["voice"]`.

A link's limit can be found only by reaching it. So on a link that is too thin for the voices, state does wait for a
moment at each try, and the tries thin out to one in 30 s. This is from the same benchmark, with three speakers and
about 50 kbit/s of state at 30 Hz for a minute:

| Link | Voices heard | Age of state in ticks: median, 95th percentile, most | With no voice |
|---|---|---|---|
| 2,000 kbit/s | 3 | 1, 1, 1 | 1, 1, 1 |
| 200 kbit/s | 3 | 2, 2, 2 | 2, 2, 2 |
| 100 kbit/s | 1 | 2, 2, 5 | 2, 2, 2 |
| 64 kbit/s | 0 | 2, 3, 7 | 2, 2, 2 |
"""

from tickwire.voice.audiences import Audience, everyone, team, team_among, within
from tickwire.voice.capture import Mic
from tickwire.voice.client import VoiceClient
from tickwire.voice.device import AudioDevice
from tickwire.voice.opus import FRAME_SAMPLES, SAMPLE_RATE
from tickwire.voice.server import VoiceServer
from tickwire.voice.service import Voice

__all__ = [
    "FRAME_SAMPLES",
    "SAMPLE_RATE",
    "Audience",
    "AudioDevice",
    "Mic",
    "Voice",
    "VoiceClient",
    "VoiceServer",
    "everyone",
    "team",
    "team_among",
    "within",
]
