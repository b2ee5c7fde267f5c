"""A desktop of the test's own: an X server, on which Weston can run with two outputs, side by side."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

KSTEP = os.environ["KSTEP"]
T = TypeVar("T")


def wait_for(condition: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline, "the desktop never got there"
        time.sleep(0.2)
    return result


class Session(ExitStack):
    """Whatever it has started ends with it."""

    def __init__(self, width: int, height: int, layout: str = "us") -> None:
        super().__init__()
        self.size = (width, height)
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        personal = ("XDG_", "WAYLAND_", "QT_", "DISPLAY")
        self.environment = {name: text for name, text in os.environ.items() if not name.startswith(personal)}
        self.environment |= {"HOME": str(self.folder), "XDG_RUNTIME_DIR": str(self.folder)}
        self.start(
            "Xvfb", "-displayfd", "1", "-noreset", "-r", "-screen", "0", f"{width}x{height}x24", log="display"
        )
        self.display = ":" + self.logged("display", r"(?m)^(\d+)$")
        self.environment["DISPLAY"] = self.display
        self.on_x("setxkbmap", layout)

    def start(self, *command: str, log: str = "log", **variables: str) -> subprocess.Popen[bytes]:
        with (self.folder / log).open("ab") as output:
            process = subprocess.Popen(
                command, cwd=self.folder, env=self.environment | variables, stdout=output, stderr=output
            )
        self.callback(process.wait)
        self.callback(process.terminate)
        return process

    def logged(self, log: str, pattern: str) -> str:
        """Waits for the pattern, and returns its group."""
        return wait_for(lambda: re.search(pattern, (self.folder / log).read_text(errors="replace")))[1]

    def on_x(self, *command: str) -> bytes:
        """Runs a tool on the X server that is underneath all."""
        return subprocess.check_output(command, env=self.environment | {"DISPLAY": self.display}, timeout=180)

    def xdotool(self, words: str) -> str:
        return self.on_x("xdotool", *words.split()).decode()

    def start_openbox(self) -> None:
        self.start("openbox", "--sm-disable", "--startup", "echo ready", log="openbox")
        self.logged("openbox", "(ready)")

    def start_weston(self) -> None:
        """Programs that are started from then on are its clients, directly or through XWayland."""
        width, height = self.size[0] // 2, self.size[1]
        options = (
            "--backend=x11-backend.so --use-pixman --no-config --xwayland --idle-time=0 --socket=wayland"
        )
        self.start(
            "weston",
            *options.split(),
            "--output-count=2",
            f"--width={width}",
            f"--height={height}",
            log="weston",
        )
        xwayland = self.logged("weston", r"listening on display (:\d+)")
        self.environment |= {"DISPLAY": xwayland, "WAYLAND_DISPLAY": "wayland", "XDG_SESSION_TYPE": "wayland"}
        first, second = re.findall(r"window id (\d+)", (self.folder / "weston").read_text())
        self.xdotool(f"windowmove --sync {second} {width} 0 windowfocus --sync {first}")

    def screen(self) -> NDArray[np.uint8]:
        width, height = self.size
        grab = f"ffmpeg -v error -nostdin -f x11grab -draw_mouse 0 -i {self.display} -frames:v 1 -f rawvideo -pix_fmt rgb24 -"
        return np.frombuffer(self.on_x(*grab.split()), np.uint8).reshape(height, width, 3)
