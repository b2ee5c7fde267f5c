"""Times the steps of a 12-megapixel photograph in the workbench. Needs ffmpeg, and a display of 1920 × 1080.

    python3 tests/bench/photograph.py -k 16
    python3 tests/bench/photograph.py -k 8 --model gmm --kmeans-iter 0 --backend cpu

The photograph is the sample, enlarged and with noise. All words go to kstep, which is build/bin/kstep unless
the variable KSTEP names another.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from selection import summaries

SAMPLE = Path(__file__).resolve().parents[2] / "assets/samples/coffee.jpg"
PLAYING_SECONDS = 5


def write_photograph(path: Path) -> None:
    filters = ["-vf", "scale=4243:2829,noise=alls=10", "-q:v", "3"]
    subprocess.run(["ffmpeg", "-loglevel", "error", "-i", SAMPLE, *filters, path], check=True)


def main() -> None:
    words = sys.argv[1:]
    if not words or words[0] in ("-h", "--help"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        photograph = Path(folder) / "photograph.jpg"
        write_photograph(photograph)
        _, played = summaries(
            [str(photograph), *words, "--stop", "never", "--max-iter", "100000"],
            ["break none", "step", "speed max", "play", "stats", f"wait {PLAYING_SECONDS}", "stats"],
        )
    print("Canvas", *played["canvas"], played["route"])
    for key in ("frames", "new_pictures", "half_steps"):
        print(f"{played[key] / played['seconds']:.1f} {key.replace('_', ' ')} a second")
    print(f"The median frame took {played['median_ms']} ms, and the 95th percentile {played['p95_ms']} ms")


if __name__ == "__main__":
    main()
