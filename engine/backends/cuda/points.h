// The points on the GPU, as the back end and the rasterizer share them.
#pragma once

#include <mutex>

#include "engine/backends/cuda/cuda.h"
#include "engine/backends/cuda/fp16_points.h"
#include "engine/backends/cuda/kernels.h"

namespace kstep::cuda {

// The GPU memory that is kept free of points, for partial sums, pictures and the like.
constexpr uint64_t kReservedBytes = uint64_t{512} << 20;

// GPU copies of immutable arrays that have a value for each point, such as an unfitted column. All the
// rasterizers of a dataset share them, and a copy is freed when the last of them drops it.
template <typename T>
class SharedCopies {
 public:
  struct Copy {
    std::shared_ptr<const std::vector<T>> original;
    DeviceArray<T> values;
  };

  // Null for null. Any thread may call it.
  std::shared_ptr<const Copy> copy_of(const std::shared_ptr<const std::vector<T>>& original,
                                      const Stream& stream) const {
    if (!original) return nullptr;
    const std::lock_guard lock(mutex_);
    std::erase_if(copies_, [](const std::weak_ptr<const Copy>& copy) { return copy.expired(); });
    for (const std::weak_ptr<const Copy>& each : copies_) {
      if (std::shared_ptr<const Copy> copy = each.lock(); copy && copy->original == original) return copy;
    }
    const auto copy = std::make_shared<Copy>(Copy{original});
    copy->values.upload(*original, stream);
    stream.wait();  // before another stream reads it
    copies_.push_back(copy);
    return copy;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::vector<std::weak_ptr<const Copy>> copies_;
};

// Any thread may read it once `open` has built it. Only the shared copies change after that.
struct Points {
  explicit Points(const Dataset& dataset) : data(dataset) {}

  const Dataset& data;
  DeviceArray<float> values;  // in the layout of blocks.h
  DeviceArray<float> quanta_per_unit;
  std::vector<WideInteger> squares;  // those of Dataset::squares, which the host need not compute
  DeviceArray<double> doubles;  // the same points in the dataset's order; empty unless fits are in double
  DeviceArray<uint32_t> ids;    // this and the tiles are empty unless the points are tiled
  DeviceArray<Tile> leaves;
  DeviceArray<Tile> groups;
  SharedCopies<float> unfitted_columns;
  SharedCopies<uint16_t> classes;
  SharedFp16Points fp16;

  bool tiled() const { return leaves.get() != nullptr; }
  PointsView view() const {
    return {.values = values.get(), .ids = ids.get(), .n = data.n(), .d = static_cast<uint32_t>(data.d())};
  }
  TilesView tiles() const { return {leaves.get(), groups.get()}; }
};

std::unique_ptr<Backend> make_backend(const std::shared_ptr<const Points>& points, int block_size);
std::unique_ptr<PointRasterizer> make_rasterizer(std::shared_ptr<const Points> points, int block_size);

namespace doubles {
std::unique_ptr<Backend> make_backend(const std::shared_ptr<const cuda::Points>& points, int block_size);
}

}  // namespace kstep::cuda
