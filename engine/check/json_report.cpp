// Writes the result of a check as JSON. docs/checking.md lists the fields.
#include <nlohmann/json.hpp>

#include "engine/algorithms/algorithm.h"
#include "engine/base/setting.h"
#include "engine/base/text.h"
#include "engine/check/check.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;
using Json = nlohmann::ordered_json;

// JSON has no NaN or infinity, so these go in quotes.
Json number(double value) {
  return std::isfinite(value) ? Json(value)
                              : Json(std::isnan(value) ? "NaN"
                                     : value > 0       ? "Infinity"
                                                       : "-Infinity");
}

Json json_of(const std::vector<std::string>& messages) {
  Json json = Json::array();
  for (const std::string& message : messages) json.push_back(as_flags(message));
  return json;
}

Json json_of(const Difference& difference) {
  Json json = {{"field", name_of(difference.field, kFieldNames)}};
  if (difference.field != Field::objective) json["cluster"] = difference.cluster;
  if (difference.field == Field::means || difference.field == Field::covariances)
    json["column"] = difference.column;
  if (difference.field == Field::covariances) json["other_column"] = difference.other_column;
  json["traced"] = number(difference.traced);
  json["right"] = number(difference.right);
  json["tolerance"] = number(difference.tolerance);
  return json;
}

Json json_of(const Result& result, const Fault& fault, const Dataset& data) {
  const CheckedRecord& record = result.records[fault.iteration];
  Json differences = Json::array();
  for (const Difference& difference : fault.differences) differences.push_back(json_of(difference));
  const WrongRows& rows = fault.rows;
  std::vector<uint64_t> listed;
  listed.reserve(rows.points.size());
  for (const uint32_t point : rows.points) listed.push_back(data.row_of(point));
  Json json = {
      {"iteration", fault.iteration},     {"cause", record.cause},     {"message", as_flags(record.message)},
      {"remedy", as_flags(fault.remedy)}, {"broken", fault.broken},    {"clusters", fault.clusters},
      {"columns", fault.columns},         {"differences", differences}};
  json["half"] = fault.half ? Json(name_of(*fault.half, kHalfNames)) : Json();
  json["other_causes"] = fault.other_causes;
  if (record.line != 0) json["line"] = record.line;
  json["rows"] = {{"count", rows.count},
                  {"inferred", rows.inferred},
                  {"bucket_length", rows.bucket_length},
                  {"by_bucket", rows.by_bucket},
                  {"modulo_32", rows.modulo_32},
                  {"modulo_256", rows.modulo_256},
                  {"listed", listed}};
  return json;
}

Json json_of(const CheckedRecord& record, size_t iteration) {
  Json json = {{"iteration", iteration},
               {"outcome", name_of(record.grade, kGradeNames)},
               {"message", as_flags(record.message)}};
  if (!record.cause.empty()) json["cause"] = record.cause;
  if (record.objective) json["objective"] = number(*record.objective);
  if (record.right) json["near_ties"] = record.near_ties;
  if (record.worst) json["worst"] = json_of(*record.worst);
  return json;
}

std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string json_string(const std::string& text) { return compact(text); }

std::string as_json(const Result& result, const Dataset& data) {
  Json fields = {{"format", "kstep-check"},
                 {"version", 1},
                 {"verdict", result.fault ? "differs" : "agrees"},
                 {"summary", as_flags(headline(result))},
                 {"model", name_of(result.settings.model, kModelNames)},
                 {"k", result.records[0].traced->k()},
                 {"rows", data.n()},
                 {"skipped_rows", data.incomplete_count()},
                 {"columns", data.names()},
                 {"units", result.units.scaled ? "scaled" : "file"},
                 {"iterations", result.records.size() - 1},
                 {"conventions", json_of(result.conventions)},
                 {"notes", json_of(result.notes)},
                 {"first_fault", result.fault ? json_of(result, *result.fault, data) : Json()}};
  if (result.ending) {
    fields["converged"] = result.ending->converged;
    fields[result.is_mixture() ? "log_likelihood" : "inertia"] = number(result.ending->score);
    fields["restarts"] = result.ending->restarts;
    fields["better_restarts"] = result.ending->better_restarts;
  }
  if (result.program_end)
    fields["program"] = {{"end", result.program_end->words}, {"failed", result.program_end->failed}};
  std::string text = "{\n";
  for (const auto& field : fields.items())
    text += fmt::format(" \"{}\": {},\n", field.key(), compact(field.value()));
  std::vector<std::string> steps;
  for (size_t t = 1; t < result.records.size(); ++t) steps.push_back(compact(json_of(result.records[t], t)));
  return text + " \"steps\": [\n  " + join(steps, ",\n  ") + "\n ]\n}\n";
}

}  // namespace kstep::check
