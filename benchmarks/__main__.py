"""Every table of speed in docs/performance.md: python -m benchmarks [PART ...]

Each part runs in a process of its own. `python -m benchmarks.PART` runs one with its own options.
"""

import subprocess
import sys
from pathlib import Path

PARTS = "tick", "frame", "growth", "small_game", "capacity"

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"no part is called {', '.join(sorted(unknown))}; there are {', '.join(PARTS)}")
    for part in sys.argv[1:] or PARTS:
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], cwd=Path(__file__).parents[1], check=True)
        print(flush=True)
