// The text form of stop rules, and which stage each belongs to.
#include "engine/cluster/settings.h"

#include <fmt/format.h>

#include <cmath>

#include "engine/base/errors.h"
#include "engine/base/text.h"
#include "engine/cluster/model.h"

namespace kstep {

std::string StopRule::text() const {
  const std::string& name = name_of(kind, kStopNames);
  return kind == Kind::never ? name : name + ":" + shortest(threshold);
}

std::string StopRule::full_text() const { return (only ? name_of(*only, kStageNames) + ":" : "") + text(); }

bool StopRule::fits(Stage stage, ModelKind model) const {
  if ((only && *only != stage) || (stage == Stage::em && model == ModelKind::kmeans)) return false;
  switch (kind) {
    case Kind::shift: return true;
    case Kind::never: return only || stage == Stage::em || model == ModelKind::kmeans;
    case Kind::likelihood:
    case Kind::total_likelihood: return stage == Stage::em;
    default: return stage == Stage::kmeans;
  }
}

std::optional<Stage> take_stage_prefix(std::vector<std::string>& parts) {
  if (parts.size() < 2 || (parts[0] != "kmeans" && parts[0] != "em")) return std::nullopt;
  const Stage stage = parts[0] == "em" ? Stage::em : Stage::kmeans;
  parts.erase(parts.begin());
  return stage;
}

StopRule parse_stop_rule(std::string_view text) {
  std::vector<std::string> parts = split(text, ':');
  StopRule rule;
  rule.only = take_stage_prefix(parts);
  rule.kind = static_cast<StopRule::Kind>(parse_choice("a stop rule", parts[0], kStopNames));
  if (rule.kind == StopRule::Kind::never) {
    if (parts.size() > 1)
      throw InputError("the stop rule 'never' takes no threshold. Limit it with --max-iter.");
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

void Settings::use_rules(const std::vector<StopRule>& rules) {
  std::vector<StopRule> for_kmeans;
  std::vector<StopRule> for_em;
  for (const StopRule& rule : rules) {
    if (rule.fits(Stage::kmeans, model)) for_kmeans.push_back(rule);
    if (rule.fits(Stage::em, model)) for_em.push_back(rule);
    // A rule that names EM as its stage may wait for a later change of model.
    if (!rule.fits(Stage::kmeans, model) && !rule.fits(Stage::em, rule.only ? ModelKind::gmm : model)) {
      throw InputError(
          fmt::format("the stop rule {} does not apply here. k-means stops on labels, shift, inertia or "
                      "distance; EM, with "
                      "--model gmm, on likelihood, total-likelihood or shift.",
                      quote(rule.text())));
    }
  }
  if (!for_kmeans.empty()) kmeans.rules = for_kmeans;
  if (!for_em.empty()) em.rules = for_em;
}

void require_size(size_t k, size_t d, const Settings& settings) {
  if (k > kMaxClusters)
    throw InputError(fmt::format("the start has more than {} clusters, the limit. Use fewer.", kMaxClusters));
  if (settings.model == ModelKind::gmm && !is_diagonal(settings.covariance) &&
      k * d * d > kMaxCovarianceValues) {
    throw InputError(
        fmt::format("{} covariances of {} columns make k·d² = {}, and the limit is {}. Lower k, choose fewer "
                    "columns, or use "
                    "--covariance diag.",
                    k, d, grouped(k * d * d), grouped(kMaxCovarianceValues)));
  }
}

}  // namespace kstep
