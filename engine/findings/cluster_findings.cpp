// The findings about where the clusters lie: on outliers, on nothing, or in a local optimum.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/algorithms/repair/repairer.h"
#include "engine/analysis/repair_words.h"
#include "engine/base/text.h"
#include "engine/findings/detectors.h"

namespace kstep::findings {
namespace {

// The root-mean-square distance of the rows from their own means, in stored units.
double typical_radius(const Step& last, const Dataset& data) {
  const Model& model = *last.model;
  if (!model.is_mixture()) return std::sqrt(last.sums->objective / static_cast<double>(data.n()));
  double variance = 0;
  for (size_t c = 0; c < model.k(); ++c) {
    for (size_t j = 0; j < model.d; ++j) variance += model.weights[c] * model.covariance(c, j, j);
  }
  return std::sqrt(variance);
}

}  // namespace

std::optional<Finding> tiny_clusters(const Step& last, FitContext& fit_context) {
  constexpr double kFarInRadii = 4;
  constexpr size_t kMostPasses = 4;
  const Model& model = *last.model;
  const Dataset& data = fit_context.data;
  const std::vector<uint64_t>& sizes = last.sums->sizes;
  const uint64_t usual_size = data.n() / model.k();
  // Where clusters have just a few rows each, a single row is nothing unusual.
  const uint64_t most =
      usual_size < 3 ? 0 : std::clamp<uint64_t>(usual_size / 20, usual_size < 10 ? 1 : 2, 20);
  const double radius = typical_radius(last, data);
  Finding finding{FindingKind::tiny_cluster};
  uint64_t rows = 0;
  for (size_t c = 0; c < model.k(); ++c) {
    if (sizes[c] == 0 || sizes[c] > most) continue;
    bool is_near = false;
    for (size_t other = 0; other < model.k() && !is_near; ++other) {
      is_near = sizes[other] > most &&
                std::sqrt(squared_distance(model.mean(c), model.mean(other))) <= kFarInRadii * radius;
    }
    if (is_near) continue;
    rows += sizes[c];
    finding.clusters.push_back(model.id(c));
    if (finding.clusters.size() > kMostPasses) continue;
    for (const uint32_t point : fit_context.backend.members(model, c, most, fit_context.progress))
      finding.points.push_back(point);
  }
  if (finding.clusters.empty()) return std::nullopt;
  std::vector<size_t> ids(finding.points.size());
  std::ranges::transform(finding.points, ids.begin(), [&](uint32_t point) { return data.row_of(point); });
  std::ranges::sort(ids);
  finding.message =
      fmt::format("{} {} only {}{}, far from all the others: {}{} {}.", named(finding.clusters, last),
                  finding.clusters.size() == 1 ? "holds" : "hold", counted(rows, "row"),
                  finding.clusters.size() == 1 ? "" : " in all", ids.size() < rows ? "among them " : "",
                  rows == 1 ? "row" : "rows", listed(ids));
  finding.remedy = rows == 1
                       ? "Check that row. If it is a mistake, correct it or remove it; it takes up a cluster."
                       : "Check those rows. If they are mistakes, correct them or remove them.";
  return finding;
}

std::optional<Finding> empty_clusters(const Step& last) {
  Finding finding{FindingKind::empty};
  for (const Event& condition : last.conditions) {
    if (condition.kind == EventKind::empty) finding.clusters.push_back(condition.cluster);
  }
  if (finding.clusters.empty()) return std::nullopt;
  const size_t in_use = last.model->k() - finding.clusters.size();
  finding.message =
      fmt::format("{} {} no rows, so the fit has only {}.", named(finding.clusters, last),
                  finding.clusters.size() == 1 ? "has" : "have", counted(in_use, titles_of(last).cluster));
  if (!last.model->is_mixture() && last.sums->objective <= 0) {
    finding.remedy = fmt::format("The data has only {}, so ask for no more clusters than that.",
                                 counted(in_use, "different row"));
    finding.actions = {{fmt::format("Use k = {}", in_use), {{Setting::k, std::to_string(in_use)}}}};
    return finding;
  }
  finding.remedy = fmt::format("Ask for fewer clusters, or let {} find {} a place.", mention(Setting::refine),
                               finding.clusters.size() == 1 ? "it" : "them");
  finding.actions = {{.title = "Refine", .refines = true}};
  return finding;
}

std::optional<Finding> local_optimum(const Outcome& outcome, const Settings& settings,
                                     FitContext& fit_context) {
  const Step& last = *outcome.last;
  const size_t passes_of_fit = outcome.history.size() / 2;
  const StepPtr move = Repairer(settings, last.model->k(), fit_context).find_clear(last, passes_of_fit);
  if (!move) return std::nullopt;
  const Repair& repair = *move->repair;
  Finding finding{
      .kind = FindingKind::local_optimum,
      .message = repair_proposal(*move),
      .remedy = fmt::format("{} makes this move, and goes on until none helps.", mention(Setting::refine)),
      .clusters = {repair.moved},
      .actions = {{.title = "Refine", .refines = true}},
      .move = move};
  if (!repair.was_empty && repair.partner != repair.donors[0]) finding.clusters.push_back(repair.partner);
  finding.clusters.insert(finding.clusters.end(), repair.donors.begin(), repair.donors.end());
  return finding;
}

}  // namespace kstep::findings
