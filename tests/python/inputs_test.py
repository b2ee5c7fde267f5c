"""Arrays, tensors and data frames reach kstep with their values, names and missing cells."""

from __future__ import annotations

import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import kstep
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import scipy.sparse
from package_case import MEANS, POINTS, PackageCase, read_csv

DAYS = [datetime.date(2024, 5, 1), datetime.date(1969, 12, 31), None, datetime.date(2024, 5, 1)]
LONG = 2**53 + 1  # which no double holds
# One table, and how its cells are spelled.
CELLS: dict[str, list[Any]] = {
    "x, in µm": [0.0, 100.0, 2.0, 102.0],
    "y": [10, 20, 12, 22],
    "id": [LONG, None, 3, -4],
    "kind": ["near", "far ü", "near", None],
    "flag": [True, False, None, True],
    "day": DAYS,
}
SPELLED = [
    [*CELLS, "cluster"],
    ["0", "10", str(LONG), "near", "True", "2024-05-01", "0"],
    ["100", "20", "", "far ü", "False", "1969-12-31", "1"],
    ["2", "12", "3", "near", "", "", "0"],
    ["102", "22", "-4", "", "True", "2024-05-01", "1"],
]


def frames() -> dict[str, Any]:
    arrow = pa.table(CELLS)
    objects = pd.DataFrame(CELLS, dtype=object)
    typed = {"y": "Int8", "id": "Int64", "kind": "category", "flag": "boolean", "day": "datetime64[ns]"}
    return {
        "dict": CELLS,
        "pandas, objects": objects,
        "pandas, nullable": objects.astype({**typed, "x, in µm": "Float32"}),
        "pandas, strings": objects.astype({"kind": "string"}),
        "pandas, backed by Arrow": arrow.to_pandas(types_mapper=pd.ArrowDtype),
        "Polars": pl.DataFrame(CELLS),
        "Polars, lazy": pl.LazyFrame(CELLS).with_columns(pl.col("kind").cast(pl.Categorical)),
        "Arrow, in chunks": pa.concat_tables([arrow.slice(0, 1), arrow.slice(1)]),
        "Arrow, a dictionary": arrow.set_column(3, "kind", arrow["kind"].dictionary_encode()),
        "Arrow, from Polars": pa.table(pl.DataFrame(CELLS).with_columns(pl.col("kind").cast(pl.Categorical))),
        "Arrow, a stream": lambda: arrow.to_reader(),
    }


class TorchLike:
    """Like a tensor of PyTorch on a GPU, it gives no array until it has been detached and copied."""

    def __init__(self, *steps: str) -> None:
        self.steps = steps
        self.dtype = "torch.float32" if "float" in steps else "torch.bfloat16"

    def detach(self) -> TorchLike:
        return TorchLike(*self.steps, "detach")

    def cpu(self) -> TorchLike:
        return TorchLike(*self.steps, "cpu")

    def float(self) -> TorchLike:
        return TorchLike(*self.steps, "float")

    def numpy(self) -> Any:
        assert set(self.steps) == {"detach", "cpu", "float"}
        return np.array(POINTS, np.float32)


class CupyLike:
    __cuda_array_interface__ = None

    def get(self) -> Any:
        return np.array(POINTS)


class Arrays(PackageCase):
    def test_every_layout_and_type_gives_the_same_means(self) -> None:
        points = np.array(POINTS)
        types = ["u1", "i2", ">i4", "u8", "f2", "f4", ">f8", "longdouble", "object"]
        arrays = {
            **{name: points.astype(name) for name in types},
            "lists": POINTS,
            "Fortran": np.asfortranarray(points),
            "strided": np.repeat(np.repeat(points, 2, 0), 3, 1)[::2, ::3],
            "reversed": points[::-1, ::-1].copy()[::-1, ::-1],
            "three axes": points[:, :, None],
            "sparse": scipy.sparse.csr_matrix(points),
            "PyTorch": TorchLike(),
            "CuPy": CupyLike(),
        }
        for name, array in arrays.items():
            with self.subTest(name):
                self.assertEqual(kstep.fit(array, 2, init="first").means.tolist(), MEANS)

    def test_an_array_of_many_pieces_arrives_whole(self) -> None:
        points = np.random.default_rng(0).normal(size=(300_001, 6))
        for array in (points, np.asfortranarray(points), points[:, ::2]):
            kstep.fit(array, 1, max_iter=0, scaled_out="copy.npy")
            np.testing.assert_array_equal(np.load("copy.npy"), array)

    def test_one_axis_is_one_column(self) -> None:
        for values in ([0, 100, 2, 102], pd.Series([0, 100, 2, 102]), pl.Series([0, 100, 2, 102])):
            self.assertEqual(kstep.fit(values, 2, init="first").means.tolist(), [[1], [101]])

    def test_masked_and_infinite_values_skip_their_rows(self) -> None:
        masked = np.ma.masked_equal([*POINTS, [7, 7]], 7)  # type: ignore[no-untyped-call, unused-ignore]
        for array in (masked, [*POINTS, [np.inf, 1]], [*POINTS, [None, 1]]):
            self.assertEqual(kstep.fit(array, 2, init="first").labels.tolist(), [0, 1, 0, 1, -1])

    def test_a_structured_array_has_named_columns(self) -> None:
        rows = [(name, point) for name, point in zip("abab", POINTS)]
        run = kstep.fit(np.array(rows, [("kind", "U3"), ("at", "f4", 2)]), 2, init="first", truth="kind")
        self.assertEqual(run.columns, ["at[0]", "at[1]"])
        self.assertEqual(run.contingency.counts, [[2, 0], [0, 2]])

    def test_what_is_no_table_is_refused(self) -> None:
        for data, words in [
            (None, "not a table"),
            ([[1, 2], [3]], "differ in length"),
            ({"a": [1, 2], "b": [1]}, "differ in length"),
            (np.zeros((0, 3)), "no rows"),
            (pd.DataFrame(), "no rows"),
            (np.ones((3, 2), complex), "real numbers"),
            ([["a"], ["b"]], "no column holds numbers"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kstep.InputError, words):
                kstep.fit(data, 1)

    def test_a_path_is_never_a_generator_or_an_option(self) -> None:
        for name in ("blobs", "-k"):
            np.savetxt(name, POINTS)
            self.assertEqual(kstep.fit(Path(name), 2, init="first").means.tolist(), MEANS)
        self.assertEqual(kstep.fit("blobs:n=50").rows, 50)


class Frames(PackageCase):
    def test_every_cell_arrives_as_it_is(self) -> None:
        for name, frame in frames().items():
            with self.subTest(name):
                data = frame() if callable(frame) else frame
                run = kstep.fit(data, 2, init="first", exclude="id", table_out="table.csv")
                self.assertEqual(run.means.tolist(), MEANS)
                self.assertEqual(read_csv("table.csv"), SPELLED)

    def test_any_column_serves_as_a_condition_or_as_the_truth(self) -> None:
        frame = frames()["pandas, nullable"]
        for where, labels in [
            ("kind=far ü", [-1, 0, -1, -1]),
            ("flag=True", [0, -1, -1, 0]),
            ("day>=2000-01-01", [0, -1, -1, 0]),
            (["id!=", "y<20"], [0, -1, 0, -1]),
        ]:
            run = kstep.fit(frame, 1, columns=["x, in µm"], where=where)
            self.assertEqual(run.labels.tolist(), labels, where)
        run = kstep.fit(frame, 2, init="first", columns=["y"], truth="day")
        self.assertEqual(run.contingency.classes, ["1969-12-31", "2024-05-01"])

    def test_booleans_are_fitted_if_named_or_alone(self) -> None:
        frame = pd.DataFrame({"x": [1, 2, 3, 6], "flag": [True, False, True, True]})
        self.assertEqual(kstep.fit(frame, 1).means.tolist(), [[3]])
        self.assertEqual(kstep.fit(frame, 1, columns=["x", "flag"]).means.tolist(), [[3, 0.75]])
        self.assertEqual(kstep.fit(frame[["flag"]], 1).means.tolist(), [[0.75]])

    def test_lists_and_structures_become_columns(self) -> None:
        cells = {"e": [*POINTS, None], "s": [{"a": 1, "b": "t"}] * 5, "ragged": [[1], [1, 2], [], [1], [1]]}
        fixed = pl.DataFrame(cells, schema_overrides={"e": pl.Array(pl.Int32, 2)})
        for frame in (pa.table(cells), pl.DataFrame(cells), fixed, fixed.to_arrow()):
            run = kstep.fit(frame, 2, init="first")
            self.assertEqual(run.columns, ["e[0]", "e[1]", "s.a"])
            self.assertEqual(run.labels.tolist(), [0, 1, 0, 1, -1])

    def test_decimals_times_and_durations(self) -> None:
        noon = datetime.datetime(2024, 5, 1, 12, tzinfo=datetime.UTC)
        cells = {
            "price": [Decimal("0.30"), None],
            "at": [noon, None],
            "took": [datetime.timedelta(minutes=2), None],
        }
        frame = pd.DataFrame(cells).assign(at=lambda rows: rows["at"].dt.tz_convert("Etc/GMT-2"))
        for data in (frame, pa.table(frame), pl.from_arrow(pa.table(frame))):
            self.assertEqual(kstep.fit(data, 1, table_out="table.csv").columns, ["price"])
            self.assertEqual(
                read_csv("table.csv")[1:], [["0.3", "2024-05-01T14:00:00", "120", "0"], [""] * 4]
            )

    def test_periods_and_intervals_are_not_fitted(self) -> None:
        months = pd.period_range("2020", periods=2, freq="M")
        frame = pd.DataFrame({"x": [1, 2], "month": months, "bin": pd.cut([1, 2], 2)})
        for data in (frame, pa.table(frame)):
            self.assertEqual(kstep.fit(data, 1).columns, ["x"])

    def test_odd_names_can_be_chosen(self) -> None:
        names = [2020, ("a", "b"), "-x\\,", "two\nlines", "=1+1"]
        frame = pd.DataFrame([range(5)], columns=names)
        for number, name in enumerate(names):
            self.assertEqual(kstep.fit(frame, 1, columns=[name]).means.tolist(), [[number]], name)
        self.assertEqual(kstep.fit(pd.DataFrame([[1, 2]], columns=["a", "a"]), 1).columns, ["a", "a (2)"])

    def test_an_index_is_kept_and_not_fitted(self) -> None:
        frame = pd.DataFrame(POINTS, columns=["x", "y"], index=pd.Index([7, 5, 9, 8], name="id"))
        for data in (frame, pa.table(frame)):
            self.assertEqual(kstep.fit(data, 2, init="first", table_out="table.csv").means.tolist(), MEANS)
            self.assertEqual(read_csv("table.csv")[:2], [["x", "y", "id", "cluster"], ["0", "10", "7", "0"]])

    def test_text_with_too_many_values_for_classes_is_kept(self) -> None:
        frame = pd.DataFrame({"x": range(5000), "name": [f"row {i}" for i in range(5000)]})
        self.assertEqual(kstep.fit(frame, 1, where="name=row 4999").means.tolist(), [[4999]])
