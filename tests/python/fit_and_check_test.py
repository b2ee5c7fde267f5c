"""`fit`, `check`, the helper for scikit-learn, and the recorder."""

from __future__ import annotations

import os
import pickle
import re
import signal
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

import kstep
import numpy as np
from package_case import MEANS, POINTS, PackageCase, children_of
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

BLOBS = make_blobs(400, centers=4, cluster_std=2.5, random_state=0)[0]
LINE = [[0], [2], [3], [10], [11]]
LINE_MEANS: list[Any] = [[[0], [2]], [[0], [6.5]], [[5 / 3], [10.5]]]  # from its first two rows


class Fit(PackageCase):
    def test_every_half_step_is_there(self) -> None:
        run = kstep.fit(LINE, init=[0, 2])
        self.assertEqual([step.phase for step in run.steps], ["start", *["assign", "update"] * 2, "assign"])
        np.testing.assert_allclose([step.means for step in run.steps[::2]], LINE_MEANS, 1e-6)
        self.assertIsNone(run.steps[0].objective)
        self.assertAlmostEqual(run.steps[1].objective or 0, 1 + 64 + 81, places=4)
        self.assertEqual(np.asarray(run.steps[1].sizes).tolist(), [1, 4])
        self.assertEqual(run.labels.tolist(), [0, 0, 0, 1, 1])
        self.assertIsNone(run.covariances)

    def test_the_steps_are_those_of_the_best_restart(self) -> None:
        run = kstep.fit(BLOBS, 9, init="random", restarts=6, refine=True, seed=1)
        self.assertLess(np.argmin(run.restarts), 5, "the last restart would be there without being run again")
        np.testing.assert_array_equal(run.steps[0].means, run.initial_means)
        np.testing.assert_array_equal(run.steps[-1].means, run.means)

    def test_a_mixture_steps_as_scikit_learn_does(self) -> None:
        for kind in ("full", "diag"):
            run = kstep.fit(BLOBS, 3, model="gmm", covariance=kind, max_iter=1, precision="double")
            warnings.simplefilter("ignore", ConvergenceWarning)
            before: Any = next(step for step in run.steps if step.phase == "expect")
            precisions = np.linalg.inv(before.covariances)
            theirs = GaussianMixture(
                3,
                covariance_type=kind,
                weights_init=before.weights,
                means_init=before.means,
                precisions_init=precisions if kind == "full" else precisions.diagonal(0, 1, 2),
                max_iter=1,
                tol=0,
            ).fit(BLOBS)
            expected = theirs.covariances_ if kind == "full" else theirs.covariances_[:, :, None] * np.eye(2)
            results: list[Any] = [run, run.steps[-1]]
            for ours in results:
                np.testing.assert_allclose(ours.weights, theirs.weights_, 1e-8)
                np.testing.assert_allclose(ours.means, theirs.means_, 1e-8)
                np.testing.assert_allclose(ours.covariances, expected, 1e-8)

    def test_keywords_are_the_options_of_the_command_line(self) -> None:
        run = kstep.fit(
            "sample:penguins",
            k=np.int64(2),  # type: ignore[arg-type, unused-ignore]
            where=["species!=Gentoo", "year>2007"],
            transform={"*": "log"},
            missing=[-200],
            unit_rows=True,
            refine=False,
            seed=None,
            break_="iteration:2",
            labels=Path("labels.csv"),
        )
        flags = (
            "-k 2 --where species!=Gentoo --where year>2007 --transform *=log --unit-rows --break iteration:2"
        )
        self.assertEqual(run.json, self.report("fit", "sample:penguins", *flags.split()))
        self.assertEqual(len(Path("labels.csv").read_text().splitlines()), 1 + len(run.labels))

    def test_a_run_labels_new_data(self) -> None:
        run = pickle.loads(pickle.dumps(kstep.fit(POINTS, 2, init="first", scale="standard")))
        self.assertEqual(kstep.fit([[99, 21], [3, 11]], init=run, max_iter=0).labels.tolist(), [1, 0])

    def test_errors_have_the_words_of_the_program(self) -> None:
        with self.assertRaises(ValueError) as caught:
            kstep.fit("sample:iris", 3, columns=["petal"])
        self.assertEqual(str(caught.exception), self.refusal("fit", "sample:iris", "-k3", "--columns=petal"))
        for options, words in [
            ({"n_clusters": 3}, "--n-clusters"),
            ({"k": [2, 3]}, "one value"),
            ({"k": 2, "scale": True}, 'scale cannot be True.*scale="standard"'),
            ({"k": 2, "labels": True}, "labels cannot be True"),
            ({"init": [[1, 2, 3]]}, "the start in 'init' has 3 columns"),
        ]:
            with self.assertRaisesRegex(kstep.InputError, words):
                kstep.fit(POINTS, **options)  # type: ignore[arg-type, unused-ignore]

    def test_every_switch_of_the_program_takes_true(self) -> None:
        text = self.program("fit", "--help").stdout.decode()
        switches = re.findall(r"^ +--([a-z-]+)(?:\{on\})?(?:  |$)", text, re.MULTILINE)
        self.assertIn("unit-rows", switches)
        options: dict[str, Any] = {name.replace("-", "_"): True for name in switches}
        self.assertEqual(kstep.fit(POINTS, 2, **options).rows, 4)

    def test_notes_and_findings_are_warnings(self) -> None:
        with self.assertWarnsRegex(kstep.KstepWarning, "Skipped 1 of 5 rows") as caught:
            run = kstep.fit([*POINTS, [np.nan, 0]], 2)
        self.assertEqual(caught.filename, __file__)
        self.assertIn(str(caught.warning), run.notes)
        with self.assertWarnsRegex(kstep.KstepWarning, "no rows|empty"):
            run = kstep.fit(POINTS, init=[*MEANS, [1e3, 1e3]])
        self.assertEqual([(each.kind, each["clusters"]) for each in run.findings], [("empty", [2])])

    def test_a_notebook_shows_a_table_and_the_reason_once_the_file_has_changed(self) -> None:
        Path("data.csv").write_text("<script>&\n1\n2\n6\n")
        run = kstep.fit("data.csv", 1)
        Path("data.csv").write_text("<script>&\n1\n2\n7\n")
        page = run._repr_html_()
        self.assertIn("<th>&lt;script&gt;&amp;</th>", page)
        self.assertIn("<td>3</td><td>3</td>", page)
        self.assertIn("its data has changed since it was fitted", page)

    def test_a_folder_with_files_is_not_written_to(self) -> None:
        self.assertIn("not an empty folder", self.refusal("fit", "blobs", "--run-out", "."))

    def test_the_program_is_found_through_the_variable_and_then_the_path(self) -> None:
        with mock.patch.dict(os.environ, PATH=os.path.dirname(os.environ["KSTEP"]), KSTEP=""):
            self.assertEqual(kstep.fit(POINTS, 1).rows, 4)
            os.environ["KSTEP"] = "/absent"
            self.assertRaisesRegex(kstep.MachineError, "KSTEP names '/absent'", kstep.fit, POINTS, 1)
            os.environ.update(PATH="/absent", KSTEP="")
            self.assertRaisesRegex(kstep.MachineError, "not on PATH", kstep.fit, POINTS, 1)

    def test_an_interrupt_leaves_no_process(self) -> None:
        """The signal goes to Python alone, as in a notebook. The fit would wait for ever for its data."""
        os.mkfifo("pipe")
        code = "import kstep; kstep.fit('pipe', 2)"
        with (
            subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as python,
            open("pipe", "w"),
        ):
            (program,) = children_of(python.pid)
            python.send_signal(signal.SIGINT)
            self.assertIn(b"KeyboardInterrupt", python.communicate()[1])
            self.assertFalse(Path(f"/proc/{program}").exists())


class Check(PackageCase):
    def test_every_form_of_records_is_read(self) -> None:
        def in_place() -> Any:
            means = np.empty((2, 1))
            for each in LINE_MEANS:
                means[:] = each
                yield means

        with kstep.Trace("trace.jsonl") as trace:
            for means in LINE_MEANS:
                trace.record(means)
        forms = {
            "path": "trace.jsonl",
            "array": np.array(LINE_MEANS),
            "lists": LINE_MEANS,
            "tuples of rows": [tuple(map(tuple, means)) for means in LINE_MEANS],
            "with labels": zip(LINE_MEANS, [None, [0, 1, 1, 1, 1], [0, 0, 0, 1, 1]]),
            "dicts": [{"means": means, "mine": object()} for means in LINE_MEANS],
            "one array": in_place(),
        }
        for name, records in forms.items():
            with self.subTest(name):
                result = kstep.check(LINE, records, restarts=0)
                self.assertEqual((result.verdict, result.first_fault, result.iterations), ("agrees", None, 2))
                self.assertTrue(result)

    def test_a_wrong_step_is_a_result_and_bad_records_are_an_error(self) -> None:
        result: Any = kstep.check(LINE, [*LINE_MEANS[:2], [[5 / 3], [21]]])
        self.assertFalse(result)
        self.assertEqual((result.verdict, result.first_fault.iteration), ("differs", 2))
        self.assertRaisesRegex(kstep.InputError, "'means'", kstep.check, LINE, [{"centres": [[0]]}])
        self.assertRaises(kstep.InputError, kstep.check, LINE, [])
        self.assertRaisesRegex(kstep.InputError, "one trace", kstep.check, LINE, ".")
        self.assertRaises(kstep.InputError, kstep.check, POINTS, LINE_MEANS)

    def test_arrays_that_were_appended_without_a_copy_are_refused(self) -> None:
        last = np.array(LINE_MEANS[-1])
        for records in (
            [last, last],
            [last[:] for _ in range(3)],
            [LINE_MEANS[0], last, last, last],
            [(last, None) for _ in range(3)],
            [{"means": list(LINE_MEANS[-1])} for _ in range(3)],
        ):
            self.assertRaisesRegex(kstep.InputError, "Append a copy", kstep.check, LINE, records)
        self.assertTrue(kstep.check(LINE, [*LINE_MEANS[:2], last, last]))
        self.assertTrue(
            kstep.check(LINE, list(np.array(LINE_MEANS)))
        )  # views of one array that do not overlap
        labels = np.array([0, 0, 0, 1, 1])
        with self.assertWarnsRegex(kstep.KstepWarning, "one array of labels") as caught:
            kstep.check(LINE, [(means, labels) for means in LINE_MEANS])
        self.assertEqual(caught.filename, __file__)

    def test_records_of_another_form_are_told_the_forms(self) -> None:
        swapped = (np.ones(2) / 2, np.array([[0], [2]]), np.ones((2, 1, 1)))
        for records in ([swapped], print, None, [object()], {"means": LINE_MEANS}):
            self.assertRaisesRegex(
                kstep.InputError, "means, weights, covariances", kstep.check, LINE, records
            )

    def test_a_run_and_an_estimator_are_checked_as_they_are(self) -> None:
        for model in ("kmeans", "gmm"):
            run = kstep.fit(BLOBS, 3, model=model, trace="trace.jsonl")
            iterations = len(Path("trace.jsonl").read_text().splitlines()) - 1
            for records in (run, run.steps):
                result = kstep.check(BLOBS, records, restarts=0)
                self.assertEqual(
                    (result.verdict, result.model, result.iterations), ("agrees", model, iterations)
                )
        self.assertTrue(kstep.check(BLOBS, KMeans(3, random_state=0)))
        self.assertRaisesRegex(kstep.InputError, "as an array", kstep.check, "sample:iris", KMeans(3))

    def test_a_mixture_with_as_many_components_as_columns_is_not_ambiguous(self) -> None:
        for kind in ("diag", "tied", "spherical", "full"):
            mixture = GaussianMixture(2, covariance_type=kind, random_state=0)
            self.assertTrue(kstep.check(BLOBS, kstep.sklearn_steps(mixture, BLOBS), restarts=0), kind)

    def test_scikit_learn_is_stepped_to_where_it_would_end(self) -> None:
        kmeans = KMeans(4, init=BLOBS[:4], n_init=1, tol=0)
        mixture = GaussianMixture(4, covariance_type="tied", random_state=0)
        for estimator, field in [(kmeans, "cluster_centers_"), (mixture, "means_")]:
            records = list(kstep.sklearn_steps(estimator, BLOBS))
            self.assertFalse(hasattr(estimator, field))
            np.testing.assert_allclose(records[-1]["means"], getattr(estimator.fit(BLOBS), field))
            self.assertTrue(kstep.check(BLOBS, records))
        tuples = [(each["means"], each["weights"], each["covariances"]) for each in records]
        self.assertEqual(kstep.check(BLOBS, tuples).model, "gmm")
        for start in ("k-means++", "random"):
            steps = kstep.sklearn_steps(KMeans(7, init=start, max_iter=2, random_state=0), BLOBS)
            self.assertEqual(kstep.check(BLOBS, steps).iterations, 2)
        self.assertRaises(kstep.InputError, kstep.sklearn_steps, object(), BLOBS)


class Recorder(PackageCase):
    def test_it_needs_neither_the_program_nor_linux(self) -> None:
        code = """
import os, signal, sys, numpy, subprocess
sys.modules.update(fcntl=None, resource=None, termios=None, pty=None)
vars(os).pop("memfd_create", None)
del os.fork, os.killpg, os.mkfifo, signal.SIGKILL, signal.SIGPIPE
import kstep
with kstep.Trace("trace.jsonl") as trace:
    trace.record(numpy.array([[1.5]]), sizes=[2])
"""
        subprocess.run([sys.executable, "-c", code], env={**os.environ, "PATH": "", "KSTEP": ""}, check=True)
        self.assertEqual(Path("trace.jsonl").read_text(), '{"means":[[1.5]],"sizes":[2]}\n')
