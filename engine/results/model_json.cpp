// Reads the result JSON of a fit back as a model.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "engine/base/errors.h"
#include "engine/base/json_guard.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/results/model_file.h"
#include "engine/results/number_lists.h"

namespace kstep {
namespace {

using Json = nlohmann::ordered_json;

using Lists = std::vector<std::vector<double>>;  // see NumberLists

// The numbers that `value` stands for, or null if it is not a list that was taken out of the text.
const std::vector<double>* taken_list(const Json& value, const Lists& lists) {
  const bool is_taken = value.is_array() && value.size() == 1 && value[0].is_number_unsigned();
  return is_taken ? &lists.at(value[0].get<size_t>()) : nullptr;
}

size_t length_of(const Json& value, const Lists& lists) {
  const std::vector<double>* list = taken_list(value, lists);
  return list != nullptr ? list->size() : value.size();
}

// Appends the numbers of nested lists that have exactly this shape.
void flatten(const Json& value, const Lists& lists, std::span<const size_t> shape, const char* field,
             std::vector<double>& numbers) {
  const std::vector<double>* list = taken_list(value, lists);
  if ((shape.empty() ? !value.is_number() : !value.is_array() || length_of(value, lists) != shape[0]) ||
      (list != nullptr && shape.size() > 1)) {
    throw InputError(
        fmt::format("its field '{}' has the wrong shape, or holds something other than numbers", field));
  }
  if (list != nullptr) {
    numbers.insert(numbers.end(), list->begin(), list->end());
  } else if (shape.empty()) {
    numbers.push_back(value.get<double>());
  } else {
    for (const Json& item : value) flatten(item, lists, shape.subspan(1), field, numbers);
  }
}

std::vector<double> numbers_in(const Json& object, const Lists& lists, const char* field,
                               std::initializer_list<size_t> shape) {
  std::vector<double> numbers;
  flatten(object.at(field), lists, shape, field, numbers);
  return numbers;
}

std::vector<Identity> identities_in(const Json& json, const Lists& lists, size_t k) {
  std::vector<Identity> identities;
  for (const double id : numbers_in(json, lists, "ids", {k})) {
    if (id != std::floor(id) || id > kMaxId || id < (identities.empty() ? 0 : identities.back().id + 1))
      throw InputError(fmt::format("its ids are not ascending whole numbers from 0 to {}", kMaxId));
    identities.push_back({static_cast<uint16_t>(id)});
  }
  return identities;
}

// Fills in the covariances of a model that has its means. Without "covariance_shape" they are k × d × d.
void read_covariances(const Json& json, const Lists& lists, Model& model) {
  const size_t k = model.k();
  const size_t d = model.d;
  const auto shape = static_cast<CovarianceKind>(
      parse_choice("its covariance_shape", json.value("covariance_shape", "full"), kCovarianceNames));
  model.diagonal = is_diagonal(shape);
  std::vector<double>& covariances = model.covariances;
  switch (shape) {
    case CovarianceKind::full: covariances = numbers_in(json, lists, "covariances", {k, d, d}); break;
    case CovarianceKind::diag: covariances = numbers_in(json, lists, "covariances", {k, d}); break;
    case CovarianceKind::spherical:
      for (const double variance : numbers_in(json, lists, "covariances", {k}))
        covariances.insert(covariances.end(), d, variance);
      break;
    case CovarianceKind::tied: {
      const std::vector<double> shared = numbers_in(json, lists, "covariances", {d, d});
      require_memory(2 * k * d * d * sizeof(double), "reading the model");
      for (size_t c = 0; c < k; ++c) covariances.insert(covariances.end(), shared.begin(), shared.end());
    }
  }
}

void read_transforms(const Json& json, SavedModel& saved) {
  saved.unit_rows = json.value("unit_rows", false);
  if (!json.contains("transforms")) return;
  saved.columns = json.at("source_columns").get<std::vector<std::string>>();
  for (const std::string& name : json["transforms"].get<std::vector<std::string>>())
    saved.transforms.push_back(
        static_cast<TransformKind>(parse_choice("a transform", name, kTransformNames)));
  if (saved.transforms.size() != saved.model.d || saved.columns.size() != saved.model.d)
    throw InputError("it does not have a source column and a transform for each column");
}

ClusterNames names_in(const Json& json, const Model& model) {
  const auto listed = json["cluster_names"].get<std::vector<std::string>>();
  if (listed.size() != model.k())
    throw InputError("it does not have an entry in 'cluster_names' for each mean");
  ClusterNames names;
  for (size_t c = 0; c < model.k(); ++c) {
    if (!listed[c].empty()) names[model.id(c)] = listed[c];
  }
  return names;
}

SavedModel saved_model(const Json& json, const Lists& lists) {
  if (json.value("format", kModelFormat) != kModelFormat || !json.contains("means")) {
    throw InputError("it is not the result of a fit");
  }
  if (json.value("version", 1.0) > kModelVersion) throw InputError("it was written by a newer kstep");
  const size_t k = json["means"].size();
  const size_t d = length_of(json["means"].at(0), lists);
  if (d == 0) throw InputError("its means are empty");
  SavedModel saved{{d, numbers_in(json, lists, "means", {k, d})}};
  if (json.contains("covariances")) {
    saved.model.weights = numbers_in(json, lists, "weights", {k});
    read_covariances(json, lists, saved.model);
  }
  if (json.contains("ids")) saved.model.identities = identities_in(json, lists, k);
  if (json.contains("columns")) saved.columns = json["columns"].get<std::vector<std::string>>();
  read_transforms(json, saved);
  if (json.contains("cluster_names")) saved.cluster_names = names_in(json, saved.model);
  if (json.contains("reg")) saved.reg = std::max(0.0, json["reg"].get<double>());
  if (json.contains("covariance")) {
    const size_t kind =
        parse_choice("its covariance", json["covariance"].get<std::string>(), kCovarianceNames);
    saved.covariance = static_cast<CovarianceKind>(kind);
  }
  if (json.contains("scale")) {
    const Json& scale = json["scale"];
    const size_t kind = parse_choice("its scale", scale.at("kind").get<std::string>(), kScaleNames);
    saved.scale = {static_cast<ScaleKind>(kind), numbers_in(scale, lists, "offsets", {d}),
                   numbers_in(scale, lists, "divisors", {d})};
    for (const double divisor : saved.scale->divisors) {
      if (!(divisor > 1e-150 && divisor < 1e150))
        throw InputError("its scale has a divisor that cannot be right");
    }
  }
  return saved;
}

}  // namespace

SavedModel parse_model_json(const std::string& text, const std::string& path) {
  const auto refusal = [&](std::string_view why) {
    return InputError(fmt::format("{} cannot be used as a model: {}. Export the model again.", quote(path),
                                  why.ends_with('.') ? why.substr(0, why.size() - 1) : why));
  };
  try {
    const NumberLists taken = take_number_lists(text);
    // Text that is not JSON is parsed whole, so that the error names the right line and column.
    const std::string& parsed = Json::accept(taken.rest) ? taken.rest : text;
    if (nests_too_deeply(parsed)) throw InputError("its lists nest too deeply");
    return saved_model(Json::parse(parsed), taken.lists);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // "[json.exception.kind] message"
    throw refusal(what.substr(what.find("] ") + 2));
  } catch (const InputError& error) {
    throw refusal(error.message());
  }
}

}  // namespace kstep
