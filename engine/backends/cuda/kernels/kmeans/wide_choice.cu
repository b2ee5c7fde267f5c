// Chooses among each point's candidates in wide k-means, and lists the points that change label. See wide.h.
#include "engine/backends/cuda/kernels/kmeans/pending_points.cuh"
#include "engine/backends/cuda/kernels/kmeans/wide.h"
#include "engine/cluster/model.h"

namespace kstep::cuda {
namespace {

constexpr uint32_t kTestedPoints = 2;  // that a lane tests in each round; see lane_point

// Goes through one point's candidates, in ascending order.
class CandidateCursor {
 public:
  static constexpr uint32_t kNone = ~uint32_t{0};

  __device__ CandidateCursor(const Candidates& candidates, const WideCentroids& centroids, size_t position)
      : masks_(candidates.masks + position * centroids.mask_words()),
        words_(centroids.mask_words()),
        chunk_stride_(candidates.points * words_),
        k_(centroids.k) {
    const ScoreBounds* bounds = candidates.bounds + position;
    float upper = INFINITY;
#pragma unroll 4
    for (uint32_t chunk = 0; chunk < centroids.chunks(); ++chunk)
      upper = fminf(upper, bounds[chunk * candidates.points].upper);
#pragma unroll 4
    for (uint32_t chunk = 0; chunk < centroids.chunks(); ++chunk)
      chunks_ |= bounds[chunk * candidates.points].lower > upper ? 0 : uint64_t{1} << chunk;
  }

  __device__ uint32_t next() {
    while (bits_ == 0) {
      if (chunks_ == 0) return kNone;
      const uint32_t chunk = __ffsll(static_cast<long long>(chunks_)) - 1;
      bits_ = masks_[chunk * chunk_stride_ + next_word_];
      first_ = (chunk * words_ + next_word_) * 32;
      if (++next_word_ < words_) continue;
      next_word_ = 0;
      chunks_ &= chunks_ - 1;
    }
    const uint32_t c = first_ + lowest_bit(bits_);
    bits_ &= bits_ - 1;
    return c < k_ ? c : kNone;
  }

 private:
  static_assert(kMaxClusters <= 64 * 64, "a chunk has at least 64 centroids, and one bit of `chunks_`");

  const uint32_t* masks_;
  uint32_t words_;
  size_t chunk_stride_;
  uint32_t k_;
  uint64_t chunks_ = 0;     // those that count, and whose masks are still to be read
  uint32_t next_word_ = 0;  // of the lowest of them
  uint32_t bits_ = 0;       // what is left of the latest word
  uint32_t first_ = 0;      // the centroid of that word's bit 0
};

// The squared distances from a point to some centroids, in the order of operations of formulas.h. All of a
// step's values of the point are loaded together, because each comes from another part of the GPU's memory.
template <uint32_t kCount>
__device__ void measure(const float* point, const WideCentroids& centroids, const uint32_t (&listed)[kCount],
                        float (&distances)[kCount]) {
#pragma unroll 1
  for (uint32_t first = 0; first < centroids.d; first += kStepColumns) {
    float x[kStepColumns];
#pragma unroll
    for (uint32_t j = 0; j < kStepColumns; ++j)
      x[j] = first + j < centroids.d ? point[(first + j) * kBlockPoints] : 0;
#pragma unroll
    for (uint32_t i = 0; i < kCount; ++i) {
      float centroid[kStepColumns] = {};  // a row is padded with zeros, which add nothing
      if (listed[i] != CandidateCursor::kNone)
        load_float4s(centroids.rows + size_t{listed[i]} * centroids.padded_d() + first, centroid);
#pragma unroll
      for (uint32_t j = 0; j < kStepColumns; ++j)
        distances[i] = fmaf(x[j] - centroid[j], x[j] - centroid[j], distances[i]);
    }
  }
}

// A lone candidate needs no distance. Several are measured four at a time, which share the loads of the
// point.
__device__ uint32_t nearest_candidate(const float* point, const WideCentroids& centroids,
                                      CandidateCursor cursor) {
  constexpr uint32_t kAtOnce = 4;
  uint32_t listed[kAtOnce];
  const auto list_more = [&] {
#pragma unroll
    for (uint32_t& c : listed) c = cursor.next();
  };
  list_more();
  uint32_t nearest = listed[0];
  if (listed[1] == CandidateCursor::kNone) return nearest;
  for (float least = INFINITY; listed[0] != CandidateCursor::kNone; list_more()) {
    float distances[kAtOnce] = {};
    measure(point, centroids, listed, distances);
#pragma unroll
    for (uint32_t i = 0; i < kAtOnce; ++i) {
      if (listed[i] == CandidateCursor::kNone || !(distances[i] < least)) continue;
      least = distances[i];
      nearest = listed[i];
    }
  }
  return nearest;
}

// Returns a bit for each of the lane's points, unless its cached label is its only candidate.
__device__ uint32_t unconfirmed_points(const DensePass& pass, const WideCentroids& centroids,
                                       const Candidates& candidates, uint32_t first) {
  const uint32_t words = centroids.mask_words();
  uint32_t labels[kTestedPoints];
  uint32_t own_chunks[kTestedPoints];
  bool alone[kTestedPoints];  // in the mask of the label's own chunk
#pragma unroll
  for (uint32_t p = 0; p < kTestedPoints; ++p) labels[p] = pass.labels[first + lane_point(p)];
#pragma unroll
  for (uint32_t p = 0; p < kTestedPoints; ++p) {
    own_chunks[p] = min(labels[p], centroids.k - 1) / centroids.centroids_per_chunk;
    const uint32_t* mask =
        candidates.masks + (own_chunks[p] * candidates.points + first + lane_point(p)) * words;
    alone[p] = labels[p] != kUnlabelled;
#pragma unroll
    for (uint32_t w = 0; w < 4; ++w) {
      const uint32_t word = min(w, words - 1);
      alone[p] &= mask[word] == (own_chunks[p] * words + word == labels[p] / 32 ? 1U << labels[p] % 32 : 0);
    }
  }
  ScoreBounds
      bounds[kTestedPoints];  // the least lower bound of the other chunks, and the upper bound of its own
#pragma unroll 4
  for (uint32_t chunk = 0; chunk < centroids.chunks() && centroids.chunks() > 1; ++chunk) {
#pragma unroll
    for (uint32_t p = 0; p < kTestedPoints; ++p) {
      const ScoreBounds of_chunk = candidates.bounds[chunk * candidates.points + first + lane_point(p)];
      if (chunk == own_chunks[p]) {
        bounds[p].upper = of_chunk.upper;
      } else {
        bounds[p].lower = fminf(bounds[p].lower, of_chunk.lower);
      }
    }
  }
  uint32_t bits = 0;
#pragma unroll
  for (uint32_t p = 0; p < kTestedPoints; ++p) {
    const bool confirmed = alone[p] && (centroids.chunks() == 1 || bounds[p].lower > bounds[p].upper);
    const bool is_padding = first + lane_point(p) >= pass.points.n;
    bits |= !is_padding && !confirmed ? 1U << p : 0;
  }
  return bits;
}

// In each round of a grid-stride loop, a warp tests 64 points.
__global__ void __launch_bounds__(PendingPoints::kMaxWarps* kLanes, 3)
    choice_kernel(const DensePass pass, WideCentroids centroids, Candidates candidates,
                  LabelChanges changes) {
  PendingPoints pending;
  const auto resolve = [&](uint32_t position, bool real) {
    LabelChange change{.position = position};
    if (real) {
      change.from = pass.labels[position];
      change.to =
          nearest_candidate(pass.points.point(position), centroids, {candidates, centroids, position});
      pass.labels[position] = change.to;
    }
    append_aggregated(changes.list, changes.count, change, change.from != change.to);
  };
  const size_t stride = grid_threads() * kTestedPoints;
  for (size_t next = warp_index() * kLanes * kTestedPoints; next < pass.points.n; next += stride) {
    const auto first = static_cast<uint32_t>(next);
    pending.add(unconfirmed_points(pass, centroids, candidates, first), first + lane(), kLanes,
                next + stride >= pass.points.n, resolve);
  }
}

}  // namespace

void choose_candidates(const Stream& stream, const DensePass& pass, const WideCentroids& centroids,
                       const Candidates& candidates, const LabelChanges& changes) {
  const size_t threads = std::min((pass.points.n + kTestedPoints - 1) / kTestedPoints,
                                  resident_threads<choice_kernel>(stream, 0));
  launch<choice_kernel>(stream, "choosing among candidates", threads, pass, centroids, candidates, changes);
}

}  // namespace kstep::cuda
