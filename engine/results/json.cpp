// The JSON of reports and saved models. The library is slow to compile, so it all stands in one file.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "engine/analysis/silhouette.h"
#include "engine/base/errors.h"
#include "engine/base/json_guard.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"
#include "engine/results/report.h"

namespace kstep {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kModelVersion = 1;

std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

// Builds an object's text with a field to a line, and a line for each item of a list.
class Document {
 public:
  Document(const char* format, int version)
      : text_(fmt::format("{{\n \"format\": \"{}\",\n \"version\": {}", format, version)) {}

  void add(const char* key, const Json& value) {
    text_ += fmt::format(",\n \"{}\": {}", key, compact(value));
  }

  // Each item is made and let go in turn, since all the covariances at once could fill the memory.
  void add_list(const char* key, size_t count, const std::function<Json(size_t)>& item) {
    text_ += fmt::format(",\n \"{}\": [", key);
    for (size_t i = 0; i < count; ++i) text_.append(i == 0 ? "\n  " : ",\n  ").append(compact(item(i)));
    text_ += count == 0 ? "]" : "\n ]";
  }

  void add_list(const char* key, const Json& items) {
    add_list(key, items.size(), [&](size_t i) { return items[i]; });
  }

  std::string finish() { return std::move(text_) + "\n}\n"; }

 private:
  std::string text_;
};

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

void add_data(Document& document, const Dataset& data) {
  document.add("rows", data.n());
  document.add("skipped_rows", data.incomplete_count());
  document.add("columns", data.names());
  const Scale& scale = data.scale();
  document.add(
      "scale",
      {{"kind", name_of(scale.kind, kScaleNames)}, {"offsets", scale.offsets}, {"divisors", scale.divisors}});
}

void add_means(Document& document, const char* key, const Model& model) {
  document.add_list(key, model.k(),
                    [&](size_t c) { return std::vector(model.mean(c).begin(), model.mean(c).end()); });
}

void add_covariances(Document& document, const Model& model) {
  document.add_list("covariances", model.k(), [&](size_t c) {
    std::vector<std::vector<double>> rows(model.d);
    for (size_t at = 0; at < model.d * model.d; ++at) {
      rows[at / model.d].push_back(model.covariance(c, at / model.d, at % model.d));
    }
    return rows;
  });
}

void add_history(Document& document, const Outcome& outcome) {
  Json events = Json::array();
  Json history = Json::array();
  for (const Record& record : outcome.history) {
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
                       {"phase", name_of(record.phase, kPhaseNames)},
                       {"objective", *record.objective}});
  }
  document.add_list("events", events);
  document.add_list("history", history);
}

Json json_of(const BreakpointStop& halt) {
  const Incident& incident = halt.hit.incident;
  Json json = {{"rule", halt.hit.breakpoint.text()},
               {"restart", halt.restart},
               {"iteration", halt.step->iteration()},
               {"stage", name_of(halt.step->stage, kStageNames)},
               {"phase", name_of(halt.step->phase, kPhaseNames)}};
  if (incident.cluster) json["cluster"] = *incident.cluster;
  json["message"] = incident.what;
  if (!incident.remedy.empty()) json["remedy"] = incident.remedy;
  return json;
}

// Appends the numbers of nested lists that have exactly this shape.
void flatten(const Json& value, std::span<const size_t> shape, const char* field,
             std::vector<double>& numbers) {
  if (shape.empty() ? !value.is_number() : !value.is_array() || value.size() != shape[0]) {
    throw InputError(
        fmt::format("its field '{}' has the wrong shape, or holds something other than numbers", field));
  }
  if (shape.empty()) {
    numbers.push_back(value.get<double>());
    return;
  }
  for (const Json& item : value) flatten(item, shape.subspan(1), field, numbers);
}

std::vector<double> numbers_in(const Json& object, const char* field, std::initializer_list<size_t> shape) {
  std::vector<double> numbers;
  flatten(object.at(field), shape, field, numbers);
  return numbers;
}

std::vector<Identity> identities_in(const Json& json, size_t k) {
  std::vector<Identity> identities;
  for (const double id : numbers_in(json, "ids", {k})) {
    if (id != std::floor(id) || id > kMaxId || id < (identities.empty() ? 0 : identities.back().id + 1))
      throw InputError(fmt::format("its ids are not ascending whole numbers from 0 to {}", kMaxId));
    identities.push_back({static_cast<uint16_t>(id)});
  }
  return identities;
}

SavedModel saved_model(const Json& json) {
  if (json.value("format", "kstep-model") != "kstep-model" || !json.contains("means")) {
    throw InputError("it is not the result of a fit");
  }
  if (json.value("version", 1.0) > kModelVersion) throw InputError("it was written by a newer kstep");
  const size_t k = json["means"].size();
  const size_t d = json["means"].at(0).size();
  if (d == 0) throw InputError("its means are empty");
  SavedModel saved{{d, numbers_in(json, "means", {k, d})}};
  if (json.contains("covariances")) {
    saved.model.weights = numbers_in(json, "weights", {k});
    saved.model.covariances = numbers_in(json, "covariances", {k, d, d});
  }
  if (json.contains("ids")) saved.model.identities = identities_in(json, k);
  if (json.contains("columns")) saved.columns = json["columns"].get<std::vector<std::string>>();
  if (json.contains("reg")) saved.reg = std::max(0.0, json["reg"].get<double>());
  if (json.contains("covariance")) {
    const size_t kind =
        parse_choice("its covariance", json["covariance"].get<std::string>(), kCovarianceNames);
    saved.covariance = static_cast<CovarianceKind>(kind);
  }
  if (json.contains("scale")) {
    const Json& scale = json["scale"];
    const size_t kind = parse_choice("its scale", scale.at("kind").get<std::string>(), kScaleNames);
    saved.scale = {static_cast<ScaleKind>(kind), numbers_in(scale, "offsets", {d}),
                   numbers_in(scale, "divisors", {d})};
    for (const double divisor : saved.scale->divisors) {
      if (!(divisor > 1e-150 && divisor < 1e150))
        throw InputError("its scale has a divisor that cannot be right");
    }
  }
  return saved;
}

}  // namespace

std::string as_json(const FitReport& report) {
  const Step& last = *report.outcome.last;
  const Model model = to_file_units(*last.model, report.data);
  Document document("kstep-model", kModelVersion);
  document.add("model", model.is_mixture() ? "gmm" : "kmeans");
  document.add("backend", name_of(report.backend, kBackendNames));
  add_data(document, report.data);
  document.add("iterations", last.updates);
  document.add("converged", last.converged());
  document.add("stop_reason", report.halt ? "break" : last.ends_stage() ? last.stop_text() : "paused");
  if (report.halt) document.add("break", json_of(*report.halt));
  document.add(model.is_mixture() ? "log_likelihood" : "inertia", report.outcome.score());
  if (model.is_mixture()) {
    const InformationCriteria criteria = information_criteria(last, report.data);
    document.add("bic", criteria.bic);
    document.add("aic", criteria.aic);
    document.add("covariance", name_of(last.settings->covariance, kCovarianceNames));
    document.add("reg", last.settings->reg);
    document.add("weights", model.weights);
  }
  if (report.adjusted_rand_index) document.add("adjusted_rand_index", *report.adjusted_rand_index);
  add_means(document, "initial_means", to_file_units(*report.outcome.first->model, report.data));
  if (model.id(model.k() - 1) != model.k() - 1) {
    document.add_list("ids", model.k(), [&](size_t c) { return model.id(c); });
  }
  add_means(document, "means", model);
  if (model.is_mixture()) add_covariances(document, model);
  document.add("sizes", last.sums->sizes);
  if (report.restarts.size() > 1) document.add("restarts", report.restarts);
  add_history(document, report.outcome);
  if (!report.timing_ms.empty()) {
    Json timing;
    for (const auto& [name, ms] : report.timing_ms) timing[name + "_ms"] = std::round(ms * 1000) / 1000;
    document.add("timing", timing);
  }
  return document.finish();
}

std::string as_json(const SweepReport& report) {
  Document document("kstep-sweep", 1);
  document.add("backend", name_of(report.backend, kBackendNames));
  add_data(document, report.data);
  document.add("silhouette_rows", silhouette_rows(report.data));
  document.add_list("runs", report.runs.size(), [&](size_t i) {
    const SweepRun& run = report.runs[i];
    Json json = {{"k", run.k}, {"inertia", run.inertia}, {"silhouette", or_null(run.silhouette)}};
    if (run.criteria) {
      json["log_likelihood"] = or_null(run.log_likelihood);
      json["bic"] = run.criteria->bic;
      json["aic"] = run.criteria->aic;
      json["collapsed"] = run.collapsed;
    }
    json["iterations"] = run.iterations;
    json["converged"] = run.converged;
    return json;
  });
  const std::optional<size_t> suggested = suggested_k(report.runs);
  document.add("suggested_k", suggested ? Json(*suggested) : Json());
  return document.finish();
}

std::string as_json(const TableReport& report) {
  const Table& table = report.table;
  Document document("kstep-info", 1);
  document.add("read_as", table.format);
  document.add("file_rows", table.rows);
  if (report.data != nullptr) add_data(document, *report.data);
  if (table.k) document.add("k", *table.k);
  document.add_list("file_columns", table.columns.size(), [&](size_t i) {
    const Column& column = table.columns[i];
    Json json = {
        {"name", column.name}, {"kind", name_of(column.kind, kColumnKindNames)}, {"missing", column.missing}};
    if (!column.levels.empty()) json["levels"] = column.levels;
    if (column.kind == ColumnKind::number && !column.fault.empty()) json["fault"] = column.fault;
    if (const ColumnSpread& spread = report.spreads[i]; spread.count > 0) {
      json["min"] = spread.least;
      json["max"] = spread.most;
      json["mean"] = spread.mean;
      json["deviation"] = spread.deviation();
    }
    return json;
  });
  document.add_list("notes", report.notes);
  return document.finish();
}

std::string as_json(const BenchReport& report) {
  Document document("kstep-bench", 1);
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
  return document.finish();
}

std::string as_json(const std::vector<DoctorCheck>& findings) {
  Document document("kstep-doctor", 1);
  for (const DoctorCheck& finding : findings) {
    document.add(lower_case(finding.part).c_str(), {{"works", finding.works}, {"details", finding.details}});
  }
  return document.finish();
}

SavedModel parse_model_json(const std::string& text, const std::string& path) {
  const auto refusal = [&](std::string_view why) {
    return InputError(
        fmt::format("{} cannot be used as a model: {}. Write it again with kstep fit --model-out.",
                    quote(path), why.ends_with('.') ? why.substr(0, why.size() - 1) : why));
  };
  try {
    if (nests_too_deeply(text)) throw InputError("its lists nest too deeply");
    return saved_model(Json::parse(text));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // "[json.exception.kind] message"
    throw refusal(what.substr(what.find("] ") + 2));
  } catch (const InputError& error) {
    throw refusal(error.what());
  }
}

}  // namespace kstep
