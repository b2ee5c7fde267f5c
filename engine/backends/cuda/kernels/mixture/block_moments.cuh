// The E-step of one block of points with a few columns, which a warp holds in its registers, 8 in each lane.
#pragma once

#include <bit>

#include "engine/backends/cuda/kernels/common/warp.cuh"
#include "engine/backends/cuda/kernels/mixture/point_moments.cuh"

namespace kstep::cuda {

// The moments of a component in the full form, in the order of TotalsLayout, padded for reduce_scatter.
template <uint32_t kColumns>
constexpr uint32_t kMoments = 2 + kColumns + kColumns*(kColumns + 1) / 2;
template <typename Sum, uint32_t kColumns>
using LaneMoments = Sum[std::bit_ceil(kMoments<kColumns>)];

// One record of a ModelView, in registers. A diagonal W gets its zeros, which change no bit of a score.
template <uint32_t kColumns>
class Gaussian {
 public:
  __device__ Gaussian(const ModelView& model, uint32_t c) {
    const bool full = model.form == ModelView::Form::full;
    const float* record = model.values + c * (2 * kColumns + 1 + (full ? triangle(kColumns) : kColumns));
    log_norm_ = record[2 * kColumns];
    const float* whitening = record + 2 * kColumns + 1;
#pragma unroll
    for (uint32_t i = 0; i < kColumns; ++i) {
      mean_[i] = record[i];
      bias_[i] = record[kColumns + i];
#pragma unroll
      for (uint32_t j = 0; j <= i; ++j)
        whitening_[i][j] = full ? whitening[triangle(i) + j] : j == i ? whitening[i] : 0;
    }
  }

  // Sets y to the whitened offset of the lane's point p, and returns its score, as formulas.h does.
  __device__ float score(const LaneFloats (&x)[kColumns], uint32_t p, float (&y)[kColumns]) const {
    float squares = 0;
#pragma unroll
    for (uint32_t i = 0; i < kColumns; ++i) {
      y[i] = bias_[i];
#pragma unroll
      for (uint32_t j = 0; j <= i; ++j) y[i] = fmaf(whitening_[i][j], x[j][p] - mean_[j], y[i]);
      squares = i == 0 ? y[i] * y[i] : fmaf(y[i], y[i], squares);
    }
    return fmaf(-0.5F, squares, log_norm_);
  }

 private:
  float mean_[kColumns];
  float bias_[kColumns];
  float log_norm_;
  float whitening_[kColumns][kColumns];
};

// Where a warp adds its results. Lane i looks after moment i of every component.
template <uint32_t kColumns>
class WarpTotals {
 public:
  // `row` is the warp's row of the partial sums.
  __device__ WarpTotals(double* row, const ModelView& model)
      : row_(row), size_(model.form == ModelView::Form::full ? kMoments<kColumns> : 2 + 2 * kColumns) {
    constexpr uint32_t kSecondAt = TotalsLayout::second_moments_at(kColumns);
    stores_ = lane() < (size_ == kMoments<kColumns> ? size_ : kSecondAt);
    slot_ = min(lane(), size_ - 1);
    // Of the second moments, the diagonal form keeps only those on the diagonal.
#pragma unroll
    for (uint32_t i = 0; i < kColumns; ++i) {
      if (size_ == kMoments<kColumns> || lane() != kSecondAt + triangle(i) + i) continue;
      stores_ = true;
      slot_ = kSecondAt + i;
    }
  }

  // The lane's total for component c so far. A caller loads it before it computes the moments, so that the
  // latency is hidden.
  __device__ double load(uint32_t c) const { return row_[c * size_ + slot_]; }

  // Adds up the lanes' moments of component c.
  template <typename Sum, uint32_t kCount>
  __device__ void add(uint32_t c, double loaded, Sum (&sums)[kCount]) const {
    const double total = loaded + reduce_scatter(sums);
    if (stores_) row_[c * size_ + slot_] = total;
  }

  // Adds to this lane's part of the log-likelihood. It takes the sum of its points' best scores, and the
  // product of their Σ exp(score - best). Each of those is at most 4096, so all 8 fit, and need only one
  // logarithm.
  __device__ void add_likelihood(float tops, float product) {
    tops_ += tops;
    logs_ += logf(product);
  }

  // Must be called after the last block.
  __device__ void finish(const PartialSums& partials) const {
    const double tops = warp_sum(tops_);
    const double logs = warp_sum(logs_);
    if (lane() < 2) row_[TotalsLayout::likelihood_at(partials.size) + lane()] += lane() == 0 ? tops : logs;
  }

 private:
  double* row_;
  uint32_t size_;  // of a component's moments
  uint32_t slot_;
  bool stores_;
  double tops_ = 0;
  double logs_ = 0;
};

template <uint32_t kColumns>
__device__ void load_block(const PointsView& points, size_t block, LaneFloats (&x)[kColumns]) {
#pragma unroll
  for (uint32_t j = 0; j < kColumns; ++j) {
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p)
      x[j][p] = points.values[(block * kColumns + j) * kBlockPoints + lane_point(p)];
  }
}

// Has the warp prefetch a block, with one lane for each of its cache lines.
template <uint32_t kColumns>
__device__ void prefetch_block(const PointsView& points, size_t block) {
  if (lane() < kColumns * kLanePoints)
    prefetch(points.values + block * kColumns * kBlockPoints + lane() * kLanes);
}

// A first sweep over the components finds each point's top score and normaliser, by an online softmax. A
// second scores the points again, and adds up the moments. The block has `count` points that are not padding,
// and `components.for_each` visits those that may matter. kHard is for the moments of k-means clusters.
template <typename Sum, bool kHard, uint32_t kColumns, typename Components>
__device__ void add_block(const LaneFloats (&x)[kColumns], uint32_t count, const ModelView& model,
                          const Components& components, WarpTotals<kColumns>& totals) {
  LaneFloats top;
  LaneFloats norm;  // Σ exp(score - top), and after the first sweep its reciprocal
  uint32_t labels[kLanePoints];
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    top[p] = -INFINITY;
    norm[p] = kHard ? 1 : 0;
    labels[p] = 0;
  }
  components.for_each([&](uint32_t c) {
    const Gaussian<kColumns> gaussian(model, c);
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      float y[kColumns];
      const float value = gaussian.score(x, p, y);
      // exp(lower - higher) serves both cases: it is the new term, or it rescales the old sum to a new top.
      const float ratio = kHard ? 0 : power_of_two(-fabsf(log2_ratio(value, top[p], model)));
      if (!kHard) norm[p] = value > top[p] ? fmaf(norm[p], ratio, 1) : norm[p] + ratio;
      if (value > top[p]) labels[p] = c;
      top[p] = fmaxf(top[p], value);
    }
  });

  float tops = 0;
  float product = 1;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    const bool real = lane_point(p) < count;
    tops += real ? top[p] : 0;
    product *= real ? norm[p] : 1;
    norm[p] = real ? __fdividef(1, norm[p]) : 0;
    if (!real) labels[p] = model.k;
  }
  totals.add_likelihood(tops, product);

  components.for_each([&](uint32_t c) {
    const Gaussian<kColumns> gaussian(model, c);
    const double loaded = totals.load(c);
    LaneMoments<Sum, kColumns> sums = {};
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      float y[kColumns];
      const float value = gaussian.score(x, p, y);
      const Sum assigned = labels[p] == c ? 1 : 0;
      const Sum responsibility = kHard ? assigned : softmax_term(value, top[p], model) * norm[p];
      add_point_moments<true>(assigned, responsibility, y, sums);
    }
    totals.add(c, loaded, sums);
  });
}

}  // namespace kstep::cuda
