"""Online-RPG movement: characters are told "walk to here, then do this" instead of being sent positions."""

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
