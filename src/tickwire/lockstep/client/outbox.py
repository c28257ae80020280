"""A client's commands, from `issue` until the server has answered."""

from __future__ import annotations

import itertools
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from tickwire.bulk import BulkClient, Outcome, Transfer
from tickwire.errors import LimitError, Refused, UsageError
from tickwire.lockstep import wire
from tickwire.lockstep.events import CommandRefused
from tickwire.lockstep.rules import Rules
from tickwire.schema import Struct, check_values, pack
from tickwire.session import ClientSession

MOVED = "the player was moved to another match"


@dataclass(eq=False)
class Issued:
    """What became of a command. One of the two is set once the server has answered."""

    command: Any = field(repr=False)
    tick: int | None = None
    """When it runs."""
    refusal: str | None = None


@dataclass
class _Unsent:
    serial: int
    match: int
    local: int
    data: bytes
    upload: Transfer | None = None


class Outbox:
    """Commands leave in order, so those behind a block wait until it is up."""

    def __init__(self, rules: Rules, session: ClientSession, bulk: BulkClient) -> None:
        self._rules, self._session, self._bulk = rules, session, bulk
        self._serials = itertools.count(1)
        self._unsent: deque[_Unsent] = deque()
        self._unanswered: dict[int, Issued] = {}
        self._last_block = 0

    def add(self, command: Struct, local: int, match: int) -> Issued:
        limits = self._session.limits
        data, limit = self._rules.encode(command, limits, to_server=True), limits.reliable_to_server_bytes
        if type(command) not in self._rules.commands:
            raise UsageError(f"{type(command).__name__} is one of the server_commands, which a client cannot send")
        if self._session.reason is not None:
            raise UsageError(f"the client is not connected: {self._session.reason}")
        check_values(data, limits, error=LimitError)
        if len(self._unanswered) >= wire.MAX_UNANSWERED:
            raise LimitError(f"{wire.MAX_UNANSWERED} commands are still waiting for the server's answer")
        if (size := len(data) + sum(len(unsent.data) for unsent in self._unsent)) > limit:
            raise LimitError(
                f"{size} bytes of commands would be waiting, over the limit reliable_to_server_bytes={limit}"
            )
        serial = next(self._serials)
        issued = self._unanswered[serial] = Issued(command)
        if self._session.is_moving:
            self.answer(wire.Answer(serial, 0, MOVED))
        elif self._session.is_spectator:
            self.answer(wire.Answer(serial, 0, "a spectator cannot give commands"))
        else:
            self._unsent.append(_Unsent(serial, match, local, data))
        return issued

    def on_match(self, match: int) -> None:
        """A command that was given with no match is for the next one."""
        for unsent in self._unsent:
            unsent.match = unsent.match or match

    def flush(self, match: int) -> None:
        while self._unsent and (head := self._unsent[0]).match:
            try:
                if head.match != match:
                    if head.upload is not None:
                        self._bulk.cancel(head.upload)
                    raise Refused("the match is over")
                body = head.data if len(head.data) <= self._rules.block_over_bytes else self._uploaded(head)
                if body is None:
                    return
                command = wire.Command(match, head.serial, head.local, body)
                self._session.send(wire.STREAM.name, pack(command))
            except (LimitError, Refused) as error:
                self.answer(wire.Answer(head.serial, 0, str(error)))
            self._unsent.popleft()

    def _uploaded(self, head: _Unsent) -> int | None:
        if head.upload is None:
            if self._last_block in self._unanswered:
                return None
            head.upload, self._last_block = self._bulk.upload(head.data, wire.TOPIC), head.serial
        if head.upload.outcome not in (Outcome.PENDING, Outcome.DELIVERED):
            raise Refused("the command's block did not reach the server")
        return head.upload.known_as if head.upload.outcome is Outcome.DELIVERED else None

    def answer(self, answer: wire.Answer) -> None:
        if (sent := self._unanswered.pop(answer.serial, None)) is None:
            return
        if answer.refusal is None:
            sent.tick = answer.tick
        else:
            sent.refusal = answer.refusal
            self._session.emit(CommandRefused(sent.command, answer.refusal))

    def fail_all(self, why: str) -> None:
        self._unsent.clear()
        for serial in list(self._unanswered):
            self.answer(wire.Answer(serial, 0, why))
