"""Tells PyInstaller what it cannot find by reading imports. It finds this folder through an entry point."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
