"""Finds what would desync a game, before any network is involved."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tickwire.errors import ConfigError, Refused, refuse_false
from tickwire.lockstep.diff import differences
from tickwire.lockstep.errors import Diverged, SharingError
from tickwire.lockstep.rules import Rules, rules_of
from tickwire.lockstep.run import Encoded, Run
from tickwire.lockstep.sharing import walk
from tickwire.lockstep.snapshot import Snapshot
from tickwire.lockstep.state import SERVER, State
from tickwire.lockstep.trace import Trace, field_hashes

Orders = Iterable[tuple[int, Any]]
Script = Mapping[int, Orders] | Callable[[int, Any], Orders | None]
MAX_SUSPECTS = 8
_OUTSIDE = "step() depends on something outside the state, such as a global, the clock, id() or the random module"


def check_determinism(game: Any, state: State, script: Script | None = None, ticks: int = 300) -> Trace:
    """Run `state` for some ticks, and raise `Diverged` at the first tick and field that a peer could get wrong.

    `game` is the game's class, or its `Lockstep`. `script` gives each tick's `(player, command)` pairs: it is a dict by
    tick, or a function of the tick and the state. Commands that `State.check` refuses are left out.

    It steps the state beside two copies that are restored from a snapshot in every tick, and then runs the whole match
    again. The error names the likely cause: something outside the state, an attribute that is not a field, two fields
    that share an object, or a `check` that changes the state.
    """
    rules = rules_of(game)
    rules.check_state(state)
    if type(ticks) is not int or ticks < 1:
        raise ConfigError(f"ticks must be a positive whole number, not {ticks!r}")
    if isinstance(script, Mapping) and (unused := [tick for tick in script if tick not in range(1, ticks + 1)]):
        raise ConfigError(f"the script has orders for tick {unused[0]!r}, but the check runs ticks 1 to {ticks}")
    try:
        return _check(rules, state, script, ticks)
    except SharingError as error:
        raise Diverged(str(error), error.tick) from None


def _check(rules: Rules, state: State, script: Script | None, ticks: int) -> Trace:
    run = Run(rules, state)
    first = before = run.snapshot()
    played, hashes = [], [field_hashes(first, rules.classes)]
    for tick in range(1, ticks + 1):
        given = script(tick, state) if callable(script) else (script or {}).get(tick)
        played.append([order for order in (_checked(rules, state, *pair) for pair in given or ()) if order])
        why = "the state changed outside step(): in check(), which only the server runs, or in the script"
        _compare(rules, why, tick, before, run.snapshot(), "before", "after")
        before = _step_three_ways(rules, run, before, played[-1])
        hashes.append(field_hashes(before, rules.classes))
    trace = Trace(hashes)
    # A global that lasts from one tick to the next is the same for runs side by side, but not for a later one.
    again, repeated = Run.restored(rules, first), [hashes[0]]
    for orders in played:
        again.step(orders)
        repeated.append(field_hashes(again.snapshot(), rules.classes))
    trace.compare(Trace(repeated), f"in a second run from the start\n{_OUTSIDE}")
    return trace


def _checked(rules: Rules, state: Any, player: int, command: Any) -> Encoded | None:
    data = rules.encode(command)
    with contextlib.suppress(Refused):
        if player != SERVER:
            refuse_false(state.check(player, rules.decode(data)), f"{rules.state.__name__}.check")
        return player, data
    return None


def _step_three_ways(rules: Rules, run: Run, before: Snapshot, orders: list[Encoded]) -> Snapshot:
    """Two fresh copies that disagree show nondeterminism. If they agree but not with the original, it knows more."""
    copies = [Run.restored(rules, before) for _ in range(2)]
    _compare(rules, "on_restore() changed a field", run.tick, before, copies[0].snapshot(), "before", "after")
    run.step(orders)
    for copy in copies:
        try:
            copy.step(orders)
        except Exception as error:
            lines = [f"tick {run.tick}: step() raised {error!r} after a snapshot, but not in the original"]
            raise Diverged("\n".join([*lines, *_suspects(run)]), run.tick) from error
    original, one, other = (each.snapshot() for each in (run, *copies))
    _compare(rules, _OUTSIDE, run.tick, one, other, "in one run", "in another from the same snapshot")
    if original.hash != one.hash:
        why = "\n".join(["step() depends on something that a snapshot leaves out", *_suspects(run)])
        _compare(rules, why, run.tick, original, one, "in the original", "after a snapshot")
    return original


def _suspects(run: Run) -> list[str]:
    """The attributes that a snapshot leaves out."""
    classes = run.rules.classes
    lines = (
        f"  - {path}.{name} is not a field; declare it, or rebuild it in on_restore()"
        for path, value in walk(run.state, classes)
        if type(value) in classes.records
        for name in getattr(value, "__dict__", ())
        if name not in classes.fields[type(value)]
    )
    return list(itertools.islice(lines, MAX_SUSPECTS))


def _compare(rules: Rules, why: str, tick: int, a: Snapshot, b: Snapshot, first: str, second: str) -> None:
    if a.hash != b.hash:
        lines = [f"tick {tick}: {each.explain(first, second)}" for each in differences(a, b, rules.classes)]
        raise Diverged("\n".join([*lines, why]), tick)
