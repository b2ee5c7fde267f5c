// Sets up fits from the words of a command line, and runs programs.
#include "tests/support/rig.h"

#include <sys/wait.h>

#include <filesystem>

#include "app/commands/options.h"
#include "app/commands/words.h"
#include "engine/base/parallel.h"
#include "engine/results/model_file.h"

namespace kstep::test {
namespace {

Job job_for(const std::string& line, std::shared_ptr<const Table> table, bool tiles, Progress& progress) {
  const Words words = split_words(line);
  FitOptions options{{table ? "table" : words[0]}};
  apply_options(options, parse_options(std::span(words).subspan(table ? 0 : 1)));
  options.device.tiles = tiles;
  limit_threads(options.threads);
  return prepare_job(options, {nullptr, table ? point_set_of(std::move(table)) : nullptr}, progress);
}

}  // namespace

std::shared_ptr<const Table> table_of(Rows rows) {
  auto table = std::make_shared<Table>();
  table->rows = rows.size();
  for (size_t j = 0; j < rows[0].size(); ++j) table->columns.push_back({"c" + std::to_string(j)});
  table->read = [rows = std::move(rows)](std::span<const size_t> columns, uint64_t first, size_t count,
                                         double* out) {
    for (const size_t column : columns) {
      for (size_t i = 0; i < count; ++i) *out++ = rows[first + i][column];
    }
  };
  return table;
}

Rig::Rig(const std::string& words, std::shared_ptr<const Table> table, bool tiles)
    : job(job_for(words, std::move(table), tiles, progress)),
      backend(job.device().make_backend()),
      fit_context{job.data(), *backend, progress} {}

Outcome Rig::fit() { return kstep::fit(job.plan, fit_context).best; }

Model Rig::in_file_units(const Model& model) const { return to_file_units(model, data()); }

bool has_event(const Outcome& outcome, EventKind kind, size_t cluster) {
  return std::ranges::any_of(outcome.history, [&](const StepSummary& r) {
    return std::ranges::count(r.events, Event{kind, cluster}) > 0;
  });
}

Ran run_shell(const Scratch& scratch, const std::string& line) {
  const std::string programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string whole = "cd " + join_words({scratch.folder()}) + " && PATH=" + join_words({programs}) +
                            ":$PATH && (" + line + ") >.out 2>.err </dev/null";
  const int status = std::system(whole.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, scratch.read(".out"), scratch.read(".err")};
}

}  // namespace kstep::test
