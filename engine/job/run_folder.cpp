// Writes a whole run as a folder of files.
#include "engine/job/run_folder.h"

#include <fmt/format.h>

#include <filesystem>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/job/exports.h"
#include "engine/results/row_files.h"
#include "engine/results/step_files.h"

namespace kstep {

namespace fs = std::filesystem;

void require_run_folder(const std::string& folder) {
  std::error_code error;
  if (!fs::exists(folder, error)) return require_writable((fs::path(folder) / "").parent_path());
  if (!fs::is_directory(folder, error) || !fs::is_empty(folder, error)) {
    throw InputError(
        fmt::format("{} exists and is not an empty folder. Name a new one for the run.", quote(folder)));
  }
  require_writable(fs::path(folder) / "result.json");
}

void write_run_folder(const std::string& folder, const FitReport& report, const std::vector<StepPtr>& steps,
                      const RowSet& selected_rows, FitContext& fit_context) {
  const fs::path place = folder;
  std::error_code reported_by_writing;
  fs::create_directory(place, reported_by_writing);
  export_file(ExportKind::labels, place / "labels.npy", report, fit_context);
  write_steps(place / "steps.jsonl", place / "parameters.npy", steps, report.data, fit_context.progress);
  write_row_numbers(place / "selected.npy", selected_rows, fit_context.progress);
  export_file(ExportKind::model, place / "result.json", report, fit_context);
}

}  // namespace kstep
