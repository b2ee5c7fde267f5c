// The checker's result, and the check and fit --trace commands. The planted mistakes are in mistakes_test.py.
#include "engine/check/check.h"

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

using check::Grade;
using Values = std::vector<double>;

constexpr const char* kLine = "x\n0\n2\n3\n10\n11\n";

TEST_CASE("each record keeps the trace's model and the right one, in stored units") {
  const Scratch scratch;
  Rig rig("-k 2 --backend reference", table_of({{0}, {2}, {3}, {10}, {11}}));
  const std::string path = scratch.write("trace", R"({"means": [[0], [2]]}
{"means": [[0], [6.5]], "labels": [0, 1, 1, 1, 1], "sizes": [1, 4], "objective": 146}
{"means": [[1], [8]], "labels": [0, 0, 1, 1, 1]}
{"means": [[nan], [8]]}
{"means": [[1], [8]]})");
  const check::Result result = check::check_trace(rig.data(), path, {}, rig.progress);
  REQUIRE(result.records.size() == 5);
  CHECK(result.records[1].grade == Grade::agrees);
  const check::CheckedRecord& wrong = result.records[2];
  CHECK(wrong.grade == Grade::wrong);
  CHECK(rig.in_file_units(*wrong.traced).means == Values{1, 8});
  CHECK_THAT(rig.in_file_units(*wrong.right).means, Catch::Matchers::Approx(Values{5.0 / 3, 10.5}));
  CHECK(wrong.sizes == std::vector<uint64_t>{3, 2});
  CHECK(wrong.objective == 45.5);
  CHECK(result.fault.value().iteration == 2);
  CHECK(result.fault.value().rows.points == std::vector<uint32_t>{2});
  CHECK(result.fault.value().rows.by_bucket == std::vector<uint64_t>{0, 0, 1, 0, 0});
  CHECK_FALSE(result.records[3].usable);
  CHECK(result.records[3].cause == "not-finite");
  CHECK(result.records[4].right == nullptr);
  CHECK_FALSE(result.ending);

  rig.progress.cancel();
  CHECK_THROWS_AS(check::check_trace(rig.data(), path, {}, rig.progress), Cancelled);
}

TEST_CASE("a long list of wrong rows is thinned, and all of them are counted") {
  const Scratch scratch;
  Rig rig("blobs:n=25600,k=1,d=1 -k 1 --backend reference");
  const std::string labels = join(std::vector<std::string>(25600, "7"), ",");
  const std::string path =
      scratch.write("trace", "{\"means\": [0]}\n{\"means\": [0], \"labels\": [" + labels + "]}");
  const check::WrongRows rows = check::check_trace(rig.data(), path, {}, rig.progress).fault.value().rows;
  CHECK(rows.count == 25600);
  CHECK(rows.points.size() == check::WrongRows::kMostListed);
  CHECK(rows.points.back() == 25599);
  CHECK(rows.by_bucket == std::vector<uint64_t>(64, 400));
  CHECK(std::ranges::count(rows.modulo_256, 100) == 256);
}

TEST_CASE("fit writes each update, with what the assignment before it found") {
  const Scratch scratch;
  scratch.write("in.csv", kLine);
  run_shell(scratch, "kstep fit in.csv --init rows:0,1 --max-iter 1 --trace t.jsonl");
  CHECK(scratch.read("t.jsonl") == R"({"means": [[0], [2]]}
{"means": [[0], [6.5]], "sizes": [1, 4], "objective": 146}
)");
  CHECK(run_shell(scratch, "kstep fit in.csv -k 2 --trace in.csv").status == 2);
  CHECK(run_shell(scratch, "kstep fit in.csv -k 2 --trace t --labels t").status == 2);
  CHECK(run_shell(scratch, "kstep fit in.csv -k 2 --trace t.npy").status == 2);
}

TEST_CASE("a trace sent to /dev/stdout leaves the rest of a redirected output in place") {
  const Scratch scratch;
  scratch.write("in.csv", kLine);
  scratch.write("log", "earlier\n");
  CHECK(run_shell(scratch, "kstep fit in.csv --init rows:0,1 --trace /dev/stdout >>log").status == 0);
  CHECK(scratch.read("log").starts_with("earlier\n"));
  CHECK_THAT(scratch.read("log"), Contains(R"({"means": [[0], [2]]})"));
  CHECK_THAT(scratch.read("log"), Contains("Converged"));
}

TEST_CASE("one column of a start does not serve two whose names differ only in case") {
  const Scratch scratch;
  scratch.write("in.csv", "x,X\n0,0\n1,0\n5,7\n6,7\n");
  scratch.write("start.csv", "x,z\n0,0\n5,7\n");
  run_shell(scratch, "kstep fit in.csv --init start.csv --trace t");
  CHECK(scratch.read("t").starts_with(R"({"means": [[0, 0], [5, 7]]})"));
}

TEST_CASE("with restarts, the trace is that of the best run") {
  const Scratch scratch;
  const std::string data = "blobs:n=2000,k=12,seed=3 ";
  const auto inertia = [&](const std::string& line) {
    const std::string json = run_shell(scratch, line + " --json").out;
    return std::stod(json.substr(json.find("\"inertia\":") + 10));
  };
  const double first = inertia("kstep fit " + data + "-k 12 --init random");
  const double best = inertia("kstep fit " + data + "-k 12 --init random --restarts 8 --trace t");
  REQUIRE(best < 0.99 * first);
  CHECK(inertia("kstep check " + data + "t") == Approx(best));
}

TEST_CASE("kstep's own runs pass") {
  const auto [declared, options] = GENERATE(table<std::string, std::string>({
      {"sample:iris", "-k 4"},
      {"sample:penguins --scale standard", "-k 3"},
      {"sample:quakes --scale minmax --covariance tied", "-k 3 --model gmm"},
      {"sample:iris --covariance diag --reg 0.1", "-k 3 --model gmm"},
      {"sample:faithful --covariance spherical", "-k 2 --model gmm"},
      {"sample:quakes", "-k 6 --model gmm --max-iter 30"},
      {"sample:iris --empty farthest", "--init rows:0,0,0,100"},
  }));
  const Scratch scratch;
  const Ran ran = run_shell(scratch, "kstep fit " + declared + " " + options +
                                         " --trace t >fit && kstep check " + declared + " t --restarts 0");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, Contains("every step is right"));
  CHECK_THAT(ran.out, !Contains("convention"));
}

TEST_CASE("kstep's own runs pass with a last row far out, or with fewer distinct rows than clusters") {
  const Scratch scratch;
  run_shell(scratch,
            "kstep fit blobs:n=3000,k=4,d=3 -k 1 --scaled-out far.csv; head -7 far.csv >few.csv;"
            "for i in 1 2 3 4; do sed -n 2,7p far.csv >>few.csv; done; echo 12345678.9,0,0 >>far.csv");
  CHECK(run_shell(scratch, "kstep fit far.csv -k 5 --trace t && kstep check far.csv t").status == 0);
  CHECK(run_shell(scratch,
                  "kstep fit few.csv -k 9 --init first --empty farthest --trace t && "
                  "kstep check few.csv t --empty farthest")
            .status == 0);
}

TEST_CASE("a right run is told whether it converged, and how it ranks among restarts") {
  // The corners of a wide rectangle: top against bottom is stable, and left against right is best.
  const Scratch scratch;
  scratch.write("in.csv", "x,y\n0,0\n0,1\n10,0\n10,1\n");
  scratch.write("line.csv", kLine);
  const auto report = [&](const std::string& data, const std::string& start, const std::string& update) {
    scratch.write("t", "{\"means\": " + start + "}\n{\"means\": " + update + "}\n");
    return run_shell(scratch, "kstep check " + data + " t").out;
  };
  const std::string stuck = report("in.csv", "[[0, 0], [0, 1]]", "[[5, 0], [5, 1]]");
  CHECK_THAT(stuck, Contains("every step is right; this is a different local optimum"));
  CHECK_THAT(stuck, Contains("inertia is 100.0"));
  CHECK_THAT(stuck, Contains("reached 1.0"));
  const std::string best = report("in.csv", "[[0, 0], [10, 0]]", "[[0, 0.5], [10, 0.5]]");
  CHECK_THAT(best, Contains("no restart does better"));
  CHECK_THAT(best, Contains("It had converged"));
  CHECK_THAT(report("line.csv", "[0, 2]", "[0, 6.5]"), Contains("stopped before it converged"));
}

TEST_CASE("a fault exits 1, and its fixture fails and passes by itself") {
  const Scratch scratch;
  scratch.write("in.csv", kLine);
  scratch.write("t", "{\"means\": [0, 2]}\n{\"means\": [0, 5]}\n{\"means\": [1");
  const Ran ran = run_shell(scratch, "kstep check in.csv t --fixture case");
  CHECK(ran.status == 1);
  CHECK(ran.out.starts_with("iteration 1: the means match leaving out the last row"));
  CHECK_THAT(ran.err, Contains("Line 3"));
  CHECK_THAT(ran.err, Contains("cut short"));
  CHECK(run_shell(scratch, "cat t | kstep check in.csv - --threads 1").out +
            "\nTo see it: kstep in.csv --open-trace t\n" ==
        ran.out);
  CHECK(run_shell(scratch, "cd case && kstep check data.csv expected.jsonl").status == 0);
  CHECK(run_shell(scratch, "cd case && kstep check data.csv observed.jsonl").status == 1);
  CHECK_THAT(run_shell(scratch, "kstep check in.csv t --fixture case").err, Contains("not an empty folder"));
}

TEST_CASE("the command that opens a fault keeps the conventions that were declared") {
  const Scratch scratch;
  scratch.write("in.csv", "x\n0\n2\n3\n10\n11\n");
  scratch.write("t", "{\"means\": [0, 2, 100]}\n{\"means\": [0, 6.5, 11]}\n");
  CHECK_THAT(run_shell(scratch, "kstep check in.csv t --empty keep").out,
             Contains("kstep in.csv --empty keep --open-trace t"));
  CHECK(run_shell(scratch, "kstep render in.csv --empty keep --open-trace t -o a.svg").status == 0);
  CHECK_THAT(scratch.read("a.svg"), Contains("not what was declared"));
  const std::string piped = run_shell(scratch, "mkfifo p; cat t > p & kstep check in.csv p --empty keep").out;
  CHECK_THAT(piped, Contains("convention"));
  CHECK_THAT(piped, !Contains("To see it"));
}

TEST_CASE("a trace with no step exits 2, and a bad start is iteration 0") {
  const Scratch scratch;
  scratch.write("in.csv", kLine);
  for (const char* text : {"", "{\"means\": [0, 2]}\n"}) {
    scratch.write("t", text);
    const Ran ran = run_shell(scratch, "kstep check in.csv t");
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, Contains("no step to check"));
  }
  scratch.write("t", "{\"means\": [0, inf]}\n{\"means\": [0, 2]}\n");
  const std::string report = run_shell(scratch, "kstep check in.csv t").out;
  CHECK_THAT(report, Contains("iteration 0: in the start, mean 1 is infinite"));
  CHECK_THAT(report, !Contains("To see it"));
}

}  // namespace
}  // namespace kstep::test
