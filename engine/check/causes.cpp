// The known mistakes. Each family lists its suspects, and one trial replays any of them.
#include "engine/check/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/base/text.h"
#include "engine/check/trial.h"

namespace kstep::check {
namespace {

using Layout = Mistake::Layout;
using Sums = Mistake::Sums;
using Suspects = std::vector<Mistake>;

// The logarithms at which a density becomes zero: in float64, in float32, and in float32 without subnormals.
constexpr std::pair<double, const char*> kUnderflows[] = {
    {-745.13, "float64"}, {-103.97, "float32"}, {-87.34, "float32"}};
constexpr const char* kLogSumExp = "Work with log densities, and subtract each row's largest before exp.";

std::string subject(const Evidence& evidence) {
  return is_mixture(evidence) ? "the parameters" : "the means";
}

Suspects stale_sums(const Evidence& evidence) {
  Suspects suspects;
  const auto add = [&](Sums sums, const char* words) {
    suspects.push_back({"sums-not-reset",
                        fmt::format("{} match {}", subject(evidence), words),
                        "Set every sum and count to zero before each assignment.",
                        {},
                        sums});
  };
  if (!evidence.carried.empty())
    add(Sums::carried, "sums and counts that are carried over between iterations");
  if (is_mixture(evidence)) return suspects;
  if (!evidence.carried.empty()) {
    add(Sums::sums_carried, "sums that are carried over between iterations, with fresh counts");
    add(Sums::counts_carried, "counts that are carried over between iterations, with fresh sums");
  }
  add(Sums::onto_old_mean, "sums that start from the old means and not from zero");
  return suspects;
}

Suspects old_mean(const Evidence& evidence) {
  if (!is_mixture(evidence)) return {};
  return {{.cause = "covariance-about-old-mean",
           .message = "the covariances match ones taken about the old means",
           .remedy = "Take them about the new means, or subtract the outer product of each mean's shift.",
           .about_old_mean = true}};
}

Suspects saturated_sums(const Evidence& evidence) {
  Mistake sums{"sum-saturated",
               "the means match float32 sums that grew too large to take in their terms",
               "Add in double, or in blocks, or add offsets from the old mean.",
               {},
               Sums::single};
  Mistake counts = sums;
  counts.sums = Sums::single_counts;
  return is_mixture(evidence) ? Suspects{} : Suspects{sums, counts};
}

// The lengths of tail that bring the means nearest to the trace's: all of them, and all but cluster 0.
std::pair<uint64_t, uint64_t> likeliest_tails(const Transition& step) {
  const Points& points = step.points;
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
         [&](uint64_t point, std::span<const double> shares) {
           for (size_t c = 0; c < shares.size(); ++c) {
             if (shares[c] == 0 || !std::isfinite(traced.mean(c)[0])) continue;
             masses[c] += shares[c];
             misfits[c] = 0;
             for (size_t j = 0; j < points.d; ++j) {
               const double sum = sums[c * points.d + j] +=
                   shares[c] * (points.row(point)[j] - traced.mean(c)[j]);
               misfits[c] += sum * sum / (masses[c] * masses[c]);
             }
           }
           const double rest = std::accumulate(misfits.begin() + 1, misfits.end(), 0.0);
           best[0] = std::min(best[0], {rest + misfits[0], points.n - 1 - point});
           best[1] = std::min(best[1], {rest, points.n - 1 - point});
         });
  return {best[0].second, best[1].second};
}

// The likeliest size of block that leaves this tail. A long one after 2^m rows is rather a limit on the grid.
std::optional<uint64_t> block_leaving(uint64_t n, uint64_t tail) {
  for (const uint64_t block : {256, 32,  64,  128, 512,  1024, 4,    8,    10,    16,    96,
                               100, 192, 384, 768, 1000, 2048, 4096, 8192, 16384, 32768, 65536}) {
    if (tail == 1 && block < 32) continue;  // rather a bound that is off by one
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

Suspects dropped_rows(const Evidence& evidence) {
  const TraceRecord& record = evidence.step.after.record;
  const uint64_t n = evidence.step.points.n;
  Suspects suspects;
  if (evidence.step.after.model == evidence.step.before.model)
    return {};  // as if only the starting rows counted
  const auto add = [&](uint64_t tail, std::optional<int> cluster, uint64_t choices = 1) {
    const Method method{.tail = tail, .tail_cluster = cluster};
    if (tail == 0 || tail >= n || std::ranges::count(suspects, method, &Mistake::method) > 0) return;
    const std::optional<uint64_t> block = block_leaving(n, tail);
    const std::string rows =
        (tail == 1 ? "row" : counted(tail, "row")) + (block ? fmt::format(" (n mod {})", *block) : "");
    const std::string remedy =
        block
            ? "Round the number of blocks up, as (n + block - 1) / block, and guard with row < n."
            : fmt::format(
                  "Only the first {} used. Check the limit on the grid, the stride loop or the loop's bound.",
                  n - tail == 1 ? "row is" : counted(n - tail, "row") + " are");
    suspects.push_back(
        {"rows-dropped",
         cluster
             ? fmt::format("the means match never assigning the last {}, left in cluster {}", rows, *cluster)
             : fmt::format("{} match leaving out the last {}", subject(evidence), rows),
         remedy, method, Sums::right, false, choices});
  };
  const auto [tail, tail_in_first] = likeliest_tails(evidence.step);
  if (!record.sizes.empty())
    add(n - std::accumulate(record.sizes.begin(), record.sizes.end(), int64_t{0}), {});
  add(nearest_block_tail(n, tail), {});
  add(tail, {}, n);
  if (is_mixture(evidence)) {
    const std::vector<double>& weights = record.model.weights;
    const double missing =
        (1 - std::accumulate(weights.begin(), weights.end(), 0.0)) * static_cast<double>(n);
    if (missing > 0.5 && missing < static_cast<double>(n))
      add(nearest_block_tail(n, std::llround(missing)), {});
    return suspects;
  }
  if (record.labels.empty()) {
    add(nearest_block_tail(n, tail_in_first), 0);
    add(tail_in_first, 0, n);
  } else if (const int32_t last = record.labels.back();
             !evidence.right.wrong.empty() && last >= 0 && static_cast<size_t>(last) < record.model.k()) {
    // The tail starts at or before the first wrong label, since a stale one is sometimes right.
    add(nearest_block_tail(n, n - evidence.right.wrong.front()), last);
    add(n - evidence.right.wrong.front(), last);
  }
  return suspects;
}

Suspects wrapped_labels(const Evidence& evidence) {
  if (is_mixture(evidence)) return {};
  const std::vector<Cluster>& clusters = evidence.right.clusters;
  std::pair<double, size_t> best{HUGE_VAL, 0};
  for (size_t m = 1; m < clusters.size(); ++m) {
    double misfit = 0;
    for (size_t c = 0; c < m; ++c) {
      Moments merged = clusters[c].rows;
      for (size_t other = c + m; other < clusters.size(); other += m) merged.merge(clusters[other].rows);
      if (merged.mass > 0) misfit += squared_distance(merged.mean, evidence.step.after.model.mean(c));
    }
    best = std::min(best, {misfit, m});
  }
  if (best.second == 0) return {};
  return {{"labels-wrapped",
           fmt::format("the means match labels taken modulo {}", best.second),
           "Look for a type, a mask or an array that is too narrow for k.",
           {.wrap = best.second}}};
}

Suspects wrong_costs(const Evidence& evidence) {
  if (is_mixture(evidence)) {
    return {{"no-log-determinant",
             "the parameters match densities that lack the determinant of the covariance",
             "Subtract half the log-determinant from each log density.",
             {.log_determinant = false}},
            {"no-weights",
             "the parameters match responsibilities that ignore the weights",
             "Add the log of its weight to each component's log density.",
             {.weights = false}},
            {"no-log-determinant",
             "the parameters match densities that lack both the determinant and the weight",
             "Add the log of the weight to each log density, and subtract half the log-determinant.",
             {.log_determinant = false, .weights = false}}};
  }
  Suspects suspects;
  for (const auto& [distance, name] :
       {std::pair(Distance::manhattan, "Manhattan"), std::pair(Distance::cosine, "cosine"),
        std::pair(Distance::chebyshev, "Chebyshev")}) {
    suspects.push_back({"wrong-distance",
                        fmt::format("the means match assigning rows by {} distance", name),
                        "Assign each row by the sum of its squared differences.",
                        {.distance = distance}});
  }
  return suspects;
}

Suspects underflows(const Evidence& evidence) {
  Suspects suspects;
  for (const auto& [least, type] : kUnderflows) {
    if (evidence.right.least_exponent >= least) continue;
    for (const bool shares : {false, true}) {
      suspects.push_back(
          {"underflow",
           fmt::format("the parameters match {} densities that underflow, so that remote rows {}", type,
                       shares ? "go equally to all components" : "count for nothing"),
           kLogSumExp,
           {.least_exponent = least, .shares_lost_rows = shares}});
    }
  }
  return suspects;
}

Suspects transposed_means(const Evidence& evidence) {
  const Model& model = evidence.step.before.model;
  if (model.k() == 1 || model.d == 1) return {};
  Suspects suspects;
  for (const Layout layout : {Layout::by_columns, Layout::by_rows}) {
    const auto add = [&](const char* words, Layout read, Layout written) {
      suspects.push_back({.cause = "means-transposed",
                          .message = fmt::format("the means match being {} transposed, as d × k", words),
                          .remedy = "Index them as means[cluster * d + column], in the trace too.",
                          .read = read,
                          .written = written});
    };
    add("written", Layout::right, layout);
    add("read", layout, Layout::right);
    add("read and written", layout, layout);
  }
  return suspects;
}

std::optional<Diagnosis> half_step(const Evidence& evidence, const Trial& trial) {
  const Transition& step = evidence.step;
  const char* remedy = "Write each record after the update, with what the assignment before it found.";
  if (trial.counts_are_ahead()) {
    return {
        {{"half-step", "the labels or sizes are half a step ahead: they are those of the record's own means",
          remedy}}};
  }
  if (step.after.model != step.before.model || evidence.next == nullptr) return std::nullopt;
  const Claim next(*evidence.next, evidence.next->printing, step.units, step.points);
  const Transition late{step.points, step.units, step.before, next};
  const Pass pass = replay(step.points, step.before, {});
  if (!update_fits(late, pass.clusters, evidence.update)) return std::nullopt;
  return {
      {{"half-step", subject(evidence) + " are half a step behind: this update shows only in the next record",
        remedy}}};
}

}  // namespace

std::optional<Diagnosis> diagnose(const Evidence& evidence) {
  const Trial trial(evidence);
  if (!trial.has_something_to_explain()) return std::nullopt;
  if (std::optional<Diagnosis> found = half_step(evidence, trial)) return found;
  for (const auto family : {stale_sums, old_mean, saturated_sums, wrapped_labels, wrong_costs, underflows,
                            dropped_rows, transposed_means}) {
    if (std::optional<Diagnosis> found = trial.best_of(family(evidence))) return found;
  }
  return std::nullopt;
}

std::optional<Diagnosis> diagnose_as(const Evidence& evidence, const Mistake& mistake) {
  const Trial trial(evidence);
  if (!trial.has_something_to_explain()) return std::nullopt;
  return mistake.cause == "half-step" ? half_step(evidence, trial) : trial.best_of({mistake});
}

std::optional<Diagnosis> diagnose_subtle(const Evidence& evidence, bool with_tails) {
  // On a few whole numbers, a tie broken the other way can give just what some mistake would.
  if (evidence.step.points.n < 100) return std::nullopt;
  // The fewer the numbers, the likelier that one of many suspects comes near them all by chance.
  const size_t numbers = evidence.step.before.model.means.size();
  const double closer = numbers >= 24 ? 8 : numbers >= 8 ? 20 : 1e5;
  const Trial trial(evidence, true);
  for (const auto family : {stale_sums, old_mean}) {
    if (std::optional<Diagnosis> found = trial.best_of(family(evidence), closer)) return found;
  }
  return with_tails ? trial.best_of(dropped_rows(evidence), closer) : std::nullopt;
}

std::optional<Diagnosis> diagnose_underflow_to_nan(const Evidence& evidence) {
  const Transition& step = evidence.step;
  const auto is_nan = [](double value) { return std::isnan(value); };
  // One row of 0/0 reaches every mean. With a guard against that, the logarithm of 0 is still infinite.
  if (!std::ranges::all_of(step.after.model.means, is_nan) && step.after.record.objective != -HUGE_VAL)
    return std::nullopt;
  for (const auto& [least, type] : kUnderflows) {
    if (evidence.right.least_exponent >= least) continue;
    Diagnosis found;
    replay(step.points, step.before, {}, {.least_exponent = least},
           [&](uint64_t point, std::span<const double> shares) {
             if (std::ranges::max(shares) == 0) found.rows.push_back(static_cast<uint32_t>(point));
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
