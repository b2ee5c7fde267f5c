// Leads from one step to the next, for any algorithm.
#include "engine/algorithms/stepping.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "engine/algorithms/stop_rules.h"
#include "engine/base/stopwatch.h"
#include "engine/cluster/cluster_slices.h"

namespace kstep {
namespace {

// Replaces the step's conditions of the given kinds. Those that did not hold before become its events.
void revise_conditions(Step& step, std::initializer_list<EventKind> kinds, std::vector<Event> now) {
  std::sort(now.begin(), now.end());
  std::set_difference(now.begin(), now.end(), step.conditions.begin(), step.conditions.end(),
                      std::back_inserter(step.events));
  for (const EventKind kind : kinds)
    std::erase_if(step.conditions, [&](const Event& e) { return e.kind == kind; });
  step.conditions.insert(step.conditions.end(), now.begin(), now.end());
  std::sort(step.conditions.begin(), step.conditions.end());
}

void record_objective(Step& step, double objective, const Dataset& data) {
  const Algorithm& algorithm = algorithm_of(step.stage);
  Measures& measures = step.measures;
  if (measures.score) {
    measures.score_change = objective - *measures.score;
    const bool worse =
        -algorithm.gain(*measures.score, objective) > algorithm.rounding_error(objective, data);
    measures.wrong_way_count = worse ? measures.wrong_way_count + 1 : 0;
  }
  measures.score = objective;
  step.objective = objective;
}

void assign(Step& step, FitContext& fit_context) {
  const Algorithm& algorithm = algorithm_of(step.stage);
  if (step.phase != Phase::edit) step.last_labelling = step.labelling;
  step.labelling = step.model;
  step.phase = Phase::assign;
  step.measures.changed.reset();
  Assignment result = algorithm.assign(step, fit_context);
  step.measures.changed = result.changed;
  record_objective(step, result.objective, fit_context.data);

  const Sums& sums = result.sums;
  std::vector<Event> empty;
  for (size_t c = 0; c < sums.sizes.size(); ++c) {
    if (sums.masses.empty() ? sums.sizes[c] == 0 : sums.masses[c] < kEmptyMass)
      empty.push_back({EventKind::empty, step.model->id(c)});
  }
  revise_conditions(step, {EventKind::empty, EventKind::duplicate_start}, empty);
  step.sums = std::make_shared<Sums>(std::move(result.sums));
}

// Gives each frozen cluster its present mean, and takes its scatter about that mean.
Sums with_frozen_means(Sums sums, const Model& model) {
  const size_t d = model.d;
  const size_t size = sums.scatters.size() / model.k();
  for (size_t c = 0; c < model.k(); ++c) {
    if (!model.frozen(c)) continue;
    const std::span<double> mean(&sums.means[c * d], d);
    const auto offset = [&](size_t j) { return mean[j] - model.mean(c)[j]; };
    for (size_t e = 0; e < size; ++e) {
      sums.scatters[c * size + e] += size == d ? offset(e) * offset(e) : offset(e / d) * offset(e % d);
    }
    std::ranges::copy(model.mean(c), mean.begin());
  }
  return sums;
}

// Turns an assignment into the update that leads to `model`.
void finish_update(Step& step, Model model, const Dataset& data) {
  const Algorithm& algorithm = algorithm_of(step.stage);
  std::vector<double> squared_moves(model.k());
  cluster_slices(model.k(), model.d).run([&](size_t, size_t begin, size_t end) {
    for (size_t c = begin; c < end; ++c)
      squared_moves[c] = squared_distance(model.mean(c), step.model->mean(c));
  });
  step.objective = algorithm.objective_after(step, model, data);
  step.phase = Phase::update;
  step.measures.shift = std::sqrt(std::ranges::max(squared_moves)) * data.unit();
  step.model = std::make_shared<Model>(std::move(model));
  ++step.updates;
}

void update(Step& step, FitContext& fit_context) {
  Estimate estimate = estimate_after(step, fit_context);
  revise_conditions(step, {EventKind::collapsed, EventKind::singular}, estimate.conditions);
  finish_update(step, std::move(estimate.model), fit_context.data);
}

// Turns the last assignment of a stage into the start of the next. The points keep their labels until that
// stage's first assignment.
void begin_next_stage(Step& step, FitContext& fit_context) {
  const Stage stage = *(std::ranges::find(stages_of(step.settings->model), step.stage) + 1);
  const Algorithm& algorithm = algorithm_of(stage);
  const Sums sums = algorithm.initial_sums(step, fit_context);
  Estimate estimate = algorithm.update(step, with_frozen_means(sums, *step.model), fit_context);
  step.stage = stage;
  step.phase = Phase::start;
  step.updates = 0;
  step.model = std::make_shared<Model>(std::move(estimate.model));
  step.sums = std::make_shared<Sums>(sums);
  step.objective.reset();
  step.measures = {};
  step.stop_reason = StopReason::none;
  step.conditions.clear();
  revise_conditions(step, {}, estimate.conditions);
}

// The stage that goes on from `model`: `present` if it can, and otherwise the first that can.
Stage stage_for(const Model& model, const Settings& settings, std::optional<Stage> present) {
  const std::vector<Stage>& stages = stages_of(settings.model);
  if (present && std::ranges::count(stages, *present) > 0 && algorithm_of(*present).fits(model))
    return *present;
  for (const Stage stage : stages) {
    if (algorithm_of(stage).fits(model)) return stage;
  }
  throw std::logic_error("no stage of this kind of fit can start from the model");
}

std::vector<Event> duplicate_means(const Model& model) {
  std::vector<Event> events;
  for (size_t c = 1; c < model.k(); ++c) {
    for (size_t earlier = 0; earlier < c; ++earlier) {
      if (std::equal(model.mean(c).begin(), model.mean(c).end(), model.mean(earlier).begin())) {
        events.push_back({EventKind::duplicate_start, model.id(c)});
        break;
      }
    }
  }
  return events;
}

std::shared_ptr<Step> start_step(const Dataset& data, std::shared_ptr<const Settings> settings, Model start,
                                 std::optional<Stage> present) {
  auto step = std::make_shared<Step>();
  step->stage = stage_for(start, *settings, present);
  revise_conditions(*step, {}, duplicate_means(start));
  Estimate estimate = algorithm_of(step->stage).conform(std::move(start), *settings, data);
  revise_conditions(*step, {}, estimate.conditions);
  step->settings = std::move(settings);
  step->model = std::make_shared<Model>(std::move(estimate.model));
  return step;
}

}  // namespace

StepPtr first_step(const Dataset& data, std::shared_ptr<const Settings> settings, Model start) {
  return start_step(data, std::move(settings), std::move(start), std::nullopt);
}

Estimate estimate_after(const Step& assignment, FitContext& fit_context) {
  const Algorithm& algorithm = algorithm_of(assignment.stage);
  if (std::ranges::none_of(assignment.model->identities, &Identity::frozen))
    return algorithm.update(assignment, *assignment.sums, fit_context);
  return algorithm.update(assignment, with_frozen_means(*assignment.sums, *assignment.model), fit_context);
}

StepPtr next_step(const Step& step, FitContext& fit_context) {
  auto next = std::make_shared<Step>(step);
  next->events.clear();
  next->edit.clear();
  next->repair.reset();
  fit_context.progress.begin(
      fmt::format("{}{} iteration {}", fit_context.label, titles_of(step).name, step.updates + 1),
      blocks_for(fit_context.data.n()));
  Stopwatch watch;
  if (!step.is_assignment()) {
    assign(*next, fit_context);
    fit_context.times.assign += watch.lap_ms();
    measure_for_stop_rules(*next, fit_context);
    test_stop(*next, fit_context.data);
    fit_context.times.stop_test += watch.lap_ms();
  } else if (!step.ends_stage()) {
    update(*next, fit_context);
    fit_context.times.update += watch.lap_ms();
  } else {
    begin_next_stage(*next, fit_context);
    fit_context.times.assign += watch.lap_ms();
  }
  return next;
}

StepPtr imposed_step(const Step& assignment, Model model, const Dataset& data) {
  auto next = std::make_shared<Step>(assignment);
  next->events.clear();
  finish_update(*next,
                algorithm_of(assignment.stage).conform(std::move(model), *assignment.settings, data).model,
                data);
  return next;
}

StepPtr edited_step(const Step& step, Model model, std::shared_ptr<const Settings> settings, std::string edit,
                    const Dataset& data) {
  auto next = start_step(data, std::move(settings), std::move(model), step.stage);
  next->edit = std::move(edit);
  if (!step.labelling) return next;
  next->phase = Phase::edit;
  next->labelling = next->model;
  next->last_labelling = step.phase == Phase::edit ? step.last_labelling : step.labelling;
  if (next->starts_stage_after(step)) return next;
  next->updates = step.updates;
  // A condition that held before the edit is not a new event, unless the edit moved its cluster.
  std::vector<Event> lasting;
  for (const Event& condition : step.conditions) {
    const std::optional<size_t> c = next->model->index_of(condition.cluster);
    const size_t was = step.model->index_of(condition.cluster).value();
    if (c && std::ranges::equal(next->model->mean(*c), step.model->mean(was))) lasting.push_back(condition);
  }
  const std::vector<Event> fresh = std::exchange(next->conditions, {});
  next->events.clear();
  std::ranges::set_difference(fresh, lasting, std::back_inserter(next->events));
  std::ranges::set_union(fresh, lasting, std::back_inserter(next->conditions));
  return next;
}

StepPtr step_without_stop(const Step& step) {
  auto copy = std::make_shared<Step>(step);
  copy->stop_reason = StopReason::none;
  return copy;
}

StepPtr step_with_settings(const Step& step, std::shared_ptr<const Settings> settings, std::string edit,
                           const Dataset& data) {
  auto copy = std::make_shared<Step>(step);
  copy->settings = std::move(settings);
  copy->edit = std::move(edit);
  if (copy->is_assignment()) test_stop(*copy, data);
  return copy;
}

}  // namespace kstep
