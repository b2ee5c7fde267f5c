// Runs EM beside a trace of means. Each E-step takes its means from the trace, and its weights and
// covariances from the M-step before. If the trace is of EM, these soon approach the program's own, whatever
// they were at first.
#include "engine/check/diagnosis/description/means_of_em.h"

namespace kstep::check {
namespace {

constexpr size_t kMostSteps = 12;
constexpr double kMostWorkOfPass = 5e8;  // in multiplications

// How much nearer than k-means EM must come: in one step, which shows a start that was guessed exactly, and
// in the later half of a longer run.
constexpr double kCloserInOneStep = 30;
constexpr double kCloserInRun = 3;

double distance_between(const Model& a, const Model& b) {
  return std::sqrt(squared_distance(a.means, b.means));
}

// The usual ways to start a mixture at these means.
std::vector<Model> likely_starts(const Model& means, const Float64Points& points, const Units& units) {
  const size_t k = means.k();
  const size_t d = points.d;
  const double reg = Settings().reg;
  const auto with_all = [&](const Model& centres, MatrixView covariance) {
    Model model = centres;
    model.weights.assign(centres.k(), 1 / static_cast<double>(centres.k()));
    for (size_t c = 0; c < centres.k(); ++c)
      model.covariances.insert(model.covariances.end(), covariance.begin(), covariance.end());
    return model;
  };
  const auto sphere = [&](double variance) {
    Matrix matrix(d * d);
    for (size_t j = 0; j < d; ++j) matrix[j * d + j] = variance;
    return matrix;
  };
  std::vector<Model> starts = {with_all(means, sphere(1 / (points.unit * points.unit)))};
  for (const CovarianceKind kind : {CovarianceKind::full, CovarianceKind::diag, CovarianceKind::spherical}) {
    // One component takes every row, and so gets the covariance of the data.
    const Model whole = right_iteration(points, units, with_all({d, points.centre}, sphere(1)), {kind, reg});
    starts.push_back(with_all(means, whole.covariances));
  }
  // Narrow components split the rows as k-means does, and get the weights and covariances of its clusters.
  Model split = right_iteration(points, units, with_all(means, sphere(1e-4 / static_cast<double>(k))),
                                {CovarianceKind::full, reg});
  split.means = means.means;
  starts.push_back(std::move(split));
  std::erase_if(starts, [](const Model& start) { return !is_usable(start); });
  return starts;
}

// Whether EM of one kind of covariance, from `model`, follows the later half of the records.
bool follows(Model model, CovarianceKind kind, std::span<const CheckedRecord> records,
             const Float64Points& points, const Units& units) {
  double em_misfit = 0;
  double kmeans_misfit = 0;
  for (size_t t = 1; t < records.size() && is_usable(model); ++t) {
    model = right_iteration(points, units, model, {kind, Settings().reg});
    const double of_em = distance_between(model, *records[t].traced);
    const double of_kmeans = distance_between(*records[t].right, *records[t].traced);
    if (t >= 3 && of_em > 2 * of_kmeans) return false;
    if (2 * t >= records.size()) {
      em_misfit += of_em;
      kmeans_misfit += of_kmeans;
    }
    model.means = records[t].traced->means;
  }
  return is_usable(model) && em_misfit * kCloserInRun < kmeans_misfit;
}

}  // namespace

bool are_means_of_em(const std::vector<CheckedRecord>& records, const Float64Points& points,
                     const Units& units) {
  const Model& first = *records[0].traced;
  const double work =
      static_cast<double>(points.n * first.k()) * static_cast<double>(points.d * points.d + 30);
  if (first.k() == 1 || work > kMostWorkOfPass || points.d > kMaxFullColumns) return false;
  size_t count = 1;
  while (count < std::min(records.size(), kMostSteps + 1) && records[count].usable) ++count;
  if (count == 1) return false;

  std::pair<double, Model> best{HUGE_VAL, {}};
  for (Model& start : likely_starts(first, points, units)) {
    const double misfit = distance_between(right_iteration(points, units, start, {}), *records[1].traced);
    if (misfit < best.first) best = {misfit, std::move(start)};
  }
  if (best.first == HUGE_VAL) return false;
  const bool is_first_wrong = records[1].grade == Grade::wrong;
  if (is_first_wrong &&
      best.first * kCloserInOneStep < distance_between(*records[1].right, *records[1].traced))
    return true;
  if (count == 2) return false;
  return std::ranges::any_of(
      std::array{CovarianceKind::full, CovarianceKind::diag, CovarianceKind::spherical, CovarianceKind::tied},
      [&](CovarianceKind kind) {
        return follows(best.second, kind, std::span(records).first(count), points, units);
      });
}

}  // namespace kstep::check
