// The E-step on tiles: a warp takes a leaf at a time, and skips the components that are negligible over its
// box.
#include "engine/cuda/warp.cuh"
#include "engine/float32/pruning.h"

namespace kstep::cuda {
namespace {

constexpr uint32_t kMoments = 7;  // size, mass, u, v, uu, uv, vv

template <typename Sum, bool kHard, uint32_t kRounds>
__global__ void __launch_bounds__(256, sizeof(Sum) == 4 ? 3 : 1)
    tiles_kernel(PointsView points, const Tile* leaves, ModelView model, Rows rows) {
  const WarpRow row(rows, points);
  if (row.begin >= row.end) return;
  model.values = static_cast<const float*>(__builtin_assume_aligned(model.values, 16));
  double tops = 0;
  double logs = 0;
  for (size_t leaf = row.begin; leaf < row.end; ++leaf) {
    if (leaf + 1 < row.end) prefetch_columns(points.block(leaf + 1), kBlockPoints, 2);
    float x[kLanePoints], y[kLanePoints], top[kLanePoints], scale[kLanePoints];
    uint32_t labels[kLanePoints];
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      x[p] = points.block(leaf)[p * kLanes + lane()];
      y[p] = points.block(leaf)[kBlockPoints + p * kLanes + lane()];
      top[p] = -INFINITY;
      scale[p] = 1;
      labels[p] = 0;
    }

    const Box box = leaves[leaf].box;
    float floor = -INFINITY;
    for (uint32_t c = lane(); c < model.k; c += kLanes)
      floor = fmaxf(floor, score_range(box, Gaussian2::of(model, c)).least);
    floor = -warp_min(-floor);
    const auto reaching = [&](float bar) {
      return Shortlist<kRounds>(
          model.k, [&](uint32_t c) { return score_range(box, Gaussian2::of(model, c)).most >= bar; });
    };
    // Seldom can more than one component win in a leaf, where many may get a share.
    const Shortlist<kRounds> winners = reaching(floor);
    const Shortlist<kRounds> sharers = kHard ? winners : reaching(negligible_below(floor, model));

    winners.each([&](uint32_t c) {
      const Gaussian2 g = Gaussian2::of(model, c);
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) {
        const float value = g.score(g.u(x[p]), g.v(x[p], y[p]));
        if (value > top[p]) labels[p] = c;
        top[p] = fmaxf(top[p], value);
      }
    });
    if (!kHard && sharers.size() > 1) {
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) scale[p] = 0;
      sharers.each([&](uint32_t c) {
        const Gaussian2 g = Gaussian2::of(model, c);
#pragma unroll
        for (uint32_t p = 0; p < kLanePoints; ++p)
          scale[p] += power_of_two(bits_behind(g.score(g.u(x[p]), g.v(x[p], y[p])), top[p], model));
      });
    }

    float top_sum = 0;
    float product = 1;  // of at most 4096^8, so one logarithm serves all
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const bool real = p * kLanes + lane() < points.count_in(leaf);
      top_sum += real ? top[p] : 0;
      product *= real ? scale[p] : 1;
      scale[p] = real ? __fdividef(1, scale[p]) : 0;
      if (!real) labels[p] = model.k;
    }
    tops += top_sum;
    logs += logf(product);

    sharers.each([&](uint32_t c) {
      const Gaussian2 g = Gaussian2::of(model, c);
      double* total = row.values + c * kMoments + min(lane(), kMoments - 1);
      const double before = *total;  // asked for early, to have it at the end
      Sum sums[8] = {};
      if (winners.holds(c)) {
#pragma unroll
        for (uint32_t p = 0; p < kLanePoints; ++p) sums[0] += labels[p] == c ? 1 : 0;
      }
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) {
        const float u = g.u(x[p]);
        const float v = g.v(x[p], y[p]);
        const Sum share =
            kHard ? (labels[p] == c ? 1 : 0) : share_of(g.score(u, v), top[p], model) * scale[p];
        sums[1] += share;
        sums[2] += share * u;
        sums[3] += share * v;
        sums[4] = fma(share * u, Sum{u}, sums[4]);
        sums[5] = fma(share * u, Sum{v}, sums[5]);
        sums[6] = fma(share * v, Sum{v}, sums[6]);
      }
      const double after = before + scatter_sums(sums);
      if (lane() < kMoments) *total = after;
    });
  }
  tops = warp_sum(tops);
  logs = warp_sum(logs);
  if (lane() < 2) row.values[rows.size - 2 + lane()] += lane() == 0 ? tops : logs;
}

}  // namespace

void moments_on_tiles(const Stream& stream, PointsView points, const Tile* leaves, ModelView model,
                      bool in_double, const Rows& rows) {
  const char* const doing = model.hard ? "measuring clusters" : "taking an E-step";
  const size_t threads = rows.count * kLanes;
  if (model.hard && in_double) {
    launch<tiles_kernel<double, true, 128>>(stream, doing, threads, points, leaves, model, rows);
  } else if (model.hard) {
    launch<tiles_kernel<float, true, 128>>(stream, doing, threads, points, leaves, model, rows);
  } else if (in_double) {
    launch<tiles_kernel<double, false, 128>>(stream, doing, threads, points, leaves, model, rows);
  } else if (model.k > 32 * kLanes) {
    launch<tiles_kernel<float, false, 128>>(stream, doing, threads, points, leaves, model, rows);
  } else {
    launch<tiles_kernel<float, false, 32>>(stream, doing, threads, points, leaves, model, rows);
  }
}

}  // namespace kstep::cuda
