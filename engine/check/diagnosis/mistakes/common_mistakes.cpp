// Mistakes that k-means and EM have in common: stale sums, dropped rows and transposed means.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "engine/base/text.h"
#include "engine/check/diagnosis/mistakes/families.h"

namespace kstep::check {
namespace {

using Layout = Mistake::Layout;

// What a program fails to reset between iterations.
struct Stale {
  bool sums = false;
  bool counts = false;
};

void carry_over(std::vector<ClusterSums>& clusters, const StepContext& context, Stale stale) {
  for (size_t c = 0; c < context.carried.size(); ++c) {
    if (stale.sums) clusters[c].add_sums(context.carried[c]);
    if (stale.counts) clusters[c].add_sizes(context.carried[c]);
  }
}

// Where only the sums or only the counts are stale, the one is divided by a count of other rows.
void mismatch_counts(Prediction& prediction, const StepContext& context, Stale stale) {
  const Float64Points& points = context.step.points;
  for (size_t at = 0; at < prediction.model.means.size(); ++at) {
    const ClusterSums& now = context.right.clusters[at / points.d];
    const ClusterSums& earlier = context.carried[at / points.d];
    if (now.rows.mass < kEmptyMass) continue;
    const double origin = points.origin[at % points.d];
    const double growth = 1 + earlier.rows.mass / now.rows.mass;
    double& mean = prediction.model.means[at];
    double& tolerance = prediction.rounding.means[at];
    mean = origin + (mean - origin) * (stale.sums ? growth : 1 / growth);
    tolerance = tolerance * growth +
                std::abs(mean - origin) * (now.ambiguous.mass + earlier.ambiguous.mass) / now.rows.mass;
  }
}

void add_old_means(Prediction& prediction, const StepContext& context) {
  const Float64Points& points = context.step.points;
  for (size_t at = 0; at < prediction.model.means.size(); ++at) {
    const double mass = context.right.clusters[at / points.d].rows.mass;
    if (mass < kEmptyMass) continue;
    prediction.model.means[at] += (context.step.before.model.means[at] - points.origin[at % points.d]) / mass;
  }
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

}  // namespace

Candidates stale_sums(const StepContext& context) {
  Candidates candidates;
  const auto add = [&](const char* words) -> Mistake& {
    return candidates.emplace_back(
        Mistake{.cause = "sums-not-reset",
                .message = fmt::format("{} match {}", context.subject(), words),
                .remedy = "Set every sum and count to zero before each assignment.",
                .half = Half::update});
  };
  const auto add_stale = [&](const char* words, Stale stale) {
    if (context.carried.empty()) return;
    Mistake& mistake = add(words);
    mistake.change_sums = [=](std::vector<ClusterSums>& clusters, const StepContext& at) {
      carry_over(clusters, at, stale);
    };
    if (stale.sums == stale.counts) return;
    mistake.change_update = [=](Prediction& prediction, const StepContext& at) {
      mismatch_counts(prediction, at, stale);
    };
  };
  add_stale("sums and counts that are carried over between iterations", {.sums = true, .counts = true});
  if (context.is_mixture()) return candidates;
  add_stale("sums that are carried over between iterations, with fresh counts", {.sums = true});
  add_stale("counts that are carried over between iterations, with fresh sums", {.counts = true});
  add("sums that start from the old means and not from zero").change_update = add_old_means;
  return candidates;
}

Candidates dropped_rows(const StepContext& context) {
  const TraceRecord& record = context.step.after.record;
  const uint64_t n = context.step.points.n;
  Candidates candidates;
  if (context.step.after.model == context.step.before.model) return {};
  const bool has_right_labels = !record.labels.empty() && context.right.wrong.empty();
  const auto add = [&](uint64_t tail, std::optional<int> cluster, uint64_t choices = 1) {
    // A start would match a tail of all but the rows that it was taken from.
    const AssignRule assign_rule{.tail = tail, .tail_cluster = cluster};
    if (tail == 0 || tail >= n || n - tail <= record.model.k() ||
        std::ranges::count(candidates, assign_rule, &Mistake::assign_rule) > 0)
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
                            : fmt::format("{} match leaving out the last {}", context.subject(), rows),
         .remedy = remedy,
         .half = has_right_labels && !cluster ? Half::update : Half::assignment,
         .assign_rule = assign_rule,
         .choices = choices});
  };
  const auto [tail, tail_in_first] = likeliest_tails(context.step);
  if (!record.sizes.empty())
    add(n - std::accumulate(record.sizes.begin(), record.sizes.end(), int64_t{0}), {});
  add(nearest_block_tail(n, tail), {});
  add(tail, {}, n);
  if (context.is_mixture()) {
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

Candidates transposed_means(const StepContext& context) {
  const Model& model = context.step.before.model;
  if (model.k() == 1 || model.d == 1) return {};
  Candidates candidates;
  for (const Layout layout : {Layout::by_columns, Layout::by_rows}) {
    const auto add = [&](const char* words, Layout read, Layout written) {
      candidates.push_back({.cause = "means-transposed",
                            .message = fmt::format("the means match being {} transposed, as d × k", words),
                            .remedy = "Index them as means[cluster * d + column], in the trace too.",
                            .half = read == Layout::right ? Half::update : Half::assignment,
                            .read = read,
                            .written = written});
    };
    add("written", Layout::right, layout);
    add("read", layout, Layout::right);
    add("read and written", layout, layout);
  }
  return candidates;
}

}  // namespace kstep::check
