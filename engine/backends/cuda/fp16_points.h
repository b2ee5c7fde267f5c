// The copy of a dataset's points in half precision, which wide k-means multiplies.
#pragma once

#include <mutex>

#include "engine/backends/cuda/kernels/kmeans/wide.h"

namespace kstep::cuda {

struct Fp16Points {
  // The GPU memory for each point: this copy, with 2 bytes for its label and 4 for its distance in k-means++.
  static size_t bytes_with_label_and_distance(uint32_t d) {
    return size_t{steps_for(d)} * kStepColumns * 2 + sizeof(PointError) + 6;
  }

  Fp16PointsView view() const { return {fragments.get(), errors.get()}; }

  DeviceArray<uint4> fragments;
  DeviceArray<PointError> errors;
};

// The back ends of a dataset share one copy, and the last of them frees it.
class SharedFp16Points {
 public:
  // Null if a copy would leave too little memory. The passes are then slower, but data that fits is not
  // refused. Any thread may call it.
  std::shared_ptr<const Fp16Points> copy_of(const PointsView& points, const Stream& stream) const;

 private:
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const Fp16Points> copy_;
};

}  // namespace kstep::cuda
