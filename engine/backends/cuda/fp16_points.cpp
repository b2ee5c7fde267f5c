// Makes the copy of the points in half precision.
#include "engine/backends/cuda/fp16_points.h"

#include "engine/backends/cuda/points.h"

namespace kstep::cuda {

std::shared_ptr<const Fp16Points> SharedFp16Points::copy_of(const PointsView& points,
                                                            const Stream& stream) const {
  const std::lock_guard lock(mutex_);
  if (std::shared_ptr<const Fp16Points> copy = copy_.lock()) return copy;
  const size_t padded = points.blocks() * kBlockPoints;
  if (padded * Fp16Points::bytes_with_label_and_distance(points.d) + kReservedBytes > free_bytes())
    return nullptr;
  const auto copy = std::make_shared<Fp16Points>();
  round_points(stream, points,
               {copy->fragments.reserve(Fp16PointsView::fragments_for(padded, points.d)),
                copy->errors.reserve(padded)});
  stream.wait();  // before another stream reads it
  copy_ = copy;
  return copy;
}

}  // namespace kstep::cuda
