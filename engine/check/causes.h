// The known mistakes, and the search for one that reproduces a step.
#pragma once

#include "engine/check/prediction.h"

namespace kstep::check {

// A way to get a step wrong.
struct Mistake {
  enum class Sums {
    right,
    carried,         // sums and counts go on from the iteration before
    sums_carried,    // the sums alone
    counts_carried,  // the counts alone
    onto_old_mean,   // the sums start from the old mean
    single,          // in float32
    single_counts    // the counts too
  };
  enum class Layout { right, by_columns, by_rows };  // k × d as d × k, and its inverse

  std::string cause;
  std::string message;
  std::string remedy;
  Method method;
  Sums sums = Sums::right;
  bool about_old_mean = false;
  uint64_t choices = 1;            // how many like it were passed over to fit the record
  Layout read = Layout::right;     // what undoes the order in which the old means were read,
  Layout written = Layout::right;  // and the new ones written
};

struct Evidence {
  const Transition& step;
  const Update& update;
  const Pass& right;
  const std::vector<Cluster>& carried;  // the sums of all earlier iterations; empty in the first
  const TraceRecord* next;              // null at the end
};

struct Diagnosis {
  Mistake mistake;
  std::vector<uint32_t> rows;  // that the mistake puts elsewhere, or leaves out
};

// The first mistake whose replay gives the record's numbers, and comes far closer to them than the right
// step.
std::optional<Diagnosis> diagnose(const Evidence& evidence);
std::optional<Diagnosis> diagnose_as(const Evidence& evidence, const Mistake& mistake);

// For a step that is within tolerance: a small mistake that fits so much better that it is no chance.
// Tails cost several passes, and the others none.
std::optional<Diagnosis> diagnose_subtle(const Evidence& evidence, bool with_tails);

// For a record of NaN: whether densities without log-sum-exp would make it so.
std::optional<Diagnosis> diagnose_underflow_to_nan(const Evidence& evidence);

}  // namespace kstep::check
