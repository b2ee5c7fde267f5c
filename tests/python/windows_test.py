"""`show` and `watch`, with the real workbench."""

from __future__ import annotations

import os
import signal
from pathlib import Path
from typing import Any
from unittest import mock

import kstep
import numpy as np
import pandas as pd
from package_case import MEANS, POINTS, PackageCase, children_of, needs_windows, read_csv

FRAME = pd.DataFrame([*POINTS, [np.nan, 0]], columns=["x", "y"]).assign(kind=list("ababb"))
SMALL: dict[str, Any] = {"size": "640x480"}  # which is drawn sooner in software


@needs_windows
class Show(PackageCase):
    def tearDown(self) -> None:
        self.assertEqual(children_of(os.getpid()), [])
        super().tearDown()

    def test_the_result_follows_the_window(self) -> None:
        with kstep.show(FRAME, 2, init="first", truth="kind", **SMALL) as view:
            start = view.result()
            self.assertEqual(start.means.tolist(), POINTS[:2])
            self.assertEqual(start.labels.tolist(), [0, 1, 0, 1, -1])
            self.assertEqual((start.stop_reason, start.selection.size), ("paused", 0))

            view.execute("goto end\nselection where kind=b\nname 1 'far, far'\nsave a.kstep")
            end = view.result()
            self.assertEqual(end.means.tolist(), MEANS)
            self.assertEqual(end.selection.tolist(), [1, 3, 4])
            self.assertEqual((end.converged, end.adjusted_rand_index), (True, 1))
            self.assertEqual(end.cluster_names, ["", "far, far"])

            self.assertRaisesRegex(kstep.InputError, "no column 'z'", view.execute, "axes x z")
            self.assertRaisesRegex(kstep.InputError, "dance", view.execute, "dance")
            view.execute("set --missing 102\ngoto end")  # which reads the frame again
        self.assertTrue(view.closed)
        self.assertEqual(view.result().labels.tolist(), [0, 1, 0, -1, -1])
        self.assertRaisesRegex(kstep.InputError, "closed", view.execute, "step")

        Path("export.txt").write_text("export table table.csv\n")
        self.program("render", "a.kstep", "--script=export.txt", "-o", "a.svg")
        self.assertEqual(read_csv("table.csv")[2], ["100", "20", "b", "1", "far, far"])

    def test_the_last_state_outlives_the_window(self) -> None:
        Path("user.txt").write_text("goto end\ndelete 0\nselection rows 2\nquit\n")
        run = kstep.show(POINTS, init=np.array(POINTS[:2]), script="user.txt", **SMALL).wait()
        self.assertEqual((run.labels.tolist(), run.selection.tolist()), ([1, 1, 1, 1], [2]))
        self.assertEqual((run.steps[0].ids, run.steps[-1].ids), ([0, 1], [1]))

    def test_data_that_cannot_be_opened_is_an_error_of_the_result(self) -> None:
        with kstep.show(FRAME, columns=["z"], **SMALL) as view:
            self.assertRaisesRegex(kstep.InputError, "no column 'z'", view.result)
        self.assertRaisesRegex(kstep.InputError, "no column 'z'", view.result)

    def test_a_window_that_cannot_open_is_an_error_at_once(self) -> None:
        self.assertRaisesRegex(kstep.InputError, "--model", kstep.show, FRAME, model="tree")
        with mock.patch.dict(os.environ, DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM=""):
            self.assertRaisesRegex(kstep.MachineError, "no display", kstep.show, FRAME)
        self.assertFalse(Path("kstep.png").exists())

    def test_a_window_that_is_killed_is_reported(self) -> None:
        with kstep.show(FRAME, **SMALL) as view:
            (window,) = children_of(os.getpid())
            os.kill(window, signal.SIGKILL)
            self.assertRaisesRegex(kstep.MachineError, "Killed", view.result)
