// Gets a fit out of a local optimum. It proposes moves from a sample, and tries each by running the algorithm
// on all the points, so a repair is known to end better than it began.
#pragma once

#include "engine/algorithms/repair/moves.h"

namespace kstep {

// Whether a run has come to rest at this step: it has converged, or was about to when it reached its limit.
// Before that, a gain could come from further iterations as well as from a move.
bool has_settled(const Step& step, const Dataset& data);

class Repairer {
 public:
  // After a move, the run stops by `settings` again, whose limit counts from there.
  Repairer(const Settings& settings, size_t k, FitContext& fit_context)
      : settings_(settings), fit_context_(fit_context), proposer_(fit_context.data, k) {}

  // Each returns the step that makes a move after `last`, or null if the run has not settled or no move
  // helps. `find` takes any gain beyond rounding. `find_clear` wants a gain that would show in the clusters.
  // After the two most promising moves, it begins no further trial once it has made `most_passes`.
  StepPtr find(const Step& last);
  StepPtr find_clear(const Step& last, size_t most_passes);

 private:
  StepPtr try_move(const Move& move, const Step& last, double least_gain, bool to_the_end);
  StepPtr try_far_group(const Step& last, double least_gain, bool to_the_end);

  Settings settings_;
  FitContext& fit_context_;
  MoveProposer proposer_;
  size_t passes_ = 0;  // in all trials so far
};

}  // namespace kstep
