"""scikit-learn's k-means and EM, traced. It has no callback, so each fit is one iteration long.

Run it, and then: kstep check points.npy kmeans.jsonl; kstep check points.npy gmm.jsonl
"""

import warnings
from typing import Any

import numpy as np
from kstep_trace import Trace
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture


def trace_kmeans(path: str, points: Any, means: Any, iterations: int) -> None:
    with Trace(path) as trace:
        trace.record(means)
        for _ in range(iterations):
            means = KMeans(len(means), init=means, n_init=1, max_iter=1).fit(points).cluster_centers_
            trace.record(means)  # not labels_, which belong to the next assignment


def trace_mixture(path: str, points: Any, mixture: GaussianMixture, iterations: int) -> None:
    mixture.set_params(max_iter=1, warm_start=True)
    with Trace(path) as trace, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for _ in range(iterations + 1):  # the first fit gives the start
            mixture.fit(points)
            trace.record(mixture.means_, weights=mixture.weights_, covariances=mixture.covariances_)


def main() -> None:
    points, _ = make_blobs(5_000, centers=4, random_state=0)
    np.save("points.npy", points)
    trace_kmeans("kmeans.jsonl", points, points[:4], 20)
    trace_mixture("gmm.jsonl", points, GaussianMixture(4, random_state=0), 20)


if __name__ == "__main__":
    main()
