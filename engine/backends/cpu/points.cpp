// Sorts two-dimensional points along the Hilbert curve, and builds their tiles.
#include "engine/backends/cpu/points.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/backends/cpu/vector/kernels.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"

namespace kstep::cpu {
namespace {

template <typename T>
std::unique_ptr<T[]> large_array(size_t count) {
  auto array = std::make_unique_for_overwrite<T[]>(count);
  prefer_huge_pages(array.get(), count * sizeof(T));
  return array;
}

// Returns each point's index on the curve and its id, as index << 32 | id, in ascending order. One round of a
// radix sort on the top byte fills 256 buckets, which the threads then sort separately.
std::unique_ptr<uint64_t[]> curve_order(const Dataset& data, Progress& progress) {
  constexpr size_t kBuckets = 256;
  const PointsView points = data.points();
  const std::vector<float> knots = curve_knots(data);
  const Slices slices(points.blocks(), 64, 256);
  // For each slice and bucket: at first a count, and after the prefix sum the next free index in `order`.
  std::vector<std::array<size_t, kBuckets>> cursors(slices.size());
  const auto keys = large_array<BlockKeys>(points.blocks());
  slices.run([&](size_t slice, size_t begin, size_t end) {
    for (size_t b = begin; b < end; ++b) {
      keys[b] = curve_keys(points.block(b), knots.data());
      for (uint32_t i = 0; i < points.count_in(b); ++i) ++cursors[slice][keys[b][i] >> 24];
    }
    progress.advance(end - begin);
  });

  std::array<size_t, kBuckets + 1> starts{};
  size_t next = 0;
  for (size_t bucket = 0; bucket < kBuckets; ++bucket) {
    for (auto& slice_cursors : cursors) {
      const size_t count = std::exchange(slice_cursors[bucket], next);
      next += count;
    }
    starts[bucket + 1] = next;
  }
  auto order = large_array<uint64_t>(points.n);
  slices.run([&](size_t slice, size_t begin, size_t end) {
    for (size_t b = begin; b < end; ++b) {
      for (uint32_t i = 0; i < points.count_in(b); ++i) {
        order[cursors[slice][keys[b][i] >> 24]++] = uint64_t{keys[b][i]} << 32 | (b * kBlockPoints + i);
      }
    }
  });
  parallel_for(kBuckets, [&](size_t bucket) {
    const size_t count = starts[bucket + 1] - starts[bucket];
    if (count > 1) hwy::Sorter()(&order[starts[bucket]], count, hwy::SortAscending());
    progress.advance(count / kBlockPoints);
  });
  return order;
}

}  // namespace

Points::Points(const Dataset& data, bool tiled, Progress& progress) : data_(data) {
  data.hold_points(progress);
  for (const Feature& feature : data.features()) quanta_per_unit_.push_back(feature.quanta_per_unit);
  if (tiled) build_tiles(progress);
}

PointsView Points::view() const {
  if (!tiled()) return data_.points();
  return {.values = sorted_.get(), .ids = ids_.get(), .n = data_.n(), .d = 2};
}

void Points::build_tiles(Progress& progress) {
  const PointsView unsorted = data_.points();
  require_memory(unsorted.n * 21, "sorting the points into tiles");
  progress.begin("Sorting the points", 3 * unsorted.blocks());
  const std::unique_ptr<uint64_t[]> order = curve_order(data_, progress);
  sorted_ = large_array<float>(unsorted.blocks() * kBlockPoints * 2);
  ids_ = large_array<uint32_t>(unsorted.blocks() * kBlockPoints);
  leaves_.resize(unsorted.blocks());
  // The padding repeats the last point.
  const auto id_at = [&](size_t position) {
    return static_cast<uint32_t>(order[std::min<size_t>(position, unsorted.n - 1)]);
  };
  constexpr size_t kPrefetchDistance = 24;  // the reads below jump all over the unsorted points
  Slices(leaves_.size(), 64, 1024).run([&](size_t, size_t begin, size_t end) {
    for (size_t leaf = begin; leaf < end; ++leaf) {
      float* block = &sorted_[leaf * kBlockPoints * 2];
      for (uint32_t i = 0; i < kBlockPoints; ++i) {
        const size_t position = leaf * kBlockPoints + i;
        const float* ahead = unsorted.point(id_at(position + kPrefetchDistance));
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + kBlockPoints);
        ids_[position] = id_at(position);
        block[i] = unsorted.point(ids_[position])[0];
        block[kBlockPoints + i] = unsorted.point(ids_[position])[kBlockPoints];
      }
      Tile tile = tile_of_point(block, quanta_per_unit());
      for (uint32_t i = 1; i < unsorted.count_in(leaf); ++i)
        tile.merge(tile_of_point(block + i, quanta_per_unit()));
      leaves_[leaf] = tile;
    }
    progress.advance(end - begin);
  });
  groups_.resize(groups_for(unsorted.n));
  for (size_t g = 0; g < groups_.size(); ++g) groups_[g] = tile_of_group(leaves_.data(), leaves_.size(), g);
}

}  // namespace kstep::cpu
