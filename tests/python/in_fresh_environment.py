"""Builds the wheel, installs it in a fresh environment outside the checkout, and runs this folder's tests there.

It needs pip's package index. In an environment that has the package and LIBRARIES, any of those tests can be run
alone with unittest, given KSTEP and a display.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
PACKAGE = HERE.parents[1] / "app/python"
LIBRARIES = ["pandas", "polars", "scikit-learn", "xlsxwriter"]

# With NumPy alone, and with no other library to lean on.
BARE = """
import importlib.resources, kstep, sys
assert kstep.__file__.startswith(sys.prefix), kstep.__file__
assert (importlib.resources.files("kstep") / "py.typed").is_file()
assert kstep.fit([[0], [2], [10], [12]], k=2, init="first").means.tolist() == [[1], [11]]
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ignored = ("PYTHONPATH", "KSTEP_PYTHON")
        environment = {key: text for key, text in os.environ.items() if key not in ignored}
        environment["XDG_STATE_HOME"] = str(scratch / "state")  # away from the user's own autosaves

        def python(*arguments: str | Path) -> None:
            subprocess.run([scratch / "env/bin/python", *arguments], cwd=scratch, env=environment, check=True)

        venv.create(scratch / "env", with_pip=True, symlinks=True)
        pip = ("-m", "pip", "--quiet", "--disable-pip-version-check")
        python(*pip, "wheel", "--no-deps", PACKAGE)
        (wheel,) = scratch.glob("kstep-*-py3-none-any.whl")
        python(*pip, "install", wheel)
        python("-c", BARE)
        python(*pip, "install", "--no-compile", f"{wheel}[readers]", *LIBRARIES)
        environment["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
        python("-m", "unittest", "discover", "--start-directory", HERE, "--pattern", "*_test.py")


if __name__ == "__main__":
    main()
