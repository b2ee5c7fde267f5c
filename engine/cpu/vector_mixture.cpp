// Scores, responsibilities and moments over a block, in the order of operations that formulas.h lays down.
#include <algorithm>

#include "engine/cpu/vector_kernels.h"

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)  // they cannot fuse, so they would gain nothing
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/vector_mixture.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "engine/cpu/vector_setup-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

// Writes the block's whitened offsets from component c to `offsets`, a row for each coordinate.
HWY_INLINE void whiten(const float* block, const ModelView& model, uint32_t c, float* HWY_RESTRICT offsets) {
  const size_t lanes = hn::Lanes(Floats());
  const bool full = model.form == ModelView::Form::full;
  const float* mean = model.mean(c);
  for (size_t row = 0; row < model.d; ++row) {
    const float* weights = model.whitening(c) + (full ? triangle(row) : 0);
    const Vector bias = splat(model.bias(c)[row]);
    for (size_t i = 0; i < kBlockPoints; i += 4 * lanes) {
      Vector y0 = bias, y1 = bias, y2 = bias, y3 = bias;
      for (size_t j = full ? 0 : row; j <= row; ++j) {
        const float* column = block + j * kBlockPoints + i;
        const Vector weight = splat(weights[j]);
        const Vector centre = splat(mean[j]);
        y0 = fused(weight, hn::Sub(load(column), centre), y0);
        y1 = fused(weight, hn::Sub(load(column + lanes), centre), y1);
        y2 = fused(weight, hn::Sub(load(column + 2 * lanes), centre), y2);
        y3 = fused(weight, hn::Sub(load(column + 3 * lanes), centre), y3);
      }
      float* out = offsets + row * kBlockPoints + i;
      store(y0, out);
      store(y1, out + lanes);
      store(y2, out + 2 * lanes);
      store(y3, out + 3 * lanes);
    }
  }
}

void score_block(const float* block, const ModelView& model, Candidates candidates, Posteriors& posteriors) {
  posteriors.top.fill(-INFINITY);
  posteriors.runner_up.fill(-INFINITY);
  posteriors.labels.fill(candidates[0]);
  float* offsets = posteriors.offsets.data();
  float* scores = posteriors.shares.data();
  const size_t d = model.d;
  for (const uint16_t c : candidates) {
    whiten(block, model, c, offsets);
    const Vector log_norm = splat(model.log_norm(c));
    for (size_t i = 0; i < kBlockPoints; i += hn::Lanes(Floats())) {
      Vector sum = splat(0);
      for (size_t row = 0; row < d; ++row) {
        const Vector y = load(offsets + row * kBlockPoints + i);
        sum = fused(y, y, sum);
      }
      const Vector value = fused(splat(-0.5F), sum, log_norm);
      const Vector top = load(&posteriors.top[i]);
      const auto wins = hn::RebindMask(Ints(), hn::Gt(value, top));
      const auto label = hn::IfThenElse(wins, hn::Set(Ints(), c), hn::LoadU(Ints(), &posteriors.labels[i]));
      hn::StoreU(label, Ints(), &posteriors.labels[i]);
      store(hn::Max(load(&posteriors.runner_up[i]), hn::Min(value, top)), &posteriors.runner_up[i]);
      store(hn::Max(value, top), &posteriors.top[i]);
      store(value, scores + i);
    }
    scores += kBlockPoints;
  }
}

void share_block(const ModelView& model, Candidates candidates, Posteriors& posteriors) {
  posteriors.total.fill(0);
  float* shares = posteriors.shares.data();
  const Vector nats_per_score = splat(model.nats_per_score);
  const Vector negligible = splat(-kNegligibleNats);
  const bool hard = model.hard || candidates.size() == 1;
  for (const uint16_t c : candidates) {
    for (size_t i = 0; i < kBlockPoints; i += hn::Lanes(Floats())) {
      Vector share;
      if (hard) {
        const auto won = hn::Eq(hn::LoadU(Ints(), &posteriors.labels[i]), hn::Set(Ints(), c));
        share = hn::IfThenElseZero(hn::RebindMask(Floats(), won), splat(1));
      } else {
        const Vector nats = hn::Mul(hn::Sub(load(shares + i), load(&posteriors.top[i])), nats_per_score);
        share = hn::IfThenElseZero(hn::Gt(nats, negligible), hn::Exp(Floats(), hn::Max(nats, negligible)));
      }
      store(share, shares + i);
      store(hn::Add(load(&posteriors.total[i]), share), &posteriors.total[i]);
    }
    shares += kBlockPoints;
  }
}

HWY_INLINE float dot(const float* a, const float* b) {
  const size_t lanes = hn::Lanes(Floats());
  Vector even = splat(0), odd = even;
  for (size_t i = 0; i < kBlockPoints; i += 2 * lanes) {
    even = hn::MulAdd(load(a + i), load(b + i), even);
    odd = hn::MulAdd(load(a + i + lanes), load(b + i + lanes), odd);
  }
  return sum_of(hn::Add(even, odd));
}

// `record` is a component's totals from its mass on.
HWY_INLINE void add_in_float(const float* shares, float* offsets, const ModelView& model, double* record) {
  float* weighted = offsets + size_t{model.d} * kBlockPoints;
  double* second = record + 1 + model.d;
  for (size_t row = 0; row < model.d; ++row) {
    Vector sum = splat(0);
    for (size_t i = 0; i < kBlockPoints; i += hn::Lanes(Floats())) {
      const Vector product = hn::Mul(load(shares + i), load(offsets + row * kBlockPoints + i));
      store(product, weighted + i);
      sum = hn::Add(sum, product);
    }
    record[1 + row] += sum_of(sum);
    for (size_t j = model.form == ModelView::Form::full ? 0 : row; j <= row; ++j) {
      *second++ += dot(weighted, offsets + j * kBlockPoints);
    }
  }
}

HWY_INLINE void add_in_double(const float* shares, const float* offsets, const ModelView& model,
                              double* record) {
  for (size_t i = 0; i < kBlockPoints; ++i) {
    if (shares[i] == 0) continue;
    record[0] += shares[i];
    double* second = record + 1 + model.d;
    for (size_t row = 0; row < model.d; ++row) {
      const double weighted = double{shares[i]} * offsets[row * kBlockPoints + i];
      record[1 + row] += weighted;
      for (size_t j = model.form == ModelView::Form::full ? 0 : row; j <= row; ++j) {
        *second++ += weighted * offsets[j * kBlockPoints + i];
      }
    }
  }
}

void add_moments(const float* block, uint32_t count, const ModelView& model, Candidates candidates,
                 bool in_double, Posteriors& posteriors, double* totals) {
  BlockFloats inverse;  // zero for the padding, which so weighs nothing
  Vector tops = splat(0), logs = splat(0);
  for (size_t i = 0; i < kBlockPoints; i += hn::Lanes(Floats())) {
    const auto real = hn::FirstN(Floats(), count > i ? count - i : 0);
    const Vector total = load(&posteriors.total[i]);
    store(hn::IfThenElseZero(real, hn::Div(splat(1), total)), &inverse[i]);
    tops = hn::Add(tops, hn::IfThenElseZero(real, load(&posteriors.top[i])));
    logs = hn::Add(logs, hn::IfThenElseZero(real, hn::Log(Floats(), total)));
  }
  totals[model.totals_size() - 2] += sum_of(tops);
  totals[model.totals_size() - 1] += sum_of(logs);

  float* shares = posteriors.shares.data();
  for (const uint16_t c : candidates) {
    Vector mass = splat(0);
    size_t size = 0;
    for (size_t i = 0; i < kBlockPoints; i += hn::Lanes(Floats())) {
      const Vector share = hn::Mul(load(shares + i), load(&inverse[i]));
      const auto won = hn::Eq(hn::LoadU(Ints(), &posteriors.labels[i]), hn::Set(Ints(), c));
      size += hn::CountTrue(Floats(), hn::And(hn::RebindMask(Floats(), won), hn::Gt(share, splat(0))));
      store(share, shares + i);
      mass = hn::Add(mass, share);
    }
    double* record = totals + size_t{c} * model.moments_size();
    record[0] += static_cast<double>(size);
    if (sum_of(mass) > 0) {
      whiten(block, model, c, posteriors.offsets.data());
      if (in_double) {
        add_in_double(shares, posteriors.offsets.data(), model, record + 1);
      } else {
        record[1] += sum_of(mass);
        add_in_float(shares, posteriors.offsets.data(), model, record + 1);
      }
    }
    shares += kBlockPoints;
  }
}

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::cpu {

HWY_EXPORT(score_block);
HWY_EXPORT(share_block);
HWY_EXPORT(add_moments);

void score_block(const float* block, const ModelView& model, Candidates candidates, Posteriors& posteriors) {
  HWY_DYNAMIC_DISPATCH(score_block)(block, model, candidates, posteriors);
}

void share_block(const ModelView& model, Candidates candidates, Posteriors& posteriors) {
  HWY_DYNAMIC_DISPATCH(share_block)(model, candidates, posteriors);
}

void add_moments(const float* block, uint32_t count, const ModelView& model, Candidates candidates,
                 bool in_double, Posteriors& posteriors, double* totals) {
  HWY_DYNAMIC_DISPATCH(add_moments)(block, count, model, candidates, in_double, posteriors, totals);
}

}  // namespace kstep::cpu
#endif
