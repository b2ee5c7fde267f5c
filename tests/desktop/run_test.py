"""./run on machines that are made of mock programs: their packages, GPUs, drivers and compilers."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REAL_PROGRAMS = "bash cat chmod cp dirname env find grep mkdir nproc rm sed sort tail timeout touch tr true"

# Each mock also adds its command line to the file `calls`. The variables describe the machine.
MOCKS = {
    "id": "echo 1000",
    "g++": 'echo "g++ ${GCC:-12}"',
    "sudo": '[ -z "$NO_PASSWORD" ] && exec "$@"',
    "dpkg": 'printf "%s\\n" "$4" "$2" | sort -CV && exit 1 || exit 0',
    "dpkg-query": "cat $HOME/installed",
    "apt-cache": '[ "$1" = pkgnames ] && cat $HOME/offered || echo "Version: ${CMAKE_VERSION:-3.25.1-1}"',
    "apt-get": """
        [ "$1" = install ] || exit 0
        for name in "${@:5}"; do
          grep -qxF "$name" $HOME/offered || exit 100
          echo "installed $name " >>$HOME/installed
        done""",
    "nvidia-smi": '[ -n "$GPUS" ] && printf "%s, ${DRIVER:-580.1}\\n" $GPUS',
    "nvcc": """
        case "$*" in
          --version) echo "Cuda compilation tools, release ${CUDA:-13.0}, V0"; exit ;;
          --list-gpu-code) printf 'sm_%s\\n' 75 80 86 89 90; exit ;;
        esac
        if [ "${GCC:-12}" -gt 14 ] && [[ $* != *"-ccbin g++-1"[0-4]* ]]; then
          echo 'host_config.h:9: error: #error -- unsupported GNU version! gcc versions later than 14 are not' >&2
          exit 1
        fi
        program=${*: -2:1}
        echo '#!/bin/sh
        [ -z "$TRIAL_SAYS" ] || { echo "$TRIAL_SAYS"; exit 1; }' >"$program"
        chmod +x "$program" """,
    "cmake": """
        if [ "$1" = -S ]; then
          [ -z "$NO_LIBRARIES" ] || exit 1
          mkdir -p "$4" && touch "$4/build.ninja"
          printf '%s\\n' "${@:8}" | sed 's/^-D//; s/^KSTEP_TESTS/&:BOOL/' >"$4/CMakeCache.txt"
        elif [ -n "$BAD_KERNEL" ] && grep -q KSTEP_CUDA=ON "$2/CMakeCache.txt"; then
          echo 'labels.cu(7): error: identifier "x" is undefined'; exit 1
        elif [ -n "$BAD_WINDOW" ] && [[ $* == *kstep-workbench* ]]; then
          exit 1
        else
          mkdir -p "$2/bin" && printf '#!/bin/sh\\necho "kstep $*"\\n' >"$2/bin/kstep" && chmod +x "$2/bin/kstep"
        fi""",
    "ctest": "echo tested",
}


class Run(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.checkout = self.home / "a checkout"
        shutil.copytree(ROOT / "cmake", self.checkout / "cmake")
        shutil.copy(ROOT / "run", self.checkout)
        self.bin = self.home / "bin"
        self.bin.mkdir()
        for name in REAL_PROGRAMS.split():
            (self.bin / name).symlink_to(str(shutil.which(name)))
        for name, text in MOCKS.items():
            self.mock(name, text)
        (self.home / "installed").write_text("installed bash \n")
        # This offers every word of the script, and so all its packages.
        words = (ROOT / "run").read_text().replace("(", " ").replace(")", " ").split()
        (self.home / "offered").write_text("\n".join(sorted(set(words))) + "\n")

    def mock(self, name: str, text: str) -> None:
        (self.bin / name).write_text(f'#!{shutil.which("bash")}\necho "{name} $*" >>$HOME/calls\n{text}\n')
        (self.bin / name).chmod(0o755)

    def withdraw(self, package: str) -> None:
        offered = self.home / "offered"
        offered.write_text(offered.read_text().replace(f"\n{package}\n", "\n"))

    def start(self, argument: str, **machine: str) -> subprocess.CompletedProcess[str]:
        (self.home / "calls").write_text("")
        environment = {"PATH": str(self.bin), "HOME": str(self.home), "KSTEP_PYTHON": "python3", **machine}
        command = [str(self.checkout / "run"), argument]
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, check=False, timeout=120
        )

    def calls(self, start: str) -> list[str]:
        return [line for line in (self.home / "calls").read_text().splitlines() if line.startswith(start)]

    def cache(self) -> list[str]:
        return (self.checkout / "build/CMakeCache.txt").read_text().splitlines()

    def works(self, **machine: str) -> str:
        """Runs twice, and returns the line about the CPU, if there is one. The second run must only build."""
        lines = []
        for _ in range(2):
            done = self.start("doctor", **machine)
            self.assertEqual((done.returncode, done.stdout), (0, "kstep doctor\n"), done.stderr)
            lines.append([line for line in done.stderr.splitlines() if "CPU" in line])
        for slow in ("sudo", "apt-", "cmake -S", "nvcc -std"):
            self.assertEqual(self.calls(slow), [])
        self.assertEqual(lines[0], lines[1])
        self.assertLessEqual(len(lines[0]), 1)
        return "".join(lines[0])

    def test_a_good_gpu_is_built_for(self) -> None:
        self.assertEqual(self.works(GPUS="8.6"), "")
        self.assertIn("CMAKE_CUDA_ARCHITECTURES=86", self.cache())
        self.assertIn("installed qt6-wayland", (self.home / "installed").read_text())

    def test_the_build_is_for_every_gpu_that_cuda_might_take(self) -> None:
        self.assertEqual(self.works(GPUS="6.1 8.9 7.5 8.9 12.0"), "")
        self.assertIn("CMAKE_CUDA_ARCHITECTURES=75;89;80", self.cache())

    def test_an_old_gpu_or_toolkit_gives_the_cpu(self) -> None:
        for machine, reason in [
            ({"GPUS": "6.1"}, "the GPU is an sm_61"),
            ({"GPUS": "8.6", "CUDA": "11.8"}, "no nvcc of CUDA 12"),
            ({"GPUS": "8.6", "CUDACXX": "absent"}, "no nvcc of CUDA 12"),
            ({"GPUS": "8.6", "GCC": "15"}, "cannot compile a trial program (unsupported GNU version)"),
        ]:
            with self.subTest(reason):
                self.assertIn(reason, self.works(**machine))
                self.assertIn("KSTEP_CUDA=OFF", self.cache())

    def test_an_older_compiler_is_taken_up_once_it_is_installed(self) -> None:
        self.assertIn("unsupported GNU", self.works(GPUS="8.6", GCC="15"))
        for version in (9, 13, 15):
            self.mock(f"g++-{version}", "")
        self.assertEqual(self.works(GPUS="8.6", GCC="15"), "")
        self.assertIn(f"CMAKE_CUDA_HOST_COMPILER={self.bin}/g++-13", self.cache())

    def test_a_gpu_that_fails_the_trial_is_tried_again_without_a_new_build(self) -> None:
        reason = "the NVIDIA driver is too old."
        self.assertEqual(
            self.works(GPUS="8.6", TRIAL_SAYS=reason), f"kstep computes on the CPU, because {reason}"
        )
        self.assertNotIn("CPU", self.start("doctor", GPUS="8.6").stderr)
        self.assertEqual(self.calls("cmake -S"), [])

    def test_kernels_that_do_not_compile_give_the_cpu_but_fail_the_tests(self) -> None:
        self.assertNotEqual(self.start("test", GPUS="8.6", BAD_KERNEL="1").returncode, 0)
        self.assertIn('does not build (identifier "x" is undefined)', self.works(GPUS="8.6", BAD_KERNEL="1"))
        self.assertNotEqual(self.start("test", GPUS="8.6", BAD_KERNEL="1").returncode, 0)

    def test_another_error_is_not_blamed_on_cuda(self) -> None:
        done = self.start("doctor", GPUS="8.6", BAD_WINDOW="1")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertEqual(self.works(GPUS="8.6"), "")

    def test_the_tests_stay_configured(self) -> None:
        self.assertEqual(self.start("test", GPUS="8.6").stdout, "tested\n")
        self.start("doctor", GPUS="8.6")
        self.assertEqual(self.calls("cmake -S"), [])

    def test_a_package_that_another_provides_is_not_missing(self) -> None:
        self.withdraw("libqt6opengl6-dev")
        (self.home / "installed").write_text("installed qt6-base-dev other, libqt6opengl6-dev (= 6.8)\n")
        self.assertNotIn("libqt6opengl6-dev", self.start("doctor").stderr)

    def test_a_package_that_apt_lacks_does_not_hold_up_the_rest(self) -> None:
        self.withdraw("qt6-wayland")
        self.works()
        self.assertIn("installed ffmpeg", (self.home / "installed").read_text())

    def test_a_refused_password_is_asked_for_again_only_if_the_build_fails(self) -> None:
        for _ in range(2):
            self.assertEqual(self.start("doctor", NO_PASSWORD="1", NO_LIBRARIES="1").returncode, 3)
            self.assertEqual(self.calls("sudo"), ["sudo true"])
        self.works(NO_PASSWORD="1")

    def test_without_apt_it_lists_what_is_needed(self) -> None:
        (self.bin / "apt-get").unlink()
        done = self.start("doctor", NO_LIBRARIES="1")
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, r"(?s)libimgui-dev.*environment\.yml")

    def test_a_system_that_is_too_old_is_told_so_before_root_is_asked_for(self) -> None:
        done = self.start("doctor", CMAKE_VERSION="3.22.1-1ubuntu1")
        self.assertRegex(done.stderr, r"(?s)CMake 3\.22.*environment\.yml")
        self.assertEqual(self.calls("sudo"), [])

    def test_a_conda_environment_takes_the_place_of_apt(self) -> None:
        (self.home / "conda-meta").mkdir()
        (self.home / "conda-meta/imgui-1.92.json").touch()
        self.assertEqual(self.start("doctor", CONDA_PREFIX=str(self.home)).returncode, 0)
        self.assertEqual(self.calls("sudo"), [])
        self.assertIn(f"CMAKE_PREFIX_PATH={self.home}", self.cache())


if __name__ == "__main__":
    unittest.main()
