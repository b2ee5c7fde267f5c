"""k-means in NumPy, traced. Run it, and then: kstep check points.npy trace.jsonl

To step through it: kstep watch points.npy -- python3 example_numpy.py
"""

import numpy as np
from kstep_trace import Trace


def main() -> None:
    k = 5
    random = np.random.default_rng(0)
    centres = random.uniform(-10, 10, (k, 2))
    points = (centres[random.integers(k, size=10_000)] + random.normal(size=(10_000, 2))).astype(np.float32)
    np.save("points.npy", points)

    means = points[:k].copy()
    with Trace("trace.jsonl") as trace:
        trace.record(means)
        for _ in range(20):
            labels = ((points[:, None] - means) ** 2).sum(axis=2).argmin(axis=1)
            for cluster in np.unique(labels):
                means[cluster] = points[labels == cluster].mean(axis=0)
            trace.record(means, labels=labels)


if __name__ == "__main__":
    main()
