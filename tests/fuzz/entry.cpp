// libFuzzer's way into the parser that the variable KSTEP_PARSER names. Each input must be taken, and then be
// usable, or be refused with an InputError or a MachineError. Any other exception ends the program as a
// finding. Inputs must begin with the variable KSTEP_START if it is set, or a binary format would drift into
// text.
#include <zlib.h>

#include <cmath>
#include <cstdlib>
#include <map>

#include "app/commands/options.h"
#include "app/commands/script.h"
#include "app/lessons/lesson.h"
#include "app/persistence/workspace_file.h"
#include "engine/base/parallel.h"
#include "engine/check/check.h"
#include "engine/formats/cell_text.h"
#include "engine/results/model_file.h"
#include "engine/results/report.h"
#include "tests/support/scratch.h"

namespace kstep::test {
namespace {

// What the seeds of the models and the traces were fitted to.
constexpr const char* kData = "blobs:n=12,k=2";

FitOptions options_for(const std::string& location, const std::vector<std::string>& words) {
  FitOptions options{{location}};
  apply_options(options, parse_options(words));
  options.device.kind = BackendKind::cpu;
  options.threads = 1;
  options.max_iter = 1;
  return options;
}

void fit_and_report(const FitOptions& options, std::shared_ptr<const Table> table, Progress& progress) {
  const Job job =
      prepare_job(options, {.point_set = table ? point_set_of(std::move(table)) : nullptr}, progress);
  const std::unique_ptr<Backend> backend = job.device().make_backend();
  FitContext fit_context{job.data(), *backend, progress};
  const Fit result = fit(job.plan, fit_context);
  const FitReport report{job.data(), job.device().kind, result.best, result.ends};
  as_text(report);
  write_json(
      report, [](std::string_view) {}, progress);
  const Model model = to_file_units(*result.best.last->model, job.data());
  for (const std::vector<double>& values :
       {model.means, model.weights, model.covariances, scores_of(result.ends)}) {
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
      throw std::logic_error("a result is not finite");
  }
}

void try_table(const std::string& path, Progress& progress) {
  const std::shared_ptr<const Table> table = read_table({path}, progress);
  for (size_t column = 0; column < table->columns.size(); ++column)
    cell_texts(*table, {&column, 1}, 0, std::min(table->rows, kShownRows));
  as_json(TableReport{*table, survey_each_column(*table, progress), nullptr, table->notes});
  fit_and_report(options_for(path, {"-k", "1"}), table, progress);
}

// A PNG with the right checksum after each chunk, without which libpng would refuse nearly every change.
std::string with_png_checksums(std::string file) {
  constexpr size_t kSignatureBytes = 8;
  if (!file.starts_with("\x89PNG")) return file;
  auto* bytes = reinterpret_cast<uint8_t*>(file.data());
  // A chunk has four bytes of length, four of type, its data, and four of checksum. Numbers are big-endian.
  for (size_t at = kSignatureBytes; at + 12 <= file.size();) {
    size_t length = 0;
    for (size_t i = 0; i < 4; ++i) length = length << 8 | bytes[at + i];
    if (at + 12 + length > file.size()) break;
    const uLong checksum = crc32_z(0, bytes + at + 4, length + 4);
    for (size_t i = 0; i < 4; ++i)
      bytes[at + 8 + length + i] = static_cast<uint8_t>(checksum >> (24 - 8 * i));
    at += 12 + length;
  }
  return file;
}

void try_model(const std::string& path, Progress& progress) {
  fit_and_report(options_for(kData, {"--init", path}), nullptr, progress);
}

void try_trace(const std::string& path, Progress& progress) {
  static const Job job = prepare_job(options_for(kData, {}), {}, progress);
  const check::Result result = check::check_trace(job.data(), path, {}, progress);
  check::as_text(result, job.data());
  check::as_json(result, job.data());
}

void try_workspace(const std::string& path, Progress& progress) {
  const Snapshot snapshot = read_workspace(path, {"", {BackendKind::cpu}, 1}, progress);
  for (const RunPtr& run : snapshot.selection.runs) {
    const std::unique_ptr<Backend> backend = run->job->device().make_backend();
    FitContext fit_context{run->job->data(), *backend, progress};
    for (const StepPtr& step : run->steps()) {
      if (!step->is_last()) next_step(*step, fit_context);
    }
  }
}

}  // namespace
}  // namespace kstep::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer gives the name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  using namespace kstep;
  using namespace kstep::test;
  static const std::map<std::string, void (*)(const std::string&, Progress&)> parsers = {
      {"table", try_table},
      {"model", try_model},
      {"trace", try_trace},
      {"lesson", [](const std::string& path, Progress&) { read_lesson(path); }},
      {"script", [](const std::string& path, Progress&) { read_script(path); }},
      {"workspace", try_workspace}};
  static const char* const name = std::getenv("KSTEP_PARSER");
  static const char* const start = std::getenv("KSTEP_START");
  const std::string_view input(reinterpret_cast<const char*>(bytes), size);
  if (start != nullptr && !input.starts_with(start)) return -1;  // which keeps it out of the corpus
  static const Scratch scratch;
  limit_threads(1);
  Progress progress;
  try {
    parsers.at(name != nullptr ? name : "table")(
        scratch.write("input", with_png_checksums(std::string(input))), progress);
  } catch (const InputError&) {
    return 0;
  } catch (const MachineError&) {
    return 0;
  }
  return 0;
}
