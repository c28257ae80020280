"""A match in a save. `docs/save-format.md` is the standard."""

from __future__ import annotations

from typing import Any

from tickwire.errors import SaveError, TickwireError
from tickwire.lockstep.rules import Rules
from tickwire.lockstep.run import Run
from tickwire.lockstep.server.match import Accepted, Match
from tickwire.lockstep.snapshot import Snapshot


def save_match(match: Match, rules: Rules) -> dict[str, Any]:
    try:
        snapshot = b"".join(match.run.snapshot().parts(rules.classes))
    except TickwireError as error:
        raise SaveError(f"the lockstep state cannot be saved: {error}") from None
    # As structs, which are matched by name. Their bytes would mean something else once the game has a new command.
    waiting = [{"player": each.player, "command": rules.decode(each.data)} for each in match.waiting]
    return {"snapshot": snapshot, "waiting": waiting}


def restore_match(saved: dict[str, Any], number: int, rules: Rules, history_ticks: int) -> Match:
    try:
        match = Match(number, Run.restored(rules, Snapshot.parse(saved["snapshot"], rules.classes), history_ticks))
        for each in saved["waiting"]:
            match.add(Accepted(each["player"], rules.encode(each["command"]), None, 0))
    except TickwireError as error:
        raise SaveError(f"the lockstep match cannot be restored: {error}") from None
    return match
