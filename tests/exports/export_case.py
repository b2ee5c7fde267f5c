"""What the tests of exports share."""

from __future__ import annotations

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

KSTEP = os.environ["KSTEP"]


class ExportCase(unittest.TestCase):
    """The tests of a class work in one folder."""

    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    @classmethod
    def call(cls, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(words, cwd=cls.folder, capture_output=True, text=True, check=False, timeout=300)

    @classmethod
    def output_of(cls, *words: str) -> str:
        done = cls.call(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @classmethod
    def render(cls, name: str, *arguments: str) -> Path:
        cls.output_of(KSTEP, "render", *arguments, "-o", name)
        return cls.folder / name
