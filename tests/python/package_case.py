"""What the tests of the Python package share."""

from __future__ import annotations

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import unittest
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import kstep

KSTEP = os.environ["KSTEP"]
needs_windows = unittest.skipIf(os.environ.get("KSTEP_HAS_WINDOWS") == "0", "this build has no windows")

# Two groups, whose means are (1, 11) and (101, 21). From its first two rows, k-means finds them at once.
POINTS = [[0, 10], [100, 20], [2, 12], [102, 22]]
MEANS = [[1, 11], [101, 21]]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def children_of(process_id: int) -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"\nPPid:\t{process_id}\n" in status.read_text(errors="replace"):
                found.append(int(status.parent.name))
        except OSError:  # it has just ended
            continue
    return found


def read_csv(path: str) -> list[list[str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


class PackageCase(unittest.TestCase):
    """Each test has a folder to work in, and must leave no temporary file."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        self.temporary = Path("temporary").resolve()
        self.temporary.mkdir()
        self.enterContext(mock.patch.object(tempfile, "tempdir", str(self.temporary)))
        self.enterContext(
            mock.patch.dict(os.environ, TMPDIR=str(self.temporary), KSTEP_PYTHON=sys.executable)
        )
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", kstep.KstepWarning)

    def tearDown(self) -> None:
        self.assertEqual([path for path in self.temporary.iterdir() if path.name.startswith("kstep")], [])

    def program(
        self, *arguments: str, status: int = 0, **settings: Any
    ) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run([KSTEP, *arguments], capture_output=True, check=False, timeout=300, **settings)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def report(self, *arguments: str, **settings: Any) -> Any:
        return json.loads(self.program(*arguments, "--json", **settings).stdout)

    def refusal(self, *arguments: str, status: int = 2) -> str:
        return (
            self.program(*arguments, status=status).stderr.decode().splitlines()[-1].removeprefix("kstep: ")
        )
