"""Logging through the standard module, in which a player's text can neither forge a line nor drive a terminal."""

from __future__ import annotations

import logging
import re
import traceback

from tickwire.errors import ConfigError

# C0 and C1 controls, line separators, the marks that reorder text, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LEVELS = ("debug", "info", "warning", "error")


def escape(text: str) -> str:
    """Spell out control characters as a Python literal would. Text in any script stays as it is."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def escape_json(text: str) -> str:
    """The same JSON value, with its control characters as escapes. `text` must be on one line."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class Escaping(logging.Filter):
    """Keeps a message to one line, and indents its traceback. Add it to a handler to cover the game's own loggers."""

    def filter(self, record: logging.LogRecord) -> bool:
        try:
            message = record.getMessage()
        except Exception:  # The handler reports a broken format string; a filter would raise it at the caller.
            return True
        if _UNSAFE.search(message):
            record.msg, record.args = escape(message), ()
        if record.exc_info and record.exc_info[1] is not None:
            lines = "".join(traceback.format_exception(record.exc_info[1])).rstrip("\n").split("\n")
            record.exc_text = "\n".join(f"  {escape(line)}" for line in lines)
        return True


_ESCAPING = Escaping()


def get_logger(name: str = "tickwire") -> logging.Logger:
    """`logging.getLogger`, with escaping that holds whatever handlers the program installs."""
    logger = logging.getLogger(name)
    logger.addFilter(_ESCAPING)
    return logger


def configure(level: str = "info") -> None:
    """For a program's `main`: log to stderr unless there are handlers already, and escape what every logger writes."""
    if level.lower() not in _LEVELS:
        raise ConfigError(f"there is no log level {level!r}; there are {', '.join(_LEVELS)}")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger().setLevel(level.upper())
    for handler in logging.getLogger().handlers:
        handler.addFilter(_ESCAPING)
