// Recognises traces that are sparse, sorted or appended, and programs that had other data.
#include "engine/check/diagnosis/description/hints.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/setting.h"
#include "engine/base/text.h"

namespace kstep::check {
namespace {

using Field = Difference::Field;

constexpr size_t kMostSkippedIterations = 25;
constexpr double kFaissRowsPerCentroid = 256;

// The least and the greatest value in column `j`.
std::pair<double, double> extent_of(const Float64Points& points, size_t j) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (uint64_t i = 0; i < points.n; ++i) {
    low = std::min(low, points.row(i)[j]);
    high = std::max(high, points.row(i)[j]);
  }
  return {low, high};
}

// Whether, in some column, most means lie far beyond every row both before the step and after it.
bool lies_outside_data(const Transition& step) {
  const Float64Points& points = step.points;
  for (size_t j = 0; j < points.d; ++j) {
    const auto [low, high] = extent_of(points, j);
    const auto is_outside = [&](const TracedState& state) {
      size_t count = 0;
      for (size_t c = 0; c < state.model.k(); ++c) {
        const double mean = state.model.mean(c)[j];
        const double margin =
            (high - low) / 2 + state.uncertainty.mean(c)[j] + kMostDrift * state.magnitude(j, mean);
        count += mean < low - margin || mean > high + margin ? 1 : 0;
      }
      return 2 * count > state.model.k();
    };
    if (is_outside(step.before) && is_outside(step.after)) return true;
  }
  return false;
}

// Whether the parameters are right for data that was standardised with n - 1 in its variances.
bool fits_sample_deviation(const StepComparison& comparison) {
  const Transition& step = comparison.step;
  const Float64Points& points = step.points;
  if (!points.is_standardised || !step.units.scaled || points.n < 2) return false;
  const double factor = std::sqrt(1 - 1 / static_cast<double>(points.n));
  Units units = step.units;
  for (double& origin : units.origin) origin *= factor;
  for (double& length : units.step) length *= factor;
  RecordDigits digits = step.before.record.digits;
  digits.merge(step.after.record.digits);
  TracedState before(step.before.record, digits, units, points);
  TracedState after(step.after.record, digits, units, points);
  if (!is_usable(before.model)) return false;
  before.make_lenient(points);
  after.make_lenient(points);
  const Transition other{.points = points, .units = units, .before = before, .after = after};
  const ReplayedPass pass = replay(points, before, after.record.labels);
  return update_fits(other, pass.clusters, comparison.update);
}

// Whether the means of k-means are right for distances in which each column is divided by its length.
bool fits_scaled_distances(const StepComparison& comparison, const std::vector<double>& lengths) {
  const Transition& step = comparison.step;
  const Model& old = step.before.model;
  std::vector<int32_t> labels(step.points.n);
  for (uint64_t i = 0; i < step.points.n; ++i) {
    double least = HUGE_VAL;
    for (size_t c = 0; c < old.k(); ++c) {
      double distance = 0;
      for (size_t j = 0; j < old.d; ++j) {
        if (lengths[j] > 0) distance += std::pow((step.points.row(i)[j] - old.mean(c)[j]) / lengths[j], 2);
      }
      if (distance < least) labels[i] = static_cast<int32_t>(c);
      least = std::min(least, distance);
    }
  }
  return update_fits(step, replay(step.points, step.before, labels, {.trusts_labels = true}).clusters,
                     comparison.update);
}

// Recognises a k-means that scales its columns itself, and records its means in the file's units.
std::optional<Hint> scaling_hint(const StepComparison& comparison) {
  const Float64Points& points = comparison.step.points;
  if (comparison.step.after.model.is_mixture() || !points.scaling_errors.empty()) return std::nullopt;
  std::vector<double> deviations;
  std::vector<double> ranges;
  for (size_t j = 0; j < points.d; ++j) {
    double squares = 0;
    for (uint64_t i = 0; i < points.n; ++i) squares += std::pow(points.row(i)[j] - points.centre[j], 2);
    const auto [low, high] = extent_of(points, j);
    deviations.push_back(high > low ? std::sqrt(squares) : 0);
    ranges.push_back(high - low);
  }
  const auto hint = [](const char* words, const char* scale) {
    return Hint{
        fmt::format("the means are right for columns that are {}", words),
        fmt::format("If the program scales its data so, check it with {}.", mention(Setting::scale, scale))};
  };
  if (fits_scaled_distances(comparison, deviations)) return hint("standardised", "standard");
  if (fits_scaled_distances(comparison, ranges)) return hint("scaled to the same range", "minmax");
  return std::nullopt;
}

// Whether the labels are right but for counting from 1.
bool counts_from_one(const StepComparison& comparison) {
  std::vector<int32_t> labels = comparison.step.after.record.labels;
  if (comparison.pass.wrong.empty() || std::ranges::min(labels) < 1) return false;
  for (int32_t& label : labels) --label;
  return replay(comparison.step.points, comparison.step.before, labels).wrong.empty();
}

// Whether the means are right and the labels have the right counts, though many are wrong.
bool labels_are_reordered(const StepComparison& comparison) {
  const TraceRecord& record = comparison.step.after.record;
  if (comparison.parameters.match == Match::off || comparison.pass.wrong.size() < 3) return false;
  TraceRecord counts{.sizes = std::vector<int64_t>(record.model.k())};
  for (const int32_t label : record.labels) {
    if (label < 0 || label >= std::ssize(counts.sizes)) return false;
    ++counts.sizes[label];
  }
  return sizes_off(counts, comparison.pass.clusters).empty();
}

// Whether the right means can be paired off with the record's, judging by `count` columns from `first`.
bool means_are_reordered(const StepComparison& comparison, size_t first, size_t count) {
  const Prediction& right = comparison.prediction;
  const Model& traced = comparison.step.after.model;
  std::vector<bool> is_taken(traced.k());
  for (size_t c = 0; c < traced.k(); ++c) {
    const auto wanted = right.model.mean(c).subspan(first, count);
    std::pair<double, size_t> nearest{HUGE_VAL, c};
    for (size_t other = 0; other < traced.k(); ++other) {
      if (!is_taken[other])
        nearest =
            std::min(nearest, {squared_distance(wanted, traced.mean(other).subspan(first, count)), other});
    }
    is_taken[nearest.second] = true;
    for (size_t j = first; j < first + count; ++j) {
      if (!(std::abs(traced.mean(nearest.second)[j] - right.model.mean(c)[j]) <= right.rounding.mean(c)[j]))
        return false;
    }
  }
  return true;
}

bool columns_are_reordered(const StepComparison& comparison) {
  for (size_t j = 0; j < comparison.step.points.d; ++j) {
    if (!means_are_reordered(comparison, j, 1)) return false;
  }
  return true;
}

bool are_rows(const TracedState& state, const Float64Points& points) {
  for (size_t c = 0; c < state.model.k(); ++c) {
    bool is_row = false;
    for (uint64_t i = 0; i < points.n && !is_row; ++i) {
      is_row = true;
      for (size_t j = 0; j < points.d && is_row; ++j) {
        const double mean = state.model.mean(c)[j];
        is_row = std::abs(points.row(i)[j] - mean) <=
                 state.uncertainty.mean(c)[j] + 2 * kFloat32Roundoff * state.magnitude(j, mean);
      }
    }
    if (!is_row) return false;
  }
  return true;
}

// Whether the record is the start of another run. It repeats the first start, or lacks the fields that only
// an update has, or consists of rows of the data where the record before did not.
bool is_another_start(const Transition& step, const Model& start) {
  const auto has_assignment = [](const TraceRecord& record) {
    return !record.labels.empty() || !record.sizes.empty() || record.objective;
  };
  if (step.before.model == start || step.before.model.means == step.after.model.means) return false;
  if (step.after.model == start) return true;
  if (has_assignment(step.after.record)) return false;
  return has_assignment(step.before.record) ||
         (are_rows(step.after, step.points) && !are_rows(step.before, step.points));
}

// The number of right iterations that lead from the record before to this one, if that is 2 or more. Rounding
// makes two runs drift apart, so they need only come far nearer than one iteration does.
std::optional<size_t> iterations_spanned(const StepComparison& comparison) {
  const Transition& step = comparison.step;
  const auto misfit = [&](const Model& model) {
    return std::sqrt(squared_distance(model.means, step.after.model.means));
  };
  const auto is_reached = [&](const Model& model) {
    return compare_models(step, {model, comparison.prediction.exact, comparison.prediction.rounding},
                          step.after.model)
               .match != Match::off;
  };
  Model model = comparison.prediction.model;
  const double first = misfit(model);
  std::pair<double, size_t> nearest{first, 1};
  for (size_t count = 2; count <= kMostSkippedIterations && is_usable(model); ++count) {
    model = right_iteration(step.points, step.units, model, comparison.update);
    if (is_reached(model) && misfit(model) * 10 < first) return count;
    if (!(misfit(model) < nearest.first)) break;
    nearest = {misfit(model), count};
  }
  return nearest.first * 100 < first ? std::optional(nearest.second) : std::nullopt;
}

}  // namespace

std::optional<Hint> find_hint(const StepComparison& comparison, const Model& start, bool is_thorough) {
  const Transition& step = comparison.step;
  if (counts_from_one(comparison))
    return Hint{"the labels count from 1 and not from 0",
                "Subtract 1 from each label before it is recorded."};
  if (labels_are_reordered(comparison)) {
    return Hint{"the labels have the right counts, but are in another order than the rows, as if sorted",
                "Record the labels in the order of the data file's rows, or check against the rows in the "
                "program's order."};
  }
  if (!comparison.parameters.is_off(Field::means)) return std::nullopt;
  if (comparison.parameters.off.size() > 1 && columns_are_reordered(comparison)) {
    return Hint{means_are_reordered(comparison, 0, step.points.d)
                    ? "the clusters are right, but in another order, as if sorted"
                    : "each column of the means is right, but in an order of its own, as if sorted",
                "Record the clusters unsorted, so that each keeps its place from one record to the next."};
  }
  if (is_another_start(step, start)) {
    return Hint{
        "this record looks like the start of another run, appended to the first",
        "Give each run or restart a trace of its own, and open the file for writing, not for appending."};
  }
  if (lies_outside_data(step)) {
    return Hint{"the means lie far outside the data",
                fmt::format("Check that the data file, {} and {} are what the program computed with.",
                            mention(Setting::columns), mention(Setting::scale))};
  }
  if (!is_thorough) return std::nullopt;
  if (fits_sample_deviation(comparison)) {
    return Hint{"the means match data that was standardised with n - 1",
                fmt::format("With {}, each variance is divided by n, not n - 1. Do the same, or give the "
                            "program the scaled data that kstep exports.",
                            mention(Setting::scale, "standard"))};
  }
  if (std::optional<Hint> hint = scaling_hint(comparison)) return hint;
  if (const std::optional<size_t> count = iterations_spanned(comparison)) {
    return Hint{
        fmt::format("this record is {} right iterations after the one before, so the trace skips some",
                    *count),
        "Record the start and every update, in order."};
  }
  return std::nullopt;
}

std::optional<Hint> sampling_hint(const StepComparison& comparison) {
  const Transition& step = comparison.step;
  const Model& traced = step.after.model;
  const double sample = kFaissRowsPerCentroid * static_cast<double>(traced.k());
  const double fraction = sample / static_cast<double>(step.points.n);
  if (traced.is_mixture() || !step.after.record.labels.empty() || fraction >= 1) return std::nullopt;
  double squares = 0;  // of the errors, each in the standard errors of a sample's mean
  double count = 0;
  for (size_t at = 0; at < traced.means.size(); ++at) {
    const Moments& rows = comparison.pass.clusters[at / traced.d].rows;
    const double variance = rows.squares(at % traced.d) / rows.mass;
    if (rows.mass * fraction < 2 || variance < 1e-12) continue;
    squares += std::pow(traced.means[at] - rows.mean[at % traced.d], 2) * rows.mass * fraction /
               (variance * (1 - fraction));
    count += 1;
  }
  // Their mean is near 1 for a sample, and the nearer the more there are.
  if (!(std::abs(std::log(squares / count)) < 0.3 + 5 / std::sqrt(count))) return std::nullopt;
  return Hint{
      fmt::format("a sample of {} would differ by as much", counted(static_cast<uint64_t>(sample), "row")),
      "faiss samples 256 rows for each centroid. If the program samples, raise max_points_per_centroid or "
      "the like, so that it uses every row."};
}

}  // namespace kstep::check
