// Grades the steps of one trace, in order.
#pragma once

#include "engine/check/diagnosis/weak_steps.h"

namespace kstep::check {

// Call `start` with the first record, `step` for each later one, and then `finish`. The first fault keeps its
// iteration, but a later step may narrow down its cause.
//
// The means of EM alone cannot be checked. If the first fault shows the records to be such, `step` throws an
// InputError. If only later steps do, `finish` throws it, or just adds a note if no step had a `next`.
class TraceGrader {
 public:
  // Adds to `result`, whose units must be set.
  TraceGrader(const Float64Points& points, const Declared& declared, Result& result);

  void start(const TracedState& state);
  // `next` is the record after this step's, if there is one yet.
  void step(const Transition& step, const TraceRecord* next);
  // Adds notes on the steps whose tolerances were too wide to say much, and scores the last record unless
  // there was a fault.
  void finish(const TracedState& last);

 private:
  void skip_step(const TracedState& after);
  // Records the step as right, if it is so under wider tolerances.
  bool passes_again(const Transition& step, const RecordDigits& digits, bool is_lenient);
  // Records a mixture's step as right, if it is so with a guard in the E-step.
  bool passes_with_guard(const StepComparison& usual);
  std::optional<RecordDigits> digits_at_face_value(const Transition& step) const;
  void find_fault(StepComparison& comparison, const TraceRecord* next);
  std::optional<Diagnosis> search(const StepContext& context);
  std::optional<Diagnosis> search_objective(const StepContext& context);
  Diagnosis describe_step(const StepComparison& comparison, bool was_searched);
  void record_step(const StepComparison& comparison);
  void record_fault(const StepComparison& comparison);
  void name_first_fault(const Diagnosis& diagnosis);
  bool holds_means_of_em(const TracedState& last) const;

  const Float64Points& points_;
  const Declared& declared_;
  Result& result_;
  UpdateRule update_;                 // with the conventions found so far
  std::vector<ClusterSums> carried_;  // the sums of all earlier steps, as if they were never reset
  std::optional<AssignRule> guard_;   // the one that the E-step has shown, if any
  WeakSteps weak_steps_;
  bool is_live_ = true;  // no step has had its next record, so each grade has been acted on as it came
  bool is_last_singular_as_printed_ = false;
  bool prints_whole_means_ =
      false;  // a step has shown that the program only prints its means as whole numbers

  std::vector<Mistake> suspects_;  // those that fitted the last step that any did, the named one first
  // A search of all known mistakes costs many passes, so only the first few wrong steps get one.
  int searches_left_ = 3;
  int objective_searches_left_ = 1;
  int guard_searches_left_ = 3;
  int tail_searches_left_ = 2;  // for a dropped tail, in steps that are within tolerance

  // What is known of the first fault.
  bool are_suspects_of_first_ = false;
  bool is_only_in_objective_ = false;
  bool may_be_em_ = false;  // it is unexplained, in a trace of means alone
  bool has_noted_later_cause_ = false;
};

}  // namespace kstep::check
