"""k-means and EM with hooks, and a catalogue of bugs to plant in them, each with the answer that it should get."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
from programs import Array, Record

State = SimpleNamespace
Hook = Callable[[State], Array]


@dataclass
class Bug:
    """Each hook is named after the value of an iteration that it replaces, and sees those before it."""

    cause: str
    half: str
    words: str
    hooks: dict[str, Hook] = field(default_factory=dict)


def bug(cause: str, half: str, words: str = "", **hooks: Hook) -> Bug:
    return Bug(cause, half, words, hooks)


def iterate(
    right: dict[str, Hook], points: Array, start: Record, planted: Bug | None, since: int, steps: int
) -> list[Record]:
    records = [{name: np.asarray(value, points.dtype) for name, value in start.items()}]
    (n, d), k = points.shape, len(start["means"])
    for iteration in range(1, steps + 1):
        state = State(x=points, n=n, d=d, k=k, old=State(**records[-1]))
        hooks = planted.hooks if planted and iteration >= since else {}
        for name, compute in right.items():
            setattr(state, name, compute(state))
            if name in hooks:
                setattr(state, name, hooks[name](state))
        record = {name: getattr(state, name).astype(points.dtype) for name in start}
        records.append(record | {name: getattr(state, name) for name in ("labels", "sizes", "objective")})
        if (
            "weights" in record
            and not min(np.linalg.eigvalsh(state.covariances).min(), state.weights.min()) > 0
        ):
            break
    return records


KMEANS: dict[str, Hook] = {
    "offsets": lambda s: s.x[:, None] - s.old.means,
    "costs": lambda s: (s.offsets**2).sum(2),
    "labels": lambda s: s.costs.argmin(1),
    "objective": lambda s: s.costs[np.arange(s.n), s.labels].sum(),
    "sizes": lambda s: np.bincount(s.labels, minlength=s.k),
    "sums": lambda s: np.eye(s.k, dtype=s.x.dtype)[s.labels].T @ s.x,
    "divisors": lambda s: np.maximum(s.sizes, 1)[:, None],
    "means": lambda s: np.where(s.sizes[:, None] > 0, s.sums / s.divisors, s.old.means),
}


def run_kmeans(
    points: Array, start: Array, planted: Bug | None = None, since: int = 1, steps: int = 3
) -> list[Record]:
    return iterate(KMEANS, points, {"means": start}, planted, since, steps)


def log_sum(logs: Array, axis: int) -> Array:
    largest = logs.max(axis, keepdims=True)
    return largest + np.log(np.exp(logs - largest).sum(axis, keepdims=True))


def scatter(shares: Array, offsets: Array) -> Array:
    return np.einsum("nk,nki,nkj->kij", shares, offsets, offsets)


def constrained(covariances: Array, masses: Array, kind: str) -> Array:
    eye = np.eye(covariances.shape[1], dtype=covariances.dtype)
    if kind == "tied":
        return np.broadcast_to(np.average(covariances, 0, masses), covariances.shape)
    if kind == "spherical":
        return np.einsum("kii->k", covariances)[:, None, None] * eye / len(eye)
    return covariances * eye if kind == "diag" else covariances


def run_em(
    points: Array,
    start: Record,
    planted: Bug | None = None,
    since: int = 1,
    steps: int = 3,
    kind: str = "full",
    reg: float = 1e-6,
) -> list[Record]:
    right: dict[str, Hook] = {
        "offsets": lambda s: s.x[:, None] - s.old.means,
        "precisions": lambda s: np.linalg.inv(s.old.covariances),
        "exponents": lambda s: -np.einsum("nki,kij,nkj->nk", s.offsets, s.precisions, s.offsets) / 2,
        "determinants": lambda s: -np.linalg.slogdet(s.old.covariances)[1] / 2,
        "priors": lambda s: np.log(s.old.weights),
        "constant": lambda s: -s.d / 2 * np.log(2 * np.pi),
        "logs": lambda s: s.exponents + s.determinants + s.priors + s.constant,
        "objective": lambda s: log_sum(s.logs, 1).sum(),
        "shares": lambda s: np.exp(s.logs - log_sum(s.logs, 1)),
        "labels": lambda s: s.shares.argmax(1),
        "sizes": lambda s: np.bincount(s.labels, minlength=s.k),
        "masses": lambda s: s.shares.sum(0) + 1e-15,
        "weights": lambda s: s.masses / s.n,
        "means": lambda s: s.shares.T @ s.x / s.masses[:, None],
        "residuals": lambda s: s.x[:, None] - s.means,
        "scatters": lambda s: scatter(s.shares, s.residuals),
        "divisors": lambda s: s.masses[:, None, None],
        "covariances": lambda s: constrained(s.scatters / s.divisors, s.masses, kind) + reg * np.eye(s.d),
    }
    start = start | {"covariances": constrained(start["covariances"], start["weights"], kind)}
    return iterate(right, points, start, planted, since, steps)


def with_first_column(values: Array, column: Array) -> Array:
    return np.column_stack([column, values[:, 1:]])


A, U = "assignment", "update"

NAMED_EM_BUGS = {
    "det": bug(
        "determinant-power", A, "in place of its square root", determinants=lambda s: 2 * s.determinants
    ),
    "det-sign": bug("determinant-power", A, "power -0.5", determinants=lambda s: -s.determinants),
    "det-cubed": bug("determinant-power", A, "power 1.5", determinants=lambda s: 3 * s.determinants),
    "no-det": bug("no-log-determinant", A, determinants=lambda s: 0),
    "no-half": bug("exponent-factor", A, "lack the ½", exponents=lambda s: 2 * s.exponents),
    "exponent-0.3": bug("exponent-factor", A, "-0.3 in the exponent", exponents=lambda s: 0.6 * s.exponents),
    "no-half-no-weights": bug(
        "exponent-factor", A, "ignore the weights", exponents=lambda s: 2 * s.exponents, priors=lambda s: 0
    ),
    "no-weights": bug("no-weights", A, priors=lambda s: 0),
    "not-inverted": bug("covariance-not-inverted", A, precisions=lambda s: s.old.covariances),
    "hard": bug("hard-assignments", A, shares=lambda s: np.eye(s.k)[s.logs.argmax(1)]),
    "axis": bug("responsibilities-wrong-axis", A, shares=lambda s: np.exp(s.logs - log_sum(s.logs, 0))),
    "old-weights": bug("weights-not-updated", U, weights=lambda s: s.old.weights),
    "masses": bug("weights-not-normalised", U, "not divided", weights=lambda s: s.masses),
    "weights-over-k": bug("weights-not-normalised", U, "add up to", weights=lambda s: s.masses / s.k),
    "over-n": bug("covariance-divisor", U, "number of rows", divisors=lambda s: s.n),
    "undivided": bug("covariance-divisor", U, "not divided", divisors=lambda s: 1),
    "squared": bug("responsibilities-squared", U, scatters=lambda s: scatter(s.shares**2, s.residuals)),
    "old-mean": bug("covariance-about-old-mean", U, residuals=lambda s: s.offsets),
}

UNNAMED_EM_BUGS = {
    "doubled": bug(
        "unknown", U, "every covariance is 2.0 times too large", covariances=lambda s: 2 * s.covariances
    ),
    "shrunk": bug(
        "unknown", U, "every covariance is 1.25 times too small", covariances=lambda s: 0.8 * s.covariances
    ),
    "old-covariances": bug("unknown", U, "every covariance stays", covariances=lambda s: s.old.covariances),
    "one-covariance": bug(
        "unknown",
        U,
        "covariance 1 is 3.0 times too large",
        covariances=lambda s: s.covariances * np.where(np.arange(s.k) == 1, 3, 1)[:, None, None],
    ),
    "deviations": bug(
        "unknown", U, "standard deviations", covariances=lambda s: np.sqrt(s.covariances * np.eye(s.d))
    ),
    "half-off-diagonal": bug(
        "unknown",
        U,
        "off the diagonal are 2.0 times too small",
        covariances=lambda s: s.covariances * (1 + np.eye(s.d)) / 2,
    ),
    "no-centre": bug("unknown", U, "about the origin", residuals=lambda s: s.offsets + s.old.means),
    "root-shares": bug("unknown", U, "power 0.5", scatters=lambda s: scatter(np.sqrt(s.shares), s.residuals)),
    "absolute": bug("unknown", U, "the means are right", residuals=lambda s: np.abs(s.residuals)),
    "counted-weights": bug("unknown", U, "counting each row", weights=lambda s: s.sizes / s.n),
    "shifted-means": bug("unknown", U, "every mean is 0.25 too large", means=lambda s: s.means + 0.25),
    "unweighted-means": bug(
        "unknown", U, "M-step", means=lambda s: (s.shares**3).T @ s.x / (s.shares**3).sum(0)[:, None]
    ),
    "unnormalised": bug("unknown", A, "never normalised", shares=lambda s: np.exp(s.logs)),
    "root-weights": bug("unknown", A, "weight to the power 0.5", priors=lambda s: s.priors / 2),
    "reversed-weights": bug("unknown", A, "E-step", priors=lambda s: 3 * s.old.weights[::-1] ** 2),
    "root-distance": bug("unknown", A, "E-step", exponents=lambda s: -np.sqrt(-2 * s.exponents)),
    "first-covariance": bug(
        "unknown", A, "E-step", precisions=lambda s: s.precisions[np.arange(s.k) // 2 * 2]
    ),
    "smoothed": bug("unknown", A, "E-step", shares=lambda s: 0.9 * s.shares + 0.1 / s.k),
}

KMEANS_BUGS = {
    "manhattan": bug("wrong-distance", A, "Manhattan", costs=lambda s: np.abs(s.offsets).sum(2)),
    "cut": bug("integer-means", U, "cut to whole", means=lambda s: np.trunc(s.means)),
    "rounded": bug("integer-means", U, "rounded to whole", means=lambda s: np.round(s.means)),
    "last-column": bug("unknown", A, "column", costs=lambda s: (s.offsets[..., :-1] ** 2).sum(2)),
    "last-cluster": bug("unknown", A, "last cluster", labels=lambda s: s.costs[:, :-1].argmin(1)),
    "farthest": bug("unknown", A, "farthest", labels=lambda s: s.costs.argmax(1)),
    "plus-one": bug("unknown", U, "its count plus 1", divisors=lambda s: s.sizes[:, None] + 1),
    "over-n": bug("unknown", U, "a sum divided by", divisors=lambda s: s.n),
    "damped": bug("unknown", U, "moves 0.5 times as far", means=lambda s: (s.means + s.old.means) / 2),
    "stretched": bug("unknown", U, "every mean is 1.1 times too large", means=lambda s: 1.1 * s.means),
    "old-column": bug(
        "unknown",
        U,
        "the means in 'column 0' never move",
        means=lambda s: with_first_column(s.means, s.old.means[:, 0]),
    ),
    "zero-column": bug(
        "unknown",
        U,
        "the means in 'column 0' are zero",
        sums=lambda s: with_first_column(s.sums, np.zeros(s.k)),
    ),
    "old-cluster": bug(
        "unknown", U, "mean 0 never moves", means=lambda s: np.vstack([s.old.means[0], s.means[1:]])
    ),
    "medians": bug(
        "unknown",
        U,
        "medians",
        means=lambda s: np.array([np.median(s.x[s.labels == c], 0) for c in range(s.k)]),
    ),
}
