"""The settings of a game's voice chat."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tickwire.errors import DeclarationError
from tickwire.session import ClientSession, ServerSession, Service
from tickwire.voice.audiences import Audience, everyone
from tickwire.voice.client import VoiceClient
from tickwire.voice.server import VoiceServer
from tickwire.voice.wire import AUDIO, MUTES


class Voice(Service[VoiceServer, VoiceClient]):
    """Declare it on the game: `class Arena(tw.Game, services=[Voice(to=team)])`.

    Speech travels in frames of 20 ms. A frame names its player, and never an actor. A client that sends more than one
    and a half times the rate of speech has the excess dropped. Voice goes on during a pause.

    On a `MatchServer`, voices stay in their match, and a match in which nobody speaks can sleep. A move drops the
    speech that has not been sent yet, and ends the player's mutes, since ids belong to a match.

    Args:
        to: One audience, or several by name for the speaker to choose from.
        bitrate: Bits a second, from 8,000 to 64,000. Below 48,000 the sound is limited to 8 kHz.
        max_speakers: How many voices one listener is sent at once. Those who began first are kept.
        fec: Each frame carries a rough copy of the one before. It costs 20 ms of delay.
        conceal: Opus guesses a frame that is still missing.
    """

    name = "voice"
    channels = (AUDIO, MUTES)

    def __init__(
        self,
        to: Audience | Mapping[str, Audience] = everyone,
        *,
        bitrate: int = 32_000,
        max_speakers: int = 6,
        fec: bool = True,
        conceal: bool = True,
    ) -> None:
        self.routes = dict(to) if isinstance(to, Mapping) else {"default": to}
        if not 0 < len(self.routes) <= 256 or not all(type(n) is str and callable(a) for n, a in self.routes.items()):
            raise DeclarationError(f"Voice(to=) takes an audience such as voice.team, or a dict of them, not {to!r}")
        if type(bitrate) is not int or not 8_000 <= bitrate <= 64_000:
            raise DeclarationError(f"Voice(bitrate=) must be from 8000 to 64000 bits a second, not {bitrate!r}")
        if type(max_speakers) is not int or max_speakers < 1:
            raise DeclarationError(f"Voice(max_speakers=) must be 1 or more, not {max_speakers!r}")
        self.bitrate, self.max_speakers, self.fec, self.conceal = bitrate, max_speakers, fec, conceal

    def describe(self) -> dict[str, Any]:
        return {"routes": list(self.routes), "bitrate": self.bitrate}

    def server(self, session: ServerSession) -> VoiceServer:
        return VoiceServer(session, list(self.routes.values()), self.bitrate, self.max_speakers)

    def client(self, session: ClientSession) -> VoiceClient:
        return VoiceClient(session, list(self.routes), self.bitrate, self.fec, self.conceal)
