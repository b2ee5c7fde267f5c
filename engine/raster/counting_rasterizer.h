// What the CPU's and CUDA's rasterizers share: the choice of which passes a request needs.
#pragma once

#include "engine/raster/point_rasterizer.h"

namespace kstep {

// Makes a picture in two stages. Counting visits every point in view, and is repeated only when the viewport
// changes. Marking visits each sprite or bin, so a new step costs the same for any n. The exception is a
// projection with hidden clusters: their points cover others there, so each new model needs a new count.
class CountingRasterizer : public PointRasterizer {
 public:
  // `data` must outlive the rasterizer.
  CountingRasterizer(const Dataset& data, bool tiled, bool on_device)
      : data_(data), tiled_(tiled), on_device_(on_device) {}

  PicturePtr rasterize(const RasterRequest& request) final;
  std::optional<uint32_t> pick(const Viewport& window, const ClusterColours& colours) final;
  RowSet rows_within(const Outline& outline, const ClusterColours& colours) final;

 protected:
  struct Histogram {
    uint64_t points = 0;
    std::array<uint64_t, kDensityLevels> bins{};  // how many bins have each level; empty ones are left out
  };

  // Which points a pass visits.
  struct Filter {
    PackedShadeParams hiding;           // it skips those that this hides
    std::optional<RowSet> only_points;  // by id

    bool passes_all() const { return hiding.codes().empty() && !only_points; }
  };

  // Counts the points into bins. The subclass keeps the viewport and the counts for the calls that follow.
  // With `by_position` a bin's middle decides its colour, and otherwise it needs a representative.
  virtual Histogram count(const Viewport& viewport, bool by_position, const Filter& filter) = 0;
  // Lists the `visible` points that `count` found, in drawing order.
  virtual void collect_sprites(uint32_t visible, const Filter& filter) = 0;
  // The lowest BinTransform::pick_key in the window, or kNoKey if it holds no point.
  virtual uint64_t lowest_pick_key(const Viewport& window, const Filter& filter) = 0;
  // A bit for each point's id, which is set if the point is inside.
  virtual std::vector<uint64_t> points_within(const Outline& outline, const Filter& filter) = 0;

  // These two return the data of a Picture. `classes` may be null.
  virtual std::shared_ptr<const void> mark_sprites(const PackedShadeParams& now,
                                                   const PackedShadeParams& before,
                                                   const Classes& classes) = 0;
  virtual std::shared_ptr<const void> mark_bins(const PackedShadeParams& now, const PackedShadeParams& before,
                                                const Classes& classes) = 0;

 private:
  // Everything that the counts depend on.
  struct CountKey {
    Viewport viewport;
    bool by_position = false;
    ClusterColours hiding;
    std::optional<RowSet> only_rows;

    bool operator==(const CountKey&) const = default;
  };

  Filter filter_for(const ClusterColours& colours) const;
  void recount(CountKey key);

  const Dataset& data_;
  bool tiled_;
  bool on_device_;
  CountKey counted_;
  std::pair<RowSet, RowSet> converted_;  // the latest `only_rows`, and its points
  PointCounts point_counts_;
};

}  // namespace kstep
