// The known mistakes, and the search for one that reproduces a step.
#pragma once

#include "engine/check/replay/prediction.h"

namespace kstep::check {

// One way to get a step wrong: the words that report it, and how to imitate it in a replay.
struct Mistake {
  enum class SumMistake {
    right,
    carried,         // sums and counts are not reset between iterations
    sums_carried,    // only the sums are not reset
    counts_carried,  // only the counts are not reset
    onto_old_mean,   // the sums start from the old mean
    float32,         // the sums are added in one float32 loop
    float32_counts   // so are the counts
  };
  enum class Layout { right, by_columns, by_rows };  // the two ways to undo a mix-up of k × d and d × k

  std::string cause;
  std::string message;
  std::string remedy;
  AssignRule assign_rule;
  SumMistake sums = SumMistake::right;
  bool about_old_mean = false;
  uint64_t choices = 1;            // how many variants it was picked from, such as tail lengths
  Layout read = Layout::right;     // how the program read the old means
  Layout written = Layout::right;  // how it wrote the new ones
};

// The step to diagnose, and what is known about it.
struct StepContext {
  const Transition& step;
  const UpdateRule& update;
  const ReplayedPass& right;                // the correct assignment
  const std::vector<ClusterSums>& carried;  // the sums of all earlier iterations; empty in the first
  const TraceRecord* next;                  // the record after this step's; null at the end
};

struct Diagnosis {
  Mistake mistake;
  std::vector<uint32_t> rows;  // the rows that the mistake assigns differently, or leaves out
};

// Finds the first known mistake whose replay gives the record's numbers, and comes far closer to them than
// the right step does.
std::optional<Diagnosis> diagnose(const StepContext& context);
// Tries only the given mistake.
std::optional<Diagnosis> diagnose_as(const StepContext& context, const Mistake& mistake);

// For a step that is within tolerance, finds a small mistake that fits too much better for it to be chance.
// Searching for a dropped tail costs several passes, so it is done only `with_tails`.
std::optional<Diagnosis> diagnose_within_tolerance(const StepContext& context, bool with_tails);

// For a record that holds NaN, tests whether densities computed without log-sum-exp would explain it.
std::optional<Diagnosis> diagnose_underflow_to_nan(const StepContext& context);

}  // namespace kstep::check
