// Converts a model to float32 for a pass, and the totals of an E-step back to Sums.
#include "engine/backends/float32/packed_model.h"

#include <algorithm>
#include <atomic>

#include "engine/cluster/cluster_slices.h"

namespace kstep {
namespace {

using Form = ModelView::Form;

// Calls visit(row, column, index) for each entry that is stored of a lower-triangular or symmetric matrix.
template <typename Visit>
void for_entries(const ModelView& shape, const Visit& visit) {
  size_t index = 0;
  for (size_t i = 0; i < shape.d; ++i) {
    for (size_t j = shape.form == Form::full ? 0 : i; j <= i; ++j) visit(i, j, index++);
  }
}

// The entries of a component's whitening that `shape` stores. That of a k-means cluster is the identity.
std::vector<double> whitening_entries(const Model& model, size_t c, const ModelView& shape) {
  const Matrix matrix = model.is_mixture() ? whitening_of(model, c).matrix : Matrix();
  std::vector<double> entries(shape.matrix_size());
  for_entries(shape, [&](size_t i, size_t j, size_t index) {
    if (model.is_mixture() && !model.diagonal) {
      entries[index] = matrix[i * model.d + j];
    } else {
      entries[index] = i != j ? 0 : matrix.empty() ? 1 : matrix[i];
    }
  });
  return entries;
}

// A bound on the length of any point's whitened offset from component c.
double longest_offset(const std::vector<double>& whitening, const Model& model, size_t c, const Dataset& data,
                      const ModelView& shape) {
  std::vector<double> max_offsets(model.d);
  for (size_t j = 0; j < model.d; ++j) {
    const Feature& feature = data.features()[j];
    max_offsets[j] = std::max({feature.most - model.mean(c)[j], model.mean(c)[j] - feature.least, 1.0});
  }
  double length = 0;
  for_entries(shape,
              [&](size_t, size_t j, size_t index) { length += std::abs(whitening[index]) * max_offsets[j]; });
  return length;
}

// The mean and covariance of one component's whitened offsets.
struct WhitenedMoments {
  WhitenedMoments(const double* record, const ModelView& shape)
      : mean(record + TotalsLayout::kFirstMomentsAt, record + TotalsLayout::second_moments_at(shape.d)),
        covariance(shape.form == Form::full ? shape.d * shape.d : shape.d) {
    const double mass = record[TotalsLayout::kMassAt];
    for (double& value : mean) value /= mass;
    for_entries(shape, [&](size_t i, size_t j, size_t index) {
      const double value =
          record[TotalsLayout::second_moments_at(shape.d) + index] / mass - mean[i] * mean[j];
      if (shape.form == Form::full) {
        covariance[i * shape.d + j] = i == j ? std::max(value, 0.0) : value;
        covariance[j * shape.d + i] = covariance[i * shape.d + j];
      } else {
        covariance[i] = std::max(value, 0.0);
      }
    });
  }

  std::vector<double> mean;
  Matrix covariance;
};

}  // namespace

PackedModel::PackedModel(const Model& model, const Dataset& data) {
  if (model.is_mixture()) {
    pack_gaussians(model, data, model.diagonal);
  } else {
    set_centroids(model);
  }
}

PackedModel::PackedModel(const Model& model, const Dataset& data, bool diagonal) {
  pack_gaussians(model, data, diagonal);
}

void PackedModel::set_centroids(const Model& centroids) {
  const size_t d = centroids.d;
  shape_ = {.k = static_cast<uint32_t>(centroids.k()), .d = static_cast<uint32_t>(d)};
  values_.resize(centroids.means.size());
  cluster_slices(centroids.k(), d).run([&](size_t, size_t begin, size_t end) {
    std::copy_n(&centroids.means[begin * d], (end - begin) * d, &values_[begin * d]);
  });
}

bool PackedModel::holds_centroids(const Model& centroids) const {
  if (shape_.form != Form::centroids || values_.size() != centroids.means.size()) return false;
  std::atomic<bool> same = true;
  cluster_slices(centroids.k(), centroids.d).run([&](size_t, size_t begin, size_t end) {
    for (size_t i = begin * centroids.d; i < end * centroids.d; ++i) {
      if (values_[i] != static_cast<float>(centroids.means[i])) return same.store(false);
    }
  });
  return same;
}

void PackedModel::pack_gaussians(const Model& model, const Dataset& data, bool diagonal) {
  const size_t d = model.d;
  // The passes for two dimensions read only the full form.
  shape_ = {.k = static_cast<uint32_t>(model.k()),
            .d = static_cast<uint32_t>(d),
            .form = diagonal && d != 2 ? Form::diagonal : Form::full,
            .hard = !model.is_mixture()};
  std::vector<std::vector<double>> whitenings(model.k());
  std::vector<double> lengths(model.k());
  for_components(model.k(), d, [&](size_t c) {
    whitenings[c] = whitening_entries(model, c, shape_);
    lengths[c] = longest_offset(whitenings[c], model, c, data, shape_);
  });
  // A factor for all whitening matrices: a power of two, nearly always 1, that keeps every whitened offset
  // small enough to square in float32.
  const double gain = model.is_mixture()
                          ? std::ldexp(1.0, std::clamp(54 - std::ilogb(std::ranges::max(lengths)), -60, 0))
                          : 1;
  shape_.nats_per_score = static_cast<float>(1 / (gain * gain));

  values_.resize(model.k() * shape_.record_size());
  weights_ = model.weights;
  norm_errors_.resize(model.k());
  cluster_slices(model.k(), shape_.record_size()).run([&](size_t, size_t begin, size_t end) {
    for (size_t c = begin; c < end; ++c) pack_gaussian(model, c, whitenings[c], gain);
  });
}

// `entries` are those of the component's whitening.
void PackedModel::pack_gaussian(const Model& model, size_t c, const std::vector<double>& entries,
                                double gain) {
  const size_t d = model.d;
  float* mean = &values_[c * shape_.record_size()];
  float* packed_bias = mean + d;
  float& packed_log_norm = mean[2 * d];
  float* whitening = mean + 2 * d + 1;
  std::copy(model.mean(c).begin(), model.mean(c).end(), mean);
  for (size_t i = 0; i < entries.size(); ++i) whitening[i] = static_cast<float>(gain * entries[i]);
  if (!model.is_mixture()) return;

  // The bias makes up for the rounding of the mean. The determinant is that of the rounded matrix, so that
  // the density still integrates to one.
  std::vector<double> bias(d);
  double log_norm = model.log_weight(c) - static_cast<double>(d) * kLogTwoPi / 2;
  for_entries(shape_, [&](size_t i, size_t j, size_t index) {
    if (i == j) whitening[index] = std::max(whitening[index], 1e-37F);
    if (i == j) log_norm += std::log(whitening[index] / gain);
    bias[i] += whitening[index] * (mean[j] - model.mean(c)[j]);
  });
  std::copy(bias.begin(), bias.end(), packed_bias);
  packed_log_norm = static_cast<float>(log_norm * gain * gain);
  norm_errors_[c] = log_norm - packed_log_norm / (gain * gain);
}

ModelView PackedModel::view_at(const float* copy) const {
  ModelView view = shape_;
  view.values = copy;
  return view;
}

bool PackedModel::needs_double(const std::vector<double>& totals) const {
  const size_t d = shape_.d;
  std::atomic<bool> needed = false;
  for_components(shape_.k, d, [&](size_t c) {
    const double* record = &totals[c * shape_.moments_size()];
    if (record[TotalsLayout::kMassAt] < kEmptyMass) return;
    // The covariance is E[y yᵀ] - E[y] E[y]ᵀ. That subtraction has cost three digits if the result is no
    // longer positive definite once a thousandth of the raw second moments is taken off its diagonal.
    WhitenedMoments moments(record, shape_);
    for (size_t j = 0; j < d; ++j) {
      double& variance = moments.covariance[shape_.form == Form::full ? j * d + j : j];
      const double raw = variance + moments.mean[j] * moments.mean[j];
      variance = raw > 0 ? variance - 1e-3 * raw : 1;
      if (variance <= 0) needed = true;
    }
    if (shape_.form == Form::full && !cholesky(moments.covariance, d)) needed = true;
  });
  return needed;
}

Sums PackedModel::unpack(const std::vector<double>& totals, const Model& model, bool diagonal) const {
  const ModelView packed = view();
  const size_t d = packed.d;
  const double* likelihood = &totals[TotalsLayout::likelihood_at(totals.size())];
  Sums sums{.means = model.means, .objective = likelihood[0] * packed.nats_per_score + likelihood[1]};
  sums.scatters.resize(packed.k * (diagonal ? d : d * d));
  for (uint32_t c = 0; c < packed.k; ++c) {
    const double* record = &totals[size_t{c} * packed.moments_size()];
    sums.sizes.push_back(static_cast<uint64_t>(record[TotalsLayout::kSizeAt]));
    sums.masses.push_back(record[TotalsLayout::kMassAt]);
    sums.objective += record[TotalsLayout::kMassAt] * norm_errors_[c];
  }
  for_components(packed.k, d, [&](size_t c) {
    const double* record = &totals[c * packed.moments_size()];
    if (record[TotalsLayout::kMassAt] < kEmptyMass) return;
    const WhitenedMoments moments(record, packed);
    const auto offset = [&](size_t j) { return moments.mean[j] - packed.bias(c)[j]; };
    double* mean = &sums.means[c * d];
    std::copy_n(packed.mean(c), d, mean);
    if (packed.form == Form::diagonal) {
      for (size_t j = 0; j < d; ++j) {
        const double factor = 1.0 / packed.whitening(c)[j];
        mean[j] += factor * offset(j);
        sums.scatters[c * d + j] = factor * factor * moments.covariance[j];
      }
      return;
    }
    Matrix whitening(d * d);
    for_entries(packed,
                [&](size_t i, size_t j, size_t index) { whitening[i * d + j] = packed.whitening(c)[index]; });
    const Matrix factor = invert_lower(whitening, d);
    for_entries(packed, [&](size_t i, size_t j, size_t) { mean[i] += factor[i * d + j] * offset(j); });
    const Matrix scatter = congruence(factor, moments.covariance, d);
    for (size_t j = 0; diagonal && j < d; ++j) sums.scatters[c * d + j] = scatter[j * d + j];
    if (!diagonal) std::copy(scatter.begin(), scatter.end(), &sums.scatters[c * d * d]);
  });
  return sums;
}

}  // namespace kstep
