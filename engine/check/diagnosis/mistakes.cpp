// The known mistakes. One function for each family lists its candidates, and MistakeMatcher replays them.
#include "engine/check/diagnosis/mistakes.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/base/text.h"
#include "engine/check/diagnosis/mistake_matcher.h"

namespace kstep::check {
namespace {

using Layout = Mistake::Layout;
using SumMistake = Mistake::SumMistake;
using Candidates = std::vector<Mistake>;

// The logarithms at which a density becomes zero: in float64, in float32, and in float32 without subnormals.
constexpr std::pair<double, const char*> kUnderflows[] = {
    {-745.13, "float64"}, {-103.97, "float32"}, {-87.34, "float32"}};
constexpr const char* kLogSumExp = "Work with log densities, and subtract each row's largest before exp.";

std::string subject(const StepContext& context) {
  return is_mixture(context) ? "the parameters" : "the means";
}

Candidates stale_sums(const StepContext& context) {
  Candidates candidates;
  const auto add = [&](SumMistake sums, const char* words) {
    candidates.push_back({.cause = "sums-not-reset",
                          .message = fmt::format("{} match {}", subject(context), words),
                          .remedy = "Set every sum and count to zero before each assignment.",
                          .sums = sums});
  };
  if (!context.carried.empty())
    add(SumMistake::carried, "sums and counts that are carried over between iterations");
  if (is_mixture(context)) return candidates;
  if (!context.carried.empty()) {
    add(SumMistake::sums_carried, "sums that are carried over between iterations, with fresh counts");
    add(SumMistake::counts_carried, "counts that are carried over between iterations, with fresh sums");
  }
  add(SumMistake::onto_old_mean, "sums that start from the old means and not from zero");
  return candidates;
}

Candidates old_mean(const StepContext& context) {
  if (!is_mixture(context)) return {};
  return {{.cause = "covariance-about-old-mean",
           .message = "the covariances match ones taken about the old means",
           .remedy = "Take them about the new means, or subtract the outer product of each mean's shift.",
           .about_old_mean = true}};
}

Candidates saturated_sums(const StepContext& context) {
  Mistake sums{.cause = "sum-saturated",
               .message = "the means match float32 sums that grew too large to take in their terms",
               .remedy = "Add in double, or in blocks, or add offsets from the old mean.",
               .sums = SumMistake::float32};
  Mistake counts = sums;
  counts.sums = SumMistake::float32_counts;
  return is_mixture(context) ? Candidates{} : Candidates{sums, counts};
}

// Finds the number of last rows whose omission brings the means nearest to the trace's. The second result
// ignores cluster 0, where rows that were never assigned would end up.
std::pair<uint64_t, uint64_t> likeliest_tails(const Transition& step) {
  const Float64Points& points = step.points;
  const Model& traced = step.after.model;
  std::vector<double> masses(traced.k());
  std::vector<double> sums(traced.means.size());  // about the traced means
  std::vector<double> misfits;                    // a cluster stays put until it has a row
  for (size_t c = 0; c < traced.k(); ++c) {
    const double moved = squared_distance(step.before.model.mean(c), traced.mean(c));
    misfits.push_back(std::isfinite(moved) ? moved : 0);
  }
  std::pair<double, uint64_t> best[2] = {{HUGE_VAL, 0}, {HUGE_VAL, 0}};
  replay(points, step.before, step.after.record.labels, {},
         [&](uint64_t point, std::span<const double> responsibilities) {
           for (size_t c = 0; c < responsibilities.size(); ++c) {
             if (responsibilities[c] == 0 || !std::isfinite(traced.mean(c)[0])) continue;
             masses[c] += responsibilities[c];
             misfits[c] = 0;
             for (size_t j = 0; j < points.d; ++j) {
               double& sum = sums[c * points.d + j];
               sum += responsibilities[c] * (points.row(point)[j] - traced.mean(c)[j]);
               misfits[c] += sum * sum / (masses[c] * masses[c]);
             }
           }
           const double rest = std::accumulate(misfits.begin() + 1, misfits.end(), 0.0);
           best[0] = std::min(best[0], {rest + misfits[0], points.n - 1 - point});
           best[1] = std::min(best[1], {rest, points.n - 1 - point});
         });
  return {best[0].second, best[1].second};
}

// The likeliest block size that would leave this tail, as n mod block. A long tail after exactly 2^m rows
// points to a limit on the grid instead.
std::optional<uint64_t> block_leaving(uint64_t n, uint64_t tail) {
  for (const uint64_t block : {256, 32,  64,  128, 512,  1024, 4,    8,    10,    16,    96,
                               100, 192, 384, 768, 1000, 2048, 4096, 8192, 16384, 32768, 65536}) {
    if (tail == 1 && block < 32) continue;  // more likely a loop bound that is off by one
    if (n % block == tail && block < n && (block <= 1024 || !std::has_single_bit(n - tail))) return block;
  }
  return std::nullopt;
}

uint64_t nearest_block_tail(uint64_t n, uint64_t tail) {
  uint64_t nearest = 0;
  const auto distance = [&](uint64_t other) { return std::max(other, tail) - std::min(other, tail); };
  for (uint64_t block = 2; block < n; block *= 2) {
    if (nearest == 0 || (n % block != 0 && distance(n % block) < distance(nearest))) nearest = n % block;
  }
  return nearest;
}

Candidates dropped_rows(const StepContext& context) {
  const TraceRecord& record = context.step.after.record;
  const uint64_t n = context.step.points.n;
  Candidates candidates;
  if (context.step.after.model == context.step.before.model)
    return {};  // unmoved means would match a tail of all but the starting rows
  const auto add = [&](uint64_t tail, std::optional<int> cluster, uint64_t choices = 1) {
    const AssignRule assign_rule{.tail = tail, .tail_cluster = cluster};
    if (tail == 0 || tail >= n || std::ranges::count(candidates, assign_rule, &Mistake::assign_rule) > 0)
      return;
    const std::optional<uint64_t> block = block_leaving(n, tail);
    const std::string rows =
        (tail == 1 ? "row" : counted(tail, "row")) + (block ? fmt::format(" (n mod {})", *block) : "");
    const std::string remedy =
        block
            ? "Round the number of blocks up, as (n + block - 1) / block, and guard with row < n."
            : fmt::format(
                  "Only the first {} used. Check the limit on the grid, the stride loop or the loop's bound.",
                  n - tail == 1 ? "row is" : counted(n - tail, "row") + " are");
    candidates.push_back(
        {.cause = "rows-dropped",
         .message = cluster ? fmt::format("the means match never assigning the last {}, left in cluster {}",
                                          rows, *cluster)
                            : fmt::format("{} match leaving out the last {}", subject(context), rows),
         .remedy = remedy,
         .assign_rule = assign_rule,
         .choices = choices});
  };
  const auto [tail, tail_in_first] = likeliest_tails(context.step);
  if (!record.sizes.empty())
    add(n - std::accumulate(record.sizes.begin(), record.sizes.end(), int64_t{0}), {});
  add(nearest_block_tail(n, tail), {});
  add(tail, {}, n);
  if (is_mixture(context)) {
    const std::vector<double>& weights = record.model.weights;
    const double missing =
        (1 - std::accumulate(weights.begin(), weights.end(), 0.0)) * static_cast<double>(n);
    if (missing > 0.5 && missing < static_cast<double>(n))
      add(nearest_block_tail(n, std::llround(missing)), {});
    return candidates;
  }
  if (record.labels.empty()) {
    add(nearest_block_tail(n, tail_in_first), 0);
    add(tail_in_first, 0, n);
  } else if (const int32_t last = record.labels.back();
             !context.right.wrong.empty() && last >= 0 && static_cast<size_t>(last) < record.model.k()) {
    // The tail starts at or before the first wrong label, since a stale one is sometimes right.
    add(nearest_block_tail(n, n - context.right.wrong.front()), last);
    add(n - context.right.wrong.front(), last);
  }
  return candidates;
}

Candidates wrapped_labels(const StepContext& context) {
  if (is_mixture(context)) return {};
  const std::vector<ClusterSums>& clusters = context.right.clusters;
  std::pair<double, size_t> best{HUGE_VAL, 0};
  for (size_t m = 1; m < clusters.size(); ++m) {
    double misfit = 0;
    for (size_t c = 0; c < m; ++c) {
      Moments merged = clusters[c].rows;
      for (size_t other = c + m; other < clusters.size(); other += m) merged.merge(clusters[other].rows);
      if (merged.mass > 0) misfit += squared_distance(merged.mean, context.step.after.model.mean(c));
    }
    best = std::min(best, {misfit, m});
  }
  if (best.second == 0) return {};
  return {{.cause = "labels-wrapped",
           .message = fmt::format("the means match labels taken modulo {}", best.second),
           .remedy = "Look for a type, a mask or an array that is too narrow for k.",
           .assign_rule = {.wrap = best.second}}};
}

Candidates wrong_costs(const StepContext& context) {
  if (is_mixture(context)) {
    return {
        {.cause = "no-log-determinant",
         .message = "the parameters match densities that lack the determinant of the covariance",
         .remedy = "Subtract half the log-determinant from each log density.",
         .assign_rule = {.log_determinant = false}},
        {.cause = "no-weights",
         .message = "the parameters match responsibilities that ignore the weights",
         .remedy = "Add the log of its weight to each component's log density.",
         .assign_rule = {.weights = false}},
        {.cause = "no-log-determinant",
         .message = "the parameters match densities that lack both the determinant and the weight",
         .remedy = "Add the log of the weight to each log density, and subtract half the log-determinant.",
         .assign_rule = {.log_determinant = false, .weights = false}}};
  }
  Candidates candidates;
  for (const auto& [distance, name] :
       {std::pair(Distance::manhattan, "Manhattan"), std::pair(Distance::cosine, "cosine"),
        std::pair(Distance::chebyshev, "Chebyshev")}) {
    candidates.push_back({.cause = "wrong-distance",
                          .message = fmt::format("the means match assigning rows by {} distance", name),
                          .remedy = "Assign each row by the sum of its squared differences.",
                          .assign_rule = {.distance = distance}});
  }
  return candidates;
}

Candidates underflows(const StepContext& context) {
  Candidates candidates;
  for (const auto& [least, type] : kUnderflows) {
    if (context.right.least_exponent >= least) continue;
    for (const bool spreads : {false, true}) {
      candidates.push_back(
          {.cause = "underflow",
           .message = fmt::format("the parameters match {} densities that underflow, so that remote rows {}",
                                  type, spreads ? "go equally to all components" : "count for nothing"),
           .remedy = kLogSumExp,
           .assign_rule = {.least_exponent = least, .spreads_lost_rows = spreads}});
    }
  }
  return candidates;
}

Candidates transposed_means(const StepContext& context) {
  const Model& model = context.step.before.model;
  if (model.k() == 1 || model.d == 1) return {};
  Candidates candidates;
  for (const Layout layout : {Layout::by_columns, Layout::by_rows}) {
    const auto add = [&](const char* words, Layout read, Layout written) {
      candidates.push_back({.cause = "means-transposed",
                            .message = fmt::format("the means match being {} transposed, as d × k", words),
                            .remedy = "Index them as means[cluster * d + column], in the trace too.",
                            .read = read,
                            .written = written});
    };
    add("written", Layout::right, layout);
    add("read", layout, Layout::right);
    add("read and written", layout, layout);
  }
  return candidates;
}

std::optional<Diagnosis> half_step(const StepContext& context, const MistakeMatcher& matcher) {
  const Transition& step = context.step;
  const char* remedy = "Write each record after the update, with what the assignment before it found.";
  if (matcher.counts_are_ahead()) {
    return {
        {{"half-step", "the labels or sizes are half a step ahead: they are those of the record's own means",
          remedy}}};
  }
  if (step.after.model != step.before.model || context.next == nullptr) return std::nullopt;
  const TracedState next(*context.next, context.next->digits, step.units, step.points);
  const Transition late{.points = step.points, .units = step.units, .before = step.before, .after = next};
  const ReplayedPass pass = replay(step.points, step.before, {});
  if (!update_fits(late, pass.clusters, context.update)) return std::nullopt;
  return {
      {{"half-step", subject(context) + " are half a step behind: this update shows only in the next record",
        remedy}}};
}

}  // namespace

std::optional<Diagnosis> diagnose(const StepContext& context) {
  const MistakeMatcher matcher(context);
  if (!matcher.has_something_to_explain()) return std::nullopt;
  if (std::optional<Diagnosis> found = half_step(context, matcher)) return found;
  for (const auto family : {stale_sums, old_mean, saturated_sums, wrapped_labels, wrong_costs, underflows,
                            dropped_rows, transposed_means}) {
    if (std::optional<Diagnosis> found = matcher.best_of(family(context))) return found;
  }
  return std::nullopt;
}

std::optional<Diagnosis> diagnose_as(const StepContext& context, const Mistake& mistake) {
  const MistakeMatcher matcher(context);
  if (!matcher.has_something_to_explain()) return std::nullopt;
  return mistake.cause == "half-step" ? half_step(context, matcher) : matcher.best_of({mistake});
}

std::optional<Diagnosis> diagnose_within_tolerance(const StepContext& context, bool with_tails) {
  // On a few whole numbers, a tie that is broken the other way can give exactly what some mistake would.
  if (context.step.points.n < 100) return std::nullopt;
  // The fewer numbers there are to match, the likelier it is that some candidate matches them by chance.
  const size_t numbers = context.step.before.model.means.size();
  const double closer = numbers >= 24 ? 8 : numbers >= 8 ? 20 : 1e5;
  const MistakeMatcher matcher(context, true);
  for (const auto family : {stale_sums, old_mean}) {
    if (std::optional<Diagnosis> found = matcher.best_of(family(context), closer)) return found;
  }
  return with_tails ? matcher.best_of(dropped_rows(context), closer) : std::nullopt;
}

std::optional<Diagnosis> diagnose_underflow_to_nan(const StepContext& context) {
  const Transition& step = context.step;
  const auto is_nan = [](double value) { return std::isnan(value); };
  // Without a guard, one row of 0/0 makes every mean NaN. With one, the log-likelihood is still -infinity.
  if (!std::ranges::all_of(step.after.model.means, is_nan) && step.after.record.objective != -HUGE_VAL)
    return std::nullopt;
  for (const auto& [least, type] : kUnderflows) {
    if (context.right.least_exponent >= least) continue;
    Diagnosis found;
    replay(step.points, step.before, {}, {.least_exponent = least},
           [&](uint64_t point, std::span<const double> responsibilities) {
             if (std::ranges::max(responsibilities) == 0) found.rows.push_back(static_cast<uint32_t>(point));
           });
    found.mistake = {
        "underflow",
        fmt::format("every density of {} underflows to zero in {}", counted(found.rows.size(), "row"), type),
        kLogSumExp};
    return found;
  }
  return std::nullopt;
}

}  // namespace kstep::check
