// The second half of an E-step in any dimension. A warp takes one component and one row's points, gathers
// those that are marked for it, and adds up their moments.
#include "engine/backends/cuda/kernels/whitening.cuh"

namespace kstep::cuda {
namespace {

constexpr uint32_t kMostWarps = 2;
constexpr uint32_t kQueue = kLanes * kLanes + 3 * kLanes;  // a word for each lane, after less than a batch
constexpr uint32_t kNoPoint = ~uint32_t{0};
constexpr uint32_t kBatchesInFloat = 64;  // added by a lane before its sums go to the doubles

// What one warp is to do, and the marked points that it has not yet taken, in ascending order.
class Errand {
 public:
  __device__ Errand(const PointsView& points, const ModelView& model, const Sharing& sharing,
                    const Rows& rows, uint32_t* queue)
      : c(warp_index() % model.k), model_(model), leads_(sharing.leads), queue_(queue) {
    const WarpRow row(rows, points, warp_index() / model.k);
    record = row.values + size_t{c} * model.moments_size();
    marks_ = sharing.marks + c * sharing.words_each;
    constexpr uint32_t kWords = kScoredPoints / kLanes;
    next_word_ = row.begin * kBlockPoints / kLanes;
    end_word_ =
        min(row.end * kBlockPoints, (points.n + kScoredPoints - 1) / kScoredPoints * kScoredPoints) / kLanes;
    if (c != 0 || idle()) return;
    double2 sums{};
    for (uint32_t i = next_word_ / kWords + lane(); i < end_word_ / kWords; i += kLanes)
      sums = {sums.x + sharing.objectives[i].x, sums.y + sharing.objectives[i].y};
    sums = {warp_sum(sums.x), warp_sum(sums.y)};
    if (lane() < 2) row.values[rows.size - 2 + lane()] += lane() == 0 ? sums.x : sums.y;
  }

  __device__ bool idle() const { return next_word_ >= end_word_ && taken_ == queued_; }

  // Deals out the next points, and kNoPoint once they run out. False if there was none.
  template <uint32_t kPoints>
  __device__ bool take(uint32_t (&positions)[kPoints]) {
    static_assert((kPoints + kLanes) * kLanes <= kQueue);
    __syncwarp();
    while (queued_ - taken_ < kPoints * kLanes && next_word_ < end_word_) refill<kPoints>();
    const uint32_t count = min(queued_ - taken_, kPoints * kLanes);
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const uint32_t place = p * kLanes + lane();
      positions[p] = place < count ? queue_[taken_ + place] : kNoPoint;
    }
    taken_ += count;
    return count > 0;
  }

  __device__ Lead lead_of(uint32_t position) const {
    return position != kNoPoint ? leads_[position] : Lead{INFINITY, 1, model_.k};
  }

  __device__ float share(const Lead& lead, float score) const {
    return model_.hard ? (lead.cluster == c ? 1.0F : 0.0F)
                       : __fdividef(share_of(score, lead.top, model_), lead.total);
  }

  const uint32_t c;
  double* record;

 private:
  // Moves what is left to the front, and has each lane add the points of one word.
  template <uint32_t kPoints>
  __device__ void refill() {
    uint32_t word = next_word_ + lane() < end_word_ ? marks_[next_word_ + lane()] : 0;
    queued_ -= taken_;
#pragma unroll
    for (uint32_t p = 0; p < kPoints; ++p) {
      const uint32_t place = p * kLanes + lane();
      const uint32_t left = place < queued_ ? queue_[taken_ + place] : 0;
      __syncwarp();
      if (place < queued_) queue_[place] = left;
    }
    taken_ = 0;
    uint32_t end = __popc(word);
#pragma unroll
    for (uint32_t step = 1; step < kLanes; step *= 2) {
      const uint32_t earlier = __shfl_up_sync(kAllLanes, end, step);
      end += lane() >= step ? earlier : 0;
    }
    // Each lane begins at another bit, or with full words all would write to one bank.
    uint32_t* own = queue_ + queued_ + end - __popc(word);
#pragma unroll 1
    for (uint32_t turn = 0; turn < kLanes; ++turn) {
      const uint32_t bit = (turn + lane()) % kLanes;
      if ((word >> bit & 1) != 0)
        own[__popc(word & ((1U << bit) - 1))] = (next_word_ + lane()) * kLanes + bit;
    }
    queued_ += __shfl_sync(kAllLanes, end, kLanes - 1);
    next_word_ += kLanes;
    __syncwarp();
  }

  ModelView model_;
  const Lead* leads_;
  const uint32_t* marks_;
  uint32_t* queue_;
  uint32_t next_word_, end_word_;
  uint32_t queued_ = 0, taken_ = 0;
};

// Where the coordinates are read for a position: of any point, for kNoPoint.
__device__ const float* coordinates(const PointsView& points, uint32_t position) {
  return points.point(position != kNoPoint ? position : 0);
}

// With a single panel, each lane keeps all the moments of its own points in registers.
template <uint32_t kHeight, bool kFull, uint32_t kPoints>
__global__ void __launch_bounds__(kMostWarps* kLanes)
    narrow_kernel(PointsView points, PanelsView panels, Sharing sharing, Rows rows) {
  constexpr uint32_t kSecondAt = 2 + kHeight;
  constexpr uint32_t kEntries = kSecondAt + (kFull ? kHeight * (kHeight + 1) / 2 : kHeight);
  __shared__ __align__(16) float records[kMostWarps][kNarrowRecord<kHeight, kFull>];
  __shared__ uint32_t queues[kMostWarps][kQueue];
  Errand errand(points, panels.model, sharing, rows, queues[warp_in_block()]);
  if (errand.idle()) return;
  const PanelsView shape = known_shape<kHeight, kFull, true>(panels);
  float* record = records[warp_in_block()];
  stage(shape.record(errand.c), shape.record_size(), record);

  while (!errand.idle()) {
    float sums[kEntries] = {};
    uint32_t positions[kPoints];
    for (uint32_t batch = 0; batch < kBatchesInFloat && errand.take(positions); ++batch) {
      float x[kPoints][kHeight], y[kPoints][kHeight];
      Lead leads[kPoints];
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        leads[p] = errand.lead_of(positions[p]);
#pragma unroll
        for (uint32_t j = 0; j < kHeight; ++j)
          x[p][j] = j < points.d ? coordinates(points, positions[p])[j * kBlockPoints] : 0;
      }
      whiten_panel(
          shape, record, 0, [&](uint32_t p, uint32_t j) { return x[p][j]; }, y);
#pragma unroll
      for (uint32_t p = 0; p < kPoints; ++p) {
        const float share = errand.share(leads[p], fmaf(-0.5F, add_squares(y[p], 0), record[0]));
        sums[0] += leads[p].cluster == errand.c ? 1 : 0;
        sums[1] += share;
#pragma unroll
        for (uint32_t i = 0; i < kHeight; ++i) {
          const float weighted = share * y[p][i];
          sums[2 + i] += weighted;
#pragma unroll
          for (uint32_t j = kFull ? 0 : i; j <= i; ++j) {
            float& sum = sums[kSecondAt + (kFull ? triangle(i) + j : i)];
            sum = fmaf(weighted, y[p][j], sum);
          }
        }
      }
    }
#pragma unroll
    for (uint32_t first = 0; first < kEntries; first += kLanes) {
      float some[kLanes];
#pragma unroll
      for (uint32_t i = 0; i < kLanes; ++i) some[i] = first + i < kEntries ? sums[first + i] : 0;
      const float total = scatter_sums(some);
      const uint32_t entry = first + lane();
      const uint32_t place = entry < kSecondAt ? entry : entry - (kHeight - points.d);  // less the padding
      if (place < (entry < kSecondAt ? 2 + points.d : panels.model.moments_size()))
        errand.record[place] += total;
    }
  }
}

// Adds the moments of 32 points. `y` has a row of kOffsetsStride for each column, and one more for the
// shares. A lane takes a column.
template <typename Sum, bool kFull>
__device__ void add_batch(const float* y, uint32_t d, uint32_t padded, double* record) {
  for (uint32_t first = 0; first < d; first += kLanes) {
    const uint32_t j = min(first + lane(), d - 1);
    float shares[kLanes], own[kLanes];
    load_quads(y + padded * kOffsetsStride, shares);
    load_quads(y + j * kOffsetsStride, own);
    Sum weighted[kLanes], sum = 0;
#pragma unroll
    for (uint32_t p = 0; p < kLanes; ++p) sum += weighted[p] = Sum{shares[p]} * own[p];
    const auto dot = [&](const float(&other)[kLanes]) {
      Sum total = 0;
#pragma unroll
      for (uint32_t p = 0; p < kLanes; ++p) total = fma(weighted[p], Sum{other[p]}, total);
      return total;
    };
    const bool real = first + lane() < d;
    if (real) record[2 + j] += sum;
    if (!kFull && real) record[2 + d + j] += dot(own);
    // The old totals of several rows are asked for together, so that their delays overlap.
    constexpr uint32_t kRows = 8;
    for (uint32_t from = first; kFull && from < d; from += kRows) {
      const auto kept = [&](uint32_t i) { return real && i < d && j <= i; };
      double totals[kRows];
#pragma unroll
      for (uint32_t i = 0; i < kRows; ++i)
        totals[i] = kept(from + i) ? record[2 + d + triangle(from + i) + j] : 0;
#pragma unroll
      for (uint32_t i = 0; i < kRows; ++i) {
        load_quads(y + (from + i) * kOffsetsStride, own);
        totals[i] += dot(own);
      }
#pragma unroll
      for (uint32_t i = 0; i < kRows; ++i) {
        if (kept(from + i)) record[2 + d + triangle(from + i) + j] = totals[i];
      }
    }
  }
}

template <typename Sum, bool kFull>
__global__ void __launch_bounds__(kMostWarps* kLanes, 6)
    wide_kernel(PointsView points, PanelsView panels, Sharing sharing, float* spilled, Rows rows) {
  extern __shared__ __align__(16) float held[];
  __shared__ uint32_t queues[kMostWarps][kQueue];
  static_assert(sizeof queues + kMostWarps * kMostHeldOffsets * sizeof(float) <= kMostSharedBytes);
  Errand errand(points, panels.model, sharing, rows, queues[warp_in_block()]);
  const PanelsView shape = known_shape<kTallestPanel, kFull, false>(panels);
  const float* record = shape.record(errand.c);
  const size_t size = offsets_size(shape);
  float* offsets = spilled != nullptr ? spilled + warp_index() * size : held + warp_in_block() * size;

  for (uint32_t position[1]; errand.take(position);) {
    const Lead lead = errand.lead_of(position[0]);
    const float* point = coordinates(points, position[0]);
    const auto x = [&](uint32_t, uint32_t j) { return point[min(j, points.d - 1) * kBlockPoints]; };
    float squares = 0;
    for (uint32_t row = 0; row < points.d; row += kTallestPanel) {
      float y[1][kTallestPanel];
      whiten_panel(shape, record, row, x, y);
      squares = add_squares(y[0], squares);
#pragma unroll
      for (uint32_t i = 0; i < kTallestPanel; ++i) offsets[(row + i) * kOffsetsStride + lane()] = y[0][i];
    }
    const float share = errand.share(lead, fmaf(-0.5F, squares, record[0]));
    offsets[shape.padded() * kOffsetsStride + lane()] = share;
    const Sum size_won = __popc(__ballot_sync(kAllLanes, lead.cluster == errand.c));
    const Sum mass = warp_sum(Sum{share});
    if (lane() < 2) errand.record[lane()] += lane() == 0 ? size_won : mass;
    __syncwarp();
    add_batch<Sum, kFull>(offsets, points.d, shape.padded(), errand.record);
  }
}

template <bool kFull>
void launch_moments(const Stream& stream, PointsView points, PanelsView panels, bool in_double,
                    const Sharing& sharing, float* spilled, const Rows& rows) {
  const char* const doing = "taking an E-step";
  const size_t threads = rows.count * panels.model.k * kLanes;
  const size_t shared = spilled != nullptr ? 0 : kMostWarps * offsets_size(panels) * sizeof(float);
  if (in_double) {
    launch_sharing<wide_kernel<double, kFull>>(stream, doing, threads, shared, points, panels, sharing,
                                               spilled, rows);
  } else if (points.d > panels.height) {
    launch_sharing<wide_kernel<float, kFull>>(stream, doing, threads, shared, points, panels, sharing,
                                              spilled, rows);
  } else if (panels.height == 4) {
    launch<narrow_kernel<4, kFull, 3>>(stream, doing, threads, points, panels, sharing, rows);
  } else if (panels.height == 8) {
    launch<narrow_kernel<8, kFull, 3>>(stream, doing, threads, points, panels, sharing, rows);
  } else {
    launch<narrow_kernel<16, kFull, kFull ? 1 : 2>>(stream, doing, threads, points, panels, sharing, rows);
  }
}

}  // namespace

void moments_dense(const Stream& stream, PointsView points, PanelsView panels, bool in_double,
                   const Sharing& sharing, float* spilled, const Rows& rows) {
  (panels.full() ? launch_moments<true> : launch_moments<false>)(stream, points, panels, in_double, sharing,
                                                                 spilled, rows);
}

}  // namespace kstep::cuda
