"""The server's long-term key, in a file."""

import json
import os
import re
from pathlib import Path

from tickwire.errors import ConfigError
from tickwire.transport import secrecy

LABEL = "tickwire-secret-key-1"
_KEY = re.compile(rf"\s*{LABEL}\s+([0-9a-f]{{64}})\s*", re.IGNORECASE)
_KEY_FOR_A_PATH = re.compile(rf"{LABEL}\s|(^|[/\\])[0-9a-f]{{64}}\s*$", re.IGNORECASE)


def load_or_create(path: str | os.PathLike[str]) -> bytes:
    """Return the secret. A missing file is made, and an existing one keeps its text. Only its owner may read either."""
    if not os.fspath(path).strip():
        raise ConfigError("key_file is empty; name a file, or leave it out for a new key at each start")
    if not os.path.exists(path):
        _create(path)
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    lines = data.decode(json.detect_encoding(data), "replace").splitlines()
    found = _KEY.fullmatch(" ".join(line.partition("#")[0] for line in lines))
    if found is None:
        raise ConfigError(f"{path} is not a tickwire key file: it should hold {LABEL} and 64 hexadecimal digits")
    secrecy.tighten(path)
    return bytes.fromhex(found[1])


def _create(path: str | os.PathLike[str]) -> None:
    if _KEY_FOR_A_PATH.search(os.fspath(path)):
        raise ConfigError("key_file takes the name of a file; the key itself goes in key")
    try:
        with open(path, "x", encoding="ascii", opener=secrecy.open_private) as file:
            # Random even in a Simulation, since the file may go on to serve a real game.
            file.write(f"{LABEL} {os.urandom(32).hex()}\n")
    except FileExistsError:
        pass  # Another server made it just now.
    except OSError as error:
        raise ConfigError(f"cannot create the key file {path}: {error.strerror}") from None
