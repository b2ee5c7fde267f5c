"""Real runs of scikit-learn, SciPy and faiss raise no alarm, on data with zero, constant and integer columns."""

import itertools
import warnings
from collections.abc import Callable, Iterator

import example_sklearn
import faiss
import numpy as np
from programs import Array, CheckCase, Record, blobs
from scipy.cluster.vq import kmeans2, vq
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from sklearn.mixture import GaussianMixture

REALS = (np.float32, np.float64)


def awkward(seed: int, n: int = 600, k: int = 4) -> Array:
    """A column of each kind: real, integer, zero, constant, and a count that is zero in most rows."""
    points = blobs(seed, n, 3, k)
    count = np.where(points[:, 0] > np.quantile(points[:, 0], 0.8), np.round(points[:, 2]), 0)
    return np.column_stack([points[:, 0] * 3, np.round(points[:, 1]), np.zeros(n), np.full(n, 0.1), count])


def datasets() -> Iterator[tuple[Array, Array]]:
    """Points and a start. The last start leaves three clusters empty."""
    digits = load_digits().data
    yield digits, digits[:10]
    points = awkward(70)
    yield points, points[:4]
    yield points, np.vstack([points[:3], points[:3] + 500])


def stepped(start: Array, step: Callable[[Array], Array], steps: int = 5) -> list[Record]:
    means = [start]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(steps):
            means.append(step(means[-1]))
    return [{"means": value} for value in means]


def sklearn_run(points: Array, start: Array, algorithm: str) -> list[Record]:
    def step(means: Array) -> Array:
        return (
            KMeans(len(means), init=means, n_init=1, max_iter=1, algorithm=algorithm)
            .fit(points)
            .cluster_centers_
        )

    return stepped(start.astype(points.dtype), step)


def scipy_run(points: Array, start: Array) -> list[Record]:
    records = stepped(
        start.astype(points.dtype), lambda means: kmeans2(points, means.copy(), 1, minit="matrix")[0]
    )
    for before, after in itertools.pairwise(records):
        labels, distances = vq(points, before["means"])
        after.update(labels=labels, objective=(distances**2).sum())
    return records


def faiss_run(points: Array, start: Array, rows_per_centroid: int = 1_000_000) -> list[Record]:
    def step(means: Array) -> Array:
        k, d = means.shape
        model = faiss.Kmeans(
            d, k, niter=1, min_points_per_centroid=1, max_points_per_centroid=rows_per_centroid
        )
        model.train(np.ascontiguousarray(points), init_centroids=means)
        return model.centroids

    return stepped(start.astype(np.float32), step)


class Libraries(CheckCase):
    def assert_agrees(self, points: Array, records: list[Record]) -> None:
        self.assert_right(self.check(points, records), "agrees", "rounding", "convention")

    def test_scikit_learn_kmeans_which_centres_its_data(self) -> None:
        for (points, start), real, algorithm in itertools.product(datasets(), REALS, ("lloyd", "elkan")):
            with self.subTest(shape=start.shape, type=real, algorithm=algorithm):
                self.assert_agrees(points.astype(real), sklearn_run(points.astype(real), start, algorithm))

    def test_scikit_learn_takes_a_cluster_s_only_row_to_fill_an_empty_one(self) -> None:
        points = np.array([[0.0], [0.5], [1], [20]])
        self.assert_agrees(points, sklearn_run(points, np.array([[0.0], [12], [100]]), "lloyd"))

    def test_scipy_adds_up_a_constant_column_with_a_bias(self) -> None:
        points = np.column_stack([blobs(73, 6000, 2, 3) / 100, np.full(6000, 7.3)]).astype(np.float32)
        self.assert_agrees(points, scipy_run(points, points[:3]))

    def test_faiss_splits_clusters_among_few_distinct_values(self) -> None:
        for seed in range(6):
            points = blobs(seed, 400, 1, 3).round().astype(np.float32)
            self.assert_agrees(points, faiss_run(points, points[:8]))

    def test_scikit_learn_mixtures(self) -> None:
        kinds = ("full", "diag", "spherical", "tied")
        for points, real, kind in itertools.product(
            (awkward(71), load_digits().data[:500, :24]), REALS, kinds
        ):
            np.save(self.folder / "points.npy", points.astype(real))
            mixture = GaussianMixture(3, covariance_type=kind, random_state=0)
            example_sklearn.trace_mixture(str(self.folder / "trace.jsonl"), points.astype(real), mixture, 4)
            with self.subTest(shape=points.shape, type=real, kind=kind):
                self.assert_right(self.check_files("points.npy", "trace.jsonl", "--covariance", kind))

    def test_scipy(self) -> None:
        for (points, start), real in itertools.product(datasets(), REALS):
            with self.subTest(shape=start.shape, type=real):
                self.assert_agrees(points.astype(real), scipy_run(points.astype(real), start))

    def test_faiss(self) -> None:
        for points, start in datasets():
            with self.subTest(shape=start.shape):
                self.assert_agrees(points.astype(np.float32), faiss_run(points.astype(np.float32), start))

    def test_a_split_is_a_convention_and_excuses_no_other_mean(self) -> None:
        points = blobs(72, 600, 3, 3).astype(np.float32)
        for empty in (1, 4):
            records = faiss_run(points, np.vstack([points[:3], points[:empty] + 500]))
            conventions = self.check(points, records)["conventions"]
            self.assertEqual(conventions, ["an empty cluster is filled by splitting another"])
            self.assert_fault(self.check(points, records, "--empty", "keep"), 1, "convention")
            for cluster in range(3):
                means = records[1]["means"].copy()
                means[cluster, 0] += 0.1
                self.assert_fault(self.check(points, [records[0], {"means": means}]), 1, "unknown")
