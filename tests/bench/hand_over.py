"""Times how long data that is in Python's memory takes to reach the engine: python3 tests/bench/hand_over.py

It needs the kstep package, and uses pandas and Polars if they are there. Each figure is the median of five.
"""

from __future__ import annotations

import importlib.util
import statistics
import time
from typing import Any

import kstep
import numpy as np

ROWS, COLUMNS, REPEATS = 10_000_000, 8, 5


def seconds_of(data: Any) -> tuple[float, float, float]:
    """Until the engine has the table; until it has its points; and for the whole call.

    The first two are the whole call less the engine's own later work, so they include starting the program,
    writing the labels and reading them back.
    """
    began = time.perf_counter()
    timing = kstep.fit(data, k=2, init="first", max_iter=0, backend="cpu", timing=True).timing
    whole = time.perf_counter() - began
    return (
        whole - (timing.total_ms - timing.read_ms) / 1e3,
        whole - (timing.total_ms - timing.load_ms) / 1e3,
        whole,
    )


def main() -> None:
    array = np.random.default_rng(0).standard_normal((ROWS, COLUMNS), np.float32)
    inputs = {"NumPy": array, "NumPy, Fortran order": np.asfortranarray(array)}
    for library in ("pandas", "polars"):
        if importlib.util.find_spec(library):
            inputs[library] = importlib.import_module(library).DataFrame(array)
    print(f"{ROWS:,} × {COLUMNS} float32, in seconds: read, prepared, whole call")
    for name, data in inputs.items():
        times = zip(*(seconds_of(data) for _ in range(REPEATS)))
        print(f"{name:22}", *(f"{statistics.median(each):6.2f}" for each in times))


if __name__ == "__main__":
    main()
