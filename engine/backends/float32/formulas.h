// The float32 formulas that decide a point's cluster. Every vectorised version, on the CPU and on the GPU,
// repeats them operation for operation, which is why all give the same labels.
//
// A point is given by the address of its first coordinate; the others follow at intervals of `stride`.
#pragma once

#include <cmath>
#include <cstdint>

#include "engine/data/blocks.h"

namespace kstep {

// A component whose log density is this far below the best one's gets a responsibility of zero. The true
// value would be under 1e-13.
constexpr float kNegligibleNats = 30;
constexpr float kBitsPerNat = 1.442695041F;

// The value of a label cache before any assignment.
constexpr uint16_t kUnlabelled = 0xFFFF;

// The entries in the first `rows` rows of a lower triangle, which is also where the next row starts.
KSTEP_HD uint32_t triangle(uint32_t rows) { return rows * (rows + 1) / 2; }

// A packed model, as kernels read it. It owns nothing; see PackedModel. `values` has a record for each
// cluster:
//
//   centroids  | mean[d] |
//   diagonal   | mean[d] | bias[d] | log_norm | W[d]                       |
//   full       | mean[d] | bias[d] | log_norm | W: lower triangle, by rows |
//
// W is the whitening matrix, the inverse of the covariance's Cholesky factor. A point's *whitened offset* is
// y = bias + W (x - mean), where the bias makes up for rounding the mean to float32. Its *score* is
// log_norm - |y|² / 2, the logarithm of weight times density. For a centroid, the score is -|x - mean|².
struct ModelView {
  enum class Form : uint8_t { centroids, diagonal, full };

  const float* values = nullptr;
  uint32_t k = 0;  // 0 means that there is no model, and so there are no labels
  uint32_t d = 0;
  Form form = Form::centroids;
  bool hard = true;          // hard assignment: the highest score takes all the responsibility
  float nats_per_score = 1;  // above 1 where scores were scaled down to fit float32
  // A GPU's copy of many wide centroids also has them transposed. See centroids_by_columns.
  const float* by_columns = nullptr;

  // The entries that are stored of W, and of a component's second moments.
  KSTEP_HD uint32_t matrix_size() const { return form == Form::full ? triangle(d) : d; }
  KSTEP_HD uint32_t record_size() const { return form == Form::centroids ? d : 2 * d + 1 + matrix_size(); }
  KSTEP_HD const float* mean(uint32_t c) const { return values + size_t{c} * record_size(); }
  KSTEP_HD const float* bias(uint32_t c) const { return mean(c) + d; }
  KSTEP_HD float log_norm(uint32_t c) const { return mean(c)[2 * d]; }
  KSTEP_HD const float* whitening(uint32_t c) const { return mean(c) + 2 * d + 1; }

  // The doubles that an E-step under this model adds up, for one component and in all. See TotalsLayout.
  KSTEP_HD uint32_t moments_size() const { return 2 + d + matrix_size(); }
  KSTEP_HD size_t totals_size() const { return size_t{k} * moments_size() + 2; }
};

// The layout of the doubles that an E-step adds up. r is a responsibility, and y a whitened offset.
//
//   totals   | moments of component 0 | ... | moments of component k - 1 | Σ top | Σ log Σ exp(score - top) |
//   moments  | size | mass = Σ r | Σ r y [d] | Σ r y yᵀ [stored as W is] |
//
// `top` is a point's highest score, so the last two totals together give the log-likelihood.
struct TotalsLayout {
  static constexpr uint32_t kSizeAt = 0;
  static constexpr uint32_t kMassAt = 1;
  static constexpr uint32_t kFirstMomentsAt = 2;
  KSTEP_HD static constexpr uint32_t second_moments_at(uint32_t d) { return kFirstMomentsAt + d; }
  KSTEP_HD static constexpr size_t likelihood_at(size_t totals_size) { return totals_size - 2; }
};

KSTEP_HD float squared_distance(const float* point, size_t stride, const float* centroid, uint32_t d) {
  float sum = 0;
  for (uint32_t j = 0; j < d; ++j) {
    const float offset = point[j * stride] - centroid[j];
    sum = fmaf(offset, offset, sum);
  }
  return sum;
}

KSTEP_HD float squared_distance(float x, float y, const float* centroid) {
  const float point[2] = {x, y};
  return squared_distance(point, 1, centroid, 2);
}

// Entry i of the point's whitened offset from component c.
KSTEP_HD float whitened(const float* point, size_t stride, const ModelView& model, uint32_t c, uint32_t i) {
  const float* mean = model.mean(c);
  float y = model.bias(c)[i];
  if (model.form == ModelView::Form::diagonal)
    return fmaf(model.whitening(c)[i], point[i * stride] - mean[i], y);
  const float* row = model.whitening(c) + triangle(i);
  for (uint32_t j = 0; j <= i; ++j) y = fmaf(row[j], point[j * stride] - mean[j], y);
  return y;
}

// The higher the score, the nearer the centroid or the likelier the component.
KSTEP_HD float score(const float* point, size_t stride, const ModelView& model, uint32_t c) {
  if (model.form == ModelView::Form::centroids)
    return -squared_distance(point, stride, model.mean(c), model.d);
  float sum = 0;
  for (uint32_t i = 0; i < model.d; ++i) {
    const float y = whitened(point, stride, model, c, i);
    sum = fmaf(y, y, sum);
  }
  return fmaf(-0.5F, sum, model.log_norm(c));
}

// The base-2 logarithm of exp(value - top).
KSTEP_HD float log2_ratio(float value, float top, const ModelView& model) {
  return (value - top) * (model.nats_per_score * kBitsPerNat);
}

KSTEP_HD float power_of_two(float bits) {
#ifdef __CUDA_ARCH__
  float power;  // exp2f would take three more instructions, for results too small to matter
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(bits));
  return power;
#else
  return exp2f(bits);
#endif
}

// exp(value - top), or zero if that is negligible. Divided by its sum over all components, it is a
// responsibility.
KSTEP_HD float softmax_term(float value, float top, const ModelView& model) {
  const float bits = log2_ratio(value, top, model);
  return bits > -kNegligibleNats * kBitsPerNat ? power_of_two(bits) : 0;
}

// A point's best cluster, with the highest and the second highest score.
struct TopTwo {
  uint32_t cluster = 0;
  float top = -INFINITY;
  float runner_up = -INFINITY;
};

// The arg-max of the scores. A tie goes to the lowest cluster.
KSTEP_HD TopTwo best_cluster(const float* point, size_t stride, const ModelView& model) {
  TopTwo top_two;
  for (uint32_t c = 0; c < model.k; ++c) {
    const float value = score(point, stride, model, c);
    if (value > top_two.top) {
      top_two = {c, value, top_two.top};
    } else if (value > top_two.runner_up) {
      top_two.runner_up = value;
    }
  }
  return top_two;
}

}  // namespace kstep
