"""Four armies in lockstep."""

from tickwire.demos.kit import Options, play


def main(*, units: int = 20_000, options: Options | None = None) -> int:
    """Command one of four armies in lockstep. A player joins late, and a forced desync is named and healed.

    The armies' flow fields are commands of 1.25 MiB, or 60 kB compressed. With --json, the result has converged,
    units, resyncs and desync_fields.

    Parameters
    ----------
    units
        How many there are in all. It makes no difference to the traffic.
    """
    from tickwire.demos.battle.demo import BattleDemo

    chosen = options or Options()
    return play(lambda: BattleDemo(chosen, units), chosen)
