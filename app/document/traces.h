// Another program's trace as a run, with what the check found.
//
// Each update is the trace's own, and each assignment is kstep's, from the trace's model. The run ends where
// the trace does, or before a record that cannot be drawn.
#pragma once

#include "app/document/run.h"
#include "app/tasks/compute_context.h"

namespace kstep {

// The conventions to enforce on a trace that is opened beside `run`.
check::Declared declared_for(const Run& run);

// What further records add to a trace's run.
struct TraceExtension {
  std::vector<StepPtr> steps;
  std::map<size_t, std::string> hits;
  std::map<size_t, ModelPtr> expected_models;
  StepPtr closing_step;
  bool closes = false;  // no later record will add a step
  std::shared_ptr<const TraceDiagnosis> diagnosis;

  void apply_to(Run& run) const;
};

// Turns the records of a result into steps, as the result grows. It takes passes, and so belongs to a worker.
class TraceStepper {
 public:
  // Throws an InputError if the start cannot be drawn. `trace_path` is empty if the trace is not a file.
  TraceStepper(const check::Result& result, const check::Declared& declared,
               const std::shared_ptr<const Job>& job, const std::string& trace_path, Progress& progress);

  // A run that has only the start. The caller gives it its description, its number and its plane.
  Run start() const;
  // What the records that have come since the last call add to it.
  TraceExtension catch_up(bool is_complete);
  // Ranks a right trace among restarts of kstep's own. `result` is the one that was given at first.
  void rank(check::Result& result);

 private:
  StepPtr assignment_after(const Step& step);
  StepPtr closing_step() const;
  std::shared_ptr<const TraceDiagnosis> diagnosis(bool is_complete);

  const check::Result& result_;
  check::Declared declared_;
  std::string trace_path_;
  std::shared_ptr<const Job> job_;
  ComputeContext compute_;
  FitContext fit_context_;
  StepPtr first_step_;
  StepPtr next_assignment_;  // which follows the latest update
  size_t updates_ = 0;
  std::shared_ptr<const check::Result> result_at_fault_;
};

// The run of a complete trace. The caller gives it its number and its plane.
Run traced_run(const std::string& path, const check::Declared& declared,
               const std::shared_ptr<const Job>& job, Progress& progress);

}  // namespace kstep
