"""Reads `.msa` clips and the `motlist.txt` that lists them.

The files come from Windows tools in legacy code pages, so they are split as bytes: decoding first
could turn half of a Korean letter into a space or a line break.
"""

import codecs
import difflib
import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tickwire.errors import ConfigError
from tickwire.logs import get_logger
from tickwire.motion.clips import Clip, Clips, Motion

_log = get_logger("tickwire.motion")

_TOKEN = re.compile(rb'"(?P<quoted>[^"]*)"|(?P<comment>(?://|#).*)|(?P<brace>[{}])|(?P<word>[^\s"{}]+)|"')
_END_OF_FILE = b"\x1a"

_TYPES = {motion.name: int(motion) for motion in Motion} | {
    "NORMAL_ATTACK": Motion.ATTACK,
    "COMBO_ATTACK": Motion.COMBO,
    "FRONT_DAMAGE": Motion.DAMAGE,
    "FRONT_DEAD": Motion.DEAD,
    "FRONT_KNOCKDOWN": Motion.KNOCK_DOWN,
    "FRONT_STANDUP": Motion.STAND_UP,
    "BACK_KNOCKDOWN": Motion.BACK_KNOCK_DOWN,
    "BACK_STANDUP": Motion.BACK_STAND_UP,
}
_SERIES = (Motion.COMBO, Motion.SPECIAL, Motion.SKILL)
"""After these a number picks another motion. After any other type it only names a variant."""


class ClipError(ConfigError):
    """A clip file or a motion list is wrong."""

    def __init__(self, file: str, line: int | None, cause: str) -> None:
        where = file if line is None else f"{file}, line {line}"
        # A surrogate escape would make printing the error fail too.
        super().__init__(f"{where}: {cause}".encode(errors="backslashreplace").decode())
        self.file, self.line, self.cause = file, line, cause


@dataclass(frozen=True, slots=True)
class _Line:
    file: str
    number: int
    words: list[str]

    def error(self, cause: str) -> ClipError:
        return ClipError(self.file, self.number, cause)

    def number_in(self, word: str, name: str, *, signed: bool = False) -> float:
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{name} must be a number such as 0.5, not {word!r}")
        if value < 0 and not signed:
            raise self.error(f"{name} must be 0 or more, not {word}")
        return value

    def numbers(self, count: int, *, signed: bool = False) -> list[float]:
        key, *values = self.words
        if len(values) != count:
            raise self.error(f"{key} takes {count} number{'s' * (count > 1)}, not {len(values)}")
        return [self.number_in(value, key, signed=signed) for value in values]


def _lines(data: bytes, file: str) -> Iterator[tuple[_Line, bytes | None]]:
    """Each run of words, with the brace that ends it, if one does."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", errors="replace").encode()
    for number, text in enumerate(data.removeprefix(codecs.BOM_UTF8).rstrip(_END_OF_FILE).splitlines(), 1):
        line = _Line(file, number, [])
        if b"\0" in text:
            raise line.error("this is not a text file: it holds a zero byte")
        for token in _TOKEN.finditer(text):
            match token.lastgroup:
                case None:
                    raise line.error("a quoted string is not closed")
                case "brace":
                    yield line, token[0]
                    line = _Line(file, number, [])
                case "quoted" | "word" as kind:
                    line.words.append(token[kind].decode(errors="surrogateescape"))
        if line.words:
            yield line, None


def _entries(data: bytes, file: str) -> Iterator[tuple[tuple[str, ...], _Line]]:
    """Each line of key and values, with the names of the blocks around it and its key, in lower case."""
    blocks: list[_Line] = []
    header: _Line | None = None
    for line, brace in _lines(data, file):
        if line.words:
            if header and header.words[0].lower() == "group":
                raise header.error(f"{' '.join(header.words)} is not followed by {{")
            header = line
            yield (*(block.words[-1].lower() for block in blocks), line.words[0].lower()), line
        if brace == b"{":
            if header is None:
                raise line.error("{ has no name before it, such as Group LoopData")
            blocks.append(header)
        elif brace == b"}":
            if not blocks:
                raise line.error("} closes nothing")
            blocks.pop()
        if brace:
            header = None
    if blocks:
        raise blocks[-1].error(f"{' '.join(blocks[-1].words)} is never closed with }}")
    if header and header.words[0].lower() == "group":
        raise header.error(f"{' '.join(header.words)} is not followed by {{")


def parse_clip(data: bytes, file: str = "<clip>") -> Clip:
    """Parses the bytes of an `.msa` file. `file` is the name to give in errors.

    The file is lines of a key and its values, in any case, with quoted strings and nested `Group Name { }` blocks.

    - `MotionDuration` is in seconds, and is required.
    - `Accumulation x y z` is centimetres a cycle, with forward as -y.
    - `LoopCancelEnable`, in `Group LoopData`, says whether the skill can be cancelled.
    - `MotionFileName` is kept as `Clip.file`, for your renderer.

    Other keys are ignored. But if one of those is missing and another looks meant for it, such as `Accumulaton`, the
    file is refused. So is a file that gives one key two values. CRLF, tabs, a byte-order mark and paths that are not
    UTF-8 are accepted, here and in a motion list.
    """
    entries = list(_entries(data, file))
    duration, travel, animation = (_find(entries, key) for key in ("MotionDuration", "Accumulation", "MotionFileName"))
    cancel = _find(entries, "LoopData", "LoopCancelEnable")
    if duration is None:
        raise ClipError(file, entries[-1][1].number if entries else 1, "the file ends with no MotionDuration")
    (duration_s,), (x, y, z) = duration.numbers(1), travel.numbers(3, signed=True) if travel else (0.0, 0.0, 0.0)
    cancellable = cancel is not None and cancel.numbers(1) != [0]
    return Clip(duration_s, (x, y, z), cancellable, " ".join(animation.words[1:]) if animation else "")


def _find(entries: list[tuple[tuple[str, ...], _Line]], *names: str) -> _Line | None:
    """The line of a key, after the groups that hold it. If there is none, no other line may look meant for it."""
    wanted, title = tuple(name.lower() for name in names), " in Group ".join(reversed(names))
    found = [line for key, line in entries if key == wanted]
    for line in found[1:]:
        if line.words[1:] != found[0].words[1:]:
            raise line.error(f"{title} has another value on line {found[0].number}")
    for key, line in () if found else entries:
        misspelt = len(key) == len(wanted) and all(map(_resembles, key, wanted))
        if misspelt or key[-len(wanted) :] == wanted or key == wanted[-1:]:
            place = " in Group ".join([line.words[0], *reversed(key[:-1])])
            raise line.error(f"{place} is not known, and there is no {title}; was that meant?")
    return found[0] if found else None


def _resembles(word: str, key: str) -> bool:
    shortened = len(word) > 4 and key.startswith(word)
    return shortened or key in word or difflib.SequenceMatcher(None, word, key).ratio() >= 0.8


def parse_motlist(data: bytes, read: Callable[[str], bytes], file: str = "<motlist>") -> Clips:
    """Parses the bytes of a `motlist.txt`. `read` gives the bytes of a clip that it names, or raises OSError.

    The columns are mode, type, file and weight. A type is a name from `Motion`, a classic name such as `NORMAL_ATTACK`,
    or a number. A digit after `COMBO`, `SPECIAL` or `SKILL` picks a later motion. After any other name it marks a
    variant, and variants are drawn by weight. A row of an unknown type is skipped with a warning.
    """
    clips, rows = Clips(), 0
    for line, brace in _lines(data, file):
        if brace or len(line.words) < 4:
            raise line.error(f"expected the columns mode, type, file and weight, not {' '.join(line.words)!r}")
        if [word.lower() for word in line.words] == ["mode", "type", "file", "weight"]:
            continue
        mode, kind, *name_parts, weight = line.words
        name = " ".join(name_parts)
        share = line.number_in(weight, "the weight")
        motion = _motion_of(kind)
        if motion is None:
            _log.warning("%s", line.error(f"skipped the unknown motion type {kind!r}; give its number instead"))
            continue
        try:
            content = read(name)
        except OSError as error:
            raise line.error(f"cannot read {name}: {error.strerror or error}") from error
        clips.add(motion, parse_clip(content, name), mode=mode, weight=share)
        rows += 1
    if not rows:
        raise ClipError(file, 1, "the file lists no motions")
    return clips


def _motion_of(kind: str) -> int | None:
    name = kind.rstrip("0123456789")
    digits = kind[len(name) :]
    if len(digits) > 5:
        return None
    if not name:
        return int(digits) if digits else None
    motion = _TYPES.get(name.upper().rstrip("_"))
    return motion + int(digits or 0) if motion is not None and motion in _SERIES else motion


def read_clip(path: str | os.PathLike[str]) -> Clip:
    """Reads an `.msa` file."""
    return parse_clip(_read(Path(path)), os.fspath(path))


def read_motlist(path: str | os.PathLike[str]) -> Clips:
    """Reads a `motlist.txt`, or the one in a folder, and the clips that it names.

    Files are found in any case, and with either slash.
    """
    file = Path(path)
    if file.is_dir():
        file = _locate(file, "motlist.txt")
    try:
        return parse_motlist(_read(file), lambda name: _locate(file.parent, name).read_bytes(), str(file))
    except ClipError as error:
        if error.file == str(file):
            raise
        # Every model has a run.msa, so the name alone would not say which one is wrong.
        raise ClipError(str(_locate(file.parent, error.file)), error.line, error.cause) from None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ClipError(str(path), None, f"cannot be read: {error.strerror}") from error


def _locate(folder: Path, name: str) -> Path:
    """Finds a file as Windows would: with either slash, and in any case."""
    for part in re.split(r"[\\/]", name):
        if not (folder / part).exists() and folder.is_dir():
            part = min((entry for entry in os.listdir(folder) if entry.lower() == part.lower()), default=part)
        folder /= part
    return folder
