// The information criteria, which compare mixtures of different sizes.
#pragma once

#include "engine/cluster/step.h"

namespace kstep {

// Of an E-step. Lower is better.
struct InformationCriteria {
  double bic;
  double aic;
};
InformationCriteria information_criteria(const Step& step, const Dataset& data);

}  // namespace kstep
