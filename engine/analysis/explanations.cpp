// Why a point lies in its cluster, and what shape a cluster has.
#include "engine/analysis/explanations.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/backends/float32/packed_model.h"
#include "engine/formats/cell_text.h"

namespace kstep {
namespace {

size_t index_of_winner(uint64_t point, const Model& model, const Dataset& data) {
  return best_cluster(data.float_point(point).data(), 1, PackedModel(model, data).view()).cluster;
}

// Each cluster's whitening. A k-means cluster gets the identity, so its distances stay Euclidean.
std::vector<Whitening> whitenings_of(const Model& model) {
  std::vector<Whitening> whitenings;
  whitenings.reserve(model.k());
  for (size_t c = 0; c < model.k(); ++c)
    whitenings.push_back(model.is_mixture() ? whitening_of(model, c) : Whitening{Matrix(model.d, 1.0)});
  return whitenings;
}

// Each column's term of the squared distance from cluster c: δⱼ (Σ⁻¹ δ)ⱼ, where δ is the offset from the
// mean.
struct Terms {
  Terms(std::span<const double> x, const Model& model, size_t c, const Whitening& whitening)
      : values(model.d) {
    const size_t d = model.d;
    const auto offset = [&](size_t j) { return x[j] - model.mean(c)[j]; };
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

std::vector<ClusterScore> cluster_scores(std::span<const double> x, const Model& model,
                                         std::span<const Whitening> whitenings, const Dataset& data) {
  std::vector<ClusterScore> scores;
  double top = -INFINITY;
  for (size_t c = 0; c < model.k(); ++c) {
    const Terms terms(x, model, c, whitenings[c]);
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

// In a near tie, the winner is the one that the float32 pass chose, as in the picture.
std::vector<ClusterScore> best_scores(std::vector<ClusterScore> scores, size_t winner, size_t most) {
  const auto won = std::ranges::find(scores, winner, &ClusterScore::c);
  std::rotate(scores.begin(), won, won + 1);
  return {scores.begin(), scores.begin() + static_cast<ptrdiff_t>(std::min(most, scores.size()))};
}

std::vector<Field> fields_of(uint64_t row, const Terms& terms, const Dataset& data) {
  const Table& table = data.table();
  std::vector<size_t> columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<std::string> texts = cell_texts(table, columns, row, 1);
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const size_t column : columns)
    fields.push_back({column, table.columns[column].name, std::move(texts[column])});
  for (size_t j = 0; j < data.d(); ++j)
    fields[data.columns()[j]].share = terms.total > 0 ? terms.values[j] / terms.total : 0;
  std::ranges::stable_sort(fields, std::greater(), &Field::share);
  return fields;
}

}  // namespace

size_t cluster_of(uint64_t point, const Model& model, const Dataset& data) {
  return model.id(index_of_winner(point, model, data));
}

PointExplanation explain_point(uint64_t point, const Model& model, const Dataset& data, size_t most_scores) {
  PointExplanation explanation{data.row_of(point), data.exact_point(point)};
  const std::vector<Whitening> whitenings = whitenings_of(model);
  const size_t winner = index_of_winner(point, model, data);
  explanation.scores =
      best_scores(cluster_scores(explanation.stored, model, whitenings, data), winner, most_scores);
  explanation.fields =
      fields_of(explanation.row, Terms(explanation.stored, model, winner, whitenings[winner]), data);
  return explanation;
}

std::vector<std::vector<ClusterScore>> scores_of_points(std::span<const uint32_t> points, const Model& model,
                                                        const Dataset& data, size_t most_scores) {
  const std::vector<Whitening> whitenings = whitenings_of(model);
  const PackedModel packed(model, data);
  std::vector<std::vector<ClusterScore>> scores;
  scores.reserve(points.size());
  for (const uint32_t point : points) {
    const size_t winner = best_cluster(data.float_point(point).data(), 1, packed.view()).cluster;
    scores.push_back(
        best_scores(cluster_scores(data.exact_point(point), model, whitenings, data), winner, most_scores));
  }
  return scores;
}

Matrix covariance_of(size_t c, const Step& step, FitContext& fit_context) {
  const Model& model = *step.model;
  if (model.is_mixture()) return {model.covariance(c).begin(), model.covariance(c).end()};
  if (!step.labelling) return {};
  const bool diagonal = model.d > kMaxFullColumns || model.k() * model.d * model.d > kMaxCovarianceValues;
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
