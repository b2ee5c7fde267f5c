// Writes the first failing step as a self-contained test: a few rows, a start, and the right answer.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/check/replay/prediction.h"

namespace kstep::check {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDataFile = "data.csv";
constexpr const char* kExpectedFile = "expected.jsonl";
constexpr const char* kObservedFile = "observed.jsonl";
constexpr const char* kReadmeFile = "README.txt";

constexpr uint64_t kWholeRows = 4096;
constexpr uint64_t kBlockRows = 256;
constexpr uint64_t kLargestBlock = 1024;  // the most threads in a CUDA block
constexpr size_t kKeptBlocks = 8;

// Chooses the rows of a fixture: whole blocks of 256, some with wrong rows and some spread evenly, and then
// the tail. Each row so keeps its number modulo 256, and the row count keeps its value modulo 1024.
std::vector<uint64_t> rows_to_keep(uint64_t n, const std::vector<uint32_t>& wrong) {
  const uint64_t tail = n <= kWholeRows ? 0 : n - n % kLargestBlock;
  std::set<uint64_t> blocks;
  for (size_t i = 0; i < kKeptBlocks / 2 && !wrong.empty(); ++i) {
    const uint32_t point = wrong[i * wrong.size() / (kKeptBlocks / 2)];
    if (point < tail) blocks.insert(point / kBlockRows);
  }
  for (const uint64_t eighth : {0, 7, 4, 2, 6, 1, 5, 3}) {
    if (tail > 0 && blocks.size() < kKeptBlocks) blocks.insert(eighth * (tail / kBlockRows - 1) / 7);
  }
  std::vector<uint64_t> rows;
  for (const uint64_t block : blocks) {
    for (uint64_t i = 0; i < kBlockRows; ++i) rows.push_back(block * kBlockRows + i);
  }
  for (uint64_t point = tail; point < n; ++point) rows.push_back(point);
  return rows;
}

// The chosen points as CSV, in scaled units, since those are what the program computes with.
std::string csv_of(const Dataset& data, const std::vector<uint64_t>& points) {
  std::vector<std::string> names;
  names.reserve(data.d());
  for (size_t j = 0; j < data.d(); ++j) names.push_back(fmt::format("x{}", j));
  std::string text = join(names, ",") + "\n";
  const Scale& scale = data.file_to_scaled();
  for (const uint64_t point : points) {
    std::vector<double> row = data.file_point(point);
    for (size_t j = 0; j < data.d(); ++j) row[j] = (row[j] - scale.offsets[j]) / scale.divisors[j];
    text += fmt::format("{}\n", fmt::join(row, ","));
  }
  return text;
}

// The start and two right steps from it. One would not do, because sums that are never reset go wrong only in
// the second.
std::string expected_trace(const Float64Points& points, const Units& units, const Model& start,
                           const Settings& settings) {
  TraceRecord record{units.to_trace(start)};
  std::string text = line_of(record);
  for (int i = 0; i < 2; ++i) {
    const TracedState state(record, kExactDigits, units, points);
    if (!is_usable(state.model)) break;
    ReplayedPass pass = replay(points, state, {});
    const Prediction prediction = predict({.points = points, .units = units, .before = state, .after = state},
                                          pass.clusters, {settings.covariance, settings.reg});
    record = {.model = units.to_trace(prediction.model),
              .labels = std::move(pass.labels),
              .objective = pass.objective};
    for (const ClusterSums& cluster : pass.clusters) record.sizes.push_back(cluster.size);
    text += line_of(record);
  }
  return text;
}

// Whether the mistake may fail to show on the rows that a fixture keeps.
bool may_not_survive_cut(const std::string& cause, const WrongRows& rows, uint64_t n) {
  if (cause == "rows-dropped") return rows.points.empty() || rows.points.front() < n - n % kLargestBlock;
  return cause == "sum-saturated" || cause == "unknown" || (cause == "not-finite" && rows.points.empty());
}

// Where `folder` will lead once its missing parts have been made. For example, "new/.." does not exist yet,
// but it names the current folder.
fs::path resolved(const std::string& folder) {
  std::error_code error;
  const fs::path path = fs::weakly_canonical(fs::absolute(folder, error), error);
  return error ? fs::path(folder) : path;
}

}  // namespace

std::vector<std::string> fixture_paths(const std::string& folder) {
  const fs::path place = resolved(folder);
  return {place / kDataFile, place / kExpectedFile, place / kObservedFile, place / kReadmeFile};
}

void require_fixture_folder(const std::string& folder) {
  const fs::path place = resolved(folder);
  std::error_code error;
  if (!fs::exists(place, error)) return;
  if (fs::is_directory(place, error) && fs::is_empty(place, error)) return;
  throw InputError(
      fmt::format("{} exists and is not an empty folder. Name a new one for the fixture.", quote(folder)));
}

std::string write_fixture(const std::string& folder, const Result& result, const Dataset& data,
                          Progress& progress) {
  if (!result.fault) throw InputError("no step fails, so there is no fixture to write.");
  const size_t iteration = result.fault->iteration;
  if (iteration == 0) return "the start itself is at fault, so there is no step to write as a fixture.";
  require_fixture_folder(folder);
  const std::vector<uint64_t> kept = rows_to_keep(data.n(), result.fault->rows.points);
  const bool is_whole = kept.size() == data.n();
  const Units units = Units::of(data, true);
  const Model& start = *result.records[iteration - 1].traced;
  const CheckedRecord& failing = result.records[iteration];
  const Settings& settings = result.settings;
  const std::string expected = expected_trace(Float64Points(data, kept, progress), units, start, settings);

  const std::string options = !start.is_mixture()
                                  ? ""
                                  : fmt::format(" {} {} {} {}", flag_of(Setting::covariance),
                                                name_of(settings.covariance, kCovarianceNames),
                                                flag_of(Setting::reg), shortest(settings.reg));
  std::string readme = fmt::format(
      "A step that failed, at iteration {}: {}.\n{}\n\n"
      "data.csv        {} of {}, as the program computes with them{}\n"
      "expected.jsonl  the state before that step, then the right steps from it on these rows, in float64\n",
      iteration, as_flags(failing.message), as_flags(result.fault->remedy), grouped(kept.size()),
      counted(data.n(), "row"), is_whole ? "" : ": whole blocks of 256, and the last n mod 1024");
  if (is_whole) readme += "observed.jsonl  the same state, then the parameters that the program recorded\n";
  readme += fmt::format(
      "\nStart the program on data.csv from the first record of expected.jsonl, record two iterations, and "
      "run\n\n"
      "    kstep check data.csv YOUR_TRACE{}\n",
      options);
  std::string warning;
  if (!is_whole && may_not_survive_cut(failing.cause, result.fault->rows, data.n())) {
    warning =
        "The data was cut, and this fault may not show on so few rows: check that the program fails on the "
        "fixture before you rely on it.";
    readme += "\n" + warning + "\n";
  }

  std::error_code error;
  const fs::path place = resolved(folder);
  fs::create_directories(place, error);
  if (error)
    throw InputError(fmt::format("cannot make {}: {}. Check the path.", quote(folder), error.message()));
  write_file(place / kDataFile, csv_of(data, kept));
  write_file(place / kExpectedFile, expected);
  if (is_whole) {
    write_file(place / kObservedFile,
               line_of({units.to_trace(start)}) + line_of({units.to_trace(*failing.traced)}));
  }
  write_file(place / kReadmeFile, readme);
  return fmt::format("wrote iteration {} as a fixture of {} to {}.{}", iteration, counted(kept.size(), "row"),
                     quote(folder), warning.empty() ? "" : " " + warning);
}

}  // namespace kstep::check
