"""Does what the manual says to do, and follows its links."""

from __future__ import annotations

import ast
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
import unittest
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from pages import MAN_PAGE, PAGES, ROOT, anchors, examples, prose, relative_links
from user import HAS_WINDOWS, KSTEP, User

# Commands that build, install, test or benchmark.
NOT_RUN = re.compile(
    r"(cmake|ctest|nvcc|micromamba|sudo apt|\./run test|kstep bench|pip install)\b|build/"
    r"|python3 (tests/bench/|(-I )?-m venv)|\S*/pip install"
)
WINDOWLESS = {"fit", "render", "sweep", "check", "info", "bench", "doctor"}
WRITING_OPTIONS = {
    "-o",
    "--labels",
    "--image-out",
    "--model-out",
    "--scaled-out",
    "--trace",
    "--save",
    "--fixture",
    "--report",
}
# A whole run takes half a minute to draw in software, so a clip without --steps is cut to its beginning.
SHORT_CLIP = ["--steps", "0..1", "--size", "320x180"]

C_PROGRAM = """{includes}
int main(void) {{
  const size_t n = 5, k = 2, d = 1;
  const float means[] = {{1, 12}};
  {statements}
}}
"""


def write_blobs(path: Path, seed: int) -> Any:
    """As in example_cuda.cu, with fewer rows but the same 211 beyond the last block of 256."""
    random = np.random.default_rng(seed)
    blob = random.integers(8, size=4 * 256 + 211)
    points = 10.0 * np.column_stack([blob % 4, blob // 4]) + random.normal(size=(len(blob), 2))
    np.savetxt(path, points, delimiter=",", header="x,y", comments="")
    return points


def run_kmeans_example(folder: Path, drop_tail: bool) -> None:
    """Stands in for example_cuda.cu, which needs a GPU. Like it, this ends in a poor optimum."""
    points = write_blobs(folder / "points.csv", seed=0)
    means = points[points[:, 0] < 5][:8]
    used = points[: len(points) // 256 * 256] if drop_tail else points
    with (folder / "trace.jsonl").open("w") as trace:
        for _ in range(101):
            print(json.dumps({"means": means.tolist()}), file=trace)
            labels = ((used[:, None] - means) ** 2).sum(2).argmin(1)
            for cluster in np.unique(labels):
                means[cluster] = used[labels == cluster].mean(0)


class Examples(unittest.TestCase):
    """Each example runs in a fresh copy of the files that the manual supposes its reader to have."""

    user: User

    def test_every_example_works(self) -> None:
        runners = {
            "sh": self.run_shell,
            "console": self.run_transcript,
            "script": self.run_script,
            "lesson": self.run_lesson,
            "jsonl": self.run_trace,
            "c": self.run_c,
            "python": self.run_python,
            "diagram": self.check_diagram,
        }
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            self.user = User(scratch / "home", scratch / "inputs")
            self.write_inputs()
            for number, example in enumerate(examples()):
                if example.kind == "python" and example.place.startswith("docs/python.md"):
                    continue  # tests/python runs these, in an environment that has the wheel
                with self.subTest(example.place):
                    self.assertIn(example.kind, list(runners), "a block of an unknown kind")
                    folder = shutil.copytree(scratch / "inputs", scratch / str(number))
                    self.user = User(scratch / "home", folder)
                    runners[example.kind](example.text)

    def write_inputs(self) -> None:
        folder = self.user.folder
        run_kmeans_example(folder, drop_tail=False)
        shutil.copy(folder / "points.csv", folder / "data.csv")
        (folder / "handed-in").mkdir()
        shutil.copy(folder / "trace.jsonl", folder / "handed-in")
        shutil.copytree(ROOT / "assets/trace", folder / "assets/trace")
        # When kstep starts the manual's ./kmeans, any program that records a start will do.
        (folder / "kmeans").write_text(f'#!/bin/sh\nexec "{sys.executable}" assets/trace/traced.py\n')
        (folder / "kmeans").chmod(0o755)
        (folder / "assets/trace/traced.py").write_text(
            "from kstep_trace import Trace\nTrace('trace.jsonl').record([[0, 0], [9, 9]])\n"
        )
        write_blobs(folder / "old.csv", seed=1)
        write_blobs(folder / "new.csv", seed=2)
        shutil.copy(ROOT / "assets/lessons/kmeans.lesson", folder / "my.lesson")
        self.succeed(KSTEP, "fit", "data.csv", "-k", "3", "--save", "talk.kstep")

    # ---- The kinds of block.

    def run_shell(self, text: str) -> None:
        for line in text.splitlines():
            with self.subTest(line):
                self.run_line(line)

    def run_transcript(self, text: str) -> None:
        """Of what a command prints, the first line must be as shown. A cause implies a fault."""
        self.assertTrue(text.startswith("$ "))
        for entry in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            line, _, shown = entry.partition("\n")
            printed = self.run_line(line, status=1 if "\nCause: " in shown else 0)
            self.assertEqual(printed.splitlines()[:1], shown.splitlines()[:1])

    def run_script(self, text: str) -> None:
        """Its first line is a comment with the command that runs it."""
        command = text.splitlines()[0].removeprefix("# ")
        (self.user.folder / dict(pairwise(shlex.split(command)))["--script"]).write_text(text, "utf-8")
        self.run_line(command)
        for words in map(shlex.split, text.splitlines()):
            if words and words[0] in ("screenshot", "save", "export"):
                self.assert_written(words[-1])

    def run_lesson(self, text: str) -> None:
        (self.user.folder / "my.lesson").write_text(text, "utf-8")
        self.run_line("kstep render my.lesson --page end -o page.svg")

    def run_trace(self, text: str) -> None:
        # From the means 0 and 2 these rows cost 0 + 0 + 1 + 64 + 81 = 146, and the last four average 6.5.
        (self.user.folder / "five.csv").write_text("x\n0\n2\n3\n10\n11\n")
        (self.user.folder / "trace.jsonl").write_text(text, "utf-8")
        self.run_line("kstep check five.csv trace.jsonl")

    def run_c(self, text: str) -> None:
        includes = [line for line in text.splitlines() if line.startswith("#")]
        statements = [line for line in text.splitlines() if line not in includes]
        folder = self.user.folder
        source = C_PROGRAM.format(includes="\n".join(includes), statements="\n".join(statements))
        (folder / "main.c").write_text(source, "utf-8")
        (folder / "five.csv").write_text("x\n0\n2\n11\n12\n13\n")  # of which 1 and 12 are the means
        (folder / "trace.jsonl").unlink()
        self.succeed(os.environ.get("CC", "cc"), "-std=c99", f"-I{ROOT}/assets/trace", "main.c", "-o", "main")
        self.succeed("./main")
        self.run_line("kstep check five.csv trace.jsonl")

    def run_python(self, text: str) -> None:
        self.assertIn("timeit", text, "only a benchmark may go without being run")
        ast.parse(text)

    def check_diagram(self, text: str) -> None:
        self.assertLessEqual(max(map(len, text.splitlines())), 110, "it is too wide to be read whole")

    # ---- Commands.

    def run_line(self, line: str, status: int = 0) -> str:
        """Returns what the last command printed."""
        printed = ""
        for command in line.split(" && "):
            if NOT_RUN.match(command):
                continue
            words = shlex.split(command, comments=True)
            program, *arguments = [sys.executable if word == "python3" else word for word in words]
            if program == sys.executable:
                self.succeed(program, *arguments)
                continue
            if program == "./kmeans":
                self.assertIn(arguments, ([], ["--drop-tail"]))
                run_kmeans_example(self.user.folder, drop_tail=bool(arguments))
                continue
            self.assertIn(program, ("kstep", "./run"), "a command of an unknown kind")
            if arguments and arguments[0] in WINDOWLESS:
                printed = self.run_kstep(arguments, status)
            elif HAS_WINDOWS:
                self.open_window(arguments)
        return printed

    def run_kstep(self, arguments: list[str], status: int) -> str:
        outputs = [value for option, value in pairwise(arguments) if option in WRITING_OPTIONS]
        for name in outputs:
            (self.user.folder / name).unlink(missing_ok=True)
        is_clip = any(name.endswith((".gif", ".mp4")) for name in outputs)
        cut = SHORT_CLIP if is_clip and "--steps" not in arguments else []
        done = self.user.run(KSTEP, *arguments, *cut)
        self.assertEqual(done.returncode, status, done.stderr or done.stdout)
        for name in outputs:
            self.assert_written(name)
        if "--json" in arguments:
            json.loads(done.stdout)
        return done.stdout

    def open_window(self, arguments: list[str]) -> None:
        (self.user.folder / "glance.txt").write_text("stats\nquit\n")
        end = arguments.index("--") if "--" in arguments else len(arguments)
        done = self.user.run(KSTEP, *arguments[:end], "--script", "glance.txt", *arguments[end:], window=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("frames", json.loads(done.stdout))
        self.assertFalse((self.user.folder / "kstep.png").exists(), "it drew to a file instead")

    def succeed(self, *command: str) -> None:
        done = self.user.run(*command)
        self.assertEqual(done.returncode, 0, done.stderr)

    def assert_written(self, name: str) -> None:
        path = self.user.folder / name
        self.assertTrue(path.exists(), f"{name} was not written")
        self.assertTrue(any(path.iterdir()) if path.is_dir() else path.stat().st_size, f"{name} is empty")


class References(unittest.TestCase):
    def test_every_subcommand_and_option_is_in_the_manual(self) -> None:
        manual = "\n".join(page.read_text("utf-8") for page in PAGES)
        mentioned = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", manual))
        with tempfile.TemporaryDirectory() as name:
            user = User(Path(name), Path(name))
            overview = user.run(KSTEP, "--help").stdout
            subcommands = re.findall(r"^  (\w+)", overview.lower().partition("subcommands:")[2], re.MULTILINE)
            helps = [overview] + [user.run(KSTEP, subcommand, "--help").stdout for subcommand in subcommands]
        self.assertEqual(set(subcommands), WINDOWLESS | {"present", "watch"})
        for subcommand in subcommands:
            self.assertIn(f"`kstep {subcommand}", prose(ROOT / "docs/command-line.md"))
            self.assertIn(f".B {subcommand}\n", MAN_PAGE.read_text("utf-8"))
        listed = re.findall(r"^ {2,10}((?:-\w, *)?-[\w-]+)", "\n".join(helps), re.MULTILINE)
        options = {names.replace(" ", "") for names in listed}  # later versions of CLI11 align them
        self.assertIn("-o,--output", options)
        self.assertEqual([names for names in options if mentioned.isdisjoint(names.split(","))], [])

    def test_every_link_leads_somewhere(self) -> None:
        for page in PAGES:
            for link in relative_links(page):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_every_fence_is_closed(self) -> None:
        for page in PAGES:
            self.assertIsNone(re.search("```|~~~", prose(page)), page.name)


if __name__ == "__main__":
    unittest.main()
