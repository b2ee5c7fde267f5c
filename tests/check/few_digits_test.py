"""Traces that are printed with few decimals or none, and means that really are whole numbers."""

import itertools

import numpy as np
from libraries_test import faiss_run
from planted import KMEANS_BUGS, NAMED_EM_BUGS, run_em, run_kmeans
from programs import SHAPES, Array, CheckCase, Record, blobs, mixture_start, only


def printed(records: list[Record], decimals: int) -> list[Record]:
    """Rounded in the records' own type, so that a float32 reaches the trace with a long tail of digits."""

    def rounded(value: Array) -> Array:
        return np.round(value, decimals) if decimals else np.round(value).astype(int)

    return [{name: rounded(value) for name, value in record.items()} for record in records]


class FewDecimals(CheckCase):
    def test_a_right_program_agrees_with_a_note_on_how_little_that_proves(self) -> None:
        for shape, real, decimals in itertools.product(SHAPES, (np.float32, np.float64), (2, 3)):
            points, k = blobs(100, *shape).astype(real), shape[2]
            for records in (run_kmeans(points, points[:k]), run_em(points, mixture_start(points, k))):
                for run in (records, only(records)):
                    with self.subTest(shape=shape, type=real, decimals=decimals, fields=list(run[1])):
                        report = self.check(points, printed(run, decimals))
                        self.assert_right(report)
                        self.assertIn(
                            f"only {decimals} decimals, so its agreement proves little", report["notes"][0]
                        )

    def test_the_start_may_be_recorded_in_full(self) -> None:
        points = blobs(101, 333, 2, 3)
        records = only(run_kmeans(points, points[:3]))
        self.assert_right(self.check(points, records[:1] + printed(records[1:], 2)))

    def test_the_halves_of_a_split_cluster_may_print_alike(self) -> None:
        points = blobs(105, 400, 2, 3, offset=0).astype(np.float32)
        report = self.check(points, printed(faiss_run(points, np.vstack([points[:2], points[2] + 500])), 2))
        self.assert_right(report, "agrees", "rounding", "convention")

    def test_spherical_covariances_stay_so_when_one_prints_as_zero(self) -> None:
        points = np.vstack([blobs(106, 300, 3, 2), 30 + blobs(107, 30, 3, 1) / 1000])
        start = mixture_start(points, 3) | {"means": points[[0, 1, -1]]}
        report = self.check(points, printed(run_em(points, start, steps=1, kind="spherical"), 2))
        self.assertEqual(report["conventions"], ["the covariances are spherical (--covariance spherical)"])
        self.assert_right(report, "convention")

    def test_round_numbers_get_no_note(self) -> None:
        points = np.array([[0.0], [2], [3], [10], [11]])
        self.assertEqual(self.check(points, run_kmeans(points, points[:2], steps=1))["notes"], [])

    def test_gross_mistakes_are_still_named(self) -> None:
        points = blobs(102, 2003, 3, 3)
        runs = [
            (KMEANS_BUGS[name], run_kmeans(points, points[:3], KMEANS_BUGS[name]))
            for name in ("cut", "rounded", "stretched")
        ]
        for name in ("det", "no-half", "hard", "old-weights", "over-n", "squared"):
            runs.append((NAMED_EM_BUGS[name], run_em(points, mixture_start(points, 3), NAMED_EM_BUGS[name])))
        for planted, records in runs:
            with self.subTest(cause=planted.cause):
                self.assert_fault(
                    self.check(points, printed(only(records), 2)), 1, planted.cause, planted.words
                )

    def test_a_variance_that_prints_as_zero_leaves_the_next_step_unchecked(self) -> None:
        points = np.column_stack([blobs(103, 333, 2, 3), np.zeros(333)])
        records = printed(run_em(points, mixture_start(points, 3)), 2)
        report = self.check(points, records)
        self.assertEqual(report["summary"], "no step is wrong, but 2 could not be checked")
        self.assertIn("iteration 2 and 1 other could not be checked", " ".join(report["notes"]))
        records[2]["means"][0, 0] = np.nan
        self.assert_fault(self.check(points, records), 2, "not-finite")


class NoDecimals(CheckCase):
    def setUp(self) -> None:
        super().setUp()
        self.points = np.round(20 * blobs(104, 2003, 3, 4))

    def test_means_that_are_cut_are_not_taken_for_printing(self) -> None:
        for scale in (1, 100):
            points = scale * self.points
            report = self.check(points, printed(only(run_kmeans(points, points[:4], KMEANS_BUGS["cut"])), 0))
            self.assert_fault(report, 1, "integer-means", "cut to whole numbers")

    def test_the_next_record_tells_rounded_means_from_rounded_printing(self) -> None:
        rounding = run_kmeans(self.points, self.points[:4], KMEANS_BUGS["rounded"])
        report = self.check(self.points, printed(rounding, 0))
        self.assert_fault(report, 1, "integer-means")
        self.assertNotIn("printed", report["summary"])
        report = self.check(self.points, printed(run_kmeans(self.points, self.points[:4]), 0))
        self.assert_right(report)
        self.assertIn("no decimals", report["notes"][0])

    def test_without_it_the_report_says_that_both_fit(self) -> None:
        records = printed(run_kmeans(self.points, self.points[:4], steps=1), 0)
        self.assert_fault(self.check(self.points, records), 1, "integer-means", "or are only printed so")

    def test_means_that_come_out_whole_are_right(self) -> None:
        points = np.repeat(self.points[:4], 50, axis=0).astype(np.float32)
        self.assert_right(self.check(points, only(run_kmeans(points, self.points[:4] + 1))))
