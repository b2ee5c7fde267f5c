// A mistake that a program may make, and the step in which it is looked for.
#pragma once

#include "engine/check/replay/prediction.h"

namespace kstep::check {

// The step to diagnose, and what is known about it.
struct StepContext {
  bool is_mixture() const { return step.before.model.is_mixture(); }
  // How a message speaks of what the record holds.
  const char* subject() const { return is_mixture() ? "the parameters" : "the means"; }

  const Transition& step;
  const UpdateRule& update;
  const ReplayedPass& right;                // the correct assignment
  const std::vector<ClusterSums>& carried;  // the sums of all earlier iterations; empty in the first
  const TraceRecord* next;                  // the record after this step's; null if there is none yet
};

// The cause of a fault that can be described, but has no name.
inline constexpr const char* kUnknownCause = "unknown";

// One way to get a step wrong: the words that report it, and how to imitate it in a replay.
struct Mistake {
  enum class Layout { right, by_columns, by_rows };  // the two ways to undo a mix-up of k × d and d × k

  std::string cause;
  std::string message;
  std::string remedy;
  std::optional<Half> half;

  // The imitation, in the order of an iteration. The functions may be empty. They capture nothing of a step,
  // since the mistake is tried on later steps too.
  Layout read = Layout::right;  // how the program read the old means
  AssignRule assign_rule;
  double objective_offset = 0;  // added to each row's log-likelihood
  std::function<void(std::vector<ClusterSums>& clusters, const StepContext& context)> change_sums;
  bool about_old_mean = false;
  std::function<void(Prediction& prediction, const StepContext& context)> change_update;
  Layout written = Layout::right;  // how it wrote the new means

  // The parameters in which it shows. If it gives these, it is named even though others are off for another
  // reason.
  Difference::Field shows_in = Difference::Field::means;
  uint64_t choices = 1;    // how many variants it was picked from, such as tail lengths
  bool is_fitted = false;  // whether it has a number that was fitted to the record
};

struct Diagnosis {
  Mistake mistake;
  std::vector<uint32_t> rows;   // the rows that the mistake assigns differently, or leaves out
  std::vector<Mistake> others;  // those that fit the record as well
  std::string unexplained;      // a clause on what the mistake does not account for, if there is any
  bool is_replayed =
      false;  // whether the mistake was found to give the record, and so is worth trying on later ones
  bool may_be_em = false;  // whether the record, which holds only means, may be of a right EM
};

}  // namespace kstep::check
