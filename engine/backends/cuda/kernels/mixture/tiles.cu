// The E-step on tiles. A warp takes one leaf at a time, with 8 points for each lane, and skips the components
// that are negligible all over the leaf's box. (u, v) is a whitened offset, and r a responsibility.
#include "engine/backends/cuda/kernels/common/cluster_set.cuh"
#include "engine/backends/cuda/kernels/mixture/block_moments.cuh"
#include "engine/backends/float32/pruning.h"

namespace kstep::cuda {
namespace {

constexpr uint32_t kMaxLeafWarps = 4;  // in a thread block
constexpr uint32_t kMaxCached = 8;     // components that add_small_leaf has room for

struct Leaf {
  Box box;
  uint32_t count;
  float floor;      // the highest lower bound of any component's score in the box
  LaneFloats x[2];  // this lane's points
};

// Whether add_small_leaf is accurate for this component, whose score in the box is at most `upper`. The box
// must span less than one standard deviation of it, and its score must stay near the floor. Then offsets from
// a corner of the box lose no more to rounding than offsets from the mean do.
__device__ bool is_small_for(const Leaf& leaf, const Gaussian2& g, float upper) {
  const float width = leaf.box.high[0] - leaf.box.low[0];
  const float height = leaf.box.high[1] - leaf.box.low[1];
  return upper - leaf.floor < 2 && fmaf(g.w_ux + fabsf(g.w_vx), width, g.w_vy * height) < 1;
}

// The sums of add_block in half the instructions, for a full leaf whose points all have one label, and which
// is_small_for all its components. With many points, most leaves are like that. It saves work in three ways:
//
// 1. Each point's offset (dx, dy) from the box's corner is computed once. A score is a quadratic in that
//    offset, whose coefficients are computed once for each component.
// 2. The floor takes the place of each point's top score in the softmax, so there is no running maximum.
//    Each exponential is computed once, and cached in shared memory as a float4 for four points:
//    term_caches[warp][component][first or last four][lane].
// 3. Moments are taken of (dx, dy), and only their sums are converted to moments of (u, v).
template <bool kOneRound>
__device__ void add_small_leaf(const Leaf& leaf, const ModelView& model,
                               const ClusterSet<kOneRound>& components, uint32_t label,
                               WarpTotals<2>& totals) {
  __shared__ float4 term_caches[kMaxLeafWarps][kMaxCached][2][kLanes];
  const float* corner = leaf.box.low;
  LaneFloats dx, dy, norm;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    dx[p] = leaf.x[0][p] - corner[0];
    dy[p] = leaf.x[1][p] - corner[1];
    norm[p] = 0;
  }

  auto* cache = term_caches[warp_in_block()];
  components.for_each([&](uint32_t c) {
    const Gaussian2 g = Gaussian2::of(model, c);
    const float u = g.u(corner[0]);
    const float v = g.v(corner[0], corner[1]);
    // The coefficients of log₂ exp(score - floor), as a polynomial in dx and dy.
    const float constant = (g.score(u, v) - leaf.floor) * kBitsPerNat;
    const float by_x = fmaf(u, g.w_ux, v * g.w_vx) * -kBitsPerNat;
    const float by_y = v * g.w_vy * -kBitsPerNat;
    const float by_xx = fmaf(g.w_ux, g.w_ux, g.w_vx * g.w_vx) * (-kBitsPerNat / 2);
    const float by_xy = g.w_vx * g.w_vy * -kBitsPerNat;
    const float by_yy = g.w_vy * g.w_vy * (-kBitsPerNat / 2);
    LaneFloats terms;
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const float along_x = fmaf(by_xx, dx[p], fmaf(by_xy, dy[p], by_x));
      terms[p] = power_of_two(fmaf(along_x, dx[p], fmaf(fmaf(by_yy, dy[p], by_y), dy[p], constant)));
      norm[p] += terms[p];
    }
    (*cache)[0][lane()] = {terms[0], terms[1], terms[2], terms[3]};
    (*cache)[1][lane()] = {terms[4], terms[5], terms[6], terms[7]};
    ++cache;
  });

  float product = 1;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    product *= norm[p];
    norm[p] = __fdividef(1, norm[p]);
  }
  totals.add_likelihood(leaf.floor * kLanePoints, product);

  cache = term_caches[warp_in_block()];
  components.for_each([&](uint32_t c) {
    const Gaussian2 g = Gaussian2::of(model, c);
    const double loaded = totals.load(c);
    const float4 first = (*cache)[0][lane()];
    const float4 second = (*cache)[1][lane()];
    ++cache;
    const LaneFloats terms = {first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w};
    // Σ r, Σ r dx, Σ r dy, Σ r dx², Σ r dx dy and Σ r dy².
    float mass = 0;
    float x = 0;
    float y = 0;
    float xx = 0;
    float xy = 0;
    float yy = 0;
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const float responsibility = terms[p] * norm[p];
      const float weighted_x = responsibility * dx[p];
      const float weighted_y = responsibility * dy[p];
      mass += responsibility;
      x += weighted_x;
      y += weighted_y;
      xx = fmaf(weighted_x, dx[p], xx);
      xy = fmaf(weighted_x, dy[p], xy);
      yy = fmaf(weighted_y, dy[p], yy);
    }
    // A point's u and v are linear in (1, dx, dy). So for any f, Σ f u and Σ f v follow from Σ f, Σ f dx and
    // Σ f dy, which is what times_u and times_v compute.
    const float u = g.u(corner[0]);
    const float v = g.v(corner[0], corner[1]);
    const auto times_u = [&](float one, float by_x) { return fmaf(u, one, g.w_ux * by_x); };
    const auto times_v = [&](float one, float by_x, float by_y) {
      return fmaf(v, one, fmaf(g.w_vx, by_x, g.w_vy * by_y));
    };
    const float sum_u = times_u(mass, x);
    const float sum_v = times_v(mass, x, y);
    const float sum_vx = times_v(x, xx, xy);
    LaneMoments<float, 2> sums = {c == label ? float{kLanePoints} : 0,
                                  mass,
                                  sum_u,
                                  sum_v,
                                  times_u(sum_u, times_u(x, xx)),
                                  times_u(sum_v, sum_vx),
                                  times_v(sum_v, sum_vx, times_v(y, xy, yy))};
    totals.add(c, loaded, sums);
  });
}

// A warp takes the leaves of one slice in turn. For each, the lanes first divide up the components to bound
// their scores over the box, and then divide up the points. kHard is for the moments of k-means clusters, and
// kOneRound for k ≤ 32.
template <typename Sum, bool kHard, bool kOneRound>
__global__ void __launch_bounds__(kMaxLeafWarps* kLanes, sizeof(Sum) == 4 ? 6 : 2)
    tiles_kernel(PointsView points, const Tile* leaves, ModelView model, PartialSums partials) {
  const WarpSlice slice(partials, points);
  if (slice.begin >= slice.end) return;
  // With this promise, the compiler loads a Gaussian2 as two float4s.
  model.values = static_cast<const float*>(__builtin_assume_aligned(model.values, 16));
  model.form = ModelView::Form::full;  // as it always is in two columns
  WarpTotals<2> totals(slice.sums, model);
  for (auto b = static_cast<uint32_t>(slice.begin); b < slice.end; ++b) {
    if (b + 1 < slice.end) prefetch_block<2>(points, size_t{b} + 1);
    Leaf leaf{leaves[b].box, points.count_in(b), -INFINITY};
    load_block(points, b, leaf.x);
#pragma unroll 1
    for (uint32_t c = lane(); c < model.k; c += kLanes)
      leaf.floor = fmaxf(leaf.floor, score_range(leaf.box, Gaussian2::of(model, c)).lower);
    leaf.floor = -warp_min(-leaf.floor);  // the warp's maximum

    // While it tests its components, each lane notes one that may have the top score somewhere in the box,
    // and whether anything rules out add_small_leaf.
    uint32_t possible_top = model.k;
    bool needs_general_path =
        kHard || sizeof(Sum) != 4 || model.nats_per_score != 1 || leaf.count < kBlockPoints;
    const float threshold = pruning_threshold(leaf.floor, model);
    const ClusterSet<kOneRound> components(model.k, [&](uint32_t c) {
      const Gaussian2 g = Gaussian2::of(model, c);
      const float upper = score_range(leaf.box, g).upper;
      needs_general_path |= (upper >= threshold && !is_small_for(leaf, g, upper)) ||
                            (upper >= leaf.floor && possible_top != model.k);
      if (upper >= leaf.floor) possible_top = c;
      return upper >= threshold;
    });
    if constexpr (!kHard && sizeof(Sum) == 4) {
      const uint32_t top_lanes = __ballot_sync(kAllLanes, possible_top != model.k);
      if (!__any_sync(kAllLanes, needs_general_path) && __popc(top_lanes) == 1 &&
          components.size() <= kMaxCached) {
        add_small_leaf(leaf, model, components, __shfl_sync(kAllLanes, possible_top, lowest_bit(top_lanes)),
                       totals);
        continue;
      }
    }
    add_block<Sum, kHard>(leaf.x, leaf.count, model, components, totals);
  }
  totals.finish(partials);
}

}  // namespace

void moments_on_tiles(const Stream& stream, PointsView points, const Tile* leaves, ModelView model,
                      bool in_double, const PartialSums& partials) {
  const char* const doing = model.hard ? "measuring clusters" : "taking an E-step";
  const size_t threads = partials.count * kLanes;
  if (model.hard && in_double) {
    launch<tiles_kernel<double, true, false>>(stream, doing, threads, points, leaves, model, partials);
  } else if (model.hard) {
    launch<tiles_kernel<float, true, false>>(stream, doing, threads, points, leaves, model, partials);
  } else if (in_double) {
    launch<tiles_kernel<double, false, false>>(stream, doing, threads, points, leaves, model, partials);
  } else if (model.k > kLanes) {
    launch<tiles_kernel<float, false, false>>(stream, doing, threads, points, leaves, model, partials);
  } else {
    launch<tiles_kernel<float, false, true>>(stream, doing, threads, points, leaves, model, partials);
  }
}

}  // namespace kstep::cuda
