"""One client's commands on their way in: whose they are, whether they are allowed, and how many."""

from __future__ import annotations

from collections.abc import Collection

from tickwire.bulk import Upload
from tickwire.errors import ProtocolError, Refused, refuse_false
from tickwire.lockstep import wire
from tickwire.lockstep.rules import Rules
from tickwire.lockstep.server.match import Match
from tickwire.schema import check_values
from tickwire.session import Peer, RateLimit, ServerSession
from tickwire.session.rate import BURST_S

BYTES_PER_COMMAND = 256


class Intake:
    """The budgets protect the other players: whatever is accepted here is sent to all of them."""

    def __init__(self, rules: Rules, session: ServerSession, peer: Peer) -> None:
        self._rules, self._session, self._peer = rules, session, peer
        burst = max(rules.commands_per_s * BURST_S, 1 + rules.block_over_bytes // BYTES_PER_COMMAND)
        # An outage delivers at once what an honest client gave over its whole length.
        held = min(rules.commands_per_s * (session.limits.timeout_s + session.limits.resume_s), wire.MAX_UNANSWERED)
        self._commands = RateLimit(rules.commands_per_s, burst, session.now, burst + held)
        self._block_bytes = RateLimit(rules.block_bytes_s, session.limits.reliable_to_server_bytes, session.now)
        self._upload: Upload | None = None
        """A client sends the next only once this one's command is answered, however long that waits to be read."""

    def on_upload(self, upload: Upload) -> None:
        # One that the client has given up can still come, by a slower way than the next.
        if self._upload is None or upload.local_id > self._upload.local_id:
            self._upload = upload

    def admit(self, message: wire.Command, match: Match | None, spectators: Collection[int]) -> tuple[int, bytes]:
        """Return the player and the command's bytes, or raise `Refused`."""
        rules, now = self._rules, self._session.now
        data = self._body(message.body)
        seat = self._peer.seats.get(message.local)
        if match is None or message.match != match.number:
            raise Refused("the match is over")
        if seat is None or not seat.joins:
            raise Refused("that player is not in the game")
        if seat.is_spectator or seat.id in spectators:
            raise Refused("a spectator cannot give commands")
        is_block = isinstance(message.body, int)
        if not self._commands.allow(now, 1 if is_block else 1 + len(data) // BYTES_PER_COMMAND):
            raise Refused(f"too many commands: the limit is commands_per_s={rules.commands_per_s}")
        if is_block and not self._block_bytes.allow(now, len(data)):
            raise Refused(f"too many large commands: the limit is block_bytes_s={rules.block_bytes_s}")
        # It is decoded twice: here, and for its tick.
        self._session.intake.charge(self._peer, wire.STREAM.name, 2 * check_values(data, self._session.limits))
        command = rules.decode(data)
        if type(command) not in rules.commands:
            raise ProtocolError(f"sent {type(command).__name__}, which only the server may")
        try:
            refuse_false(match.run.state.check(seat.id, command), f"{rules.state.__name__}.check")
        except Refused:
            raise
        except Exception as error:
            self._session.guard.report(error, f"{rules.state.__name__}.check")
            raise Refused("the server failed to check the command") from None
        return seat.id, data

    def _body(self, body: wire.Body) -> bytes:
        if isinstance(body, bytes):
            if len(body) > self._rules.block_over_bytes:
                raise ProtocolError(f"sent a command of {len(body)} bytes that should have been a block")
            return body
        upload, self._upload = self._upload, None
        if upload is None or upload.id != body:
            raise Refused("the command's block did not reach the server")
        return upload.data
