"""The client's attempts to get an authenticated socket."""

from __future__ import annotations

from collections.abc import Callable

from tickwire.bulk.secure import CHALLENGE, RANDOM_BYTES, REJECTED, Cipher, Proof, SecureSocket
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.wire import Offer
from tickwire.errors import TransportError
from tickwire.transport import Frame, Stream


class Dialer:
    def __init__(
        self,
        settings: BulkSettings,
        offer: Offer,
        connect: Callable[[int], Stream],
        entropy: Callable[[int], bytes],
        on_failure: Callable[[str], None],
    ) -> None:
        self._settings, self._offer, self._connect, self._entropy = settings, offer, connect, entropy
        self._on_failure = on_failure
        self.attempts = 0
        self._stopped = False
        self._stream: Stream | None = None
        self._cipher: Cipher | None = None
        self._due_at = float("-inf")
        """Of the next attempt, or of the end of this one."""

    def poll(self, now: float) -> SecureSocket | None:
        """Call it while there is no socket."""
        if self._stream is None:
            if not self._stopped and now >= self._due_at:
                self._dial(now)
            return None
        stream, frame = self._stream, self._stream.receive(now)
        if frame is None:
            if stream.ended is not None or now >= self._due_at:
                self._fail(stream.ended or f"no answer in {self._settings.connect_s:g} s", now)
        elif self._cipher is None and frame.data.startswith(CHALLENGE):
            self._prove(stream, frame, now)
        elif self._cipher is not None and frame.data == REJECTED:
            self._fail("the server rejected the ticket", now)
            self._stopped = True
        elif self._cipher is not None and self._cipher.open(frame) is not None:
            self._stream = None
            self._due_at = now + self._settings.redial_s
            return SecureSocket(stream, self._cipher, self._settings, now)
        else:
            self._fail("something other than the game's server answered", now)
        return None

    def _dial(self, now: float) -> None:
        if not self._offer.port:
            self._fail("the server has no TCP port for this client", now)
            self._stopped = True
            return
        self.attempts += 1
        self._cipher, self._due_at = None, now + self._settings.connect_s
        try:
            self._stream = self._connect(self._offer.port)
        except TransportError as error:
            self._fail(str(error), now)

    def _prove(self, stream: Stream, challenge: Frame, now: float) -> None:
        random = self._entropy(RANDOM_BYTES)
        self._cipher = Cipher(self._offer.secret, challenge.data[1:], random, is_server=False)
        stream.send(Proof(random, self._offer.ticket, self._cipher.seal(b"", control=True)).frame(), now)

    def _fail(self, why: str, now: float) -> None:
        self.hang_up()
        self._due_at = now + self._settings.redial_s
        self._on_failure(why)

    def hang_up(self) -> None:
        """Abandon the attempt under way. The next `poll` starts another."""
        if self._stream is not None:
            self._stream.close()
        self._stream, self._due_at = None, float("-inf")
