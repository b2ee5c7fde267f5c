"""What results and times are held against: one iteration in float64, and what the machine can do at best.

`xp` is NumPy, or PyTorch with the GPU as its default device.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
REGULARISATION = 1e-6


@dataclass
class Model:
    means: Array
    weights: Array | None = None
    covariances: Array | None = None


def on_host(values: Array) -> Array:
    return np.asarray(values.cpu() if hasattr(values, "cpu") else values)


def iterate(xp: Any, points: Array, model: Model) -> tuple[Array, Array]:
    """The labels under `model`, and the means after one iteration."""
    means = xp.asarray(model.means, dtype=xp.float64)
    k, d = means.shape
    masses, sums = xp.zeros(k, dtype=xp.float64), xp.zeros((k, d), dtype=xp.float64)
    labels = []
    length = (1 << 25) // max(k, d)
    for first in range(0, len(points), length):
        x = xp.asarray(points[first : first + length], dtype=xp.float64)
        if model.covariances is None:
            scores = 2 * x @ means.T - (means * means).sum(1)
        else:
            whitening = xp.linalg.inv(xp.linalg.cholesky(xp.asarray(model.covariances)))
            norms = xp.log(xp.asarray(model.weights) * xp.linalg.det(whitening))
            squares = [(((x - means[c]) @ whitening[c].T) ** 2).sum(1) for c in range(k)]
            scores = norms - xp.stack(squares, 1) / 2
        best = scores.argmax(1)
        labels.append(on_host(best).astype(np.int16))
        if model.covariances is None:
            shares = xp.asarray(best[:, None] == xp.arange(k), dtype=xp.float64)
        else:
            shares = xp.exp(scores - xp.amax(scores, 1)[:, None])
            shares /= shares.sum(1)[:, None]
        masses += shares.sum(0)
        sums += shares.T @ x
    return np.concatenate(labels), on_host(sums / masses[:, None])


def least_seconds(work: Callable[[], object], times: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(times))


@dataclass
class Ceilings:
    bytes_per_s: float
    fmas_per_s: float

    @staticmethod
    def measure(xp: Any) -> "Ceilings":
        """By a product of a tall matrix with a vector, and one of two square matrices, in float32."""
        side = 2048 if xp is np else 8192
        random = np.random.default_rng(0)
        square = xp.asarray(random.random((side, side), dtype=np.float32))
        tall = xp.concatenate([square] * 32)
        reading = least_seconds(lambda: float((tall @ square[0])[0]), 5)
        multiplying = least_seconds(lambda: float((square @ square)[0, 0]), 5)
        return Ceilings(4 * len(tall) * side / reading, side**3 / multiplying)

    def floor(self, model: str, n: int, d: int, k: int) -> str:
        """The least milliseconds of a plain pass, which reads every point and tries it against every cluster."""
        triangle = d * (d + 1) // 2
        fmas = n * k * (d if model == "kmeans" else 2 * triangle + 4 * d)
        ms, bound = max(
            (4e3 * n * d / self.bytes_per_s, "memory"), (1e3 * fmas / self.fmas_per_s, "arithmetic")
        )
        return f"{float(f'{ms:.2g}'):g} ({bound})"
