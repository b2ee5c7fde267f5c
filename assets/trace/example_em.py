"""EM for a Gaussian mixture in NumPy, traced. --no-half plants a common mistake.

Run it, and then: kstep check points.npy em.jsonl
To step through it: kstep watch points.npy -- python3 example_em.py --no-half
"""

import argparse
from typing import Any

import numpy as np
from kstep_trace import Trace


def make_points() -> Any:
    """Three overlapping groups, each stretched in its own direction."""
    random = np.random.default_rng(1)
    centres = np.array([[0.0, 0.0], [5.0, 1.0], [2.0, 5.0]])
    return np.concatenate(
        [centre + random.normal(size=(500, 2)) @ random.normal(size=(2, 2)) for centre in centres]
    )


def e_step(
    points: Any, weights: Any, means: Any, covariances: Any, exponent_factor: float
) -> tuple[Any, float]:
    """Returns the responsibilities, n × k, and the log-likelihood."""
    offsets = points[:, None] - means  # n × k × d
    squared = np.einsum("nki,kij,nkj->nk", offsets, np.linalg.inv(covariances), offsets)
    log_joint = (
        np.log(weights) - exponent_factor * squared - 0.5 * np.linalg.slogdet(2 * np.pi * covariances)[1]
    )
    log_density = np.logaddexp.reduce(log_joint, axis=1, keepdims=True)
    return np.exp(log_joint - log_density), float(log_density.sum())


def m_step(points: Any, responsibilities: Any) -> tuple[Any, Any, Any]:
    """Returns the weights, the means and the covariances."""
    masses = responsibilities.sum(axis=0)
    means = responsibilities.T @ points / masses[:, None]
    offsets = points[:, None] - means
    covariances = np.einsum("nk,nki,nkj->kij", responsibilities, offsets, offsets) / masses[:, None, None]
    return masses / len(points), means, covariances


def main() -> None:
    parser = argparse.ArgumentParser(description="EM in NumPy, traced")
    parser.add_argument("--no-half", action="store_true", help="leave the ½ out of the exponent")
    exponent_factor = 1.0 if parser.parse_args().no_half else 0.5
    points = make_points()
    np.save("points.npy", points)

    k = 3
    weights = np.full(k, 1 / k)
    means = np.random.default_rng(0).choice(points, k, replace=False)
    covariances = np.stack([np.cov(points.T)] * k)
    with Trace("em.jsonl") as trace:
        trace.record(means, weights=weights, covariances=covariances)
        for iteration in range(1, 31):
            responsibilities, log_likelihood = e_step(points, weights, means, covariances, exponent_factor)
            weights, means, covariances = m_step(points, responsibilities)
            print(f"iteration {iteration}: log-likelihood {log_likelihood:.3f}")
            trace.record(means, weights=weights, covariances=covariances, objective=log_likelihood)


if __name__ == "__main__":
    main()
