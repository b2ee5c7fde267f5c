// Reads and writes model text, reads tables of means, and converts a model between file units and stored
// units.
#include "engine/results/model_file.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "engine/algorithms/mixture.h"
#include "engine/base/errors.h"
#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/formats/column_choice.h"
#include "engine/formats/source.h"

namespace kstep {
namespace {

// The numbers on each line that is not blank. Empty if there are more than four such lines, or if a word is
// not a number.
std::vector<std::vector<double>> short_number_lines(const std::string& text) {
  std::vector<std::vector<double>> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (trim(line).empty()) continue;
    if (lines.size() == 4) return {};
    lines.emplace_back();
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      const std::optional<double> value = to_number(word);
      if (!value) return {};
      lines.back().push_back(*value);
    }
  }
  return lines;
}

std::optional<Model> parse_model_text(const std::string& text) {
  const std::vector<std::vector<double>> lines = short_number_lines(text);
  if (lines.size() != 4 || lines[0].size() != 2) return std::nullopt;
  const size_t k = lines[1].size();
  const size_t d = lines[2].size() / k;
  const std::vector<double> shape = {static_cast<double>(k), static_cast<double>(d)};
  if (lines[0] != shape || lines[2].size() != k * d || lines[3].size() != k * d * d) return std::nullopt;
  return Model{.d = d, .means = lines[2], .weights = lines[1], .covariances = lines[3]};
}

// Calls change(value, i, j) on every covariance entry.
template <typename Change>
void for_covariances(Model& model, const Change& change) {
  for (size_t at = 0; at < model.covariances.size(); ++at) {
    change(model.covariances[at], model.diagonal ? at % model.d : at / model.d % model.d, at % model.d);
  }
}

}  // namespace

std::optional<SavedModel> read_model(const std::string& path, const Progress& progress) {
  const std::string text = read_text_file(path, uint64_t{1} << 30, &progress);
  if (trim(text).starts_with('{')) return parse_model_json(text, path);
  if (std::optional<Model> model = parse_model_text(text)) return SavedModel{std::move(*model)};
  return std::nullopt;
}

std::vector<size_t> match_columns_by_name(const Table& table, std::vector<size_t> columns,
                                          const std::vector<std::string>& names, const std::string& path) {
  std::vector<size_t> by_name;
  std::optional<std::string> misplaced;
  for (size_t i = 0; i < names.size(); ++i) {
    // "column 3" stands in for a missing name, and matches nothing.
    if (names[i].starts_with("column ") && std::ranges::all_of(names[i].substr(7), is_digit)) continue;
    const auto find = [&](const auto& matches) {
      return std::ranges::find_if(columns, [&](size_t column) {
        return matches(table.columns[column].name) && std::ranges::count(by_name, column) == 0;
      });
    };
    auto found = find([&](const std::string& name) { return name == names[i]; });
    if (found == columns.end()) {
      found = find([&](const std::string& name) {
        return lower_case(name) == lower_case(names[i]) && std::ranges::count(names, name) == 0;
      });
    }
    if (found == columns.end()) continue;
    by_name.push_back(*found);
    if (static_cast<size_t>(found - columns.begin()) != i) misplaced = names[i];
  }
  if (by_name.size() == names.size()) return by_name;
  if (!misplaced || columns.size() != names.size()) return columns;
  throw InputError(
      fmt::format("the start in {} has column {} in another place than the data has, and other names differ. "
                  "Give the columns the same names, or the same order.",
                  quote(path), quote(*misplaced)));
}

Model read_means(const std::string& path, const std::string& decimal, const Dataset& data,
                 Progress& progress) {
  // `read_model` has already read the file once, which would have emptied a pipe.
  require_regular_file(path, "a table of means");
  std::shared_ptr<const Table> table;
  std::vector<size_t> columns;
  for (const std::string& mark : {std::string(), decimal}) {
    try {
      table = read_table({.location = path, .decimal = mark}, progress, kMaxClusters + 1);
      std::vector<std::string> notes;
      columns = choose_columns(*table, {}, notes);
      break;
    } catch (const InputError& error) {
      if (mark == decimal) throw InputError(fmt::format("in the start {}: {}", quote(path), error.message()));
    }
  }
  std::vector<std::string> names = data.names();
  for (size_t j = 0; j < data.d(); ++j) {
    if (std::ranges::count(table->columns, names[j], &Column::name) == 0)
      names[j] = data.features()[j].column_name;
  }
  columns = match_columns_by_name(*table, columns, names, path);
  Model model{columns.size(), std::vector<double>(table->rows * columns.size())};
  for (uint64_t row = 0; row < table->rows; ++row) table->read(columns, row, 1, &model.means[row * model.d]);
  for (size_t at = 0; at < model.means.size() && model.d == data.d() && !data.view().unit_rows; ++at) {
    const Feature& feature = data.features()[at % model.d];
    const double cell = model.means[at];
    if (table->columns[columns[at % model.d]].name != feature.column_name || std::isnan(cell)) continue;
    model.means[at] = feature.from_cell(cell);
    if (std::isnan(model.means[at])) {
      throw InputError(fmt::format("the start in {} has {} in column {}, which has no {}. Correct that mean.",
                                   quote(path), shortest(cell), quote(feature.column_name),
                                   name_of(feature.transform, kTransformNames)));
    }
  }
  return model;
}

Model to_file_units(Model model, const Dataset& data) {
  const std::vector<Feature>& features = data.features();
  for (size_t at = 0; at < model.means.size(); ++at)
    model.means[at] = features[at % model.d].to_file(model.means[at]);
  for_covariances(model,
                  [&](double& value, size_t i, size_t j) { value *= features[i].step * features[j].step; });
  return model;
}

Model to_stored_units(Model model, const Dataset& data, const std::string& path) {
  const auto refuse = [&](const std::string& fault) {
    throw InputError(fmt::format("the start in {} {}", quote(path), fault));
  };
  if (model.d != data.d()) {
    refuse(fmt::format("has {} and the data has {}. Choose the matching ones with {}.",
                       counted(model.d, "column"), data.d(), mention(Setting::columns)));
  }
  const std::vector<Feature>& features = data.features();
  for (size_t at = 0; at < model.means.size(); ++at) {
    double& value = model.means[at];
    if (std::isnan(value)) refuse(fmt::format("misses a value in mean {}. Fill it in.", at / model.d));
    value = features[at % model.d].to_stored(value);
    if (!(std::abs(value) <= kMaxStored)) {
      refuse(fmt::format(
          "has mean {} over 1e16 standard deviations from the data. Give means in the data's units.",
          at / model.d));
    }
  }
  for_covariances(model, [&](double& value, size_t i, size_t j) {
    value /= features[i].step * features[j].step;
    if (i == j && value < 0) refuse("has a negative variance. Correct its covariances.");
    if (!(std::abs(value) < 1e60))
      refuse("has a covariance far beyond the data's spread. Give it in the data's units.");
  });
  const double total = std::accumulate(model.weights.begin(), model.weights.end(), 0.0);
  if (model.is_mixture() && !(total > 0 && std::isfinite(total) &&
                              *std::min_element(model.weights.begin(), model.weights.end()) >= 0)) {
    refuse("has weights that are negative or all zero. Correct them.");
  }
  return model;
}

void write_model_text(const Step& step, FitContext& fit_context, const TextSink& sink) {
  Model model = *step.model;
  if (!model.is_mixture()) {
    Settings settings = *step.settings;
    settings.model = ModelKind::gmm;
    require_size(model.k(), model.d, settings);
    const Sums sums =
        fit_context.backend.moments(model, is_diagonal(settings.covariance), fit_context.progress);
    model = maximize(model, sums, settings, fit_context.data).model;
    model.means = step.model->means;
  }
  model = to_file_units(std::move(model), fit_context.data);
  const size_t k = model.k();
  const size_t d = model.d;
  sink(fmt::format("{} {}\n{}\n{}\n", k, d, fmt::join(model.weights, " "), fmt::join(model.means, " ")));
  // The last line has k·d² numbers even for a diagonal model, so it goes out a matrix row at a time.
  fit_context.progress.begin("Writing the model", k * d);
  for (size_t row = 0; row < k * d; ++row) {
    sink(matrix_row_text(model.covariance(row / d), d, row % d, " ") + (row + 1 < k * d ? ' ' : '\n'));
    fit_context.progress.advance();
  }
}

}  // namespace kstep
