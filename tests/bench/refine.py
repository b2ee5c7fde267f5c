"""Measures --refine and --diagnose on generated sets whose true clusters are known, and prints Markdown.

    pip install bkmeans
    python3 tests/bench/refine.py kmeans
    python3 tests/bench/refine.py gmm

docs/performance.md gives the method.
"""

import argparse
import json
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A run is at the best within the first of these, and clearly worse beyond the second. For k-means they are
# fractions of the inertia, and for a mixture nats for each row.
AT_BEST = 0.001
WORSE = 0.02


@dataclass
class Shape:
    k: int
    d: int
    gap: float  # the least distance between two centres, in standard deviations
    uneven: bool = False  # sizes differ up to eight times, and standard deviations up to two times

    def __str__(self) -> str:
        return f"k = {self.k}, d = {self.d}, gap {self.gap:g}{', uneven' if self.uneven else ''}"


SHAPES = [
    Shape(15, 2, 8),
    Shape(15, 2, 4),
    Shape(20, 8, 6, uneven=True),
    Shape(35, 3, 5),
    Shape(50, 2, 5),
    Shape(50, 4, 7, uneven=True),
    Shape(100, 2, 5),
    Shape(100, 8, 5),
]


def generate(shape: Shape, stretched: bool) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The points and the true centres. Centres are drawn in a cube that grows until all keep their gap."""
    random = np.random.default_rng([shape.k, shape.d])
    centres = np.zeros((1, shape.d))
    side = shape.gap * shape.k ** (1 / shape.d)
    while len(centres) < shape.k:
        centre = random.uniform(0, side, shape.d)
        if np.linalg.norm(centres - centre, axis=1).min() >= shape.gap:
            centres = np.vstack([centres, centre])
        side *= 1.0005
    groups = []
    for centre in centres:
        size = int(100 * 8 ** random.uniform()) if shape.uneven else 300
        deviations = np.full(shape.d, random.uniform(0.5, 1) if shape.uneven else 1.0)
        if stretched:
            deviations *= random.uniform(0.4, 1.2, shape.d)
        rotation = np.linalg.qr(random.normal(size=(shape.d, shape.d)))[0]
        groups.append(centre + random.normal(size=(size, shape.d)) * deviations @ rotation)
    return random.permutation(np.vstack(groups)), centres


def breathing_seconds(points: NDArray[np.float64], k: int, seed: int) -> tuple[float, float]:
    """The time that bkmeans takes, and the inertia that it reaches."""
    from bkmeans import BKMeans

    start = time.perf_counter()
    fit = BKMeans(n_clusters=k, random_state=seed).fit(points)
    return time.perf_counter() - start, fit.inertia_


def milliseconds(result: Any) -> float:
    """From the points in memory to the end of the run."""
    return float(result["timing"]["total_ms"] - result["timing"]["read_ms"] - result["timing"]["diagnose_ms"])


def measure(options: argparse.Namespace, shape: Shape, folder: Path) -> list[object]:
    mixture = options.model == "gmm"
    points, centres = generate(shape, stretched=mixture)
    np.save(folder / "points.npy", points)
    np.save(folder / "centres.npy", centres)

    def fit(*words: object) -> Any:
        command = [
            options.kstep,
            "fit",
            folder / "points.npy",
            "-k",
            shape.k,
            "--model",
            options.model,
            *words,
        ]
        command += ["--backend", options.backend, "--timing", "--json"]
        return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)

    truth = fit("--init", folder / "centres.npy")

    def shortfall(result: Any) -> float:
        if mixture:
            return float(truth["log_likelihood"] - result["log_likelihood"]) / len(points)
        return float(result["inertia"] / truth["inertia"] - 1)

    def is_told(result: Any) -> bool:
        return any(finding["kind"] == "local-optimum" for finding in result["findings"])

    # Even seeds start from k-means++ and odd ones from random rows; mixtures always from random rows.
    seeds = range(options.seeds)
    starts = [["--seed", seed, "--init", "random" if mixture or seed % 2 else "kmeans++"] for seed in seeds]
    plain = [fit(*start, "--diagnose") for start in starts]
    refined = [fit(*start, "--refine", "--diagnose") for start in starts]
    worse = [result for result in plain if shortfall(result) > WORSE]
    at_best = [
        result
        for result in [fit("--init", folder / "centres.npy", "--diagnose"), *plain, *refined]
        if shortfall(result) <= AT_BEST
    ]
    costs = [result["timing"]["diagnose_ms"] / milliseconds(result) for result in plain]
    cells: list[object] = [
        shape,
        sum(shortfall(result) <= AT_BEST for result in plain),
        sum(shortfall(result) <= AT_BEST for result in refined),
        f"{sum(map(is_told, worse))} of {len(worse)}",
        f"{sum(map(is_told, at_best))} of {len(at_best)}",
        f"{median(costs):.2f} ({max(costs):.2f})",
        f"{median(map(milliseconds, plain)):,.0f}",
        f"{median(map(milliseconds, refined)):,.0f}",
    ]
    if not mixture:
        runs = [breathing_seconds(points, shape.k, seed) for seed in seeds[: options.peer_seeds]]
        reached = sum(inertia / truth["inertia"] - 1 <= AT_BEST for _, inertia in runs)
        cells.append(f"{1e3 * median(seconds for seconds, _ in runs):,.0f} ({reached} of {len(runs)})")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", choices=["kmeans", "gmm"])
    parser.add_argument("--kstep", default="build/bin/kstep", help="the program to measure")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--peer-seeds", type=int, default=5, help="how many of them bkmeans is run with")
    options = parser.parse_args()
    titles = ["Set", "At the best", "Refined", "Told", "False alarms", "Diagnosis", "Fit", "Refined fit"]
    titles += ["bkmeans"] if options.model == "kmeans" else []
    print("|", " | ".join(titles), "|\n" + "|---" * len(titles) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES:
            print("|", " | ".join(map(str, measure(options, shape, Path(folder)))), "|", flush=True)


if __name__ == "__main__":
    main()
