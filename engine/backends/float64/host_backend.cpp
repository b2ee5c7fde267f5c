// The CPU's passes in double precision: dense, threaded, and a block of points at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <utility>

#include "engine/backends/float64/double_backend.h"
#include "engine/base/memory.h"

namespace kstep::float64 {
namespace {

using Column = std::array<double, kBlockPoints>;  // a value for each point of a block

struct Points {
  uint64_t n;
  size_t d;
  std::vector<double> values;

  const double* block(size_t index) const { return &values[index * kBlockPoints * d]; }
  size_t count_in(size_t block_index) const { return piece_length(n, block_index, kBlockPoints); }
};

// Adds up `size` doubles over all blocks. Each slice of blocks has sums of its own, and those are added in
// order, so the result is the same for any number of threads.
std::vector<double> sum_over_slices(const Points& points, size_t size,
                                    const std::function<void(size_t begin, size_t end, double* sums)>& add) {
  constexpr size_t kMostValues = size_t{1} << 24;  // in the sums of all slices
  const Slices slices(blocks_for(points.n), 4, std::min<size_t>(256, kMostValues / size));
  std::vector<double> sums(slices.size() * size);
  slices.run([&](size_t slice, size_t begin, size_t end) { add(begin, end, &sums[slice * size]); });
  for (size_t i = size; i < sums.size(); ++i) sums[i % size] += sums[i];
  return {sums.begin(), sums.begin() + static_cast<ptrdiff_t>(size)};
}

Column squared_distances(const double* block, const double* mean, size_t d) {
  Column sums{};
  for (size_t j = 0; j < d; ++j) {
    const double* x = block + j * kBlockPoints;
    for (size_t p = 0; p < kBlockPoints; ++p) sums[p] += (x[p] - mean[j]) * (x[p] - mean[j]);
  }
  return sums;
}

Column scores_of(const double* block, const ModelView& model, size_t c) {
  Column scores;
  if (!model.is_mixture) {
    std::ranges::transform(squared_distances(block, model.mean(c), model.d), scores.begin(), std::negate());
    return scores;
  }
  scores.fill(model.constant(c));
  for (size_t i = 0; i < model.d; ++i) {
    Column whitened{};
    for (size_t j = model.diagonal ? i : 0; j <= i; ++j) {
      const double* x = block + j * kBlockPoints;
      const double mean = model.mean(c)[j];
      const double factor = model.whitening(c)[model.diagonal ? j : i * model.d + j];
      for (size_t p = 0; p < kBlockPoints; ++p) whitened[p] += factor * (x[p] - mean);
    }
    for (size_t p = 0; p < kBlockPoints; ++p) scores[p] -= whitened[p] * whitened[p] / 2;
  }
  return scores;
}

// The labels of a block's points and, under a mixture, their responsibilities.
class BlockPosterior {
 public:
  explicit BlockPosterior(const ModelView& model)
      : responsibilities(model.is_mixture ? model.k : 0), model_(model) {}

  void evaluate(const double* block) {
    labels.fill(0);
    scores.fill(-INFINITY);
    for (uint64_t c = 0; c < model_.k; ++c) {
      const Column own = scores_of(block, model_, c);
      for (size_t p = 0; p < kBlockPoints; ++p) {
        labels[p] = own[p] > scores[p] ? c : labels[p];
        scores[p] = std::max(scores[p], own[p]);
      }
      if (model_.is_mixture) responsibilities[c] = own;
    }
    if (model_.is_mixture) normalise();
  }

  std::array<uint64_t, kBlockPoints>
      labels{};     // as wide as the scores, so that both fit the same vector lanes
  Column scores{};  // the best under k-means, and the log-likelihood under a mixture
  std::vector<Column> responsibilities;

 private:
  void normalise() {
    Column sums{};
    for (Column& own : responsibilities) {
      for (size_t p = 0; p < kBlockPoints; ++p) {
        own[p] = scores[p] - own[p] > kNegligibleNats ? 0 : std::exp(own[p] - scores[p]);
        sums[p] += own[p];
      }
    }
    for (Column& own : responsibilities) {
      for (size_t p = 0; p < kBlockPoints; ++p) own[p] /= sums[p];
    }
    for (size_t p = 0; p < kBlockPoints; ++p) scores[p] += std::log(sums[p]);
  }

  ModelView model_;
};

// `offset` is scratch, with room for d values.
void add_moments(const double* point, const double* origin, double weight, TotalsLayout layout,
                 double* offset, double* totals) {
  totals[TotalsLayout::kMass] += weight;
  for (size_t i = 0; i < layout.d; ++i) {
    offset[i] = point[i * kBlockPoints] - origin[i];
    const double weighted = weight * offset[i];
    totals[TotalsLayout::kOffsets + i] += weighted;
    double* products = totals + layout.product(i, 0);
    for (size_t j = layout.diagonal ? i : 0; j <= i; ++j) products[j] += weighted * offset[j];
  }
}

class HostMinDistances final : public MinDistances {
 public:
  explicit HostMinDistances(const Points& points) : points_(points) {
    require_memory(points.n * sizeof(double), "the distances from the centroids");
    distances_.assign(points.n, INFINITY);
  }

  void lower(std::span<const double> centroid) override {
    parallel_for(blocks_for(points_.n), [&](size_t b) {
      const Column own = squared_distances(points_.block(b), centroid.data(), points_.d);
      for (size_t p = 0; p < points_.count_in(b); ++p) distance(b, p) = std::min(distance(b, p), own[p]);
    });
  }

  void measure(const Model& labelling, const Model& targets) override {
    const PackedModel packed(labelling);
    parallel_for(blocks_for(points_.n), [&](size_t b) {
      BlockPosterior posterior(packed.view());
      posterior.evaluate(points_.block(b));
      std::vector<double> point(points_.d);
      for (size_t p = 0; p < points_.count_in(b); ++p) {
        for (size_t j = 0; j < points_.d; ++j) point[j] = points_.block(b)[j * kBlockPoints + p];
        distance(b, p) = squared_distance(point, targets.mean(posterior.labels[p]));
      }
    });
  }

  std::vector<double> totals_with(const Model& candidates) override {
    return sum_over_slices(points_, candidates.k(), [&](size_t begin, size_t end, double* totals) {
      for (size_t b = begin; b < end; ++b) {
        for (size_t c = 0; c < candidates.k(); ++c) {
          const Column own = squared_distances(points_.block(b), candidates.mean(c).data(), points_.d);
          for (size_t p = 0; p < points_.count_in(b); ++p) totals[c] += std::min(distance(b, p), own[p]);
        }
      }
    });
  }

  double total_of_roots() override {
    double total = 0;
    for (const double squared : distances_) total += std::sqrt(squared);
    return total;
  }

  std::vector<uint32_t> sample_points(const WeightedSampler& sampler, size_t count) override {
    TopK all(count);
    std::mutex mutex;
    Slices(points_.n, 16384, 256).run([&](size_t, size_t begin, size_t end) {
      TopK own(count);
      for (size_t i = begin; i < end; ++i)
        own.offer(sampler.key(static_cast<float>(distances_[i]), static_cast<uint32_t>(i), own.cutoff()));
      const std::lock_guard lock(mutex);
      all.merge(own);
    });
    return all.points();
  }

 private:
  double& distance(size_t block, size_t p) { return distances_[block * kBlockPoints + p]; }

  const Points& points_;
  std::vector<double> distances_;
};

class HostBackend final : public DoubleBackend {
 public:
  explicit HostBackend(std::shared_ptr<const Points> points) : points_(std::move(points)) {}

  std::unique_ptr<MinDistances> min_distances() override {
    return std::make_unique<HostMinDistances>(*points_);
  }

 private:
  Labels label_pass(const PackedModel& packed, Progress& progress) override {
    const ModelView model = packed.view();
    require_memory(points_->n * (model.is_mixture ? 6 : 2), "labelling the points");
    Labels labels{std::vector<uint16_t>(points_->n), std::vector<float>(model.is_mixture ? points_->n : 0)};
    Slices(blocks_for(points_->n), 4, 256).run([&](size_t, size_t begin, size_t end) {
      BlockPosterior posterior(model);
      for (size_t b = begin; b < end; ++b) {
        posterior.evaluate(points_->block(b));
        for (size_t p = 0; p < points_->count_in(b); ++p) {
          const size_t label = posterior.labels[p];
          labels.clusters[b * kBlockPoints + p] = static_cast<uint16_t>(label);
          if (model.is_mixture)
            labels.probabilities[b * kBlockPoints + p] =
                static_cast<float>(posterior.responsibilities[label][p]);
        }
        progress.advance();
      }
    });
    return labels;
  }

  std::vector<double> totals_pass(const PackedModel& packed, const std::vector<double>& origins,
                                  TotalsLayout layout, Progress& progress) override {
    const ModelView model = packed.view();
    labels_.resize(points_->n);
    return sum_over_slices(*points_, model.k * layout.size(), [&](size_t begin, size_t end, double* totals) {
      BlockPosterior posterior(model);
      std::vector<double> offset(model.d);
      for (size_t b = begin; b < end; ++b) {
        posterior.evaluate(points_->block(b));
        const auto add = [&](size_t p, size_t c, double weight) {
          add_moments(points_->block(b) + p, &origins[c * model.d], weight, layout, offset.data(),
                      totals + c * layout.size());
        };
        for (size_t p = 0; p < points_->count_in(b); ++p) {
          const auto label = static_cast<uint16_t>(posterior.labels[p]);
          double* own = totals + label * layout.size();
          own[TotalsLayout::kSize] += 1;
          own[TotalsLayout::kScore] += posterior.scores[p];
          own[TotalsLayout::kChanged] += std::exchange(labels_[b * kBlockPoints + p], label) != label ? 1 : 0;
          if (!model.is_mixture) add(p, label, 1);
          for (size_t c = 0; c < posterior.responsibilities.size(); ++c) {
            if (posterior.responsibilities[c][p] > 0) add(p, c, posterior.responsibilities[c][p]);
          }
        }
        progress.advance();
      }
    });
  }

  std::shared_ptr<const Points> points_;
  std::vector<uint16_t> labels_;
};

}  // namespace

BackendFactory host_backends(const Dataset& data, Progress& progress) {
  const size_t count = blocks_for(data.n()) * kBlockPoints * data.d();
  require_memory(count * sizeof(double), "holding the points in double precision");
  progress.begin("Copying the points", data.table().rows);
  const auto points = std::make_shared<Points>(Points{data.n(), data.d(), std::vector<double>(count)});
  write_blocks(data, 0, blocks_for(data.n()), points->values.data(), progress);
  return [points] { return std::make_unique<HostBackend>(points); };
}

}  // namespace kstep::float64
