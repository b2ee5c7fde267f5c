// MinDistances on the CPU.
#include <algorithm>
#include <mutex>

#include "engine/backends/cpu/passes.h"
#include "engine/backends/float32/packed_model.h"
#include "engine/base/memory.h"
#include "engine/base/parallel.h"

namespace kstep::cpu {
namespace {

class CpuMinDistances final : public MinDistances {
 public:
  explicit CpuMinDistances(const Points& points)
      : points_(points),
        view_(points.view()),
        slices_(view_.blocks(), 32, 256),
        distances_(view_.blocks() * kBlockPoints) {
    std::fill_n(distances_.begin(), view_.n, INFINITY);  // the padding stays 0, and so counts for nothing
  }

  void lower(std::span<const double> centroid) override {
    const std::vector<float> values(centroid.begin(), centroid.end());
    slices_.run([&](size_t, size_t begin, size_t end) {
      for (size_t b = begin; b < end; ++b)
        lower_distances(view_.block(b), view_.d, values.data(), distances_in(b), distances_in(b));
    });
  }

  void measure(const Model& labelling, const Model& targets) override {
    const Labels labels = label_points(points_, PackedModel(labelling, points_.data()).view());
    const PackedModel means(targets, points_.data());
    slices_.run([&](size_t, size_t begin, size_t end) {
      for (size_t i = begin * kBlockPoints; i < std::min<size_t>(view_.n, end * kBlockPoints); ++i) {
        const float* mean = means.view().mean(labels.clusters[view_.id(i)]);
        distances_[i] = squared_distance(view_.point(i), kBlockPoints, mean, view_.d);
      }
    });
  }

  std::vector<double> totals_with(const Model& candidates) override {
    const PackedModel packed(candidates, points_.data());
    return sum_blocks(candidates.k(), [&](size_t b, uint32_t c) {
      BlockFloats lowered;
      return lower_distances(view_.block(b), view_.d, packed.view().mean(c), distances_in(b), lowered.data());
    });
  }

  double total_of_roots() override {
    return sum_blocks(1, [&](size_t b, uint32_t) {
      double sum = 0;
      for (uint32_t i = 0; i < kBlockPoints; ++i) sum += std::sqrt(distances_in(b)[i]);
      return sum;
    })[0];
  }

  std::vector<uint32_t> sample_points(const WeightedSampler& sampler, size_t count) override {
    TopK top_k(count);
    std::mutex mutex;
    slices_.run([&](size_t, size_t begin, size_t end) {
      TopK slice_top_k(count);
      for (size_t i = begin * kBlockPoints; i < end * kBlockPoints; ++i) {
        slice_top_k.offer(sampler.key(distances_[i], view_.id(i), slice_top_k.cutoff()));
      }
      const std::lock_guard lock(mutex);
      top_k.merge(slice_top_k);
    });
    return top_k.points();
  }

 private:
  float* distances_in(size_t block) { return &distances_[block * kBlockPoints]; }

  // For each i below `count`, the sum of term(block, i) over all blocks, in a fixed order.
  template <typename Term>
  std::vector<double> sum_blocks(size_t count, const Term& term) {
    std::vector<std::vector<double>> parts(slices_.size());
    slices_.run([&](size_t slice, size_t begin, size_t end) {
      parts[slice].resize(count);
      for (size_t b = begin; b < end; ++b) {
        for (uint32_t i = 0; i < count; ++i) parts[slice][i] += term(b, i);
      }
    });
    return add_in_order(std::move(parts));
  }

  const Points& points_;
  PointsView view_;
  Slices slices_;
  std::vector<float> distances_;  // by position
};

}  // namespace

std::unique_ptr<MinDistances> make_min_distances(const Points& points) {
  require_memory(points.view().n * sizeof(float), "measuring each point's distance");
  return std::make_unique<CpuMinDistances>(points);
}

}  // namespace kstep::cpu
