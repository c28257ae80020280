"""Fuzz one target with atheris, which is not among the dev dependencies because it needs Linux or macOS.

    TICKWIRE_INTERPRETED=1 python -m tests.robustness.fuzz TARGET -max_total_time=60

Coverage guides it only through interpreted modules. Other options are libFuzzer's; a failing input is saved as a file,
and is run again when that file is given. Without a target it lists them.
"""

import gc
import logging
import random
import sys
import tempfile
import types
from pathlib import Path

import atheris

import tickwire
from tests.robustness.spoiling import Script
from tests.robustness.targets import TARGETS

SOURCE = str(Path(tickwire.__file__).parent)


def instrument():
    """Not by atheris's import hook, which TICKWIRE_INTERPRETED goes around."""
    for function in gc.get_objects():
        if type(function) is types.FunctionType and function.__code__.co_filename.startswith(SOURCE):
            atheris.instrument_func(function)


def main(name="", *options):
    if name not in TARGETS:
        sys.exit(f"the targets are {' '.join(TARGETS)}")
    logging.disable()
    with tempfile.TemporaryDirectory() as folder, TARGETS[name](Path(folder)) as feed:
        corpus = Path(folder, "corpus")
        corpus.mkdir()
        for seed in range(50):
            (corpus / str(seed)).write_bytes(random.Random(seed).randbytes(300))
        inputs = [] if any(not option.startswith("-") for option in options) else [str(corpus)]
        bounds = ["-max_len=400", "-timeout=60", "-rss_limit_mb=1500"]
        instrument()
        atheris.Setup([sys.argv[0], *bounds, *options, *inputs], lambda data: feed(Script(data)))
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
