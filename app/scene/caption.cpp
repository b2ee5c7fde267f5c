// What a step just did, in words.
#include "app/scene/caption.h"

#include <fmt/core.h>

#include "engine/base/text.h"
#include "engine/results/report.h"

namespace kstep {
namespace {

std::string movement(const Step& step, std::string_view noun) {
  const double shift = step.measures.shift.value();
  return shift == 0 ? fmt::format("no {} moved", noun)
                    : fmt::format("{}s moved by up to {}", noun, rounded(shift, 3));
}

std::string assignment(const Step& step, const Dataset& data) {
  if (!step.measures.changed) return counted(data.n(), "point") + " took a cluster";
  return (*step.measures.changed == 0 ? "no point" : counted(*step.measures.changed, "point")) +
         " changed cluster";
}

std::string expectation(const Step& step, const Dataset& data) {
  if (!step.measures.score_change) return "the log-likelihood is " + rounded(step.objective.value(), 6);
  const double change = *step.measures.score_change;
  const double rounding = 2e-8 * std::max(static_cast<double>(data.n()), std::abs(step.objective.value()));
  if (std::abs(change) <= rounding) return "the log-likelihood did not change";
  return fmt::format("the log-likelihood {} by {}", change > 0 ? "rose" : "fell",
                     rounded(std::abs(change), 3));
}

// Why a stage has converged.
std::string verdict(const StopRule& rule) {
  const std::string threshold = shortest(rule.threshold);
  switch (rule.kind) {
    case StopRule::Kind::labels:
      return rule.threshold == 0 ? "the labels have settled"
                                 : fmt::format("at most {:g}% of the labels changed", 100 * rule.threshold);
    case StopRule::Kind::shift: return "no mean moved farther than " + threshold;
    case StopRule::Kind::inertia:
      return fmt::format("the inertia changed by at most {:g}%", 100 * rule.threshold);
    case StopRule::Kind::distance: return "the sum of distances changed by under " + threshold;
    case StopRule::Kind::likelihood: return "the change is under " + threshold + " a point";
    default: return "the change is under " + threshold;
  }
}

Caption phase_caption(const Step& step, const Dataset& data) {
  const int iteration = step.iteration();
  const bool ends_stage = !step.stop_reason.empty();
  switch (step.phase) {
    case Phase::assign:
      return {(ends_stage ? "Final assignment: " : fmt::format("Iteration {} · Assign: ", iteration)) +
                  assignment(step, data),
              std::string("Each point takes the colour of its nearest centroid.") +
                  (step.measures.changed > 0U ? " Those that changed stand out." : "")};
    case Phase::update:
      return {fmt::format("Iteration {} · Update: {}", iteration, movement(step, "centroid")),
              "Each centroid moves to the mean of its points."};
    case Phase::expect:
      return {(ends_stage ? "Final E-step: " : fmt::format("EM iteration {} · E-step: ", iteration)) +
                  expectation(step, data),
              "Each point is shared among the components, and fades to grey where two compete."};
    case Phase::maximize:
      return {fmt::format("EM iteration {} · M-step: {}", iteration, movement(step, "mean")),
              "Each component takes the weight, mean and covariance of its share of the points."};
    case Phase::start: break;
  }
  if (step.labelling) {
    return {"EM start · Each cluster becomes a Gaussian", "Its points give it a weight and a covariance.",
            "Press → for the first E-step."};
  }
  return {fmt::format("Start · {} and {}", counted(data.n(), "point"),
                      counted(step.model->k(), step.stage == Stage::em ? "component" : "centroid")),
          "No point has a cluster yet.", "Press → for half an iteration, or Space to play."};
}

}  // namespace

Caption caption_of(const Step& step, const Dataset& data) {
  Caption caption = phase_caption(step, data);
  if (!step.stop_reason.empty()) {
    const char* method = step.stage == Stage::em ? "EM" : "k-means";
    const std::string iterations = counted(static_cast<uint64_t>(step.updates), "iteration");
    caption.detail = step.converged() ? fmt::format("{} converged in {}: {}.", method, iterations,
                                                    verdict(parse_stop_rule(step.stop_reason)))
                                      : fmt::format("{} stopped at its limit of {}.", method, iterations);
    caption.prompt = step.is_last() ? "Press R for a new start." : "Press → to go on with EM.";
  }
  if (!step.conditions.empty()) {
    caption.warning = capitalised(describe(step.events.empty() ? step.conditions[0] : step.events[0]));
    if (step.conditions.size() > 1)
      caption.warning += fmt::format(" (and {} more)", step.conditions.size() - 1);
    caption.warning += '.';
  }
  return caption;
}

}  // namespace kstep
