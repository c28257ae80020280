"""The `tickwire` command finds its commands and demos by listing their packages."""

from PyInstaller.utils.hooks import collect_submodules

hiddenimports = [*collect_submodules("tickwire.cli.commands"), *collect_submodules("tickwire.demos")]
