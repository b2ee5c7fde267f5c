// The k-means assignment over every point. A warp takes 128 points at a time, and only those whose label
// changed touch the sums.
#include "engine/cuda/warp.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kPoints = 4;  // neighbours that a lane loads as one float4
constexpr uint32_t kTaskPoints = kPoints * kLanes;
constexpr uint32_t kMostWarps = 4;      // in a block
constexpr uint32_t kSlabColumns = 32;   // of a panel, held in shared memory at once
constexpr uint32_t kAhead = 4;          // columns of points that are on their way to registers
constexpr uint32_t kMostDoubters = 12;  // lanes; with more, it is quicker to measure all of a task's points
constexpr uint32_t kMostCells = 3328;   // that a block keeps in shared memory
constexpr uint32_t kMostTasks = 128;    // for a warp, so that a block adds at most 2^16 values to a cell
constexpr float kCellQuanta = 0x1p46F;  // and so many of these fit its 64 bits

using LaneLabels = uint32_t[kPoints];

template <bool kScreened, uint32_t kCentres>
__device__ void add_column(const float (&x)[kPoints], const float (&centre)[kCentres],
                           float (&scores)[kCentres][kPoints], float (&squares)[kPoints]) {
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) squares[p] = fmaf(x[p], x[p], squares[p]);
#pragma unroll
  for (uint32_t c = 0; c < kCentres; ++c) {
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      scores[c][p] = kScreened ? fmaf(-x[p], centre[c], scores[c][p])
                               : fmaf(x[p] - centre[c], x[p] - centre[c], scores[c][p]);
    }
  }
}

// Scores the lane's points against every centre, and returns a bit for each whose label is in doubt.
template <uint32_t kWidth, bool kScreened>
__device__ uint32_t find_nearest(const float* first, const ScreenView& centres, float* slab,
                                 LaneLabels& labels) {
  float best[kPoints], second[kPoints], squares[kPoints];
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) best[p] = second[p] = INFINITY, labels[p] = 0;

  float x[kAhead][kPoints];
#pragma unroll
  for (uint32_t i = 0; i < kAhead; ++i) load_quads(first + min(i, centres.d - 1) * kBlockPoints, x[i]);

  constexpr uint32_t kAtOnce = kScreened ? kWidth : 8;  // direct differences need more registers
  for (uint32_t base = 0; base < centres.k; base += kAtOnce) {
    const float* panel = centres.panel(base - base % kWidth);
    float constants[kAtOnce], scores[kAtOnce][kPoints];
    load_quads(panel, constants);
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      squares[p] = 0;
#pragma unroll
      for (uint32_t c = 0; c < kAtOnce; ++c) scores[c][p] = kScreened ? constants[c] : 0;
    }
    for (uint32_t from = 0; from < centres.d; from += kSlabColumns) {
      const uint32_t columns = min(kSlabColumns, centres.d - from);
      stage(panel + (1 + from) * kWidth, columns * kWidth, slab);
      for (uint32_t group = 0; group < columns; group += kAhead) {
#pragma unroll
        for (uint32_t i = 0; i < kAhead; ++i) {
          if (group + i >= columns) break;
          float centre[kAtOnce];
          load_quads(slab + (group + i) * kWidth + base % kWidth, centre);
          add_column<kScreened>(x[i], centre, scores, squares);
          // After its last column, a slot goes back to its first, for the next centres.
          const uint32_t next = from + group + i + kAhead;
          if (centres.d > kAhead) load_quads(first + (next < centres.d ? next : i) * kBlockPoints, x[i]);
        }
      }
    }
#pragma unroll
    for (uint32_t c = 0; c < kAtOnce; ++c) {
      if (!kScreened && base + c >= centres.k) break;
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        if (scores[c][p] < best[p]) labels[p] = base + c;
        second[p] = fminf(second[p], fmaxf(best[p], scores[c][p]));
        best[p] = fminf(best[p], scores[c][p]);
      }
    }
  }

  uint32_t doubts = 0;
#pragma unroll
  for (uint32_t p = 0; kScreened && p < kPoints; ++p)
    doubts |= centres.is_clear(labels[p], best[p], second[p], squares[p]) ? 0 : 1U << p;
  return doubts;
}

// One point's nearest centre by direct differences, found by the whole warp.
__device__ uint32_t settle(const float* point, const ScreenView& centres) {
  unsigned long long best = ~0ULL;
  for (uint32_t c = lane(); c < centres.k; c += kLanes) {
    const float* centre = centres.entry(c) + centres.width;
    float sum = 0;
#pragma unroll 16
    for (uint32_t j = 0; j < centres.d; ++j) {
      const float offset = point[j * kBlockPoints] - centre[j * centres.width];
      sum = fmaf(offset, offset, sum);
    }
    best = min(best, ranked(sum, c));
  }
  return static_cast<uint32_t>(warp_min(best));
}

// `task` is the first coordinate of the warp's first point.
template <uint32_t kWidth, bool kScreened>
__device__ void label_task(const float* task, const ScreenView& centres, float* slab, LaneLabels& labels) {
  if (kScreened) {
    uint32_t doubts = find_nearest<kWidth, true>(task + lane() * kPoints, centres, slab, labels);
    if (__popc(__ballot_sync(kAllLanes, doubts != 0)) <= kMostDoubters) {
      for (uint32_t waiting; (waiting = __ballot_sync(kAllLanes, doubts != 0)) != 0;) {
        const uint32_t owner = __ffs(waiting) - 1;
        const uint32_t place = __ffs(__shfl_sync(kAllLanes, doubts, owner)) - 1;
        const uint32_t label = settle(task + owner * kPoints + place, centres);
        if (lane() != owner) continue;
        doubts &= doubts - 1;
#pragma unroll
        for (uint32_t p = 0; p < kPoints; ++p) labels[p] = p == place ? label : labels[p];
      }
      return;
    }
  }
  find_nearest<kWidth, false>(task + lane() * kPoints, centres, slab, labels);
}

// The sums of a block: for each cluster its d columns and then its count. They stay in shared memory if they
// fit, as halves, because only 32-bit atomics are native there.
class BlockSums {
 public:
  static __host__ __device__ uint32_t cells_for(uint32_t k, uint32_t d) {
    return k * (d + 1) <= kMostCells ? k * (d + 1) : 0;
  }

  __device__ BlockSums(const Tally& tally, uint32_t* halves)
      : tally_(tally), halves_(halves), cells_(cells_for(tally.k, tally.d)) {
    for (uint32_t i = threadIdx.x; i < 2 * cells_; i += blockDim.x) halves_[i] = 0;
    __syncthreads();
  }

  __device__ void move(uint32_t from, uint32_t to, uint32_t j, float quanta) const {
    if (cells_ != 0 && fabsf(quanta) < kCellQuanta) {
      const long long value = llrintf(quanta);
      add_here(to * (tally_.d + 1) + j, value);
      if (from != kUnlabelled) add_here(from * (tally_.d + 1) + j, -value);
    } else {
      add_there(to, j, to_fixed(quanta));
      if (from != kUnlabelled) add_there(from, j, -to_fixed(quanta));
    }
  }

  __device__ void finish() const {
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < cells_; i += blockDim.x) {
      const auto value = static_cast<long long>(uint64_t{halves_[cells_ + i]} << 32 | halves_[i]);
      add_there(i / (tally_.d + 1), i % (tally_.d + 1), value);
    }
  }

 private:
  __device__ void add_here(uint32_t cell, long long value) const {
    const auto low = static_cast<uint32_t>(value);
    const uint32_t carry = atomicAdd(halves_ + cell, low) + low < low ? 1 : 0;
    atomicAdd(halves_ + cells_ + cell, static_cast<uint32_t>(value >> 32) + carry);
  }

  __device__ void add_there(uint32_t c, uint32_t j, Fixed value) const {
    j == tally_.d ? tally_.add_count(c, static_cast<long long>(value)) : tally_.add_sum(c, j, value);
  }

  Tally tally_;
  uint32_t* halves_;
  uint32_t cells_;
};

struct Move {
  uint16_t place;  // within the task
  uint16_t from;
  uint16_t to;
};

// Brings the cache up to date, and lists the points that moved. Returns how many.
__device__ uint32_t list_moves(const LaneLabels& labels, ushort4 cached, uint32_t count, uint16_t* cache,
                               Move* moves) {
  const uint16_t before[kPoints] = {cached.x, cached.y, cached.z, cached.w};
  uint32_t listed = 0;
  __syncwarp();
#pragma unroll
  for (uint32_t p = 0; p < kPoints; ++p) {
    const auto place = static_cast<uint16_t>(lane() * kPoints + p);
    const bool moved = place < count && before[p] != labels[p];
    const uint32_t movers = __ballot_sync(kAllLanes, moved);
    if (moved) {
      cache[place] = static_cast<uint16_t>(labels[p]);
      moves[listed + rank_among(movers)] = {place, before[p], static_cast<uint16_t>(labels[p])};
    }
    listed += __popc(movers);
  }
  __syncwarp();
  return listed;
}

template <uint32_t kWidth, bool kScreened>
__global__ void __launch_bounds__(kMostWarps* kLanes, kWidth == 32   ? 2
                                                      : kWidth == 16 ? 3
                                                                     : 4)
    dense_kernel(PointsView points, const float* quanta_per_unit, ScreenView centres, uint16_t* cache,
                 Tally all) {
  extern __shared__ uint32_t halves[];
  __shared__ __align__(16) float slabs[kMostWarps][kSlabColumns * kWidth];
  __shared__ Move all_moves[kMostWarps][kTaskPoints];
  Move* moves = all_moves[warp_in_block()];
  centres.width = kWidth;
  const Tally tally = all.copy_for(blockIdx.x);
  const BlockSums sums(tally, halves);

  const size_t stride = size_t{gridDim.x} * blockDim.x * kPoints;
  uint32_t changed = 0;
  for (size_t first = warp_index() * kTaskPoints; first < points.n; first += stride) {
    if (first + stride < points.n) prefetch_columns(points.point(first + stride), kTaskPoints, points.d);
    const float* task = points.point(first);
    const ushort4 cached = reinterpret_cast<const ushort4*>(cache + first)[lane()];
    LaneLabels labels;
    label_task<kWidth, kScreened>(task, centres, slabs[warp_in_block()], labels);
    const uint32_t count = piece_length(points.n, first / kTaskPoints, kTaskPoints);
    const uint32_t moved = list_moves(labels, cached, count, cache + first, moves);
    changed += moved;
    // A lane to each value of each point that moved, so that all are busy however few points there are.
    for (uint32_t item = lane(); item < moved * (points.d + 1); item += kLanes) {
      const Move move = moves[item / (points.d + 1)];
      const uint32_t j = item % (points.d + 1);
      sums.move(move.from, move.to, j,
                j < points.d ? task[j * kBlockPoints + move.place] * quanta_per_unit[j] : 1);
    }
  }
  if (lane() == 0) tally.add_changed(changed);
  sums.finish();
}

template <uint32_t kWidth, bool kScreened>
void launch_dense(const Stream& stream, PointsView points, const float* quanta_per_unit, ScreenView centres,
                  uint16_t* labels, Tally tally) {
  constexpr auto kernel = dense_kernel<kWidth, kScreened>;
  const size_t shared = BlockSums::cells_for(centres.k, centres.d) * 2 * sizeof(uint32_t);
  const size_t all = (points.n + kTaskPoints - 1) / kTaskPoints * kLanes;
  const size_t wave = resident_threads<kernel>(stream, shared);
  const size_t waves = (all + wave * kMostTasks - 1) / (wave * kMostTasks);
  launch_sharing<kernel>(stream, "assigning points", std::min(all, waves * wave), shared, points,
                         quanta_per_unit, centres, labels, tally);
}

}  // namespace

uint32_t screen_width(uint32_t k, uint32_t d) {
  if (getenv("KW") && d >= kLeastScreenedColumns) return atoi(getenv("KW"));
  if (d < kLeastScreenedColumns || k <= 8) return 8;
  return (k - 1) % 32 < 16 && k < 128 ? 16 : 32;
}

void kmeans_dense(const Stream& stream, PointsView points, const float* quanta_per_unit, ScreenView centres,
                  uint16_t* labels, Tally tally) {
  const auto launcher = centres.width == 32   ? launch_dense<32, true>
                        : centres.width == 16 ? launch_dense<16, true>
                                              : launch_dense<8, false>;
  launcher(stream, points, quanta_per_unit, centres, labels, tally);
}

}  // namespace kstep::cuda
