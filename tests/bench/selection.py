"""Times lassos until their selection is drawn, and a matrix that plays. Needs a display of 2560 × 1440.

    python3 tests/bench/selection.py lasso blobs:n=1e8,k=16
    python3 tests/bench/selection.py lasso blobs:n=5e6,d=30,k=16 --backend cpu
    python3 tests/bench/selection.py matrix blobs:n=1e7,d=8,k=16

The words after the first go to kstep, which is build/bin/kstep unless the variable KSTEP names another.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from typing import Any

PROGRAM = os.environ.get("KSTEP", "build/bin/kstep")
LASSOS = 12
CORNERS = 200
PLAYING_SECONDS = 4


def summaries(words: list[str], commands: list[str]) -> list[dict[str, Any]]:
    """What each `stats` among the commands prints in the workbench."""
    with tempfile.NamedTemporaryFile("w") as script:
        print(*commands, "quit", sep="\n", file=script, flush=True)
        printed = subprocess.check_output([PROGRAM, *words, "--size", "1920x1080", "--script", script.name])
    return [json.loads(line) for line in printed.splitlines()]


def lasso(turn: float) -> str:
    """A half disc with a wavy rim, whose straight edge goes through the origin. It holds about half of the rows."""
    corners = []
    for i in range(CORNERS):
        angle = turn + math.pi * i / (CORNERS - 1)
        radius = 40 + 3 * math.sin(i)
        corners += [radius * math.cos(angle), radius * math.sin(angle)]
    return "selection lasso " + " ".join(map(str, corners))


def time_lassos(words: list[str]) -> None:
    commands = ["step"]
    for i in range(LASSOS):
        commands += ["stats", lasso(2 * math.pi * i / LASSOS), "stats"]
    lassos = summaries(words, commands)[1::2]
    times_ms = [1000 * each["seconds"] for each in lassos]
    rows = [each["selected_rows"] for each in lassos]
    print(f"{LASSOS} lassos of {min(rows):,} to {max(rows):,} rows, {lassos[0]['route']}")
    print(
        f"First {times_ms[0]:.0f} ms, median {statistics.median(times_ms):.0f} ms, most {max(times_ms):.0f} ms"
    )


def time_matrix(words: list[str]) -> None:
    commands = ["matrix", "speed max", "play", "wait 1", "stats", f"wait {PLAYING_SECONDS}", "stats"]
    played = summaries([*words, "--stop", "never", "--max-iter", "100000"], commands)[1]
    for key in ("frames", "new_pictures", "half_steps"):
        print(f"{played[key] / played['seconds']:.1f} {key.replace('_', ' ')} a second")
    print(
        f"Frames: median {played['median_ms']} ms, 95th percentile {played['p95_ms']} ms, {played['route']}"
    )


def main() -> None:
    benchmarks = {"lasso": time_lassos, "matrix": time_matrix}
    if len(sys.argv) < 3 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    benchmarks[sys.argv[1]](sys.argv[2:])


if __name__ == "__main__":
    main()
