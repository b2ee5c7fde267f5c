// What a step just did, in words.
#pragma once

#include <string>

#include "app/view/view.h"
#include "engine/cluster/step.h"

namespace kstep {

struct Caption {
  std::string headline;
  std::string detail;
  std::string prompt;   // what to do next, for someone at the keyboard
  std::string warning;  // what is wrong with a cluster, the newest first
};

inline const std::vector<std::string> kCovarianceTitles = {"Full", "Diagonal", "Spherical", "Tied"};

// "Tied covariance, no regularisation"
std::string kind_of_mixture(const Settings& settings);

Caption caption_of(const Step& step, const View& view, const Dataset& data);

}  // namespace kstep
