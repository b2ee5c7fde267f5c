// What the CPU and CUDA back ends share: everything but the passes themselves.
#include "engine/backends/float32/float_backend.h"

namespace kstep {

Sums FloatBackend::assign(const Model& centres, const Model* previous, Progress& progress) {
  if (tiled_) {
    const PackedModel before = previous != nullptr ? PackedModel(*previous, data_) : PackedModel();
    return tile_pass(PackedModel(centres, data_), before, progress).finish(centres, data_);
  }
  // A new start moves nearly every point, and adding them all is less work than that.
  if (previous == nullptr) cached_centres_.clear();
  if (previous != nullptr && previous->means != cached_centres_) relabel(*previous, progress);
  relabel(centres, progress);
  if (previous == nullptr) cached_sums_.changed = 0;
  return cached_sums_.finish(centres, data_);
}

void FloatBackend::relabel(const Model& centres, Progress& progress) {
  const bool fresh = cached_centres_.size() != centres.means.size();
  if (fresh) cached_sums_ = ExactSums(centres.k(), centres.d);
  cached_centres_.clear();  // a pass that is cancelled leaves the cache half written
  cached_sums_.changed = 0;
  cached_sums_.add(dense_pass(PackedModel(centres, data_), fresh, progress));
  cached_centres_ = centres.means;
}

Sums FloatBackend::moments(const Model& model, bool diagonal, Progress& progress) {
  const PackedModel packed(model, data_, diagonal);
  std::vector<double> totals = moments_pass(packed, false, progress);
  if (packed.needs_double(totals)) totals = moments_pass(packed, true, progress);
  return packed.unpack(totals, model, diagonal);
}

}  // namespace kstep
