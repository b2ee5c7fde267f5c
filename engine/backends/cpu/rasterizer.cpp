// The CPU's rasterizer. CountingRasterizer says what each pass does.
#include <algorithm>
#include <atomic>
#include <mutex>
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

// A viewport's transform, with the memory that it points to.
class HostTransform {
 public:
  HostTransform() = default;
  HostTransform(const Viewport& viewport, const Dataset& data)
      : viewport_(viewport),
        weights_(viewport.weights()),
        unfitted_(viewport.plane->unfitted_coordinates(data)) {}

  BinTransform view() const {
    const auto first_of = [](const PointValues& values) { return values ? values->data() : nullptr; };
    return viewport_.bin_transform(weights_.data(), {first_of(unfitted_[0]), first_of(unfitted_[1])});
  }

 private:
  Viewport viewport_;
  std::vector<float> weights_;
  std::array<PointValues, 2> unfitted_;
};

// The data coordinates of the middles of a view's bins. One depends on the column alone, and one on the row.
class BinMiddles {
 public:
  explicit BinMiddles(const BinTransform& transform)
      : x_column_(transform.columns[0]), xs_(transform.width), ys_(transform.height) {
    float point[2];
    for (uint32_t column = 0; column < transform.width; ++column) {
      transform.unproject_middle(column, point, 1);
      xs_[column] = point[x_column_];
    }
    for (uint32_t row = 0; row < transform.height; ++row) {
      transform.unproject_middle(row * transform.width, point, 1);
      ys_[row] = point[1 - x_column_];
    }
  }

  // Writes the middles of ascending bins into a block, and so needs no division to find their rows.
  class Cursor {
   public:
    explicit Cursor(const BinMiddles& middles) : middles_(middles) {}

    void write(size_t bin, float* point) {
      const size_t width = middles_.xs_.size();
      for (; bin >= row_start_ + width; row_start_ += width) ++row_;
      point[middles_.x_column_ * kBlockPoints] = middles_.xs_[bin - row_start_];
      point[(1 - middles_.x_column_) * kBlockPoints] = middles_.ys_[row_];
    }

   private:
    const BinMiddles& middles_;
    size_t row_ = 0;
    size_t row_start_ = 0;
  };

 private:
  size_t x_column_;
  std::vector<float> xs_;
  std::vector<float> ys_;
};

// The bins that are not empty, in one slice of a view.
struct OccupiedBins {
  size_t begin = 0;
  size_t end = 0;
  std::vector<uint32_t> bins;
  std::vector<uint16_t> levels;  // of density, for each of them
};

// density_level_of, which for the usual counts is looked up, since its loop is mispredicted.
class DensityLevels {
 public:
  DensityLevels() {
    for (uint32_t count = 0; count < table_.size(); ++count) table_[count] = density_level_of(count);
  }
  uint16_t of(uint32_t count) const {
    return count < table_.size() ? table_[count] : density_level_of(count);
  }

 private:
  std::array<uint16_t, 1024> table_;
};

class CpuRasterizer final : public CountingRasterizer {
 public:
  explicit CpuRasterizer(std::shared_ptr<const Points> points)
      : CountingRasterizer(points->data(), points->tiled(), false),
        points_(std::move(points)),
        view_(points_->view()) {}

 private:
  Histogram count(const Viewport& viewport, bool by_position, const Filter& filter) override {
    held_transform_ = {viewport, points_->data()};
    transform_ = held_transform_.view();
    const Slices slices(viewport.bins(), 16384, 8 * static_cast<size_t>(thread_count()));
    counts_.resize(viewport.bins());
    slices.run([&](size_t, size_t begin, size_t end) { std::fill_n(&counts_[begin], end - begin, 0); });
    representatives_.assign(by_position ? 0 : viewport.bins(), ~uint32_t{0});
    if (by_position && filter.passes_all()) {
      count_tiles(*points_, transform_, counts_);
    } else {
      for_visible_points(transform_, filter, [&](uint32_t position, GridPoint at) {
        const uint32_t bin = transform_.bin(at);
        std::atomic_ref(counts_[bin]).fetch_add(1, std::memory_order_relaxed);
        if (!by_position) atomic_min(representatives_[bin], shuffle(position));
      });
    }
    return list_occupied(slices);
  }

  Histogram list_occupied(const Slices& slices) {
    static const DensityLevels kLevels;
    Histogram total;
    std::mutex mutex;
    occupied_.resize(slices.size());
    slices.run([&](size_t slice, size_t begin, size_t end) {
      OccupiedBins& occupied = occupied_[slice];
      occupied.begin = begin;
      occupied.end = end;
      list_nonzero(counts_, begin, end, occupied.bins);
      occupied.levels.resize(occupied.bins.size());
      Histogram part;
      for (size_t i = 0; i < occupied.bins.size(); ++i) {
        const uint32_t count = counts_[occupied.bins[i]];
        occupied.levels[i] = kLevels.of(count);
        part.points += count;
        ++part.bins[occupied.levels[i]];
      }
      const std::lock_guard lock(mutex);
      total.points += part.points;
      for (size_t level = 0; level < kDensityLevels; ++level) total.bins[level] += part.bins[level];
    });
    return total;
  }

  void collect_sprites(uint32_t visible, const Filter& filter) override {
    sprites_.resize(visible);
    std::atomic<size_t> next = 0;
    for_visible_points(transform_, filter,
                       [&](uint32_t position, GridPoint) { sprites_[next++] = position; });
    std::sort(sprites_.begin(), sprites_.end(),
              [&](uint32_t a, uint32_t b) { return shuffle(view_.id(a)) < shuffle(view_.id(b)); });
  }

  std::shared_ptr<const void> mark_sprites(const PackedShadeParams& now, const PackedShadeParams& before,
                                           const Classes& classes) override {
    std::vector<Sprite> sprites(sprites_.size());
    Slices(sprites.size(), 16 * kBlockPoints, 64).run([&](size_t, size_t begin, size_t end) {
      mark_items(
          begin, end, now, before, [&](size_t i, float* point) { copy_point(sprites_[i], point); },
          [&](size_t i, Bin marks) {
            const GridPoint at = transform_.project(view_, sprites_[i]);
            if (classes) marks = class_marks(classes, sprites_[i]);
            sprites[i] = {.x = at.x, .y = at.y, .now = marks.now, .before = marks.before};
          });
    });
    return as_picture_data(std::move(sprites));
  }

  std::shared_ptr<const void> mark_bins(const PackedShadeParams& now, const PackedShadeParams& before,
                                        const Classes& classes) override {
    std::shared_ptr<Bin[]> bins = std::make_unique_for_overwrite<Bin[]>(counts_.size());
    std::optional<BinMiddles> middles;
    if (representatives_.empty()) middles.emplace(transform_);
    parallel_for(occupied_.size(), [&](size_t slice) {
      const OccupiedBins& occupied = occupied_[slice];
      std::fill_n(bins.get() + occupied.begin, occupied.end - occupied.begin, Bin{});
      const auto keep = [&](size_t i, Bin marks) {
        if (classes) marks = class_marks(classes, representative_of(occupied.bins[i]));
        bins[occupied.bins[i]] = {marks.now | Mark{occupied.levels[i]} << kLevelShift, marks.before};
      };
      if (middles) {
        BinMiddles::Cursor cursor(*middles);
        const auto gather = [&](size_t i, float* point) { cursor.write(occupied.bins[i], point); };
        mark_items(0, occupied.bins.size(), now, before, gather, keep);
      } else {
        const auto gather = [&](size_t i, float* point) {
          copy_point(representative_of(occupied.bins[i]), point);
        };
        mark_items(0, occupied.bins.size(), now, before, gather, keep);
      }
    });
    return bins;
  }

  uint64_t lowest_pick_key(const Viewport& window, const Filter& filter) override {
    const HostTransform held(window, points_->data());
    const BinTransform transform = held.view();
    uint64_t best = kNoKey;
    for_visible_points(transform, filter, [&](uint32_t position, GridPoint) {
      atomic_min(best, transform.pick_key(view_, position));
    });
    return best;
  }

  std::vector<uint64_t> points_within(const Outline& outline, const Filter& filter) override {
    const HostTransform held(outline.window, points_->data());
    const OutlineView lasso{outline.edges.data(), outline.band_starts.data()};
    std::vector<uint64_t> words(RowSet::words_for(view_.n));
    for_visible_points(held.view(), filter, [&](uint32_t position, GridPoint at) {
      const uint32_t id = view_.id(position);
      const uint64_t bit = uint64_t{lasso.contains(at)} << (id % 64);
      if (view_.ids == nullptr) {
        words[id / 64] |= bit;  // in the dataset's order, no two blocks share a word
      } else if (bit != 0) {
        std::atomic_ref(words[id / 64]).fetch_or(bit, std::memory_order_relaxed);
      }
    });
    return words;
  }

  uint32_t representative_of(uint32_t bin) const { return unshuffle(representatives_[bin]); }

  Bin class_marks(const Classes& classes, uint32_t position) const {
    const Mark mark = solid_mark((*classes)[view_.id(position)]);
    return {mark, mark};
  }

  void project(const BinTransform& transform, size_t block, BlockPlaces& places) const {
    if (transform.columns[0] == kMixedAxis) return project_block(view_.block(block), transform, places);
    for (uint32_t i = 0; i < kBlockPoints; ++i)
      places[i] = transform.project(view_, block * kBlockPoints + i);
  }

  // Calls visit(position, place) in parallel, for each point that is in view and passes the filter.
  template <typename Visit>
  void for_visible_points(const BinTransform& transform, const Filter& filter, const Visit& visit) const {
    const bool culls = points_->tiled() && transform.shows_columns();
    Slices(view_.blocks(), 64, 256).run([&](size_t, size_t begin, size_t end) {
      BlockMarker marker(filter.hiding);
      BlockPlaces places;
      std::array<uint32_t, kBlockPoints> wanted{};  // positions
      for (size_t b = begin; b < end; ++b) {
        if (culls && transform.culls(points_->leaves()[b].box)) continue;
        size_t count = 0;
        for (uint32_t i = 0; i < view_.count_in(b); ++i) {
          wanted[count] = static_cast<uint32_t>(b * kBlockPoints + i);
          count += !filter.only_points || filter.only_points->contains(view_.id(wanted[count])) ? 1 : 0;
        }
        if (count == 0) continue;
        project(transform, b, places);
        const BlockMarks marks = marker.mark(view_.block(b));
        // The list is shortened by arithmetic, since a branch on points in no order is mispredicted half of
        // the time.
        const auto within = [](float at, uint32_t bins) {
          return static_cast<size_t>(at >= 0) & static_cast<size_t>(at < static_cast<float>(bins));
        };
        size_t visible = 0;
        for (const uint32_t position : std::span(wanted).first(count)) {
          const GridPoint at = places[position % kBlockPoints];
          wanted[visible] = position;
          visible += within(at.x, transform.width) & within(at.y, transform.height) &
                     static_cast<size_t>(!is_hidden(marks[position % kBlockPoints]));
        }
        for (const uint32_t position : std::span(wanted).first(visible))
          visit(position, places[position % kBlockPoints]);
      }
    });
  }

  void copy_point(size_t position, float* point) const {
    for (size_t j = 0; j < view_.d; ++j) point[j * kBlockPoints] = view_.point(position)[j * kBlockPoints];
  }

  // Marks a range of sprites or bins. gather(i, point) writes the coordinates of item i into a temporary
  // block, so that the vector kernels can mark it, and keep(i, marks) takes the result.
  template <typename Gather, typename Keep>
  void mark_items(size_t begin, size_t end, const PackedShadeParams& now, const PackedShadeParams& before,
                  const Gather& gather, const Keep& keep) const {
    if (begin == end) return;
    BlockMarker now_marker(now);
    BlockMarker before_marker(before);
    std::vector<float> block(size_t{view_.d} * kBlockPoints);
    for (size_t first = begin; first < end; first += kBlockPoints) {
      const size_t length = std::min<size_t>(kBlockPoints, end - first);
      for (size_t i = 0; i < length; ++i) gather(first + i, &block[i]);
      const BlockMarks marks_now = now_marker.mark(block.data());
      const BlockMarks marks_before = before_marker.mark(block.data());
      for (size_t i = 0; i < length; ++i) keep(first + i, Bin{marks_now[i], marks_before[i]});
    }
  }

  std::shared_ptr<const Points> points_;
  PointsView view_;

  // Of the latest viewport.
  HostTransform held_transform_;
  BinTransform transform_{};
  std::vector<uint32_t> counts_;
  std::vector<uint32_t> representatives_;  // each bin's lowest shuffled position, if it needs one
  std::vector<OccupiedBins> occupied_;
  std::vector<uint32_t> sprites_;  // positions, in drawing order
};

}  // namespace

std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points) {
  return std::make_unique<CpuRasterizer>(std::move(points));
}

}  // namespace kstep::cpu
