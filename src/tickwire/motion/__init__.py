"""Online-RPG movement: characters are told "walk to here, then do this" instead of being sent positions.

Distances are centimetres in 2-D, and times are milliseconds. Headings are degrees: 0 faces -y, and 90 faces +x.

**Timing.** With `Movement`, the server plays a command when it is given, and each viewer plays it when its picture
reaches that moment, which is the moment of its `smooth` fields. A player's reports first wait in a jitter buffer on the
server, so they keep the spacing that they were made with. The buffer shrinks again when the link improves.

A command that comes too late is played from its own time, and the drawn character catches up on foot. One that is drawn
ahead of itself slows down instead of turning round. It takes a short cut only over open ground, and otherwise follows
the turns that it missed. If no way round is known, because reports were skipped, it jumps.

**Coming into view.** A client hears only of the walkers that it sees. A walker that it first sees in the middle of
something starts there: part of the way along its walk, or with `Played.elapsed_ms` above 0. Actions that are over are
not reported. A walker that walks or teleports into view does not tell where it came from, and one that teleports out of
view does not tell where it went.

**Hits.** A player whose packets are late draws a walker where the server never had it. So each of their actions says
where they drew the 24 nearest walkers, in up to 194 bytes. For `world.rewind` in `on_played`, the server believes such
a place if the walker was there, or was heading there, within three times `max_rewind_s`: 1.5 s by default. For other
walkers, and in an RPC, it goes by the moment that the player saw. The player's own walker is also put where they drew
it, which matters while a knock-back is eased in.

**Saves.** A save holds each walker's place, heading and traits, the walk, action, fall or death that it is in, and the
commands that wait. `on_played` is not called twice for a motion. A player's walker stands until they are back. After a
restart from a save the client has a new walker, so take its `pilot` anew.

**Pauses.** Walkers live by the world's time, as do a command's `time_ms` and `Started.time_ms`, so a pause stops them
all. A pilot's `act` and `move` then return False, and `steer` takes effect afterwards. What a player did before they
heard of the pause counts when it ends. Over a restart, their actions count, and their last steps do not. The server can
still `teleport` a walker in a pause, but a walk that it orders waits.

**Maps and replays.** `change_map` removes the walkers and their queues. One in `keep` stops where it is, with an empty
queue. A replay draws walkers between ticks at any speed, and eases corrections. A seek into the middle of a knock-back
shows the walker where it lands.
"""

from tickwire.motion.character import Activity, Character, Gate
from tickwire.motion.client import MovementClient
from tickwire.motion.clip_files import ClipError, parse_clip, parse_motlist, read_clip, read_motlist
from tickwire.motion.clips import Clip, Clips, Motion
from tickwire.motion.commands import Command, Function, skill
from tickwire.motion.events import Corrected, Event, Played, Started
from tickwire.motion.geometry import ahead, heading_to
from tickwire.motion.pilot import Pilot, Report
from tickwire.motion.server import MovementServer
from tickwire.motion.service import Movement
from tickwire.motion.settings import Settings, Traits
from tickwire.motion.speed_check import SpeedCheck
from tickwire.motion.stage import Stage
from tickwire.motion.walker import Walker

__all__ = [
    "Activity",
    "Character",
    "Clip",
    "ClipError",
    "Clips",
    "Command",
    "Corrected",
    "Event",
    "Function",
    "Gate",
    "Motion",
    "Movement",
    "MovementClient",
    "MovementServer",
    "Pilot",
    "Played",
    "Report",
    "Settings",
    "SpeedCheck",
    "Stage",
    "Started",
    "Traits",
    "Walker",
    "ahead",
    "heading_to",
    "parse_clip",
    "parse_motlist",
    "read_clip",
    "read_motlist",
    "skill",
]
