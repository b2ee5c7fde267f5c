// The points as the CPU's passes and rasterizer read them.
#pragma once

#include <memory>
#include <vector>

#include "engine/data/dataset.h"
#include "engine/data/tiles.h"

namespace kstep::cpu {

// Immutable. With `tiled`, a sorted copy of two-dimensional data; otherwise the dataset's own points.
class Points {
 public:
  // `data` must outlive this.
  Points(const Dataset& data, bool tiled, Progress& progress);

  const Dataset& data() const { return data_; }
  PointsView view() const;
  bool tiled() const { return !leaves_.empty(); }
  const std::vector<Tile>& leaves() const { return leaves_; }
  const std::vector<Tile>& groups() const { return groups_; }
  const float* quanta_per_unit() const { return quanta_per_unit_.data(); }

 private:
  void build_tiles(Progress& progress);

  const Dataset& data_;
  std::vector<float> quanta_per_unit_;
  std::unique_ptr<float[]> sorted_;
  std::unique_ptr<uint32_t[]> ids_;
  std::vector<Tile> leaves_;
  std::vector<Tile> groups_;
};

}  // namespace kstep::cpu
