// Reading traces, well formed or not, and those that the C header writes.
#include "engine/check/trace/trace_file.h"

#include <cmath>

#include "engine/base/errors.h"
#include "tests/support/catch.h"
#include "tests/support/rig.h"

namespace kstep::test {
namespace {

using check::TraceRecord;
using Values = std::vector<double>;

const Rows kPlane = {{0, 0}, {1, 0}, {5, 5}};
const std::string kStart = R"({"means": [[0, 0], [5, 5]]})"
                           "\n";

struct Read {
  std::vector<TraceRecord> records;
  std::vector<std::string> notes;
};

Read read_trace(const std::string& path, const Rows& rows, std::optional<CovarianceKind> covariance = {}) {
  Rig rig("-k 1 --backend reference", table_of(rows));
  check::TraceReader reader(path, rig.data(), covariance, rig.progress);
  Read read;
  while (std::optional<TraceRecord> record = reader.next()) read.records.push_back(std::move(*record));
  read.notes = reader.notes();
  return read;
}

Read read_text(const std::string& text, std::optional<CovarianceKind> covariance = {}) {
  const Scratch scratch;
  return read_trace(scratch.write("trace.jsonl", text), kPlane, covariance);
}

TEST_CASE("what is not finite is read as programs print it") {
  for (const std::string nan : {"NaN", "nan", "-nan", "-nan(ind)", "null", "\"NaN\""}) {
    CHECK(std::isnan(read_text(R"({"means": [[0, )" + nan + "]]}").records.at(0).model.means[1]));
  }
  CHECK(read_text(R"({"means": [[inf, -Infinity], [1e999, +1e-999]]})").records.at(0).model.means ==
        Values{HUGE_VAL, -HUGE_VAL, HUGE_VAL, 0});
}

TEST_CASE("line ends, blank lines, other fields and trailing commas change nothing") {
  const std::string second =
      R"( {"note": {"a": ["]\"", true]}, "sizes": null, "means": [[0.5, 0,], [5, 5],],})";
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const Read read =
        read_text(std::string("\xEF\xBB\xBF{\"means\": [[0, 0], [5, 5]]}").append(end).append(end) + second);
    REQUIRE(read.records.size() == 2);
    CHECK(read.records[1].model.means == Values{0.5, 0, 5, 5});
    CHECK(read.records[1].line == 3);
  }
}

TEST_CASE("the name of a file of labels may have escapes for characters of every length") {
  CHECK(check::parse_line(R"({"labels": "\u0041\u00e9\u20ac\ud842\udfb7.npy"})").value().labels_file ==
        "A\u00e9\u20ac\U00020BB7.npy");
}

TEST_CASE("a line may be longer than one read") {
  const Read read = read_text(kStart + "{" + std::string(3000000, ' ') + kStart.substr(1) + kStart);
  CHECK(read.records.size() == 3);
}

TEST_CASE("a last line that is cut anywhere is noted, and the rest is read") {
  const std::string line = R"({"means": [[-1.5e-3, nan], [5, 5]], "labels": [0, 0, 1], "objective": 12.5})";
  for (size_t length = 1; length < line.size(); ++length) {
    const Read read = read_text(kStart + line.substr(0, length));
    CHECK(read.records.size() == 1);
    CHECK_THAT(read.notes.at(0), Contains("line 2"));
    CHECK_THAT(read.notes.at(0), Contains("cut short"));
  }
}

TEST_CASE("a malformed record is refused with its line and field") {
  const auto [line, words] = GENERATE(table<std::string, std::string>({
      {R"({"means": [[0, 0], [5)", "ends before its record does"},
      {"iteration 1", "in place of a record"},
      {R"({"labels": [0, 0, 1]})", "'means' is missing"},
      {R"({"means": [[0, 0], [5, five]]})", "in 'means', found 'five]]}' in place of a number"},
      {R"({"means": [[0, 0], [5, "5"]]})", "in 'means'"},
      {R"({"means": [[0, 0], 5]})", "in place of a list"},
      {R"({"means": [[0, 0], [5]]})", "'means' has a list of 1 after one of 2"},
      {R"({"means": []})", "'means' has an empty list"},
      {R"({"means": [[0, 0, 0], [5, 5, 5]]})", "may be transposed"},
      {R"({"means": [[0, 0]]})", "the start has 2 clusters"},
      {R"({"means": [[0, 0], [5, 5]]} {})", "the end of the line"},
      {R"({"means": [[0, 0], [5, 5]], "means": 1})", "'means' is given twice"},
      {R"({"means": [[0, 0], [5, 5]], "labels": [0, 1]})", "'labels' is of shape 2, but the data has 3 rows"},
      {R"({"means": [[0, 0], [5, 5]], "labels": [0, 0.5, 1]})", "'labels' has 0.5 at position 1"},
      {R"({"means": [[0, 0], [5, 5]], "labels": "absent.npy"})", "in 'labels', 'absent.npy': cannot read"},
      {R"({"means": [[0, 0], [5, 5]], "labels": "../labels.npy"})", "beside the trace"},
      {R"({"means": [[0, 0], [5, 5]], "sizes": [3]})", "'sizes' is of shape 1"},
      {R"({"means": [[0, 0], [5, 5]], "objective": [1]})", "'objective' is of shape 1"},
      {R"({"means": [[0, 0], [5, 5]], "weights": [0.5, 0.5]})", "'weights' is here but not in the start"},
      {"{\"means\": " + std::string(100000, '['), "in 'means'"},
  }));
  const std::string text = kStart + line + "\n" + kStart;
  CHECK_THROWS_AS(read_text(text), InputError);
  CHECK_THROWS_WITH(read_text(text), Contains("line 2 of the trace"));
  CHECK_THROWS_WITH(read_text(text), Contains(words));
}

TEST_CASE("covariances come in four shapes, and an ambiguous one must be declared") {
  const auto read = [](const std::string& covariances, std::optional<CovarianceKind> kind) {
    const std::string line =
        R"({"means": [[0, 0], [5, 5]], "weights": [1, 1], "covariances": )" + covariances + "}";
    return read_text(line, kind).records.at(0).model.covariances;
  };
  CHECK(read("[2, 3]", {}) == Values{2, 0, 0, 2, 3, 0, 0, 3});
  CHECK(read("[[2, 1], [1, 3]]", CovarianceKind::diag) == Values{2, 0, 0, 1, 1, 0, 0, 3});
  CHECK(read("[[2, 1], [1, 3]]", CovarianceKind::tied) == Values{2, 1, 1, 3, 2, 1, 1, 3});
  CHECK_THROWS_WITH(read("[[2, 1], [1, 3]]", {}), Contains("--covariance diag"));
  CHECK_THROWS_WITH(read("[1, 2, 3]", {}), Contains("'covariances'"));
  CHECK_THROWS_WITH(read("[1, 2, 3]", {}), Contains("2 × 2 × 2"));
}

TEST_CASE("labels may count the rows that are skipped, or leave them out") {
  const Scratch scratch;
  scratch.write("gap.csv", "x\n0\n?\n1\n9\n");
  for (const std::string labels : {"[0, 0, 1]", "[0, -1, 0, 1]"}) {
    scratch.write("t", "{\"means\": [0, 9]}\n{\"means\": [0.5, 9], \"labels\": " + labels + "}");
    CHECK(run_shell(scratch, "kstep check gap.csv t").status == 0);
  }
}

TEST_CASE("the C header's traces read back exactly, from C and from C++") {
  const Scratch scratch;
  const Ran ran = run_shell(scratch, GENERATE("trace-writer-c", "trace-writer-cxx"));
  REQUIRE(ran.status == 0);
  CHECK_THAT(ran.err, Contains("no-such-folder"));
  const TraceRecord step =
      read_trace(scratch.path("kmeans.jsonl"), {{0}, {2}, {3}, {10}, {11}}).records.at(1);
  CHECK(step.model.means == Values{0, 6.5});
  CHECK(step.labels == std::vector<int32_t>{0, 1, 1, 1, 1});
  CHECK(step.sizes == std::vector<int64_t>{1, 4});
  CHECK(step.objective == 146);

  const std::vector<TraceRecord> mixture = read_trace(scratch.path("mixture.jsonl"), kPlane).records;
  CHECK(mixture.at(0).model == Model{2, {1.0 / 3, 1e-300}, {1.0 / 3}, {1.0 / 3, 1e-300, -2, 1e300}});
  const Values& narrow = mixture.at(1).model.covariances;
  CHECK(std::vector<float>(narrow.begin(), narrow.end()) == std::vector<float>{1.0F / 3, 1e-30F, -2, 1e30F});
}

}  // namespace
}  // namespace kstep::test
