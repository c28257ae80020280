"""A crowd that moves by commands: it walks, fights, emotes in pairs and is knocked back."""

from tickwire.demos.kit import Options, play


def main(*, options: Options | None = None) -> int:
    """Walk among 200 characters who are sent as commands, not positions."""
    from tickwire.demos.town.demo import TownDemo

    chosen = options or Options()
    return play(lambda: TownDemo(chosen), chosen)
