// A mixture's scores and responsibilities over a block, in the order of operations of formulas.h.
#include "engine/backends/cpu/vector/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/backends/cpu/vector/scores.cpp"
#include <hwy/foreach_target.h>

// Only after foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "engine/backends/cpu/vector/whitening-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::cpu::HWY_NAMESPACE {

HWY_INLINE void score_2d(const float* block, const Gaussian2& g, float* HWY_RESTRICT scores) {
  const Gaussian2Lanes lanes(g);
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    Vector u, v;
    lanes.whiten(block + i, u, v);
    store(fused(splat(-0.5F), fused(v, v, hn::Mul(u, u)), splat(g.log_norm)), scores + i);
  }
}

// For whiten_strip: adds up |y|².
struct AddSquares {
  HWY_INLINE void operator()(size_t /*first*/, const Panel& y) const {
    KSTEP_UNROLL
    for (const auto& row : y) {
      sums[0] = fused(row[0], row[0], sums[0]);
      sums[1] = fused(row[1], row[1], sums[1]);
    }
  }

  Vector (&sums)[2];
};

HWY_INLINE void score_by_panels(const float* block, const PanelsView& panels, uint32_t c, float* centred,
                                float* HWY_RESTRICT scores) {
  const Vector log_norm = splat(panels.record(c)[PanelsView::kLogNormAt]);
  for (size_t i = 0; i < kBlockPoints; i += kStrip) {
    Vector sums[2] = {splat(0), splat(0)};
    whiten_strip(block + i, panels, c, centred, AddSquares{sums});
    store(fused(splat(-0.5F), sums[0], log_norm), scores + i);
    store(fused(splat(-0.5F), sums[1], log_norm), scores + i + kLanes);
  }
}

void score_block(const float* block, const ModelView& model, Candidates candidates, Posteriors& posteriors) {
  float* scores = posteriors.weights.data();
  const auto scores_of = [scores](size_t index) { return scores + index * kBlockPoints; };
  for (size_t index = 0; index < candidates.size(); ++index) {
    if (model.d == 2) {
      score_2d(block, Gaussian2::of(model, candidates[index]), scores_of(index));
    } else {
      score_by_panels(block, posteriors.panels(), candidates[index], posteriors.centred.data(),
                      scores_of(index));
    }
  }
  // The arg-max over the candidates.
  for (size_t i = 0; i < kBlockPoints; i += kLanes) {
    Vector top = load(scores_of(0) + i), runner_up = splat(-INFINITY);
    auto label = hn::Set(Ints(), candidates[0]);
    for (size_t index = 1; index < candidates.size(); ++index) {
      const Vector value = load(scores_of(index) + i);
      label = hn::IfThenElse(hn::RebindMask(Ints(), hn::Gt(value, top)), hn::Set(Ints(), candidates[index]),
                             label);
      runner_up = hn::Max(runner_up, hn::Min(value, top));
      top = hn::Max(value, top);
    }
    hn::StoreU(label, Ints(), &posteriors.labels[i]);
    store(runner_up, &posteriors.runner_up[i]);
    store(top, &posteriors.top[i]);
  }
}

void softmax_block(const ModelView& model, Candidates candidates, Posteriors& posteriors) {
  const bool hard = model.hard || candidates.size() == 1;
  posteriors.total.fill(hard ? 1 : 0);
  float* weights = posteriors.weights.data();
  const Vector nats_per_score = splat(model.nats_per_score);
  const Vector negligible = splat(-kNegligibleNats);
  for (const uint16_t c : candidates) {
    for (size_t i = 0; hard && i < kBlockPoints; i += kLanes) {
      const auto assigned = hn::Eq(hn::LoadU(Ints(), &posteriors.labels[i]), hn::Set(Ints(), c));
      store(hn::IfThenElseZero(hn::RebindMask(Floats(), assigned), splat(1)), weights + i);
    }
    for (size_t i = 0; !hard && i < kBlockPoints; i += kLanes) {
      const Vector nats = hn::Mul(hn::Sub(load(weights + i), load(&posteriors.top[i])), nats_per_score);
      const Vector term =
          hn::IfThenElseZero(hn::Gt(nats, negligible), hn::Exp(Floats(), hn::Max(nats, negligible)));
      store(term, weights + i);
      store(hn::Add(load(&posteriors.total[i]), term), &posteriors.total[i]);
    }
    weights += kBlockPoints;
  }
}

}  // namespace kstep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep::cpu {

HWY_EXPORT(score_block);
HWY_EXPORT(softmax_block);

Posteriors::Posteriors(const ModelView& model) : model_(model) {
  if (model.form == ModelView::Form::centroids) return;
  panel_values_ = mixture_panels(model, kPanelRows);
  weights.resize(size_t{model.k} * kBlockPoints);
  centred.resize(size_t{panels().padded()} * kMaxStrip);
}

PanelsView Posteriors::panels() const {
  PanelsView view{model_, kPanelRows};
  view.model.values = panel_values_.data();
  return view;
}

void score_block(const float* block, const ModelView& model, Candidates candidates, Posteriors& posteriors) {
  HWY_DYNAMIC_DISPATCH(score_block)(block, model, candidates, posteriors);
}

void softmax_block(const ModelView& model, Candidates candidates, Posteriors& posteriors) {
  HWY_DYNAMIC_DISPATCH(softmax_block)(model, candidates, posteriors);
}

}  // namespace kstep::cpu
#endif
