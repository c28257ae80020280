"""Records a match to a file, and plays it back into an ordinary client world."""

from tickwire.replay.exporting import write_csv, write_json_lines
from tickwire.replay.format import ReplayError
from tickwire.replay.playback import Finished, Playback
from tickwire.replay.recorder import Recorder, RecorderServer, mark
from tickwire.replay.records import Record
from tickwire.replay.replay import MapChange, Marker, Replay

__all__ = [
    "Finished",
    "MapChange",
    "Marker",
    "Playback",
    "Record",
    "Recorder",
    "RecorderServer",
    "Replay",
    "ReplayError",
    "mark",
    "write_csv",
    "write_json_lines",
]
