"""The arena's page, which is in `page/`."""

from pathlib import Path

PAGE = Path(__file__).with_name("page")
