"""Which files of a served folder are the server's own business.

A name proves little, since a file can be copied, linked or renamed. So a file is also known by which file it is, and by
how it begins.
"""

from __future__ import annotations

import contextlib
import functools
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from tickwire.transport import keyfile, secrecy

_OWN = "it is one of the server's own files"
_CODE = "it is Python code"
# Each allows for what editors and log rotation add, as in game.py~ and server.log.1.
_BY_NAME = {
    re.compile(r"\.py[cdiowx]?([~#]|\.(bak|old|orig|save|txt|\d+))*$"): _CODE,
    re.compile(r"(^log|\.log|^nohup\.out)([.-][\d-]+)?(\.gz|\.old)?$"): "it is a log",
    re.compile(r"\.twr(-\w+|\.(bak|old|gz|zip|\d+))?$"): "it is a replay",
    re.compile(r"\.(key|p12|pfx|env)(\.bak|\.old|~)?$"): "files of that name hold secrets",
}
_BY_START = {
    re.compile(rb"\x89TWSAVE\n"): "it is a save",
    re.compile(rb"SQLite format 3\0|\x37\x7f\x06[\x82\x83]|\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"): (
        "it is a replay or another SQLite database, or the journal of one"
    ),
    re.compile(rb"(?s).[\x0d\x0e]\r\n[\0-\3]\0\0\0.{8}[\x63\xe3]"): _CODE,
    re.compile(rb"[\d-]{10} [\d:,]{12} [A-Z]+ [\w.]+: "): "it is a log",
    re.compile(rb"(udp|wss?|wt|relay)://\S+#key=[0-9a-f]{64}\n"): "it is a url_file",
}
# These are matched in folded text. Each begins with fixed text, which makes the search fast.
_ASSIGNED = rb"""["']?\s*[=:]\s*(["']+[^"'\n]{16}|[\w+/=-]{16,}[\s"'])"""
_VARIABLE = rb"tickwire_(token_secret|reserve_secret|inspect_token|key)"
# Shells, Dockerfiles, units and manifests each have their own way from a variable's name to its value, but all of them
# use only punctuation and these few words.
_THEN_ITS_VALUE = (
    rb"""([\s"'=:?,\]<>/|\\-]|value|string|key){1,80}"""
    rb"""(?!tickwire_|\w+://)([\w+][^\s"'<>]{15}|(?<=["'=])\w[^"'<>\n]{31,200}["'])"""
)
_BY_CONTENT = {
    re.compile(keyfile.LABEL.encode() + rb"\s+[0-9a-f]{64}"): "it is a key file",
    re.compile(rb"private key-----(\s|\\n)+([a-z0-9+/]{40}|proc-type)"): "it holds a private key",
    re.compile(rb"token[_-]secret" + _ASSIGNED): "it sets token_secret",
    re.compile(rb"reserve[_-]secret" + _ASSIGNED): "it sets reserve_secret",
    re.compile(rb"inspect[_-]token" + _ASSIGNED): "it sets inspect_token",
    re.compile(rb"""\nkey\s*=\s*["'][0-9a-f]{64}["']"""): "it sets key",
    re.compile(_VARIABLE + _THEN_ITS_VALUE): "it sets a secret's variable",
    re.compile(rb"""value"?: *\S{16,200}\s+"?name"?: *["']?""" + _VARIABLE + rb"\b"): "it sets a secret's variable",
    re.compile(rb"""\nkind: *["']?secret["']?\s"""): "it is a Kubernetes secret",
}
_IMPORTS_TICKWIRE = re.compile(rb"\n(import tickwire( as \w+)?\r?\n|from tickwire[\w.]* import )")
_MAY_QUOTE_CODE = ".html", ".htm", ".md", ".js", ".mjs"


def why_withheld(name: str, file: BinaryIO) -> str | None:
    """`name` is the file's own, after any links. The file is left at its start."""
    status = os.fstat(file.fileno())
    if any(os.path.samestat(status, own) for own in _own_files()):
        return _OWN
    head = file.read(secrecy.HEAD_BYTES)
    file.seek(0)
    return _OWN if head in secrecy.heads else _judge(name.lower(), head, frozenset(secrecy.secrets))


def why_secret(path: Path) -> str | None:
    """For a file that is about to be published, which may be code."""
    with path.open("rb") as file:
        head = file.read(secrecy.HEAD_BYTES if path.suffix != ".py" else -1)
    return next((why for why in _reasons(path.name.lower(), head, frozenset()) if why != _CODE), None)


@functools.lru_cache(maxsize=128)  # Requests are answered between ticks, and most are for the same few files.
def _judge(name: str, head: bytes, secrets: frozenset[bytes]) -> str | None:
    return next(iter(_reasons(name, head, secrets)), None)


def _reasons(name: str, head: bytes, secrets: frozenset[bytes]) -> list[str]:
    text = b"\n" + secrecy.folded(head) + b"\n"
    reasons = ["it holds one of the server's secrets" for secret in secrets if secret in text]
    reasons += [why for pattern, why in _BY_START.items() if pattern.match(head)]
    reasons += [why for pattern, why in _BY_NAME.items() if pattern.search(name)]
    reasons += [why for pattern, why in _BY_CONTENT.items() if pattern.search(text)]
    if not name.endswith(_MAY_QUOTE_CODE) and _IMPORTS_TICKWIRE.search(text):
        reasons.append(_CODE)
    return reasons


def _own_files() -> Iterator[os.stat_result]:
    """Looked up for each request, because files are replaced, and the number of a deleted one is used again."""
    handlers = (*logging.getLogger().handlers, *logging.getLogger("tickwire").handlers)
    logs = [handler.baseFilename for handler in handlers if isinstance(handler, logging.FileHandler)]
    own_files: list[int | str] = [1, 2, *secrecy.paths.copy(), *logs]  # Standard output and error may be files too.
    for own in own_files:
        with contextlib.suppress(OSError):
            yield os.stat(own)
