"""Runs `tickwire demo` in this process."""

import json

import pytest

from tickwire.cli import main


def report_of(capsys, *arguments):
    code = main(["demo", *map(str, arguments), "--headless", "--json"])
    printed = capsys.readouterr()
    assert code == 0, printed
    return json.loads(printed.out)


def refusal_of(capsys, *arguments):
    """The message, whether it is ours or the argument parser's."""
    with pytest.raises(SystemExit) as exit:
        raise SystemExit(main(["demo", *map(str, arguments), "--headless"]))
    printed = capsys.readouterr()
    assert exit.value.code != 0 and printed.out == ""
    return printed.err


def colours_in(surface):
    return {tuple(surface.get_at((x, y))) for x in range(0, surface.width, 3) for y in range(0, surface.height, 3)}
