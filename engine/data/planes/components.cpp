// Directions to look along.
#include "engine/data/planes/components.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "engine/base/errors.h"
#include "engine/base/random.h"
#include "engine/data/linalg.h"

namespace kstep {
namespace {

constexpr size_t kIteratedDirections = 32;

// Gram and Schmidt: makes `direction` perpendicular to all of `basis` and of length 1, and appends it. It is
// left out if it lies within their span.
void extend_basis(std::vector<Weights>& basis, Weights direction) {
  const double before = std::sqrt(dot(direction, direction));
  for (int pass = 0; pass < 2; ++pass) {
    for (const Weights& other : basis) add_multiple(direction, -dot(direction, other), other);
  }
  const double length = std::sqrt(dot(direction, direction));
  if (!(length > 1e-7 * before)) return;
  for (double& weight : direction) weight /= length;
  basis.push_back(std::move(direction));
}

// RᵀR times each of the directions, where R has these rows.
std::vector<Weights> times_scatter(const std::vector<Weights>& rows, std::vector<Weights> directions) {
  parallel_for(directions.size(), [&](size_t i) {
    Weights product(directions[i].size());
    for (const Weights& row : rows) add_multiple(product, dot(row, directions[i]), row);
    directions[i] = std::move(product);
  });
  return directions;
}

// The leading eigenvectors of RᵀR, by subspace iteration. They are exact if R has no higher rank than the
// number of directions that are iterated. Those with an eigenvalue of zero are left out.
Spectrum leading_spectrum(const std::vector<Weights>& rows, Progress& progress) {
  constexpr int kIterations = 4;
  const size_t d = rows[0].size();
  std::vector<Weights> basis(std::min(d, kIteratedDirections), Weights(d));
  for (size_t e = 0; e < basis.size() * d; ++e) basis[e / d][e % d] = Random(0).uniform(e) - 0.5;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    progress.check();
    for (Weights& product : times_scatter(rows, std::exchange(basis, {})))
      extend_basis(basis, std::move(product));
  }
  const size_t m = basis.size();
  if (m == 0) return {};
  const std::vector<Weights> products = times_scatter(rows, basis);
  Matrix within_basis(m * m);
  for (size_t e = 0; e < m * m; ++e) within_basis[e] = dot(basis[e / m], products[e % m]);
  const Spectrum small = spectrum_of(within_basis, m);
  Spectrum spectrum{small.values};
  for (size_t rank = 0; rank < m; ++rank) {
    Weights vector(d);
    for (size_t i = 0; i < m; ++i) add_multiple(vector, small.vectors[rank * m + i], basis[i]);
    spectrum.vectors.insert(spectrum.vectors.end(), vector.begin(), vector.end());
  }
  return spectrum;
}

// An eigenvector's sign is arbitrary, so the column that weighs most is made to point the usual way.
Weights with_usual_sign(Weights direction) {
  const auto [least, most] = std::ranges::minmax(direction);
  if (-least > most) {
    for (double& weight : direction) weight = -weight;
  }
  return direction;
}

}  // namespace

Weights PrincipalComponents::direction(size_t rank) const {
  const double* first = &spectrum.vectors[rank * mean.size()];
  return with_usual_sign({first, first + mean.size()});
}

PrincipalComponents components_of_covariance(std::vector<double> mean, MatrixView covariance) {
  Spectrum spectrum = spectrum_of(covariance, mean.size());
  const double total = std::accumulate(spectrum.values.begin(), spectrum.values.end(), 0.0);
  return {std::move(mean), std::move(spectrum), total};
}

PrincipalComponents components_of_sample(const Dataset& data, Progress& progress) {
  PrincipalComponents components;
  for (const Feature& feature : data.features()) components.mean.push_back(feature.mean);
  std::vector<Weights> rows = data.some_points(SIZE_MAX);
  const double weight = 1 / std::sqrt(static_cast<double>(rows.size()));
  for (Weights& row : rows) {
    for (size_t j = 0; j < row.size(); ++j) row[j] = (row[j] - components.mean[j]) * weight;
    components.total_variance += dot(row, row);
  }
  components.spectrum = leading_spectrum(rows, progress);

  // A plane needs two directions, even if the points spread in fewer.
  std::vector<Weights> basis;
  basis.reserve(components.count());
  for (size_t rank = 0; rank < components.count(); ++rank) basis.push_back(components.direction(rank));
  for (size_t j = 0; basis.size() < 2; ++j) {
    Weights along_column(data.d());
    along_column[j] = 1;
    extend_basis(basis, std::move(along_column));
    if (basis.size() == components.count()) continue;
    components.spectrum.values.push_back(0);
    components.spectrum.vectors.insert(components.spectrum.vectors.end(), basis.back().begin(),
                                       basis.back().end());
  }
  return components;
}

std::array<Weights, 2> separating_directions(const PrincipalComponents& components, MatrixView means,
                                             std::span<const double> shares) {
  // The total covariance is the sum of those between and within the clusters, so it can take the place of the
  // latter. Whitening by it leaves a plain eigenproblem. The ridge keeps a direction in which the points
  // hardly vary from being magnified without bound.
  const size_t d = components.mean.size();
  const size_t m = components.count();
  const std::vector<double>& variances = components.spectrum.values;
  const double ridge = 0.1 * std::max(variances[m / 2], 1e-6 * variances[0]) + 1e-300;
  std::vector<Weights> whitening;
  for (size_t rank = 0; rank < m; ++rank) {
    const double deviation = std::sqrt(std::max(0.0, variances[rank]) + ridge);
    add_multiple(whitening.emplace_back(d), 1 / deviation, components.direction(rank));
  }
  std::vector<Weights> offsets(shares.size(), Weights(m));
  parallel_for(shares.size(), [&](size_t c) {
    Weights offset(&means[c * d], &means[c * d] + d);
    add_multiple(offset, -1, components.mean);
    for (size_t rank = 0; rank < m; ++rank)
      offsets[c][rank] = std::sqrt(shares[c]) * dot(offset, whitening[rank]);
  });

  Progress unwatched;
  const Spectrum between = leading_spectrum(offsets, unwatched);
  constexpr double kLeastShare = 1e-6;  // of the variance along a direction; any less is rounding error
  std::vector<Weights> basis;
  for (size_t i = 0; i < between.values.size() && basis.size() < 2 && between.values[i] > kLeastShare; ++i) {
    Weights direction(d);
    for (size_t rank = 0; rank < m; ++rank)
      add_multiple(direction, between.vectors[i * m + rank], whitening[rank]);
    extend_basis(basis, std::move(direction));
  }
  if (basis.empty())
    throw InputError(
        "no plane separates the clusters, since they have one mean. Fit two or more clusters first.");
  if (basis.size() == 1) {
    std::vector<Weights> across;
    for (size_t rank = 0; rank < m; ++rank) {
      Weights flattened = components.direction(rank);
      add_multiple(flattened, -dot(flattened, basis[0]), basis[0]);
      add_multiple(across.emplace_back(d), std::sqrt(std::max(0.0, variances[rank]) + ridge), flattened);
    }
    const Spectrum spread = leading_spectrum(across, unwatched);
    if (!spread.values.empty()) extend_basis(basis, {spread.vectors.data(), spread.vectors.data() + d});
  }
  for (size_t rank = 0; basis.size() < 2; ++rank) extend_basis(basis, components.direction(rank));
  return {with_usual_sign(basis[0]), with_usual_sign(basis[1])};
}

}  // namespace kstep
