"""Times kstep and its peers on the same points from the same start, and prints Markdown tables.

    pip install scikit-learn faiss-cpu scikit-learn-intelex   # for cpu
    pip install flashlib gmmx jax[cuda13]                     # for cuda
    python3 tests/bench/peers.py cuda

docs/performance.md gives the method.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from libraries import PEERS
from yardsticks import Array, Ceilings, Model, iterate, least_seconds, on_host

ITERATIONS = 20
SOURCES = {
    "blobs": "blobs:n={n},d={d},k=16,spread={spread}",
    "apart": "blobs:n={n},d={d},k=16",  # in two columns, the same as the above
    "uniform": "uniform:n={n},d={d}",
}


@dataclass
class Work:
    model: str
    n: float
    d: int
    k: int

    def __str__(self) -> str:
        rows = f"{self.n:.0e}".replace("e+0", "e")
        return f"{'EM' if self.model == 'gmm' else 'k-means'} {rows} × {self.d}, k = {self.k}"


WORK = {
    "cuda": [
        Work("kmeans", 1e8, 2, 16),
        Work("kmeans", 1e8, 2, 1024),
        Work("kmeans", 1e6, 2, 16),
        Work("kmeans", 1e8, 3, 16),
        Work("kmeans", 1e7, 32, 64),
        Work("kmeans", 1e6, 128, 256),
        Work("kmeans", 1e6, 768, 1024),
        Work("gmm", 1e8, 2, 8),
        Work("gmm", 1e7, 3, 8),
        Work("gmm", 1e6, 16, 16),
        Work("gmm", 2e5, 64, 16),
    ],
    "cpu": [
        Work("kmeans", 1e7, 2, 16),
        Work("kmeans", 1e6, 32, 64),
        Work("kmeans", 2e5, 128, 256),
        Work("kmeans", 5e4, 768, 256),
        Work("gmm", 1e6, 2, 8),
        Work("gmm", 2e5, 16, 16),
    ],
}
PEERS_FOR = {
    ("cuda", "kmeans"): ["flashlib"],
    ("cuda", "gmm"): ["gmmx"],
    ("cpu", "kmeans"): ["scikit-learn", "faiss-cpu", "scikit-learn-intelex"],
    ("cpu", "gmm"): ["scikit-learn"],
}


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")


def whole_fit(peer: str, path: Path, start: Model) -> None:
    PEERS[peer](np.load(path), start)(1 + ITERATIONS)


class Comparison:
    def __init__(self, program: str, backend: str, folder: Path) -> None:
        self.program, self.backend, self.folder = program, backend, folder
        self.xp: Any = import_module("torch") if backend == "cuda" else np
        if backend == "cuda":
            self.xp.set_default_device("cuda")
        self.ceilings = Ceilings.measure(self.xp)

    def printed_by(self, *words: object) -> bytes:
        command = [self.program, *map(str, words), "--backend", self.backend, "--json"]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout

    def kstep(self, *words: object) -> Any:
        return json.loads(self.printed_by(*words))

    def points_file(self, kind: str, work: Work) -> Path:
        """kstep's generator, rounded to float32. In more columns, it takes a spread to make blobs overlap."""
        path = self.folder / f"{kind}-{work.n:.0f}-{work.d}.npy"
        if not path.exists():
            source = SOURCES[kind].format(n=int(work.n), d=work.d, spread=round(work.d**0.5))
            self.kstep("fit", source, "-k", 1, "--max-iter", 0, "--scaled-out", path)
            np.save(path, np.load(path).astype(np.float32, order="C"))
        return path

    def start_for(self, path: Path, work: Work) -> tuple[Path, Model]:
        """Random rows; for EM, with the weights and covariances of the rows nearest to each."""
        options = ["--model", work.model, "--init", "random", "--kmeans-iter", 0, "--max-iter", 0]
        found = self.kstep("fit", path, "-k", work.k, *options, "--model-out", self.folder / "start.json")
        parts = [np.array(found[key]) for key in ("means", "weights", "covariances") if key in found]
        return self.folder / "start.json", Model(*parts)

    def measure(self, kind: str, work: Work) -> None:
        path = self.points_file(kind, work)
        points = np.load(path)
        start_file, start = self.start_for(path, work)
        true_labels, true_means = iterate(self.xp, points, start)
        if self.backend == "cuda":
            self.xp.cuda.empty_cache()

        def errors(means: Array, labels: Array | None) -> str:
            text = f"{np.abs(on_host(means) - true_means).max() / points[:100_000].std():.0e}"
            return text if labels is None else f"{text}, {np.count_nonzero(on_host(labels) != true_labels):,}"

        ours = [path, "--init", start_file, "--stop", "never"]
        labels = None
        if work.model == "kmeans":
            sizes = self.kstep("fit", *ours, "--max-iter", 0, "--labels", self.folder / "labels.npy")["sizes"]
            labels = np.load(self.folder / "labels.npy")
            # The pass that is timed writes no labels, only sizes and sums.
            if np.bincount(labels, minlength=work.k).tolist() != sizes:
                raise RuntimeError(f"{work}: kstep's pass disagrees with its own labels")
        first = self.kstep("fit", *ours, "--max-iter", 1, "--timing")
        our_errors = errors(first["means"], labels)
        tiles = f"{first['timing']['index_ms']:.0f}" if work.d == 2 else ""
        our_ms = self.kstep("bench", path, "--init", start_file)["runs"][0]["iteration_ms"]

        fit = [*ours, "--max-iter", 1 + ITERATIONS, "--timing"]
        reports: list[bytes] = []  # parsed afterwards, since that is no work of kstep's
        our_fit_ms = 1e3 * least_seconds(lambda: reports.append(self.printed_by("fit", *fit)), 2)
        totals_ms = [json.loads(report)["timing"]["total_ms"] for report in reports]
        floor = self.ceilings.floor(work.model, int(work.n), work.d, work.k)
        for name in PEERS_FOR[self.backend, work.model]:
            run = PEERS[name](points, start)
            its_errors = errors(*run(1)[:2])
            made = run(1 + ITERATIONS)[2]  # fewer if the peer stops once no label changes
            # The difference leaves out whatever a peer does once for each call.
            longer, shorter = (least_seconds(partial(run, count), 2) for count in (1 + ITERATIONS, 1))
            its_ms = 1e3 * (longer - shorter) / max(made - 1, 1)
            its_fit_ms = 1e3 * least_seconds(partial(whole_fit, name, path, start), 2)
            print_row(
                work,
                kind,
                floor,
                tiles,
                name if made > ITERATIONS else f"{name}, {made} iterations",
                f"{our_ms:.3g} ({our_errors})",
                f"{its_ms:.3g} ({its_errors})",
                f"{its_ms / our_ms:.3g} ×",
                f"{our_fit_ms:,.0f} ({min(totals_ms):,.0f})",
                f"{its_fit_ms:,.0f}",
                f"{its_fit_ms / our_fit_ms:.3g} × ({its_fit_ms / min(totals_ms):.3g})",
            )

    def print_shapes(self) -> None:
        print_heading("Work", "Floor", "Iteration", "Picture", "Picture, moved")
        for run in self.kstep("bench")["runs"]:
            shape = run["model"], run["rows"], run["d"], run["k"]
            times = (f"{run[key]:.3g}" for key in ("iteration_ms", "picture_ms", "moved_picture_ms"))
            print_row(Work(*shape), self.ceilings.floor(*shape), *times)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("backend", choices=WORK)
    parser.add_argument("--kstep", default="build/bin/kstep", help="the program to time")
    parser.add_argument("--data", nargs="*", choices=SOURCES, default=list(SOURCES))
    parser.add_argument("--only", default="", metavar="PATTERN", help='of the rows to run, such as "EM 1e6"')
    parser.add_argument(
        "--shapes", action="store_true", help="also set kstep bench's shapes beside their floors"
    )
    parser.add_argument("--folder", type=Path, help="where to keep the points from one run to the next")
    options = parser.parse_args()
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # or JAX would leave no memory for the others

    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(options.kstep, options.backend, options.folder or Path(folder))
        names = {
            *PEERS_FOR[options.backend, "kmeans"],
            *PEERS_FOR[options.backend, "gmm"],
            comparison.xp.__name__,
        }
        print(
            comparison.kstep("bench", "blobs")["runs"][0]["device"], f"on a host with {os.cpu_count()} cores"
        )
        print(", ".join(f"{name} {version(name)}" for name in sorted(names)))
        print(
            f"{comparison.ceilings.bytes_per_s:.2g} bytes and {comparison.ceilings.fmas_per_s:.2g} multiply-adds a second"
        )
        print_heading(
            "Work",
            "Data",
            "Floor",
            "Tiles",
            "Library",
            "kstep",
            "Peer",
            "Speed",
            "Whole fit",
            "Peer",
            "Speed",
        )
        for work in WORK[options.backend]:
            for kind in options.data if re.search(options.only, str(work)) else []:
                if kind != "apart" or work.d > 2:
                    comparison.measure(kind, work)
        if options.shapes:
            comparison.print_shapes()


if __name__ == "__main__":
    main()
