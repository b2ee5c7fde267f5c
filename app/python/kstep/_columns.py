"""Columns as kstep takes them, and how NumPy's arrays of every type become such columns."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Array = NDArray[Any]
Role = Literal["", "remark", "index"]


@dataclass
class Block:
    """One column, or several of one type that share an array."""

    names: list[str]
    values: Array  # rows × columns, of numbers or dates
    missing: int | None = None  # the whole number that stands for a missing value
    texts: list[str] | None = None  # with these, a value is a position among them, or -1 if it is missing
    is_boolean: bool = False
    role: Role = ""  # numbers with a role are fitted only if they are named


@dataclass
class Table:
    name: str  # for titles
    format: str  # how it was read, in words
    blocks: list[Block]
    notes: list[str] = field(default_factory=list)


def name_of(label: object) -> str:
    """The name of a column whose label is any object, such as a tuple of a pandas MultiIndex."""
    if isinstance(label, tuple):
        return " ".join(filter(None, map(name_of, label)))
    return "" if label is None else text_of(label)


def text_of(value: object) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def text_block(name: str, positions: Array, distinct: Iterable[object]) -> Block:
    """`positions` are in `distinct`, or -1. Values that have the same text, such as 1 and "1", are merged."""
    known: dict[str, int] = {}
    merged = [known.setdefault(text_of(value), len(known)) for value in distinct]
    values = np.array([*merged, -1], np.int32)[positions]
    return Block([name], values[:, None], texts=list(known))


def blocks_of(name: str, values: Array, missing: Array | None = None) -> Iterator[Block]:
    """The columns of an array whose first axis is the rows. `missing` is true where a value is to be ignored."""
    if isinstance(values, np.ma.MaskedArray):
        values, missing = values.data, np.broadcast_to(values.mask, values.shape)
    if values.dtype.names is not None:
        for part in values.dtype.names:
            part_name = f"{name}.{part}" if name else part
            yield from blocks_of(part_name, values[part], None if missing is None else missing[part])
        return
    shape = (len(values), int(np.prod(values.shape[1:])))
    names = [name] if values.ndim == 1 else [f"{name}[{c}]" if name else "" for c in range(shape[1])]
    values = values.reshape(shape)
    missing = missing.reshape(shape) if missing is not None and missing.any() else None
    is_text = values.dtype.kind in "OSUT" or (values.dtype.kind == "c" and name != "")
    if not is_text:
        yield _typed_block(names, values, missing)
        return
    for c, column_name in enumerate(names):
        cells = values[:, c] if missing is None else np.where(missing[:, c], np.array(None), values[:, c])
        yield from blocks_of_objects(column_name, cells.tolist())


def _typed_block(names: list[str], values: Array, missing: Array | None) -> Block:
    kind = values.dtype.kind
    if kind == "b":
        flags = values.view(np.int8) if missing is None else np.where(missing, np.int8(-1), values)
        return Block(names, flags, missing=-1, is_boolean=True, role="remark")
    if kind in "iu":
        if missing is None:
            return Block(names, values)
        # A float would lose the digits of long identifiers.
        wide = values.astype(np.uint64 if kind == "u" else np.int64)
        unused = np.iinfo(wide.dtype).max
        wide[missing] = unused
        return Block(names, wide, missing=unused)
    if kind == "M":
        dates = values if missing is None else np.where(missing, np.array("NaT", values.dtype), values)
        return Block(names, _in_coarsest_unit(dates))
    role: Role = ""
    if kind == "m":
        values, role = values / np.timedelta64(1, "s"), "remark"
    elif kind == "c" or not np.can_cast(values.dtype, np.longdouble):
        raise InputError(f"values of the type {values.dtype} are not read. Convert them to real numbers.")
    elif values.dtype.type not in (np.float16, np.float32, np.float64):  # such as bfloat16
        values = values.astype(np.float32 if values.itemsize < 4 else np.float64)
    return Block(names, values if missing is None else np.where(missing, np.nan, values), role=role)


def _in_coarsest_unit(dates: Array) -> Array:
    """So that a day is spelled 2024-05-01, and not 2024-05-01T00:00:00.000000000."""
    for unit in ("D", "s", "ms", "us"):
        coarse = dates.astype(f"datetime64[{unit}]")
        if ((coarse == dates) | np.isnat(dates)).all():
            return coarse
    return dates.astype("datetime64[ns]")


def _is_missing(cell: object) -> bool:
    if isinstance(cell, (float, np.floating)):
        return bool(np.isnan(cell))
    if isinstance(cell, (list, np.ndarray)):
        return getattr(cell, "ndim", 1) > 0 and len(cell) == 0
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")  # those of pandas


def _as_numbers(cells: Sequence[Any]) -> Array | None:
    """None unless every cell is a number, or every cell is a list of equally many."""
    types = set(map(type, cells))
    if all(issubclass(each, (numbers.Real, Decimal, np.bool_)) for each in types):
        values = np.array(cells)
        return values.astype(np.float64) if values.dtype == object else values
    are_lists = all(issubclass(each, (list, tuple, np.ndarray)) for each in types)
    if not are_lists or len(set(map(len, cells))) > 1:
        return None
    try:
        values = np.array(cells)
    except ValueError:  # lists within the lists differ in length
        return None
    return values if values.dtype.kind in "biuf" and values.size > 0 else None


def blocks_of_objects(name: str, cells: Sequence[Any]) -> Iterator[Block]:
    """A column of Python objects. Lists of numbers, such as embeddings, become a column for each entry."""
    missing = np.fromiter(map(_is_missing, cells), bool, len(cells))
    present = [cell for cell, is_missing in zip(cells, missing) if not is_missing]
    found = _as_numbers(present)
    if found is None:
        known: dict[str, int] = {}
        positions = np.full(len(cells), -1)
        positions[~missing] = [known.setdefault(text_of(cell), len(known)) for cell in present]
        yield text_block(name, positions, known)
        return
    values = np.zeros((len(cells), *found.shape[1:]), found.dtype)
    values[~missing] = found
    yield from blocks_of(name, values, np.repeat(missing, found[:1].size or 1))
