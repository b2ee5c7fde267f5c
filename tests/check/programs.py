"""Other people's k-means and EM, right or with a planted bug, and a way to run `kstep check` on them."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from kstep_trace import Trace

Array = Any
Record = dict[str, Any]

SHAPES = [(333, 2, 3), (2003, 3, 7), (5001, 9, 5)]  # n, d, k


def blobs(seed: int, n: int, d: int, k: int, offset: float = 5) -> Array:
    """Overlapping, of unequal sizes and shapes."""
    random = np.random.default_rng([seed, n, d, k])
    own = random.choice(k, n, p=random.dirichlet(np.full(k, 5)))
    shapes = random.normal(size=(k, d, d)) / (2 * np.sqrt(d)) + np.eye(d)
    noise = np.einsum("nij,nj->ni", shapes[own], random.normal(size=(n, d)))
    return offset + random.normal(size=(k, d))[own] * 4 / np.sqrt(d) + noise


def distances(points: Array, means: Array, bug: str) -> Array:
    if bug == "expanded":
        return (points**2).sum(1)[:, None] - 2 * points @ means.T + (means**2).sum(1)
    if bug == "cosine":
        return -(points @ means.T) / np.linalg.norm(means, axis=1)
    gaps = np.abs(points[:, None] - means)
    return gaps.sum(2) if bug == "manhattan" else gaps.max(2) if bug == "chebyshev" else (gaps**2).sum(2)


def kmeans(
    points: Array, start: Array, planted: str = "", *, since: int = 1, steps: int = 4, block: int = 256
) -> list[Record]:
    """In the type of `points`, adding one row after another. The bug strikes from iteration `since` on."""
    (n, d), k = points.shape, len(start)
    means = start.astype(points.dtype)
    records: list[Record] = [{"means": means}]
    sums, counts = np.zeros_like(means), np.zeros(k, int)
    for iteration in range(1, steps + 1):
        bug = planted if iteration >= since else ""
        costs = distances(points, means.reshape(d, k).T if bug == "read-transposed" else means, bug)
        labels = k - 1 - costs[:, ::-1].argmin(1) if bug == "ties-high" else costs.argmin(1)
        if bug == "wrap":
            labels %= k - 1 if k < 5 else 4
        if bug == "tail-in-first":
            labels[n // block * block :] = 0
        if bug == "last-lane":
            labels[31::32] = (labels[31::32] + 1) % k
        used = np.arange(n // block * block if bug == "tail" else n)
        if bug == "shuffled":
            used = np.random.default_rng(iteration).permutation(n)
        if bug not in ("no-reset", "no-sum-reset"):
            sums = means.copy() if bug == "onto-means" else np.zeros_like(means)
        if bug not in ("no-reset", "no-count-reset"):
            counts = np.zeros(k, int)
        np.add.at(sums, labels[used], points[used])
        counts = counts + np.bincount(labels[used], minlength=k)
        empty = {"origin": 0, "nan": np.nan}.get(bug, means)
        means = np.where(counts[:, None] > 0, sums / np.maximum(counts, 1)[:, None], empty).astype(
            points.dtype
        )
        if bug == "written-transposed":
            means = means.T.reshape(k, d)
        if bug == "late-labels":
            labels = distances(points, means, "").argmin(1)
            counts = np.bincount(labels, minlength=k)
        records.append(
            {"means": means, "labels": labels, "sizes": counts, "objective": costs.min(1)[used].sum()}
        )
    return records


def mixture_start(points: Array, k: int) -> Record:
    d, scales = points.shape[1], np.arange(1, k + 1)
    return {
        "means": points[:k],
        "weights": scales / scales.sum(),
        "covariances": scales[:, None, None] * np.eye(d),
    }


def em(
    points: Array, start: Record, planted: str = "", *, since: int = 1, steps: int = 3, reg: float = 1e-6
) -> list[Record]:
    """With full covariances, in the type of `points`."""
    (n, d), real = points.shape, points.dtype.type
    means, weights, covariances = (start[name].astype(real) for name in ("means", "weights", "covariances"))
    records: list[Record] = [{"means": means, "weights": weights, "covariances": covariances}]
    for iteration in range(1, steps + 1):
        bug = planted if iteration >= since else ""
        rows = points[: n // 256 * 256] if bug == "tail" else points
        offsets = rows[:, None] - means
        logs = -(np.einsum("nki,kij,nkj->nk", offsets, np.linalg.inv(covariances), offsets)) / 2
        logs -= real(d * np.log(2 * np.pi) / 2)
        logs -= 0 if bug == "no-determinant" else np.linalg.slogdet(covariances)[1] / 2
        logs += 0 if bug == "no-weights" else np.log(weights)
        largest = (
            np.zeros((len(rows), 1), real) if bug.startswith("underflow") else logs.max(1, keepdims=True)
        )
        densities = np.exp(logs - largest)
        totals = densities.sum(1, keepdims=True)
        if bug == "underflow-guarded":
            totals[totals == 0] = 1
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = densities / totals
            objective = (np.log(totals) + largest).sum()
        masses = shares.sum(0)
        means, weights = shares.T @ rows / masses[:, None], masses / real(n)
        offsets = offsets if bug == "old-mean" else rows[:, None] - means
        scatters = np.einsum("nk,nki,nkj->kij", shares, offsets, offsets)
        if bug == "raw-moments":
            scatters = np.einsum("nk,ni,nj->kij", shares, rows, rows) - np.einsum(
                "k,ki,kj->kij", masses, means, means
            )
        divisors = masses - 1 if bug == "unbiased" else masses
        covariances = scatters / divisors[:, None, None] + real(reg) * np.eye(d, dtype=real)
        records.append(
            {"means": means, "weights": weights, "covariances": covariances, "objective": objective}
        )
        if not np.isfinite(means).all():
            break
    return records


def only(records: list[Record], *optional: str) -> list[Record]:
    """The parameters, and the optional fields that are named."""
    kept = ("means", "weights", "covariances", *optional)
    return [{name: value for name, value in record.items() if name in kept} for record in records]


class CheckCase(unittest.TestCase):
    """Runs kstep in a scratch folder."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_check(self, data: str, trace: str, *options: str) -> subprocess.CompletedProcess[str]:
        command = [os.environ["KSTEP"], "check", data, trace, "--json", "--restarts", "0", *options]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def check_files(self, data: str, trace: str, *options: str) -> Any:
        ran = self.run_check(data, trace, *options)
        self.assertIn(ran.returncode, (0, 1), ran.stderr)
        report = json.loads(ran.stdout)
        self.assertEqual(report["verdict"], ["agrees", "differs"][ran.returncode])
        return report

    def check(self, points: Array, records: list[Record], *options: str) -> Any:
        np.save(self.folder / "points.npy", points)
        with Trace(self.folder / "trace.jsonl") as trace:
            for record in records:
                trace.record(**record)
        return self.check_files("points.npy", "trace.jsonl", *options)

    def assert_right(self, report: Any, *outcomes: str) -> None:
        self.assertEqual(report["verdict"], "agrees", report["summary"])
        self.assertLessEqual(
            {step["outcome"] for step in report["steps"]}, set(outcomes or ("agrees", "rounding"))
        )

    def assert_fault(self, report: Any, iteration: int, cause: str, words: str = "") -> None:
        fault = report["first_fault"] or {}
        self.assertEqual((fault.get("iteration"), fault.get("cause")), (iteration, cause), report["summary"])
        self.assertIn(words, fault["message"])
