"""Gives each kind of job a usual size and ten times that, and prints how its time and memory grow.

    python3 tests/bench/growth.py [WORD]

WORD picks the jobs whose titles hold it. The program is build/bin/kstep unless the variable KSTEP names another.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(os.environ.get("KSTEP", "build/bin/kstep")).absolute()
TABLE = "kstep fit blobs:n={},d={} -k 1 --max-iter 0 --scaled-out {}"
ROWS = TABLE.format("$N", 8, "a.csv")
ARFF = "@relation r\n@attribute a real\n@attribute b string\n@data\n"
FIT = "-k 8 --stop never --max-iter 5"
LONG = "fit blobs:n=300 -k 8 --stop never --max-iter $N"
RESTARTS = "fit blobs:n=300 -k 8 --restarts $N"
PICTURE = "--size 640x480 -o a.png"
SCRIPTED = f"render blobs:n=$N,d=8 {FIT} --script a.txt {PICTURE}"
CIRCLE = "{print 9 * cos(6.28 * $1 / n), 9 * sin(6.28 * $1 / n)}"
REFINE = "--init random --refine"


def script(*commands: str) -> str:
    """A line of shell that writes these commands for the last step of a run."""
    return "printf '%s\\n' 'goto end' " + " ".join(f"'{command}'" for command in commands) + " >a.txt"


# A title, the usual size N, a line of shell that makes the input, and the arguments that are measured.
JOBS = [
    ("Rows of CSV", 300_000, ROWS, f"fit a.csv {FIT} --labels b.csv"),
    ("Rows of gzipped CSV", 100_000, f"{ROWS}; gzip -1 a.csv", f"fit a.csv.gz {FIT}"),
    ("Rows of NumPy", 1_000_000, TABLE.format("$N", 8, "a.npy"), f"fit a.npy {FIT}"),
    (
        "Rows of ARFF",
        300_000,
        f"printf '{ARFF}' >a.arff; seq $N | sed 's/.*/&,id&/' >>a.arff",
        f"fit a.arff {FIT}",
    ),
    ("Rows with missing values", 300_000, "seq $N | sed 's/.*/&,&/; n; s/$/,NA/' >a.csv", f"fit a.csv {FIT}"),
    ("Columns", 100, TABLE.format(10_000, "$N", "a.csv"), f"fit a.csv {FIT}"),
    ("Columns to choose from", 3_000, "(seq -s, -f c%g $N; seq -s, $N; seq -s, $N) >a.csv", "info a.csv"),
    ("Points in EM", 1_000_000, "", f"fit blobs:n=$N --model gmm --kmeans-iter 2 {FIT}"),
    ("Points in a picture", 1_000_000, "", f"render blobs:n=$N {FIT} {PICTURE}"),
    ("Clusters", 400, "", "fit blobs:n=100000,d=4 -k $N --stop never --max-iter 5"),
    ("Iterations saved", 5_000, "", f"{LONG} --save a.kstep"),
    ("Iterations opened", 5_000, f"kstep {LONG} --save a.kstep", f"render a.kstep {PICTURE}"),
    ("Iterations checked", 1_000, f"kstep {LONG} --trace a.jsonl", "check blobs:n=300 a.jsonl"),
    ("Restarts saved", 500, "", f"{RESTARTS} --save a.kstep"),
    ("Restarts opened", 500, f"kstep {RESTARTS} --save a.kstep", f"render a.kstep {PICTURE}"),
    (
        "Pages of a lesson",
        200,
        "printf '# A\\n---\\n> open blobs\\n' >a.lesson; seq -f '--- > move 0 %g 0' $N | sed 's/ /\\n/' >>a.lesson",
        f"render a.lesson --page end {PICTURE}",
    ),
    (
        "Points in a lasso",
        500_000,
        script("selection lasso -99 -99 99 -99 99 99", "refit selected"),
        SCRIPTED,
    ),
    (
        "Corners of a lasso",
        1_000,
        f"echo selection lasso $(seq $N | awk -v n=$N '{CIRCLE}') >a.txt",
        SCRIPTED.replace("$N", "1000000"),
    ),
    (
        "Rows selected by number",
        10_000,
        "echo selection rows $(seq 1 7 $((7 * N))) >a.txt",
        SCRIPTED.replace("$N", "1000000"),
    ),
    (
        "Rows in the table",
        200_000,
        script("follow rows on", "sort distance", "search 7", "select-listed", "follow profile on"),
        SCRIPTED,
    ),
    ("Rows exported as a table", 200_000, "", f"fit blobs:n=$N,d=8 {FIT} --table-out a.csv"),
    ("Points refined", 200_000, "", f"fit blobs:n=$N,d=4,k=20 -k 20 {REFINE}"),
    ("Clusters refined", 20, "", f"fit blobs:n=100000,d=4,k=$N -k $N {REFINE}"),
    ("Components refined", 5, "", f"fit blobs:n=50000,d=4,k=$N -k $N --model gmm {REFINE}"),
    ("Points in a web page", 100_000, "", f"render blobs:n=$N {FIT} -o a.html"),
    ("Steps in a web page", 10, "", "render blobs:n=300 -k 8 --stop never --max-iter $N -o a.html"),
]


def measure(size: int, making: str, arguments: str) -> tuple[float, float]:
    """Returns the seconds of processor time, and the peak of resident memory in megabytes."""
    environment = os.environ | {"N": str(size), "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(making, shell=True, cwd=folder, env=environment, capture_output=True, check=True)
        words = [str(PROGRAM), *arguments.replace("$N", str(size)).split(), "--backend", "cpu"]
        with subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                sys.exit(f"kstep {arguments} failed: {child.communicate()[1].decode()}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    print("| Job | Usual size | Seconds | Growth | Megabytes | Growth |\n|---|---|---|---|---|---|")
    for title, size, making, arguments in JOBS:
        if "".join(sys.argv[1:]) in title:
            small, large = (measure(n, making, arguments) for n in (size, 10 * size))
            cells = [f"{a:.3g} → {b:.4g} | {b / a:.1f} ×" for a, b in zip(small, large)]
            print(f"| {title} | {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
