// One half-iteration, and the rule that leads from it to the next.
#include "engine/cluster/step.h"

#include <fmt/format.h>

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

void measure_distance(Step& step, Fitter& fitter) {
  if (std::ranges::count(step.settings->limits(step.stage).rules, Rule::distance, &StopRule::kind) == 0)
    return;
  const std::unique_ptr<Gaps> gaps = fitter.backend.gaps();
  gaps->measure(*step.model, *step.model);
  const double distance = gaps->total_of_roots() * fitter.data.unit();
  if (step.measures.distance) step.measures.distance_change = distance - *step.measures.distance;
  step.measures.distance = distance;
}

void test_stop(Step& step, const Dataset& data) {
  const StageLimits& limits = step.settings->limits(step.stage);
  // The first assignment of a stage, or after an edit, has had no update that could have settled.
  std::vector<StopRule> rules = step.measures.shift ? limits.rules : std::vector<StopRule>();
  // A shift belongs to the update before this assignment, so it has the first say.
  std::stable_partition(rules.begin(), rules.end(),
                        [](const StopRule& rule) { return rule.kind == Rule::shift; });
  const auto met = std::find_if(rules.begin(), rules.end(), [&](const StopRule& rule) {
    return holds(rule, step.measures, static_cast<double>(data.n()));
  });
  step.stop_reason = met != rules.end() ? met->text() : step.updates >= limits.max_updates ? "max-iter" : "";
}

void compare_scores(Step& step, const Dataset& data) {
  Measures& measures = step.measures;
  const double score = step.objective.value();
  if (measures.score) {
    measures.score_change = score - *measures.score;
    const bool worse =
        step.stage == Stage::kmeans
            ? *measures.score_change > 1e-6 * score + 1e-12 * data.unit() * data.unit()
            : -*measures.score_change > 2e-7 * std::max(static_cast<double>(data.n()), std::abs(score));
    measures.setbacks = worse ? measures.setbacks + 1 : 0;
  }
  measures.score = score;
}

void assign(Step& step, Fitter& fitter) {
  const Dataset& data = fitter.data;
  if (step.phase != Phase::edit) step.last_labelling = step.labelling;
  step.labelling = step.model;
  step.measures.changed.reset();
  Sums sums;
  if (step.stage == Stage::kmeans) {
    step.phase = Phase::assign;
    const Model* previous = step.last_labelling.get();
    const bool alike = previous != nullptr && !previous->is_mixture() && previous->has_ids_of(*step.model);
    sums = fitter.backend.assign(*step.model, alike ? previous : nullptr, fitter.progress);
    step.objective = sums.objective * data.unit() * data.unit();
    step.measures.changed = alike ? std::optional(sums.changed) : changed_rows(step, fitter);
  } else {
    step.phase = Phase::expect;
    sums = fitter.backend.moments(*step.model, step.model->diagonal, fitter.progress);
    step.objective = sums.objective - static_cast<double>(data.n() * data.d()) * std::log(data.unit());
    if (fitter.counts_em_changes) step.measures.changed = changed_rows(step, fitter);
  }
  compare_scores(step, data);

  std::vector<Event> empty;
  for (size_t c = 0; c < sums.sizes.size(); ++c) {
    if (sums.masses.empty() ? sums.sizes[c] == 0 : sums.masses[c] < kEmptyMass)
      empty.push_back({EventKind::empty, step.model->id(c)});
  }
  revise_conditions(step, {EventKind::empty, EventKind::duplicate_start}, empty);
  step.sums = std::make_shared<Sums>(std::move(sums));
}

// The sums as they are about the means that are frozen, for those clusters.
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

// Moves each empty cluster to a row that its own cluster serves worst.
void relocate_empty(Model& model, const Step& step, Fitter& fitter) {
  std::vector<size_t> empty;
  for (size_t c = 0; c < model.k(); ++c) {
    if (step.sums->sizes[c] == 0 && !model.frozen(c)) empty.push_back(c);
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

// Ends an update at `model`. Its objective is that of the assignment's labels or responsibilities under it.
void move_to(Model model, Step& step, const Dataset& data) {
  const Sums& sums = *step.sums;
  double farthest = 0;
  double inertia = sums.inertia_at_means;
  for (size_t c = 0; c < model.k(); ++c) {
    farthest = std::max(farthest, squared_distance(model.mean(c), step.model->mean(c)));
    inertia += static_cast<double>(sums.sizes[c]) *
               squared_distance(model.mean(c), {&sums.means[c * model.d], model.d});
  }
  step.phase = step.stage == Stage::kmeans ? Phase::update : Phase::maximize;
  step.objective = step.stage == Stage::kmeans ? inertia * data.unit() * data.unit()
                                               : *step.objective + expected_log_likelihood(model, sums) -
                                                     expected_log_likelihood(*step.model, sums);
  step.measures.shift = std::sqrt(farthest) * data.unit();
  step.model = std::make_shared<Model>(std::move(model));
  ++step.updates;
}

void update(Step& step, Fitter& fitter) {
  const Sums sums = with_frozen_means(*step.sums, *step.model);
  Model model = step.model->centres();
  model.means = sums.means;
  if (step.stage == Stage::em) {
    Estimate estimate = maximize(*step.model, sums, *step.settings, fitter.data);
    model = std::move(estimate.model);
    revise_conditions(step, {EventKind::collapsed, EventKind::singular}, estimate.conditions);
  } else if (step.settings->empty == EmptyPolicy::farthest) {
    relocate_empty(model, step, fitter);
  }
  move_to(std::move(model), step, fitter.data);
}

// Gives each k-means cluster its weight and covariance. The points keep their colours until the first E-step.
void begin_em(Step& step, Fitter& fitter) {
  const Sums sums =
      fitter.backend.moments(*step.model, is_diagonal(step.settings->covariance), fitter.progress);
  Estimate estimate =
      maximize(*step.model, with_frozen_means(sums, *step.model), *step.settings, fitter.data);
  step.stage = Stage::em;
  step.phase = Phase::start;
  step.updates = 0;
  step.model = std::make_shared<Model>(std::move(estimate.model));
  step.sums = std::make_shared<Sums>(sums);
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
        events.push_back({EventKind::duplicate_start, model.id(c)});
        break;
      }
    }
  }
  return events;
}

}  // namespace

bool Step::has(EventKind kind, size_t c) const {
  return std::binary_search(conditions.begin(), conditions.end(), Event{kind, model->id(c)});
}

std::optional<double> Step::move_of(size_t c) const {
  if (!measures.shift) return std::nullopt;
  return std::sqrt(squared_distance(model->mean(c), (is_assignment() ? last_labelling : labelling)->mean(c)));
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
  next->edit.clear();
  fitter.progress.begin(fmt::format("{}{} iteration {}", fitter.label,
                                    step.stage == Stage::em ? "EM" : "k-means", step.updates + 1),
                        blocks_for(fitter.data.n()));
  Stopwatch watch;
  if (!step.is_assignment()) {
    assign(*next, fitter);
    fitter.times.assign += watch.lap_ms();
    measure_distance(*next, fitter);
    test_stop(*next, fitter.data);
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

StepPtr imposed_step(const Step& assignment, Model model, const Dataset& data) {
  auto next = std::make_shared<Step>(assignment);
  next->events.clear();
  move_to(model.is_mixture() ? conform(model, assignment.settings->covariance, data).model : std::move(model),
          *next, data);
  return next;
}

StepPtr edited_step(const Step& step, Model model, std::shared_ptr<const Settings> settings, std::string edit,
                    const Dataset& data) {
  auto next = std::make_shared<Step>(*first_step(data, std::move(settings), std::move(model)));
  next->edit = std::move(edit);
  if (!step.labelling) return next;
  next->phase = Phase::edit;
  next->labelling = next->model;
  next->last_labelling = step.phase == Phase::edit ? step.last_labelling : step.labelling;
  if (next->breaks_with(step)) return next;
  next->updates = step.updates;
  // What was wrong with a cluster is no news later on, unless the cluster has been moved.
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

StepPtr resettled_step(const Step& step, std::shared_ptr<const Settings> settings, std::string edit,
                       const Dataset& data) {
  auto twin = std::make_shared<Step>(step);
  twin->settings = std::move(settings);
  twin->edit = std::move(edit);
  if (twin->is_assignment()) test_stop(*twin, data);
  return twin;
}

std::optional<uint64_t> changed_rows(const Step& step, Fitter& fitter) {
  if (step.measures.changed || !step.last_labelling) return step.measures.changed;
  const Model& before = *step.last_labelling;
  const Model& now = *step.labelling;
  const std::vector<uint32_t> counts = fitter.backend.cross(before, now, fitter.progress);
  uint64_t changed = fitter.data.n();
  for (size_t c = 0; c < before.k(); ++c) {
    if (const std::optional<size_t> same = now.index_of(before.id(c))) changed -= counts[c * now.k() + *same];
  }
  return changed;
}

}  // namespace kstep
