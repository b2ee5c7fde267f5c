"""The commands that open the workbench. Its window outlives the Python program, so that no work in it is lost."""

from __future__ import annotations

import contextlib
import os
import shlex
import subprocess
import threading
from collections import deque
from concurrent.futures import Future, wait
from pathlib import Path
from typing import IO, Any

from ._errors import InputError, KstepError, error_for
from ._pages import SavedWorkspace, scratch_folder
from ._program import Invocation, end, is_path, memory_file
from ._results import Run
from .trace import Trace, Watcher

_POLL_SECONDS = 0.05


class _Window:
    """The workbench's process, with a pipe to it and one from it."""

    def __init__(self, invocation: Invocation, pipes_option: str) -> None:
        their_reading, our_writing = os.pipe()
        our_reading, their_writing = os.pipe()
        self.writing: IO[bytes] = open(our_writing, "wb", buffering=0)  # noqa: SIM115 (close_pipes closes it)
        self.reading: IO[bytes] = open(our_reading, "rb")  # noqa: SIM115
        self.invocation = invocation
        invocation.add_options({pipes_option: f"{their_reading},{their_writing}"})
        invocation.descriptors += [their_reading, their_writing]
        self._log = memory_file()
        self._log_lock = threading.Lock()  # another thread may close it
        self._logged = b""
        try:
            # In a session of its own, it is spared the Ctrl-C that is meant for Python.
            self.process = invocation.start(
                stdout=subprocess.DEVNULL, stderr=self._log, start_new_session=True
            )
        finally:
            os.close(their_reading)
            os.close(their_writing)

    def close_pipes(self) -> None:
        self.writing.close()
        self.reading.close()

    def _read_log(self) -> bytes:
        """Leaves the file's position alone, since the process shares it."""
        with self._log_lock:
            if not self._log.closed:
                number = self._log.fileno()
                self._logged = os.pread(number, os.fstat(number).st_size, 0)
            return self._logged

    def _close_log(self) -> None:
        with self._log_lock:
            self._log.close()

    def reported_failure(self) -> KstepError | None:
        """A window that cannot open its data or read a record says so, and stays open."""
        log = self._read_log()
        return self.invocation.failure(2, log) if b"\nkstep: " in b"\n" + log else None

    def wait(self) -> KstepError:
        """Waits until the process has ended. Returns why it did, for a caller that did not expect it."""
        status = self.process.wait()
        log = self._read_log()
        self._close_log()
        return self.invocation.failure(status, log)

    def abandon(self) -> None:
        self.close_pipes()
        end(self.process)
        self._close_log()


class View:
    """An open workbench, which `show` returns. docs/scripting.md describes the lines that pass between the two."""

    def __init__(self, window: _Window, exports_workspace: bool) -> None:
        """With `exports_workspace`, each result comes with the workspace from which a notebook draws it."""
        self._window = window
        self._exports_workspace = exports_workspace
        self._lock = threading.Lock()  # keeps the commands and `_unanswered` in one order
        self._unanswered: deque[Future[None]] = deque()
        self._is_closed = False
        self._last_run: Future[Run] = Future()
        self._listener = threading.Thread(target=self._listen, name="kstep workbench", daemon=True)
        self._listener.start()

    @property
    def closed(self) -> bool:
        return self._is_closed

    def result(self) -> Run:
        """The open run up to the step that is shown, with the selected rows as its `selection`.

        Once the window is closed, it is the run that the window showed last.
        """
        with scratch_folder() as scratch:
            answer = self._export(scratch)
            if answer is None:
                return self._last_run.result()
            answer.result()
            return _exported_run(scratch)

    def execute(self, commands: str) -> None:
        """Gives the window script commands, one on each line, and waits until each has had its whole effect."""
        for line in map(str.strip, commands.split("\n")):
            if line and not line.startswith("#"):
                answer = self._send(line)
                if answer is None:
                    raise InputError("the window has been closed. Open another.")
                answer.result()

    def wait(self) -> Run:
        """Waits until the user closes the window, and returns its last run."""
        self._listener.join()
        return self.result()

    def close(self) -> None:
        """Closes the window with no question. The user's unsaved work is kept for File → Restore unsaved work."""
        self._send("quit")
        self._listener.join()

    def __enter__(self) -> View:  # noqa: PYI034 (typing.Self needs Python 3.11)
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<View: the workbench is {'closed' if self.closed else 'open'}>"

    def _export(self, scratch: Path, is_last: bool = False) -> Future[None] | None:
        if self._exports_workspace:
            self._send(shlex.join(["export", "workspace", str(scratch / "run.kstep")]))
        return self._send(shlex.join(["export", "run", str(scratch / "run")]), is_last)

    def _send(self, line: str, is_last: bool = False) -> Future[None] | None:
        """Returns None if the window is closed."""
        with self._lock:
            if self._is_closed:
                return None
            self._is_closed = is_last
            answer: Future[None] = Future()
            self._unanswered.append(answer)
            with contextlib.suppress(BrokenPipeError):  # `_listen` reports why the workbench has gone
                self._window.writing.write(os.fsencode(line) + (b"\n\n" if is_last else b"\n"))
            return answer

    def _listen(self) -> None:
        """Passes on the workbench's answers until it has ended. It runs on a thread of its own."""
        with contextlib.ExitStack() as stack:
            exported = None
            for line in self._window.reading:
                word, _, rest = line.decode(errors="replace").rstrip("\n").partition(" ")
                if word == "closed":
                    scratch = stack.enter_context(scratch_folder())
                    exported = self._export(scratch, is_last=True)
                elif word == "ok":
                    self._unanswered.popleft().set_result(None)
                else:
                    status, _, message = rest.partition(" ")
                    message = self._window.invocation.with_roles(message)
                    self._unanswered.popleft().set_exception(error_for(int(status), message))
            failure = self._window.wait()
            with self._lock:
                self._is_closed = True
                self._window.close_pipes()
            for answer in self._unanswered:
                answer.set_exception(failure)
            try:
                if exported is None:
                    raise failure
                exported.result()
                self._last_run.set_result(_exported_run(scratch))
            except Exception as error:  # noqa: BLE001 (`result` raises it again)
                self._last_run.set_exception(error)


def _exported_run(scratch: Path) -> Run:
    return Run(scratch / "run", draw=SavedWorkspace(scratch / "run.kstep"))


def show(data: Any, k: int | None = None, **options: Any) -> View:
    """Opens the workbench on `data`, and returns while that is still being loaded.

    `data` and the keywords are as for `fit`, with the window's own options, such as `theme` and `script`.
    """
    with Invocation() as invocation:
        invocation.add_data(data)
        invocation.add_options({"k": k, **options})
        # A workspace must hold any data that has no file, and would be slow to write if that were large.
        exports_workspace = is_path(data) or invocation.small_copy("data") is not None
        window = _Window(invocation, "commands")
    try:
        if window.reading.readline() != b"ready\n":
            raise window.wait()
    except BaseException:
        window.abandon()
        raise
    return View(window, exports_workspace)


class _WindowWatcher(Watcher):
    """Raises the error for which the window has stopped watching, such as a record of the wrong shape."""

    def __init__(self, window: _Window, trace_path: str | os.PathLike[str]) -> None:
        self._window = window
        super().__init__(
            f"/dev/fd/{window.writing.fileno()}", f"/dev/fd/{window.reading.fileno()}", trace_path
        )

    def send(self, line: str) -> None:
        is_record = self.is_connected and line.startswith("{")
        super().send(line)
        if is_record and not self.is_connected and (failure := self._window.reported_failure()):
            raise failure


def _connect(window: _Window, trace_path: str | os.PathLike[str]) -> Watcher:
    """Waits until the window has its data and takes records."""
    connected: Future[Watcher] = Future()

    def connect() -> None:
        try:
            connected.set_result(_WindowWatcher(window, trace_path))
        except (OSError, ValueError) as error:
            connected.set_exception(error)

    threading.Thread(target=connect, name="kstep watcher", daemon=True).start()
    while not wait([connected], _POLL_SECONDS).done:
        if failure := window.reported_failure():
            raise failure
    watcher = connected.result()
    if not watcher.is_connected and window.process.wait() != 0:
        raise window.wait()
    return watcher


def watch(data: Any, *, trace: str | os.PathLike[str] = os.devnull, **options: Any) -> Trace:
    """Opens the workbench on `data`, and returns a `Trace` whose records it draws and checks as they come.

    Each `record` waits until the user lets the program go on. Once the window is closed, none waits. The records
    are also written to the file `trace`. The other keywords are the options of `kstep watch`.
    """
    with Invocation("watch") as invocation:
        invocation.add_data(data)
        invocation.add_options(options)
        window = _Window(invocation, "pipes")
    try:
        recorder = Trace(trace, watcher=_connect(window, trace))
    except BaseException:
        window.abandon()
        raise
    window.close_pipes()  # the watcher has opened its own
    threading.Thread(
        target=window.wait, name="kstep workbench", daemon=True
    ).start()  # so that no zombie is left
    return recorder
