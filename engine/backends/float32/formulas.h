// The float32 formulas that decide a point's cluster. The CPU's vector code repeats them operation for
// operation.
//
// A point is given by its first coordinate; the others follow at intervals of `stride`.
#pragma once

#include <cmath>
#include <cstdint>

#include "engine/data/blocks.h"

namespace kstep {

// A component that trails the likeliest by this many nats gets no share of a point: under 1e-13.
constexpr float kNegligibleNats = 30;
constexpr float kBitsPerNat = 1.442695041F;

// The value of a label cache before any assignment.
constexpr uint16_t kUnlabelled = 0xFFFF;

KSTEP_HD uint32_t triangle(uint32_t rows) { return rows * (rows + 1) / 2; }

// A model as kernels read it. Each component is a record of floats:
//   centres:  mean[d]
//   others:   mean[d], bias[d], log_norm, whitening[d, or the lower triangle by rows]
// A point's whitened offset is y = bias + whitening (x - mean), and its score is log_norm - |y|² / 2.
struct ModelView {
  enum class Form : uint8_t { centres, diagonal, full };

  const float* values = nullptr;
  uint32_t k = 0;  // 0: no model, and so no labels
  uint32_t d = 0;
  Form form = Form::centres;
  bool hard = true;          // a point goes whole to the highest score
  float nats_per_score = 1;  // above 1 where scores were shrunk to fit float32

  KSTEP_HD uint32_t second_moments() const { return form == Form::full ? triangle(d) : d; }
  KSTEP_HD uint32_t record_size() const { return form == Form::centres ? d : 2 * d + 1 + second_moments(); }
  KSTEP_HD const float* mean(uint32_t c) const { return values + size_t{c} * record_size(); }
  KSTEP_HD const float* bias(uint32_t c) const { return mean(c) + d; }
  KSTEP_HD float log_norm(uint32_t c) const { return mean(c)[2 * d]; }
  KSTEP_HD const float* whitening(uint32_t c) const { return mean(c) + 2 * d + 1; }

  // A moments pass adds up doubles: for each component
  //   size, mass, Σ r y [d], Σ r y yᵀ [as the whitening]
  // and after all components the sum of the top scores, and of log Σ exp(score - top).
  KSTEP_HD uint32_t moments_size() const { return 2 + d + second_moments(); }
  KSTEP_HD size_t totals_size() const { return size_t{k} * moments_size() + 2; }
};

KSTEP_HD float squared_distance(const float* point, size_t stride, const float* centre, uint32_t d) {
  float sum = 0;
  for (uint32_t j = 0; j < d; ++j) {
    const float offset = point[j * stride] - centre[j];
    sum = fmaf(offset, offset, sum);
  }
  return sum;
}

KSTEP_HD float squared_distance(float x, float y, const float* centre) {
  const float point[2] = {x, y};
  return squared_distance(point, 1, centre, 2);
}

KSTEP_HD float whitened(const float* point, size_t stride, const ModelView& model, uint32_t c, uint32_t i) {
  const float* mean = model.mean(c);
  float y = model.bias(c)[i];
  if (model.form == ModelView::Form::diagonal)
    return fmaf(model.whitening(c)[i], point[i * stride] - mean[i], y);
  const float* row = model.whitening(c) + triangle(i);
  for (uint32_t j = 0; j <= i; ++j) y = fmaf(row[j], point[j * stride] - mean[j], y);
  return y;
}

// Higher is nearer, or likelier.
KSTEP_HD float score(const float* point, size_t stride, const ModelView& model, uint32_t c) {
  if (model.form == ModelView::Form::centres) return -squared_distance(point, stride, model.mean(c), model.d);
  float sum = 0;
  for (uint32_t i = 0; i < model.d; ++i) {
    const float y = whitened(point, stride, model, c, i);
    sum = fmaf(y, y, sum);
  }
  return fmaf(-0.5F, sum, model.log_norm(c));
}

// The base-2 logarithm of exp(value - top).
KSTEP_HD float bits_behind(float value, float top, const ModelView& model) {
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

// A component's responsibility for a point, before they are made to add up to one.
KSTEP_HD float share_of(float value, float top, const ModelView& model) {
  const float bits = bits_behind(value, top, model);
  return bits > -kNegligibleNats * kBitsPerNat ? power_of_two(bits) : 0;
}

struct TopTwo {
  uint32_t cluster = 0;
  float top = -INFINITY;
  float runner_up = -INFINITY;
};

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
