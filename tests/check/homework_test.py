"""kstep check on a folder of traces, and its report."""

import base64
import csv
import json
import os
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import numpy as np
from programs import CheckCase

# k-means on the rows 0, 2, 3, 10 and 11, worked by hand.
START = '{"means": [[0], [2]]}\n'
RIGHT = START + '{"means": [[0], [6.5]]}\n'
WRONG = RIGHT + '{"means": [[1], [9]]}\n'
MARKUP = '=<b>&"x'


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.text = ""
        self.tags: list[tuple[str, dict[str, Any]]] = []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.text += data


class Homework(CheckCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("class/rows.csv", "<i>x\n0\n2\n3\n10\n11\n")
        self.write("class/a/trace.jsonl", RIGHT)
        self.write("class/b/trace.jsonl", WRONG)
        self.write("class/b-trace.jsonl", START + '{"means": "<script>"}\n')
        self.write(f"class/{MARKUP}.jsonl", WRONG)
        self.write("class/a/kmeans.py", "")
        self.write("class/__MACOSX/a/._trace.jsonl", "\0")
        np.save(self.folder / "class/a/labels.npy", np.zeros(5, int))
        np.save(self.folder / "class/index.npy", np.array([[[0], [2]], [[0], [6.5]]]))

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def kstep(self, *words: str) -> Any:
        command = [os.environ["KSTEP"], "check", "class/rows.csv", *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_each_trace_gets_a_line_and_a_malformed_one_fails_alone(self) -> None:
        ran = self.kstep("class")
        self.assertEqual(ran.returncode, 1)
        self.assertEqual(
            [line.split()[:2] for line in ran.stdout.splitlines()],
            [
                [f"{MARKUP}.jsonl", "differs"],
                ["a/trace.jsonl", "agrees"],
                ["b/trace.jsonl", "differs"],
                ["b-trace.jsonl", "malformed"],
                ["index.npy", "agrees"],
            ],
        )
        self.assertIn("left out: 'a/kmeans.py' and 'a/labels.npy'", ran.stderr)

    def test_right_traces_pass_and_json_holds_each_report(self) -> None:
        ran = self.kstep("class/a/trace.jsonl", "class/index.npy", "--json", "--restarts", "0")
        self.assertEqual(ran.returncode, 0)
        first = json.loads(ran.stdout)["traces"][0]
        self.assertEqual(first["report"], self.check_files("class/rows.csv", first["trace"]))
        missing = json.loads(self.kstep("class/index.npy", "none.jsonl", "--json").stdout)["traces"][1]
        self.assertEqual((missing["verdict"], missing["report"]), ("malformed", None))

    def test_the_report_has_a_page_for_each_trace_in_which_text_stays_text(self) -> None:
        for _ in range(2):  # the first report is not taken for homework
            self.assertNotIn("marks", self.kstep("class", "--report", "class/marks").stdout)
        marks = self.folder / "class/marks"
        with open(marks / "verdicts.csv", encoding="utf-8", newline="") as file:
            rows = {row["trace"]: row for row in csv.DictReader(file)}
        self.assertEqual(rows["b/trace.jsonl"]["first_fault"], "2")
        self.assertIn(f"'{MARKUP}.jsonl", rows)
        links = [attributes["href"] for tag, attributes in Page(marks / "index.html").tags if tag == "a"]
        self.assertEqual(links, [row["page"] for row in rows.values()])
        self.assertEqual(len({*links, "index.html"}), 6)
        for name, row in rows.items():
            page = Page(marks / row["page"])
            self.assertIn(name.lstrip("'"), page.text)
            self.assertIn(row["summary"][1:], page.text)
            self.assertFalse({"i", "script"} & {tag for tag, _ in page.tags})
            images = [attributes["src"] for tag, attributes in page.tags if tag == "img"]
            self.assertEqual(len(images), row["verdict"] != "malformed")
            for image in images:
                self.assertEqual(base64.b64decode(image.split(",")[1])[:4], b"\x89PNG")

    def graded(self, *folders: str) -> dict[str, dict[str, str]]:
        self.assertEqual(self.kstep(*folders, "--report", "marks").returncode, 1)
        with open(self.folder / "marks/verdicts.csv", encoding="utf-8", newline="") as file:
            return {row["trace"]: row for row in csv.DictReader(file)}

    def test_a_submission_without_a_trace_gets_a_row_that_says_why(self) -> None:
        self.write("in/notepad/em.jsonl.txt", RIGHT)
        self.write("in/notepad/settings.json", '{"model": "kmeans"}')
        self.write("in/notepad/env/pyvenv.cfg", "")
        self.write("in/notepad/env/share/example.jsonl", WRONG)
        self.write("in/environment/pyvenv.cfg", "")
        self.write("in/own-environment/pyvenv.cfg", "")
        self.write("in/own-environment/em.json", RIGHT)
        self.write("in/own-environment/lib/site-packages/example.jsonl", WRONG)
        self.write("in/code/em.py", "")
        self.write("in/empty/.DS_Store", "")
        self.write("in/packed.zip", "")
        self.write("in/array/notes.txt", "")
        for name in ("in/array/trace.npy", "in/loose.npy"):
            np.save(self.folder / name, np.zeros((2, 1)))
        reasons = {
            "array/": "three dimensions",
            "code/": "'em.py'",
            "empty/": "no other work",
            "loose.npy": "three dimensions",
            "packed.zip": "Unpack it",
        }
        rows = self.graded("in")
        self.assertEqual(
            {name: row["verdict"] for name, row in rows.items()},
            {
                **dict.fromkeys(reasons, "missing"),
                "notepad/em.jsonl.txt": "agrees",
                "own-environment/em.json": "agrees",
            },
        )
        for name, reason in reasons.items():
            for page in (rows[name]["page"], "index.html"):
                self.assertIn(reason, Page(self.folder / "marks" / page).text)
        rows = self.graded("in/code", "in/packed.zip")
        self.assertEqual([row["verdict"] for row in rows.values()], ["missing"] * 2)

    def test_the_model_and_the_notes_are_shown_and_names_are_utf8(self) -> None:
        self.write(os.fsdecode("in/é/".encode() + b"\xe9.jsonl"), START)
        self.write("in/cut.jsonl", WRONG[:-8])
        rows = self.graded("in")
        self.assertIn("'in/é/é.jsonl'", rows["é/é.jsonl"]["summary"])
        self.assertEqual((rows["cut.jsonl"]["model"], rows["cut.jsonl"]["k"]), ("kmeans", "2"))
        self.assertIn("cut short", rows["cut.jsonl"]["notes"])
        self.assertRegex(Page(self.folder / "marks/index.html").text, "kmeans2.*cut short")
        self.assertRegex(self.kstep("in").stdout, "cut.jsonl +agrees +kmeans k=2 ")

    def test_the_report_replaces_no_input(self) -> None:
        self.write("marks/verdicts.csv", RIGHT)
        ran = self.kstep("marks/verdicts.csv", "--report", "marks")
        self.assertEqual(ran.returncode, 2)
        self.assertEqual((self.folder / "marks/verdicts.csv").read_text(), RIGHT)
