// A dense pass in double precision, in two parts. The first scores each point under every cluster. The second
// adds up each cluster's totals, without atomics, so that they repeat bit for bit.
#include "engine/backends/cuda/float64/kernels.h"
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda::doubles {
namespace {

using float64::ModelView;
using float64::TotalsLayout;

constexpr uint32_t kStripColumns = 8;  // the columns whose sums and squares one warp adds
constexpr uint32_t kTileSide = 4;      // of the square of products that one warp adds

struct Best {
  uint32_t cluster = 0;
  double score = -INFINITY;

  __device__ void offer(uint32_t c, double its_score) {
    if (its_score > score) *this = {c, its_score};
  }
};

// A tie goes to the earlier centroid, so the copies that pad the last group never win.
__device__ Best nearest_centroid(const double* x, const ModelView& model, const double* groups) {
  const auto* pairs = reinterpret_cast<const double2*>(groups);
  Best best;
  for (uint32_t first = 0; first < model.k; first += kCentroidsInGroup) {
    double squares[kCentroidsInGroup] = {};
#pragma unroll 2
    for (uint32_t j = 0; j < model.d; ++j) {
      const double value = __ldg(x + j * kBlockPoints);
#pragma unroll
      for (uint32_t i = 0; i < kCentroidsInGroup; i += 2) {
        const double2 pair = __ldg(pairs++);
        squares[i] = fma(value - pair.x, value - pair.x, squares[i]);
        squares[i + 1] = fma(value - pair.y, value - pair.y, squares[i + 1]);
      }
    }
#pragma unroll
    for (uint32_t i = 0; i < kCentroidsInGroup; ++i) best.offer(first + i, -squares[i]);
  }
  return best;
}

__device__ double component_score(const double* x, const ModelView& model, uint32_t c) {
  const double* mean = model.mean(c);
  double squares = 0;
  for (uint32_t i = 0; i < model.d; ++i) {
    const double* factors = model.whitening(c) + (model.diagonal ? 0 : i * model.d);
    double whitened = 0;
    for (uint32_t j = model.diagonal ? i : 0; j <= i; ++j)
      whitened = fma(factors[j], x[j * kBlockPoints] - mean[j], whitened);
    squares = fma(whitened, whitened, squares);
  }
  return model.constant(c) - squares / 2;
}

// Writes point i's responsibilities. The score that it returns is the point's log-likelihood.
__device__ Best likeliest_component(const Points& points, size_t i, const ModelView& model,
                                    const Posteriors& posteriors) {
  const auto responsibility = [&](uint32_t c) -> double& {
    return posteriors.responsibilities[c * points.n + i];
  };
  Best best;
  for (uint32_t c = 0; c < model.k; ++c) {
    const double score = component_score(points.point(i), model, c);
    responsibility(c) = score;
    best.offer(c, score);
  }
  double sum = 0;
  for (uint32_t c = 0; c < model.k; ++c) {
    const double lag = best.score - responsibility(c);
    responsibility(c) = lag > float64::kNegligibleNats ? 0 : exp(-lag);
    sum += responsibility(c);
  }
  const double share = 1 / sum;
  for (uint32_t c = 0; c < model.k; ++c) responsibility(c) *= share;
  if (posteriors.probabilities != nullptr) posteriors.probabilities[i] = static_cast<float>(share);
  return {best.cluster, best.score + log(sum)};
}

__device__ void record(const Best& best, size_t i, const Posteriors& posteriors) {
  const bool changed = (posteriors.labels[i] & ~kChangedBit) != best.cluster;
  posteriors.labels[i] = static_cast<uint16_t>(best.cluster | (changed ? kChangedBit : 0));
  posteriors.scores[i] = best.score;
}

// Each has a thread for each point.
__global__ void nearest_kernel(Points points, ModelView model, const double* groups, Posteriors posteriors) {
  const size_t i = thread_index();
  if (i < points.n) record(nearest_centroid(points.point(i), model, groups), i, posteriors);
}

__global__ void likeliest_kernel(Points points, ModelView model, Posteriors posteriors) {
  const size_t i = thread_index();
  if (i < points.n) record(likeliest_component(points, i, model, posteriors), i, posteriors);
}

KSTEP_HD uint32_t strips_for(uint32_t d) { return (d + kStripColumns - 1) / kStripColumns; }

// One warp's share of the work: a part of one cluster's totals, over one slice of the points. Each lane adds
// every 32nd point in its registers, and the lanes are added together at the end.
struct WarpTask {
  Points points;
  Posteriors posteriors;
  TotalsLayout layout;
  uint32_t cluster;
  const double* origin;
  size_t begin;
  size_t end;
  double* totals;

  __device__ bool has_label(size_t i) const { return (posteriors.labels[i] & ~kChangedBit) == cluster; }
  __device__ double weight(size_t i) const {
    if (posteriors.responsibilities == nullptr) return has_label(i) ? 1 : 0;
    return posteriors.responsibilities[cluster * points.n + i];
  }
  __device__ double offset(size_t i, uint32_t j) const {
    return j < points.d ? points.point(i)[j * kBlockPoints] - origin[j] : 0;
  }
  __device__ void add(size_t index, double lane_sum) const {
    const double sum = warp_sum(lane_sum);
    if (lane() == 0) totals[index] += sum;
  }

  __device__ void add_counts() const {
    double size = 0, score = 0, changed = 0, mass = 0;
    for (size_t i = begin + lane(); i < end; i += kLanes) {
      mass += weight(i);
      if (!has_label(i)) continue;
      size += 1;
      score += posteriors.scores[i];
      changed += (posteriors.labels[i] & kChangedBit) != 0 ? 1 : 0;
    }
    add(TotalsLayout::kSize, size);
    add(TotalsLayout::kScore, score);
    add(TotalsLayout::kChanged, changed);
    add(TotalsLayout::kMass, mass);
  }

  // The offsets in some columns from `first` on and, for a diagonal layout, their squares.
  __device__ void add_strip(uint32_t first) const {
    double sums[kStripColumns] = {};
    double squares[kStripColumns] = {};
    for (size_t i = begin + lane(); i < end; i += kLanes) {
      const double w = weight(i);
      if (w == 0) continue;
#pragma unroll
      for (uint32_t j = 0; j < kStripColumns; ++j) {
        const double value = offset(i, first + j);
        sums[j] = fma(w, value, sums[j]);
        squares[j] = fma(w * value, value, squares[j]);
      }
    }
#pragma unroll
    for (uint32_t j = 0; j < kStripColumns; ++j) {
      if (first + j >= points.d) continue;
      add(TotalsLayout::kOffsets + first + j, sums[j]);
      if (layout.diagonal) add(layout.product(first + j, first + j), squares[j]);
    }
  }

  // The products in a square of the lower triangle, whose corner is at (row, column).
  __device__ void add_tile(uint32_t row, uint32_t column) const {
    double products[kTileSide][kTileSide] = {};
    for (size_t i = begin + lane(); i < end; i += kLanes) {
      const double w = weight(i);
      if (w == 0) continue;
#pragma unroll
      for (uint32_t a = 0; a < kTileSide; ++a) {
#pragma unroll
        for (uint32_t b = 0; b < kTileSide; ++b)
          products[a][b] = fma(w * offset(i, row + a), offset(i, column + b), products[a][b]);
      }
    }
#pragma unroll
    for (uint32_t a = 0; a < kTileSide; ++a) {
#pragma unroll
      for (uint32_t b = 0; b < kTileSide; ++b) {
        if (row + a < points.d && column + b <= row + a)
          add(layout.product(row + a, column + b), products[a][b]);
      }
    }
  }
};

// Each cluster has `parts` warps in each slice: one for the counts, one for each strip, and one for each
// tile, in the order of the triangle's rows. The warps of a slice are neighbours, so they share its points in
// the caches.
__global__ void totals_kernel(Points points, Posteriors posteriors, const double* origins, uint32_t k,
                              TotalsLayout layout, uint32_t parts, PartialSums partials) {
  const size_t slice = warp_index() / parts / k;
  const size_t length = partials.blocks_per_slice * kBlockPoints;
  if (slice * length >= points.n) return;
  const auto cluster = static_cast<uint32_t>(warp_index() / parts % k);
  const WarpTask task{.points = points,
                      .posteriors = posteriors,
                      .layout = layout,
                      .cluster = cluster,
                      .origin = origins + size_t{cluster} * points.d,
                      .begin = slice * length,
                      .end = min((slice + 1) * length, points.n),
                      .totals = partials.values + slice * partials.size + cluster * layout.size()};
  const auto part = static_cast<uint32_t>(warp_index() % parts);
  if (part == 0) return task.add_counts();
  if (part <= strips_for(points.d)) return task.add_strip((part - 1) * kStripColumns);
  uint32_t row = 0;
  uint32_t column = part - 1 - strips_for(points.d);
  while (column > row) column -= ++row;
  task.add_tile(row * kTileSide, column * kTileSide);
}

// For k-means, where each point counts for one cluster. A warp takes one slice, a window of clusters, and one
// *pair* of totals: a column's offsets and their squares, or two of the four counts. It keeps the window's
// pairs in shared memory, and reads 32 points at a time. Lanes with the same label add in turn, in lane
// order.
constexpr uint32_t kWindowClusters = 256;
constexpr uint32_t kMostWarpsInBlock = 8;

KSTEP_HD uint32_t pairs_for(uint32_t d) { return d + 2; }
KSTEP_HD uint32_t windows_for(uint32_t k) { return (k + kWindowClusters - 1) / kWindowClusters; }

__global__ void __launch_bounds__(kMostWarpsInBlock* kLanes)
    labelled_totals_kernel(Points points, Posteriors posteriors, const double* origins, uint32_t k,
                           TotalsLayout layout, PartialSums partials) {
  __shared__ double2 windows[kMostWarpsInBlock][kWindowClusters];
  double2* sums = windows[warp_in_block()];
  const uint32_t d = points.d;
  const auto pair = static_cast<uint32_t>(warp_index() % pairs_for(d));
  const auto first = static_cast<uint32_t>(warp_index() / pairs_for(d) % windows_for(k)) * kWindowClusters;
  const size_t slice = warp_index() / pairs_for(d) / windows_for(k);
  const size_t length = partials.blocks_per_slice * kBlockPoints;
  if (slice * length >= points.n) return;
  const size_t end = min((slice + 1) * length, points.n);
  const uint32_t count = min(kWindowClusters, k - first);
  for (uint32_t c = lane(); c < count; c += kLanes) sums[c] = {};
  __syncwarp();

  const auto terms_of = [&](size_t i, uint32_t cluster) -> double2 {
    if (pair == d) return {1, posteriors.scores[i]};
    if (pair > d) return {(posteriors.labels[i] & kChangedBit) != 0 ? 1.0 : 0.0, 1};
    const double offset = points.point(i)[pair * kBlockPoints] - origins[size_t{cluster} * d + pair];
    return {offset, offset * offset};
  };
  for (size_t block = slice * length; block < end; block += kBlockPoints) {
    uint32_t slots[kLanePoints];  // in the window; `count` or more for a point that is not in it
    double2 terms[kLanePoints];
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const size_t i = min(block + lane_point(p), end - 1);
      const uint32_t cluster = posteriors.labels[i] & ~kChangedBit;
      slots[p] = block + lane_point(p) < end ? cluster - first : count;
      terms[p] = terms_of(i, cluster);
    }
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) {
      const uint32_t own_turn = rank_among(__match_any_sync(kAllLanes, slots[p]));
      const bool adds = slots[p] < count;
      for (uint32_t turn = 0; __any_sync(kAllLanes, adds && turn <= own_turn); ++turn) {
        if (adds && turn == own_turn)
          sums[slots[p]] = {sums[slots[p]].x + terms[p].x, sums[slots[p]].y + terms[p].y};
        __syncwarp();
      }
    }
  }

  for (uint32_t c = lane(); c < count; c += kLanes) {
    double* totals = partials.values + slice * partials.size + (first + c) * layout.size();
    totals[pair < d    ? TotalsLayout::kOffsets + pair
           : pair == d ? TotalsLayout::kSize
                       : TotalsLayout::kChanged] += sums[c].x;
    totals[pair < d    ? layout.product(pair, pair)
           : pair == d ? TotalsLayout::kScore
                       : TotalsLayout::kMass] += sums[c].y;
  }
}

uint32_t parts_for(TotalsLayout layout) {
  const uint32_t rows = layout.diagonal ? 0 : (layout.d + kTileSide - 1) / kTileSide;
  return 1 + strips_for(layout.d) + rows * (rows + 1) / 2;
}

bool adds_by_label(const ModelView& model, TotalsLayout layout) {
  return !model.is_mixture && layout.diagonal;
}

}  // namespace

void score_points(const Stream& stream, Points points, ModelView model, const double* groups,
                  Posteriors posteriors) {
  constexpr const char* kWhat = "scoring in double precision";
  if (model.is_mixture) return launch<likeliest_kernel>(stream, kWhat, points.n, points, model, posteriors);
  launch<nearest_kernel>(stream, kWhat, points.n, points, model, groups, posteriors);
}

size_t warps_in_slice(const ModelView& model, TotalsLayout layout) {
  return adds_by_label(model, layout) ? windows_for(model.k) * pairs_for(model.d)
                                      : size_t{model.k} * parts_for(layout);
}

void add_totals(const Stream& stream, Points points, Posteriors posteriors, const double* origins,
                const ModelView& model, TotalsLayout layout, const PartialSums& partials) {
  constexpr const char* kWhat = "adding in double precision";
  const size_t threads = partials.count * warps_in_slice(model, layout) * kLanes;
  if (adds_by_label(model, layout))
    return launch<labelled_totals_kernel>(stream, kWhat, threads, points, posteriors, origins, model.k,
                                          layout, partials);
  launch<totals_kernel>(stream, kWhat, threads, points, posteriors, origins, model.k, layout,
                        parts_for(layout), partials);
}

}  // namespace kstep::cuda::doubles
