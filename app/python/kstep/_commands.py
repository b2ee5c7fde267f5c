"""The commands that need no window: `fit` and `check`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ._errors import InputError, KstepWarning
from ._pages import Refit, scratch_folder
from ._program import Invocation, is_path
from ._records import write_records
from ._results import CheckResult, Run, parse_json
from ._sklearn import sklearn_steps


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, KstepWarning, stacklevel=3)


def fit(data: Any, k: int | None = None, **options: Any) -> Run:
    """Fits k-means or, with model="gmm", a Gaussian mixture.

    `data` is an array, a tensor, a data frame, an Arrow table, a path, or a name such as "sample:iris". The
    keywords are the options of `kstep fit`, with underscores for hyphens. `init` may also be an array of means
    or an earlier run.
    """
    with Invocation("fit") as invocation, scratch_folder() as scratch:
        folder = Path(options.pop("run_out", None) or scratch / "run")
        invocation.add_data(data)
        invocation.add_options({"k": k, **options, "run_out": folder})
        _, notes = invocation.run()
        run = Run(folder, notes, Refit(data, {"k": k, **options}, invocation))
    _warn([*run.notes, *(f"{finding.message} {finding.remedy}" for finding in run.findings)])
    return run


def check(data: Any, records: Any, **options: Any) -> CheckResult:
    """Verifies another program's k-means or EM on `data`, and names its first mistake.

    `records` holds the start, and then the parameters after each update. It is the path of a trace, an array of
    iterations × k × d means, or any iterable. A record of that is an array of means, a tuple of (means, weights,
    covariances) or of (means, labels), or a dict of the arguments of `Trace.record`. It may also be a run of
    `fit`, its steps, or an estimator for `sklearn_steps`. The keywords are the options of `kstep check`.
    """
    if options.get("report") or (is_path(records) and os.path.isdir(records)):
        raise InputError(
            "check takes one trace. To grade a folder, run: kstep check DATA FOLDER --report OUT"
        )
    if hasattr(records, "get_params"):
        records = sklearn_steps(records, data)
    with Invocation("check") as invocation:
        invocation.add_data(data)
        if is_path(records):
            invocation.add_path(records)
        else:
            file, path = invocation.new_file("records")
            write_records(records, file)
            invocation.arguments.append(path)
        invocation.add_options({**options, "json": True})
        output, notes = invocation.run(good_statuses=(0, 1))
    _warn(notes)
    return CheckResult(parse_json(output))
