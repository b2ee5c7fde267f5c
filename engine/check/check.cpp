// Feeds a trace to the grader one step at a time, and ranks a right run among kstep's own restarts.
#include "engine/check/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/algorithms/fit.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/check/checker.h"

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
  Units scaled = Units::of(data, true);
  return misfit(scaled) < misfit(file) ? scaled : file;
}

}  // namespace

Checker::Checker(const Dataset& data, const Declared& declared, TraceRecord start,
                 const TraceRecord* first_update, Progress& progress)
    : declared_(declared),
      points_(data, progress),
      result_{.units = needs_first_update(data) && first_update != nullptr
                           ? units_of(data, points_, start, *first_update)
                           : Units::of(data, false)},
      latest_(std::move(start)),
      digits_(latest_.digits) {
  grader_.start(state_of(latest_));
}

void Checker::add(TraceRecord record, const TraceRecord* next) {
  digits_.merge(record.digits);
  grader_.step(
      {.points = points_, .units = result_.units, .before = state_of(latest_), .after = state_of(record)},
      next);
  latest_ = std::move(record);
}

void Checker::finish(const std::vector<std::string>& notes) {
  grader_.finish(state_of(latest_));
  result_.notes.insert(result_.notes.begin(), notes.begin(), notes.end());
  if (result_.units.scaled)
    result_.notes.emplace_back("the trace is in scaled units, and so is this report.");
}

Result check_trace(const Dataset& data, TraceReader& reader, const Declared& declared, Progress& progress,
                   const std::function<void(const Result&)>& on_fault) {
  std::optional<TraceRecord> start = reader.next();
  std::optional<TraceRecord> record = start ? reader.next() : std::nullopt;
  if (!start || !record) {
    throw InputError(fmt::format(
        "{} has {}, and so no step to check{} Record the start, and then every update.", reader.title(),
        start ? "only its start" : "no record", reader.notes().empty() ? "." : ": " + reader.notes()[0]));
  }
  Checker checker(data, declared, std::move(*start), &*record, progress);
  for (bool is_told = false; record;) {
    std::optional<TraceRecord> next = reader.next();
    checker.add(std::move(*record), next ? &*next : nullptr);
    record = std::move(next);
    if (on_fault && checker.result().fault && !std::exchange(is_told, true)) on_fault(checker.result());
  }
  checker.finish(reader.notes());
  return std::move(checker.result());
}

Result check_trace(const Dataset& data, const std::string& path, const Declared& declared,
                   Progress& progress) {
  TraceReader reader(path, data, declared.covariance, progress);
  return check_trace(data, reader, declared, progress);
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
