// The float64 back end: the plain statement of the maths, against which the tuned ones are tested.
#include "engine/backends/reference/reference.h"

#include <algorithm>
#include <cmath>

#include "engine/base/memory.h"
#include "engine/cluster/posterior.h"
#include "engine/data/survey.h"

namespace kstep {
namespace {

using Point = std::span<const double>;

struct Points {
  size_t d;
  std::vector<double> values;

  size_t size() const { return values.size() / d; }
  Point operator[](size_t i) const { return {&values[i * d], d}; }
};

class ReferenceMinDistances final : public MinDistances {
 public:
  explicit ReferenceMinDistances(const Points& points)
      : points_(points), distances_(points.size(), INFINITY) {}

  void lower(Point centroid) override {
    for (size_t i = 0; i < distances_.size(); ++i)
      distances_[i] = std::min(distances_[i], squared_distance(points_[i], centroid));
  }

  void measure(const Model& labelling, const Model& targets) override {
    const Posterior posterior(labelling);
    for (size_t i = 0; i < distances_.size(); ++i)
      distances_[i] = squared_distance(points_[i], targets.mean(posterior.label_of(points_[i])));
  }

  std::vector<double> totals_with(const Model& candidates) override {
    std::vector<double> totals(candidates.k());
    for (size_t i = 0; i < distances_.size(); ++i) {
      for (size_t c = 0; c < totals.size(); ++c) {
        totals[c] += std::min(distances_[i], squared_distance(points_[i], candidates.mean(c)));
      }
    }
    return totals;
  }

  double total_of_roots() override {
    double total = 0;
    for (const double distance : distances_) total += std::sqrt(distance);
    return total;
  }

  std::vector<uint32_t> sample_points(const WeightedSampler& sampler, size_t count) override {
    TopK top_k(count);
    for (uint32_t i = 0; i < distances_.size(); ++i)
      top_k.offer(sampler.key(static_cast<float>(distances_[i]), i, kNoKey));
    return top_k.points();
  }

 private:
  const Points& points_;
  std::vector<double> distances_;
};

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(std::shared_ptr<const Points> points)
      : owner_(std::move(points)), points_(*owner_) {}

  Sums assign(const Model& centroids, const Model* previous, Progress& progress) override {
    Sums sums = weighted_means(centroids, progress);
    for (size_t i = 0; i < points_.size(); ++i) {
      const size_t c = nearest_mean(points_[i], centroids);
      sums.objective += squared_distance(points_[i], centroids.mean(c));
      sums.inertia_at_means += squared_distance(points_[i], {&sums.means[c * points_.d], points_.d});
      if (previous != nullptr && nearest_mean(points_[i], *previous) != c) ++sums.changed;
      progress.check();
    }
    sums.masses.clear();
    return sums;
  }

  Sums moments(const Model& model, bool diagonal, Progress& progress) override {
    const size_t d = points_.d;
    const size_t size = diagonal ? d : d * d;
    Sums sums = weighted_means(model, progress);
    sums.scatters.resize(model.k() * size);
    Posterior posterior(model);
    for (size_t i = 0; i < points_.size(); ++i) {
      posterior.evaluate(points_[i]);
      for (size_t c = 0; c < model.k(); ++c) {
        if (sums.masses[c] < kEmptyMass || posterior.responsibilities[c] == 0) continue;
        const auto offset = [&](size_t j) { return points_[i][j] - sums.means[c * d + j]; };
        for (size_t e = 0; e < size; ++e) {
          const double product = diagonal ? offset(e) * offset(e) : offset(e / d) * offset(e % d);
          sums.scatters[c * size + e] += posterior.responsibilities[c] / sums.masses[c] * product;
        }
      }
      progress.check();
    }
    return sums;
  }

  Labels label(const Model& model) override {
    Labels labels;
    Posterior posterior(model);
    for (size_t i = 0; i < points_.size(); ++i) {
      posterior.evaluate(points_[i]);
      labels.clusters.push_back(static_cast<uint16_t>(posterior.label));
      if (model.is_mixture())
        labels.probabilities.push_back(static_cast<float>(posterior.responsibilities[posterior.label]));
    }
    return labels;
  }

  std::vector<uint32_t> cross(const Model& a, const Model& b, Progress& progress) override {
    std::vector<uint32_t> counts(a.k() * b.k());
    Posterior under_a(a);
    Posterior under_b(b);
    for (size_t i = 0; i < points_.size(); ++i) {
      under_a.evaluate(points_[i]);
      under_b.evaluate(points_[i]);
      ++counts[under_a.label * b.k() + under_b.label];
      progress.check();
    }
    return counts;
  }

  std::vector<uint32_t> members(const Model& model, size_t c, size_t most, Progress& progress) override {
    std::vector<uint32_t> found;
    Posterior posterior(model);
    for (uint32_t i = 0; i < points_.size() && found.size() < most; ++i) {
      posterior.evaluate(points_[i]);
      if (posterior.label == c) found.push_back(i);
      progress.check();
    }
    return found;
  }

  std::unique_ptr<MinDistances> min_distances() override {
    return std::make_unique<ReferenceMinDistances>(points_);
  }

 private:
  // Sizes, masses, means and the log-likelihood. The means are running means, so that of identical points is
  // exact.
  Sums weighted_means(const Model& model, Progress& progress) const {
    const size_t d = points_.d;
    Sums sums{std::vector<uint64_t>(model.k()), std::vector<double>(model.k() * d)};
    sums.masses.resize(model.k());
    Posterior posterior(model);
    for (size_t i = 0; i < points_.size(); ++i) {
      posterior.evaluate(points_[i]);
      ++sums.sizes[posterior.label];
      sums.objective += posterior.log_likelihood;
      for (size_t c = 0; c < model.k(); ++c) {
        if (posterior.responsibilities[c] == 0) continue;
        sums.masses[c] += posterior.responsibilities[c];
        const double rate = posterior.responsibilities[c] / sums.masses[c];
        for (size_t j = 0; j < d; ++j)
          sums.means[c * d + j] += rate * (points_[i][j] - sums.means[c * d + j]);
      }
      if (i % kBlockPoints == 0) progress.advance();
    }
    for (size_t c = 0; c < model.k(); ++c) {
      if (sums.masses[c] < kEmptyMass) std::copy_n(model.mean(c).begin(), d, &sums.means[c * d]);
    }
    return sums;
  }

  std::shared_ptr<const Points> owner_;
  const Points& points_;
};

}  // namespace

BackendFactory reference_backends(const Dataset& data, Progress& progress) {
  require_memory(data.n() * data.d() * sizeof(double), "the reference back end");
  progress.begin("Copying the points", data.table().rows);
  Points points{data.d(), data.exact_points(progress)};
  return [shared = std::make_shared<const Points>(std::move(points))] {
    return std::make_unique<ReferenceBackend>(shared);
  };
}

}  // namespace kstep
