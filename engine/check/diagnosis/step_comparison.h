// Compares one step of a trace with the correct replay, trying the conventions in which right programs
// differ.
#pragma once

#include "engine/check/diagnosis/mistakes/mistake.h"

namespace kstep::check {

struct StepComparison {
  // Whether the record's parameters, labels and sizes all match the replay, within tolerance.
  bool numbers_agree() const {
    return parameters.match != Match::off && counts_agree(step.after.record, pass);
  }

  bool is_right() const { return numbers_agree() && !objective_off && broken.empty() && !fault; }

  // Sets `prediction`, and compares the record's parameters with it.
  void set_prediction(Prediction expected);
  // Switches to another convention's prediction if that matches the record better. Returns whether it did.
  bool try_prediction(Prediction other);
  // Records a convention that the step follows. `option` mentions the setting that selects it, if there is
  // one. It becomes the fault if it `contradicts` what the user declared.
  void note_convention(const std::string& words, const std::string& option, bool contradicts);

  const Transition& step;
  UpdateRule update;       // with the conventions that were found
  AssignRule assign_rule;  // likewise
  ReplayedPass pass;
  Prediction prediction;
  ModelComparison parameters;               // the record's model against `prediction`
  std::optional<Difference> objective_off;  // set if the objective is beyond its tolerance
  bool objective_is_exact = true;
  bool objective_fits_assignment = false;  // there is one, and it is that of `pass` in some form
  std::vector<std::string> broken;         // the invariants that the record breaks
  std::vector<std::string> conventions;
  std::optional<Diagnosis> fault;
};

// `update` holds the conventions that the earlier steps have shown.
StepComparison compare_step(const Transition& step, const Declared& declared, const UpdateRule& update);

// The guards against a zero density or a singular covariance that might explain a mixture's step, for which
// `usual` is the comparison without any.
std::vector<AssignRule> e_step_guards(const StepComparison& usual);

// Compares a mixture's step with a replay that has such a guard. Empty unless the step is then right, and the
// guard costs little of the rows' responsibility.
std::optional<StepComparison> compare_guarded_step(const Transition& step, const Declared& declared,
                                                   const UpdateRule& update, const AssignRule& guard);

}  // namespace kstep::check
