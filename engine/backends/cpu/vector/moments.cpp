// The moments of a block, weighted by its responsibilities.
#include "engine/backends/cpu/vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backends/cpu/vector/moments.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "engine/backends/cpu/vector/whitening-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

// Throughout this file, `record` points to a component's first moments, which its second moments follow (see
// TotalsLayout), and `weights` are its responsibilities.

// In two dimensions all five sums fit into registers: Σ r u, Σ r v, Σ r u², Σ r u v and Σ r v².
HWY_INLINE void add_moments_2d(const float* block, const float* weights, const Gaussian2& g, double* record) {
  const Gaussian2Lanes lanes(g);
  Vector sums[5] = {splat(0), splat(0), splat(0), splat(0), splat(0)};
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    Vector u, v;
    lanes.whiten(block + i, u, v);
    const Vector weighted_u = hn::Mul(load(weights + i), u);
    const Vector weighted_v = hn::Mul(load(weights + i), v);
    sums[0] = hn::Add(sums[0], weighted_u);
    sums[1] = hn::Add(sums[1], weighted_v);
    sums[2] = hn::MulAdd(weighted_u, u, sums[2]);
    sums[3] = hn::MulAdd(weighted_u, v, sums[3]);
    sums[4] = hn::MulAdd(weighted_v, v, sums[4]);
  }
  KSTEP_UNROLL
  for (size_t i = 0; i < 5; ++i) record[i] += sum_of(sums[i]);
}

// The whitened offsets of some points, in a row for each coordinate, and their responsibilities.
struct Batch {
  const float* row(size_t i) const { return offsets + i * kOffsetsStride; }

  const float* offsets;
  const float* weights;
  size_t length;  // a multiple of kStrip
};

// For whiten_strip: writes y into the rows of a Batch.
struct StoreOffsets {
  HWY_INLINE void operator()(size_t first, const Panel& y) const {
    KSTEP_UNROLL
    for (size_t i = 0; i < kPanelRows; ++i) {
      store(y[i][0], to + (first + i) * kOffsetsStride);
      store(y[i][1], to + (first + i) * kOffsetsStride + kLanes);
    }
  }

  float* to;
};

// Whitens the block for component c. `active` points have a responsibility above zero. If they are few, they
// are first packed together, with their responsibilities, so that the others cost nothing.
HWY_INLINE Batch whiten_active(const float* block, float* weights, size_t active, uint32_t c,
                               Posteriors& posteriors, MomentScratch& scratch) {
  const PanelsView panels = posteriors.panels();
  size_t length = kBlockPoints;
  if (active <= kBlockPoints / 4) {
    std::array<uint16_t, kBlockPoints> indices{};
    for (size_t i = 0, found = 0; i < kBlockPoints; ++i) {
      indices[found] = static_cast<uint16_t>(i);
      found += weights[i] > 0 ? 1 : 0;
    }
    length = (active + kStrip - 1) / kStrip * kStrip;
    for (size_t i = 0; i < length; ++i) weights[i] = i < active ? weights[indices[i]] : 0;
    for (size_t j = 0; j < panels.model.d; ++j) {
      for (size_t i = 0; i < length; ++i)
        scratch.gathered[j * kBlockPoints + i] = block[j * kBlockPoints + indices[i]];
    }
    block = scratch.gathered.data();
  }
  for (size_t i = 0; i < length; i += kStrip)
    whiten_strip(block + i, panels, c, posteriors.centred.data(), StoreOffsets{&scratch.offsets[i]});
  return {scratch.offsets.data(), weights, length};
}

// Adds a 2 × 4 tile of Σ r y yᵀ: rows a and a + 1, columns b to b + 3. `weighted` holds r y for the two rows.
// Entries above the diagonal, or beyond d, are computed and dropped.
HWY_INLINE void add_products(const Batch& batch, const BlockFloats (&weighted)[2], uint32_t a, uint32_t b,
                             uint32_t d, double* second) {
  Panel sums;
  KSTEP_UNROLL
  for (auto& row : sums) fill(row, splat(0));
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

// Adds the batch's first and second moments, two rows at a time.
HWY_INLINE void add_in_float(const Batch& batch, const ModelView& model, double* record) {
  const bool full = model.form == ModelView::Form::full;
  BlockFloats weighted[2];
  for (uint32_t a = 0; a < model.d; a += 2) {
    Vector sums[2] = {splat(0), splat(0)};
    Vector squares[2] = {splat(0), splat(0)};
    for (size_t i = 0; i < batch.length; i += kLanes) {
      KSTEP_UNROLL
      for (size_t row = 0; row < 2; ++row) {
        const Vector y = load(batch.row(a + row) + i);
        const Vector product = hn::Mul(load(batch.weights + i), y);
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

// The same with scalar sums in double, for when PackedModel::needs_double says so. Returns the mass.
HWY_INLINE double add_in_double(const Batch& batch, const ModelView& model, double* record) {
  double mass = 0;
  for (size_t i = 0; i < batch.length; ++i) {
    if (batch.weights[i] == 0) continue;
    mass += batch.weights[i];
    double* second = record + model.d;
    for (size_t row = 0; row < model.d; ++row) {
      const double weighted = double{batch.weights[i]} * batch.row(row)[i];
      record[row] += weighted;
      for (size_t j = model.form == ModelView::Form::full ? 0 : row; j <= row; ++j)
        *second++ += weighted * batch.row(j)[i];
    }
  }
  return mass;
}

// Adds the two sums that make up the log-likelihood. Returns 1 / total for each point, which turns its
// softmax terms into responsibilities. That is zero for the padding, so the padding adds to no moment.
HWY_INLINE BlockFloats add_likelihood(uint32_t count, const Posteriors& posteriors, double* sums) {
  constexpr size_t kFactors =
      8;  // each total is at most 4096, so a product of 8 fits and needs one logarithm
  BlockFloats inverse;
  Vector tops = splat(0);
  Vector logs = splat(0);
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
  const BlockFloats inverse =
      add_likelihood(count, posteriors, totals + TotalsLayout::likelihood_at(model.totals_size()));
  for (size_t index = 0; index < candidates.size(); ++index) {
    const uint16_t c = candidates[index];
    float* weights = posteriors.weights_of(index);
    Vector mass = splat(0);
    Vector size = mass;
    Vector active = mass;
    for (size_t i = 0; i < kBlockPoints; i += kLanes) {
      const Vector responsibility = hn::Mul(load(weights + i), load(&inverse[i]));
      const Vector is_active = hn::IfThenElseZero(hn::Gt(responsibility, splat(0)), splat(1));
      const auto assigned = hn::Eq(hn::LoadU(Ints(), &posteriors.labels[i]), hn::Set(Ints(), c));
      store(responsibility, weights + i);
      mass = hn::Add(mass, responsibility);
      size = hn::Add(size, hn::IfThenElseZero(hn::RebindMask(Floats(), assigned), is_active));
      active = hn::Add(active, is_active);
    }
    const auto active_count = static_cast<size_t>(sum_of(active));
    if (active_count == 0) continue;
    double* record = totals + size_t{c} * model.moments_size();
    record[TotalsLayout::kSizeAt] += sum_of(size);
    double* moments = record + TotalsLayout::kFirstMomentsAt;
    if (scratch.in_double) {
      record[TotalsLayout::kMassAt] +=
          add_in_double(whiten_active(block, weights, active_count, c, posteriors, scratch), model, moments);
      continue;
    }
    record[TotalsLayout::kMassAt] += sum_of(mass);
    if (model.d == 2) {
      add_moments_2d(block, weights, Gaussian2::of(model, c), moments);
    } else {
      add_in_float(whiten_active(block, weights, active_count, c, posteriors, scratch), model, moments);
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
