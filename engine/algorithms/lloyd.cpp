// Lloyd's algorithm for k-means.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "engine/algorithms/algorithm.h"
#include "engine/base/text.h"
#include "engine/cluster/cluster_slices.h"

namespace kstep {
namespace {

// Moves each empty cluster onto one of the rows that are farthest from their own centroids.
void relocate_empty(Model& model, const Step& step, FitContext& fit_context) {
  std::vector<size_t> empty;
  for (size_t c = 0; c < model.k(); ++c) {
    if (step.sums->sizes[c] == 0 && !model.frozen(c)) empty.push_back(c);
  }
  if (empty.empty()) return;
  const std::unique_ptr<MinDistances> min_distances = fit_context.backend.min_distances();
  min_distances->measure(*step.labelling, model);
  const std::vector<uint32_t> points = min_distances->sample_points(WeightedSampler{}, empty.size());
  for (size_t i = 0; i < points.size(); ++i) {
    const std::vector<double> point = fit_context.data.exact_point(points[i]);
    std::copy(point.begin(), point.end(), &model.means[empty[i] * model.d]);
  }
}

class Lloyd final : public Algorithm {
 public:
  const AlgorithmTitles& titles() const override { return titles_; }
  AlgorithmKeys keys() const override { return {"inertia", "assign", "update"}; }
  bool assigns_to_nearest() const override { return true; }

  bool maximizes() const override { return false; }
  double rounding_error(double objective, const Dataset& data) const override {
    return 1e-6 * objective + 1e-12 * data.unit() * data.unit();
  }
  double gain_unit(double objective, const Dataset&) const override { return objective; }
  std::string difference_text(double objective, double other) const override {
    if (objective == 0) return rounded(other, 3);
    const double percent = 100 * std::abs(other / objective - 1);
    return to_resolution(percent, percent < 0.1 ? 0.01 : 0.1) + "%";
  }
  bool can_stop_on(StopRule::Kind kind) const override {
    using enum StopRule::Kind;
    return kind == labels || kind == shift || kind == inertia || kind == distance;
  }

  bool fits(const Model& model) const override { return !model.is_mixture(); }
  Estimate conform(Model model, const Settings&, const Dataset&) const override { return {std::move(model)}; }
  Sums initial_sums(const Step& previous, FitContext&) const override { return *previous.sums; }

  Assignment assign(const Step& step, FitContext& fit_context) const override {
    // The pass itself counts the rows that changed, if the earlier model had the same clusters.
    const Model* previous = step.last_labelling.get();
    const bool same_clusters = previous != nullptr && fits(*previous) && previous->has_ids_of(*step.model);
    Assignment result{
        fit_context.backend.assign(*step.model, same_clusters ? previous : nullptr, fit_context.progress)};
    result.objective = result.sums.objective * fit_context.data.unit() * fit_context.data.unit();
    result.changed = same_clusters ? std::optional(result.sums.changed) : changed_rows(step, fit_context);
    return result;
  }

  Estimate update(const Step& step, const Sums& sums, FitContext& fit_context) const override {
    Model model{.d = step.model->d, .means = sums.means, .identities = step.model->identities};
    if (step.settings->empty == EmptyPolicy::farthest) relocate_empty(model, step, fit_context);
    return {std::move(model)};
  }

  // The inertia about any centroid is that about the cluster's mean, plus its size times the squared offset.
  double objective_after(const Step& assignment, const Model& updated, const Dataset& data) const override {
    const Sums& sums = *assignment.sums;
    std::vector<double> excesses(updated.k());
    cluster_slices(updated.k(), updated.d).run([&](size_t, size_t begin, size_t end) {
      for (size_t c = begin; c < end; ++c) {
        const std::span<const double> mean(&sums.means[c * updated.d], updated.d);
        // A centroid is nearly always at its cluster's mean, and comparing is quicker than measuring.
        if (std::memcmp(updated.mean(c).data(), mean.data(), mean.size_bytes()) != 0)
          excesses[c] = static_cast<double>(sums.sizes[c]) * squared_distance(updated.mean(c), mean);
      }
    });
    return std::accumulate(excesses.begin(), excesses.end(), sums.inertia_at_means) * data.unit() *
           data.unit();
  }

 private:
  AlgorithmTitles titles_{.name = "k-means",
                          .cluster = "cluster",
                          .centre = "centroid",
                          .objective = "inertia",
                          .short_objective = "inertia",
                          .assignment = "assignment",
                          .assign_phase = "assign",
                          .update_phase = "update",
                          .assign_summary = "Each point is assigned to its nearest centroid.",
                          .update_summary = "Each centroid moves to the mean of its points.",
                          .empty_meaning = "is empty: no row is nearest to it"};
};

}  // namespace

const Algorithm& lloyd() {
  static const Lloyd algorithm;
  return algorithm;
}

}  // namespace kstep
