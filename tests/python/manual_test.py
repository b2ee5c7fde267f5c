"""Runs the examples of docs/python.md in their order, as a reader would, and looks at what they give."""

from __future__ import annotations

import contextlib
import functools
import io
import os
import re
from pathlib import Path
from typing import Any
from unittest import mock

import kstep
import numpy as np
from package_case import PackageCase, children_of, needs_windows, wait_until

PAGE = Path(__file__).resolve().parents[2] / "docs/python.md"
EXAMPLES = re.findall(r"^```python\n(.*?)^```$", PAGE.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def opens_window(example: str) -> bool:
    return "kstep.show(" in example or "kstep.watch(" in example


def run_examples(examples: list[str]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    with contextlib.redirect_stdout(io.StringIO()):
        for example in examples:
            exec(example, names)  # noqa: S102
    return names


class Manual(PackageCase):
    """The examples' data is three groups of 300 rows, which lie nine standard deviations apart."""

    def test_the_examples_that_need_no_window(self) -> None:
        names = run_examples([example for example in EXAMPLES if not opens_window(example)])
        np.testing.assert_allclose(names["run"].weights, [1 / 3] * 3, 1e-4)
        self.assertEqual(names["two_sites"].adjusted_rand_index, 1)
        clusters = names["frame"]["cluster"]
        self.assertEqual(names["new_labels"].tolist(), [clusters[300], clusters[0]])
        self.assertEqual(set(clusters[600:]), {-1})
        self.assertEqual(names["result"].first_fault.cause, "wrong-distance")
        self.assertEqual(kstep.check(names["X"], "trace.jsonl").first_fault, names["result"].first_fault)
        self.assertIn(f"# {names['message'].partition(':')[0]}", EXAMPLES[-1])

    @needs_windows
    def test_all_the_examples(self) -> None:
        Path("user.txt").write_text("run\ngoto end\nexport run watched\nquit\n")  # in place of the keys
        with mock.patch.object(kstep, "watch", functools.partial(kstep.watch, script="user.txt")):
            names = run_examples(EXAMPLES)
        wait_until(lambda: not children_of(os.getpid()))
        np.testing.assert_allclose(kstep.Run(Path("watched")).means, names["means"], 1e-6)
        self.assertEqual(names["seen"].sizes.tolist(), [300] * 3)
        self.assertEqual(list(names["selected_rows"].index), list(range(300, 600)))
