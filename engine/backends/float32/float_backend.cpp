// What the CPU and CUDA back ends share: everything but the passes themselves.
#include "engine/backends/float32/float_backend.h"

#include <future>
#include <utility>

namespace kstep {

Sums FloatBackend::assign(const Model& centroids, const Model* previous, Progress& progress) {
  if (tiled_) {
    const PackedModel before = previous != nullptr ? PackedModel(*previous, data_) : PackedModel();
    return finisher_.finish(tile_pass(PackedModel(centroids, data_), before, progress), centroids.means);
  }
  // After a new start nearly every label changes. Adding each point afresh is half the work of moving it.
  if (previous == nullptr) has_cache_ = false;
  if (previous != nullptr && !(has_cache_ && cached_centroids_.holds_centroids(*previous)))
    relabel(*previous, progress);
  // Copying a large model takes about a millisecond, which another thread can spend during the pass.
  constexpr size_t kLeastValuesForThread = 1 << 17;
  const bool is_large = centroids.means.size() >= kLeastValuesForThread;
  std::future<std::vector<double>> means =
      std::async(is_large ? std::launch::async : std::launch::deferred, [&] { return centroids.means; });
  relabel(centroids, progress);
  if (previous == nullptr) cached_sums_.changed = 0;
  return finisher_.finish(cached_sums_, means.get());
}

void FloatBackend::relabel(const Model& centroids, Progress& progress) {
  // A pass that is cancelled leaves the cache half written.
  const bool fresh = !std::exchange(has_cache_, false) || cached_sums_.counts.size() != centroids.k();
  if (fresh) cached_sums_ = ExactSums(centroids.k(), centroids.d);
  cached_sums_.changed = 0;
  cached_centroids_.set_centroids(centroids);
  dense_pass(cached_centroids_, fresh, cached_sums_, progress);
  has_cache_ = true;
}

Sums FloatBackend::moments(const Model& model, bool diagonal, Progress& progress) {
  const PackedModel packed(model, data_, diagonal);
  std::vector<double> totals = moments_pass(packed, false, progress);
  if (packed.needs_double(totals)) totals = moments_pass(packed, true, progress);
  return packed.unpack(totals, model, diagonal);
}

}  // namespace kstep
