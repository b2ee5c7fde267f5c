"""Each mistake, planted in fresh data, is found at its iteration and named."""

import itertools
import json
from collections.abc import Iterator

import numpy as np
from programs import SHAPES, Array, CheckCase, blobs, em, kmeans, mixture_start, only

ALL = ("labels", "sizes", "objective")


def datasets(seed: int) -> Iterator[tuple[Array, int]]:
    for shape, real in itertools.product(SHAPES, (np.float32, np.float64)):
        yield blobs(seed, *shape).astype(real), shape[2]


class KMeansMistakes(CheckCase):
    def test_each_is_named_with_or_without_labels(self) -> None:
        cases = [
            ("no-reset", 2, "sums-not-reset", "sums and counts"),
            ("no-sum-reset", 2, "sums-not-reset", "fresh counts"),
            ("no-count-reset", 2, "sums-not-reset", "fresh sums"),
            ("onto-means", 1, "sums-not-reset", "from the old means"),
            ("tail", 1, "rows-dropped", "n mod 256"),
            ("tail", 3, "rows-dropped", "leaving out"),
            ("tail-in-first", 1, "rows-dropped", "left in cluster 0"),
            ("wrap", 2, "labels-wrapped", "modulo"),
            ("manhattan", 1, "wrong-distance", "Manhattan"),
            ("cosine", 3, "wrong-distance", "cosine"),
            ("chebyshev", 2, "wrong-distance", "Chebyshev"),
            ("written-transposed", 2, "means-transposed", "being written"),
            ("read-transposed", 1, "means-transposed", "being read"),
        ]
        for seed, (bug, since, cause, words) in enumerate(cases):
            for (points, k), fields in itertools.product(datasets(seed), ((), ALL)):
                with self.subTest(bug=bug, shape=points.shape, type=points.dtype, fields=fields):
                    records = only(kmeans(points, points[:k], bug, since=since, steps=3), *fields)
                    self.assert_fault(self.check(points, records), since, cause, words)

    def test_a_tail_of_any_length_is_measured(self) -> None:
        points = blobs(1, 2003, 2, 4).astype(np.float32)
        for block, words in [(256, "last 211 rows (n mod 256)"), (2002, "last row"), (777, "last 449 rows")]:
            report = self.check(points, only(kmeans(points, points[:4], "tail", block=block)))
            self.assert_fault(report, 1, "rows-dropped", words)
            self.assertEqual(
                report["first_fault"]["rows"]["listed"], list(range(2003 // block * block, 2003))
            )

    def test_only_the_tail_of_a_block_is_blamed_on_the_number_of_blocks(self) -> None:
        points = blobs(10, 20_011, 2, 4)
        for block, words, remedy in [
            (256, "last 43 rows (n mod 256)", "Round the number of blocks up"),
            (32, "last 11 rows (n mod 32)", "Round the number of blocks up"),
            (16_384, "last 3,627 rows", "Only the first 16,384 rows are used"),
            (20_010, "last row", "Only the first 20,010 rows are used"),
        ]:
            report = self.check(points, only(kmeans(points, points[:4], "tail", block=block), "sizes"))
            self.assert_fault(report, 1, "rows-dropped", words)
            self.assertIn(remedy, report["first_fault"]["remedy"])

    def test_a_trace_of_other_data_or_of_another_scaling(self) -> None:
        points = blobs(11, 2003, 3, 4, offset=100)
        scaled = (points - points.mean(0)) / points.std(0, ddof=1)
        records = only(kmeans(scaled, scaled[:4]))
        self.assertIn("--columns and --scale", self.check(points, records)["first_fault"]["remedy"])
        self.assertIn("n - 1", self.check(points, records, "--scale", "standard")["first_fault"]["remedy"])

    def test_labels_that_count_from_one(self) -> None:
        points = blobs(12, 333, 2, 3)
        records = only(kmeans(points, points[:3]), "labels")
        for record in records[1:]:
            record["labels"] += 1
        self.assert_fault(self.check(points, records), 1, "unknown", "count from 1")

    def test_steps_in_which_ties_could_hide_a_mistake_are_noted(self) -> None:
        points = np.random.default_rng(13).integers(0, 4, (3000, 4)).astype(np.float32)
        records = kmeans(points, points[:6], "ties-high")
        self.assertIn("could hardly be checked", " ".join(self.check(points, only(records))["notes"]))
        self.assertEqual(self.check(points, only(records, "labels"))["notes"], [])

    def test_a_fixture_says_when_its_cut_may_lose_the_fault(self) -> None:
        for i, (n, bug, block, warns) in enumerate(
            [
                (20_011, "tail", 16_384, True),
                (20_011, "last-lane", 256, True),
                (20_011, "tail", 256, False),
                (2003, "last-lane", 256, False),
            ]
        ):
            points = blobs(14, n, 2, 4)
            self.check(points, only(kmeans(points, points[:4], bug, block=block)), "--fixture", f"case{i}")
            self.assertEqual("may not show" in (self.folder / f"case{i}/README.txt").read_text(), warns)

    def test_a_tail_that_moves_the_means_less_than_float32_could_is_still_found(self) -> None:
        points = blobs(2, 256 * 400 + 1, 2, 2, offset=100)
        report = self.check(points, only(kmeans(points, points[:2], "tail", steps=1)))
        self.assert_fault(report, 1, "rows-dropped", "last row")
        self.assertEqual(report["first_fault"]["differences"], [])

    def test_a_large_offset_hides_no_mistake_in_float64(self) -> None:
        points = blobs(3, 2003, 2, 4, offset=1.7e9)
        self.assert_right(self.check(points, only(kmeans(points, points[:4]))))
        self.assert_fault(
            self.check(points, only(kmeans(points, points[:4], "manhattan"))), 1, "wrong-distance"
        )

    def test_an_empty_cluster_sent_to_the_origin_or_to_nan(self) -> None:
        for (points, k), is_twin in itertools.product(datasets(20), (False, True)):
            start = np.vstack([points[: k - 1], points[0] if is_twin else points[0] + 500])
            with self.subTest(shape=points.shape, type=points.dtype, is_twin=is_twin):
                report = self.check(points, only(kmeans(points, start, "origin")))
                self.assert_fault(report, 1, "empty-to-origin", f"cluster {k - 1} is empty")
                report = self.check(points, only(kmeans(points, start, "nan")))
                self.assert_fault(report, 1, "not-finite", f"cluster {k - 1} is empty")

    def test_a_second_fault_is_not_taken_for_the_first(self) -> None:
        points = blobs(26, 333, 2, 3)
        records = only(kmeans(points, np.vstack([points[:3], points[0] + 500]), "onto-means", steps=1))
        records += only(kmeans(points, records[1]["means"], "nan", steps=1))[1:]
        causes = [step["cause"] for step in self.check(points, records)["steps"]]
        self.assertEqual(causes, ["sums-not-reset", "not-finite"])

    def test_a_float32_sum_that_stopped_growing(self) -> None:
        for n, d, k, offset in [(150_000, 1, 1, 3000), (200_000, 2, 2, 5000)]:
            points = blobs(4, n, d, k, offset).astype(np.float32)
            self.assert_fault(
                self.check(points, only(kmeans(points, points[:k], steps=1))), 1, "sum-saturated"
            )

    def test_records_that_are_off_by_half_a_step(self) -> None:
        for points, k in datasets(21):
            with self.subTest(shape=points.shape, type=points.dtype):
                records = only(kmeans(points, points[:k], "late-labels"), "labels", "sizes")
                self.assert_fault(self.check(points, records), 1, "half-step", "ahead")
                records = only(kmeans(points, points[:k]))
                self.assert_fault(self.check(points, records[:1] + records), 1, "half-step", "behind")

    def test_an_unknown_mistake_shows_its_rows(self) -> None:
        for points, k in datasets(22):
            report = self.check(points, only(kmeans(points, points[:k], "last-lane", since=2), "labels"))
            self.assert_fault(report, 2, "unknown")
            self.assertEqual(report["first_fault"]["rows"]["modulo_32"], [0] * 31 + [len(points) // 32])
            self.assertIn("Look at the assignment", report["first_fault"]["remedy"])

    def test_an_unknown_mistake_shows_its_cluster_and_column(self) -> None:
        for points, k in datasets(23):
            records = only(kmeans(points, points[:k]))
            records[3]["means"][2, 1] += 0.01
            report = self.check(points, records)
            self.assert_fault(report, 3, "unknown")
            self.assertEqual(
                (report["first_fault"]["clusters"], report["first_fault"]["columns"]), ([2], [1])
            )

    def test_no_tail_is_blamed_for_what_only_looks_like_one(self) -> None:
        points = blobs(24, 2003, 2, 3)
        start = only(kmeans(points, points[:3], steps=0))
        self.assert_fault(self.check(points, start * 3), 1, "unknown", "no mean has moved")
        # The last rows are a cluster of their own, and only its mean is off.
        points[-50:] += 100
        records = only(kmeans(points, points[[0, 1, -1]]))
        records[1]["means"][2] += 0.5
        self.assert_fault(self.check(points, records), 1, "unknown")
        # Among so many lengths of tail, one comes near any single number.
        points = blobs(25, 200_000, 1, 1).astype(np.float32)
        self.assert_fault(
            self.check(points, [{"means": [[5]]}, {"means": [[points.mean() + 0.002]]}]), 1, "unknown"
        )

    def test_counts_and_objectives_are_judged_too(self) -> None:
        points = blobs(5, 2003, 2, 4)
        for field, change, words in [
            ("sizes", np.array([1, 0, 0, 0]), "add up to 2004"),
            ("sizes", np.array([1, -1, 0, 0]), "sizes are off"),
            ("objective", 3.0, "objective is off"),
        ]:
            records = only(kmeans(points, points[:4]), field)
            records[2][field] = records[2][field] + change
            self.assert_fault(self.check(points, records), 2, "unknown", words)

    def test_a_fixture_of_a_large_run_is_small_and_still_shows_the_bug(self) -> None:
        points = blobs(6, 50_131, 2, 4)
        self.check(points, only(kmeans(points, points[:4], "tail", since=2)), "--fixture", "case")
        self.assert_right(self.check_files("case/data.csv", "case/expected.jsonl"), "agrees")
        few = np.loadtxt(self.folder / "case/data.csv", delimiter=",", skiprows=1)
        self.assertLess(len(few), 4096)
        expected = [
            json.loads(line) for line in (self.folder / "case/expected.jsonl").read_text().splitlines()
        ]
        start = np.array(expected[0]["means"])
        np.testing.assert_allclose(start, kmeans(points, points[:4], steps=1)[1]["means"], rtol=1e-12)
        np.testing.assert_allclose(expected[2]["means"], kmeans(few, start)[2]["means"], rtol=1e-12)
        self.assert_fault(
            self.check(few, only(kmeans(few, start, "tail"))), 1, "rows-dropped", "last 211 rows"
        )


class MixtureMistakes(CheckCase):
    def test_each_is_named(self) -> None:
        cases = [
            ("no-determinant", 1, "no-log-determinant"),
            ("no-determinant", 3, "no-log-determinant"),
            ("no-weights", 2, "no-weights"),
            ("old-mean", 1, "covariance-about-old-mean"),
            ("old-mean", 3, "covariance-about-old-mean"),
            ("tail", 2, "rows-dropped"),
        ]
        for seed, (bug, since, cause) in enumerate(cases):
            for points, k in datasets(seed):
                with self.subTest(bug=bug, shape=points.shape, type=points.dtype):
                    records = em(points, mixture_start(points, k), bug, since=since)
                    self.assert_fault(self.check(points, records), since, cause)

    def test_underflow_without_log_sum_exp(self) -> None:
        for points, k in datasets(30):
            points[-3:] += 200
            start = mixture_start(points, k)
            with self.subTest(shape=points.shape, type=points.dtype):
                self.assert_right(self.check(points, em(points, start, steps=1)))
                self.assert_fault(
                    self.check(points, em(points, start, "underflow")), 1, "not-finite", "3 rows underflows"
                )
                report = self.check(points, only(em(points, start, "underflow-guarded", steps=1)))
                self.assert_fault(report, 1, "underflow")
                self.assertEqual(report["first_fault"]["rows"]["count"], 3)

    def test_a_mistake_is_found_under_a_convention_that_was_not_declared(self) -> None:
        points = blobs(7, 2003, 3, 3)
        records = only(em(points, mixture_start(points, 3), "no-weights", steps=1))
        records[1]["covariances"] *= np.eye(3)
        self.assert_fault(self.check(points, records), 1, "no-weights")

    def test_what_must_always_hold(self) -> None:
        points = blobs(8, 333, 2, 3)
        for field, factor, cause, words in [
            ("weights", 1.01, "weights-not-normalised", "add up to 1.01"),
            ("weights", np.array([1.01, 1, 1]), "unknown", "the weights add up to 1.00"),
            ("covariances", -1, "unknown", "covariance 0 is not positive definite"),
        ]:
            records = em(points, mixture_start(points, 3))
            records[2][field] = records[2][field] * factor
            self.assert_fault(self.check(points, records), 2, cause, words)

    def test_a_covariance_that_collapses_with_nothing_added(self) -> None:
        points = np.vstack([[[500.0, 500.0]], blobs(9, 333, 2, 2)])
        records = em(points, mixture_start(points, 2), reg=0, steps=1)
        self.assert_fault(self.check(points, records, "--reg", "0"), 1, "not-positive-definite")
