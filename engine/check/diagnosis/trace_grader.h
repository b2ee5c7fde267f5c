// Grades the steps of one trace, in order.
#pragma once

#include "engine/check/diagnosis/step_comparison.h"

namespace kstep::check {

// Call `start` with the first record, `step` for each later one, and then `finish`.
class TraceGrader {
 public:
  // Adds to `result`, whose units must be set.
  TraceGrader(const Float64Points& points, const Declared& declared, Result& result);

  void start(const TracedState& state);
  // `next` is the record after this step's, if there is one.
  void step(const Transition& step, const TraceRecord* next);
  // Adds a note on the steps whose tolerances were too wide to say much, and scores the last record unless
  // there was a fault.
  void finish(const TracedState& last);

 private:
  void find_fault(StepComparison& comparison, const TraceRecord* next);
  void record_step(const StepComparison& comparison);
  std::optional<Diagnosis> search(const StepContext& context);
  void record_fault(const StepComparison& comparison, const Diagnosis& diagnosis);

  const Float64Points& points_;
  const Declared& declared_;
  Result& result_;
  UpdateRule update_;                 // with the conventions found so far
  std::vector<ClusterSums> carried_;  // the sums of all earlier steps, as if they were never reset
  std::optional<Mistake> last_mistake_;
  std::vector<size_t> loose_steps_;  // steps that passed, but whose tolerances near-ties made wide
  // A search of all known mistakes costs many passes, so only the first few wrong steps get one.
  int searches_left_ = 3;
  int tail_searches_left_ = 2;  // for a dropped tail, in steps that are within tolerance
};

}  // namespace kstep::check
