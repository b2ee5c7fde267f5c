// The k-means assignment for a few columns, whose values stay in registers.
//
// Most points keep their label from one iteration to the next, and confirming a label takes about half the
// instructions of finding it. It is confirmed if every other centroid's screening score (see screen.h) is
// clearly higher than that of its own. The other points are labelled by direct differences, so the labels are
// exactly those of dense.cu.
#include "engine/backends/cuda/kernels/kmeans/nearest_centroid.cuh"
#include "engine/backends/cuda/kernels/kmeans/pending_points.cuh"

namespace kstep::cuda {
namespace {

// The γ of screen.h. A chain of d fused multiply-adds needs d + 4 units of rounding, and the rest cover the
// rounding of the threshold.
KSTEP_HD float narrow_rounding(uint32_t d) { return static_cast<float>(d + 8) * 0x1p-24F; }

// The table has a record of whole float4s for each centroid:
//
//   | screen_constant | the negated coordinates | padding |
KSTEP_HD constexpr uint32_t record_size(uint32_t d) { return (d + 4) / 4 * 4; }

template <uint32_t kColumns>
struct Centroid {
  __device__ Centroid(const float* table, uint32_t c) {
    load_float4s(table + c * record_size(kColumns), record);
  }

  __device__ float constant() const { return record[0]; }
  // The screening score of the lane's point p.
  __device__ float score(const LaneFloats (&x)[kColumns], uint32_t p) const {
    float sum = constant();
#pragma unroll
    for (uint32_t j = 0; j < kColumns; ++j) sum = fmaf(x[j][p], record[1 + j], sum);
    return sum;
  }

  float record[record_size(kColumns)];
};

// Takes the 8 neighbouring points from `first` on, and returns a bit for each whose cached label is in doubt.
template <uint32_t kColumns>
__device__ uint32_t unconfirmed_points(const DensePass& pass, const float* table, uint32_t first) {
  const uint32_t k = pass.sums.k;
  LaneFloats x[kColumns];
#pragma unroll
  for (uint32_t j = 0; j < kColumns; ++j)
    load_float4s(pass.points.values + offset_of(first, kColumns) + j * kBlockPoints, x[j]);
  const auto cached = *reinterpret_cast<const uint4*>(pass.labels + first);
  const uint32_t label_pairs[] = {cached.x, cached.y, cached.z, cached.w};
  constexpr uint32_t kAllPoints = (1U << kLanePoints) - 1;
  if ((cached.x & 0xFFFF) == kUnlabelled) return kAllPoints;  // then so are all points, after a new start

  LaneFloats thresholds;
  uint32_t ruled_out[kLanePoints] = {};  // how many centroids
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) {
    const uint32_t label = label_pairs[p / 2] >> p % 2 * 16 & 0xFFFF;
    const Centroid<kColumns> own(table, min(label, k - 1));  // padding has no label
    const float score = own.score(x, p);
    float squares = 0;
#pragma unroll
    for (uint32_t j = 0; j < kColumns; ++j) squares = fmaf(x[j][p], x[j][p], squares);
    thresholds[p] = score + ambiguous_gap(narrow_rounding(kColumns), own.constant(), score, squares);
  }
#pragma unroll 4
  for (uint32_t c = 0; c < k; ++c) {
    const Centroid<kColumns> centroid(table, c);
#pragma unroll
    for (uint32_t p = 0; p < kLanePoints; ++p) ruled_out[p] += sign_bit(thresholds[p] - centroid.score(x, p));
  }
  uint32_t bits = 0;
#pragma unroll
  for (uint32_t p = 0; p < kLanePoints; ++p) bits |= ruled_out[p] != k - 1 ? 1U << p : 0;
  return bits;
}

// In each round of a grid-stride loop, a warp takes one block of points.
template <uint32_t kColumns>
__global__ void __launch_bounds__(LabelUpdater::kMaxWarps* kLanes, 3)
    narrow_kernel(DensePass pass, const float* table) {
  // d is this already. Saying so lets the compiler unroll the loops over the columns.
  pass.points.d = kColumns;
  pass.sums.d = kColumns;
  LabelUpdater updater(pass);
  PendingPoints pending;
  const size_t stride = grid_threads() / kLanes;
  for (size_t block = warp_index(); block < pass.points.blocks(); block += stride) {
    const uint32_t in_block = lane() * kLanePoints;
    const auto first = static_cast<uint32_t>(block * kBlockPoints + in_block);
    const uint32_t real = min(max(pass.points.count_in(block), in_block) - in_block, kLanePoints);
    pending.add(unconfirmed_points<kColumns>(pass, table, first) & ((1U << real) - 1), first, 1,
                block + stride >= pass.points.blocks(),
                [&](uint32_t position, bool is_real) { relabel_directly(pass, position, is_real, updater); });
  }
  updater.finish();
}

}  // namespace

std::vector<float> narrow_table(const ModelView& centroids) {
  const uint32_t size = record_size(centroids.d);
  std::vector<float> table(size_t{centroids.k} * size);
  for (uint32_t c = 0; c < centroids.k; ++c) {
    table[c * size] = screen_constant(centroids, c, narrow_rounding(centroids.d));
    for (uint32_t j = 0; j < centroids.d; ++j) table[c * size + 1 + j] = -centroids.mean(c)[j];
  }
  return table;
}

void kmeans_narrow(const Stream& stream, const DensePass& pass, const float* table) {
  with_narrow_columns(pass.points.d, [&](auto columns) {
    launch_relabelling<narrow_kernel<columns()>>(stream, kLanePoints, pass, table);
  });
}

}  // namespace kstep::cuda
