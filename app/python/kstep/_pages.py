"""Has kstep draw a run as a web page, for a notebook to show. Nothing is drawn until it is asked for."""

from __future__ import annotations

import contextlib
import os
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import InputError
from ._program import HandedOver, Invocation, is_path
from ._results import Run

# The options of `kstep fit` that change no step, and that `kstep render` does not take.
_ONLY_FOR_FIT = (
    *("labels", "table_out", "model_out", "scaled_out", "image_out", "trace", "run_out", "save"),
    *("break", "compact_covariances", "diagnose", "timing", "json"),
)


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="kstep-") as folder:
        yield Path(folder)


def _render(invocation: Invocation, run: Run, scratch: Path, commands: list[str]) -> str:
    """The page opens at the run's last step."""
    last = len(run.steps) - 1
    script, page = scratch / "script", scratch / "run.html"
    script.write_text("\n".join([f"seek {last}", *commands]), "utf-8")
    invocation.add_options({"script": script, "steps": f"0..{last}", "theme": "light", "output": page})
    invocation.run()
    return page.read_text("utf-8")


def _has_steps_of(again: Run, run: Run) -> bool:
    return len(again.steps) >= len(run.steps) and all(
        ours.objective == theirs.objective and np.array_equal(ours.means, theirs.means)
        for ours, theirs in zip(run.steps, again.steps)
    )


class Refit:
    """Draws a run of `fit`. kstep takes its steps again, and they must come out the same to the last bit."""

    def __init__(self, data: Any, options: Mapping[str, Any], invocation: Invocation) -> None:
        """Small data is copied, so that the caller may go on to change it. Large data is only referred to."""
        self._data = invocation.small_copy("data") or data
        self._options = {
            name: invocation.small_copy(name) or value
            for name, value in options.items()
            if name.rstrip("_").replace("-", "_") not in _ONLY_FOR_FIT
        }
        self._folder: str | None = None
        with contextlib.suppress(FileNotFoundError):  # the working folder may have been deleted
            self._folder = os.getcwd()

    def __getstate__(self) -> dict[str, Any]:
        """Large data does not go into a pickle."""
        is_small = isinstance(self._data, HandedOver) or is_path(self._data)
        return {**self.__dict__, "_data": self._data if is_small else None}

    def __call__(self, run: Run) -> str:
        if self._data is None:
            raise InputError("its data was too large to be pickled with it. Fit it again.")
        with Invocation("render", folder=self._folder) as invocation, scratch_folder() as scratch:
            invocation.add_data(self._data)
            invocation.add_options(self._options)
            page = _render(invocation, run, scratch, [shlex.join(["export", "run", str(scratch / "run")])])
            if not _has_steps_of(Run(scratch / "run"), run):
                raise InputError(
                    "its steps now differ, as when its data has changed since it was fitted. Fit it again."
                )
        return page


class SavedWorkspace:
    """Draws a run of a window, which may have edits, from the workspace that the window exported with it."""

    def __init__(self, path: Path) -> None:
        self._workspace = path.read_bytes() if path.exists() else None

    def __call__(self, run: Run) -> str:
        if self._workspace is None:
            raise InputError(
                "the window kept no workspace for it, as with large data. Export a web page from there."
            )
        # A workspace names its data by a relative path, which holds because all scratch folders lie side by side.
        with Invocation("render") as invocation, scratch_folder() as scratch:
            (scratch / "run.kstep").write_bytes(self._workspace)
            invocation.add_path(scratch / "run.kstep")
            return _render(invocation, run, scratch, [])
