"""A wrong step gets its half, its quantity and its pattern, and its cause where one is known."""

import itertools
from typing import Any

import numpy as np
from libraries_test import faiss_run
from planted import KMEANS_BUGS, NAMED_EM_BUGS, UNNAMED_EM_BUGS, Bug, Hook, bug, run_em, run_kmeans
from programs import Array, CheckCase, Record, blobs, mixture_start, only

ALL = ("labels", "sizes", "objective")


def plain_start(points: Array, k: int, variance: float = 1) -> Record:
    """With equal weights and covariances, which hide several mistakes from the first update."""
    return {
        "means": points[:k],
        "weights": np.full(k, 1 / k),
        "covariances": np.stack([variance * np.eye(points.shape[1])] * k),
    }


def costs_in(narrow: Any) -> Hook:
    return lambda s: ((s.x.astype(narrow)[:, None] - s.old.means.astype(narrow)) ** 2).sum(2)


class NarrowingCase(CheckCase):
    def assert_finds(self, report: Any, iteration: int, planted: Bug) -> None:
        self.assert_fault(report, iteration, planted.cause, planted.words)
        self.assertEqual(report["first_fault"]["half"], planted.half, report["summary"])


class Catalogue(NarrowingCase):
    def test_each_bug_of_em(self) -> None:
        settings = [((400, 2, 3), np.float64, 1, 0.0), ((1500, 4, 4), np.float32, 2, 1e-6)]
        for (name, planted), (shape, real, since, reg) in itertools.product(
            (NAMED_EM_BUGS | UNNAMED_EM_BUGS).items(), settings
        ):
            points = blobs(80, *shape).astype(real)
            with self.subTest(bug=name, shape=shape):
                records = run_em(
                    points,
                    mixture_start(points, shape[2]),
                    planted,
                    since,
                    reg=reg,
                    kind="diag" if name == "deviations" else "full",
                )
                self.assert_finds(self.check(points, only(records)), since, planted)

    def test_named_bugs_under_every_kind_of_covariance_and_another_regularisation(self) -> None:
        points = blobs(81, 400, 3, 4)
        for name, kind in itertools.product(
            ("no-half", "not-inverted", "hard", "old-weights", "squared"), ("diag", "spherical", "tied")
        ):
            with self.subTest(bug=name, kind=kind):
                records = run_em(
                    points, mixture_start(points, 4), NAMED_EM_BUGS[name], 1, kind=kind, reg=0.01
                )
                self.assert_finds(self.check(points, only(records)), 1, NAMED_EM_BUGS[name])

    def test_each_bug_of_kmeans(self) -> None:
        settings = [((400, 2, 3), np.float64, 1), ((1500, 5, 7), np.float32, 2)]
        for (name, planted), (shape, real, since) in itertools.product(KMEANS_BUGS.items(), settings):
            points = (3 * blobs(82, *shape)).astype(real)
            with self.subTest(bug=name, shape=shape):
                records = run_kmeans(points, points[: shape[2]], planted, since)
                self.assert_finds(self.check(points, only(records)), since, planted)

    def test_more_evidence_never_gives_a_worse_answer(self) -> None:
        points = 2 * blobs(83, 300, 2, 3)
        runs = [
            (name, planted, run_kmeans(points, points[:3], planted)) for name, planted in KMEANS_BUGS.items()
        ]
        for name, planted in (NAMED_EM_BUGS | UNNAMED_EM_BUGS).items():
            runs.append((name, planted, run_em(points, plain_start(points, 3, 3), planted)))
        for name, planted, records in runs:
            least = self.check(points, only(records))["first_fault"]
            for fields in [("labels",), ("sizes",), ("objective",), ALL] if least else []:
                with self.subTest(bug=name, fields=fields):
                    more = self.check(points, only(records, *fields))["first_fault"]
                    self.assertLessEqual(more["iteration"], least["iteration"])
                    if least["cause"] == planted.cause:
                        self.assertEqual(more["cause"], planted.cause, more["message"])
                    if least["half"] == planted.half:
                        self.assertEqual(more["half"], planted.half, more["message"])

    def test_a_mistake_is_named_beside_a_second_one(self) -> None:
        points = blobs(84, 400, 3, 3)
        both = Bug(
            "exponent-factor",
            "assignment",
            "the covariances are off for another reason",
            NAMED_EM_BUGS["no-half"].hooks | UNNAMED_EM_BUGS["doubled"].hooks,
        )
        self.assert_finds(self.check(points, only(run_em(points, mixture_start(points, 3), both))), 1, both)

    def test_causes_that_fit_equally_are_all_given_until_a_later_step_tells_them_apart(self) -> None:
        # A variance of √2 in place of its inverse doubles the exponent, just as leaving out the ½ does.
        points = blobs(85, 400, 2, 3)
        for name in ("no-half", "not-inverted"):
            planted = NAMED_EM_BUGS[name]
            records = only(run_em(points, plain_start(points, 3, np.sqrt(2)), planted))
            fault = self.check(points, records[:2])["first_fault"]
            self.assertEqual(
                {fault["cause"], *fault["other_causes"]}, {"exponent-factor", "covariance-not-inverted"}
            )
            self.assertIn("would fit as well", fault["message"])
            report = self.check(points, records)
            self.assert_finds(report, 1, planted)
            self.assertEqual(report["first_fault"]["other_causes"], [])

    def test_covariances_cannot_turn_diagonal_in_mid_run(self) -> None:
        points = blobs(86, 400, 3, 3)
        planted = bug(
            "unknown",
            "update",
            "the covariances off the diagonal are zero",
            covariances=lambda s: s.covariances * np.eye(s.d),
        )
        self.assert_finds(
            self.check(points, run_em(points, mixture_start(points, 3), planted, 2)), 2, planted
        )


class Objectives(NarrowingCase):
    def test_ignored_weights_that_start_equal_show_first_in_the_objective(self) -> None:
        points = blobs(87, 400, 2, 3)
        planted = NAMED_EM_BUGS["no-weights"]
        records = run_em(points, plain_start(points, 3), planted)
        self.assert_finds(self.check(points, only(records)), 2, planted)
        self.assert_finds(self.check(points, only(records[:2], "objective")), 1, planted)

    def test_an_objective_that_is_taken_after_the_update_shows_the_same_mistakes(self) -> None:
        points = blobs(87, 400, 2, 3)
        for planted in (
            NAMED_EM_BUGS["det"],
            bug("normalising-constant", "assignment", constant=lambda s: s.constant / 2),
        ):
            records = only(run_em(points, plain_start(points, 3), planted, steps=2), "objective")
            records[1]["objective"] = records[2]["objective"]
            self.assert_finds(self.check(points, records[:2]), 1, planted)

    def test_a_wrong_objective_does_not_hide_the_cause_of_a_later_step(self) -> None:
        points = blobs(87, 400, 2, 3)
        records = only(run_em(points, plain_start(points, 3), NAMED_EM_BUGS["hard"], since=2), "objective")
        records[1]["objective"] *= 3
        self.assert_fault(
            self.check(points, records), 1, "hard-assignments", "3.0 times too large; at iteration 2"
        )

    def test_a_usual_wrong_constant_is_named_at_once_and_any_other_after_two_steps(self) -> None:
        points = blobs(88, 400, 3, 3)
        planted = bug(
            "normalising-constant",
            "assignment",
            "(2π)^0.5 in place of (2π)^1.5",
            constant=lambda s: s.constant / s.d,
        )
        self.assert_finds(
            self.check(points, run_em(points, mixture_start(points, 3), planted, steps=1)), 1, planted
        )
        planted = bug(
            "normalising-constant", "assignment", "0.37 too high", constant=lambda s: s.constant + 0.37
        )
        records = run_em(points, mixture_start(points, 3), planted)
        self.assert_fault(self.check(points, records[:2]), 1, "unknown", "objective is off by 148")
        self.assert_finds(self.check(points, records), 1, planted)
        records[2]["objective"] += 50
        records[3]["objective"] += 90
        self.assert_fault(self.check(points, records), 1, "unknown")

    def test_an_objective_in_another_form_is_not_blamed_for_a_wrong_update(self) -> None:
        points = blobs(89, 400, 2, 5)
        records = only(
            run_kmeans(points, points[:5], bug("", "", means=lambda s: s.means + np.sin(s.means))),
            "objective",
        )
        for record in records[1:]:
            record["objective"] /= 400
        self.assert_finds(self.check(points, records), 1, bug("unknown", "update", "the objective is right"))


class KMeans(NarrowingCase):
    def test_the_means_alone_show_the_half_where_there_are_few_clusters(self) -> None:
        relabelled = bug(
            "unknown",
            "assignment",
            labels=lambda s: np.where(np.arange(s.n) % 7 == 0, (s.labels + 1) % s.k, s.labels),
        )
        bent = bug("unknown", "update", means=lambda s: s.means + np.sin(s.means) / 5)
        for shape, planted in itertools.product([(500, 2, 3), (3000, 9, 4)], (relabelled, bent)):
            points = blobs(90, *shape)
            self.assert_finds(
                self.check(points, only(run_kmeans(points, points[: shape[2]], planted))), 1, planted
            )
        points = blobs(90, 500, 2, 6)
        for planted in (relabelled, bent):
            records = run_kmeans(points, points[:6], planted)
            self.assertIsNone(self.check(points, only(records))["first_fault"]["half"])
            for evidence in ALL:
                self.assert_finds(self.check(points, only(records, evidence)), 1, planted)

    def test_the_remedy_asks_for_nothing_that_the_trace_has(self) -> None:
        points = blobs(91, 500, 2, 6)
        lossy = bug("", "", sizes=lambda s: s.sizes - 3, means=lambda s: s.means + np.sin(s.means) / 5)
        records = run_kmeans(points, points[:6], lossy)
        self.assertIn(
            "Record each row's label and the objective too",
            self.check(points, only(records, "sizes"))["first_fault"]["remedy"],
        )
        self.assertNotIn("Record", self.check(points, records)["first_fault"]["remedy"])

    def test_a_block_with_fewer_threads_than_the_means_have_numbers(self) -> None:
        points = blobs(92, 2003, 6, 8).astype(np.float32)
        first = np.arange(48).reshape(8, 6) < 32
        planted = bug(
            "unknown",
            "update",
            "the means from entry 32 on never move",
            means=lambda s: np.where(first, s.means, s.old.means),
        )
        self.assert_finds(self.check(points, only(run_kmeans(points, points[:8], planted))), 1, planted)
        # The same guard fills the shared copy of the means, so the assignment is wrong too.
        planted.hooks["offsets"] = lambda s: s.x[:, None] - np.where(first, s.old.means, points[-8:])
        self.assert_fault(
            self.check(points, run_kmeans(points, points[:8], planted)), 1, "unknown", planted.words
        )

    def test_distances_that_overflow_an_integer_type(self) -> None:
        cases: list[tuple[Any, int, int, str]] = [
            (np.uint8, 12, 128, "uint8"),
            (np.int8, 12, 0, " int8"),
            (np.int16, 90, 0, " int16"),
        ]
        for (narrow, scale, centre, words), keeps_type, fields in itertools.product(
            cases, (False, True), ((), ALL)
        ):
            points = (
                np.clip(blobs(93, 600, 3, 4, offset=0) * scale, -127 * scale / 12, 127 * scale / 12).astype(
                    int
                )
                + centre
            )
            planted = bug("integer-overflow", "assignment", words, costs=costs_in(narrow))
            if keeps_type:
                planted.hooks["means"] = lambda s: np.trunc(s.means)
            with self.subTest(type=narrow, keeps_type=keeps_type, fields=fields):
                records = only(run_kmeans(points.astype(float), points[:4], planted), *fields)
                self.assert_finds(self.check(points, records), 1, planted)


class Recording(CheckCase):
    def assert_hint(
        self, points: Array, records: list[Record], iteration: int, words: str, remedy: str
    ) -> None:
        report = self.check(points, records)
        self.assert_fault(report, iteration, "unknown", words)
        self.assertIn(remedy, report["first_fault"]["remedy"])

    def test_a_trace_that_skips_iterations(self) -> None:
        points = blobs(94, 2003, 2, 5).astype(np.float32)
        runs = run_kmeans(points, points[:5], steps=6), run_em(points, mixture_start(points, 5), steps=6)
        for records, every in itertools.product(runs, (2, 3)):
            for sparse in (records[::every], only(records[::every])):
                self.assert_hint(points, sparse, 1, f"is {every} right iterations after", "every update")

    def test_sorted_clusters_columns_and_rows(self) -> None:
        points = blobs(95, 500, 2, 5)
        records = run_kmeans(points, points[:5], steps=1)
        start, means = records[0], records[1]["means"]
        self.assert_hint(
            points, [start, {"means": means[means[:, 0].argsort()]}], 1, "in another order", "unsorted"
        )
        self.assert_hint(points, [start, {"means": np.sort(means, 0)}], 1, "an order of its own", "unsorted")
        self.assert_hint(
            points,
            [start, {"means": means, "labels": np.sort(records[1]["labels"])}],
            1,
            "than the rows",
            "order of the data",
        )

    def test_a_run_that_is_appended_to_another(self) -> None:
        points = blobs(96, 500, 2, 4)
        first = run_kmeans(points, points[:4])
        for second in (first, run_kmeans(points, points[4:8])):
            for records in (first + second, only(first + second)):
                self.assert_hint(points, records, 4, "start of another run", "not for appending")

    def test_faiss_on_a_sample_of_the_rows(self) -> None:
        for shape in [(5000, 2, 4), (20_000, 8, 10)]:
            points = blobs(97, *shape).astype(np.float32)
            records = faiss_run(points, points[: shape[2]], rows_per_centroid=256)
            self.assert_hint(
                points, records, 1, f"a sample of {256 * shape[2]:,} rows", "max_points_per_centroid"
            )

    def test_means_that_are_recorded_before_the_update_with_no_later_record(self) -> None:
        points = blobs(98, 500, 2, 4)
        self.assert_hint(
            points, [{"means": points[:4]}] * 2, 1, "no mean has moved", "after the update, not before"
        )

    def test_the_means_of_em_alone_cannot_be_checked(self) -> None:
        for shape, kind in itertools.product(
            [(500, 2, 3), (1500, 5, 4)], ("full", "diag", "spherical", "tied")
        ):
            points = blobs(99, *shape)
            for start, steps in ((plain_start(points, shape[2]), 1), (mixture_start(points, shape[2]), 12)):
                np.save(self.folder / "points.npy", points)
                np.save(
                    self.folder / "means.npy",
                    [record["means"] for record in run_em(points, start, steps=steps, kind=kind)],
                )
                with self.subTest(shape=shape, kind=kind, steps=steps):
                    ran = self.run_check("points.npy", "means.npy")
                    self.assertEqual(ran.returncode, 2, ran.stdout[:300])
                    self.assertIn("record its weights and covariances too", ran.stderr)

    def test_one_wrong_step_after_a_right_one_is_not_taken_for_em(self) -> None:
        records: list[Record] = [{"means": [[0], [2]]}, {"means": [[0], [6.5]]}, {"means": [[1.6667], [7]]}]
        self.assert_fault(self.check(np.array([[0.0], [2], [3], [10], [11]]), records), 2, "unknown")

    def test_wrong_kmeans_whose_means_draw_together_is_not_taken_for_em(self) -> None:
        bugs = [
            bug("", "", labels=lambda s: np.roll(s.labels, 1)),
            bug("", "", labels=lambda s: np.where(np.arange(s.n) % 5 == 0, s.costs.argmax(1), s.labels)),
            bug("", "", means=lambda s: 0.9 * s.means + 0.1 * s.x.mean(0)),
        ]
        for planted, shape, steps in itertools.product(bugs, [(500, 2, 3), (1500, 5, 4)], (1, 12)):
            points = blobs(99, *shape)
            report = self.check(points, only(run_kmeans(points, points[: shape[2]], planted, steps=steps)))
            self.assert_fault(report, 1, "unknown")
