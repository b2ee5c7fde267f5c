// Counts tiled points into the bins of a view.
#include <algorithm>
#include <atomic>
#include <utility>

#include "engine/backends/cpu/passes.h"

namespace kstep::cpu {
namespace {

// A thread's own counts for the bins that one box touches. The shared counts then take one atomic add for
// each bin, instead of one for each point.
class LocalHistogram {
 public:
  LocalHistogram(const BinTransform& transform, std::span<uint32_t> shared)
      : transform_(transform), shared_(shared) {}

  // Starts counting for `box`. Returns false, and must not be added to, if the box touches over `max_bins`.
  bool cover(const Box& box, size_t max_bins) {
    const auto clamped = [](float at, uint32_t count) {
      return static_cast<int32_t>(std::clamp(at, 0.0F, static_cast<float>(count - 1)));
    };
    window_.left = clamped(transform_.project_corner(box.low).x, transform_.width);
    window_.bottom = clamped(transform_.project_corner(box.low).y, transform_.height);
    window_.width = clamped(transform_.project_corner(box.high).x, transform_.width) + 1 - window_.left;
    window_.size = window_.width *
                   (clamped(transform_.project_corner(box.high).y, transform_.height) + 1 - window_.bottom);
    if (std::cmp_greater(window_.size, max_bins)) return false;
    counts_.assign(window_.size + 1, 0);  // the last is for points out of view
    return true;
  }

  void add(const float* block, uint32_t count) {
    BlockLabels bins;
    bins_in_window(block, transform_, window_, bins);
    for (uint32_t i = 0; i < count; ++i) ++counts_[bins[i]];
  }

  // Adds the local counts to the shared ones.
  void flush() {
    for (int32_t first = 0, row = window_.bottom; first < window_.size; first += window_.width, ++row) {
      for (int32_t i = 0; i < window_.width; ++i) {
        if (counts_[first + i] > 0) add_shared(row * transform_.width + window_.left + i, counts_[first + i]);
      }
    }
  }

  void add_shared(uint32_t bin, uint32_t count) {
    if (bin != BinTransform::kOutside)
      std::atomic_ref(shared_[bin]).fetch_add(count, std::memory_order_relaxed);
  }

 private:
  const BinTransform& transform_;
  std::span<uint32_t> shared_;
  std::vector<uint32_t> counts_;
  BinWindow window_;
};

void count_group(const Points& points, size_t group, const BinTransform& transform, LocalHistogram& local) {
  const PointsView view = points.view();
  if (transform.culls(points.groups()[group].box)) return;
  const bool counts_locally = local.cover(points.groups()[group].box, kGroupPoints);
  for (uint32_t i = 0; i < piece_length(view.blocks(), group, kGroupLeaves); ++i) {
    const size_t leaf = group * kGroupLeaves + i;
    const Box& box = points.leaves()[leaf].box;
    if (transform.culls(box)) continue;
    if (const uint32_t bin = transform.bin_containing(box); bin != BinTransform::kOutside) {
      local.add_shared(bin, view.count_in(leaf));
    } else if (counts_locally) {
      local.add(view.block(leaf), view.count_in(leaf));
    } else {
      for (uint32_t p = 0; p < view.count_in(leaf); ++p)
        local.add_shared(transform.bin(transform.project(view, leaf * kBlockPoints + p)), 1);
    }
  }
  if (counts_locally) local.flush();
}

}  // namespace

void count_tiles(const Points& points, const BinTransform& transform, std::span<uint32_t> counts) {
  Slices(points.groups().size(), 2, 256).run([&](size_t, size_t begin, size_t end) {
    LocalHistogram local(transform, counts);
    for (size_t group = begin; group < end; ++group) count_group(points, group, transform, local);
  });
}

}  // namespace kstep::cpu
