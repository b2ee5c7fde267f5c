// The files that can be written from a run.
#include "engine/job/exports.h"

#include <fmt/format.h>

#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/job/recoloured_image.h"
#include "engine/results/model_file.h"
#include "engine/results/row_files.h"
#include "engine/results/table_file.h"

namespace kstep {
namespace {

Labels labels_by_id(const Model& model, FitContext& fit_context) {
  fit_context.progress.begin("Labelling the points");
  Labels labels = fit_context.backend.label(model);
  if (!model.identities.empty()) {
    for (uint16_t& cluster : labels.clusters) cluster = model.identities[cluster].id;
  }
  return labels;
}

}  // namespace

void check_export(ExportKind kind, const std::string& path, InputFiles inputs) {
  const std::string lower = lower_case(path);
  if (kind == ExportKind::image && !lower.ends_with(".png"))
    throw InputError(
        fmt::format("{} cannot be written: an image is a PNG. End the name in .png.", quote(path)));
  if (kind == ExportKind::model && !lower.ends_with(".json") && !lower.ends_with(".txt")) {
    throw InputError(fmt::format(
        "{} has no ending that names a format for a model. End the name in .json or .txt.", quote(path)));
  }
  if (path == "-" || lower.ends_with(".gz") || lower.ends_with(".npz")) {
    throw InputError(fmt::format(
        "{} cannot be written: files are plain CSV or .npy. Name one, or /dev/stdout.", quote(path)));
  }
  const auto has_ending = [&](const char* ending) { return lower.ends_with(ending); };
  if (kind == ExportKind::table && std::ranges::any_of(std::array{".npy", ".xlsx", ".parquet"}, has_ending))
    throw InputError(
        fmt::format("{} cannot be written: a table is text. End the name in .csv.", quote(path)));
  // A model may replace the one that it started from.
  if (kind == ExportKind::model)
    std::erase_if(inputs, [](const InputFile& input) { return input.role == "start"; });
  require_safe_output(path, inputs);
}

std::string export_caveat(ExportKind kind, const std::string& path, const FitReport& report) {
  if (kind == ExportKind::scaled) return "";
  const Step& last = *report.outcome.last;
  if (!last.is_last())
    return fmt::format("the run is only at iteration {}, and not finished.", last.iteration());
  const std::string cluster =
      kind == ExportKind::table ? added_column_name(report.data.table(), "cluster") : "cluster";
  if (cluster != "cluster")
    return fmt::format("the data has a column 'cluster' already, so the new one is called {}.",
                       quote(cluster));
  const bool is_lossy = !last.model->is_mixture() || report.data.scale().kind != ScaleKind::none ||
                        report.data.view().changes_values();
  if (kind != ExportKind::model || !is_lossy || !lower_case(path).ends_with(".txt")) return "";
  return "model text is read back as a mixture with no scaling. To label new data, save .json.";
}

void export_file(ExportKind kind, const std::string& path, const FitReport& report, FitContext& fit_context,
                 const std::optional<RowSet>& only_rows) {
  if (kind == ExportKind::scaled) {
    write_scaled(path, report.data, fit_context.progress);
  } else if (kind == ExportKind::labels) {
    write_labels(path, labels_by_id(*report.outcome.last->model, fit_context), report.data,
                 fit_context.progress);
  } else if (kind == ExportKind::image) {
    const Model& model = *report.outcome.last->model;
    const RgbaImage image =
        recoloured_image(report.data, model, fit_context.backend.label(model).clusters, fit_context.progress);
    write_file(path, encode_png(image), &fit_context.progress);
  } else if (kind == ExportKind::table) {
    const Model& model = *report.outcome.last->model;
    ClusterNames names = report.cluster_names;
    std::erase_if(names, [&](const auto& named) { return !model.index_of(named.first); });
    write_table(path, labels_by_id(model, fit_context), names, report.data, only_rows, fit_context.progress);
  } else {
    OutputFile file(path, &fit_context.progress);
    const TextSink sink = [&](std::string_view piece) { file.write(piece); };
    if (lower_case(path).ends_with(".json")) {
      write_json(report, sink, fit_context.progress);
    } else {
      write_model_text(*report.outcome.last, fit_context, sink);
    }
    file.commit();
  }
}

}  // namespace kstep
