"""Voice chat: Opus frames that the server routes without decoding."""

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
