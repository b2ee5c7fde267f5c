"""Programs that guard their arithmetic are right, and a step that several things would give gets no wrong name."""

import itertools

import numpy as np
from planted import Bug, Hook, State, bug, log_sum, run_em, run_kmeans
from programs import Array, CheckCase, blobs, kmeans, mixture_start, only

ALL = ("labels", "sizes", "objective")


def shares_with(epsilon: float) -> Hook:
    return lambda s: np.exp(s.logs) / (np.exp(s.logs).sum(1, keepdims=True) + epsilon)


def constant_labels(cluster: int) -> Hook:
    return lambda s: np.full(s.n, cluster)


def widened(s: State) -> Array:
    return s.old.covariances + 1e-4 * np.eye(s.d)


class Guards(CheckCase):
    def assert_convention(self, points: Array, words: str, kind: str = "full", **hooks: Hook) -> None:
        for real, fields in itertools.product((np.float64, np.float32), ((), ALL)):
            with self.subTest(words=words, real=real, fields=fields):
                rows = points.astype(real)
                records = run_em(
                    rows, mixture_start(rows, 3), Bug("", "", "", hooks), steps=6, kind=kind, reg=0
                )
                report = self.check(rows, only(records, *fields))
                self.assert_right(report, "agrees", "rounding", "convention")
                if fields:
                    self.assertIn(words, " ".join(report["conventions"]))

    def test_an_epsilon_in_the_responsibilities(self) -> None:
        points, shares = blobs(1, 600, 3, 3), shares_with(1e-8)
        self.assert_convention(points, "adds 1e-08 to each row's total", shares=shares)
        self.assert_convention(
            points,
            "adds 1e-08 to each row's total",
            shares=shares,
            weights=lambda s: s.masses / s.masses.sum(),
            objective=lambda s: np.log(np.exp(s.logs).sum(1) + 1e-8).sum(),
        )

    def test_an_epsilon_that_loses_many_rows_is_a_fault(self) -> None:
        points = blobs(2, 600, 9, 3)
        records = run_em(points, mixture_start(points, 3), bug("", "", shares=shares_with(1e-8)))
        self.assert_fault(self.check(points, only(records)), 1, "underflow", "adding 1e-08")

    def test_a_clipped_logarithm(self) -> None:
        self.assert_convention(
            3 * blobs(3, 600, 3, 3),
            "clipped at 1e-10",
            objective=lambda s: np.maximum(log_sum(s.logs, 1), np.log(1e-10)).mean(),
        )

    def test_a_regulariser_in_the_densities_alone(self) -> None:
        self.assert_convention(
            blobs(4, 600, 3, 3) * [1, 1, 0.05],
            "the E-step adds",
            precisions=lambda s: np.linalg.inv(widened(s)),
            determinants=lambda s: -np.linalg.slogdet(widened(s))[1] / 2,
        )

    def test_a_floor_on_the_variances(self) -> None:
        self.assert_convention(
            blobs(5, 600, 3, 3) * [1, 1, 0.01],
            "no variance falls below 0.001",
            "diag",
            covariances=lambda s: np.maximum(s.covariances, 1e-3 * np.eye(s.d)),
        )

    def test_covariances_from_numpy(self) -> None:
        self.assert_convention(
            blobs(6, 200, 3, 3),
            "aweights",
            covariances=lambda s: np.stack([np.cov(s.x.T, aweights=own) for own in s.shares.T]),
        )


class NoWrongName(CheckCase):
    def test_cancellation_far_from_the_origin_is_not_taken_for_cosines(self) -> None:
        points = (blobs(7, 2000, 3, 4) * [1, 100, 0.01] + [2000, 5e4, 0]).astype(np.float32)
        self.assert_right(self.check(points, only(kmeans(points, points[:4], "expanded", steps=8), "labels")))

    def test_a_program_that_scales_its_columns_is_told_the_option(self) -> None:
        points = blobs(8, 600, 3, 4) * [1, 100, 0.01] + [2000, 5e4, 0]
        for scale, lengths in (("standard", points.std(0)), ("minmax", np.ptp(points, axis=0))):
            records = run_kmeans(points / lengths, points[:4] / lengths)
            records = [record | {"means": record["means"] * lengths} for record in only(records, "labels")]
            report = self.check(points, records)
            self.assert_fault(report, 1, "unknown", "right for columns that are")
            self.assertIn(scale, report["first_fault"]["remedy"])
            self.assert_right(self.check(points, records, "--scale", scale))

    def test_one_cluster_takes_every_row(self) -> None:
        points = blobs(9, 600, 3, 4)
        for cluster, fields in itertools.product((0, 2), ((), ALL)):
            planted = bug("", "", labels=constant_labels(cluster))
            report = self.check(points, only(run_kmeans(points, points[:4], planted), *fields))
            self.assert_fault(report, 1, "unknown", f"every row to cluster {cluster}")

    def test_labels_that_are_never_renewed_are_not_blamed_on_the_update(self) -> None:
        points = blobs(10, 600, 3, 4)
        start, first = run_kmeans(points, points[:4], steps=1)
        for fields, half in (
            ((), None),
            (("objective",), None),
            (("sizes",), "assignment"),
            (ALL, "assignment"),
        ):
            fault = self.check(points, only([start, first, first], *fields))["first_fault"]
            self.assertEqual((fault["iteration"], fault["half"]), (2, half))
            self.assertIn("assigns the rows again", fault["remedy"])
