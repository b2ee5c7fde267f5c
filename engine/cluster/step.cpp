// One half-iteration, and the rule that leads from it to the next.
#include "engine/cluster/step.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "engine/base/stopwatch.h"
#include "engine/cluster/mixture.h"

namespace kstep {
namespace {

using Rule = StopRule::Kind;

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

bool holds(const StopRule& rule, const Measures& m, double n) {
  const double change = std::abs(m.score_change.value_or(INFINITY));
  switch (rule.kind) {
    case Rule::labels: return m.changed && static_cast<double>(*m.changed) / n <= rule.threshold;
    case Rule::shift: return m.shift && *m.shift <= rule.threshold;
    case Rule::inertia: return m.score_change && change <= rule.threshold * (*m.score - *m.score_change);
    case Rule::distance: return m.distance_change && std::abs(*m.distance_change) < rule.threshold;
    case Rule::likelihood: return change / n < rule.threshold;
    case Rule::total_likelihood: return change < rule.threshold;
    case Rule::never: break;
  }
  return false;
}

void test_stop(Step& step, Fitter& fitter) {
  const StageLimits& limits = step.settings->limits(step.stage);
  std::vector<StopRule> rules = limits.rules;
  if (std::any_of(rules.begin(), rules.end(),
                  [](const StopRule& rule) { return rule.kind == Rule::distance; })) {
    const std::unique_ptr<Gaps> gaps = fitter.backend.gaps();
    gaps->measure(*step.model, *step.model);
    const double distance = gaps->total_of_roots() * fitter.data.unit();
    if (step.measures.distance) step.measures.distance_change = distance - *step.measures.distance;
    step.measures.distance = distance;
  }
  // A shift belongs to the update before this assignment, so it has the first say.
  std::stable_partition(rules.begin(), rules.end(),
                        [](const StopRule& rule) { return rule.kind == Rule::shift; });
  const auto met = std::find_if(rules.begin(), rules.end(), [&](const StopRule& rule) {
    return holds(rule, step.measures, static_cast<double>(fitter.data.n()));
  });
  if (met != rules.end()) {
    step.stop_reason = met->text();
  } else if (step.updates >= limits.max_updates) {
    step.stop_reason = "max-iter";
  }
}

void assign(Step& step, Fitter& fitter) {
  const Dataset& data = fitter.data;
  Sums sums;
  if (step.stage == Stage::kmeans) {
    step.phase = Phase::assign;
    sums = fitter.backend.assign(*step.model, step.labelling.get(), fitter.progress);
    step.objective = sums.objective * data.unit() * data.unit();
    if (step.labelling) step.measures.changed = sums.changed;
  } else {
    step.phase = Phase::expect;
    sums = fitter.backend.moments(*step.model, step.model->diagonal, fitter.progress);
    step.objective = sums.objective - static_cast<double>(data.n() * data.d()) * std::log(data.unit());
  }
  if (step.measures.score) step.measures.score_change = *step.objective - *step.measures.score;
  step.measures.score = step.objective;

  std::vector<Event> empty;
  for (size_t c = 0; c < sums.sizes.size(); ++c) {
    if (sums.masses.empty() ? sums.sizes[c] == 0 : sums.masses[c] < kEmptyMass)
      empty.push_back({EventKind::empty, c});
  }
  revise_conditions(step, {EventKind::empty, EventKind::duplicate_start}, empty);
  step.last_labelling = std::exchange(step.labelling, step.model);
  step.sums = std::make_shared<Sums>(std::move(sums));
}

// Moves each empty cluster to a row that its own cluster serves worst.
void relocate_empty(Model& model, const Step& step, Fitter& fitter) {
  std::vector<size_t> empty;
  for (size_t c = 0; c < model.k(); ++c) {
    if (step.sums->sizes[c] == 0) empty.push_back(c);
  }
  if (empty.empty()) return;
  const std::unique_ptr<Gaps> gaps = fitter.backend.gaps();
  gaps->measure(*step.labelling, model);
  const std::vector<uint32_t> points = gaps->winners(Race{}, empty.size());
  for (size_t i = 0; i < points.size(); ++i) {
    const std::vector<double> point = fitter.data.exact_point(points[i]);
    std::copy(point.begin(), point.end(), &model.means[empty[i] * model.d]);
  }
}

void update(Step& step, Fitter& fitter) {
  const double unit = fitter.data.unit();
  Model model{step.model->d, step.sums->means};
  if (step.stage == Stage::kmeans) {
    step.phase = Phase::update;
    step.objective = step.sums->inertia_at_means * unit * unit;
    if (step.settings->empty == EmptyPolicy::farthest) relocate_empty(model, step, fitter);
  } else {
    step.phase = Phase::maximize;
    Estimate estimate = maximize(*step.model, *step.sums, *step.settings, fitter.data);
    model = std::move(estimate.model);
    step.objective = *step.objective + expected_log_likelihood(model, *step.sums) -
                     expected_log_likelihood(*step.model, *step.sums);
    revise_conditions(step, {EventKind::collapsed, EventKind::singular}, estimate.conditions);
  }
  double farthest = 0;
  for (size_t c = 0; c < model.k(); ++c) {
    farthest = std::max(farthest, squared_distance(model.mean(c), step.model->mean(c)));
  }
  step.measures.shift = std::sqrt(farthest) * unit;
  step.model = std::make_shared<Model>(std::move(model));
  ++step.updates;
}

// Gives each k-means cluster its weight and covariance. The points keep their colours until the first E-step.
void begin_em(Step& step, Fitter& fitter) {
  const Sums sums =
      fitter.backend.moments(*step.model, is_diagonal(step.settings->covariance), fitter.progress);
  Estimate estimate = maximize(*step.model, sums, *step.settings, fitter.data);
  step.stage = Stage::em;
  step.phase = Phase::start;
  step.updates = 0;
  step.model = std::make_shared<Model>(std::move(estimate.model));
  step.objective.reset();
  step.measures = {};
  step.stop_reason.clear();
  step.conditions.clear();
  revise_conditions(step, {}, estimate.conditions);
}

std::vector<Event> duplicate_means(const Model& model) {
  std::vector<Event> events;
  for (size_t c = 1; c < model.k(); ++c) {
    for (size_t earlier = 0; earlier < c; ++earlier) {
      if (std::equal(model.mean(c).begin(), model.mean(c).end(), model.mean(earlier).begin())) {
        events.push_back({EventKind::duplicate_start, c});
        break;
      }
    }
  }
  return events;
}

}  // namespace

bool Step::has(EventKind kind, size_t cluster) const {
  return std::binary_search(conditions.begin(), conditions.end(), Event{kind, cluster});
}

StepPtr first_step(const Dataset& data, std::shared_ptr<const Settings> settings, Model start) {
  auto step = std::make_shared<Step>();
  revise_conditions(*step, {}, duplicate_means(start));
  if (start.is_mixture()) {
    Estimate estimate = conform(start, settings->covariance, data);
    start = std::move(estimate.model);
    step->stage = Stage::em;
    revise_conditions(*step, {}, estimate.conditions);
  }
  step->settings = std::move(settings);
  step->model = std::make_shared<Model>(std::move(start));
  return step;
}

StepPtr next_step(const Step& step, Fitter& fitter) {
  auto next = std::make_shared<Step>(step);
  next->events.clear();
  fitter.progress.begin(fmt::format("{}{} iteration {}", fitter.label,
                                    step.stage == Stage::em ? "EM" : "k-means", step.updates + 1),
                        blocks_for(fitter.data.n()));
  Stopwatch watch;
  if (!step.is_assignment()) {
    assign(*next, fitter);
    fitter.times.assign += watch.lap_ms();
    test_stop(*next, fitter);
    fitter.times.stop_test += watch.lap_ms();
  } else if (step.stop_reason.empty()) {
    update(*next, fitter);
    fitter.times.update += watch.lap_ms();
  } else {
    begin_em(*next, fitter);
    fitter.times.assign += watch.lap_ms();
  }
  return next;
}

}  // namespace kstep
