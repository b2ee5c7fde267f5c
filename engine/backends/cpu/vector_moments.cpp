// The moments of a block, weighted by its responsibilities.
#include "engine/backends/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backends/cpu/vector_moments.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "engine/backends/cpu/vector_whitening-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

// In all of these, `record` is a component's totals from its first moments on.
HWY_INLINE void add_planar(const float* block, const float* shares, const Gaussian2& g, double* record) {
  const Planar planar(g);
  Vector sums[5] = {splat(0), splat(0), splat(0), splat(0), splat(0)};
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    Vector u, v;
    planar.whiten(block + i, u, v);
    const Vector weighted_u = hn::Mul(load(shares + i), u);
    const Vector weighted_v = hn::Mul(load(shares + i), v);
    sums[0] = hn::Add(sums[0], weighted_u);
    sums[1] = hn::Add(sums[1], weighted_v);
    sums[2] = hn::MulAdd(weighted_u, u, sums[2]);
    sums[3] = hn::MulAdd(weighted_u, v, sums[3]);
    sums[4] = hn::MulAdd(weighted_v, v, sums[4]);
  }
  KSTEP_UNROLL
  for (size_t i = 0; i < 5; ++i) record[i] += sum_of(sums[i]);
}

// The whitened offsets of some points, a row for each coordinate, and their shares.
struct Batch {
  const float* row(size_t i) const { return offsets + i * kOffsetsStride; }

  const float* offsets;
  const float* shares;
  size_t length;  // whole strips
};

struct KeepOffsets {
  HWY_INLINE void operator()(size_t first, const Panel& y) const {
    KSTEP_UNROLL
    for (size_t i = 0; i < kPanelRows; ++i) {
      store(y[i][0], to + (first + i) * kOffsetsStride);
      store(y[i][1], to + (first + i) * kOffsetsStride + kLanes);
    }
  }

  float* to;
};

// Where few points have a share, only those are whitened: they are copied together, and their shares moved
// up.
HWY_INLINE Batch whiten_sharers(const float* block, float* shares, size_t sharers, uint32_t c,
                                Posteriors& posteriors, MomentScratch& scratch) {
  const PanelsView panels = posteriors.panels();
  size_t length = kBlockPoints;
  if (sharers <= kBlockPoints / 4) {
    std::array<uint16_t, kBlockPoints> places{};
    for (size_t i = 0, found = 0; i < kBlockPoints; ++i) {
      places[found] = static_cast<uint16_t>(i);
      found += shares[i] > 0 ? 1 : 0;
    }
    length = (sharers + kStrip - 1) / kStrip * kStrip;
    for (size_t i = 0; i < length; ++i) shares[i] = i < sharers ? shares[places[i]] : 0;
    for (size_t j = 0; j < panels.model.d; ++j) {
      for (size_t i = 0; i < length; ++i)
        scratch.gathered[j * kBlockPoints + i] = block[j * kBlockPoints + places[i]];
    }
    block = scratch.gathered.data();
  }
  for (size_t i = 0; i < length; i += kStrip)
    whiten_strip(block + i, panels, c, posteriors.centred.data(), KeepOffsets{&scratch.offsets[i]});
  return {scratch.offsets.data(), shares, length};
}

// Adds the products of two weighted rows, a and a + 1, with the four rows from b on.
HWY_INLINE void add_products(const Batch& batch, const BlockFloats (&weighted)[2], uint32_t a, uint32_t b,
                             uint32_t d, double* second) {
  Panel sums;
  KSTEP_UNROLL
  for (auto& row : sums) row[0] = row[1] = splat(0);
  for (size_t i = 0; i < batch.length; i += kLanes) {
    const Vector upper = load(&weighted[0][i]);
    const Vector lower = load(&weighted[1][i]);
    KSTEP_UNROLL
    for (size_t j = 0; j < kPanelRows; ++j) {
      const Vector y = load(batch.row(b + j) + i);
      sums[j][0] = hn::MulAdd(upper, y, sums[j][0]);
      sums[j][1] = hn::MulAdd(lower, y, sums[j][1]);
    }
  }
  KSTEP_UNROLL
  for (uint32_t j = 0; j < kPanelRows; ++j) {
    if (b + j <= a) second[triangle(a) + b + j] += sum_of(sums[j][0]);
    if (b + j <= a + 1 && a + 1 < d) second[triangle(a + 1) + b + j] += sum_of(sums[j][1]);
  }
}

HWY_INLINE void add_in_float(const Batch& batch, const ModelView& model, double* record) {
  const bool full = model.form == ModelView::Form::full;
  BlockFloats weighted[2];
  for (uint32_t a = 0; a < model.d; a += 2) {
    Vector sums[2] = {splat(0), splat(0)}, squares[2] = {splat(0), splat(0)};
    for (size_t i = 0; i < batch.length; i += kLanes) {
      KSTEP_UNROLL
      for (size_t row = 0; row < 2; ++row) {
        const Vector y = load(batch.row(a + row) + i);
        const Vector product = hn::Mul(load(batch.shares + i), y);
        store(product, &weighted[row][i]);
        sums[row] = hn::Add(sums[row], product);
        squares[row] = hn::MulAdd(product, y, squares[row]);
      }
    }
    KSTEP_UNROLL
    for (size_t row = 0; row < 2; ++row) {
      if (a + row < model.d) record[a + row] += sum_of(sums[row]);
      if (a + row < model.d && !full) record[model.d + a + row] += sum_of(squares[row]);
    }
    for (uint32_t b = 0; full && b <= a; b += kPanelRows)
      add_products(batch, weighted, a, b, model.d, record + model.d);
  }
}

// Returns the mass.
HWY_INLINE double add_in_double(const Batch& batch, const ModelView& model, double* record) {
  double mass = 0;
  for (size_t i = 0; i < batch.length; ++i) {
    if (batch.shares[i] == 0) continue;
    mass += batch.shares[i];
    double* second = record + model.d;
    for (size_t row = 0; row < model.d; ++row) {
      const double weighted = double{batch.shares[i]} * batch.row(row)[i];
      record[row] += weighted;
      for (size_t j = model.form == ModelView::Form::full ? 0 : row; j <= row; ++j)
        *second++ += weighted * batch.row(j)[i];
    }
  }
  return mass;
}

// Adds the sums of the top scores and of the logarithms, and returns 1 / total: zero for the padding, which
// so weighs nothing.
HWY_INLINE BlockFloats add_objective(uint32_t count, const Posteriors& posteriors, double* sums) {
  constexpr size_t kFactors = 8;  // of at most 4096 each, so one logarithm serves them all
  BlockFloats inverse;
  Vector tops = splat(0), logs = splat(0);
  for (size_t first = 0; first < kBlockPoints; first += kFactors * kLanes) {
    Vector product = splat(1);
    for (size_t i = first; i < first + kFactors * kLanes; i += kLanes) {
      const auto real = hn::FirstN(Floats(), count > i ? count - i : 0);
      const Vector total = load(&posteriors.total[i]);
      store(hn::IfThenElseZero(real, hn::Div(splat(1), total)), &inverse[i]);
      tops = hn::Add(tops, hn::IfThenElseZero(real, load(&posteriors.top[i])));
      product = hn::Mul(product, hn::IfThenElse(real, total, splat(1)));
    }
    logs = hn::Add(logs, hn::Log(Floats(), product));
  }
  sums[0] += sum_of(tops);
  sums[1] += sum_of(logs);
  return inverse;
}

void add_moments(const float* block, uint32_t count, const ModelView& model, Candidates candidates,
                 Posteriors& posteriors, MomentScratch& scratch, double* totals) {
  const BlockFloats inverse = add_objective(count, posteriors, totals + model.totals_size() - 2);
  for (size_t place = 0; place < candidates.size(); ++place) {
    const uint16_t c = candidates[place];
    float* shares = &posteriors.shares[place * kBlockPoints];
    Vector mass = splat(0), size = mass, sharers = mass;
    for (size_t i = 0; i < kBlockPoints; i += kLanes) {
      const Vector share = hn::Mul(load(shares + i), load(&inverse[i]));
      const Vector shared = hn::IfThenElseZero(hn::Gt(share, splat(0)), splat(1));
      const auto won = hn::Eq(hn::LoadU(Ints(), &posteriors.labels[i]), hn::Set(Ints(), c));
      store(share, shares + i);
      mass = hn::Add(mass, share);
      size = hn::Add(size, hn::IfThenElseZero(hn::RebindMask(Floats(), won), shared));
      sharers = hn::Add(sharers, shared);
    }
    const auto sharing = static_cast<size_t>(sum_of(sharers));
    if (sharing == 0) continue;
    double* record = totals + size_t{c} * model.moments_size();
    record[0] += sum_of(size);
    if (scratch.in_double) {
      record[1] +=
          add_in_double(whiten_sharers(block, shares, sharing, c, posteriors, scratch), model, record + 2);
      continue;
    }
    record[1] += sum_of(mass);
    if (model.d == 2) {
      add_planar(block, shares, Gaussian2::of(model, c), record + 2);
    } else {
      add_in_float(whiten_sharers(block, shares, sharing, c, posteriors, scratch), model, record + 2);
    }
  }
}

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::cpu {

HWY_EXPORT(add_moments);

void add_moments(const float* block, uint32_t count, const ModelView& model, Candidates candidates,
                 Posteriors& posteriors, MomentScratch& scratch, double* totals) {
  HWY_DYNAMIC_DISPATCH(add_moments)(block, count, model, candidates, posteriors, scratch, totals);
}

}  // namespace kstep::cpu
#endif
