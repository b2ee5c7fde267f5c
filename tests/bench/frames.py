"""Times the frames of a window that plays while its view moves, and of seeks. Needs a display of 2560 × 1440.

    python3 tests/bench/frames.py blobs:n=1e9,k=16
    python3 tests/bench/frames.py blobs:n=1e8,k=16 -k 8 --model gmm --kmeans-iter 0
    python3 tests/bench/frames.py present blobs:n=1e8,k=16

All words go to kstep, which is build/bin/kstep unless the variable KSTEP names another.
"""

import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time

PROGRAM = os.environ.get("KSTEP", "build/bin/kstep")
FRAMES = 200  # for each line of the table
ZOOMS = [0.02, 1, 8, 100, 10_000]
COLUMNS = {
    "frames": "Frames",
    "new_pictures": "New pictures",
    "late": "Late",
    "half_steps": "Half-steps forward",
    "median_ms": "Median",
    "p95_ms": "95th percentile",
    "canvas_p95_ms": "The canvas's part",
}


def first_row(data: str) -> list[float]:
    """A place where there are points to zoom into. A generator's first row is the same for any n."""
    words = [
        "fit",
        re.sub(r"\bn=[^,]+", "n=9", data),
        *["-k", "1", "--init", "first", "--max-iter", "0", "--backend", "cpu", "--json"],
    ]
    row: list[float] = json.loads(subprocess.check_output([PROGRAM, *words]))["means"][0]
    return row[:2]


def phases(x: float, y: float) -> dict[str, list[str]]:
    """The commands of each line of the table. A script gives one command a frame."""
    lines = {}
    for zoom in ZOOMS:
        pans = [f"pan {0.02 / zoom} {0.01 / zoom}"] * FRAMES
        lines[f"Panning at zoom {zoom:g}"] = ["fit", f"zoom {zoom} {x} {y}", "play", "stats", *pans]
    places = random.Random(0).sample(range(FRAMES), FRAMES)
    lines["Seeking"] = ["pause", "fit", "stats", *(f"seek {place}" for place in places)]
    return lines


def main() -> None:
    words = sys.argv[1:]
    if not words or words[0] in ("-h", "--help"):
        sys.exit(__doc__)
    presents = words[0] == "present"
    lines = phases(*first_row(words[1 if presents else 0]))
    size = "1920x1080" if presents else "2560x1440"  # which leaves the workbench a canvas of about that size
    endless = ["--stop", "never", "--max-iter", "100000", "--size", size]
    with tempfile.NamedTemporaryFile("w") as script:
        commands = [command for phase in lines.values() for command in [*phase, "stats"]]
        print("stats", "speed max", "step", *commands, "quit", sep="\n", file=script, flush=True)
        start = time.perf_counter()
        with subprocess.Popen(
            [PROGRAM, *words, *endless, "--script", script.name], stdout=subprocess.PIPE
        ) as window:
            printed = [(time.perf_counter() - start, json.loads(line)) for line in window.stdout or []]
    if window.returncode != 0:
        sys.exit(f"kstep ended with status {window.returncode}")
    peak_gb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    print(f"First picture after {printed[0][0]:.1f} s, and at most {peak_gb:.2f} GB of the host's memory")
    print("Canvas", *printed[-1][1]["canvas"], printed[-1][1]["route"])
    print("|", " | ".join(["Work", *COLUMNS.values()]), "|")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for title, (_, summary) in zip(lines, printed[2::2], strict=True):
        print("|", " | ".join([title, *(str(summary[key]) for key in COLUMNS)]), "|")


if __name__ == "__main__":
    main()
