// EM's log-likelihood and lower bounds along the line through the parameters before and after an M-step, as
// in figure 9.14 of Bishop's Pattern Recognition and Machine Learning.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

struct BoundAlongLine {
  // The values, in scaled units, at the weights, means and covariances (1 − t) · old + t · updated.
  struct Sample {
    double t = 0;
    double log_likelihood = 0;
    double bound = 0;       // with the responsibilities that the old parameters give; it touches at t = 0
    double next_bound = 0;  // with those that the updated parameters give; it touches at t = 1
  };

  ModelPtr updated;
  // By ascending t, from before 0 to beyond 1, as far as the parameters are those of a mixture. Empty if the
  // M-step changes the bound by little more than rounding does.
  std::vector<Sample> samples;

  const Sample& at(double t) const;  // t must be that of a sample, as 0 and 1 are
};

// `step` is an M-step, or an E-step, and then the line is that of the M-step that would follow it. Each
// sample takes a pass over the points, so large data gets fewer.
BoundAlongLine bound_along_line(const Step& step, FitContext& fit_context);

}  // namespace kstep
