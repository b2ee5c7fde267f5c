"""Right programs raise no alarm, however they round and whatever their conventions."""

import contextlib
import itertools

import example_numpy
import example_sklearn
import numpy as np
from programs import SHAPES, CheckCase, blobs, em, kmeans, mixture_start, only
from sklearn.mixture import GaussianMixture


class Rounding(CheckCase):
    def test_float64_agrees_outright(self) -> None:
        for n, d, k in [*SHAPES, (50, 1, 1)]:
            points = blobs(40, n, d, k)
            self.assert_right(self.check(points, kmeans(points, points[:k], steps=8)), "agrees")
            self.assert_right(self.check(points, em(points, mixture_start(points, k))), "agrees")

    def test_float32_kmeans_in_any_order_and_with_either_form_of_distance(self) -> None:
        shapes = [*SHAPES, (30_011, 2, 6), (1500, 64, 10)]
        for seed, (shape, way) in enumerate(itertools.product(shapes, ("", "shuffled", "expanded"))):
            points = blobs(seed, *shape, offset=20)
            records = kmeans(points.astype(np.float32), points[: shape[2]], way, steps=6)
            with self.subTest(shape=shape, way=way):
                self.assert_right(self.check(points, records))
                self.assert_right(self.check(points, only(records)))

    def test_float32_em(self) -> None:
        for seed, (shape, way) in enumerate(
            itertools.product([*SHAPES, (30_011, 2, 4)], ("", "raw-moments"))
        ):
            points = blobs(seed, *shape)
            with self.subTest(shape=shape, way=way):
                records = em(points.astype(np.float32), mixture_start(points, shape[2]), way, steps=5)
                self.assert_right(self.check(points, records))

    def test_formulas_that_cancel_far_from_the_origin(self) -> None:
        points = blobs(46, 2003, 2, 3, offset=200).astype(np.float32)
        report = self.check(points, em(points, mixture_start(points, 3), "raw-moments"))
        self.assert_right(report)
        self.assertIn("worst case", " ".join(step["message"] for step in report["steps"]))
        self.assert_right(self.check(points, kmeans(points, points[:9], "expanded")))
        report = self.check(points, em(points, mixture_start(points, 3), "old-mean", since=2))
        self.assert_fault(report, 2, "covariance-about-old-mean")

    def test_repeated_values_whose_roundings_all_fall_one_way(self) -> None:
        points = (np.round(blobs(41, 60_000, 2, 2) / 4) + 0.1).astype(np.float32)
        self.assert_right(self.check(points, only(kmeans(points, np.array([[0.0, 0.3], [2.0, 1.7]])))))

    def test_a_last_row_that_is_a_cluster_by_itself(self) -> None:
        points = np.vstack([blobs(47, 2003, 3, 4), [[1e7 + 0.4, 0, 0]]])
        records = only(kmeans(points, points[[0, 1, 2, -1]]))
        for record in records:
            record["means"][3, 0] = 1e7
        self.assert_right(self.check(points, records), "rounding")

    def test_ties_may_go_either_way(self) -> None:
        points = np.round(blobs(42, 2003, 2, 4))
        for start in ([[4, 4], [6, 4], [4, 6]], [[4, 4], [4, 4], [6, 6]]):
            records = kmeans(points, np.array(start), "ties-high")
            for fields in ((), ("sizes",), ("labels",)):
                self.assert_right(self.check(points, only(records, *fields)))

    def test_numbers_printed_with_few_digits(self) -> None:
        points = blobs(43, 5001, 2, 4)
        for form, run in itertools.product(
            ("%g", "%f", "%.4f", "%.4e"), (kmeans(points, points[:4]), em(points, mixture_start(points, 4)))
        ):
            printed = [
                {name: np.char.mod(form, value).astype(float) for name, value in r.items()} for r in run
            ]
            with self.subTest(form=form):
                self.assert_right(self.check(points, printed))
                printed[-1]["means"][0, 0] += 0.02
                self.assert_fault(self.check(points, printed), len(run) - 1, "unknown")

    def test_a_trace_of_scaled_data_may_be_in_either_units(self) -> None:
        points = blobs(44, 2003, 3, 4) * [1, 50, 0.1]
        scaled = (points - points.mean(0)) / points.std(0)
        records = kmeans(scaled, scaled[:4])
        self.assert_right(self.check(points, records, "--scale", "standard"), "agrees")
        for record in records:
            record["means"] = record["means"] * points.std(0) + points.mean(0)
        self.assert_right(self.check(points, records, "--scale", "standard"), "agrees")
        self.assertEqual(self.check(points, records)["verdict"], "differs")

    def test_data_that_the_program_standardised_in_float32(self) -> None:
        for offset in (0, 20, 100):
            points = blobs(48, 40_000, 3, 5, offset).astype(np.float32)
            scaled = (points - points.mean(0)) / points.std(0)
            with self.subTest(offset=offset):
                records = kmeans(scaled, scaled[:5])
                for run in (records, only(records), em(scaled, mixture_start(scaled, 3))):
                    report = self.check(points, run, "--scale", "standard")
                    self.assertEqual(report["verdict"], "agrees", report["summary"])
                report = self.check(
                    points, only(kmeans(scaled, scaled[:5], "last-lane")), "--scale", "standard"
                )
                self.assert_fault(report, 1, "unknown")

    def test_arrays_of_means_and_of_labels(self) -> None:
        points = blobs(45, 333, 2, 3).astype(np.float32)
        records = kmeans(points, points[:3])
        for t, record in enumerate(records[1:]):
            np.save(self.folder / f"étiquettes{t}.npy", record["labels"].astype(np.uint8))
            record["labels"] = f"étiquettes{t}.npy"
        self.assert_right(self.check(points, records))
        np.save(self.folder / "étiquettes1.npy", np.zeros(333, np.int64))
        self.assert_fault(self.check(points, records), 2, "unknown", "labels are wrong")
        np.save(self.folder / "means.npy", np.asfortranarray([record["means"] for record in records]))
        self.assert_right(self.check_files("points.npy", "means.npy"))


class Conventions(CheckCase):
    def test_one_that_is_not_declared_is_named_and_one_that_contradicts_is_a_fault(self) -> None:
        points = blobs(50, 2003, 2, 3)
        for reg in (1e-4, 0.01):
            records = em(points, mixture_start(points, 3), reg=reg)
            report = self.check(points, records)
            self.assert_right(report, "convention")
            self.assertEqual(float(report["conventions"][0].split()[0]), reg)
            self.assert_right(self.check(points, records, "--reg", str(reg)), "agrees")
            self.assert_fault(self.check(points, records, "--reg", "0.5"), 1, "convention", "declared")
        report = self.check(points, em(points, mixture_start(points, 3), "unbiased"))
        self.assertEqual(report["conventions"], ["covariances divide by the mass less one"])

    def test_textbook_em_adds_nothing_to_the_diagonal_and_simply_agrees(self) -> None:
        points = blobs(53, 333, 2, 3)
        records = em(points, mixture_start(points, 3), reg=0)
        report = self.check(points, records)
        self.assert_right(report, "agrees")
        self.assertEqual(report["conventions"], [])
        self.assert_fault(self.check(points, records, "--reg", "0.5"), 1, "convention", "nothing is added")

    def test_one_cannot_change_in_mid_run(self) -> None:
        points = blobs(52, 2003, 2, 3)
        records = em(points, mixture_start(points, 3), steps=2)
        self.assert_fault(self.check(points, records + em(points, records[-1], reg=0.01)[1:]), 3, "unknown")

    def test_an_objective_per_row(self) -> None:
        points = blobs(51, 333, 2, 3)
        records = kmeans(points, points[:3])
        for record in records[1:]:
            record["objective"] /= 333
        self.assertEqual(self.check(points, records)["conventions"], ["the objective is per row"])


class ScikitLearn(CheckCase):
    def test_kmeans(self) -> None:
        for shape, real in itertools.product(SHAPES, (np.float32, np.float64)):
            points = blobs(60, *shape).astype(real)
            np.save(self.folder / "points.npy", points)
            example_sklearn.trace_kmeans(str(self.folder / "trace.jsonl"), points, points[: shape[2]], 8)
            self.assert_right(self.check_files("points.npy", "trace.jsonl"))

    def test_kmeans_on_whole_numbers_which_it_centres_before_it_adds_them(self) -> None:
        for seed in range(4):
            points = np.round(blobs(seed, 20_011, 3, 4) * 10).astype(np.float32)
            np.save(self.folder / "points.npy", points)
            example_sklearn.trace_kmeans(str(self.folder / "trace.jsonl"), points, points[:4], 3)
            self.assert_right(self.check_files("points.npy", "trace.jsonl"))

    def test_kmeans_with_empty_clusters(self) -> None:
        points = blobs(61, 2003, 2, 3)
        np.save(self.folder / "points.npy", points)
        start = np.vstack([points[:3], points[:2] + 500])
        example_sklearn.trace_kmeans(str(self.folder / "trace.jsonl"), points, start, 3)
        report = self.check_files("points.npy", "trace.jsonl")
        self.assertEqual([step["outcome"] for step in report["steps"]], ["convention", "agrees", "agrees"])
        self.assert_right(self.check_files("points.npy", "trace.jsonl", "--empty", "farthest"), "agrees")
        self.assert_fault(self.check_files("points.npy", "trace.jsonl", "--empty", "keep"), 1, "convention")

    def test_mixtures_of_every_kind(self) -> None:
        for shape, real, kind in itertools.product(
            SHAPES, (np.float32, np.float64), ("full", "diag", "spherical", "tied")
        ):
            points = blobs(62, *shape).astype(real)
            np.save(self.folder / "points.npy", points)
            mixture = GaussianMixture(shape[2], covariance_type=kind, random_state=0)
            example_sklearn.trace_mixture(str(self.folder / "trace.jsonl"), points, mixture, 4)
            with self.subTest(shape=shape, type=real, kind=kind):
                self.assert_right(self.check_files("points.npy", "trace.jsonl", "--covariance", kind))
                if kind != "full":
                    report = self.check_files("points.npy", "trace.jsonl")
                    self.assert_right(report, "convention")
                    self.assertIn(f"--covariance {kind}", report["conventions"][0])

    def test_the_examples(self) -> None:
        with contextlib.chdir(self.folder):
            example_numpy.main()
            self.assert_right(self.check_files("points.npy", "trace.jsonl"))
            example_sklearn.main()
            self.assert_right(self.check_files("points.npy", "kmeans.jsonl"), "agrees")
            self.assert_right(self.check_files("points.npy", "gmm.jsonl"), "agrees")
