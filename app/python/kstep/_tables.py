"""Turns the arrays, tensors and data frames of other libraries into columns. It imports none of them."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._columns import Array, Block, Role, Table, blocks_of, blocks_of_objects, name_of, text_block
from ._errors import InputError


def _is_a(value: object, library: str, *types: str) -> bool:
    module = sys.modules.get(library)  # a library that has not been imported has made no object
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in types))


def array_of(data: Any) -> Array:
    """Brings a tensor or a sparse matrix to the host as a NumPy array, with no copy where it can."""
    if isinstance(data, (list, tuple)) and data and hasattr(data[0], "detach"):
        data = [array_of(row) for row in data]
    if hasattr(data, "detach"):  # PyTorch
        data = data.detach().cpu()
        if "sparse" in str(getattr(data, "layout", "")):
            data = data.to_dense()
        if any(name in str(data.dtype) for name in ("bfloat", "float8")):  # which NumPy lacks
            data = data.float()
        data = data.numpy()
    if hasattr(data, "toarray"):  # SciPy's and CuPy's sparse matrices
        data = data.toarray()
    if hasattr(data, "__cuda_array_interface__") and hasattr(data, "get"):  # CuPy
        data = data.get()
    if isinstance(data, np.ma.MaskedArray):
        return data
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise InputError("the rows differ in length. Give each row a value for every column.") from error
    # NumPy would turn the numbers in a list into text if there is any text beside them.
    return np.array(data, object) if isinstance(data, (list, tuple)) and array.dtype.kind in "SU" else array


def _pandas_blocks(name: str, series: Any) -> Iterable[Block]:
    dtype = series.dtype
    if hasattr(dtype, "pyarrow_dtype"):
        return _arrow_blocks(name, series.array.__arrow_array__())
    if hasattr(dtype, "categories"):
        return [text_block(name, series.cat.codes.to_numpy(), dtype.categories.astype(str))]
    if hasattr(dtype, "tz"):
        return blocks_of(name, series.dt.tz_localize(None).to_numpy())
    if hasattr(dtype, "numpy_dtype") and dtype.kind in "biuf":  # a nullable type
        values = series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return blocks_of(name, values, series.isna().to_numpy())
    if dtype.type is str or (
        dtype.kind == "O" and sys.modules["pandas"].api.types.infer_dtype(series) == "string"
    ):
        positions, distinct = series.factorize()
        return [text_block(name, positions, distinct.tolist())]
    return blocks_of(name, series.to_numpy())


def _pandas_table(frame: Any) -> Table:
    blocks = [block for label, series in frame.items() for block in _pandas_blocks(name_of(label), series)]
    # The index comes last, so that the columns keep their numbers. One that only numbers the rows is left out.
    if frame.index.names != [None] or frame.index.dtype.kind not in "iu":
        for level, label in enumerate(frame.index.names):
            labels = frame.index.get_level_values(level).to_series()
            blocks += _with_role("index", _pandas_blocks(name_of(label) or "index", labels))
    return Table("data frame", "a pandas data frame", blocks)


def _with_role(role: Role, blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        block.role = role
        yield block


def _polars_blocks(name: str, series: Any) -> Iterable[Block]:
    polars = sys.modules["polars"]
    dtype = series.dtype
    if dtype == polars.Struct:
        return [
            block for part in series.struct.unnest() for block in _polars_blocks(f"{name}.{part.name}", part)
        ]
    if dtype in (polars.String, polars.Categorical, polars.Enum):
        texts = series.cast(polars.String)
        positions = texts.rank("dense").fill_null(0).to_numpy().astype(np.int64) - 1
        return [text_block(name, positions, texts.drop_nulls().unique().sort().to_list())]
    if dtype.is_decimal() or "Int128" in str(dtype.base_type()):
        series = series.cast(polars.Float64)
    elif dtype.is_integer() or dtype == polars.Boolean:
        return blocks_of(name, series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy())
    elif dtype == polars.Datetime:
        series = series.dt.replace_time_zone(None)
    return blocks_of(name, series.to_numpy())


def _dictionary_block(name: str, chunks: Iterable[Any]) -> Block:
    positions = [np.empty(0, np.int64)]
    distinct: list[object] = []
    for chunk in chunks:  # each has a dictionary of its own
        own = chunk.indices.cast("int64").fill_null(-1).to_numpy()
        positions.append(np.where(own < 0, -1, own + len(distinct)))
        distinct += ["" if value is None else value for value in chunk.dictionary.to_pylist()]
    return text_block(name, np.concatenate(positions), distinct)


def _arrow_blocks(name: str, column: Any) -> Iterable[Block]:
    """`column` is a ChunkedArray."""
    import pyarrow
    from pyarrow import compute, types

    kind = column.type
    if isinstance(kind, pyarrow.BaseExtensionType) and types.is_nested(kind.storage_type):
        return _arrow_blocks(
            name, pyarrow.chunked_array([c.storage for c in column.chunks], kind.storage_type)
        )
    if types.is_struct(kind):
        parts = zip(kind, column.flatten())
        return [block for field, part in parts for block in _arrow_blocks(f"{name}.{field.name}", part)]
    if types.is_dictionary(kind):
        return [_dictionary_block(name, column.chunks)]
    if "string" in str(kind).partition("<")[0]:  # of any of Arrow's three layouts
        return [
            _dictionary_block(
                name, [column.cast(pyarrow.large_string()).combine_chunks().dictionary_encode()]
            )
        ]
    if types.is_integer(kind) or types.is_boolean(kind):
        zero = pyarrow.scalar(0).cast(kind)
        return blocks_of(name, column.fill_null(zero).to_numpy(), column.is_null().to_numpy())
    if types.is_decimal(kind):
        column = column.cast(pyarrow.string()).cast(pyarrow.float64())  # a direct cast can miss the last bit
    elif types.is_timestamp(kind) and kind.tz is not None:
        column = compute.local_timestamp(column)
    elif types.is_time(kind):
        return _arrow_blocks(name, column.cast(pyarrow.string()))
    elif isinstance(kind, pyarrow.BaseExtensionType):
        return blocks_of_objects(name, column.to_pylist())
    return blocks_of(name, column.to_numpy())


def arrow_table(table: Any, format_words: str = "an Arrow table") -> Table:
    from_pandas = table.schema.pandas_metadata or {}
    index_names = from_pandas.get("index_columns", [])
    coded_names = {  # pandas stores these types as numbers, which are not measurements
        column.get("field_name")
        for column in from_pandas.get("columns", [])
        if str(column.get("numpy_type")).startswith(("period", "interval"))
    }
    blocks: list[Block] = []
    for name, column in zip(table.column_names, table.columns):
        if name in index_names:
            blocks += _with_role(
                "index", _arrow_blocks("index" if name == "__index_level_0__" else name, column)
            )
        elif name in coded_names:
            blocks += _with_role("remark", _arrow_blocks(name, column))
        else:
            blocks += _arrow_blocks(name, column)
    return Table("table", format_words, blocks)


def _array_table(data: Any) -> Table:
    array = array_of(data)
    if array.ndim == 0:
        raise InputError(
            f"the data is of the type {type(data).__name__}, and not a table. Give an array, a data frame or a path."
        )
    table = Table("array", f"an array of {' × '.join(map(str, array.shape))}", list(blocks_of("", array)))
    if array.ndim > 2:
        table.notes.append(
            f"Read {table.format} with all axes but the first flattened, the last running fastest."
        )
    return table


def _mapping_table(columns: Mapping[Any, Any]) -> Table:
    blocks = [
        block
        for label, values in columns.items()
        for block in blocks_of(name_of(label), np.atleast_1d(array_of(values)))
    ]
    if len({len(block.values) for block in blocks}) > 1:
        raise InputError("the columns differ in length. Give each column a value for every row.")
    return Table("table", "a dictionary of columns", blocks)


def table_of(data: Any) -> Table:
    if _is_a(data, "pandas", "Series"):
        data = data.to_frame(name_of(data.name))
    elif _is_a(data, "polars", "Series"):
        data = data.to_frame()
    elif _is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    elif _is_a(data, "pyarrow", "Array", "ChunkedArray"):
        data = sys.modules["pyarrow"].table({"": data})
    elif _is_a(data, "pyarrow", "RecordBatch"):
        data = sys.modules["pyarrow"].Table.from_batches([data])

    if _is_a(data, "pandas", "DataFrame"):
        return _pandas_table(data)
    if _is_a(data, "polars", "DataFrame"):
        blocks = [block for series in data for block in _polars_blocks(series.name, series)]
        return Table("data frame", "a Polars data frame", blocks)
    if hasattr(data, "__arrow_c_stream__"):  # Arrow's own tables, and those of DuckDB and others
        import pyarrow

        return arrow_table(data if isinstance(data, pyarrow.Table) else pyarrow.table(data))
    return _mapping_table(data) if isinstance(data, Mapping) else _array_table(data)
