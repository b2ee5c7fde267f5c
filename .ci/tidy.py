"""Runs clang-tidy on the C++ files that are named, or on all that are in git. Run ./run test first.

It takes each file alone, which also shows that none relies on another's includes, as a unity build lets it.
The compiler's precompiled headers are of no use to clang, so it is given its own first.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

VERSION = 22
FOLDER = "build/tidy"


def compile_commands() -> list[dict[str, str]]:
    """Those of a build like the one in build/, but with each file compiled alone."""
    flags = Path("build/run-flags").read_text().split()
    command = ["cmake", "-S", ".", "-B", FOLDER, "-G", "Ninja", *flags, "-DCMAKE_UNITY_BUILD=OFF"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    entries: list[dict[str, str]] = json.loads(Path(FOLDER, "compile_commands.json").read_text())
    return entries


def precompile(entry: dict[str, str]) -> None:
    """Repeats the build's command with clang, which looks for NAME.pch where GCC looks for NAME.gch."""
    flags = [word for word in shlex.split(entry["command"])[1:] if word != "-Werror"]
    output = flags.index("-o") + 1
    header = Path(entry["directory"], flags[output]).with_suffix(".pch")
    header.unlink(missing_ok=True)  # or the new one would include the old
    flags[output] = str(header)
    command = [f"clang++-{VERSION}", "-w", "-fpch-instantiate-templates", *flags]
    subprocess.run(command, cwd=entry["directory"], check=True)


def is_clean(source: str) -> bool:
    command = [f"clang-tidy-{VERSION}", "-p", FOLDER, "--quiet", source]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout, done.stderr, sep="", flush=True)
    return done.returncode == 0


def main() -> None:
    entries = compile_commands()
    named = sys.argv[1:] or subprocess.check_output(["git", "ls-files", "*.cpp"], text=True).splitlines()
    # A build without CUDA, or without the windows, has no flags for some files.
    built = {Path(entry["file"]).resolve() for entry in entries}
    sources = [source for source in named if Path(source).resolve() in built]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(
            pool.map(precompile, [entry for entry in entries if entry["file"].endswith("cmake_pch.hxx.cxx")])
        )
        results = list(pool.map(is_clean, sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean.")
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
