"""Holds today's program to what each release saved and printed.

A folder of tests/fixtures has a release's files, and in recorded.json the commands to run on them, each with
the JSON that the release gave. Every recorded field must still be there with the same value. New fields and
the wording of messages are free. To record the commands that have no answer yet, with the release's program:

    KSTEP=RELEASED_PROGRAM python3 tests/releases/releases_test.py --record tests/fixtures/VERSION
"""

from __future__ import annotations

import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
PROSE = {"message", "remedy", "summary", "notes", "read_as", "conventions", "worst", "outcome"}
# EM in float32 rounds differently with each instruction set.
TOLERANCE = 1e-4


def answer_to(case: dict[str, Any], release: Path) -> Any:
    """What the case's command prints or, if the case has a script, the model that the script ends on."""
    with tempfile.TemporaryDirectory() as name:
        folder = shutil.copytree(release, Path(name) / "files")
        words = shlex.split(case["command"])
        if "script" in case:
            lines = (folder / case["script_file"]).read_text("utf-8") if "script_file" in case else ""
            lines += "\n".join([*case["script"], "export model answer.json"])
            (folder / "case.script").write_text(lines, "utf-8")
            words += ["--script", "case.script", "--size", "320x240", "-o", "case.png"]
        done = subprocess.run(
            [os.environ["KSTEP"], *words], cwd=folder, capture_output=True, text=True, check=False
        )
        if done.returncode != case.get("status", 0):
            raise AssertionError(f"status {done.returncode}: {done.stderr}")
        return json.loads((folder / "answer.json").read_text("utf-8") if "script" in case else done.stdout)


def differences(now: Any, then: Any, path: str = "") -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then.keys() - PROSE:
            yield from differences(now.get(key, "absent"), then[key], f"{path}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        for index, pair in enumerate(zip(now, then)):
            yield from differences(pair[0], pair[1], f"{path}.{index}")
    elif isinstance(then, float) and isinstance(now, (int, float)):
        if not math.isclose(now, then, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield f"{path} is {now} and was {then}"
    elif now != then:
        yield f"{path} is {now} and was {then}"


class Releases(unittest.TestCase):
    def test_every_release_is_still_honoured(self) -> None:
        records = sorted(FIXTURES.glob("*/recorded.json"))
        self.assertTrue(records)
        for record in records:
            for case in json.loads(record.read_text("utf-8")):
                with self.subTest(
                    release=record.parent.name, command=case["command"], script=case.get("script")
                ):
                    self.assertEqual(list(differences(answer_to(case, record.parent), case["answer"])), [])


def record_answers(release: Path) -> None:
    record = release / "recorded.json"
    cases = json.loads(record.read_text("utf-8"))
    for case in cases:
        if "answer" not in case:
            case["answer"] = answer_to(case, release)
    record.write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n", "utf-8")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--record"]:
        record_answers(Path(sys.argv[2]))
    else:
        unittest.main()
