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

enum class Phase { start, assign, update, expect, maximize, edit };
enum class EventKind { empty, collapsed, singular, duplicate_start };
inline const std::vector<std::string> kPhaseNames = {"start",  "assign",   "update",
                                                     "expect", "maximize", "edit"};
inline const std::vector<std::string> kEventNames = {"empty", "collapsed", "singular", "duplicate-start"};

struct Event {
  EventKind kind;
  size_t cluster;  // its id

  auto operator<=>(const Event&) const = default;
};

// What the stop rules look at, in scaled units. An update passes on those of the assignment before it.
struct Measures {
  std::optional<uint64_t> changed;  // in EM, only where the fitter is told to count
  std::optional<double> shift;      // the farthest move in the latest update
  std::optional<double> score;      // of the latest assignment: inertia or log-likelihood
  std::optional<double> score_change;
  std::optional<double> distance;  // measured only while a rule asks for it
  std::optional<double> distance_change;
  int setbacks = 0;  // assignments in a row at which the score has moved the wrong way, beyond rounding
};

struct Step {
  std::shared_ptr<const Settings> settings;
  Stage stage = Stage::kmeans;
  Phase phase = Phase::start;
  int updates = 0;  // made so far in this stage

  ModelPtr model;      // draws the centroids
  ModelPtr labelling;  // colours the points: one update behind `model` after an update, and null at first
  ModelPtr last_labelling;           // what coloured them before the latest assignment
  std::shared_ptr<const Sums> sums;  // under `labelling`; null after an edit

  std::optional<double> objective;  // in scaled units; a start has none
  Measures measures;
  std::vector<Event> conditions;  // all that hold now, in order
  std::vector<Event> events;      // those that began with this step
  std::string stop_reason;        // set on the assignment that ends a stage
  std::string edit;               // what the user changed here, in words: "moved cluster 2"

  bool is_assignment() const { return phase == Phase::assign || phase == Phase::expect; }
  int iteration() const { return updates + (is_assignment() ? 1 : 0); }
  bool converged() const { return !stop_reason.empty() && stop_reason != "max-iter"; }
  bool is_last() const {
    return !stop_reason.empty() && (stage == Stage::em || settings->model == ModelKind::kmeans);
  }
  // Whether k-means has come to where no further step can change anything.
  bool at_fixed_point() const { return phase == Phase::assign && measures.shift && measures.changed == 0U; }
  // Whether the score has just begun to move the wrong way.
  bool turned_back() const { return is_assignment() && measures.setbacks == 1; }
  // Whether it begins a stage: k-means, or EM with one kind of covariance. Counts and plots start afresh
  // there.
  bool breaks_with(const Step& previous) const {
    return stage != previous.stage ||
           (stage == Stage::em && settings->covariance != previous.settings->covariance);
  }
  bool went_wrong() const { return !events.empty() || turned_back(); }
  // How far cluster c went in the latest update, in stored units. Empty if an edit or a start came since.
  std::optional<double> move_of(size_t c) const;
  bool has(EventKind kind, size_t c) const;  // by index in `model`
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
  bool counts_em_changes = false;  // which takes a further pass
};

// A model that has covariances starts EM directly.
StepPtr first_step(const Dataset& data, std::shared_ptr<const Settings> settings, Model start);

// `step` must not be the last.
StepPtr next_step(const Step& step, Fitter& fitter);

// The update that another program made after an assignment.
StepPtr imposed_step(const Step& assignment, Model model, const Dataset& data);

// The step in which the user puts `model` in the place of the step's own. Its stage is that of the model. An
// assignment comes next, at which no stop rule can hold. Before any assignment, it is another start.
StepPtr edited_step(const Step& step, Model model, std::shared_ptr<const Settings> settings, std::string edit,
                    const Dataset& data);

// The same step under other settings, which must leave its model valid. Whether it ends its stage is decided
// anew.
StepPtr resettled_step(const Step& step, std::shared_ptr<const Settings> settings, std::string edit,
                       const Dataset& data);

// The rows that an assignment moved to another cluster, counted now if they were not at the time.
std::optional<uint64_t> changed_rows(const Step& step, Fitter& fitter);

}  // namespace kstep
