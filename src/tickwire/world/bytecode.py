"""Two questions about the game's code that its values cannot answer, put to its instructions.

Both lean to one side. A pattern that is not recognised counts as the server's own code, and as a plain assignment.
"""

from __future__ import annotations

import bisect
import dis
import functools
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any

_ENDS = ("RETURN_", "RAISE_VARARGS", "RERAISE")
_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
_FILLERS = ("EXTENDED_ARG", "TO_BOOL", "NOP", "NOT_TAKEN")


def is_the_games(frame: FrameType) -> bool:
    return is_games_module(frame.f_globals.get("__name__", ""))


def is_games_module(module: str) -> bool:
    return not module.startswith("tickwire.") or module.startswith("tickwire.demos.")


def games_frames(frame: FrameType | None) -> Iterator[FrameType]:
    """From the innermost to the `simulate` or `step` that prediction has called."""
    while frame is not None and not is_the_games(frame):
        frame = frame.f_back
    while frame is not None and not frame.f_globals.get("__name__", "").startswith("tickwire.prediction."):
        if is_the_games(frame):
            yield frame
        frame = frame.f_back


def branches_on_side(frame: FrameType) -> bool:
    """Whether the frame, which is reading `is_server`, uses it for an `if` and for nothing else."""
    listing = _listing(frame.f_code)
    return listing.clients_way(listing.number_at(frame.f_lasti) + 1) is not None


def client_gets_here(frame: FrameType) -> bool:
    """Whether the frame's instruction can be reached while `is_server` is False."""
    listing = _listing(frame.f_code)
    return listing.instructions[listing.number_at(frame.f_lasti)].positions in listing.clients_positions


def stores_what_it_read(frame: FrameType) -> bool:
    """Whether the frame, which is assigning `a.x`, has made the value from `a.x`, as in `a.x += 1`."""
    listing = _listing(frame.f_code)
    number = listing.number_at(frame.f_lasti)
    store, before = listing.instructions[number], listing.instructions[number - 1]
    if store.opname != "STORE_ATTR":
        return False
    return before.opname == "SWAP" or listing.reads(number, _last_name(before), store.argval, set())


class _Listing:
    def __init__(self, code: CodeType) -> None:
        self.instructions = [each for each in dis.get_instructions(code) if each.opname not in _FILLERS]
        self._offsets = [each.offset for each in self.instructions]

    def number_at(self, offset: int) -> int:
        return bisect.bisect_right(self._offsets, offset) - 1

    def _target_of(self, jump: dis.Instruction) -> int:
        return bisect.bisect_left(self._offsets, jump.argval)

    def clients_way(self, number: int) -> int | None:
        """If this instruction is a branch on `is_server`, where a client goes on."""
        branch, before = self.instructions[number], self.instructions[number - 1]
        if before.opname != "LOAD_ATTR" or before.argval != "is_server" or not branch.opname.startswith("POP_JUMP"):
            return None
        return {"FALSE": self._target_of(branch), "TRUE": number + 1}.get(branch.opname.rpartition("_")[2])

    @functools.cached_property
    def clients_positions(self) -> set[Any]:
        """Places in the source, since the compiler may copy an instruction into both arms of a branch."""
        reached, unvisited = set[int](), [0]
        while unvisited:
            if (number := unvisited.pop()) in reached or number >= len(self.instructions):
                continue
            reached.add(number)
            instruction, way = self.instructions[number], self.clients_way(number)
            if way is not None:
                unvisited.append(way)
                continue
            if instruction.opcode in _JUMPS:
                unvisited.append(self._target_of(instruction))
            always_jumps = instruction.opname.startswith("JUMP") and "_IF_" not in instruction.opname
            if not (always_jumps or (instruction.opname.startswith(_ENDS) and "GENERATOR" not in instruction.opname)):
                unvisited.append(number + 1)
        return {self.instructions[number].positions for number in reached}

    def reads(self, store: int, owner: Any, name: str, followed: set[int]) -> bool:
        """Whether the statement that ends in this store reads `owner.name`, itself or through local variables."""
        start = _start_of(self.instructions[store])
        for number in range(store - 1, 0, -1):
            instruction = self.instructions[number]
            if instruction.opname.startswith(("STORE_", "UNPACK_")) and _start_of(instruction)[0] == start[0]:
                continue
            if _start_of(instruction) < start:
                break
            is_field = instruction.opname == "LOAD_ATTR" and instruction.argval == name
            if is_field and _last_name(self.instructions[number - 1]) == owner:
                return True
            if instruction.opname.startswith("LOAD_FAST"):
                for source in self._last_stores(number, _names(instruction) - {owner}) - followed:
                    followed.add(source)
                    if self.reads(source, owner, name, followed):
                        return True
        return False

    def _last_stores(self, before: int, variables: set[Any]) -> set[int]:
        stores = [(n, each) for n, each in enumerate(self.instructions[:before]) if "STORE_FAST" in each.opname]
        return set({name: n for n, each in stores for name in _names(each) & variables}.values())


@functools.lru_cache(maxsize=512)
def _listing(code: CodeType) -> _Listing:
    return _Listing(code)


def _start_of(instruction: dis.Instruction) -> tuple[int, int]:
    positions = instruction.positions
    return (positions.lineno or 0, positions.col_offset or 0) if positions else (0, 0)


def _names(instruction: dis.Instruction) -> set[Any]:
    """Since Python 3.13, one instruction may name two variables."""
    return set(instruction.argval) if isinstance(instruction.argval, tuple) else {instruction.argval}


def _last_name(instruction: dis.Instruction) -> Any:
    return (
        instruction.argval[-1] if isinstance(instruction.argval, tuple) and instruction.argval else instruction.argval
    )
