// Runs EM beside a trace of means. Each E-step takes its means from the trace, and its weights and
// covariances from the M-step before. If the trace is of EM, these soon approach the program's own, whatever
// they were at first.
#include "engine/check/diagnosis/description/means_of_em.h"

#include <utility>

namespace kstep::check {
namespace {

constexpr size_t kMostSteps = 30;
constexpr size_t kSettlingSteps = 15;
constexpr double kMostWorkOfPass = 5e8;  // in multiplications

// EM explains a step if it misses the means by a small part of what k-means does. The part may be larger
// where the means move smoothly, as they do under EM. Under hard assignments they jump, and then stop dead.
constexpr double kPreciseMiss = 1.0 / 50;
constexpr double kSmoothMiss = 1.0 / 3;
constexpr double kSmoothCosine = 0.9;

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

// How far `model` misses the record's means, as a part of what k-means does. EM leaves means that nearly
// coincide where they are, whatever put them there, so the distance between them sets a limit.
double relative_miss(const Model& model, const CheckedRecord& record) {
  const Model& traced = *record.traced;
  double spread = 0;
  for (size_t c = 1; c < traced.k(); ++c)
    spread = std::max(spread, squared_distance(traced.mean(c), traced.mean(0)));
  return distance_between(model, traced) /
         std::min(distance_between(*record.right, traced), std::sqrt(spread) / 4);
}

// Whether the means move on in step `t` in nearly the direction of the step before, which was not k-means
// either.
bool moves_smoothly(std::span<const CheckedRecord> records, size_t t) {
  if (t < 2 || records[t - 1].grade != Grade::wrong) return false;
  const double before = distance_between(*records[t - 2].traced, *records[t - 1].traced);
  const double now = distance_between(*records[t - 1].traced, *records[t].traced);
  const double both = distance_between(*records[t - 2].traced, *records[t].traced);
  return now > 0 && before > 0 &&
         both * both - before * before - now * now > 2 * kSmoothCosine * before * now;
}

// Whether the means ever stop after a move that is far larger than the trace's resolution.
bool stops_dead(std::span<const CheckedRecord> records, double resolution) {
  for (size_t t = 2; t < records.size(); ++t) {
    const double before = distance_between(*records[t - 2].traced, *records[t - 1].traced);
    if (records[t].grade == Grade::wrong && *records[t].traced == *records[t - 1].traced &&
        before > 1e-4 + 100 * resolution)
      return true;
  }
  return false;
}

// Whether EM of one kind of covariance, from `model`, comes to explain two steps in a row. The last step is
// repeated, since the weights and covariances of a run that has converged are those to which its means lead.
bool follows(Model model, CovarianceKind kind, std::span<const CheckedRecord> records,
             const Float64Points& points, const Units& units) {
  std::vector<double> misses;
  bool explains_previous = false;
  for (size_t step = 1; step < records.size() + kSettlingSteps && is_usable(model); ++step) {
    const size_t t = std::min(step, records.size() - 1);
    model.means = records[t - 1].traced->means;
    model = right_iteration(points, units, model, {kind, Settings().reg});
    const double miss = relative_miss(model, records[t]);
    const bool explains =
        records[t].grade == Grade::wrong && miss < (moves_smoothly(records, t) ? kSmoothMiss : kPreciseMiss);
    if (std::exchange(explains_previous, explains) && explains) return true;
    // Give up once the misses have stopped shrinking.
    misses.push_back(miss);
    if (misses.size() > 5 && !(miss < 0.9 * misses[misses.size() - 5])) break;
  }
  return false;
}

}  // namespace

bool are_means_of_em(const std::vector<CheckedRecord>& records, const Float64Points& points,
                     const Units& units, double resolution) {
  const Model& first = *records[0].traced;
  const double work =
      static_cast<double>(points.n * first.k()) * static_cast<double>(points.d * points.d + 30);
  if (first.k() == 1 || work > kMostWorkOfPass || points.d > kMaxFullColumns) return false;
  size_t count = 1;
  while (count < std::min(records.size(), kMostSteps + 1) && records[count].usable) ++count;
  if (count == 1 || stops_dead(records, resolution)) return false;

  std::pair<double, Model> best{HUGE_VAL, {}};
  for (Model& start : likely_starts(first, points, units)) {
    const double misfit = relative_miss(right_iteration(points, units, start, {}), records[1]);
    if (best.second.means.empty() || misfit < best.first) best = {misfit, std::move(start)};
  }
  if (records[1].grade == Grade::wrong && best.first < kPreciseMiss) return true;
  if (best.second.means.empty()) return false;
  return std::ranges::any_of(
      std::array{CovarianceKind::full, CovarianceKind::diag, CovarianceKind::spherical, CovarianceKind::tied},
      [&](CovarianceKind kind) {
        return follows(best.second, kind, std::span(records).first(count), points, units);
      });
}

}  // namespace kstep::check
