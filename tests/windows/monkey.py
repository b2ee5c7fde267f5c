"""Clicks and types at random in a window, and fails on a crash, a hang, an OpenGL error or growth in memory.

    xvfb-run -s "-screen 0 1280x800x24" python3 tests/windows/monkey.py SECONDS SEED [present]

Random keys can save and delete through the file dialogs, so run it as a user who owns nothing of value.
The program is build/bin/kstep unless the variable KSTEP names another.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WIDTH, HEIGHT = 1280, 800
KEYS = [
    *"abcdefghijklmnoprstuvwxyz0123456789",
    *(f"shift+{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"),
    *["Right", "Left", "Next", "Prior", "space"] * 4,
    *[
        "Up",
        "Down",
        "Home",
        "End",
        "Delete",
        "Return",
        "Tab",
        "F1",
        "F2",
        "F8",
        "F9",
        "plus",
        "minus",
        "bracketleft",
        "bracketright",
        "question",
    ],
    *["ctrl+z", "ctrl+shift+z", "ctrl+s", "ctrl+e", "ctrl+o", "shift+Right", "shift+Left", "shift+F1"],
    *["Escape"] * 6,
]
# Qt 6.4 does this in QRhi::create, in a context of its own.
QT_ERROR = "Mesa: User error: GL_INVALID_ENUM in glEnable(GL_POINT_SPRITE)"
MOST_GROWTH_MB = 150  # from the first half's peak to the second's: runs and undo steps are kept on purpose


def gesture(chance: random.Random) -> str:
    def move() -> str:
        return f"mousemove {chance.randrange(WIDTH)} {chance.randrange(HEIGHT)}"

    def stroke() -> str:
        """Mostly within the plot, where it can be a lasso."""
        corners = [f"mousemove {chance.randrange(330, 900)} {chance.randrange(120, 450)}" for _ in range(4)]
        return f"{corners[0]} mousedown 1 sleep 0.05 {' sleep 0.05 '.join(corners[1:])} mouseup 1"

    after_selecting = chance.choice(["k", "shift+Delete", "shift+r", "Escape"])
    return chance.choice(
        [
            f"key {chance.choice(['shift+l', 'shift+w'])} {stroke()} sleep 0.1 key {after_selecting}",
            *[f"key {chance.choice(KEYS)}"] * 4,
            *[f"{move()} click 1"] * 3,
            f"{move()} click --repeat 2 --delay 30 1",
            f"{move()} click {chance.choice('45')}",
            f"{move()} mousedown 1 sleep 0.03 {move()} sleep 0.05 {move()} mouseup 1",
        ]
    )


def xdotool(words: str) -> None:
    """Keys go to the topmost window, as they would under a window manager. It may close at any moment."""
    if words.startswith("key"):
        found = subprocess.run(
            ["xdotool", "search", "--onlyvisible", "--class", "kstep"], capture_output=True, check=False
        )
        for window in found.stdout.split()[-1:]:
            subprocess.run(["xdotool", "windowfocus", window.decode()], capture_output=True, check=False)
    subprocess.run(["xdotool", *words.split()], check=True)


def answers() -> bool:
    """Whether the screen changes, once dialogs are closed and the theme is toggled."""
    before = subprocess.check_output(["xwd", "-root", "-silent"])
    for _ in range(30):
        xdotool(f"key Escape sleep 0.1 mousemove {WIDTH // 2} {HEIGHT // 2} click 1 key l sleep 0.5")
        if subprocess.check_output(["xwd", "-root", "-silent"]) != before:
            return True
    return False


def resident_mb(pid: int) -> int:
    found = re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) // 1024 if found else 0


def play(command: list[str], seconds: float, chance: random.Random, folder: Path) -> str:
    """Returns what went wrong, or nothing. A window that is told to quit is started again."""
    environment = {
        "HOME": str(folder),
        "MESA_DEBUG": "1",
        "LANG": "C.UTF-8",
        "DISPLAY": os.environ["DISPLAY"],
    }
    environment |= {name: os.environ[name] for name in ("PATH", "XAUTHORITY") if name in os.environ}
    end, gestures, starts = time.monotonic() + seconds, 0, 0
    sizes: list[int] = []
    while time.monotonic() < end:
        starts += 1
        with (folder / "log").open("a") as log:
            window = subprocess.Popen(
                command, cwd=folder, env=environment, stderr=log, start_new_session=True
            )
        try:
            time.sleep(2)
            while time.monotonic() < end and window.poll() is None:
                gestures += 1
                xdotool(gesture(chance) + " sleep 0.06")
                sizes.append(resident_mb(window.pid))
                if gestures % 200 == 0 and not answers() and window.poll() is None:
                    return f"it hangs after gesture {gestures}"
            if window.poll() not in (None, 0):
                return f"it ended with status {window.returncode} after gesture {gestures}"
        finally:
            subprocess.run(["pkill", "-KILL", "--session", str(window.pid)], check=False)
            window.wait()
    early, late = max(sizes[: len(sizes) // 2]), max(sizes[len(sizes) // 2 :])
    print(
        f"{gestures} gestures, {starts} starts; at most {early} MB in the first half and {late} MB in the second"
    )
    if "Mesa: User error" in (folder / "log").read_text(errors="replace").replace(QT_ERROR, ""):
        return "OpenGL reported an error"
    return "its memory grows" if late > early + MOST_GROWTH_MB else ""


def main() -> None:
    if len(sys.argv) < 3 or os.getuid() == 0:
        sys.exit(__doc__)
    program = os.path.abspath(os.environ.get("KSTEP", "build/bin/kstep"))
    command = [program, *sys.argv[3:], "blobs:n=500,k=4,d=4", "--size", f"{WIDTH}x{HEIGHT}"]
    with tempfile.TemporaryDirectory() as folder:
        if fault := play(command, float(sys.argv[1]), random.Random(int(sys.argv[2])), Path(folder)):
            sys.exit((Path(folder) / "log").read_text(errors="replace")[-3000:] + fault)


if __name__ == "__main__":
    main()
