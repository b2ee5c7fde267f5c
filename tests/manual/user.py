"""A user of the built programs, who has a scratch home and a working folder."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

KSTEP = os.environ["KSTEP"]
HAS_WINDOWS = os.environ.get("KSTEP_HAS_WINDOWS") != "0"


class User:
    def __init__(self, home: Path, folder: Path, **variables: str) -> None:
        self.folder = folder
        runtime = home / "runtime"
        runtime.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        personal = ("XDG_", "LC_", "LANG", "WAYLAND_")
        self.environment = {name: text for name, text in os.environ.items() if not name.startswith(personal)}
        self.environment |= {"HOME": str(home), "XDG_RUNTIME_DIR": str(runtime), **variables}

    def run(self, *command: str, window: bool = False) -> subprocess.CompletedProcess[str]:
        """Only a command that is to open a window gets the display."""
        environment = dict(self.environment)
        display = environment.pop("DISPLAY", None)
        if window:
            assert display, "the windows need a display: run this under xvfb-run"
            environment["DISPLAY"] = display
        return subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
            check=False,
        )
