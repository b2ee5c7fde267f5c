// The changes that a user can make to a model.
#include "engine/cluster/edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/base/errors.h"

namespace kstep {
namespace {

// Stores the ids that were implied by the indices, so that they stay when clusters come and go.
void spell_out_identities(Model& model) {
  for (size_t c = model.identities.size(); c < model.k(); ++c)
    model.identities.push_back({static_cast<uint16_t>(c)});
}

template <typename T>
void erase_record(std::vector<T>& values, size_t index, size_t size) {
  if (values.empty()) return;
  const auto first = values.begin() + static_cast<ptrdiff_t>(index * size);
  values.erase(first, first + static_cast<ptrdiff_t>(size));
}

void append(Model& model, std::span<const double> mean, double weight, MatrixView covariance) {
  spell_out_identities(model);
  const size_t id = model.id(model.k() - 1) + 1;
  if (model.k() == kMaxClusters || id > kMaxId) {
    throw InputError(fmt::format(
        "there is no room for another cluster: the limit is {}. Delete the last one first.", kMaxClusters));
  }
  model.identities.push_back({static_cast<uint16_t>(id)});
  model.means.insert(model.means.end(), mean.begin(), mean.end());
  if (!model.is_mixture()) return;
  model.weights.push_back(weight);
  model.covariances.insert(model.covariances.end(), covariance.begin(), covariance.end());
}

// The covariance's principal axis, scaled to the standard deviation along it.
std::vector<double> longest_axis(MatrixView covariance, size_t d) {
  std::vector<double> axis(d);
  if (covariance.size() == d) {
    const auto widest = std::ranges::max_element(covariance);
    axis[static_cast<size_t>(widest - covariance.begin())] = std::sqrt(std::max(*widest, 0.0));
    return axis;
  }
  const Spectrum spectrum = spectrum_of(covariance, d);
  for (size_t j = 0; j < d; ++j) axis[j] = spectrum.vectors[j] * std::sqrt(std::max(spectrum.values[0], 0.0));
  return axis;
}

}  // namespace

Model with_mean(Model model, size_t c, std::span<const double> mean) {
  std::ranges::copy(mean, &model.means[c * model.d]);
  return model;
}

Model with_frozen(Model model, size_t c, bool frozen) {
  spell_out_identities(model);
  model.identities[c].frozen = frozen;
  return model;
}

Model with_cluster(Model model, std::span<const double> mean) {
  append(model, mean, 1 / static_cast<double>(model.k()),
         model.is_mixture() ? pooled_covariance(model) : Matrix());
  return model;
}

Model without_cluster(Model model, size_t c) {
  if (model.k() == 1) throw InputError("the last cluster cannot be deleted. Add another first.");
  spell_out_identities(model);
  erase_record(model.means, c, model.d);
  erase_record(model.weights, c, 1);
  erase_record(model.covariances, c, model.covariance_size());
  erase_record(model.identities, c, 1);
  if (model.is_mixture() && std::ranges::max(model.weights) < 1e-100) std::ranges::fill(model.weights, 1);
  return model;
}

void absorb(Model& model, size_t c, size_t into, std::span<const double> sizes) {
  const size_t d = model.d;
  const std::span<const double> weights = model.is_mixture() ? model.weights : sizes;
  const double total = weights.empty() ? 0 : weights[c] + weights[into];
  const double share = total > 0 ? weights[c] / total : 0.5;
  std::vector<double> offset(d);
  for (size_t j = 0; j < d; ++j) offset[j] = model.mean(c)[j] - model.mean(into)[j];
  const double moved = model.frozen(into) ? 0 : share;
  for (size_t j = 0; j < d; ++j) model.means[into * d + j] += moved * offset[j];
  if (!model.is_mixture()) return;
  model.weights[into] = total;
  // The two means lie `moved` and 1 − `moved` of the offset from the new one.
  const double spread = (1 - share) * moved * moved + share * (1 - moved) * (1 - moved);
  for (size_t e = 0; e < model.covariance_size(); ++e) {
    double& value = model.covariances[into * model.covariance_size() + e];
    value = (1 - share) * value + share * model.covariance(c)[e] +
            spread * (model.diagonal ? offset[e] * offset[e] : offset[e / d] * offset[e % d]);
  }
}

Model with_merge(Model model, size_t c, size_t into, std::span<const double> sizes) {
  absorb(model, c, into, sizes);
  return without_cluster(std::move(model), c);
}

Model only_clusters(const Model& model, std::span<const size_t> clusters) {
  Model part{.d = model.d, .diagonal = model.diagonal};
  for (const size_t c : clusters) {
    part.means.insert(part.means.end(), model.mean(c).begin(), model.mean(c).end());
    if (!model.is_mixture()) continue;
    part.weights.push_back(model.weights[c]);
    part.covariances.insert(part.covariances.end(), model.covariance(c).begin(), model.covariance(c).end());
  }
  return part;
}

Model with_split(Model model, size_t c, MatrixView covariance) {
  const size_t d = model.d;
  std::vector<double> offset = longest_axis(covariance, d);
  if (std::ranges::all_of(offset, [](double value) { return value == 0; })) {
    throw InputError(
        fmt::format("cluster {} has no spread, so it cannot be split. Add a cluster instead.", model.id(c)));
  }
  std::vector<double> other(model.mean(c).begin(), model.mean(c).end());
  for (size_t j = 0; j < d; ++j) {
    offset[j] *= std::sqrt(2 / std::numbers::pi);  // the mean of a half-normal distribution
    other[j] += offset[j];
    model.means[c * d + j] -= offset[j];
  }
  Matrix narrowed;
  if (model.is_mixture()) {
    model.weights[c] /= 2;
    for (size_t e = 0; e < model.covariance_size(); ++e) {
      double& value = model.covariances[c * model.covariance_size() + e];
      value -= model.diagonal ? offset[e] * offset[e] : offset[e / d] * offset[e % d];
      narrowed.push_back(value);
    }
  }
  append(model, other, model.is_mixture() ? model.weights[c] : 0, narrowed);
  return model;
}

Model with_stretch(Model model, size_t c, MatrixView stretch, bool tied) {
  const size_t d = model.d;
  if (model.diagonal) {  // only the diagonal of the product is kept, and that takes d² operations and not d³
    Matrix variances(d);
    for (size_t e = 0; e < d * d; ++e)
      variances[e / d] += stretch[e] * model.covariance(c)[e % d] * stretch[e];
    std::ranges::copy(variances, &model.covariances[c * d]);
    return model;
  }
  const Matrix stretched = congruence(stretch, model.covariance(c), d);
  for (size_t other = tied ? 0 : c; other < (tied ? model.k() : c + 1); ++other)
    std::ranges::copy(stretched, &model.covariances[other * d * d]);
  return model;
}

}  // namespace kstep
