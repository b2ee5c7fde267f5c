"""The readers that the kstep program runs for Parquet, Feather and workbooks.

engine/formats/python/python_reader.cpp starts them. The file is standard input, and the result goes to
descriptor 3. After a failure, the last line that is printed gives the cause.
"""

from __future__ import annotations

import sys
from typing import IO, Any, NoReturn

from ._column_file import write_column_file
from ._tables import arrow_table
from ._workbook import write_sheet, write_sheet_names

_BAD_FILE = 12
_NO_LIBRARY = 13
_RESULT_DESCRIPTOR = 3


def _read_parquet(file: Any, most_rows: int) -> Any:
    import pyarrow.parquet

    parquet = pyarrow.parquet.ParquetFile(file)
    if parquet.metadata.num_rows <= most_rows:
        return parquet.read()
    batches = []
    for batch in parquet.iter_batches(most_rows):
        batches.append(batch)
        if sum(map(len, batches)) >= most_rows:
            break
    return pyarrow.Table.from_batches(batches, parquet.schema_arrow)


def _write_arrow(reader: str, most_rows: int, result: IO[bytes]) -> None:
    import pyarrow.feather

    with pyarrow.OSFile("/dev/stdin") as file:
        if reader == "parquet":
            table, words = _read_parquet(file, most_rows), "Parquet"
        elif reader == "feather":
            table, words = pyarrow.feather.read_table(file), "Feather"
        else:
            table, words = pyarrow.ipc.open_stream(file).read_all(), "an Arrow stream"
    table = table.slice(0, most_rows)
    table.validate(full=True)  # or a damaged file could make pyarrow read out of bounds
    columns = arrow_table(table, words)
    columns.name = ""  # kstep names it after its file
    write_column_file(result, columns)


def _fail(error: BaseException, status: int) -> NoReturn:
    print(" ".join(str(error).split()) or type(error).__name__, flush=True)
    sys.exit(status)


def main(reader: str, *arguments: str) -> None:
    try:
        with open("/dev/stdin", "rb") as file, open(_RESULT_DESCRIPTOR, "wb") as result:
            if reader == "sheets":
                write_sheet_names(file, result)
            elif reader == "sheet":
                write_sheet(file, result, wanted=arguments[0], decimal=arguments[1])
            else:
                _write_arrow(reader, int(arguments[0]), result)
    except ImportError as error:
        _fail(error, _NO_LIBRARY)
    except MemoryError as error:
        _fail(error, 1)
    except BaseException as error:  # noqa: BLE001 (a panic of calamine is not an Exception)
        _fail(error, _BAD_FILE)
