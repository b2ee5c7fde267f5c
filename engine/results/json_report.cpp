// Writes the reports of fit, sweep, info, bench and doctor as JSON.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "engine/analysis/repair_words.h"
#include "engine/analysis/silhouette.h"
#include "engine/base/parallel.h"
#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"
#include "engine/results/report.h"

namespace kstep {
namespace {

using Json = nlohmann::ordered_json;

std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json json_of(std::span<const double> values) { return std::vector(values.begin(), values.end()); }

// The texts of a matrix's rows, which must be asked for in order. All threads format the next rows ahead.
class RowTexts {
 public:
  RowTexts(size_t rows, size_t width, std::function<std::string(size_t)> format)
      : rows_(rows), batch_rows_(1 + kBatchNumbers / width), format_(std::move(format)) {}

  const std::string& at(size_t row) {
    if (row % batch_rows_ == 0) {
      batch_.resize(std::min(batch_rows_, rows_ - row));
      parallel_for(batch_.size(), [&](size_t i) { batch_[i] = format_(row + i); });
    }
    return batch_[row % batch_rows_];
  }

 private:
  static constexpr size_t kBatchNumbers = size_t{1} << 17;

  size_t rows_;
  size_t batch_rows_;
  std::function<std::string(size_t)> format_;
  std::vector<std::string> batch_;
};

// Writes one JSON object with a field to a line, and a line for each item of a list. It holds little more
// than one piece of text, however long the object is.
class Document {
 public:
  Document(const char* format, int version, TextSink sink) : sink_(std::move(sink)) {
    write(fmt::format("{{\n \"format\": \"{}\",\n \"version\": {}", format, version));
  }

  void add(const char* key, const Json& value) { write(fmt::format(",\n \"{}\": {}", key, compact(value))); }

  // `write_item(i)` gives the text of item i to `write`.
  void add_streamed_list(const char* key, size_t count, const std::function<void(size_t)>& write_item) {
    write(fmt::format(",\n \"{}\": [", key));
    for (size_t i = 0; i < count; ++i) {
      write(i == 0 ? "\n  " : ",\n  ");
      write_item(i);
    }
    write(count == 0 ? "]" : "\n ]");
  }

  void add_list(const char* key, size_t count, const std::function<Json(size_t)>& item) {
    add_streamed_list(key, count, [&](size_t i) { write(compact(item(i))); });
  }

  void add_list(const char* key, const Json& items) {
    add_list(key, items.size(), [&](size_t i) { return items[i]; });
  }

  // A list of rows of `width` numbers each.
  void add_matrix(const char* key, std::span<const double> values, size_t width) {
    const size_t rows = values.size() / width;
    RowTexts texts(rows, width,
                   [&](size_t row) { return compact(json_of(values.subspan(row * width, width))); });
    add_streamed_list(key, rows, [&](size_t row) { write(texts.at(row)); });
  }

  void write(std::string_view text) {
    piece_ += text;
    if (piece_.size() < kPieceBytes) return;
    sink_(piece_);
    piece_.clear();
  }

  void finish() { sink_(piece_ + "\n}\n"); }

 private:
  static constexpr size_t kPieceBytes = size_t{1} << 19;

  TextSink sink_;
  std::string piece_;
};

TextSink append_to(std::string& text) {
  return [&text](std::string_view piece) { text += piece; };
}

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

void add_data(Document& document, const Dataset& data) {
  document.add("rows", data.n());
  document.add("skipped_rows", data.incomplete_count());
  if (!data.view().left_out.empty()) document.add("left_out_rows", data.view().left_out.size());
  document.add("columns", data.names());
  if (!data.view().transforms.empty()) {
    Json kinds;
    for (const TransformKind kind : data.view().transforms) kinds.push_back(name_of(kind, kTransformNames));
    document.add("source_columns", data.column_names());
    document.add("transforms", kinds);
  }
  if (data.view().unit_rows) document.add("unit_rows", true);
  const Scale& scale = data.scale();
  document.add(
      "scale",
      {{"kind", name_of(scale.kind, kScaleNames)}, {"offsets", scale.offsets}, {"divisors", scale.divisors}});
}

// The oldest version that can hold the model, so that an older kstep reads all that it is able to.
int model_version_for(const Dataset& data) {
  return data.view().changes_values() || data.scale().kind == ScaleKind::robust ? 2 : 1;
}

void add_cluster_names(Document& document, const ClusterNames& names, const Model& model) {
  std::vector<std::string> listed(model.k());
  for (const auto& [id, name] : names) {
    if (const std::optional<size_t> c = model.index_of(id)) listed[*c] = name;
  }
  if (listed != std::vector<std::string>(model.k())) document.add("cluster_names", listed);
}

// The text of one row of a covariance matrix. The zeros of a diagonal model are copied and not formatted,
// since there can be hundreds of millions of them.
std::string covariance_row(const Model& model, size_t c, size_t row) {
  const size_t d = model.d;
  if (!model.diagonal) return compact(json_of(model.covariance(c).subspan(row * d, d)));
  return '[' + repeated("0.0,", row) + compact(model.covariance(c)[row]) + repeated(",0.0", d - 1 - row) +
         ']';
}

void add_full_covariances(Document& document, const Model& model, Progress& progress) {
  progress.begin("Writing the model", model.k() * model.d);
  RowTexts texts(model.k() * model.d, model.d,
                 [&](size_t row) { return covariance_row(model, row / model.d, row % model.d); });
  document.add_streamed_list("covariances", model.k(), [&](size_t c) {
    for (size_t row = 0; row < model.d; ++row) {
      document.write(row == 0 ? "[" : ",");
      document.write(texts.at(c * model.d + row));
      progress.advance();
    }
    document.write("]");
  });
}

// The smallest shape that holds the covariances of a model of this kind without loss. It looks at the values,
// because a covariance that is spherical in scaled units is only diagonal in the file's.
CovarianceKind smallest_shape(const Model& model, CovarianceKind kind) {
  bool spherical = model.diagonal && kind == CovarianceKind::spherical;
  bool tied = !model.diagonal && kind == CovarianceKind::tied;
  for (size_t c = 0; c < model.k(); ++c) {
    const std::span<const double> values = model.covariance(c);
    spherical = spherical && std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
    tied = tied && std::ranges::equal(values, model.covariance(0));
  }
  if (model.diagonal) return spherical ? CovarianceKind::spherical : CovarianceKind::diag;
  return tied ? CovarianceKind::tied : CovarianceKind::full;
}

// Writes the covariances in one of scikit-learn's four shapes.
void add_covariances(Document& document, const Model& model, CovarianceKind shape, Progress& progress) {
  const size_t d = model.d;
  switch (shape) {
    case CovarianceKind::full: return add_full_covariances(document, model, progress);
    case CovarianceKind::diag: return document.add_matrix("covariances", model.covariances, d);
    case CovarianceKind::spherical:
      return document.add_list("covariances", model.k(), [&](size_t c) { return model.covariance(c)[0]; });
    case CovarianceKind::tied: return document.add_matrix("covariances", model.covariance(0), d);
  }
}

void add_history(Document& document, const Outcome& outcome) {
  Json events = Json::array();
  Json history = Json::array();
  for (const StepSummary& record : outcome.history) {
    const std::string& stage = name_of(record.stage, kStageNames);
    for (const Event& event : record.events) {
      events.push_back({{"iteration", record.iteration},
                        {"stage", stage},
                        {"kind", name_of(event.kind, kEventNames)},
                        {"cluster", event.cluster}});
    }
    if (!record.objective) continue;
    history.push_back({{"iteration", record.iteration},
                       {"stage", stage},
                       {"phase", phase_key(record.stage, record.phase)},
                       {"objective", *record.objective}});
  }
  document.add_list("events", events);
  document.add_list("history", history);
}

void add_backend(Document& document, BackendKind backend, bool in_double) {
  document.add("backend", name_of(backend, kBackendNames));
  document.add("precision", name_of(in_double ? Precision::float64 : Precision::float32, kPrecisionNames));
}

void add_findings(Document& document, const std::vector<Finding>& findings) {
  document.add_list("findings", findings.size(), [&](size_t i) {
    const Finding& finding = findings[i];
    return Json{{"kind", name_of(finding.kind, kFindingNames)},
                {"message", as_flags(finding.message)},
                {"remedy", as_flags(finding.remedy)},
                {"clusters", finding.clusters},
                {"columns", finding.columns}};
  });
}

void add_refinements(Document& document, const FitReport& report) {
  Json moves = Json::array();
  for (const StepSummary& record : report.outcome.history) {
    if (!record.marked || !record.marked->repair) continue;
    const Repair& repair = *record.marked->repair;
    moves.push_back({{"iteration", record.iteration},
                     {"moved", repair.moved},
                     {"merged_into", repair.partner},
                     {"split", repair.donors[0]},
                     {"before", repair.before},
                     {"after", repair.after},
                     {"gain", algorithm_of(record.stage).gain(repair.before, repair.after)},
                     {"message", repair_reason(*record.marked)}});
  }
  if (report.refined || !moves.empty()) document.add_list("refinements", moves);
}

void add_restarts(Document& document, const FitReport& report) {
  document.add("restarts", scores_of(report.restarts));
  const std::vector<Optimum> optima =
      optima_of(report.restarts, algorithm_of(report.outcome.last->stage), report.data);
  document.add_list("optima", optima.size(), [&](size_t i) {
    return Json{{"objective", optima[i].best.score},
                {"collapsed", optima[i].best.collapsed},
                {"restarts", optima[i].restarts}};
  });
}

Json json_of(const BreakpointStop& halt) {
  const Incident& incident = halt.hit.incident;
  Json json = {{"rule", halt.hit.breakpoint.text()},
               {"restart", halt.restart},
               {"iteration", halt.step->iteration()},
               {"stage", name_of(halt.step->stage, kStageNames)},
               {"phase", phase_key(halt.step->stage, halt.step->phase)}};
  if (incident.cluster) json["cluster"] = *incident.cluster;
  json["message"] = as_flags(incident.what);
  if (!incident.remedy.empty()) json["remedy"] = as_flags(incident.remedy);
  return json;
}

}  // namespace

void write_json(const FitReport& report, const TextSink& sink, Progress& progress) {
  const Step& last = *report.outcome.last;
  const Model model = to_file_units(*last.model, report.data);
  Document document(kModelFormat, model_version_for(report.data), [&](std::string_view piece) {
    progress.check();
    sink(piece);
  });
  document.add("model", name_of(kind_ending_in(last.stage), kModelNames));
  add_backend(document, report.backend, report.in_double);
  add_data(document, report.data);
  document.add("iterations", last.updates);
  document.add("converged", last.converged());
  document.add("stop_reason", report.halt ? "break" : last.ends_stage() ? last.stop_text() : "paused");
  if (report.halt) document.add("break", json_of(*report.halt));
  document.add(algorithm_of(last.stage).keys().objective.c_str(), report.outcome.score());
  if (model.is_mixture()) {
    const InformationCriteria criteria = information_criteria(last, report.data);
    document.add("bic", criteria.bic);
    document.add("aic", criteria.aic);
    document.add("covariance", name_of(last.settings->covariance, kCovarianceNames));
    document.add("reg", last.settings->reg);
    document.add("weights", model.weights);
  }
  if (report.adjusted_rand_index) document.add("adjusted_rand_index", *report.adjusted_rand_index);
  if (report.contingency)
    document.add("contingency",
                 {{"classes", report.contingency->classes}, {"counts", report.contingency->counts}});
  document.add_matrix("initial_means", to_file_units(*report.outcome.first->model, report.data).means,
                      model.d);
  if (model.id(model.k() - 1) != model.k() - 1) {
    document.add_list("ids", model.k(), [&](size_t c) { return model.id(c); });
  }
  add_cluster_names(document, report.cluster_names, model);
  document.add_matrix("means", model.means, model.d);
  if (model.is_mixture()) {
    CovarianceKind shape = CovarianceKind::full;
    if (report.compact_covariances || model.d > kMaxFullColumns) {
      shape = smallest_shape(model, last.settings->covariance);
      document.add("covariance_shape", name_of(shape, kCovarianceNames));
    }
    add_covariances(document, model, shape, progress);
  }
  document.add("sizes", last.sums->sizes);
  if (report.restarts.size() > 1) add_restarts(document, report);
  add_refinements(document, report);
  if (report.findings) add_findings(document, *report.findings);
  add_history(document, report.outcome);
  if (!report.timing_ms.empty()) {
    Json timing;
    for (const auto& [name, ms] : report.timing_ms) timing[name + "_ms"] = std::round(ms * 1000) / 1000;
    document.add("timing", timing);
  }
  document.finish();
}

std::string as_json(const SweepReport& report) {
  std::string text;
  Document document("kstep-sweep", 1, append_to(text));
  add_backend(document, report.backend, report.in_double);
  add_data(document, report.data);
  document.add("silhouette_rows", silhouette_rows(report.data));
  document.add_list("runs", report.runs.size(), [&](size_t i) {
    const SweepRun& run = report.runs[i];
    Json json = {{"k", run.k}, {"inertia", run.inertia}, {"silhouette", or_null(run.silhouette)}};
    if (run.criteria) {
      json["covariance"] = name_of(run.covariance.value(), kCovarianceNames);
      json["log_likelihood"] = or_null(run.log_likelihood);
      json["bic"] = run.criteria->bic;
      json["aic"] = run.criteria->aic;
      json["collapsed"] = run.collapsed;
    }
    json["iterations"] = run.iterations;
    json["converged"] = run.converged;
    return json;
  });
  const SweepRun* suggested = suggested_run(report.runs);
  document.add("suggested_k", suggested != nullptr ? Json(suggested->k) : Json());
  if (suggested != nullptr && suggested->covariance)
    document.add("suggested_covariance", name_of(*suggested->covariance, kCovarianceNames));
  add_findings(document, report.findings);
  document.finish();
  return text;
}

std::string as_json(const TableReport& report) {
  const Table& table = report.table;
  std::string text;
  Document document("kstep-info", 1, append_to(text));
  document.add("read_as", table.format);
  document.add("file_rows", table.rows);
  if (report.data != nullptr) add_data(document, *report.data);
  if (table.k) document.add("k", *table.k);
  document.add_list("file_columns", table.columns.size(), [&](size_t i) {
    const Column& column = table.columns[i];
    Json json = {
        {"name", column.name}, {"kind", name_of(column.kind, kColumnKindNames)}, {"missing", column.missing}};
    if (!column.levels.empty()) json["levels"] = column.levels;
    if (column.kind == ColumnKind::number && !column.fault.empty()) json["fault"] = as_flags(column.fault);
    if (const ColumnSpread& spread = report.spreads[i]; spread.count > 0) {
      json["min"] = spread.least;
      json["max"] = spread.most;
      json["mean"] = spread.mean;
      json["deviation"] = spread.deviation();
    }
    return json;
  });
  document.add_list("notes", report.notes.size(), [&](size_t i) { return as_flags(report.notes[i]); });
  document.finish();
  return text;
}

std::string as_json(const BenchReport& report) {
  std::string text;
  Document document("kstep-bench", 1, append_to(text));
  document.add_list("runs", report.runs.size(), [&](size_t i) {
    const BenchRun& run = report.runs[i];
    Json json = {{"data", run.data},
                 {"model", name_of(run.settings.model, kModelNames)},
                 {"rows", run.rows},
                 {"d", run.d},
                 {"k", run.k},
                 {"backend", name_of(run.backend, kBackendNames)},
                 {"device", run.device},
                 {"ready_ms", run.ready_ms},
                 {"iterations", run.timing.iterations},
                 {"iteration_ms", run.timing.iteration_ms},
                 {"picture_ms", run.timing.picture_ms},
                 {"moved_picture_ms", run.timing.moved_picture_ms},
                 {"device_bytes", run.device_bytes},
                 {"device_peak_bytes", run.device_peak_bytes}};
    if (run.settings.model == ModelKind::gmm)
      json["covariance"] = name_of(run.settings.covariance, kCovarianceNames);
    return json;
  });
  document.finish();
  return text;
}

std::string as_json(const std::vector<DoctorCheck>& findings) {
  std::string text;
  Document document("kstep-doctor", 1, append_to(text));
  for (const DoctorCheck& finding : findings) {
    document.add(lower_case(finding.part).c_str(),
                 {{"works", finding.works}, {"details", as_flags(finding.details)}});
  }
  document.finish();
  return text;
}

}  // namespace kstep
