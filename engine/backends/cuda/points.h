// The points on the GPU, as the back end and the rasterizer share them.
#pragma once

#include "engine/backends/cuda/cuda.h"
#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

// Immutable once `open` has built it.
struct Points {
  const Dataset& data;
  DeviceArray<float> values;  // in the layout of blocks.h
  DeviceArray<float> quanta_per_unit;
  DeviceArray<double> doubles;  // the same points in the dataset's order; empty unless fits are in double
  DeviceArray<uint32_t> ids;    // this and the tiles are empty unless the points are tiled
  DeviceArray<Tile> leaves;
  DeviceArray<Tile> groups;

  bool tiled() const { return leaves.get() != nullptr; }
  PointsView view() const {
    return {.values = values.get(), .ids = ids.get(), .n = data.n(), .d = static_cast<uint32_t>(data.d())};
  }
  TilesView tiles() const { return {leaves.get(), groups.get()}; }
};

// GPU memory for the two models that one pass can need. An upload replaces what was in its slot.
class ModelSlots {
 public:
  ModelView upload(int slot, const PackedModel& model, const Stream& stream) {
    return model.view_at(slots_[slot].upload(model.values(), stream));
  }

 private:
  DeviceArray<float> slots_[2];
};

std::unique_ptr<Backend> make_backend(const std::shared_ptr<const Points>& points, int block_size);
std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points, int block_size);

namespace doubles {
std::unique_ptr<Backend> make_backend(const std::shared_ptr<const cuda::Points>& points, int block_size);
}

}  // namespace kstep::cuda
