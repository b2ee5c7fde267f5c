// Counts tiled points into the bins of a view.
#include <algorithm>
#include <atomic>
#include <utility>

#include "engine/backends/cpu/passes.h"

namespace kstep::cpu {
namespace {

// The bins that a box touches, counted apart so that the shared counts take one atomic add for each.
class Patch {
 public:
  Patch(const BinTransform& lens, std::span<uint32_t> shared) : lens_(lens), shared_(shared) {}

  // Returns whether the box touches at most so many bins.
  bool cover(const Box& box, size_t most_bins) {
    const auto line = [](float at, uint32_t count) {
      return static_cast<int32_t>(std::clamp(at, 0.0F, static_cast<float>(count - 1)));
    };
    window_.left = line(lens_.corner(box.low).x, lens_.width);
    window_.bottom = line(lens_.corner(box.low).y, lens_.height);
    window_.width = line(lens_.corner(box.high).x, lens_.width) + 1 - window_.left;
    window_.size = window_.width * (line(lens_.corner(box.high).y, lens_.height) + 1 - window_.bottom);
    if (std::cmp_greater(window_.size, most_bins)) return false;
    counts_.assign(window_.size + 1, 0);  // the last is for points out of view
    return true;
  }

  void add(const float* block, uint32_t count) {
    BlockLabels places;
    place_in_window(block, lens_, window_, places);
    for (uint32_t i = 0; i < count; ++i) ++counts_[places[i]];
  }

  void flush() {
    for (int32_t first = 0, row = window_.bottom; first < window_.size; first += window_.width, ++row) {
      for (int32_t i = 0; i < window_.width; ++i) {
        if (counts_[first + i] > 0) add_shared(row * lens_.width + window_.left + i, counts_[first + i]);
      }
    }
  }

  void add_shared(uint32_t bin, uint32_t count) {
    if (bin != BinTransform::kOutside)
      std::atomic_ref(shared_[bin]).fetch_add(count, std::memory_order_relaxed);
  }

 private:
  const BinTransform& lens_;
  std::span<uint32_t> shared_;
  std::vector<uint32_t> counts_;
  Window window_;
};

void count_group(const Points& points, size_t group, const BinTransform& lens, Patch& patch) {
  const PointsView view = points.view();
  if (lens.misses(points.groups()[group].box)) return;
  const bool patched = patch.cover(points.groups()[group].box, kGroupPoints);
  for (uint32_t i = 0; i < piece_length(view.blocks(), group, kGroupLeaves); ++i) {
    const size_t leaf = group * kGroupLeaves + i;
    const Box& box = points.leaves()[leaf].box;
    if (lens.misses(box)) continue;
    if (const uint32_t sole = lens.sole_bin(box); sole != BinTransform::kOutside) {
      patch.add_shared(sole, view.count_in(leaf));
    } else if (patched) {
      patch.add(view.block(leaf), view.count_in(leaf));
    } else {
      for (uint32_t p = 0; p < view.count_in(leaf); ++p)
        patch.add_shared(lens.bin(lens.spot(view, leaf * kBlockPoints + p)), 1);
    }
  }
  if (patched) patch.flush();
}

}  // namespace

void count_tiles(const Points& points, const BinTransform& lens, std::span<uint32_t> counts) {
  Slices(points.groups().size(), 2, 256).run([&](size_t, size_t begin, size_t end) {
    Patch patch(lens, counts);
    for (size_t group = begin; group < end; ++group) count_group(points, group, lens, patch);
  });
}

}  // namespace kstep::cpu
