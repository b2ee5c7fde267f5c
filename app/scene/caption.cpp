// What a step just did, in words.
#include "app/scene/caption.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/chart/axis.h"
#include "engine/algorithms/algorithm.h"
#include "engine/analysis/incidents.h"
#include "engine/analysis/repair_words.h"
#include "engine/analysis/step_words.h"
#include "engine/base/text.h"

namespace kstep {
namespace {

// What a half-step did, which ends its headline, and the sentence below that.
struct StepSummary {
  std::string result;
  std::string detail;
};

StepSummary kmeans_assignment(const Step& step, const Dataset& data) {
  const std::string& summary = titles_of(step).assign_summary;
  const std::optional<uint64_t>& changed = step.measures.changed;
  if (!changed)
    return {counted(data.n(), "point") + (data.n() == 1 ? " was assigned" : " were assigned"), summary};
  if (*changed == 0) return {"no point changed cluster", summary};
  return {counted(*changed, "point") + " changed cluster", summary + " Those that changed stand out."};
}

StepSummary kmeans_update(const Step& step, const Dataset& data) {
  const std::string& summary = titles_of(step).update_summary;
  const double shift = step.measures.shift.value();
  if (shift == 0) return {"no centroid moved", summary};
  if (shift < 2e-7 * data.unit()) return {"no centroid moved beyond rounding", summary};
  return {"centroids moved by up to " + rounded(shift, 3), summary};
}

// Whether a change in EM's objective is more than rounding.
bool is_real(double change, const Step& step, const Dataset& data) {
  return std::abs(change) > 2e-8 * std::max(static_cast<double>(data.n()), std::abs(step.objective.value()));
}

// An E-step leaves the parameters, and so the likelihood, as they are. It raises the lower bound to meet it.
StepSummary e_step(const Step& step, const Dataset& data) {
  const std::string value = chart_number(step.objective.value(), 6);
  const std::optional<double>& change = step.measures.score_change;
  if (!change || step.ends_stage()) return {"the log-likelihood is " + value, titles_of(step).assign_summary};
  const std::string cause = is_real(*change, step, data) ? fmt::format("The last M-step {} it by {}.",
                                                                       *change > 0 ? "raised" : "lowered",
                                                                       rounded(std::abs(*change), 3))
                                                         : "So did the last M-step.";
  return {"bound = log-likelihood = " + value, "An E-step leaves the likelihood as it is. " + cause};
}

// Regularisation can make an M-step lower the bound.
StepSummary m_step(const Step& step, const Dataset& data) {
  const std::string& summary = titles_of(step).update_summary;
  const double change = step.objective.value() - step.measures.score.value_or(step.objective.value());
  if (!is_real(change, step, data)) return {"the lower bound did not change", summary};
  return {fmt::format("the lower bound {} by {}", change > 0 ? "rose" : "fell", rounded(std::abs(change), 3)),
          summary};
}

// What a caption says about an algorithm, beyond its AlgorithmTitles.
struct StageWording {
  const char* iteration;
  const char* parameter_set;  // what the model has k of
  StepSummary (*assignment)(const Step&, const Dataset&);
  StepSummary (*update)(const Step&, const Dataset&);
  Caption handover;  // at a start that takes over the clusters of an earlier stage
};

StageWording wording_of(Stage stage) {
  switch (stage) {
    case Stage::kmeans:
      return {.iteration = "Iteration",
              .parameter_set = "centroid",
              .assignment = kmeans_assignment,
              .update = kmeans_update,
              .handover = {"k-means start · Each cluster becomes a centroid"}};
    case Stage::em:
      return {.iteration = "EM iteration",
              .parameter_set = "component",
              .assignment = e_step,
              .update = m_step,
              .handover = {"EM start · Each cluster becomes a Gaussian",
                           "Its points give it a weight, a mean and a covariance.",
                           "Press → for the first E-step."}};
  }
  std::abort();
}

Caption phase_caption(const Step& step, const Dataset& data) {
  if (step.repair) return {"Repair · " + capitalised(step.edit), repair_reason(step)};
  if (step.phase == Phase::edit)
    return {"Edit · " + capitalised(step.edit), "The colours show how the points would now be assigned."};
  const AlgorithmTitles& titles = titles_of(step);
  const StageWording wording = wording_of(step.stage);
  if (step.phase == Phase::start) {
    if (step.labelling) return wording.handover;
    return {fmt::format("Start · {} and {}", counted(data.n(), "point"),
                        counted(step.model->k(), wording.parameter_set)),
            "No point has a cluster yet.", "Press → for half an iteration, or Space to play."};
  }
  const bool assigns = step.is_assignment();
  const StepSummary summary = (assigns ? wording.assignment : wording.update)(step, data);
  if (step.ends_stage()) return {"Final " + titles.assignment + ": " + summary.result, summary.detail};
  return {fmt::format("{} {} · {}: {}", wording.iteration, step.iteration(),
                      capitalised(assigns ? titles.assign_phase : titles.update_phase), summary.result),
          summary.detail};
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
            "A point's chance is proportional to its squared distance from the nearest."};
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
