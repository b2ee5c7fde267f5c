// What the CPU and CUDA back ends share: everything but the passes themselves.
#include "engine/backends/float32/float_backend.h"

namespace kstep {

Sums FloatBackend::assign(const Model& centroids, const Model* previous, Progress& progress) {
  if (tiled_) {
    const PackedModel before = previous != nullptr ? PackedModel(*previous, data_) : PackedModel();
    return tile_pass(PackedModel(centroids, data_), before, progress).finish(centroids, data_);
  }
  // After a new start nearly every label changes. Adding each point afresh is half the work of moving it.
  if (previous == nullptr) cached_centroids_.clear();
  if (previous != nullptr && previous->means != cached_centroids_) relabel(*previous, progress);
  relabel(centroids, progress);
  if (previous == nullptr) cached_sums_.changed = 0;
  return cached_sums_.finish(centroids, data_);
}

void FloatBackend::relabel(const Model& centroids, Progress& progress) {
  const bool fresh = cached_centroids_.size() != centroids.means.size();
  if (fresh) cached_sums_ = ExactSums(centroids.k(), centroids.d);
  cached_centroids_.clear();  // a pass that is cancelled leaves the cache half written
  cached_sums_.changed = 0;
  dense_pass(PackedModel(centroids, data_), fresh, cached_sums_, progress);
  cached_centroids_ = centroids.means;
}

Sums FloatBackend::moments(const Model& model, bool diagonal, Progress& progress) {
  const PackedModel packed(model, data_, diagonal);
  std::vector<double> totals = moments_pass(packed, false, progress);
  if (packed.needs_double(totals)) totals = moments_pass(packed, true, progress);
  return packed.unpack(totals, model, diagonal);
}

}  // namespace kstep
