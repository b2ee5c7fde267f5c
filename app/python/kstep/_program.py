"""Starts the kstep program: finds it, words its options, and hands it data that is in memory."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from ._column_file import write_column_file
from ._columns import name_of
from ._errors import InputError, KstepError, MachineError, error_for
from ._results import Run
from ._tables import table_of

_COLUMN_LISTS = ("columns", "exclude")
_REPEATABLE = ("where", "transform", "missing", "stop", "break")
_SWITCHES = ("refine", "unit_rows", "diagnose", "timing", "compact_covariances", "json")
_LIBRARY_FOR_ENDING = {
    **dict.fromkeys((".parquet", ".pq", ".feather", ".arrow"), "pyarrow"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "python_calamine"),
}
_MOST_COPIED_BYTES = 4 << 20
_SECONDS_TO_END = 5  # between SIGTERM and SIGKILL


def find_program() -> str:
    named = os.environ.get("KSTEP")
    found = shutil.which(named or "kstep")
    if found:
        return found
    if named:
        raise MachineError(f"KSTEP names {named!r}, which is not a program. Set it to the path of kstep.")
    raise MachineError(
        "the kstep program is not on PATH. Install it, or set KSTEP to its path, such as build/bin/kstep in its "
        "checkout. kstep.Trace works without it."
    )


def memory_file() -> IO[bytes]:
    """A file with no name, which goes when the last process closes it, however that process ends."""
    if hasattr(os, "memfd_create"):  # which some builds of Python lack
        return open(os.memfd_create("kstep"), "w+b")
    return tempfile.TemporaryFile()


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not is_path(value) and getattr(value, "ndim", 1) > 0


def _word(value: Any) -> str:
    return os.fsdecode(value) if is_path(value) else name_of(value)


def option_words(name: str, value: Any) -> Iterator[str]:
    """`max_iter=5` is --max-iter=5. An underscore after a keyword of Python, as in `break_`, is dropped."""
    name = name.rstrip("_")
    flag = f"-{name}" if len(name) == 1 else "--" + name.replace("_", "-")
    if isinstance(value, (bool, np.bool_)):
        if value and name.replace("-", "_") not in (*_SWITCHES, "header"):
            example = ', such as scale="standard"' if name == "scale" else ""
            raise InputError(
                f"{name} cannot be True, as it is not a switch. Give it a value{example}. kstep's --help lists the "
                "options and their values."
            )
        if name != "header":
            yield from [flag] if value else []
            return
        value = "yes" if value else "no"
    if value is None:
        return
    if name == "transform" and isinstance(value, Mapping):
        value = [f"{name_of(column)}={kind}" for column, kind in value.items()]
    if not _is_list(value) or (name == "truth" and isinstance(value, tuple)):
        texts = [_word(value)]
    elif name in _COLUMN_LISTS:
        texts = [",".join(_word(each).replace("\\", "\\\\").replace(",", "\\,") for each in value)]
    elif name in _REPEATABLE:
        texts = [_word(each) for each in value]
    else:
        wanted = "the name of a column of the data" if name == "truth" else "one value"
        raise InputError(f"{name} takes {wanted}, and was given a whole {type(value).__name__}.")
    for text in texts:
        # The equals sign keeps a value such as -200 from being taken for a flag.
        yield from [f"{flag}={text}"] if text and len(name) > 1 else [flag, text]


@dataclasses.dataclass(frozen=True)
class HandedOver:
    """Data in the form in which the program was once given it."""

    content: bytes


class Invocation(contextlib.ExitStack):
    """The arguments of one start of the program, and the files in memory that they name.

    Leaving the `with` block closes our copies of those files. A program that was started keeps its own.
    """

    def __init__(self, *subcommand: str, folder: str | None = None) -> None:
        """The program works in `folder`, or else where we do."""
        super().__init__()
        self.arguments = [os.path.abspath(find_program()), *subcommand]
        self._folder = folder
        self.descriptors: list[int] = []
        self._environment = dict(os.environ)
        self._roles: dict[str, str] = {}  # what each file in memory is, by its path

    def new_file(self, role: str) -> tuple[IO[bytes], str]:
        """A file in memory, and the path under which both we and the program can open it."""
        file = self.enter_context(memory_file())
        path = f"/dev/fd/{file.fileno()}"
        self.descriptors.append(file.fileno())
        self._roles[path] = role
        return file, path

    def add_path(self, location: Any) -> None:
        """A string may also name a sample or a generator. A Path is always a file."""
        path = os.path.expanduser(os.fsdecode(location))
        may_be_mistaken = not isinstance(location, str) or path.startswith("-")
        self.arguments.append(os.path.join(os.curdir, path) if may_be_mistaken else path)

    def add_data(self, data: Any) -> None:
        if not is_path(data):
            self.arguments.append(self._hand_over(data, "data"))
            return
        self.add_path(data)
        library = _LIBRARY_FOR_ENDING.get(Path(os.fsdecode(data)).suffix.lower())
        if library and importlib.util.find_spec(library):
            self._environment.setdefault("KSTEP_PYTHON", sys.executable)

    def add_options(self, options: Mapping[str, Any]) -> None:
        for name, value in options.items():
            is_in_memory = name == "init" and value is not None and not is_path(value)
            self.arguments += option_words(name, self._hand_over(value, name) if is_in_memory else value)

    def _hand_over(self, value: Any, role: str) -> str:
        file, path = self.new_file(role)
        if isinstance(value, (Run, HandedOver)):
            file.write(json.dumps(value.json).encode() if isinstance(value, Run) else value.content)
            file.flush()
        else:
            write_column_file(file, table_of(value))
        return path

    def small_copy(self, role: str) -> HandedOver | None:
        """What was handed over in this role, unless that is nothing or large."""
        for path, its_role in self._roles.items():
            if its_role == role and os.path.getsize(path) <= _MOST_COPIED_BYTES:
                number = int(Path(path).name)
                return HandedOver(os.pread(number, _MOST_COPIED_BYTES, 0))
        return None

    def start(self, **settings: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            self.arguments,
            stdin=subprocess.DEVNULL,
            pass_fds=self.descriptors,
            env=self._environment,
            cwd=self._folder,
            **settings,
        )

    def run(self, good_statuses: tuple[int, ...] = (0,)) -> tuple[bytes, list[str]]:
        """Waits for the program, and returns what it printed and its notes."""
        with self.start(stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                output, log = process.communicate()
            finally:
                end(process)
        if process.returncode not in good_statuses:
            raise self.failure(process.returncode, log)
        return output, [line.removeprefix("note: ") for line in self._lines(log) if line.startswith("note: ")]

    def with_roles(self, message: str) -> str:
        """The path of a file in memory would mean nothing to the user."""
        for path, role in self._roles.items():
            message = message.replace(f"'{path}'", f"'{role}'")
        return message

    def _lines(self, log: bytes) -> list[str]:
        return self.with_roles(log.decode(errors="replace")).split("\n")

    def failure(self, status: int, log: bytes) -> KstepError:
        """From the program's exit status, and what it wrote to standard error."""
        lines = self._lines(log)
        messages = [line.removeprefix("kstep: ") for line in lines if line.startswith("kstep: ")]
        if messages and status >= 0:
            return error_for(status, messages[-1])
        how = f"exited with status {status}" if status >= 0 else f"was ended: {signal.strsignal(-status)}"
        return MachineError(" ".join([f"kstep {how}.", *lines[-4:]]).strip())


def end(process: subprocess.Popen[bytes]) -> None:
    """Ends the process if it still runs, as after Ctrl-C. SIGTERM lets it clean up first."""
    try:
        process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_END)
    finally:
        process.kill()
        process.wait()
