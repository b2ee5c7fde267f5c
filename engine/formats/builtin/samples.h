// The small real data sets that are built in, read as "sample:NAME".
#pragma once

#include <string>
#include <vector>

namespace kstep {

struct Sample {
  std::string name, title;
};

const std::vector<Sample>& samples();

}  // namespace kstep
