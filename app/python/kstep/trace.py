"""Records k-means or EM for `kstep check` and `kstep watch`. It needs neither a package nor kstep itself.

Copy this file into your project as kstep_trace.py, or install the kstep package and use `kstep.Trace`.

from kstep_trace import Trace
with Trace("trace.jsonl") as trace:
    trace.record(means)                     # the start
    for ...:
        trace.record(means, labels=labels)  # after each update
"""

from __future__ import annotations

import contextlib
import json
import os
import sys
from typing import Any


def _plain(value: Any) -> Any:
    """The lists or the number in an array of NumPy, PyTorch, CuPy or JAX."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"cannot record a {type(value).__name__}: give an array, a list or a number")
    return value.tolist()


def record_line(fields: dict[str, Any]) -> str:
    """A record as a line of a trace. Fields that are None are left out."""
    given = {name: value for name, value in fields.items() if value is not None}
    return json.dumps(given, default=_plain, separators=(",", ":")) + "\n"


class Watcher:
    """The pipes to a kstep that watches this program. docs/watching.md describes what they carry."""

    def __init__(self, records_path: str, resume_path: str, trace_path: str | os.PathLike[str]) -> None:
        self._records = open(records_path, "ab")  # noqa: SIM115 (close() closes it)
        self._resume = open(resume_path, "rb", buffering=0)  # noqa: SIM115
        folder = os.path.dirname(os.path.abspath(trace_path)).replace("\n", " ")
        self.send(f"open {os.getpid()} {folder}\n")

    @staticmethod
    def inherited(trace_path: str | os.PathLike[str]) -> Watcher | None:
        """The kstep that started this program, if one did. It watches the trace that first asks."""
        try:
            with open(os.environ["KSTEP_WATCH_CLAIM"], "rb") as claim:
                if claim.read(1) == b"+":
                    return Watcher(
                        os.environ["KSTEP_WATCH_RECORDS"], os.environ["KSTEP_WATCH_RESUME"], trace_path
                    )
        except (KeyError, OSError):
            return None
        print(f"kstep_trace: kstep watches an earlier trace, and not {trace_path}", file=sys.stderr)
        return None

    @property
    def is_connected(self) -> bool:
        return not self._resume.closed

    def send(self, line: str) -> None:
        """Waits until kstep lets the program go on. Once kstep has gone, it does nothing."""
        if not self.is_connected:
            return
        answer: bytes | None = None
        try:
            with contextlib.suppress(BrokenPipeError):
                self._records.write(os.fsencode(line))
                self._records.flush()
                answer = self._resume.read(1)
        finally:
            if answer != b"+":  # also after Ctrl-C, so that `close` does not wait again
                self._disconnect()

    def close(self, failure: str = "") -> None:
        self.send(f"close {failure}\n")
        self._disconnect()

    def _disconnect(self) -> None:
        self._resume.close()
        with contextlib.suppress(BrokenPipeError):
            self._records.close()


class Trace:
    """A trace file, written a record at a time. If kstep started the program, each record goes there too."""

    def __init__(self, path: str | os.PathLike[str], *, watcher: Watcher | None = None) -> None:
        self._file = open(path, "w", encoding="utf-8")  # noqa: SIM115 (close() closes it)
        self._watcher = watcher or Watcher.inherited(path)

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
        line = record_line(fields)
        self._file.write(line)
        self._file.flush()  # so that a crash loses no finished record
        if self._watcher:
            self._watcher.send(line)

    def close(self) -> None:
        self._file.close()
        if self._watcher:
            self._watcher.close()

    def __enter__(self) -> Trace:  # noqa: PYI034 (typing.Self needs Python 3.11)
        return self

    def __exit__(self, kind: type[BaseException] | None, *rest: object) -> None:
        if kind and self._watcher:
            self._watcher.close(kind.__name__)
        self.close()
