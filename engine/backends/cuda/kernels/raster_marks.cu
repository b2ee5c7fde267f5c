// Writes a picture: gives each sprite or bin its marks (see marks.h).
#include "engine/backends/cuda/kernels/common/best_cluster.cuh"
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {
namespace {

// The whole warp calls these two. A lane that has no point passes null.
__device__ Mark mark_under(const ShadeParams& params, const float* point, size_t stride) {
  if (params.model.k == 0) return 0;
  const TopTwo top_two = find_best_cluster(point, stride, params.model);
  return point != nullptr ? params.mark(point, stride, top_two) : 0;
}

__device__ Bin mark_point(const float* point, size_t stride, uint32_t id, const MarkParams& marking) {
  if (marking.classes == nullptr)
    return {mark_under(marking.now, point, stride), mark_under(marking.before, point, stride)};
  const Mark mark = point != nullptr ? solid_mark(marking.classes[id]) : 0;
  return {mark, mark};
}

__device__ Bin with_density(const Bin& bin, uint32_t count) {
  return {bin.now | density_level_of(count) << kLevelShift, bin.before};
}

// A thread for each sprite.
__global__ void sprites_kernel(size_t first, PointsView points, BinTransform transform,
                               const uint32_t* positions, uint32_t count, MarkParams marking,
                               Sprite* sprites) {
  const size_t i = first + thread_index();
  const uint32_t position = i < count ? positions[i] : 0;
  const Bin marks =
      mark_point(i < count ? points.point(position) : nullptr, kBlockPoints, points.id(position), marking);
  if (i >= count) return;
  const GridPoint at = transform.project(points, position);
  sprites[i] = {.x = at.x, .y = at.y, .now = marks.now, .before = marks.before};
}

// The representatives are scattered over the dataset, and a thread reads its own once for each cluster. So if
// they fit, a thread block first copies them into shared memory, where each thread has a column:
//
//   | coordinate 0 of threads 0 .. 63 | coordinate 1 of threads 0 .. 63 | ...
constexpr uint32_t kBinThreads = 64;
__host__ __device__ size_t staged_bytes(const MarkParams& marking, uint32_t d) {
  constexpr uint32_t kMaxColumnsInShared = kMaxSharedBytes / (kBinThreads * sizeof(float));
  const bool is_read_often = marking.classes == nullptr && marking.now.model.by_columns == nullptr;
  return is_read_often && d <= kMaxColumnsInShared ? d * kBinThreads * sizeof(float) : 0;
}

// A thread for each occupied bin.
__global__ void __launch_bounds__(kBinThreads)
    representatives_kernel(size_t first, PointsView points, OccupiedBins occupied, MarkParams marking,
                           Bin* bins) {
  extern __shared__ float staged[];
  const size_t i = first + thread_index();
  const bool real = i < occupied.size;
  const uint32_t bin = occupied.list[real ? i : 0];
  const uint32_t position = unshuffle(occupied.representatives[bin]);
  Bin marks;
  if (staged_bytes(marking, points.d) == 0) {
    marks = mark_point(real ? points.point(position) : nullptr, kBlockPoints, points.id(position), marking);
  } else {
    for (uint32_t j = 0; j < points.d; ++j)
      staged[j * kBinThreads + threadIdx.x] = points.point(position)[j * kBlockPoints];
    __syncwarp();  // nearest_by_warp reads the columns of other lanes
    marks = mark_point(staged + threadIdx.x, kBinThreads, 0, marking);
  }
  if (real) bins[bin] = with_density(marks, occupied.counts[bin]);
}

// A thread for each bin.
__global__ void __launch_bounds__(kBinThreads)
    middles_kernel(size_t first, BinTransform transform, const uint32_t* counts, ShadeParams now,
                   ShadeParams before, Bin* bins) {
  const size_t i = first + thread_index();
  if (i >= size_t{transform.width} * transform.height) return;
  Bin bin{};
  if (counts[i] > 0) {
    float point[2];
    transform.unproject_middle(static_cast<uint32_t>(i), point, 1);
    // d is 2 already. Saying so lets the compiler unroll the loops over the columns.
    before.model.d = 2;
    now.model.d = 2;
    bin = {now.mark(point, 1), before.mark(point, 1)};
  }
  bins[i] = with_density(bin, counts[i]);
}

// A shade may take a second round of scores, but not under centroids.
size_t multiply_adds_to_mark(const MarkParams& marking) {
  const auto under = [](const ModelView& model) { return (model.hard ? 1 : 2) * multiply_adds_of(model); };
  return under(marking.now.model) + under(marking.before.model);
}

}  // namespace

void mark_sprites(const Stream& stream, PointsView points, const BinTransform& transform,
                  const uint32_t* positions, uint32_t count, const MarkParams& marking, Sprite* sprites) {
  launch_in_parts<sprites_kernel>(stream, "colouring points", {count, multiply_adds_to_mark(marking)}, points,
                                  transform, positions, count, marking, sprites);
}

void mark_middles(const Stream& stream, const BinTransform& transform, const uint32_t* counts,
                  const MarkParams& marking, Bin* bins) {
  launch_in_parts<middles_kernel>(
      stream, "colouring bins", {size_t{transform.width} * transform.height, multiply_adds_to_mark(marking)},
      transform, counts, marking.now, marking.before, bins);
}

void mark_representatives(const Stream& stream, PointsView points, const OccupiedBins& occupied,
                          const MarkParams& marking, Bin* bins) {
  launch_in_parts<representatives_kernel>(
      stream, "colouring bins",
      {occupied.size, multiply_adds_to_mark(marking), staged_bytes(marking, points.d)}, points, occupied,
      marking, bins);
}

}  // namespace kstep::cuda
