// Writes a picture: gives each sprite or bin its marks (see marks.h).
#include "engine/backends/cuda/kernels/common/best_cluster.cuh"
#include "engine/backends/cuda/kernels/common/warp.cuh"

namespace kstep::cuda {
namespace {

__device__ Mark mark_under(const ShadeParams& params, const float* point, size_t stride) {
  return params.model.k == 0 ? 0 : params.mark(point, stride, find_best_cluster(point, stride, params.model));
}

__device__ Bin mark_point(const float* point, size_t stride, uint32_t id, const MarkParams& marking) {
  if (marking.classes != nullptr) return {solid_mark(marking.classes[id]), solid_mark(marking.classes[id])};
  return {mark_under(marking.now, point, stride), mark_under(marking.before, point, stride)};
}

// A thread for each sprite.
__global__ void sprites_kernel(size_t first, PointsView points, BinTransform transform,
                               const uint32_t* positions, uint32_t count, MarkParams marking,
                               Sprite* sprites) {
  const size_t i = first + thread_index();
  if (i >= count) return;
  const GridPoint at = transform.project(points, positions[i]);
  const Bin marks = mark_point(points.point(positions[i]), kBlockPoints, points.id(positions[i]), marking);
  sprites[i] = {.x = at.x, .y = at.y, .now = marks.now, .before = marks.before};
}

// The representatives are scattered over the dataset, and each is read once for each cluster. So if they fit,
// a thread block first copies them into shared memory, where each thread has a column:
//
//   | coordinate 0 of threads 0 .. 63 | coordinate 1 of threads 0 .. 63 | ...
constexpr uint32_t kBinThreads = 64;
__host__ __device__ size_t staged_bytes(uint32_t d) {
  constexpr uint32_t kMaxColumnsInShared = kMaxSharedBytes / (kBinThreads * sizeof(float));
  return d <= kMaxColumnsInShared ? d * kBinThreads * sizeof(float) : 0;
}

// A thread for each bin. It marks the bin's representative or, where there are none, the bin's middle.
__global__ void __launch_bounds__(kBinThreads)
    bins_kernel(size_t first, PointsView points, BinTransform transform, const uint32_t* counts,
                const uint32_t* representatives, MarkParams marking, Bin* bins) {
  const size_t i = first + thread_index();
  if (i >= size_t{transform.width} * transform.height) return;
  Bin bin{};
  if (counts[i] > 0 && representatives != nullptr) {
    const uint32_t position = unshuffle(representatives[i]);
    extern __shared__ float staged[];
    if (marking.classes != nullptr || staged_bytes(points.d) == 0) {
      bin = mark_point(points.point(position), kBlockPoints, points.id(position), marking);
    } else {
      for (uint32_t j = 0; j < points.d; ++j)
        staged[j * kBinThreads + threadIdx.x] = points.point(position)[j * kBlockPoints];
      bin = mark_point(staged + threadIdx.x, kBinThreads, 0, marking);
    }
  } else if (counts[i] > 0) {
    float point[2];
    transform.unproject_middle(static_cast<uint32_t>(i), point, 1);
    // d is 2 already. Saying so lets the compiler unroll the loops over the columns.
    marking.before.model.d = 2;
    marking.now.model.d = 2;
    bin = mark_point(point, 1, 0, marking);
  }
  bins[i] = {bin.now | density_level_of(counts[i]) << kLevelShift, bin.before};
}

size_t multiply_adds_to_mark(const MarkParams& marking) {
  return 2 * (multiply_adds_of(marking.now.model) + multiply_adds_of(marking.before.model));
}

}  // namespace

void mark_sprites(const Stream& stream, PointsView points, const BinTransform& transform,
                  const uint32_t* positions, uint32_t count, const MarkParams& marking, Sprite* sprites) {
  launch_in_parts<sprites_kernel>(stream, "colouring points", {count, multiply_adds_to_mark(marking)}, points,
                                  transform, positions, count, marking, sprites);
}

void mark_bins(const Stream& stream, PointsView points, const BinTransform& transform, const uint32_t* counts,
               const uint32_t* representatives, const MarkParams& marking, Bin* bins) {
  const LongWork work{.threads = size_t{transform.width} * transform.height,
                      .multiply_adds = multiply_adds_to_mark(marking),
                      .shared_bytes = representatives != nullptr ? staged_bytes(points.d) : 0};
  launch_in_parts<bins_kernel>(stream, "colouring bins", work, points, transform, counts, representatives,
                               marking, bins);
}

}  // namespace kstep::cuda
