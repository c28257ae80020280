"""What is kept on a player's machine: who they are, and the run that they host."""

import json
import secrets
from pathlib import Path


class Profile:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.file, self.save_file = folder / "profile.json", folder / "run.save"
        try:
            kept = json.loads(self.file.read_text(encoding="utf-8"))
            self.name, self.token = str(kept["name"]), str(kept["token"])
        except (OSError, ValueError, LookupError, TypeError):
            # The same name and token get a hero back after a crash, or in a saved game.
            self.name, self.token = secrets.choice(["Ash", "Briar", "Cinder", "Flint", "Wren"]), secrets.token_hex(16)

    def write(self) -> None:
        self.file.write_text(json.dumps({"name": self.name, "token": self.token}), encoding="utf-8")

    def set_aside_save(self) -> None:
        """Make way for a new run."""
        if self.save_file.exists():
            self.save_file.replace(self.save_file.with_suffix(".old"))
