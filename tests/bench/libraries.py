"""The peers, each behind one interface. They are imported when first used."""

import warnings
from collections.abc import Callable

from yardsticks import REGULARISATION, Array, Model

# Runs so many iterations from the start, and waits for them. Returns the means, the labels of the last
# assignment if there are any, and how many iterations were really made.
Run = Callable[[int], tuple[Array, Array | None, int]]


def flashlib(points: Array, start: Model) -> Run:
    import torch
    from flashlib.primitives.kmeans import flash_kmeans

    x = torch.asarray(points, device="cuda")[None]
    means = torch.asarray(start.means, dtype=torch.float32, device="cuda")[None]

    def run(iterations: int) -> tuple[Array, Array | None, int]:
        # A copy, since flashlib overwrites its start.
        labels, found, made = flash_kmeans(
            x, means.shape[1], max_iters=iterations, tol=0.0, init_centroids=means.clone()
        )
        torch.cuda.synchronize()
        return found[0], labels[0], made

    return run


def gmmx(points: Array, start: Model) -> Run:
    import jax.numpy as jnp
    from gmmx import EMFitter, GaussianMixtureModelJax

    x = jnp.asarray(points)
    parts = (jnp.asarray(part, dtype=jnp.float32) for part in (start.means, start.covariances, start.weights))
    mixture = GaussianMixtureModelJax.from_squeezed(*parts)

    def run(iterations: int) -> tuple[Array, Array | None, int]:
        result = EMFitter(max_iter=iterations, tol=0.0, reg_covar=REGULARISATION).fit(x=x, gmm=mixture)
        return result.gmm.means_numpy, None, int(result.n_iter)

    return run


def scikit_learn(points: Array, start: Model) -> Run:
    import numpy as np
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    warnings.simplefilter("ignore", ConvergenceWarning)
    k = len(start.means)

    def run(iterations: int) -> tuple[Array, Array | None, int]:
        if start.covariances is None:
            fit = KMeans(k, init=start.means.astype(np.float32), n_init=1, max_iter=iterations, tol=0).fit(
                points
            )
            return fit.cluster_centers_, None, fit.n_iter_
        precisions = np.linalg.inv(start.covariances)
        fit = GaussianMixture(
            k,
            tol=0,
            reg_covar=REGULARISATION,
            max_iter=iterations,
            init_params="random_from_data",
            weights_init=np.asarray(start.weights, np.float32),
            means_init=start.means.astype(np.float32),
            precisions_init=((precisions + precisions.swapaxes(1, 2)) / 2).astype(np.float32),
        ).fit(points)
        return fit.means_, None, fit.n_iter_

    return run


def scikit_learn_intelex(points: Array, start: Model) -> Run:
    import numpy as np
    from sklearnex.cluster import KMeans

    means = start.means.astype(np.float32)

    def run(iterations: int) -> tuple[Array, Array | None, int]:
        fit = KMeans(len(means), init=means, n_init=1, max_iter=iterations, tol=0).fit(points)
        return fit.cluster_centers_, None, fit.n_iter_

    return run


def faiss_cpu(points: Array, start: Model) -> Run:
    import faiss
    import numpy as np

    k, d = start.means.shape

    def run(iterations: int) -> tuple[Array, Array | None, int]:
        # Left to itself, faiss fits a sample of 256 rows for each centroid, and warns of fewer than 39.
        fit = faiss.Kmeans(
            d, k, niter=iterations, max_points_per_centroid=len(points), min_points_per_centroid=1
        )
        fit.train(points, init_centroids=start.means.astype(np.float32))
        return fit.centroids, None, len(fit.obj)

    return run


# By their names on PyPI.
PEERS = {
    "faiss-cpu": faiss_cpu,
    "flashlib": flashlib,
    "gmmx": gmmx,
    "scikit-learn": scikit_learn,
    "scikit-learn-intelex": scikit_learn_intelex,
}
