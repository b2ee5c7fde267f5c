// Why a point lies in its cluster, and what shape a cluster has.
#include "engine/analysis/explanations.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/backends/float32/packed_model.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

size_t index_of_winner(uint64_t point, const Model& model, const Dataset& data) {
  return best_cluster(data.float_point(point).data(), 1, PackedModel(model, data).view()).cluster;
}

// Each column's term of the squared distance from cluster c: δⱼ (Σ⁻¹ δ)ⱼ, where δ is the offset from the
// mean.
struct Terms {
  Terms(std::span<const double> x, const Model& model, size_t c) : values(model.d) {
    const size_t d = model.d;
    const auto offset = [&](size_t j) { return x[j] - model.mean(c)[j]; };
    Whitening whitening{Matrix(d, 1.0)};
    if (model.is_mixture()) whitening = whitening_of(model, c);
    log_determinant = whitening.log_determinant;
    const bool diagonal = whitening.matrix.size() == d;
    const auto w = [&](size_t i, size_t j) { return whitening.matrix[diagonal ? i : i * d + j]; };
    for (size_t i = 0; i < d; ++i) {
      double y = 0;
      for (size_t j = diagonal ? i : 0; j <= i; ++j) y += w(i, j) * offset(j);
      for (size_t j = diagonal ? i : 0; j <= i; ++j) values[j] += offset(j) * w(i, j) * y;
      total += y * y;
    }
  }

  std::vector<double> values;
  double total = 0;
  double log_determinant = 0;
};

std::vector<ClusterScore> cluster_scores(std::span<const double> x, const Model& model, const Dataset& data) {
  std::vector<ClusterScore> scores;
  double top = -INFINITY;
  for (size_t c = 0; c < model.k(); ++c) {
    const Terms terms(x, model, c);
    ClusterScore& score =
        scores.emplace_back(ClusterScore{c, std::sqrt(terms.total) * (model.is_mixture() ? 1 : data.unit())});
    if (!model.is_mixture()) continue;
    const auto d = static_cast<double>(model.d);
    score.log_density = terms.log_determinant - (d * kLogTwoPi + terms.total) / 2 - d * std::log(data.unit());
    top = std::max(top, model.log_weight(c) + score.log_density);
  }
  const auto strength = [&](const ClusterScore& score) {
    return model.is_mixture() ? model.log_weight(score.c) + score.log_density - top : -score.distance;
  };
  if (model.is_mixture()) {
    double total = 0;
    for (const ClusterScore& score : scores) total += std::exp(strength(score));
    for (ClusterScore& score : scores) score.responsibility = std::exp(strength(score)) / total;
  }
  std::ranges::stable_sort(scores, std::greater(), strength);
  return scores;
}

// Empty where the table did not keep the cell's text.
std::optional<std::string> cell_text(const Column& column, uint64_t row, double value) {
  if (row < column.first_cells.size()) return column.first_cells[row];
  if (column.kind != ColumnKind::number && column.levels.empty()) return std::nullopt;
  if (std::isnan(value)) return "missing";
  if (!column.levels.empty()) return column.levels.at(static_cast<size_t>(value));
  // A value from a float32 array reads as it would have been typed.
  const auto narrow = static_cast<float>(value);
  const std::string wide = shortest(value);
  return narrow == value && wide.size() > 12 && std::abs(value) < 1e7 ? fmt::format("{}", narrow) : wide;
}

std::vector<Field> fields_of(uint64_t row, const Terms& terms, const Dataset& data) {
  const Table& table = data.table();
  std::vector<Field> fields;
  for (size_t column = 0; column < table.columns.size(); ++column) {
    double value = 0;
    table.read({&column, 1}, row, 1, &value);
    const std::optional<std::string> text = cell_text(table.columns[column], row, value);
    if (!text) continue;
    fields.push_back({column, table.columns[column].name, *text});
    const auto j = static_cast<size_t>(std::ranges::find(data.columns(), column) - data.columns().begin());
    if (j < data.d()) fields.back().share = terms.total > 0 ? terms.values[j] / terms.total : 0;
  }
  std::ranges::stable_sort(fields, std::greater(), &Field::share);
  return fields;
}

}  // namespace

size_t cluster_of(uint64_t point, const Model& model, const Dataset& data) {
  return model.id(index_of_winner(point, model, data));
}

PointExplanation explain_point(uint64_t point, const Model& model, const Dataset& data, size_t most_scores) {
  PointExplanation explanation{data.row_of(point), data.exact_point(point)};
  explanation.scores = cluster_scores(explanation.stored, model, data);
  // In a near tie, the winner is the one that the float32 pass chose, as in the picture.
  const size_t winner = index_of_winner(point, model, data);
  const auto won = std::ranges::find(explanation.scores, winner, &ClusterScore::c);
  std::rotate(explanation.scores.begin(), won, won + 1);
  explanation.scores.resize(std::min(most_scores, model.k()));
  explanation.fields = fields_of(explanation.row, Terms(explanation.stored, model, winner), data);
  return explanation;
}

Matrix covariance_of(size_t c, const Step& step, FitContext& fit_context) {
  const Model& model = *step.model;
  if (model.is_mixture()) return {model.covariance(c).begin(), model.covariance(c).end()};
  if (!step.labelling) return {};
  const bool diagonal = model.k() * model.d * model.d > kMaxCovarianceValues;
  const Sums sums = fit_context.backend.moments(*step.labelling, diagonal, fit_context.progress);
  const auto size = static_cast<ptrdiff_t>(sums.scatters.size() / model.k());
  const auto first = sums.scatters.begin() + static_cast<ptrdiff_t>(c) * size;
  return {first, first + size};
}

std::vector<double> eigenvalues_of(MatrixView covariance, const Dataset& data) {
  std::vector<double> values(covariance.begin(), covariance.end());
  if (covariance.size() > data.d()) values = spectrum_of(covariance, data.d()).values;
  std::ranges::sort(values, std::greater());
  for (double& value : values) value = std::max(value, 0.0) * data.unit() * data.unit();
  return values;
}

}  // namespace kstep
