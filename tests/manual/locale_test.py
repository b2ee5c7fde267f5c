"""Results are the same, byte for byte, under German locales and with paths that are not ASCII."""

from __future__ import annotations

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from user import HAS_WINDOWS, KSTEP, User

# Each locale, and a name in its encoding for the user's home, working folder and files.
NAMES = {
    "C": "plain name",
    "de_DE.UTF-8": os.fsdecode("Größe 数据 é".encode()),
    "de_DE.ISO-8859-1": os.fsdecode("Größe é".encode("latin-1")),
}
MIXTURE = ["-k", "3", "--model", "gmm", "--reg", "0.015", "--stop", "likelihood:0.005"]

# In scripts and arguments, @ stands for the name.
EDIT = """
set --reg 0.025
step 2
move 0 1.25 -2.5
goto end
shape 1 1.5 0.25 0.75
step 3
zoom 1.5 0.5 2.25
wait 0.01
export labels "@ labels.csv"
export model "@ model.json"
export model "@ model.txt"
export scaled "@ scaled.csv"
render "@ edited.svg"
save "@.kstep"
quit
"""
REOPEN = """
export model "@ reopened.json"
render "@ reopened.svg"
quit
"""

Results = dict[str, bytes]


class Native(User):
    """Works in one locale, and keeps what the programs print."""

    def __init__(self, scratch: Path, locales: Path, locale: str) -> None:
        self.name = NAMES[locale]
        home = scratch / self.name
        super().__init__(home, home / self.name, LC_ALL=locale, LOCPATH=str(locales))
        self.printed: Results = {}
        # Over a thousand rows, and values as large, so that a separator of thousands would show.
        random = np.random.default_rng(0)
        points = random.normal(size=(1200, 2)) + 4.5 * random.integers(2, size=(1200, 2))
        data = self.folder / f"{self.name}.csv"
        np.savetxt(data, points * [1, 1000.5], "%.4f", ",", header="Höhe,宽", comments="", encoding="utf-8")

    def kstep(self, *arguments: str, script: str = "", window: bool = False) -> None:
        if script:
            path = self.folder.parent / f"{self.name}.txt"
            path.write_bytes(os.fsencode(script.replace("@", self.name)))
        named = [argument.replace("@", self.name) for argument in arguments]
        done = self.run(KSTEP, *named, *(["--script", str(path)] if script else []), window=window)
        assert done.returncode == 0, f"{named} ended with status {done.returncode}: {done.stderr}"
        self.printed[" ".join(arguments)] = done.stdout.encode("utf-8", "surrogateescape")

    def results(self) -> Results:
        """All that was printed or written, with @ for the name. Workspaces are compared by reopening them."""
        files = {path.name: path.read_bytes() for path in self.folder.iterdir() if path.suffix != ".kstep"}
        return {
            key.replace(self.name, "@"): content.replace(os.fsencode(self.name), b"@")
            for key, content in (self.printed | files).items()
        }


class Locales(unittest.TestCase):
    locales: Path

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.locales = Path(scratch.name)
        for locale in NAMES.keys() - {"C"}:
            language, encoding = locale.split(".")
            subprocess.run(["localedef", "-i", language, "-f", encoding, cls.locales / locale], check=True)

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.users = {locale: Native(Path(scratch.name), self.locales, locale) for locale in NAMES}

    def assert_all_alike(self) -> None:
        expected = self.users["C"].results()
        for locale in NAMES.keys() - {"C"}:
            results = self.users[locale].results()
            self.assertEqual(sorted(results), sorted(expected), locale)
            for key, content in results.items():
                with self.subTest(key, locale=locale):
                    for line, expected_line in zip(content.split(b"\n"), expected[key].split(b"\n")):
                        self.assertEqual(line, expected_line)
                    self.assertEqual(len(content), len(expected[key]))

    def test_the_german_locales_take_effect(self) -> None:
        for locale, user in self.users.items():
            expected = [".", "ANSI_X3.4-1968"] if locale == "C" else [",", locale.partition(".")[2]]
            self.assertEqual(user.run("locale", "decimal_point", "charmap").stdout.split(), expected)

    def test_the_command_line_gives_the_same_results(self) -> None:
        for user in self.users.values():
            data = ["@.csv", "--scale", "standard"]
            outputs = ["--labels", "@ labels.csv", "--model-out", "@.txt", "--trace", "@.jsonl"]
            user.kstep("fit", *data, *MIXTURE, *outputs, "--save", "@.kstep", "--json")
            user.kstep("fit", "@.csv", "--init", "@.txt", "--max-iter", "2")
            for form in ([], ["--json"]):
                user.kstep("check", *data, "@.jsonl", "--restarts", "2", *form)
                user.kstep("sweep", *data, "-k", "2..4", *form)
                user.kstep("info", *data, *form)
            user.kstep("render", "@.kstep", "-o", "@.svg")
        self.assert_all_alike()

    def test_a_workspace_finds_data_that_is_too_large_to_lie_within_it(self) -> None:
        user = self.users["de_DE.UTF-8"]
        np.save(user.folder / f"{user.name}.npy", np.random.default_rng(0).normal(size=(100_001, 2)))
        user.kstep("fit", "@.npy", "-k", "2", "--max-iter", "1", "--save", "@.kstep")
        user.kstep("render", "@.kstep", "--size", "320x180", "-o", "@.svg")

    @unittest.skipUnless(HAS_WINDOWS, "this build has no windows")
    def test_the_workbench_gives_the_same_results(self) -> None:
        self.edit_save_and_reopen()

    @unittest.skipUnless(HAS_WINDOWS, "this build has no windows")
    def test_the_presenter_gives_the_same_results(self) -> None:
        self.edit_save_and_reopen("present", "--size", "800x600")

    def edit_save_and_reopen(self, *program: str) -> None:
        for user in self.users.values():
            user.kstep(*program, "@.csv", "--scale", "standard", *MIXTURE, script=EDIT, window=True)
            user.kstep(*program, "@.kstep", script=REOPEN, window=True)
            results = user.results()
            self.assertEqual(results["@ reopened.json"], results["@ model.json"])
        self.assert_all_alike()


if __name__ == "__main__":
    unittest.main()
