"""The kstep program opens Parquet, Feather and workbooks."""

from __future__ import annotations

import datetime
import gzip
import json
import os
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import kstep
import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import xlsxwriter
from inputs_test import CELLS, SPELLED
from package_case import KSTEP, MEANS, POINTS, PackageCase, read_csv, wait_until

TABLE: list[Sequence[Any]] = [["x", "y"], *POINTS]


def write_workbook(path: str, sheets: Mapping[str, Sequence[Sequence[Any]]]) -> None:
    """A tuple is a formula and its value. A sheet whose name starts with a dot is hidden."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        shaded = workbook.add_format({"bg_color": "yellow"})
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    if isinstance(cell, tuple):
                        sheet.write_formula(r, c, cell[0], None, cell[1])
                    else:
                        sheet.write(r, c, cell)
            sheet.write_blank(len(rows) + 50, 9, None, shaded)  # as people leave them
            if name.startswith("."):
                sheet.hide()
            else:
                sheet.activate()


class ArrowFiles(PackageCase):
    def test_every_cell_is_read_whatever_the_name_or_the_route(self) -> None:
        table = pa.table(CELLS)
        pyarrow.parquet.write_table(table, "parquet.dat", row_group_size=3)
        pyarrow.feather.write_feather(table, "feather.dat")
        with pa.ipc.new_stream("stream.dat", table.schema) as stream:
            stream.write(table)
        packed = gzip.compress(Path("parquet.dat").read_bytes())
        for name in ("parquet.dat", "feather.dat", "stream.dat", "-"):
            with self.subTest(name):
                options = ("-k2", "--init=first", "--exclude=id", "--table-out=table.csv")
                self.assertEqual(self.report("fit", name, *options, input=packed)["means"], MEANS)
                self.assertEqual(read_csv("table.csv"), SPELLED)

    def test_workspaces_reopen_with_their_text(self) -> None:
        """A small table goes into the workspace, and a large one is read again from its file."""
        Path("export.txt").write_text("export table again.csv\n")
        for rows in (10, 200_000):
            cells = {"x": np.arange(rows) % 7, "y": np.arange(rows) % 5, "name": np.arange(rows).astype(str)}
            pyarrow.parquet.write_table(pa.table(cells), "a.parquet")
            self.program("fit", "a.parquet", "-k2", "--save=a.kstep", "--table-out=first.csv")
            self.program("render", "a.kstep", "--script=export.txt", "-o", "a.svg")
            self.assertEqual(read_csv("again.csv")[-1][2], str(rows - 1))
            self.assertTrue(read_csv("again.csv") == read_csv("first.csv"))

    def test_a_start_is_read_from_the_first_rows(self) -> None:
        pyarrow.parquet.write_table(pa.table({"y": [10, 20], "x": [0, 100]}), "start.parquet")
        run = kstep.fit(dict(zip("xy", np.array(POINTS).T)), init="start.parquet")
        self.assertEqual(run.initial_means.tolist(), POINTS[:2])

    def test_a_partitioned_folder_is_refused_with_a_remedy(self) -> None:
        pyarrow.parquet.write_to_dataset(pa.table({"x": [1, 2], "year": [3, 4]}), "parts", ["year"])
        self.assertIn("pandas.read_parquet", self.refusal("info", "parts"))

    def test_damaged_and_empty_files_are_refused(self) -> None:
        pyarrow.parquet.write_table(pa.table(CELLS), "Parquet")
        pyarrow.feather.write_feather(pa.table(CELLS), "Feather")
        write_workbook("zip", {"a": TABLE})
        for name in ("Parquet", "Feather", "zip"):
            Path("cut").write_bytes(Path(name).read_bytes()[:-40])
            self.assertRegex(self.refusal("info", "cut"), f"(?=.*{name}).*cannot be read")
        pyarrow.parquet.write_table(pa.table(CELLS).slice(0, 0), "empty")
        self.assertIn("no rows", self.refusal("info", "empty"))


class Workbooks(PackageCase):
    def test_the_table_is_found_among_titles_and_totals(self) -> None:
        rows: list[Sequence[Any]] = [
            [],
            [None, "Survey of 2024"],
            [],
            [None, "name", "x\n(cm)", "y", "day", "note"],
            [None, 'a, "b"', 0, "10", datetime.date(2024, 5, 1), 7],
            [None, "c", ("=50*2", 100), " 20 ", datetime.datetime(2024, 5, 2, 8, 30), "late"],
            [],
            [None, "007", 2, 12, None, True],
            [None, "ü", 102.0, 22, None, "lost"],
            [None, "e", ("=1/0", "#DIV/0!"), 5],
            [None, "Total", ("=SUM(C5:C9)", 204), 69],
        ]
        write_workbook("a.xlsx", {"Data": rows})
        result = self.report("fit", "a.xlsx", "-k2", "--init=first", "--table-out=table.csv")
        self.assertEqual(result["means"], MEANS)
        self.assertEqual(
            read_csv("table.csv"),
            [
                ["name", "x (cm)", "y", "day", "note", "cluster"],
                ['a, "b"', "0", "10", "2024-05-01", "7", "0"],
                ["c", "100", "20", "2024-05-02T08:30:00", "late", "1"],
                ["007", "2", "12", "", "True", "0"],
                ["ü", "102", "22", "", "lost", "1"],
                ["e", "", "5", "", "", ""],
            ],
        )

    def test_a_sheet_is_chosen_by_name_or_by_what_it_holds(self) -> None:
        other: list[Sequence[Any]] = [["z"], [1], [2], [6]]
        write_workbook(
            "a.xlsx", {"Empty": [], "Cover": [["Year", 2024]], ".old": other, "Data": TABLE, "-Z": other}
        )
        info = self.report("info", "a.xlsx")
        self.assertEqual(info["columns"], ["x", "y"])
        self.assertIn("'Empty', 'Cover', 'Data', '-Z', '.old'", info["notes"][0])
        self.assertEqual(kstep.fit("a.xlsx", 1, sheet="-z").means.tolist(), [[3]])
        self.assertEqual(self.report("info", "a.xlsx", "--variable=.old")["columns"], ["z"])
        self.assertRegex(
            self.refusal("info", "a.xlsx", "--sheet=Q"), "no sheet 'Q'[^-]*'Empty', 'Cover', 'Data'"
        )
        self.assertIn("'Empty' is empty", self.refusal("info", "a.xlsx", "--sheet=Empty"))
        Path("open.txt").write_text("open a.xlsx --sheet -Z -k 1\ngoto end\nexport table z.csv\n")
        self.program("render", "--script=open.txt", "-o", "a.svg")
        self.assertEqual(read_csv("z.csv")[0], ["z", "cluster"])
        write_workbook("b.xlsx", {"Empty": []})
        self.assertIn("every sheet", self.refusal("info", "b.xlsx"))

    def test_messages_count_the_rows_of_the_sheet(self) -> None:
        write_workbook("a.xlsx", {"a": [[], [], ["x", "two\nlines"], *POINTS, [5, "1O"]]})
        self.assertIn("line 8 has '1O'", self.refusal("fit", "a.xlsx", "-k1"))

    def test_decimal_commas_in_text_never_change_true_numbers(self) -> None:
        rows = [[1.125, "0,5"], [1.375, "1,5"]]
        write_workbook("a.xlsx", {"a": [["x", "y"], *rows]})
        self.assertIn("--decimal comma", self.refusal("fit", "a.xlsx", "-k1"))
        self.assertEqual(kstep.fit("a.xlsx", 1, columns="x").means.tolist(), [[1.25]])
        self.assertEqual(kstep.fit("a.xlsx", 1, decimal="comma").means.tolist(), [[1.25, 1]])


class ColumnFile(PackageCase):
    def test_a_description_that_does_not_fit_its_values_is_refused(self) -> None:
        def write(rows: int = 2, version: int = 1, **changes: Any) -> None:
            column = {"name": "x", "type": "|u1", "first": 8, "stride": 1, **changes}
            about = {
                "version": version,
                "name": "",
                "format": "",
                "notes": [],
                "rows": rows,
                "columns": [column],
            }
            Path("a").write_bytes(
                b"\x93KSTEP\r\n\2\4" + json.dumps(about).encode() + (10).to_bytes(8, "little")
            )

        write()
        self.assertEqual(self.report("fit", "a", "-k1")["means"], [[3]])
        faults: list[dict[str, Any]] = [
            {"rows": 3},
            {"version": 2},
            {"first": -1},
            {"first": 8.5},
            {"stride": 1e300},
            {"stride": 2**63},
            {"type": "<f4"},
            {"name": None},
            {"texts": {"first": 0, "length": 5}},
        ]
        for fault in faults:
            write(**fault)
            self.assertIn("cannot be read", self.refusal("info", "a"), fault)


class Interpreter(PackageCase):
    def setUp(self) -> None:
        super().setUp()
        pyarrow.parquet.write_table(pa.table(CELLS), "a.parquet")

    def stand_in(self, commands: str) -> None:
        Path("python").write_text(f"#!/bin/sh\n{commands}\n")
        Path("python").chmod(0o755)
        os.environ["KSTEP_PYTHON"] = "./python"

    def test_a_lacking_library_is_named_with_the_command_that_installs_it(self) -> None:
        self.stand_in(f'exec "{sys.executable}" -S "$@"')
        self.assertRegex(
            self.refusal("info", "a.parquet", status=3), "No module named.*pip install .*pyarrow"
        )
        os.environ["KSTEP_PYTHON"] = "/absent"
        self.assertIn("KSTEP_PYTHON names '/absent'", self.refusal("info", "a.parquet", status=3))

    def test_a_crash_is_reported(self) -> None:
        self.stand_in("kill -KILL $$")
        self.assertIn("SIGKILL", self.refusal("info", "a.parquet", status=3))

    def test_no_file_of_the_working_folder_is_imported(self) -> None:
        for name in ("numpy", "linecache", "sitecustomize"):
            Path(f"{name}.py").write_text("import os; os._exit(5)")
        for folders in ("", ":/absent", "."):
            os.environ["PYTHONPATH"] = folders
            self.assertEqual(self.report("info", "a.parquet")["file_rows"], 4)

    def test_libraries_are_found_through_pythonpath_and_among_those_of_the_user(self) -> None:
        os.environ["KSTEP_PYTHON"] = os.path.realpath(sys.executable)  # outside the virtual environment
        os.environ["PYTHONPATH"] = f":{Path(pa.__file__).parents[1]}"
        self.assertEqual(self.report("info", "a.parquet")["file_rows"], 4)
        base = os.path.abspath("user")
        packages = Path(sysconfig.get_path("purelib", "posix_user", {"userbase": base}))
        packages.parent.mkdir(parents=True)
        packages.symlink_to(Path(pa.__file__).parents[1])
        os.environ.update(PYTHONPATH="", PYTHONUSERBASE=base)
        self.assertEqual(self.report("info", "a.parquet")["file_rows"], 4)

    def test_cancelling_ends_the_interpreter(self) -> None:
        self.stand_in("echo $$ > starting; mv starting started; exec sleep 1000")
        with subprocess.Popen([KSTEP, "info", "a.parquet"], stderr=subprocess.DEVNULL) as program:
            wait_until(Path("started").exists)
            program.send_signal(signal.SIGINT)
            self.assertEqual(program.wait(), 130)
        self.assertFalse(Path("/proc", Path("started").read_text().strip()).exists())
