"""Both windows as a desktop sees them: on other keyboards, on a small screen, and under Wayland."""

from __future__ import annotations

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from session import KSTEP, Session, wait_for

CANVAS = {"dark": (0x10, 0x13, 0x18), "light": (0xFF, 0xFF, 0xFF)}
# XKB's codes for the keys that a US keyboard marks so.
KEY_Q, KEY_A, KEY_L = 24, 38, 46


def wait_for_canvas(session: Session, theme: str, left: float = 0, right: float = 1) -> None:
    """Until the theme's canvas fills a good part of the screen between these fractions of its width."""
    columns = slice(int(left * session.size[0]), int(right * session.size[0]))
    wait_for(lambda: (session.screen()[:, columns] == CANVAS[theme]).all(2).mean() > 0.1)


def doctor(session: Session, program: str = KSTEP, **variables: str) -> dict[str, object]:
    report = subprocess.check_output([program, "doctor", "--json"], env=session.environment | variables)
    return dict(json.loads(report)["windows"])


class Sessions(unittest.TestCase):
    def open_window(self, layout: str, *arguments: str) -> tuple[Session, subprocess.Popen[bytes]]:
        session = self.enterContext(Session(1366, 768, layout))
        session.start_openbox()
        window = session.start(KSTEP, *arguments, "--theme", "dark")
        wait_for_canvas(session, "dark")
        return session, window

    def test_on_a_french_keyboard_keys_act_by_their_letters(self) -> None:
        for arguments in ([], ["present"]):
            session, window = self.open_window("fr", *arguments)
            session.xdotool(f"key ctrl+{KEY_Q} {KEY_L}")  # Ctrl+A, and L
            wait_for_canvas(session, "light")
            session.xdotool(f"key ctrl+{KEY_A}")
            self.assertEqual(window.wait(120), 0)

    def test_on_a_russian_keyboard_keys_act_by_their_places(self) -> None:
        for arguments in ([], ["present"]):
            session, window = self.open_window("ru", *arguments)
            session.xdotool(f"key {KEY_L}")
            wait_for_canvas(session, "light")
            session.xdotool(f"key ctrl+{KEY_Q}")
            self.assertEqual(window.wait(120), 0)

    def test_the_workbench_fits_a_small_screen_and_a_scaled_one(self) -> None:
        for width, height, scale in [(1366, 768, "1"), (1920, 1080, "1.5"), (1366, 768, "1.5")]:
            with self.subTest(width=width, scale=scale), Session(width, height) as session:
                session.start_openbox()
                session.start(KSTEP, QT_SCALE_FACTOR=scale)
                wait_for_canvas(session, "dark")
                window = session.xdotool("getactivewindow").strip()
                lines = session.on_x("xwininfo", "-id", window).decode().splitlines()
                found = dict(line.strip().split(": ", 1) for line in lines if ": " in line)
                self.assertLessEqual(int(found["Absolute upper-left X"]) + int(found["Width"]), width)
                self.assertLessEqual(int(found["Absolute upper-left Y"]) + int(found["Height"]), height)

    def test_under_wayland_with_two_outputs_f5_presents(self) -> None:
        session = self.enterContext(Session(2400, 760, "ru"))
        session.start_weston()
        session.xdotool("mousemove 600 400")
        session.start(KSTEP, "--theme", "dark", "--size", "1100x640", WAYLAND_DEBUG="client")
        self.assertEqual(session.logged("log", r'set_app_id\("(.*?)"'), "kstep")
        wait_for_canvas(session, "dark", right=0.5)
        session.xdotool("key F5")
        # Weston 10 lets no client of XWayland choose its output, and GLFW 3.3 makes the presenter one.
        windows = str(doctor(session))
        self.assertRegex(windows, "True.*both open on Wayland")
        wait_for_canvas(session, "light", left=0 if "X11" in windows else 0.5)
        session.xdotool(f"key ctrl+{KEY_Q}")
        wait_for(lambda: (session.screen() == CANVAS["light"]).all(2).mean() < 0.01)

    def test_doctor_opens_both_windows(self) -> None:
        session = self.enterContext(Session(640, 480))
        self.assertRegex(str(doctor(session)), "True.*both open on X11")
        self.assertRegex(str(doctor(session, DISPLAY=":no-such-number")), "False.*Check DISPLAY")
        old_opengl = {"__GLX_VENDOR_LIBRARY_NAME": "mesa", "MESA_GL_VERSION_OVERRIDE": "2.1"}
        self.assertRegex(str(doctor(session, KSTEP, **old_opengl)), "False.*OpenGL 3.3")

        for name in ("kstep", "kstep-workbench"):
            shutil.copy(Path(KSTEP).with_name(name), session.folder)
        (session.folder / "kstep-presenter").write_text("#!/bin/sh\necho 'kstep: no GLFW.' >&2; exit 3\n")
        (session.folder / "kstep-presenter").chmod(0o755)
        self.assertRegex(
            str(doctor(session, str(session.folder / "kstep"))), "False.*presenter cannot open: no GLFW"
        )


if __name__ == "__main__":
    unittest.main()
