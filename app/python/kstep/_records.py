"""Writes the records that `check` is given in memory as a trace."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import IO, Any

import numpy as np

from ._errors import InputError, KstepWarning
from ._results import Run, Step
from ._tables import array_of
from .trace import Trace, record_line

_FIELDS = list(inspect.signature(Trace.record).parameters)[1:]
_TUPLE_FIELDS = {1: ["means"], 2: ["means", "labels"], 3: ["means", "weights", "covariances"]}
_FORMS = (
    "A record is a k × d array of means, a tuple in the order (means, labels) or (means, weights, covariances), "
    f"or a dict with the keys {', '.join(_FIELDS)}."
)


def _fields_of(record: Any) -> dict[str, Any]:
    if isinstance(record, Mapping):
        if "means" not in record:
            raise InputError(f"a record has no 'means'. {_FORMS}")
        return {name: record[name] for name in _FIELDS if name in record}
    # Means that are themselves a tuple of rows have one axis fewer in their first entry.
    if not isinstance(record, tuple) or not record or array_of(record[0]).ndim < 2:
        return {"means": record}
    if len(record) not in _TUPLE_FIELDS:
        raise InputError(f"a record is a tuple of {len(record)}. {_FORMS}")
    return dict(zip(_TUPLE_FIELDS[len(record)], record))


def _line_of(fields: dict[str, Any]) -> str:
    try:
        means = array_of(fields["means"])
    except InputError as error:
        raise InputError(f"the parts of a record differ in shape. {_FORMS}") from error
    try:
        return record_line({**fields, "means": means})
    except TypeError as error:
        raise InputError(f"a record holds something other than numbers. {_FORMS}") from error


def _records_of_steps(steps: Sequence[Step]) -> list[dict[str, Any]]:
    """The start and the updates of the last stage, as `kstep fit --trace` has them."""
    return [
        {"means": step.means, "weights": step.weights, "covariances": step.covariances}
        for step in steps
        if step.stage == steps[-1].stage and step.phase not in ("assign", "expect")
    ]


def _share_memory(one: Any, other: Any) -> bool:
    if isinstance(one, (list, tuple)) and isinstance(other, (list, tuple)):
        return one is other or (
            len(one) > 0 and all(map(_share_memory, one, other))
        )  # as after a shallow copy
    if getattr(one, "ndim", 0) == 0 or getattr(other, "ndim", 0) == 0:
        return False
    return one is other or np.shares_memory(array_of(one), array_of(other))


def _require_copies(records: Sequence[dict[str, Any]]) -> None:
    """An array that was appended and then updated in place holds only its last values."""
    if len(records) < 2:
        return
    # The start is often an array of its own. Two records alone may be one array because the run had converged.
    compared = records[1:] if len(records) > 3 else records
    for name in _FIELDS:
        if not all(_share_memory(record.get(name), compared[-1].get(name)) for record in compared[:-1]):
            continue
        message = (
            f"the records share one array of {name}, so an update in place has overwritten the earlier values. "
            f"Append a copy each time, such as np.array({name}), or {name}.clone() for a tensor."
        )
        if name == "means":
            raise InputError(message)
        # These may rightly stay as they are, or their lack of an update may be the mistake to find.
        warnings.warn(f"If the {name} are meant to change: {message}", KstepWarning, stacklevel=4)


def write_records(records: Any, file: IO[bytes]) -> None:
    if isinstance(records, Run):
        records = records.steps
    if hasattr(records, "shape"):
        np.save(file, array_of(records), allow_pickle=False)
        file.flush()
        return
    if not isinstance(records, Iterable) or isinstance(records, Mapping):
        raise InputError(
            f"the records are of the type {type(records).__name__}. Give a list or a generator of them, an array "
            f"or a path. {_FORMS}"
        )
    if isinstance(records, Sequence) and records and all(isinstance(record, Step) for record in records):
        records = _records_of_steps(records)
    elif isinstance(records, Collection):
        _require_copies([_fields_of(record) for record in records])
    for record in records:  # each is written at once, since a generator may change its arrays afterwards
        file.write(_line_of(_fields_of(record)).encode())
    file.flush()
