"""kstep check DATA -- PROGRAM: programs that run well, crash, hang and use older writers."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from programs import CheckCase

KSTEP = Path(os.environ["KSTEP"])
EXAMPLES = Path(__file__).resolve().parents[2] / "assets" / "trace"

# k-means on the rows 0, 2, 3, 10 and 11, worked by hand.
RIGHT = """
import os, time
from kstep_trace import Trace
trace = Trace("trace.jsonl")
trace.record([[0], [2]])
trace.record([[0], [6.5]])
"""
# As the writers of 0.1.0 do, it knows only its file.
FILE_ONLY = """
with open("trace.jsonl", "w") as file:
    for means in [[0], [2]], [[0], [6.5]], [[1], [9]]:
        print('{"means": %s}' % list(means), file=file, flush=True)
"""
# A debugger, which stops the writer for longer than the timeout. The writer then sends one more record.
UNDER_A_DEBUGGER = f"""
import ctypes, os, signal, time
TRACEME, DETACH = 0, 17
ptrace = ctypes.CDLL(None).ptrace
if writer := os.fork():
    os.waitpid(writer, 0)
    time.sleep(7)
    ptrace(DETACH, writer, None, None)
    os.waitpid(writer, 0)
    os._exit(0)
{RIGHT}
assert ptrace(TRACEME, 0, None, None) == 0
signal.raise_signal(signal.SIGTRAP)
trace.record([[5 / 3], [10.5]])
trace.close()
"""


class Live(CheckCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "rows.csv").write_text("x\n0\n2\n3\n10\n11\n")

    def kstep(self, *words: str | Path, **options: Any) -> Any:
        command = [KSTEP, "check", *words]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False, **options
        )

    def python(self, source: str, *words: str, **options: Any) -> Any:
        return self.kstep("rows.csv", "--json", *words, "--", sys.executable, "-c", source, **options)

    def test_the_report_is_that_of_the_file_and_the_output_stays_out_of_it(self) -> None:
        # The example writes its data itself.
        live = self.kstep(
            "points.npy", "--json", "--", sys.executable, EXAMPLES / "example_em.py", "--no-half"
        )
        self.assertEqual(live.returncode, 1)
        self.assertIn("iteration 30: log-likelihood", live.stderr)
        report = json.loads(live.stdout)
        self.assertEqual(report.pop("program"), {"end": "exited with status 0", "failed": False})
        self.assertEqual(report, self.check_files("points.npy", "em.jsonl"))
        self.assertEqual(report["first_fault"]["iteration"], 1)

    def test_the_em_example_is_right(self) -> None:
        ran = self.kstep("points.npy", "--", sys.executable, EXAMPLES / "example_em.py")
        self.assertEqual(ran.returncode, 0, ran.stdout)

    def test_the_c_header_sends_its_first_trace_and_still_writes_all_its_files(self) -> None:
        for name in "trace-writer-c", "trace-writer-cxx":
            ran = self.kstep("rows.csv", "--json", "--", KSTEP.with_name(name))
            report = json.loads(ran.stdout)
            self.assertEqual((report["verdict"], report["program"]["failed"]), ("agrees", False))
            self.assertIn("watches an earlier trace, and not mixture.jsonl", ran.stderr)
            self.assertEqual(len((self.folder / "mixture.jsonl").read_text().splitlines()), 2)

    def test_of_traces_that_are_written_at_once_only_one_is_watched(self) -> None:
        source = """
import os
from kstep_trace import Trace
for start in range(8):
    if os.fork() == 0:
        with Trace(f"{start}.jsonl") as trace:
            for _ in range(50):
                trace.record([[5 / 3], [10.5]][:: 1 if start % 2 else -1])
        os._exit(0)
for _ in range(8):
    os.wait()
"""
        report = json.loads(self.python(source).stdout)
        self.assertEqual((report["verdict"], report["iterations"]), ("agrees", 49))

    def test_a_file_of_labels_is_found_beside_the_trace(self) -> None:
        (self.folder / "out").mkdir()
        np.save(self.folder / "out/labels.npy", [0, 1, 1, 1, 1])
        source = RIGHT.replace('"trace', '"out/trace').replace("[6.5]]", "[6.5]], labels='labels.npy'")
        self.assertEqual(self.python(source).returncode, 0)
        self.assertEqual(self.python(source, "out/trace.jsonl").returncode, 0)

    def test_a_program_may_work_on_after_its_trace(self) -> None:
        ran = self.python(RIGHT + "trace.close(); time.sleep(4); print('saved')", "--timeout", "3")
        self.assertIn("saved", ran.stderr)

    def test_a_trace_that_is_left_open_is_told_of(self) -> None:
        script = '"$0" -c "$1"; true'
        ran = self.kstep("rows.csv", "--", "sh", "-c", script, sys.executable, RIGHT + "os.abort()")
        self.assertIn("exited with status 0 without closing its trace", ran.stdout)
        self.assertIn("may have crashed", ran.stderr)

    def test_a_program_that_fails_keeps_its_steps(self) -> None:
        for ending, words in [
            ("os.kill(os.getpid(), 11)", "SIGSEGV"),
            ("raise SystemExit(7)", "exited with status 7"),
            ("trace.close(); raise SystemExit(7)", "exited with status 7"),
        ]:
            ran = self.python(RIGHT + ending)
            report = json.loads(ran.stdout)
            self.assertEqual((ran.returncode, report["verdict"], report["iterations"]), (1, "agrees", 1))
            self.assertIn(words, report["summary"])

    def test_a_program_that_hangs_is_ended_with_the_programs_that_it_started(self) -> None:
        # The child keeps standard error open, so this returns only once it has been ended too.
        ran = self.python(RIGHT + "os.system('sleep 9999')", "--timeout", "5", timeout=300)
        self.assertEqual(ran.returncode, 1)
        self.assertIn("ended after 5 s without a record", json.loads(ran.stdout)["summary"])

    def test_time_in_a_debugger_does_not_count_towards_the_timeout(self) -> None:
        # Where a file is followed, kstep knows only the launcher's process.
        for followed in [], ["trace.jsonl"]:
            ran = self.python(UNDER_A_DEBUGGER, *followed, "--timeout", "5", timeout=300)
            report = json.loads(ran.stdout)
            self.assertEqual((report["program"]["failed"], report["iterations"]), (False, 2))
            self.assertEqual(ran.stderr.count("A debugger has stopped the program"), 1)

    def test_the_program_does_not_outlive_a_kstep_that_is_interrupted_or_killed(self) -> None:
        for sent in signal.SIGINT, signal.SIGKILL:
            source = RIGHT + "print(os.getpid()); time.sleep(9999)"
            command = [str(KSTEP), "check", "rows.csv", "--", sys.executable, "-c", source]
            with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as kstep:
                assert kstep.stderr
                program = os.pidfd_open(int(kstep.stderr.readline()))
                self.addCleanup(os.close, program)
                kstep.send_signal(sent)
                self.assertEqual(select.select([program], [], [], 120)[0], [program])

    def test_no_step_is_an_error_that_says_why(self) -> None:
        for source, words in [
            ("raise SystemExit(3)", "exited with status 3 before it sent a record"),
            (FILE_ONLY, "DATA TRACE -- PROGRAM"),
            (RIGHT.replace("trace.record([[0], [6.5]])", "os.abort()"), "SIGABRT"),
        ]:
            ran = self.python(source)
            self.assertEqual(ran.returncode, 2)
            self.assertIn(words, ran.stderr)
        self.assertIn("cannot be started", self.kstep("rows.csv", "--", "./nothing").stderr)

    def test_the_file_of_an_older_writer_is_followed_and_a_stale_one_is_not(self) -> None:
        (self.folder / "trace.jsonl").write_text('{"means": [[0], [2]]}\n{"means": [[0], [6.5]]}\n')
        self.assertIn("before it wrote a record", self.python("pass", "trace.jsonl").stderr)
        report = json.loads(self.python(FILE_ONLY, "trace.jsonl").stdout)
        self.assertEqual(report["first_fault"]["iteration"], 2)

    def test_arguments_and_standard_input_reach_the_program_unchanged(self) -> None:
        source = RIGHT + "import sys; print(sys.argv[1:], input())"
        ran = self.kstep(
            "rows.csv", "--", sys.executable, "-c", source, "--json", "$HOME; *", "--", input="typed"
        )
        self.assertIn("['--json', '$HOME; *', '--'] typed", ran.stderr)

    def test_dashes_before_files_still_end_the_options(self) -> None:
        self.python(RIGHT)
        (self.folder / "trace.jsonl").chmod(0o755)  # as on a memory stick
        for words in ("--", "rows.csv", "trace.jsonl"), ("rows.csv", "--", "trace.jsonl"):
            self.assertEqual(self.kstep(*words).returncode, 0)
        piped = self.kstep("rows.csv", "--", "-", input=(self.folder / "trace.jsonl").read_text())
        self.assertEqual(piped.returncode, 0)
