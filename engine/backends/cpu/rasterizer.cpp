// The CPU's rasterizer. CountingRasterizer says what each pass does.
#include <algorithm>
#include <atomic>
#include <utility>

#include "engine/backends/cpu/block_marker.h"
#include "engine/backends/cpu/cpu.h"
#include "engine/backends/cpu/passes.h"
#include "engine/base/parallel.h"
#include "engine/raster/counting_rasterizer.h"

namespace kstep::cpu {
namespace {

bool is_hidden(Mark mark) { return (mark & kHiddenCode) == kHiddenCode; }

template <typename T>
std::shared_ptr<const void> as_picture_data(std::vector<T> items) {
  const auto owner = std::make_shared<std::vector<T>>(std::move(items));
  return {owner, owner->data()};
}

template <typename T>
void atomic_min(T& shared, T value) {
  const std::atomic_ref lowest(shared);
  for (T seen = lowest; value < seen && !lowest.compare_exchange_weak(seen, value);) {
  }
}

class CpuRasterizer final : public CountingRasterizer {
 public:
  explicit CpuRasterizer(std::shared_ptr<const Points> points)
      : CountingRasterizer(points->data(), points->tiled(), false),
        points_(std::move(points)),
        view_(points_->view()) {}

 private:
  // Whether a point's position in the view decides its colour, so that bins need no representatives.
  bool by_position() const { return points_->tiled() && !classes_; }

  Histogram count(const Viewport& viewport, const Classes& classes,
                  const PackedShadeParams& hidden_filter) override {
    classes_ = classes;
    weights_ = viewport.weights();
    transform_ = viewport.bin_transform(weights_.data());
    counts_.assign(viewport.bins(), 0);
    representatives_.assign(by_position() ? 0 : viewport.bins(), ~uint32_t{0});
    if (by_position()) {
      count_tiles(*points_, transform_, counts_);
    } else {
      for_visible_blocks(transform_, hidden_filter,
                         [&](size_t b, const BlockMarks& filter_marks) { count_block(b, filter_marks); });
    }

    Histogram histogram;
    occupied_.clear();
    for (uint32_t bin = 0; bin < counts_.size(); ++bin) {
      if (counts_[bin] == 0) continue;
      occupied_.push_back(bin);
      histogram.points += counts_[bin];
      ++histogram.bins[density_level_of(counts_[bin])];
    }
    return histogram;
  }

  void count_block(size_t b, const BlockMarks& filter_marks) {
    for (size_t i = b * kBlockPoints; i < b * kBlockPoints + view_.count_in(b); ++i) {
      const uint32_t bin = bin_of(transform_, i, filter_marks);
      if (bin == BinTransform::kOutside) continue;
      std::atomic_ref(counts_[bin]).fetch_add(1, std::memory_order_relaxed);
      atomic_min(representatives_[bin], shuffle(view_.id(i)));
    }
  }

  void collect_sprites(uint32_t visible, const PackedShadeParams& hidden_filter) override {
    sprites_.resize(visible);
    std::atomic<size_t> next = 0;
    for_visible_blocks(transform_, hidden_filter, [&](size_t b, const BlockMarks& filter_marks) {
      for (size_t i = b * kBlockPoints; i < b * kBlockPoints + view_.count_in(b); ++i) {
        if (bin_of(transform_, i, filter_marks) != BinTransform::kOutside)
          sprites_[next++] = static_cast<uint32_t>(i);
      }
    });
    std::sort(sprites_.begin(), sprites_.end(),
              [&](uint32_t a, uint32_t b) { return shuffle(view_.id(a)) < shuffle(view_.id(b)); });
  }

  std::shared_ptr<const void> mark_sprites(const PackedShadeParams& now,
                                           const PackedShadeParams& before) override {
    std::vector<Sprite> sprites(sprites_.size());
    mark_items(
        sprites.size(), now, before, [&](size_t i, float* point) { copy_point(sprites_[i], point); },
        [&](size_t i, Bin marks) {
          const GridPoint at = transform_.project(view_, sprites_[i]);
          if (classes_) marks = class_marks(view_.id(sprites_[i]));
          sprites[i] = {.x = at.x, .y = at.y, .now = marks.now, .before = marks.before};
        });
    return as_picture_data(std::move(sprites));
  }

  std::shared_ptr<const void> mark_bins(const PackedShadeParams& now,
                                        const PackedShadeParams& before) override {
    std::vector<Bin> bins(counts_.size());
    mark_items(
        occupied_.size(), now, before,
        [&](size_t i, float* point) {
          if (points_->tiled()) {
            transform_.unproject_middle(occupied_[i], point, kBlockPoints);
          } else {
            copy_point(representative_of(occupied_[i]), point);
          }
        },
        [&](size_t i, Bin marks) {
          if (classes_) marks = class_marks(representative_of(occupied_[i]));
          bins[occupied_[i]] = {marks.now | density_level_of(counts_[occupied_[i]]) << kLevelShift,
                                marks.before};
        });
    return as_picture_data(std::move(bins));
  }

  uint64_t lowest_pick_key(const Viewport& window, const PackedShadeParams& hidden_filter) override {
    const std::vector<float> weights = window.weights();
    const BinTransform transform = window.bin_transform(weights.data());
    uint64_t best = kNoKey;
    for_visible_blocks(transform, hidden_filter, [&](size_t b, const BlockMarks& filter_marks) {
      for (size_t i = b * kBlockPoints; i < b * kBlockPoints + view_.count_in(b); ++i) {
        if (bin_of(transform, i, filter_marks) != BinTransform::kOutside)
          atomic_min(best, transform.pick_key(view_, i));
      }
    });
    return best;
  }

  uint32_t representative_of(uint32_t bin) const { return unshuffle(representatives_[bin]); }

  Bin class_marks(uint32_t id) const {
    const Mark mark = solid_mark((*classes_)[id]);
    return {mark, mark};
  }

  // kOutside for a point that is hidden or out of view.
  uint32_t bin_of(const BinTransform& transform, size_t position, const BlockMarks& filter_marks) const {
    return is_hidden(filter_marks[position % kBlockPoints])
               ? BinTransform::kOutside
               : transform.bin(transform.project(view_, position));
  }

  // Calls visit(block, its marks under `hidden_filter`) in parallel, for each block that may be in view.
  template <typename Visit>
  void for_visible_blocks(const BinTransform& transform, const PackedShadeParams& hidden_filter,
                          const Visit& visit) const {
    Slices(view_.blocks(), 64, 256).run([&](size_t, size_t begin, size_t end) {
      BlockMarker marker(hidden_filter);
      for (size_t b = begin; b < end; ++b) {
        if (!points_->tiled() || !transform.culls(points_->leaves()[b].box))
          visit(b, marker.mark(view_.block(b)));
      }
    });
  }

  void copy_point(size_t position, float* point) const {
    for (size_t j = 0; j < view_.d; ++j) point[j * kBlockPoints] = view_.point(position)[j * kBlockPoints];
  }

  // Marks `count` sprites or bins. gather(i, point) writes the coordinates of item i into a temporary block,
  // so that the vector kernels can mark it, and keep(i, marks) takes the result.
  template <typename Gather, typename Keep>
  void mark_items(size_t count, const PackedShadeParams& now, const PackedShadeParams& before,
                  const Gather& gather, const Keep& keep) const {
    Slices(blocks_for(count), 16, 64).run([&](size_t, size_t begin, size_t end) {
      BlockMarker now_marker(now);
      BlockMarker before_marker(before);
      std::vector<float> block(size_t{view_.d} * kBlockPoints);
      for (size_t b = begin; b < end; ++b) {
        const uint32_t length = piece_length(count, b, kBlockPoints);
        for (uint32_t i = 0; i < length; ++i) gather(b * kBlockPoints + i, &block[i]);
        const BlockMarks marks_now = now_marker.mark(block.data());
        const BlockMarks marks_before = before_marker.mark(block.data());
        for (uint32_t i = 0; i < length; ++i) keep(b * kBlockPoints + i, Bin{marks_now[i], marks_before[i]});
      }
    });
  }

  std::shared_ptr<const Points> points_;
  PointsView view_;

  // Of the latest viewport.
  Classes classes_;
  std::vector<float> weights_;
  BinTransform transform_{};
  std::vector<uint32_t> counts_;
  std::vector<uint32_t> representatives_;  // each bin's lowest shuffled id; empty if `by_position`
  std::vector<uint32_t> occupied_;         // the bins that are not empty
  std::vector<uint32_t> sprites_;          // positions, in drawing order
};

}  // namespace

std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points) {
  return std::make_unique<CpuRasterizer>(std::move(points));
}

}  // namespace kstep::cpu
