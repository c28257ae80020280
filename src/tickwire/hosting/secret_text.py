"""Tells a secret from what a deployment leaves in its place, which anyone can guess, and from a damaged copy of one.

Each pattern is narrow enough to pass a random secret, which may hold any punctuation or, in base64, start with a slash.
"""

from __future__ import annotations

import re
import unicodedata

from tickwire.errors import ConfigError

_QUOTES = "\"'\u2018\u2019\u201c\u201d"
_PLACEHOLDER = re.compile(
    r"""
      ^( \$(env:)?[A-Za-z_]\w* | \$\{.*\} | \$\(.*\) | \{\{.*\}\} | \{%.*%\} | <%.*%> | `[a-z]+\ .*`
       | %\w+% | %\(\w+\)s | [#%]?\{[A-Za-z_.]+\}\#? | <[\w\ .:/#-]+> | @[A-Z_]+@ | __[A-Z_]+__
       | ([a-z+]+://|arn:aws|vault:)\S+ )$
    | \$\{[A-Z_]{3,}\} | \{\{\ [\w.]+\ \}\}
    """,
    re.VERBOSE,
)
_PATH = re.compile(
    r"(file:|@)?(~|\.\.?|\.?secrets?|[A-Za-z]:|/[\w.-]+|\$\w+|\$\{\w+\}|%\w+%|%d)([/\\][\w .-]+)+"
    r"|[\w./\\-]+\.(txt|key|secret|pem|env)"
)
_BASE64 = re.compile(r"(?=(.*?[A-Z]){4})[A-Za-z0-9/]+")
_STRAYS = {"\r": "a carriage return, as from a file with Windows line ends", "\n": "a line break", " ": "a space"}


def check(text: str) -> None:
    """Nothing is trimmed: the backend may hold the same stray character or not, and only the operator knows which."""
    bare = text.strip().strip(_QUOTES)
    if _PATH.fullmatch(bare) and not _BASE64.fullmatch(bare):
        raise ConfigError('is the path of a file; give what the file holds, as "$(cat FILE)" does in a shell')
    if _PLACEHOLDER.search(bare):
        raise ConfigError("is a placeholder that nothing filled in; give the secret itself")
    for where, end in ("ends", text[-1:]), ("starts", text[:1]):
        if end and (end.isspace() or unicodedata.category(end) in ("Cc", "Cf")):
            stray = _STRAYS.get(end, f"the invisible character U+{ord(end):04X}")
            raise ConfigError(f"{where} with {stray}; remove that from every copy of the secret")
    if text and text[0] in _QUOTES and text[-1] in _QUOTES:
        raise ConfigError("has quotes around it, which `docker --env-file` and `set` keep; remove them")
