// What a step just did, in words.
#include "app/scene/caption.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/algorithms/algorithm.h"
#include "engine/analysis/incidents.h"
#include "engine/analysis/repair_words.h"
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
  if (!step.measures.changed)
    return counted(data.n(), "point") + (data.n() == 1 ? " was assigned" : " were assigned");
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

// What a caption says about an algorithm, beyond its AlgorithmTitles.
struct StageWording {
  const char* iteration;
  const char* parameter_set;  // what the model has k of
  std::string (*assignment_outcome)(const Step&, const Dataset&);
  Caption handover;  // at a start that takes over the clusters of an earlier stage
};

StageWording wording_of(Stage stage) {
  switch (stage) {
    case Stage::kmeans:
      return {.iteration = "Iteration",
              .parameter_set = "centroid",
              .assignment_outcome = assignment,
              .handover = {"k-means start · Each cluster becomes a centroid"}};
    case Stage::em:
      return {.iteration = "EM iteration",
              .parameter_set = "component",
              .assignment_outcome = expectation,
              .handover = {"EM start · Each cluster becomes a Gaussian",
                           "Its points give it a weight and a covariance.", "Press → for the first E-step."}};
  }
  std::abort();
}

Caption phase_caption(const Step& step, const Dataset& data) {
  if (step.repair) return {"Repair · " + capitalised(step.edit), repair_reason(step)};
  if (step.phase == Phase::edit)
    return {"Edit · " + capitalised(step.edit), "The points show the clusters that they would be assigned."};
  const AlgorithmTitles& titles = titles_of(step);
  const StageWording wording = wording_of(step.stage);
  if (step.phase == Phase::start) {
    if (step.labelling) return wording.handover;
    return {fmt::format("Start · {} and {}", counted(data.n(), "point"),
                        counted(step.model->k(), wording.parameter_set)),
            "No point has a cluster yet.", "Press → for half an iteration, or Space to play."};
  }
  const auto lead = [&](const std::string& phase) {
    return fmt::format("{} {} · {}: ", wording.iteration, step.iteration(), capitalised(phase));
  };
  if (!step.is_assignment())
    return {lead(titles.update_phase) + movement(step, titles.centre, data), titles.update_summary};
  const bool rings_changes = algorithm_of(step.stage).assigns_to_nearest() && step.measures.changed > 0U;
  return {(step.ends_stage() ? "Final " + titles.assignment + ": " : lead(titles.assign_phase)) +
              wording.assignment_outcome(step, data),
          titles.assign_summary + (rings_changes ? " Those that changed stand out." : "")};
}

const char* prompt_for(Tool tool) {
  switch (tool) {
    case Tool::pointer:
    case Tool::lasso:
    case Tool::box: break;
    case Tool::place: return "Click for another centroid, or press → to begin.";
    case Tool::spray: return "Drag to spray; Esc stops.";
    case Tool::dot: return "Click to place a point; Esc stops.";
    case Tool::erase: return "Drag to erase; Esc stops.";
    case Tool::merge: return "Click the centroid to merge it with; Esc stops.";
  }
  return "";
}

std::string prompt_after_stage(const Step& step) {
  if (step.is_last()) return at_fixed_point(step) ? "Drag a centroid, or press R." : "";
  const std::vector<Stage>& stages = stages_of(step.settings->model);
  const auto present = std::ranges::find(stages, step.stage);
  if (stages.end() - present < 2) return "";
  return "Press → to go on with " + algorithm_of(*(present + 1)).titles().name + ".";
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
            "Click to place each centroid."};
  if (view.picks > 0) {
    return {fmt::format("k-means++ · {} picked", counted(step.model->k(), "centroid")),
            "A point's chance to be next grows with its squared distance."};
  }
  Caption caption = phase_caption(step, data);
  if (step.ends_stage()) {
    caption.detail = stop_summary(step);
    caption.prompt = prompt_after_stage(step);
  }
  if (!step.conditions.empty()) {
    caption.warning =
        capitalised(incident_of(step.events.empty() ? step.conditions[0] : step.events[0], step, data).what);
    if (step.conditions.size() > 1)
      caption.warning += " (" + counted(step.conditions.size() - 1, "more warning") + ")";
    caption.warning += '.';
  }
  if (view.tool != Tool::pointer) {
    caption.prompt = prompt_for(view.tool);
    if (view.tool != Tool::place) caption.detail.clear();
  }
  return caption;
}

}  // namespace kstep
