// The E-step on tiles: a warp takes a leaf at a time, and skips the components that are negligible over its
// box.
#include "engine/backends/cuda/kernels/warp.cuh"
#include "engine/backends/float32/pruning.h"

namespace kstep::cuda {
namespace {

constexpr uint32_t kMoments = 7;  // size, mass, u, v, uu, uv, vv
constexpr uint32_t kMostWarps = 4;
constexpr uint32_t kMostKept = 8;  // components whose shares of a leaf a warp keeps in shared memory

using LaneFloats = float[kLanePoints];

struct Leaf {
  Box box;
  uint32_t count;
  float floor;  // the best of the components' least scores in the box
  LaneFloats x, y;
};

// The warp's row, and the lane's part of the objective.
struct Totals {
  __device__ double* cell(uint32_t c) const { return row + c * kMoments + min(lane(), kMoments - 1); }

  // `before` is what the cell held. It is asked for early, to be there by now.
  template <typename Sum>
  __device__ void add(uint32_t c, double before, Sum (&sums)[8]) const {
    const double after = before + scatter_sums(sums);
    if (lane() < kMoments) *cell(c) = after;
  }

  double* row;
  double tops = 0;
  double logs = 0;
};

// Scores each point by the formula of formulas.h.
template <typename Sum, bool kHard, bool kOneRound>
__device__ void add_leaf(const Leaf& leaf, const ModelView& model, const Shortlist<kOneRound>& sharers,
                         Totals& totals) {
  LaneFloats top, scale;
  uint32_t labels[kLanePoints];
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) top[p] = -INFINITY, scale[p] = kHard ? 1 : 0, labels[p] = 0;
  sharers.each([&](uint32_t c) {
    const Gaussian2 g = Gaussian2::of(model, c);
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const float value = g.score(g.u(leaf.x[p]), g.v(leaf.x[p], leaf.y[p]));
      // The running Σ exp(score - top), with one exponential whichever of the two is higher.
      const float lesser =
          kHard ? 0 : power_of_two(bits_behind(fminf(value, top[p]), fmaxf(value, top[p]), model));
      if (!kHard) scale[p] = value > top[p] ? fmaf(scale[p], lesser, 1) : scale[p] + lesser;
      if (value > top[p]) labels[p] = c;
      top[p] = fmaxf(top[p], value);
    }
  });

  float top_sum = 0;
  float product = 1;  // of at most 4096^8, so one logarithm serves all
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    const bool real = p * kLanes + lane() < leaf.count;
    top_sum += real ? top[p] : 0;
    product *= real ? scale[p] : 1;
    scale[p] = real ? __fdividef(1, scale[p]) : 0;
    if (!real) labels[p] = model.k;
  }
  totals.tops += top_sum;
  totals.logs += logf(product);

  sharers.each([&](uint32_t c) {
    const Gaussian2 g = Gaussian2::of(model, c);
    const double before = *totals.cell(c);
    Sum sums[8] = {};
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const float u = g.u(leaf.x[p]);
      const float v = g.v(leaf.x[p], leaf.y[p]);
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
    totals.add(c, before, sums);
  });
}

// Whether a box spans under one deviation of a component, which nowhere in it scores far above the floor.
// Then offsets from a corner of the box lose no more to rounding than those from the mean.
__device__ bool is_small_for(const Leaf& leaf, const Gaussian2& g, float most) {
  const float width = leaf.box.high[0] - leaf.box.low[0];
  const float height = leaf.box.high[1] - leaf.box.low[1];
  return most - leaf.floor < 2 && fmaf(g.w_ux + fabsf(g.w_vx), width, g.w_vy * height) < 1;
}

// The same sums in half the instructions, for a full leaf that has one winner and is small for all that share
// it. About the box's corner, a score is a quadratic in offsets that all components have in common.
template <bool kOneRound>
__device__ void add_small_leaf(const Leaf& leaf, const ModelView& model, const Shortlist<kOneRound>& sharers,
                               uint32_t winner, Totals& totals) {
  __shared__ float4 all_kept[kMostWarps][kMostKept][2][kLanes];
  const float* corner = leaf.box.low;
  LaneFloats dx, dy, scale;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p)
    dx[p] = leaf.x[p] - corner[0], dy[p] = leaf.y[p] - corner[1], scale[p] = 0;

  auto* kept = all_kept[warp_in_block()];
  sharers.each([&](uint32_t c) {
    const Gaussian2 g = Gaussian2::of(model, c);
    const float u = g.u(corner[0]);
    const float v = g.v(corner[0], corner[1]);
    const float constant = (g.score(u, v) - leaf.floor) * kBitsPerNat;
    const float by_x = fmaf(u, g.w_ux, v * g.w_vx) * -kBitsPerNat;
    const float by_y = v * g.w_vy * -kBitsPerNat;
    const float by_xx = fmaf(g.w_ux, g.w_ux, g.w_vx * g.w_vx) * (-kBitsPerNat / 2);
    const float by_xy = g.w_vx * g.w_vy * -kBitsPerNat;
    const float by_yy = g.w_vy * g.w_vy * (-kBitsPerNat / 2);
    LaneFloats shares;
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const float along_x = fmaf(by_xx, dx[p], fmaf(by_xy, dy[p], by_x));
      shares[p] = power_of_two(fmaf(along_x, dx[p], fmaf(fmaf(by_yy, dy[p], by_y), dy[p], constant)));
      scale[p] += shares[p];
    }
    (*kept)[0][lane()] = {shares[0], shares[1], shares[2], shares[3]};
    (*kept++)[1][lane()] = {shares[4], shares[5], shares[6], shares[7]};
  });

  float product = 1;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) product *= scale[p], scale[p] = __fdividef(1, scale[p]);
  totals.tops += leaf.floor * kLanePoints;
  totals.logs += logf(product);

  kept = all_kept[warp_in_block()];
  sharers.each([&](uint32_t c) {
    const Gaussian2 g = Gaussian2::of(model, c);
    const double before = *totals.cell(c);
    const float4 first = (*kept)[0][lane()];
    const float4 second = (*kept++)[1][lane()];
    const LaneFloats shares = {first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w};
    float mass = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const float share = shares[p] * scale[p];
      const float share_x = share * dx[p];
      const float share_y = share * dy[p];
      mass += share, x += share_x, y += share_y;
      xx = fmaf(share_x, dx[p], xx), xy = fmaf(share_x, dy[p], xy), yy = fmaf(share_y, dy[p], yy);
    }
    // Each whitened offset is linear in (1, dx, dy), and so is its sum with any factor.
    const float u = g.u(corner[0]);
    const float v = g.v(corner[0], corner[1]);
    const auto times_u = [&](float one, float by_x) { return fmaf(u, one, g.w_ux * by_x); };
    const auto times_v = [&](float one, float by_x, float by_y) {
      return fmaf(v, one, fmaf(g.w_vx, by_x, g.w_vy * by_y));
    };
    const float sum_u = times_u(mass, x);
    const float sum_v = times_v(mass, x, y);
    const float sum_vx = times_v(x, xx, xy);
    float sums[8] = {c == winner ? float{kLanePoints} : 0,
                     mass,
                     sum_u,
                     sum_v,
                     times_u(sum_u, times_u(x, xx)),
                     times_u(sum_v, sum_vx),
                     times_v(sum_v, sum_vx, times_v(y, xy, yy))};
    totals.add(c, before, sums);
  });
}

template <typename Sum, bool kHard, bool kOneRound>
__global__ void __launch_bounds__(kMostWarps* kLanes, sizeof(Sum) == 4 ? 6 : 2)
    tiles_kernel(PointsView points, const Tile* leaves, ModelView model, Rows rows) {
  const WarpRow row(rows, points);
  if (row.begin >= row.end) return;
  model.values = static_cast<const float*>(__builtin_assume_aligned(model.values, 16));
  Totals totals{row.values};
  for (auto b = static_cast<uint32_t>(row.begin); b < row.end; ++b) {
    if (b + 1 < row.end && lane() < 2 * kLanePoints)
      prefetch(points.values + (size_t{b} + 1) * 2 * kBlockPoints + lane() * kLanes);
    Leaf leaf{leaves[b].box, points.count_in(b), -INFINITY};
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      leaf.x[p] = points.values[size_t{b} * 2 * kBlockPoints + p * kLanes + lane()];
      leaf.y[p] = points.values[size_t{b} * 2 * kBlockPoints + kBlockPoints + p * kLanes + lane()];
    }
#pragma unroll 1
    for (uint32_t c = lane(); c < model.k; c += kLanes)
      leaf.floor = fmaxf(leaf.floor, score_range(leaf.box, Gaussian2::of(model, c)).least);
    leaf.floor = -warp_min(-leaf.floor);

    // Of the lane's own components: the one that can win, and whether any rules out the short way.
    uint32_t contender = model.k;
    bool awkward = kHard || sizeof(Sum) != 4 || model.nats_per_score != 1 || leaf.count < kBlockPoints;
    const float bar = negligible_below(leaf.floor, model);
    const Shortlist<kOneRound> sharers(model.k, [&](uint32_t c) {
      const Gaussian2 g = Gaussian2::of(model, c);
      const float most = score_range(leaf.box, g).most;
      awkward |=
          (most >= bar && !is_small_for(leaf, g, most)) || (most >= leaf.floor && contender != model.k);
      if (most >= leaf.floor) contender = c;
      return most >= bar;
    });
    if constexpr (!kHard && sizeof(Sum) == 4) {
      const uint32_t contenders = __ballot_sync(kAllLanes, contender != model.k);
      if (!__any_sync(kAllLanes, awkward) && __popc(contenders) == 1 && sharers.size() <= kMostKept) {
        add_small_leaf(leaf, model, sharers, __shfl_sync(kAllLanes, contender, __ffs(contenders) - 1),
                       totals);
        continue;
      }
    }
    add_leaf<Sum, kHard>(leaf, model, sharers, totals);
  }
  const double tops = warp_sum(totals.tops);
  const double logs = warp_sum(totals.logs);
  if (lane() < 2) row.values[rows.size - 2 + lane()] += lane() == 0 ? tops : logs;
}

}  // namespace

void moments_on_tiles(const Stream& stream, PointsView points, const Tile* leaves, ModelView model,
                      bool in_double, const Rows& rows) {
  const char* const doing = model.hard ? "measuring clusters" : "taking an E-step";
  const size_t threads = rows.count * kLanes;
  if (model.hard && in_double) {
    launch<tiles_kernel<double, true, false>>(stream, doing, threads, points, leaves, model, rows);
  } else if (model.hard) {
    launch<tiles_kernel<float, true, false>>(stream, doing, threads, points, leaves, model, rows);
  } else if (in_double) {
    launch<tiles_kernel<double, false, false>>(stream, doing, threads, points, leaves, model, rows);
  } else if (model.k > kLanes) {
    launch<tiles_kernel<float, false, false>>(stream, doing, threads, points, leaves, model, rows);
  } else {
    launch<tiles_kernel<float, false, true>>(stream, doing, threads, points, leaves, model, rows);
  }
}

}  // namespace kstep::cuda
