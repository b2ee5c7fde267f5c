"""The commands that need no window: `fit` and `check`."""

from __future__ import annotations

import inspect
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from ._errors import InputError, KstepWarning
from ._program import Invocation, is_path
from ._results import CheckResult, Run, parse_json
from ._tables import array_of
from .trace import Trace, record_line

_RECORD_FIELDS = list(inspect.signature(Trace.record).parameters)[1:]
_TUPLE_FIELDS = {1: ["means"], 2: ["means", "labels"], 3: ["means", "weights", "covariances"]}


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, KstepWarning, stacklevel=3)


def fit(data: Any, k: int | None = None, **options: Any) -> Run:
    """Fits k-means or, with model="gmm", a Gaussian mixture.

    `data` is an array, a tensor, a data frame, an Arrow table, a path, or a name such as "sample:iris". The
    keywords are the options of `kstep fit`, with underscores for hyphens. `init` may also be an array of means
    or an earlier run.
    """
    with Invocation("fit") as invocation, tempfile.TemporaryDirectory(prefix="kstep-") as scratch:
        folder = Path(options.pop("run_out", None) or Path(scratch, "run"))
        invocation.add_data(data)
        invocation.add_options({"k": k, **options, "run_out": folder})
        _, notes = invocation.run()
        run = Run(folder, notes)
    _warn([*run.notes, *(f"{finding.message} {finding.remedy}" for finding in run.findings)])
    return run


def _fields_of(record: Any) -> dict[str, Any]:
    if isinstance(record, Mapping):
        if "means" not in record:
            raise InputError(f"a record has no 'means'. Its keys may be: {', '.join(_RECORD_FIELDS)}.")
        return {name: record[name] for name in _RECORD_FIELDS if name in record}
    # Means that are themselves a tuple of rows have one axis fewer in their first entry.
    if not isinstance(record, tuple) or not record or array_of(record[0]).ndim < 2:
        return {"means": array_of(record)}
    if len(record) not in _TUPLE_FIELDS:
        raise InputError(
            "a tuple is (means, labels) or (means, weights, covariances). For more, give a dict."
        )
    return dict(zip(_TUPLE_FIELDS[len(record)], record))


def _write_records(records: Any, file: IO[bytes]) -> None:
    if hasattr(records, "shape"):
        np.save(file, array_of(records), allow_pickle=False)
        file.flush()
        return
    for record in records:  # each is written at once, since a generator may change its arrays afterwards
        file.write(record_line(_fields_of(record)).encode())
    file.flush()


def check(data: Any, records: Any, **options: Any) -> CheckResult:
    """Verifies another program's k-means or EM on `data`, and names its first mistake.

    `records` holds the start, and then the parameters after each update. It is the path of a trace, an array of
    iterations × k × d means, or any iterable. A record of that is an array of means, a tuple of (means, weights,
    covariances) or of (means, labels), or a dict of the arguments of `Trace.record`. The keywords are the
    options of `kstep check`.
    """
    if options.get("report") or (is_path(records) and os.path.isdir(records)):
        raise InputError(
            "check takes one trace. To grade a folder, run: kstep check DATA FOLDER --report OUT"
        )
    with Invocation("check") as invocation:
        invocation.add_data(data)
        if is_path(records):
            invocation.add_path(records)
        else:
            file, path = invocation.new_file("records")
            _write_records(records, file)
            invocation.arguments.append(path)
        invocation.add_options({**options, "json": True})
        output, notes = invocation.run(good_statuses=(0, 1))
    _warn(notes)
    return CheckResult(parse_json(output))
