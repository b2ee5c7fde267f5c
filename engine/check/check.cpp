// Feeds a trace to the grader one step at a time, and ranks a right run among kstep's own restarts.
#include "engine/check/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/algorithms/fit.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/check/diagnosis/trace_grader.h"
#include "engine/check/trace/trace_file.h"

namespace kstep::check {
namespace {

// A program that scales its data may record its means in scaled units or in the file's. This replays the
// first step both ways, and returns the units that fit better.
Units units_of(const Dataset& data, const Float64Points& points, const TraceRecord& start,
               const TraceRecord& first) {
  const auto misfit = [&](const Units& units) {
    const TracedState before(start, first.digits, units, points);
    const TracedState after(first, first.digits, units, points);
    if (!is_usable(before.model)) return HUGE_VAL;
    const ReplayedPass pass = replay(points, before, {});
    double total = 0;
    for (size_t c = 0; c < pass.clusters.size(); ++c) {
      const double squared = squared_distance(pass.clusters[c].rows.mean, after.model.mean(c));
      if (std::isfinite(squared)) total += pass.clusters[c].rows.mass * squared;
    }
    return total;
  };
  Units file = Units::of(data, false);
  if (data.file_to_scaled().kind == ScaleKind::none) return file;
  Units scaled = Units::of(data, true);
  return misfit(scaled) < misfit(file) ? scaled : file;
}

}  // namespace

Result check_trace(const Dataset& data, const std::string& path, const Declared& declared,
                   Progress& progress) {
  const Float64Points points(data, progress);
  TraceReader reader(path, data, declared.covariance, progress);
  std::optional<TraceRecord> before = reader.next();
  std::optional<TraceRecord> after = before ? reader.next() : std::nullopt;
  if (!before || !after) {
    throw InputError(
        fmt::format("the trace {} has {}, and so no step to check{} Record the start, and then every update.",
                    quote(path), before ? "only its start" : "no record",
                    reader.notes().empty() ? "." : ": " + reader.notes()[0]));
  }
  Result result{.units = units_of(data, points, *before, *after)};
  TraceGrader grader(points, declared, result);
  // A program prints all its records in one format, so the longest numbers so far show how precise the short
  // ones are.
  RecordDigits digits = before->digits;
  const auto state_of = [&](const TraceRecord& record) {
    return TracedState(record, digits, result.units, points);
  };
  grader.start(state_of(*before));
  while (after) {
    std::optional<TraceRecord> next = reader.next();
    digits.merge(after->digits);
    grader.step(
        {.points = points, .units = result.units, .before = state_of(*before), .after = state_of(*after)},
        next ? &*next : nullptr);
    before = std::exchange(after, std::move(next));
  }
  grader.finish(state_of(*before));
  result.notes.insert(result.notes.begin(), reader.notes().begin(), reader.notes().end());
  if (result.units.scaled) result.notes.emplace_back("the trace is in scaled units, and so is this report.");
  return result;
}

void rank_among_restarts(Result& result, size_t count, uint64_t seed, FitContext& fit_context) {
  const size_t k = result.records[0].traced->k();
  if (!result.ending || count == 0 || k > fit_context.data.n()) return;
  Plan plan{std::make_shared<Settings>(result.settings)};
  for (size_t i = 0; i < count; ++i) {
    plan.starts.push_back({Start::Method::kmeans_plus_plus, k, Random(seed).branch(i)});
  }
  Ending& ending = *result.ending;
  ending.restarts = scores_of(fit(plan, fit_context).ends);
  // EM converges slowly, so two runs to the same optimum stop farther apart than two runs of k-means do.
  const bool mixture = result.settings.model == ModelKind::gmm;
  ending.better_restarts = std::ranges::count_if(ending.restarts, [&](double score) {
    return mixture ? score - ending.score > 1e-4 * static_cast<double>(fit_context.data.n())
                   : ending.score - score > 10 * kTieShare * ending.score;
  });
}

}  // namespace kstep::check
