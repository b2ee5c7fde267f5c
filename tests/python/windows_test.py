"""`show` and `watch`, with the real workbench."""

from __future__ import annotations

import base64
import json
import os
import re
import signal
import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any
from unittest import mock

import kstep
import numpy as np
import pandas as pd
from package_case import MEANS, POINTS, PackageCase, children_of, needs_windows, read_csv, wait_until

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
        packed = re.findall(r'id="recording"[^>]*>([^<]*)', run.to_html())[0]
        frames = json.loads(zlib.decompress(base64.b64decode(packed)))["frames"]
        self.assertEqual(len(frames), len(run.steps))
        self.assertEqual(sum(frame["caption"][0].startswith("Edit") for frame in frames), 1)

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


@needs_windows
class Watch(PackageCase):
    def tearDown(self) -> None:
        wait_until(lambda: not children_of(os.getpid()))
        super().tearDown()

    def test_a_record_waits_for_the_window_and_none_waits_once_that_is_closed(self) -> None:
        Path("user.txt").write_text("export run before\nstep 2\nexport run after\nquit\n")
        with kstep.watch(FRAME, trace="trace.jsonl", script="user.txt", **SMALL) as trace:
            trace.record(POINTS[:2])
            self.assertTrue(Path("before/result.json").exists())
            self.assertFalse(Path("after").exists())
            for _ in range(5):
                trace.record(MEANS)
        self.assertEqual(kstep.Run(Path("after")).means.tolist(), MEANS)
        self.assertEqual(kstep.check(FRAME, "trace.jsonl").iterations, 5)

    def test_a_record_that_the_window_refuses_is_an_error(self) -> None:
        Path("user.txt").write_text("step\nquit\n")
        with kstep.watch(FRAME, script="user.txt", **SMALL) as trace:
            trace.record(POINTS[:2])
            self.assertRaisesRegex(kstep.InputError, "the start has 2 clusters", trace.record, POINTS[:3])

    def test_what_keeps_the_window_from_watching_is_an_error(self) -> None:
        self.assertRaisesRegex(kstep.InputError, "no column 'z'", kstep.watch, FRAME, columns="z", **SMALL)
        self.assertRaisesRegex(kstep.InputError, "--scale", kstep.watch, FRAME, scale="large")
        with mock.patch.dict(os.environ, DISPLAY="", WAYLAND_DISPLAY="", QT_QPA_PLATFORM=""):
            self.assertRaisesRegex(kstep.MachineError, "no display", kstep.watch, FRAME)

    def test_one_interrupt_ends_a_program_that_is_held_and_leaves_the_window(self) -> None:
        Path("user.txt").write_text("export run held\n")
        code = "import kstep\nwith kstep.watch([[0], [1]], script='user.txt') as trace: trace.record([[0]])"
        with subprocess.Popen(
            [sys.executable, "-c", code], stderr=subprocess.PIPE, start_new_session=True
        ) as python:
            wait_until(Path("held/result.json").exists)
            (window,) = children_of(python.pid)
            try:
                os.killpg(python.pid, signal.SIGINT)
                self.assertIn(b"KeyboardInterrupt", python.communicate(timeout=120)[1])
                self.assertNotIn("zombie", Path(f"/proc/{window}/status").read_text())
            finally:
                os.kill(window, signal.SIGKILL)
