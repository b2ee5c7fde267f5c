"""Steps scikit-learn's estimators. They have no callback, so each fit here is one iteration long."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._errors import InputError
from ._program import is_path


def sklearn_steps(estimator: Any, data: Any) -> Iterator[dict[str, Any]]:
    """Yields the start and each iteration of a KMeans or a GaussianMixture, for `check` or `Trace.record`.

    It takes one start, whatever `n_init` says, and ends at convergence or after `max_iter` iterations. It works
    on a clone, so the estimator is left as it is.
    """
    from sklearn.base import clone
    from sklearn.cluster import KMeans
    from sklearn.mixture import GaussianMixture

    if not isinstance(estimator, (KMeans, GaussianMixture)):
        raise InputError(
            f"a {type(estimator).__name__} cannot be stepped. Give a KMeans or a GaussianMixture."
        )
    if is_path(data):
        raise InputError("scikit-learn cannot fit a path or a sample's name. Give the data as an array.")
    steps = _kmeans_steps if isinstance(estimator, KMeans) else _mixture_steps
    return steps(clone(estimator).set_params(n_init=1), data, estimator.max_iter)


def _fit_once(estimator: Any, data: Any) -> None:
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        estimator.fit(data)


def _kmeans_start(kmeans: Any, data: Any) -> Any:
    from sklearn.cluster import kmeans_plusplus
    from sklearn.utils import check_array, check_random_state

    points = check_array(data, accept_sparse="csr", dtype=[np.float64, np.float32])
    random = check_random_state(kmeans.random_state)
    if callable(kmeans.init):
        return kmeans.init(points, kmeans.n_clusters, random_state=random)
    if not isinstance(kmeans.init, str):
        return np.array(kmeans.init, points.dtype)
    if kmeans.init == "random":
        rows = points[random.choice(points.shape[0], kmeans.n_clusters, replace=False)]
        return rows.toarray() if hasattr(rows, "toarray") else rows
    return kmeans_plusplus(points, kmeans.n_clusters, random_state=random)[0]


def _kmeans_steps(kmeans: Any, data: Any, most_iterations: int) -> Iterator[dict[str, Any]]:
    means = _kmeans_start(kmeans, data)
    yield {"means": means}
    labels = None
    for _ in range(most_iterations):
        _fit_once(kmeans.set_params(init=means, max_iter=1), data)
        means = kmeans.cluster_centers_
        yield {"means": means}  # not labels_, which belong to the next assignment
        if labels is not None and np.array_equal(labels, kmeans.labels_):
            return
        labels = kmeans.labels_


def _covariances(mixture: Any) -> Any:
    """With as many components as columns, diagonals and a tied matrix have one shape, so they are given whole."""
    k, d = mixture.means_.shape
    given = mixture.covariances_
    if k != d or given.ndim != 2:
        return given
    if mixture.covariance_type == "tied":
        return np.stack([given] * k)
    return np.stack([np.diag(variances) for variances in given])


def _mixture_steps(mixture: Any, data: Any, most_iterations: int) -> Iterator[dict[str, Any]]:
    for iteration in range(most_iterations + 1):
        # A fit of no iterations gives the start.
        _fit_once(mixture.set_params(max_iter=min(iteration, 1), warm_start=True), data)
        yield {"means": mixture.means_, "weights": mixture.weights_, "covariances": _covariances(mixture)}
        if mixture.converged_:
            return
