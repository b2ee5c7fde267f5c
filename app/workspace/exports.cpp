// The files that can be written from a run.
#include "app/workspace/exports.h"

#include <fmt/core.h>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"
#include "engine/results/row_files.h"

namespace kstep {

void check_export(ExportKind kind, const std::string& path, const Recipe& recipe) {
  if (is_same_file(path, recipe.source.location)) {
    throw InputError(
        fmt::format("{} is the data itself, which would be lost. Choose another name.", quote(path)));
  }
  const std::string lower = lower_case(path);
  if (kind == ExportKind::model && !lower.ends_with(".json") && !lower.ends_with(".txt")) {
    throw InputError(
        fmt::format("{} says no format for a model. End the name in .json or .txt.", quote(path)));
  }
  require_writable(path);
}

void export_file(ExportKind kind, const std::string& path, const FitReport& report, Fitter& fitter) {
  if (kind == ExportKind::scaled) {
    write_scaled(path, report.data, fitter.progress);
  } else if (kind == ExportKind::labels) {
    fitter.progress.begin("Labelling the points");
    write_labels(path, fitter.backend.label(*report.outcome.last->model), report.data, fitter.progress);
  } else {
    write_file(path, lower_case(path).ends_with(".json") ? as_json(report)
                                                         : model_text(*report.outcome.last, fitter));
  }
}

}  // namespace kstep
