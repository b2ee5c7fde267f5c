// Marks a block of points at a time, with the CPU's vector kernels.
#pragma once

#include "engine/backends/cpu/vector/kernels.h"
#include "engine/raster/point_rasterizer.h"

namespace kstep::cpu {

using BlockMarks = std::array<Mark, kBlockPoints>;

// Gives the marks that ShadeParams::mark gives point by point. Each thread needs its own.
class BlockMarker {
 public:
  // `params` must outlive the marker.
  explicit BlockMarker(const PackedShadeParams& params)
      : params_(params.view()), all_(all_clusters(params_.model.k)), posteriors_(params_.model) {}

  BlockMarks mark(const float* block);

 private:
  ShadeParams params_;
  std::vector<uint16_t> all_;
  std::vector<uint16_t> near_;  // the candidates for the latest block, in two dimensions
  Posteriors posteriors_;
};

}  // namespace kstep::cpu
