"""Records k-means or EM for `kstep check`. It needs no package; copy this file into your project.

from kstep_trace import Trace
with Trace("trace.jsonl") as trace:
    trace.record(means)                     # the start
    for ...:
        trace.record(means, labels=labels)  # after each update
"""

from __future__ import annotations

import json
import os
from typing import Any


def _plain(value: Any) -> Any:
    """The lists or the number in an array of NumPy, PyTorch, CuPy or JAX."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"cannot record a {type(value).__name__}: give an array, a list or a number")
    return value.tolist()


class Trace:
    """A trace file, written a record at a time."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._file = open(path, "w", encoding="utf-8")  # noqa: SIM115 (close() closes it)

    def record(
        self,
        means: Any,
        *,
        weights: Any = None,
        covariances: Any = None,
        labels: Any = None,
        sizes: Any = None,
        objective: Any = None,
    ) -> None:
        """Adds the start, or the parameters after an update.

        `means` is k × d. A mixture also has `weights` and `covariances`, in any of scikit-learn's shapes.
        `labels`, `sizes` and `objective` (the inertia, or the total log-likelihood) are optional, and are
        what the assignment before this update found. `labels` may be the name of a .npy file beside the trace.
        """
        fields = {
            "means": means,
            "weights": weights,
            "covariances": covariances,
            "sizes": sizes,
            "objective": objective,
            "labels": labels,
        }
        given = {name: value for name, value in fields.items() if value is not None}
        self._file.write(json.dumps(given, default=_plain, separators=(",", ":")) + "\n")
        self._file.flush()  # so that a crash loses no finished record

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Trace:  # noqa: PYI034 (typing.Self needs Python 3.11)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
