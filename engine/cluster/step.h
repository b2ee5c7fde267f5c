// One half-iteration. engine/algorithms/stepping.h leads from it to the next.
//
// A step is small and immutable. It holds models and sums, never anything for each point: labels are derived
// from `labelling` when they are needed.
#pragma once

#include <optional>

#include "engine/cluster/backend.h"
#include "engine/cluster/settings.h"
#include "engine/data/dataset.h"

namespace kstep {

// EM's E-step is an assignment, and its M-step an update.
enum class Phase { start, assign, update, edit };
enum class EventKind { empty, collapsed, singular, duplicate_start };

inline const std::vector<std::string> kEventNames = {"empty", "collapsed", "singular", "duplicate-start"};

// Something that is wrong with one cluster.
struct Event {
  EventKind kind;
  size_t cluster;  // its id

  auto operator<=>(const Event&) const = default;
};

// What the stop rules look at, in scaled units. An update passes on those of the assignment before it.
struct Measures {
  std::optional<uint64_t> changed;  // in EM, only if FitContext::counts_em_changes is set
  std::optional<double> shift;      // the farthest move in the latest update
  std::optional<double> score;      // of the latest assignment: inertia or log-likelihood
  std::optional<double> score_change;
  std::optional<double> distance;  // measured only while a rule asks for it
  std::optional<double> distance_change;
  int wrong_way_count =
      0;  // assignments in a row at which the score has moved the wrong way, beyond rounding
};

// Why a stage ends at an assignment.
enum class StopReason { none, rule, iteration_limit };

// Why a repair move was made, and what it gains. Clusters are given by id.
struct Repair {
  static constexpr size_t kMostDonors = 3;

  size_t moved = 0;
  size_t partner = 0;          // which takes over its rows
  std::vector<size_t> donors;  // which lose rows to it; the first is the one that is split
  bool was_empty = false;
  bool shared_a_group = false;  // with its partner
  bool covered_groups = false;  // the donors' rows fall into separate groups
  double before = 0;            // the objective before the move
  double after = 0;             // and once the run has converged again
};

struct Step {
  std::shared_ptr<const Settings> settings;
  Stage stage = Stage::kmeans;
  Phase phase = Phase::start;
  int updates = 0;  // made so far in this stage

  ModelPtr model;      // draws the centroids
  ModelPtr labelling;  // colours the points: one update behind `model` after an update, and null at first
  ModelPtr last_labelling;           // what coloured them before the latest assignment
  std::shared_ptr<const Sums> sums;  // under `labelling`; null at a run's start and after an edit

  std::optional<double> objective;  // in scaled units; a start has none
  Measures measures;
  std::vector<Event> conditions;  // all that hold at this step, sorted
  std::vector<Event> events;      // the conditions that began with this step
  StopReason stop_reason = StopReason::none;
  StopRule met_rule;                     // valid if the reason is `rule`
  std::string edit;                      // what was changed here, in words: "moved cluster 2"
  std::shared_ptr<const Repair> repair;  // set if the edit is a repair move, and not the user's

  // The model that last assigned the points or, at a start, the one that will.
  const ModelPtr& scoring_model() const { return labelling ? labelling : model; }
  bool is_assignment() const { return phase == Phase::assign; }
  int iteration() const { return updates + (is_assignment() ? 1 : 0); }
  bool ends_stage() const { return stop_reason != StopReason::none; }
  bool converged() const { return stop_reason == StopReason::rule; }
  bool is_last() const { return ends_stage() && stage == settings->final_stage(); }
  // The stop reason as reports and files spell it: "labels:0", "max-iter", or empty.
  std::string stop_text() const;

  // Whether the score has just begun to move the wrong way.
  bool began_wrong_way() const { return is_assignment() && measures.wrong_way_count == 1; }
  // Whether it begins a stage: k-means, or EM with one kind of covariance. Counts and plots start afresh
  // there.
  bool starts_stage_after(const Step& previous) const {
    return stage != previous.stage ||
           (model->is_mixture() && settings->covariance != previous.settings->covariance);
  }
  bool went_wrong() const { return !events.empty() || began_wrong_way(); }
  // How far cluster c went in the latest update, in stored units. Empty if an edit or a start came since.
  std::optional<double> move_of(size_t c) const;
  bool has(EventKind kind, size_t c) const;  // by index in `model`
  size_t collapsed_count() const;            // of the components that have collapsed or are singular
};

using StepPtr = std::shared_ptr<const Step>;

// Milliseconds spent so far, by kind of work.
struct PhaseTimes {
  double assign = 0;
  double update = 0;
  double stop_test = 0;
};

// What one thread needs to take steps: the data, a back end of its own, and where to report progress.
struct FitContext {
  const Dataset& data;
  Backend& backend;
  Progress& progress;
  std::string label;  // put before the name of each task in `progress`
  PhaseTimes times;
  bool counts_em_changes = false;  // which takes a further pass
};

// The rows that an assignment moved to another cluster. If the assignment did not count them, this takes a
// pass.
std::optional<uint64_t> changed_rows(const Step& step, FitContext& fit_context);

}  // namespace kstep
