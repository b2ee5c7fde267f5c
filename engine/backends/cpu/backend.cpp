// The CPU back end: hands each request to its pass.
#include <optional>

#include "engine/backends/cpu/cpu.h"
#include "engine/backends/cpu/passes.h"
#include "engine/backends/float32/float_backend.h"
#include "engine/base/errors.h"

namespace kstep::cpu {
namespace {

class CpuBackend final : public FloatBackend {
 public:
  explicit CpuBackend(std::shared_ptr<const Points> points)
      : FloatBackend(points->data(), points->data().squares(), points->tiled()), points_(std::move(points)) {}

  Labels label(const Model& model) override {
    return label_points(*points_, PackedModel(model, data()).view());
  }
  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    return cross_labels(*points_, PackedModel(a, data()).view(), PackedModel(b, data()).view(), progress);
  }
  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    return first_members(*points_, PackedModel(model, data()).view(), c, most, progress);
  }
  std::unique_ptr<MinDistances> min_distances() override { return make_min_distances(*points_); }

 private:
  ExactSums tile_pass(const PackedModel& centroids, const PackedModel& previous,
                      Progress& progress) override {
    return kmeans_on_tiles(*points_, centroids.view(), previous.view(), progress);
  }

  void dense_pass(const PackedModel& centroids, bool fresh, ExactSums& sums, Progress& progress) override {
    if (fresh) {
      labels_.assign(data().n(), kUnlabelled);
      renew_bounds(centroids.view());
    }
    if (bounds_) {
      kmeans_bounded(*points_, centroids.view(), *bounds_, labels_, sums, progress);
    } else {
      kmeans_dense(*points_, centroids.view(), labels_, sums, progress);
    }
  }

  // The bounds only save time, so a fit that has no room for them goes without.
  void renew_bounds(const ModelView& centroids) {
    bounds_.reset();
    if (!DistanceBounds::pay_off(centroids)) return;
    try {
      bounds_.emplace(points_->view(), centroids.k);
    } catch (const MachineError&) {
      return;
    } catch (const std::bad_alloc&) {
      return;
    }
  }

  std::vector<double> moments_pass(const PackedModel& model, bool in_double, Progress& progress) override {
    return mixture_moments(*points_, model.view(), in_double, progress);
  }

  std::shared_ptr<const Points> points_;
  std::vector<uint16_t> labels_;
  std::optional<DistanceBounds> bounds_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::shared_ptr<const Points> points) {
  return std::make_unique<CpuBackend>(std::move(points));
}

}  // namespace kstep::cpu
