// One half-iteration, and the rule that leads from it to the next.
//
// A step is small and immutable. It holds models and sums, never anything for each point: labels are derived
// from `labelling` when they are needed.
#pragma once

#include <optional>

#include "engine/cluster/backend.h"
#include "engine/cluster/settings.h"
#include "engine/data/dataset.h"

namespace kstep {

enum class Phase { start, assign, update, expect, maximize };
enum class EventKind { empty, collapsed, singular, duplicate_start };
inline const std::vector<std::string> kPhaseNames = {"start", "assign", "update", "expect", "maximize"};
inline const std::vector<std::string> kEventNames = {"empty", "collapsed", "singular", "duplicate-start"};

struct Event {
  EventKind kind;
  size_t cluster;

  auto operator<=>(const Event&) const = default;
};

// What the stop rules look at, in scaled units. An update passes on those of the assignment before it.
struct Measures {
  std::optional<uint64_t> changed;
  std::optional<double> shift;  // the farthest move in the latest update
  std::optional<double> score;  // of the latest assignment: inertia or log-likelihood
  std::optional<double> score_change;
  std::optional<double> distance;  // measured only while a rule asks for it
  std::optional<double> distance_change;
};

struct Step {
  std::shared_ptr<const Settings> settings;
  Stage stage = Stage::kmeans;
  Phase phase = Phase::start;
  int updates = 0;  // made so far in this stage

  ModelPtr model;      // draws the centroids
  ModelPtr labelling;  // colours the points: one update behind `model` after an update, and null at first
  ModelPtr last_labelling;           // what coloured them before the latest assignment
  std::shared_ptr<const Sums> sums;  // under `labelling`

  std::optional<double> objective;  // in scaled units; a start has none
  Measures measures;
  std::vector<Event> conditions;  // all that hold now, in order
  std::vector<Event> events;      // those that began with this step
  std::string stop_reason;        // set on the assignment that ends a stage

  bool is_assignment() const { return phase == Phase::assign || phase == Phase::expect; }
  int iteration() const { return updates + (is_assignment() ? 1 : 0); }
  bool converged() const { return !stop_reason.empty() && stop_reason != "max-iter"; }
  bool is_last() const {
    return !stop_reason.empty() && (stage == Stage::em || settings->model == ModelKind::kmeans);
  }
  bool has(EventKind kind, size_t cluster) const;
};

using StepPtr = std::shared_ptr<const Step>;

// Milliseconds spent so far, by kind of work.
struct PhaseTimes {
  double assign = 0;
  double update = 0;
  double stop_test = 0;
};

// What stepping needs.
struct Fitter {
  const Dataset& data;
  Backend& backend;
  Progress& progress;
  std::string label;  // put before the name of each task in `progress`
  PhaseTimes times;
};

// A model that has covariances starts EM directly.
StepPtr first_step(const Dataset& data, std::shared_ptr<const Settings> settings, Model start);

// `step` must not be the last.
StepPtr next_step(const Step& step, Fitter& fitter);

}  // namespace kstep
