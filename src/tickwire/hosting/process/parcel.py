"""How a game gets into the child. Pickle sends a class by its name, so the child must run the module that defines it.

For the main script, that is safe only if the part which plays is under `if __name__ == "__main__":`. The parent checks
this before anything starts. It sends the script's code as it is running, since a frozen game has no source.
"""

from __future__ import annotations

import dis
import io
import marshal
import pickle
import sys
import threading
import traceback
from collections.abc import Mapping
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from tickwire.errors import UsageError
from tickwire.hosting.process.messages import SCRIPT, Start

GUARD = 'if __name__ == "__main__":'
FIX = f"put the code that plays under `{GUARD}`, or move the game to a module that only declares things"


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: dict[str, str] = {}
        """Those that the child must run, each with a name that it needs from there."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, (type, FunctionType)):
            if "<" in value.__qualname__:
                raise pickle.PicklingError(f"{value.__qualname__} has no name there; define it at the top of a module")
            self.modules.setdefault(value.__module__, value.__qualname__)
        return NotImplemented


def pack(values: Mapping[str, Any]) -> tuple[tuple[bytes, dict[str, Any]] | None, bytes]:
    """The `script` and the `parcel` of a `Start`. Raises `UsageError` if the child could not unpack them."""
    file = io.BytesIO()
    packer = _Packer(file)
    for name, value in values.items():
        try:
            packer.dump((name, value))
        except Exception as error:
            raise UsageError(f"ServerProcess cannot send {name}= to another process: {error}") from None
    running = _running_modules()
    for module, name in packer.modules.items():
        if module != "__main__" and module in running:
            raise UsageError(
                f"the server's process must import {module} for {name}, and importing it starts a ServerProcess; {FIX}"
            )
    needed = packer.modules.get("__main__")
    return None if needed is None else _script(running.get("__main__", []), needed), file.getvalue()


def _running_modules() -> dict[str, list[FrameType]]:
    """The modules whose top level has not finished, on this thread or the main one.

    IDLE and pdb run a script in their own `__main__`, so that can have several frames.
    """
    frames = sys._current_frames()
    tops = [frames[ident] for ident in (threading.get_ident(), threading.main_thread().ident) if ident in frames]
    running: dict[str, list[FrameType]] = {}
    for frame, _ in (each for top in tops for each in traceback.walk_stack(top)):
        name = frame.f_globals.get("__name__", "")
        if frame.f_code.co_name == "<module>" and getattr(sys.modules.get(name), "__dict__", None) is frame.f_globals:
            running.setdefault(name, []).append(frame)
    return running


def _script(frames: list[FrameType], needed: str) -> tuple[bytes, dict[str, Any]]:
    frame = next((frame for frame in frames if _defines(frame.f_code, needed.partition(".")[0])), None)
    if frame is None:
        raise UsageError(f"{needed} is in no script that another process could run; move it to a module, and import it")
    before = [each.argval for each in dis.get_instructions(frame.f_code) if each.offset < frame.f_lasti]
    if not any("__main__" in (value if isinstance(value, (tuple, frozenset)) else [value]) for value in before):
        raise UsageError(
            f"the server's process must run {frame.f_code.co_filename} to find {needed}, "
            f"and would play it from the top; {FIX}"
        )
    attributes = {name: value for name, value in frame.f_globals.items() if name in ("__file__", "__package__")}
    return marshal.dumps(frame.f_code), attributes


def _defines(code: CodeType, name: str) -> bool:
    return any(each.opname.startswith("STORE_") and each.argval == name for each in dis.get_instructions(code))


class _Unpacker(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        __import__(module)
        try:
            return super().find_class(module, name)
        except AttributeError:
            raise UsageError(
                f"the server's process does not find {name} in {module}; define it at the top, not under `{GUARD}`"
            ) from None


def unpack(start: Start) -> dict[str, Any]:
    """In the child. It imports the game's modules."""
    if start.script is not None:
        code, attributes = start.script
        module = sys.modules["__main__"] = sys.modules[SCRIPT] = ModuleType(SCRIPT)
        vars(module).update(attributes)
        exec(marshal.loads(code), vars(module))  # The parent's own code.
    file, values = io.BytesIO(start.parcel), {}
    unpacker = _Unpacker(file)
    while file.tell() < len(start.parcel):
        name, value = unpacker.load()
        values[name] = value
    return values
