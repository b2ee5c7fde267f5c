// Walks through a trace, three records at a time, and ranks a right run among restarts.
#include "engine/check/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/algorithms/fit.h"
#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/check/judge.h"
#include "engine/check/trace.h"

namespace kstep::check {
namespace {

// A program that scales its data may record either kind of unit. The first step shows which.
Units units_of(const Dataset& data, const Points& points, const TraceRecord& start,
               const TraceRecord& first) {
  const auto misfit = [&](const Units& units) {
    const Claim before(start, first.printing, units, points);
    const Claim after(first, first.printing, units, points);
    if (!is_usable(before.model)) return HUGE_VAL;
    const Pass pass = replay(points, before, {});
    double total = 0;
    for (size_t c = 0; c < pass.clusters.size(); ++c) {
      const double squared = squared_distance(pass.clusters[c].rows.mean, after.model.mean(c));
      if (std::isfinite(squared)) total += pass.clusters[c].rows.mass * squared;
    }
    return total;
  };
  Units file = Units::of(data, false);
  if (data.scale().kind == ScaleKind::none) return file;
  Units scaled = Units::of(data, true);
  return misfit(scaled) < misfit(file) ? scaled : file;
}

}  // namespace

Result check_trace(const Dataset& data, const std::string& path, const Declared& declared,
                   Progress& progress) {
  const Points points(data, progress);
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
  Judge judge(points, declared, result);
  // One format prints all records, so the longest numbers show how exact the short ones are.
  Printing printing = before->printing;
  const auto claim = [&](const TraceRecord& record) { return Claim(record, printing, result.units, points); };
  judge.start(claim(*before));
  while (after) {
    std::optional<TraceRecord> next = reader.next();
    printing.merge(after->printing);
    judge.step({points, result.units, claim(*before), claim(*after)}, next ? &*next : nullptr);
    before = std::exchange(after, std::move(next));
  }
  judge.finish(claim(*before));
  result.notes.insert(result.notes.begin(), reader.notes().begin(), reader.notes().end());
  if (result.units.scaled) result.notes.emplace_back("the trace is in scaled units, and so is this report.");
  return result;
}

void rank_among_restarts(Result& result, size_t count, uint64_t seed, Fitter& fitter) {
  const size_t k = result.records[0].traced->k();
  if (!result.ending || count == 0 || k > fitter.data.n()) return;
  Plan plan{std::make_shared<Settings>(result.settings)};
  for (size_t i = 0; i < count; ++i) {
    plan.starts.push_back({Start::Method::kmeans_plus_plus, k, Random(seed).branch(i)});
  }
  Ending& ending = *result.ending;
  ending.restarts = fit(plan, fitter).scores;
  // EM creeps, so two runs to one optimum stop farther apart than two of k-means.
  const bool mixture = result.settings.model == ModelKind::gmm;
  ending.better_restarts = std::ranges::count_if(ending.restarts, [&](double score) {
    return mixture ? score - ending.score > 1e-4 * static_cast<double>(fitter.data.n())
                   : ending.score - score > 10 * kTieShare * ending.score;
  });
}

}  // namespace kstep::check
