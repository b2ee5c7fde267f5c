// The points on the card, as the back end and the painter share them.
#pragma once

#include "engine/backends/cuda/cuda.h"
#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

// Immutable once `open` has built it.
struct Points {
  const Dataset& data;
  Array<float> values;
  Array<float> quanta_per_unit;
  Array<uint32_t> ids;  // this and the tiles are empty unless the points are tiled
  Array<Tile> leaves;
  Array<Tile> groups;

  bool tiled() const { return leaves.get() != nullptr; }
  PointsView view() const { return {values.get(), ids.get(), data.n(), static_cast<uint32_t>(data.d())}; }
  TilesView tiles() const { return {leaves.get(), groups.get()}; }
};

// The two models that one pass can need, on the card.
class ModelSlots {
 public:
  ModelView upload(int slot, const PackedModel& model, const Stream& stream) {
    return model.view_at(slots_[slot].upload(model.values(), stream));
  }

 private:
  Array<float> slots_[2];
};

std::unique_ptr<Backend> make_backend(const std::shared_ptr<const Points>& points, int block_size);
std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points, int block_size);

}  // namespace kstep::cuda
