// What a step just did, in words.
#include "app/scene/caption.h"

#include <fmt/format.h>

#include "engine/analysis/incidents.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

std::string movement(const Step& step, std::string_view noun, const Dataset& data) {
  const double shift = step.measures.shift.value();
  if (shift > 0 && shift < 2e-7 * data.unit()) return fmt::format("no {} moved beyond rounding", noun);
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

Caption phase_caption(const Step& step, const Dataset& data) {
  const int iteration = step.iteration();
  const bool ends_stage = step.ends_stage();
  switch (step.phase) {
    case Phase::assign:
      return {(ends_stage ? "Final assignment: " : fmt::format("Iteration {} · Assign: ", iteration)) +
                  assignment(step, data),
              std::string("Each point takes the colour of its nearest centroid.") +
                  (step.measures.changed > 0U ? " Those that changed stand out." : "")};
    case Phase::update:
      return {fmt::format("Iteration {} · Update: {}", iteration, movement(step, "centroid", data)),
              "Each centroid moves to the mean of its points."};
    case Phase::expect:
      return {(ends_stage ? "Final E-step: " : fmt::format("EM iteration {} · E-step: ", iteration)) +
                  expectation(step, data),
              "Each point is shared among the components, and is grey where two compete."};
    case Phase::maximize:
      return {fmt::format("EM iteration {} · M-step: {}", iteration, movement(step, "mean", data)),
              "Each component takes the weight, mean and covariance of its share of the points."};
    case Phase::edit:
      return {"Edit · " + capitalised(step.edit), "The points show the clusters that they would take."};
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

std::string kind_of_mixture(const Settings& settings) {
  return fmt::format("{} covariance{}", name_of(settings.covariance, kCovarianceTitles),
                     settings.reg == 0 ? ", no regularisation" : "");
}

Caption caption_of(const Step& step, const View& view, const Dataset& data) {
  if (view.blank == Blank::all) return {"A blank sheet", "", "Drag to spray the first points."};
  if (view.blank == Blank::centres)
    return {"Start · " + counted(data.n(), "point"), "No point has a cluster yet.",
            "Click to place each centre."};
  if (view.picks > 0) {
    return {fmt::format("k-means++ · {} picked", counted(step.model->k(), "centre")),
            "A point's chance to be next grows with its squared distance."};
  }
  Caption caption = phase_caption(step, data);
  if (step.ends_stage()) {
    caption.detail = ending_of(step);
    caption.prompt = !step.is_last()         ? "Press → to go on with EM."
                     : step.at_fixed_point() ? "Drag a centroid, or press R."
                                             : "";
  }
  if (!step.conditions.empty()) {
    caption.warning =
        capitalised(incident_of(step.events.empty() ? step.conditions[0] : step.events[0], step, data).what);
    if (step.conditions.size() > 1)
      caption.warning += " (" + counted(step.conditions.size() - 1, "more warning") + ")";
    caption.warning += '.';
  }
  if (view.tool != Tool::pointer) {
    const char* const prompts[] = {"", "Click for another centre, or press → to begin.",
                                   "Drag to spray; Esc stops.", "Click to place a point; Esc stops.",
                                   "Drag to erase; Esc stops."};
    caption.prompt = prompts[static_cast<size_t>(view.tool)];
    if (view.tool != Tool::place) caption.detail.clear();
  }
  return caption;
}

}  // namespace kstep
