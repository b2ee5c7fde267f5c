// What an alternating algorithm must provide to be stepped: an assignment, an update, and their names.
//
// What all algorithms share, such as events and frozen means, is in stepping.cpp and stop_rules.cpp.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// The words for an algorithm and its parts, in lower case unless they are always written with a capital.
struct AlgorithmTitles {
  std::string name;             // "k-means", "EM"
  std::string cluster;          // "cluster", "component"
  std::string centre;           // "centroid", "mean"
  std::string objective;        // "inertia", "log-likelihood"
  std::string short_objective;  // for narrow places
  std::string assignment;       // "assignment", "E-step"
  std::string assign_phase;     // "assign", "E-step"
  std::string update_phase;     // "update", "M-step"
  std::string assign_summary;   // a sentence on what an assignment does
  std::string update_summary;   // a sentence on what an update does
  std::string empty_meaning;    // what follows a cluster's name when it is empty
};

// An algorithm's names in result JSON and workspace files. They never change once they are released.
struct AlgorithmKeys {
  std::string objective;     // "inertia", "log_likelihood"
  std::string assign_phase;  // "assign", "expect"
  std::string update_phase;  // "update", "maximize"
};

// A model, and what is wrong with its clusters.
struct Estimate {
  Model model;
  std::vector<Event> conditions;  // collapsed and singular components
};

struct Assignment {
  Sums sums;
  double objective = 0;             // in scaled units
  std::optional<uint64_t> changed;  // rows that changed cluster, if they were counted
};

// It has no state, and any thread may use it.
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  virtual const AlgorithmTitles& titles() const = 0;
  virtual AlgorithmKeys keys() const = 0;
  // Whether each point belongs wholly to its nearest centroid. Clusters are then Voronoi cells, and a run
  // whose labels have not changed will never change again.
  virtual bool assigns_to_nearest() const = 0;

  // Whether a higher objective is a better one.
  virtual bool maximizes() const = 0;
  // How far rounding alone can move an objective of this size the wrong way.
  virtual double rounding_error(double objective, const Dataset& data) const = 0;
  // What a gain is compared with, to tell whether it is large: the inertia itself, or one nat for each row.
  virtual double gain_unit(double objective, const Dataset& data) const = 0;
  // How far `other` is from `objective`, whichever is better: "6.0%", "1,234".
  virtual std::string difference_text(double objective, double other) const = 0;
  virtual bool can_stop_on(StopRule::Kind kind) const = 0;

  // Whether `model` has the parameters that this algorithm fits.
  virtual bool fits(const Model& model) const = 0;
  // Brings a model from elsewhere (a file, an edit, a trace) into the form that `settings` ask for.
  virtual Estimate conform(Model model, const Settings& settings, const Dataset& data) const = 0;
  // The sums from which `update` makes this algorithm's first model, when it follows another stage.
  virtual Sums initial_sums(const Step& previous, FitContext& fit_context) const = 0;

  // One pass over the points. The step's `model`, `labelling` and `last_labelling` are already set.
  virtual Assignment assign(const Step& step, FitContext& fit_context) const = 0;
  // The model that follows `step`. In `sums`, a frozen cluster already has the mean that it must keep.
  virtual Estimate update(const Step& step, const Sums& sums, FitContext& fit_context) const = 0;
  // The objective of `updated`, with the labels or responsibilities held at those of `assignment`.
  virtual double objective_after(const Step& assignment, const Model& updated, const Dataset& data) const = 0;

  // How much better objective `to` is than `from`; negative if it is worse.
  double gain(double from, double to) const { return maximizes() ? to - from : from - to; }
};

const Algorithm& lloyd();   // lloyd.cpp
const Algorithm& gmm_em();  // gmm_em.cpp

const Algorithm& algorithm_of(Stage stage);

inline const AlgorithmTitles& titles_of(const Step& step) { return algorithm_of(step.stage).titles(); }

// How result JSON and workspace files spell a phase of a stage.
std::string phase_key(Stage stage, Phase phase);

// The kind of fit whose last stage this is.
ModelKind kind_ending_in(Stage stage);
// The first kind of fit that ends in such a model. It is a guess, for a file that gives only parameters.
ModelKind kind_of(const Model& model);

// Whether no further step of this stage can change anything.
bool at_fixed_point(const Step& step);

}  // namespace kstep
