// Watching a program: when it is held and let go on, how it ends, and following a file.
#include <csignal>
#include <filesystem>
#include <fstream>

#include "app/lessons/lesson.h"
#include "tests/app/headless_workspace.h"
#include "tests/support/catch.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

// k-means on the rows 0, 2, 3, 10 and 11, worked by hand.
constexpr const char* kStart = "record(0, 2)\n";
constexpr const char* kFirst = "record(0, 6.5)\n";
constexpr const char* kSecond = "record(5 / 3, 10.5)\n";
constexpr const char* kWrong = "record(1, 9)\n";

class Watching {
 public:
  Watching() { app.play("open " + scratch.write("rows.csv", "x\n0\n2\n3\n10\n11\n") + " -k 2"); }

  // The program prints a line before each record, so its output shows how far it has been let go.
  std::string command_for(const std::string& body, const std::string& before = "") const {
    const std::string program = scratch.write(
        "program.py",
        fmt::format(
            "import os, sys\nsys.dont_write_bytecode = True\nsys.path.insert(0, '{0}')\nos.chdir('{1}')\n"
            "from kstep_trace import Trace\n{2}trace = Trace('trace.jsonl')\n"
            "def record(a, b):\n    print('record')\n    trace.record([[a], [b]])\n{3}trace.close()\n",
            KSTEP_TRACE_FOLDER, scratch.folder(), before, body));
    return join_words({"watch", "--", KSTEP_TEST_PYTHON, program});
  }
  void start(const std::string& body, const std::string& before = "") {
    app.run({command_for(body, before)});
  }

  void wait_until(const std::function<bool()>& condition) {
    for (const Stopwatch waited; !condition(); app.wait()) {
      REQUIRE(waited.elapsed_ms() < 120000);
      app.workspace.update(app.now_s += 0.02);
    }
  }

  const Watch& watch() const { return app.workspace.watch(); }
  size_t records_sent() const { return watch().output().size() / std::string("record\n").size(); }
  int process_id() const { return std::stoi(split(watch().debugger_command(), ' ').back()); }
  const TraceDiagnosis& diagnosis() const { return *app.player().run().diagnosis; }

  Scratch scratch;
  HeadlessWorkspace app;
};

bool is_alive(int process_id) { return kill(process_id, 0) == 0; }

TEST_CASE_METHOD(Watching, "each step past the latest lets the program take one iteration") {
  start(join({kStart, kFirst, kSecond}, ""));
  CHECK(app.means() == std::vector<double>{0, 2});
  CHECK(records_sent() == 1);
  app.play("step");
  CHECK(app.means() == std::vector<double>{0, 6.5});
  CHECK(records_sent() == 2);
  CHECK_THAT(watch().status(), Contains("held after iteration 1. Every step so far is right"));

  app.play("back 2; step");
  CHECK(app.step().is_assignment());
  app.play("step");
  CHECK(records_sent() == 2);

  app.play("goto end");
  CHECK(app.step().is_last());
  CHECK(watch().status() == "The program exited with status 0 after iteration 2.");
  CHECK(diagnosis().headline == "every step is right, and no restart does better");
  CHECK(split(scratch.read("trace.jsonl"), '\n').size() == 4);
}

TEST_CASE_METHOD(Watching, "every way forward stops at the first wrong step, and the program waits there") {
  start(join({kStart, kFirst, kWrong, kWrong, kSecond}, ""));
  const std::string way = GENERATE("run", "break none; run", "goto end", "step 9", "speed max; play");
  INFO(way);
  for (const std::string& line : split(way, ';')) app.workspace.execute_text(split_words(line));
  wait_until([&] { return app.is_done() && !app.player().playing(); });
  CHECK(app.player().cursor() == 4);
  CHECK(records_sent() == 3);
  CHECK(is_alive(process_id()));
  CHECK_THAT(watch().status(), Contains("first wrong step. To debug it: gdb -p"));
  app.play("step");
  CHECK(records_sent() == 4);
  CHECK_THAT(watch().status(), Contains("after iteration 3, which is wrong too"));
}

TEST_CASE_METHOD(Watching, "a step that is asked for before the first record is the program's") {
  app.run({command_for(join({kStart, kFirst, kSecond}, "")), "step"});
  CHECK(app.document().runs().size() == 1);
  CHECK(app.means() == std::vector<double>{0, 6.5});
}

TEST_CASE_METHOD(Watching, "naming a cluster, and undoing that, leave the program watched") {
  start(join({kStart, kFirst, kSecond, kSecond}, ""));
  app.play("name 0 left; name 1 right; step 2");
  CHECK(app.player().run().cluster_names == ClusterNames{{0, "left"}, {1, "right"}});
  CHECK(app.means() == std::vector<double>{0, 6.5});

  app.play("undo; undo");
  CHECK(app.means() == std::vector<double>{0, 6.5});
  app.play("step 2");
  CHECK(app.player().run().cluster_names.empty());
  CHECK(app.means() == std::vector<double>{5.0 / 3, 10.5});
  CHECK(records_sent() == 3);

  app.play("program end; redo; goto end");
  CHECK(app.player().run().cluster_names == ClusterNames{{0, "left"}});
  CHECK(app.means() == std::vector<double>{5.0 / 3, 10.5});
  CHECK_FALSE(app.player().run().is_live());
}

TEST_CASE_METHOD(Watching, "a comparison with the program's run leaves the program held") {
  start(join({kStart, kFirst, kSecond, kSecond}, ""));
  app.play("step; move 0 1 0; goto end; compare");
  CHECK(app.player().at_end());
  CHECK(records_sent() == 2);
}

TEST_CASE_METHOD(Watching, "a restart is checked on the program's rows, whatever has been fitted since") {
  start(join({kStart, kFirst}, ""));
  app.play("step; refit cluster 1; program restart; step");
  CHECK(diagnosis().headline == "every step so far is right");
  CHECK(app.document().runs()[0]->origin == RunOrigin::trace);
}

TEST_CASE_METHOD(Watching, "a breakpoint holds the program before its next iteration") {
  start(join({kStart, kFirst, kSecond, kSecond, kSecond}, ""));
  // Row 2, whose value is 3, changes cluster in the second assignment. That is tested on a worker.
  app.play(std::string("break ") + GENERATE("iteration:2", "row:2") + "; run");
  CHECK(app.player().hit().has_value());
  CHECK(app.step().iteration() == 2);
  CHECK(records_sent() == 3);
}

TEST_CASE_METHOD(Watching, "a crash is reported, and the steps before it stay") {
  start(join({kStart, kFirst, "os.kill(os.getpid(), 9)\n"}, ""));
  app.play("goto end");
  CHECK(watch().status() == "The program was ended by SIGKILL (Killed) after iteration 1.");
  CHECK(watch().needs_attention());
  CHECK(app.means() == std::vector<double>{0, 6.5});
  CHECK_THAT(diagnosis().headline, Contains("every step is right, but after iteration 1"));
}

TEST_CASE_METHOD(Watching, "a program that is killed while it is held is noticed") {
  start(join({kStart, kFirst}, ""));
  kill(process_id(), SIGTERM);
  wait_until([&] { return !watch().is_active(); });
  CHECK(watch().status() == "The program was ended by SIGTERM (Terminated) at its start.");
  CHECK(app.player().steps().back()->is_last());
}

TEST_CASE_METHOD(Watching, "a program that fails before its start is an error, and its output is kept") {
  app.run({command_for("1 / 0\n"), "goto end"});
  CHECK(app.player().steps().size() == 1);
  CHECK(watch().gave_no_run());
  CHECK_THAT(app.problem(), Contains("exited with status 1 before it sent a record"));
  CHECK_THAT(watch().output(), Contains("ZeroDivisionError"));
  CHECK(app.player().run().origin == RunOrigin::start);
}

TEST_CASE_METHOD(Watching, "a malformed record ends the watch, and the steps before it stay") {
  start(join({kStart, kFirst, "trace.record([[1], [2], [3]])\n"}, ""));
  app.run({"goto end"});
  CHECK_THAT(app.problem(), Contains("line 3 of the trace"));
  CHECK(app.step().is_last());
  CHECK(app.step().updates == 1);
}

TEST_CASE_METHOD(Watching, "a program whose means cannot be drawn is still held for a debugger") {
  start(join({kStart, "record(0, float('nan'))\n", kFirst}, ""));
  app.play("run");
  CHECK_THAT(diagnosis().headline, Contains("mean 1 is NaN"));
  CHECK_THAT(watch().status(), Contains("gdb -p"));
  app.play("step");
  CHECK(records_sent() == 2);
}

TEST_CASE_METHOD(Watching, "the program ends with its watch, even if it ignores SIGTERM") {
  start(join({kStart, kFirst}, ""), "import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\n");
  const int first = process_id();
  app.play(GENERATE("program end", "program restart", "undo", "open sample:iris"));
  wait_until([&] { return !is_alive(first); });
  CHECK(watch().debugger_command() != fmt::format("gdb -p {}", first));
}

TEST_CASE_METHOD(Watching, "a saved run ends where the program was, and an edit forks off kstep's own") {
  start(join({kStart, kFirst, kSecond}, ""));
  app.play("step; save " + scratch.path("w.kstep") + "; move 0 1 0; goto end");
  CHECK(app.means()[0] == Approx(5.0 / 3));
  app.play("switch 1; set --empty farthest; switch 1");
  CHECK(app.player().run().is_live());
  CHECK(records_sent() == 2);

  app.play("open " + scratch.path("w.kstep") + "; goto end");
  CHECK(app.step().updates == 1);
  CHECK(app.player().run().origin == RunOrigin::trace);
}

TEST_CASE_METHOD(Watching, "a program goes on past convergence, while kstep's own steps from it stop there") {
  start(join({kStart, kFirst, kSecond, kSecond, kSecond, kSecond}, ""));
  app.play("step 8");
  CHECK(app.step().updates == 4);
  app.run({"refine"});
  CHECK_THAT(app.problem(), Contains("only a run that has ended"));
  app.play("set --empty farthest; goto end");
  CHECK(app.step().converged());
  CHECK(records_sent() == 5);
}

TEST_CASE_METHOD(Watching, "data that has changed by the first record is read again") {
  const bool by_program = GENERATE(false, true);
  if (!by_program) scratch.write("rows.csv", "x\n1\n3\n30\n");
  start("record(0, 20)\nrecord(2, 30)\n",
        by_program ? "open('rows.csv', 'w').write('x\\n1\\n3\\n30\\n')\n" : "");
  app.play("step");
  CHECK(app.workspace.job()->data().n() == 3);
  CHECK(diagnosis().headline == "every step so far is right");
}

TEST_CASE_METHOD(Watching, "under a scale the first update shows the trace's units") {
  app.play("set --scale standard");
  start(join({kStart, kFirst, kSecond}, ""));
  CHECK(app.means()[1] == Approx(2));
  CHECK(records_sent() == 2);
  app.play("goto end");
  CHECK_FALSE(diagnosis().position.has_value());
}

TEST_CASE_METHOD(Watching,
                 "a file is followed as it grows, up to its fault, and again when it is begun anew") {
  const std::string path = scratch.write("trace.jsonl", "{\"means\": [[0], [2]]}\n{\"means\": [[0], ");
  app.play("watch " + path + "; goto end");
  CHECK(app.player().steps().size() == 1);
  std::ofstream(path, std::ios::app) << "[6.5]]}\n";
  wait_until([&] { return app.player().cursor() == 2; });
  std::ofstream(path, std::ios::app) << "{\"means\": [[1], [9]]}\n{\"means\": [[2], [10]]}\n";
  wait_until([&] { return app.player().steps().size() == 7 && app.is_done(); });
  CHECK(app.player().cursor() == 4);

  std::ofstream(path) << "{\"means\": [[0], [11]]}\n";
  wait_until([&] { return app.document().runs().size() == 2; });
  CHECK(app.means() == std::vector<double>{0, 11});
  CHECK(app.document().runs()[0]->steps().back()->is_last());
}

TEST_CASE_METHOD(Watching, "the conventions of one trace do not bind the next") {
  const auto trace_with = [&](double reg) {
    const char* line = "{{\"means\": [[5.2]], \"weights\": [1], \"covariances\": [[[{}]]]}}\n";
    const auto record = [&](double variance) { return fmt::format(fmt::runtime(line), variance); };
    constexpr double kVarianceOfRows = 19.76;
    return "trace " + scratch.write(fmt::format("{}.jsonl", reg), record(1) + record(kVarianceOfRows + reg));
  };
  app.play(trace_with(0.5) + ";" + trace_with(0.2));
  CHECK_THAT(diagnosis().headline, Contains("every step is right"));
}

TEST_CASE_METHOD(Watching, "a lesson cannot start a program") {
  const std::string lesson =
      scratch.write("own.lesson", "# Own\n---\nOne\n> open sample:iris\n> watch -- true\n");
  CHECK_THROWS_WITH(read_lesson(lesson), Contains("line 5"));
}

}  // namespace
}  // namespace kstep::test
