// Paints pictures on the CPU.
#include <algorithm>
#include <atomic>
#include <utility>

#include "engine/backends/cpu/cpu.h"
#include "engine/backends/cpu/passes.h"
#include "engine/base/parallel.h"

namespace kstep::cpu {
namespace {

using BlockMarks = std::array<Mark, kBlockPoints>;

Box box_of(const float* block) {
  const auto [left, right] = std::ranges::minmax(std::span(block, kBlockPoints));
  const auto [bottom, top] = std::ranges::minmax(std::span(block + kBlockPoints, kBlockPoints));
  return {{left, bottom}, {right, top}};
}

// Gives blocks of points their marks under one dye. One for each thread.
class Marker {
 public:
  explicit Marker(const PackedShadeParams& dye)
      : dye_(dye.view()), all_(all_clusters(dye_.model.k)), posteriors_(dye_.model) {}

  BlockMarks mark(const float* block) {
    const ModelView& model = dye_.model;
    BlockMarks marks{};
    if (model.k == 0) return marks;
    if (!model.hard) {
      score_block(block, model, all_, posteriors_);
    } else if (dye_.shade != Shade::doubt) {
      if (model.d == 2) narrow_candidates(box_of(block), model, all_, near_);
      find_nearest(block, model, model.d == 2 ? near_ : all_, posteriors_.labels, posteriors_.top);
    } else {  // the vector code keeps no runner-up
      for (uint32_t i = 0; i < kBlockPoints; ++i) marks[i] = dye_.mark(block + i, kBlockPoints);
      return marks;
    }
    if (model.hard && dye_.shade == Shade::sureness) {  // the usual case, in which the cluster is all
      for (uint32_t i = 0; i < kBlockPoints; ++i) marks[i] = mark_of_class(dye_.codes[posteriors_.labels[i]]);
      return marks;
    }
    for (uint32_t i = 0; i < kBlockPoints; ++i) {
      const auto cluster = static_cast<uint32_t>(posteriors_.labels[i]);
      const float top = posteriors_.top[i];
      marks[i] =
          dye_.mark(block + i, kBlockPoints,
                    model.hard ? TopTwo{cluster, -top} : TopTwo{cluster, top, posteriors_.runner_up[i]});
    }
    return marks;
  }

 private:
  ShadeParams dye_;
  std::vector<uint16_t> all_;
  std::vector<uint16_t> near_;
  Posteriors posteriors_;
};

bool is_hidden(Mark mark) { return (mark & kHiddenCode) == kHiddenCode; }

template <typename T>
std::shared_ptr<const void> share(std::vector<T> items) {
  const auto owner = std::make_shared<std::vector<T>>(std::move(items));
  return {owner, owner->data()};
}

template <typename T>
void lower(T& shared, T value) {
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
  // Whether a point's place in the view decides its colour.
  bool by_position() const { return points_->tiled() && !classes_; }

  Histogram count(const Viewport& viewport, const Classes& classes,
                  const PackedShadeParams& hidden_filter) override {
    classes_ = classes;
    weights_ = viewport.weights();
    lens_ = viewport.lens(weights_.data());
    counts_.assign(viewport.bins(), 0);
    stand_ins_.assign(by_position() ? 0 : viewport.bins(), ~uint32_t{0});
    if (by_position()) {
      count_tiles(*points_, lens_, counts_);
    } else {
      for_visible_blocks(lens_, hidden_filter,
                         [&](size_t b, const BlockMarks& sieved) { count_block(b, sieved); });
    }

    Histogram histogram;
    occupied_.clear();
    for (uint32_t bin = 0; bin < counts_.size(); ++bin) {
      if (counts_[bin] == 0) continue;
      occupied_.push_back(bin);
      histogram.points += counts_[bin];
      ++histogram.bins[level_of(counts_[bin])];
    }
    return histogram;
  }

  void count_block(size_t b, const BlockMarks& sieved) {
    for (size_t i = b * kBlockPoints; i < b * kBlockPoints + view_.count_in(b); ++i) {
      const uint32_t bin = bin_of(lens_, i, sieved);
      if (bin == BinTransform::kOutside) continue;
      std::atomic_ref(counts_[bin]).fetch_add(1, std::memory_order_relaxed);
      lower(stand_ins_[bin], shuffle(view_.id(i)));
    }
  }

  void collect_sprites(uint32_t visible, const PackedShadeParams& hidden_filter) override {
    sprites_.resize(visible);
    std::atomic<size_t> next = 0;
    for_visible_blocks(lens_, hidden_filter, [&](size_t b, const BlockMarks& sieved) {
      for (size_t i = b * kBlockPoints; i < b * kBlockPoints + view_.count_in(b); ++i) {
        if (bin_of(lens_, i, sieved) != BinTransform::kOutside) sprites_[next++] = static_cast<uint32_t>(i);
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
        [&](size_t i, Mark mark_now, Mark mark_before) {
          const Spot spot = lens_.spot(view_, sprites_[i]);
          if (classes_) mark_now = mark_before = mark_of_class((*classes_)[view_.id(sprites_[i])]);
          sprites[i] = {spot.x, spot.y, mark_now, mark_before};
        });
    return share(std::move(sprites));
  }

  std::shared_ptr<const void> mark_bins(const PackedShadeParams& now,
                                        const PackedShadeParams& before) override {
    std::vector<Bin> bins(counts_.size());
    mark_items(
        occupied_.size(), now, before,
        [&](size_t i, float* point) {
          if (points_->tiled()) {
            lens_.middle(occupied_[i], point, kBlockPoints);
          } else {
            copy_point(unshuffle(stand_ins_[occupied_[i]]), point);
          }
        },
        [&](size_t i, Mark mark_now, Mark mark_before) {
          if (classes_)
            mark_now = mark_before = mark_of_class((*classes_)[unshuffle(stand_ins_[occupied_[i]])]);
          bins[occupied_[i]] = {mark_now | level_of(counts_[occupied_[i]]) << kLevelShift, mark_before};
        });
    return share(std::move(bins));
  }

  uint64_t best_pick(const Viewport& window, const PackedShadeParams& hidden_filter) override {
    const std::vector<float> weights = window.weights();
    const BinTransform lens = window.lens(weights.data());
    uint64_t best = ~uint64_t{0};
    for_visible_blocks(lens, hidden_filter, [&](size_t b, const BlockMarks& sieved) {
      for (size_t i = b * kBlockPoints; i < b * kBlockPoints + view_.count_in(b); ++i) {
        if (bin_of(lens, i, sieved) != BinTransform::kOutside) lower(best, lens.pick_rank(view_, i));
      }
    });
    return best;
  }

  uint32_t bin_of(const BinTransform& lens, size_t position, const BlockMarks& sieved) const {
    return is_hidden(sieved[position % kBlockPoints]) ? BinTransform::kOutside
                                                      : lens.bin(lens.spot(view_, position));
  }

  // Calls visit(block, its marks under the sieve).
  template <typename Visit>
  void for_visible_blocks(const BinTransform& lens, const PackedShadeParams& hidden_filter,
                          const Visit& visit) const {
    Slices(view_.blocks(), 64, 256).run([&](size_t, size_t begin, size_t end) {
      Marker marker(hidden_filter);
      for (size_t b = begin; b < end; ++b) {
        if (!points_->tiled() || !lens.misses(points_->leaves()[b].box))
          visit(b, marker.mark(view_.block(b)));
      }
    });
  }

  void copy_point(size_t position, float* point) const {
    for (size_t j = 0; j < view_.d; ++j) point[j * kBlockPoints] = view_.point(position)[j * kBlockPoints];
  }

  // Gathers the point that stands for each item into blocks, marks those, and hands the marks to `keep`.
  template <typename Gather, typename Keep>
  void mark_items(size_t count, const PackedShadeParams& now, const PackedShadeParams& before,
                  const Gather& gather, const Keep& keep) const {
    Slices(blocks_for(count), 16, 64).run([&](size_t, size_t begin, size_t end) {
      Marker marker_now(now);
      Marker marker_before(before);
      std::vector<float> block(size_t{view_.d} * kBlockPoints);
      for (size_t b = begin; b < end; ++b) {
        const uint32_t length = piece_length(count, b, kBlockPoints);
        for (uint32_t i = 0; i < length; ++i) gather(b * kBlockPoints + i, &block[i]);
        const BlockMarks marks_now = marker_now.mark(block.data());
        const BlockMarks marks_before = marker_before.mark(block.data());
        for (uint32_t i = 0; i < length; ++i) keep(b * kBlockPoints + i, marks_now[i], marks_before[i]);
      }
    });
  }

  std::shared_ptr<const Points> points_;
  PointsView view_;

  // Of the latest viewport.
  Classes classes_;
  std::vector<float> weights_;
  BinTransform lens_{};
  std::vector<uint32_t> counts_;
  std::vector<uint32_t> stand_ins_;  // each bin's lowest shuffled point, unless `by_position`
  std::vector<uint32_t> occupied_;
  std::vector<uint32_t> sprites_;  // positions, in drawing order
};

}  // namespace

std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points) {
  return std::make_unique<CpuRasterizer>(std::move(points));
}

}  // namespace kstep::cpu
