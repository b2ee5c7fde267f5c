"""Writes a table as the column file, which engine/formats/binary/column_file.cpp reads.

The file is the mark, then the values as they lie in memory, then a description in JSON, and last the offset of
that description in 8 bytes. The description has the table's `name`, `format`, `notes` and number of `rows`,
and for each of its `columns`:

    name, type      the type is NumPy's code, such as "<f4"
    first, stride   row i is at byte first + i * stride
    missing         the whole number that stands for a missing value, if there is one
    texts           for a column of text, the `first` byte and the `length` of its texts, each ending in a zero
    boolean, role   as in `Block`
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from ._columns import Array, Block, Table

_MARK = b"\x93KSTEP\r\n"
_VERSION = 1
_PIECE_BYTES = 1 << 22  # the most that is copied at once, and the longest that Ctrl-C waits


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # a Python string may hold half of a surrogate pair


def _write_rows(file: IO[bytes], values: Array) -> None:
    rows = max(1, _PIECE_BYTES // max(1, values[:1].nbytes))
    for first in range(0, len(values), rows):
        file.write(np.ascontiguousarray(values[first : first + rows]).reshape(-1).view(np.uint8).data)


def _write_block(file: IO[bytes], block: Block) -> Iterator[dict[str, Any]]:
    values = block.values
    common: dict[str, Any] = {"type": values.dtype.str, "boolean": block.is_boolean, "role": block.role}
    if block.missing is not None:
        common["missing"] = block.missing
    if block.texts is not None:
        texts = _utf8("".join(text.replace("\0", " ") + "\0" for text in block.texts))
        common["texts"] = {"first": file.tell(), "length": len(texts)}
        file.write(texts)
    file.write(bytes(-file.tell() % 64))  # aligned values are read faster
    first, size = file.tell(), values.itemsize
    if values.flags.f_contiguous:
        _write_rows(file, values.T.reshape(-1))
        stride, between_columns = size, size * len(values)
    else:
        _write_rows(file, values)
        stride, between_columns = size * values.shape[1], size
    for c, name in enumerate(block.names):
        yield {"name": name, "first": first + c * between_columns, "stride": stride, **common}


def write_column_file(file: IO[bytes], table: Table) -> None:
    file.write(_MARK)
    columns = [column for block in table.blocks for column in _write_block(file, block)]
    # Booleans and durations are fitted by default where there are no other numbers.
    if not any(b.values.dtype.kind in "iuf" and b.texts is None and not b.role for b in table.blocks):
        for column in columns:
            column["role"] = column["role"].replace("remark", "")
    description = {
        "version": _VERSION,
        "name": table.name,
        "format": table.format,
        "notes": table.notes,
        "rows": len(table.blocks[0].values) if table.blocks else 0,
        "columns": columns,
    }
    offset = file.tell()
    file.write(_utf8(json.dumps(description, ensure_ascii=False)) + offset.to_bytes(8, sys.byteorder))
    file.flush()
