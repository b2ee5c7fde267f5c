"""Times the frames of a window that plays while its view moves, and of seeks. Needs a display of 2560 × 1440.

    python3 tests/bench/frames.py blobs:n=1e9,k=16
    python3 tests/bench/frames.py blobs:n=1e8,k=16 -k 8 --model gmm --kmeans-iter 0
    python3 tests/bench/frames.py present blobs:n=1e8,k=16

All words go to kstep, which is build/bin/kstep unless the variable KSTEP names another.
"""

import json
import os
import random
import subprocess
import sys
import tempfile

FRAMES = 150  # for each line of the table
ZOOMS = [0.02, 1, 8, 100, 10_000]


def phases() -> dict[str, list[str]]:
    """The commands of each line of the table. A script gives one command a frame."""
    lines = {}
    for zoom in ZOOMS:
        pans = [f"pan {0.02 / zoom} {0.01 / zoom}"] * FRAMES
        lines[f"Playing, panning at zoom {zoom:g}"] = ["fit", f"zoom {zoom}", "play", "stats", *pans]
    places = random.Random(0).sample(range(FRAMES), FRAMES)
    lines["Seeking"] = ["pause", "fit", "stats", *(f"seek {place}" for place in places)]
    return lines


def main() -> None:
    words = sys.argv[1:]
    if not words or words[0] in ("-h", "--help"):
        sys.exit(__doc__)
    size = "1920x1080" if words[0] == "present" else "2558x1129"  # which leaves the workbench such a canvas
    endless = ["--init", "random", "--stop", "never", "--max-iter", "100000", "--size", size]
    with tempfile.NamedTemporaryFile("w") as script:
        commands = [command for phase in phases().values() for command in [*phase, "stats"]]
        print("speed max", "step", *commands, "quit", sep="\n", file=script, flush=True)
        program = os.environ.get("KSTEP", "build/bin/kstep")
        printed = subprocess.run(
            [program, *words, *endless, "--script", script.name], stdout=subprocess.PIPE, check=True
        )
    summaries = [json.loads(line) for line in printed.stdout.splitlines()[1::2]]
    print("Canvas", *summaries[0]["canvas"], summaries[0]["route"])
    print(
        "| Work | Frames | New pictures | Late | Half-steps forward | Median | 95th percentile | Worst | Canvas alone |"
    )
    print("|---" * 9 + "|")
    for title, summary in zip(phases(), summaries, strict=True):
        keys = (
            "frames",
            "new_pictures",
            "late",
            "half_steps",
            "median_ms",
            "p95_ms",
            "worst_ms",
            "canvas_p95_ms",
        )
        print("|", " | ".join([title, *(str(summary[key]) for key in keys)]), "|")


if __name__ == "__main__":
    main()
