"""The server's long-term key, in a file."""

import json
import os
from pathlib import Path

from tickwire.errors import ConfigError

_LABEL = "tickwire-secret-key-1"


def load_or_create(path: str | os.PathLike[str]) -> bytes:
    """Return the secret. A missing file is made, readable by its owner alone; an existing one is never changed."""
    if not os.path.exists(path):
        secret = os.urandom(32)  # Even in a Simulation, since the file may go on to serve a real game.
        try:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="ascii") as file:
                file.write(f"{_LABEL} {secret.hex()}\n")
            return secret
        except FileExistsError:
            pass  # Another server made it just now.
        except OSError as error:
            raise ConfigError(f"cannot create the key file {path}: {error.strerror}") from None
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    text = data.decode(json.detect_encoding(data), errors="replace")
    words = [word for line in text.splitlines() for word in line.partition("#")[0].split()]
    try:
        secret = bytes.fromhex(words[1]) if len(words) == 2 and words[0].lower() == _LABEL else b""
    except ValueError:
        secret = b""
    if len(secret) != 32:
        raise ConfigError(f"{path} is not a tickwire key file: it should hold {_LABEL} and 64 hexadecimal digits")
    return secret
