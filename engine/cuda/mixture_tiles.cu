// The E-step on tiles: a warp takes a leaf at a time, and skips the components that are negligible over its
// box.
#include "engine/cuda/warp.cuh"
#include "engine/float32/pruning.h"

namespace kstep::cuda {
namespace {

constexpr uint32_t kMoments = 7;  // size, mass, u, v, uu, uv, vv

// Leaves the warp's total of values[i] in lane i, in 9 shuffles where a tree for each would take 40: at every
// level, a lane passes on the half of its values that its partner keeps.
template <typename Sum>
__device__ Sum scatter_sums(Sum (&values)[8]) {
#pragma unroll
  for (uint32_t half = 4; half > 0; half /= 2) {
    const bool upper = (lane() & half) != 0;
#pragma unroll
    for (uint32_t i = 0; i < half; ++i) {
      const Sum passed = __shfl_xor_sync(kAllLanes, upper ? values[i] : values[i + half], half);
      values[i] = (upper ? values[i + half] : values[i]) + passed;
    }
  }
  values[0] += __shfl_xor_sync(kAllLanes, values[0], 8);
  return values[0] + __shfl_xor_sync(kAllLanes, values[0], 16);
}

template <typename Sum, bool kHard>
__global__ void tiles_kernel(PointsView points, const Tile* leaves, ModelView model, Rows rows) {
  const WarpRow row(rows, points);
  if (row.begin >= row.end) return;
  double tops = 0;
  double logs = 0;
  for (size_t leaf = row.begin; leaf < row.end; ++leaf) {
    float x[kLanePoints], y[kLanePoints], top[kLanePoints], scale[kLanePoints];
    uint32_t labels[kLanePoints];
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      x[p] = points.block(leaf)[p * kLanes + lane()];
      y[p] = points.block(leaf)[kBlockPoints + p * kLanes + lane()];
      top[p] = -INFINITY;
      scale[p] = kHard ? 1 : 0;
      labels[p] = 0;
    }

    const Box box = leaves[leaf].box;
    float floor = -INFINITY;
    for (uint32_t c = lane(); c < model.k; c += kLanes)
      floor = fmaxf(floor, score_range(box, Gaussian2::of(model, c)).least);
    const float bar = negligible_below(-warp_min(-floor), model);
    const auto matters = [&](uint32_t c) { return score_range(box, Gaussian2::of(model, c)).most >= bar; };

    for_each_passing(model.k, matters, [&](uint32_t c) {
      const Gaussian2 g = Gaussian2::of(model, c);
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) {
        const float value = g.score(g.u(x[p]), g.v(x[p], y[p]));
        // The running Σ exp(score - top), with one exponential whichever of the two is higher.
        const float lesser = kHard ? 0 : share_of(fminf(value, top[p]), fmaxf(value, top[p]), model);
        if (!kHard) scale[p] = value > top[p] ? fmaf(scale[p], lesser, 1) : scale[p] + lesser;
        if (value > top[p]) labels[p] = c;
        top[p] = fmaxf(top[p], value);
      }
    });

    float top_sum = 0;
    float product = 1;  // of at most 4096^8, so one logarithm serves all
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const bool real = p * kLanes + lane() < points.count_in(leaf);
      top_sum += real ? top[p] : 0;
      product *= real ? scale[p] : 1;
      scale[p] = real ? __frcp_rn(scale[p]) : 0;
      if (!real) labels[p] = model.k;
    }
    tops += top_sum;
    logs += logf(product);

    for_each_passing(model.k, matters, [&](uint32_t c) {
      const Gaussian2 g = Gaussian2::of(model, c);
      Sum sums[8] = {};
#pragma unroll
      for (uint32_t p = 0; p < kLanePoints; ++p) {
        const float u = g.u(x[p]);
        const float v = g.v(x[p], y[p]);
        const Sum won = labels[p] == c ? 1 : 0;
        const Sum share = kHard ? won : share_of(g.score(u, v), top[p], model) * scale[p];
        sums[0] += won;
        sums[1] += share;
        sums[2] += share * u;
        sums[3] += share * v;
        sums[4] = fma(share * u, Sum{u}, sums[4]);
        sums[5] = fma(share * u, Sum{v}, sums[5]);
        sums[6] = fma(share * v, Sum{v}, sums[6]);
      }
      const Sum total = scatter_sums(sums);
      if (lane() < kMoments) row.values[c * kMoments + lane()] += total;
    });
  }
  tops = warp_sum(tops);
  logs = warp_sum(logs);
  if (lane() < 2) row.values[rows.size - 2 + lane()] += lane() == 0 ? tops : logs;
}

template <typename Sum>
void launch_tiles(const Stream& stream, PointsView points, const Tile* leaves, ModelView model,
                  const Rows& rows) {
  if (model.hard) {
    launch<tiles_kernel<Sum, true>>(stream, "measuring clusters", rows.count * kLanes, points, leaves, model,
                                    rows);
  } else {
    launch<tiles_kernel<Sum, false>>(stream, "taking an E-step", rows.count * kLanes, points, leaves, model,
                                     rows);
  }
}

}  // namespace

void moments_on_tiles(const Stream& stream, PointsView points, const Tile* leaves, ModelView model,
                      bool in_double, const Rows& rows) {
  (in_double ? launch_tiles<double> : launch_tiles<float>)(stream, points, leaves, model, rows);
}

}  // namespace kstep::cuda
