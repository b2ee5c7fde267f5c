// The stages of each kind of model, the text form of stop rules, and the limits on a model's size.
#include "engine/cluster/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/cluster/model.h"

namespace kstep {

std::string StopRule::text() const {
  const std::string& name = name_of(kind, kStopNames);
  return kind == Kind::never ? name : name + ":" + shortest(threshold);
}

std::string StopRule::full_text() const {
  return (only_stage ? name_of(*only_stage, kStageNames) + ":" : "") + text();
}

const std::vector<Stage>& stages_of(ModelKind model) {
  static const std::vector<Stage> kmeans = {Stage::kmeans};
  static const std::vector<Stage> gmm = {Stage::kmeans, Stage::em};
  switch (model) {
    case ModelKind::kmeans: return kmeans;
    case ModelKind::gmm: return gmm;
  }
  std::abort();
}

const StageLimits& Settings::limits(Stage stage) const {
  switch (stage) {
    case Stage::kmeans: return kmeans;
    case Stage::em: return em;
  }
  std::abort();
}

std::optional<Stage> take_stage_prefix(std::vector<std::string>& parts) {
  const auto name = parts.size() < 2 ? kStageNames.end() : std::ranges::find(kStageNames, parts[0]);
  if (name == kStageNames.end()) return std::nullopt;
  parts.erase(parts.begin());
  return static_cast<Stage>(name - kStageNames.begin());
}

StopRule parse_stop_rule(std::string_view text) {
  std::vector<std::string> parts = split(text, ':');
  StopRule rule;
  rule.only_stage = take_stage_prefix(parts);
  rule.kind = static_cast<StopRule::Kind>(parse_choice("a stop rule", parts[0], kStopNames));
  if (rule.kind == StopRule::Kind::never) {
    if (parts.size() > 1)
      throw InputError(fmt::format("the stop rule 'never' takes no threshold. Limit it with {}.",
                                   mention(Setting::max_iter)));
    return rule;
  }
  if (parts.size() != 2) {
    throw InputError(
        fmt::format("the stop rule {} needs one threshold, as in {}:0.001.", quote(text), parts[0]));
  }
  const double most = rule.kind == StopRule::Kind::labels ? 1 : INFINITY;
  rule.threshold = parse_number("the threshold of " + parts[0], parts[1], 0, most);
  return rule;
}

void require_size(size_t k, size_t d, const Settings& settings) {
  if (k > kMaxClusters)
    throw InputError(fmt::format("the start has more than {} clusters, the limit. Use fewer.", kMaxClusters));
  if (settings.model != ModelKind::gmm || is_diagonal(settings.covariance)) return;
  if (d > kMaxFullColumns) {
    throw InputError(fmt::format(
        "full and tied covariances are for up to {} columns, and {} are chosen. Choose fewer, or use {}.",
        grouped(kMaxFullColumns), grouped(d), mention(Setting::covariance, "diag")));
  }
  if (k * d * d > kMaxCovarianceValues) {
    throw InputError(fmt::format(
        "{} covariances of {} columns make k·d² = {}, and the limit is {}. Lower k, choose fewer "
        "columns, or use {}.",
        k, d, grouped(k * d * d), grouped(kMaxCovarianceValues), mention(Setting::covariance, "diag")));
  }
}

}  // namespace kstep
